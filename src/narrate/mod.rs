//! Values and evidence put into words.
//!
//! The core returns proofs and witnesses as data. Each file here turns those of one subject into an
//! [`Account`]: a one-line summary, labels on the source, notes, help, and the witness as an [`Exhibit`]
//! for pictures and JSON. Errors that need a machine's names are worded here too. `spell` writes values as
//! a user would type them. How an account is laid out is left to `report`.

pub mod completeness;
pub mod coverage;
pub mod equivalences;
pub mod escapes;
mod exhibit;
pub mod extended;
pub mod generation;
pub mod guarantee;
pub mod identification;
pub mod inclusions;
pub mod learning;
pub mod machines;
pub mod pairs;
pub mod reductions;
pub mod refusals;
pub mod spell;
pub mod strategy;
pub mod systems;
pub mod verdicts;
pub mod witness;

pub use exhibit::{Changes, Contrast, Exhibit, Subject};

use crate::source::Label;
use crate::value::{Anchor, Value};

/// Why a claim is true or false.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Account {
    /// The name of the method that decided it.
    pub method: String,
    /// The argument or the counterexample, in one phrase.
    pub summary: String,
    pub labels: Vec<Label<Anchor>>,
    /// Paragraphs, which may hold tables.
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub exhibit: Option<Exhibit>,
    /// A test with which the first argument, if that is a suite, would catch the witness.
    pub missing_test: Option<Value>,
}

impl Account {
    pub fn new(method: impl Into<String>, summary: impl Into<String>) -> Account {
        Account { method: method.into(), summary: summary.into(), ..Account::default() }
    }

    /// An account of something that was simply computed.
    pub fn evaluated(summary: impl Into<String>) -> Account {
        Account::new("evaluation", summary)
    }

    pub fn label(
        mut self,
        anchor: impl Into<Option<Anchor>>,
        message: impl Into<String>,
    ) -> Account {
        self.labels.extend(anchor.into().map(|anchor| Label::new(anchor, message)));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Account {
        self.notes.push(note.into());
        self
    }

    pub fn help(self, help: impl Into<String>) -> Account {
        Account { help: Some(help.into()), ..self }
    }
}
