//! Transitions grouped by their source, and the walks that every decider needs.

use std::collections::VecDeque;
use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::graph::{Lists, strong_components};
use crate::solve::{Budget, Halt, Limit};
use crate::{Idx, Input, Output, State};

pub const CONFIGURATIONS: Limit =
    Limit { counts: "states with queues that one trace leads to", most: 10_000_000 };

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    /// For each state its transitions, sorted and without repeats.
    rows: Lists<Transition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Transition {
    pub source: State,
    pub action: Action,
    pub target: State,
}

/// The order counts: a state's inputs come last among its transitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Internal,
    Output(Output),
    Input(Input),
}

impl Action {
    pub fn is_internal(self) -> bool {
        self == Action::Internal
    }

    pub fn is_output(self) -> bool {
        matches!(self, Action::Output(_))
    }

    pub fn is_input(self) -> bool {
        matches!(self, Action::Input(_))
    }
}

impl Graph {
    pub fn new(states: usize, unsorted: &[Transition]) -> Graph {
        let by_source = unsorted.iter().map(|&transition| (transition.source.index(), transition));
        let mut rows = Lists::grouped(states, by_source);
        rows.sort_and_dedup();
        Graph { rows }
    }

    pub fn state_count(&self) -> usize {
        self.rows.len()
    }

    pub fn states(&self) -> crate::Indices<State> {
        State::range(self.state_count())
    }

    pub fn transitions(&self) -> &[Transition] {
        self.rows.items()
    }

    #[inline]
    pub fn from(&self, state: State) -> &[Transition] {
        &self.rows[state.index()]
    }

    #[inline]
    pub fn targets(&self, state: State, action: Action) -> impl Iterator<Item = State> {
        let row = self.from(state);
        let rest = &row[row.partition_point(|other| other.action < action)..];
        rest.iter().take_while(move |other| other.action == action).map(|other| other.target)
    }

    pub fn offers(&self, state: State, action: Action) -> bool {
        self.targets(state, action).next().is_some()
    }

    pub fn has(&self, state: State, kind: fn(Action) -> bool) -> bool {
        self.from(state).iter().any(|transition| kind(transition.action))
    }

    pub fn rests(&self, state: State) -> bool {
        self.from(state).first().is_none_or(|first| first.action.is_input())
    }

    /// The transitions of one kind, turned round.
    pub fn reversed(&self, kind: fn(Action) -> bool) -> Graph {
        let chosen = self.transitions().iter().filter(|transition| kind(transition.action));
        let turn = |old: &Transition| Transition { source: old.target, target: old.source, ..*old };
        Graph::new(self.state_count(), &chosen.map(turn).collect::<Vec<_>>())
    }

    /// Merges the states of each class, and keeps the transitions that then pass `keep`.
    pub fn quotient(&self, classes: &[State], keep: fn(&Transition) -> bool) -> Graph {
        let class = |state: State| classes[state];
        let merged = self.transitions().iter().map(|old| Transition {
            source: class(old.source),
            action: old.action,
            target: class(old.target),
        });
        let count = classes.iter().max().map_or(0, |&last| last.index() + 1);
        Graph::new(count, &merged.filter(keep).collect::<Vec<_>>())
    }

    /// For each state, whether one of `roots` leads to it.
    pub fn reached(&self, roots: impl IntoIterator<Item = State>) -> Vec<bool> {
        let mut reached = vec![false; self.state_count()];
        let mut pending: VecDeque<State> = roots.into_iter().collect();
        pending.iter().for_each(|&root| reached[root] = true);
        while let Some(state) = pending.pop_front() {
            let targets = self.from(state).iter().map(|transition| transition.target);
            pending.extend(targets.filter(|&t| !std::mem::replace(&mut reached[t], true)));
        }
        reached
    }

    /// For each state, whether internal steps can take it to a `goal`.
    pub fn silently_reaches(&self, goal: impl Fn(State) -> bool) -> Vec<bool> {
        self.reversed(Action::is_internal).reached(self.states().filter(|&state| goal(state)))
    }

    /// For each state, whether it can output, perhaps after internal steps.
    pub fn busy(&self) -> Vec<bool> {
        self.silently_reaches(|state| self.has(state, Action::is_output))
    }

    /// For each state, its strongly connected component under the transitions of one kind.
    pub fn components(&self, kind: fn(Action) -> bool) -> Vec<u32> {
        strong_components(self.state_count(), self.states(), |state| {
            self.from(state).iter().filter(move |step| kind(step.action)).map(|step| step.target)
        })
    }

    /// The graph with each cycle of internal steps as one state, and where each state went.
    pub fn without_internal_cycles(&self) -> (Graph, Vec<State>) {
        let classes = Vec::from_iter(self.components(Action::is_internal).into_iter().map(State));
        (self.quotient(&classes, |t| !t.action.is_internal() || t.source != t.target), classes)
    }

    /// Adds the states that internal steps lead to, and sorts.
    pub fn close(&self, states: &mut Vec<State>, marks: &mut Marks) {
        marks.clear();
        states.retain(|&state| marks.insert(state));
        let mut next = 0;
        while let Some(&state) = states.get(next) {
            let internal = self.from(state).iter().take_while(|step| step.action.is_internal());
            states.extend(internal.map(|step| step.target).filter(|&target| marks.insert(target)));
            next += 1;
        }
        states.sort_unstable();
    }

    /// The states that `action` and then internal steps lead to.
    pub fn after(&self, states: &[State], action: Action, marks: &mut Marks) -> Vec<State> {
        let mut targets = states.iter().flat_map(|&state| self.targets(state, action)).collect();
        self.close(&mut targets, marks);
        targets
    }
}

/// A set of states that is emptied in constant time.
pub struct Marks {
    stamps: Vec<u64>,
    now: u64,
}

impl Marks {
    pub fn new(graph: &Graph) -> Marks {
        Marks { stamps: vec![0; graph.state_count()], now: 1 }
    }

    pub fn clear(&mut self) {
        self.now += 1;
    }

    pub fn contains(&self, state: State) -> bool {
        self.stamps[state] == self.now
    }

    /// Whether the state is new.
    pub fn insert(&mut self, state: State) -> bool {
        std::mem::replace(&mut self.stamps[state], self.now) != self.now
    }
}

/// Numbers the distinct lists that a search meets, and keeps their memory within a limit.
pub struct Interner<T> {
    lists: IndexSet<Box<[T]>, FxBuildHasher>,
    bytes: usize,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { lists: IndexSet::default(), bytes: 0 }
    }
}

impl<T: Copy + Eq + Hash> Interner<T> {
    const BYTES: Limit = Limit { counts: "bytes in the sets of states searched", most: 1 << 28 };
    /// For the index, and for what the search keeps beside each list.
    const OVERHEAD: usize = 96;

    pub fn number(&mut self, list: &[T], budget: &Budget) -> Result<u32, Halt> {
        budget.spend(8 + list.len())?;
        if let Some(known) = self.lists.get_index_of(list) {
            return Ok(known as u32);
        }
        budget.spend(16)?;
        self.bytes += Self::OVERHEAD + size_of_val(list);
        Self::BYTES.admit(self.bytes)?;
        Ok(self.lists.insert_full(list.into()).0 as u32)
    }

    pub fn len(&self) -> usize {
        self.lists.len()
    }
}

impl<T> std::ops::Index<u32> for Interner<T> {
    type Output = [T];

    fn index(&self, number: u32) -> &[T] {
        &self.lists[number as usize]
    }
}

/// Whether one sorted list has only members of another.
pub fn is_subset<T: Ord>(small: &[T], large: &[T]) -> bool {
    let mut rest = large.iter();
    small.iter().all(|member| rest.find(|other| *other >= member) == Some(member))
}
