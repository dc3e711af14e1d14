//! Where to look first for what tells a word apart, when very much is tested after it.
//!
//! A method that follows a word with every input, and then with every input again, ends with the
//! few suffixes that identify the state reached. Those are likely tested after the word itself too.

use fixedbitset::FixedBitSet;

use super::apartness::{Class, Classes, Observed};
use super::sieve::Sieve;
use crate::NONE;
use crate::solve::{Budget, Halt};
use crate::words::{Builder, NodeId, Operation};

/// A subtree up to this size is searched whole.
const SMALL_TREE: u64 = 256;

/// A copy of the suite's graph, in which parts of classes can be made.
pub struct Guides<'a> {
    observed: Observed<'a>,
    builder: Builder,
    sizes: Vec<u64>,
    /// For each state, the first class after which not every input is tested, once looked for.
    endings: Option<Vec<NodeId>>,
}

impl<'a> Guides<'a> {
    pub fn new(observed: Observed<'a>, budget: &Budget) -> Result<Self, Halt> {
        budget.spend(observed.graph.edge_count())?;
        Ok(Guides {
            observed,
            builder: Builder::scratch(observed.graph),
            sizes: observed.graph.tree_sizes(),
            endings: None,
        })
    }

    /// It has the suite's classes, and the parts made.
    pub fn observed(&self) -> Observed<'_> {
        Observed { graph: self.builder.graph(), ..self.observed }
    }

    /// What is tested after both nodes.
    pub fn shared(&mut self, a: NodeId, b: NodeId, budget: &Budget) -> Result<NodeId, Halt> {
        let before = self.builder.work();
        let shared = self.builder.combine(Operation::CommonPrefixes, a, b)?;
        budget.spend(1 + 4 * (self.builder.work() - before))?;
        Ok(shared)
    }

    /// Removes from `candidates` the references that a small part of `class` is apart from.
    pub fn sift(
        &mut self,
        sieve: &mut Sieve,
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
            || edges.len() < self.observed.specification.moves(class.state).count()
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
            sieve.sift_roughly(self.observed(), part, candidates, budget)?;
        }
        Ok(())
    }

    fn find_endings(&self, budget: &Budget) -> Result<Vec<NodeId>, Halt> {
        let Observed { specification, .. } = self.observed;
        let mut endings = vec![NONE; specification.state_count()];
        let (mut queue, mut seen) = (vec![self.observed.root()], Classes::default());
        let (mut next, mut missing) = (0, endings.len());
        while let Some(&class) = queue.get(next).filter(|_| missing > 0) {
            next += 1;
            let arcs = self.observed.arcs(class);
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
