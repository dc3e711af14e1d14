//! Random tests that look for states beyond the reach of a complete suite.
//!
//! A test is the word of a state, a random walk on the hypothesis, and a suffix that tells where the
//! walk has led. Uniform walks in a protocol soon end in a sink. So these avoid sinks, favour the inputs
//! that change state, and repeat inputs, as counters need. That follows Kruger, Junges and Rot, "Small
//! Test Suites for Active Automata Learning" (2024), with weights in the place of their experts. Every
//! word keeps some chance.

use fastrand::Rng;

use crate::generation::specification::Specification;
use crate::machine::{Cover, Mealy};
use crate::solve::{Budget, Halt};
use crate::{Idx, Input, State, Word};

/// Half of the walks have the one mean length, and half the other.
const MEAN_LENGTHS: [f64; 2] = [3.0, 10.0];
/// The chances that a step repeats the last input, or else takes any input whatever its weight.
const REPEAT: f64 = 0.15;
const UNIFORM: f64 = 0.1;
/// The chance that any input follows the walk.
const LAST_STEP: f64 = 0.3;
/// The chance that the suffix is that of an earlier counterexample, and not a separator.
const EARLIER_SUFFIX: f64 = 0.3;
/// The weights of a loop and of a transition into a sink. The only way into a state has weight 1.
const LOOP: f64 = 0.3;
const SINK: f64 = 0.02;
/// An input that changes no state keeps this part of the weight that the most active one gains.
const INACTIVE: f64 = 0.3;

pub struct RandomTests<'a> {
    spec: &'a Specification<'a>,
    cover: Cover,
    suffixes: &'a [Word],
    is_sink: Vec<bool>,
    starts: Vec<State>,
    /// For each state, the running sums of its inputs' weights.
    weights: Vec<Vec<f64>>,
    /// For each state, the one that is hardest to tell from it.
    similar: Vec<State>,
}

impl<'a> RandomTests<'a> {
    pub fn new(
        spec: &'a Specification<'a>,
        suffixes: &'a [Word],
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let machine = spec.machine;
        let stays = |state| machine.moves(state).all(|(_, step)| step.target == state);
        let is_sink = Vec::from_iter(machine.states().map(stays));
        let starts =
            machine.states().filter(|&state| !is_sink[state] || state == machine.initial).collect();
        let similar = |state| Ok(spec.separators.most_similar(state, budget)?.unwrap_or(state));
        let similar = machine.states().map(similar).collect::<Result<_, Halt>>()?;
        let weights = weights(machine, &is_sink);
        Ok(RandomTests {
            spec,
            cover: Cover::of(machine),
            suffixes,
            is_sink,
            starts,
            weights,
            similar,
        })
    }

    pub fn draw(&self, rng: &mut Rng) -> Word {
        let machine = self.spec.machine;
        let mut state = self.starts[below(self.starts.len(), rng)];
        let (mut word, mean) = (self.cover.word(state), MEAN_LENGTHS[usize::from(rng.bool())]);
        loop {
            let input = self.next_input(state, word.last().copied(), rng);
            word.push(input);
            state = machine.step(state, input).target;
            if self.is_sink[state] || rng.f64() < 1.0 / mean {
                break;
            }
        }
        if rng.f64() < LAST_STEP {
            let input = self.any_input(rng);
            word.push(input);
            state = machine.step(state, input).target;
        }
        let rival = if rng.bool() {
            self.similar[state]
        } else {
            State::new(below(machine.state_count(), rng))
        };
        if rng.f64() < EARLIER_SUFFIX && !self.suffixes.is_empty() {
            word.extend(&self.suffixes[below(self.suffixes.len(), rng)]);
        } else if rival != state {
            word.extend(self.spec.separator(state, rival));
        } else {
            // With no rival to tell it from, go on at random. That also looks behind a sink.
            while rng.f64() > 1.0 / mean {
                word.push(self.next_input(state, word.last().copied(), rng));
            }
        }
        word
    }

    fn next_input(&self, state: State, last: Option<Input>, rng: &mut Rng) -> Input {
        let enters_sink = |input| {
            !self.is_sink[state] && self.is_sink[self.spec.machine.step(state, input).target]
        };
        match last {
            Some(last) if rng.f64() < REPEAT && !enters_sink(last) => last,
            _ if rng.f64() < UNIFORM => self.any_input(rng),
            _ => {
                let sums = &self.weights[state];
                let drawn = rng.f64() * sums[sums.len() - 1];
                Input::new(sums[..sums.len() - 1].partition_point(|&sum| sum <= drawn))
            }
        }
    }

    fn any_input(&self, rng: &mut Rng) -> Input {
        Input::new(below(self.spec.machine.input_count(), rng))
    }
}

/// Unlike `Rng::usize`, it draws the same on every computer.
fn below(count: usize, rng: &mut Rng) -> usize {
    rng.u32(..u32::new(count)).index()
}

/// A transition weighs less the more others enter its target, or do just the same in its state.
fn weights(machine: &Mealy, is_sink: &[bool]) -> Vec<Vec<f64>> {
    let changes = || machine.transitions().filter(|&(state, _, step)| step.target != state);
    let mut arrivals = vec![0.0_f64; machine.state_count()];
    changes().for_each(|(.., step)| arrivals[step.target] += 1.0);
    let mut activity = vec![0.0; machine.input_count()];
    for (_, input, step) in changes().filter(|(.., step)| !is_sink[step.target]) {
        activity[input] += 1.0 / arrivals[step.target];
    }
    let most_active = activity.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let sums = |state| {
        let mut sum = 0.0;
        Vec::from_iter(machine.moves(state).map(|(input, step)| {
            let alike = machine.row(state).iter().filter(|&&other| other == step).count() as f64;
            let weight = match step.target {
                target if target == state => LOOP,
                target if is_sink[target] => SINK,
                target => 1.0 / arrivals[target].sqrt(),
            };
            sum += weight / alike.sqrt() * (activity[input] / most_active + INACTIVE);
            sum
        }))
    };
    machine.states().map(sums).collect()
}
