use std::ops::Range;

use super::FormatError;
use crate::theory::machine::{Machine, Transition};
use crate::theory::{Input, State, SymbolSet};

/// A machine while a reader collects it.
#[derive(Default)]
pub struct Draft {
    pub inputs: SymbolSet,
    pub outputs: SymbolSet,
    pub states: SymbolSet,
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

impl Draft {
    pub fn reserve(&mut self, transitions: usize) {
        self.transitions.reserve(transitions);
        self.places.reserve(transitions);
    }

    #[inline]
    pub fn add(&mut self, transition: Transition, bytes: Range<usize>) {
        self.transitions.push(transition);
        let bytes = bytes.start as u32..bytes.end as u32;
        self.places.push(Place { source: transition.source, input: transition.input, bytes });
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

    pub fn finish(self) -> Result<LoadedMachine, FormatError> {
        if self.states.is_empty() {
            return Err(FormatError::new("it has no states"));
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
