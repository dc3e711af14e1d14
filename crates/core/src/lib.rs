//! The mathematics. It works on numbered states and symbols, and knows nothing of syntax or files.

mod alphabet;
pub mod classes;
pub mod completeness;
mod declaration;
mod error;
pub mod extended;
pub mod finite;
pub mod generation;
pub mod graph;
pub mod identification;
mod index;
pub mod loose;
pub mod lts;
pub mod machine;
pub mod pair;
#[cfg(any(test, feature = "random"))]
pub mod random;
pub mod ratio;
pub mod solve;
pub mod testing;
pub mod wording;
pub mod words;

pub use alphabet::{Alphabet, Symbol, SymbolSet};
pub use error::{Error, Misfit};
pub use index::{Idx, Indices, Input, Output, State};

/// A sequence of inputs.
pub type Word = Vec<Input>;

/// Marks the absence of a node in tables too large for `Option`.
pub const NONE: u32 = u32::MAX;
