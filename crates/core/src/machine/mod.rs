//! Mealy machines: [`Machine`] as users declare them, and [`Mealy`] as algorithms want them.

mod declared;
mod equivalence;
mod fingerprints;
mod incoming;
mod mealy;
mod minimize;
mod reach;

pub use declared::{Machine, Nondeterminism, TRANSITIONS, Transition};
pub use equivalence::{Divergence, Trace};
pub use fingerprints::distinct_mutants;
pub(crate) use incoming::Incoming;
pub use mealy::{Mealy, Step};
pub use minimize::Minimal;
pub use reach::Cover;
