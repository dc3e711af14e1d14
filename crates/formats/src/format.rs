//! The one entry for reading a machine, whatever its format.

use std::io::Read;

use tspec_core::Symbol;

use crate::draft::Draft;
use crate::{
    FormatError, LoadedMachine, dot, foreign, fsm, json, kiss2, read_text, state_table,
    transition_list,
};

/// A format of machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Graphviz, as learning tools, libraries and people write it.
    Dot,
    /// The state table of a circuit.
    Kiss2,
    /// The tables of FSMlib, or the rows of fsmlib-cpp.
    Fsm,
    /// CSV or TSV: a list of transitions, or a state table.
    Table,
    /// tspec's own JSON.
    Json,
}

impl Format {
    /// The format of files with this extension, which has no dot and may be in any letter case.
    pub fn of_extension(extension: &str) -> Option<Format> {
        Some(match &*extension.to_ascii_lowercase() {
            "dot" | "gv" => Format::Dot,
            "kiss" | "kiss2" => Format::Kiss2,
            "fsm" => Format::Fsm,
            "csv" | "tsv" => Format::Table,
            "json" => Format::Json,
            _ => return None,
        })
    }
}

/// Choices that a file leaves to its user.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// The initial state, whatever the file marks.
    pub initial: Option<Symbol>,
    /// Where a drawing has its outputs, instead of telling that from its labels.
    pub outputs: Option<Outputs>,
    /// The value of the output bits that a KISS2 table leaves open.
    pub dont_care: Option<bool>,
    /// For tests: whether they are a log, whose sessions are cut at their first unknown input.
    pub cuts_unknown: bool,
}

/// Where a drawing has its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outputs {
    /// After the slash in each edge's label: a Mealy machine.
    Edges,
    /// In each state's label: a Moore machine.
    Labels,
    /// 1 in a double circle, and 0 elsewhere: a DFA.
    Accepting,
    /// Each state shows its own name: a Moore machine.
    Names,
}

impl Outputs {
    /// Each choice, as users write it.
    pub const SPELLINGS: [(&str, Outputs); 4] = [
        ("edges", Outputs::Edges),
        ("labels", Outputs::Labels),
        ("accepting", Outputs::Accepting),
        ("names", Outputs::Names),
    ];
}

/// Reads a machine from UTF-8 text. Without a format, the text is taken for DOT.
///
/// # Errors
/// If the text is not a machine in that format, is too large, or does not settle the initial state.
pub fn read_machine(
    source: impl Read,
    format: Option<Format>,
    options: &Options,
) -> Result<LoadedMachine, FormatError> {
    let text = read_text(source)?;
    let draft = draft(&text, format.unwrap_or(Format::Dot), options);
    draft.map_err(|error| foreign::machine(&text).unwrap_or(error))?.finish(options)
}

fn draft(text: &str, format: Format, options: &Options) -> Result<Draft, FormatError> {
    match format {
        Format::Dot => dot::draft(text, options),
        _ if options.outputs.is_some() => {
            Err(FormatError::new("its format says where the outputs are")
                .help("leave out `outputs:`, which is for drawings"))
        }
        Format::Kiss2 => kiss2::read(text, options.dont_care),
        Format::Fsm => fsm::read(text),
        Format::Table => transition_list::read(text).unwrap_or_else(|| state_table::read(text)),
        Format::Json => json::read(text),
    }
}
