//! Harmonised identifiers from one adaptive experiment that may reset.
//!
//! The experiment splits the states into ever smaller blocks by their answers, and each state's
//! identifier is the words that it is given. Unlike an adaptive distinguishing sequence it may give an
//! input that merges states, when that is worth the second word which those states then need. Soucha
//! and Bogdanov allow the same in "State Identification Sequences from the Splitting Tree" (2020).

use std::collections::VecDeque;

use super::layers::{Layers, Weight};
use super::log2;
use crate::generation::specification::{Identifier, LISTED, Specification};
use crate::solve::{Budget, Halt};
use crate::{Input, Output, State, Word};

/// Looking for longer overlaps would take cubic time in a counter.
const LONGEST_OVERLAP: usize = 100;

/// A state that the experiment has not told from the others of its block, and where it is now.
#[derive(Clone, Copy)]
struct Member {
    origin: State,
    at: State,
    answer: Output,
}

/// The parameters of the estimate for the rest of an experiment.
#[derive(Clone, Copy)]
pub struct Heuristic {
    /// The inputs that it takes to halve a block.
    inputs: f64,
    /// The further words that it takes to halve a group of merged states.
    words: f64,
    /// The chance that a word which overlaps with another now does so to its end.
    overlap: f64,
}

impl Heuristic {
    /// No one setting suits every machine, so a plan takes the best of these.
    pub const ALL: [Heuristic; 5] = [
        Heuristic { inputs: 0.5, words: 0.0, overlap: 1.0 },
        Heuristic { inputs: 1.0, words: 0.0, overlap: 1.0 },
        Heuristic { inputs: 0.5, words: 0.0, overlap: 0.3 },
        Heuristic { inputs: 1.0, words: 0.5, overlap: 0.3 },
        Heuristic { inputs: 2.0, words: 0.0, overlap: 2.0 },
    ];
}

/// Identifiers for a total machine. Any two have a common prefix that separates their states.
pub fn identifiers(
    spec: &Specification,
    layers: &Layers,
    heuristic: Heuristic,
    budget: &Budget,
) -> Result<Vec<Identifier>, Halt> {
    let weights = layers
        .transitions
        .iter()
        .zip(&layers.parents)
        .map(|(transitions, &source)| layers.weight(transitions) + source)
        .collect();
    let identifiers = vec![Identifier::new(); layers.parents.len()];
    let mut experiment = Experiment {
        spec,
        parents: &layers.parents,
        weights,
        heuristic,
        identifiers,
        listed: 0,
        budget,
    };
    let everyone =
        spec.machine.states().map(|state| Member { origin: state, at: state, answer: Output(0) });
    let mut blocks = VecDeque::from([Vec::from_iter(everyone)]);
    while let Some(mut block) = blocks.pop_front() {
        if block.len() > 1 {
            experiment.split(&mut block)?;
            blocks.extend(block.chunk_by(|a, b| a.answer == b.answer).map(<[Member]>::to_vec));
        }
    }
    Ok(experiment.identifiers)
}

struct Experiment<'a> {
    spec: &'a Specification<'a>,
    parents: &'a [Weight],
    /// For each state, all words that get its identifier.
    weights: Vec<Weight>,
    heuristic: Heuristic,
    /// The last word of each is still growing.
    identifiers: Vec<Identifier>,
    /// The inputs that they have in all.
    listed: usize,
    budget: &'a Budget<'a>,
}

impl Experiment<'_> {
    /// Goes on with the block's word, or with a new one, until its members answer differently.
    fn split(&mut self, block: &mut Vec<Member>) -> Result<(), Halt> {
        let restart: f64 = block.iter().map(|member| self.weights[member.origin].restart).sum();
        let (mut cost, mut inputs) = (f64::INFINITY, Word::new());
        if let Some(word) = self.identifiers[block[0].origin].last() {
            (cost, inputs) = self.best_split(block, word)?;
        }
        if cost > restart {
            let afresh =
                Vec::from_iter(block.iter().map(|&member| Member { at: member.origin, ..member }));
            let (rest, first) = self.best_split(&afresh, &[])?;
            if inputs.is_empty() || restart + rest < cost {
                (*block, inputs) = (afresh, first);
                block.iter().for_each(|member| self.identifiers[member.origin].push(Word::new()));
            }
        }
        self.listed += block.len() * inputs.len();
        LISTED.admit(self.listed)?;
        inputs.iter().for_each(|&input| _ = self.apply(block, input));
        for member in block.iter() {
            let word = self.identifiers[member.origin].last_mut();
            word.expect("a word has begun").extend(&inputs);
        }
        block.sort_by_key(|member| member.answer);
        Ok(())
    }

    /// The most promising way to go on after `given` and split the block, with its estimated cost.
    /// The candidates are each input, followed if need be by a shortest separator.
    fn best_split(&self, block: &[Member], given: &[Input]) -> Result<(f64, Word), Halt> {
        let mut best = (f64::INFINITY, Word::new());
        if self.extremes(block).is_none() {
            return Ok(best);
        }
        let count: f64 = block.iter().map(|member| self.weights[member.origin].count).sum();
        let overlaps =
            Vec::from_iter(block.iter().filter_map(|member| self.overlap(member.origin, given)));
        let (mut moved, mut word) = (Vec::new(), Word::new());
        for input in self.spec.machine.inputs() {
            block.clone_into(&mut moved);
            word.clear();
            word.push(input);
            self.budget.spend(block.len())?;
            if !self.apply(&mut moved, input) {
                let Some((first, last)) = self.extremes(&moved) else { continue };
                word.extend(self.spec.separator(first, last));
                word[1..].iter().for_each(|&input| _ = self.apply(&mut moved, input));
            }
            self.budget.spend(block.len() * (word.len() / 2 + 4))?;
            let position = |member: &Member| self.spec.separators.position(member.at);
            moved.sort_unstable_by_key(|member| (member.answer, position(member)));
            let parts = moved.chunk_by(|a, b| a.answer == b.answer);
            let leaves = |rest: &[Input]| rest.iter().zip(&word).any(|(a, b)| a != b);
            let lost_savings: f64 =
                overlaps.iter().filter(|(rest, _)| leaves(rest)).map(|(_, saving)| saving).sum();
            let cost = count * word.len() as f64
                + self.heuristic.overlap * lost_savings
                + parts.map(|part| self.estimate(part)).sum::<f64>();
            if cost < best.0 {
                best = (cost, word.clone());
            }
        }
        Ok(best)
    }

    /// If a state's identifier has the word `x w`, and that of its successor by `x` has `w`, one
    /// test serves both. While `given` is a prefix of such a word, this yields the rest of it and
    /// the cost of the test that would be saved.
    fn overlap(&self, state: State, given: &[Input]) -> Option<(&[Input], f64)> {
        let (&first, rest) = given.split_first().filter(|_| given.len() <= LONGEST_OVERLAP)?;
        let child = self.spec.machine.step(state, first).target;
        let onward = self.identifiers[child].iter().find_map(|word| word.strip_prefix(rest))?;
        let source = self.parents[state];
        Some((onward, source.restart + source.count * given.len() as f64))
    }

    /// Whether the block's members answer `input` in more than one way.
    fn apply(&self, block: &mut [Member], input: Input) -> bool {
        for member in block.iter_mut() {
            let step = self.spec.machine.step(member.at, input);
            (member.at, member.answer) = (step.target, step.output);
        }
        block.iter().any(|member| member.answer != block[0].answer)
    }

    /// The two current states with the shortest separator, unless all have merged.
    fn extremes(&self, block: &[Member]) -> Option<(State, State)> {
        let states = || block.iter().map(|member| member.at);
        let position = |&state: &State| self.spec.separators.position(state);
        states().min_by_key(position).zip(states().max_by_key(position)).filter(|(a, b)| a != b)
    }

    /// What it may cost to tell apart the members of a block that is sorted by position.
    fn estimate(&self, block: &[Member]) -> f64 {
        let groups = || block.chunk_by(|a, b| a.at == b.at);
        let halvings = self.heuristic.inputs * log2(groups().count());
        let (mut total, mut before, mut end) = (0.0, 0, 0);
        for group in groups() {
            end += group.len();
            let after = block.get(end).map_or(0, |next| self.spec.distance(group[0].at, next.at));
            let near = f64::from(std::mem::replace(&mut before, after).max(after));
            let mut inputs = near / 2.0 + halvings;
            let mut words = 0.0;
            if group.len() > 1 {
                inputs += 1.0 + self.heuristic.inputs * log2(group.len());
                words = 1.0 + self.heuristic.words * (log2(group.len()) - 1.0);
            }
            let weights = group.iter().map(|member| self.weights[member.origin]);
            total +=
                weights.map(|weight| weight.count * inputs + weight.restart * words).sum::<f64>();
        }
        total
    }
}
