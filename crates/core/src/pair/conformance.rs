//! Conformance to a specification that may be partial and nondeterministic: quasi-reduction, as in
//! Petrenko and Yevtushenko, "Conformance Tests as Checking Experiments for Partial
//! Nondeterministic FSM" (2005).
//!
//! After some inputs and answers the specification may be in several states. An input is *defined*
//! there when all of them have a transition for it.

use rustc_hash::FxHashSet;

use crate::loose::Observable;
use crate::machine::{Machine, Trace, Transition};
use crate::solve::{Budget, Halt};
use crate::words::Words;
use crate::{Idx, Input, Word};

/// A shortest word, in the specification's numbers, to whose last input the machine can give an
/// answer that is not allowed, or none. The two must have the same inputs.
pub fn nonconformance(
    machine: &Machine,
    specification: &Machine,
    budget: &Budget,
) -> Result<Option<Word>, Halt> {
    let allowed = Observable::of(specification, budget)?;
    let inputs = specification.inputs().numbers_in(machine.inputs());
    let outputs = machine.outputs().numbers_in(specification.outputs());
    let mut search = Trace::new((machine.initial(), Observable::INITIAL));
    let (mut seen, mut index) = (FxHashSet::from_iter(search.get(0)), 0);
    while let Some((own, state)) = search.get(index) {
        for (input, &same) in Input::enumerate(&inputs) {
            budget.spend(8 + inputs.len())?;
            if allowed.answers(state, input).is_empty() {
                continue;
            }
            let follow =
                |t: Transition| Some((t.target, allowed.after(state, input, outputs[t.output])?));
            let taken = machine.transitions_from(own).filter(|t| t.input == same);
            let places: Option<Vec<_>> = taken.map(follow).collect();
            let Some(places) = places.filter(|places| !places.is_empty()) else {
                return Ok(Some(search.word_then(index, input)));
            };
            for place in places.into_iter().filter(|&place| seen.insert(place)) {
                search.push(index, input, place);
            }
        }
        index += 1;
    }
    Ok(None)
}

/// A shortest start of a test that no allowed answers keep defined to its end.
pub fn first_undefined(specification: &Machine, tests: &Words) -> Result<Option<Word>, Halt> {
    if specification.missing_transition().is_none() {
        return Ok(None);
    }
    let Ok(table) = specification.table() else {
        // Making a suite is no search, so only the limits on sizes apply to it.
        let budget = Budget::new(u64::MAX);
        return Observable::of(specification, &budget)?.first_undefined(tests, &budget);
    };
    let mut search = Trace::new((tests.root(), table.initial));
    let (mut seen, mut index) = (FxHashSet::default(), 0);
    while let Some((node, state)) = search.get(index) {
        for edge in tests.edges(node) {
            let Some(next) = table.after(state, &[edge.input]) else {
                return Ok(Some(search.word_then(index, edge.input)));
            };
            if seen.insert((edge.target, next)) {
                search.push(index, edge.input, (edge.target, next));
            }
        }
        index += 1;
    }
    Ok(None)
}
