//! The search for a *basis*: pairwise apart words, one for each state. A suite does not say which
//! state cover it was built on, so several are tried.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashSet;

use super::apartness::{CLASSES, Class, Classes, Observed};
use super::confusions::Confusions;
use super::sieve::Sieve;
use super::tree::{Folded, Tree};
use super::walker::Walker;
use crate::solve::{Budget, Halt, Limit};
use crate::words::{Builder, Edge, NodeId, Words};
use crate::{Idx, Input, NONE};

/// Pairwise apart tested words. A machine that passes has a state for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Basis {
    pub words: Words,
    pub size: usize,
}

/// A word that was looked at.
struct Entry {
    class: Class,
    parent: u32,
    input: Input,
}

impl Basis {
    /// The leading node of each state's word, if there is a word for each state.
    pub fn nodes(&self, folded: &Folded) -> Vec<NodeId> {
        let mut nodes = vec![NONE; self.size];
        let mut pending = vec![(self.words.root(), Tree::ROOT)];
        while let Some((word, node)) = pending.pop() {
            if self.words.is_member(word) {
                nodes[folded.class(node).state] = node;
            }
            pending.extend(self.words.edges(word).iter().map(|edge| {
                (edge.target, folded.tree.child(node, edge.input).expect("a basis is tested"))
            }));
        }
        nodes
    }

    /// The words of the `taken` entries.
    fn of(entries: &[Entry], taken: &[u32]) -> Result<Basis, Limit> {
        // Children come after their parents, so each word is built before its prefixes.
        let mut open: BTreeMap<u32, (bool, Vec<Edge>)> =
            taken.iter().map(|&index| (index, (true, Vec::new()))).collect();
        let (mut builder, mut target) = (Builder::default(), Words::EMPTY);
        while let Some((index, (is_member, mut edges))) = open.pop_last() {
            edges.sort_unstable_by_key(|edge| edge.input);
            target = builder.node(is_member, edges)?;
            let Entry { parent, input, .. } = entries[index as usize];
            if parent != NONE {
                open.entry(parent).or_default().1.push(Edge { input, target });
            }
        }
        Ok(Basis { words: builder.finish(target), size: taken.len() })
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

    /// An attempt that runs out of budget is made again by the next call.
    pub fn next(&mut self, budget: &Budget) -> Result<Option<Basis>, Halt> {
        while self.attempts < Self::ATTEMPTS {
            let found = match self.attempts + 1 {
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
            self.attempts += 1;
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
        let mut confusions = Confusions::new(self.observed, classes, budget)?;
        for position in 0..basis.size {
            if !confusions.before(position, budget)?.is_clear() {
                return Ok(None);
            }
        }
        Ok(Some(basis))
    }

    /// Takes only words that are apart from those taken before, and looks beyond their successors.
    fn careful(&mut self, order: Order, budget: &Budget) -> Result<Basis, Halt> {
        let mut walker = Walker::default();
        let mut older = Sieve::new([]);
        let mut blockers = vec![None; self.observed.specification.state_count()];
        let (basis, classes) = self.grow(order, true, budget, |class, taken| {
            if self.obstacles.contains(&class) {
                return Ok(false);
            }
            // A sieve cannot grow, so the latest words are compared one by one until it is remade.
            if taken.len() - older.reference_count() > 32 + 4 * taken.len().isqrt() {
                older = Sieve::new(taken.iter().copied());
            }
            let blocker = &mut blockers[class.state];
            for &other in taken[older.reference_count()..].iter().rev() {
                if !walker.apart(self.observed, class, other, budget)? {
                    blocker.get_or_insert(other);
                    return Ok(false);
                }
            }
            let mut alike = older.everyone();
            older.sift(self.observed, class, &mut alike, budget)?;
            *blocker = blocker.or(alike.maximum().map(|position| taken[position]));
            Ok(alike.is_clear())
        })?;
        classes.iter().for_each(|class| blockers[class.state] = None);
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
        let (mut chosen, mut classes) = (Vec::new(), Vec::new());
        let mut entries =
            vec![Entry { class: self.observed.root(), parent: NONE, input: Input::NONE }];
        // After words that were not taken, and after those that were.
        let mut seen = [Classes::default(), Classes::default()];
        let mut inputs: Vec<Input> = self.observed.specification.inputs().collect();
        if let Order::Shuffled(seed) = order {
            fastrand::Rng::with_seed(seed).shuffle(&mut inputs);
        }
        // Successors of taken words come before all others, which keeps the basis prefix-closed.
        let mut queue = BinaryHeap::from([(true, 0, Reverse(0))]);
        while let Some((_, _, Reverse(index))) =
            queue.pop().filter(|_| classes.len() < covered.len())
        {
            let class = entries[index as usize].class;
            budget.spend(8)?;
            let taken = !covered[class.state] && accept(class, &classes)?;
            if taken {
                covered[class.state] = true;
                chosen.push(index);
                classes.push(class);
            }
            for &input in inputs.iter().filter(|_| taken || beyond) {
                budget.spend(2)?;
                let Some((_, child)) = self.observed.arc(class, input) else { continue };
                let is_new = match beyond {
                    true => seen[usize::from(taken)].insert(child)?,
                    false => !covered[child.state],
                };
                if is_new {
                    let weight = match order {
                        Order::Heaviest => self.weights[child.node as usize],
                        Order::BreadthFirst | Order::Shuffled(_) => 0,
                    };
                    queue.push((taken, weight, Reverse(entries.len() as u32)));
                    entries.push(Entry { class: child, parent: index, input });
                    CLASSES.admit(entries.len())?;
                }
            }
        }
        budget.spend(32 * chosen.len())?;
        Ok((Basis::of(&entries, &chosen)?, classes))
    }
}
