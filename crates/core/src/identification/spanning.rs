//! The fewest words that give every other state an invertible walk into a set of states.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::invertible::invertible_part;
use super::preset::distances;
use super::uio::shortest_arrival;
use super::uncertainty::{Track, advance, all_states};
use crate::machine::Mealy;
use crate::solve::cover::{Selection, SetCover};
use crate::solve::{Budget, Halt, Limit, Optimum, with_stack};
use crate::{Idx, NONE, State, Word};

const SERVED: Limit =
    Limit { counts: "states in the sets that invertible words serve", most: 10_000_000 };

/// What a set costs beyond its states, in remembered numbers.
const OVERHEAD: usize = 8;

/// A state that has no invertible walk to the targets without repeating a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stranded(pub State);

/// MINSIS: the fewest words such that each state outside `targets` has, on one of them, an
/// invertible walk that repeats no state and ends in `targets`. The word *serves* that state.
///
/// Ever longer words are listed, with the states that they serve. A set cover over these gives the
/// upper bound. Another gives the lower bound, by letting each word of the last length serve every
/// state that a continuation still might.
pub fn spanning_invertible(
    machine: &Mealy,
    targets: &[State],
    budget: &Budget,
) -> Result<Optimum<Vec<Word>>, Stranded> {
    let mut search = SpanningWords::new(machine, targets, budget);
    if let Some(&state) = search.others.iter().find(|&&s| search.distances[s] == NONE) {
        return Err(Stranded(state));
    }
    let outcome = match search.serve_each(targets) {
        Ok(Some(stranded)) => return Err(stranded),
        Ok(None) => search.minimise(),
        Err(halt) => Err(halt),
    };
    let SpanningWords { best, lower, .. } = search;
    let upper = best.as_ref().map(|words| words.len() as u64);
    Ok(match outcome {
        Err(halt) if upper != Some(lower) => Optimum::Open { best, lower, upper, halt },
        _ => best.map_or(Optimum::Impossible, Optimum::Exact),
    })
}

struct SpanningWords<'m> {
    machine: &'m Mealy,
    budget: &'m Budget<'m>,
    distances: Vec<u32>,
    others: Vec<State>,
    /// Ordered sets of states, each with a word that serves them.
    served: IndexMap<Vec<State>, Word, FxBuildHasher>,
    /// For each state, its sets in `served`.
    sets_with: Vec<Vec<u32>>,
    /// For each word at which the listing stopped, the states that a continuation might serve.
    unfinished: IndexSet<Vec<State>, FxBuildHasher>,
    /// The sizes of the sets in `served`, and in `unfinished`.
    sizes: (usize, usize),
    /// For each state, where the current word has taken it.
    paths: Vec<Vec<State>>,
    best: Option<Vec<Word>>,
    lower: u64,
}

impl<'m> SpanningWords<'m> {
    fn new(machine: &'m Mealy, targets: &[State], budget: &'m Budget<'m>) -> Self {
        let distances = distances(machine, targets);
        let others: Vec<_> = machine.states().filter(|&s| distances[s] != 0).collect();
        SpanningWords {
            machine,
            budget,
            distances,
            lower: others.len().min(1) as u64,
            others,
            served: IndexMap::default(),
            sets_with: vec![Vec::new(); machine.state_count()],
            unfinished: IndexSet::default(),
            sizes: (0, 0),
            paths: machine.states().map(|state| vec![state]).collect(),
            best: None,
        }
    }

    /// Finds some word for each state: nearly always a shortest way over invertible transitions.
    fn serve_each(&mut self, targets: &[State]) -> Result<Option<Stranded>, Halt> {
        let part = invertible_part(self.machine);
        let proper = distances(&part, targets);
        let mut inputs = 0;
        let mut by_word = IndexMap::<Word, Vec<State>, FxBuildHasher>::default();
        for &state in self.others.iter().filter(|&&state| proper[state] != NONE) {
            let closer =
                |at: State| part.moves(at).find(|(_, step)| proper[step.target] < proper[at]);
            let way = std::iter::successors(closer(state), |(_, step)| closer(step.target));
            let word: Word = way.map(|(input, _)| input).collect();
            self.budget.spend(word.len() * part.input_count())?;
            inputs += if by_word.contains_key(&word) { 0 } else { word.len() };
            SERVED.admit(inputs)?;
            by_word.entry(word).or_default().push(state);
        }
        by_word.into_iter().try_for_each(|(word, states)| self.record(states, &word))?;

        // One hard state must not keep the search from another that is plainly stranded.
        let mut unserved = self.others.clone();
        let mut steps = (self.machine.state_count() * self.machine.input_count()) as u64;
        while !unserved.is_empty() {
            steps = steps.saturating_mul(4);
            for state in std::mem::take(&mut unserved) {
                match self.budget.attempt(steps, || self.serve(state))? {
                    Some(true) => {}
                    Some(false) => return Ok(Some(Stranded(state))),
                    None => unserved.push(state),
                }
            }
        }
        Ok(None)
    }

    /// Finds a word that serves the state, if there is one.
    fn serve(&mut self, state: State) -> Result<bool, Halt> {
        let is_served = |search: &Self| !search.sets_with[state].is_empty();
        if is_served(self) {
            return Ok(true);
        }
        // Walks that may repeat states are far quicker to search, and a short one seldom does.
        let word = match shortest_arrival(self.machine, state, &self.distances, self.budget) {
            Optimum::Impossible => return Ok(false),
            Optimum::Open { halt: Halt::Interrupted, .. } => return Err(Halt::Interrupted),
            Optimum::Exact(word) | Optimum::Open { best: Some(word), .. } => word,
            Optimum::Open { halt, .. } => return Err(halt),
        };
        let mut visited = FxHashSet::from_iter([state]);
        if self.machine.run(state, &word).all(|step| visited.insert(step.target)) {
            self.record(vec![state], &word)?;
        }
        let tracks = all_states(self.machine, |origin| origin == state);
        let mut length = word.len();
        while !is_served(self) && !self.list_all(&tracks, length)? {
            length += 1;
        }
        Ok(is_served(self))
    }

    fn minimise(&mut self) -> Result<(), Halt> {
        let tracks = all_states(self.machine, |state| self.distances[state] != 0);
        let (mut length, mut stride, mut work) = (0, 1, 0);
        let mut listed = Ok(false);
        loop {
            // Until all words are listed, the set cover gets as many steps as the listing took.
            let whole = listed == Ok(true);
            let cover = self.cover(self.served.keys(), if whole { u64::MAX } else { work })?;
            if let Optimum::Exact(cover) | Optimum::Open { best: Some(cover), .. } = &cover
                && self.best.as_ref().is_none_or(|best| cover.chosen.len() < best.len())
            {
                let word = |&set: &u32| self.served[set as usize].clone();
                self.best = Some(cover.chosen.iter().map(word).collect());
            }
            if listed? {
                self.lower = self.lower.max(lower_bound(&cover));
                return if let Optimum::Open { halt, .. } = cover { Err(halt) } else { Ok(()) };
            }
            if length > 0 && SERVED.admit(self.sizes.1).is_ok() {
                let relaxed = self.cover(self.served.keys().chain(&self.unfinished), work)?;
                self.lower = self.lower.max(lower_bound(&relaxed));
            }
            if self.best.as_ref().is_some_and(|best| best.len() as u64 == self.lower) {
                return Ok(());
            }
            length += stride;
            let before = self.budget.left();
            listed = self.list_all(&tracks, length);
            // Longer strides where the list grows slowly keep the repeated work in proportion.
            let spent = before - self.budget.left();
            (stride, work) = (if spent < 2 * work { 2 * stride } else { 1 }, spent);
        }
    }

    fn cover<'s>(
        &self,
        sets: impl Iterator<Item = &'s Vec<State>>,
        steps: u64,
    ) -> Result<Optimum<Selection>, Halt> {
        let (mut choices, mut count) = (vec![Vec::new(); self.machine.state_count()], 0);
        for set in sets {
            set.iter().for_each(|&state| choices[state].push(count));
            count += 1;
        }
        let mut problem = SetCover::new(vec![1; count as usize])?;
        for &state in &self.others {
            problem.require(choices[state].drain(..))?;
        }
        let cover = self.budget.attempt(steps, || Ok(problem.minimum(self.budget)))?;
        cover.ok_or(Halt::Exhausted)
    }

    /// Lists the words of up to `length` inputs. Returns whether no longer word can be of use.
    fn list_all(&mut self, tracks: &[Track], length: usize) -> Result<bool, Halt> {
        self.unfinished.clear();
        self.sizes.1 = 0;
        self.list(tracks, &mut Word::new(), length)?;
        Ok(self.sizes.1 == 0)
    }

    fn list(&mut self, tracks: &[Track], word: &mut Word, length: usize) -> Result<(), Halt> {
        for input in self.machine.inputs() {
            self.budget.spend(20 + tracks.len() * (6 + word.len() / 16))?;
            word.push(input);
            let mut next = advance(self.machine, tracks, input);
            let (mut alive, mut arrived) = (Vec::new(), Vec::new());
            for track in next.iter_mut().filter(|track| track.origin != State::NONE) {
                let path = &mut self.paths[track.origin];
                path.truncate(word.len());
                match self.distances[track.at] {
                    distance if distance == NONE || path.contains(&track.at) => {
                        track.origin = State::NONE
                    }
                    distance => {
                        path.push(track.at);
                        alive.push(track.origin);
                        arrived.extend((distance == 0).then_some(track.origin));
                    }
                }
            }
            alive.sort_unstable();
            arrived.sort_unstable();
            if !self.is_dominated(&arrived)? {
                self.record(arrived, word)?;
            }
            if !self.is_dominated(&alive)? {
                if word.len() < length {
                    with_stack(|| self.list(&next, word, length))?;
                } else if SERVED.admit(self.sizes.1).is_ok() {
                    let size = OVERHEAD + alive.len();
                    self.sizes.1 += if self.unfinished.insert(alive) { size } else { 0 };
                }
            }
            word.pop();
        }
        Ok(())
    }

    /// Whether one word that is already known serves all these states.
    fn is_dominated(&self, states: &[State]) -> Result<bool, Halt> {
        let sets = states.iter().map(|&state| &self.sets_with[state]);
        let Some(fewest) = sets.min_by_key(|sets| sets.len()) else { return Ok(true) };
        self.budget.spend(2 * fewest.len())?;
        let sets = fewest.iter().rev().filter_map(|&set| self.served.get_index(set as usize));
        let mut larger = sets.filter(|(set, _)| set.len() >= states.len());
        Ok(larger.any(|(set, _)| states.iter().all(|state| set.binary_search(state).is_ok())))
    }

    fn record(&mut self, states: Vec<State>, word: &Word) -> Result<(), Halt> {
        self.sizes.0 += OVERHEAD + states.len() + word.len();
        SERVED.admit(self.sizes.0)?;
        let set = self.served.len() as u32;
        states.iter().for_each(|&state| self.sets_with[state].push(set));
        self.served.insert(states, word.clone());
        Ok(())
    }
}

fn lower_bound(cover: &Optimum<Selection>) -> u64 {
    match cover {
        Optimum::Exact(cover) => cover.cost,
        Optimum::Open { lower, .. } => *lower,
        Optimum::Impossible => 0,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::super::cases::{self, invertible};
    use super::*;

    #[test]
    fn spanning_sets_agree_with_listing_every_walk() {
        let mut rng = fastrand::Rng::with_seed(0);
        for machine in cases::machines(2000, 8) {
            let targets = cases::states(&mut rng, &machine, 3);
            let others = machine.states().filter(|state| !targets.contains(state));
            let others: u32 = others.map(|state| 1 << state.0).sum();
            let mut served = BTreeMap::<Word, u32>::new();
            for walk in cases::simple_walks(&machine) {
                let end = machine.after(walk.start, &walk.word).unwrap();
                if targets.contains(&end) && invertible(&machine, walk.start, &walk.word) {
                    *served.entry(walk.word).or_default() |= 1 << walk.start.0 & others;
                }
            }
            let grow = |unions: &BTreeSet<u32>| {
                Some(unions.iter().flat_map(|a| served.values().map(move |b| a | b)).collect())
            };
            let mut unions = std::iter::successors(Some(BTreeSet::from([0])), grow).take(9);
            let least = unions.position(|unions| unions.contains(&others));
            let valid =
                |words: &Vec<Word>| words.iter().fold(0, |all, w| all | served[w]) == others;
            for steps in cases::BUDGETS {
                match spanning_invertible(&machine, &targets, &Budget::new(steps)) {
                    Ok(found) => cases::check_least(found, steps, least, valid, Vec::len),
                    Err(Stranded(state)) => {
                        assert!(others >> state.0 & 1 == 1);
                        assert!(served.values().all(|set| set >> state.0 & 1 == 0));
                    }
                }
            }
        }
    }
}
