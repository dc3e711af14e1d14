//! Unique input/output sequences: words on which one state answers unlike every other.

use super::search::{self, Puzzle};
use crate::solve::{Budget, Halt, Optimum};
use crate::theory::machine::Mealy;
use crate::theory::{Input, State, Word};

pub fn shortest_uio(machine: &Mealy, state: State, budget: &Budget) -> Optimum<Word> {
    let fewest = vec![Vec::new(); machine.state_count()];
    search::shortest(Rivals { machine, state, fewest }, budget)
}

/// Whether `state` defines the word, and it is a UIO of that state.
pub fn identifies(machine: &Mealy, state: State, word: &[Input]) -> bool {
    let differs = |other| {
        let mut steps = machine.run(state, word).zip(machine.run(other, word));
        steps.any(|(own, others)| own.output != others.output)
    };
    machine.after(state, word).is_some()
        && machine.states().all(|other| other == state || differs(other))
}

/// A position is where the state has got to, and then, in order, where its rivals have: the
/// states that have answered like it so far.
#[derive(Clone)]
struct Rivals<'m> {
    machine: &'m Mealy,
    state: State,
    /// For each state, the smallest sets of rivals that it has been seen with.
    fewest: Vec<Vec<Vec<State>>>,
}

/// Comparing with more sets than this costs more than it prunes.
const SETS_COMPARED: usize = 16;

impl Puzzle for Rivals<'_> {
    fn inputs(&self) -> std::ops::Range<Input> {
        self.machine.inputs()
    }

    fn start(&self) -> Vec<u32> {
        let rivals = self.machine.states().filter(|&other| other != self.state);
        std::iter::once(self.state).chain(rivals).collect()
    }

    fn play(&mut self, position: &[u32], input: Input, next: &mut Vec<u32>) -> bool {
        let own = self.machine.step(position[0], input);
        next.push(own.target);
        for &rival in &position[1..] {
            let step = self.machine.step(rival, input);
            if step == own || !step.is_defined() {
                return false;
            }
            if step.output == own.output {
                next.push(step.target);
            }
        }
        next[1..].sort_unstable();
        next.dedup();
        own.is_defined()
    }

    fn gap(&self, position: &[u32]) -> u64 {
        position.len() as u64 - 1
    }

    /// More rivals never help.
    fn is_redundant(&mut self, position: &[u32], budget: &Budget) -> Result<bool, Halt> {
        let (sets, rivals) = (&mut self.fewest[position[0] as usize], &position[1..]);
        let smaller = sets.partition_point(|set| set.len() < rivals.len());
        budget.spend(2 * smaller)?;
        let among_rivals = |state| rivals.binary_search(state).is_ok();
        if sets[..smaller].iter().any(|set| set.iter().all(among_rivals)) {
            return Ok(true);
        }
        if smaller < SETS_COMPARED {
            sets.truncate(SETS_COMPARED - 1);
            sets.insert(smaller, rivals.to_vec());
        }
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::super::cases;
    use super::*;

    /// Breadth first over where every single state is, and whether it has been told apart.
    fn shortest_length(machine: &Mealy, state: State) -> Option<usize> {
        let (mut level, mut seen) = (vec![Word::new()], FxHashSet::default());
        while !level.is_empty() {
            if let Some(word) = level.iter().find(|word| identifies(machine, state, word)) {
                return Some(word.len());
            }
            let situation = |word: &Word| -> Vec<_> {
                let answer = |from| machine.run(from, word).map(|step| step.output);
                let told = |other| answer(state).zip(answer(other)).any(|(a, b)| a != b);
                machine.states().map(|other| (told(other), machine.after(other, word))).collect()
            };
            let longer = level
                .iter()
                .flat_map(|word| machine.inputs().map(move |input| [&word[..], &[input]].concat()));
            level = longer.filter(|word| seen.insert(situation(word))).collect();
        }
        None
    }

    #[test]
    fn shortest_uios_agree_with_brute_force_and_so_do_their_bounds() {
        for machine in cases::machines(400, 5) {
            for state in machine.states() {
                let expected = shortest_length(&machine, state);
                for steps in [40, 150, 400, Budget::DEFAULT_STEPS] {
                    let found = shortest_uio(&machine, state, &Budget::new(steps));
                    let valid = |word: &Word| identifies(&machine, state, word);
                    cases::check_least(found, steps, expected, valid, Vec::len);
                }
            }
        }
    }
}
