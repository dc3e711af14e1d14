//! Exact completeness of a suite for a Mealy machine.

mod apartness;
mod basis;
mod cases;
mod cells;
mod chains;
mod changes;
mod colouring;
mod confusions;
mod convergence;
mod evidence;
mod extent;
mod guides;
mod landing;
mod listed;
mod local;
mod members;
mod merging;
mod occurrences;
mod question;
mod quotient;
mod refinement;
mod roster;
mod search;
mod separation;
#[cfg(test)]
mod shortcut_tests;
mod shrink;
mod sieve;
mod sketch;
mod sufficient;
#[cfg(test)]
mod tests;
mod tree;
mod walker;
mod witness;
mod wrongness;

use cells::Cell;
pub use changes::Change;
pub use evidence::{Argument, Caveat, Findings, Obstacle, Progress, Proof};
pub use extent::{Extent, Threshold, extent};
use question::Question;
pub use roster::{Roster, Test};
use search::Decision;
pub use sufficient::{Candidates, Shortfall, shortfall};
pub use walker::first_failure;
pub use witness::{Origin, Witness};

use crate::machine::Machine;
use crate::pair::{Domain, Suite, Undecided, Verdict, merging_words};
use crate::solve::{Budget, Halt};
use crate::words::Words;

pub type Completeness = Verdict<Proof, Box<Witness>, Progress>;

/// Finds a faulty candidate that passes `suite`, and that fails `rival` if one is given, or argues
/// that there is none. So *proved* means complete, or at least as strong as the rival, whose tests
/// must be numbered like the suite's and stay inside the specification.
///
/// An error says that the domain does not fit the specification; it is never `Halted`.
pub fn escape(
    suite: &Suite,
    rival: Option<&Words>,
    budget: &Budget,
) -> Result<Completeness, Undecided> {
    Inquiry { is_for_a_reader: true, ..Inquiry::default() }.answer(suite, rival, budget)
}

/// As [`escape`], but without the work of making the proof plain or the witness small.
pub fn any_escape(
    suite: &Suite,
    rival: Option<&Words>,
    budget: &Budget,
) -> Result<Completeness, Undecided> {
    Inquiry::default().answer(suite, rival, budget)
}

/// What is known so far, cell by cell.
#[derive(Default)]
struct Inquiry {
    is_for_a_reader: bool,
    proof: Proof,
    /// Why some cell is not settled.
    obstacle: Option<Obstacle>,
    findings: Findings,
    /// Whether some settled cell may hold a faulty machine.
    at_stake: bool,
}

impl Inquiry {
    fn answer(
        mut self,
        suite: &Suite,
        rival: Option<&Words>,
        budget: &Budget,
    ) -> Result<Completeness, Undecided> {
        let obstacle = match self.run(suite, rival, budget) {
            Ok(Some(witness)) => return Ok(Verdict::Refuted(Box::new(witness))),
            Ok(None) => self.obstacle,
            Err(Undecided::Halted(halt)) => Some(Obstacle::Halted(halt)),
            Err(misuse) => return Err(misuse),
        };
        Ok(match obstacle {
            None => Verdict::Proved(self.proof),
            Some(obstacle) => Verdict::Unknown(Progress {
                obstacle,
                settled: self.proof.arguments,
                findings: self.findings,
            }),
        })
    }

    fn run(
        &mut self,
        suite: &Suite,
        rival: Option<&Words>,
        budget: &Budget,
    ) -> Result<Option<Witness>, Undecided> {
        let mut question = Question::new(suite, budget)?;
        question.is_for_a_reader = self.is_for_a_reader;
        if let Some(rival) = rival {
            question.caught_by(rival)?;
        }
        let domain = &suite.pair.candidates;
        let mut cells = Cell::split(domain, question.subject)?;
        // Cells that never need SAT come first, since one witness ends the inquiry.
        cells.sort_by_key(|cell| {
            cell.listed.is_none() && (cell.states.is_some() || !cell.near.is_empty())
        });
        for (position, cell) in cells.iter().enumerate() {
            // A hard cell must leave some of the budget to the cells after it.
            let share = if position + 1 < cells.len() {
                budget.left() - budget.left() / 4
            } else {
                u64::MAX
            };
            let mut outcome = Ok(None);
            let _ = budget.attempt(share, || {
                outcome = match cell.listed {
                    Some(machines) => self.listed(&question, domain, cell, machines),
                    None => self.described(&question, domain, cell),
                };
                Ok(())
            });
            match outcome {
                Ok(None) => {}
                Err(Undecided::Halted(halt)) if halt != Halt::Interrupted => {
                    self.obstacle = Some(Obstacle::Halted(halt))
                }
                decided => return decided,
            }
        }
        if !self.at_stake {
            self.proof.caveats.push(Caveat::NoFaultyCandidate);
        } else if question.specification.is_total()
            && !cells.iter().any(|cell| keeps_specification(&question, cell))
        {
            self.proof.caveats.push(Caveat::ExcludesSpecification);
        }
        Ok(None)
    }

    fn settle(&mut self, argument: Argument) {
        if !self.proof.arguments.contains(&argument) {
            self.proof.arguments.push(argument);
        }
    }

    fn listed(
        &mut self,
        question: &Question,
        domain: &Domain,
        cell: &Cell,
        machines: &[Machine],
    ) -> Result<Option<Witness>, Undecided> {
        question.budget.stage("running the listed machines");
        let screening = listed::screen(question, cell, machines)?;
        if let Some(escaped) = screening.escaped {
            let table = listed::candidate(escaped, question.subject, &question.specification)
                .expect("it was screened");
            let machine = Witness::name(
                question,
                &table.minimize().machine,
                &escaped.table_like(question.subject)?.1,
            )?;
            return Witness::replay(question, domain, machine, Origin::Listed(escaped.clone()))
                .map(Some);
        }
        self.at_stake |= screening.any_faulty;
        self.proof.caveats.extend((screening.unfit > 0).then_some(Caveat::Unfit(screening.unfit)));
        self.settle(Argument::Listed { machines: machines.len() - screening.unfit });
        Ok(None)
    }

    fn described(
        &mut self,
        question: &Question,
        domain: &Domain,
        cell: &Cell,
    ) -> Result<Option<Witness>, Undecided> {
        let (found, mut origin) = match search::decide(question, cell, &mut self.findings)? {
            Decision::Escapes(machine, origin) => (machine, origin),
            Decision::Complete(argument) => {
                self.at_stake |= argument != Argument::Empty;
                self.settle(argument);
                return Ok(None);
            }
        };
        // Shrinking ignores the filters, so the machine as found is the second choice.
        let shrunk = (self.is_for_a_reader || !cell.filters.is_empty())
            .then(|| shrink::shrink(question, cell, &found));
        for table in shrunk.into_iter().chain(std::iter::once_with(|| found.minimize().machine)) {
            let machine = Witness::name(question, &table, question.subject.outputs())?;
            if cell.filters.is_empty()
                || cell.filters_admit(&machine, question.subject, question.budget)?
            {
                if let Some(words) =
                    cell.merging.first().and_then(|access| merging_words(&table, access))
                {
                    origin = Origin::Merged(words);
                }
                let mut witness = Witness::replay(question, domain, machine, origin)?;
                witness.findings = self.findings;
                return Ok(Some(witness));
            }
        }
        self.obstacle = Some(Obstacle::Filtered);
        Ok(None)
    }
}

/// Whether the cell holds the specification, as far as that is quick to tell. A list of faulty
/// machines is not meant to.
fn keeps_specification(question: &Question, cell: &Cell) -> bool {
    cell.listed.is_some()
        || (cell.families_admit(&question.specification, &question.declared)
            && cell.filters_admit(question.subject, question.subject, question.budget) != Ok(false))
}
