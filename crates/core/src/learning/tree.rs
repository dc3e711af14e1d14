//! The observation tree: all that the system has answered, as a testing tree with outputs.

use super::Observation;
use crate::machine::Mealy;
use crate::solve::Limit;
use crate::testing::{Arc, ROOT, TestingTree};
use crate::words::{Builder, Edge, NodeId, Words};
use crate::{Idx, Input, NONE, Output, State, Word};

/// Nothing is ever merged in it, and parents are numbered before their children.
pub struct ObservationTree {
    pub nodes: TestingTree<Entry, Output>,
}

/// The arc into a node.
#[derive(Clone, Copy)]
pub struct Entry {
    pub parent: NodeId,
    pub input: Input,
    pub output: Output,
}

/// Two observations of one word that differ in their last output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contradiction {
    pub earlier: Observation,
    pub later: Observation,
    /// When the word was asked again: how often it was answered as earlier, as later, and otherwise.
    pub repeats: [usize; 3],
}

impl Default for ObservationTree {
    fn default() -> Self {
        let mut nodes = TestingTree::default();
        nodes.add(Entry { parent: NONE, input: Input::NONE, output: Output::NONE });
        ObservationTree { nodes }
    }
}

impl ObservationTree {
    pub fn size(&self) -> usize {
        self.nodes.node_count()
    }

    #[inline]
    pub fn arc(&self, node: NodeId, input: Input) -> Option<Arc<Output>> {
        self.nodes.arc(node, input)
    }

    pub fn follow(&self, node: NodeId, word: &[Input]) -> Option<NodeId> {
        self.nodes.follow(node, word)
    }

    /// Notes an answer, and gives the node after it.
    #[inline]
    pub fn observe(
        &mut self,
        parent: NodeId,
        input: Input,
        output: Output,
    ) -> Result<NodeId, Box<Contradiction>> {
        match self.arc(parent, input) {
            Some(arc) if arc.output == output => Ok(arc.target),
            Some(arc) => {
                let (earlier, mut later) = (self.observation(arc.target), self.observation(parent));
                later.push((input, output));
                Err(Box::new(Contradiction { earlier, later, repeats: [0; 3] }))
            }
            None => {
                let target = self.nodes.add(Entry { parent, input, output });
                self.nodes.link(parent, Arc { input, output, target });
                Ok(target)
            }
        }
    }

    /// The same for a whole observation.
    pub fn insert(
        &mut self,
        observation: impl IntoIterator<Item = (Input, Output)>,
    ) -> Result<NodeId, Box<Contradiction>> {
        let mut steps = observation.into_iter();
        steps.try_fold(ROOT, |node, (input, output)| self.observe(node, input, output))
    }

    /// The arcs from `node` up to the root.
    fn ascend(&self, node: NodeId) -> impl Iterator<Item = Entry> {
        let above = |entry: &Entry| entry.parent.some().map(|parent| self.nodes[parent]);
        std::iter::successors(Some(self.nodes[node]), above)
            .take_while(|entry| entry.parent != NONE)
    }

    pub fn word(&self, node: NodeId) -> Word {
        let mut word = Word::from_iter(self.ascend(node).map(|entry| entry.input));
        word.reverse();
        word
    }

    pub fn observation(&self, node: NodeId) -> Observation {
        let mut steps = Vec::from_iter(self.ascend(node).map(|entry| (entry.input, entry.output)));
        steps.reverse();
        steps
    }

    /// Each node but the root, parents first.
    pub fn entries(&self) -> impl Iterator<Item = (NodeId, Entry)> {
        NodeId::range(self.size()).skip(1).map(|node| (node, self.nodes[node]))
    }

    /// The nodes whose output is the first on their path that `model` gets wrong.
    pub fn conflicts(&self, model: &Mealy) -> Vec<NodeId> {
        let (mut states, mut conflicts) = (Vec::with_capacity(self.size()), Vec::new());
        states.push(model.initial);
        for (node, Entry { parent, input, output }) in self.entries() {
            let step = states[parent.index()].some().map(|state| model.step(state, input));
            states.push(match step {
                Some(step) if step.output == output => step.target,
                Some(step) if step.is_defined() => {
                    conflicts.push(node);
                    State::NONE
                }
                _ => State::NONE,
            });
        }
        conflicts
    }

    /// The maximal observed words.
    pub fn words(&self) -> Result<Words, Limit> {
        let (mut builder, mut shared) = (Builder::default(), vec![Words::LEAF; self.size()]);
        for node in NodeId::range(self.size()).rev() {
            let arcs = self.nodes.arcs(node);
            let edge =
                |arc: &Arc<Output>| Edge { input: arc.input, target: shared[arc.target.index()] };
            if !arcs.is_empty() {
                shared[node.index()] = builder.node(false, arcs.iter().map(edge))?;
            }
        }
        Ok(builder.finish(shared[ROOT.index()]))
    }
}
