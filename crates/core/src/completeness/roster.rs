//! A suite whose tests can be taken out and put back, with a quick way to see that one is needed.
//!
//! A test is needed if some machine of the domain fails it and passes the others. Most needed
//! tests have such a machine that deviates from one transition on, on the test's own path. Until
//! another test first takes that transition, the machine answers it as specified. So only what
//! follows those first occurrences has to be run, and not the whole suite.

use std::cmp::Reverse;

use super::Question;
use super::apartness::{Class, Graph, Observed};
use super::cells::Cell;
use super::chains::{Chains, MANY_STATES, Route};
use super::occurrences::Occurrences;
use super::tree::Tree;
use super::walker::Walker;
use crate::machine::Mealy;
use crate::pair::{Suite, Undecided};
use crate::solve::{Budget, Halt, Limit};
use crate::words::{Edge, NodeId};
use crate::{Idx, Input, NONE, State, Word};

const NODES: Limit =
    Limit { counts: "nodes in the tree of a suite that is examined test by test", most: 8_000_000 };

/// A test that is no prefix of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test(NodeId);

pub struct Roster<'q> {
    question: &'q Question<'q>,
    /// The cells for which membership is a matter of the table alone.
    cells: Vec<Cell<'q>>,
    /// Of the tests that are in.
    tree: Tree,
    parents: Vec<(NodeId, Input)>,
    /// For each node, how many of the tests that are in start with it.
    uses: Vec<u32>,
    longest_first: Vec<Test>,
    occurrences: Occurrences,
    chains: Chains<'q>,
}

impl<'q> Roster<'q> {
    /// Lends `work` a roster with all of the suite's tests in.
    pub fn with<T>(
        suite: &Suite,
        budget: &Budget,
        work: impl FnOnce(&mut Roster) -> Result<T, Undecided>,
    ) -> Result<T, Undecided> {
        let question = Question::new(suite, budget)?;
        let mut cells = Cell::split(&suite.pair.candidates, question.subject)?;
        cells.retain(|cell| {
            cell.listed.is_none() && cell.filters.is_empty() && cell.merging.is_empty()
        });
        work(&mut Roster::new(&question, cells)?)
    }

    fn new(question: &'q Question<'q>, cells: Vec<Cell<'q>>) -> Result<Self, Halt> {
        let Question { tests, specification, total, budget, .. } = question;
        NODES.admit(Tree::size_of(tests))?;
        let tree = Tree::unfold(tests, budget)?;
        let nodes = 0..tree.size() as NodeId;
        budget.spend(4 * tree.size())?;
        let (mut parents, mut depths) = (vec![(NONE, Input::NONE)], vec![0u32]);
        for node in nodes.clone() {
            for edge in tree.edges(node) {
                parents.push((node, edge.input));
                depths.push(depths[node as usize] + 1);
            }
        }
        let mut uses: Vec<u32> = nodes.clone().map(|node| tree.is_leaf(node).into()).collect();
        for node in (1..tree.size()).rev() {
            uses[parents[node].0 as usize] += uses[node];
        }
        let leaves = nodes.filter(|&node| tree.is_leaf(node) && !tests.is_empty());
        let mut longest_first: Vec<Test> = leaves.map(Test).collect();
        longest_first.sort_by_key(|test| Reverse(depths[test.0 as usize]));
        let root = Class { node: Tree::ROOT, state: specification.initial };
        let occurrences = Occurrences::new(Observed { graph: &tree, specification }, root, budget)?;
        let chains = Chains::new(total, total.state_count() > MANY_STATES, budget);
        Ok(Roster { question, cells, tree, parents, uses, longest_first, occurrences, chains })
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
        self.uses[Tree::ROOT as usize] -= 1;
        for (parent, edge) in path(&self.parents, test) {
            self.uses[edge.target as usize] -= 1;
            if self.uses[edge.target as usize] == 0 {
                self.tree.cut(parent, edge);
            }
        }
    }

    pub fn put_back(&mut self, test: Test) {
        self.uses[Tree::ROOT as usize] += 1;
        for (parent, edge) in path(&self.parents, test) {
            self.uses[edge.target as usize] += 1;
            if self.uses[edge.target as usize] == 1 {
                self.tree.graft(parent, edge);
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
        let Question { specification, declared, budget, .. } = self.question;
        let states = specification.state_count();
        let Some(most_copies) = self.cells.iter().map(|cell| cell.most_copies(states)).max() else {
            return Ok(false);
        };
        let word = self.word(test);
        budget.spend(6 * word.len())?;
        let steps: Vec<_> = specification.run(specification.initial, &word).collect();
        let observed = Observed { graph: &self.tree, specification };
        let mut walker = Walker::default();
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
                        if !walker.passes(observed, class, machine, target, budget)? {
                            return Ok(false);
                        }
                    }
                    for cell in &self.cells {
                        budget.spend(cell.cost_of_admitting(machine))?;
                        if cell.families_admit(machine, declared) {
                            return Ok(true);
                        }
                    }
                    Ok(false)
                };
                let route = Route::Along(&word[entry + 1..][..copies]);
                if self.chains.any(observed, (source, word[entry]), &tested, route, &mut judge)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

/// The edges of a test with their sources, last first.
fn path(parents: &[(NodeId, Input)], test: Test) -> impl Iterator<Item = (NodeId, Edge)> {
    let into = |target: NodeId| {
        let (parent, input) = parents[target as usize];
        (parent != NONE).then_some((parent, Edge { input, target }))
    };
    std::iter::successors(into(test.0), move |&(parent, _)| into(parent))
}
