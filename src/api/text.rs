//! Machines and suites to and from text.

use std::io::Read;
use std::path::Path;

use tspec_formats::FormatError;

use super::{Error, ErrorKind};
use crate::report::export::{self, Export};
use crate::source::{Disk, Files, decoded};
use crate::value::Value;

/// Gives a file's decoded bytes and its extension to a reader.
pub fn read_file<T>(
    path: &Path,
    read: impl FnOnce(&mut dyn Read, &str) -> Result<T, FormatError>,
) -> Result<T, Error> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let open = || Disk.open(path).map(decoded);
    let value = open().map_err(Into::into).and_then(|mut source| read(&mut source, &extension));
    value.map_err(|error| {
        // The file has streamed past, so its start is read again to count the lines.
        let length = error.place.as_ref().map_or(0, |place| place.start as u64);
        let mut start = Vec::new();
        let _ = open().and_then(|source| source.take(length).read_to_end(&mut start));
        Error::in_text(error, Some(path), &String::from_utf8_lossy(&start))
    })
}

pub fn read_str<T>(
    text: &str,
    read: impl FnOnce(&[u8]) -> Result<T, FormatError>,
) -> Result<T, Error> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    read(text.as_bytes()).map_err(|error| Error::in_text(error, None, text))
}

/// `name` is what a declaration is called.
pub fn write(value: &Value, name: &str, format: Export) -> Result<String, Error> {
    let mut text = Vec::new();
    export::write(value, name, format, &mut text)
        .map_err(|refusal| Error::new(ErrorKind::Invalid, refusal.to_string()))?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}
