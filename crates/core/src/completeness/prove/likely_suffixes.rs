//! Where to look first for what tells a word apart, when very much is tested after it.
//!
//! A method that follows a word with every input, and then with every input again, ends with the
//! few suffixes that identify the state reached. Those are likely tested after the word itself too.
//! Without this, the HSI suite of a model with 3,410 states and 78 inputs takes over thirty times as
//! long to prove.

use fixedbitset::FixedBitSet;

use crate::NONE;
use crate::solve::{Budget, Halt};
use crate::testing::{ApartnessIndex, Class, ClassSet, Expected, Observations};
use crate::words::{Builder, NodeId, Operation};

/// A subtree up to this size is searched whole.
const SMALL_TREE: u64 = 256;

/// A copy of the suite's graph, in which parts of classes can be made.
pub struct LikelySuffixes<'a> {
    expected: Expected<'a>,
    builder: Builder,
    sizes: Vec<u64>,
    /// For each state, the first class after which not every input is tested, once looked for.
    endings: Option<Vec<NodeId>>,
}

impl<'a> LikelySuffixes<'a> {
    pub fn new(expected: Expected<'a>, budget: &Budget) -> Result<Self, Halt> {
        budget.spend(expected.graph.edge_count())?;
        Ok(LikelySuffixes {
            expected,
            builder: Builder::scratch(expected.graph),
            sizes: expected.graph.tree_sizes(),
            endings: None,
        })
    }

    /// It has the suite's classes, and the parts made.
    pub fn expected(&self) -> Expected<'_> {
        Expected { graph: self.builder.graph(), ..self.expected }
    }

    /// What is tested after both nodes.
    pub fn shared(&mut self, a: NodeId, b: NodeId, budget: &Budget) -> Result<NodeId, Halt> {
        let before = self.builder.work();
        let shared = self.builder.combine(Operation::CommonPrefixes, a, b)?;
        budget.spend(1 + 4 * (self.builder.work() - before))?;
        Ok(shared)
    }

    /// Removes from `candidates` the references that a small part of `class` is apart from.
    pub fn remove_some_apart(
        &mut self,
        index: &mut ApartnessIndex,
        class: Class,
        candidates: &mut FixedBitSet,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let edges = self.builder.graph().edges(class.node);
        let size = edges
            .iter()
            .map(|edge| self.sizes.get(edge.target as usize).unwrap_or(&SMALL_TREE))
            .fold(0, |sum: u64, size| sum.saturating_add(*size));
        if size <= SMALL_TREE
            || edges.len() < self.expected.specification.moves(class.state).count()
        {
            return Ok(());
        }
        if self.endings.is_none() {
            self.endings = Some(self.find_endings(budget)?);
        }
        if let Some(ending) =
            self.endings.as_ref().map(|endings| endings[class.state]).filter(|&node| node != NONE)
        {
            let part = Class { node: self.shared(class.node, ending, budget)?, ..class };
            index.remove_some_apart(self.expected(), part, candidates, budget)?;
        }
        Ok(())
    }

    fn find_endings(&self, budget: &Budget) -> Result<Vec<NodeId>, Halt> {
        let Expected { specification, .. } = self.expected;
        let mut endings = vec![NONE; specification.state_count()];
        let (mut queue, mut seen) = (vec![self.expected.root()], ClassSet::default());
        let (mut next, mut missing) = (0, endings.len());
        while let Some(&class) = queue.get(next).filter(|_| missing > 0) {
            next += 1;
            let arcs = self.expected.arcs(class);
            budget.spend(2 + 3 * arcs.len())?;
            if arcs.len() == specification.moves(class.state).count() {
                for (_, _, child) in arcs {
                    queue.extend(seen.insert(child)?.then_some(child));
                }
            } else if endings[class.state] == NONE {
                endings[class.state] = class.node;
                missing -= 1;
            }
        }
        Ok(endings)
    }
}
