//! Files of machines and suites: from text to theory values and back. Paths are not known here.

pub mod aut;
mod cells;
#[cfg(test)]
mod checks;
pub mod dot;
mod draft;
pub mod fsm;
pub mod json;
pub mod kiss2;
mod lines;
pub mod matrix;
mod spelling;
pub mod state_table;
pub mod suite;
mod text;
pub mod transition_list;

use std::io::{self, Read};
use std::ops::Range;

pub use draft::{Draft, LoadedMachine};
pub use text::Pieces;

use tspec_core::machine::{Machine, Transition};
use tspec_core::solve::Limit;

/// Reads a machine in the format that its file's extension names, or else as DOT. `dont_care`
/// fills the unspecified output bits of a KISS2 file.
pub fn read_machine(
    source: impl Read,
    extension: &str,
    dont_care: Option<bool>,
) -> Result<LoadedMachine, FormatError> {
    let whole = |source| Pieces::new(source).whole();
    match extension {
        "json" => json::read(&whole(source)?),
        "kiss" | "kiss2" => kiss2::read(&whole(source)?, dont_care),
        "fsm" => fsm::read(&whole(source)?),
        "csv" | "tsv" => {
            let text = whole(source)?;
            transition_list::read(&text).unwrap_or_else(|| state_table::read(&text))
        }
        "aut" => {
            Err(FormatError::new("it is a transition system").help("write `lts L = load(…);`"))
        }
        "tspec" => Err(FormatError::new("it is a spec").help("use `import` for its declarations")),
        _ => dot::stream(source),
    }
}

/// A fault in a data file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError {
    pub message: String,
    /// The bytes at fault, unless it is the file as a whole.
    pub place: Option<Range<usize>>,
    pub help: Option<String>,
    /// Whether the bytes could not be got at all.
    pub is_io: bool,
}

impl FormatError {
    pub fn new(message: impl Into<String>) -> FormatError {
        FormatError { message: message.into(), place: None, help: None, is_io: false }
    }

    pub fn at(place: Range<usize>, message: impl Into<String>) -> FormatError {
        FormatError { place: Some(place), ..FormatError::new(message) }
    }

    pub fn not_text(place: Range<usize>) -> FormatError {
        FormatError::at(place, "this is not UTF-8 text")
            .help("if it is a text file, save it as UTF-8")
    }

    pub fn help(self, help: impl Into<String>) -> FormatError {
        FormatError { help: Some(help.into()), ..self }
    }
}

impl From<Limit> for FormatError {
    fn from(limit: Limit) -> Self {
        FormatError::new(format!("it passes {limit}"))
    }
}

impl From<io::Error> for FormatError {
    fn from(error: io::Error) -> Self {
        let message = match error.kind() {
            io::ErrorKind::NotFound => "there is no such file".into(),
            io::ErrorKind::IsADirectory => "it is a folder".into(),
            _ => error.to_string(),
        };
        FormatError { is_io: true, ..FormatError::new(message) }
    }
}

/// A writer's refusal of a name that would not read back as it is.
fn cannot_hold(name: &str, other_format: &str) -> io::Error {
    io::Error::other(format!(
        "this format cannot hold the name {name:?}; use `--format {other_format}`"
    ))
}

/// Whether the transitions name every input and output, in the order of the alphabets.
pub fn implies_alphabets(machine: &Machine) -> bool {
    let in_order = |symbol: fn(Transition) -> u32, count: usize| {
        let next_new = |next: u32, number: u32| (number <= next).then_some(next.max(number + 1));
        machine.transitions().map(symbol).try_fold(0, next_new) == Some(count as u32)
    };
    in_order(|transition| transition.input.0, machine.inputs().len())
        && in_order(|transition| transition.output.0, machine.outputs().len())
}
