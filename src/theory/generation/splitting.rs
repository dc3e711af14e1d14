//! The splitting tree of Smetsers, Moerman and Jansen: a shortest separator for every pair of
//! states of a total machine, in linear space.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Obstacle;
use super::separators::Separator;
use crate::solve::Budget;
use crate::theory::machine::Mealy;
use crate::theory::words::{Builder, Words};
use crate::theory::{Input, State};

/// Blocks of states, each split by a shortest word that tells some of its states apart.
pub struct SplittingTree<'m> {
    machine: &'m Mealy,
    /// The states, arranged so that each block is a range.
    states: Vec<State>,
    pub position_of: Vec<usize>,
    leaf_of: Vec<usize>,
    blocks: Vec<Block>,
}

/// A block's number and its separator. A block has a lower number than those inside it.
pub type Gap = (u32, Separator);

struct Block {
    states: Range<usize>,
    parent: usize,
    children: Range<usize>,
    separator: Separator,
}

impl<'m> SplittingTree<'m> {
    pub fn grow(
        machine: &'m Mealy,
        builder: &mut Builder,
        budget: &Budget,
    ) -> Result<Self, Obstacle> {
        let count = machine.state_count();
        let root =
            Block { states: 0..count, parent: 0, children: 0..0, separator: Separator::MISSING };
        let states = machine.states().collect();
        let (position_of, leaf_of) = ((0..count).collect(), vec![0; count]);
        let mut tree = SplittingTree { machine, states, position_of, leaf_of, blocks: vec![root] };
        tree.refine(builder, budget)?;
        Ok(tree)
    }

    /// For each position but the last, the block that splits between it and the next.
    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps = vec![(0, Separator::MISSING); self.states.len() - 1];
        for (number, block) in (0..).zip(&self.blocks) {
            for part in self.blocks[block.children.clone()].iter().skip(1) {
                gaps[part.states.start - 1] = (number, block.separator);
            }
        }
        gaps
    }

    fn refine(&mut self, builder: &mut Builder, budget: &Budget) -> Result<(), Obstacle> {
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
                let mut best: Option<((bool, usize), _, _)> = None;
                for input in self.machine.inputs() {
                    let Some(onward) = self.splitter(block, input, length) else { continue };
                    let rest =
                        onward.map_or(Words::LEAF, |onward| self.blocks[onward].separator.word);
                    let word = builder.prepend(&[input], rest)?;
                    budget.spend(2 * size)?;
                    let answers = self.answers(block, input, onward);
                    let pairs_left: usize =
                        answers.chunk_by(|a, b| a.0 == b.0).map(|part| part.len().pow(2)).sum();
                    // A word that is in use already adds nothing to the characterising set.
                    let rank = (!used.contains(&word), pairs_left);
                    if best.as_ref().is_none_or(|(least, ..)| rank < *least) {
                        best = Some((rank, word, answers));
                    }
                }
                let Some((_, word, answers)) = best else {
                    waiting.push(block);
                    continue;
                };
                used.insert(word);
                self.blocks[block].separator = Separator { length, word };
                open.extend(self.split(block, &answers));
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
        Ok(())
    }

    /// Whether a word of this length that starts with `input` splits the block: by its output
    /// alone, or by going on with the separator of another block.
    fn splitter(&self, block: usize, input: Input, length: u32) -> Option<Option<usize>> {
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
        (self.blocks[common].separator.length == length - 1).then_some(Some(common))
    }

    /// The block's states, sorted by a number for their answer to a splitter.
    fn answers(&self, block: usize, input: Input, onward: Option<usize>) -> Vec<(usize, State)> {
        let answer = |state: State| {
            let step = self.machine.step(state, input);
            let Some(onward) = onward else { return step.output as usize };
            let parts = &self.blocks[self.blocks[onward].children.clone()];
            parts.partition_point(|part| part.states.end <= self.position_of[step.target as usize])
        };
        let states = &self.states[self.blocks[block].states.clone()];
        let mut answers = Vec::from_iter(states.iter().map(|&state| (answer(state), state)));
        answers.sort_by_key(|&(answer, _)| answer);
        answers
    }

    fn split(&mut self, block: usize, answers: &[(usize, State)]) -> Range<usize> {
        let mut start = self.blocks[block].states.start;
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
                separator: Separator::MISSING,
            });
        }
        self.blocks[block].children = first_child..self.blocks.len();
        self.blocks[block].children.clone()
    }
}
