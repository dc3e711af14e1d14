//! A language and checker for test suites.

pub mod builtins;
pub mod check;
pub mod cli;
pub mod eval;
pub mod formats;
pub mod narrate;
pub mod report;
pub mod solve;
pub mod source;
pub mod syntax;
pub mod theory;
pub mod value;
