//! Checks that a suite has what [state counting](super::traversal) asks for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Observable, Separability, Traversal, Visitor};
use crate::machine::Trace;
use crate::solve::{Budget, Halt, Limit, with_stack};
use crate::words::{Builder, NodeId, Operation, Words};
use crate::{Idx, Input, State, Word};

const PAIRS: Limit =
    Limit { counts: "pairs of words in a proof by state counting", most: 10_000_000 };

/// Where a suite falls short of state counting. It may be complete all the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    Untested(Word),
    /// After some answers, these words reach the two states, and the tests do not separate them.
    Unseparated([(Word, State); 2]),
}

/// Without a gap, every implementation of at most `bound` states that passes the tests conforms.
pub fn state_counting_gap(
    specification: &Observable,
    tests: &Words,
    bound: usize,
    budget: &Budget,
) -> Result<Option<Gap>, Halt> {
    // Without a test, not even the initial output of a Moore machine is seen.
    if tests.is_empty() {
        return Ok(Some(Gap::Untested(Word::new())));
    }
    let apart = Separability::of(specification, budget)?;
    let traversal = Traversal::new(&apart, bound, budget)?;
    let nodes = match nodes_of_positions(&traversal, tests, budget)? {
        Ok(nodes) => nodes,
        Err(word) => return Ok(Some(Gap::Untested(word))),
    };
    if states_are_separated(&apart, &traversal, tests, &nodes, budget)? {
        return Ok(None);
    }
    let apartness = Apartness::new(&apart, tests, budget);
    match traversal.visit(&mut Inspection { apartness, words: Trace::new(tests.root()) }, 0) {
        Ok(()) => Ok(None),
        Err(stop) => stop.map(Some),
    }
}

/// Each position with each node of the suite that a way to it reaches, or else an untested way.
fn nodes_of_positions(
    traversal: &Traversal,
    tests: &Words,
    budget: &Budget,
) -> Result<Result<Vec<(u32, NodeId)>, Word>, Halt> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    for (word, start) in &traversal.basis {
        let Some(node) = tests.follow(word) else { return Ok(Err(word.clone())) };
        let (mut search, mut index) = (Trace::new((*start, node)), 0);
        while let Some((position, node)) = search.get(index) {
            for &(input, next) in &traversal.positions[position.index()].successors {
                budget.spend(4)?;
                let Some(child) = tests.child(node, input) else {
                    return Ok(Err([word.clone(), search.word_then(index, input)].concat()));
                };
                if seen.insert((next, child)) {
                    search.push(index, input, (next, child));
                }
            }
            found.push((position, node));
            PAIRS.admit(found.len())?;
            index += 1;
        }
    }
    Ok(Ok(found))
}

/// Whether the suffixes that all words of a state have in common separate it. That takes no walk
/// along each way, of which there may be billions.
fn states_are_separated(
    apart: &Separability,
    traversal: &Traversal,
    tests: &Words,
    nodes: &[(u32, NodeId)],
    budget: &Budget,
) -> Result<bool, Halt> {
    let mut builder = Builder::scratch(tests);
    let mut common: FxHashMap<(State, bool), (NodeId, u64)> = FxHashMap::default();
    for &(position, node) in nodes.iter().rev() {
        let (is_last, position) =
            (traversal.is_last(position), &traversal.positions[position.index()]);
        if position.sets != 0 {
            let (shared, sets) = common.entry((position.state, is_last)).or_insert((node, 0));
            let before = builder.work();
            *shared = builder.combine(Operation::CommonPrefixes, *shared, node)?;
            *sets |= position.sets;
            budget.spend(4 + 8 * (builder.work() - before))?;
        }
    }
    let mut apartness = Apartness::new(apart, builder.graph(), budget);
    for (&(a, is_last), &(own, sets)) in &common {
        for (&(b, _), &(theirs, others)) in common.iter().filter(|(key, _)| !key.1) {
            let is_needed = sets & others != 0 && a != b && (is_last || a < b);
            if is_needed && !apartness.holds((own, a), (theirs, b))? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Whether the tests after two words separate their states, whatever an implementation answers.
pub struct Apartness<'a> {
    apart: &'a Separability<'a>,
    tests: &'a Words,
    known: FxHashMap<[(NodeId, State); 2], bool>,
    budget: &'a Budget<'a>,
}

impl<'a> Apartness<'a> {
    pub fn new(apart: &'a Separability<'a>, tests: &'a Words, budget: &'a Budget<'a>) -> Self {
        Apartness { apart, tests, known: FxHashMap::default(), budget }
    }

    /// Each word is given by its node in the suite and a state that it may reach.
    pub fn holds(&mut self, a: (NodeId, State), b: (NodeId, State)) -> Result<bool, Halt> {
        self.budget.spend(4)?;
        let Some(separator) = self.apart.separator(a.1, b.1) else { return Ok(false) };
        if separator.depth == 0 {
            return Ok(true);
        } else if let Some(&known) = self.known.get(&[a, b]) {
            return Ok(known);
        }
        let others = self.tests.edges(a.0).iter().map(|edge| edge.input);
        let mut holds = false;
        for input in [separator.input].into_iter().chain(others.filter(|&i| i != separator.input)) {
            holds = holds || with_stack(|| self.holds_after(a, b, input))?;
        }
        PAIRS.admit(self.known.len())?;
        self.known.insert([a, b], holds);
        Ok(holds)
    }

    fn holds_after(
        &mut self,
        a: (NodeId, State),
        b: (NodeId, State),
        input: Input,
    ) -> Result<bool, Halt> {
        let children = self.tests.child(a.0, input).zip(self.tests.child(b.0, input));
        let Some(((own, theirs), pairs)) = children.zip(self.apart.successors(a.1, b.1, input))
        else {
            return Ok(false);
        };
        for (s, t) in pairs {
            if !self.holds((own, s), (theirs, t))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Looks at each way by itself.
struct Inspection<'a> {
    apartness: Apartness<'a>,
    /// The words that it has come to, each with its node in the suite.
    words: Trace<NodeId>,
}

impl Inspection<'_> {
    fn node(&self, word: u32) -> NodeId {
        self.words.get(word.index()).expect("it has come to the word")
    }
}

impl Visitor for Inspection<'_> {
    type Stop = Result<Gap, Halt>;

    fn child(&mut self, word: u32, input: Input) -> Result<u32, Self::Stop> {
        self.apartness.budget.spend(20).map_err(Err)?;
        let child = self.apartness.tests.child(self.node(word), input);
        let longer = self.words.push(word.index(), input, child.expect("every way is tested"));
        PAIRS.admit(longer).map_err(|limit| Err(limit.into()))?;
        Ok(u32::new(longer))
    }

    fn separate(
        &mut self,
        own: (u32, State),
        basis: &[(u32, State)],
        earlier: &[(u32, State)],
    ) -> Result<(), Self::Stop> {
        for &rival in basis.iter().chain(earlier) {
            let [a, b] = [own, rival].map(|(word, state)| (self.node(word), state));
            if !self.apartness.holds(a, b).map_err(Err)? {
                let words =
                    [own, rival].map(|(word, state)| (self.words.word(word.index()), state));
                return Err(Ok(Gap::Unseparated(words)));
            }
        }
        Ok(())
    }
}
