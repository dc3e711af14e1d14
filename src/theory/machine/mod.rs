//! Mealy machines: [`Machine`] as users declare them, and [`Mealy`] as algorithms want them.

mod declared;
mod equivalence;
mod fingerprints;
mod mealy;
mod minimize;
mod reach;

pub use declared::{MUTANTS, Machine, Nondeterminism, TRANSITIONS, Transition};
pub use equivalence::{Divergence, Trace};
pub use fingerprints::distinct_mutants;
pub use mealy::{Mealy, Step};
pub(crate) use minimize::Incoming;
pub use minimize::Minimal;
pub use reach::Cover;
