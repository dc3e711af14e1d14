//! The described sets of machines beyond the Mealy decider's, and inclusion between any two.

use std::sync::Arc;

use super::Call;
use super::call::unpack;
use super::extended::{amount, positive, tolerant};
use super::signature::{Builtin, Parameter, Sig::*, function, optional, required};
use crate::narrate::{classes, extended, machines};
use crate::solve::{Halt, Limit};
use crate::source::Code;
use crate::theory::classes::{
    Candidates, Formalism, Size, Stuck, Thresholds, counterexample, inclusion,
};
use crate::theory::machine;
use crate::theory::pair::{self, Undecided};
use crate::theory::ratio::Ratio;
use crate::theory::{Alphabet, SymbolSet};
use crate::value::{self, Family, Fault, Model, Outcome, Stop, Value};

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
            Ok(value::Domain::Described(Family::Within(model, positive(call, 1)?)).into())
        },
    ),
    function(
        "timeout_machines",
        &[required("max", Num)],
        Domain,
        "The machines of any size with one magnitude that every input zeroes, and rational thresholds up to this one.",
        |call| described(Formalism::Timeouts(positive(call, 0)?)),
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
    let [step, most, above] = [3, 4, 5].map(|position| call.given(position, amount));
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

/// Decides an inclusion between sets of machines, if a rule or a counterexample does.
pub fn included(
    call: &mut Call,
    small: &Candidates,
    large: &Candidates,
    specification: Option<&Value>,
) -> Result<Option<Value>, Stop> {
    let (budget, named) = (call.budget, named_inputs([small, large]));
    // Some inclusions depend on how many inputs there are. They are those of the one machine in
    // scope that the domains can be about.
    let mut known: Vec<Alphabet> = match specification {
        Some(Value::Machine(model)) => vec![model.machine.inputs().clone()],
        _ => call.caller.input_alphabets().to_vec(),
    };
    known.retain(|inputs| named.iter().all(|symbol| inputs.contains(symbol)));
    let is_settled = known.windows(2).all(|two| two[0].len() == two[1].len());
    let smallest = known.iter().min_by_key(|inputs| inputs.len()).cloned();
    let inputs = smallest.clone().filter(|_| is_settled);
    let stop = |why: Stuck| match why {
        Stuck::Undecided(Undecided::Halted(halt @ Halt::TooLarge(_))) => {
            value::Unknown::from(halt).into()
        }
        Stuck::Running(trouble) => extended::trouble(trouble, "a listed machine"),
        Stuck::Undecided(why) => {
            let nothing = machine::Machine::new(
                Alphabet::new(named.clone()),
                Alphabet::default(),
                Alphabet::default(),
                0,
                Vec::new(),
            );
            machines::undecided(
                why,
                &Model::new(nothing.expect("it is empty"), "the domains", None),
                None,
            )
        }
    };
    for inputs in [None].into_iter().chain(inputs.as_ref().map(Some)) {
        if let Some(proof) = inclusion(small, large, inputs, budget).map_err(stop)? {
            return call
                .verdict(true, || classes::inclusion(&proof, inputs.map(|inputs| &**inputs)))
                .map(Some);
        }
    }
    let inputs = smallest.unwrap_or_else(|| {
        Alphabet::new(if named.is_empty() { SymbolSet::from_iter(["a"]) } else { named.clone() })
    });
    match counterexample(small, large, &inputs, budget) {
        Ok(Some(machine)) => call.verdict(false, || classes::outsider(machine)).map(Some),
        Ok(None) | Err(Stuck::Undecided(Undecided::Misfit(pair::Misfit::NoSpecification))) => {
            Ok(None)
        }
        Err(why) => Err(stop(why)),
    }
}

fn named_inputs(domains: [&Candidates; 2]) -> SymbolSet {
    let (mut pending, mut named) = (domains.to_vec(), Vec::new());
    while let Some(domain) = pending.pop() {
        match domain {
            pair::Domain::Union(parts)
            | pair::Domain::Intersection(parts)
            | pair::Domain::Without(parts) => pending.extend(&**parts),
            pair::Domain::Listed(members) => named
                .extend(members.iter().take(1).flat_map(|member| member.inputs().iter().cloned())),
            pair::Domain::Described(Formalism::Mealy(
                pair::Family::Near(access, _) | pair::Family::Merging(access),
            )) => named.extend(access.alphabet.iter().cloned()),
            _ => {}
        }
    }
    named.into_iter().collect()
}
