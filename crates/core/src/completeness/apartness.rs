//! Two tested words are *apart* when some suffix is tested after both, and the specification
//! answers it differently. No machine that passes takes them to one state.

use rustc_hash::FxHashSet;

use crate::machine::Mealy;
use crate::solve::Limit;
use crate::words::{Edge, NodeId, Words};
use crate::{Idx, Input, Output, State};

pub const CLASSES: Limit = Limit { counts: "classes of tested words", most: 25_000_000 };

/// What is tested after a word, and the specification state that the word reaches. Words of one
/// class are apart from the same words, but an implementation may still tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Class {
    pub node: NodeId,
    pub state: State,
}

/// Tested inputs, as a graph that may be shared or folded.
pub trait Graph {
    fn edges(&self, node: NodeId) -> &[Edge];

    #[inline]
    fn is_leaf(&self, node: NodeId) -> bool {
        self.edges(node).is_empty()
    }
}

impl Graph for Words {
    #[inline]
    fn edges(&self, node: NodeId) -> &[Edge] {
        Words::edges(self, node)
    }

    #[inline]
    fn is_leaf(&self, node: NodeId) -> bool {
        node <= Words::LEAF
    }
}

/// Tests, with the answers that the specification expects.
pub struct Observed<'a, G = Words> {
    pub graph: &'a G,
    pub specification: &'a Mealy,
}

impl<G> Clone for Observed<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for Observed<'_, G> {}

impl<'a, G: Graph> Observed<'a, G> {
    #[inline]
    pub fn arcs(self, from: Class) -> impl ExactSizeIterator<Item = (Input, Output, Class)> + 'a {
        let row = self.specification.row(from.state);
        self.graph.edges(from.node).iter().map(move |edge| {
            let step = row[edge.input];
            (edge.input, step.output, Class { node: edge.target, state: step.target })
        })
    }

    #[inline]
    pub fn arc(self, from: Class, input: Input) -> Option<(Output, Class)> {
        let node = Edge::follow(self.graph.edges(from.node), input)?;
        let step = self.specification.step(from.state, input);
        Some((step.output, Class { node, state: step.target }))
    }

    pub fn follow(self, from: Class, word: &[Input]) -> Option<Class> {
        word.iter().try_fold(from, |class, &input| Some(self.arc(class, input)?.1))
    }
}

impl Observed<'_> {
    pub fn root(self) -> Class {
        Class { node: self.graph.root(), state: self.specification.initial }
    }
}

/// A set of classes. Most nodes meet one state only, which spares the hashing.
#[derive(Default)]
pub struct Classes {
    first_states: Vec<State>,
    others: FxHashSet<Class>,
    count: usize,
}

impl Classes {
    /// Tells whether the class is new.
    #[inline]
    pub fn insert(&mut self, class: Class) -> Result<bool, Limit> {
        if class.node as usize >= self.first_states.len() {
            self.first_states.resize(class.node as usize + 1, State::NONE);
        }
        let first = &mut self.first_states[class.node as usize];
        if *first == State::NONE {
            *first = class.state;
        } else if *first == class.state || !self.others.insert(class) {
            return Ok(false);
        }
        self.count += 1;
        CLASSES.admit(self.count).map(|()| true)
    }
}
