//! The words of a set with their classes. They are kept as a tree: written out, the state cover of
//! a long chain would take quadratic space.

use crate::machine::Trace;
use crate::solve::{Budget, Halt, Limit};
use crate::testing::{Class, Expected, Observations, VISITS};
use crate::words::{Builder, Edge, Words};
use crate::{State, Word};

pub struct WordList {
    prefixes: Trace<Option<Class>>,
    /// Each word's length, and its entry in `prefixes`.
    entries: Vec<(usize, usize)>,
}

impl WordList {
    /// The first `most` words, in lexicographic order.
    pub fn new(
        expected: Expected,
        set: &Words,
        most: usize,
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let (mut prefixes, mut entries) = (Trace::new(Some(expected.root())), Vec::new());
        let (mut walk, mut path) = (set.walk(), Vec::from([0]));
        while entries.len() < most && walk.advance().is_some() {
            let (kept, added) = walk.split();
            budget.spend(2 + 2 * added.len())?;
            path.truncate(kept.len() + 1);
            let mut entry = path[kept.len()];
            for &input in added {
                let arc = prefixes.get(entry).flatten().and_then(|from| expected.arc(from, input));
                entry = prefixes.push(entry, input, arc.map(|(_, class)| class));
                VISITS.admit(entry)?;
                path.push(entry);
            }
            entries.push((path.len() - 1, entry));
        }
        Ok(WordList { prefixes, entries })
    }

    pub fn sort_by_length(&mut self) {
        self.entries.sort_unstable();
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn word(&self, position: usize) -> Word {
        self.prefixes.word(self.entries[position].1)
    }

    /// An untested word is apart from nothing.
    pub fn classes(&self) -> Vec<Class> {
        let untested = Class { node: Words::EMPTY, state: State(0) };
        let class = |&(_, entry): &(_, usize)| self.prefixes.get(entry).flatten();
        self.entries.iter().map(|entry| class(entry).unwrap_or(untested)).collect()
    }
}

/// Whether every prefix of a member is one too.
pub fn is_prefix_closed(set: &Words) -> bool {
    (Words::LEAF..set.node_count() as u32).all(|node| set.is_member(node))
}

/// The members whose prefixes are all members.
pub fn rooted_part(set: &Words) -> Result<Words, Limit> {
    let mut builder = Builder::default();
    let mut parts = Vec::with_capacity(set.node_count());
    for node in 0..set.node_count() as u32 {
        let edges = if set.is_member(node) { set.edges(node) } else { &[] };
        let edges = edges.iter().map(|edge| Edge { target: parts[edge.target as usize], ..*edge });
        parts.push(builder.node(set.is_member(node), edges)?);
    }
    Ok(builder.finish(parts[set.root() as usize]))
}
