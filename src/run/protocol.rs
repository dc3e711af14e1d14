//! Symbols as text: which fit on a line, which get an answer, and how a user writes a word.

use std::io;

use tspec_core::extended::{Action, SILENCE};
use tspec_core::machine::Machine;
use tspec_core::wording::grouped;
use tspec_core::{Idx, Input, Symbol, SymbolSet};
use tspec_sul::line;

use super::refusal;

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
    } else if symbol.len() >= line::LONGEST {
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

/// Refuses an input that cannot be sent, or that the program would take for a reset.
pub fn admit_inputs<'i>(
    inputs: impl IntoIterator<Item = &'i Symbol>,
    setup: &tspec_sul::Setup,
) -> io::Result<()> {
    for input in inputs {
        let line = setup.encode(input);
        if line == &**input {
            admit_line("input", input)?;
        }
        // A wire's own reset is often a command of the protocol, and so an input as well.
        if setup.reset_line.as_deref() == Some(line) {
            return Err(refusal(
                format!("the reset line {line:?} is also an input of the suite"),
                Some("choose another line, or leave out `--reset`"),
            ));
        }
    }
    Ok(())
}

pub fn admit_lines<I: Idx>(role: &str, symbols: &SymbolSet<I>) -> io::Result<()> {
    symbols.iter().try_for_each(|symbol| admit_line(role, symbol))
}

/// Reads `[HELO, "RCPT bob", PUT(a,1)]`. The brackets may be left out, and spaces separate too.
pub fn read_word(written: &str) -> io::Result<Vec<Symbol>> {
    let written = written.trim();
    let inner = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let (mut depth, mut is_quoted, mut is_escaped) = (0usize, false, false);
    let separates = |char: char| {
        match char {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = is_quoted,
            '"' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => return !is_quoted && depth == 0 && (char == ',' || char.is_whitespace()),
        }
        false
    };
    let pieces = inner.unwrap_or(written).split(separates);
    pieces.filter(|piece| !piece.is_empty()).map(unquoted).collect()
}

pub fn unquoted(written: &str) -> io::Result<Symbol> {
    if !written.starts_with('"') {
        return Ok(written.into());
    }
    serde_json::from_str(written)
        .map_err(|_| refusal(format!("{written} is not a whole string"), None))
}
