//! The mathematics. It works on numbered states and symbols, and knows nothing of syntax or files.

mod alphabet;
pub mod classes;
pub mod completeness;
mod declaration;
pub mod extended;
pub mod finite;
pub mod generation;
pub mod identification;
pub mod lts;
pub mod machine;
pub mod pair;
#[cfg(any(test, feature = "random"))]
pub mod random;
pub mod ratio;
pub mod solve;
pub mod wording;
pub mod words;

pub use alphabet::{Alphabet, Symbol, SymbolSet};

/// A position in a machine's input alphabet.
pub type Input = u32;
/// A position in a machine's output alphabet.
pub type Output = u32;
/// A position in a machine's list of states.
pub type State = u32;
pub type Word = Vec<Input>;

/// Marks the absence of a state, output or node in tables too large for `Option`.
pub const NONE: u32 = u32::MAX;
