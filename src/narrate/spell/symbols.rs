//! Symbols and words, quoted where they must be.

use std::borrow::Cow;

use tspec_core::State;
use tspec_core::machine::Machine;
use tspec_core::wording::{escape_hazards, grouped};
use tspec_core::{Input, Symbol};

use crate::syntax::is_name;
use crate::value::Number;

/// A symbol, quoted if it must be.
pub fn symbol(spelling: &str) -> Cow<'_, str> {
    let is_number = || !spelling.contains('/') && Number::from_spelling(spelling).is_some();
    if is_name(spelling) || is_number() { spelling.into() } else { quoted(spelling).into() }
}

pub fn quoted(spelling: &str) -> String {
    escape_hazards(&serde_json::Value::from(spelling).to_string())
}

/// A word, with the middle of a long one left out.
pub fn word(symbols: &[Symbol]) -> String {
    const MOST: usize = 60;
    let spell =
        |symbols: &[Symbol]| symbols.iter().map(|each| symbol(each)).collect::<Vec<_>>().join(", ");
    match symbols.len().checked_sub(MOST).filter(|&hidden| hidden > 0) {
        None => format!("[{}]", spell(symbols)),
        Some(hidden) => format!(
            "[{}, … {} more …, {}]",
            spell(&symbols[..MOST / 2]),
            grouped(hidden),
            spell(&symbols[MOST / 2 + hidden..])
        ),
    }
}

pub fn inputs(machine: &Machine, numbers: &[Input]) -> String {
    word(&machine.inputs().spell(numbers))
}

pub fn state(machine: &Machine, number: State) -> Cow<'_, str> {
    // A copy's primes need no quotes in a sentence.
    let name = &machine.states()[number];
    if name.split_once('\'').is_some_and(|(original, _)| symbol(original) == original) {
        Cow::Borrowed(name)
    } else {
        symbol(name)
    }
}
