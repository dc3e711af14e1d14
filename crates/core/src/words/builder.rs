//! Making the nodes of sets of words by hash-consing, and the operations on them.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Edge, NodeId, Words};
use crate::solve::{Limit, with_stack};
use crate::{Idx, Input};

pub const EDGES: Limit = Limit { counts: "edges in the graph of a set of words", most: 50_000_000 };

/// Two small graphs can have a huge union or concatenation.
const GROWTH: Limit = Limit {
    counts: "steps by which one operation on sets of words outgrows its operands",
    most: 100_000_000,
};
/// What a pair of nodes costs of that, besides its edges.
const STEPS_PER_PAIR: u64 = 24;

/// An arena in which equal sets of words are one node.
#[derive(Default)]
pub struct Builder {
    graph: Words,
    /// Each node with the upper half of its hash, so that growing rereads no edges.
    index: HashTable<(NodeId, u32)>,
    combined: FxHashMap<(Operation, NodeId, NodeId), NodeId>,
    /// The edges of the nodes under construction, innermost last.
    open: Vec<Edge>,
    /// The steps that are left, if `GROWTH` applies.
    allowance: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Union,
    Intersection,
    Difference,
    /// The maximal words of the union, for two sets of maximal words.
    Overlay,
    /// The longest words that are prefixes in both sets.
    CommonPrefixes,
}

impl Builder {
    /// A builder in which the nodes of `words` keep their numbers. New nodes may repeat old ones,
    /// so it serves to look at results, not to `finish` them.
    pub fn scratch(words: &Words) -> Builder {
        Builder { graph: words.clone(), ..Builder::default() }
    }

    pub(super) fn for_operands(left: &Words, right: &Words) -> Builder {
        let linear = (left.edge_count() + right.edge_count()) as u64 * (STEPS_PER_PAIR + 2);
        Builder { allowance: Some(GROWTH.most + linear), ..Builder::default() }
    }

    /// Every node made so far. Its root means nothing.
    pub fn graph(&self) -> &Words {
        &self.graph
    }

    /// How many pairs of nodes have been combined, for a caller that keeps a budget.
    pub fn work(&self) -> usize {
        self.combined.len()
    }

    /// The node with these edges, which must be sorted by input. Edges to the empty set are dropped.
    pub fn node(
        &mut self,
        member: bool,
        edges: impl IntoIterator<Item = Edge>,
    ) -> Result<NodeId, Limit> {
        let from = self.open.len();
        self.open.extend(edges.into_iter().filter(|edge| edge.target != Words::EMPTY));
        self.close(member, from)
    }

    /// The words of `rest`, each after `prefix`.
    pub fn prepend(&mut self, prefix: &[Input], rest: NodeId) -> Result<NodeId, Limit> {
        prefix
            .iter()
            .rev()
            .try_fold(rest, |target, &input| self.node(false, [Edge { input, target }]))
    }

    pub fn import(&mut self, words: &Words) -> Result<NodeId, Limit> {
        self.import_changed(words, |input| input, |node| words.is_member(node))
    }

    pub(super) fn import_changed(
        &mut self,
        words: &Words,
        rename: impl Fn(Input) -> Input,
        is_member: impl Fn(NodeId) -> bool,
    ) -> Result<NodeId, Limit> {
        let mut copies = vec![Words::EMPTY];
        let from = self.open.len();
        for node in 1..words.node_count() as NodeId {
            let copy = |edge: &Edge| Edge {
                input: rename(edge.input),
                target: copies[edge.target as usize],
            };
            self.open.extend(words.edges(node).iter().map(copy));
            self.open[from..].sort_unstable_by_key(|edge| edge.input);
            copies.push(self.close(is_member(node), from)?);
        }
        Ok(copies[words.root as usize])
    }

    pub fn combine(
        &mut self,
        operation: Operation,
        left: NodeId,
        right: NodeId,
    ) -> Result<NodeId, Limit> {
        use Operation::*;
        const EMPTY: NodeId = Words::EMPTY;
        match (operation, left, right) {
            (Difference, ..) if left == right => return Ok(EMPTY),
            _ if left == right => return Ok(left),
            (Union | Overlay | Difference, only, EMPTY) | (Union | Overlay, EMPTY, only) => {
                return Ok(only);
            }
            (_, EMPTY, _) | (_, _, EMPTY) => return Ok(EMPTY),
            (Overlay, only, Words::LEAF) | (Overlay, Words::LEAF, only) => return Ok(only),
            (CommonPrefixes, _, Words::LEAF) | (CommonPrefixes, Words::LEAF, _) => {
                return Ok(Words::LEAF);
            }
            _ => {}
        }
        if let Some(&known) = self.combined.get(&(operation, left, right)) {
            return Ok(known);
        }
        if let Some(allowance) = &mut self.allowance {
            let edges = self.graph.edges(left).len() + self.graph.edges(right).len();
            *allowance = allowance.checked_sub(STEPS_PER_PAIR + edges as u64).ok_or(GROWTH)?;
        }
        let node = with_stack(|| self.combine_children(operation, left, right))?;
        self.combined.insert((operation, left, right), node);
        EDGES.admit(self.combined.len())?;
        Ok(node)
    }

    fn combine_children(
        &mut self,
        operation: Operation,
        left: NodeId,
        right: NodeId,
    ) -> Result<NodeId, Limit> {
        let from = self.open.len();
        let end = Edge { input: Input::NONE, target: Words::EMPTY };
        let (mut taken_left, mut taken_right) = (0, 0);
        loop {
            let a = *self.graph.edges(left).get(taken_left).unwrap_or(&end);
            let b = *self.graph.edges(right).get(taken_right).unwrap_or(&end);
            let input = a.input.min(b.input);
            if input == Input::NONE {
                break;
            }
            let take = |edge: Edge, taken: &mut usize| {
                *taken += usize::from(edge.input == input);
                if edge.input == input { edge.target } else { Words::EMPTY }
            };
            let target =
                self.combine(operation, take(a, &mut taken_left), take(b, &mut taken_right))?;
            if target != Words::EMPTY {
                self.open.push(Edge { input, target });
            }
        }
        let (in_left, in_right) = (self.graph.is_member(left), self.graph.is_member(right));
        let member = match operation {
            Operation::Union => in_left || in_right,
            Operation::Intersection => in_left && in_right,
            Operation::Difference => in_left && !in_right,
            Operation::Overlay | Operation::CommonPrefixes => self.open.len() == from,
        };
        if member == in_left && self.open[from..] == *self.graph.edges(left) {
            self.open.truncate(from);
            return Ok(left);
        }
        self.close(member, from)
    }

    pub(super) fn concat(&mut self, left: &Words, right: NodeId) -> Result<NodeId, Limit> {
        let mut joined = vec![Words::EMPTY];
        for node in 1..left.node_count() as NodeId {
            let join = |edge: &Edge| Edge { target: joined[edge.target as usize], ..*edge };
            let longer = self.node(false, left.edges(node).iter().map(join))?;
            let here = if left.is_member(node) { right } else { Words::EMPTY };
            joined.push(self.combine(Operation::Union, longer, here)?);
        }
        Ok(joined[left.root as usize])
    }

    /// The set at `root`, in canonical form.
    pub fn finish(&self, root: NodeId) -> Words {
        let mut words = Words::default();
        let mut numbers = vec![Words::EMPTY; root as usize + 1];
        for node in self.below(root) {
            words.root = Words::LEAF;
            if node != Words::LEAF {
                let renumber =
                    |edge: &Edge| Edge { target: numbers[edge.target as usize], ..*edge };
                words.edges.push(self.graph.edges(node).iter().map(renumber));
                words.root = words.members.len() as NodeId;
                words.members.push(self.graph.is_member(node));
            }
            numbers[node as usize] = words.root;
        }
        words
    }

    /// The nodes of the set at `root`, in depth-first post-order.
    fn below(&self, root: NodeId) -> Vec<NodeId> {
        let mut order = Vec::new();
        let mut seen = vec![false; root as usize + 1];
        let mut path =
            Vec::from_iter((root != Words::EMPTY).then(|| (root, self.graph.edges(root).iter())));
        while let Some((node, edges)) = path.last_mut() {
            match edges.find(|edge| !std::mem::replace(&mut seen[edge.target as usize], true)) {
                Some(edge) => path.push((edge.target, self.graph.edges(edge.target).iter())),
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
        order
    }

    /// Turns the open edges from position `from` on into a node.
    fn close(&mut self, member: bool, from: usize) -> Result<NodeId, Limit> {
        let Builder { graph, index, open, .. } = self;
        let edges = &open[from..];
        if edges.is_empty() {
            return Ok(if member { Words::LEAF } else { Words::EMPTY });
        }
        let digest = (FxBuildHasher.hash_one((member, edges)) >> 32) as u32;
        let spread = |digest: u32| u64::from(digest).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let same = |&(node, other): &(NodeId, u32)| {
            other == digest && graph.is_member(node) == member && graph.edges(node) == edges
        };
        let node = match index.find(spread(digest), same) {
            Some(&(node, _)) => node,
            None => {
                EDGES.admit(graph.edge_count() + edges.len())?;
                let node = graph.members.len() as NodeId;
                graph.edges.push(edges.iter().copied());
                graph.members.push(member);
                index.insert_unique(spread(digest), (node, digest), |entry| spread(entry.1));
                node
            }
        };
        open.truncate(from);
        Ok(node)
    }
}
