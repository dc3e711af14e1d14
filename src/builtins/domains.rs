//! Described sets of machines, and the operators on all domains.

use tspec_core::machine;
use tspec_core::pair::{self, Family, merging_words};
use tspec_core::wording::counted;

use super::Call;
use super::inclusion::included;
use super::signature::{
    Builtin, Parameter, Sig, Sig::*, function, member, operator, optional, required,
};
use crate::narrate::{Account, spell};
use crate::pairs::membership::admitted;
use crate::value::{self, MachineDomain, Model, Outcome, Value, unpack};

type Machines = pair::Domain<machine::Machine>;

const TWO: &[Parameter] = &[required("left", AnyDomain), required("right", AnyDomain)];

pub static TABLE: &[Builtin] = &[
    function(
        "fsms",
        &[optional("states", Num)],
        Domain,
        "All deterministic, total machines, or those equivalent to one with at most so many states.",
        |call| described(call.given(0, Call::count)?.map_or(Family::All, Family::States)),
    ),
    function(
        "near",
        &[required("access", Sig::WORDS), required("k", Num)],
        Domain,
        "The machines whose every reachable state is reached by an access word and at most k more inputs.",
        |call| described(Family::Near(call.words(0)?, call.count(1)?)),
    ),
    function(
        "merging",
        &[required("access", Sig::WORDS)],
        Domain,
        "The machines in which two different access words reach equivalent states.",
        |call| described(Family::Merging(call.words(0)?)),
    ),
    function(
        "output_faults",
        &[],
        Domain,
        "The specification with any of its outputs changed.",
        |_| described(Family::OutputFaults),
    ),
    operator("|", TWO, AnyDomain, "Union.", |call| combine(call, value::Domain::union)),
    operator("&", TWO, AnyDomain, "Intersection.", |call| {
        combine(call, value::Domain::intersection)
    }),
    operator("-", TWO, AnyDomain, "Difference.", |call| combine(call, value::Domain::without)),
    operator("<=", TWO, Bool, "Inclusion, which for hypotheses is refinement.", |call| {
        included(call, [0, 1])
    }),
    operator(">=", TWO, Bool, "Inclusion, the other way.", |call| included(call, [1, 0])),
    operator(
        "in",
        &[required("candidate", Behaviour), required("domain", AnyDomain)],
        Bool,
        "Membership.",
        contains,
    ),
    member(
        "weight",
        &[required("hypothesis", Hypothesis)],
        Num,
        "The declared weight, 1 by default.",
        |call| Ok(unpack!(call.value(0)?, Hypothesis).weight.clone().into()),
    ),
];

fn described(family: Family) -> Outcome {
    Ok(value::Domain::Described(value::Family::Machines(family)).into())
}

fn combine(call: &mut Call, combine: fn(value::Domain, value::Domain) -> value::Domain) -> Outcome {
    let domain = combine(call.candidates(0)?, call.candidates(1)?);
    domain.admit_size()?;
    Ok(domain.into())
}

fn contains(call: &mut Call) -> Outcome {
    let (candidate, operand) = (call.value(0)?, call.value(1)?);
    let domain = operand.as_domain().expect("the argument is a domain");
    let subject = if let Value::Hypothesis(hypothesis) = &operand {
        hypothesis.subject.clone()
    } else {
        None
    };
    let specification = subject.as_ref().and_then(|pair| pair.specification());
    let is_member =
        admitted(&domain, std::slice::from_ref(&candidate), specification, call.budget)?[0];
    call.verdict(is_member, || {
        let fact = if let Value::Machine(model) = &candidate {
            domain.of_machines().and_then(|domain| decisive_fact(model, &domain))
        } else {
            None
        };
        let among = format!(
            "it is {}among the {}",
            if is_member { "" } else { "not " },
            spell::brief(&domain.into())
        );
        Account::evaluated(fact.unwrap_or(among))
    })
}

/// The fact about a machine that decides whether it is in a single family.
fn decisive_fact(Model { machine, .. }: &Model, domain: &Machines) -> Option<String> {
    let Machines::Described(family) = domain else { return None };
    let Ok(table) = machine.table() else { return Some("it is not deterministic".into()) };
    let minimal = table.minimize().machine;
    Some(match family {
        _ if !minimal.is_total() => "it is not total".into(),
        Family::States(_) => {
            format!("its minimal form has {}", counted(minimal.state_count(), "state"))
        }
        Family::Near(access, _) => {
            match table.eccentricity(&*access.over(machine.inputs()).ok()?) {
                Ok((distance, state)) => format!(
                    "its farthest state, {}, is {} from the access words",
                    spell::state(machine, state),
                    counted(distance, "input")
                ),
                Err(state) => format!(
                    "state {} cannot be reached from the access words",
                    spell::state(machine, state)
                ),
            }
        }
        Family::Merging(access) => {
            match merging_words(&minimal, &*access.over(machine.inputs()).ok()?) {
                Some([a, b]) => format!(
                    "{} and {} reach equivalent states",
                    spell::inputs(machine, &a),
                    spell::inputs(machine, &b)
                ),
                None => "no two access words reach equivalent states".into(),
            }
        }
        Family::All | Family::OutputFaults => return None,
    })
}
