//! Tested inputs with their answers, as apartness sees them.

use std::hash::Hash;

use rustc_hash::FxHashSet;

use super::TestingTree;
use crate::machine::Mealy;
use crate::solve::Limit;
use crate::words::{Edge, NodeId, Words};
use crate::{Idx, Input, Output, State};

pub const CLASSES: Limit = Limit { counts: "classes of tested words", most: 25_000_000 };

/// A graph whose arcs are inputs with their answers. It may share nodes and have cycles.
pub trait Observations: Copy {
    type Node: Copy + Eq + Hash;

    /// In the order of their inputs.
    fn arcs(self, from: Self::Node) -> impl ExactSizeIterator<Item = (Input, Output, Self::Node)>;

    fn arc(self, from: Self::Node, input: Input) -> Option<(Output, Self::Node)>;

    /// What a Moore machine shows on arriving at the node.
    #[inline]
    fn shown(self, _node: Self::Node) -> Option<Output> {
        None
    }

    /// Whether two nodes are apart, where that is known without a look at what follows them.
    fn known_apart(self, a: Self::Node, b: Self::Node) -> Option<bool>;

    /// About the most states that the observed machine has. It only steers searches.
    fn state_bound(self) -> usize;

    fn follow(self, from: Self::Node, word: &[Input]) -> Option<Self::Node> {
        word.iter().try_fold(from, |node, &input| Some(self.arc(node, input)?.1))
    }
}

/// A tree that holds the outputs which were observed.
impl<T> Observations for &TestingTree<T, Output> {
    type Node = NodeId;

    fn arcs(self, from: NodeId) -> impl ExactSizeIterator<Item = (Input, Output, NodeId)> {
        TestingTree::arcs(self, from).iter().map(|arc| (arc.input, arc.output, arc.target))
    }

    fn arc(self, from: NodeId, input: Input) -> Option<(Output, NodeId)> {
        TestingTree::arc(self, from, input).map(|arc| (arc.output, arc.target))
    }

    fn known_apart(self, a: NodeId, b: NodeId) -> Option<bool> {
        (self.leader(a) == self.leader(b)).then_some(false)
    }

    fn state_bound(self) -> usize {
        self.node_count()
    }
}

/// Tested inputs without their answers.
pub trait InputGraph {
    /// In the order of their inputs.
    fn edges(&self, node: NodeId) -> impl ExactSizeIterator<Item = Edge>;

    fn target(&self, node: NodeId, input: Input) -> Option<NodeId>;

    #[inline]
    fn is_leaf(&self, node: NodeId) -> bool {
        self.edges(node).len() == 0
    }

    /// Whether some test gets as far as the node.
    #[inline]
    fn is_tested(&self, _node: NodeId) -> bool {
        true
    }
}

impl InputGraph for Words {
    #[inline]
    fn edges(&self, node: NodeId) -> impl ExactSizeIterator<Item = Edge> {
        Words::edges(self, node).iter().copied()
    }

    #[inline]
    fn target(&self, node: NodeId, input: Input) -> Option<NodeId> {
        self.child(node, input)
    }

    #[inline]
    fn is_leaf(&self, node: NodeId) -> bool {
        node <= Words::LEAF
    }

    #[inline]
    fn is_tested(&self, node: NodeId) -> bool {
        node != Words::EMPTY
    }
}

impl<T> InputGraph for TestingTree<T> {
    #[inline]
    fn edges(&self, node: NodeId) -> impl ExactSizeIterator<Item = Edge> {
        self.arcs(node).iter().map(|arc| Edge { input: arc.input, target: arc.target })
    }

    #[inline]
    fn target(&self, node: NodeId, input: Input) -> Option<NodeId> {
        self.arc(node, input).map(|arc| arc.target)
    }
}

/// What is tested after a word, and the specification state that the word reaches. Words of one
/// class are apart from the same words, but an implementation may still tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Class {
    pub node: NodeId,
    pub state: State,
}

/// Tests, with the answers that a specification expects. It must define all of them.
pub struct Expected<'a, G = Words> {
    pub graph: &'a G,
    pub specification: &'a Mealy,
    /// For a Moore machine, the output of each state.
    pub state_outputs: Option<&'a [Output]>,
}

impl<G> Clone for Expected<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for Expected<'_, G> {}

impl<'a, G> Expected<'a, G> {
    pub fn new(graph: &'a G, specification: &'a Mealy) -> Self {
        Expected { graph, specification, state_outputs: None }
    }

    /// The same specification with other tests.
    pub fn on<H>(self, graph: &'a H) -> Expected<'a, H> {
        Expected { graph, specification: self.specification, state_outputs: self.state_outputs }
    }
}

impl Expected<'_> {
    pub fn root(self) -> Class {
        Class { node: self.graph.root(), state: self.specification.initial }
    }
}

impl<G: InputGraph> Observations for Expected<'_, G> {
    type Node = Class;

    #[inline]
    fn arcs(self, from: Class) -> impl ExactSizeIterator<Item = (Input, Output, Class)> {
        let row = self.specification.row(from.state);
        self.graph.edges(from.node).map(move |edge| {
            let step = row[edge.input];
            (edge.input, step.output, Class { node: edge.target, state: step.target })
        })
    }

    // The generators' innermost loop, which the compiler would leave as a call.
    #[inline(always)]
    fn arc(self, from: Class, input: Input) -> Option<(Output, Class)> {
        let node = self.graph.target(from.node, input)?;
        let step = self.specification.step(from.state, input);
        Some((step.output, Class { node, state: step.target }))
    }

    #[inline]
    fn shown(self, class: Class) -> Option<Output> {
        let outputs = self.state_outputs?;
        self.graph.is_tested(class.node).then(|| outputs[class.state])
    }

    #[inline]
    fn known_apart(self, a: Class, b: Class) -> Option<bool> {
        (a.state == b.state).then_some(false)
    }

    fn state_bound(self) -> usize {
        self.specification.state_count()
    }
}

/// A set of classes. Most nodes meet one state only, which spares the hashing.
#[derive(Default)]
pub struct ClassSet {
    first_states: Vec<State>,
    others: FxHashSet<Class>,
    count: usize,
}

impl ClassSet {
    /// Tells whether the class is new.
    #[inline]
    pub fn insert(&mut self, class: Class) -> Result<bool, Limit> {
        if class.node.index() >= self.first_states.len() {
            self.first_states.resize(class.node.index() + 1, State::NONE);
        }
        let first = &mut self.first_states[class.node.index()];
        if *first == State::NONE {
            *first = class.state;
        } else if *first == class.state || !self.others.insert(class) {
            return Ok(false);
        }
        self.count += 1;
        CLASSES.admit(self.count).map(|()| true)
    }
}
