//! Graphviz DOT, which describes drawings and not machines.
//!
//! `parser` reads the grammar into a `Graph`. `marks` tells states from the dots and arrows that mark
//! a start or an end, `outputs` tells where the outputs are, and `meaning` makes the machine. If its
//! `clusters` are composite states, the graph is flattened as a state chart instead.
//! Between them they know the habits of LearnLib and AutomataLib, AALpy, libalf, FSMlib, fsmlib-cpp,
//! Ragel, pytransitions, python-statemachine and Stateless.

mod clusters;
mod graph;
mod lexer;
mod marks;
mod meaning;
mod outputs;
mod parser;
mod plain;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod write;

pub use write::{write, write_system};

use crate::draft::Draft;
use crate::{Format, FormatError, LoadedMachine, Options, read_machine};

const START_MARK: &str = "__start";
/// The name of the graphs that [`write`] makes.
const EXPORT_NAME: &str = "machine";
/// Graph attributes that list the inputs, the outputs and the states, where the rest does not.
const ALPHABET_ATTRIBUTES: [&str; 3] = ["tspec_inputs", "tspec_outputs", "tspec_states"];

/// [`read_machine`] for DOT, with no options.
pub fn read(text: &str) -> Result<LoadedMachine, FormatError> {
    read_machine(text.as_bytes(), Some(Format::Dot), &Options::default())
}

pub(crate) fn draft(text: &str, options: &Options) -> Result<Draft, FormatError> {
    let graph = parser::parse(text)?;
    if clusters::are_states(&graph) {
        clusters::draft(&graph, options)
    } else {
        meaning::draft(graph, options)
    }
}
