//! Testability classes, and the reductions between testing problems, after Rodríguez, Llana and
//! Rabanal, "A General Testability Theory".

mod candidates;
mod chain;
mod counterexample;
mod delays;
mod derive;
mod deviations;
mod edits;
mod escape;
mod facts;
mod faults;
mod formalism;
mod inclusion;
mod late_faults;
mod reduction;
mod rules;
#[cfg(test)]
mod tests;
mod thresholds;
mod variants;
mod witness;

use std::sync::Arc;

pub use candidates::Candidates;
pub use chain::chain_rate;
pub use counterexample::counterexample;
pub use derive::tolerance_suite;
pub use escape::Method;
pub use facts::Reason;
pub use faults::Flaw;
pub use formalism::{Formalism, Size, Thresholds};
pub use inclusion::{Inclusion, inclusion};
pub use reduction::{Bounds, Instance, Problem, Reduction};
pub use rules::{Class, Derivation, Fact, Statement, classify};
pub use witness::Escape;

use super::SymbolSet;
use super::extended::{Extended, Space, Trouble};
use super::finite::Relation;
use super::machine::Machine;
use super::pair::Undecided;
use super::ratio::Ratio;
use crate::solve::{Budget, Halt, Limit};

/// A pair of described machines with one specification, which is always a candidate.
#[derive(Clone, Debug)]
pub struct Setting {
    pub candidates: Candidates,
    pub specification: Machine,
    /// The machines that match the specification to this tolerance are correct too.
    pub tolerance: Option<Ratio>,
    /// Outputs, and which of them can be told apart, if not all can.
    pub observer: Option<(SymbolSet<crate::Output>, Arc<Relation>)>,
}

impl Setting {
    /// Refuses a nondeterministic specification, unless only nondeterministic machines are meant.
    pub fn admit(&self, budget: &Budget) -> Result<(), Stuck> {
        let machine = self.specification.to_extended();
        if self.candidates == Candidates::Described(Formalism::Nondeterministic) {
            return Ok(());
        } else if !machine.is_timed() {
            self.specification.table()?;
        } else if !machine.is_plainly_total() {
            let alphabet = machine.alphabet(Extended::ticks(&[&machine]));
            Space::new(&machine, &alphabet, self.horizon(), budget)?.table()?;
        }
        Ok(())
    }

    /// The time up to which candidates are run.
    pub fn horizon(&self) -> Option<usize> {
        let horizon = |formalism: &Formalism| {
            if let Formalism::Clocks { horizon, .. } = formalism { Some(*horizon) } else { None }
        };
        self.candidates.formalisms().into_iter().find_map(horizon)
    }

    /// Whether every wrong answer can be told from the right one.
    pub fn is_clear(&self, budget: &Budget) -> Result<bool, Stuck> {
        Ok(self.lookalike(budget)?.is_none())
    }

    /// Whether the specification, completed if it is partial, has the shape that the domain asks
    /// for. If not, a reduction widens its bounds to hold it.
    pub fn fits(&self, budget: &Budget) -> Result<bool, Stuck> {
        let machine = &self.specification;
        Ok(match &self.candidates {
            Candidates::Described(formalism) if formalism.is_timed() => {
                formalism.fit(&machine.to_extended(), budget)?.is_some()
            }
            Candidates::Listed(_) | Candidates::Described(Formalism::LateFaults(..)) => true,
            _ if !machine.is_timed() && machine.missing_transition().is_some() => true,
            candidates => candidates.holds(machine, Some(machine), budget)? != Some(false),
        })
    }
}

/// Why a question about a setting has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stuck {
    Running(Trouble),
    Undecided(Undecided),
}

impl Stuck {
    /// Lets an optional attempt end at a limit or with its share of the budget.
    fn attempt<T>(
        budget: &Budget,
        steps: u64,
        search: impl FnOnce() -> Result<T, Stuck>,
    ) -> Result<Option<T>, Stuck> {
        let halting = || match search() {
            Err(Stuck::Undecided(Undecided::Halted(halt))) => Err(halt),
            other => Ok(other),
        };
        budget.attempt(steps, halting)?.transpose()
    }
}

impl From<Trouble> for Stuck {
    fn from(trouble: Trouble) -> Self {
        if let Trouble::Halted(halt) = trouble { halt.into() } else { Stuck::Running(trouble) }
    }
}

impl From<Undecided> for Stuck {
    fn from(undecided: Undecided) -> Self {
        Stuck::Undecided(undecided)
    }
}

impl From<Halt> for Stuck {
    fn from(halt: Halt) -> Self {
        Stuck::Undecided(halt.into())
    }
}

impl From<Limit> for Stuck {
    fn from(limit: Limit) -> Self {
        Stuck::Undecided(limit.into())
    }
}

impl From<super::machine::Nondeterminism> for Stuck {
    fn from(clash: super::machine::Nondeterminism) -> Self {
        Stuck::Undecided(clash.into())
    }
}

impl From<super::words::Misspelt> for Stuck {
    fn from(misspelt: super::words::Misspelt) -> Self {
        Stuck::Undecided(misspelt.into())
    }
}
