//! The exact last resort: a SAT problem whose models are the machines that escape.
//!
//! Each state of the machine is a *colour*. Variables give each colour its transitions and outputs,
//! and each node of the testing tree the colour of the state that it reaches. This is the encoding
//! of Heule and Verwer, "Exact DFA Identification Using SAT Solvers" (2010), which Petrenko and
//! others turned to checking experiments in "From Passive to Active FSM Inference via Checking
//! Sequence Construction" (2017).
//!
//! | File | Says |
//! |---|---|
//! | `graph` | which nodes there are, and the colours that apartness leaves each |
//! | `passing` | that the machine passes the tests |
//! | `families` | that it is in the cell |
//! | `faulty` | that it is wrong, and reads it from the model |

mod families;
mod faulty;
mod graph;
mod passing;

pub use graph::{COLOURS, Graph};
pub use passing::Colouring;

use crate::solve::sat::Literal;

/// A literal for each of some values, sorted by value. At most one holds.
type Choice<T> = Vec<(T, Literal)>;

fn literal<T: Ord + Copy>(choice: &[(T, Literal)], value: T) -> Literal {
    choice.binary_search_by_key(&value, |option| option.0).map_or(Literal::FALSE, |at| choice[at].1)
}

fn literals<T>(choice: &[(T, Literal)]) -> Vec<Literal> {
    choice.iter().map(|option| option.1).collect()
}
