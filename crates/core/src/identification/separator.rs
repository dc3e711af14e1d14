//! A word that tells two states apart.

use crate::State;
use crate::words::{NodeId, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Separator {
    pub length: u32,
    pub word: NodeId,
}

impl Separator {
    pub const MISSING: Separator = Separator { length: 0, word: Words::EMPTY };
}

/// No word that both states define tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inseparable(pub State, pub State);
