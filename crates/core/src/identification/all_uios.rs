//! A UIO for every state, at far less than the cost of a search for each. UIOs are passed back along
//! invertible transitions, as in Naik, "Efficient Computation of Unique Input/Output Sequences in
//! Finite-State Machines" (1997).

use std::collections::VecDeque;

use super::invertible::invertible_part;
use super::shortest_uio;
use super::uncertainty::{Track, advance, all_states, groups};
use crate::machine::{Incoming, Mealy, Step};
use crate::solve::{Budget, Halt, Optimum, with_stack};
use crate::words::{Builder, NodeId, Words};
use crate::{Idx, Input, State, Word};

/// The steps that trying all short words may take: for each transition, and in all.
const SHORT_WORD_STEPS: u64 = 1000;
const MOST_SHORT_WORD_STEPS: u64 = 50_000_000;
/// The steps for each transition that a state's first search may take.
const SEARCH_STEPS: u64 = 100;
/// Once one state is known to lack a UIO, the steps spent on naming others.
const NAMING_STEPS: u64 = 20_000_000;

/// Why not every state has a UIO to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingUios {
    /// Proved to have none.
    pub lacking: Vec<State>,
    pub undecided: Vec<State>,
    /// What stopped the search. Only `lacking` states stop it otherwise.
    pub halt: Option<Halt>,
}

/// A short UIO for each state, though not always a shortest one, as a node of `builder`.
///
/// All states try the short words together. After that, each UIO found serves every state with an
/// invertible walk to its owner, and only the rest are searched for, with ever more steps.
pub fn uios(
    machine: &Mealy,
    builder: &mut Builder,
    budget: &Budget,
) -> Result<Vec<NodeId>, MissingUios> {
    let mut finder = AllUios::new(machine, builder, budget);
    let halt = finder.run().err();
    let with = |wanted| machine.states().filter(|&s| finder.statuses[s] == wanted).collect();
    let missing = MissingUios { lacking: with(Status::Lacks), undecided: with(Status::Open), halt };
    let word = |status| if let Status::Has { word, .. } = status { Some(word) } else { None };
    finder.statuses.into_iter().map(word).collect::<Option<_>>().ok_or(missing)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Open,
    Has { word: NodeId, length: usize },
    Lacks,
}

struct AllUios<'m> {
    machine: &'m Mealy,
    budget: &'m Budget<'m>,
    /// The invertible transitions on the inputs that every state defines. Such a transition,
    /// followed by a UIO of its target, is a UIO of its source.
    invertible: Mealy,
    incoming: Incoming,
    statuses: Vec<Status>,
    builder: &'m mut Builder,
}

impl<'m> AllUios<'m> {
    fn new(machine: &'m Mealy, builder: &'m mut Builder, budget: &'m Budget<'m>) -> Self {
        let mut invertible = invertible_part(machine);
        for input in machine.inputs() {
            if machine.states().any(|state| !machine.step(state, input).is_defined()) {
                machine
                    .states()
                    .for_each(|state| _ = invertible.set(state, input, Step::UNDEFINED));
            }
        }
        let (incoming, statuses) =
            (Incoming::of(&invertible), vec![Status::Open; machine.state_count()]);
        AllUios { machine, budget, invertible, incoming, statuses, builder }
    }

    fn run(&mut self) -> Result<(), Halt> {
        let (machine, budget) = (self.machine, self.budget);
        let size = (machine.state_count() * machine.input_count().max(1)) as u64;
        let all = all_states(machine, |_| true);
        let share = (SHORT_WORD_STEPS * size).min(MOST_SHORT_WORD_STEPS).min(budget.left() / 4);
        budget.attempt(share, || {
            let mut length = 0;
            while self.try_short_words(&all, &mut Word::new(), length)? {
                length += 1;
            }
            Ok(())
        })?;
        let mut found: Vec<_> = machine.states().filter(|&state| self.length(state) > 0).collect();
        found.sort_by_key(|&state| self.length(state));
        self.extend(found.into())?;

        let mut steps = SEARCH_STEPS * size;
        while self.statuses.contains(&Status::Open) {
            if self.search_until_one_lacks(steps)? {
                let name_others = || {
                    while self.statuses.contains(&Status::Open) {
                        if !self.search_until_one_lacks(steps)? {
                            steps *= 4;
                        }
                    }
                    Ok(())
                };
                return budget.attempt(NAMING_STEPS, name_others).map(drop);
            }
            steps = steps.saturating_mul(4);
        }
        Ok(())
    }

    fn is_open(&self, state: State) -> bool {
        self.statuses.get(state.index()) == Some(&Status::Open)
    }

    fn length(&self, state: State) -> usize {
        if let Status::Has { length, .. } = self.statuses[state] { length } else { 0 }
    }

    fn record(&mut self, state: State, word: &[Input]) -> Result<(), Halt> {
        let node = self.builder.prepend(word, Words::LEAF)?;
        self.statuses[state] = Status::Has { word: node, length: word.len() };
        Ok(())
    }

    /// Follows states that answer `word` alike through all words of `left` more inputs. Returns
    /// whether a longer word could still be the UIO of one that has none yet.
    fn try_short_words(
        &mut self,
        tracks: &[Track],
        word: &mut Word,
        left: usize,
    ) -> Result<bool, Halt> {
        match tracks {
            _ if !tracks.iter().any(|track| self.is_open(track.origin)) => return Ok(false),
            [alone] => return self.record(alone.origin, word).map(|()| false),
            _ if left == 0 => return Ok(true),
            _ => {}
        }
        let mut may_succeed = false;
        for input in self.machine.inputs() {
            self.budget.spend(8 + 2 * tracks.len())?;
            if tracks.iter().all(|track| self.machine.step(track.at, input).is_defined()) {
                word.push(input);
                for group in groups(&advance(self.machine, tracks, input)) {
                    may_succeed |= with_stack(|| self.try_short_words(group, word, left - 1))?;
                }
                word.pop();
            }
        }
        Ok(may_succeed)
    }

    /// Passes the UIOs of these states back along invertible walks.
    fn extend(&mut self, mut owners: VecDeque<State>) -> Result<(), Halt> {
        while let Some(owner) = owners.pop_front() {
            let Status::Has { word, length } = self.statuses[owner] else { continue };
            for &(input, source) in self.incoming.to(owner) {
                if self.is_open(source) {
                    self.budget.spend(4)?;
                    let word = self.builder.prepend(&[input], word)?;
                    self.statuses[source] = Status::Has { word, length: length + 1 };
                    owners.push_back(source);
                }
            }
        }
        Ok(())
    }

    /// Gives each open state a search of at most `steps` steps.
    fn search_until_one_lacks(&mut self, steps: u64) -> Result<bool, Halt> {
        for state in self.machine.states() {
            if !self.is_open(state) {
                continue;
            }
            let search = || match shortest_uio(self.machine, state, self.budget) {
                Optimum::Open { halt: Halt::Interrupted, .. } => Err(Halt::Interrupted),
                Optimum::Open { best: None, halt: Halt::Exhausted, .. } => Err(Halt::Exhausted),
                outcome => Ok(outcome),
            };
            match self.budget.attempt(steps, search)? {
                None => {}
                Some(Optimum::Exact(word) | Optimum::Open { best: Some(word), .. }) => {
                    self.record(state, &word)?;
                    self.extend([state].into())?;
                }
                Some(Optimum::Open { halt, .. }) => return Err(halt),
                Some(Optimum::Impossible) => {
                    self.rule_out(state);
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A state without a UIO has no invertible walk to a state with one.
    fn rule_out(&mut self, state: State) {
        let mut lacking = vec![state];
        while let Some(state) = lacking.pop() {
            if self.is_open(state) {
                self.statuses[state] = Status::Lacks;
                lacking.extend(self.invertible.moves(state).map(|(_, step)| step.target));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::cases::{self, identifies};
    use super::*;

    fn listed(machine: &Mealy, steps: u64) -> Result<Vec<Word>, MissingUios> {
        let mut builder = Builder::default();
        let nodes = uios(machine, &mut builder, &Budget::new(steps))?;
        Ok(nodes.into_iter().flat_map(|node| Vec::from_iter(builder.finish(node).iter())).collect())
    }

    #[test]
    fn every_state_gets_a_uio_unless_some_are_rightly_named() {
        for machine in cases::machines(1500, 9) {
            let lacks = |&state: &State| {
                shortest_uio(&machine, state, &Budget::default()) == Optimum::Impossible
            };
            let lacking: Vec<State> = machine.states().filter(lacks).collect();
            // Small budgets cut the short words off, and leave more to the other two means.
            for steps in [300, 2000, Budget::DEFAULT_STEPS] {
                match listed(&machine, steps) {
                    Ok(words) => {
                        assert_eq!(words.len(), machine.state_count());
                        assert!(
                            State::enumerate(&words).all(|(s, word)| identifies(&machine, s, word))
                        );
                    }
                    Err(missing) if steps == Budget::DEFAULT_STEPS => {
                        assert!(!lacking.is_empty());
                        assert_eq!((&missing.lacking, missing.undecided), (&lacking, vec![]));
                    }
                    Err(missing) => {
                        assert!(missing.lacking.iter().all(|state| lacking.contains(state)));
                        assert!(missing.halt.is_some() || !missing.lacking.is_empty());
                    }
                }
            }
        }
    }

    #[test]
    fn one_uio_serves_a_whole_ring() {
        let mut ring = Mealy::new(2000, 1);
        for state in ring.states() {
            ring.set(
                state,
                Input(0),
                Step {
                    output: crate::Output((state.0 == 0).into()),
                    target: State((state.0 + 1) % 2000),
                },
            );
        }
        let words = listed(&ring, 1_000_000).unwrap();
        assert!([0, 1, 1999].map(State).iter().all(|&state| identifies(
            &ring,
            state,
            &words[state]
        )));
    }
}
