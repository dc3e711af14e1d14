//! Running tests on a machine, without listing them.

use super::queue::SearchQueue;
use super::{Class, Expected, InputGraph, Observations, VISITS};
use crate::machine::{Mealy, ProductSearch, Step};
use crate::solve::{Budget, Halt};
use crate::words::{Edge, Words};
use crate::{Idx, Input, Output, State, Word};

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

/// The answers that a specification allows, in a form in which they determine its next state.
pub trait Allowed {
    fn initial(&self) -> State;

    /// With their targets, in the order of the outputs. An undefined input has none.
    fn answers(&self, state: State, input: Input) -> &[Step];

    /// The state after an answer, if it is allowed.
    fn after_answer(&self, state: State, input: Input, output: Output) -> Option<State>;
}

impl Allowed for Mealy {
    fn initial(&self) -> State {
        self.initial
    }

    #[inline]
    fn answers(&self, state: State, input: Input) -> &[Step] {
        let step = &self.row(state)[input];
        if step.is_defined() { std::slice::from_ref(step) } else { &[] }
    }

    #[inline]
    fn after_answer(&self, state: State, input: Input, output: Output) -> Option<State> {
        let step = self.step(state, input);
        step.target.some().filter(|_| step.output == output)
    }
}

/// A shortest start of a test that `machine` answers in a way that is not allowed, or not at all.
/// A test passes at an input that the specification does not define.
pub fn first_failure(
    machine: &Mealy,
    specification: &(impl Allowed + ?Sized),
    tests: &Words,
    budget: &Budget,
) -> Result<Option<Word>, Halt> {
    let mut search = ProductSearch::new((tests.root(), specification.initial(), machine.initial));

    while let Some((node, state, own)) = search.pop() {
        budget.spend(2 + 3 * tests.edges(node).len())?;
        for &Edge { input, target } in tests.edges(node) {
            let step = machine.step(own, input);
            match specification.after_answer(state, input, step.output).zip(step.target.some()) {
                Some((state, own))
                    if target != Words::LEAF && search.push(input, (target, state, own)) =>
                {
                    VISITS.admit(search.count())?;
                }
                None if !specification.answers(state, input).is_empty() => {
                    return Ok(Some(search.word_then(input)));
                }
                _ => {}
            }
        }
    }
    Ok(None)
}

/// For each input of a word, what the specification allows after the machine's answers so far. It
/// ends with the first answer that is not allowed.
pub fn allowed_along(
    machine: &Mealy,
    specification: &dyn Allowed,
    word: &[Input],
) -> Vec<Vec<Output>> {
    let (mut state, mut steps) =
        (Some(specification.initial()), machine.run(machine.initial, word));
    let allowed = word.iter().map_while(|&input| {
        let before = state?;
        state =
            steps.next().and_then(|step| specification.after_answer(before, input, step.output));
        Some(specification.answers(before, input).iter().map(|step| step.output).collect())
    });
    allowed.collect()
}
