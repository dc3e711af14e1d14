//! Operators on sets and sequences.

use tspec_core::solve::Limit;
use tspec_core::words::Operation;

use super::Call;
use super::signature::{Builtin, Parameter, Sig, Sig::*, operator, required};
use crate::narrate::{Account, spell};
use crate::value::{self, DIGITS, Gathered, MEMBERS, Outcome, Stop, Value, unpack};

const JOINED: Limit =
    Limit { counts: "inputs in a word that `++` makes from sets", most: 2_000_000 };

const SET: Sig = Set(&T);
const SEQUENCES: Sig = Set(&Seq(&T));
const TWO: &[Parameter] = &[required("left", SET), required("right", SET)];
const MEMBER: &[Parameter] = &[required("value", T), required("set", SET)];

pub static TABLE: &[Builtin] = &[
    operator("|", TWO, Tied(&SET), "Union.", |call| combine(call, Operation::Union)),
    operator("&", TWO, Tied(&SET), "Intersection.", |call| combine(call, Operation::Intersection)),
    operator("-", TWO, Tied(&SET), "Difference.", |call| combine(call, Operation::Difference)),
    operator("<=", TWO, Bool, "Inclusion.", |call| included(call, [0, 1], false)),
    operator("<", TWO, Bool, "Strict inclusion.", |call| included(call, [0, 1], true)),
    operator(">=", TWO, Bool, "Inclusion, the other way.", |call| included(call, [1, 0], false)),
    operator(">", TWO, Bool, "Strict inclusion, the other way.", |call| {
        included(call, [1, 0], true)
    }),
    operator("in", MEMBER, Bool, "Membership.", |call| {
        let value = call.value(0)?;
        call.budget.spend(STEPS_PER_PART * value.volume())?;
        let is_member = call.set(1)?.contains(&value)?;
        call.verdict(is_member, || {
            Account::evaluated(format!(
                "{} is {}a member",
                spell::brief(&value),
                if is_member { "" } else { "not " }
            ))
        })
    }),
    operator(
        "++",
        &[required("left", Seq(&T)), required("right", Seq(&T))],
        Seq(&T),
        "Concatenation.",
        |call| {
            let (left, right) = (call.sequence(0)?, call.sequence(1)?);
            concatenate(call, &left, &right)
        },
    ),
    operator(
        "++",
        &[required("left", SEQUENCES), required("right", SEQUENCES)],
        Tied(&SEQUENCES),
        "Each sequence of the one followed by each of the other.",
        product,
    ),
];

/// What going through one edge or value of a set costs of the budget.
const STEPS_PER_PART: usize = 8;

fn combine(call: &mut Call, operation: Operation) -> Outcome {
    let (left, right) = (call.set(0)?, call.set(1)?);
    let work = match (operation, &left, &right) {
        (Operation::Intersection, value::Set::Listed(_), value::Set::Listed(_)) => {
            left.bulk().min(right.bulk())
        }
        (Operation::Difference, value::Set::Listed(_), _) => left.bulk(),
        _ => left.bulk() + right.bulk(),
    };
    call.budget.spend(STEPS_PER_PART * work)?;
    Ok(Value::Set(left.combine(operation, &right)?))
}

fn first_outside(call: &Call, set: &value::Set, other: &value::Set) -> Result<Option<Value>, Stop> {
    let of_other = if set.is_looked_up_in(other) { 0 } else { other.bulk() };
    call.budget.spend(STEPS_PER_PART * (set.bulk() + of_other))?;
    set.first_outside(other)
}

fn included(call: &mut Call, [small, large]: [usize; 2], strictly: bool) -> Outcome {
    let (sets, sides) = ([call.set(0)?, call.set(1)?], ["left", "right"]);
    let only = |side: usize, member: &Value| {
        Account::evaluated(format!("only the {} side has {}", sides[side], spell::brief(member)))
    };
    if let Some(member) = first_outside(call, &sets[small], &sets[large])? {
        return call.verdict(false, || only(small, &member));
    } else if !strictly {
        return call.verdict(true, || {
            Account::evaluated(format!(
                "the {} side has every member of the {}",
                sides[large], sides[small]
            ))
        });
    }
    let extra = first_outside(call, &sets[large], &sets[small])?;
    call.verdict(extra.is_some(), || {
        extra.map_or(Account::evaluated("the sets are equal"), |member| only(large, &member))
    })
}

fn concatenate(call: &Call, left: &[Value], right: &[Value]) -> Outcome {
    let mut joined = Gathered::with_capacity(left.len() + right.len())?;
    left.iter().chain(right).try_for_each(|item| joined.push(item.clone(), call.budget))?;
    Ok(Value::Seq(joined.items.into()))
}

fn product(call: &mut Call) -> Outcome {
    let (left, right) = (call.set(0)?, call.set(1)?);
    call.budget.spend(STEPS_PER_PART * (left.bulk() + right.bulk()))?;
    if let (Some(left), Some(right)) = (left.as_words(), right.as_words()) {
        // The graph may stay small while its words, or their number, grow past all use.
        JOINED.admit(left.words.longest() + right.words.longest())?;
        DIGITS
            .admit(((left.words.count().bits() + right.words.count().bits()) * 3 / 10) as usize)?;
        let joined = value::Set::Words(left.concat(&right)?);
        call.budget.spend(STEPS_PER_PART * joined.bulk())?;
        return Ok(Value::Set(joined));
    }
    MEMBERS.admit((left.size()? * right.size()?).try_into().unwrap_or(usize::MAX))?;
    let mut joined = Gathered::default();
    for first in left.members()? {
        for second in right.members()? {
            joined.push(
                concatenate(call, unpack!(&first, Seq), unpack!(&second, Seq))?,
                call.budget,
            )?;
        }
    }
    Ok(Value::Set(value::Set::new(joined.items)?))
}
