//! A shortest separator for each pair of states of a partial machine, in which no word need be
//! defined on a whole block of states.

use std::collections::VecDeque;

use super::separator::{Inseparable, Separator};
use crate::machine::{Incoming, Mealy, Step};
use crate::solve::{Budget, Limit};
use crate::words::{Builder, Words};
use crate::{Error, Idx, Input, State};

const PAIRS: Limit =
    Limit { counts: "pairs of states in a partial specification", most: 60_000_000 };

/// The separators, each at the [`slot`] of its pair. They are found breadth first, from their ends.
pub fn separators(
    machine: &Mealy,
    builder: &mut Builder,
    budget: &Budget,
) -> Result<Vec<Separator>, Error<Inseparable>> {
    let pairs =
        || machine.states().flat_map(|high| State::range(high.index()).map(move |low| (low, high)));
    let count = slot(State(0), State::new(machine.state_count()));
    PAIRS.admit(count)?;
    let mut separators = vec![Separator::MISSING; count];
    let mut queue = VecDeque::new();
    let single = machine.inputs().map(|input| builder.prepend(&[input], Words::LEAF));
    let single = single.collect::<Result<Vec<_>, _>>()?;
    for (a, b) in pairs() {
        let differs = |(input, step): &(Input, Step)| {
            let other = machine.step(b, *input);
            other.is_defined() && other.output != step.output
        };
        let input = machine.moves(a).find(differs).map(|(input, _)| input.index());
        budget.spend(2 + input.unwrap_or(machine.input_count()) / 2)?;
        if let Some(input) = input {
            separators[slot(a, b)] = Separator { length: 1, word: single[input] };
            queue.push_back((a, b));
        }
    }
    let (incoming, mut missing) = (Incoming::of(machine), count - queue.len());
    let by_input = incoming.clone().by_input();
    while let Some((a, b)) = queue.pop_front().filter(|_| missing > 0) {
        budget.spend(4 + 2 * incoming.to(a).len())?;
        let (rest, into_b) = (separators[slot(a, b)], by_input.to(b));
        for &(input, from_a) in incoming.to(a) {
            let alike = &into_b[into_b.partition_point(|arrival| arrival.0 < input)..];
            for &(_, from_b) in alike.iter().take_while(|arrival| arrival.0 == input) {
                budget.spend(4)?;
                let separator = &mut separators[slot(from_a, from_b)];
                if *separator == Separator::MISSING {
                    let word = builder.prepend(&[input], rest.word)?;
                    *separator = Separator { length: rest.length + 1, word };
                    queue.push_back((from_a, from_b));
                    missing -= 1;
                }
            }
        }
    }
    match pairs().find(|&(a, b)| separators[slot(a, b)] == Separator::MISSING) {
        Some((a, b)) => Err(Error::Misfit(Inseparable(a, b))),
        None => Ok(separators),
    }
}

#[inline]
pub fn slot(a: State, b: State) -> usize {
    let (low, high) = (a.min(b).index(), a.max(b).index());
    high * high.saturating_sub(1) / 2 + low
}
