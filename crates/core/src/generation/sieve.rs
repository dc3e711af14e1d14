//! What has been seen of the tests after the basis words, arranged by trace.
//!
//! Comparing each class with each basis word is quadratic. But a suite only grows, so a basis word
//! that was found apart from one class is apart from every class that has the same trace.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::machine::Mealy;
use crate::{Idx, Input, Output, State};

/// It starts afresh when it has about this size.
const MOST_BYTES: usize = 64 << 20;
/// What an entry takes besides its bits.
const ENTRY_BYTES: usize = 80;

/// A sequence of inputs and outputs in turn. 0 is the empty one.
pub type Trace = u32;

pub struct Sieve {
    states: usize,
    longer: FxHashMap<(Trace, u32), Trace>,
    /// The inputs of the longest trace.
    pub depth: usize,
    /// For each trace, the states whose basis words are known to have it, and their number.
    holders: Vec<(FixedBitSet, usize)>,
}

impl Sieve {
    pub fn new(states: usize) -> Sieve {
        Sieve { states, longer: FxHashMap::default(), depth: 0, holders: vec![Default::default()] }
    }

    /// Notes that a word is tested after the basis word of `state`.
    pub fn learn(&mut self, machine: &Mealy, state: State, word: &[Input]) {
        if self.holders.len() * (ENTRY_BYTES + self.states / 8) > MOST_BYTES {
            *self = Sieve::new(self.states);
        }
        self.depth = self.depth.max(word.len());
        let steps = word.iter().zip(machine.run(state, word));
        steps.flat_map(|(&input, step)| [input.0, step.output.0]).fold(0, |trace, symbol| {
            let longer = *self.longer.entry((trace, symbol)).or_insert_with(|| {
                self.holders.push((FixedBitSet::with_capacity(self.states), 0));
                self.holders.len() as Trace - 1
            });
            let (holders, count) = &mut self.holders[longer as usize];
            *count += usize::from(!holders.put(state.index()));
            longer
        });
    }

    /// Drops the rivals that are known to go on from `trace` with this input and another output.
    /// Returns the longer trace, if any state is known to have it.
    pub fn sift(
        &self,
        trace: Trace,
        (input, output): (Input, Output),
        rivals: &mut FixedBitSet,
    ) -> Option<Trace> {
        let asked = *self.longer.get(&(trace, input.0))?;
        let answered = self.longer.get(&(asked, output.0)).copied();
        let (tested, count) = &self.holders[asked as usize];
        match answered.map(|answered| &self.holders[answered as usize]) {
            None => rivals.difference_with(tested),
            Some((_, agreeing)) if agreeing == count => {}
            Some((agreeing, _)) => {
                let known = tested.as_slice().iter().zip(agreeing.as_slice());
                for (rivals, (tested, agreeing)) in rivals.as_mut_slice().iter_mut().zip(known) {
                    *rivals &= !tested | agreeing;
                }
            }
        }
        answered
    }
}
