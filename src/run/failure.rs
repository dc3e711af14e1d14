//! What was observed when a test failed.

use tspec_core::{Input, State, Word};
use tspec_sul::Violation;

#[derive(Clone)]
pub struct Test {
    /// Among those that are run.
    pub position: u64,
    pub word: Word,
}

#[derive(Clone)]
pub struct Failure {
    pub test: Test,
    pub stage: Stage,
    pub symptom: Symptom,
    /// The answers to the steps that passed. A delay has none.
    pub answers: Vec<Option<String>>,
    /// The states that the specification may be in, at the start and after each of these steps.
    pub path: Vec<Vec<State>>,
    pub transcript: Vec<String>,
    /// The end of the program's standard error.
    pub log: String,
    /// The positions of the first and the last test that this copy of the program was sent.
    pub sent: [u64; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Before the first input.
    Start,
    Step,
    /// After the last answer.
    End,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Symptom {
    Wrong(String),
    Violation(Violation),
}

/// Where in the specification a failure shows: for a step, the states and the input.
pub type Site = (Stage, Option<(Vec<State>, Input)>);

/// Failures with the same signature count as having one cause.
pub type Signature = (Site, Symptom);

impl Failure {
    /// The test up to the step that failed.
    pub fn trace(&self) -> &[Input] {
        &self.test.word[..self.answers.len() + usize::from(self.stage == Stage::Step)]
    }

    /// The last input of the trace, and the states before it.
    pub fn last_step(&self) -> Option<(&[State], Input)> {
        let (&input, before) = self.trace().split_last()?;
        Some((&self.path[before.len()], input))
    }

    pub fn site(&self) -> Site {
        let step = self.last_step().filter(|_| self.stage == Stage::Step);
        (self.stage, step.map(|(states, input)| (states.to_vec(), input)))
    }

    pub fn signature(&self) -> Signature {
        (self.site(), self.symptom.clone())
    }

    /// Whether the same test failed at the same step in the same way.
    pub fn is_like(&self, other: &Failure) -> bool {
        (self.test.position, self.answers.len(), self.signature())
            == (other.test.position, other.answers.len(), other.signature())
    }

    pub fn is_hang(&self) -> bool {
        matches!(self.symptom, Symptom::Violation(Violation::Timeout(_)))
    }
}
