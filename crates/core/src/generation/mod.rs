//! Methods that make complete suites. All but the transition tour want a minimal machine.

mod apartness;
mod classic;
mod convergence;
mod folded;
mod forest;
mod incremental;
mod routes;
mod separation;
mod sieve;
mod smallest;
mod specification;
#[cfg(test)]
mod tests;
mod tour;
mod trim;

use rustc_hash::FxHashMap;
pub use smallest::{Promise, Request, complete_suite};
pub use tour::transition_tour;
pub use trim::{non_reducible, trim};

use super::identification::Unseparated;
use super::machine::{Mealy, Step};
use super::words::Words;
use super::{Input, Output, State};
use crate::Idx;
use crate::solve::{Budget, Halt, Limit};

/// The published methods. Each follows a state cover with all short words, and then identifies
/// the state reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Vasilevskii and Chow: the whole characterising set after every word.
    W,
    /// Fujiwara et al.: after the longest words, only the part that identifies the state.
    Wp,
    /// Harmonised identifiers: any two states' identifiers share a word that separates them.
    Hsi,
    /// Chan, Vuong and Ito: the Wp method with a UIO as each state's identifier.
    Uiov,
    /// The HSI method with the traces of an adaptive distinguishing sequence.
    Ads,
    /// Smeenk, Moerman, Vaandrager and Jansen: as much of that sequence as there is, and
    /// harmonised identifiers for the states that it confuses.
    HybridAds,
    /// Dorofeeva, El-Fakih and Yevtushenko: each separator is chosen to fit the tests so far.
    H,
    /// Simão, Petrenko and Yevtushenko: harmonised identifiers, spread over convergent words.
    Spy,
    /// Soucha and Bogdanov: the separators of H, spread over convergent words.
    Spyh,
}

impl Method {
    pub const ALL: [Method; 9] = {
        use Method::*;
        [W, Wp, Hsi, Uiov, Ads, HybridAds, H, Spy, Spyh]
    };
    /// Those that fix the identifiers beforehand. For a total machine their suites are
    /// k-A-complete for the breadth-first cover A.
    pub const FIXED: &[Method] = Method::ALL.split_at(6).0;
}

/// Why a method made no suite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// No word that both states define tells them apart.
    Inseparable(State, State),
    /// These states have no UIO.
    WithoutUio(Vec<State>),
    /// Every word merges two of these states, or is undefined in one, before it tells any apart.
    WithoutAds(Vec<State>),
    /// An implementation may keep a state of its own behind each short word that the
    /// specification leaves undefined, and there are too many. One goes through this transition.
    Undefined(State, Input),
    Halted(Halt),
}

/// A suite that is complete for `extra` states more than the machine has.
pub fn generate(
    machine: &Mealy,
    method: Method,
    extra: usize,
    budget: &Budget,
) -> Result<Words, Obstacle> {
    let machine = &with_outputs_in_order(machine);
    let is_harmonised = !matches!(method, Method::W | Method::Wp | Method::Uiov);
    let method = if is_harmonised && leaves_no_choice(machine) { Method::Hsi } else { method };
    let suite = if Method::FIXED.contains(&method) { classic::suite } else { incremental::suite };
    suite(machine, method, extra, budget)
}

/// With one input, all that tells two states apart starts with their shortest separator. Then no
/// suite is cheaper than that of the HSI method, and searching for one takes quadratic time or more.
fn leaves_no_choice(machine: &Mealy) -> bool {
    machine.input_count() == 1 && machine.is_total()
}

/// Outputs are numbered as a file first mentions them. Renumbering them keeps a suite independent
/// of the order of the file's lines.
fn with_outputs_in_order(machine: &Mealy) -> Mealy {
    let mut numbers = FxHashMap::default();
    let mut renumbered = machine.clone();
    for (state, input, step) in machine.transitions() {
        let next = Output::new(numbers.len());
        renumbered.set(
            state,
            input,
            Step { output: *numbers.entry(step.output).or_insert(next), ..step },
        );
    }
    renumbered
}

impl From<Halt> for Obstacle {
    fn from(halt: Halt) -> Self {
        Obstacle::Halted(halt)
    }
}

impl From<Unseparated> for Obstacle {
    fn from(why: Unseparated) -> Self {
        match why {
            Unseparated::Inseparable(a, b) => Obstacle::Inseparable(a, b),
            Unseparated::Halted(halt) => Obstacle::Halted(halt),
        }
    }
}

impl From<Limit> for Obstacle {
    fn from(limit: Limit) -> Self {
        Obstacle::Halted(limit.into())
    }
}
