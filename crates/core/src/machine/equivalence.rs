//! Comparing behaviours, with a shortest trace where they differ.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Machine, Mealy, Step, Transition};
use crate::graph::UnionFind;
use crate::solve::Limit;
use crate::{Idx, Input, NONE, Output, State, Symbol, SymbolSet, Word};

const SUBSETS: Limit =
    Limit { counts: "states in the subsets that determinising a machine visits", most: 20_000_000 };

/// A breadth-first search that remembers how it came to each place.
pub struct Trace<P> {
    entries: Vec<(P, u32, Input)>,
}

impl<P: Clone> Trace<P> {
    pub fn new(start: P) -> Self {
        Trace { entries: vec![(start, NONE, Input::NONE)] }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<P> {
        self.entries.get(index).map(|entry| entry.0.clone())
    }

    /// Adds the place that `input` leads to from the entry `parent`, and returns its index.
    #[inline]
    pub fn push(&mut self, parent: usize, input: Input, place: P) -> usize {
        self.entries.push((place, parent as u32, input));
        self.entries.len() - 1
    }

    pub fn word(&self, mut index: usize) -> Word {
        let mut word = Vec::new();
        while index != 0 {
            word.push(self.entries[index].2);
            index = self.entries[index].1 as usize;
        }
        word.reverse();
        word
    }

    /// The word of an entry, and then `input`.
    pub fn word_then(&self, index: usize, input: Input) -> Word {
        let mut word = self.word(index);
        word.push(input);
        word
    }
}

impl Mealy {
    /// A shortest word that this machine defines and `other` answers differently or not at all.
    pub fn disagreement(&self, other: &Mealy) -> Option<Word> {
        let mut search = Trace::new((self.initial, other.initial));
        // Most states meet one partner only, which spares the hashing.
        let (mut partner, mut seen) =
            (vec![State::NONE; other.state_count()], FxHashSet::default());
        partner[other.initial] = self.initial;
        for index in 0.. {
            let (own, theirs) = search.get(index)?;
            for (input, expected) in self.moves(own) {
                let actual = other.step(theirs, input);
                if actual.output != expected.output {
                    return Some(search.word_then(index, input));
                }
                let pair = (expected.target, actual.target);
                let first = &mut partner[actual.target];
                if *first == State::NONE {
                    *first = expected.target;
                    search.push(index, input, pair);
                } else if *first != expected.target && seen.insert(pair) {
                    search.push(index, input, pair);
                }
            }
        }
        None
    }
}

/// A shortest exchange after which two machines can answer one more input differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    pub inputs: Vec<Symbol>,
    /// The answers of both machines to all inputs but the last.
    pub shared: Vec<Symbol>,
    /// Every answer that each machine can give to the last input.
    pub last: [Vec<Symbol>; 2],
}

impl Machine {
    /// Compares the exchanges that two machines over the same inputs can take part in.
    pub fn divergence(&self, other: &Machine) -> Result<Option<Divergence>, Limit> {
        let (left, right) = (self.observable()?, other.observable()?);
        let inputs = right.inputs().numbers_in(left.inputs());
        let mut names = SymbolSet::clone(left.outputs());
        let outputs: Vec<Output> =
            right.outputs().iter().map(|output| names.intern(output)).collect();
        let label = |transition: &Transition| (transition.input, transition.output);
        // Hopcroft and Karp: pairs that follow from earlier ones by transitivity need no visit.
        let offset = left.states().len();
        let mut merged = UnionFind::new(offset + right.states().len());
        let mut search = Trace::new((left.initial(), right.initial()));
        // For each entry of the search, its parent and the output that led to it.
        let mut answers = vec![(0, Output::NONE)];
        let mut index = 0;
        while let Some((own, theirs)) = search.get(index) {
            let own: Vec<Transition> = left.transitions_from(own).collect();
            let rename = |t: Transition| Transition {
                input: inputs[t.input],
                output: outputs[t.output],
                ..t
            };
            let mut theirs: Vec<Transition> = right.transitions_from(theirs).map(rename).collect();
            theirs.sort_unstable();
            let agreed = own.iter().zip(&theirs).take_while(|(a, b)| label(a) == label(b)).count();
            if let Some((input, _)) =
                own.get(agreed).into_iter().chain(theirs.get(agreed)).map(label).min()
            {
                let path =
                    std::iter::successors(Some(answers[index]), |entry| Some(answers[entry.0]));
                let mut shared: Vec<Output> = path
                    .map(|entry| entry.1)
                    .take_while(|&output| output != Output::NONE)
                    .collect();
                shared.reverse();
                let last = [own, theirs].map(|row| {
                    row.iter()
                        .filter(|t| t.input == input)
                        .map(|t| names[t.output].clone())
                        .collect()
                });
                let inputs = left.inputs().spell(&search.word_then(index, input));
                return Ok(Some(Divergence { inputs, shared: names.spell(&shared), last }));
            }
            for (a, b) in own.iter().zip(&theirs) {
                if merged.union(a.target, State::new(offset + b.target.index())) {
                    search.push(index, a.input, (a.target, b.target));
                    answers.push((index, a.output));
                }
            }
            index += 1;
        }
        Ok(None)
    }

    /// An equivalent machine in which a state, an input and an output determine the next state.
    pub fn observable(&self) -> Result<Machine, Limit> {
        if self.table().is_ok() {
            return Ok(self.clone());
        }
        let mut subsets = IndexSet::<Vec<State>, FxBuildHasher>::from_iter([vec![self.initial()]]);
        let (mut transitions, mut visited, mut source) = (Vec::new(), 0, 0);
        while let Some(subset) = subsets.get_index(source) {
            let moves = subset.iter().flat_map(|&state| self.transitions_from(state));
            let mut moves: Vec<_> = moves.map(|t| (t.input, t.output, t.target)).collect();
            visited += moves.len();
            SUBSETS.admit(visited)?;
            moves.sort_unstable();
            moves.dedup();
            for alike in moves.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                let target =
                    State::new(subsets.insert_full(alike.iter().map(|entry| entry.2).collect()).0);
                transitions.push(Transition::new(
                    State::new(source),
                    alike[0].0,
                    Step { output: alike[0].1, target },
                ));
            }
            source += 1;
        }
        let states: SymbolSet<State> =
            (0..subsets.len()).map(|number| number.to_string()).collect();
        self.with_transitions(states.into(), State(0), transitions)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::random;

    /// Every output word that the machine can give to `word`.
    fn answers(machine: &Machine, word: &[Input]) -> BTreeSet<Vec<Output>> {
        let mut runs = BTreeSet::from([(Vec::new(), machine.initial())]);
        for &input in word {
            let extend = |(answer, state): &(Vec<Output>, State)| -> Vec<_> {
                let taken = machine.transitions_from(*state).filter(|t| t.input == input);
                taken.map(|t| ([&answer[..], &[t.output]].concat(), t.target)).collect()
            };
            runs = runs.iter().flat_map(extend).collect();
        }
        runs.into_iter().map(|(answer, _)| answer).collect()
    }

    #[test]
    fn the_divergence_is_a_shortest_word_with_other_answers() {
        let words = random::all_words(2, 6);
        let mut equivalent = 0;
        for mut rng in random::seeds(400) {
            let base = random::named(&random::machine(&mut rng, 3, 2, 2, false));
            let [left, right] = [(); 2].map(|()| {
                let mut transitions: Vec<Transition> = base.transitions().collect();
                let position = rng.usize(..transitions.len());
                let changed = Transition { target: State(rng.u32(..3)), ..transitions[position] };
                transitions.push(changed);
                if rng.bool() {
                    transitions.remove(position);
                }
                base.with_transitions(base.states().clone(), State(0), transitions).unwrap()
            });
            let shortest = words.iter().find(|word| answers(&left, word) != answers(&right, word));
            let found = left.divergence(&right).unwrap().map(|found| found.inputs.len());
            assert_eq!(found.filter(|&length| length <= 6), shortest.map(Vec::len));
            equivalent += usize::from(found.is_none());
            if let (Ok(left), Ok(right)) = (left.table(), right.table()) {
                assert_eq!(left.disagreement(&right).map(|word| word.len()), found);
            }
        }
        assert!(
            (40..360).contains(&(equivalent / random::factor())),
            "{equivalent} equivalent pairs"
        );
    }
}
