//! The described sets of machines beyond the Mealy decider's.

use std::sync::Arc;

use tspec_core::classes::{Formalism, Size, Thresholds};
use tspec_core::ratio::Ratio;
use tspec_core::solve::Limit;

use super::Call;
use super::signature::{Builtin, Parameter, Sig::*, function, optional, required};
use super::timed::tolerant;
use crate::source::Code;
use crate::value::{self, Family, Fault, Outcome, Stop, Value, unpack};

const SLOTS: Limit = Limit { counts: "variables or clocks in a domain", most: 1_000 };

const STATES: Parameter = required("states", Num);

pub static TABLE: &[Builtin] = &[
    function("nfsms", &[], Domain, "All machines, nondeterministic ones too.", |_| {
        described(Formalism::Nondeterministic)
    }),
    function(
        "late_faults",
        &[required("repeated", Symbol), required("last", Symbol)],
        Domain,
        "For each n, the specification with one wrong answer: to `last` after `repeated` n times.",
        |call| described(Formalism::LateFaults(call.symbol(0)?, call.symbol(1)?)),
    ),
    function(
        "efsms",
        &[STATES, required("vars", Num), required("values", Num)],
        Domain,
        "The machines with at most so many states and variables, and so many values for each.",
        |call| described(Formalism::Variables(size(call)?)),
    ),
    function(
        "tefsms",
        &[
            STATES,
            required("vars", Num),
            required("values", Num),
            required("clocks", Num),
            required("horizon", Num),
        ],
        Domain,
        "The same with discrete clocks, run up to the horizon.",
        |call| {
            described(Formalism::Clocks {
                size: size(call)?,
                clocks: slots(call, 3)?,
                horizon: call.count(4)?,
            })
        },
    ),
    function(
        "icms",
        &[
            STATES,
            optional("visible", Bool),
            optional("thresholds", Set(&Num)),
            optional("step", Num),
            optional("max", Num),
            optional("above", Num),
        ],
        Domain,
        "The machines with the specification's magnitudes. Their thresholds are any real numbers, or visible, listed, multiples of a step up to a greatest, or above a bound.",
        icms,
    ),
    function(
        "icms",
        &[STATES, required("step", Seq(&Num)), required("max", Seq(&Num))],
        Domain,
        "The same, with a step and a greatest threshold for each magnitude.",
        |call| {
            let (steps, greatest) = (call.sequence(1)?, call.sequence(2)?);
            if steps.len() != greatest.len() || steps.is_empty() {
                return Err(Fault::new(
                    Code::Arguments,
                    "`step` and `max` each need one entry for each magnitude",
                )
                .into());
            }
            let ratio = |value: &Value| unpack!(value, Num).to_ratio();
            let steps = steps.iter().zip(&*greatest).map(|(step, most)| [ratio(step), ratio(most)]);
            described(Formalism::Magnitudes {
                states: call.count(0)?,
                thresholds: stepped(steps.collect())?,
            })
        },
    ),
    function(
        "within",
        &[required("machine", Machine), required("tolerance", Num)],
        AnyDomain,
        "As the correct machines of a pair: those whose every run the machine can repeat if each input may move by less than the tolerance.",
        |call| {
            let model = call.any_model(0)?;
            tolerant(&model, 0, call.budget)?;
            Ok(value::Domain::Described(Family::Within(model, call.positive(1)?)).into())
        },
    ),
    function(
        "timeout_machines",
        &[required("max", Num)],
        Domain,
        "The machines of any size with one magnitude that every input zeroes, and rational thresholds up to this one.",
        |call| described(Formalism::Timeouts(call.positive(0)?)),
    ),
    function(
        "interval_machines",
        &[required("points", Bool)],
        Domain,
        "The machines whose transitions hold for closed intervals of real time, which may or may not be single points.",
        |call| described(Formalism::Intervals { points: call.bool(0)? }),
    ),
];

fn described(formalism: Formalism) -> Outcome {
    Ok(value::Domain::Described(Family::Formalism(Arc::new(formalism))).into())
}

fn slots(call: &mut Call, position: usize) -> Result<usize, Stop> {
    let count = call.count(position)?;
    Ok(SLOTS.admit(count).map(|()| count)?)
}

fn size(call: &mut Call) -> Result<Size, Stop> {
    Ok(Size { states: call.count(0)?, variables: slots(call, 1)?, values: call.count(2)? })
}

fn stepped(steps: Vec<[Ratio; 2]>) -> Result<Thresholds, Stop> {
    if steps.iter().any(|[step, most]| *step <= Ratio::default() || most < step) {
        return Err(Fault::new(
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

fn icms(call: &mut Call) -> Outcome {
    let (states, is_visible) = (call.count(0)?, call.given(1, Call::bool)? == Some(true));
    let [step, most, above] = [3, 4, 5].map(|position| call.given(position, Call::amount));
    let thresholds = match (is_visible, call.given(2, Call::set)?, step?, most?, above?) {
        (false, None, None, None, None) => Thresholds::Any,
        (true, None, None, None, None) => Thresholds::Visible,
        (false, None, None, None, Some(least)) => Thresholds::Above(least),
        (false, None, Some(step), Some(most), None) => stepped(vec![[step, most]])?,
        (false, Some(set), None, None, None) => {
            let mut values: Vec<Ratio> =
                set.members()?.map(|value| unpack!(value, Num).to_ratio()).collect();
            values.sort();
            if values.first().is_none_or(|least| *least <= Ratio::default()) {
                return Err(Fault::new(
                    Code::OutOfRange,
                    "there must be some thresholds, all above 0",
                )
                .at(2)
                .into());
            }
            Thresholds::Listed(values)
        }
        _ => {
            let fault =
                Fault::new(Code::Arguments, "`icms` takes one description of the thresholds");
            return Err(fault
                .help("give `visible:`, or `thresholds:`, or `step:` with `max:`, or `above:`")
                .into());
        }
    };
    described(Formalism::Magnitudes { states, thresholds })
}
