//! Tests that an earlier version's model suggests, in the spirit of Kruger, Junges and Rot, "State
//! Matching and Multiple References in Adaptive Active Automata Learning" (2024).
//!
//! If two words reach one state of the hypothesis but two of the reference, the system may well tell
//! them apart too. So both are tested with the reference's separator. Its outputs are never compared
//! with the system's, and a reference that is out of date costs only these tests.

use rustc_hash::FxHashSet;

use crate::generation::specification::Specification;
use crate::machine::{Mealy, Trace};
use crate::{State, Word};

/// The walk over pairs of states ends after so many for each state of the reference.
const PAIRS_PER_STATE: usize = 4;

pub fn tests(reference: &Specification, hypothesis: &Mealy) -> Vec<Word> {
    let old = reference.machine;
    let start = (old.initial, hypothesis.initial);
    let (mut search, mut seen) = (Trace::new(start), FxHashSet::from_iter([start]));
    // For each state of the hypothesis, the first entry of the search to reach it.
    let mut firsts: Vec<Option<(usize, State)>> = vec![None; hypothesis.state_count()];
    let mut tests = Vec::new();
    for entry in 0..PAIRS_PER_STATE * old.state_count() {
        let Some((state, own)) = search.get(entry) else { break };
        let (first, other) = *firsts[own].get_or_insert((entry, state));
        if first != entry {
            for mut test in [search.word(entry), search.word(first)] {
                test.extend(reference.separator(state, other));
                tests.push(test);
            }
        }
        for (input, step) in old.moves(state) {
            let pair = (step.target, hypothesis.step(own, input).target);
            if seen.insert(pair) {
                search.push(entry, input, pair);
            }
        }
    }
    tests
}
