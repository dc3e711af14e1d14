//! Witnesses that differ from the specification along one path. Most real gaps have one.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::chains::{Chains, MANY_STATES, Route};
use super::occurrences::Occurrences;
use crate::completeness::cells::MOST_COPIES;
use crate::completeness::prove::separation::Gap;
use crate::completeness::{Cell, Question};
use crate::machine::{Mealy, Step, Trace};
use crate::solve::Halt;
use crate::testing::{CLASSES, Class, Observations, Runner};
use crate::{Input, State, loose};

/// Inputs, each with the step that a machine takes on it.
pub type Path = Vec<(Input, Step)>;

/// Tries to turn each gap of separation into a machine: copy the last states on the way to the
/// word at fault, at most `most_copies`, and let its last transition go wrong.
pub fn from_gaps(
    question: &Question,
    cell: &Cell,
    gaps: &[Gap],
    most_copies: usize,
) -> Result<Option<Mealy>, Halt> {
    let (total, expected) = (&question.total, question.expected());
    let mut runner = Runner::default();
    for gap in gaps {
        let (Gap::Untested(word) | Gap::NotApart(word, _)) = gap;
        question.budget.spend(4 * word.len())?;
        let path = word.iter().copied().zip(total.run(total.initial, word)).collect();
        let path = match gap {
            Gap::Untested(_) => misanswered(question, path),
            Gap::NotApart(_, other) => {
                let target = total.after(total.initial, other).expect("the machine is total");
                let class = expected.follow(expected.root(), word).expect("the word is tested");
                let fits = runner.passes(expected, class, total, target, question.budget)?;
                redirected(path, target).filter(|_| fits)
            }
        };
        if let Some(path) = path
            && let Some(machine) = from_path(question, cell, &path, most_copies)?
        {
            return Ok(Some(machine));
        }
    }
    Ok(None)
}

/// The same for a gap of state counting, with any answers that lead to it.
pub fn from_counting_gap(
    question: &Question,
    cell: &Cell,
    gap: &loose::Gap,
    most_copies: usize,
) -> Result<Option<Mealy>, Halt> {
    let mut wrong = Vec::new();
    match gap {
        loose::Gap::Untested(word) => {
            let paths = paths_along(question, word)?.into_values();
            wrong.extend(paths.filter_map(|path| misanswered(question, path)));
        }
        loose::Gap::Unseparated([a, b]) => {
            for ((word, state), (_, other)) in [(a, b), (b, a)] {
                let path = paths_along(question, word)?.remove(state);
                wrong.extend(path.and_then(|path| redirected(path, *other)));
            }
        }
    }
    for path in wrong {
        if let Some(machine) = from_path(question, cell, &path, most_copies)? {
            return Ok(Some(machine));
        }
    }
    Ok(None)
}

/// For each state that the word can reach, allowed answers that take it there.
fn paths_along(question: &Question, word: &[Input]) -> Result<BTreeMap<State, Path>, Halt> {
    let mut paths = BTreeMap::from([(question.total.initial, Path::new())]);
    for &input in word {
        for (state, path) in std::mem::take(&mut paths) {
            question.budget.spend(8 + path.len())?;
            for &step in question.answers(state, input) {
                paths.entry(step.target).or_insert_with(|| [&path[..], &[(input, step)]].concat());
            }
        }
    }
    Ok(paths)
}

/// A shortest path of the goal that no test has, with a wrong answer at its end. If there is none,
/// no faulty machine passes. If there is one, a machine that takes it through new states does.
pub fn untested_wrong_path(question: &Question) -> Result<Option<Path>, Halt> {
    let tests = &*question.tests;
    let mut search = Trace::new((Some(tests.root()), question.goal_root()));
    // For each entry of the search, its parent and the step that led to it.
    let mut steps = vec![None];
    let (mut seen, mut index) = (FxHashSet::default(), 0);
    while let Some((node, class)) = search.get(index) {
        for input in question.total.inputs() {
            question.budget.spend(4 + 4 * question.answers(class.state, input).len())?;
            let child = node.and_then(|node| tests.child(node, input));
            for (output, next) in question.goal_answers(class, input) {
                if let (None, Some(wrong)) = (child, question.wrong_step(class.state, input)) {
                    let back = std::iter::successors(steps[index], |&(parent, _)| steps[parent]);
                    let mut taken = Vec::from_iter(back.map(|(_, step)| step));
                    taken.reverse();
                    taken.push(wrong);
                    return Ok(Some(
                        search.word_then(index, input).into_iter().zip(taken).collect(),
                    ));
                } else if seen.insert((child, next)) {
                    CLASSES.admit(search.push(index, input, (child, next)))?;
                    steps.push(Some((index, Step { output, target: next.state })));
                }
            }
        }
        index += 1;
    }
    Ok(None)
}

fn misanswered(question: &Question, mut path: Path) -> Option<Path> {
    let (input, _) = path.pop()?;
    let source = path.last().map_or(question.total.initial, |(_, step)| step.target);
    path.push((input, question.wrong_step(source, input)?));
    Some(path)
}

fn redirected(mut path: Path, target: State) -> Option<Path> {
    path.last_mut()?.1.target = target;
    Some(path)
}

/// Tries machines that take a path whose last step is wrong, with ever more of its states copied.
pub fn from_path(
    question: &Question,
    cell: &Cell,
    path: &[(Input, Step)],
    most_copies: usize,
) -> Result<Option<Mealy>, Halt> {
    let most = most_copies.min(path.len());
    let is_tried =
        |&copies: &usize| copies <= MOST_COPIES || copies.is_power_of_two() || copies == most;
    for copies in (0..=most).filter(is_tried) {
        let machine = detour(&question.total, path, copies);
        if question.escapes(cell, &machine)? {
            return Ok(Some(machine));
        }
    }
    Ok(None)
}

/// `machine`, changed to take `path`, through copies of the last `copies` states that it leaves.
pub fn detour(machine: &Mealy, path: &[(Input, Step)], copies: usize) -> Mealy {
    let mut changed = machine.clone();
    let targets = path.iter().map(|(_, step)| step.target);
    let mut states = Vec::from_iter(std::iter::once(machine.initial).chain(targets));
    let copied = path.len() - copies..path.len();
    states[copied].iter_mut().for_each(|state| *state = changed.add_copy(*state));
    changed.initial = states[0];
    for (ends, &(input, step)) in states.windows(2).zip(path) {
        changed.set(ends[0], input, Step { target: ends[1], ..step });
    }
    changed
}

/// Tries every chain that starts at one of `transitions`. Fewer copies come first.
pub fn from_transitions(
    question: &Question,
    cell: &Cell,
    transitions: &[(State, Input)],
    most_copies: usize,
) -> Result<Option<Mealy>, Halt> {
    let (expected, Question { total, budget, .. }) = (question.expected(), question);
    let occurrences = Occurrences::new(expected, expected.root(), budget)?;
    let mut found = None;
    let mut judge = |machine: &Mealy| {
        found = question.escapes(cell, machine)?.then(|| machine.clone());
        Ok(found.is_some())
    };
    let ways: &[bool] = if total.state_count() > MANY_STATES { &[true, false] } else { &[false] };
    for &filters_targets in ways {
        let mut chains = Chains::new(question, filters_targets);
        for route in (0..=most_copies).map(Route::Any) {
            for &(state, input) in transitions {
                let tested: Vec<Class> = occurrences.first_after(state, input).collect();
                if chains.any(expected, (state, input), &tested, route, &mut judge)? {
                    return Ok(found);
                }
            }
        }
    }
    Ok(None)
}
