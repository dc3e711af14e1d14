//! A machine told as its differences from the specification.

use crate::completeness::Question;
use crate::machine::{Cover, Mealy, Step};
use crate::{Idx, Input, Output, State};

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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub source: State,
    pub input: Input,
    pub actual: Step,
    /// The specification's step from the state that `source` stands for.
    pub usual: Step,
    /// All the answers that this state allows.
    pub allowed: Vec<Output>,
    /// Whether the output or the state stood for differs. If not, it only leads into a copy.
    pub is_fault: bool,
}

impl Likeness {
    pub fn new(machine: &Mealy, question: &Question) -> Likeness {
        let (cover, total) = (Cover::of(machine), &question.total);
        let mut like = vec![State::NONE; machine.state_count()];
        let mut uses = vec![0; machine.state_count()];
        // The step of a state that `source` stands for, given the machine's answer.
        let usual = |original, source, input| {
            question.usual(original, input, machine.step(source, input).output)
        };
        for &state in &cover.order {
            let after = |(parent, input): (State, Input)| usual(like[parent], parent, input).target;
            like[state] = cover.parent(state).map_or(total.initial, after);
            machine.moves(state).for_each(|(_, step)| uses[step.target] += 1);
        }
        // A fault may be the first way into a state. Its outputs then say better what it stands for.
        for &state in &cover.order {
            let agrees = |original: State| {
                machine
                    .moves(state)
                    .all(|(input, step)| usual(original, state, input).output == step.output)
            };
            let mut arrivals = cover.order.iter().flat_map(|&source| {
                machine.moves(source).map(move |(input, step)| (source, input, step))
            });
            if !agrees(like[state]) {
                let meant = |(source, input, step): (State, Input, Step)| {
                    let original =
                        (step.target == state).then(|| usual(like[source], source, input).target);
                    original.filter(|&original| agrees(original))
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

    /// The changes where the specification is defined, nearest to the initial state first.
    pub fn changes(&self, machine: &Mealy, question: &Question) -> Vec<Change> {
        let of_state = |&source: &State| {
            question.specification.moves(self.like[source]).filter_map(move |(input, _)| {
                let actual = machine.step(source, input);
                let usual = question.usual(self.like[source], input, actual.output);
                let is_fault =
                    actual.output != usual.output || self.like[actual.target] != usual.target;
                (is_fault || self.is_copy(actual.target)).then(|| Change {
                    source,
                    input,
                    actual,
                    usual,
                    allowed: question
                        .answers(self.like[source], input)
                        .iter()
                        .map(|step| step.output)
                        .collect(),
                    is_fault,
                })
            })
        };
        self.cover.order.iter().flat_map(of_state).collect()
    }
}
