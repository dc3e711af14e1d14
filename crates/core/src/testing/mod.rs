//! Testing trees and apartness, which the checker and the generators share.
//!
//! A *testing tree* is the prefix tree of a suite. Two of its nodes are *apart* when some word is
//! tested after both and answered differently. No machine that passes the suite can then take the
//! two to one state, and every argument for completeness counts states by that rule. The terms are
//! those of Vaandrager, Garhewal, Rot and Wißmann, "A New Approach for Active Automata Learning
//! Based on Apartness" (2022).
//!
//! With the tests `a/0 a/1` and `b/0 a/0`, the empty word is apart from `a`: the next `a` is
//! answered 0 after one and 1 after the other. So is `b` from `a`. But `b` is not apart from the
//! empty word, so a passing machine may loop on `b`.
//!
//! | Type | Job |
//! |---|---|
//! | [`TestingTree`] | a prefix tree that can grow, merge nodes and undo that |
//! | [`Observations`] | inputs with their answers: a tree that holds observed outputs, or [`Expected`], which takes them from a specification |
//! | [`Apartness`] | whether two nodes are apart |
//! | [`ApartnessIndex`] | which of many nodes, such as a basis, one node is apart from |
//! | [`Runner`] | whether a machine passes what is tested after a node |
//!
//! Apartness needs no tree. It works as well on the shared graph of a set of
//! [`Words`](crate::words::Words), where one [`Class`] stands for many words.

mod apartness;
mod index;
mod observations;
mod queue;
mod run;
#[cfg(test)]
mod tests;
mod tree;

pub use apartness::Apartness;
pub use index::ApartnessIndex;
pub use observations::{CLASSES, Class, ClassSet, Expected, InputGraph, Observations};
pub use queue::VISITS;
pub use run::{Allowed, Runner, allowed_along, first_failure};
pub use tree::{Arc, Checkpoint, ROOT, TestingTree, unfolded_size};
