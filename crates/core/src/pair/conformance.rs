//! Conformance to a specification that may be partial and nondeterministic: quasi-reduction, as in
//! Petrenko and Yevtushenko, "Conformance Tests as Checking Experiments for Partial
//! Nondeterministic FSM" (2005).
//!
//! After some inputs and answers the specification may be in several states. An input is *defined*
//! there when all of them have a transition for it.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::loose::Observable;
use crate::machine::{Divergence, Machine, Mealy, Trace, Transition};
use crate::solve::{Budget, Halt};
use crate::words::{NodeId, Words};
use crate::{Idx, Input, Output, Word};

/// A shortest exchange at whose end the machine can give an answer that is not allowed, or none. It
/// is the start of one of the `tests`, if they are given. The specification's answers come first.
/// The two must have the same inputs, and the tests are numbered as the specification's are.
pub fn nonconformance(
    machine: &Machine,
    specification: &Machine,
    tests: Option<&Words>,
    budget: &Budget,
) -> Result<Option<Divergence>, Halt> {
    let first = |of: &Machine| Vec::from_iter(of.initial_output().map(|o| of.outputs()[o].clone()));
    let last = [specification, machine].map(first);
    if !last[0].is_empty() && last[0] != last[1] && !tests.is_some_and(Words::is_empty) {
        return Ok(Some(Divergence { inputs: Vec::new(), shared: Vec::new(), last }));
    }
    let allowed = Observable::of(specification, budget)?;
    let inputs = specification.inputs().numbers_in(machine.inputs());
    let outputs = machine.outputs().numbers_in(specification.outputs());
    let start = (tests.map_or(0, Words::root), machine.initial(), Observable::INITIAL);
    // The search's letters are positions in this list of inputs with their answers.
    let mut exchanges = IndexSet::<(Input, Output), FxBuildHasher>::default();
    let (mut search, mut seen, mut index) = (Trace::new(start), FxHashSet::from_iter([start]), 0);
    while let Some((node, own, state)) = search.get(index) {
        for (input, child) in next_inputs(tests, node, inputs.len()) {
            budget.spend(8 + inputs.len())?;
            let answers = allowed.answers(state, input);
            if answers.is_empty() {
                continue;
            }
            let taken = machine.transitions_from(own).filter(|t| t.input == inputs[input]);
            let after = |t: &Transition| allowed.after(state, input, outputs[t.output]);
            let wrong = taken.clone().find(|t| after(t).is_none());
            if wrong.is_some() || taken.clone().next().is_none() {
                let before = search.word(index).into_iter().map(|at| exchanges[at.index()]);
                let (mut word, shared): (Word, Vec<Output>) = before.unzip();
                word.push(input);
                let right = Vec::from_iter(answers.iter().map(|step| step.output));
                let wrong = Vec::from_iter(wrong.map(|t| t.output));
                return Ok(Some(Divergence {
                    inputs: specification.inputs().spell(&word),
                    shared: machine.outputs().spell(&shared),
                    last: [specification.outputs().spell(&right), machine.outputs().spell(&wrong)],
                }));
            }
            for (t, next) in taken.filter_map(|t| Some((t, (child, t.target, after(&t)?)))) {
                if seen.insert(next) {
                    search.push(
                        index,
                        Input::new(exchanges.insert_full((input, t.output)).0),
                        next,
                    );
                }
            }
        }
        index += 1;
    }
    Ok(None)
}

/// The inputs that can come next in the tests, with the nodes that they lead to. Without tests every
/// word is one, and there is a single node.
pub(crate) fn next_inputs(
    tests: Option<&Words>,
    node: NodeId,
    inputs: usize,
) -> impl Iterator<Item = (Input, NodeId)> {
    let child = move |input| tests.map_or(Some(node), |tests| tests.child(node, input));
    Input::range(inputs).filter_map(move |input| Some((input, child(input)?)))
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

/// A shortest suffix that is tested after both words, and that a deterministic specification with this
/// table answers differently there. The words are then *apart*.
pub fn separating_suffix(
    specification: &Machine,
    table: &Mealy,
    tests: &Words,
    words: [&[Input]; 2],
    budget: &Budget,
) -> Result<Option<Word>, Halt> {
    let place = |word| Some((tests.follow(word)?, table.after(table.initial, word)?));
    let [Some(a), Some(b)] = words.map(place) else { return Ok(None) };
    if !tests.is_empty()
        && specification.state_outputs().is_some_and(|shown| shown[a.1] != shown[b.1])
    {
        return Ok(Some(Word::new()));
    }
    let (mut search, mut seen, mut index) = (Trace::new([a, b]), FxHashSet::default(), 0);
    while let Some([a, b]) = search.get(index) {
        for edge in tests.edges(a.0) {
            budget.spend(4)?;
            let Some(child) = tests.child(b.0, edge.input) else { continue };
            let [own, other] = [a.1, b.1].map(|state| table.step(state, edge.input));
            if own.output != other.output {
                return Ok(Some(search.word_then(index, edge.input)));
            }
            let next = [(edge.target, own.target), (child, other.target)];
            if seen.insert(next) {
                search.push(index, edge.input, next);
            }
        }
        index += 1;
    }
    Ok(None)
}
