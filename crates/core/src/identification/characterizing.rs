//! Characterising sets: words that together tell all states apart.

use super::{Inseparable, Separators};
use crate::machine::{Mealy, Step};
use crate::solve::Budget;
use crate::words::{Builder, Words};
use crate::{Error, Idx, State};

/// Words among whose prefixes each two states that are not equivalent have a shortest separator.
/// Only in a partial machine can two such states be inseparable.
pub fn characterizing_set(machine: &Mealy, budget: &Budget) -> Result<Words, Error<Inseparable>> {
    let classes = machine.equivalence_classes();
    let mut numbers = vec![State::NONE; machine.state_count()];
    let mut originals = Vec::new();
    for (state, &class) in machine.states().zip(&classes) {
        if numbers[class as usize] == State::NONE {
            numbers[class as usize] = State::new(originals.len());
            originals.push(state);
        }
    }
    // Unlike the minimal machine, this one keeps the unreachable states.
    let mut quotient = Mealy::new(originals.len(), machine.input_count());
    for (state, &original) in State::enumerate(&originals) {
        for (input, step) in machine.moves(original) {
            let target = numbers[classes[step.target] as usize];
            quotient.set(state, input, Step { target, ..step });
        }
    }
    let mut builder = Builder::default();
    match Separators::new(&quotient, &mut builder, budget) {
        Ok(separators) => {
            let all = separators.characterizing_set(&mut builder)?;
            Ok(builder.finish(all))
        }
        Err(Error::Misfit(Inseparable(a, b))) => {
            Err(Error::Misfit(Inseparable(originals[a], originals[b])))
        }
        Err(halted) => Err(halted),
    }
}

#[cfg(test)]
mod tests {
    use super::super::cases;
    use super::*;
    use crate::Word;

    #[test]
    fn each_pair_has_a_shortest_separator() {
        for machine in cases::machines(400, 5) {
            let needs = |a, b, word: &Word| {
                let mut steps = machine.run(a, word).zip(machine.run(b, word));
                steps.position(|(a, b)| a.output != b.output).map(|position| position + 1)
            };
            let shortest = |a, b| cases::shortest_length(&machine, |w| needs(a, b, w).is_some());
            let classes = machine.equivalence_classes();
            match characterizing_set(&machine, &Budget::default()) {
                Ok(set) => {
                    assert!(!set.is_empty());
                    for (a, b) in
                        machine.states().flat_map(|a| State::range(a.index()).map(move |b| (a, b)))
                    {
                        let found = set.iter().filter_map(|word| needs(a, b, &word)).min();
                        assert_eq!(found, shortest(a, b), "{machine:?}");
                        assert_eq!(found.is_none(), classes[a] == classes[b]);
                    }
                }
                Err(Error::Misfit(Inseparable(a, b))) => {
                    assert!(shortest(a, b).is_none() && classes[a] != classes[b]);
                }
                Err(other) => panic!("{other:?}"),
            }
        }
    }
}
