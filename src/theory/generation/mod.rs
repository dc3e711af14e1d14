//! Methods that make complete suites.

mod classic;
mod identifiers;

pub use classic::{Method, generate};
pub use identifiers::Identifiers;

use super::State;
use crate::solve::{Halt, Limit};

/// Why a method made no suite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// No word that both states define tells them apart.
    Inseparable(State, State),
    Halted(Halt),
}

impl From<Halt> for Obstacle {
    fn from(halt: Halt) -> Self {
        Obstacle::Halted(halt)
    }
}

impl From<Limit> for Obstacle {
    fn from(limit: Limit) -> Self {
        Obstacle::Halted(limit.into())
    }
}
