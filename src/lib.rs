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
//! The algorithms alone, without the language, are in the crate `tspec-core`.

#[warn(missing_docs)]
mod api;
mod builtins;
mod check;
mod cli;
mod eval;
mod ide;
#[doc(hidden)]
pub mod internal;
mod lsp;
mod narrate;
mod pairs;
mod report;
mod run;
mod source;
mod syntax;
mod value;

pub use api::{
    Error, ErrorKind, Faults, LearnOptions, Learnt, Location, Machine, Report, Suite, Verdict,
    check, learn, snapshot,
};
pub use report::Format;
pub use report::export::Export;
pub use tspec_formats::{Format as ModelFormat, Options as LoadOptions};
pub use tspec_sul::Sul;
