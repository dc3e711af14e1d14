//! Dropping the tests that catch nothing which the others miss.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::solve::{Budget, Halt, Limit};
use crate::theory::Word;
use crate::theory::completeness::{Completeness, Progress, escape};
use crate::theory::machine::Machine;
use crate::theory::pair::{Suite, Undecided, Verdict};
use crate::theory::words::{Operation, Words};

const TESTS: Limit = Limit { counts: "tests that are examined one by one", most: 1_000_000 };

/// What is left of a suite. It catches every faulty candidate that the suite caught.
pub struct Trimmed {
    pub tests: Words,
    /// The tests that stay only because it is not known whether they can go.
    pub undecided: usize,
}

/// Proved by a faulty machine for each test that only it catches, refuted by a test that can go,
/// and unknown at a test that was not decided.
pub type Irreducibility = Verdict<(), Word, (Word, Progress)>;

/// Drops tests until no more can go. Starting with the longest tends to leave few inputs, and
/// starting with the shortest few resets, so it tries both.
pub fn trim(
    suite: &Suite<Machine>,
    reset_cost: u32,
    budget: &Budget,
) -> Result<Trimmed, Undecided> {
    let tests = suite.tests.maximal()?;
    let mut order = longest_first(&tests)?;
    let first = drop_in_order(suite, tests.clone(), order.clone(), budget)?;
    if first.undecided > 0 || first.tests == tests {
        return Ok(first);
    }
    order.reverse();
    let steps = budget.left() / 2;
    let second =
        budget.attempt(steps, || Ok(drop_in_order(suite, tests, order, budget)))?.transpose()?;
    let is_better = |second: &Trimmed| {
        second.undecided == 0 && second.tests.cost(reset_cost) < first.tests.cost(reset_cost)
    };
    Ok(second.filter(is_better).unwrap_or(first))
}

fn drop_in_order(
    suite: &Suite<Machine>,
    mut tests: Words,
    mut pending: Vec<Word>,
    budget: &Budget,
) -> Result<Trimmed, Undecided> {
    // The second round gives the hard cases what the easy ones have left of the budget.
    for _ in 0..2 {
        let (mut rest, mut undecided) = (&pending[..], Vec::new());
        // Tests that can go come in runs, so after each success twice as many are tried at once.
        let mut batch = 1;
        while !rest.is_empty() {
            let (tried, later) = rest.split_at(batch.min(rest.len()));
            match without(suite, &tests, tried, share(budget, rest.len()), budget)? {
                (fewer, Verdict::Proved(_)) => (tests, batch) = (fewer, 2 * batch),
                _ if tried.len() > 1 => {
                    batch = 1;
                    continue;
                }
                (_, Verdict::Refuted(_)) => {}
                (_, Verdict::Unknown(_)) => undecided.extend_from_slice(tried),
            }
            rest = later;
            if budget.left() == 0 {
                return Ok(Trimmed { tests, undecided: undecided.len() + rest.len() });
            }
        }
        pending = undecided;
    }
    Ok(Trimmed { tests, undecided: pending.len() })
}

/// Whether no test can go without the suite catching less.
pub fn non_reducible(suite: &Suite<Machine>, budget: &Budget) -> Result<Irreducibility, Undecided> {
    let prefixes = suite.tests.combine(Operation::Difference, &suite.tests.maximal()?)?;
    if let Some(prefix) = prefixes.iter().next() {
        return Ok(Verdict::Refuted(prefix));
    }
    let mut pending = longest_first(&suite.tests)?;
    let mut verdict = Verdict::Proved(());
    for _ in 0..2 {
        let (mut undecided, mut left) = (Vec::new(), pending.len());
        verdict = Verdict::Proved(());
        for test in pending {
            match without(
                suite,
                &suite.tests,
                std::slice::from_ref(&test),
                share(budget, left),
                budget,
            )?
            .1
            {
                Verdict::Proved(_) => return Ok(Verdict::Refuted(test)),
                Verdict::Refuted(_) => {}
                Verdict::Unknown(progress) if budget.left() == 0 => {
                    return Ok(Verdict::Unknown((test, progress)));
                }
                Verdict::Unknown(progress) => {
                    undecided.push(test.clone());
                    verdict = Verdict::Unknown((test, progress));
                }
            }
            left -= 1;
        }
        pending = undecided;
    }
    Ok(verdict)
}

fn longest_first(tests: &Words) -> Result<Vec<Word>, Limit> {
    TESTS.admit(tests.count().try_into().unwrap_or(usize::MAX))?;
    let mut listed = Vec::from_iter(tests.iter());
    listed.sort_by_key(|test| Reverse(test.len()));
    Ok(listed)
}

/// The steps for one of `questions`. Most take far less, so one may take a few shares.
fn share(budget: &Budget, questions: usize) -> u64 {
    budget.left() / questions.div_ceil(4) as u64
}

/// The other tests, and whether they catch all that the dropped ones do.
fn without(
    suite: &Suite<Machine>,
    tests: &Words,
    dropped: &[Word],
    steps: u64,
    budget: &Budget,
) -> Result<(Words, Completeness), Undecided> {
    let dropped = Words::from_words(dropped)?;
    let fewer = Suite {
        pair: suite.pair.clone(),
        tests: Arc::new(tests.combine(Operation::Difference, &dropped)?),
    };
    if budget.spend(16 * tests.node_count()) == Err(Halt::Interrupted) {
        return Err(Halt::Interrupted.into());
    }
    let verdict = budget.attempt(steps, || Ok(escape(&fewer, Some(&dropped), budget)))?;
    Ok((Arc::unwrap_or_clone(fewer.tests), verdict.expect("the attempt cannot fail")?))
}
