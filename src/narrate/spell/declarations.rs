//! Machines as declarations.

use std::io::{self, Write};

use tspec_core::SymbolSet;
use tspec_core::machine::Machine;

use super::symbols::symbol;

/// A declaration that `import` reads back. With `alphabets`, it declares those too.
pub fn write_machine(
    machine: &Machine,
    name: &str,
    alphabets: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let spell = |symbols: &SymbolSet| -> Vec<String> {
        symbols.iter().map(|each| symbol(each).into_owned()).collect()
    };
    let [inputs, outputs, states] =
        [machine.inputs(), machine.outputs(), machine.states()].map(|symbols| spell(symbols));
    if alphabets {
        write_alphabets(name, [machine.inputs(), machine.outputs()], out)?;
        writeln!(out, "machine {name}: {name}Inputs -> {name}Outputs {{")?;
    } else {
        writeln!(out, "machine {name} {{")?;
    }
    for (number, state) in (0..).zip(&states) {
        writeln!(
            out,
            "    {}state {state} {{",
            if number == machine.initial() { "initial " } else { "" }
        )?;
        for t in machine.transitions_from(number) {
            writeln!(
                out,
                "        {} / {} -> {};",
                inputs[t.input as usize], outputs[t.output as usize], states[t.target as usize]
            )?;
        }
        writeln!(out, "    }}")?;
    }
    writeln!(out, "}}")
}

/// Declares `{name}Inputs` and `{name}Outputs`.
pub fn write_alphabets(name: &str, sides: [&SymbolSet; 2], out: &mut dyn Write) -> io::Result<()> {
    let [inputs, outputs] =
        sides.map(|side| side.iter().map(|each| symbol(each)).collect::<Vec<_>>().join(", "));
    writeln!(out, "inputs {name}Inputs {{ {inputs} }}\noutputs {name}Outputs {{ {outputs} }}\n")
}
