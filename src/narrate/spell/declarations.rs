//! Machines as declarations.

use std::io::{self, Write};

use tspec_core::machine::Machine;
use tspec_core::{Input, Output, SymbolSet};

use super::symbols::symbol;

/// A declaration that `import` reads back. With `alphabets`, it declares those too.
pub fn write_machine(
    machine: &Machine,
    name: &str,
    alphabets: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let [inputs, outputs, states] =
        [machine.inputs().iter(), machine.outputs().iter(), machine.states().iter()]
            .map(|symbols| Vec::from_iter(symbols.map(|each| symbol(each))));
    if alphabets {
        write_alphabets(name, machine.inputs(), machine.outputs(), out)?;
        writeln!(out, "machine {name}: {name}Inputs -> {name}Outputs {{")?;
    } else {
        writeln!(out, "machine {name} {{")?;
    }
    for (number, state) in machine.states().numbers().zip(&states) {
        writeln!(
            out,
            "    {}state {state} {{",
            if number == machine.initial() { "initial " } else { "" }
        )?;
        for t in machine.transitions_from(number) {
            writeln!(
                out,
                "        {} / {} -> {};",
                inputs[t.input], outputs[t.output], states[t.target]
            )?;
        }
        writeln!(out, "    }}")?;
    }
    writeln!(out, "}}")
}

/// Declares `{name}Inputs` and `{name}Outputs`.
pub fn write_alphabets(
    name: &str,
    inputs: &SymbolSet<Input>,
    outputs: &SymbolSet<Output>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let [inputs, outputs] = [inputs.iter(), outputs.iter()]
        .map(|side| side.map(|each| symbol(each)).collect::<Vec<_>>().join(", "));
    writeln!(out, "inputs {name}Inputs {{ {inputs} }}\noutputs {name}Outputs {{ {outputs} }}\n")
}
