//! Witnesses that differ from the specification along one path. Most real gaps have one.

use super::Question;
use super::apartness::Class;
use super::cells::{Cell, MOST_COPIES};
use super::chains::{Chains, MANY_STATES, Route};
use super::occurrences::Occurrences;
use super::question::misanswered;
use super::separation::Gap;
use super::walker::Walker;
use crate::machine::{Mealy, Step};
use crate::solve::Halt;
use crate::{Input, State};

/// Tries to turn each gap into a machine: copy the last states on the way to the word at fault,
/// at most `most_copies`, and let its last transition go wrong.
pub fn from_gaps(
    question: &Question,
    cell: &Cell,
    gaps: &[Gap],
    most_copies: usize,
) -> Result<Option<Mealy>, Halt> {
    let (total, observed) = (&question.total, question.observed());
    let mut walker = Walker::default();
    for gap in gaps {
        let (Gap::Untested(word) | Gap::NotApart(word, _)) = gap;
        question.budget.spend(4 * word.len())?;
        let Some(usual) = total.run(total.initial, word).last() else { continue };
        let wrong = match gap {
            Gap::Untested(_) => misanswered(usual),
            Gap::NotApart(_, other) => {
                let target = total.after(total.initial, other).expect("the machine is total");
                let class = observed.follow(observed.root(), word).expect("the word is tested");
                if !walker.passes(observed, class, total, target, question.budget)? {
                    continue;
                }
                Step { target, ..usual }
            }
        };
        let most = most_copies.min(word.len());
        for copies in (0..=most)
            .filter(|&copies| copies <= MOST_COPIES || copies.is_power_of_two() || copies == most)
        {
            let machine = detour(total, word, copies, wrong);
            if question.escapes(cell, &machine)? {
                return Ok(Some(machine));
            }
        }
    }
    Ok(None)
}

/// `machine`, with copies of the last `copies` states that `word` leaves, and `last` as its last step.
fn detour(machine: &Mealy, word: &[Input], copies: usize, last: Step) -> Mealy {
    let mut changed = machine.clone();
    let mut sources: Vec<State> = std::iter::once(machine.initial)
        .chain(machine.run(machine.initial, word).map(|step| step.target))
        .collect();
    let shared = word.len() - copies;
    sources[shared..word.len()].iter_mut().for_each(|source| *source = changed.add_copy(*source));
    changed.initial = sources[0];
    for depth in shared.saturating_sub(1)..word.len() {
        let onward =
            Step { target: sources[depth + 1], ..changed.step(sources[depth], word[depth]) };
        changed.set(
            sources[depth],
            word[depth],
            if depth + 1 == word.len() { last } else { onward },
        );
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
    let (observed, Question { total, budget, .. }) = (question.observed(), question);
    let occurrences = Occurrences::new(observed, observed.root(), budget)?;
    let mut found = None;
    let mut judge = |machine: &Mealy| {
        found = question.escapes(cell, machine)?.then(|| machine.clone());
        Ok(found.is_some())
    };
    let ways: &[bool] = if total.state_count() > MANY_STATES { &[true, false] } else { &[false] };
    for &sifts in ways {
        let mut chains = Chains::new(total, sifts, budget);
        for route in (0..=most_copies).map(Route::Any) {
            for &(state, input) in transitions {
                let tested: Vec<Class> = occurrences.first_after(state, input).collect();
                if chains.any(observed, (state, input), &tested, route, &mut judge)? {
                    return Ok(found);
                }
            }
        }
    }
    Ok(None)
}
