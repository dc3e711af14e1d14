//! Suites against real programs, and machines as programs: an input a line, an output a line.

#[cfg(unix)]
mod diagnosis;
#[cfg(unix)]
mod link;
#[cfg(unix)]
mod process;
mod protocol;
#[cfg(unix)]
mod runner;
mod script;
#[cfg(unix)]
mod signals;
mod simulator;
#[cfg(unix)]
mod spin;
#[cfg(unix)]
mod story;
#[cfg(unix)]
mod verdict;

use std::io;

pub use script::Script;
pub use simulator::simulate;
#[cfg(unix)]
pub use {
    link::Target,
    runner::{Halt, Settings},
    story::Story,
    verdict::{Verdict, judge},
};

use tspec_core::wording::escape_hazards;

use crate::value::{EvalError, Stop};

/// An error that has no place in a spec.
pub fn refusal(message: impl AsRef<str>, help: Option<&str>) -> io::Error {
    let help = help.map(|help| format!("\n    help: {help}")).unwrap_or_default();
    io::Error::other(escape_hazards(&format!("{}{help}", message.as_ref())))
}

fn stopped(stop: impl Into<Stop>) -> io::Error {
    match stop.into() {
        Stop::Error(error) => {
            let EvalError { message, help, .. } = *error;
            refusal(message, help.as_deref())
        }
        Stop::Unknown(unknown) => refusal(&unknown.reason, unknown.help.as_deref()),
        Stop::Absent(reason) => refusal(reason, None),
        Stop::Failed => refusal("the specification has an error", None),
    }
}
