//! Sizes, quantifiers and existence.

use super::Call;
use super::signature::{Builtin, Parameter, Sig::*, function, required};
use crate::narrate::{Account, spell};
use crate::value::{Number, Outcome, Stop, unpack};

const QUANTIFIED: &[Parameter] =
    &[required("set", Set(&T)), required("condition", Lambda(&T, &Bool))];

pub static TABLE: &[Builtin] = &[
    function("size", &[required("set", Set(&T))], Num, "The number of members.", |call| {
        call.measure("size", |_, set| {
            Ok(Number::from(set.as_set().expect("the argument is a set").size()?).into())
        })
    }),
    function("length", &[required("sequence", Seq(&T))], Num, "The number of items.", |call| {
        call.measure("length", |_, sequence| Ok(Number::from(unpack!(sequence, Seq).len()).into()))
    }),
    function("all", QUANTIFIED, Bool, "Whether the condition holds for every member.", |call| {
        quantify(call, false)
    }),
    function("any", QUANTIFIED, Bool, "Whether the condition holds for some member.", |call| {
        quantify(call, true)
    }),
    function(
        "sum",
        &[required("set", Set(&T)), required("term", Lambda(&T, &Num))],
        Num,
        "The sum of a term for each member.",
        |call| {
            let mut total = Number::from(0);
            for member in call.set(0)?.members()? {
                total = total.add(&unpack!(call.apply(1, member)?, Num))?;
                call.budget.spend(total.width().pow(2))?;
            }
            Ok(total.into())
        },
    ),
    function("exists", &[required("search", T)], Bool, "Whether a search has a result.", |call| {
        match call.caller.evaluate(0, false) {
            Ok(found) => call.verdict(true, || {
                Account::evaluated(format!(
                    "it is {}",
                    spell::brief(&found).lines().next().unwrap_or("")
                ))
            }),
            Err(Stop::Absent(reason)) => call.verdict(false, || Account::evaluated(&*reason)),
            Err(Stop::Unknown(unknown)) if unknown.estimate.is_some() => call
                .verdict(true, || Account::evaluated("one was found, though maybe not the best")),
            Err(stop) => Err(stop),
        }
    }),
];

/// `decisive` is the truth for one member that settles the whole.
fn quantify(call: &mut Call, decisive: bool) -> Outcome {
    let holds = if decisive { "holds" } else { "fails" };
    let mut open = None;
    for member in call.set(0)?.members()? {
        match call.apply(1, member.clone()) {
            Ok(truth) if truth == decisive.into() => {
                return call.verdict(decisive, || {
                    Account::evaluated(format!("it {holds} for {}", spell::brief(&member)))
                });
            }
            Ok(_) => {}
            Err(unknown @ Stop::Unknown(_)) if call.budget.spend(1).is_ok() => {
                open = open.or(Some(unknown))
            }
            Err(stop) => return Err(stop),
        }
    }
    open.map_or_else(
        || call.verdict(!decisive, || Account::evaluated(format!("it {holds} for no member"))),
        Err,
    )
}
