//! The H, SPY and SPYH methods, which add to a suite one transition at a time.
//!
//! H chooses each separator to fit the tests so far. SPY merges each verified transition in the
//! [`ConvergenceGraph`], so that later suffixes can follow any convergent word. SPYH does both.

use super::convergence_graph::{ConvergenceGraph, INPUTS};
use super::separation::{separate, separate_all, separate_basis};
use super::specification::{Identifiers, Specification};
use super::verification::{Identification, verify};
use super::{Method, Obstacle};
use crate::machine::Mealy;
use crate::solve::{Budget, Halt};
use crate::words::Words;
use crate::{Error, Input, State};

pub fn suite(
    machine: &Mealy,
    method: Method,
    extra: usize,
    budget: &Budget,
) -> Result<Words, Error<Obstacle>> {
    let branching = machine.states().map(|state| machine.moves(state).count()).min().unwrap_or(0);
    INPUTS.admit(extra.max(branching.saturating_pow(extra.min(64) as u32 + 1)))?;
    let spec = Specification::new(machine, budget)?;
    let mut suite = ConvergenceGraph::new(&spec, 1, budget);
    let mut suffixes;
    if method == Method::Spy {
        suffixes = Suffixes::Harmonised(spec.shortest_identifiers(budget)?);
        machine.states().try_for_each(|state| suffixes.identify(&mut suite, state, &[]))?;
        suite.basis_is_apart = true;
    } else {
        let similar = machine.states().map(|state| spec.separators.most_similar(state, budget));
        suffixes = Suffixes::Fitted(similar.collect::<Result<_, _>>()?);
        separate_basis(&mut suite)?;
    }
    for transition in suite.open_transitions() {
        verify(&mut suite, &mut suffixes, transition, extra)?;
        if method != Method::H {
            suite.merge(transition)?;
        }
    }
    Ok(suite.finish()?)
}

enum Suffixes {
    Harmonised(Identifiers),
    /// For each rival, the separator that adds least. It holds the most similar rival of each state.
    Fitted(Vec<Option<State>>),
}

impl Identification for Suffixes {
    type Stop = Halt;

    fn identify(
        &mut self,
        suite: &mut ConvergenceGraph,
        from: State,
        word: &[Input],
    ) -> Result<(), Halt> {
        suite.require(from.0, word)?;
        let class = suite.follow(from.0, word).0;
        match self {
            Suffixes::Harmonised(identifiers) => {
                let mut own = identifiers.of(suite.classes[class].state);
                while let Some(suffix) = own.advance() {
                    suite.require(class, suffix)?;
                }
                Ok(())
            }
            Suffixes::Fitted(first) => {
                let Some(first) = first[suite.classes[class].state] else { return Ok(()) };
                // Its long separator rules out most other rivals too, so few are left to sort.
                separate(suite, class, first.0)?;
                separate_all(suite, class, suite.rivals(class))
            }
        }
    }
}
