//! Looks, shortest first, for a run of one system that no run of the other looks like.
//!
//! This is a subset construction with delays. The *leader* is one run of the first system. The
//! *followers* are all the runs of the other that can still give the same observation. Each may lag
//! behind by some of the leader's inputs or outputs, which it *owes* as its debt. Dropping those
//! that owe more than a bound makes the search finite, and can only make it find too much. So if it
//! finds nothing the systems are equivalent, and what it finds, if that replays, is a shortest
//! difference. Between acyclic systems a large enough bound drops nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Action, CONFIGURATIONS, Interner, is_subset};
use super::runs::{Move, Runs, observed};
use super::{Observation, Semantics, Witness};
use crate::solve::{Budget, Halt, Limit};
use crate::{NONE, State};

const NODES: Limit = Limit { counts: "runs in the search for a difference", most: 4_000_000 };
/// Only the first so many sets met at a state are tried as subsets of a new one.
const ANTICHAIN: usize = 512;

pub struct DelayedSimulation<'r> {
    runs: &'r Runs,
    bound: usize,
    budget: &'r Budget<'r>,
    debts: Interner<Action>,
    sets: Interner<Follower>,
    /// What becomes of one follower after a move, as a number in `sets`.
    steps: FxHashMap<(Follower, Move), u32>,
    nodes: Vec<Node>,
    seen: FxHashSet<(State, u32)>,
    /// For each state of the leader: sets of followers, each with a bit for every member.
    antichains: Vec<Vec<(u64, u32)>>,
    /// No difference has fewer symbols than this.
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Follower {
    state: State,
    /// A number in `debts`: only inputs, or only outputs.
    debt: u32,
}

const NO_DEBT: u32 = 0;

#[derive(Clone, Copy)]
struct Node {
    leader: State,
    followers: u32,
    side: u8,
    parent: u32,
    last: Move,
    depth: u32,
}

impl<'r> DelayedSimulation<'r> {
    pub fn new(runs: &'r Runs, bound: usize, budget: &'r Budget<'r>) -> Self {
        DelayedSimulation {
            runs,
            bound,
            budget,
            debts: Interner::default(),
            sets: Interner::default(),
            steps: FxHashMap::default(),
            nodes: Vec::new(),
            seen: FxHashSet::default(),
            antichains: vec![Vec::new(); runs.graph.state_count()],
            depth: 0,
        }
    }

    /// A shortest run that no follower within the bound matches.
    pub fn unmatched(&mut self, initial: &[Vec<State>; 2]) -> Result<Option<Witness>, Halt> {
        self.budget.spend(self.antichains.len())?;
        self.debts.number(&[], self.budget)?;
        for side in 0..2 {
            let followers = self.catch_up(initial[1 - side].iter().copied(), &[], &[])?;
            let (side, last) = (side as u8, Move::plain(Action::Internal));
            for &leader in &initial[side as usize] {
                let node = Node { leader, followers, side, parent: NONE, last, depth: 0 };
                if let Some(witness) = self.visit(node)? {
                    return Ok(Some(witness));
                }
            }
        }
        let (runs, mut parent) = (self.runs, 0);
        while let Some(&node) = self.nodes.get(parent as usize) {
            self.depth = node.depth as usize + 1;
            for (last, leader) in runs.moves(node.leader).filter(|m| !m.0.action.is_internal()) {
                let followers = self.advance(node.followers, last, leader == runs.stuck)?;
                let next = Node { leader, followers, parent, last, depth: node.depth + 1, ..node };
                if let Some(witness) = self.visit(next)? {
                    return Ok(Some(witness));
                }
            }
            parent += 1;
        }
        Ok(None)
    }

    /// Judges a node and those that the leader's internal steps lead to, and queues the new ones.
    fn visit(&mut self, node: Node) -> Result<Option<Witness>, Halt> {
        let graph = &self.runs.graph;
        let followers = &self.sets[node.followers];
        let can_rest = followers.iter().any(|f| f.debt == NO_DEBT && graph.rests(f.state));
        let is_queue = self.runs.semantics == Semantics::Queue;
        if is_queue && followers.is_empty() && node.last.action.is_output() {
            return Ok(Some(self.witness(&node, false)));
        }
        let bit = |f: &Follower| 1 << (f.state.0.wrapping_add(f.debt.wrapping_mul(37)) % 64);
        let bits = followers.iter().map(bit).fold(0u64, |all, one| all | one);
        let mut pending = vec![node.leader];
        while let Some(leader) = pending.pop() {
            if graph.rests(leader) && !can_rest {
                return Ok(Some(self.witness(&Node { leader, ..node }, true)));
            }
            let mut work = 12 + followers.len();
            let antichain = &mut self.antichains[leader];
            let is_covered =
                followers.binary_search(&Follower { state: leader, debt: NO_DEBT }).is_ok()
                    || self.seen.contains(&(leader, node.followers))
                    || antichain.iter().filter(|earlier| earlier.0 & !bits == 0).any(|earlier| {
                        work += 2 + followers.len() / 4;
                        is_subset(&self.sets[earlier.1], followers)
                    });
            self.budget.spend(work + antichain.len() / 8)?;
            if !is_covered {
                if antichain.len() < ANTICHAIN {
                    antichain.push((bits, node.followers));
                }
                self.seen.insert((leader, node.followers));
                self.nodes.push(Node { leader, ..node });
                NODES.admit(self.nodes.len())?;
                pending.extend(graph.targets(leader, Action::Internal));
            }
        }
        Ok(None)
    }

    /// The followers after the leader's move.
    fn advance(&mut self, followers: u32, step: Move, is_stuck: bool) -> Result<u32, Halt> {
        let mut next = Vec::new();
        for position in 0..self.sets[followers].len() {
            let follower = self.sets[followers][position];
            let after = match self.steps.get(&(follower, step)) {
                Some(&known) => known,
                None => {
                    let after = self.follow(follower, step)?;
                    self.steps.insert((follower, step), after);
                    NODES.admit(self.steps.len())?;
                    after
                }
            };
            self.budget.spend(3 + 2 * self.sets[after].len())?;
            next.extend_from_slice(&self.sets[after]);
        }
        if is_stuck {
            // Those that owe inputs wait for an output, and none will come.
            next.retain(|f| !self.debts[f.debt].first().is_some_and(|owed| owed.is_input()));
        }
        next.sort_unstable();
        next.dedup();
        self.sets.number(&next, self.budget)
    }

    fn follow(&mut self, Follower { state, debt }: Follower, step: Move) -> Result<u32, Halt> {
        if step.opens {
            // All debts are due at the end of a block.
            let runs = self.runs;
            return self.catch_up(runs.targets(state, step).filter(|_| debt == NO_DEBT), &[], &[]);
        }
        let owed = self.debts[debt].iter().copied().chain([step.action]);
        let (inputs, outputs): (Vec<_>, Vec<_>) = owed.partition(|action| action.is_input());
        self.catch_up([state], &inputs, &outputs)
    }

    /// Pays off inputs and outputs in every possible order, and keeps the followers that then must
    /// wait for the leader.
    fn catch_up(
        &mut self,
        states: impl IntoIterator<Item = State>,
        inputs: &[Action],
        outputs: &[Action],
    ) -> Result<u32, Halt> {
        let (runs, mut waiting) = (self.runs, Vec::new());
        // Behind queues, a tester sees that an output came before an input that was not yet sent.
        let may_owe_outputs = runs.semantics != Semantics::Queue;
        let mut pending: Vec<_> = states.into_iter().map(|state| (state, 0, 0)).collect();
        let mut seen = FxHashSet::default();
        while let Some((state, read, written)) = pending.pop() {
            self.budget.spend(12)?;
            CONFIGURATIONS.admit(seen.len())?;
            if !seen.insert((state, read, written)) {
                continue;
            }
            let debt = match (&inputs[read..], &outputs[written..]) {
                (owed, []) if owed.is_empty() || runs.graph.has(state, Action::is_output) => {
                    Some(owed)
                }
                ([], owed) if may_owe_outputs && state != runs.stuck => {
                    runs.graph.has(state, Action::is_input).then_some(owed)
                }
                _ => None,
            };
            if let Some(debt) = debt.filter(|debt| debt.len() <= self.bound) {
                waiting.push(Follower { state, debt: self.debts.number(debt, self.budget)? });
            }
            let options = [
                (Some(&Action::Internal), read, written),
                (inputs.get(read), read + 1, written),
                (outputs.get(written), read, written + 1),
            ];
            for (action, read, written) in options {
                let targets = action.into_iter().flat_map(|&a| runs.targets(state, Move::plain(a)));
                pending.extend(targets.map(|target| (target, read, written)));
            }
        }
        waiting.sort_unstable();
        self.sets.number(&waiting, self.budget)
    }

    fn witness(&self, node: &Node, at_rest: bool) -> Witness {
        let mut path: Vec<&Node> =
            std::iter::successors(Some(node), |node| self.nodes.get(node.parent as usize))
                .collect();
        path.pop();
        let run = path.iter().rev().map(|node| node.last);
        let observation = match at_rest {
            true => observed(run, self.runs.semantics),
            false => Observation::Trace(run.map(|step| step.action).collect()),
        };
        Witness { side: node.side.into(), observation }
    }
}
