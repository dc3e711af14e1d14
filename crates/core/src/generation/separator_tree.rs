//! Separating two words of a loose specification, by what adds least to a tree of tests.
//!
//! A separator is adaptive: after an input, each answer that both states allow needs a separator of
//! its own. So this is a branch and bound over an AND/OR tree. It chooses among the inputs that are
//! tested after either word, and sums over the answers. Where both words have left the tests, the
//! rest is the shallowest separator.

use crate::loose::Separability;
use crate::solve::{Budget, Halt, Limit, with_stack};
use crate::testing::{Arc, TestingTree};
use crate::words::{Builder, Edge, NodeId, Words};
use crate::{Idx, Input, State, Word};

pub struct SeparatorTree<'a> {
    pub apart: &'a Separability<'a>,
    /// Each node has the length of its word.
    tree: TestingTree<u32>,
    reset_cost: f64,
    budget: &'a Budget<'a>,
}

/// A tested word and a state that it may reach.
#[derive(Clone, Copy)]
pub struct Side {
    pub node: NodeId,
    pub state: State,
    /// How many times what is added after it counts.
    pub weight: f64,
}

/// A side followed by some inputs, which may have left the tree.
#[derive(Clone, Copy)]
struct Cursor {
    node: Option<NodeId>,
    depth: u32,
    weight: f64,
}

/// Words to add after both sides, each in reverse. The shallowest separator of its two states, if
/// it has any, comes after each.
type Branches = Vec<(Word, Option<(State, State)>)>;

impl<'a> SeparatorTree<'a> {
    pub fn new(apart: &'a Separability<'a>, reset_cost: u32, budget: &'a Budget<'a>) -> Self {
        SeparatorTree { apart, tree: TestingTree::default(), reset_cost: reset_cost.into(), budget }
    }

    /// A node for words of this length.
    pub fn add_root(&mut self, depth: u32) -> NodeId {
        self.tree.add(depth)
    }

    pub fn insert(&mut self, node: NodeId, input: Input) -> Result<NodeId, Halt> {
        self.budget.spend(8)?;
        self.tree.make_room(1)?;
        Ok(self.tree.child(node, input).unwrap_or_else(|| {
            let target = self.tree.add(self.tree[node].saturating_add(1));
            self.tree.link(node, Arc { input, output: (), target });
            target
        }))
    }

    pub fn insert_word(&mut self, node: NodeId, word: &[Input]) -> Result<NodeId, Halt> {
        word.iter().try_fold(node, |node, &input| self.insert(node, input))
    }

    /// The states must be separable.
    pub fn separate(&mut self, a: Side, b: Side) -> Result<(), Halt> {
        let (sides, states) = ([a, b], (a.state, b.state));
        if self.are_apart([a.node, b.node], states)? {
            return Ok(());
        }
        let cursors = sides.map(|side| Cursor {
            node: Some(side.node),
            depth: self.tree[side.node],
            weight: side.weight,
        });
        let (_, branches) =
            self.cheapest(cursors, states, f64::INFINITY)?.expect("they are separable");
        for (mut word, rest) in branches {
            word.reverse();
            for side in sides {
                let end = self.insert_word(side.node, &word)?;
                rest.map_or(Ok(()), |states| self.insert_shallowest(end, states))?;
            }
        }
        Ok(())
    }

    /// Most pairs need nothing, and this finds that out without pricing anything.
    fn are_apart(&self, [a, b]: [NodeId; 2], (s, t): (State, State)) -> Result<bool, Halt> {
        let Some(separator) = self.apart.separator(s, t) else { return Ok(false) };
        self.budget.spend(2 + self.tree.arcs(a).len())?;
        if separator.depth == 0 {
            return Ok(true);
        }
        'inputs: for arc in self.tree.arcs(a) {
            let Some(twin) = self.tree.child(b, arc.input) else { continue };
            let Some(pairs) = self.apart.successors(s, t, arc.input) else { continue };
            for states in pairs {
                if !with_stack(|| self.are_apart([arc.target, twin], states))? {
                    continue 'inputs;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// The cheapest separator with its cost, if that is below `bound`.
    fn cheapest(
        &self,
        cursors: [Cursor; 2],
        (s, t): (State, State),
        mut bound: f64,
    ) -> Result<Option<(f64, Branches)>, Halt> {
        let Some(shallowest) = self.apart.separator(s, t) else { return Ok(None) };
        let (depth, further) = (f64::from(shallowest.depth), f64::from(shallowest.words - 1));
        let outside = cursors.iter().filter(|cursor| cursor.node.is_none());
        if outside.clone().map(|cursor| cursor.weight * depth).sum::<f64>() >= bound {
            return Ok(None);
        } else if shallowest.depth == 0 || outside.clone().count() == 2 {
            let cost = |c: &Cursor| c.weight * (depth + further * (self.restart(c) + depth));
            let cost = outside.map(cost).sum();
            return Ok((cost < bound).then(|| (cost, vec![(Word::new(), Some((s, t)))])));
        }
        let mut best = None;
        let inputs = self.apart.specification.inputs();
        self.budget.spend(8 + 2 * inputs.len())?;
        let is_tested = |input| cursors.iter().any(|cursor| self.child(cursor, input).is_some());
        let others = inputs.filter(|&input| input != shallowest.input && is_tested(input));
        for input in [shallowest.input].into_iter().chain(others) {
            if let Some(found) = with_stack(|| self.starting_with(cursors, (s, t), input, bound))? {
                bound = found.0;
                best = Some(found);
            }
        }
        Ok(best)
    }

    fn starting_with(
        &self,
        cursors: [Cursor; 2],
        (s, t): (State, State),
        input: Input,
        bound: f64,
    ) -> Result<Option<(f64, Branches)>, Halt> {
        let mut cost: f64 = cursors.iter().map(|cursor| self.price(cursor, input)).sum();
        let Some(pairs) = self.apart.successors(s, t, input).filter(|_| cost < bound) else {
            return Ok(None);
        };
        let next = cursors.map(|c| Cursor {
            node: self.child(&c, input),
            depth: c.depth.saturating_add(1),
            ..c
        });
        let mut branches = Branches::new();
        for states in pairs {
            // Outside the tree, a further answer probably takes a test of its own.
            let outside = next.iter().filter(|c| c.node.is_none() && !branches.is_empty());
            cost += outside.map(|cursor| cursor.weight * self.restart(cursor)).sum::<f64>();
            let Some((more, rest)) = self.cheapest(next, states, bound - cost)? else {
                return Ok(None);
            };
            cost += more;
            branches.extend(rest);
        }
        if branches.is_empty() {
            branches.push((Word::new(), None));
        }
        branches.iter_mut().for_each(|(word, _)| word.push(input));
        Ok(Some((cost, branches)))
    }

    fn child(&self, cursor: &Cursor, input: Input) -> Option<NodeId> {
        self.tree.child(cursor.node?, input)
    }

    /// An input after the end of a test makes it longer. One after any other word starts a new test.
    fn price(&self, cursor: &Cursor, input: Input) -> f64 {
        match cursor.node {
            Some(node) if self.tree.child(node, input).is_some() => 0.0,
            Some(node) if !self.tree.arcs(node).is_empty() => {
                cursor.weight * (self.restart(cursor) + 1.0)
            }
            _ => cursor.weight,
        }
    }

    fn restart(&self, cursor: &Cursor) -> f64 {
        self.reset_cost + f64::from(cursor.depth)
    }

    fn insert_shallowest(&mut self, node: NodeId, states: (State, State)) -> Result<(), Halt> {
        let mut pending = vec![(node, states)];
        while let Some((node, (s, t))) = pending.pop() {
            if let Some(separator) = self.apart.separator(s, t).filter(|found| found.depth > 0) {
                let child = self.insert(node, separator.input)?;
                let pairs = self.apart.successors(s, t, separator.input).into_iter().flatten();
                pending.extend(pairs.map(|states| (child, states)));
            }
        }
        Ok(())
    }

    /// For each node, the maximal words after it.
    pub fn import(&self, builder: &mut Builder) -> Result<Vec<NodeId>, Limit> {
        let mut suffixes = vec![Words::LEAF; self.tree.node_count()];
        for node in NodeId::range(suffixes.len()).rev() {
            let arcs = self.tree.arcs(node);
            let edges = arcs
                .iter()
                .map(|arc| Edge { input: arc.input, target: suffixes[arc.target.index()] });
            suffixes[node.index()] = builder.node(arcs.is_empty(), edges)?;
        }
        Ok(suffixes)
    }

    pub fn finish(&self, root: NodeId) -> Result<Words, Limit> {
        let mut builder = Builder::default();
        let suffixes = self.import(&mut builder)?;
        Ok(builder.finish(suffixes[root.index()]))
    }
}
