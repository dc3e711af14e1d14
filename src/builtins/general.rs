//! Sizes, quantifiers and existence.

use super::Call;
use super::arguments::Lambda;
use super::entry::builtins;
use crate::narrate::{Account, spell};
use crate::value::{Number, Outcome, Set, Stop, unpack};

builtins!(
    /// The number of members.
    /// Example: `size(Smoke) == 2`
    fn size(call: &mut Call, set: Lazy<Set<T>>) -> Num {
        set.measure(call, "size", |_, set| {
            Ok(Number::from(set.as_set().expect("the argument is a set").size()?).into())
        })
    }

    /// The number of items.
    /// Example: `length([coin, push]) == 2`
    fn length(call: &mut Call, sequence: Lazy<Seq<T>>) -> Num {
        sequence.measure(call, "length", |_, sequence| {
            Ok(Number::from(unpack!(sequence, Seq).len()).into())
        })
    }

    /// Whether the condition holds for every member.
    /// Example: `all(Smoke, |test| length(test) <= 2)`
    fn all(call: &mut Call, set: Set<T>, condition: Lambda<T, Bool>) -> Bool {
        quantify(call, &set, condition, false)
    }

    /// Whether the condition holds for some member.
    /// Example: `any(Smoke, |test| length(test) == 1)`
    fn any(call: &mut Call, set: Set<T>, condition: Lambda<T, Bool>) -> Bool {
        quantify(call, &set, condition, true)
    }

    /// The sum of a term for each member.
    /// Example: `sum(Smoke, |test| length(test)) == 3`
    fn sum(call: &mut Call, set: Set<T>, term: Lambda<T, Num>) -> Num {
        let mut total = Number::from(0);
        for member in set.members()? {
            total = total.add(&unpack!(term.apply(call, member)?, Num))?;
            call.budget.spend(total.width().pow(2))?;
        }
        Ok(total.into())
    }

    /// Whether a search has a result.
    /// Example: `exists(uio(Gate, Shut))`
    fn exists(call: &mut Call, search: Lazy<T>) -> Bool {
        match search.outcome(call) {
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
    }
);

/// `decisive` is the truth for one member that settles the whole.
fn quantify(call: &mut Call, set: &Set, condition: Lambda, decisive: bool) -> Outcome {
    let holds = if decisive { "holds" } else { "fails" };
    let mut open = None;
    for member in set.members()? {
        match condition.apply(call, member.clone()) {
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
