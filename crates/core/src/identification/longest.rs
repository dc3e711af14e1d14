//! The longest proper invertible walk: a longest simple path among the invertible transitions.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::invertible::invertible_part;
use super::record::Record;
use super::subtours;
use crate::machine::{Incoming, Mealy};
use crate::solve::{Budget, Halt, Optimum, with_stack};
use crate::{Idx, NONE, State, Word};

/// The search stops remembering where it has been when that takes this many bytes.
const MEMORY: usize = 128 << 20;
const FIRST_TURN: u64 = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Walk {
    pub start: State,
    pub word: Word,
}

/// LPIS: a longest walk that ends in `end`, has only invertible transitions and repeats no state.
pub fn longest_proper_invertible(machine: &Mealy, end: State, budget: &Budget) -> Optimum<Walk> {
    let part = invertible_part(machine);
    let mut search = Search::new(&part, end, budget);
    let outcome = search.run(end);
    let path = &search.record.path;
    let input = |pair: &[State]| part.moves(pair[1]).find(|(_, step)| step.target == pair[0]);
    let word: Word = path.windows(2).rev().filter_map(input).map(|(input, _)| input).collect();
    let (lower, upper) = (word.len() as u64, search.record.ceiling as u64 - 1);
    let best = Walk { start: path[path.len() - 1], word };
    match outcome {
        Err(halt) if lower < upper => {
            Optimum::Open { best: Some(best), lower, upper: Some(upper), halt }
        }
        _ => Optimum::Exact(best),
    }
}

/// Branch and bound on the path's next state, which suits graphs of small components.
struct Search<'b> {
    budget: &'b Budget<'b>,
    /// For each state, the others with an invertible transition into it.
    before: Vec<Vec<State>>,
    path: Vec<State>,
    on_path: Vec<bool>,
    record: Record,
    /// The longest path that has been tried with this last state and these states in its reach.
    tried: FxHashMap<(State, FixedBitSet), usize>,
}

impl<'b> Search<'b> {
    fn new(part: &Mealy, end: State, budget: &'b Budget<'b>) -> Self {
        let incoming = Incoming::of(part);
        let before = |state| {
            let mut sources: Vec<_> = incoming.to(state).iter().map(|arrival| arrival.1).collect();
            sources.retain(|&source| source != state);
            sources.dedup();
            sources
        };
        Search {
            budget,
            before: part.states().map(before).collect(),
            path: Vec::new(),
            on_path: vec![false; part.state_count()],
            record: Record { path: vec![end], ceiling: part.state_count() },
            tried: FxHashMap::default(),
        }
    }

    fn run(&mut self, end: State) -> Result<(), Halt> {
        let (ceiling, reach) = Components::survey(self, end)?;
        self.record.ceiling = ceiling;
        // The two methods take turns, since each is fast where the other is slow.
        let (budget, mut steps) = (self.budget, FIRST_TURN);
        while budget.attempt(steps, || self.visit(end))?.is_none() {
            let assign = || subtours::improve(&self.before, end, &reach, &mut self.record, budget);
            if budget.attempt(steps.saturating_mul(4), assign)?.is_some() {
                break;
            }
            self.path.drain(..).for_each(|state| self.on_path[state] = false);
            self.tried.clear();
            steps = steps.saturating_mul(4);
        }
        Ok(())
    }

    fn visit(&mut self, state: State) -> Result<(), Halt> {
        self.path.push(state);
        self.on_path[state] = true;
        let mut choices: Vec<State> = self.free_before(state).collect();
        self.budget.spend(4 + choices.iter().map(|&s| self.before[s].len()).sum::<usize>())?;
        if choices.is_empty() && self.path.len() > self.record.path.len() {
            self.budget.spend(self.path.len() / 8)?;
            self.record.offer(&self.path);
        }
        if choices.len() < 2 || self.is_promising(state)? {
            // Warnsdorff's rule: first the states that are closest to becoming dead ends.
            choices.sort_by_cached_key(|&next| self.free_before(next).count().wrapping_sub(1));
            for next in choices {
                if !self.record.is_optimal() {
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
        if length > self.record.path.len() {
            return Ok(true);
        }
        let (most, reach) = Components::survey(self, state)?;
        if length - 1 + most <= self.record.path.len() {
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
}

/// Tarjan's algorithm on the states that the path has left free.
struct Components<'s> {
    search: &'s Search<'s>,
    reached: FixedBitSet,
    stack: Vec<State>,
    /// A state's place on the stack, while it is there.
    place: Vec<u32>,
    /// The most states in a chain of components from a state's own; while the state is on the
    /// stack, from the components that it leads into.
    most: Vec<usize>,
    work: usize,
}

impl<'s> Components<'s> {
    /// A path from `start` passes each component once: the most states that this allows it, and
    /// the states within its reach.
    fn survey(search: &'s Search, start: State) -> Result<(usize, FixedBitSet), Halt> {
        let count = search.before.len();
        let mut survey = Components {
            search,
            reached: FixedBitSet::with_capacity(count),
            stack: Vec::new(),
            place: vec![NONE; count],
            most: vec![0; count],
            work: 20 + count / 8,
        };
        survey.visit(start);
        search.budget.spend(survey.work)?;
        Ok((survey.most[start], survey.reached))
    }

    /// Returns the lowest place on the stack that the state leads to.
    fn visit(&mut self, state: State) -> u32 {
        let (own, search) = (self.stack.len() as u32, self.search);
        self.reached.insert(state.index());
        self.place[state] = own;
        self.stack.push(state);
        self.work += 2 + search.before[state].len() / 2;
        let mut lowest = own;
        for next in search.free_before(state) {
            if !self.reached.contains(next.index()) {
                lowest = lowest.min(with_stack(|| self.visit(next)));
            }
            match self.place[next] {
                NONE => self.most[state] = self.most[state].max(self.most[next]),
                place => lowest = lowest.min(place),
            }
        }
        if lowest == own {
            let members = &self.stack[own as usize..];
            let beyond = members.iter().map(|&member| self.most[member]).fold(0, usize::max);
            let most = members.len() + beyond;
            for member in self.stack.drain(own as usize..) {
                (self.place[member], self.most[member]) = (NONE, most);
            }
        }
        lowest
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
