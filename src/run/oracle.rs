//! The test oracle: which answers a correct candidate allows.
//!
//! It follows the answers that the program gives, by a subset construction on the fly. An input is
//! defined when every state of the current set has a transition for it, and a test passes at the
//! first that is not. That is the quasi-reduction of Petrenko and Yevtushenko (2005).

use indexmap::IndexSet;
use tspec_core::graph::Lists;
use tspec_core::machine::{Cover, Step, Transition};
use tspec_core::{Idx, Input, Output, State, Symbol};

use crate::value::Value;

pub struct Oracle {
    pub candidate: Value,
    /// Whether the states and inputs are numbered as the candidate's own. Otherwise they are those
    /// of an unfolding along the tests, or of a function seen as one state.
    pub is_declared: bool,
    pub initial: State,
    /// That of a Moore machine.
    pub initial_output: Option<Output>,
    /// The output that stands for every answer which the candidate does not name.
    pub any_output: Option<Output>,
    pub state_count: usize,
    pub input_count: usize,
    /// For each state and then each input.
    steps: Lists<Step>,
    /// For each output, the answers that pass for it.
    answers: Vec<Vec<Symbol>>,
}

/// The states that the candidate may be in, after some inputs and answers.
#[derive(Clone, Default)]
pub struct StateSet {
    pub states: Vec<State>,
    /// Kept only so that a step need not allocate.
    next: Vec<State>,
}

impl Oracle {
    pub fn new(
        candidate: Value,
        [state_count, input_count]: [usize; 2],
        transitions: impl Iterator<Item = Transition> + Clone,
        answers: Vec<Vec<Symbol>>,
    ) -> Oracle {
        let cell = |each: Transition| {
            (each.source.index() * input_count + each.input.index(), each.step())
        };
        Oracle {
            candidate,
            is_declared: false,
            initial: State(0),
            initial_output: None,
            any_output: None,
            state_count,
            input_count,
            steps: Lists::grouped(state_count * input_count, transitions.map(cell)),
            answers,
        }
    }

    #[inline]
    pub fn steps(&self, state: State, input: Input) -> &[Step] {
        &self.steps[state.index() * self.input_count + input.index()]
    }

    /// The transitions from a state.
    pub fn moves(&self, state: State) -> impl Iterator<Item = (Input, Step)> + Clone {
        let steps = move |input| self.steps(state, input).iter().map(move |&step| (input, step));
        Input::range(self.input_count).flat_map(steps)
    }

    pub fn restart(&self, at: &mut StateSet) {
        at.states.clear();
        at.states.push(self.initial);
    }

    #[inline]
    pub fn defines(&self, at: &StateSet, input: Input) -> bool {
        at.states.iter().all(|&state| !self.steps(state, input).is_empty())
    }

    /// Takes the transitions that allow the answer, and tells whether there are any. Without an
    /// answer, as for a delay, it takes them all.
    #[inline]
    pub fn advance(&self, at: &mut StateSet, input: Input, answer: Option<&str>) -> bool {
        at.next.clear();
        for &state in &at.states {
            for step in self.steps(state, input) {
                if answer.is_none_or(|answer| self.allows(step.output, answer)) {
                    at.next.push(step.target);
                }
            }
        }
        if at.next.len() > 1 {
            at.next.sort_unstable();
            at.next.dedup();
        }
        std::mem::swap(&mut at.states, &mut at.next);
        !at.states.is_empty()
    }

    #[inline]
    pub fn allows(&self, output: Output, answer: &str) -> bool {
        match self.any_output == Some(output) {
            true => !self.names(answer),
            false => self.answers[output].iter().any(|allowed| **allowed == *answer),
        }
    }

    /// The answers that are allowed for an input in these states, or else at the start.
    pub fn expected(&self, states: &[State], input: Option<Input>) -> Vec<Symbol> {
        let outputs = match input {
            Some(input) => {
                let steps = states.iter().flat_map(|&state| self.steps(state, input));
                steps.map(|step| step.output).collect()
            }
            None => Vec::from_iter(self.initial_output),
        };
        if outputs.iter().any(|&output| self.any_output == Some(output)) {
            return vec!["_".into()];
        }
        let answers = outputs.into_iter().flat_map(|output| self.answers[output].iter().cloned());
        Vec::from_iter(IndexSet::<Symbol>::from_iter(answers))
    }

    pub fn named_answers(&self) -> impl Iterator<Item = &Symbol> {
        self.answers.iter().flatten()
    }

    pub fn names(&self, answer: &str) -> bool {
        self.named_answers().any(|named| **named == *answer)
    }

    pub fn is_deterministic(&self) -> bool {
        self.steps.iter().all(|steps| steps.len() <= 1)
    }

    /// Whether the answers decide how much of a test is defined, so that it cannot be sent ahead.
    pub fn is_adaptive(&self) -> bool {
        let branches = |steps: &[Step]| steps.iter().any(|step| step.target != steps[0].target);
        self.steps.iter().any(branches) && self.steps.iter().any(<[Step]>::is_empty)
    }

    /// Shortest words to the states. In a nondeterministic machine, each may lead elsewhere too.
    pub fn cover(&self) -> Cover {
        Cover::search(self.initial, self.state_count, |state| self.moves(state))
    }
}
