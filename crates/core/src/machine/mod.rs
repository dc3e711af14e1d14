//! Finite-state machines, in two forms.
//!
//! A [`Machine`] is what a user declares. It has names, may be partial or nondeterministic, and is of
//! one [`Kind`]: Mealy, Moore or timed. A [`Mealy`] is what algorithms want: a dense, deterministic
//! table of numbers, which [`Machine::table`] gives.
//!
//! `equivalence` compares two machines, `minimize` and `reach` analyse one, and `compose` and `mutants`
//! make machines from others.

mod compose;
mod declared;
mod equivalence;
mod incoming;
mod mealy;
mod minimize;
mod mutants;
mod reach;
mod trace;

pub use declared::{ANY_OUTPUT, Kind, Machine, Nondeterminism, TRANSITIONS, Transition};
pub use equivalence::Divergence;
pub(crate) use incoming::Incoming;
pub use mealy::{Mealy, Step};
pub use minimize::Minimal;
pub use reach::Cover;
pub use trace::{ProductSearch, Trace};
