//! Proves a test suite complete, or shows the bug that it misses.
//!
//! [`Machine`] and [`Suite`] answer the most common questions directly:
//!
//! ```
//! use tspec::{Faults, Machine, Suite, Verdict};
//!
//! let login = Machine::load("examples/login.dot")?;
//! let suite = Suite::complete(&login, Faults::States(6))?;
//! assert!(matches!(suite.check(Faults::States(6))?, Verdict::Proved { .. }));
//!
//! let happy_flow = Suite::new(&login, [["HELLO", "PASS(ok)", "READ"]])?;
//! let Verdict::Refuted { witness, trace, .. } = happy_flow.check(Faults::States(6))? else {
//!     panic!("one test is not enough")
//! };
//! assert_ne!(witness.run(&trace)?, login.run(&trace)?);
//! # Ok::<(), tspec::Error>(())
//! ```
//!
//! For all else that the language can say, write a spec, and give it to [`check()`] or [`snapshot`].

mod api;
pub mod builtins;
pub mod check;
pub mod cli;
pub mod eval;
pub mod formats;
mod ide;
mod lsp;
pub mod narrate;
mod pairs;
pub mod report;
pub mod run;
pub mod solve;
pub mod source;
pub mod syntax;
pub mod theory;
pub mod value;

pub use api::{Error, Faults, Machine, Report, Suite, Verdict, check, snapshot};
pub use report::Format;
