//! Walks in step along the tests after a word and along something else: another word's tests, or
//! a machine.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::apartness::{Class, Graph, Observed};
use crate::machine::{Mealy, Trace};
use crate::solve::{Budget, Halt, Limit};
use crate::words::Words;
use crate::{State, Word};

pub const VISITS: Limit = Limit { counts: "places in one walk along a suite", most: 14_000_000 };

/// A breadth-first walk over pairs, kept between calls so that it allocates nothing.
pub struct Walker<T> {
    queue: VecDeque<T>,
    seen: FxHashSet<T>,
    visits: usize,
}

impl<T> Default for Walker<T> {
    fn default() -> Self {
        Walker { queue: VecDeque::new(), seen: FxHashSet::default(), visits: 0 }
    }
}

impl<T: Copy + Eq + std::hash::Hash> Walker<T> {
    /// Most walks end within this many entries, and are quicker without looking for repeats.
    const UNCHECKED: usize = 48;
    /// A walk that does not branch looks only so often, which still gets it out of a cycle.
    const STRIDE: usize = 16;

    fn start(&mut self, first: T) {
        self.queue.clear();
        self.queue.push_back(first);
        self.visits = 0;
        if !self.seen.is_empty() {
            // Clearing takes time by the capacity, which must not stay at that of one long walk.
            let used = self.seen.len();
            self.seen.clear();
            self.seen.shrink_to(4 * used);
        }
    }

    /// A wide walk spends most of its time looking for repeats.
    fn steps_per_entry(&self) -> usize {
        if self.queue.len() < Self::UNCHECKED { 2 } else { 5 }
    }

    #[inline]
    fn visit(&mut self, entry: T) -> Result<(), Limit> {
        self.visits += 1;
        if self.visits < Self::UNCHECKED
            || (self.queue.is_empty() && !self.visits.is_multiple_of(Self::STRIDE))
        {
            self.queue.push_back(entry);
        } else if self.seen.insert(entry) {
            VISITS.admit(self.seen.len())?;
            self.queue.push_back(entry);
        }
        Ok(())
    }
}

impl Walker<(Class, Class)> {
    pub fn apart<G: Graph>(
        &mut self,
        observed: Observed<G>,
        a: Class,
        b: Class,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        self.start((a, b));
        while let Some((a, b)) = self.queue.pop_front() {
            let degree = |class: Class| observed.graph.edges(class.node).len();
            let degrees = [degree(a), degree(b)];
            let (few, many) = if degrees[0] <= degrees[1] { (a, b) } else { (b, a) };
            budget.spend(self.steps_per_entry() + degrees[0].min(degrees[1]))?;
            for (input, output, child) in observed.arcs(few) {
                match observed.arc(many, input) {
                    Some((other, _)) if other != output => return Ok(true),
                    Some((_, other)) if other.state != child.state => self.visit((child, other))?,
                    _ => {}
                }
            }
        }
        Ok(false)
    }
}

impl Walker<(Class, State)> {
    /// Whether `machine`, from `state`, gives the expected answer to all that is tested after `class`.
    pub fn passes<G: Graph>(
        &mut self,
        observed: Observed<G>,
        class: Class,
        machine: &Mealy,
        state: State,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        self.start((class, state));
        while let Some((class, state)) = self.queue.pop_front() {
            budget.spend(self.steps_per_entry())?;
            for (input, expected, child) in observed.arcs(class) {
                budget.spend(2)?;
                let step = machine.step(state, input);
                if step.output != expected {
                    return Ok(false);
                } else if !observed.graph.is_leaf(child.node) {
                    self.visit((child, step.target))?;
                }
            }
        }
        Ok(true)
    }
}

/// A shortest start of a test that `machine` answers otherwise than `specification`, or not at all.
pub fn first_failure(
    machine: &Mealy,
    specification: &Mealy,
    tests: &Words,
    budget: &Budget,
) -> Result<Option<Word>, Halt> {
    let observed = Observed { graph: tests, specification };
    let mut search = Trace::new((observed.root(), machine.initial));
    let mut seen = FxHashSet::default();
    let mut index = 0;
    while let Some((class, state)) = search.get(index) {
        budget.spend(2 + 3 * tests.edges(class.node).len())?;
        for (input, expected, child) in observed.arcs(class) {
            let step = machine.step(state, input);
            if step.output != expected {
                return Ok(Some(search.word_then(index, input)));
            } else if child.node != Words::LEAF && seen.insert((child, step.target)) {
                VISITS.admit(search.push(index, input, (child, step.target)))?;
            }
        }
        index += 1;
    }
    Ok(None)
}
