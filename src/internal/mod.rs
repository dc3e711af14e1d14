//! What this package's binary, tests, benchmarks and fuzzers need besides the API. It may change at any time.

pub use crate::builtins::GROUPS;
pub use crate::check::Monitor;
pub use crate::cli::main;
pub use crate::eval::{Evaluation, Finding, Judgement, Report, Session, Standing};
pub use crate::report::export::Export;
pub use crate::report::{export, render, rendered};
pub use crate::source::{Code, Diagnostic, Disk, MemoryFiles};
pub use crate::syntax::{Unformatted, format};
pub use crate::value::Value;
pub use tspec_core::completeness::{escape, shortfall};
pub use tspec_core::finite::{BitMatrix, Goal, Table};
pub use tspec_core::generation::{
    Method, Promise, Request, complete_suite, generate, transition_tour,
};
pub use tspec_core::lts::{Action, Lts, Rivals, Semantics, Transition};
pub use tspec_core::machine::{Machine, Mealy, Step};
pub use tspec_core::pair::{Domain, Family, Suite, Verdict};
pub use tspec_core::solve::{Budget, Optimum, Watch};
pub use tspec_core::words::{WordSet, Words};
pub use tspec_core::{Alphabet, State};
pub use tspec_formats::matrix::{KillMatrix, TEST_MAP, TestMap};
pub use tspec_formats::{dot, matrix, suite};
