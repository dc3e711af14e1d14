//! Seeded small instances for tests and benchmarks.

use fastrand::Rng;

use super::machine::{Machine, Mealy, Step};
use super::{Alphabet, Input, Output, State, Word};
use crate::Idx;

/// `count` generators with fixed seeds. `TSPEC_CASES=10` runs ten times as many.
pub fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    (0..count * factor() as u64).map(Rng::with_seed)
}

pub fn factor() -> usize {
    std::env::var("TSPEC_CASES").map_or(1, |factor| factor.parse().expect("a whole number"))
}

/// A machine that need not be minimal or connected. A partial one lacks a fifth of its transitions.
pub fn machine(rng: &mut Rng, states: usize, inputs: usize, outputs: u32, partial: bool) -> Mealy {
    let mut machine = Mealy::new(states, inputs);
    for state in machine.states() {
        for input in machine.inputs() {
            if !partial || rng.u8(..5) != 0 {
                machine.set(
                    state,
                    input,
                    Step {
                        output: Output(rng.u32(..outputs)),
                        target: State(rng.u32(..states as u32)),
                    },
                );
            }
        }
    }
    machine
}

/// The symbols `x0`, `x1`, … for the letter `x`.
pub fn names<I>(letter: char, count: usize) -> Alphabet<I> {
    Alphabet::new((0..count).map(|number| format!("{letter}{number}")).collect())
}

/// Names the states `s0`, `s1`, …, the inputs `i0`, … and the outputs `o0`, ….
pub fn named(table: &Mealy) -> Machine {
    let outputs =
        table.transitions().map(|(_, _, step)| step.output.index() + 1).fold(2, usize::max);
    Machine::named(
        table,
        names('i', table.input_count()),
        names('o', outputs),
        names('s', table.state_count()),
    )
    .unwrap()
}

pub fn word(rng: &mut Rng, inputs: usize, longest: usize) -> Word {
    (0..rng.usize(..=longest)).map(|_| Input(rng.u32(..inputs as u32))).collect()
}

/// Every word of at most `longest` inputs, shortest first.
pub fn all_words(inputs: usize, longest: usize) -> Vec<Word> {
    let mut words = vec![Word::new()];
    let mut next = 0;
    while let Some(word) = words.get(next).filter(|word| word.len() < longest).cloned() {
        words.extend(Input::range(inputs).map(|input| [&word[..], &[input]].concat()));
        next += 1;
    }
    words
}
