//! Exact arithmetic.

use std::cmp::Ordering;

use tspec_core::solve::Limit;

use super::Call;
use super::signature::{Builtin, Parameter, Sig, Sig::*, function, operator, required};
use crate::narrate::{Account, spell};
use crate::source::Code;
use crate::value::{self, Estimate, Fault, Gathered, Number, Outcome, Stop, Value, unpack};

const TWO: &[Parameter] = &[required("left", Num), required("right", Num)];
const ONE: &[Parameter] = &[required("n", Num)];

pub static TABLE: &[Builtin] = &[
    operator("+", TWO, Num, "Sum.", |call| arithmetic(call, Number::add, false)),
    operator("-", TWO, Num, "Difference.", |call| arithmetic(call, Number::subtract, false)),
    operator("*", TWO, Num, "Product.", |call| arithmetic(call, Number::multiply, false)),
    operator("/", TWO, Num, "Exact quotient.", |call| arithmetic(call, Number::divide, true)),
    operator("%", TWO, Num, "Remainder, never negative.", |call| {
        arithmetic(call, Number::remainder, true)
    }),
    operator("-", ONE, Num, "Negation.", |call| {
        Ok(Number::from(0).subtract(&call.number(0)?)?.into())
    }),
    operator("<", TWO, Bool, "Less than.", |call| compare(call, Ordering::is_lt)),
    operator("<=", TWO, Bool, "At most.", |call| compare(call, Ordering::is_le)),
    operator(">", TWO, Bool, "Greater than.", |call| compare(call, Ordering::is_gt)),
    operator(">=", TWO, Bool, "At least.", |call| compare(call, Ordering::is_ge)),
    operator("..=", TWO, Sig::Set(&Num), "The whole numbers from one to the other.", range),
    function("abs", ONE, Num, "The absolute value.", |call| {
        let number = call.number(0)?;
        Ok(Number::from(0).subtract(&number)?.max(number).into())
    }),
];

fn arithmetic(
    call: &mut Call,
    operation: fn(&Number, &Number) -> Result<Number, Limit>,
    divides: bool,
) -> Outcome {
    let (left, right) = (call.number(0)?, call.number(1)?);
    if divides && right == Number::from(0) {
        return Err(Fault::new(Code::OutOfRange, "division by zero").at(1).into());
    }
    // Reducing a fraction takes about the square of its length.
    let width = left.width() + right.width();
    call.budget.spend(if width > 2 { 20 * width * width } else { 0 })?;
    Ok(operation(&left, &right)?.into())
}

/// Compares two numbers, either of which may be known only as an interval.
pub fn compare(call: &mut Call, holds: fn(Ordering) -> bool) -> Outcome {
    let mut open = None;
    let mut interval = |position: usize| match call.caller.evaluate(position, false) {
        Ok(value) => {
            let number = unpack!(value, Num);
            Ok((number.clone(), Some(number)))
        }
        Err(Stop::Unknown(unknown)) => match unknown.estimate.clone() {
            Some(Estimate { lower, upper, best: None }) => {
                open = Some(Stop::Unknown(unknown));
                Ok((lower, upper))
            }
            _ => Err(Stop::Unknown(unknown).when_used(None)),
        },
        Err(stop) => Err(stop.when_used(Some(position))),
    };
    let (left, right) = (interval(0)?, interval(1)?);
    let below = |lower: &Number, upper: &Option<Number>, allowed: fn(Ordering) -> bool| {
        upper.as_ref().is_none_or(|upper| allowed(lower.cmp(upper)))
    };
    let possible = [
        (Ordering::Less, below(&left.0, &right.1, Ordering::is_lt)),
        (Ordering::Greater, below(&right.0, &left.1, Ordering::is_lt)),
        (
            Ordering::Equal,
            below(&left.0, &right.1, Ordering::is_le) && below(&right.0, &left.1, Ordering::is_le),
        ),
    ];
    let can_be = |truth: bool| {
        possible.iter().any(|&(ordering, possible)| possible && holds(ordering) == truth)
    };
    if let Some(open) = open.filter(|_| can_be(true) && can_be(false)) {
        return Err(open.when_used(None));
    }
    let describe = |(lower, upper): &(Number, Option<Number>)| match upper {
        Some(upper) if upper == lower => spell::brief(&lower.clone().into()),
        Some(upper) => format!("between {lower} and {upper}"),
        None => format!("at least {lower}"),
    };
    call.verdict(can_be(true), || {
        Account::evaluated(if left == right {
            format!("both sides are {}", describe(&left))
        } else {
            format!("the left side is {} and the right is {}", describe(&left), describe(&right))
        })
    })
}

fn range(call: &mut Call) -> Outcome {
    let mut end = |position: usize| -> Result<Number, Stop> {
        let number = call.number(position)?;
        let fault = || {
            Fault::new(
                Code::OutOfRange,
                format!("a range needs whole numbers, but this is {number}"),
            )
            .at(position)
            .into()
        };
        if number.is_whole() { Ok(number) } else { Err(fault()) }
    };
    let (first, last) = (end(0)?, end(1)?);
    let count = if last < first {
        0
    } else {
        last.subtract(&first)?.to_i64().map_or(usize::MAX, |steps| steps as usize + 1)
    };
    let mut members = Gathered::with_capacity(count)?;
    for step in 0..count {
        members.push(first.add(&step.into())?.into(), call.budget)?;
    }
    Ok(Value::Set(value::Set::new(members.items)?))
}
