//! A UIO for every state, at far less than the cost of a search for each.

use std::collections::VecDeque;

use super::invertible::invertible_part;
use super::runners::{Runner, advance, groups, line_up};
use super::shortest_uio;
use crate::machine::{Incoming, Mealy, Step};
use crate::solve::{Budget, Halt, Optimum, with_stack};
use crate::words::{Builder, NodeId, Words};
use crate::{Idx, Input, State, Word};

/// The steps that trying all short words may take: for each transition, and in all.
const SWEEP_STEPS: u64 = 1000;
const MOST_SWEEP_STEPS: u64 = 50_000_000;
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
/// invertible walk to its owner, and only the rest are searched for, with ever more patience.
pub fn uios(
    machine: &Mealy,
    builder: &mut Builder,
    budget: &Budget,
) -> Result<Vec<NodeId>, MissingUios> {
    let mut finder = Finder::new(machine, builder, budget);
    let halt = finder.run().err();
    let with = |wanted| machine.states().filter(|&s| finder.fates[s] == wanted).collect();
    let missing = MissingUios { lacking: with(Fate::Lacks), undecided: with(Fate::Open), halt };
    let word = |fate| if let Fate::Has { word, .. } = fate { Some(word) } else { None };
    finder.fates.into_iter().map(word).collect::<Option<_>>().ok_or(missing)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Open,
    Has { word: NodeId, length: usize },
    Lacks,
}

struct Finder<'m> {
    machine: &'m Mealy,
    budget: &'m Budget<'m>,
    /// The invertible transitions on the inputs that every state defines. Such a transition,
    /// followed by a UIO of its target, is a UIO of its source.
    invertible: Mealy,
    incoming: Incoming,
    fates: Vec<Fate>,
    builder: &'m mut Builder,
}

impl<'m> Finder<'m> {
    fn new(machine: &'m Mealy, builder: &'m mut Builder, budget: &'m Budget<'m>) -> Self {
        let mut invertible = invertible_part(machine);
        for input in machine.inputs() {
            if machine.states().any(|state| !machine.step(state, input).is_defined()) {
                machine
                    .states()
                    .for_each(|state| _ = invertible.set(state, input, Step::UNDEFINED));
            }
        }
        let (incoming, fates) =
            (Incoming::of(&invertible), vec![Fate::Open; machine.state_count()]);
        Finder { machine, budget, invertible, incoming, fates, builder }
    }

    fn run(&mut self) -> Result<(), Halt> {
        let (machine, budget) = (self.machine, self.budget);
        let size = (machine.state_count() * machine.input_count().max(1)) as u64;
        let all = line_up(machine, |_| true);
        let share = (SWEEP_STEPS * size).min(MOST_SWEEP_STEPS).min(budget.left() / 4);
        budget.attempt(share, || {
            let mut length = 0;
            while self.sweep(&all, &mut Word::new(), length)? {
                length += 1;
            }
            Ok(())
        })?;
        let mut found: Vec<_> = machine.states().filter(|&state| self.length(state) > 0).collect();
        found.sort_by_key(|&state| self.length(state));
        self.extend(found.into())?;

        let mut patience = SEARCH_STEPS * size;
        while self.fates.contains(&Fate::Open) {
            if self.search_until_one_lacks(patience)? {
                let name_others = || {
                    while self.fates.contains(&Fate::Open) {
                        if !self.search_until_one_lacks(patience)? {
                            patience *= 4;
                        }
                    }
                    Ok(())
                };
                return budget.attempt(NAMING_STEPS, name_others).map(drop);
            }
            patience = patience.saturating_mul(4);
        }
        Ok(())
    }

    fn is_open(&self, state: State) -> bool {
        self.fates.get(state.index()) == Some(&Fate::Open)
    }

    fn length(&self, state: State) -> usize {
        if let Fate::Has { length, .. } = self.fates[state] { length } else { 0 }
    }

    fn record(&mut self, state: State, word: &[Input]) -> Result<(), Halt> {
        let node = self.builder.prepend(word, Words::LEAF)?;
        self.fates[state] = Fate::Has { word: node, length: word.len() };
        Ok(())
    }

    /// Follows states that answer `word` alike through all words of `left` more inputs. Returns
    /// whether a longer word could still be the UIO of one that has none yet.
    fn sweep(&mut self, runners: &[Runner], word: &mut Word, left: usize) -> Result<bool, Halt> {
        match runners {
            _ if !runners.iter().any(|runner| self.is_open(runner.origin)) => return Ok(false),
            [alone] => return self.record(alone.origin, word).map(|()| false),
            _ if left == 0 => return Ok(true),
            _ => {}
        }
        let mut hopeful = false;
        for input in self.machine.inputs() {
            self.budget.spend(8 + 2 * runners.len())?;
            if runners.iter().all(|runner| self.machine.step(runner.at, input).is_defined()) {
                word.push(input);
                for group in groups(&advance(self.machine, runners, input)) {
                    hopeful |= with_stack(|| self.sweep(group, word, left - 1))?;
                }
                word.pop();
            }
        }
        Ok(hopeful)
    }

    /// Passes the UIOs of these states back along invertible walks.
    fn extend(&mut self, mut owners: VecDeque<State>) -> Result<(), Halt> {
        while let Some(owner) = owners.pop_front() {
            let Fate::Has { word, length } = self.fates[owner] else { continue };
            for &(input, source) in self.incoming.to(owner) {
                if self.is_open(source) {
                    self.budget.spend(4)?;
                    let word = self.builder.prepend(&[input], word)?;
                    self.fates[source] = Fate::Has { word, length: length + 1 };
                    owners.push_back(source);
                }
            }
        }
        Ok(())
    }

    /// Gives each open state a search of at most `patience` steps.
    fn search_until_one_lacks(&mut self, patience: u64) -> Result<bool, Halt> {
        for state in self.machine.states() {
            if !self.is_open(state) {
                continue;
            }
            let search = || match shortest_uio(self.machine, state, self.budget) {
                Optimum::Open { halt: Halt::Interrupted, .. } => Err(Halt::Interrupted),
                Optimum::Open { best: None, halt: Halt::Exhausted, .. } => Err(Halt::Exhausted),
                outcome => Ok(outcome),
            };
            match self.budget.attempt(patience, search)? {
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
                self.fates[state] = Fate::Lacks;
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
            // Small budgets cut the sweep short, and leave more to the other two means.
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
