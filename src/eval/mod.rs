//! Evaluation: from checked items to values and verdicts.
//!
//! The query `evaluate` gathers what an item needs into a `Frame`, and a tree-walking `Interpreter` does
//! the rest under one work budget, without further queries. A call goes to its entry in `builtins`;
//! `block`, `functions` and `pairs` build what declarations describe.
//!
//! [`Session`] runs the items of some files on a pool of threads, dependencies first, and `findings` turns
//! the results into a [`Report`] with spans. [`Background`] does the same for an editor, without blocking.

mod background;
mod block;
mod compiler;
mod constraints;
mod findings;
mod frame;
mod functions;
mod guarantees;
mod interpreter;
mod order;
mod pairs;
mod queries;
#[cfg(test)]
mod random_specs;
mod selection;
mod session;
mod signature;
mod standing;
mod workers;

pub use background::Background;
pub use findings::{Finding, Judgement, Report, Standing};
pub use guarantees::Culprit;
pub use selection::Selection;
pub use session::{Evaluation, Session};
