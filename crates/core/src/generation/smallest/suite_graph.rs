//! The [`Strata`] with suffixes after its classes. The suite stays a graph however large it gets.

use super::plan::Plan;
use super::strata::{Role, Strata};
use crate::generation::Obstacle;
use crate::generation::specification::separating_prefix;
use crate::identification::Separators;
use crate::solve::{Budget, Halt, Limit};
use crate::testing::{Apartness, Class, Expected};
use crate::words::{Builder, Edge, NodeId, Operation, Words};
use crate::{Error, Input};

pub struct SuiteGraph<'a> {
    strata: &'a Strata<'a>,
    builder: Builder,
    /// For each class, the suffixes that it has besides its children.
    added: Vec<NodeId>,
}

impl<'a> SuiteGraph<'a> {
    /// Starts from the tests to keep.
    pub fn new(strata: &'a Strata<'a>, keep: &Words) -> Result<SuiteGraph<'a>, Limit> {
        let mut builder = Builder::default();
        // A canonical graph keeps its numbers in an empty builder.
        builder.import(keep)?;
        let added = strata.classes.iter().map(|class| class.kept).collect();
        Ok(SuiteGraph { strata, builder, added })
    }

    /// Gives the frontier its identifiers, and the interior the prefixes that they rely on.
    pub fn follow(&mut self, plan: &Plan) -> Result<(), Limit> {
        let (builder, machine, classes) =
            (&mut self.builder, plan.spec.machine, &self.strata.classes);
        let mut outer = vec![vec![Words::LEAF; machine.input_count()]; machine.state_count()];
        for group in &plan.groups {
            let identifier = builder.overlay_words(&group.identifier)?;
            for &(source, input) in &group.transitions {
                outer[source][input] = identifier;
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
    pub fn identify_all(&mut self, budget: &Budget) -> Result<(), Error<Obstacle>> {
        let separators = Separators::new(self.strata.machine, &mut self.builder, budget)?;
        let own = separators.all_identifiers(&mut self.builder, budget)?;
        for (class, added) in self.strata.classes.iter().zip(&mut self.added) {
            if class.role != Role::Prefix {
                *added = self.builder.overlay([*added, own[class.state]])?;
            }
        }
        Ok(())
    }

    /// Gives its identifier to each frontier word that no kept test goes beyond.
    pub fn identify_bare_frontier(&mut self, plan: &Plan) -> Result<(), Limit> {
        for (class, added) in self.strata.classes.iter().zip(&mut self.added) {
            let group = &plan.groups[class.state];
            if class.role == Role::Frontier
                && *added <= Words::LEAF
                && !group.transitions.is_empty()
            {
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
        let (mut nodes, mut apartness) = (self.nodes()?, Apartness::default());
        for (a, b) in pairs {
            let (s, t) = (self.strata.classes[a].state, self.strata.classes[b].state);
            let tests = Expected::new(self.builder.graph(), plan.spec.machine);
            let [own, theirs] =
                [(a, s), (b, t)].map(|(at, state)| Class { node: nodes[at], state });
            if s == t || apartness.holds(tests, own, theirs, budget)? {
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
        Ok(self.builder.finish(nodes[self.strata.root()]))
    }

    /// For each class, all that is tested after it.
    fn nodes(&mut self) -> Result<Vec<NodeId>, Limit> {
        let mut nodes: Vec<NodeId> = Vec::with_capacity(self.added.len());
        for (class, &added) in self.strata.classes.iter().zip(&self.added) {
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
        let weight = self.strata.weights[class];
        for (done, &input) in word.iter().enumerate() {
            match self.builder.graph().child(node, input) {
                Some(child) => node = child,
                None if node == Words::LEAF => return weight.price(0, word.len() - done),
                None => return weight.price(1, word.len()),
            }
        }
        0.0
    }
}
