use std::sync::{Arc, OnceLock};

use super::{Mealy, Step};
use crate::declaration::Extended;
use crate::solve::Limit;
use crate::{Alphabet, Idx, Input, Output, State, SymbolSet};

pub const TRANSITIONS: Limit =
    Limit { counts: "transitions (states times inputs) in a machine", most: 100_000_000 };
pub const MUTANTS: Limit = Limit { counts: "mutants of one machine", most: 5_000_000 };

/// A Mealy machine with named states and symbols. It may be partial, nondeterministic or not
/// minimal. Clones are cheap, and a mutant shares all but its one edit with its original.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    base: Arc<Base>,
    /// A position in the base's transitions, and what stands there instead.
    edit: Option<(u32, Step)>,
}

#[derive(Debug)]
struct Base {
    inputs: Alphabet<Input>,
    outputs: Alphabet<Output>,
    states: Alphabet<State>,
    initial: State,
    /// Sorted, without repeats.
    transitions: Vec<Transition>,
    table: OnceLock<Result<Arc<Mealy>, Nondeterminism>>,
    /// What it was declared as, if that has more than states.
    extended: Option<Arc<Extended>>,
}

impl PartialEq for Base {
    fn eq(&self, other: &Base) -> bool {
        (&self.inputs, &self.outputs, &self.states, self.initial, &self.transitions)
            == (&other.inputs, &other.outputs, &other.states, other.initial, &other.transitions)
            && self.extended == other.extended
    }
}

impl Eq for Base {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transition {
    pub source: State,
    pub input: Input,
    pub output: Output,
    pub target: State,
}

impl Transition {
    pub fn new(source: State, input: Input, Step { output, target }: Step) -> Transition {
        Transition { source, input, output, target }
    }

    pub fn step(self) -> Step {
        Step { output: self.output, target: self.target }
    }
}

/// Two different transitions with the same source and input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nondeterminism(pub Transition, pub Transition);

impl Machine {
    pub fn new(
        inputs: Alphabet<Input>,
        outputs: Alphabet<Output>,
        states: Alphabet<State>,
        initial: State,
        mut transitions: Vec<Transition>,
    ) -> Result<Machine, Limit> {
        TRANSITIONS.admit(states.len().saturating_mul(inputs.len()).max(transitions.len()))?;
        // Files list a state's transitions together, so sorting each run is nearly always enough.
        let by_input =
            |row: &mut [Transition]| row.sort_unstable_by_key(|transition| transition.input);
        transitions.chunk_by_mut(|a, b| a.source == b.source).for_each(by_input);
        transitions.sort();
        transitions.dedup();
        let table = OnceLock::new();
        let base = Base { inputs, outputs, states, initial, transitions, table, extended: None };
        Ok(Machine { base: Arc::new(base), edit: None })
    }

    /// Notes what a machine that has just been made was declared as.
    pub(crate) fn declared_as(mut self, extended: Extended) -> Machine {
        Arc::get_mut(&mut self.base).expect("it is new").extended = Some(Arc::new(extended));
        self
    }

    pub fn extended(&self) -> Option<&Arc<Extended>> {
        self.base.extended.as_ref().filter(|_| self.edit.is_none())
    }

    /// The same transitions, as a machine that has nothing but states.
    pub fn without_declaration(&self) -> Machine {
        let base = &self.base;
        let (inputs, outputs, states) =
            (base.inputs.clone(), base.outputs.clone(), base.states.clone());
        let (transitions, table) = (base.transitions.clone(), base.table.clone());
        let base = Base {
            inputs,
            outputs,
            states,
            initial: base.initial,
            transitions,
            table,
            extended: None,
        };
        Machine { base: Arc::new(base), edit: self.edit }
    }

    pub fn is_timed(&self) -> bool {
        self.extended().is_some_and(|extended| extended.is_timed())
    }

    /// Gives names to a table.
    pub fn named(
        table: &Mealy,
        inputs: Alphabet<Input>,
        outputs: Alphabet<Output>,
        states: Alphabet<State>,
    ) -> Result<Machine, Limit> {
        let transitions =
            table.transitions().map(|(state, input, step)| Transition::new(state, input, step));
        Machine::new(inputs, outputs, states, table.initial, transitions.collect())
    }

    pub fn inputs(&self) -> &Alphabet<Input> {
        &self.base.inputs
    }

    pub fn outputs(&self) -> &Alphabet<Output> {
        &self.base.outputs
    }

    pub fn states(&self) -> &Alphabet<State> {
        &self.base.states
    }

    pub fn initial(&self) -> State {
        self.base.initial
    }

    /// Every transition, ordered by source and then by input.
    pub fn transitions(&self) -> impl ExactSizeIterator<Item = Transition> + Clone {
        self.transitions_in(0..self.base.transitions.len())
    }

    pub fn transitions_from(
        &self,
        state: State,
    ) -> impl ExactSizeIterator<Item = Transition> + Clone {
        let first_from =
            |state| self.base.transitions.partition_point(|other| other.source < state);
        self.transitions_in(first_from(state)..first_from(State(state.0 + 1)))
    }

    fn transitions_in(
        &self,
        range: std::ops::Range<usize>,
    ) -> impl ExactSizeIterator<Item = Transition> + Clone {
        range.map(|position| match (self.base.transitions[position], self.edit) {
            (old, Some((edited, step))) if edited as usize == position => {
                Transition::new(old.source, old.input, step)
            }
            (unchanged, _) => unchanged,
        })
    }

    /// The machine as a table with the same numbering, if it is deterministic.
    pub fn table(&self) -> Result<Arc<Mealy>, Nondeterminism> {
        let build = || {
            let mut table = Mealy::new(self.states().len(), self.inputs().len());
            table.initial = self.initial();
            for new in self.transitions() {
                let old = table.set(new.source, new.input, new.step());
                if old.is_defined() && old != new.step() {
                    return Err(Nondeterminism(Transition::new(new.source, new.input, old), new));
                }
            }
            Ok(Arc::new(table))
        };
        if self.edit.is_some() { build() } else { self.base.table.get_or_init(build).clone() }
    }

    /// The table in the numbering of `other`, which must have the same inputs. Outputs that
    /// `other` lacks are numbered after its own; the alphabet returned names them all.
    pub fn table_like(
        &self,
        other: &Machine,
    ) -> Result<(Mealy, SymbolSet<Output>), Nondeterminism> {
        let own = self.table()?;
        let inputs = self.inputs().numbers_in(other.inputs());
        let mut names = SymbolSet::clone(other.outputs());
        let outputs: Vec<Output> =
            self.outputs().iter().map(|output| names.intern(output)).collect();
        let mut table = Mealy::new(own.state_count(), own.input_count());
        table.initial = own.initial;
        for (state, input, step) in own.transitions() {
            table.set(state, inputs[input], Step { output: outputs[step.output], ..step });
        }
        Ok((table, names))
    }

    /// The first state and input for which there is no transition.
    pub fn missing_transition(&self) -> Option<(State, Input)> {
        self.missing_transitions().next()
    }

    fn missing_transitions(&self) -> impl Iterator<Item = (State, Input)> {
        let mut defined =
            self.transitions().map(|transition| (transition.source, transition.input)).peekable();
        let inputs = self.inputs().numbers();
        let all = State::range(self.states().len())
            .flat_map(move |state| inputs.clone().map(move |input| (state, input)));
        all.filter(move |place| std::iter::from_fn(|| defined.next_if_eq(place)).count() == 0)
    }

    /// The machine with a self-loop that answers `output` wherever it had no transition.
    pub fn completed(&self, output: &str) -> Result<Machine, Limit> {
        let mut outputs = SymbolSet::clone(self.outputs());
        let loops = self.missing_transitions().map(|(source, input)| Transition {
            source,
            input,
            output: outputs.intern(output),
            target: source,
        });
        let transitions = self.transitions().chain(loops).collect();
        Machine::new(
            self.inputs().clone(),
            outputs.into(),
            self.states().clone(),
            self.initial(),
            transitions,
        )
    }

    /// Every machine that gives one transition another of this machine's outputs or states.
    pub fn mutants(&self) -> Result<Vec<Machine>, Limit> {
        let (outputs, states) = (self.outputs().len(), self.states().len());
        MUTANTS
            .admit(self.transitions().len().saturating_mul((outputs + states).saturating_sub(2)))?;
        let original = match self.edit {
            None => self.clone(),
            Some(_) => self.with_transitions(
                self.states().clone(),
                self.initial(),
                self.transitions().collect(),
            )?,
        };
        let mut mutants = Vec::new();
        for (position, old) in (0..).zip(original.transitions().map(Transition::step)) {
            let answers = Output::range(outputs).map(|output| Step { output, ..old });
            let moves = State::range(states).map(|target| Step { target, ..old });
            let edits = answers.chain(moves).filter(|&step| step != old);
            mutants.extend(
                edits.map(|step| Machine {
                    base: original.base.clone(),
                    edit: Some((position, step)),
                }),
            );
        }
        Ok(mutants)
    }

    /// The machine of which this one is a mutant, or else itself.
    pub fn original(&self) -> Machine {
        Machine { base: self.base.clone(), edit: None }
    }

    /// The changed transition, if this machine is one of the mutants of `original`.
    pub fn edit_of(&self, original: &Machine) -> Option<Transition> {
        let (position, _) =
            self.edit.filter(|_| original.edit.is_none() && self.base == original.base)?;
        self.transitions_in(position as usize..position as usize + 1).next()
    }

    /// An input that only one of the two machines has.
    pub fn unshared_input<'m>(&'m self, other: &'m Machine) -> Option<&'m str> {
        let only_in = |a: &'m Machine, b: &Machine| {
            let position = a
                .inputs()
                .numbers_in(b.inputs())
                .iter()
                .position(|&number| number == Input::NONE)?;
            Some(&*a.inputs()[Input::new(position)])
        };
        if self.inputs() == other.inputs() {
            None
        } else {
            only_in(self, other).or_else(|| only_in(other, self))
        }
    }

    /// A machine with the same alphabets.
    pub(super) fn with_transitions(
        &self,
        states: Alphabet<State>,
        initial: State,
        transitions: Vec<Transition>,
    ) -> Result<Machine, Limit> {
        Machine::new(self.inputs().clone(), self.outputs().clone(), states, initial, transitions)
    }
}
