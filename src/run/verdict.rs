//! Runs a suite against each correct candidate in turn.

use indicatif::ProgressBar;

use super::diagnosis::{Cause, diagnose};
use super::link::Symptom;
use super::process::Exit;
use super::refusal;
use super::runner::{Failure, Halt, Runner, Settings};
use super::script::Script;
use super::story::Story;

pub enum Verdict {
    Passed,
    Failed(Box<Story>),
}

/// Runs the tests up to the first failure. No process that it starts is left when it returns.
pub fn judge(script: &Script, settings: &Settings, bar: &ProgressBar) -> Result<Verdict, Halt> {
    super::signals::FLAG.get_or_init(|| settings.stop);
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
