//! Two tested words are *apart* when some suffix is tested after both, and the specification
//! answers it differently. No machine that passes takes them to one state.

use rustc_hash::FxHashSet;

use crate::solve::{Budget, Halt};
use crate::theory::machine::Mealy;
use crate::theory::words::{Edge, NodeId, Words};
use crate::theory::{Input, Output, State};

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
}

impl Graph for Words {
    #[inline]
    fn edges(&self, node: NodeId) -> &[Edge] {
        Words::edges(self, node)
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
            let step = row[edge.input as usize];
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

/// A breadth-first walk over pairs, kept between calls so that it allocates nothing.
pub struct Walker<T> {
    queue: Vec<T>,
    seen: FxHashSet<T>,
}

impl<T> Default for Walker<T> {
    fn default() -> Self {
        Walker { queue: Vec::new(), seen: FxHashSet::default() }
    }
}

impl<T: Copy + Eq + std::hash::Hash> Walker<T> {
    /// Most walks end within this many entries, and are quicker without looking for repeats.
    const UNCHECKED: usize = 48;

    fn start(&mut self, first: T) {
        self.queue.clear();
        self.queue.push(first);
        if !self.seen.is_empty() {
            self.seen = FxHashSet::default();
        }
    }

    #[inline]
    fn visit(&mut self, entry: T) {
        if self.queue.len() < Self::UNCHECKED || self.seen.insert(entry) {
            self.queue.push(entry);
        }
    }
}

impl Walker<(Class, Class)> {
    pub fn apart<G: Graph>(
        &mut self,
        observed: Observed<G>,
        a: Class,
        b: Class,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        self.start((a, b));
        let mut next = 0;
        while let Some(&(a, b)) = self.queue.get(next) {
            next += 1;
            let degrees = [a, b].map(|class| observed.graph.edges(class.node).len());
            let (few, many) = if degrees[0] <= degrees[1] { (a, b) } else { (b, a) };
            budget.spend(2 + degrees[0].min(degrees[1]))?;
            for (input, output, child) in observed.arcs(few) {
                match observed.arc(many, input) {
                    Some((other, _)) if other != output => return Ok(true),
                    Some((_, other)) if other.state != child.state => self.visit((child, other)),
                    _ => {}
                }
            }
        }
        Ok(false)
    }
}

impl Walker<(Class, State)> {
    /// Whether `machine`, from `state`, gives the expected answer to all that is tested after `class`.
    pub fn passes(
        &mut self,
        observed: Observed,
        class: Class,
        machine: &Mealy,
        state: State,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        self.start((class, state));
        let mut next = 0;
        while let Some(&(class, state)) = self.queue.get(next) {
            next += 1;
            budget.spend(2 + 2 * observed.graph.edges(class.node).len())?;
            for (input, expected, child) in observed.arcs(class) {
                let step = machine.step(state, input);
                if step.output != expected {
                    return Ok(false);
                } else if child.node != Words::LEAF {
                    self.visit((child, step.target));
                }
            }
        }
        Ok(true)
    }
}
