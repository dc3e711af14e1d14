//! Operators on sets and sequences.

use super::Call;
use super::call::unpack;
use super::signature::{Builtin, Parameter, Sig, Sig::*, operator, required};
use crate::narrate::{Account, spell};
use crate::theory::words::Operation;
use crate::value::{self, MEMBERS, Outcome, Stop, Value};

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

/// The two operands, after paying for going through them.
fn operands(call: &mut Call) -> Result<[value::Set; 2], Stop> {
    let sets = [call.set(0)?, call.set(1)?];
    let work = |set: &value::Set| {
        if let value::Set::Words(set) = set {
            set.words.node_count()
        } else {
            set.listed_with_repeats().len()
        }
    };
    call.budget.spend(8 * sets.iter().map(work).sum::<usize>())?;
    Ok(sets)
}

fn combine(call: &mut Call, operation: Operation) -> Outcome {
    let [left, right] = operands(call)?;
    Ok(Value::Set(left.combine(operation, &right)?))
}

fn included(call: &mut Call, [small, large]: [usize; 2], strictly: bool) -> Outcome {
    let (sets, sides) = (operands(call)?, ["left", "right"]);
    let only = |side: usize, member: &Value| {
        Account::evaluated(format!("only the {} side has {}", sides[side], spell::brief(member)))
    };
    if let Some(member) = sets[small].first_outside(&sets[large])? {
        return call.verdict(false, || only(small, &member));
    } else if !strictly {
        return call.verdict(true, || {
            Account::evaluated(format!(
                "the {} side has every member of the {}",
                sides[large], sides[small]
            ))
        });
    }
    let extra = sets[large].first_outside(&sets[small])?;
    call.verdict(extra.is_some(), || {
        extra.map_or(Account::evaluated("the sets are equal"), |member| only(large, &member))
    })
}

fn concatenate(call: &Call, left: &[Value], right: &[Value]) -> Outcome {
    MEMBERS.admit(left.len() + right.len())?;
    call.budget.spend(2 * (left.len() + right.len()))?;
    Ok(Value::Seq(left.iter().chain(right).cloned().collect()))
}

fn product(call: &mut Call) -> Outcome {
    let [left, right] = operands(call)?;
    if let (Some(left), Some(right)) = (left.as_words(), right.as_words()) {
        return Ok(Value::Set(value::Set::Words(left.concat(&right)?)));
    }
    let mut joined = Vec::new();
    for first in left.members()? {
        for second in right.members()? {
            joined.push(concatenate(call, unpack!(&first, Seq), unpack!(&second, Seq))?);
        }
        MEMBERS.admit(joined.len())?;
    }
    Ok(Value::Set(value::Set::new(joined)?))
}
