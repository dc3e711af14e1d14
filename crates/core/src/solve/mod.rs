//! Work budgets and general solvers. Nothing here knows about machines.
//!
//! - [`Budget`] counts the steps of every search, and [`Limit`] bounds the size of what is built.
//! - [`sat`] decides Boolean formulas.
//! - [`cover`] solves weighted set cover exactly, for minimum suites.
//! - [`flow`] finds cheapest circulations, for tours, and minimum cuts.

mod budget;
pub mod cover;
pub mod flow;
mod optimum;
pub mod sat;

pub use budget::{Budget, Halt, Limit, Unwatched, Watch};
pub use optimum::Optimum;

/// Runs one level of a recursion whose depth the user's input decides, on a stack that grows.
#[inline]
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    const RED_ZONE: usize = 256 << 10;
    const SEGMENT: usize = 8 << 20;
    stacker::maybe_grow(RED_ZONE, SEGMENT, level)
}
