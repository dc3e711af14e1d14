//! Machines as declarations.

use std::io::{self, Write};

use tspec_core::machine::{ANY_OUTPUT, Machine};
use tspec_core::{Input, Output, SymbolSet};

use super::symbols::symbol;

/// A declaration that `import` reads back. With `alphabets`, it declares those too.
pub fn write_machine(
    machine: &Machine,
    name: &str,
    alphabets: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let [inputs, mut outputs, states] =
        [machine.inputs().iter(), machine.outputs().iter(), machine.states().iter()]
            .map(|symbols| Vec::from_iter(symbols.map(|each| symbol(each))));
    machine.any_output().inspect(|&any| outputs[any] = "_".into());
    if alphabets {
        write_alphabets(name, machine.inputs(), machine.outputs(), out)?;
        writeln!(out, "machine {name}: {name}Inputs -> {name}Outputs {{")?;
    } else {
        writeln!(out, "machine {name} {{")?;
    }
    for (number, state) in machine.states().numbers().zip(&states) {
        let initial = if number == machine.initial() { "initial " } else { "" };
        let shown = machine.state_outputs().map(|all| format!(" / {}", outputs[all[number]]));
        writeln!(out, "    {initial}state {state}{} {{", shown.as_deref().unwrap_or_default())?;
        for t in machine.written_from(number) {
            let (input, target) = (&inputs[t.input], &states[t.target]);
            match &shown {
                Some(_) => writeln!(out, "        {input} -> {target};")?,
                None => writeln!(out, "        {input} / {} -> {target};", outputs[t.output])?,
            }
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
    let [inputs, outputs] = [inputs.iter(), outputs.iter()].map(|side| {
        side.filter(|each| ***each != *ANY_OUTPUT)
            .map(|each| symbol(each))
            .collect::<Vec<_>>()
            .join(", ")
    });
    writeln!(out, "inputs {name}Inputs {{ {inputs} }}\noutputs {name}Outputs {{ {outputs} }}\n")
}
