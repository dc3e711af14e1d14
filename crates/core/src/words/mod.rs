//! Finite sets of words as minimal acyclic automata, so that `A · I^≤40 · W` takes a few nodes.
//!
//! A node stands for a set of suffixes, and equal sets are one node. The set {a c, b c} has three:
//! the root, {c}, and {ε}. Every word of 200 inputs over {a, b} takes 201. Counting, union and
//! concatenation work on the graph, with results remembered for each pair of nodes, as in Bryant's
//! "Graph-Based Algorithms for Boolean Function Manipulation" (1986).
//!
//! | Type | Job |
//! |---|---|
//! | [`Words`] | a finished set, in canonical form |
//! | [`WordSet`] | the same with the alphabet that spells it |
//! | [`Builder`] | makes nodes, and combines them |
//! | [`Bulk`] | makes a set from millions of listed words |

mod builder;
mod bulk;
mod by_length;
mod count;
mod named;
mod overlay;

pub use builder::{Builder, EDGES, Operation};
pub use bulk::Bulk;
pub use named::{Misspelt, WordSet};

use super::{Input, Word};
use crate::Idx;
use crate::graph::Lists;
use crate::solve::Limit;

pub type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub input: Input,
    pub target: NodeId,
}

impl Edge {
    /// Where `input` leads, among edges that are sorted by input.
    #[inline]
    pub fn follow(edges: &[Edge], input: Input) -> Option<NodeId> {
        match edges.get(input.index()) {
            Some(edge) if edge.input == input => Some(edge.target),
            _ => edges
                .binary_search_by_key(&input, |edge| edge.input)
                .ok()
                .map(|at| edges[at].target),
        }
    }
}

/// A set of words. Each node stands for the set of suffixes below it, and comes after the nodes
/// that it leads to. The form is canonical: two sets are equal exactly when their graphs are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Words {
    /// For each node, sorted by input.
    edges: Lists<Edge>,
    members: Vec<bool>,
    root: NodeId,
}

impl Default for Words {
    fn default() -> Self {
        Words {
            edges: Lists::grouped(2, std::iter::empty()),
            members: vec![false, true],
            root: Self::EMPTY,
        }
    }
}

impl Words {
    /// The node of the empty set. No edge leads to it.
    pub const EMPTY: NodeId = 0;
    /// The node of the set that holds just the empty word.
    pub const LEAF: NodeId = 1;

    pub fn from_words<W: AsRef<[Input]>>(
        words: impl IntoIterator<Item = W>,
    ) -> Result<Words, Limit> {
        let mut bulk = Bulk::default();
        words.into_iter().try_for_each(|word| bulk.insert(word.as_ref()))?;
        bulk.finish()
    }

    /// All words over the first `inputs` inputs whose length is `shortest` to `longest`.
    pub fn all(inputs: usize, shortest: usize, longest: usize) -> Result<Words, Limit> {
        let longest = if inputs == 0 { 0 } else { longest };
        EDGES.admit(inputs.saturating_mul(longest))?;
        if longest < shortest {
            return Ok(Words::default());
        }
        // One node for each length, from the longest down, is the canonical form already.
        let mut words = Words { root: Self::LEAF, ..Words::default() };
        for length in (0..longest).rev() {
            words.edges.push(Input::range(inputs).map(|input| Edge { input, target: words.root }));
            words.members.push(length >= shortest);
            words.root += 1;
        }
        Ok(words)
    }

    pub fn root(&self) -> NodeId {
        self.root
    }

    pub fn node_count(&self) -> usize {
        self.members.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.items().len()
    }

    pub fn is_empty(&self) -> bool {
        self.root == Self::EMPTY
    }

    #[inline]
    pub fn edges(&self, node: NodeId) -> &[Edge] {
        &self.edges[node as usize]
    }

    /// Whether the words that reach `node` are in the set.
    #[inline]
    pub fn is_member(&self, node: NodeId) -> bool {
        self.members[node as usize]
    }

    #[inline]
    pub fn child(&self, node: NodeId, input: Input) -> Option<NodeId> {
        Edge::follow(self.edges(node), input)
    }

    /// The node that `word` reaches, if it is empty or a prefix of a member.
    pub fn follow(&self, word: &[Input]) -> Option<NodeId> {
        word.iter().try_fold(self.root, |node, &input| self.child(node, input))
    }

    pub fn contains(&self, word: &[Input]) -> bool {
        self.follow(word).is_some_and(|node| self.is_member(node))
    }

    /// For each input below `count`, whether some member has it.
    pub fn used_inputs(&self, count: usize) -> Vec<bool> {
        let mut used = vec![false; count];
        self.edges.items().iter().for_each(|edge| used[edge.input] = true);
        used
    }

    /// The members in lexicographic order, without allocating for each.
    pub fn walk(&self) -> Walk<'_> {
        self.walk_from(self.root)
    }

    /// The same for the set at a node.
    pub fn walk_from(&self, start: NodeId) -> Walk<'_> {
        Walk { words: self, start: Some(start), word: Vec::new(), pending: Vec::new(), kept: 0 }
    }

    pub fn iter(&self) -> impl Iterator<Item = Word> {
        let mut walk = self.walk();
        std::iter::from_fn(move || walk.advance().map(<[Input]>::to_vec))
    }

    pub fn combine(&self, operation: Operation, other: &Words) -> Result<Words, Limit> {
        let mut builder = Builder::for_operands(self, other);
        let (left, right) = (builder.import(self)?, builder.import(other)?);
        let root = builder.combine(operation, left, right)?;
        Ok(builder.finish(root))
    }

    pub fn concat(&self, other: &Words) -> Result<Words, Limit> {
        let mut builder = Builder::for_operands(self, other);
        let right = builder.import(other)?;
        let root = builder.concat(self, right)?;
        Ok(builder.finish(root))
    }

    /// Every prefix of a member, the empty word included.
    pub fn prefixes(&self) -> Result<Words, Limit> {
        self.rebuild(|input| input, |_| true)
    }

    /// The members that are not a proper prefix of another.
    pub fn maximal(&self) -> Result<Words, Limit> {
        self.rebuild(|input| input, |node| node == Self::LEAF)
    }

    /// The same words after each input `i` is replaced by `numbers[i]`, which must be one-to-one
    /// on the inputs in use.
    pub fn renumbered(&self, numbers: &[Input]) -> Result<Words, Limit> {
        self.rebuild(|input| numbers[input], |node| self.is_member(node))
    }

    fn rebuild(
        &self,
        rename: impl Fn(Input) -> Input,
        is_member: impl Fn(NodeId) -> bool,
    ) -> Result<Words, Limit> {
        let mut builder = Builder::default();
        let root = builder.import_changed(self, rename, is_member)?;
        Ok(builder.finish(root))
    }
}

/// A position in the list of a set's members.
pub struct Walk<'w> {
    words: &'w Words,
    /// Where it begins, until it has.
    start: Option<NodeId>,
    word: Word,
    /// The edges not yet taken at each prefix of `word`.
    pending: Vec<&'w [Edge]>,
    kept: usize,
}

impl Walk<'_> {
    #[inline]
    pub fn advance(&mut self) -> Option<&[Input]> {
        self.kept = self.word.len();
        if let Some(start) = self.start.take() {
            self.pending.push(self.words.edges(start));
            if self.words.is_member(start) {
                return Some(&[]);
            }
        }
        loop {
            let pending = self.pending.last_mut()?;
            if let Some((edge, rest)) = pending.split_first() {
                *pending = rest;
                self.word.push(edge.input);
                self.pending.push(self.words.edges(edge.target));
                if self.words.is_member(edge.target) {
                    return Some(&self.word);
                }
            } else {
                self.pending.pop();
                self.word.pop();
                self.kept = self.kept.min(self.word.len());
            }
        }
    }

    /// The current member, cut where it stops agreeing with the one before.
    pub fn split(&self) -> (&[Input], &[Input]) {
        self.word.split_at(self.kept)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::random;

    fn listed(words: &Words) -> BTreeSet<Word> {
        words.iter().collect()
    }

    #[test]
    fn operations_agree_with_listed_sets() {
        for mut rng in random::seeds(400) {
            let inputs = rng.usize(1..14);
            let [a, b] = [(); 2].map(|()| {
                let count = rng.usize(0..30);
                (0..count).map(|_| random::word(&mut rng, inputs, 3)).collect::<BTreeSet<_>>()
            });
            let (left, right) = (Words::from_words(&a).unwrap(), Words::from_words(&b).unwrap());
            let agree = |words: Result<Words, Limit>, expected: BTreeSet<Word>| {
                let words = words.unwrap();
                assert_eq!(listed(&words), expected);
                assert_eq!(words.count(), expected.len().into());
                assert_eq!(words, Words::from_words(expected.iter().rev()).unwrap());
            };
            agree(left.combine(Operation::Union, &right), &a | &b);
            agree(left.combine(Operation::Intersection, &right), &a & &b);
            agree(left.combine(Operation::Difference, &right), &a - &b);
            let joined = a.iter().flat_map(|u| b.iter().map(move |v| [&u[..], v].concat()));
            agree(left.concat(&right), joined.collect());
            let cuts = a.iter().flat_map(|word| (0..=word.len()).map(|end| word[..end].to_vec()));
            agree(left.prefixes(), cuts.collect());
            let mut longest = a.clone();
            longest.retain(|u| !a.iter().any(|v| v != u && v.starts_with(u)));
            let cost: usize = longest.iter().map(|word| word.len() + 3).sum();
            let (resets, inputs) = left.effort();
            assert_eq!(resets * 3u32 + inputs, cost.into());
            agree(left.maximal(), longest);
        }
    }

    #[test]
    fn a_huge_set_is_a_small_graph() {
        let words = Words::all(2, 200, 200).unwrap();
        assert_eq!(words.count(), num_bigint::BigUint::from(2u32).pow(200));
        assert_eq!(words.node_count(), 202);
    }

    #[test]
    fn a_long_word_does_not_overflow_the_stack() {
        let long = Words::from_words([vec![Input(0); 300_000]]).unwrap();
        let longer = Words::from_words([vec![Input(0); 300_001]]).unwrap();
        assert_eq!(long.combine(Operation::Union, &longer).unwrap().count(), 2u32.into());
    }
}
