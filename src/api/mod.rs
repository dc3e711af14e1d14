//! What other programs may use: machines, suites and checks of specs.
//!
//! Reading goes straight to `tspec-formats`. Questions go through the built-ins, by `direct`, so
//! that the library and the language check, decide and word each of them in one way.

mod direct;
mod error;
mod learn;
mod machine;
mod specs;
mod suite;
mod text;

pub use error::{Error, ErrorKind, Location};
pub use learn::{LearnOptions, Learnt, learn};
pub use machine::Machine;
pub use specs::{Report, check, snapshot};
pub use suite::{Faults, Suite, Verdict};
