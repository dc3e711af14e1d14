//! The conditions of the Mealy families, on total tables. Searches ask them of many machines.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::machine::Mealy;
use crate::words::Words;
use crate::{Idx, Output, Word};

/// Whether each state of the minimal form is at most `extra` inputs past a word of `access`.
pub fn is_near(machine: &Mealy, access: &Words, extra: usize) -> bool {
    let holds = |table: &Mealy| table.eccentricity(access).is_ok_and(|(needed, _)| needed <= extra);
    // Merging states brings none farther away, so most machines need no minimising.
    holds(machine) || holds(&machine.minimize().machine)
}

/// Two words of `access` that reach one state of a total machine.
pub fn merging_words(machine: &Mealy, access: &Words) -> Option<[Word; 2]> {
    // By the pigeonhole principle this stops after at most one word more than there are states.
    let mut reached = FxHashMap::default();
    let (mut walk, mut states) = (access.walk(), vec![Some(machine.initial)]);
    while walk.advance().is_some() {
        let (kept, added) = walk.split();
        states.truncate(kept.len() + 1);
        for &input in added {
            states.push(states[states.len() - 1].and_then(|state| machine.after(state, &[input])));
        }
        if let Some(earlier) = reached.insert(states[states.len() - 1], reached.len()) {
            return Some([access.iter().nth(earlier)?, [kept, added].concat()]);
        }
    }
    None
}

/// Whether a total machine answers as `original` would with other outputs. A missing transition
/// of `original` counts as a self-loop.
pub fn is_output_variant(machine: &Mealy, original: &Mealy) -> bool {
    let mut outputs = vec![Output::NONE; original.state_count() * original.input_count()];
    let mut seen = FxHashSet::default();
    let mut pending = vec![(original.initial, machine.initial)];
    while let Some((state, own)) = pending.pop() {
        for (input, step) in machine.moves(own) {
            let output = &mut outputs[state.index() * original.input_count() + input.index()];
            if ![Output::NONE, step.output].contains(&std::mem::replace(output, step.output)) {
                return false;
            }
            let next = (original.after(state, &[input]).unwrap_or(state), step.target);
            pending.extend(seen.insert(next).then_some(next));
        }
    }
    true
}
