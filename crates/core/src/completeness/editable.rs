//! A suite whose tests can be taken out and put back, with a quick way to see that one is needed.
//!
//! A test is needed if some machine of the domain fails it and passes the others. Most needed
//! tests have such a machine that deviates from one transition on, on the test's own path. Until
//! another test first takes that transition, the machine answers it as specified. So only what
//! follows those first occurrences has to be run, and not the whole suite.

use std::cmp::Reverse;

use super::refute::chains::{Chains, MANY_STATES, Route};
use super::refute::occurrences::Occurrences;
use super::{Cell, Question};
use crate::machine::Mealy;
use crate::pair::Suite;
use crate::solve::{Budget, Halt, Limit};
use crate::testing::{Arc, Expected, InputGraph, ROOT, Runner, TestingTree, unfolded_size};
use crate::words::NodeId;
use crate::{Error, Idx, Input, NONE, State, Word};

const NODES: Limit =
    Limit { counts: "nodes in the tree of a suite that is examined test by test", most: 8_000_000 };

/// A test that is no prefix of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test(NodeId);

pub struct EditableSuite<'q> {
    question: &'q Question<'q>,
    /// The cells for which membership is a matter of the table alone.
    cells: Vec<Cell<'q>>,
    /// Of the tests that are in.
    tree: TestingTree,
    parents: Vec<(NodeId, Input)>,
    /// For each node, how many of the tests that are in start with it.
    uses: Vec<u32>,
    longest_first: Vec<Test>,
    occurrences: Occurrences,
    chains: Chains<'q>,
}

impl<'q> EditableSuite<'q> {
    /// Lends `work` the suite with all of its tests in.
    pub fn with<T>(
        suite: &Suite,
        budget: &Budget,
        work: impl FnOnce(&mut EditableSuite) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let question = Question::new(suite, budget)?;
        let mut cells = Cell::split(&suite.pair.candidates, question.subject)?;
        cells.retain(|cell| {
            question.alternatives.is_none()
                && cell.listed.is_none()
                && cell.filters.is_empty()
                && cell.merging.is_empty()
        });
        work(&mut EditableSuite::new(&question, cells)?)
    }

    fn new(question: &'q Question<'q>, cells: Vec<Cell<'q>>) -> Result<Self, Halt> {
        let Question { tests, total, budget, .. } = question;
        NODES.admit(unfolded_size(tests))?;
        // Only `total` defines all the tests of a nondeterministic specification.
        let tree = TestingTree::unfold(tests, total, budget)?;
        let nodes = 0..tree.node_count() as NodeId;
        budget.spend(4 * tree.node_count())?;
        let (mut parents, mut depths) = (vec![(NONE, Input::NONE)], vec![0u32]);
        for node in nodes.clone() {
            for edge in tree.edges(node) {
                parents.push((node, edge.input));
                depths.push(depths[node as usize] + 1);
            }
        }
        let mut uses: Vec<u32> = nodes.clone().map(|node| tree.is_leaf(node).into()).collect();
        for node in (1..tree.node_count()).rev() {
            uses[parents[node].0 as usize] += uses[node];
        }
        let leaves = nodes.filter(|&node| tree.is_leaf(node) && !tests.is_empty());
        let mut longest_first: Vec<Test> = leaves.map(Test).collect();
        longest_first.sort_by_key(|test| Reverse(depths[test.0 as usize]));
        let occurrences = Occurrences::new(Expected::new(&tree, total), tree.class(ROOT), budget)?;
        let chains = Chains::new(question, total.state_count() > MANY_STATES);
        Ok(EditableSuite {
            question,
            cells,
            tree,
            parents,
            uses,
            longest_first,
            occurrences,
            chains,
        })
    }

    /// All tests, in or out.
    pub fn longest_first(&self) -> Vec<Test> {
        self.longest_first.clone()
    }

    pub fn word(&self, test: Test) -> Word {
        let mut word: Word = path(&self.parents, test).map(|(_, edge)| edge.input).collect();
        word.reverse();
        word
    }

    pub fn is_in(&self, test: Test) -> bool {
        self.uses[test.0 as usize] > 0
    }

    pub fn take_out(&mut self, test: Test) {
        self.uses[ROOT as usize] -= 1;
        for (parent, edge) in path(&self.parents, test) {
            self.uses[edge.target as usize] -= 1;
            if self.uses[edge.target as usize] == 0 {
                self.tree.unlink(parent, edge.input);
            }
        }
    }

    pub fn put_back(&mut self, test: Test) {
        self.uses[ROOT as usize] += 1;
        for (parent, edge) in path(&self.parents, test) {
            self.uses[edge.target as usize] += 1;
            if self.uses[edge.target as usize] == 1 {
                self.tree.link(parent, edge);
            }
        }
    }

    /// About what it costs to run the whole suite.
    pub fn run_cost(&self) -> u64 {
        self.question.run_cost()
    }

    /// Whether a machine of the domain was found that fails `test`, which is out, and passes all
    /// that are in. If not, there may still be one.
    pub fn is_missed(&mut self, test: Test) -> Result<bool, Halt> {
        let Question { specification, budget, .. } = self.question;
        let states = specification.state_count();
        let Some(most_copies) = self.cells.iter().map(|cell| cell.most_copies(states)).max() else {
            return Ok(false);
        };
        let word = self.word(test);
        budget.spend(6 * word.len())?;
        let steps: Vec<_> = specification.run(specification.initial, &word).collect();
        let expected = self.question.expected().on(&self.tree);
        let mut runner = Runner::default();
        let sources = std::iter::once(specification.initial).chain(steps.iter().map(|s| s.target));
        let mut entries: Vec<(usize, State)> = sources.take(word.len()).enumerate().collect();
        // A transition that few tests take is the likeliest to hide a fault, and the quickest to try.
        entries.sort_by_cached_key(|&(entry, source)| self.occurrences.count(source, word[entry]));
        for copies in 0..=most_copies {
            for &(entry, source) in entries.iter().filter(|entry| entry.0 + copies < word.len()) {
                let mut tested = Vec::new();
                for class in self.occurrences.first_after(source, word[entry]) {
                    budget.spend(1)?;
                    tested.extend((self.uses[class.node as usize] > 0).then_some(class));
                }
                let mut judge = |machine: &Mealy| {
                    budget.spend(word.len())?;
                    let answers = machine.run(machine.initial, &word).map(|step| step.output);
                    if answers.eq(steps.iter().map(|step| step.output)) {
                        return Ok(false);
                    }
                    // The chains change the transition's output only if no other test takes it.
                    let target = machine.step(source, word[entry]).target;
                    for &class in &tested {
                        if !runner.passes(expected, class, machine, target, budget)? {
                            return Ok(false);
                        }
                    }
                    for cell in &self.cells {
                        if self.question.is_in(cell, machine)? {
                            return Ok(true);
                        }
                    }
                    Ok(false)
                };
                let route = Route::Along(&word[entry + 1..][..copies]);
                if self.chains.any(expected, (source, word[entry]), &tested, route, &mut judge)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

/// The edges of a test with their sources, last first.
fn path(parents: &[(NodeId, Input)], test: Test) -> impl Iterator<Item = (NodeId, Arc)> {
    let into = |target: NodeId| {
        let (parent, input) = parents[target as usize];
        (parent != NONE).then_some((parent, Arc { input, output: (), target }))
    };
    std::iter::successors(into(test.0), move |&(parent, _)| into(parent))
}
