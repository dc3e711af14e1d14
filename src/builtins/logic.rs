//! Kleene's three-valued logic, and equality.

use super::Call;
use super::numbers::compare;
use super::signature::{Builtin, Parameter, Sig::*, operator, required};
use crate::narrate::{Account, machines, spell};
use crate::value::{Anchor, Key, Outcome, Stop, Value};

const TRUTHS: &[Parameter] = &[required("left", Bool), required("right", Bool)];
const NUMBERS: &[Parameter] = &[required("left", Num), required("right", Num)];
const ALIKE: &[Parameter] = &[required("left", SameT), required("right", SameT)];

pub static TABLE: &[Builtin] = &[
    operator(
        "and",
        TRUTHS,
        Bool,
        "False if either side is, even if the other is unknown.",
        |call| connective(call, false),
    ),
    operator("or", TRUTHS, Bool, "True if either side is, even if the other is unknown.", |call| {
        connective(call, true)
    }),
    operator(
        "not",
        &[required("claim", Bool)],
        Bool,
        "Swaps true and false, and keeps the evidence.",
        |call| Ok((!call.claim(0)?).into()),
    ),
    operator(
        "if",
        &[required("condition", Bool), required("then", T), required("else", T)],
        T,
        "Evaluates only the branch taken.",
        |call| {
            let branch = if call.bool(0)? { 1 } else { 2 };
            call.caller.evaluate(branch, call.is_claim)
        },
    ),
    operator("==", NUMBERS, Bool, "Equality of numbers.", |call| {
        compare(call, std::cmp::Ordering::is_eq)
    }),
    operator("!=", NUMBERS, Bool, "Inequality of numbers.", |call| {
        compare(call, std::cmp::Ordering::is_ne)
    }),
    operator(
        "==",
        ALIKE,
        Bool,
        "Equality. Machines are equal when they behave alike; a suite's subject does not count.",
        |call| equal(call, true),
    ),
    operator("!=", ALIKE, Bool, "Inequality.", |call| equal(call, false)),
];

/// `decisive` is the truth of one side that settles the whole.
fn connective(call: &mut Call, decisive: bool) -> Outcome {
    let left = match call.claim(0) {
        Ok(truth) if truth == decisive => return Ok(decisive.into()),
        Err(stop) if !matches!(stop, Stop::Unknown(_)) => return Err(stop),
        open => open,
    };
    if call.is_claim {
        call.caller.tell(None);
    }
    if call.claim(1)? == decisive {
        return Ok(decisive.into());
    }
    left?;
    call.verdict(!decisive, || {
        Account::evaluated(if decisive { "neither side holds" } else { "both sides hold" })
    })
}

fn equal(call: &mut Call, wanted: bool) -> Outcome {
    let sides = [call.value(0)?, call.value(1)?];
    let work = |side: &Value| side.as_set().map_or_else(|| side.volume(), |set| set.bulk());
    call.budget.spend(8 * sides.iter().map(work).sum::<usize>())?;
    let is_equal = Key::of(&sides[0])? == Key::of(&sides[1])?;
    call.verdict(is_equal == wanted, || {
        if is_equal {
            Account::evaluated(format!("both sides are {}", spell::brief(&sides[0])))
        } else {
            difference(&sides)
        }
    })
}

fn difference(sides: &[Value; 2]) -> Account {
    let summary = match sides {
        [Value::Machine(left), Value::Machine(right)] => match left
            .machine
            .unshared_input(&right.machine)
        {
            Some(input) => Some(format!("only one of them has the input {}", spell::symbol(input))),
            None => match left.machine.divergence(&right.machine) {
                Ok(Some(divergence)) => return machines::divergence(&divergence, [left, right]),
                _ => None,
            },
        },
        [Value::Seq(left), Value::Seq(right)] => {
            let position =
                left.iter().zip(right.iter()).position(|(a, b)| Key::of(a) != Key::of(b));
            Some(position.map_or("their lengths differ".into(), |position| {
                format!("they differ at position {}", position + 1)
            }))
        }
        [left, right] => left.as_set().zip(right.as_set()).and_then(|(left, right)| {
            let only = |side: &str, member: Result<Option<Value>, Stop>| {
                Some(format!("only the {side} side has {}", spell::brief(&member.ok()??)))
            };
            only("left", left.first_outside(&right))
                .or_else(|| only("right", right.first_outside(&left)))
        }),
    };
    let account = Account::evaluated(summary.unwrap_or_else(|| "they differ".into()));
    (0..2).fold(account, |account, side| {
        account.label(Anchor::Argument(side), format!("this is {}", spell::brief(&sides[side])))
    })
}
