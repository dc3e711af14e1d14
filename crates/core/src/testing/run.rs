//! Running tests on a machine, without listing them.

use rustc_hash::FxHashSet;

use super::queue::SearchQueue;
use super::{Class, Expected, InputGraph, Observations, VISITS};
use crate::machine::{Mealy, Trace};
use crate::solve::{Budget, Halt};
use crate::words::Words;
use crate::{State, Word};

/// Keep one for many runs, so that they allocate nothing.
#[derive(Default)]
pub struct Runner(SearchQueue<(Class, State)>);

impl Runner {
    /// Whether `machine`, from `state`, gives the expected answer to all that is tested after `class`.
    pub fn passes<G: InputGraph>(
        &mut self,
        tests: Expected<G>,
        class: Class,
        machine: &Mealy,
        state: State,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        let queue = &mut self.0;
        queue.start((class, state));
        while let Some((class, state)) = queue.pop() {
            budget.spend(queue.steps_per_entry())?;
            for (input, expected, child) in tests.arcs(class) {
                budget.spend(2)?;
                let step = machine.step(state, input);
                if step.output != expected {
                    return Ok(false);
                } else if !tests.graph.is_leaf(child.node) {
                    queue.push((child, step.target))?;
                }
            }
        }
        Ok(true)
    }
}

/// A shortest start of a test that `machine` answers otherwise than `specification`, or not at all.
pub fn first_failure(
    machine: &Mealy,
    specification: &Mealy,
    tests: &Words,
    budget: &Budget,
) -> Result<Option<Word>, Halt> {
    let observed = Expected::new(tests, specification);
    let mut search = Trace::new((observed.root(), machine.initial));
    let mut seen = FxHashSet::default();
    let mut index = 0;
    while let Some((class, state)) = search.get(index) {
        budget.spend(2 + 3 * tests.edges(class.node).len())?;
        for (input, expected, child) in observed.arcs(class) {
            let step = machine.step(state, input);
            if step.output != expected {
                return Ok(Some(search.word_then(index, input)));
            } else if child.node != Words::LEAF && seen.insert((child, step.target)) {
                VISITS.admit(search.push(index, input, (child, step.target)))?;
            }
        }
        index += 1;
    }
    Ok(None)
}
