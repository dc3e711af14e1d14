//! The one membership test. It judges what a machine does, never how it is written, and has three
//! answers: for some timed machines no rule tells.

use std::collections::BTreeSet;

use super::{Domain, Family, nonconformance, timed};
use crate::extended::{Equivalence, Extended, equivalence, first_difference};
use crate::machine::Machine;
use crate::solve::Budget;
use crate::{Error, Input, Misfit, State, Symbol};

impl Domain {
    /// Whether a machine is a member. Some families are defined by the specification, which then
    /// must be given.
    pub fn contains(
        &self,
        machine: &Machine,
        specification: Option<&Machine>,
        budget: &Budget,
    ) -> Result<Option<bool>, Error> {
        self.evaluate(&mut |atom| {
            budget.spend(1)?;
            match atom {
                Domain::Listed(members) => is_listed(machine, members, budget),
                Domain::Described(family) => family.contains(machine, specification, budget),
                Domain::Conforming(other, _) if machine.unshared_input(other).is_some() => {
                    Ok(Some(false))
                }
                Domain::Conforming(other, None) if !machine.is_timed() && !other.is_timed() => {
                    Ok(Some(nonconformance(machine, other, None, budget)?.is_none()))
                }
                Domain::Conforming(other, tolerance) => {
                    timed::conforms(machine, other, tolerance.as_ref(), budget)
                }
                Domain::Satisfying(predicate) => predicate.0(machine, budget).map(Some),
                Domain::Everything
                | Domain::Union(_)
                | Domain::Intersection(_)
                | Domain::Without(_) => {
                    unreachable!("`evaluate` answers for these")
                }
            }
        })
    }
}

fn is_listed(machine: &Machine, list: &[Machine], budget: &Budget) -> Result<Option<bool>, Error> {
    if list.contains(machine) {
        return Ok(Some(true));
    }
    let mut found = Some(false);
    for member in list {
        match are_equivalent(machine, member, budget)? {
            Some(true) => return Ok(Some(true)),
            Some(false) => {}
            None => found = None,
        }
    }
    Ok(found)
}

/// Whether two machines have the same inputs, and can give the same answers to them.
pub fn are_equivalent(a: &Machine, b: &Machine, budget: &Budget) -> Result<Option<bool>, Error> {
    if a.unshared_input(b).is_some() {
        return Ok(Some(false));
    } else if a.is_timed() || b.is_timed() {
        return Ok(equivalence([&a.to_extended(), &b.to_extended()], budget)?.truth());
    }
    budget.spend(20 + a.transitions().len())?;
    Ok(Some(a.divergence(b)?.is_none()))
}

impl Family {
    pub fn contains(
        &self,
        machine: &Machine,
        specification: Option<&Machine>,
        budget: &Budget,
    ) -> Result<Option<bool>, Error> {
        use Family::*;
        if machine.is_timed() && !self.is_timed() {
            // It is a member only if it takes no notice of delays.
            let timed = machine.to_extended();
            return match equivalence([&timed, &timed.without_delays()], budget)? {
                Equivalence::Equivalent(_) => self.contains(
                    &timed.unfold(&timed.inputs, None, budget)?,
                    specification,
                    budget,
                ),
                other => Ok(other.truth()),
            };
        }
        match self {
            Nondeterministic => Ok(Some(true)),
            All | States(_) | Variables(_) | Near(..) | Merging(_) | OutputFaults | FaultsIn(_)
            | LateFaults(..) => match as_total(machine, specification, budget)? {
                Some(total) => self.contains_total(&total, specification, budget).map(Some),
                None => Ok(Some(false)),
            },
            Clocks { .. } | Magnitudes { .. } | Timeouts(_) | Intervals { .. } => {
                if !machine.is_timed() && as_total(machine, None, budget)?.is_none() {
                    return Ok(Some(false));
                }
                self.contains_timed(&machine.to_extended(), specification, budget)
            }
        }
    }

    /// For a family without delays. Beside a Moore specification only Moore machines are members,
    /// and beside a Mealy one their initial output is ignored.
    fn contains_total(
        &self,
        machine: &Machine,
        specification: Option<&Machine>,
        budget: &Budget,
    ) -> Result<bool, Error> {
        let original = || specification.ok_or(Misfit::NoSpecification);
        let fits = |other: &&Machine| machine.unshared_input(other).is_none();
        let like = match self {
            Family::LateFaults(repeated, last) => {
                return is_late_fault(machine, original()?, [repeated, last], budget);
            }
            Family::OutputFaults | Family::FaultsIn(_) if !fits(&original()?) => return Ok(false),
            _ => specification.filter(fits).unwrap_or(machine),
        };
        if like.initial_output().is_some() && machine.initial_output().is_none() {
            return Ok(false);
        }
        let Some(condition) = self.condition(like)? else { return Ok(true) };
        let (mut table, outputs) = machine.table_like(like)?;
        let own = machine.initial_output().and_then(|own| outputs.find(&machine.outputs()[own]));
        if let Some(own) = own.filter(|_| like.initial_output().is_some()) {
            table = table.with_probe(own);
        }
        Ok(condition.holds(&table, budget)?)
    }
}

/// The minimal form of a machine that behaves deterministically and answers every word. Beside a
/// partial specification it may be partial too, and then ignores what it does not define.
fn as_total(
    machine: &Machine,
    specification: Option<&Machine>,
    budget: &Budget,
) -> Result<Option<Machine>, Error> {
    budget.spend(20 + 8 * machine.transitions().len())?;
    let is_partial = |machine: &Machine| {
        let cover = machine.missing_transition().map(|_| machine.cover());
        let lacks_input = |&state: &State| {
            let inputs = machine.transitions_from(state).map(|transition| transition.input);
            BTreeSet::from_iter(inputs).len() < machine.inputs().len()
        };
        cover.is_some_and(|cover| cover.order.iter().any(lacks_input))
    };
    let mut machine = machine.observable()?;
    if machine.table().is_err() {
        return Ok(None);
    } else if is_partial(&machine) {
        if !specification.is_some_and(|right| !right.is_timed() && is_partial(right)) {
            return Ok(None);
        }
        let other = machine.outputs().unused("other", '_');
        machine = machine.staying().unwrap_or_else(|| machine.completed(&other))?;
    }
    Ok(Some(machine.minimized(&machine.minimal()?)?))
}

/// Whether the only wrong answer of a total machine is that to one word `repeated`ⁿ `last`.
fn is_late_fault(
    machine: &Machine,
    original: &Machine,
    names: [&Symbol; 2],
    budget: &Budget,
) -> Result<bool, Error> {
    if machine.unshared_input(original).is_some() {
        return Ok(false);
    }
    let (inputs, late) = (original.inputs(), late_inputs(original, names)?);
    let (own, right) = (Extended::plain(machine), Extended::plain(original));
    let Some(word) = first_difference([&right, &own], inputs, None, budget)? else {
        return Ok(false);
    };
    let count = word.len() - 1;
    if word[count] != *names[1] || word[..count].iter().any(|input| input != names[0]) {
        return Ok(false);
    }
    let member = right.with_late_answer(late, count, Some(&own.run(&word, budget)?[count]))?;
    Ok(first_difference([&member, &own], inputs, None, budget)?.is_none())
}

/// The numbers of the two inputs of [`Family::LateFaults`].
pub(crate) fn late_inputs(machine: &Machine, names: [&Symbol; 2]) -> Result<[Input; 2], Misfit> {
    let find =
        |name: &Symbol| machine.inputs().find(name).ok_or(Misfit::ForeignInput(name.clone()));
    Ok([find(names[0])?, find(names[1])?])
}
