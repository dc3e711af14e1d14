//! Runs a suite, and finds out what a failure is due to.

use std::ops::Range;

use indicatif::ProgressBar;

use super::link::Symptom;
use super::process::Exit;
use super::refusal;
use super::runner::{Failure, Halt, Runner, Settings};
use super::script::Script;
use super::signals::Signals;
use super::story::Story;
use crate::theory::Word;

pub enum Verdict {
    Passed,
    Failed(Box<Story>),
}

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

/// Runs the tests up to the first failure. No process that it starts is left when it returns.
pub fn judge(script: &Script, settings: &Settings, bar: &ProgressBar) -> Result<Verdict, Halt> {
    let _signals = Signals::catch();
    #[cfg(target_os = "linux")]
    let _orphans = super::process::Orphans::adopt().map_err(Halt::Unreachable)?;
    let mut failures = Vec::new();
    for oracle in &script.oracles {
        bar.set_position(0);
        let Some(failure) = Runner::new(script, oracle, settings).play_all(bar)? else {
            return Ok(Verdict::Passed);
        };
        admit_start(&failure)?;
        let fails_all = !matches!(failure.symptom, Symptom::Wrong(_));
        failures.push((oracle, failure));
        if fails_all {
            failures.drain(..failures.len() - 1);
            break;
        }
    }
    // The candidate that the program followed longest is the one that it is meant to be.
    failures.sort_by_key(|(_, failure)| std::cmp::Reverse((failure.test.0, failure.heard.len())));
    let (oracle, first) = failures.remove(0);
    bar.set_message("(repeating a failure)");
    let (failure, cause) = match diagnose(&Runner::new(script, oracle, settings), &first) {
        Ok((better, cause)) => (better.unwrap_or(first), cause),
        Err(halt) => (first, Cause::Unknown(halt)),
    };
    Ok(Verdict::Failed(Box::new(Story::new(script, settings, oracle, failure, cause, &failures))))
}

/// A shell ends with status 126 or 127 if it cannot start the program.
fn admit_start(failure: &Failure) -> Result<(), Halt> {
    match failure.symptom {
        Symptom::Ended(Some(Exit::Status(status @ (126 | 127))))
            if failure.test.0 == 0 && failure.heard.is_empty() =>
        {
            let log = failure.log.trim_end();
            let message =
                format!("the command could not start the program (status {status})\n{log}");
            Err(Halt::Unreachable(refusal(message.trim_end(), None)))
        }
        _ => Ok(()),
    }
}

/// The cause, and the failure that shows it if that is not `first`.
fn diagnose(runner: &Runner, first: &Failure) -> Result<(Option<Failure>, Cause), Halt> {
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
