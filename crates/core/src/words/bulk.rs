//! Builds a large set from words in any order.
//!
//! Tools write their tests shuffled, so inserting into a trie would miss the cache at every step.
//! Instead the words are packed, sorted, and turned into nodes in one pass, as in Daciuk, Mihov,
//! Watson and Watson, "Incremental Construction of Minimal Acyclic Finite-State Automata" (2000).

use super::{Builder, Edge, NodeId, Operation, Words};
use crate::solve::Limit;
use crate::{Input, Word};

/// The words are moved into the graph whenever they take this many bytes.
const BATCH_BYTES: usize = if cfg!(test) { 256 } else { 384 << 20 };

/// An input's bytes hold seven bits each; all but the last have the eighth set.
const MORE: u8 = 0x80;

/// How many words are fetched into the cache at a time.
const LOOKAHEAD: usize = 64;

#[derive(Default)]
pub struct Bulk {
    /// The words of the current batch. No byte is zero, and no input's bytes start another's.
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    builder: Builder,
    /// The earlier batches.
    root: NodeId,
}

#[derive(Clone, Copy)]
struct Entry {
    /// The eight bytes that the word is being sorted by.
    key: u64,
    start: u32,
    end: u32,
}

impl Bulk {
    pub fn insert(&mut self, word: &[Input]) -> Result<(), Limit> {
        super::EDGES.admit(word.len())?;
        let start = self.bytes.len() as u32;
        for &input in word {
            let mut rest = input.0 + 1;
            while rest >= u32::from(MORE) {
                self.bytes.push(rest as u8 | MORE);
                rest >>= 7;
            }
            self.bytes.push(rest as u8);
        }
        self.entries.push(Entry { key: 0, start, end: self.bytes.len() as u32 });
        if self.bytes.len() + size_of_val(&self.entries[..]) >= BATCH_BYTES {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub fn finish(mut self) -> Result<Words, Limit> {
        self.flush()?;
        Ok(self.builder.finish(self.root))
    }

    fn flush(&mut self) -> Result<(), Limit> {
        self.sort();
        let mut path = Path {
            builder: &mut self.builder,
            word: Vec::new(),
            open: vec![(false, 0)],
            edges: Vec::new(),
        };
        let mut word = Word::new();
        for (position, entry) in self.entries.iter().enumerate() {
            // Sorted words lie all over the batch. Touching many at once lets their cache misses overlap.
            if position % LOOKAHEAD == 0 {
                let ahead = self.entries[position..].iter().take(LOOKAHEAD);
                std::hint::black_box(
                    ahead
                        .filter_map(|entry| self.bytes.get(entry.start as usize))
                        .fold(0, |all, byte| all | byte),
                );
            }
            let (mut input, mut shift) = (0, 0);
            word.clear();
            for &byte in &self.bytes[entry.start as usize..entry.end as usize] {
                (input, shift) = (input | u32::from(byte & !MORE) << shift, shift + 7);
                if byte < MORE {
                    word.push(Input(input - 1));
                    (input, shift) = (0, 0);
                }
            }
            path.move_to(&word)?;
        }
        path.close_beyond(0)?;
        let batch = path.close()?;
        self.root = self.builder.combine(Operation::Union, self.root, batch)?;
        self.bytes.clear();
        self.entries.clear();
        Ok(())
    }

    /// Sorts by eight bytes at a time, so that comparing touches only the entries.
    fn sort(&mut self) {
        let mut ties = vec![(0..self.entries.len(), 0)];
        while let Some((range, depth)) = ties.pop() {
            let (mut start, entries) = (range.start, &mut self.entries[range]);
            for entry in entries.iter_mut() {
                let rest = self
                    .bytes
                    .get(entry.start as usize + depth..entry.end as usize)
                    .unwrap_or_default();
                entry.key = match rest.first_chunk() {
                    Some(chunk) => u64::from_be_bytes(*chunk),
                    None => (0..)
                        .zip(rest)
                        .fold(0, |key, (at, &byte)| key | u64::from(byte) << (56 - 8 * at)),
                };
            }
            entries.sort_unstable_by_key(|entry| entry.key);
            for run in entries.chunk_by(|a, b| a.key == b.key) {
                let may_go_on = run[0].key as u8 != 0;
                ties.extend(
                    (run.len() > 1 && may_go_on).then(|| (start..start + run.len(), depth + 8)),
                );
                start += run.len();
            }
        }
    }
}

/// The nodes on the way to the latest word. In sorted order, no later word comes back to a node
/// that the path has left.
struct Path<'b> {
    builder: &'b mut Builder,
    word: Word,
    /// For each prefix of `word`: whether it is a member, and where its edges start.
    open: Vec<(bool, usize)>,
    edges: Vec<Edge>,
}

impl Path<'_> {
    fn move_to(&mut self, word: &[Input]) -> Result<(), Limit> {
        let shared = word.iter().zip(&self.word).take_while(|(a, b)| a == b).count();
        self.close_beyond(shared)?;
        self.word.extend_from_slice(&word[shared..]);
        self.open.resize(word.len() + 1, (false, self.edges.len()));
        self.open[word.len()].0 = true;
        Ok(())
    }

    fn close_beyond(&mut self, length: usize) -> Result<(), Limit> {
        while self.word.len() > length
            && let Some(input) = self.word.pop()
        {
            let target = self.close()?;
            self.edges.push(Edge { input, target });
        }
        Ok(())
    }

    fn close(&mut self) -> Result<NodeId, Limit> {
        let (member, from) = self.open.pop().unwrap_or_default();
        self.edges[from..].sort_unstable_by_key(|edge| edge.input);
        self.builder.node(member, self.edges.drain(from..))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::random;

    #[test]
    fn long_words_over_wide_alphabets_come_back() {
        for mut rng in random::seeds(200) {
            let inputs = [0, 126, 127, 128, 255, 16_383, 3_000_000].map(Input);
            let stem: Word = (0..rng.usize(..20)).map(|_| rng.choice(inputs).unwrap()).collect();
            let word = |_| {
                stem[..rng.usize(..=stem.len())]
                    .iter()
                    .copied()
                    .chain((0..rng.usize(..3)).map(|_| rng.choice(inputs).unwrap()))
                    .collect()
            };
            let words: Vec<Word> = (0..40).map(word).collect();
            assert!(Words::from_words(&words).unwrap().iter().eq(BTreeSet::from_iter(words)));
        }
    }
}
