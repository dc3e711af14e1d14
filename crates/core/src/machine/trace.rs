//! The queue of a breadth-first search, from which a shortest word to each entry can be read.

use crate::{Idx, Input, NONE, Word};

/// The nodes in the order of their discovery, each with its parent and the input from there.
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
