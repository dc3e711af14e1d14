//! Answers to an editor's questions, in files and byte offsets. The protocol is in `lsp`.
//!
//! `words` gives each name, string and number its meaning, by rerunning the type checker on one item.
//! Hover, definition, references, rename and highlighting are each one file over that. `problems` and
//! `verdicts` show what background evaluation has finished, so no answer waits for a solver.

mod completion;
mod definition;
mod fixes;
mod highlights;
mod hover;
mod outline;
mod overlay;
mod problems;
mod references;
mod rename;
mod verdicts;
mod words;

use std::ops::Range;

pub use completion::{Completion, completions};
pub use definition::definition;
pub use fixes::fixes;
pub use highlights::{Highlight, highlights};
pub use hover::hover;
pub use outline::{Heading, outline};
pub use overlay::Overlay;
pub use problems::{Problem, problems};
pub use references::references;
pub use rename::{renamable, rename};
pub use verdicts::{has_pending, hints};
pub use words::Kind;

use crate::source::Span;

/// Text that is to replace a span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passage {
    /// A signature.
    Code(String),
    /// Words that may come from a spec or a data file.
    Text(String),
    /// The same, in lines that must stay as they are.
    Verbatim(String),
    /// Our own words, in Markdown.
    Manual(&'static str),
}

/// Whether two ranges overlap or touch.
fn meets(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start <= b.end && b.start <= a.end
}
