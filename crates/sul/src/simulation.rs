//! A machine that stands in for a program.

use tspec_core::machine::{Machine, Mealy};
use tspec_core::{Input, State};

use crate::Sul;

/// A deterministic implementation of a machine without clocks or magnitudes. Where the machine
/// allows several transitions, a seed picks one of them, once and for all.
pub struct Simulation {
    machine: Machine,
    table: Mealy,
    state: State,
    /// An answer that the machine does not name, for where any will do.
    other: String,
}

/// Why a simulation cannot take an input. It stays as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    UnknownInput,
    Undefined(State, Input),
}

impl Simulation {
    pub fn new(machine: &Machine, seed: u64) -> Simulation {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut table = Mealy::new(machine.states().len(), machine.inputs().len());
        let transitions: Vec<_> = machine.transitions().collect();
        for choices in transitions.chunk_by(|a, b| (a.source, a.input) == (b.source, b.input)) {
            let chosen = choices[rng.u32(..choices.len() as u32) as usize];
            table.set(chosen.source, chosen.input, chosen.step());
        }
        let other = machine.outputs().unused("other", '_');
        Simulation { machine: machine.clone(), table, state: machine.initial(), other }
    }
}

impl Sul for Simulation {
    type Error = Refusal;

    fn reset(&mut self) -> Result<Option<&str>, Refusal> {
        self.state = self.machine.initial();
        Ok(self.machine.initial_output().map(|output| &*self.machine.outputs()[output]))
    }

    fn step(&mut self, input: &str) -> Result<&str, Refusal> {
        let input = self.machine.inputs().find(input).ok_or(Refusal::UnknownInput)?;
        let step = self.table.step(self.state, input);
        if !step.is_defined() {
            return Err(Refusal::Undefined(self.state, input));
        }
        self.state = step.target;
        let is_any = self.machine.any_output() == Some(step.output);
        Ok(if is_any { &self.other } else { &self.machine.outputs()[step.output] })
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Refusal::UnknownInput => "the machine has no such input",
            Refusal::Undefined(..) => "the machine has no transition for the input",
        })
    }
}
