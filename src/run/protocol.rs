//! What a line can carry, and which lines get an answer.

use std::io;

use tspec_core::extended::{Action, SILENCE};
use tspec_core::machine::Machine;
use tspec_core::wording::grouped;
use tspec_core::{Idx, Input, Symbol, SymbolSet};

use super::refusal;

/// In bytes. A line that goes on for longer is taken to be endless.
pub const LONGEST_LINE: usize = 1 << 20;

/// A line without its end, which may be CRLF.
pub fn content(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// For each symbol, whether it is a delay, which gets no answer. An unfolded machine has delays as
/// inputs: it answers them all with silence, and its initial state is named like `idle(km=0)`.
pub fn delays(machine: &Machine, symbols: &SymbolSet<Input>) -> Vec<bool> {
    let start = &machine.states()[machine.initial()];
    let mut is_heard = vec![false; machine.inputs().len()];
    for step in machine.transitions().filter(|step| &*machine.outputs()[step.output] != SILENCE) {
        is_heard[step.input] = true;
    }
    let is_delay = |symbol: &Symbol| {
        let input = machine.inputs().find(symbol);
        match Action::read(symbol, &SymbolSet::default()) {
            _ if input.is_some_and(|input| is_heard[input]) => false,
            Some(Action::Wait(_)) => input.is_none() || start.contains(['=', '@']),
            Some(Action::Raise(name, _)) => input.is_none() || start.contains(&format!("{name}=0")),
            _ => false,
        }
    };
    symbols.iter().map(is_delay).collect()
}

/// Refuses a symbol that does not fit on a line. `role` is "input" or "output".
pub fn admit_line(role: &str, symbol: &str) -> io::Result<()> {
    let flaw = if symbol.contains(['\n', '\r']) {
        "has a line break".into()
    } else if symbol.len() >= LONGEST_LINE {
        format!("has {} bytes", grouped(symbol.len()))
    } else {
        return Ok(());
    };
    let start = &symbol[..symbol.floor_char_boundary(60)];
    Err(refusal(
        format!("the {role} {start:?} {flaw}, so it cannot be sent as one line"),
        Some("rename it in the specification"),
    ))
}

pub fn admit_lines<I: Idx>(role: &str, symbols: &SymbolSet<I>) -> io::Result<()> {
    symbols.iter().try_for_each(|symbol| admit_line(role, symbol))
}
