//! The splitting tree of Lee and Yannakakis, "Testing Finite-State Machines: State Identification
//! and Verification" (1994).
//!
//! A block is split by a valid input that its states answer differently, or else by one that leads
//! them into a block that has been split, followed by that block's word.

use std::collections::VecDeque;

use super::blocks::{Block, Blocks};
use crate::machine::{Mealy, Step};
use crate::solve::{Budget, Halt};
use crate::{Idx, Input, NONE, State};

/// Blocks of states, each split by a word that is *valid* for it: defined in all its states, and
/// never merging two that have answered alike. All leaves are single states exactly when the
/// machine has an adaptive distinguishing sequence.
pub struct SplittingTree(Blocks<Splitter>);

/// A word: an input, and then the splitter of the block that it leads into, unless the input's
/// own outputs differ.
#[derive(Clone, Copy)]
struct Splitter {
    input: Input,
    onward: Option<Block>,
    length: usize,
}

impl SplittingTree {
    pub fn new(machine: &Mealy, budget: &Budget) -> Result<SplittingTree, Halt> {
        let mut tree = SplittingTree(Blocks::new(machine.state_count()));
        let mut check = InputCheck::new(machine);
        // For each leaf, the blocks that a valid input leads into it: they may split once it has.
        let mut waiting: Vec<Vec<Block>> = vec![Vec::new()];
        let (mut queue, mut queued) = (VecDeque::from([0]), vec![true]);
        while let Some(block) = queue.pop_front() {
            queued[block as usize] = false;
            let states = tree.0.states(block);
            if states.len() < 2 || tree.0.splitter(block).is_some() {
                continue;
            }
            let mut best = check.best_split(states, budget)?.map(|input| Splitter {
                input,
                onward: None,
                length: 1,
            });
            let detours = if best.is_some() { &[] } else { &check.silent[..] };
            for &input in detours {
                budget.spend(states.len())?;
                let targets = states.iter().map(|&state| machine.step(state, input).target);
                let onward = tree.lowest_block_of(targets, budget)?;
                match tree.0.splitter(onward) {
                    None => waiting[onward as usize].push(block),
                    Some(rest) if best.is_some_and(|best| best.length <= rest.length + 1) => {}
                    Some(rest) => {
                        best =
                            Some(Splitter { input, onward: Some(onward), length: rest.length + 1 })
                    }
                }
            }
            let Some(splitter) = best else { continue };
            budget.spend(2 * states.len())?;
            let answer =
                |state| tree.0.answer(machine.step(state, splitter.input), splitter.onward);
            let mut answers = Vec::from_iter(states.iter().map(|&state| (answer(state), state)));
            answers.sort();
            let children = tree.0.split(block, splitter, &answers, NONE);
            waiting.resize(children.end as usize, Vec::new());
            queued.resize(children.end as usize, false);
            let woken = children.chain(std::mem::take(&mut waiting[block as usize]));
            queue.extend(
                woken.filter(|&block| !std::mem::replace(&mut queued[block as usize], true)),
            );
        }
        Ok(tree)
    }

    /// The blocks that no valid word was found to split.
    pub fn leaves(&self) -> impl Iterator<Item = &[State]> {
        let leaves = self.0.all().filter(|&block| self.0.splitter(block).is_none());
        leaves.map(|block| self.0.states(block))
    }

    /// The first input of a valid word that splits these states, unless they share a leaf.
    pub fn first_input(&self, states: &[State], budget: &Budget) -> Result<Option<Input>, Halt> {
        let block = self.lowest_block_of(states.iter().copied(), budget)?;
        Ok(self.0.splitter(block).map(|splitter| splitter.input))
    }

    fn lowest_block_of(
        &self,
        states: impl Iterator<Item = State>,
        budget: &Budget,
    ) -> Result<Block, Halt> {
        let (block, height) = self.0.around(states);
        budget.spend(height)?;
        Ok(block)
    }
}

/// Tries inputs on sets of states, in time linear in the set.
pub struct InputCheck<'m> {
    machine: &'m Mealy,
    /// After `best_split`, the valid inputs that all the states answer alike.
    silent: Vec<Input>,
    /// For each target, the last state seen to lead there; for each such state, the one before.
    last_into: Vec<Option<State>>,
    earlier: Vec<Option<State>>,
    answers: Vec<u64>,
}

impl<'m> InputCheck<'m> {
    pub fn new(machine: &'m Mealy) -> Self {
        let none = vec![None; machine.state_count()];
        InputCheck {
            machine,
            silent: vec![],
            last_into: none.clone(),
            earlier: none,
            answers: vec![],
        }
    }

    /// The valid input whose outputs leave the fewest pairs of the states together, if any split.
    pub fn best_split(&mut self, states: &[State], budget: &Budget) -> Result<Option<Input>, Halt> {
        self.silent.clear();
        let unsplit = (states.len() as u64).pow(2);
        let (mut best, mut fewest) = (None, unsplit);
        for input in self.machine.inputs() {
            if self.conflict(states, input, budget)?.is_some() {
                continue;
            }
            let outputs = states.iter().map(|&s| self.machine.step(s, input).output.index());
            let mut together = 0;
            for output in outputs.clone() {
                self.answers.resize(self.answers.len().max(output + 1), 0);
                together += 2 * self.answers[output] + 1;
                self.answers[output] += 1;
            }
            outputs.for_each(|output| self.answers[output] = 0);
            if together == unsplit {
                self.silent.push(input);
            } else if together < fewest {
                (best, fewest) = (Some(input), together);
            }
        }
        Ok(best)
    }

    /// Why the input is not valid: two states that it merges, or twice one that lacks it.
    pub fn conflict(
        &mut self,
        states: &[State],
        input: Input,
        budget: &Budget,
    ) -> Result<Option<[State; 2]>, Halt> {
        let step = |state| self.machine.step(state, input);
        let (mut tried, mut compared) = (0, 0);
        let conflict = states.iter().find_map(|&state| {
            let own @ Step { target, .. } = step(state);
            if !own.is_defined() {
                return Some([state; 2]);
            }
            tried += 1;
            let last = self.last_into[target].replace(state);
            self.earlier[state] = last;
            let others = std::iter::successors(last, |&other| self.earlier[other]);
            let twin = others.inspect(|_| compared += 1).find(|&other| step(other) == own)?;
            Some([twin, state])
        });
        states[..tried].iter().for_each(|&state| self.last_into[step(state).target] = None);
        budget.spend(1 + tried + compared)?;
        Ok(conflict)
    }
}
