//! The order in which transitions are verified.

use std::collections::BinaryHeap;

use super::plan::Plan;
use crate::generation::folded::Folded;
use crate::{Input, State};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Plain,
    /// Starts with the transitions that many identifiers take, because a test can be extended
    /// only once all its transitions are verified.
    IdentifiersFirst,
    /// Before even those, the transition that the latest test waits for, whose identifier may then
    /// overlap with the end of that test.
    Overlapping,
}

/// Goes on where tests end, and otherwise where new tests are cheapest.
pub struct Schedule {
    order: Order,
    /// Last first: the transitions that identifiers take often, whatever tests end where.
    urgent: Vec<(State, Input)>,
    /// Last first: the shallowest transitions.
    shallow: Vec<(State, Input)>,
    /// Last first: for each state, the inputs that identifiers give there most often.
    inputs: Vec<Vec<Input>>,
    /// States by the number of tests that ended there when they were entered.
    crowded: BinaryHeap<(u32, State)>,
    /// Half the tests that verifying one transition takes.
    enough: f64,
}

impl Schedule {
    /// A seed other than 0 breaks ties by chance.
    pub fn new(suite: &Folded, plan: &Plan, order: Order, seed: u64, extra: usize) -> Schedule {
        let machine = plan.spec.machine;
        let mut uses = vec![vec![0; machine.input_count()]; machine.state_count()];
        for group in &plan.groups {
            for word in &group.identifier {
                word.iter().fold(group.state, |state, &input| {
                    uses[state][input] += group.arrivals.len();
                    machine.step(state, input).target
                });
            }
        }
        let uses = |&(state, input): &(State, Input)| uses[state][input];
        let mut shallow = suite.open_transitions();
        shallow.reverse();
        if seed > 0 {
            let mut rng = fastrand::Rng::with_seed(seed);
            shallow.sort_by_cached_key(|_| rng.u32(..));
        }
        shallow.sort_by_key(uses);
        let mut inputs = vec![Vec::new(); machine.state_count()];
        shallow.iter().for_each(|&(state, input)| inputs[state].push(input));
        let urgent = shallow
            .iter()
            .copied()
            .filter(|transition| order != Order::Plain && uses(transition) > 1)
            .collect();
        shallow.sort_by_key(|&(state, _)| std::cmp::Reverse(suite.routes.opening(state)));
        Schedule {
            order,
            urgent,
            shallow,
            inputs,
            crowded: BinaryHeap::new(),
            enough: continuations(plan, extra) / 2.0,
        }
    }

    pub fn next(&mut self, suite: &mut Folded) -> Option<(State, Input)> {
        let mut credited = std::mem::take(&mut suite.credited);
        credited.sort_unstable();
        credited.dedup();
        self.crowded.extend(credited.into_iter().map(|state| (suite.routes.ends(state), state)));
        let next_open = |list: &mut Vec<_>| {
            std::iter::from_fn(|| list.pop()).find(|&transition| suite.is_open(transition))
        };
        let latest = suite.latest_open().filter(|_| self.order == Order::Overlapping);
        latest
            .or_else(|| next_open(&mut self.urgent))
            .or_else(|| self.where_tests_end(suite))
            .or_else(|| next_open(&mut self.shallow))
    }

    fn where_tests_end(&mut self, suite: &Folded) -> Option<(State, Input)> {
        while let Some((entered, state)) = self.crowded.pop() {
            let (inputs, ends) = (&mut self.inputs[state], suite.routes.ends(state));
            while inputs.pop_if(|input| !suite.is_open((state, *input))).is_some() {}
            if inputs.is_empty() || ends > entered || f64::from(ends) < self.enough {
                continue;
            }
            self.crowded.push((ends, state));
            if ends == entered {
                return inputs.pop().map(|input| (state, input));
            }
        }
        None
    }
}

/// How many words of `extra` inputs follow a transition.
pub fn continuations(plan: &Plan, extra: usize) -> f64 {
    let machine = plan.spec.machine;
    let branching = machine.transitions().count() as f64 / machine.state_count() as f64;
    (0..extra).fold(1.0, |words, _| words * branching.max(1.0))
}
