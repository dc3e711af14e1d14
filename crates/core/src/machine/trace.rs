//! Breadth-first search over inputs, from which a shortest word to each node can be read.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Idx, Input, NONE, Word};

/// A search of a product, such as that of a machine's states and a suite's nodes. It visits each
/// node once.
pub struct ProductSearch<P> {
    nodes: IndexSet<P, FxBuildHasher>,
    tree: Trace<()>,
    /// How many nodes have been taken from the queue. The last of them is the current one.
    taken: usize,
}

impl<P: Clone + Hash + Eq> ProductSearch<P> {
    pub fn new(start: P) -> Self {
        ProductSearch { nodes: IndexSet::from_iter([start]), tree: Trace::new(()), taken: 0 }
    }

    /// Moves on to the next node.
    #[inline]
    pub fn pop(&mut self) -> Option<P> {
        self.taken += 1;
        self.nodes.get_index(self.taken - 1).cloned()
    }

    /// Queues the node that `input` leads to from the current one, and tells whether it is new.
    #[inline]
    pub fn push(&mut self, input: Input, node: P) -> bool {
        let is_new = self.nodes.insert(node);
        if is_new {
            self.tree.push(self.taken - 1, input, ());
        }
        is_new
    }

    /// How many nodes have been found.
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// A shortest word to the current node.
    pub fn word(&self) -> Word {
        self.tree.word(self.taken - 1)
    }

    pub fn word_then(&self, input: Input) -> Word {
        self.tree.word_then(self.taken - 1, input)
    }
}

/// The nodes in the order of their discovery, each with its parent and the input from there.
/// It is for a search that has its own way to tell which nodes are new.
pub struct Trace<P> {
    entries: Vec<(P, u32, Input)>,
}

impl<P: Clone> Trace<P> {
    pub fn new(start: P) -> Self {
        Trace { entries: vec![(start, NONE, Input::NONE)] }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<P> {
        self.entries.get(index).map(|entry| entry.0.clone())
    }

    /// Adds the node that `input` leads to from the entry `parent`, and returns its index.
    #[inline]
    pub fn push(&mut self, parent: usize, input: Input, node: P) -> usize {
        self.entries.push((node, parent as u32, input));
        self.entries.len() - 1
    }

    pub fn word(&self, mut index: usize) -> Word {
        let mut word = Vec::new();
        while index != 0 {
            word.push(self.entries[index].2);
            index = self.entries[index].1 as usize;
        }
        word.reverse();
        word
    }

    /// The nodes on the way to an entry, after the start.
    pub fn path(&self, index: usize) -> impl Iterator<Item = &P> {
        let parent = |&index: &usize| Some(self.entries[index].1 as usize);
        let back = std::iter::successors(Some(index), parent).take_while(|&index| index != 0);
        Vec::from_iter(back).into_iter().rev().map(|index| &self.entries[index].0)
    }

    /// The word of an entry, and then `input`.
    pub fn word_then(&self, index: usize, input: Input) -> Word {
        let mut word = self.word(index);
        word.push(input);
        word
    }
}
