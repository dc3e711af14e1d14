//! Fault domains that keep the specification's states: the *mutation machines* of Koufareva,
//! Petrenko and Yevtushenko, "Test Generation Driven by User-Defined Fault Models" (1999).
//!
//! A mutation machine offers some steps for each state and input, and a *mutant* picks one each time.

use crate::graph::Lists;
use crate::machine::{Machine, Mealy, Nondeterminism, Step};
use crate::solve::{Budget, Halt, with_stack};
use crate::{Idx, Input, Output, State};

/// It is numbered like the declared specification.
#[derive(Clone, Debug)]
pub struct MutationMachine {
    /// The states that a mutant can have, the initial one first: those that the specification reaches.
    pub states: Vec<State>,
    /// The outputs that the states of a Moore machine keep.
    pub state_outputs: Option<Vec<Output>>,
    /// Whether no target can change, so that all faults are in outputs.
    pub keeps_targets: bool,
    inputs: usize,
    options: Lists<Step>,
    /// The output that stands for all from `named_outputs` on.
    any_output: Option<Output>,
    named_outputs: usize,
}

impl MutationMachine {
    /// Any outputs may change. A missing transition is a self-loop.
    pub fn of_output_faults(specification: &Machine) -> Result<Self, Nondeterminism> {
        let table = specification.table()?;
        let options = |state, input| {
            let target = table.after(state, &[input]).unwrap_or(state);
            vec![Step { output: Output::NONE, target }]
        };
        let mutation = MutationMachine::new(specification, options);
        Ok(MutationMachine { state_outputs: None, keeps_targets: true, ..mutation })
    }

    /// These transitions may be anything, and so may those that the specification leaves out.
    pub fn of_faults_in(specification: &Machine, free: &[(State, Input)]) -> Self {
        let inputs = specification.inputs().len();
        let mut rows = vec![Vec::new(); specification.states().len() * inputs];
        let slot = |state: State, input: Input| state.index() * inputs + input.index();
        specification.transitions().for_each(|t| rows[slot(t.source, t.input)].push(t.step()));
        free.iter().for_each(|&(state, input)| rows[slot(state, input)].clear());
        MutationMachine::new(specification, |state, input| rows[slot(state, input)].clone())
    }

    fn new(specification: &Machine, row: impl Fn(State, Input) -> Vec<Step>) -> Self {
        let mut options = Lists::default();
        for state in specification.states().numbers() {
            specification.inputs().numbers().for_each(|input| options.push(row(state, input)));
        }
        MutationMachine {
            states: specification.cover().order,
            state_outputs: specification.state_outputs().map(<[_]>::to_vec),
            keeps_targets: false,
            inputs: specification.inputs().len(),
            options,
            any_output: specification.any_output(),
            named_outputs: specification.outputs().len(),
        }
    }

    /// The states of the declared specification, reachable or not.
    pub fn declared_states(&self) -> usize {
        self.options.len().checked_div(self.inputs).unwrap_or(self.states[0].index() + 1)
    }

    /// The steps to pick from, of which one with [`Output::NONE`] may answer anything. If there are
    /// none, the transition is *free*: any output and any target will do.
    pub fn options(&self, state: State, input: Input) -> &[Step] {
        &self.options[state.index() * self.inputs + input.index()]
    }

    /// Whether some mutant maps onto the table, state by state and with the same outputs. For a
    /// minimal table, that is whether it is equivalent to a mutant.
    pub(super) fn has_image(&self, machine: &Mealy, budget: &Budget) -> Result<bool, Halt> {
        let images = vec![State::NONE; self.declared_states()];
        let preimages = vec![0; machine.state_count()];
        let mut search =
            Homomorphism { mutation: self, machine, images, preimages, mapped: Vec::new(), budget };
        search.try_mapping(self.states[0], machine.initial, 0)
    }
}

/// A backtracking search for the state of a table that each state of a mutant behaves like.
struct Homomorphism<'h> {
    mutation: &'h MutationMachine,
    machine: &'h Mealy,
    images: Vec<State>,
    /// For each state of the table, how many are mapped to it.
    preimages: Vec<u32>,
    mapped: Vec<State>,
    budget: &'h Budget<'h>,
}

impl Homomorphism<'_> {
    /// Whether the map can be completed once `state` has this image. The first `settled` of the
    /// mapped states are known to have all their transitions matched.
    fn try_mapping(&mut self, state: State, image: State, settled: usize) -> Result<bool, Halt> {
        let before = self.mapped.len();
        let is_found = self.map(state, image)? && with_stack(|| self.complete(settled))?;
        for state in self.mapped.drain(before..) {
            self.preimages[std::mem::replace(&mut self.images[state], State::NONE)] -= 1;
        }
        Ok(is_found)
    }

    /// Maps a state, and all that follows from it by transitions that leave no choice.
    fn map(&mut self, state: State, image: State) -> Result<bool, Halt> {
        let Homomorphism { mutation, machine, .. } = *self;
        let mut pending = vec![(state, image)];
        while let Some((state, image)) = pending.pop() {
            if self.images[state] == image {
                continue;
            }
            self.budget.spend(4 + mutation.inputs)?;
            let probed = || machine.row(image).get(mutation.inputs).map(|probe| probe.output);
            let shown = mutation.state_outputs.as_ref().map(|outputs| outputs[state]);
            if self.images[state] != State::NONE || (shown.is_some() && shown != probed()) {
                return Ok(false);
            }
            self.images[state] = image;
            self.preimages[image] += 1;
            self.mapped.push(state);
            for input in Input::range(mutation.inputs) {
                let step = machine.step(image, input);
                match mutation.options(state, input) {
                    [only] if self.answers(*only, step) => pending.push((only.target, step.target)),
                    [_] => return Ok(false),
                    _ => {}
                }
            }
        }
        Ok(true)
    }

    /// Branches on the first transition that has a choice, and no mapped state to fit its target.
    fn complete(&mut self, settled: usize) -> Result<bool, Halt> {
        let Homomorphism { mutation, machine, .. } = *self;
        for position in settled..self.mapped.len() {
            let state = self.mapped[position];
            self.budget.spend(mutation.inputs)?;
            for input in Input::range(mutation.inputs) {
                let step = machine.step(self.images[state], input);
                let targets = match mutation.options(state, input) {
                    [_] => continue,
                    [] if self.preimages[step.target] > 0 => continue,
                    [] => mutation.states.clone(),
                    options => {
                        let fitting = options.iter().filter(|option| self.answers(**option, step));
                        fitting.map(|option| option.target).collect()
                    }
                };
                if targets.iter().any(|&target| self.images[target] == step.target) {
                    continue;
                }
                for target in targets {
                    if self.try_mapping(target, step.target, position)? {
                        return Ok(true);
                    }
                }
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn answers(&self, option: Step, step: Step) -> bool {
        let is_unnamed = step.output.index() >= self.mutation.named_outputs;
        [Output::NONE, step.output].contains(&option.output)
            || (is_unnamed && Some(option.output) == self.mutation.any_output)
    }
}
