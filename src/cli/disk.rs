//! Finds specs, and writes files.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tspec_core::wording::list;

/// The extension of a spec.
pub const SPEC: &str = "tspec";

/// The files named, and the specs in the folders named. Each folder must have one.
pub fn specs(paths: &[impl AsRef<Path>]) -> io::Result<Vec<PathBuf>> {
    let mut specs = Vec::new();
    for path in paths.chunks(1) {
        let found = find(path, &[SPEC])?;
        if found.is_empty() {
            return Err(no_spec_in(path));
        }
        specs.extend(found);
    }
    Ok(specs)
}

pub fn no_spec_in(paths: &[impl AsRef<Path>]) -> io::Error {
    let names: Vec<String> = paths.iter().map(|path| path.as_ref().display().to_string()).collect();
    io::Error::other(format!("there is no .tspec file in {}", list(&names, "or")))
}

/// The files named, and those with one of these extensions in the folders named, in the order of
/// their names. Hidden folders and links to folders are not entered.
pub fn find(paths: &[impl AsRef<Path>], extensions: &[&str]) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if path.is_dir() {
            collect(path, extensions, &mut found)?;
        } else {
            found.push(path.into());
        }
    }
    Ok(found)
}

fn collect(folder: &Path, extensions: &[&str], found: &mut Vec<PathBuf>) -> io::Result<()> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| failure("read", folder, &error))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            collect(&path, extensions, found)?;
        } else if extensions.iter().any(|extension| has_extension(&path, extension)) {
            found.push(path);
        }
    }
    Ok(())
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// "cannot read a.tspec: permission denied".
pub fn failure(verb: &str, path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("cannot {verb} {}: {error}", path.display()))
}

/// Writes a file so that it is either whole or as it was.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    replace(path, write).map_err(|error| failure("write", path, &error))
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(64 << 10, file);
        write(&mut out).and_then(|()| out.flush())
    };
    // Replace what a link points to, and never a device or a pipe.
    let (path, old) =
        (fs::canonicalize(path).unwrap_or_else(|_| path.into()), fs::metadata(path).ok());
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fill(&File::options().write(true).open(path)?);
    }
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft = {
        let mut latest = latest_draft();
        // Made like any new file, so that it gets the usual permissions.
        let draft = tempfile::Builder::new()
            .prefix(".tspec")
            .make_in(folder, |draft| File::create_new(draft))?;
        *latest = Some(draft.path().into());
        draft
    };
    old.map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
    fill(draft.as_file())?;
    draft.persist(path).map(drop).map_err(|error| error.error)
}

/// Ends the process at once. No destructor runs then, so the draft is removed here.
pub fn exit_without_drafts(status: i32) -> ! {
    let latest = latest_draft();
    // It is gone already unless it is being written.
    latest.iter().for_each(|draft| _ = fs::remove_file(draft));
    std::process::exit(status)
}

fn latest_draft() -> MutexGuard<'static, Option<PathBuf>> {
    static PATH: Mutex<Option<PathBuf>> = Mutex::new(None);
    PATH.lock().unwrap_or_else(PoisonError::into_inner)
}
