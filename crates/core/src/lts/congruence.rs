//! Compares the sets of states that each trace reaches in two systems, breadth first and without
//! determinising: a pair of sets that follows from earlier pairs by union is skipped. This is Bonchi
//! and Pous, "Checking NFA Equivalence with Bisimulations up to Congruence" (2013). For example, once
//! {a} is paired with {x} and {b} with {y}, the pair of {a, b} and {x, y} needs no visit.

use super::graph::{Action, Graph, Interner, Marks};
use super::rivals::DisjointUnion;
use crate::graph::UnionFind;
use crate::solve::{Budget, Halt};
use crate::{NONE, State};

/// How two sets of states compare at once. The result for two unions must follow from their parts.
pub enum Comparison<D> {
    Alike,
    /// They are alike after every continuation, too.
    Settled,
    Differ(D),
    /// It takes one more symbol to show the difference.
    DifferNext(D),
}

/// The search. It skips only what follows from pairs that are no deeper, so the difference that it
/// finds is a shortest one.
pub struct Congruence<'j> {
    joint: &'j DisjointUnion,
    sets: Interner<State>,
    pairs: Vec<Pair>,
    /// How many pairs have been followed.
    followed: usize,
    /// The sets that are known to be equivalent.
    alike: UnionFind,
    rules: Rules,
    /// The work that failed derivations may still take. Where one state is in very many pairs they
    /// are slow and useless, and to follow a pair needlessly is always sound.
    credit: i64,
}

const FIRST_CREDIT: i64 = 1 << 23;
const CREDIT_PER_STATE: i64 = 32;

struct Pair {
    sets: [u32; 2],
    parent: u32,
    action: Action,
}

impl<'j> Congruence<'j> {
    pub fn new(joint: &'j DisjointUnion) -> Self {
        let (sets, rules) = (Interner::default(), Rules::new(&joint.graph));
        Congruence {
            joint,
            sets,
            pairs: Vec::new(),
            followed: 0,
            alike: UnionFind::default(),
            rules,
            credit: FIRST_CREDIT,
        }
    }

    /// How many pairs of sets the search has kept.
    pub fn pair_count(&self) -> usize {
        self.pairs.len()
    }

    /// No difference has fewer symbols than this.
    pub fn depth(&self) -> usize {
        self.pairs.get(self.followed).map_or(0, |pair| self.trace(pair).len())
    }

    /// A shortest trace after which the judge sees a difference.
    pub fn difference<D>(
        &mut self,
        budget: &Budget,
        mut judge: impl FnMut([&[State]; 2]) -> Result<Comparison<D>, Halt>,
    ) -> Result<Option<(Vec<Action>, D)>, Halt> {
        budget.stage("comparing traces");
        let graph = &self.joint.graph;
        let (mut marks, mut sides) = (Marks::new(graph), self.joint.initial.clone());
        let mut steps: Vec<(Action, usize, State)> = Vec::new();
        let mut postponed: Option<(usize, D)> = None;
        let (mut parent, mut action) = (NONE, Action::Internal);
        loop {
            sides.iter_mut().for_each(|side| graph.close(side, &mut marks));
            budget.spend(2 * (sides[0].len() + sides[1].len()))?;
            if let Some(sets) = self.if_new(&sides, budget)? {
                let pair = Pair { sets, parent, action };
                match judge([&sides[0], &sides[1]])? {
                    Comparison::Differ(how) => return Ok(Some((self.trace(&pair), how))),
                    Comparison::Settled => {}
                    Comparison::Alike => self.keep(pair),
                    Comparison::DifferNext(how) => {
                        postponed.get_or_insert((self.pairs.len(), how));
                        self.keep(pair);
                    }
                }
            }
            while steps.is_empty() {
                self.followed = parent.wrapping_add(1) as usize;
                let Some(pair) = self.pairs.get(self.followed) else { return Ok(None) };
                if let Some((_, how)) = postponed.take_if(|entry| entry.0 == self.followed) {
                    return Ok(Some((self.trace(pair), how)));
                }
                parent = self.followed as u32;
                for (side, set) in pair.sets.into_iter().enumerate() {
                    let all = self.sets[set].iter().flat_map(|&state| graph.from(state));
                    steps.extend(all.map(|step| (step.action, side, step.target)));
                }
                budget.spend(1 + 4 * steps.len())?;
                steps.retain(|step| !step.0.is_internal());
                steps.sort_unstable_by_key(|step| std::cmp::Reverse(step.0));
            }
            action = steps[steps.len() - 1].0;
            sides.iter_mut().for_each(Vec::clear);
            while let Some((_, side, target)) = steps.pop_if(|step| step.0 == action) {
                sides[side].push(target);
            }
        }
    }

    /// The numbers of two sets, unless the pairs so far imply that they are alike.
    fn if_new(
        &mut self,
        sides: &[Vec<State>; 2],
        budget: &Budget,
    ) -> Result<Option<[u32; 2]>, Halt> {
        let [left, right] = sides;
        if left == right {
            return Ok(None);
        }
        let sets = [self.sets.number(left, budget)?, self.sets.number(right, budget)?];
        self.alike.grow(self.sets.len());
        if !self.alike.union(sets[0], sets[1]) {
            return Ok(None);
        }
        self.credit += CREDIT_PER_STATE * (left.len() + right.len()) as i64;
        let before = budget.left();
        let follows = self.credit > 0
            && self.rules.derive(left, right, &self.sets, budget)?
            && self.rules.derive(right, left, &self.sets, budget)?;
        let work = (before - budget.left()) as i64;
        self.credit += if follows { 2 * work } else { -work };
        Ok((!follows).then_some(sets))
    }

    fn keep(&mut self, pair: Pair) {
        let [left, right] = pair.sets;
        for rule in [[left, right], [right, left]] {
            if let Some(&watched) = self.sets[rule[0]].last() {
                self.rules.watching[watched].push(rule);
            }
        }
        self.pairs.push(pair);
    }

    fn trace(&self, pair: &Pair) -> Vec<Action> {
        let path = std::iter::successors(Some(pair), |pair| self.pairs.get(pair.parent as usize));
        let mut trace: Vec<Action> = path.map(|pair| pair.action).collect();
        trace.pop();
        trace.reverse();
        trace
    }
}

/// Each pair as two rules: a set that holds one side may take in the other. As in a SAT solver, a
/// rule is looked at only when the one state that it watches comes in.
struct Rules {
    watching: Vec<Vec<[u32; 2]>>,
    held: Marks,
    wanted: Marks,
    pending: Vec<State>,
}

impl Rules {
    fn new(graph: &Graph) -> Rules {
        let watching = vec![Vec::new(); graph.state_count()];
        Rules { watching, held: Marks::new(graph), wanted: Marks::new(graph), pending: Vec::new() }
    }

    /// Whether the rules can grow `start` until it holds `goal`.
    fn derive(
        &mut self,
        start: &[State],
        goal: &[State],
        sets: &Interner<State>,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        let Rules { watching, held, wanted, pending } = self;
        held.clear();
        wanted.clear();
        pending.clear();
        pending.extend(start.iter().filter(|&&state| held.insert(state)));
        let mut missing =
            goal.iter().filter(|&&state| !held.contains(state) && wanted.insert(state)).count();
        let mut next = 0;
        while let Some(&state) = pending.get(next).filter(|_| missing > 0) {
            let mut rules = std::mem::take(&mut watching[state]);
            let mut work = 1;
            rules.retain(|&[premise, conclusion]| {
                work += 4 + sets[premise].len() / 4;
                if let Some(&absent) = sets[premise].iter().rfind(|&&other| !held.contains(other)) {
                    watching[absent].push([premise, conclusion]);
                    return false;
                }
                work += sets[conclusion].len();
                for &new in sets[conclusion].iter().filter(|&&new| held.insert(new)) {
                    missing -= usize::from(wanted.contains(new));
                    pending.push(new);
                }
                true
            });
            watching[state] = rules;
            budget.spend(work)?;
            next += 1;
        }
        Ok(missing == 0)
    }
}
