//! The splitting tree of Smetsers, Moerman and Jansen, "Minimal Separating Sequences for All Pairs
//! of States" (2016): a shortest separator for every pair of a total machine, in linear space.
//!
//! Each round splits the leaves by words of one more input. As in Hopcroft's algorithm it looks
//! only at states that lead into the smaller parts of what the last round split. The other states
//! of a leaf answer alike, so one of them stands for all.

use rustc_hash::FxHashSet;

use super::blocks::{Block, Blocks};
use super::separator::{Inseparable, Separator};
use crate::machine::{Incoming, Mealy};
use crate::solve::{Budget, Halt};
use crate::words::{Builder, NodeId, Words};
use crate::{Error, Input, NONE, State};

/// Blocks of states, each split by a shortest word that tells some of its states apart.
pub fn splitting_tree(
    machine: &Mealy,
    builder: &mut Builder,
    budget: &Budget,
) -> Result<Blocks<Separator>, Error<Inseparable>> {
    let mut refinement = Refinement {
        machine,
        builder,
        budget,
        blocks: Blocks::new(machine.state_count()),
        length: 1,
        samples: vec![machine.states().collect()],
        sampled_for: vec![1; machine.state_count()],
        used: FxHashSet::default(),
    };
    let (mut open, mut incoming) = (vec![0], None);
    loop {
        let split = refinement.round(&mut open)?;
        let Some(&block) = open.first() else { return Ok(refinement.blocks) };
        if let ([], &[a, b, ..]) = (&split[..], refinement.blocks.states(block)) {
            return Err(Error::Misfit(Inseparable(a, b)));
        }
        refinement.length += 1;
        refinement.sample(&split, incoming.get_or_insert_with(|| Incoming::of(machine)))?;
    }
}

struct Refinement<'a> {
    machine: &'a Mealy,
    builder: &'a mut Builder,
    budget: &'a Budget<'a>,
    blocks: Blocks<Separator>,
    /// The length of this round's words.
    length: u32,
    /// For each leaf, the states to look at in this round.
    samples: Vec<Vec<State>>,
    /// For each state, the length of the last round in which it was one of those.
    sampled_for: Vec<u32>,
    used: FxHashSet<NodeId>,
}

/// A way to split a leaf, in the terms of [`Blocks::split`].
struct Split {
    word: NodeId,
    answers: Vec<(u32, State)>,
    usual: u32,
}

impl Refinement<'_> {
    /// Leaves in `open` the leaves that need longer words, and returns the blocks that it split.
    fn round(&mut self, open: &mut Vec<Block>) -> Result<Vec<Block>, Halt> {
        self.budget.spend(open.len())?;
        let (mut waiting, mut split) = (Vec::with_capacity(open.len()), Vec::new());
        while let Some(block) = open.pop() {
            let sample = std::mem::take(&mut self.samples[block as usize]);
            if self.blocks.states(block).len() == 1 {
                continue;
            }
            let best = if sample.is_empty() { None } else { self.best_split(block, sample)? };
            let Some(Split { word, answers, usual }) = best else {
                waiting.push(block);
                continue;
            };
            self.used.insert(word);
            let separator = Separator { length: self.length, word };
            open.extend(self.blocks.split(block, separator, &answers, usual));
            split.push(block);
            self.samples.resize(self.blocks.all().len(), Vec::new());
            for (_, state) in
                answers.into_iter().filter(|&(_, state)| self.sampled_for[state] == self.length)
            {
                self.samples[self.blocks.leaf(state) as usize].push(state);
            }
        }
        *open = waiting;
        Ok(split)
    }

    fn sample(&mut self, split: &[Block], incoming: &Incoming) -> Result<(), Halt> {
        let blocks = &self.blocks;
        for &block in split {
            let largest = blocks.children(block).max_by_key(|&part| blocks.states(part).len());
            let smaller = blocks.children(block).filter(|&part| Some(part) != largest);
            for &target in smaller.flat_map(|part| blocks.states(part)) {
                self.budget.spend(1 + incoming.to(target).len() / 2)?;
                for &(_, source) in incoming.to(target) {
                    let last = std::mem::replace(&mut self.sampled_for[source], self.length);
                    if last != self.length && blocks.states(blocks.leaf(source)).len() > 1 {
                        self.samples[blocks.leaf(source) as usize].push(source);
                    }
                }
            }
        }
        Ok(())
    }

    fn best_split(&mut self, block: Block, mut sample: Vec<State>) -> Result<Option<Split>, Halt> {
        let states = self.blocks.states(block);
        let representative = states.iter().find(|&&state| self.sampled_for[state] != self.length);
        sample.extend(representative);
        let unlisted = states.len() - sample.len();
        self.budget.spend(sample.len() * self.machine.input_count())?;
        let mut best: Option<((bool, usize), Split)> = None;
        for input in self.machine.inputs() {
            let Some((onward, rest)) = self.splitter(&sample, input) else { continue };
            let word = self.builder.prepend(&[input], rest)?;
            self.budget.spend(2 * sample.len())?;
            let answer = |state| self.blocks.answer(self.machine.step(state, input), onward);
            let usual = representative.map_or(NONE, |&state| answer(state));
            let mut answers = Vec::from_iter(sample.iter().map(|&state| (answer(state), state)));
            answers.sort_unstable_by_key(|&(answer, _)| answer);
            let parts = answers.chunk_by(|a, b| a.0 == b.0);
            let sizes =
                parts.map(|part| part.len() + if part[0].0 == usual { unlisted } else { 0 });
            // A word that is in use already adds nothing to the characterising set.
            let rank = (!self.used.contains(&word), sizes.map(|size| size * size).sum());
            if best.as_ref().is_none_or(|(least, _)| rank < *least) {
                best = Some((rank, Split { word, answers, usual }));
            }
        }
        Ok(best.map(|(_, split)| split))
    }

    /// Whether a word of this round that starts with `input` splits the states: by its output
    /// alone, or by going on with the separator of a block.
    fn splitter(&self, states: &[State], input: Input) -> Option<(Option<Block>, NodeId)> {
        let mut steps = states.iter().map(|&state| self.machine.step(state, input));
        if self.length == 1 {
            let first = steps.next()?.output;
            return steps.any(|step| step.output != first).then_some((None, Words::LEAF));
        }
        let (onward, _) = self.blocks.around(steps.map(|step| step.target));
        let rest = self.blocks.splitter(onward).filter(|rest| rest.length + 1 == self.length)?;
        Some((Some(onward), rest.word))
    }
}
