//! Arguments that no faulty machine passes a suite. All rest on [apartness](crate::testing).
//!
//! | File | For | Argument |
//! |---|---|---|
//! | `separation` | `near`, or `fsms` on a `basis` | each word just beyond A·I^≤k is apart from the words within |
//! | `convergence` | `fsms`, on a `basis` | each transition reaches the same state as a basis word |
//! | `counting` | `near`, for a loose specification | a way to a failure would need more states than the domain has |
//! | `transition_cases` | no spare state, or `faults_in` | each wrong target of a transition makes some test fail |
//! | `frontier_cases` | `near` | the same for the words at which separation fails |
//! | `folding` | `merging`, or no bound | the most general machine that merges two words is correct or fails |
//!
//! The last three are exact where they finish, so they may find a witness instead. State counting
//! for a bound on states is in [`crate::loose`], beside the generator that shares its traversal.

pub mod basis;
pub mod convergence;
pub mod counting;
mod experiment;
pub mod folding;
pub mod frontier_cases;
pub mod likely_suffixes;
mod refinement;
pub mod separation;
pub mod transition_cases;
pub mod unseparated;
pub mod word_list;

use crate::machine::Mealy;

/// What comes of following up one case, or all cases.
pub enum Outcome {
    /// No machine of the cell goes wrong that way and passes.
    Impossible,
    Escapes(Mealy),
    Open,
}
