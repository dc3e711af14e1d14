//! Long simple paths by way of the assignment problem, which suits graphs with many cycles.
//!
//! Close the path into a cycle, and let every state off it follow itself at a cost of one. That
//! gives each state a different follower. The cheapest such assignment bounds the path's length,
//! but may hold further cycles, the subtours; branching breaks them one at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use super::record::Record;
use crate::solve::{Budget, Halt, Limit, with_stack};
use crate::{Idx, State};

const KEPT: Limit = Limit { counts: "states in the assignments along one branch", most: 8_000_000 };

/// Searches until the record's path meets its ceiling. `next` lists the states that may follow
/// each state, and `reach` those that a path from `start` can get to.
pub fn improve(
    next: &[Vec<State>],
    start: State,
    reach: &FixedBitSet,
    record: &mut Record,
    budget: &Budget,
) -> Result<(), Halt> {
    let options = |state: State| {
        let mut options = Vec::new();
        if reach.contains(state.index()) {
            options.extend(next[state].iter().filter(|&&next| next != start));
            options.push(start);
        }
        options.extend((state != start).then_some(state));
        options
    };
    let count = next.len();
    let options = State::range(count).map(options).collect();
    let mut search = Search { options, start, budget, record, came_from: vec![State::NONE; count] };
    let mut cheapest = Assignment {
        follower: vec![State::NONE; count],
        leader: vec![State::NONE; count],
        prices: vec![0; count],
    };
    for state in State::range(count) {
        search.assign(&mut cheapest, state)?;
    }
    search.record.ceiling = search.record.ceiling.min(search.states_used(&cheapest));
    while !search.record.is_optimal() {
        search.branch(&cheapest, 1)?;
        search.record.ceiling -= usize::from(!search.record.is_optimal());
    }
    Ok(())
}

struct Search<'s> {
    /// The followers that each state may still have.
    options: Vec<Vec<State>>,
    start: State,
    budget: &'s Budget<'s>,
    record: &'s mut Record,
    /// While `assign` runs, the state that would lead each follower that it has reached.
    came_from: Vec<State>,
}

#[derive(Clone)]
struct Assignment {
    follower: Vec<State>,
    leader: Vec<State>,
    /// Each state has a follower for which cost plus price is least, so the total cost is least.
    prices: Vec<i32>,
}

impl Assignment {
    fn cycle(&self, first: State) -> impl Iterator<Item = State> {
        let next = move |&state: &State| Some(self.follower[state]).filter(|&s| s != first);
        std::iter::successors(Some(first), next)
    }
}

impl Search<'_> {
    /// Looks for a path that meets the ceiling.
    fn branch(&mut self, assignment: &Assignment, depth: usize) -> Result<(), Halt> {
        let count = self.options.len();
        KEPT.admit(depth * count)?;
        self.budget.spend(20 + count)?;
        self.record.offer(&assignment.cycle(self.start).collect::<Vec<_>>());
        if self.states_used(assignment) < self.record.ceiling {
            return Ok(());
        }
        let mut seen = vec![false; count];
        let cycles = std::iter::once(self.start).chain(State::range(count)).map(|first| {
            let cycle = assignment.cycle(first);
            let unseen = cycle.take_while(|&s| !std::mem::replace(&mut seen[s], true));
            (unseen.count(), first)
        });
        let subtours = cycles.filter(|&(size, first)| size > 1 && first != self.start);
        let Some((_, first)) = subtours.min() else { return Ok(()) };
        // Some step of the subtour is the first that the path does not take.
        let mut undo = Vec::new();
        for state in assignment.cycle(first) {
            if self.record.is_optimal() {
                break;
            }
            let follower = assignment.follower[state];
            undo.push((state, self.options[state].clone()));
            self.options[state].retain(|&option| option != follower);
            self.budget.spend(count / 8)?;
            let mut other = assignment.clone();
            (other.follower[state], other.leader[follower]) = (State::NONE, State::NONE);
            if self.assign(&mut other, state)? {
                with_stack(|| self.branch(&other, depth + 1))?;
            }
            self.options[state] = vec![follower];
        }
        undo.into_iter().for_each(|(state, options)| self.options[state] = options);
        Ok(())
    }

    fn cost(&self, state: State, follower: State) -> i32 {
        i32::from(state == follower && state != self.start)
    }

    fn states_used(&self, assignment: &Assignment) -> usize {
        State::enumerate(&assignment.follower)
            .filter(|&(state, &to)| self.cost(state, to) == 0)
            .count()
    }

    /// Gives `first` a follower by the cheapest chain of exchanges, if there is one.
    fn assign(&mut self, assignment: &mut Assignment, first: State) -> Result<bool, Halt> {
        let (mut queue, mut settled) = (BinaryHeap::new(), Vec::new());
        let (mut state, mut so_far) = (first, 0);
        let free = loop {
            self.budget.spend(4 * self.options[state].len())?;
            for &option in &self.options[state] {
                if self.came_from[option] == State::NONE {
                    let total = so_far + self.cost(state, option) + assignment.prices[option];
                    let taken = assignment.leader[option] != State::NONE;
                    queue.push(Reverse((total, taken, settled.len(), option, state)));
                }
            }
            let mut cheapest = std::iter::from_fn(|| queue.pop()).map(|Reverse(entry)| entry);
            let Some((total, taken, _, follower, leader)) =
                cheapest.find(|entry| self.came_from[entry.3] == State::NONE)
            else {
                break None;
            };
            self.came_from[follower] = leader;
            settled.push((follower, total));
            if !taken {
                break Some((follower, total));
            }
            state = assignment.leader[follower];
            so_far = total - self.cost(state, follower) - assignment.prices[follower];
        };
        if let Some((mut follower, last_total)) = free {
            for &(follower, total) in &settled {
                assignment.prices[follower] += last_total - total;
            }
            while follower != State::NONE {
                let leader = self.came_from[follower];
                assignment.leader[follower] = leader;
                follower = std::mem::replace(&mut assignment.follower[leader], follower);
            }
        }
        settled.iter().for_each(|&(follower, _)| self.came_from[follower] = State::NONE);
        Ok(free.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::super::cases;
    use super::*;

    #[test]
    fn the_path_is_a_longest_one() {
        for machine in cases::machines(2000, 12) {
            let targets = |state| machine.moves(state).map(|(_, step)| step.target);
            let others = |state| targets(state).filter(|&target| target != state).collect();
            let next: Vec<Vec<State>> = machine.states().map(others).collect();
            let mut record = Record { path: vec![State(0)], ceiling: next.len() };
            improve(&next, State(0), &(0..next.len()).collect(), &mut record, &Budget::default())
                .unwrap();

            let walks =
                cases::simple_walks(&machine).into_iter().filter(|walk| walk.start == State(0));
            let paths = walks.map(|walk| {
                let states = machine.run(State(0), &walk.word).map(|step| step.target);
                std::iter::once(State(0)).chain(states).collect()
            });
            let paths: Vec<Vec<State>> = paths.collect();
            assert!(paths.contains(&record.path));
            assert_eq!(paths.iter().map(Vec::len).max(), Some(record.path.len()), "{machine:?}");
        }
    }
}
