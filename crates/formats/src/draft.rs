use std::ops::Range;

use tspec_core::machine::{Machine, Transition};
use tspec_core::solve::Limit;
use tspec_core::{Input, Output, State, SymbolSet};

use super::FormatError;
use super::spelling::near_namesakes;

/// For formats in which a few bytes can stand for many transitions.
pub const TRANSITIONS: Limit =
    Limit { counts: "transitions that a machine's file stands for", most: 30_000_000 };

/// A machine while a reader collects it.
#[derive(Default)]
pub struct Draft {
    pub inputs: SymbolSet<Input>,
    pub outputs: SymbolSet<Output>,
    pub states: SymbolSet<State>,
    pub initial: State,
    /// What the user should know about how the file was read.
    pub notes: Vec<String>,
    transitions: Vec<Transition>,
    places: Vec<Place>,
}

/// A machine, and where its file declares each transition.
#[derive(Debug, PartialEq, Eq)]
pub struct LoadedMachine {
    pub machine: Machine,
    pub notes: Vec<String>,
    places: Vec<Place>,
}

#[derive(Debug, PartialEq, Eq)]
struct Place {
    source: State,
    input: Input,
    bytes: Range<u32>,
}

impl Place {
    #[inline]
    fn new(Transition { source, input, .. }: Transition, bytes: Range<usize>) -> Place {
        Place { source, input, bytes: bytes.start as u32..bytes.end as u32 }
    }
}

impl Draft {
    /// Makes one transition of each item. If they come from a vector, the places reuse its memory.
    pub fn set_transitions<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        meaning: impl Fn(&T) -> (Transition, Range<usize>),
    ) {
        self.transitions = Vec::with_capacity(items.size_hint().1.unwrap_or(0));
        let place = |item| {
            let (transition, bytes) = meaning(&item);
            self.transitions.push(transition);
            Place::new(transition, bytes)
        };
        self.places = items.map(place).collect();
    }

    #[inline]
    pub fn add(&mut self, transition: Transition, bytes: Range<usize>) {
        self.transitions.push(transition);
        self.places.push(Place::new(transition, bytes));
    }

    /// Adds a transition given as its source, input, output and target.
    pub fn add_named(&mut self, [source, input, output, target]: [&str; 4], bytes: Range<usize>) {
        let (source, target) = (self.states.intern(source), self.states.intern(target));
        let (input, output) = (self.inputs.intern(input), self.outputs.intern(output));
        self.add(Transition { source, input, output, target }, bytes);
    }

    /// Records that the file is a Moore machine or a DFA.
    pub fn note_outputs_on_states(&mut self) {
        let note = "its outputs are on states, so each input is answered with the output of its target; \
                    no test sees the initial state's own output";
        self.notes.push(note.into());
    }

    pub fn finish(mut self) -> Result<LoadedMachine, FormatError> {
        if self.states.is_empty() {
            return Err(FormatError::new("it has no states"));
        }
        // A slip in a name makes a new state or input, which then lacks transitions.
        if self.transitions.len() < self.states.len().saturating_mul(self.inputs.len()) {
            self.notes.extend(near_namesakes(&self.states, "states"));
            self.notes.extend(near_namesakes(&self.inputs, "inputs"));
        }
        let Draft { inputs, outputs, states, initial, notes, transitions, places } = self;
        let machine =
            Machine::new(inputs.into(), outputs.into(), states.into(), initial, transitions)?;
        Ok(LoadedMachine { machine, notes, places })
    }
}

impl LoadedMachine {
    /// The bytes that declare the transitions for this state and input.
    pub fn places(&self, source: State, input: Input) -> impl Iterator<Item = Range<usize>> {
        let declared =
            self.places.iter().filter(move |place| (place.source, place.input) == (source, input));
        declared
            .map(|place| place.bytes.start as usize..place.bytes.end as usize)
            .filter(|bytes| !bytes.is_empty())
    }
}
