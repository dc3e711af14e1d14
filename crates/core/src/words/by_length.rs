//! The longest words of a set, shortest first, without listing them.
//!
//! Each length has a depth-first pass of its own. A pass enters a node only if the inputs that are
//! left lie between the lengths of its shortest and longest suffix, and it remembers where that
//! was not enough. The least length that a pass turned away is that of the next.

use rustc_hash::FxHashSet;

use super::{Edge, NodeId, Words};
use crate::Word;

impl Words {
    /// The members that are not a prefix of another, by length and then in lexicographic order.
    /// The empty word is never among them.
    pub fn maximal_by_length(&self) -> impl Iterator<Item = Word> + Send {
        let mut extents: Vec<(usize, usize)> = Vec::with_capacity(self.node_count());
        for node in 0..self.node_count() as NodeId {
            let below = self.edges(node).iter().map(|edge| extents[edge.target as usize]);
            let extent = below.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            extents.push(extent.map_or((0, 0), |(least, most)| (least + 1, most + 1)));
        }
        ByLength {
            words: self,
            length: 0,
            next_length: Some(extents[self.root as usize].0),
            extents,
            word: Word::new(),
            path: Vec::new(),
            dead_ends: FxHashSet::default(),
            found: 0,
        }
    }
}

struct ByLength<'w> {
    words: &'w Words,
    /// The lengths of each node's shortest and longest way to the leaf.
    extents: Vec<(usize, usize)>,
    length: usize,
    next_length: Option<usize>,
    word: Word,
    /// One for each prefix of `word`.
    path: Vec<Visit<'w>>,
    /// The nodes, each at a depth, below which this pass has found nothing.
    dead_ends: FxHashSet<(NodeId, usize)>,
    found: u64,
}

struct Visit<'w> {
    node: NodeId,
    untaken: std::slice::Iter<'w, Edge>,
    found_before: u64,
}

impl ByLength<'_> {
    fn enter(&mut self, node: NodeId) {
        let untaken = self.words.edges(node).iter();
        self.path.push(Visit { node, untaken, found_before: self.found });
    }
}

impl Iterator for ByLength<'_> {
    type Item = Word;

    fn next(&mut self) -> Option<Word> {
        loop {
            let Some(visit) = self.path.last_mut() else {
                self.length = self.next_length.take()?;
                self.dead_ends.clear();
                self.enter(self.words.root);
                continue;
            };
            let Some(&Edge { input, target }) = visit.untaken.next() else {
                if visit.found_before == self.found {
                    self.dead_ends.insert((visit.node, self.word.len()));
                }
                self.path.pop();
                self.word.pop();
                continue;
            };
            let (depth, (least, most)) = (self.word.len() + 1, self.extents[target as usize]);
            if depth + least > self.length {
                self.next_length = Some(self.next_length.unwrap_or(usize::MAX).min(depth + least));
            } else if depth == self.length {
                self.found += 1;
                return Some([&self.word[..], &[input]].concat());
            } else if depth + most >= self.length && !self.dead_ends.contains(&(target, depth)) {
                self.word.push(input);
                self.enter(target);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    #[test]
    fn it_agrees_with_sorting() {
        for mut rng in random::seeds(400) {
            let inputs = rng.usize(1..4);
            let [left, right] = [(); 2].map(|()| {
                let count = rng.usize(0..12);
                Words::from_words((0..count).map(|_| random::word(&mut rng, inputs, 6))).unwrap()
            });
            let words = left.concat(&right).unwrap();
            let mut expected: Vec<Word> = words.maximal().unwrap().iter().collect();
            expected.retain(|word| !word.is_empty());
            expected.sort_by_key(Vec::len);
            assert_eq!(Vec::from_iter(words.maximal_by_length()), expected);
        }
    }
}
