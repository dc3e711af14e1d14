//! Words that take every conforming implementation to a given state of the specification.
//!
//! The terms are those of Hierons, "Testing from a Nondeterministic Finite State Machine Using
//! Adaptive State Counting" (2004), and of Petrenko and Yevtushenko, "Adaptive Testing of
//! Deterministic Implementations Specified by Nondeterministic FSMs" (2011).

use std::collections::{BTreeSet, VecDeque};

use super::Observable;
use crate::graph::Lists;
use crate::machine::ProductSearch;
use crate::solve::{Budget, Halt};
use crate::{Idx, Input, State, Word};

/// The search over sets of states is exponential, so it stops after this many with several states.
const MOST_SETS: usize = 2_000;
/// Every word of a preamble gets all the tests of its state, so a preamble with more words than
/// this seldom saves what it costs.
const MOST_PREAMBLE_WORDS: usize = 32;

impl Observable {
    /// For each *d-reachable* state, a shortest word that reaches it whatever the answers.
    pub fn access(&self, budget: &Budget) -> Result<Vec<Option<Word>>, Halt> {
        let mut words = vec![None; self.state_count()];
        let mut search = ProductSearch::new(vec![Observable::INITIAL]);
        let (mut sets, mut missing) = (0, words.len());
        while let Some(states) = search.pop().filter(|_| missing > 0) {
            if let [state] = states[..] {
                budget.spend(words[state].insert(search.word()).len())?;
                missing -= 1;
            }
            for input in self.inputs() {
                budget.spend(8 + 4 * states.len())?;
                let rows = states.iter().map(|&state| self.answers(state, input));
                if rows.clone().any(<[_]>::is_empty) {
                    continue;
                }
                let mut next = Vec::from_iter(rows.flatten().map(|step| step.target));
                next.sort_unstable();
                next.dedup();
                let is_set = next.len() > 1;
                if (!is_set || sets < MOST_SETS) && search.push(input, next) {
                    sets += usize::from(is_set);
                }
            }
        }
        Ok(words)
    }

    /// For each of `goals` that is *definitely reachable*, the words of a *preamble*: a strategy
    /// that chooses each input by the answers so far. One of the words takes an implementation there.
    pub(super) fn preambles(
        &self,
        goals: impl Iterator<Item = State>,
        budget: &Budget,
    ) -> Result<Vec<(Word, State)>, Halt> {
        let rows = self.states().flat_map(|state| self.inputs().map(move |input| (state, input)));
        let arrivals = rows.clone().flat_map(|(state, input)| {
            self.answers(state, input).iter().map(move |step| (step.target.index(), (state, input)))
        });
        let incoming = Lists::grouped(self.state_count(), arrivals);
        let answers = Vec::from_iter(rows.map(|(state, input)| self.answers(state, input).len()));
        let mut found = Vec::new();
        for goal in goals {
            budget.spend(incoming.items().len())?;
            // The attractor of the goal: a state joins once all answers to some input lead into it.
            let (mut strategy, mut astray) = (vec![None; self.state_count()], answers.clone());
            let mut queue = VecDeque::from([goal]);
            while let Some(state) = queue.pop_front() {
                for &(source, input) in &incoming[state.index()] {
                    let left = &mut astray[source.index() * self.inputs().len() + input.index()];
                    *left -= 1;
                    if *left == 0 && source != goal && strategy[source].is_none() {
                        strategy[source] = Some(input);
                        queue.push_back(source);
                    }
                }
            }
            if strategy[Observable::INITIAL].is_some() {
                let words = self.plays(&strategy).into_iter().flatten();
                found.extend(words.map(|word| (word, goal)));
            }
        }
        Ok(found)
    }

    /// The words that a strategy may give before it stops, unless they are too many.
    fn plays(&self, strategy: &[Option<Input>]) -> Option<Vec<Word>> {
        let mut under_way = BTreeSet::from([(Word::new(), Observable::INITIAL)]);
        let mut words = Vec::new();
        while let Some((word, state)) = under_way.pop_first() {
            let Some(input) = strategy[state] else {
                words.push(word);
                continue;
            };
            let longer = [&word[..], &[input]].concat();
            let steps = self.answers(state, input).iter();
            under_way.extend(steps.map(|step| (longer.clone(), step.target)));
            if words.len() + under_way.len() > MOST_PREAMBLE_WORDS {
                return None;
            }
        }
        Some(words)
    }
}
