//! A machine told as its differences from the specification.

use crate::machine::{Cover, Mealy, Step};
use crate::{Idx, Input, State};

/// Which specification state each state of a total machine stands for.
pub struct Likeness {
    /// For each state, where the specification is after the first word that reaches it.
    pub like: Vec<State>,
    /// For each specification state, the one most used among the states that stand for it, or
    /// `NONE`. The others are its copies.
    pub primary: Vec<State>,
    pub cover: Cover,
}

/// A transition that is not the specification's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub source: State,
    pub input: Input,
    pub actual: Step,
    /// The specification's step from the state that `source` stands for.
    pub usual: Step,
    /// Whether the output or the state stood for differs. If not, it only leads into a copy.
    pub is_fault: bool,
}

impl Likeness {
    /// `total` is the specification, completed if it was partial.
    pub fn new(machine: &Mealy, total: &Mealy) -> Likeness {
        let cover = Cover::of(machine);
        let mut like = vec![State::NONE; machine.state_count()];
        let mut uses = vec![0; machine.state_count()];
        for &state in &cover.order {
            let after = |(parent, input): (State, Input)| total.step(like[parent], input).target;
            like[state] = cover.parent(state).map_or(total.initial, after);
            machine.moves(state).for_each(|(_, step)| uses[step.target] += 1);
        }
        // A fault may be the first way into a state. Its outputs then say better what it stands for.
        for &state in &cover.order {
            let agrees = |original: State| {
                machine
                    .row(state)
                    .iter()
                    .map(|step| step.output)
                    .eq(total.row(original).iter().map(|step| step.output))
            };
            let mut arrivals = cover.order.iter().flat_map(|&source| {
                machine.moves(source).map(move |(input, step)| (source, input, step))
            });
            if !agrees(like[state]) {
                let meant = |(source, input, step): (State, Input, Step)| {
                    Some(total.step(like[source], input).target)
                        .filter(|&original| step.target == state && agrees(original))
                };
                like[state] = arrivals.find_map(meant).unwrap_or(like[state]);
            }
        }
        let mut primary = vec![State::NONE; total.state_count()];
        for &state in &cover.order {
            let best = &mut primary[like[state]];
            if *best == State::NONE || uses[state] > uses[*best] {
                *best = state;
            }
        }
        Likeness { like, primary, cover }
    }

    pub fn is_copy(&self, state: State) -> bool {
        self.primary[self.like[state]] != state
    }

    /// The changes where `specification` is defined, nearest to the initial state first.
    pub fn changes(&self, machine: &Mealy, specification: &Mealy) -> Vec<Change> {
        let of_state = |&source: &State| {
            specification.moves(self.like[source]).filter_map(move |(input, usual)| {
                let actual = machine.step(source, input);
                let is_fault =
                    actual.output != usual.output || self.like[actual.target] != usual.target;
                (is_fault || self.is_copy(actual.target)).then_some(Change {
                    source,
                    input,
                    actual,
                    usual,
                    is_fault,
                })
            })
        };
        self.cover.order.iter().flat_map(of_state).collect()
    }
}
