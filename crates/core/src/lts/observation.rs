//! What a tester can see, in each of the three ways to test.

use std::hash::Hash;

use super::graph::Action;
use crate::{Input, Output};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Semantics {
    /// The tester sends all inputs, and then collects the outputs.
    Io,
    /// It sends more inputs whenever the system has fallen quiet.
    Block,
    /// It sends and receives in any order, through two queues.
    Queue,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Observation {
    /// Given these inputs, the system gives these outputs and falls quiet.
    Response(Block),
    /// One response after another. Only the first may have no input, and only the last may leave
    /// inputs unread.
    Blocks(Vec<Block>),
    /// What the tester sends to the queues and takes from them.
    Trace(Vec<Action>),
    /// A trace after which no output need ever come.
    Deadlocked(Vec<Action>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block {
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
}

/// A shortest observation that only the system at `side` has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub side: usize,
    pub observation: Observation,
}
