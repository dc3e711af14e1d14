//! Unions, intersections and differences of formalisms and listed machines.

use std::sync::Arc;

use num_bigint::BigUint;

use super::Stuck;
use super::formalism::Formalism;
use crate::extended::{Equivalence, equivalence};
use crate::machine::Machine;
use crate::pair::{Domain, Family};
use crate::solve::Budget;

pub type Candidates = Domain<Machine, Formalism>;

impl Candidates {
    /// Whether a machine is among them, if a rule tells.
    pub fn holds(
        &self,
        machine: &Machine,
        specification: Option<&Machine>,
        budget: &Budget,
    ) -> Result<Option<bool>, Stuck> {
        let has = |part: &Candidates| part.holds(machine, specification, budget);
        let both = |first: Option<bool>, second: Option<bool>| match (first, second) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            _ => first.and(second),
        };
        let not = |truth: Option<bool>| truth.map(|truth| !truth);
        Ok(match self {
            Domain::Described(formalism) => formalism.holds(machine, specification, budget)?,
            Domain::Satisfying(predicate) => Some(predicate.0(machine, budget)?),
            Domain::Listed(members) => {
                let mut found = Some(false);
                for member in members.iter().filter(|m| m.unshared_input(machine).is_none()) {
                    match equivalence([&member.to_extended(), &machine.to_extended()], budget)? {
                        Equivalence::Equivalent(_) => return Ok(Some(true)),
                        Equivalence::Open => found = None,
                        Equivalence::Different(_) => {}
                    }
                }
                found
            }
            Domain::Union(parts) => not(both(not(has(&parts[0])?), not(has(&parts[1])?))),
            Domain::Intersection(parts) => both(has(&parts[0])?, has(&parts[1])?),
            Domain::Without(parts) => both(has(&parts[0])?, not(has(&parts[1])?)),
        })
    }

    /// The formalisms that members may come from.
    pub fn formalisms(&self) -> Vec<&Formalism> {
        match self {
            Domain::Described(formalism) => vec![formalism],
            Domain::Listed(_) | Domain::Satisfying(_) => Vec::new(),
            Domain::Without(parts) => parts[0].formalisms(),
            Domain::Union(parts) | Domain::Intersection(parts) => {
                parts.iter().flat_map(Candidates::formalisms).collect()
            }
        }
    }

    /// The same set for the Mealy decider, if that knows all its families.
    pub fn for_decider(&self) -> Option<Domain<Machine>> {
        let both = |parts: &[Candidates; 2]| {
            Some(Arc::new([parts[0].for_decider()?, parts[1].for_decider()?]))
        };
        Some(match self {
            Domain::Listed(members) if members.iter().any(Machine::is_timed) => return None,
            Domain::Listed(members) => Domain::Listed(members.clone()),
            Domain::Described(formalism) => Domain::Described(formalism.as_family()?),
            Domain::Satisfying(predicate) => Domain::Satisfying(predicate.clone()),
            Domain::Union(parts) => Domain::Union(both(parts)?),
            Domain::Intersection(parts) => Domain::Intersection(both(parts)?),
            Domain::Without(parts) => Domain::Without(both(parts)?),
        })
    }

    /// A number of states that is enough for each member as a Mealy machine with so many inputs.
    /// Some families are bounded only once the inputs, or the specification's states, are known.
    pub fn state_bound(&self, inputs: Option<usize>, own: Option<usize>) -> Option<BigUint> {
        const DEEPEST: usize = 10_000;
        let of = |part: &Candidates| part.state_bound(inputs, own);
        match self {
            Domain::Described(Formalism::Variables(size)) => Some(size.unfolded()),
            Domain::Described(Formalism::Mealy(family)) => match family {
                Family::States(most) => Some((*most).into()),
                Family::OutputFaults => own.map(BigUint::from),
                Family::Near(access, 0) => Some(access.words.count()),
                Family::Near(access, extra) if *extra <= DEEPEST => {
                    let tails = crate::words::Words::all(inputs?, 0, *extra).ok()?;
                    let named = access.canonical().ok()?;
                    (named.alphabet.len() <= inputs?).then_some(())?;
                    Some(named.words.concat(&tails).ok()?.count())
                }
                // With one input, the machine's only path is a loop by the end of the longest word.
                Family::Merging(access) if inputs == Some(1) => {
                    Some(access.words.node_count().into())
                }
                _ => None,
            },
            Domain::Listed(members) => members.iter().try_fold(BigUint::ZERO, |most, member| {
                let table =
                    member.table().ok().filter(|table| table.is_total() && !member.is_timed())?;
                Some(most.max(table.minimize().machine.state_count().into()))
            }),
            Domain::Described(_) | Domain::Satisfying(_) => None,
            Domain::Union(parts) => Some(of(&parts[0])?.max(of(&parts[1])?)),
            Domain::Intersection(parts) => parts.iter().filter_map(of).min(),
            Domain::Without(parts) => of(&parts[0]),
        }
    }
}
