//! What is coloured: the testing tree, the untested words that a cell speaks of, and for each node
//! the colours that apartness leaves it.

use std::collections::BTreeSet;

use crate::completeness::cells::interior;
use crate::completeness::{Cell, Question};
use crate::loose::{Apartness, Separability};
use crate::solve::sat::CLAUSES;
use crate::solve::{Budget, Halt, Limit};
use crate::testing::{ApartnessIndex, TestingTree, unfolded_size};
use crate::words::Words;
use crate::{Idx, Input, State};

const NODES: Limit = Limit { counts: "tested words in a SAT problem", most: 3_000_000 };
pub const COLOURS: Limit =
    Limit { counts: "states of a machine that SAT searches for", most: 20_000 };
const OPTIONS: Limit =
    Limit { counts: "choices of a state for a word in a SAT problem", most: 8_000_000 };

/// What making a node costs, in steps of the budget.
const STEPS_PER_NODE: usize = 20;

#[derive(Default)]
pub struct Graph {
    pub colours: usize,
    /// The root comes first, and the tested nodes before the others.
    pub nodes: Vec<Node>,
    /// The nodes that are given the colours 0, 1 and so on. The other colours are free.
    pub anchors: Vec<usize>,
    /// For each `near`, the nodes of its words and of what follows them within its distance.
    pub interiors: Vec<Vec<usize>>,
    /// For each `merging`, the node of each of its words.
    pub mergings: Vec<Vec<usize>>,
}

#[derive(Default)]
pub struct Node {
    /// The states that the specification may be in. An untested node has none.
    pub states: Vec<State>,
    /// Whether some allowed answers end the test before it gets here.
    pub may_be_cut_off: bool,
    pub arcs: Vec<Arc>,
    /// Empty if nothing depends on its colour.
    pub colours: Vec<State>,
}

#[derive(Clone, Copy)]
pub struct Arc {
    pub input: Input,
    pub is_tested: bool,
    pub target: usize,
}

impl Node {
    pub fn arc(&self, input: Input) -> Option<Arc> {
        self.arcs.iter().copied().find(|arc| arc.input == input)
    }

    /// The state of the specification, if it does not depend on the answers.
    pub fn certain_state(&self) -> Option<State> {
        self.states.first().copied().filter(|_| self.states.len() == 1 && !self.may_be_cut_off)
    }
}

impl Graph {
    /// For a deterministic specification, whose tree may have merged nodes. `anchors` are words
    /// that may be taken to reach different states.
    pub fn of_tree(
        question: &Question,
        cell: &Cell,
        tree: &TestingTree,
        anchors: &Words,
        colours: usize,
    ) -> Result<Graph, Halt> {
        let (leaders, budget) = (Vec::from_iter(tree.leaders()), question.budget);
        NODES.admit(leaders.len())?;
        budget.spend(STEPS_PER_NODE * leaders.len())?;
        let node = |&leader: &u32| {
            let arcs = tree.arcs(leader).iter().map(|arc| Arc {
                input: arc.input,
                is_tested: true,
                target: leaders.partition_point(|&other| other < tree.leader(arc.target)),
            });
            Node { states: vec![tree[leader]], arcs: arcs.collect(), ..Node::default() }
        };
        let mut graph =
            Graph::new(leaders.iter().map(node).collect(), question, cell, anchors, colours)?;
        let class = |node: usize| leaders.get(node).map(|&leader| tree.class(leader));
        let (tested, classes): (Vec<State>, Vec<_>) = State::enumerate(&graph.anchors)
            .filter_map(|(colour, &anchor)| Some((colour, class(anchor)?)))
            .unzip();
        let mut index = ApartnessIndex::new(classes);
        graph.allow_colours(budget, |_, node| {
            let mut alike = index.all();
            if let Some(class) = class(node) {
                index.remove_apart(question.expected().on(tree), class, &mut alike, budget)?;
            }
            Ok(alike.zeroes().map(|apart| tested[apart]).collect())
        })?;
        Ok(graph)
    }

    /// For a nondeterministic specification, where a node may stand for several states.
    pub fn of_traces(
        question: &Question,
        cell: &Cell,
        separability: &Separability,
        anchors: &Words,
        colours: usize,
    ) -> Result<Graph, Halt> {
        let (tests, budget) = (&*question.tests, question.budget);
        let mut nodes = vec![Node { states: vec![question.total.initial], ..Node::default() }];
        // For each node, its node in the suite's shared graph.
        let (mut shared, mut next) = (vec![tests.root()], 0);
        while let Some(&node) = shared.get(next) {
            for edge in tests.edges(node) {
                budget.spend(STEPS_PER_NODE * nodes[next].states.len())?;
                let rows =
                    nodes[next].states.iter().map(|&state| question.answers(state, edge.input));
                let may_be_cut_off =
                    nodes[next].may_be_cut_off || rows.clone().any(<[_]>::is_empty);
                let states =
                    Vec::from_iter(BTreeSet::from_iter(rows.flatten().map(|step| step.target)));
                if !states.is_empty() {
                    let arc = Arc { input: edge.input, is_tested: true, target: nodes.len() };
                    NODES.admit(arc.target)?;
                    nodes[next].arcs.push(arc);
                    nodes.push(Node { states, may_be_cut_off, ..Node::default() });
                    shared.push(edge.target);
                }
            }
            next += 1;
        }
        let mut graph = Graph::new(nodes, question, cell, anchors, colours)?;
        let mut apartness = Apartness::new(separability, tests, budget);
        graph.allow_colours(budget, |graph, node| {
            let is_reached = |node: usize| node < shared.len() && !graph.nodes[node].may_be_cut_off;
            let mut excluded = Vec::new();
            for (colour, &anchor) in State::enumerate(&graph.anchors) {
                let mut is_apart = is_reached(node) && is_reached(anchor);
                for &own in &graph.nodes[node].states {
                    for &other in &graph.nodes[anchor].states {
                        is_apart = is_apart
                            && apartness.holds((shared[node], own), (shared[anchor], other))?;
                    }
                }
                excluded.extend(is_apart.then_some(colour));
            }
            Ok(excluded)
        })?;
        Ok(graph)
    }

    /// Adds the anchors and the words of the cell to the tested nodes.
    fn new(
        nodes: Vec<Node>,
        question: &Question,
        cell: &Cell,
        anchors: &Words,
        colours: usize,
    ) -> Result<Graph, Halt> {
        COLOURS.admit(colours)?;
        let mut graph = Graph { colours, nodes, ..Graph::default() };
        graph.anchors = anchors.iter().map(|word| graph.reach(&word)).collect();
        debug_assert!(graph.anchors.len() <= colours);
        for (access, extra) in &cell.near {
            // Among this many states, what can be reached at all is reached in fewer steps.
            let words = interior(access, question.total.input_count(), colours.min(*extra))?;
            let nodes = graph.reach_all(&words)?;
            graph.interiors.push(nodes);
        }
        for access in &cell.merging {
            let nodes = graph.reach_all(access)?;
            graph.mergings.push(nodes);
        }
        Ok(graph)
    }

    /// The node of a word, after adding what is untested of it.
    fn reach(&mut self, word: &[Input]) -> usize {
        word.iter().fold(0, |node, &input| {
            self.nodes[node].arc(input).map(|arc| arc.target).unwrap_or_else(|| {
                let target = self.nodes.len();
                self.nodes[node].arcs.push(Arc { input, is_tested: false, target });
                self.nodes.push(Node::default());
                target
            })
        })
    }

    fn reach_all(&mut self, words: &Words) -> Result<Vec<usize>, Limit> {
        let size = unfolded_size(words);
        NODES.admit(size)?;
        OPTIONS.admit(size.saturating_mul(self.colours))?;
        Ok(words.iter().map(|word| self.reach(&word)).collect())
    }

    /// `excluded` gives the colours of the anchors that a node is apart from.
    fn allow_colours(
        &mut self,
        budget: &Budget,
        mut excluded: impl FnMut(&Graph, usize) -> Result<Vec<State>, Halt>,
    ) -> Result<(), Halt> {
        let mut matters: Vec<bool> =
            self.nodes.iter().map(|node| !node.arcs.is_empty() || node.states.is_empty()).collect();
        let after_anchors =
            self.anchors.iter().flat_map(|&anchor| &self.nodes[anchor].arcs).map(|arc| &arc.target);
        let named = self.interiors.iter().chain(&self.mergings).flatten();
        named.chain(after_anchors).chain([&0]).for_each(|&node| matters[node] = true);
        for (colour, &anchor) in State::enumerate(&self.anchors) {
            self.nodes[anchor].colours.push(colour);
            matters[anchor] = false;
        }
        let mut options = 0;
        for node in (0..self.nodes.len()).filter(|&node| matters[node]) {
            let mut allowed = vec![true; self.colours];
            excluded(self, node)?.into_iter().for_each(|colour| allowed[colour] = false);
            let colours = &mut self.nodes[node].colours;
            colours.extend(State::range(self.colours).filter(|&colour| allowed[colour]));
            if colours.is_empty() {
                // No machine passes. Any colour will do to let the solver find that.
                colours.push(State(0));
            }
            options += colours.len();
            OPTIONS.admit(options)?;
            budget.spend(self.colours)?;
        }
        // An arc takes about two clauses for each pair of colours at its ends. Refuse before they
        // fill the memory.
        let pairs = |node: &Node| {
            let after = node.arcs.iter().map(|arc| self.nodes[arc.target].colours.len());
            node.colours.len() * after.sum::<usize>()
        };
        Ok(CLAUSES.admit(2 * self.nodes.iter().map(pairs).sum::<usize>())?)
    }
}
