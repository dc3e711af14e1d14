//! Testability classes, and the reductions between testing problems, after Rodríguez, Llana and
//! Rabanal, "A General Testability Theory".

mod chain;
mod counterexample;
mod delays;
mod derive;
mod deviations;
mod escape;
mod facts;
mod faults;
mod inclusion;
mod late_faults;
mod reduction;
mod rules;
#[cfg(test)]
mod tests;
mod thresholds;
mod variants;
mod witness;

pub use chain::chain_rate;
pub use counterexample::counterexample;
pub use derive::tolerance_suite;
pub use escape::Method;
pub use facts::Reason;
pub use faults::Flaw;
pub use inclusion::{Inclusion, inclusion};
pub use reduction::{Bounds, Instance, Problem, Reduction};
pub use rules::{Class, Derivation, Fact, Statement, classify};
pub use witness::Escape;

use crate::Error;
use crate::pair::{Domain, Family, Pair};
use crate::solve::Budget;

impl Pair {
    /// Whether every wrong answer can be told from the right one.
    pub fn is_clear(&self, budget: &Budget) -> Result<bool, Error> {
        Ok(self.lookalike(budget)?.is_none())
    }

    /// Whether the specification, completed if it is partial, has the shape that the domain asks
    /// for. If not, a reduction widens its bounds to hold it.
    pub fn fits(&self, budget: &Budget) -> Result<bool, Error> {
        let machine = &self.specification;
        Ok(match &self.candidates {
            Domain::Described(family) if family.is_timed() => {
                family.fit(&machine.to_extended(), budget)?.is_some()
            }
            Domain::Listed(_) | Domain::Described(Family::LateFaults(..)) => true,
            _ if !machine.is_timed() && machine.missing_transition().is_some() => true,
            candidates => candidates.contains(machine, Some(machine), budget)? != Some(false),
        })
    }

    /// Whether `completeness` decides its suites.
    pub fn is_searchable(&self) -> bool {
        !self.specification.is_timed()
            && self.tolerance.is_none()
            && self.candidates.is_searchable()
    }
}
