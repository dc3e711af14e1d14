//! Active learning: from a system that answers inputs to a model with a proved guarantee.
//!
//! The learner is L#, of Vaandrager, Garhewal, Rot and Wißmann, "A New Approach for Active Automata
//! Learning Based on Apartness" (2022). All answers go into one *observation tree*. That tree is also
//! a test suite, so learning may stop once it is complete for the hypothesis, as Vaandrager and Melse
//! propose in "New Fault Domains for Conformance Testing of Finite State Machines" (2025).
//!
//! `learner` repeats these steps, and goes back to the first whenever an answer surprises it:
//!
//! | Step | Modules |
//! |---|---|
//! | read a hypothesis from the tree, and ask what it leaves open | `basis`, `experiment`, `counterexample` |
//! | try the states of an earlier model | `reference` |
//! | run random tests | `search` |
//! | run what the tree lacks of a complete suite | [`missing_tests`](crate::generation::missing_tests) |
//! | have the exact checker prove the tree complete | [`completeness`](crate::completeness) |
//!
//! The last three are done for one extra state, then for two, and so on up to the goal. Every query goes
//! through the `teacher`, which fills the `tree` from an [`Oracle`].

mod basis;
mod counterexample;
mod experiment;
mod learner;
mod oracle;
mod reference;
mod search;
mod teacher;
#[cfg(test)]
mod tests;
mod tree;

pub use learner::learn;
pub use oracle::{Failure, Observation, Oracle};
pub use tree::Contradiction;

use crate::machine::Mealy;
use crate::solve::{Halt, Limit};

/// For which systems the observed words show that the model is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guarantee {
    /// They are k-A-complete for this k, and the model's breadth-first state cover A.
    Extra(usize),
    /// They are m-complete for this m.
    States(usize),
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub goal: Guarantee,
    pub seed: u64,
    /// What random tests may cost before a complete suite, as a multiple of that suite's cost.
    pub search: f64,
    /// The steps of work for each suite and each proof.
    pub steps: u64,
    /// The model of an earlier version, over the same inputs. It may be partial.
    pub reference: Option<&'a Mealy>,
    /// What the system has answered in earlier runs.
    pub observations: &'a [Observation],
}

impl Options<'_> {
    /// About half of the work then goes into random tests.
    pub const DEFAULT_SEARCH: f64 = 1.0;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub stage: Stage,
    /// The system has at least so many.
    pub states: usize,
    /// What the system was given in this run.
    pub inputs: u64,
    pub resets: u64,
    /// What is proved of the current model.
    pub proved: Option<Guarantee>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// Finding states, and where their transitions lead.
    #[default]
    Exploring,
    /// Running random tests, before the suite for so many extra states.
    Searching(usize),
    /// Running the complete suite for so many extra states.
    Testing(usize),
    /// Checking that the observed words are such a suite.
    Proving(usize),
}

/// Why learning ended before it reached its goal.
#[derive(Debug)]
pub enum Stop {
    Failed(Failure),
    Nondeterministic(Box<Contradiction>),
    Halted(Halt),
}

pub struct Learnt {
    /// Minimal, and numbered breadth first. After a stop it may be partial.
    pub model: Mealy,
    pub progress: Progress,
    pub stop: Option<Stop>,
    /// After a stop, an observation whose last output the model gets wrong, if there is one.
    pub conflict: Option<Observation>,
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Stop {
        Stop::Failed(failure)
    }
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Stop {
        Stop::Halted(halt)
    }
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Stop {
        Stop::Halted(limit.into())
    }
}
