//! A shortest separating word for every pair of states.

use std::collections::VecDeque;

use super::Obstacle;
use super::splitting::{Gap, SplittingTree};
use crate::solve::{Budget, Halt, Limit};
use crate::theory::machine::{Incoming, Mealy, Step};
use crate::theory::words::{Builder, NodeId, Operation, Words};
use crate::theory::{Input, State, Word};

const PAIRS: Limit =
    Limit { counts: "pairs of states in a partial specification", most: 100_000_000 };

/// The words live in a [`Builder`]. Every suffix of a separator is itself one, which keeps the
/// graph of a suite small: what a word contributes further down is there already.
pub struct Separators {
    /// In a total machine, an order in which the states that are hardest to tell apart are neighbours.
    position_of: Vec<usize>,
    index: Index,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Separator {
    pub length: u32,
    pub word: NodeId,
}

enum Index {
    /// A pair has the separator of the outermost block that splits between their positions.
    /// `[level][i]` is the outermost among the `2^level` gaps from position `i` on.
    Gaps(Vec<Vec<Gap>>),
    /// In a partial machine no word need be defined on a whole block, so each pair has its own.
    Pairs(Vec<Separator>),
}

impl Separators {
    pub fn new(machine: &Mealy, builder: &mut Builder, budget: &Budget) -> Result<Self, Obstacle> {
        if !machine.is_total() {
            return Self::pairwise(machine, builder, budget);
        }
        let tree = SplittingTree::grow(machine, builder, budget)?;
        let mut levels = vec![tree.gaps()];
        for level in 0..machine.state_count().ilog2() as usize {
            let halves = levels[level].iter().zip(levels[level].iter().skip(1 << level));
            levels.push(halves.map(|(&left, &right)| outer(left, right)).collect());
        }
        Ok(Separators { position_of: tree.position_of, index: Index::Gaps(levels) })
    }

    /// The separator of two different states.
    #[inline]
    pub fn between(&self, a: State, b: State) -> Separator {
        match &self.index {
            Index::Pairs(separators) => separators[slot(a, b)],
            Index::Gaps(levels) => {
                let (a, b) = (self.position(a), self.position(b));
                let level = a.abs_diff(b).ilog2() as usize;
                outer(levels[level][a.min(b)], levels[level][a.max(b) - (1 << level)]).1
            }
        }
    }

    #[inline]
    pub fn position(&self, state: State) -> usize {
        self.position_of[state as usize]
    }

    /// The maximal words among all separators.
    pub fn characterizing_set(
        &self,
        builder: &mut Builder,
        budget: &Budget,
    ) -> Result<NodeId, Halt> {
        let identifiers = self.all_identifiers(builder, budget)?;
        Ok(overlay_nodes(builder, identifiers)?)
    }

    /// For each state, the maximal words among its separators.
    pub fn all_identifiers(
        &self,
        builder: &mut Builder,
        budget: &Budget,
    ) -> Result<Vec<NodeId>, Halt> {
        let states = Vec::from_iter(0..self.position_of.len() as State);
        let mut identifiers = self.identifiers(&states, Words::LEAF, builder, budget)?;
        identifiers.sort_unstable();
        Ok(identifiers.into_iter().map(|(_, identifier)| identifier).collect())
    }

    /// Each of `states` with `common` and its separators from the others among them.
    pub fn identifiers(
        &self,
        states: &[State],
        common: NodeId,
        builder: &mut Builder,
        budget: &Budget,
    ) -> Result<Vec<(State, NodeId)>, Halt> {
        let mut identifiers = Vec::new();
        if let Index::Pairs(_) = self.index {
            for &state in states {
                budget.spend(4 * states.len())?;
                let others = states.iter().filter(|&&other| other != state);
                let words = others.map(|&other| self.between(state, other).word);
                identifiers.push((state, overlay_nodes(builder, words.chain([common]))?));
            }
            return Ok(identifiers);
        }
        let mut row = states.to_vec();
        row.sort_unstable_by_key(|&state| self.position(state));
        let mut blocks = vec![(&row[..], common)];
        while let Some((block, above)) = blocks.pop() {
            budget.spend(block.len())?;
            if let [first, .., last] = *block {
                let separator = self.between(first, last);
                let above = builder.combine(Operation::Overlay, above, separator.word)?;
                blocks.extend(
                    block
                        .chunk_by(|&a, &b| self.between(a, b) != separator)
                        .map(|part| (part, above)),
                );
            } else {
                identifiers.push((block[0], above));
            }
        }
        Ok(identifiers)
    }

    fn pairwise(machine: &Mealy, builder: &mut Builder, budget: &Budget) -> Result<Self, Obstacle> {
        let pairs = || machine.states().flat_map(|high| (0..high).map(move |low| (low, high)));
        let count = slot(0, machine.state_count() as State);
        PAIRS.admit(count)?;
        let mut separators = vec![Separator::MISSING; count];
        let mut queue = VecDeque::new();
        for (a, b) in pairs() {
            budget.spend(machine.input_count())?;
            let differs = |(input, step): &(Input, Step)| {
                let other = machine.step(b, *input);
                other.is_defined() && other.output != step.output
            };
            if let Some((input, _)) = machine.moves(a).find(differs) {
                let word = builder.prepend(&[input], Words::LEAF)?;
                separators[slot(a, b)] = Separator { length: 1, word };
                queue.push_back((a, b));
            }
        }
        let incoming = Incoming::of(machine);
        while let Some((a, b)) = queue.pop_front() {
            budget.spend(incoming.to(a).len() * incoming.to(b).len())?;
            let rest = separators[slot(a, b)];
            for &(input, from_a) in incoming.to(a) {
                for &(_, from_b) in incoming.to(b).iter().filter(|arrival| arrival.0 == input) {
                    let separator = &mut separators[slot(from_a, from_b)];
                    if *separator == Separator::MISSING {
                        let word = builder.prepend(&[input], rest.word)?;
                        *separator = Separator { length: rest.length + 1, word };
                        queue.push_back((from_a, from_b));
                    }
                }
            }
        }
        match pairs().find(|&(a, b)| separators[slot(a, b)] == Separator::MISSING) {
            Some((a, b)) => Err(Obstacle::Inseparable(a, b)),
            None => Ok(Separators {
                position_of: (0..machine.state_count()).collect(),
                index: Index::Pairs(separators),
            }),
        }
    }
}

/// Words that together tell a state from others.
pub type Identifier = Vec<Word>;

/// A minimal machine with its shortest separators.
pub struct Specification<'m> {
    pub machine: &'m Mealy,
    pub separators: Separators,
    words: Builder,
}

impl<'m> Specification<'m> {
    pub fn new(machine: &'m Mealy, budget: &Budget) -> Result<Self, Obstacle> {
        let mut words = Builder::default();
        let separators = Separators::new(machine, &mut words, budget)?;
        Ok(Specification { machine, separators, words })
    }

    #[inline]
    pub fn distance(&self, a: State, b: State) -> u32 {
        self.separators.between(a, b).length
    }

    pub fn separator(&self, a: State, b: State) -> impl Iterator<Item = Input> {
        let first = |node| self.words.graph().edges(node).first();
        let start = first(self.separators.between(a, b).word);
        std::iter::successors(start, move |edge| first(edge.target)).map(|edge| edge.input)
    }

    /// Harmonised identifiers made of shortest separators.
    pub fn shortest_identifiers(&self, budget: &Budget) -> Result<Vec<Identifier>, Halt> {
        let mut builder = Builder::scratch(self.words.graph());
        let nodes = self.separators.all_identifiers(&mut builder, budget)?;
        let listed = |node| {
            budget.spend(node as usize / 16)?;
            Ok(builder.finish(node).iter().filter(|word| !word.is_empty()).collect())
        };
        nodes.into_iter().map(listed).collect()
    }
}

impl Separator {
    pub const MISSING: Separator = Separator { length: 0, word: Words::EMPTY };
}

#[inline]
fn outer(left: Gap, right: Gap) -> Gap {
    if left.0 <= right.0 { left } else { right }
}

fn slot(a: State, b: State) -> usize {
    let (low, high) = (a.min(b) as usize, a.max(b) as usize);
    high * high.saturating_sub(1) / 2 + low
}

/// The length of the shortest prefix of `word` that both states define and answer differently.
#[inline]
pub fn separating_prefix(
    machine: &Mealy,
    mut a: State,
    mut b: State,
    word: &[Input],
) -> Option<usize> {
    for (length, &input) in (1..).zip(word) {
        let (left, right) = (machine.step(a, input), machine.step(b, input));
        if !left.is_defined() || !right.is_defined() || left == right {
            return None;
        }
        if left.output != right.output {
            return Some(length);
        }
        (a, b) = (left.target, right.target);
    }
    None
}

/// The maximal words of `words`, as a node.
pub fn overlay<W: AsRef<[Input]>>(
    builder: &mut Builder,
    words: impl IntoIterator<Item = W>,
) -> Result<NodeId, Limit> {
    let nodes = words.into_iter().map(|word| builder.prepend(word.as_ref(), Words::LEAF));
    let nodes = nodes.collect::<Result<Vec<_>, _>>()?;
    overlay_nodes(builder, nodes)
}

pub fn overlay_nodes(
    builder: &mut Builder,
    nodes: impl IntoIterator<Item = NodeId>,
) -> Result<NodeId, Limit> {
    nodes
        .into_iter()
        .try_fold(Words::LEAF, |all, node| builder.combine(Operation::Overlay, all, node))
}
