//! What the classifier needs to know of a pair of transition systems. As in section 5.1 of the
//! testability paper, a test is a trace, and a system answers it with its acceptance set there.

use tspec_core::classes::Fact;
use tspec_core::solve::Budget;

use super::membership;
use crate::value::evidence::Ground;
use crate::value::{Domain, Family, Pair, Stop, Value};

pub fn facts(pair: &Pair, budget: &Budget) -> Result<Vec<(Fact, Ground)>, Stop> {
    if pair.relation.is_some() {
        return Ok(Vec::new());
    }
    let mut facts =
        Vec::from([Fact::Countable, Fact::Separated].map(|fact| (fact, Ground::Trees(None))));
    if let (Domain::Listed(_), Domain::Listed(_)) = (&pair.candidates, &pair.correct) {
        facts.push((Fact::Finite, Ground::Listed));
    }
    let Some(specification @ Value::System(system)) = pair.specification() else {
        return Ok(facts);
    };
    budget.spend(membership::weight(specification))?;
    // A tree says nothing after a divergence, so its cycles need not matter.
    if system.lts.internal_cycle().is_some() {
        return Ok(facts);
    }
    let cycle = system.lts.visible_cycle();
    let more = match cycle {
        None => &[Fact::FiniteSuite][..],
        Some(_) if pair.narrowed() == Domain::Described(Family::AcceptanceTrees) => {
            &[Fact::Escaping, Fact::Crowd]
        }
        Some(_) => &[],
    };
    let ground = Ground::Trees(Some((system.clone(), cycle.unwrap_or_default())));
    facts.extend(more.iter().map(|&fact| (fact, ground.clone())));
    Ok(facts)
}
