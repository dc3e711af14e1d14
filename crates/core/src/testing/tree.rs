//! The prefix tree of a suite, whose nodes can be merged.
//!
//! Merging two nodes merges their successors by the same words too, so the tree becomes a graph
//! that may have cycles. This is the *fold* of Oncina and García's state merging, "Inferring
//! Regular Languages in Polynomial Updated Time" (1992), over a union-find.
//!
//! Merging on the shared graph of [`Words`] would be unsound: two words with the same tests after
//! them may still reach different states of an implementation.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use super::Class;
use crate::graph::UnionFind;
use crate::machine::Mealy;
use crate::solve::{Budget, Halt, Limit};
use crate::words::{NodeId, Words};
use crate::{Idx, Input, State};

const NODES: Limit = Limit { counts: "nodes in the prefix tree of a suite", most: 30_000_000 };
const ARCS: Limit = Limit { counts: "edges in the prefix tree of a suite", most: 100_000_000 };

/// The node of the empty word, in a tree that was unfolded from a set of words.
pub const ROOT: NodeId = 0;

/// Nodes carry a `T`, and arcs an `O`. Where a specification gives the outputs, the nodes carry
/// its states and the arcs nothing. Where outputs were observed, the arcs carry those.
///
/// A set of merged nodes is known by its least member, the *leader*. Any member may be passed
/// where a node is asked for.
#[derive(Clone)]
pub struct TestingTree<T = State, O = ()> {
    nodes: Vec<(Arcs<O>, T)>,
    leaders: UnionFind,
    /// Until then, no look at `leaders` is needed.
    has_merged: bool,
    /// The arcs of the nodes that have several, in blocks whose sizes are powers of two.
    arcs: Vec<Arc<O>>,
    /// The starts of the blocks that were outgrown, by the logarithm of their size.
    spare_blocks: Vec<Vec<u32>>,
    /// What has changed since the first checkpoint, if there is one.
    trail: Option<Vec<Change>>,
    /// The pairs that a merge has yet to fold, kept so that a merge allocates nothing.
    pending: VecDeque<[NodeId; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arc<O = ()> {
    pub input: Input,
    pub output: O,
    /// It may since have been merged into another node.
    pub target: NodeId,
}

/// Most nodes lie on a chain, and keep their one arc in place.
#[derive(Clone, Copy)]
enum Arcs<O> {
    None,
    One(Arc<O>),
    Block { start: u32, count: u32, log_size: u8 },
}

#[derive(Clone, Copy)]
enum Change {
    Merged(NodeId),
    Linked(NodeId, Input),
}

/// A point that [`TestingTree::undo`] can go back to.
#[derive(Clone, Copy)]
pub struct Checkpoint(usize);

impl<T, O> Default for TestingTree<T, O> {
    fn default() -> Self {
        TestingTree {
            nodes: Vec::new(),
            leaders: UnionFind::default(),
            has_merged: false,
            arcs: Vec::new(),
            spare_blocks: Vec::new(),
            trail: None,
            pending: VecDeque::new(),
        }
    }
}

impl<T, O: Copy + Eq> TestingTree<T, O> {
    /// The number of nodes, merged or not.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The nodes that stand for themselves, in order.
    pub fn leaders(&self) -> impl Iterator<Item = NodeId> {
        NodeId::range(self.node_count()).filter(|&node| self.leader(node) == node)
    }

    #[inline(always)]
    pub fn leader(&self, node: NodeId) -> NodeId {
        if !self.has_merged || self.leaders.is_root(node) {
            return node;
        }
        // A shortened path could skip a merge that is later undone.
        if self.trail.is_some() { self.leaders.root(node) } else { self.leaders.find(node) }
    }

    /// In the order of their inputs.
    #[inline(always)]
    pub fn arcs(&self, node: NodeId) -> &[Arc<O>] {
        self.own_arcs(self.leader(node))
    }

    #[inline(always)]
    pub fn arc(&self, node: NodeId, input: Input) -> Option<Arc<O>> {
        let arcs = self.arcs(node);
        position(arcs, input).ok().map(|at| arcs[at])
    }

    /// The leader of the node that `input` leads to.
    #[inline(always)]
    pub fn child(&self, node: NodeId, input: Input) -> Option<NodeId> {
        self.arc(node, input).map(|arc| self.leader(arc.target))
    }

    pub fn follow(&self, node: NodeId, word: &[Input]) -> Option<NodeId> {
        word.iter().try_fold(self.leader(node), |node, &input| self.child(node, input))
    }

    /// Fails if this many more nodes would outgrow the tree's share of memory.
    pub fn make_room(&self, nodes: usize) -> Result<(), Limit> {
        NODES.admit(self.nodes.len().saturating_add(nodes))?;
        ARCS.admit(self.arcs.len())
    }

    /// Adds a node without arcs.
    #[inline]
    pub fn add(&mut self, value: T) -> NodeId {
        self.nodes.push((Arcs::None, value));
        self.leaders.grow(self.nodes.len());
        NodeId::new(self.nodes.len() - 1)
    }

    /// Adds an arc for an input that has none. It may lead to any node.
    #[inline]
    pub fn link(&mut self, node: NodeId, arc: Arc<O>) {
        let node = self.leader(node);
        debug_assert!(self.arc(node, arc.input).is_none(), "an input has one arc");
        if let Some(trail) = &mut self.trail {
            trail.push(Change::Linked(node, arc.input));
        }
        let (start, count, log_size) = match self.nodes[node.index()].0 {
            Arcs::None => return self.nodes[node.index()].0 = Arcs::One(arc),
            Arcs::One(only) => (self.allocate(1, only), 1, 1),
            Arcs::Block { start, count, log_size } if count == 1 << log_size => {
                let larger = self.allocate(log_size + 1, arc);
                self.arcs.copy_within(start.index()..(start + count).index(), larger.index());
                self.spare_blocks[usize::from(log_size)].push(start);
                (larger, count, log_size + 1)
            }
            Arcs::Block { start, count, log_size } => (start, count, log_size),
        };
        let block = &mut self.arcs[start.index()..=(start + count).index()];
        let at = block[..count.index()].partition_point(|other| other.input < arc.input);
        block.copy_within(at..count.index(), at + 1);
        block[at] = arc;
        self.nodes[node.index()].0 = Arcs::Block { start, count: count + 1, log_size };
    }

    /// Removes a leader's arc for `input`, if it has one. This is not undone.
    pub fn unlink(&mut self, node: NodeId, input: Input) {
        let Ok(at) = position(self.own_arcs(node), input) else { return };
        match &mut self.nodes[node.index()].0 {
            Arcs::Block { start, count, .. } => {
                self.arcs[start.index()..][..count.index()].copy_within(at + 1.., at);
                *count -= 1;
            }
            only => *only = Arcs::None,
        }
    }

    /// Merges two nodes, and with them their successors by the same words. Tells whether all
    /// outputs agree. If not, it has stopped halfway, and the caller must undo it.
    pub fn merge(&mut self, a: NodeId, b: NodeId, budget: &Budget) -> Result<bool, Halt> {
        self.merge_if(a, b, budget, |_, _| true)
    }

    /// The same, but `allows(kept, dropped)` hears of each two leaders before they are merged, and
    /// may refuse them as if their outputs differed.
    pub fn merge_if(
        &mut self,
        a: NodeId,
        b: NodeId,
        budget: &Budget,
        mut allows: impl FnMut(NodeId, NodeId) -> bool,
    ) -> Result<bool, Halt> {
        self.pending.clear();
        self.pending.push_back([a, b]);
        while let Some(pair) = self.pending.pop_front() {
            let [a, b] = pair.map(|node| self.leader(node));
            let (kept, dropped) = (a.min(b), a.max(b));
            if kept == dropped {
                continue;
            }
            let count = self.own_arcs(dropped).len();
            budget.spend(4 + count / 2)?;
            ARCS.admit(self.arcs.len())?;
            if !allows(kept, dropped) {
                return Ok(false);
            }
            for at in 0..count {
                let arc = self.own_arcs(dropped)[at];
                match self.arc(kept, arc.input) {
                    None => self.link(kept, arc),
                    Some(twin) if twin.output != arc.output => return Ok(false),
                    Some(twin) => self.pending.push_back([twin.target, arc.target]),
                }
            }
            self.leaders.union(kept, dropped);
            self.has_merged = true;
            if let Some(trail) = &mut self.trail {
                trail.push(Change::Merged(dropped));
            }
        }
        Ok(true)
    }

    /// From the first checkpoint on, the tree records its merges and new arcs.
    pub fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint(self.trail.get_or_insert_default().len())
    }

    /// Takes back the merges and new arcs since the checkpoint. Later checkpoints become void.
    pub fn undo(&mut self, checkpoint: Checkpoint) {
        let mut trail = self.trail.take().expect("a checkpoint was made");
        for change in trail.drain(checkpoint.0..).rev() {
            match change {
                Change::Merged(node) => self.leaders.detach(node),
                Change::Linked(node, input) => self.unlink(node, input),
            }
        }
        self.trail = Some(trail);
    }

    #[inline(always)]
    fn own_arcs(&self, node: NodeId) -> &[Arc<O>] {
        match &self.nodes[node.index()].0 {
            Arcs::None => &[],
            Arcs::One(arc) => std::slice::from_ref(arc),
            Arcs::Block { start, count, .. } => &self.arcs[start.index()..][..count.index()],
        }
    }

    /// The start of an unused block, whose first entry is `first`.
    fn allocate(&mut self, log_size: u8, first: Arc<O>) -> u32 {
        let class = usize::from(log_size);
        if self.spare_blocks.len() <= class {
            self.spare_blocks.resize(class + 1, Vec::new());
        }
        let start = self.spare_blocks[class].pop().unwrap_or_else(|| {
            let start = self.arcs.len();
            self.arcs.resize(start + (1 << log_size), first);
            u32::new(start)
        });
        self.arcs[start.index()] = first;
        start
    }
}

/// A tree whose nodes carry the states of a specification. Only nodes of one state may be merged.
impl TestingTree {
    /// The prefix tree of the tests, numbered breadth first from [`ROOT`].
    pub fn unfold(tests: &Words, specification: &Mealy, budget: &Budget) -> Result<Self, Halt> {
        let (mut tree, size) = (TestingTree::default(), unfolded_size(tests));
        tree.make_room(size)?;
        tree.nodes.reserve_exact(size);
        tree.leaders.grow(size);
        tree.nodes.push((Arcs::None, specification.initial));
        let mut shared_nodes = VecDeque::from([tests.root()]);
        for node in 0..size {
            budget.spend(2)?;
            let edges = shared_nodes.pop_front().map_or(&[][..], |shared| tests.edges(shared));
            let (row, first_child) = (specification.row(tree.nodes[node].1), tree.nodes.len());
            let arc = |at: usize| Arc {
                input: edges[at].input,
                output: (),
                target: NodeId::new(first_child + at),
            };
            tree.nodes[node].0 = match edges.len() {
                0 => continue,
                1 => Arcs::One(arc(0)),
                count => {
                    let log_size = count.next_power_of_two().ilog2() as u8;
                    let start = tree.allocate(log_size, arc(0));
                    (1..count).for_each(|at| tree.arcs[start.index() + at] = arc(at));
                    Arcs::Block { start, count: u32::new(count), log_size }
                }
            };
            tree.nodes.extend(edges.iter().map(|edge| (Arcs::None, row[edge.input].target)));
            shared_nodes.extend(edges.iter().map(|edge| edge.target));
        }
        Ok(tree)
    }

    /// The child for an input that the specification defines, which is added if it is missing.
    #[inline]
    pub fn insert(&mut self, node: NodeId, input: Input, specification: &Mealy) -> NodeId {
        self.child(node, input).unwrap_or_else(|| {
            let target = self.add(specification.step(self[node], input).target);
            self.link(node, Arc { input, output: (), target });
            target
        })
    }

    #[inline]
    pub fn class(&self, node: NodeId) -> Class {
        Class { node: self.leader(node), state: self[node] }
    }
}

/// The nodes that the words would unfold into, up to `usize::MAX`.
pub fn unfolded_size(words: &Words) -> usize {
    usize::try_from(words.tree_sizes()[words.root().index()]).unwrap_or(usize::MAX)
}

/// Where the arc for `input` is, or else where it belongs.
#[inline]
fn position<O>(arcs: &[Arc<O>], input: Input) -> Result<usize, usize> {
    match arcs.get(input.index()) {
        Some(arc) if arc.input == input => Ok(input.index()),
        _ => arcs.binary_search_by_key(&input, |arc| arc.input),
    }
}

/// What the node itself carries, whichever node leads it.
impl<T, O> Index<NodeId> for TestingTree<T, O> {
    type Output = T;

    #[inline]
    fn index(&self, node: NodeId) -> &T {
        &self.nodes[node.index()].1
    }
}

impl<T, O> IndexMut<NodeId> for TestingTree<T, O> {
    #[inline]
    fn index_mut(&mut self, node: NodeId) -> &mut T {
        &mut self.nodes[node.index()].1
    }
}
