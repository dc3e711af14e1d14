//! The shortest tests that take every transition: the directed Chinese postman problem, with resets.
//!
//! A minimum-cost circulation says how often each transition must be taken (Edmonds and Johnson,
//! "Matching, Euler Tours and the Chinese Postman", 1973), and an Euler tour puts those in order.

use crate::machine::{Cover, Mealy};
use crate::solve::flow::Network;
use crate::solve::{Budget, Halt, Limit};
use crate::words::Words;
use crate::{Input, Word};

const LENGTH: Limit = Limit { counts: "inputs in a transition tour", most: 15_000_000 };

/// Takes every reachable transition at the least cost in resets and inputs. Without a price for a
/// reset it has as few tests as the machine allows, and then as few inputs.
pub fn transition_tour(
    machine: &Mealy,
    reset_cost: Option<u64>,
    budget: &Budget,
) -> Result<Words, Halt> {
    // Nodes are numbered breadth first, so that ties do not depend on the order of the states.
    let states = Cover::of(machine).order;
    let mut node_of = vec![0; machine.state_count()];
    states.iter().enumerate().for_each(|(node, &state)| node_of[state] = node);
    // Every test runs from one more node to the initial state, and back from wherever it ends.
    let (initial, outside) = (0, states.len());
    let mut network = Network::new(outside + 1);
    // Doing without a reset lengthens the tour by one simple cycle at most.
    let prohibitive = outside as u64 + 1;
    let reset = network.arc(
        outside,
        initial,
        reset_cost.map_or(prohibitive, |cost| cost.min(prohibitive)),
        1,
    );
    let mut exits: Vec<Vec<Exit>> = vec![Vec::new(); outside + 1];
    exits[outside].push(Exit { input: None, target: initial, arc: reset });
    for (source, state) in states.into_iter().enumerate() {
        budget.spend(machine.input_count())?;
        exits[source].push(Exit {
            input: None,
            target: outside,
            arc: network.arc(source, outside, 0, 0),
        });
        for (input, step) in machine.moves(state) {
            let target = node_of[step.target];
            exits[source].push(Exit {
                input: Some(input),
                target,
                arc: network.arc(source, target, 1, 1),
            });
        }
    }
    let mut uses = network.cheapest_circulation(budget)?.expect("every state can reset");
    LENGTH.admit(uses.iter().sum::<u64>() as usize)?;

    // Hierholzer's walk, which yields the tour from its end.
    let (mut tests, mut test) = (Vec::new(), Word::new());
    let mut path = vec![(outside, None)];
    while let Some(&(node, input)) = path.last() {
        budget.spend(1)?;
        while exits[node].pop_if(|exit| uses[exit.arc] == 0).is_some() {}
        if let Some(exit) = exits[node].last() {
            uses[exit.arc] -= 1;
            path.push((exit.target, exit.input));
            continue;
        }
        path.pop();
        test.extend(input);
        if node == initial && input.is_none() {
            test.reverse();
            tests.push(std::mem::take(&mut test));
        }
    }
    drop(path);
    // In this order, a test that is a prefix of others comes just after one of them.
    tests.sort_unstable_by(|a, b| b.cmp(a));
    tests.dedup_by(|shorter, longer| longer.starts_with(shorter));
    Ok(Words::from_words(tests)?)
}

#[derive(Clone)]
struct Exit {
    input: Option<Input>,
    target: usize,
    arc: usize,
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::{BTreeSet, BinaryHeap};

    use super::*;
    use crate::{State, random};

    /// Dijkstra's search over the current state and the set of transitions taken.
    fn least_cost(machine: &Mealy, goal: u32, reset_cost: u64) -> u64 {
        let mut seen = BTreeSet::new();
        let mut queue = BinaryHeap::from([(Reverse(reset_cost), State(0), 0)]);
        loop {
            let (Reverse(cost), state, taken) = queue.pop().unwrap();
            if taken == goal {
                return cost;
            }
            if seen.insert((state, taken)) {
                queue.push((Reverse(cost + reset_cost), State(0), taken));
                let moves = machine.moves(state);
                queue.extend(moves.map(|(input, step)| {
                    (Reverse(cost + 1), step.target, taken | 1 << (2 * state.0 + input.0))
                }));
            }
        }
    }

    #[test]
    fn a_tour_takes_every_transition_at_the_least_cost() {
        for mut rng in random::seeds(500) {
            let (states, partial) = (rng.usize(1..=6), rng.bool());
            let machine = random::machine(&mut rng, states, 2, 2, partial);
            let reset_cost = rng.bool().then(|| rng.u64(..4));
            let tour = transition_tour(&machine, reset_cost, &Budget::default()).unwrap();

            let cover = Cover::of(&machine);
            let reachable = machine.transitions().filter(|&(state, ..)| cover.reaches(state));
            let goal = reachable.map(|(state, input, _)| 1 << (2 * state.0 + input.0)).sum();
            let mut taken = 0;
            for test in tour.iter() {
                test.iter().fold(State(0), |state, &input| {
                    taken |= 1 << (2 * state.0 + input.0);
                    machine.after(state, &[input]).unwrap()
                });
            }
            assert_eq!(taken, goal);
            let ((tests, inputs), price) = (tour.effort(), reset_cost.unwrap_or(1000));
            assert_eq!(
                tests * price + inputs,
                least_cost(&machine, goal, price).into(),
                "{machine:?}"
            );
        }
    }
}
