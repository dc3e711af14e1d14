//! Domains as noun phrases.

use tspec_core::classes::{Formalism, Size, Thresholds};
use tspec_core::machine::Machine;
use tspec_core::pair::{Domain, Family};
use tspec_core::ratio;
use tspec_core::wording::{counted, grouped, list};
use tspec_core::words::WordSet;

use super::symbols::symbol;
use crate::value;

/// A domain of any behaviours, about as it was written.
pub fn expression(candidates: &value::Domain) -> String {
    let both = |parts: &[value::Domain; 2], sign: &str| {
        format!("({} {sign} {})", expression(&parts[0]), expression(&parts[1]))
    };
    match candidates {
        Domain::Listed(members) => format!("a list of {}", grouped(members.len())),
        Domain::Satisfying(_) => "those that satisfy the predicate".into(),
        Domain::Described(value::Family::Everything) => "all candidates".into(),
        Domain::Described(value::Family::Machines(family)) => {
            domain(&Domain::Described(family.clone()))
        }
        Domain::Described(value::Family::AcceptanceTrees) => "acceptance trees".into(),
        Domain::Described(value::Family::Formalism(described)) => formalism(described),
        Domain::Described(value::Family::Within(model, tolerance)) => {
            format!("machines within {} of {}", ratio::spell(tolerance), model.origin.name)
        }
        Domain::Described(value::Family::Agreeing(most)) => {
            format!("functions that are right on at most {}", counted(most, "input"))
        }
        Domain::Described(value::Family::Functions) => "deterministic functions".into(),
        Domain::Described(value::Family::Uniform(parts)) => {
            format!("functions that are uniform on {}", counted(parts.len(), "part"))
        }
        Domain::Union(parts) => both(parts, "|"),
        Domain::Intersection(parts) => both(parts, "&"),
        Domain::Without(parts) => both(parts, "-"),
    }
}

/// A domain as a noun phrase: "machines with at most 3 states".
pub fn domain(domain: &Domain<Machine>) -> String {
    condition(domain)
        .map_or("deterministic, total machines".into(), |condition| format!("machines {condition}"))
}

/// Whether its condition has an "or" at the top.
fn is_union(domain: &Domain<Machine>) -> bool {
    match domain {
        Domain::Intersection(parts) => (0..2).any(|side| {
            is_union(&parts[side]) && parts[1 - side] == Domain::Described(Family::All)
        }),
        other => matches!(other, Domain::Union(_)),
    }
}

fn condition(domain: &Domain<Machine>) -> Option<String> {
    let nested = |part: &Domain<Machine>| {
        condition(part).map(|text| if is_union(part) { format!("({text})") } else { text })
    };
    let words = |access: &WordSet| counted(access.words.count(), "access word");
    Some(match domain {
        Domain::Listed(machines) => format!("from a list of {}", grouped(machines.len())),
        Domain::Satisfying(_) => "that satisfy the predicate".into(),
        Domain::Described(Family::All) => return None,
        Domain::Described(Family::States(most)) => {
            format!("with at most {}", counted(most, "state"))
        }
        Domain::Described(Family::Near(access, 0)) => {
            format!("whose states are all reached by {}", words(access))
        }
        Domain::Described(Family::Near(access, extra)) => {
            format!("whose states are all within {} of {}", counted(extra, "input"), words(access))
        }
        Domain::Described(Family::Merging(access)) => {
            format!("that merge two of {}", words(access))
        }
        Domain::Described(Family::OutputFaults) => "with output faults only".into(),
        Domain::Union(parts) => format!("{}, or {}", condition(&parts[0])?, condition(&parts[1])?),
        Domain::Intersection(parts) => match [0, 1].map(|side| condition(&parts[side])) {
            [None, only] | [only, None] => return only,
            _ => list(&parts.iter().filter_map(nested).collect::<Vec<_>>(), "and"),
        },
        Domain::Without(parts) => {
            let excluded = nested(&parts[1]).map_or("all".into(), |text| format!("those {text}"));
            nested(&parts[0]).map_or(format!("other than {excluded}"), |kept| {
                format!("{kept}, other than {excluded}")
            })
        }
    })
}

/// A formalism as a noun phrase.
pub fn formalism(formalism: &Formalism) -> String {
    let sized = |size: &Size| {
        format!(
            "machines with at most {} and {} of {}",
            counted(size.states, "state"),
            counted(size.variables, "variable"),
            counted(size.values, "value")
        )
    };
    match formalism {
        Formalism::Everything => "all candidates".into(),
        Formalism::Mealy(family) => domain(&Domain::Described(family.clone())),
        Formalism::Nondeterministic => "nondeterministic machines".into(),
        Formalism::LateFaults(repeated, last) => format!(
            "machines with one wrong answer, to {} after repeats of {}",
            symbol(last),
            symbol(repeated)
        ),
        Formalism::Variables(size) => sized(size),
        Formalism::Clocks { size, clocks, horizon } => {
            format!("{}, with {} up to time {horizon}", sized(size), counted(clocks, "clock"))
        }
        Formalism::Magnitudes { states, thresholds: kind } => {
            format!("machines with at most {}{}", counted(states, "state"), thresholds(kind))
        }
        Formalism::Timeouts(most) => format!("machines with timeouts up to {}", ratio::spell(most)),
        Formalism::Intervals { points } => {
            format!("machines with {}intervals of time", if *points { "" } else { "proper " })
        }
        Formalism::Within(_, tolerance) => {
            format!("machines within a tolerance of {}", ratio::spell(tolerance))
        }
    }
}

pub fn thresholds(thresholds: &Thresholds) -> String {
    match thresholds {
        Thresholds::Any => " and any thresholds".into(),
        Thresholds::Visible => " and visible triggers".into(),
        Thresholds::Above(least) => format!(" and thresholds above {}", ratio::spell(least)),
        Thresholds::Listed(values) if values.len() > 8 => {
            format!(" and {}", counted(values.len(), "known threshold"))
        }
        Thresholds::Listed(values) => format!(
            " and thresholds of {}",
            list(&values.iter().map(ratio::spell).collect::<Vec<_>>(), "or")
        ),
        Thresholds::Stepped(steps) => {
            let each = |[step, most]: &[ratio::Ratio; 2]| {
                format!("of {} up to {}", ratio::spell(step), ratio::spell(most))
            };
            format!(
                " and thresholds in steps {}",
                list(&steps.iter().map(each).collect::<Vec<_>>(), "and")
            )
        }
    }
}
