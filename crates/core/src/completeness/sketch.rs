//! What the SAT encoding colours: the folded tree, the untested words that a cell speaks of, and
//! for each node the colours that apartness leaves it.

use super::Question;
use super::apartness::{Graph, Observed};
use super::cells::{Cell, interior};
use super::sieve::Sieve;
use super::tree::{Folded, Tree};
use crate::machine::Mealy;
use crate::solve::sat::CLAUSES;
use crate::solve::{Halt, Limit};
use crate::words::{NodeId, Words};
use crate::{Idx, Input, Output, State};

const NODES: Limit = Limit { counts: "tested words in a SAT problem", most: 3_000_000 };
pub const COLOURS: Limit =
    Limit { counts: "states of a machine that SAT searches for", most: 20_000 };
const OPTIONS: Limit =
    Limit { counts: "choices of a state for a word in a SAT problem", most: 8_000_000 };

pub struct Sketch {
    pub colours: usize,
    /// The root comes first.
    pub nodes: Vec<Node>,
    /// The node that has colour 0, 1 and so on. The other colours are free.
    pub anchors: Vec<usize>,
    /// For each `near`, the nodes of its words and of what follows them within its distance.
    pub interiors: Vec<Vec<usize>>,
    /// For each `merging`, the node of each of its words.
    pub mergings: Vec<Vec<usize>>,
    /// For `output_faults`, the initial state of a copy of the specification without outputs.
    pub twin_of_root: Option<usize>,
}

#[derive(Default)]
pub struct Node {
    /// Known if the node is tested.
    pub state: Option<State>,
    pub arcs: Vec<Arc>,
    /// Empty if nothing depends on its colour.
    pub colours: Vec<State>,
}

#[derive(Clone, Copy)]
pub struct Arc {
    pub input: Input,
    /// Known if the arc is tested.
    pub output: Option<Output>,
    pub target: usize,
}

impl Node {
    pub fn arc(&self, input: Input) -> Option<Arc> {
        self.arcs.iter().copied().find(|arc| arc.input == input)
    }
}

impl Sketch {
    /// `anchors` are words that may be taken to reach different states.
    pub fn new(
        question: &Question,
        cell: &Cell,
        folded: &Folded,
        anchors: &Words,
        colours: usize,
    ) -> Result<Sketch, Halt> {
        COLOURS.admit(colours)?;
        let budget = question.budget;
        let mut sketch = Sketch {
            colours,
            nodes: Vec::new(),
            anchors: Vec::new(),
            interiors: Vec::new(),
            mergings: Vec::new(),
            twin_of_root: None,
        };
        let leaders: Vec<NodeId> = (0..folded.tree.size() as NodeId)
            .filter(|&node| folded.tree.leader(node) == node)
            .collect();
        NODES.admit(leaders.len())?;
        for &leader in &leaders {
            budget.spend(20)?;
            let state = folded.class(leader).state;
            let arcs = folded.tree.edges(leader).iter().map(|edge| Arc {
                input: edge.input,
                output: Some(question.specification.step(state, edge.input).output),
                target: leaders.partition_point(|&other| other < folded.tree.leader(edge.target)),
            });
            sketch.nodes.push(Node {
                state: Some(state),
                arcs: arcs.collect(),
                colours: Vec::new(),
            });
        }
        sketch.anchors = anchors.iter().map(|word| sketch.reach(&word)).collect();
        for (access, extra) in &cell.near {
            // Among this many states, what can be reached at all is reached in fewer steps.
            let words = interior(access, question.total.input_count(), colours.min(*extra))?;
            let nodes = sketch.reach_all(&words)?;
            sketch.interiors.push(nodes);
        }
        for access in &cell.merging {
            let nodes = sketch.reach_all(access)?;
            sketch.mergings.push(nodes);
        }
        if cell.output_faults {
            sketch.add_twin(&question.declared);
        }
        sketch.allow_colours(question, folded, &leaders)?;
        // An arc takes about two clauses for each pair of colours at its ends. Refuse before they fill the memory.
        let pairs = |node: &Node| {
            node.colours.len()
                * node.arcs.iter().map(|arc| sketch.nodes[arc.target].colours.len()).sum::<usize>()
        };
        CLAUSES.admit(2 * sketch.nodes.iter().map(pairs).sum::<usize>())?;
        Ok(sketch)
    }

    /// The node of a word, after adding what is untested of it.
    fn reach(&mut self, word: &[Input]) -> usize {
        word.iter().fold(Tree::ROOT as usize, |node, &input| {
            self.nodes[node].arc(input).map(|arc| arc.target).unwrap_or_else(|| {
                let target = self.nodes.len();
                self.nodes[node].arcs.push(Arc { input, output: None, target });
                self.nodes.push(Node::default());
                target
            })
        })
    }

    fn reach_all(&mut self, words: &Words) -> Result<Vec<usize>, Limit> {
        let size = Tree::size_of(words);
        NODES.admit(size)?;
        OPTIONS.admit(size.saturating_mul(self.colours))?;
        Ok(words.iter().map(|word| self.reach(&word)).collect())
    }

    /// A machine has only output faults when its states follow those of the specification.
    fn add_twin(&mut self, declared: &Mealy) {
        let first = self.nodes.len();
        self.twin_of_root = Some(first + declared.initial.index());
        for state in declared.states() {
            let arc = |input| Arc {
                input,
                output: None,
                target: first + declared.after(state, &[input]).unwrap_or(state).index(),
            };
            self.nodes.push(Node { arcs: declared.inputs().map(arc).collect(), ..Node::default() });
        }
    }

    fn allow_colours(
        &mut self,
        question: &Question,
        folded: &Folded,
        leaders: &[NodeId],
    ) -> Result<(), Halt> {
        let mut matters: Vec<bool> =
            self.nodes.iter().map(|node| !node.arcs.is_empty() || node.state.is_none()).collect();
        let after_anchors =
            self.anchors.iter().flat_map(|&anchor| &self.nodes[anchor].arcs).map(|arc| &arc.target);
        let named = self.interiors.iter().chain(&self.mergings).flatten();
        named.chain(after_anchors).chain([&0]).for_each(|&node| matters[node] = true);
        for (colour, &anchor) in State::enumerate(&self.anchors) {
            self.nodes[anchor].colours.push(colour);
            matters[anchor] = false;
        }
        let observed = Observed { graph: &folded.tree, specification: &question.specification };
        let class = |node: usize| leaders.get(node).map(|&leader| folded.class(leader));
        let tested_anchors: Vec<_> = (0..)
            .zip(&self.anchors)
            .filter_map(|(colour, &anchor)| Some((colour, class(anchor)?)))
            .collect();
        let mut sieve = Sieve::new(tested_anchors.iter().map(|anchor| anchor.1));
        let mut options = 0;
        for node in (0..self.nodes.len()).filter(|&node| matters[node]) {
            let mut candidates = sieve.everyone();
            if let Some(class) = class(node) {
                sieve.sift(observed, class, &mut candidates, question.budget)?;
            }
            let mut allowed = vec![true; self.colours];
            candidates.zeroes().for_each(|apart| allowed[tested_anchors[apart].0] = false);
            self.nodes[node].colours =
                State::range(self.colours).filter(|&colour| allowed[colour]).collect();
            if self.nodes[node].colours.is_empty() {
                // No machine passes. Any colour will do to let the solver find that.
                self.nodes[node].colours.push(State(0));
            }
            options += self.nodes[node].colours.len();
            OPTIONS.admit(options)?;
            question.budget.spend(self.colours)?;
        }
        Ok(())
    }
}
