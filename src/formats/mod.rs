//! Files of machines and suites: from text to theory values and back. Paths are not known here.

#[cfg(test)]
mod checks;
pub mod dot;
mod draft;
pub mod fsm;
pub mod kiss2;
mod lines;
pub mod state_table;

use std::ops::Range;

pub use draft::{Draft, LoadedMachine};

use crate::solve::Limit;
use crate::theory::machine::{Machine, Transition};

/// A fault in a data file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError {
    pub message: String,
    /// The bytes at fault, unless it is the file as a whole.
    pub place: Option<Range<usize>>,
    pub help: Option<String>,
}

impl FormatError {
    pub fn new(message: impl Into<String>) -> FormatError {
        FormatError { message: message.into(), place: None, help: None }
    }

    pub fn at(place: Range<usize>, message: impl Into<String>) -> FormatError {
        FormatError { place: Some(place), ..FormatError::new(message) }
    }

    pub fn help(self, help: impl Into<String>) -> FormatError {
        FormatError { help: Some(help.into()), ..self }
    }
}

impl From<Limit> for FormatError {
    fn from(limit: Limit) -> Self {
        FormatError::new(format!("it passes the limit of {} {}", limit.most, limit.counts))
    }
}

/// Whether the transitions name every input and output, in the order of the alphabets.
fn implies_alphabets(machine: &Machine) -> bool {
    let in_order = |symbol: fn(Transition) -> u32, count: usize| {
        let next_new = |next: u32, number: u32| (number <= next).then_some(next.max(number + 1));
        machine.transitions().map(symbol).try_fold(0, next_new) == Some(count as u32)
    };
    in_order(|transition| transition.input, machine.inputs().len())
        && in_order(|transition| transition.output, machine.outputs().len())
}
