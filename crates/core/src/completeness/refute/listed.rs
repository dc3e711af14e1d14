//! Listed candidates: each is run against the suite.

use super::occurrences::Occurrences;
use crate::completeness::question::completed;
use crate::completeness::{Cell, Question};
use crate::machine::{Cover, Machine, Mealy, Transition};
use crate::solve::{Budget, Halt};
use crate::testing::{Class, Expected, Runner};
use crate::{Error, Idx, Input, Misfit, Output, State};

#[derive(Default)]
pub struct Screening<'d> {
    pub escaped: Option<(&'d Machine, Candidate)>,
    /// Whether some candidate was faulty, so that the suite had something to catch.
    pub any_faulty: bool,
    /// The machines that are no candidates: nondeterministic, or undefined on a specified word.
    pub unfit: usize,
    /// The Mealy machines, which are no candidates for a Moore specification.
    pub not_moore: usize,
}

/// A listed machine as a total table in the specification's numbers.
pub struct Candidate {
    pub table: Mealy,
    /// It counts only beside a Moore specification.
    pub initial_output: Option<Output>,
}

pub fn screen<'d>(
    question: &Question,
    cell: &Cell,
    machines: &'d [Machine],
) -> Result<Screening<'d>, Error> {
    let Question { subject, budget, .. } = question;
    let declared = subject.table().ok();
    let mut mutants =
        declared.as_ref().map(|table| MutantRunner::new(Expected::new(&question.tests, table)));
    let mut screening = Screening::default();
    for machine in machines {
        let mut is_caught = false;
        if let Some((edit, mutants)) = machine.edit_of(subject).zip(mutants.as_mut()) {
            is_caught = mutants.is_caught(edit, budget)?;
        } else if let Some(input) = machine.unshared_input(subject) {
            return Err(Misfit::UnsharedInput(input.into()).into());
        }
        if subject.initial_output().is_some() && machine.initial_output().is_none() {
            screening.not_moore += 1;
            continue;
        } else if is_caught && screening.any_faulty {
            continue;
        }
        budget.spend(8 * machine.transitions().len())?;
        let Some(candidate) = Candidate::of(machine, question)? else {
            screening.unfit += 1;
            continue;
        };
        let starts_wrong = candidate.initial_output != question.initial_output();
        let passes = !is_caught
            && (!starts_wrong || question.tests.is_empty())
            && question.passes(&candidate.table)?;
        let matters = (passes || !screening.any_faulty)
            && (starts_wrong || question.violation(&candidate.table).is_some());
        if matters && cell.admits(machine, question)? {
            screening.any_faulty = true;
            let fails_at_once =
                starts_wrong && question.rival.is_none_or(|rival| !rival.is_empty());
            if passes && (fails_at_once || question.fault(&candidate.table)?.is_some()) {
                screening.escaped = Some((machine, candidate));
                break;
            }
        }
    }
    Ok(screening)
}

impl Candidate {
    /// Nothing unless it is deterministic. Beside a partial specification it may be partial too,
    /// and then ignores what it does not define.
    fn of(machine: &Machine, question: &Question) -> Result<Option<Candidate>, Error> {
        let Ok((mut table, outputs)) = machine.table_like(question.subject) else {
            return Ok(None);
        };
        let is_total = |&state: &State| table.moves(state).count() == table.input_count();
        if question.specification.is_total() && !Cover::of(&table).order.iter().all(is_total) {
            return Ok(None);
        }
        let shown = machine.state_outputs().map(|shown| {
            let numbers = machine.outputs().numbers_in(&outputs);
            Vec::from_iter(shown.iter().map(|&output| numbers[output]))
        });
        match &shown {
            Some(shown) => table = completed(&table, Some(shown)),
            None => table.complete(Output::new(outputs.len())),
        }
        let initial_output = question.initial_output().and(shown).map(|shown| shown[table.initial]);
        Ok(Some(Candidate { table, initial_output }))
    }
}

/// Runs a machine with one changed transition only from where a test first takes it.
struct MutantRunner<'q> {
    expected: Expected<'q>,
    /// Changed in place, and changed back.
    mutant: Mealy,
    occurrences: Option<Occurrences>,
    /// The mutants of one transition come together, and are tested after the same classes.
    transition: Option<(State, Input)>,
    tested: Vec<Class>,
    runner: Runner,
}

impl<'q> MutantRunner<'q> {
    fn new(expected: Expected<'q>) -> Self {
        let (mutant, runner) = (expected.specification.clone(), Runner::default());
        MutantRunner {
            expected,
            mutant,
            occurrences: None,
            transition: None,
            tested: vec![],
            runner,
        }
    }

    /// If not, it may still fail a test that this does not look at.
    fn is_caught(&mut self, edit: Transition, budget: &Budget) -> Result<bool, Halt> {
        let expected = self.expected;
        if self.transition.replace((edit.source, edit.input)) != self.transition {
            let occurrences = match &mut self.occurrences {
                Some(known) => known,
                unknown => unknown.insert(Occurrences::new(expected, expected.root(), budget)?),
            };
            self.tested = occurrences.first_after(edit.source, edit.input).collect();
            budget.spend(self.tested.len())?;
        }
        let usual = self.mutant.set(edit.source, edit.input, edit.step());
        let mut is_caught = false;
        for &class in &self.tested {
            is_caught = edit.output != usual.output
                || !self.runner.passes(expected, class, &self.mutant, edit.target, budget)?;
            if is_caught {
                break;
            }
        }
        self.mutant.set(edit.source, edit.input, usual);
        Ok(is_caught)
    }
}
