//! What this package's binary, tests, benchmarks and fuzzers need besides the API. It may change at any time.

pub use crate::builtins::GROUPS;
pub use crate::check::Monitor;
pub use crate::cli::main;
pub use crate::eval::{Evaluation, Finding, Judgement, Report, Session, Standing};
pub use crate::formats::matrix::{KillMatrix, TEST_MAP, TestMap};
pub use crate::formats::{dot, matrix, suite};
pub use crate::report::export::Export;
pub use crate::report::{export, render, rendered};
pub use crate::solve::{Budget, Optimum, Watch};
pub use crate::source::{Code, Diagnostic, MemoryFiles};
pub use crate::syntax::{Unformatted, format};
pub use crate::theory::completeness::{escape, shortfall};
pub use crate::theory::finite::{BitMatrix, Goal, Table};
pub use crate::theory::generation::{
    Method, Promise, Request, complete_suite, generate, transition_tour,
};
pub use crate::theory::lts::{Action, Lts, Rivals, Semantics, Transition};
pub use crate::theory::machine::{Machine, Mealy, Step};
pub use crate::theory::pair::{Domain, Family, Suite, Verdict};
pub use crate::theory::words::{WordSet, Words};
pub use crate::theory::{Alphabet, State};
pub use crate::value::Value;
