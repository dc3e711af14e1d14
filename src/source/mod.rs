//! Places in files, access to files, and diagnostics. No renderer is known here.

mod codes;
mod decoding;
mod diagnostic;
mod files;

use std::ops::Range;

pub use codes::{Code, Severity};
pub use decoding::decoded;
pub use diagnostic::{Diagnostic, Label, Misspelling};
pub use files::{Disk, Files, MemoryFiles, Stamp, folder_of, path_in_repository};

/// A file's number within one session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// Bytes of a file's decoded text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub file: FileId,
    pub bytes: Range<usize>,
}

/// Where each line starts. A line ends with LF, CRLF or a lone CR.
pub fn line_starts(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let ends =
        memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    std::iter::once(0).chain(ends.map(|end| end + 1)).collect()
}
