//! The described sets of machines beyond the Mealy decider's.

use tspec_core::pair::{Family, Size, Thresholds};
use tspec_core::ratio::Ratio;
use tspec_core::solve::Limit;

use super::entry::builtins;
use super::timed::tolerant;
use crate::source::Code;
use crate::value::{self, EvalError, Stop, Value, unpack};

const SLOTS: Limit = Limit { counts: "variables or clocks in a domain", most: 1_000 };

builtins!(
    /// All machines, nondeterministic ones too.
    /// Example: `fsms() <= nfsms()`
    fn nfsms(call: &mut Call) -> Domain {
        Ok(Family::Nondeterministic.into())
    }

    /// For each n, the specification with one wrong answer: to `last` after `repeated` n times.
    /// Example: `Full is not complete under late_faults(coin, push)`
    fn late_faults(call: &mut Call, repeated: Symbol, last: Symbol) -> Domain {
        Ok(Family::LateFaults(repeated, last).into())
    }

    /// The machines with at most so many states and variables, and so many values for each.
    /// Example: `Counter in efsms(states: 1, vars: 1, values: 2)`
    fn efsms(call: &mut Call, states: Count, vars: Count, values: Count) -> Domain {
        Ok(Family::Variables(Size { states, variables: slots(vars)?, values }).into())
    }

    /// The same with discrete clocks, run up to the horizon.
    /// Example: `Counter in tefsms(states: 1, vars: 1, values: 2, clocks: 1, horizon: 5)`
    fn tefsms(
        call: &mut Call,
        states: Count,
        vars: Count,
        values: Count,
        clocks: Count,
        horizon: Count,
    ) -> Domain {
        let size = Size { states, variables: slots(vars)?, values };
        Ok(Family::Clocks { size, clocks: slots(clocks)?, horizon }.into())
    }

    /// The machines with the specification's magnitudes. Their thresholds are any real numbers, or
    /// visible, listed, multiples of a step up to a greatest, or above a bound.
    /// Example: `Trip in icms(states: 2, thresholds: { 2 })`
    fn icms(
        call: &mut Call,
        states: Count,
        visible: Option<Bool>,
        thresholds: Option<At<Set<Num>>>,
        step: Option<Amount>,
        max: Option<Amount>,
        above: Option<Amount>,
    ) -> Domain {
        let thresholds = match (visible == Some(true), thresholds, step, max, above) {
            (false, None, None, None, None) => Thresholds::Any,
            (true, None, None, None, None) => Thresholds::Visible,
            (false, None, None, None, Some(least)) => Thresholds::Above(least),
            (false, None, Some(step), Some(most), None) => stepped(vec![[step, most]])?,
            (false, Some(set), None, None, None) => {
                let mut values: Vec<Ratio> =
                    set.members()?.map(|value| unpack!(value, Num).to_ratio()).collect();
                values.sort();
                if values.first().is_none_or(|least| *least <= Ratio::default()) {
                    return Err(set
                        .error(Code::OutOfRange, "there must be some thresholds, all above 0")
                        .into());
                }
                Thresholds::Listed(values)
            }
            _ => {
                let error = EvalError::new(
                    Code::Arguments,
                    "`icms` takes one description of the thresholds",
                );
                return Err(error
                    .help("give `visible:`, or `thresholds:`, or `step:` with `max:`, or `above:`")
                    .into());
            }
        };
        Ok(Family::Magnitudes { states, thresholds }.into())
    }

    /// The same, with a step and a greatest threshold for each magnitude.
    /// Example: `Trip in icms(states: 2, step: [1], max: [2])`
    fn icms(call: &mut Call, states: Count, step: Seq<Num>, max: Seq<Num>) -> Domain {
        if step.len() != max.len() || step.is_empty() {
            return Err(EvalError::new(
                Code::Arguments,
                "`step` and `max` each need one entry for each magnitude",
            )
            .into());
        }
        let ratio = |value: &Value| unpack!(value, Num).to_ratio();
        let step = step.iter().zip(&*max).map(|(step, most)| [ratio(step), ratio(most)]);
        Ok(Family::Magnitudes { states, thresholds: stepped(step.collect())? }.into())
    }

    /// As the correct machines of a pair: those whose every run the machine can repeat if each
    /// input may move by less than the tolerance.
    /// Example: `Trip in within(Trip, tolerance: 0.5)`
    fn within(call: &mut Call, machine: At<AnyMachine>, tolerance: Positive) -> AnyDomain {
        tolerant(&machine, machine.position, call.budget)?;
        Ok(value::Domain::Conforming(Value::Machine(machine.value), Some(tolerance)).into())
    }

    /// The machines of any size with one magnitude that every input zeroes, and rational thresholds
    /// up to this one.
    /// Example: `timeout_machines(max: 1) <= timeout_machines(max: 2)`
    fn timeout_machines(call: &mut Call, max: Positive) -> Domain {
        Ok(Family::Timeouts(max).into())
    }

    /// The machines whose transitions hold for closed intervals of real time, which may or may not
    /// be single points.
    /// Example: `interval_machines(points: false) <= interval_machines(points: true)`
    fn interval_machines(call: &mut Call, points: Bool) -> Domain {
        Ok(Family::Intervals { points }.into())
    }
);

fn slots(count: usize) -> Result<usize, Stop> {
    Ok(SLOTS.admit(count).map(|()| count)?)
}

fn stepped(steps: Vec<[Ratio; 2]>) -> Result<Thresholds, Stop> {
    if steps.iter().any(|[step, most]| *step <= Ratio::default() || most < step) {
        return Err(EvalError::new(
            Code::OutOfRange,
            "a step must be above 0, and at most the greatest threshold",
        )
        .into());
    }
    Ok(Thresholds::Stepped(
        steps
            .into_iter()
            .map(|[step, most]| [step.clone(), (most / &step).floor() * step])
            .collect(),
    ))
}
