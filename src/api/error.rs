//! The library's errors.

use std::fmt;
use std::path::{Path, PathBuf};

use tspec_core::solve::Limit;
use tspec_formats::FormatError;

use crate::source::{Code, line_starts};
use crate::value::Stop;

/// Why a file could not be read or a call has no result. It displays in the words of the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    location: Option<Box<Location>>,
}

/// What sort of [`Error`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be opened or read.
    Io,
    /// A text is not in its format.
    Malformed,
    /// A name is not one of the machine's inputs, outputs or states.
    UnknownSymbol,
    /// A word takes a transition that the machine lacks.
    Undefined,
    /// The call needs a deterministic machine.
    Nondeterministic,
    /// What was asked for does not exist, as has been proved.
    Absent,
    /// Something is larger than tspec's limit for it.
    TooLarge,
    /// A search ended without an answer, as when its budget runs out.
    Undecided,
    /// A system under test gave no answer.
    System,
    /// The call does not apply to these arguments for another reason.
    Invalid,
}

/// Where in a text an [`Error`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file, if the text came from one.
    pub path: Option<PathBuf>,
    /// The line and the character in it, both from 1, unless the whole text is at fault.
    pub line_column: Option<(usize, usize)>,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, message: message.into(), help: None, location: None }
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What is wrong, without the location or the advice.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Advice on how to mend it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// Where it is, if it is about a text.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_deref()
    }

    /// `text` is only needed up to the error's place.
    pub(super) fn in_text(error: FormatError, path: Option<&Path>, text: &str) -> Error {
        let line_column = error.place.map(|place| {
            let before = &text[..text.floor_char_boundary(place.start)];
            let starts = line_starts(before);
            (starts.len(), before[starts[starts.len() - 1]..].chars().count() + 1)
        });
        Error {
            kind: if error.is_io { ErrorKind::Io } else { ErrorKind::Malformed },
            message: error.message,
            help: error.help,
            location: Some(Box::new(Location { path: path.map(Into::into), line_column })),
        }
    }

    pub(super) fn too_large(limit: Limit) -> Error {
        Error::stopped(limit.into())
    }

    pub(super) fn stopped(stop: Stop) -> Error {
        match stop {
            Stop::Error(error) => {
                Error { help: error.help, ..Error::new(ErrorKind::of(error.code), error.message) }
            }
            Stop::Absent(reason) => Error::new(ErrorKind::Absent, &*reason),
            Stop::Unknown(unknown) => Error {
                help: unknown.help.clone(),
                ..Error::new(ErrorKind::Undecided, &unknown.reason)
            },
            Stop::Failed => unreachable!("only the evaluator reports errors"),
        }
    }
}

impl ErrorKind {
    fn of(code: Code) -> ErrorKind {
        match code {
            Code::UnknownSymbol => ErrorKind::UnknownSymbol,
            Code::Undefined => ErrorKind::Undefined,
            Code::Nondeterministic => ErrorKind::Nondeterministic,
            Code::Absent => ErrorKind::Absent,
            Code::Limit => ErrorKind::TooLarge,
            _ => ErrorKind::Invalid,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Location { path, line_column }) = self.location() {
            let path = path.iter().map(|path| path.display().to_string());
            let place = line_column.iter().map(|(line, column)| format!("{line}:{column}"));
            let parts = Vec::from_iter(path.chain(place));
            if !parts.is_empty() {
                write!(formatter, "{}: ", parts.join(":"))?;
            }
        }
        formatter.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(formatter, "; {help}"))
    }
}

impl std::error::Error for Error {}
