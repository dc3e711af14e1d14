//! A machine as a table with the columns `source`, `input`, `output` and `target`. The first state
//! named is the initial one. A row with one cell only declares that state, input or output.

use std::io::{self, Write};

use tspec_core::State;
use tspec_core::machine::Machine;

use super::cells::{self, Header};
use super::{Draft, FormatError, LoadedMachine, cannot_hold, implies_alphabets};

const COLUMNS: [&str; 4] = ["source", "input", "output", "target"];

/// Yields nothing if the text has no such header.
pub fn read(text: &str) -> Option<Result<LoadedMachine, FormatError>> {
    let header = Header::find(text.as_bytes(), COLUMNS)?;
    let (mut draft, mut declared) = (Draft::default(), Vec::new());
    let rows =
        cells::for_each_row(text.as_bytes(), header.delimiter, header.records, |record, bytes| {
            let row = header.columns.map(|column| record.get(column).unwrap_or("").trim());
            let row = row.map(cells::restore);
            match row {
                ["", "", "", ""] => return Ok(()),
                [_, "", "", ""] if record.len() < COLUMNS.len() => {
                    return Err(FormatError::at(bytes, "this row is not a transition")
                        .help("a row that declares a state has three empty cells after it"));
                }
                [state, "", "", ""] => {
                    declared.push(draft.states.intern(state));
                    return Ok(());
                }
                ["", input, "", ""] => _ = draft.inputs.intern(input),
                ["", "", output, ""] => _ = draft.outputs.intern(output),
                _ => {
                    if let Some(column) = row.iter().position(|cell| cell.is_empty()) {
                        return Err(FormatError::at(
                            bytes,
                            format!("this transition has no {}", COLUMNS[column]),
                        ));
                    }
                    draft.add_named(row, bytes);
                    return Ok(());
                }
            }
            Ok(())
        });
    Some(rows.and_then(|()| draft.finish()).map(|loaded| note_isolated(loaded, &declared)))
}

/// A remark below the table looks just like a row that declares a state.
fn note_isolated(mut loaded: LoadedMachine, declared: &[State]) -> LoadedMachine {
    let mut is_used = vec![false; loaded.machine.states().len()];
    for transition in loaded.machine.transitions() {
        (is_used[transition.source], is_used[transition.target]) = (true, true);
    }
    let isolated = declared.iter().find(|&&state| !is_used[state]);
    loaded.notes.extend(isolated.map(|&state| {
        format!(
            "`{}` is taken for a state, but is in no transition",
            loaded.machine.states()[state]
        )
    }));
    loaded
}

pub fn write(machine: &Machine, delimiter: u8, out: &mut dyn Write) -> io::Result<()> {
    let (states, inputs, outputs) = (machine.states(), machine.inputs(), machine.outputs());
    let mut names = states.iter().chain(inputs.iter()).chain(outputs.iter());
    if let Some(name) = names.find(|name| !cells::can_hold(name)) {
        return Err(cannot_hold(name, "json"));
    }
    let mut writer = cells::writer(out, delimiter);
    let mut row = |row: [&str; 4]| cells::write_row(&mut writer, row);
    row(COLUMNS)?;
    let has_transitions = |state| machine.transitions_from(state).len() > 0;
    if machine.initial() != State(0) || !has_transitions(State(0)) {
        row([&states[machine.initial()], "", "", ""])?;
    }
    if !implies_alphabets(machine) {
        inputs.iter().try_for_each(|input| row(["", input, "", ""]))?;
        outputs.iter().try_for_each(|output| row(["", "", output, ""]))?;
    }
    for transition in machine.transitions() {
        row([
            &states[transition.source],
            &inputs[transition.input],
            &outputs[transition.output],
            &states[transition.target],
        ])?;
    }
    let mut idle =
        states.numbers().filter(|&state| !has_transitions(state) && state != machine.initial());
    idle.try_for_each(|state| row([&states[state], "", "", ""]))?;
    writer.flush()
}
