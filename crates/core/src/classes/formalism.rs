//! The described sets of machines, and what belongs to them.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{Stuck, edits, late_faults};
use crate::extended::{Equivalence, Extended, Space, Trigger, equivalence};
use crate::machine::Machine;
use crate::pair::{Behaviour, Family, Misfit, Undecided};
use crate::ratio::{self, Ratio};
use crate::solve::Budget;
use crate::{Idx, State, Symbol};

/// Unless it says otherwise, a formalism's machines are deterministic and total.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formalism {
    /// What a hypothesis that excludes starts from.
    Everything,
    Mealy(Family),
    Nondeterministic,
    /// The specification with one wrong answer, to the second input after the first is repeated.
    LateFaults(Symbol, Symbol),
    Variables(Size),
    /// With so many discrete clocks, and run up to the horizon.
    Clocks {
        size: Size,
        clocks: usize,
        horizon: usize,
    },
    /// With the specification's magnitudes, and a trigger for each in every state.
    Magnitudes {
        states: usize,
        thresholds: Thresholds,
    },
    /// With one magnitude that every input zeroes, and rational thresholds up to this one.
    Timeouts(Ratio),
    /// With transitions that hold for closed intervals of real time, which may be single points.
    Intervals {
        points: bool,
    },
    /// Those that match the machine to this tolerance.
    Within(Machine, Ratio),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub states: usize,
    pub variables: usize,
    pub values: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Thresholds {
    /// Any real numbers, like the next two.
    Any,
    /// The tester can raise the magnitude until its trigger, and sees the amount.
    Visible,
    Above(Ratio),
    /// Sorted.
    Listed(Vec<Ratio>),
    /// Multiples of a step up to a greatest value: for each magnitude, or one entry for all.
    Stepped(Vec<[Ratio; 2]>),
}

impl Size {
    /// Each variable multiplies the states by its number of values.
    pub fn unfolded(self) -> BigUint {
        BigUint::from(self.values).pow(self.variables as u32) * self.states
    }
}

impl Thresholds {
    pub fn admit(&self, magnitude: usize, threshold: &Ratio) -> bool {
        match self {
            Thresholds::Any | Thresholds::Visible => true,
            Thresholds::Above(least) => threshold > least,
            Thresholds::Listed(values) => values.contains(threshold),
            Thresholds::Stepped(steps) => {
                let [step, most] = &steps[magnitude.min(steps.len() - 1)];
                threshold <= most && (threshold / step).is_integer()
            }
        }
    }

    /// A step and a greatest value, if the thresholds are finitely many.
    pub fn grid(&self, magnitude: usize) -> Option<[Ratio; 2]> {
        match self {
            Thresholds::Listed(values) => {
                Some([ratio::common_unit(values), values.last()?.clone()])
            }
            Thresholds::Stepped(steps) => Some(steps[magnitude.min(steps.len() - 1)].clone()),
            _ => None,
        }
    }

    /// The admitted thresholds in order, if they are finitely many.
    pub fn values(&self, magnitude: usize) -> Box<dyn Iterator<Item = Ratio> + '_> {
        match (self, self.grid(magnitude)) {
            (Thresholds::Listed(values), _) => Box::new(values.iter().cloned()),
            (_, Some([step, most])) => Box::new(
                (1u64..)
                    .map(move |count| &step * ratio::whole(count))
                    .take_while(move |t| *t <= most),
            ),
            _ => Box::new(std::iter::empty()),
        }
    }
}

impl Formalism {
    /// Whether its machines can take notice of delays.
    pub fn is_timed(&self) -> bool {
        use Formalism::*;
        matches!(
            self,
            Clocks { .. } | Magnitudes { .. } | Timeouts(_) | Intervals { .. } | Within(..)
        )
    }

    pub fn has_visible_triggers(&self) -> bool {
        matches!(self, Formalism::Magnitudes { thresholds: Thresholds::Visible, .. })
    }

    /// The family of the Mealy decider with the same behaviours.
    pub fn as_family(&self) -> Option<Family> {
        match self {
            Formalism::Everything => Some(Family::All),
            Formalism::Mealy(family) => Some(family.clone()),
            Formalism::Variables(size) => {
                Some(Family::States(size.unfolded().to_usize().unwrap_or(usize::MAX)))
            }
            _ => None,
        }
    }

    /// The machine as a member of this timed formalism, if its own shape is that of one. A state
    /// that lacks a trigger gets one back to itself, where that changes nothing.
    pub fn fit(&self, machine: &Extended, budget: &Budget) -> Result<Option<Extended>, Stuck> {
        let (states, thresholds) = match self {
            Formalism::Clocks { size, clocks, .. } => {
                let fits = machine.magnitudes.is_empty()
                    && machine.clocks.len() <= *clocks
                    && BigUint::from(machine.control_states()) <= size.unfolded();
                return Ok(fits.then(|| machine.clone()));
            }
            Formalism::Intervals { .. } => {
                return Ok((!machine.is_timed()).then(|| machine.clone()));
            }
            Formalism::Magnitudes { states, thresholds } => (*states, thresholds),
            Formalism::Timeouts(_) => (usize::MAX, &Thresholds::Any),
            _ => return Ok(None),
        };
        if !machine.clocks.is_empty() {
            return Ok(None);
        }
        let mut flat = machine.without_variables(budget)?;
        let mut is_changed = false;
        for (which, magnitude) in flat.magnitudes.iter_mut().enumerate() {
            let usual = magnitude.thresholds().max().cloned().or(thresholds.values(which).next());
            let usual = usual.unwrap_or_else(|| match (self, thresholds) {
                (Formalism::Timeouts(most), _) => most.clone(),
                (_, Thresholds::Above(least)) => least + ratio::whole(1),
                _ => ratio::whole(1),
            });
            for (state, trigger) in magnitude.triggers.iter_mut().enumerate() {
                is_changed |= trigger.is_none();
                trigger
                    .get_or_insert(Trigger { threshold: usual.clone(), target: State::new(state) });
            }
            if !magnitude.thresholds().all(|threshold| thresholds.admit(which, threshold)) {
                return Ok(None);
            }
        }
        let fits = flat.states.len() <= states
            && match (self, &flat.magnitudes[..]) {
                (Formalism::Timeouts(most), [time]) => {
                    time.thresholds().all(|threshold| threshold <= most)
                        && flat.rules.iter().all(|rule| !rule.zeroed_counters.is_empty())
                }
                (Formalism::Timeouts(_), others) => others.is_empty(),
                _ => !(is_changed && *thresholds == Thresholds::Visible),
            }
            && (!is_changed
                || matches!(equivalence([machine, &flat], budget)?, Equivalence::Equivalent(_)));
        Ok(fits.then_some(flat))
    }

    /// Whether a machine behaves like a member, if a rule tells.
    pub fn holds(
        &self,
        machine: &Machine,
        specification: Option<&Machine>,
        budget: &Budget,
    ) -> Result<Option<bool>, Stuck> {
        if *self == Formalism::Everything {
            return Ok(Some(true));
        } else if self.is_timed() {
            return self.holds_timed(&machine.to_extended(), budget);
        } else if machine.is_timed() {
            // It is a member only if it takes no notice of delays.
            let (timed, still) = (machine.to_extended(), edits::frozen(&machine.to_extended()));
            return match equivalence([&timed, &still], budget)? {
                Equivalence::Equivalent(_) => {
                    self.holds(&timed.unfold(&timed.inputs, None, budget)?, specification, budget)
                }
                Equivalence::Different(_) => Ok(Some(false)),
                Equivalence::Open => Ok(None),
            };
        }
        Ok(Some(match (self, self.as_family()) {
            (_, Some(family)) => machine.belongs_to(&family, specification)?,
            (Formalism::LateFaults(repeated, last), _) => {
                let original = specification.ok_or(Undecided::Misfit(Misfit::NoSpecification))?;
                late_faults::is_late_fault(machine, original, [repeated, last], budget)?
            }
            _ => true,
        }))
    }

    fn holds_timed(&self, machine: &Extended, budget: &Budget) -> Result<Option<bool>, Stuck> {
        if let Formalism::Within(centre, _) = self {
            let same = equivalence([&centre.to_extended(), machine], budget)?;
            return Ok(matches!(same, Equivalence::Equivalent(_)).then_some(true));
        }
        let horizon =
            if let Formalism::Clocks { horizon, .. } = self { Some(*horizon) } else { None };
        if machine.is_plainly_total() && self.fit(machine, budget)?.is_some() {
            return Ok(Some(true));
        }
        let alphabet = machine.alphabet(Extended::ticks(&[machine]));
        let table = match Space::new(machine, &alphabet, horizon, budget)?.table() {
            Err(trouble) if trouble.is_overlap() => return Ok(None),
            table => table?,
        };
        let inputs = machine.inputs.len();
        if table.states().any(|state| !table.row(state)[..inputs].iter().all(|s| s.is_defined())) {
            return Ok(Some(false));
        } else if self.fit(machine, budget)?.is_some() {
            return Ok(Some(true));
        }
        // Between inputs that are given without delay, only the states and variables change.
        let most = match self {
            Formalism::Clocks { size, .. } => size.unfolded(),
            Formalism::Magnitudes { states, .. } => (*states).into(),
            _ => return Ok(None),
        };
        let prompt = Space::new(machine, &machine.inputs, None, budget)?.table()?.minimize();
        let is_too_large = BigUint::from(prompt.machine.state_count()) > most
            || (horizon.is_none()
                && most == 1u8.into()
                && table.minimize().machine.state_count() > 1);
        Ok(is_too_large.then_some(false))
    }
}
