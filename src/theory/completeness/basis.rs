//! The search for a *basis*: pairwise apart words, one for each state. A suite does not say which
//! state cover it was built on, so several are tried.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::apartness::{Class, Observed, Walker};
use super::guides::Confusions;
use crate::solve::{Budget, Halt};
use crate::theory::machine::Trace;
use crate::theory::{Input, Word};

/// Pairwise apart tested words. A machine that passes has a state for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Basis {
    /// Sorted.
    pub words: Vec<Word>,
}

impl Basis {
    pub fn is_prefix_closed(&self) -> bool {
        self.words
            .iter()
            .filter_map(|word| word.split_last())
            .all(|(_, parent)| self.words.binary_search_by(|word| word[..].cmp(parent)).is_ok())
    }
}

#[derive(Clone, Copy)]
enum Order {
    /// Most tests first: a method hangs the most on the words of its own cover.
    Heaviest,
    BreadthFirst,
    /// Breadth first, with the inputs in an order that this seed picks.
    Shuffled(u64),
}

/// Yields different bases, the likeliest first. They may fall short of a word for each state.
pub struct Bases<'a> {
    observed: Observed<'a>,
    weights: Vec<u64>,
    attempts: usize,
    shuffles: u64,
    yielded: Vec<Basis>,
    /// Classes that kept another state from getting a word in an earlier attempt.
    obstacles: FxHashSet<Class>,
}

impl<'a> Bases<'a> {
    const ATTEMPTS: usize = 12;
    const SHUFFLES: u64 = 200;

    pub fn new(observed: Observed<'a>) -> Self {
        let weights = observed.graph.tree_sizes();
        Bases {
            observed,
            weights,
            attempts: 0,
            shuffles: 0,
            yielded: Vec::new(),
            obstacles: FxHashSet::default(),
        }
    }

    pub fn next(&mut self, budget: &Budget) -> Result<Option<Basis>, Halt> {
        while self.attempts < Self::ATTEMPTS {
            self.attempts += 1;
            let found = match self.attempts {
                1 => self.blind(Order::Heaviest, budget)?,
                2 => self.blind(Order::BreadthFirst, budget)?,
                3 => Some(self.careful(Order::BreadthFirst, budget)?),
                4 => {
                    self.obstacles.clear();
                    Some(self.careful(Order::Heaviest, budget)?)
                }
                _ if self.obstacles.is_empty() => break,
                _ => Some(self.careful(Order::Heaviest, budget)?),
            };
            if let Some(basis) = self.if_new(found) {
                return Ok(Some(basis));
            }
        }
        Ok(None)
    }

    /// The breadth-first cover of a tool that orders the inputs otherwise. A method that spreads its
    /// tests over converging words leaves no other trace of its cover.
    pub fn next_shuffled(&mut self, budget: &Budget) -> Result<Option<Basis>, Halt> {
        while self.shuffles < Self::SHUFFLES {
            self.shuffles += 1;
            let found = self.blind(Order::Shuffled(self.shuffles), budget)?;
            if let Some(basis) = self.if_new(found) {
                return Ok(Some(basis));
            }
        }
        Ok(None)
    }

    fn if_new(&mut self, found: Option<Basis>) -> Option<Basis> {
        let basis = found.filter(|basis| !self.yielded.contains(basis))?;
        self.yielded.push(basis.clone());
        Some(basis)
    }

    /// Grows a state cover without a look at apartness, and checks all pairs at the end.
    fn blind(&self, order: Order, budget: &Budget) -> Result<Option<Basis>, Halt> {
        let (basis, classes) = self.grow(order, false, budget, |_, _| Ok(true))?;
        if classes.len() < self.observed.specification.state_count() {
            return Ok(None);
        }
        let mut confusions = Confusions::new(self.observed, classes);
        for position in 0..basis.words.len() {
            if !confusions.before(position, budget)?.is_clear() {
                return Ok(None);
            }
        }
        Ok(Some(basis))
    }

    /// Takes only words that are apart from those taken before, and looks beyond their successors.
    fn careful(&mut self, order: Order, budget: &Budget) -> Result<Basis, Halt> {
        let mut walker = Walker::default();
        let mut blockers = vec![None; self.observed.specification.state_count()];
        let (basis, classes) = self.grow(order, true, budget, |class, taken| {
            if self.obstacles.contains(&class) {
                return Ok(false);
            }
            for &other in taken.iter().rev() {
                if !walker.apart(self.observed, class, other, budget)? {
                    blockers[class.state as usize].get_or_insert(other);
                    return Ok(false);
                }
            }
            Ok(true)
        })?;
        classes.iter().for_each(|class| blockers[class.state as usize] = None);
        self.obstacles.extend(blockers.into_iter().flatten());
        Ok(basis)
    }

    fn grow(
        &self,
        order: Order,
        beyond: bool,
        budget: &Budget,
        mut accept: impl FnMut(Class, &[Class]) -> Result<bool, Halt>,
    ) -> Result<(Basis, Vec<Class>), Halt> {
        let mut covered = vec![false; self.observed.specification.state_count()];
        let (mut words, mut classes) = (Vec::new(), Vec::new());
        let mut search = Trace::new(self.observed.root());
        let mut seen = FxHashSet::default();
        let mut inputs: Vec<Input> = self.observed.specification.inputs().collect();
        if let Order::Shuffled(seed) = order {
            fastrand::Rng::with_seed(seed).shuffle(&mut inputs);
        }
        // Successors of taken words come before all others, which keeps the basis prefix-closed.
        let mut queue = BinaryHeap::from([(true, 0, Reverse(0))]);
        while let Some((_, _, Reverse(index))) =
            queue.pop().filter(|_| classes.len() < covered.len())
        {
            let Some(class) = search.get(index) else { break };
            let taken = !covered[class.state as usize] && accept(class, &classes)?;
            if taken {
                covered[class.state as usize] = true;
                words.push(search.word(index));
                classes.push(class);
                budget.spend(words[words.len() - 1].len())?;
            }
            for &input in inputs.iter().filter(|_| taken || beyond) {
                budget.spend(2)?;
                let Some((_, child)) = self.observed.arc(class, input) else { continue };
                if if beyond { seen.insert((child, taken)) } else { !covered[child.state as usize] }
                {
                    let weight = match order {
                        Order::Heaviest => self.weights[child.node as usize],
                        Order::BreadthFirst | Order::Shuffled(_) => 0,
                    };
                    queue.push((taken, weight, Reverse(search.push(index, input, child))));
                }
            }
        }
        words.sort_unstable();
        Ok((Basis { words }, classes))
    }
}
