//! Source locations as an item and a node, which stay valid when text before them is edited.

use std::ops::Range;

use tspec_core::Symbol;
use tspec_formats::{FormatError, Options};

use super::{Db, File, ItemKey};
use crate::source::{Code, Diagnostic};
use crate::syntax::tree::NodeId;
use crate::value::Source;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Node(ItemKey, NodeId),
    /// The name of a declaration.
    Name(ItemKey),
    Bytes(File, Range<usize>),
    Transition {
        source: Source,
        state: Symbol,
        input: Symbol,
    },
    State(Source, Symbol),
    /// What one of the notes on a machine's file is about.
    Note {
        file: File,
        options: Options,
        number: usize,
    },
}

/// An error in `file`, reported at the place that names the file.
pub fn unreadable(db: &dyn Db, file: File, error: &FormatError, at: Place) -> Diagnostic<Place> {
    let code = if error.is_io { Code::Unreadable } else { Code::Malformed };
    let mut diagnostic =
        Diagnostic::new(code, format!("cannot read {}: {}", db.display(file), error.message), at);
    if let Some(bytes) = &error.place {
        diagnostic = diagnostic.also(Place::Bytes(file, bytes.clone()), &error.message);
    }
    Diagnostic { help: error.help.clone(), ..diagnostic }
}
