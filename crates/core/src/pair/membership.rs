//! The one membership test. It judges what a machine does, never how it is written, and has three
//! answers: for some timed machines no rule tells.

use super::{Domain, Family, is_near, is_output_variant, merging_words, nonconformance, timed};
use crate::extended::{Equivalence, Extended, equivalence, first_difference};
use crate::machine::{Machine, Mealy};
use crate::solve::Budget;
use crate::{Error, Input, Misfit, Symbol};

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
                    Ok(Some(nonconformance(machine, other, budget)?.is_none()))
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
        let original = || specification.ok_or(Error::Misfit(Misfit::NoSpecification));
        let as_mealy = |holds: &dyn Fn(&Machine, &Mealy) -> Result<bool, Error>| {
            let Some(total) = as_total(machine, specification, budget)? else {
                return Ok(Some(false));
            };
            holds(&total, &*total.table()?).map(Some)
        };
        let inputs = machine.inputs();
        match self {
            Nondeterministic => Ok(Some(true)),
            All => as_mealy(&|_, _| Ok(true)),
            States(most) => as_mealy(&|_, minimal| Ok(minimal.state_count() <= *most)),
            Variables(size) => {
                as_mealy(&|_, minimal| Ok(minimal.state_count() <= size.most_states()))
            }
            Near(access, extra) => {
                as_mealy(&|_, minimal| Ok(is_near(minimal, &*access.over(inputs)?, *extra)))
            }
            Merging(access) => {
                as_mealy(&|_, minimal| Ok(merging_words(minimal, &*access.over(inputs)?).is_some()))
            }
            OutputFaults => as_mealy(&|total, _| {
                let original = original()?;
                Ok(total.unshared_input(original).is_none()
                    && is_output_variant(&total.table_like(original)?.0, &*original.table()?))
            }),
            LateFaults(repeated, last) => {
                as_mealy(&|total, _| is_late_fault(total, original()?, [repeated, last], budget))
            }
            Clocks { .. } | Magnitudes { .. } | Timeouts(_) | Intervals { .. } => {
                self.contains_timed(&machine.to_extended(), specification, budget)
            }
        }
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
        machine.missing_transition().is_some()
            && machine.table().is_ok_and(|table| !table.minimize().machine.is_total())
    };
    let mut machine = machine.observable()?;
    if machine.table().is_err() {
        return Ok(None);
    } else if is_partial(&machine) {
        if !specification.is_some_and(|right| !right.is_timed() && is_partial(right)) {
            return Ok(None);
        }
        machine = machine.completed(&machine.outputs().unused("other", '_'))?;
    }
    Ok(Some(machine.minimized(&machine.table()?.minimize())?))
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
