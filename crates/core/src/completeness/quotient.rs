//! A folded tree as a table in which any node can be merged with a state, and that can be undone.

use std::collections::VecDeque;

use super::apartness::Graph;
use super::tree::Folded;
use crate::machine::{Mealy, Step};
use crate::solve::{Budget, Halt, Limit};
use crate::words::NodeId;
use crate::{Idx, Input, NONE, State};

pub const ENTRIES: Limit =
    Limit { counts: "entries in the tables of a case analysis", most: 20_000_000 };

/// Its first nodes are the states, which are pairwise apart. Merged nodes are known by the least.
pub struct Quotient {
    table: Mealy,
    states: usize,
    leaders: Vec<NodeId>,
    trail: Vec<Undo>,
    pending: VecDeque<[NodeId; 2]>,
}

enum Undo {
    Merge(NodeId),
    Step(NodeId, Input),
}

impl Quotient {
    /// `homes` has the leading node of each state.
    pub fn new(
        folded: &Folded,
        specification: &Mealy,
        homes: &[NodeId],
        budget: &Budget,
    ) -> Result<Quotient, Halt> {
        budget.spend(folded.tree.size() / 8)?;
        let (mut nodes, mut numbers) = (homes.to_vec(), vec![NONE; folded.tree.size()]);
        (0..).zip(homes).for_each(|(state, &node)| numbers[node as usize] = state);
        let mut table = Mealy::new(0, specification.input_count());
        while let Some(&node) = nodes.get(table.state_count()) {
            budget.spend(8 + table.input_count())?;
            ENTRIES.admit(nodes.len() * table.input_count())?;
            let source = table.add_state();
            for edge in folded.tree.edges(node) {
                let child = folded.tree.leader(edge.target);
                if numbers[child as usize] == NONE {
                    numbers[child as usize] = nodes.len() as NodeId;
                    nodes.push(child);
                }
                let usual = specification.step(folded.class(node).state, edge.input);
                table.set(
                    source,
                    edge.input,
                    Step { target: State(numbers[child as usize]), ..usual },
                );
            }
        }
        let leaders = NodeId::range(table.state_count()).collect();
        Ok(Quotient {
            table,
            states: homes.len(),
            leaders,
            trail: Vec::new(),
            pending: VecDeque::new(),
        })
    }

    pub fn is_state(&self, node: NodeId) -> bool {
        (node as usize) < self.states
    }

    fn leader(&self, mut node: NodeId) -> NodeId {
        while self.leaders[node as usize] != node {
            node = self.leaders[node as usize];
        }
        node
    }

    pub fn target(&self, state: State, input: Input) -> Option<NodeId> {
        let step = self.table.step(state, input);
        step.is_defined().then(|| self.leader(step.target.0))
    }

    /// Merges them and their successors. Tells whether the outputs agree; if not, it must be undone.
    pub fn merge(&mut self, node: NodeId, state: State, budget: &Budget) -> Result<bool, Halt> {
        self.pending.clear();
        self.pending.push_back([node, state.0]);
        while let Some(pair) = self.pending.pop_front() {
            let [a, b] = pair.map(|node| self.leader(node));
            let (kept, dropped) = (a.min(b), a.max(b));
            if kept == dropped {
                continue;
            } else if self.is_state(dropped) {
                return Ok(false);
            }
            budget.spend(4 + self.table.input_count() / 4)?;
            self.leaders[dropped as usize] = kept;
            self.trail.push(Undo::Merge(dropped));
            for input in self.table.inputs() {
                let step = self.table.step(State(dropped), input);
                if !step.is_defined() {
                    continue;
                }
                let twin = self.table.step(State(kept), input);
                if !twin.is_defined() {
                    self.table.set(State(kept), input, step);
                    self.trail.push(Undo::Step(kept, input));
                } else if twin.output != step.output {
                    return Ok(false);
                } else {
                    self.pending.push_back([twin.target.0, step.target.0]);
                }
            }
        }
        Ok(true)
    }

    /// A point to come back to.
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for undo in self.trail.drain(mark..) {
            match undo {
                Undo::Merge(node) => self.leaders[node as usize] = node,
                Undo::Step(node, input) => _ = self.table.set(State(node), input, Step::UNDEFINED),
            }
        }
    }

    /// Once every tested transition leads to a state. The others are as specified.
    pub fn machine(&self, specification: &Mealy) -> Mealy {
        let mut machine = specification.clone();
        for (state, input, _) in specification.transitions() {
            if let Some(target) = self.target(state, input) {
                machine.set(
                    state,
                    input,
                    Step { target: State(target), ..self.table.step(state, input) },
                );
            }
        }
        machine
    }
}
