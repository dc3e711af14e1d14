//! The longest proper invertible walk: a longest simple path among the invertible transitions.
//!
//! A branch and bound grows the path backwards from its end. A simple path passes each strongly
//! connected component of the free states at most once, which bounds how long it can still get.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::invertible::invertible_part;
use crate::graph::{Lists, strong_components};
use crate::machine::{Incoming, Mealy};
use crate::solve::{Budget, Halt, Optimum, with_stack};
use crate::{Idx, NONE, State, Word};

/// The search stops remembering where it has been when that takes this many bytes.
const MEMORY: usize = 128 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Walk {
    pub start: State,
    pub word: Word,
}

/// LPIS: a longest walk that ends in `end`, has only invertible transitions and repeats no state.
pub fn longest_proper_invertible(machine: &Mealy, end: State, budget: &Budget) -> Optimum<Walk> {
    let part = invertible_part(machine);
    let mut search = BranchAndBound::new(&part, end, budget);
    let outcome = search.run(end);
    let path = &search.best;
    let input = |pair: &[State]| part.moves(pair[1]).find(|(_, step)| step.target == pair[0]);
    let word: Word = path.windows(2).rev().filter_map(input).map(|(input, _)| input).collect();
    let (lower, upper) = (word.len() as u64, search.ceiling as u64 - 1);
    let best = Walk { start: path[path.len() - 1], word };
    match outcome {
        Err(halt) if lower < upper => {
            Optimum::Open { best: Some(best), lower, upper: Some(upper), halt }
        }
        _ => Optimum::Exact(best),
    }
}

struct BranchAndBound<'b> {
    budget: &'b Budget<'b>,
    /// For each state, the others with an invertible transition into it.
    before: Vec<Vec<State>>,
    path: Vec<State>,
    on_path: Vec<bool>,
    /// The longest path so far, backwards from the end.
    best: Vec<State>,
    /// No path has more states.
    ceiling: usize,
    /// The longest path that has been tried with this last state and these states in its reach.
    tried: FxHashMap<(State, FixedBitSet), usize>,
}

impl<'b> BranchAndBound<'b> {
    fn new(part: &Mealy, end: State, budget: &'b Budget<'b>) -> Self {
        let incoming = Incoming::of(part);
        let before = |state| {
            let mut sources: Vec<_> = incoming.to(state).iter().map(|arrival| arrival.1).collect();
            sources.retain(|&source| source != state);
            sources.dedup();
            sources
        };
        BranchAndBound {
            budget,
            before: part.states().map(before).collect(),
            path: Vec::new(),
            on_path: vec![false; part.state_count()],
            best: vec![end],
            ceiling: part.state_count(),
            tried: FxHashMap::default(),
        }
    }

    fn run(&mut self, end: State) -> Result<(), Halt> {
        self.ceiling = self.bound(end)?.0;
        self.visit(end)
    }

    fn visit(&mut self, state: State) -> Result<(), Halt> {
        self.path.push(state);
        self.on_path[state] = true;
        let mut choices: Vec<State> = self.free_before(state).collect();
        self.budget.spend(4 + choices.iter().map(|&s| self.before[s].len()).sum::<usize>())?;
        if choices.is_empty() && self.path.len() > self.best.len() {
            self.budget.spend(self.path.len() / 8)?;
            self.best.clone_from(&self.path);
        }
        if choices.len() < 2 || self.is_promising(state)? {
            // Warnsdorff's rule: first the states that are closest to becoming dead ends.
            choices.sort_by_cached_key(|&next| self.free_before(next).count().wrapping_sub(1));
            for next in choices {
                if self.best.len() < self.ceiling {
                    with_stack(|| self.visit(next))?;
                }
            }
        }
        self.on_path[state] = false;
        self.path.pop();
        Ok(())
    }

    fn free_before(&self, state: State) -> impl Iterator<Item = State> {
        self.before[state].iter().copied().filter(|&other| !self.on_path[other])
    }

    fn is_promising(&mut self, state: State) -> Result<bool, Halt> {
        let length = self.path.len();
        if length > self.best.len() {
            return Ok(true);
        }
        let (most, reach) = self.bound(state)?;
        if length - 1 + most <= self.best.len() {
            return Ok(false);
        }
        let key = (state, reach);
        if self.tried.get(&key).is_some_and(|&longest| longest >= length) {
            return Ok(false);
        }
        if self.tried.len() * (64 + self.before.len() / 8) < MEMORY {
            self.tried.insert(key, length);
        }
        Ok(true)
    }

    /// The most states that a path from `start` can have, and the free states within its reach.
    fn bound(&self, start: State) -> Result<(usize, FixedBitSet), Halt> {
        let component = strong_components(self.before.len(), [start], |at| self.free_before(at));
        let reached = State::range(component.len()).filter(|&state| component[state] != NONE);
        let entries = reached.map(|state| (component[state].index(), state));
        let members = Lists::grouped(component[start].index() + 1, entries);
        // Each component comes after those that it leads into.
        let (mut most, mut edges) = (Vec::new(), 0);
        for states in members.iter() {
            let next = states.iter().flat_map(|&state| self.free_before(state));
            let beyond =
                next.inspect(|_| edges += 1).filter_map(|at| most.get(component[at].index()));
            most.push(states.len() + beyond.max().unwrap_or(&0));
        }
        self.budget.spend(20 + component.len() / 2 + 4 * members.items().len() + edges)?;
        Ok((most[most.len() - 1], members.items().iter().map(|state| state.index()).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::super::cases::{self, properly_invertible};
    use super::*;

    #[test]
    fn longest_walks_agree_with_listing_them() {
        for machine in cases::machines(600, 9) {
            let mut walks = cases::simple_walks(&machine);
            walks.retain(|walk| properly_invertible(&machine, walk.start, &walk.word));
            for end in machine.states() {
                let ends_there = |walk: &&Walk| machine.after(walk.start, &walk.word) == Some(end);
                let walks: Vec<_> = walks.iter().filter(ends_there).collect();
                let longest = walks.iter().map(|walk| walk.word.len() as u64).max().unwrap();
                for steps in cases::BUDGETS {
                    let (walk, bounds) =
                        match longest_proper_invertible(&machine, end, &Budget::new(steps)) {
                            Optimum::Exact(walk) => (walk, longest..=longest),
                            Optimum::Open {
                                best: Some(walk), lower, upper: Some(upper), ..
                            } if steps < Budget::DEFAULT_STEPS => (walk, lower..=upper),
                            other => panic!("{other:?}"),
                        };
                    assert!(walks.contains(&&walk) && bounds.contains(&longest));
                    assert_eq!(walk.word.len() as u64, *bounds.start());
                }
            }
        }
    }
}
