//! The words that the separation condition speaks of: an *interior* N, and its *frontier*
//! (N·I ∪ {ε}) \ N. Each frontier word must be apart from each interior word of another state.
//!
//! For k-A-completeness N is A·I^≤k. With A = {ε, a}, the inputs a and b and k = 0, the frontier is
//! {b, a a, a b}. The condition is that of Vaandrager and Melse, "New Fault Domains for Conformance
//! Testing of Finite State Machines" (2025).

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::Generator;
use super::layers::{Layers, Weight};
use crate::State;
use crate::machine::{Cover, Mealy};
use crate::solve::{Budget, Halt, with_stack};
use crate::words::{EDGES, Edge, NodeId, Words};

/// Those of the words that the machine defines, and their prefixes, as a graph. Words share a class
/// if they reach one state and have the same continuations, among these and among the tests to keep.
pub struct Strata<'a> {
    pub machine: &'a Mealy,
    /// Children first, so the last is the empty word's.
    pub classes: Vec<Class>,
    /// The words of each class.
    pub weights: Vec<Weight>,
    /// Whether the machine leaves some interior word undefined.
    pub is_cut_short: bool,
}

pub struct Class {
    pub state: State,
    pub role: Role,
    /// What the tests to keep do from here.
    pub kept: NodeId,
    /// Edges to other classes.
    pub children: Vec<Edge>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Interior,
    Frontier,
    /// A prefix of an interior word, and nothing more.
    Prefix,
}

impl<'a> Strata<'a> {
    pub fn new(generator: &Generator<'a>, interior: &Words) -> Result<Self, Halt> {
        let (machine, keep) = (generator.spec.machine, &generator.keep);
        let mut strata =
            Strata { machine, classes: Vec::new(), weights: Vec::new(), is_cut_short: false };
        let mut product =
            Product { interior, keep, known: FxHashMap::default(), budget: generator.budget };
        product.class(
            &mut strata,
            (interior.root(), keep.root(), machine.initial),
            Role::Frontier,
        )?;

        let mut weights = vec![Weight::default(); strata.classes.len()];
        weights[strata.root()] = Weight { count: 1.0, restart: generator.reset_cost.into() };
        for (number, class) in strata.classes.iter().enumerate().rev() {
            for child in class.children.iter().map(|edge| edge.target as usize) {
                weights[child] = weights[child] + weights[number].deeper();
            }
        }
        Ok(Strata { weights, ..strata })
    }

    /// The number of interior words that the machine defines.
    pub fn defined_words(&self) -> BigUint {
        let mut below: Vec<BigUint> = Vec::new();
        for class in &self.classes {
            let longer: BigUint =
                class.children.iter().map(|edge| &below[edge.target as usize]).sum();
            below.push(longer + u8::from(class.role == Role::Interior));
        }
        below.pop().unwrap_or_default()
    }

    pub fn layers(&self) -> Layers {
        let states = self.machine.state_count();
        let (mut parents, mut transitions) =
            (vec![Weight::default(); states], vec![Vec::new(); states]);
        let (mut words, mut nested) = (vec![0.0; states], Vec::new());
        let classes = self.classes.iter().zip(self.weights.iter().copied());
        for (class, weight) in classes.filter(|(class, _)| class.role == Role::Interior) {
            let mut is_parent = false;
            for edge in &class.children {
                let child = &self.classes[edge.target as usize];
                is_parent |= child.role == Role::Frontier;
                let list = if child.role == Role::Frontier {
                    &mut transitions[child.state]
                } else {
                    &mut nested
                };
                list.push((class.state, edge.input));
            }
            // A state that is the parent of no frontier word still has an interior word to pay for.
            if is_parent || words[class.state] == 0.0 {
                parents[class.state] = parents[class.state] + weight;
            }
            words[class.state] += weight.count;
        }
        for own in &mut transitions {
            own.sort_unstable();
            own.dedup();
        }
        if words.iter().any(|&count| count > 1.0) {
            nested.clear();
        }
        let rivals = self.machine.states().filter(|&state| words[state] > 0.0).collect();
        Layers { parents, rivals, transitions, nested }
    }

    pub fn root(&self) -> usize {
        self.classes.len() - 1
    }

    /// The pairs of classes that the separation condition wants apart, if their states differ.
    pub fn separation_pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.with_interior(self.with_role(Role::Frontier).collect())
    }

    /// Those pairs for the empty word, the only frontier word that follows no interior word.
    pub fn start_pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.with_interior(
            self.with_role(Role::Frontier).filter(|&class| class == self.root()).collect(),
        )
    }

    /// The pairs of the classes of the breadth-first cover, which must lie in the interior.
    pub fn cover_pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let cover = Cover::of(self.machine);
        let mut class_of = vec![self.root(); self.machine.state_count()];
        for &state in &cover.order {
            if let Some((parent, input)) = cover.parent(state) {
                let children = &self.classes[class_of[parent]].children;
                let edge = children.iter().find(|edge| edge.input == input);
                class_of[state] = edge.expect("the cover lies in the interior").target as usize;
            }
        }
        let pairs = (0..class_of.len()).flat_map(|high| (0..high).map(move |low| (high, low)));
        pairs.map(move |(a, b)| (class_of[a], class_of[b]))
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.classes.len()).filter(move |&class| self.classes[class].role == role)
    }

    fn with_interior(&self, classes: Vec<usize>) -> impl Iterator<Item = (usize, usize)> {
        classes
            .into_iter()
            .flat_map(|outer| self.with_role(Role::Interior).map(move |inner| (outer, inner)))
    }
}

/// Where a word is in the interior's graph, in that of the tests to keep, and in the machine.
type Position = (NodeId, NodeId, State);

struct Product<'w> {
    interior: &'w Words,
    keep: &'w Words,
    known: FxHashMap<(Position, Role), u32>,
    budget: &'w Budget<'w>,
}

impl Product<'_> {
    /// The class of a word, which has the role `otherwise` unless it is in the interior.
    fn class(
        &mut self,
        strata: &mut Strata,
        position: Position,
        otherwise: Role,
    ) -> Result<u32, Halt> {
        let ((node, kept, state), machine) = (position, strata.machine);
        let role = if self.interior.is_member(node) { Role::Interior } else { otherwise };
        if let Some(&known) = self.known.get(&(position, role)) {
            return Ok(known);
        }
        self.budget.spend(8 + 2 * machine.input_count())?;
        EDGES.admit(self.known.len() * (machine.input_count() + 8))?;
        let otherwise = if role == Role::Interior { Role::Frontier } else { Role::Prefix };
        let mut children = Vec::new();
        for input in machine.inputs() {
            let (inside, step) = (self.interior.child(node, input), machine.step(state, input));
            if !step.is_defined() {
                strata.is_cut_short |= inside.is_some();
            } else if inside.is_some() || role == Role::Interior {
                let kept = self.keep.child(kept, input).unwrap_or(Words::EMPTY);
                let next = (inside.unwrap_or(Words::EMPTY), kept, step.target);
                children.push(Edge {
                    input,
                    target: with_stack(|| self.class(strata, next, otherwise))?,
                });
            }
        }
        let number = strata.classes.len() as u32;
        strata.classes.push(Class { state, role, kept, children });
        self.known.insert((position, role), number);
        Ok(number)
    }
}
