//! What the learner needs from outside: a system that answers, and somebody who watches.

use super::Progress;
use crate::{Input, Output, Word};

/// Why a system gives no answer, or an observation cannot be recorded. It ends the learning.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Inputs after a reset, each with its answer.
pub type Observation = Vec<(Input, Output)>;

/// The system under learning. It numbers its outputs as it likes.
pub trait Oracle {
    fn reset(&mut self) -> Result<(), Failure>;

    fn step(&mut self, input: Input) -> Result<Output, Failure>;

    /// How many tests it can run at once.
    fn copies(&self) -> usize {
        1
    }

    /// The outputs of each test. No `step` follows before a `reset`. After a failure, the list may
    /// end early.
    fn run(&mut self, tests: &[Word]) -> Vec<Result<Vec<Output>, Failure>> {
        let mut results = Vec::with_capacity(tests.len());
        for test in tests {
            let outputs = self.reset();
            results.push(outputs.and_then(|()| test.iter().map(|&x| self.step(x)).collect()));
            if results.last().is_some_and(Result::is_err) {
                break;
            }
        }
        results
    }

    /// Hears of each word that the system has answered for the first time, before the next reset.
    fn record(&mut self, _observation: &[(Input, Output)]) -> Result<(), Failure> {
        Ok(())
    }

    /// Is called before each query, and when the stage changes.
    fn show(&mut self, _progress: &Progress) {}
}
