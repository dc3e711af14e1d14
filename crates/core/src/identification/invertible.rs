//! Invertible walks, after Hierons, Mousavi, Thomsen and Türker, "Hardness of Deriving Invertible
//! Sequences from Finite State Machines" (2017).
//!
//! A walk is *invertible* if its inputs, outputs and last state determine its first state. Followed
//! by a UIO of its last state, it is then a UIO of the first.

use crate::machine::{Incoming, Mealy, Step};
use crate::{Input, State};

/// Another state that answers the word like `state` and ends where it does. Without one, the walk
/// is invertible.
pub fn joiner(machine: &Mealy, state: State, word: &[Input]) -> Option<State> {
    let joins = |other| {
        let steps = machine.run(state, word).zip(machine.run(other, word));
        let mut alike = steps.take_while(|(own, others)| own.output == others.output);
        alike.any(|(own, others)| own == others)
    };
    machine.states().find(|&other| other != state && joins(other))
}

/// The first transition of the walk that is not invertible. Without one, the walk is proper: every
/// suffix of it is invertible.
pub fn first_uninvertible(machine: &Mealy, state: State, word: &[Input]) -> Option<(State, Input)> {
    let sources = std::iter::once(state).chain(machine.run(state, word).map(|step| step.target));
    let mut transitions = sources.zip(word.iter().copied());
    transitions.find(|&(source, input)| joiner(machine, source, &[input]).is_some())
}

/// The machine with only its invertible transitions: those whose input, output and target no
/// other transition shares.
pub fn invertible_part(machine: &Mealy) -> Mealy {
    let incoming = Incoming::of(machine);
    let mut part = Mealy::new(machine.state_count(), machine.input_count());
    let mut arrivals = Vec::new();
    for target in machine.states() {
        let labelled = |&(input, source)| (input, machine.step(source, input).output, source);
        arrivals.clear();
        arrivals.extend(incoming.to(target).iter().map(labelled));
        arrivals.sort_unstable();
        for alike in arrivals.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            if let &[(input, output, source)] = alike {
                part.set(source, input, Step { output, target });
            }
        }
    }
    part
}

#[cfg(test)]
mod tests {
    use super::super::cases::{self, invertible, properly_invertible};
    use super::*;
    use crate::random;

    #[test]
    fn both_checks_agree_with_the_definitions() {
        for machine in cases::machines(200, 5) {
            let by_definition = |state, word: &[Input]| {
                let trace = |from| {
                    let outputs: Vec<_> = machine.run(from, word).map(|step| step.output).collect();
                    machine.after(from, word).map(|end| (outputs, end))
                };
                let alike = machine.states().filter(|&other| trace(other) == trace(state));
                trace(state).is_some() && alike.count() == 1
            };
            for word in random::all_words(machine.input_count(), 3) {
                assert_eq!(invertible(&machine, State(0), &word), by_definition(State(0), &word));
                let proper = (0..=word.len()).all(|cut| {
                    let from = machine.after(State(0), &word[..cut]);
                    from.is_some_and(|from| by_definition(from, &word[cut..]))
                });
                assert_eq!(properly_invertible(&machine, State(0), &word), proper);
            }
        }
    }
}
