//! What other programs may use: a thin, typed face on the built-ins and the checker.

mod direct;
mod machine;
mod specs;
mod suite;

use std::fmt;

pub use machine::Machine;
pub use specs::{Report, check, snapshot};
pub use suite::{Faults, Suite, Verdict};

/// Why a file could not be read or a call has no result, in the words of the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
