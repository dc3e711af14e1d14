//! Graphviz DOT.

mod graph;
mod lexer;
mod meaning;
mod parser;
mod places;
mod plain;
pub mod system;
#[cfg(test)]
mod tests;
pub(super) mod text;
mod tokens;

use std::io::{self, Read, Write};

pub use places::place_of;

use tspec_core::machine::Machine;

use super::{FormatError, LoadedMachine, Pieces, cannot_hold, implies_alphabets};

const START_MARKER: &str = "__start";
/// Graph attributes that list an alphabet when the edges alone do not give it, in order.
const INPUTS_ATTRIBUTE: &str = "tspec_inputs";
const OUTPUTS_ATTRIBUTE: &str = "tspec_outputs";

pub fn read(text: &str) -> Result<LoadedMachine, FormatError> {
    stream(text.as_bytes())
}

pub fn stream(source: impl Read) -> Result<LoadedMachine, FormatError> {
    meaning::machine(parser::parse(Pieces::new(source))?)
}

pub fn write(machine: &Machine, out: &mut dyn Write) -> io::Result<()> {
    if machine.inputs().contains("") {
        return Err(cannot_hold("", "json"));
    }
    let [inputs, outputs, states] =
        [machine.inputs().iter(), machine.outputs().iter(), machine.states().iter()]
            .map(|symbols| Vec::from_iter(symbols.map(|name| text::encode(name))));
    writeln!(out, "digraph machine {{")?;
    if !implies_alphabets(machine) {
        for (attribute, symbols) in [(INPUTS_ATTRIBUTE, &inputs), (OUTPUTS_ATTRIBUTE, &outputs)] {
            let list: String = symbols.iter().flat_map(|symbol| [symbol, "/"]).collect();
            writeln!(out, "  {attribute}=\"{list}\";")?;
        }
    }
    states.iter().try_for_each(|state| writeln!(out, "  \"{state}\";"))?;
    for transition in machine.transitions() {
        let (source, target) = (&states[transition.source], &states[transition.target]);
        let (input, output) = (&inputs[transition.input], &outputs[transition.output]);
        writeln!(out, "  \"{source}\" -> \"{target}\" [label=\"{input} / {output}\"];")?;
    }
    writeln!(out, "  {START_MARKER}0 [label=\"\", shape=none];")?;
    writeln!(out, "  {START_MARKER}0 -> \"{}\";\n}}", states[machine.initial()])
}

fn is_probability(text: &str) -> bool {
    text.trim().parse::<f64>().is_ok_and(|number| (0.0..=1.0).contains(&number))
}
