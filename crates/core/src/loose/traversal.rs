//! State counting, after Petrenko, Yevtushenko and von Bochmann, "Testing Deterministic
//! Implementations from Nondeterministic FSM Specifications" (1996).
//!
//! The *basis* has words that take every passing implementation to known states. Suppose that one
//! with at most m states is faulty, and take a shortest way from a basis word to a failure. No pair
//! of a specification state and an implementation state occurs twice on it, or on it and in the
//! basis, or there would be a shorter way. Now take a set of pairwise separable states, and count
//! its members in the basis and its visits on the way. If the tests separate the counted words
//! wherever their states differ, each has an implementation state of its own, so there are at most
//! m. Hence a suite is complete if it follows each way until the count for some set exceeds m.
//!
//! For example, with five separable states, all in the basis, and m = 6, each way ends after two
//! inputs, as in the W method. If two of the five cannot be told apart, a set has only four of them.
//! A way then takes three inputs, and more if it visits both.

use std::cmp::Reverse;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Observable, Separability};
use crate::solve::{Budget, Halt, Limit, with_stack};
use crate::{Idx, Input, NONE, State, Word};

const EDGES: Limit = Limit { counts: "steps in the traversal of state counting", most: 3_000_000 };

/// Some of the sets of separable states, a bit for each.
type Sets = u64;

/// The ways from the basis, as a graph: those that have reached one state with the same counts go on alike.
pub struct Traversal {
    /// Each word with its position. A state that only a preamble reaches has several words.
    pub basis: Vec<(Word, u32)>,
    /// Each comes after its successors, and those of the basis come last.
    pub positions: Vec<Position>,
    /// The pairwise separable states of the basis that count for most.
    pub counted: Vec<State>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Position {
    pub state: State,
    /// In the order of the inputs. An input is repeated if its answers lead to different states.
    pub successors: Vec<(Input, u32)>,
    /// The sets for which it is counted. Two positions on one way, or in the basis, must be
    /// separated if they share a set.
    pub sets: Sets,
}

/// What a walk along every way does with a suite. A node of the suite is a number.
pub trait Visitor {
    type Stop;

    /// The node after an input, which must be tested.
    fn child(&mut self, node: u32, input: Input) -> Result<u32, Self::Stop>;

    /// `own` must be separated from these words of the basis, and these earlier ones on its way.
    fn separate(
        &mut self,
        own: (u32, State),
        basis: &[(u32, State)],
        earlier: &[(u32, State)],
    ) -> Result<(), Self::Stop>;
}

impl Traversal {
    /// The ways for implementations of at most `bound` states. Any basis and any sets would do, so
    /// it tries a few for the fewest ways.
    pub fn new(apart: &Separability, bound: usize, budget: &Budget) -> Result<Traversal, Halt> {
        let specification = apart.specification;
        let access = specification.access(budget)?;
        let unreached = specification.states().filter(|&state| access[state].is_none());
        let preambles = specification.preambles(unreached, budget)?;
        let words = State::enumerate(access).filter_map(|(state, word)| Some((word?, state)));
        let mut bases = vec![Vec::from_iter(words)];
        if !preambles.is_empty() {
            bases.push([&bases[0][..], &preambles].concat());
        }
        let mut best: Option<(f64, Traversal)> = None;
        for basis in bases {
            if let Some(traversal) = Traversal::on(apart, &basis, bound, budget)? {
                let ways = traversal.ways(|a, b| a + b);
                best = best.filter(|best| best.0 <= ways).or(Some((ways, traversal)));
            }
        }
        Ok(best.ok_or(EDGES)?.1)
    }

    /// More sets end the ways sooner, but their counts make the graph larger.
    fn on(
        apart: &Separability,
        basis: &[(Word, State)],
        bound: usize,
        budget: &Budget,
    ) -> Result<Option<Traversal>, Halt> {
        let mut is_reached = vec![false; apart.specification.state_count()];
        basis.iter().for_each(|&(_, state)| is_reached[state] = true);
        let (sets, needed) = separable_sets(apart, &is_reached, budget)?;
        let mut counts = vec![sets.len(), needed, 1];
        counts.dedup();
        for count in counts {
            let explorer = Explorer::new(apart.specification, &sets[..count], budget);
            match explorer.explore(basis, &is_reached, bound) {
                Err(Halt::TooLarge(_)) => {}
                traversal => return traversal.map(Some),
            }
        }
        Ok(None)
    }

    /// The states that a traversal would count first, also if it is too large to be made.
    pub fn countable(apart: &Separability, budget: &Budget) -> Result<Vec<State>, Halt> {
        let access = apart.specification.access(budget)?;
        let is_reached = Vec::from_iter(access.iter().map(Option::is_some));
        let mut best = separable_sets(apart, &is_reached, budget)?.0.swap_remove(0);
        best.retain(|&state| is_reached[state]);
        Ok(best)
    }

    /// Whether a position ends its ways, outside the basis. No two of those need separating.
    pub fn is_last(&self, position: u32) -> bool {
        position < self.basis[0].1 && self.positions[position.index()].successors.is_empty()
    }

    /// About the fewest tests that follow all ways.
    pub fn least_tests(&self) -> f64 {
        self.ways(f64::max)
    }

    /// The number of ways, where `join` combines those after different answers to one input.
    fn ways(&self, join: fn(f64, f64) -> f64) -> f64 {
        let mut ways: Vec<f64> = Vec::with_capacity(self.positions.len());
        for position in &self.positions {
            let by_input = position.successors.chunk_by(|a, b| a.0 == b.0);
            let after =
                |run: &[(Input, u32)]| run.iter().map(|e| ways[e.1.index()]).fold(0.0, join);
            ways.push(by_input.map(after).sum::<f64>().max(1.0));
        }
        self.basis.iter().map(|(_, start)| ways[start.index()]).sum()
    }

    /// Walks every way in the suite at `root`, and names what must be separated, deepest first.
    pub fn visit<V: Visitor>(&self, visitor: &mut V, root: u32) -> Result<(), V::Stop> {
        let mut basis = Vec::new();
        for (word, start) in &self.basis {
            let node = word.iter().try_fold(root, |node, &input| visitor.child(node, input))?;
            basis.push((node, &self.positions[start.index()]));
        }
        let mut path = Vec::new();
        for &(node, start) in &basis {
            self.visit_below(visitor, (node, start), &basis, &mut path)?;
        }
        for (done, &(node, start)) in basis.iter().enumerate() {
            visitor.separate((node, start.state), &start.rivals(&basis[..done]), &[])?;
        }
        Ok(())
    }

    fn visit_below<'t, V: Visitor>(
        &'t self,
        visitor: &mut V,
        (node, position): (u32, &Position),
        basis: &[(u32, &Position)],
        path: &mut Vec<(u32, &'t Position)>,
    ) -> Result<(), V::Stop> {
        for &(input, next) in &position.successors {
            let (child, next) = (visitor.child(node, input)?, &self.positions[next.index()]);
            path.push((child, next));
            with_stack(|| self.visit_below(visitor, (child, next), basis, path))?;
            path.pop();
            visitor.separate((child, next.state), &next.rivals(basis), &next.rivals(path))?;
        }
        Ok(())
    }
}

impl Position {
    fn rivals(&self, others: &[(u32, &Position)]) -> Vec<(u32, State)> {
        let rivals =
            others.iter().filter(|(_, o)| o.sets & self.sets != 0 && o.state != self.state);
        rivals.map(|&(node, other)| (node, other.state)).collect()
    }
}

/// Maximal sets of pairwise separable states, grown greedily from each state. The first has most
/// states of the basis. It also tells how many of the first suffice to hold all that any of them do.
fn separable_sets(
    apart: &Separability,
    is_reached: &[bool],
    budget: &Budget,
) -> Result<(Vec<Vec<State>>, usize), Halt> {
    let states = apart.specification.states();
    budget.spend(states.len().pow(2))?;
    let partners = |state| states.clone().filter(|&other| apart.apart(state, other)).count();
    let mut order = Vec::from_iter(states.clone());
    order.sort_by_cached_key(|&state| Reverse((is_reached[state], partners(state))));
    let mut sets: Vec<Vec<State>> = Vec::new();
    for &seed in &order {
        if sets.len() == Sets::BITS as usize || sets.first().is_some_and(|set| set.contains(&seed))
        {
            continue;
        }
        budget.spend(states.len().pow(2) / 2)?;
        let mut set = vec![seed];
        for &state in &order {
            if set.iter().all(|&member| apart.apart(member, state)) {
                set.push(state);
            }
        }
        set.sort_unstable();
        if !sets.contains(&set) {
            sets.push(set);
        }
    }
    sets.sort_by_cached_key(|set| {
        Reverse((set.iter().filter(|&&s| is_reached[s]).count(), set.len()))
    });
    let mut is_held = vec![false; states.len()];
    let (mut needed, spare): (Vec<_>, Vec<_>) = sets.into_iter().partition(|set| {
        set.iter().filter(|&&state| !std::mem::replace(&mut is_held[state], true)).count() > 0
    });
    let count = needed.len();
    needed.extend(spare);
    Ok((needed, count))
}

/// A depth-first search over states and counts.
struct Explorer<'e> {
    specification: &'e Observable,
    sets: &'e [Vec<State>],
    /// For each state, the sets that hold it.
    holders: Vec<Sets>,
    is_unconstrained: Vec<bool>,
    /// Each tells, for each set, how many more visits end a way.
    countdowns: IndexSet<Vec<usize>, FxBuildHasher>,
    /// The position after a step into a state, given the countdown before it. `NONE` is under way.
    known: FxHashMap<(State, u32), u32>,
    /// Each with the sets that end a way there or later.
    positions: IndexSet<(Position, Sets), FxBuildHasher>,
    edges: usize,
    budget: &'e Budget<'e>,
}

impl<'e> Explorer<'e> {
    fn new(specification: &'e Observable, sets: &'e [Vec<State>], budget: &'e Budget<'e>) -> Self {
        let mut holders = vec![0; specification.state_count()];
        for (bit, set) in sets.iter().enumerate() {
            set.iter().for_each(|&state| holders[state] |= 1 << bit);
        }
        Explorer {
            specification,
            sets,
            holders,
            is_unconstrained: specification.unconstrained(),
            countdowns: IndexSet::default(),
            known: FxHashMap::default(),
            positions: IndexSet::default(),
            edges: 0,
            budget,
        }
    }

    fn explore(
        mut self,
        words: &[(Word, State)],
        is_reached: &[bool],
        bound: usize,
    ) -> Result<Traversal, Halt> {
        let reached =
            |set: &[State]| Vec::from_iter(set.iter().copied().filter(|&s| is_reached[s]));
        let counted = reached(&self.sets[0]);
        // With fewer states than that, nothing conforms; the suite for that many says so too.
        let bound = bound.max(counted.len());
        let countdown = self.sets.iter().map(|set| (bound - reached(set).len()).saturating_add(1));
        self.countdowns.insert(countdown.collect());

        let in_basis = FxHashSet::from_iter(words.iter().map(|(word, state)| (&word[..], *state)));
        let (mut starts, mut used) = (Vec::new(), 0);
        for (word, state) in words {
            // A shortest way to a failure does not start with a step to another word of the basis.
            let stays =
                |input, target| in_basis.contains(&(&[&word[..], &[input]].concat(), target));
            let (start, ending) = self.expand(*state, 0, stays)?;
            used |= ending;
            starts.push(start);
        }
        let mut positions =
            Vec::from_iter(self.positions.into_iter().map(|(position, _)| position));
        let mut basis = Vec::new();
        for ((word, state), start) in words.iter().zip(starts) {
            basis.push((word.clone(), u32::new(positions.len())));
            positions.push(Position { sets: used & self.holders[*state], ..start });
        }
        Ok(Traversal { basis, positions, counted })
    }

    /// The position that goes on from `state` with every step that is not `skipped`, and the sets
    /// that end its ways.
    fn expand(
        &mut self,
        state: State,
        countdown: u32,
        skipped: impl Fn(Input, State) -> bool,
    ) -> Result<(Position, Sets), Halt> {
        let (mut successors, mut ending) = (Vec::new(), 0);
        for input in self.specification.inputs() {
            let first = successors.len();
            for step in self.specification.answers(state, input) {
                if self.is_unconstrained[state] || skipped(input, step.target) {
                    continue;
                }
                let next = self.enter(step.target, countdown)?;
                ending |= self.positions[next.index()].1;
                if !successors[first..].contains(&(input, next)) {
                    successors.push((input, next));
                }
            }
        }
        self.edges += successors.len() + self.sets.len();
        EDGES.admit(self.edges)?;
        self.budget.spend(20 + self.specification.input_count() + 4 * successors.len())?;
        Ok((Position { state, successors, sets: ending & self.holders[state] }, ending))
    }

    /// The position after a step into `state`.
    fn enter(&mut self, state: State, before: u32) -> Result<u32, Halt> {
        match self.known.get(&(state, before)) {
            // A cycle that no set counts would never end.
            Some(&NONE) => return Err(EDGES.into()),
            Some(&known) => return Ok(known),
            None => _ = self.known.insert((state, before), NONE),
        }
        let holders = if self.is_unconstrained[state] { 0 } else { self.holders[state] };
        let mut countdown = self.countdowns[before.index()].clone();
        (0..).zip(&mut countdown).for_each(|(bit, left)| *left -= (holders >> bit & 1) as usize);
        let position = match countdown.iter().position(|&left| left == 0) {
            Some(bit) => (Position { state, successors: Vec::new(), sets: 1 << bit }, 1 << bit),
            None => {
                self.edges += 1;
                EDGES.admit(self.edges + 100 * self.countdowns.len())?;
                let after = u32::new(self.countdowns.insert_full(countdown).0);
                with_stack(|| self.expand(state, after, |_, _| false))?
            }
        };
        let number = u32::new(self.positions.insert_full(position).0);
        self.known.insert((state, before), number);
        Ok(number)
    }
}
