//! Witnesses that differ from the specification along one path. Most real gaps have one.

use super::Question;
use super::apartness::{Class, Walker};
use super::cells::Cell;
use super::occurrences::Occurrences;
use super::separation::Gap;
use crate::solve::Halt;
use crate::theory::machine::{Mealy, Step};
use crate::theory::{Input, State};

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
        let Some(usual) = total.run(total.initial, word).last() else { continue };
        let wrong = match gap {
            Gap::Untested(_) => Step { output: question.other_output(usual.output), ..usual },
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
        for copies in
            (0..=most).filter(|&copies| copies <= 32 || copies.is_power_of_two() || copies == most)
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

/// Tries every machine that leaves the specification at one of `transitions`, runs through at most
/// `most_copies` copied states, and then takes one wrong step. Fewer copies come first.
pub fn from_transitions(
    question: &Question,
    cell: &Cell,
    transitions: &[(State, Input)],
    most_copies: usize,
) -> Result<Option<Mealy>, Halt> {
    let occurrences = Occurrences::new(question.observed(), question.budget)?;
    let mut search =
        Chains { question, cell, machine: question.total.clone(), walker: Walker::default() };
    for copies in 0..=most_copies {
        for &(state, input) in transitions {
            let tested = occurrences.first_after(state, input, question.budget)?;
            if search.extend(state, input, &tested, copies)? {
                return Ok(Some(search.machine));
            }
        }
    }
    Ok(None)
}

struct Chains<'q> {
    question: &'q Question<'q>,
    cell: &'q Cell<'q>,
    /// Changed in place, and left as the witness if there is one.
    machine: Mealy,
    walker: Walker<(Class, State)>,
}

impl Chains<'_> {
    /// `tested` are classes that tests reach by `input` from `state` with no wrong step before.
    fn extend(
        &mut self,
        state: State,
        input: Input,
        tested: &[Class],
        copies: usize,
    ) -> Result<bool, Halt> {
        let Question { total, specification, budget, .. } = self.question;
        let observed = self.question.observed();
        let usual = self.machine.step(state, input);
        if copies > 0 {
            let copy = self.machine.add_state();
            for (next, step) in total.moves(usual.target) {
                self.machine.set(copy, next, step);
            }
            self.machine.set(state, input, Step { target: copy, ..usual });
            for (next, _) in specification.moves(usual.target) {
                budget.spend(4 + tested.len())?;
                let onward: Vec<Class> =
                    tested.iter().filter_map(|&class| Some(observed.arc(class, next)?.1)).collect();
                if self.extend(copy, next, &onward, copies - 1)? {
                    return Ok(true);
                }
            }
            self.machine.truncate(copy as usize);
        } else {
            let answers = tested
                .is_empty()
                .then(|| Step { output: self.question.other_output(usual.output), ..usual });
            let moves = self.machine.states().map(|target| Step { target, ..usual });
            'steps: for step in answers.into_iter().chain(moves.filter(|&step| step != usual)) {
                self.machine.set(state, input, step);
                for &class in tested {
                    if !self.walker.passes(observed, class, &self.machine, step.target, budget)? {
                        continue 'steps;
                    }
                }
                if self.question.escapes(self.cell, &self.machine)? {
                    return Ok(true);
                }
            }
        }
        self.machine.set(state, input, usual);
        Ok(false)
    }
}
