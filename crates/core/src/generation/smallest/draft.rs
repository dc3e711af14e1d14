//! A skeleton with suffixes after its classes. The suite stays a graph however large it gets.

use rustc_hash::FxHashSet;

use super::plan::Plan;
use super::skeleton::{Role, Skeleton};
use crate::generation::Obstacle;
use crate::generation::specification::separating_prefix;
use crate::identification::Separators;
use crate::solve::{Budget, Halt, Limit};
use crate::words::{Builder, Edge, NodeId, Operation, Words};
use crate::{Input, State};

/// Long walks remember their way at one node in so many.
const MILESTONES: NodeId = if cfg!(test) { 2 } else { 32 };
const MOST_MILESTONES: usize = 1_000_000;

/// The suffixes after a word, and the state that it reaches.
type Place = (NodeId, State);

pub struct Draft<'a> {
    skeleton: &'a Skeleton<'a>,
    builder: Builder,
    /// For each class, the suffixes that it has besides its children.
    added: Vec<NodeId>,
    /// Some pairs that are apart. In a counter, the walks of all pairs run into each other.
    known_apart: FxHashSet<(Place, Place)>,
}

impl<'a> Draft<'a> {
    /// Starts from the tests that the skeleton was made to keep.
    pub fn new(skeleton: &'a Skeleton<'a>, keep: &Words) -> Result<Draft<'a>, Limit> {
        let mut builder = Builder::default();
        // A canonical graph keeps its numbers in an empty builder.
        builder.import(keep)?;
        let added = skeleton.classes.iter().map(|class| class.kept).collect();
        Ok(Draft { skeleton, builder, added, known_apart: FxHashSet::default() })
    }

    /// Gives the frontier its identifiers, and the interior the prefixes that they rely on.
    pub fn follow(&mut self, plan: &Plan) -> Result<(), Limit> {
        let (builder, machine, classes) =
            (&mut self.builder, plan.spec.machine, &self.skeleton.classes);
        let mut outer = vec![vec![Words::LEAF; machine.input_count()]; machine.state_count()];
        for group in &plan.groups {
            let identifier = builder.overlay_words(&group.identifier)?;
            for &(host, input) in &group.arrivals {
                outer[host][input] = identifier;
            }
        }
        let inner = plan.interior().into_iter().map(|words| builder.overlay_words(words));
        let inner = inner.collect::<Result<Vec<_>, _>>()?;
        let is_frontier = |edge: &&Edge| classes[edge.target as usize].role == Role::Frontier;
        for (class, added) in classes.iter().zip(&mut self.added) {
            if class.role == Role::Interior {
                let (inner, outer) = (inner[class.state], &outer[class.state]);
                let identified = |edge: &Edge| Edge { target: outer[edge.input], ..*edge };
                let frontier = builder
                    .node(false, class.children.iter().filter(is_frontier).map(identified))?;
                *added = builder.overlay([*added, inner, frontier])?;
            }
        }
        Ok(())
    }

    /// Gives the interior and the frontier the harmonised identifiers of shortest separators.
    pub fn identify_all(&mut self, budget: &Budget) -> Result<(), Obstacle> {
        let separators = Separators::new(self.skeleton.machine, &mut self.builder, budget)?;
        let own = separators.all_identifiers(&mut self.builder, budget)?;
        for (class, added) in self.skeleton.classes.iter().zip(&mut self.added) {
            if class.role != Role::Passage {
                *added = self.builder.overlay([*added, own[class.state]])?;
            }
        }
        Ok(())
    }

    /// Gives its identifier to each frontier word that no kept test goes beyond.
    pub fn identify_bare_frontier(&mut self, plan: &Plan) -> Result<(), Limit> {
        for (class, added) in self.skeleton.classes.iter().zip(&mut self.added) {
            let group = &plan.groups[class.state];
            if class.role == Role::Frontier && *added <= Words::LEAF && !group.arrivals.is_empty() {
                *added = self.builder.overlay_words(&group.identifier)?;
            }
        }
        Ok(())
    }

    /// Gives each pair of classes that needs one the separator that adds least.
    pub fn separate(
        &mut self,
        plan: &Plan,
        pairs: impl Iterator<Item = (usize, usize)>,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let mut pairs = pairs.peekable();
        if pairs.peek().is_none() {
            return Ok(());
        }
        let mut nodes = self.nodes()?;
        for (a, b) in pairs {
            let (s, t) = (self.skeleton.classes[a].state, self.skeleton.classes[b].state);
            if s == t || self.apart((nodes[a], s), (nodes[b], t), budget)? {
                continue;
            }
            budget.spend(100)?;
            let shortest = Vec::from_iter(plan.spec.separator(s, t));
            let planned = [s, t].into_iter().flat_map(|state| &plan.groups[state].identifier);
            let planned = planned.filter_map(|word| {
                Some(&word[..separating_prefix(plan.spec.machine, s, t, word)?])
            });
            let price = |word| self.price(nodes[a], a, word) + self.price(nodes[b], b, word);
            let word =
                planned.fold(
                    &shortest[..],
                    |best, word| if price(word) <= price(best) { word } else { best },
                );
            self.add(a, &mut nodes, word)?;
            self.add(b, &mut nodes, word)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Words, Limit> {
        let nodes = self.nodes()?;
        Ok(self.builder.finish(nodes[self.skeleton.root()]))
    }

    /// For each class, all that is tested after it.
    fn nodes(&mut self) -> Result<Vec<NodeId>, Limit> {
        let mut nodes: Vec<NodeId> = Vec::with_capacity(self.added.len());
        for (class, &added) in self.skeleton.classes.iter().zip(&self.added) {
            let edges = class
                .children
                .iter()
                .map(|edge| Edge { target: nodes[edge.target as usize], ..*edge });
            let held = |input| {
                Edge::follow(&class.children, input)
                    .map_or(Words::LEAF, |child| self.added[child as usize])
            };
            nodes.push(self.builder.graft(edges.collect(), added, held)?);
        }
        Ok(nodes)
    }

    fn add(&mut self, class: usize, nodes: &mut [NodeId], word: &[Input]) -> Result<(), Limit> {
        let word = self.builder.prepend(word, Words::LEAF)?;
        for suffixes in [&mut nodes[class], &mut self.added[class]] {
            *suffixes = self.builder.combine(Operation::Overlay, *suffixes, word)?;
        }
        Ok(())
    }

    /// What `word` would add after a class that has the suffixes at `node`.
    fn price(&self, mut node: NodeId, class: usize, word: &[Input]) -> f64 {
        let demand = self.skeleton.demands[class];
        for (done, &input) in word.iter().enumerate() {
            match self.builder.graph().child(node, input) {
                Some(child) => node = child,
                None if node == Words::LEAF => return demand.price(0, word.len() - done),
                None => return demand.price(1, word.len()),
            }
        }
        0.0
    }

    fn apart(&mut self, a: Place, b: Place, budget: &Budget) -> Result<bool, Halt> {
        let mut milestones = Vec::new();
        let is_apart = self.walk_apart(a, b, &mut milestones, budget)?;
        self.known_apart.extend(milestones.into_iter().filter(|_| is_apart));
        Ok(is_apart)
    }

    /// It lists the milestones that it passes before the way first forks.
    fn walk_apart(
        &self,
        a: Place,
        b: Place,
        milestones: &mut Vec<(Place, Place)>,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        let (machine, graph) = (self.skeleton.machine, self.builder.graph());
        let (mut seen, mut pending) = (FxHashSet::default(), Vec::new());
        let (mut next, mut has_forked) = (Some((a, b)), false);
        while let Some(((left, s), (right, t))) = next.take().or_else(|| pending.pop()) {
            budget.spend(1 + graph.edges(left).len())?;
            if left % MILESTONES == 0 && !has_forked && (left, s) != a {
                if self.known_apart.contains(&((left, s), (right, t))) {
                    return Ok(true);
                }
                budget.spend(8)?;
                milestones.extend(
                    (self.known_apart.len() < MOST_MILESTONES).then_some(((left, s), (right, t))),
                );
            }
            for edge in graph.edges(left) {
                let Some(other) = graph.child(right, edge.input) else { continue };
                let (own, theirs) = (machine.step(s, edge.input), machine.step(t, edge.input));
                if own.output != theirs.output {
                    return Ok(true);
                }
                if own.target == theirs.target {
                    continue;
                }
                // Only after a fork can there be a second visit, and only at one can it cost much.
                let pair = ((edge.target, own.target), (other, theirs.target));
                has_forked |= next.is_some();
                if has_forked && graph.edges(edge.target).len() > 1 {
                    budget.spend(4)?;
                    if !seen.insert(pair) {
                        continue;
                    }
                }
                pending.extend(next.replace(pair));
            }
        }
        Ok(false)
    }
}
