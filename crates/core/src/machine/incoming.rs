use super::Mealy;
use crate::graph::Lists;
use crate::{Idx, Input, State};

/// The transitions into each state.
#[derive(Clone)]
pub struct Incoming(Lists<(Input, State)>);

impl Incoming {
    pub fn of(machine: &Mealy) -> Incoming {
        let by_target = machine
            .transitions()
            .map(|(source, input, step)| (step.target.index(), (input, source)));
        Incoming(Lists::grouped(machine.state_count(), by_target))
    }

    /// The same, with each state's list in the order of inputs and not of sources.
    pub fn by_input(mut self) -> Incoming {
        self.0.sort_and_dedup();
        self
    }

    /// The input and source of each transition into `state`.
    #[inline]
    pub fn to(&self, state: State) -> &[(Input, State)] {
        &self.0[state.index()]
    }
}
