//! Places in files, access to files, and diagnostics. No renderer is known here.

mod codes;
mod decoding;
mod diagnostic;
mod files;
mod wording;

use std::ops::Range;

pub use codes::{Code, Severity};
pub use decoding::decoded;
pub use diagnostic::{Diagnostic, Label, Misspelling};
pub use files::{Disk, Files, MemoryFiles, Stamp};
pub use wording::{clip, closest, counted, escape_hazards, grouped, is_hazard, list};

/// A file's number within one session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// Bytes of a file's decoded text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub file: FileId,
    pub bytes: Range<usize>,
}
