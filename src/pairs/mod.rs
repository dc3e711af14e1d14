//! What can be asked of a pair of any kind, and which part of the theory answers it.

pub mod class;
pub mod columns;
mod declare;
pub mod described;
mod escape;
mod judged;
pub mod listing;
pub mod mealy;
pub mod members;
pub mod membership;
pub mod numbering;
pub mod programs;
pub mod suite;
pub mod timed;
mod trees;

pub use declare::{admit_criterion, declare, of_matrix, settle};
pub use escape::escape;
pub use judged::{Judged, caveats, open};
pub use suite::{cost, for_machine, subject, suite_of, tie, tie_to};
