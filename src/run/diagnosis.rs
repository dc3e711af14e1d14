//! Tells a bug from a flaky program and from an incomplete reset, by running tests again.

use std::ops::Range;

use tspec_core::Word;
use tspec_sul::Error;

use super::executor::Executor;
use super::failure::Failure;

pub enum Diagnosis {
    /// The test fails in the same way each time that it runs alone.
    Reproducible,
    /// It fails each time, but also in these other ways.
    Varying(Vec<Failure>),
    /// It has passed too.
    Flaky,
    /// It fails each time that it runs among so many other tests, of which this is the first.
    IncompleteReset { others: u64, first: Word },
    /// It could not be run again.
    Unknown(Error),
}

/// Gives the failure that shows the cause best, which may be another test's. `has_failed` tells
/// which tests are known to fail, and so to end the copy that they run on.
pub fn diagnose(
    executor: &Executor,
    failure: &Failure,
    has_failed: &dyn Fn(u64) -> bool,
) -> Result<(Failure, Diagnosis), Error> {
    let has_neighbours = failure.sent[0] != failure.sent[1];
    let alone = || executor.first_failure(std::iter::once(failure.test.clone()));
    match repeat(failure, alone)? {
        Some(mut repeats) => {
            // What came of it among other tests may have been their doing.
            let first = if has_neighbours { repeats[0].clone() } else { failure.clone() };
            repeats.retain(|again| !again.is_like(&first));
            let is_steady = repeats.is_empty();
            Ok((
                first,
                if is_steady { Diagnosis::Reproducible } else { Diagnosis::Varying(repeats) },
            ))
        }
        None if has_neighbours => {
            let blamed = blame_neighbours(executor, failure, has_failed)?;
            Ok(blamed.unwrap_or_else(|| (failure.clone(), Diagnosis::Flaky)))
        }
        None => Ok((failure.clone(), Diagnosis::Flaky)),
    }
}

/// One of the tests that shared the copy may fail alone, by an extra line or a crash, or else the
/// reset leaves something behind. Bisection finds out, in at most thrice the time that they took.
fn blame_neighbours(
    executor: &Executor,
    failure: &Failure,
    has_failed: &dyn Fn(u64) -> bool,
) -> Result<Option<(Failure, Diagnosis)>, Error> {
    let tests = |range: &Range<u64>| {
        let all = executor.tests().take(range.end as usize).skip(range.start as usize);
        all.filter(|test| test.position == failure.test.position || !has_failed(test.position))
    };
    let replay = |range: &Range<u64>| executor.first_failure(tests(range));
    let mut range = failure.sent[0]..failure.sent[1] + 1;
    let Some(mut found) = replay(&range)? else { return Ok(None) };
    'narrowing: while range.end - range.start > 1 {
        let (middle, position) = (range.start.midpoint(range.end), found.test.position);
        let last_two = position.saturating_sub(1).max(range.start)..position + 1;
        for part in [range.start..middle, middle..range.end, last_two] {
            if part != range
                && let Some(failure) = replay(&part)?
            {
                (range, found) = (part, failure);
                continue 'narrowing;
            }
        }
        break;
    }
    range.end = range.end.min(found.sent[1] + 1);
    let repeats = repeat(&found, || replay(&range))?;
    if !repeats.is_some_and(|repeats| repeats.iter().all(|again| again.is_like(&found))) {
        return Ok(None);
    }
    let mut others = tests(&range).filter(|test| test.position != found.test.position);
    let diagnosis = match others.next() {
        None => Diagnosis::Reproducible,
        Some(first) => {
            Diagnosis::IncompleteReset { others: 1 + others.count() as u64, first: first.word }
        }
    };
    Ok(Some((found, diagnosis)))
}

/// The failures of a few more attempts, or nothing as soon as one passes.
fn repeat(
    failure: &Failure,
    attempt: impl Fn() -> Result<Option<Failure>, Error>,
) -> Result<Option<Vec<Failure>>, Error> {
    // Each repeat of a hang costs a timeout.
    let repeats = if failure.is_hang() { 1 } else { 3 };
    (0..repeats)
        .map(|_| attempt())
        .map(Result::transpose)
        .collect::<Option<Result<_, _>>>()
        .transpose()
}
