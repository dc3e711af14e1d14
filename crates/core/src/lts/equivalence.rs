//! The three equivalences of asynchronous testing: exact where that is possible, and else a proof,
//! a shortest difference, or the depth searched.

use super::congruence::{Comparison, Congruence};
use super::graph::{Action, Graph, Transition};
use super::observation::{Semantics, Witness};
use super::rivals::DisjointUnion;
use super::runs::{Move, Runs, observed};
use super::{Rivals, lag, unary};
use crate::State;
use crate::pair::Verdict;
use crate::solve::{Budget, Halt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    Bisimilar,
    /// The same traces can end at rest, and the same inputs can then be refused.
    SameTraces {
        pairs: usize,
    },
    /// Each run of either is matched by a run of the other that trails it by at most so many symbols.
    Lag(usize),
    /// With one input and one output, both relate the same counts.
    SameCounts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The systems have the same observations of fewer symbols than this.
    pub depth: usize,
    /// Whether the systems are of a kind for which the search always ends.
    pub is_decidable: bool,
    pub halt: Halt,
}

/// The system at `side` can output for ever, around this cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endless {
    pub side: usize,
    pub cycle: Vec<Transition>,
}

type Decision = Result<Proof, Witness>;

impl Rivals {
    pub fn equivalence(
        &self,
        semantics: Semantics,
        budget: &Budget,
    ) -> Result<Verdict<Proof, Witness, Progress>, Endless> {
        for (side, system) in self.systems.iter().enumerate() {
            system.output_cycle().map_or(Ok(()), |cycle| Err(Endless { side, cycle }))?;
        }
        let mut question = EquivalenceCheck { rivals: self, semantics, budget, depth: 0 };
        Ok(match question.decide() {
            Ok(Ok(proof)) => Verdict::Proved(proof),
            Ok(Err(witness)) => Verdict::Refuted(witness),
            Err(halt) => {
                let is_decidable = question.is_about_traces()
                    || question.is_unary()
                    || self.systems.iter().all(|system| system.visible_cycle().is_none());
                Verdict::Unknown(Progress { depth: question.depth, is_decidable, halt })
            }
        })
    }
}

struct EquivalenceCheck<'q> {
    rivals: &'q Rivals,
    semantics: Semantics,
    budget: &'q Budget<'q>,
    depth: usize,
}

impl EquivalenceCheck<'_> {
    fn decide(&mut self) -> Result<Decision, Halt> {
        let (budget, inputs) = (self.budget, self.rivals.systems[0].inputs.len());
        let joint = self.rivals.joint().without_internal_cycles().reduced(budget)?;
        if joint.starts_alike() {
            return Ok(Ok(Proof::Bisimilar));
        }
        if self.is_about_traces() {
            return self.compare_blocks(&joint);
        }
        // The traces say nothing of where blocks end, but they fix the other observations.
        if self.semantics != Semantics::Block {
            let mut search = Congruence::new(&joint);
            let judge = |sets: [&[State]; 2]| compare_rests(&joint.graph, sets, budget);
            if let Some(None) =
                budget.attempt(budget.left() / 8, || search.difference(budget, judge))?
            {
                return Ok(Ok(Proof::SameTraces { pairs: search.pair_count() }));
            }
        }
        let runs = Runs::new(&joint.graph, inputs, self.semantics);
        if self.is_unary() {
            self.search_and_count(&runs, &joint)
        } else {
            self.search(&runs, &joint)
        }
    }

    /// Only counting is sure to end, but either can be far quicker, so they take ever longer turns.
    fn search_and_count(&mut self, runs: &Runs, joint: &DisjointUnion) -> Result<Decision, Halt> {
        let budget = self.budget;
        let mut turn = 100_000 + 100 * joint.graph.transitions().len() as u64;
        loop {
            let search = || self.search(runs, joint);
            if let Some(decision) = budget.attempt(turn.min(budget.left() / 4), search)? {
                return Ok(decision);
            }
            let count = || unary::difference(runs, &joint.initial, budget);
            let found = match turn < budget.left() / 16 {
                true => budget.attempt(4 * turn, count)?,
                false => Some(count()?),
            };
            match found {
                Some(Some(witness)) => return self.confirmed(witness),
                Some(None) => return Ok(Ok(Proof::SameCounts)),
                None => turn *= 8,
            }
        }
    }

    /// In a well-structured system every input starts a block, so an observation is a trace.
    fn is_about_traces(&self) -> bool {
        self.semantics == Semantics::Block
            && self.rivals.systems.iter().all(|system| system.reachable_hasty_input().is_none())
    }

    fn is_unary(&self) -> bool {
        let system = &self.rivals.systems[0];
        let actions = self.rivals.systems.iter().flat_map(|s| s.transitions()).map(|t| t.action);
        let mut outputs = actions.filter(|action| action.is_output());
        let first = outputs.next();
        self.semantics == Semantics::Io
            && system.inputs.len() == 1
            && outputs.all(|output| Some(output) == first)
    }

    fn compare_blocks(&mut self, joint: &DisjointUnion) -> Result<Decision, Halt> {
        let (mut search, budget) = (Congruence::new(joint), self.budget);
        let found = search.difference(budget, |sets| compare_rests(&joint.graph, sets, budget));
        self.depth = search.depth();
        let Some((trace, (side, refused))) = found? else {
            return Ok(Ok(Proof::SameTraces { pairs: search.pair_count() }));
        };
        let run = trace.into_iter().map(|action| Move { action, opens: action.is_input() });
        let observation = observed(run.chain(refused.map(Move::plain)), Semantics::Block);
        self.confirmed(Witness { side, observation })
    }

    /// Doubles the lag allowed until the search proves the claim, or what it finds is real.
    fn search(&mut self, runs: &Runs, joint: &DisjointUnion) -> Result<Decision, Halt> {
        self.budget.stage("searching for a difference");
        let mut bound = 1;
        loop {
            let mut search = lag::DelayedSimulation::new(runs, bound, self.budget);
            let found = search.unmatched(&joint.initial);
            self.depth = self.depth.max(search.depth);
            let Some(witness) = found? else { return Ok(Ok(Proof::Lag(bound))) };
            // A run that is no longer than the bound has lost no follower.
            if search.depth <= bound || !self.shows(1 - witness.side, &witness)? {
                return self.confirmed(witness);
            }
            bound *= 2;
        }
    }

    fn shows(&self, side: usize, witness: &Witness) -> Result<bool, Halt> {
        self.rivals.systems[side].shows(&witness.observation, self.budget)
    }

    fn confirmed(&self, witness: Witness) -> Result<Decision, Halt> {
        let replays =
            self.shows(witness.side, &witness)? && !self.shows(1 - witness.side, &witness)?;
        assert!(replays, "a distinguishing observation fails its replay");
        Ok(Err(witness))
    }
}

/// A difference is the side that alone can rest here, or alone can rest and refuse some input.
fn compare_rests(
    graph: &Graph,
    sets: [&[State]; 2],
    budget: &Budget,
) -> Result<Comparison<(usize, Option<Action>)>, Halt> {
    let mut work = 0;
    let surely_taken = sets.map(|states| {
        let mut resting = states.iter().filter(|&&state| graph.rests(state));
        let mut taken: Vec<Action> =
            graph.from(*resting.next()?).iter().map(|t| t.action).collect();
        taken.dedup();
        for &state in resting {
            work += 1 + taken.len();
            taken.retain(|&input| graph.offers(state, input));
        }
        Some(taken)
    });
    budget.spend(8 + work)?;
    Ok(match &surely_taken {
        [left, right] if left == right => Comparison::Alike,
        [Some(left), Some(right)] => {
            let only = |taken: &[Action], other: &[Action]| {
                taken.iter().copied().find(|input| other.binary_search(input).is_err())
            };
            let by_left = only(right, left);
            Comparison::DifferNext((usize::from(by_left.is_none()), by_left.or(only(left, right))))
        }
        [left, _] => Comparison::Differ((usize::from(left.is_none()), None)),
    })
}
