//! `file:` URIs and paths.

use std::path::{Component, Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Nothing for another scheme.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let (_, rest) =
        uri.0.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let rest = percent_decode_str(rest).decode_utf8().ok()?;
    let local = ["//localhost/", "///"].iter().find_map(|host| rest.strip_prefix(host));
    Some(match local {
        // The path starts with its drive.
        Some(path) if cfg!(windows) => path.into(),
        Some(path) => Path::new("/").join(path),
        None => rest.into_owned().into(),
    })
}

pub fn from_path(path: &Path) -> Uri {
    // Only the file system knows where `..` leads after a link.
    let goes_up = path.components().any(|part| part == Component::ParentDir);
    let path = goes_up.then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.into());
    let encode = |part: Component| match part {
        Component::RootDir | Component::CurDir => String::new(),
        Component::Prefix(drive) => {
            format!("/{}", drive.as_os_str().to_string_lossy().trim_start_matches(['\\', '?']))
        }
        _ => format!("/{}", percent_encode(part.as_os_str().as_encoded_bytes(), ESCAPED)),
    };
    Uri(format!("file://{}", path.components().map(encode).collect::<String>()))
}

/// A name for a buffer that has no file.
pub fn file_name(uri: &Uri) -> String {
    percent_encode(uri.0.as_bytes(), ESCAPED).to_string()
}
