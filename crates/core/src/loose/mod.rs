//! *Loose* specifications: partial, nondeterministic, or with states that no test tells apart.
//!
//! An implementation is deterministic and total. It conforms when each of its answers is one that
//! the specification allows, for as long as the inputs are defined. That is the *quasi-reduction* of
//! Petrenko and Yevtushenko, "Conformance Tests as Checking Experiments for Partial
//! Nondeterministic FSM" (2005). A test is a word, and passes at the first undefined input.
//!
//! | Step | Gives |
//! |---|---|
//! | [`Observable`] | the minimal machine in which the inputs and answers so far determine the state |
//! | [`Separability`] | the pairs of states that no one state of an implementation can serve |
//! | `reach` | words that take every conforming implementation to a state |
//! | [`Traversal`] | how far tests must go on from those words, by state counting |
//! | [`state_counting_gap`] | whether a suite goes that far, and separates what is counted |

#[cfg(test)]
pub(crate) mod brute_force;
mod observable;
mod proof;
mod reach;
mod separability;
#[cfg(test)]
mod tests;
mod traversal;

pub use observable::{Deterministic, Observable};
pub use proof::{Apartness, Gap, state_counting_gap};
pub use separability::{Separability, Separator};
pub use traversal::{Position, Traversal, Visitor};
