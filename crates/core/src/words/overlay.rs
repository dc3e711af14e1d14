//! Laying sets of tests over each other. A test that is a prefix of another drops out.

use super::{Builder, Edge, NodeId, Operation, Words};
use crate::Input;
use crate::solve::Limit;

impl Builder {
    /// The maximal words of `words`, as a node.
    pub fn overlay_words<W: AsRef<[Input]>>(
        &mut self,
        words: impl IntoIterator<Item = W>,
    ) -> Result<NodeId, Limit> {
        let nodes = words.into_iter().map(|word| self.prepend(word.as_ref(), Words::LEAF));
        let nodes = nodes.collect::<Result<Vec<_>, _>>()?;
        self.overlay(nodes)
    }

    /// The maximal words among those of all the nodes.
    pub fn overlay(&mut self, nodes: impl IntoIterator<Item = NodeId>) -> Result<NodeId, Limit> {
        // Oldest first, a word comes after its suffixes, and reuses the work that was done for them.
        let mut nodes = Vec::from_iter(nodes);
        nodes.sort_unstable();
        nodes.dedup();
        nodes
            .into_iter()
            .try_fold(Words::LEAF, |all, node| self.combine(Operation::Overlay, all, node))
    }

    /// The overlay of `suffixes` and a node with these edges, which must be sorted by input.
    ///
    /// `held` names words that the target of an input's edge is known to have among its prefixes.
    /// Suffixes that go on with only those add nothing, however long they are.
    pub fn graft(
        &mut self,
        mut edges: Vec<Edge>,
        suffixes: NodeId,
        held: impl Fn(Input) -> NodeId,
    ) -> Result<NodeId, Limit> {
        let known = edges.len();
        for number in 0..self.graph().edges(suffixes).len() {
            let Edge { input, target: rest } = self.graph().edges(suffixes)[number];
            let Ok(at) = edges[..known].binary_search_by_key(&input, |edge| edge.input) else {
                edges.push(Edge { input, target: rest });
                continue;
            };
            if self.combine(Operation::Overlay, held(input), rest)? != held(input) {
                edges[at].target = self.combine(Operation::Overlay, edges[at].target, rest)?;
            }
        }
        edges.sort_by_key(|edge| edge.input);
        self.node(edges.is_empty(), edges)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Idx, Word, random};

    #[test]
    fn a_graft_has_the_maximal_words_of_its_parts() {
        for mut rng in random::seeds(500) {
            let mut some =
                || Vec::from_iter((0..rng.usize(1..5)).map(|_| random::word(&mut rng, 3, 3)));
            let (suffixes, below, mut builder) = (some(), [some(), some()], Builder::default());
            let held = below.each_ref().map(|words| builder.overlay_words(&words[1..]).unwrap());
            let targets = below.each_ref().map(|words| builder.overlay_words(words).unwrap());
            let edges = (1..)
                .map(Input)
                .zip(targets)
                .map(|(input, target)| Edge { input, target })
                .collect();
            let node = builder.overlay_words(&suffixes).unwrap();
            let node = builder.graft(edges, node, |input| held[input.index() - 1]).unwrap();

            let mut all: Vec<Word> = suffixes;
            for (input, words) in (1..).map(Input).zip(&below) {
                all.extend(words.iter().map(|word| [&[input], &word[..]].concat()));
            }
            assert_eq!(builder.finish(node), Words::from_words(all).unwrap().maximal().unwrap());
        }
    }
}
