//! The basis and the frontier of L#, from which a hypothesis is read.
//!
//! The *basis* is a subtree of pairwise apart nodes, so each is a state of the system. The *frontier*
//! is their other children. A frontier node's *candidates* are the states that it is not apart from.
//! With none it joins the basis. With several, an [experiment](super::experiment) rules some out.
//! When each has one that is likely, the basis is a machine.

use super::Stop;
use super::experiment::{self, Cursor};
use super::teacher::Teacher;
use super::tree::ObservationTree;
use crate::machine::{Mealy, Step};
use crate::solve::{Budget, Halt};
use crate::testing::{Apartness, ROOT};
use crate::words::NodeId;
use crate::{Idx, Input, State};

/// A transition is as likely to be a loop as to enter a state that so many others enter.
const LOOP_WEIGHT: u32 = 3;

pub struct Basis {
    /// The node of each state.
    pub nodes: Vec<NodeId>,
    /// A transition is undefined until it first has a target.
    pub hypothesis: Mealy,
    /// For each transition, state by state.
    successors: Vec<Successor>,
    /// How many of those have been observed.
    explored: usize,
    /// For each state, how many transitions have been taken to lead there.
    arrivals: Vec<u32>,
    apartness: Apartness<NodeId>,
}

#[derive(Clone)]
enum Successor {
    Basis,
    /// The candidates among the first `compared` states. Those of a stale node need another look.
    Frontier {
        candidates: Vec<State>,
        compared: usize,
        is_stale: bool,
    },
}

impl Basis {
    pub fn new(inputs: usize) -> Basis {
        let mut basis = Basis {
            nodes: Vec::new(),
            hypothesis: Mealy::new(0, inputs),
            successors: Vec::new(),
            explored: 0,
            arrivals: Vec::new(),
            apartness: Apartness::default(),
        };
        basis.promote(ROOT);
        basis
    }

    /// Asks until each transition has a target. They take turns, and those of a new state come first,
    /// since what they show makes the other queries count for more.
    pub fn identify_frontier(
        &mut self,
        teacher: &mut Teacher,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (mut turn, mut settled) = (0, 0);
        while settled < self.successors.len() {
            let slot = if self.explored < self.successors.len() {
                self.explored += 1;
                self.explored - 1
            } else {
                turn += 1;
                (turn - 1) % self.successors.len()
            };
            let was_settled = !self.advance(slot, teacher, budget)?;
            settled = if was_settled { settled + 1 } else { 0 };
        }
        debug_assert!(self.hypothesis.is_total());
        Ok(())
    }

    /// The number of inputs with which a word stays in the basis, and the state that they reach.
    pub fn exit(&self, word: &[Input]) -> (usize, State) {
        let mut state = State(0);
        for (length, &input) in word.iter().enumerate() {
            match self.successors[self.slot(state, input)] {
                Successor::Basis => state = self.hypothesis.step(state, input).target,
                Successor::Frontier { .. } => return (length, state),
            }
        }
        (word.len(), state)
    }

    /// Has the frontier node on a word compared with its candidates again.
    pub fn doubt(&mut self, word: &[Input]) {
        let (length, state) = self.exit(word);
        let slot = self.slot(state, word[length]);
        if let Successor::Frontier { is_stale, .. } = &mut self.successors[slot] {
            *is_stale = true;
        }
    }

    fn slot(&self, state: State, input: Input) -> usize {
        state.index() * self.hypothesis.input_count() + input.index()
    }

    fn promote(&mut self, node: NodeId) -> State {
        self.nodes.push(node);
        self.arrivals.push(0);
        let unseen = Successor::Frontier { candidates: Vec::new(), compared: 0, is_stale: false };
        self.successors.extend(std::iter::repeat_n(unseen, self.hypothesis.input_count()));
        self.hypothesis.add_state()
    }

    /// Brings one transition up to date, with at most one query. Tells whether there was anything to do.
    fn advance(
        &mut self,
        slot: usize,
        teacher: &mut Teacher,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let (states, inputs) = (self.nodes.len(), self.hypothesis.input_count());
        let (source, input) = (State::new(slot / inputs), Input::new(slot % inputs));
        let Successor::Frontier { candidates, compared, is_stale } = &mut self.successors[slot]
        else {
            return Ok(false);
        };
        if *compared == states && !*is_stale {
            return Ok(false);
        }
        let checked = if *is_stale { 0 } else { candidates.len() };
        let mut candidates = std::mem::take(candidates);
        candidates.extend(State::range(states).skip(*compared));
        let arc = teacher.step(self.nodes[source], input)?;
        self.drop_apart(&teacher.tree, arc.target, &mut candidates, checked, budget)?;
        let mut target = self.only_likely(&teacher.tree, arc.target, &candidates);
        if target.is_none() && !candidates.is_empty() {
            self.query((source, input), arc.target, &candidates, teacher)?;
            self.drop_apart(&teacher.tree, arc.target, &mut candidates, 0, budget)?;
            target = candidates.first().copied().filter(|_| candidates.len() == 1);
        }
        if candidates.is_empty() {
            target = Some(self.promote(arc.target));
            self.successors[slot] = Successor::Basis;
            teacher.progress.states = self.nodes.len();
        } else {
            candidates.shrink_to_fit();
            self.successors[slot] =
                Successor::Frontier { candidates, compared: states, is_stale: target.is_none() };
        }
        if let Some(target) = target {
            let before = self.hypothesis.set(source, input, Step { output: arc.output, target });
            self.arrivals[target] += u32::from(before.target != target);
        }
        Ok(true)
    }

    /// Drops the candidates that `node` is apart from. The first `checked` need no look.
    fn drop_apart(
        &mut self,
        tree: &ObservationTree,
        node: NodeId,
        candidates: &mut Vec<State>,
        checked: usize,
        budget: &Budget,
    ) -> Result<(), Halt> {
        if tree.nodes.arcs(node).is_empty() {
            return Ok(());
        }
        let mut kept = checked;
        for at in checked..candidates.len() {
            if !self.apartness.holds(&tree.nodes, node, self.nodes[candidates[at]], budget)? {
                candidates.swap(kept, at);
                kept += 1;
            }
        }
        candidates.truncate(kept);
        Ok(())
    }

    /// The only candidate, or the only one from which the hypothesis predicts all that follows `node`.
    /// L# would rule out the others by queries, but a wrong guess shows in the later tests anyway.
    fn only_likely(
        &self,
        tree: &ObservationTree,
        node: NodeId,
        candidates: &[State],
    ) -> Option<State> {
        if let [only] = candidates {
            return Some(*only);
        }
        let mut likely =
            candidates.iter().copied().filter(|&state| self.predicts(tree, node, state));
        likely.next().filter(|_| likely.next().is_none())
    }

    /// Whether the hypothesis, as far as it is defined from `state`, agrees with all that follows `node`.
    fn predicts(&self, tree: &ObservationTree, node: NodeId, state: State) -> bool {
        let mut pending = vec![(node, state)];
        while let Some((node, state)) = pending.pop() {
            for arc in tree.nodes.arcs(node) {
                match self.hypothesis.step(state, arc.input) {
                    step if !step.is_defined() => {}
                    step if step.output == arc.output => pending.push((arc.target, step.target)),
                    _ => return false,
                }
            }
        }
        true
    }

    /// One query after a frontier node. If it leaves one candidate, it goes on to identify the node
    /// one input further, which makes it a test of the suite for one extra state.
    fn query(
        &self,
        (source, input): (State, Input),
        frontier: NodeId,
        candidates: &[State],
        teacher: &mut Teacher,
    ) -> Result<(), Stop> {
        let depth = teacher.tree.word(frontier).len();
        let former = self.hypothesis.step(source, input).target;
        let likelihood = |state| {
            (state == former, self.arrivals[state] + LOOP_WEIGHT * u32::from(state == source))
        };
        let mut cursors = Vec::from_iter(
            candidates.iter().map(|&state| Cursor { state, node: self.nodes[state] }),
        );
        let end = experiment::run(teacher, frontier, &mut cursors, depth, likelihood)?;
        let seen = teacher.tree.observation(end);
        let ([only], [(first, _), rest @ ..], true) =
            (&cursors[..], &seen[depth..], teacher.stands_at(end))
        else {
            return Ok(());
        };
        let expected = self.hypothesis.step(only.state, *first).target;
        let mut cursors = Vec::from_iter(
            State::enumerate(&self.nodes).map(|(state, &node)| Cursor { state, node }),
        );
        rest.iter().for_each(|&step| experiment::keep_agreeing(&teacher.tree, &mut cursors, step));
        let likelihood = |state| (state == expected, self.arrivals[state]);
        experiment::run(teacher, end, &mut cursors, depth, likelihood).map(drop)
    }
}
