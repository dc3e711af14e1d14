//! The H, SPY and SPYH methods, which add to a suite one transition at a time.

use super::convergence::{Tactic, separate_all, separate_basis, verify};
use super::folded::Folded;
use super::forest::NODES;
use super::separators::{Identifier, Specification};
use super::{Method, Obstacle};
use crate::solve::{Budget, Halt};
use crate::theory::machine::Mealy;
use crate::theory::words::Words;
use crate::theory::{Input, State};

pub fn suite(
    machine: &Mealy,
    method: Method,
    extra: usize,
    budget: &Budget,
) -> Result<Words, Obstacle> {
    let branching = machine.states().map(|state| machine.moves(state).count()).min().unwrap_or(0);
    NODES.admit(extra.max(branching.saturating_pow(extra.min(64) as u32 + 1)))?;
    let spec = Specification::new(machine, budget)?;
    let mut suite = Folded::new(&spec, 1, budget);
    let mut suffixes = Suffixes::Fitted;
    if method == Method::Spy {
        suffixes = Suffixes::Harmonised(spec.shortest_identifiers(budget)?);
        machine.states().try_for_each(|state| suffixes.identify(&mut suite, state, &[]))?;
        suite.basis_is_apart = true;
    } else {
        separate_basis(&mut suite)?;
    }
    for transition in suite.open_transitions() {
        verify(&mut suite, &mut suffixes, transition, extra)?;
        if method != Method::H {
            suite.merge(transition);
        }
    }
    Ok(suite.finish()?)
}

enum Suffixes {
    Harmonised(Vec<Identifier>),
    /// For each rival, the separator that adds least.
    Fitted,
}

impl Tactic for Suffixes {
    type Stop = Halt;

    fn identify(&mut self, suite: &mut Folded, from: State, word: &[Input]) -> Result<(), Halt> {
        suite.require(from, word)?;
        let class = suite.follow(from, word).0;
        match self {
            Suffixes::Harmonised(identifiers) => {
                let own = &identifiers[suite.classes[class].state as usize];
                own.iter().try_for_each(|suffix| suite.require(class, suffix))
            }
            Suffixes::Fitted => {
                let state = suite.classes[class].state;
                let rivals = suite.spec.machine.states().filter(|&rival| rival != state);
                separate_all(suite, class, rivals.collect())
            }
        }
    }
}
