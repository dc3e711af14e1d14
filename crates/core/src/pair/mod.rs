//! What a suite is about: the candidates for an implementation, and which of them are correct.
//!
//! The terms are those of Rodríguez, Llana and Rabanal, "A General Testability Theory" (2014).
//!
//! - A [`Family`] is a described set of machines, such as those with at most three states.
//! - A [`Domain`], or fault domain, puts families and lists together with union, intersection and
//!   difference. [`Domain::contains`] is the one membership test. It judges behaviour, so equivalent
//!   machines are in the same domains.
//! - A [`Pair`] is a domain of candidates with a specification, and a [`Suite`] is tests tied to one.

mod conformance;
mod conjunction;
mod domain;
mod family;
mod mealy;
mod membership;
mod mutation;
#[cfg(test)]
pub(crate) mod tests;
mod timed;

use std::sync::Arc;

pub(crate) use conformance::next_inputs;
pub use conformance::{first_undefined, nonconformance, separating_suffix};
pub use conjunction::Conjunction;
pub use domain::{Domain, Predicate};
pub use family::{Family, Size, Thresholds};
pub use mealy::{Condition, merging_words};
pub use membership::are_equivalent;
pub(crate) use membership::late_inputs;
pub use mutation::MutationMachine;
pub use timed::aligned;

use crate::extended::{Action, Extended, Space};
use crate::finite::Relation;
use crate::machine::{Machine, Transition};
use crate::ratio::{self, Ratio};
use crate::solve::{Budget, Limit};
use crate::words::{WordSet, Words};
use crate::{Error, Idx, Misfit, Output, SymbolSet};

/// The candidates for an implementation, and the specification that tells correct from faulty. The
/// specification is always a candidate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    pub candidates: Domain,
    pub specification: Machine,
    /// The machines that match the specification to this tolerance are correct too.
    pub tolerance: Option<Ratio>,
    /// Outputs, and which of them can be told apart, if not all can.
    pub observer: Option<(SymbolSet<Output>, Arc<Relation>)>,
}

/// Tests, tied to the pair that they are about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suite {
    pub pair: Arc<Pair>,
    /// Numbered as the specification's inputs are.
    pub tests: Arc<Words>,
}

/// The answer to a claim. A failed search is never a proof, nor a failed proof a refutation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict<Proof, Witness, Progress> {
    Proved(Proof),
    Refuted(Witness),
    Unknown(Progress),
}

impl Pair {
    pub fn new(candidates: Domain, specification: Machine) -> Pair {
        Pair { candidates, specification, tolerance: None, observer: None }
    }

    /// The same specification and observer, with other candidates.
    pub fn among(&self, candidates: Domain) -> Pair {
        Pair { candidates, ..self.clone() }
    }

    /// The time up to which candidates are run.
    pub fn horizon(&self) -> Option<usize> {
        self.candidates.families().into_iter().find_map(Family::horizon)
    }

    /// Whether the tester has the step `increase`, which shows where the next trigger is.
    pub fn has_visible_triggers(&self) -> bool {
        self.specification.extended().is_some_and(|machine| machine.magnitudes.len() == 1)
            && self.candidates.families().into_iter().any(Family::has_visible_triggers)
    }

    /// Refuses a specification with an input that hides a step of these candidates' tests, and a
    /// timed one that is nondeterministic.
    pub fn admit(&self, budget: &Budget) -> Result<(), Error> {
        let machine = self.specification.to_extended();
        let has_time = self.candidates.families().into_iter().any(Family::has_time);
        let wait = has_time.then(|| Action::Wait(ratio::whole(1)));
        machine.admit_names(wait.into_iter().chain(self.increase()))?;
        if machine.is_timed() && !machine.is_plainly_total() {
            let alphabet = machine.alphabet(Extended::ticks(&[&machine]));
            Space::new(&machine, &alphabet, self.horizon(), budget)?.table()?;
        }
        Ok(())
    }

    /// The specification that also allows each output which looks like an allowed one. A machine
    /// passes a test when it conforms to this on it. Under a relation it has no initial output.
    pub fn as_observed(&self) -> Result<Machine, Limit> {
        let right = &self.specification;
        let Some((names, relation)) = &self.observer else { return Ok(right.clone()) };
        let mut outputs = SymbolSet::clone(right.outputs());
        let shared: Vec<Output> = names.iter().map(|name| outputs.intern(name)).collect();
        let own = right.outputs().numbers_in(names);
        let mut transitions = Vec::from_iter(right.transitions());
        for old in right.transitions().filter(|old| own[old.output] != Output::NONE) {
            let alike = names.numbers().filter(|&other| !relation.tells(own[old.output], other));
            transitions.extend(alike.map(|other| Transition { output: shared[other], ..old }));
        }
        let (inputs, states) = (right.inputs().clone(), right.states().clone());
        let added = Vec::from_iter(outputs.numbers().skip(right.outputs().len()));
        Machine::new(inputs, outputs.into(), states, right.initial(), transitions)?.allowing(&added)
    }

    pub(crate) fn increase(&self) -> Option<Action> {
        self.has_visible_triggers().then_some(Action::Increase)
    }
}

impl Suite {
    /// A suite about all deterministic, total machines over the specification's inputs.
    pub fn for_machine(specification: &Machine, tests: &WordSet) -> Result<Suite, Error> {
        let tests = tests.over(specification.inputs())?;
        if let Some(word) = first_undefined(specification, &tests)? {
            return Err(Misfit::Undefined(word).into());
        }
        let pair = Pair::new(Domain::Described(Family::All), specification.clone());
        Ok(Suite { pair: Arc::new(pair), tests })
    }

    pub fn words(&self) -> WordSet {
        WordSet { alphabet: self.pair.specification.inputs().clone(), words: self.tests.clone() }
    }

    /// The same tests, for the candidates that are also in `domain`.
    pub fn under(&self, domain: Domain) -> Suite {
        let pair = self.pair.among(self.pair.candidates.clone().intersection(domain));
        Suite { pair: Arc::new(pair), tests: self.tests.clone() }
    }
}
