//! Hopcroft's minimisation, in O(m log n) for m transitions and n states.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Incoming, Machine, Mealy, Step};
use crate::solve::Limit;
use crate::{Idx, Output, State};

/// The smallest machine with the same defined words and answers. Its states are numbered breadth
/// first, so equivalent machines have equal minimal forms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Minimal {
    pub machine: Mealy,
    /// For each of its states, the first state of the original that it stands for.
    pub originals: Vec<State>,
}

impl Mealy {
    pub fn minimize(&self) -> Minimal {
        let classes = self.equivalence_classes();
        let mut numbers = vec![State::NONE; self.state_count()];
        numbers[classes[self.initial] as usize] = State(0);
        let mut originals = vec![self.initial];
        let mut machine = Mealy::new(0, self.input_count());
        while let Some(&original) = originals.get(machine.state_count()) {
            let state = machine.add_state();
            for (input, step) in self.moves(original) {
                let number = &mut numbers[classes[step.target] as usize];
                if *number == State::NONE {
                    *number = State::new(originals.len());
                    originals.push(step.target);
                }
                machine.set(state, input, Step { target: *number, ..step });
            }
        }
        Minimal { machine, originals }
    }

    /// For every state, reachable or not, a number that exactly the equivalent states share.
    pub fn equivalence_classes(&self) -> Vec<u32> {
        let mut partition = Partition::by_outputs(self);
        if partition.blocks.len() == self.state_count() {
            return partition.block_of;
        }
        let incoming = Incoming::of(self);
        // One block can be left out: what splits on all the others has split on it too.
        let largest =
            (0..partition.blocks.len()).max_by_key(|&block| partition.blocks[block].len());
        let mut splitters: Vec<usize> =
            (0..partition.blocks.len()).filter(|&block| Some(block) != largest).collect();
        let mut sources: Vec<Vec<State>> = vec![Vec::new(); self.input_count()];
        let mut inputs = Vec::new();
        while let Some(splitter) = splitters.pop() {
            for &target in &partition.states[partition.blocks[splitter].clone()] {
                for &(input, source) in incoming.to(target) {
                    if sources[input].is_empty() {
                        inputs.push(input);
                    }
                    sources[input].push(source);
                }
            }
            let known = partition.blocks.len();
            inputs.drain(..).for_each(|input| partition.split(sources[input].drain(..)));
            splitters.extend(known..partition.blocks.len());
        }
        partition.block_of
    }
}

/// States arranged so that each block is a range.
struct Partition {
    states: Vec<State>,
    position_of: Vec<u32>,
    block_of: Vec<u32>,
    blocks: Vec<Range<usize>>,
    /// How many states at the front of each block are marked for the next split.
    marked: Vec<usize>,
    touched: Vec<usize>,
}

impl Partition {
    fn by_outputs(machine: &Mealy) -> Partition {
        let outputs: Vec<Output> =
            machine.states().flat_map(|state| machine.row(state)).map(|step| step.output).collect();
        let width = machine.input_count();
        let mut numbers = FxHashMap::default();
        let block_of: Vec<u32> = (0..machine.state_count())
            .map(|state| {
                let next = numbers.len() as u32;
                *numbers.entry(&outputs[state * width..][..width]).or_insert(next)
            })
            .collect();
        let mut states: Vec<State> = machine.states().collect();
        states.sort_by_key(|&state| block_of[state]);
        let mut position_of = vec![0; states.len()];
        (0..).zip(&states).for_each(|(position, &state)| position_of[state] = position);
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for block in states.chunk_by(|&a, &b| block_of[a] == block_of[b]) {
            let start = blocks.last().map_or(0, |last| last.end);
            blocks.push(start..start + block.len());
        }
        Partition {
            marked: vec![0; states.len()],
            states,
            position_of,
            block_of,
            blocks,
            touched: Vec::new(),
        }
    }

    /// Parts each block into its states that are `chosen` and the others. The smaller part
    /// becomes the new block.
    fn split(&mut self, chosen: impl Iterator<Item = State>) {
        for state in chosen {
            let block = self.block_of[state] as usize;
            if self.marked[block] == 0 {
                self.touched.push(block);
            }
            let (front, position) =
                (self.blocks[block].start + self.marked[block], self.position_of[state]);
            self.position_of[self.states[front]] = position;
            self.position_of[state] = front as u32;
            self.states.swap(front, position as usize);
            self.marked[block] += 1;
        }
        while let Some(block) = self.touched.pop() {
            let Range { start, end } = self.blocks[block];
            let middle = start + std::mem::take(&mut self.marked[block]);
            if middle == end {
                continue;
            }
            let (front, back) = (start..middle, middle..end);
            let (smaller, larger) =
                if front.len() <= back.len() { (front, back) } else { (back, front) };
            for &state in &self.states[smaller.clone()] {
                self.block_of[state] = self.blocks.len() as u32;
            }
            self.blocks[block] = larger;
            self.blocks.push(smaller);
        }
    }
}

impl Machine {
    /// Its minimal form, whose states keep the names of their originals.
    pub fn minimized(&self, minimal: &Minimal) -> Result<Machine, Limit> {
        let states = Arc::new(self.states().spell(&minimal.originals).into_iter().collect());
        Machine::named(&minimal.machine, self.inputs().clone(), self.outputs().clone(), states)
    }
}
#[cfg(test)]
mod tests {
    use crate::random;

    #[test]
    fn classes_agree_with_comparing_all_short_words() {
        for mut rng in random::seeds(600) {
            let (states, partial) = (rng.usize(1..8), rng.bool());
            let machine = random::machine(&mut rng, states, 2, 2, partial);
            let words = random::all_words(2, states);
            let answers = |state| -> Vec<Vec<_>> {
                words
                    .iter()
                    .map(|word| machine.run(state, word).map(|step| step.output).collect())
                    .collect()
            };
            let answers: Vec<_> = machine.states().map(answers).collect();
            let classes = machine.equivalence_classes();
            for (a, b) in (0..states).flat_map(|a| (0..a).map(move |b| (a, b))) {
                assert_eq!(classes[a] == classes[b], answers[a] == answers[b], "{machine:?}");
            }
            let minimal = machine.minimize().machine;
            assert_eq!(minimal.disagreement(&machine).or(machine.disagreement(&minimal)), None);
            assert_eq!(minimal.minimize().machine, minimal);
        }
    }
}
