//! The prefix tree of a suite, whose nodes can be merged.
//!
//! Merging on the shared graph would be unsound: two words with the same tests after them may
//! still reach different states of an implementation.

use std::cell::Cell;

use super::apartness::{Class, Graph};
use crate::machine::Mealy;
use crate::solve::{Budget, Halt, Limit};
use crate::words::{EDGES, Edge, NodeId, Words};
use crate::{Input, State};

const NODES: Limit = Limit { counts: "nodes in the prefix tree of a suite", most: 30_000_000 };

/// Nodes are numbered breadth first, and a set of merged nodes is known by its least member.
pub struct Tree {
    /// The start and end of each node's edges.
    spans: Vec<(u32, u32)>,
    edges: Vec<Edge>,
    leaders: Vec<Cell<NodeId>>,
}

impl Tree {
    pub const ROOT: NodeId = 0;

    /// The nodes that the words would unfold into, up to `usize::MAX`.
    pub fn size_of(words: &Words) -> usize {
        usize::try_from(words.tree_sizes()[words.root() as usize]).unwrap_or(usize::MAX)
    }

    pub fn unfold(words: &Words, budget: &Budget) -> Result<Tree, Halt> {
        let size = Tree::size_of(words);
        NODES.admit(size)?;
        // Edge `e` leads to node `e + 1`. Until it is visited, it holds its node in `words`.
        let mut edges: Vec<Edge> = Vec::with_capacity(size);
        let mut spans = Vec::with_capacity(size);
        for node in 0..size {
            let shared = node.checked_sub(1).map_or(words.root(), |edge| {
                std::mem::replace(&mut edges[edge].target, node as NodeId)
            });
            let start = edges.len() as u32;
            edges.extend_from_slice(words.edges(shared));
            spans.push((start, edges.len() as u32));
            budget.spend(2)?;
        }
        Ok(Tree { spans, edges, leaders: (0..size as NodeId).map(Cell::new).collect() })
    }

    /// The specification state of each node. It must be called before any merge.
    pub fn states(&self, specification: &Mealy) -> Vec<State> {
        let mut states = Vec::with_capacity(self.size());
        states.push(specification.initial);
        for node in 0..self.size() {
            let row = specification.row(states[node]);
            states.extend(self.edges(node as NodeId).iter().map(|edge| row[edge.input].target));
        }
        states
    }

    pub fn size(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn leader(&self, mut node: NodeId) -> NodeId {
        loop {
            let above = self.leaders[node as usize].get();
            if above == node {
                return node;
            }
            let further = self.leaders[above as usize].get();
            self.leaders[node as usize].set(further);
            node = further;
        }
    }

    #[inline]
    pub fn child(&self, node: NodeId, input: Input) -> Option<NodeId> {
        Edge::follow(self.edges(node), input).map(|child| self.leader(child))
    }

    pub fn follow(&self, word: &[Input]) -> Option<NodeId> {
        word.iter().try_fold(Tree::ROOT, |node, &input| self.child(node, input))
    }

    /// Removes an edge from a tree in which nothing is merged.
    pub fn cut(&mut self, node: NodeId, edge: Edge) {
        let (start, end) = &mut self.spans[node as usize];
        let edges = &mut self.edges[*start as usize..*end as usize];
        let position = edges.partition_point(|other| other.input < edge.input);
        edges[position..].rotate_left(1);
        *end -= 1;
    }

    /// Puts back an edge that was cut.
    pub fn graft(&mut self, node: NodeId, edge: Edge) {
        let (start, end) = &mut self.spans[node as usize];
        let edges = &mut self.edges[*start as usize..=*end as usize];
        let position = edges[..edges.len() - 1].partition_point(|other| other.input < edge.input);
        edges[position..].rotate_right(1);
        edges[position] = edge;
        *end += 1;
    }

    /// Merges two nodes, and with them their successors by the same words.
    pub fn merge(&mut self, a: NodeId, b: NodeId, budget: &Budget) -> Result<(), Halt> {
        let mut pending = vec![(a, b)];
        let mut gained = Vec::new();
        while let Some((a, b)) = pending.pop() {
            let (a, b) = (self.leader(a), self.leader(b));
            let (kept, dropped) = (a.min(b), a.max(b));
            if kept == dropped {
                continue;
            }
            for &edge in self.edges(dropped) {
                match Edge::follow(self.edges(kept), edge.input) {
                    Some(twin) => pending.push((twin, edge.target)),
                    None => gained.push(edge),
                }
            }
            let (start, end) = self.spans[kept as usize];
            if start == end {
                self.spans[kept as usize] = self.spans[dropped as usize];
            } else if !gained.is_empty() {
                let (moved, count) = (self.edges.len(), (end - start) as usize + gained.len());
                budget.spend(count)?;
                EDGES.admit(moved + count)?;
                if moved + count > self.edges.capacity() {
                    // Doubling the edges of the largest trees would not fit.
                    self.edges.reserve_exact(count + moved / 4);
                }
                self.edges.extend_from_within(start as usize..end as usize);
                self.edges.extend_from_slice(&gained);
                self.edges[moved..].sort_by_key(|edge| edge.input);
                self.spans[kept as usize] = (moved as u32, self.edges.len() as u32);
            }
            self.leaders[dropped as usize].set(kept);
            budget.spend(4 + gained.len())?;
            gained.clear();
        }
        Ok(())
    }
}

impl Graph for Tree {
    #[inline]
    fn edges(&self, node: NodeId) -> &[Edge] {
        let (start, end) = self.spans[self.leader(node) as usize];
        &self.edges[start as usize..end as usize]
    }
}

/// A tree in which only nodes with the same specification state have been merged.
pub struct Folded {
    pub tree: Tree,
    states: Vec<State>,
}

impl Folded {
    pub fn new(tests: &Words, specification: &Mealy, budget: &Budget) -> Result<Folded, Halt> {
        let tree = Tree::unfold(tests, budget)?;
        Ok(Folded { states: tree.states(specification), tree })
    }

    #[inline]
    pub fn class(&self, node: NodeId) -> Class {
        Class { node: self.tree.leader(node), state: self.states[node as usize] }
    }
}
