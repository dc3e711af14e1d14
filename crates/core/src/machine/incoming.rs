use super::Mealy;
use crate::{Input, NONE, State};

/// The transitions into each state.
#[derive(Clone)]
pub struct Incoming {
    starts: Vec<u32>,
    arrivals: Vec<(Input, State)>,
}

impl Incoming {
    pub fn of(machine: &Mealy) -> Incoming {
        let mut starts = vec![0u32; machine.state_count() + 2];
        machine.transitions().for_each(|(_, _, step)| starts[step.target as usize + 2] += 1);
        (1..starts.len()).for_each(|state| starts[state] += starts[state - 1]);
        let mut arrivals = vec![(NONE, NONE); starts[starts.len() - 1] as usize];
        machine.transitions().for_each(|(source, input, step)| {
            let next = &mut starts[step.target as usize + 1];
            arrivals[*next as usize] = (input, source);
            *next += 1;
        });
        Incoming { starts, arrivals }
    }

    /// The same, with each state's arrivals in the order of their inputs and not of their sources.
    pub fn by_input(mut self) -> Incoming {
        for range in self.starts.windows(2) {
            self.arrivals[range[0] as usize..range[1] as usize].sort_unstable();
        }
        self
    }

    /// The input and source of each transition into `state`.
    #[inline]
    pub fn to(&self, state: State) -> &[(Input, State)] {
        &self.arrivals
            [self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }
}
