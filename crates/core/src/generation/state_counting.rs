//! Suites for loose specifications: the ways of a [`Traversal`], with separators after the words
//! that it counts.
//!
//! There are two ways to choose the separators, and the cheaper suite wins.
//!
//! - *By state*, like the Wp method: one identifier for the last words of each state, and one for
//!   its other words. The suite is a graph, however many tests it has.
//! - *By word*, like the H method: each pair of words gets the separator that adds least to the
//!   tests so far. That needs the whole tree.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Request;
use super::separator_tree::{SeparatorTree, Side};
use super::smallest::{cheaper, optional};
use crate::loose::{Position, Separability, Traversal, Visitor};
use crate::solve::{Budget, Halt};
use crate::words::{Builder, Edge, NodeId, Words};
use crate::{Idx, Input, State};

/// Choosing by word is tried for up to so many ways, with so many steps: about a second.
const MOST_WAYS_BY_WORD: f64 = 50_000.0;
const STEPS_BY_WORD: u64 = 200_000_000;
/// What a basis word is given serves many other words, so its cost counts for less than theirs.
/// No one weight is best, so all are tried where there are at most so many ways.
const BASIS_WEIGHTS: [f64; 3] = [0.3, 1.0, 3.0];
const MOST_WAYS_TO_RETRY: f64 = 1_000.0;

pub fn suite(
    apart: &Separability,
    traversal: &Traversal,
    request: &Request,
    only_by_state: bool,
    budget: &Budget,
) -> Result<Words, Halt> {
    let suite = by_state(apart, traversal, request, budget)?;
    if only_by_state || traversal.least_tests() > MOST_WAYS_BY_WORD {
        return Ok(suite);
    }
    let tries = if traversal.least_tests() > MOST_WAYS_TO_RETRY { 1 } else { BASIS_WEIGHTS.len() };
    BASIS_WEIGHTS[..tries].iter().try_fold(suite, |best, &weight| {
        let fitted =
            optional(budget, STEPS_BY_WORD, || by_word(apart, traversal, request, weight, budget))?;
        Ok(cheaper(best, fitted, request.reset_cost))
    })
}

/// The words of one state that get one identifier.
#[derive(Default)]
struct Group {
    words: f64,
    inputs: f64,
    /// The sets of states for which some of them are counted.
    sets: u64,
}

fn by_state(
    apart: &Separability,
    traversal: &Traversal,
    request: &Request,
    budget: &Budget,
) -> Result<Words, Halt> {
    let (mut builder, specification) = (Builder::default(), apart.specification);
    let mut tree = SeparatorTree::new(apart, request.reset_cost, budget);
    let mut roots = Vec::new();
    for ((is_last, state), group) in groups(traversal) {
        let node = tree.add_root((group.inputs / group.words) as u32);
        // The way goes on with each input anyway.
        let defined =
            specification.inputs().filter(|&i| !specification.answers(state, i).is_empty());
        defined.filter(|_| !is_last).try_for_each(|input| tree.insert(node, input).map(drop))?;
        roots.push((is_last, Side { node, state, weight: group.words }, group.sets));
    }
    // The last words are by far the most, so they choose first.
    for &(_, own, sets) in roots.iter().rev() {
        let rivals = roots.iter().filter(|(is_last, _, others)| !is_last && sets & others != 0);
        separate_from_all(&mut tree, own, rivals.map(|&(_, rival, _)| rival).collect())?;
    }
    let suffixes = tree.import(&mut builder)?;
    let identifier = |(is_last, side, _): (bool, Side, u64)| {
        ((is_last, side.state), suffixes[side.node.index()])
    };
    let identifiers = BTreeMap::from_iter(roots.into_iter().map(identifier));

    let mut nodes: Vec<NodeId> = Vec::with_capacity(traversal.positions.len());
    for (number, Position { state, successors, sets }) in u32::enumerate(&traversal.positions) {
        let (mut edges, before) = (Vec::new(), builder.work());
        for alike in successors.chunk_by(|a, b| a.0 == b.0) {
            let target = builder.overlay(alike.iter().map(|&(_, next)| nodes[next.index()]))?;
            edges.push(Edge { input: alike[0].0, target });
        }
        let ways = builder.node(false, edges)?;
        let identifier = (*sets != 0).then(|| identifiers[&(traversal.is_last(number), *state)]);
        nodes.push(builder.overlay([ways].into_iter().chain(identifier))?);
        budget.spend(successors.len() + 16 * (builder.work() - before))?;
    }
    let mut parts = vec![builder.import(&request.keep.maximal()?)?];
    for (word, start) in &traversal.basis {
        parts.push(builder.prepend(word, nodes[start.index()])?);
    }
    let root = builder.overlay(parts)?;
    Ok(builder.finish(root))
}

/// The counted words, by whether they are last on their way and by their state.
fn groups(traversal: &Traversal) -> BTreeMap<(bool, State), Group> {
    /// Counts stop here, so that prices stay finite.
    const MOST: f64 = 1e100;
    let mut groups = BTreeMap::<_, Group>::new();
    let mut reaching = vec![(0.0, 0.0); traversal.positions.len()];
    for (word, start) in &traversal.basis {
        reaching[start.index()] = (1.0, word.len() as f64);
    }
    for (number, position) in traversal.positions.iter().enumerate().rev() {
        let (words, inputs) = reaching[number];
        let scale = (MOST / words).min(1.0);
        let (words, inputs) = (words * scale, inputs * scale);
        for (_, next) in &position.successors {
            reaching[next.index()].0 += words;
            reaching[next.index()].1 += inputs + words;
        }
        if position.sets != 0 {
            let group =
                groups.entry((traversal.is_last(u32::new(number)), position.state)).or_default();
            group.words += words;
            group.inputs += inputs;
            group.sets |= position.sets;
        }
    }
    groups
}

fn by_word(
    apart: &Separability,
    traversal: &Traversal,
    request: &Request,
    basis_weight: f64,
    budget: &Budget,
) -> Result<Words, Halt> {
    let mut tree = SeparatorTree::new(apart, request.reset_cost, budget);
    let root = tree.add_root(0);
    request.keep.iter().try_for_each(|test| tree.insert_word(root, &test).map(drop))?;
    // All ways come first, so that separators can make use of them.
    let mut fitting = Fitting { tree, basis_weight, separates: false };
    traversal.visit(&mut fitting, root)?;
    fitting.separates = true;
    traversal.visit(&mut fitting, root)?;
    Ok(fitting.tree.finish(root)?)
}

struct Fitting<'a> {
    tree: SeparatorTree<'a>,
    basis_weight: f64,
    separates: bool,
}

impl Visitor for Fitting<'_> {
    type Stop = Halt;

    fn child(&mut self, node: NodeId, input: Input) -> Result<NodeId, Halt> {
        self.tree.insert(node, input)
    }

    fn separate(
        &mut self,
        own: (NodeId, State),
        basis: &[(NodeId, State)],
        earlier: &[(NodeId, State)],
    ) -> Result<(), Halt> {
        if !self.separates {
            return Ok(());
        }
        let side = |&(node, state): &(NodeId, State), weight| Side { node, state, weight };
        let basis = basis.iter().map(|rival| side(rival, self.basis_weight));
        separate_from_all(&mut self.tree, side(&own, 1.0), basis.collect())?;
        let earlier = earlier.iter().map(|rival| side(rival, 1.0));
        separate_from_all(&mut self.tree, side(&own, 1.0), earlier.collect())
    }
}

/// The most similar go first: the long separators that those need often serve for the others too.
fn separate_from_all(
    tree: &mut SeparatorTree,
    own: Side,
    mut rivals: Vec<Side>,
) -> Result<(), Halt> {
    rivals.retain(|rival| rival.state != own.state);
    rivals.sort_by_key(|rival| {
        Reverse(tree.apart.separator(own.state, rival.state).map(|s| s.depth))
    });
    rivals.into_iter().try_for_each(|rival| tree.separate(own, rival))
}
