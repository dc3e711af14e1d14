//! The choice of who answers for a pair.

use std::sync::Arc;

use tspec_core::solve::Budget;

use super::listing::{Detail, list};
use super::parts::{Parts, unfit_members};
use super::programs::Programs;
use crate::narrate::refusals;
use crate::value::{Described, Listing, MachineSuite, Pair, Stop, Suite, Value};

#[expect(clippy::large_enum_variant, reason = "a question makes only a few")]
pub enum Engine {
    /// Finitely many candidates, or finitely many that stand for all.
    Listed(Arc<Listing>),
    Machines(Described),
    Programs(Programs),
    Trees,
    Parts(Parts),
}

impl Engine {
    pub fn of(pair: &Pair, budget: &Budget) -> Result<Engine, Stop> {
        match list(pair, Detail::StandIns, budget)? {
            Some(listing) => Ok(Engine::Listed(listing)),
            None => Engine::unlisted(pair, budget)?.ok_or_else(|| refusals::not_listed(pair)),
        }
    }

    /// The engine that goes by the pair's description, even if its candidates could be listed.
    pub fn unlisted(pair: &Pair, budget: &Budget) -> Result<Option<Engine>, Stop> {
        Ok(if matches!(pair.example, Value::System(_)) {
            Some(Engine::Trees)
        } else if let Some(parts) = Parts::of(pair, budget)? {
            Some(Engine::Parts(parts))
        } else if let Some(programs) = Programs::of(pair)? {
            Some(Engine::Programs(programs))
        } else {
            Described::of(pair, budget)?.map(Engine::Machines)
        })
    }
}

/// The suite for the Mealy decider, which comes before any engine. It is quicker even on listed
/// machines, unless they have been listed already, but knows only deterministic ones.
pub fn for_decider(suite: &Suite, budget: &Budget) -> Result<Option<MachineSuite>, Stop> {
    let Some(tied) = suite.pair.whole.is_none().then(|| suite.for_machine()).flatten() else {
        return Ok(None);
    };
    Ok(unfit_members(&suite.pair, budget)?.is_empty().then_some(tied))
}

/// The listing that answers for a suite. Without one, its tests are chosen by asking what escapes.
pub fn listing_for(suite: &Suite, budget: &Budget) -> Result<Option<Arc<Listing>>, Stop> {
    if for_decider(suite, budget)?.is_some() {
        return Ok(None);
    }
    Ok(if let Engine::Listed(listing) = Engine::of(&suite.pair, budget)? {
        Some(listing)
    } else {
        None
    })
}
