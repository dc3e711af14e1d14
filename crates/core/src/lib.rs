//! The mathematics of tspec: machines, test suites, and whether a suite finds every fault. It works
//! on numbered states and symbols, and knows nothing of syntax or files.
//!
//! Start at [`machine`] for models, [`pair`] for fault domains, [`completeness`] for verdicts and
//! [`generation`] for suites. Every search takes a [`solve::Budget`].
//!
//! ```
//! use tspec_core::completeness::escape;
//! use tspec_core::machine::{Machine, Mealy, Step};
//! use tspec_core::pair::{Domain, Family, Suite, Verdict};
//! use tspec_core::solve::Budget;
//! use tspec_core::words::WordSet;
//! use tspec_core::{Input, Output, State, SymbolSet};
//!
//! // A switch with one input, which answers `lit` and `dark` in turn.
//! let mut table = Mealy::new(2, 1);
//! table.set(State(0), Input(0), Step { output: Output(0), target: State(1) });
//! table.set(State(1), Input(0), Step { output: Output(1), target: State(0) });
//! let inputs = SymbolSet::from_iter(["press"]).into();
//! let outputs = SymbolSet::from_iter(["lit", "dark"]).into();
//! let states = SymbolSet::from_iter(["off", "on"]).into();
//! let switch = Machine::named(&table, inputs, outputs, states).unwrap();
//!
//! let is_complete = |presses: usize| {
//!     let tests = WordSet::from_spelt([vec!["press"; presses]]).unwrap();
//!     let suite = Suite::for_machine(&switch, &tests).unwrap();
//!     let two_states = suite.under(Domain::Described(Family::States(2)));
//!     matches!(escape(&two_states, None, &Budget::default()), Ok(Verdict::Proved(_)))
//! };
//! assert!(!is_complete(2) && is_complete(3));
//! ```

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
pub mod learning;
pub mod loose;
pub mod lts;
pub mod machine;
pub mod pair;
#[cfg(any(test, feature = "random"))]
pub mod random;
pub mod ratio;
pub mod solve;
pub mod synthesis;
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
