//! Exact arithmetic.

use std::cmp::Ordering;

use tspec_core::solve::Limit;

use super::Call;
use super::arguments::Lazy;
use super::entry::builtins;
use crate::narrate::{Account, spell};
use crate::source::Code;
use crate::value::{self, Estimate, Gathered, Number, Outcome, Stop, Value, unpack};

builtins!(
    /// Sum.
    /// Example: `1 + 2 == 3`
    #[operator("+")]
    fn add(call: &mut Call, left: Num, right: Num) -> Num {
        arithmetic(call, &left, &right, Number::add)
    }

    /// Difference.
    /// Example: `3 - 2 == 1`
    #[operator("-")]
    fn subtract(call: &mut Call, left: Num, right: Num) -> Num {
        arithmetic(call, &left, &right, Number::subtract)
    }

    /// Product.
    /// Example: `4 * 0.5 == 2`
    #[operator("*")]
    fn multiply(call: &mut Call, left: Num, right: Num) -> Num {
        arithmetic(call, &left, &right, Number::multiply)
    }

    /// Exact quotient.
    /// Example: `1 / 3 * 3 == 1`
    #[operator("/")]
    fn divide(call: &mut Call, left: Num, right: Divisor) -> Num {
        arithmetic(call, &left, &right, Number::divide)
    }

    /// Remainder, never negative.
    /// Example: `-1 % 3 == 2`
    #[operator("%")]
    fn remainder(call: &mut Call, left: Num, right: Divisor) -> Num {
        arithmetic(call, &left, &right, Number::remainder)
    }

    /// Negation.
    /// Example: `-(1 - 3) == 2`
    #[operator("-")]
    fn negate(call: &mut Call, n: Num) -> Num {
        Ok(Number::from(0).subtract(&n)?.into())
    }

    /// Less than.
    /// Example: `1 < 2`
    #[operator("<")]
    fn less(call: &mut Call, left: Lazy<Num>, right: Lazy<Num>) -> Bool {
        compare(call, left, right, Ordering::is_lt)
    }

    /// At most.
    /// Example: `2 <= 2`
    #[operator("<=")]
    fn at_most(call: &mut Call, left: Lazy<Num>, right: Lazy<Num>) -> Bool {
        compare(call, left, right, Ordering::is_le)
    }

    /// Greater than.
    /// Example: `2 > 1`
    #[operator(">")]
    fn greater(call: &mut Call, left: Lazy<Num>, right: Lazy<Num>) -> Bool {
        compare(call, left, right, Ordering::is_gt)
    }

    /// At least.
    /// Example: `2 >= 2`
    #[operator(">=")]
    fn at_least(call: &mut Call, left: Lazy<Num>, right: Lazy<Num>) -> Bool {
        compare(call, left, right, Ordering::is_ge)
    }

    /// The whole numbers from one to the other.
    /// Example: `1..=3 == { 1, 2, 3 }`
    #[operator("..=")]
    fn range(call: &mut Call, first: At<Num>, last: At<Num>) -> Set<Num> {
        if let Some(end) = [&first, &last].into_iter().find(|end| !end.is_whole()) {
            let message = format!("a range needs whole numbers, but this is {}", end.value);
            return Err(end.error(Code::OutOfRange, message).into());
        }
        let count = if *last < *first {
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

    /// The absolute value.
    /// Example: `abs(-2) == 2`
    fn abs(call: &mut Call, n: Num) -> Num {
        Ok(Number::from(0).subtract(&n)?.max(n).into())
    }
);

fn arithmetic(
    call: &mut Call,
    left: &Number,
    right: &Number,
    operation: fn(&Number, &Number) -> Result<Number, Limit>,
) -> Outcome {
    // Reducing a fraction takes about the square of its length.
    let width = left.width() + right.width();
    call.budget.spend(if width > 2 { 20 * width * width } else { 0 })?;
    Ok(operation(left, right)?.into())
}

/// Compares two numbers, either of which may be known only as an interval.
pub fn compare(call: &mut Call, left: Lazy, right: Lazy, holds: fn(Ordering) -> bool) -> Outcome {
    let mut open = None;
    let mut interval = |side: Lazy| match side.outcome(call) {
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
        Err(stop) => Err(stop.when_used(Some(side.position))),
    };
    let (left, right) = (interval(left)?, interval(right)?);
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
