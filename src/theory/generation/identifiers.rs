//! Harmonised state identifiers made of shortest separating words.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Obstacle;
use crate::solve::{Budget, Limit};
use crate::theory::machine::{Incoming, Mealy};
use crate::theory::words::{Builder, NodeId, Operation, Words};
use crate::theory::{Input, State};

const PAIRS: Limit =
    Limit { counts: "pairs of states in a partial specification", most: 200_000_000 };

/// Sets of maximal words in a [`Builder`]. Every suffix of a separator is itself one, which keeps
/// the graph of a suite small: what a word contributes further down is there already.
pub struct Identifiers {
    /// Any two of these have a common prefix that tells their states apart.
    pub of_state: Vec<NodeId>,
    /// Their union, a characterising set.
    pub all: NodeId,
}

impl Identifiers {
    pub fn new(
        machine: &Mealy,
        builder: &mut Builder,
        budget: &Budget,
    ) -> Result<Identifiers, Obstacle> {
        let of_state = if machine.is_total() {
            SplittingTree::new(machine).identifiers(builder, budget)?
        } else {
            pairwise(machine, builder, budget)?
        };
        let all = of_state
            .iter()
            .try_fold(Words::LEAF, |all, &own| builder.combine(Operation::Overlay, all, own))?;
        Ok(Identifiers { of_state, all })
    }
}

/// Blocks of states, each split by a shortest word that tells some of its states apart.
struct SplittingTree<'m> {
    machine: &'m Mealy,
    /// The states, arranged so that each block is a range.
    states: Vec<State>,
    position_of: Vec<usize>,
    leaf_of: Vec<usize>,
    blocks: Vec<Block>,
}

struct Block {
    states: Range<usize>,
    parent: usize,
    children: Range<usize>,
    /// The word that splits the block, and its length.
    separator: (NodeId, usize),
    /// The separators of the blocks above.
    identifier: NodeId,
}

impl<'m> SplittingTree<'m> {
    fn new(machine: &'m Mealy) -> Self {
        let count = machine.state_count();
        let root = Block {
            states: 0..count,
            parent: 0,
            children: 0..0,
            separator: (Words::EMPTY, 0),
            identifier: Words::LEAF,
        };
        let states = machine.states().collect();
        SplittingTree {
            machine,
            states,
            position_of: (0..count).collect(),
            leaf_of: vec![0; count],
            blocks: vec![root],
        }
    }

    fn identifiers(
        mut self,
        builder: &mut Builder,
        budget: &Budget,
    ) -> Result<Vec<NodeId>, Obstacle> {
        let mut used = FxHashSet::default();
        let mut open = vec![0];
        for length in 1.. {
            let (mut waiting, known) = (Vec::new(), self.blocks.len());
            while let Some(block) = open.pop() {
                let size = self.blocks[block].states.len();
                if size == 1 {
                    continue;
                }
                budget.spend(size * self.machine.input_count())?;
                let mut best = None;
                for input in self.machine.inputs() {
                    let Some(onward) = self.splitter(block, input, length) else { continue };
                    let rest = onward.map_or(Words::LEAF, |onward| self.blocks[onward].separator.0);
                    let word = builder.prepend(&[input], rest)?;
                    // A word that is in use already adds nothing to the characterising set.
                    if best.is_none() || used.contains(&word) {
                        best = Some((input, onward, word));
                    }
                    if used.contains(&word) {
                        break;
                    }
                }
                let Some((input, onward, word)) = best else {
                    waiting.push(block);
                    continue;
                };
                used.insert(word);
                self.blocks[block].separator = (word, length);
                let identifier =
                    builder.combine(Operation::Overlay, self.blocks[block].identifier, word)?;
                open.extend(self.split(block, input, onward, identifier));
            }
            match waiting.first() {
                None => break,
                Some(&block) if self.blocks.len() == known => {
                    let first = self.blocks[block].states.start;
                    return Err(Obstacle::Inseparable(self.states[first], self.states[first + 1]));
                }
                Some(_) => open = waiting,
            }
        }
        Ok(self.leaf_of.iter().map(|&leaf| self.blocks[leaf].identifier).collect())
    }

    /// Whether a word of this length that starts with `input` splits the block: by its output
    /// alone, or by going on with the separator of another block.
    fn splitter(&self, block: usize, input: Input, length: usize) -> Option<Option<usize>> {
        let states = &self.states[self.blocks[block].states.clone()];
        let mut steps = states.iter().map(|&state| self.machine.step(state, input));
        if length == 1 {
            let first = steps.next()?.output;
            return steps.any(|step| step.output != first).then_some(None);
        }
        let positions = steps.map(|step| self.position_of[step.target as usize]);
        let (low, high) =
            positions.fold((usize::MAX, 0), |(low, high), at| (low.min(at), high.max(at)));
        let mut common = self.leaf_of[self.states[low] as usize];
        while self.blocks[common].states.end <= high {
            common = self.blocks[common].parent;
        }
        (self.blocks[common].separator.1 == length - 1).then_some(Some(common))
    }

    fn split(
        &mut self,
        block: usize,
        input: Input,
        onward: Option<usize>,
        identifier: NodeId,
    ) -> Range<usize> {
        let Range { mut start, end } = self.blocks[block].states;
        let answer = |state: State| {
            let step = self.machine.step(state, input);
            let Some(onward) = onward else { return step.output as usize };
            let parts = &self.blocks[self.blocks[onward].children.clone()];
            parts.partition_point(|part| part.states.end <= self.position_of[step.target as usize])
        };
        let mut answers: Vec<(usize, State)> =
            self.states[start..end].iter().map(|&state| (answer(state), state)).collect();
        answers.sort();
        let first_child = self.blocks.len();
        for part in answers.chunk_by(|a, b| a.0 == b.0) {
            for (position, &(_, state)) in (start..).zip(part) {
                self.states[position] = state;
                self.position_of[state as usize] = position;
                self.leaf_of[state as usize] = self.blocks.len();
            }
            let states = start..start + part.len();
            start = states.end;
            self.blocks.push(Block {
                states,
                parent: block,
                children: 0..0,
                separator: (Words::EMPTY, 0),
                identifier,
            });
        }
        self.blocks[block].children = first_child..self.blocks.len();
        self.blocks[block].children.clone()
    }
}

/// In a partial machine no word need be defined on a whole block, so each pair gets its own.
fn pairwise(
    machine: &Mealy,
    builder: &mut Builder,
    budget: &Budget,
) -> Result<Vec<NodeId>, Obstacle> {
    let slot = |a: State, b: State| {
        (a.max(b) as usize * (a.max(b) as usize).saturating_sub(1)) / 2 + a.min(b) as usize
    };
    let pairs = || machine.states().flat_map(|high| (0..high).map(move |low| (low, high)));
    let count = slot(0, machine.state_count() as State);
    PAIRS.admit(count)?;
    let mut separators = vec![Words::EMPTY; count];
    let mut queue = std::collections::VecDeque::new();
    for (a, b) in pairs() {
        budget.spend(machine.input_count())?;
        let differs = |(input, step): &(Input, crate::theory::machine::Step)| {
            let other = machine.step(b, *input);
            other.is_defined() && other.output != step.output
        };
        if let Some((input, _)) = machine.moves(a).find(differs) {
            separators[slot(a, b)] = builder.prepend(&[input], Words::LEAF)?;
            queue.push_back((a, b));
        }
    }
    let incoming = Incoming::of(machine);
    while let Some((a, b)) = queue.pop_front() {
        budget.spend(incoming.to(a).len() * incoming.to(b).len())?;
        for &(input, from_a) in incoming.to(a) {
            for &(_, from_b) in incoming.to(b).iter().filter(|arrival| arrival.0 == input) {
                if separators[slot(from_a, from_b)] == Words::EMPTY {
                    separators[slot(from_a, from_b)] =
                        builder.prepend(&[input], separators[slot(a, b)])?;
                    queue.push_back((from_a, from_b));
                }
            }
        }
    }
    let mut identifiers = vec![Words::LEAF; machine.state_count()];
    for (a, b) in pairs() {
        let separator = Some(separators[slot(a, b)])
            .filter(|&word| word != Words::EMPTY)
            .ok_or(Obstacle::Inseparable(a, b))?;
        for own in [a as usize, b as usize] {
            identifiers[own] = builder.combine(Operation::Overlay, identifiers[own], separator)?;
        }
    }
    Ok(identifiers)
}
