//! A word that tells two states apart, or why there is none.

use crate::State;
use crate::solve::{Halt, Limit};
use crate::words::{NodeId, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Separator {
    pub length: u32,
    pub word: NodeId,
}

impl Separator {
    pub const MISSING: Separator = Separator { length: 0, word: Words::EMPTY };
}

/// Why not every pair of states has a separator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unseparated {
    /// No word that both states define tells them apart.
    Inseparable(State, State),
    Halted(Halt),
}

impl From<Halt> for Unseparated {
    fn from(halt: Halt) -> Self {
        Unseparated::Halted(halt)
    }
}

impl From<Limit> for Unseparated {
    fn from(limit: Limit) -> Self {
        Unseparated::Halted(limit.into())
    }
}
