//! What the classifier needs to know of a pair of transition systems. As in section 5.1 of the
//! testability paper, a test is a trace, and a system answers it with its acceptance set there.

use tspec_core::classes::Fact;
use tspec_core::solve::Budget;

use super::membership;
use crate::narrate::systems;
use crate::value::{Domain, Family, Pair, Stop, Value};

const SEPARATED: &str = "two different trees have different acceptance sets after some trace";

/// Each fact with its reason. There are none for a pair of anything else.
pub fn facts(pair: &Pair, budget: &Budget) -> Result<Vec<(Fact, String)>, Stop> {
    if !matches!(pair.example, Value::System(_)) || pair.relation.is_some() {
        return Ok(Vec::new());
    }
    let mut facts = vec![
        (Fact::Countable, "there are countably many finite-state trees".into()),
        (Fact::Separated, SEPARATED.into()),
    ];
    if let (Domain::Listed(_), Domain::Listed(_)) = (&pair.candidates, &pair.correct) {
        facts.push((Fact::Finite, "the candidates are listed".into()));
    }
    let Some(specification @ Value::System(system)) = pair.specification() else {
        return Ok(facts);
    };
    let (lts, name) = (&system.lts, &system.origin.name);
    budget.spend(membership::weight(specification))?;
    // A tree says nothing after a divergence, so its cycles need not matter.
    if lts.internal_cycle().is_some() {
        return Ok(facts);
    }
    match lts.visible_cycle() {
        None => facts.push((
            Fact::FiniteSuite,
            format!("{name} has finitely many traces, and the acceptance sets after them fix its whole tree"),
        )),
        Some(cycle) if pair.narrowed() == Domain::Described(Family::AcceptanceTrees) => facts.extend([
            (
                Fact::Escaping,
                format!(
                    "{name} has ever longer traces ({}), so its tree, cut off below the longest test, passes any finite suite",
                    systems::cycle(lts, &cycle)
                ),
            ),
            (Fact::Crowd, format!("the empty trace catches the infinitely many trees whose root differs from that of {name}")),
        ]),
        Some(_) => {}
    }
    Ok(facts)
}
