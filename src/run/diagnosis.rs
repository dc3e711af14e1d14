//! Finds out what a failure is due to.

use std::ops::Range;

use indicatif::ProgressBar;
use tspec_core::Word;

use super::link::Symptom;
use super::runner::{Failure, Halt, Runner};

pub enum Cause {
    /// The test fails in the same way each time that it runs alone.
    Program,
    /// It did this the next time.
    Flaky(Option<Failure>),
    /// It fails each time that it runs among so many other tests, of which this is the first.
    Reset { others: u64, first: Word },
    /// It could not be run again.
    Unknown(Halt),
}

/// The cause, and the failure that shows it if that is not `first`.
pub fn diagnose(runner: &Runner, first: &Failure) -> Result<(Option<Failure>, Cause), Halt> {
    let quiet = ProgressBar::hidden();
    let alone = || runner.play([first.test.clone()].into_iter(), &quiet);
    let instead = match repeat(first, alone)? {
        Ok(again) => return Ok((Some(again), Cause::Program)),
        Err(instead) => instead,
    };
    if first.sent[0] == first.sent[1] {
        return Ok((None, Cause::Flaky(instead)));
    }

    // Other tests had a part in it. One of them may fail alone, by an extra line or a crash, or
    // else the reset leaves something behind. Halving finds out, in at most thrice the time so far.
    let tests =
        |range: &Range<u64>| runner.tests().take(range.end as usize).skip(range.start as usize);
    let replay = |range: &Range<u64>| runner.play(tests(range), &quiet);
    let mut range = 0..first.sent[1] + 1;
    let Some(mut found) = replay(&range)? else { return Ok((None, Cause::Flaky(instead))) };
    'narrowing: while range.end - range.start > 1 {
        let middle = range.start.midpoint(range.end);
        let last_two = found.test.0.saturating_sub(1).max(range.start)..found.test.0 + 1;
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
    Ok(match (repeat(&found, || replay(&range))?, range.end - range.start - 1) {
        (Err(_), _) => (None, Cause::Flaky(instead)),
        (Ok(found), 0) => (Some(found), Cause::Program),
        (Ok(found), others) => {
            let (_, first) = tests(&range).find(|test| test.0 != found.test.0).expect("it is one");
            (Some(found), Cause::Reset { others, first })
        }
    })
}

/// The same failure again, or else what happened instead.
fn repeat(
    failure: &Failure,
    attempt: impl Fn() -> Result<Option<Failure>, Halt>,
) -> Result<Result<Failure, Option<Failure>>, Halt> {
    // Each repeat of a hang costs a timeout.
    let mut repeats = if matches!(failure.symptom, Symptom::Silent(_)) { 1 } else { 3 };
    loop {
        repeats -= 1;
        match attempt()? {
            Some(again) if again.is_like(failure) && repeats == 0 => return Ok(Ok(again)),
            Some(again) if again.is_like(failure) => {}
            instead => return Ok(Err(instead)),
        }
    }
}
