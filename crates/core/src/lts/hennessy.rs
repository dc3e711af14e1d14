//! May and must equivalence, after De Nicola and Hennessy, "Testing Equivalences for Processes" (1984).
//! The tester acts in step with the system, so inputs and outputs are all just actions.

use super::congruence::{Comparison, Congruence};
use super::graph::{Action, Graph, Marks, is_subset};
use super::{Lts, Rivals};
use crate::State;
use crate::solve::{Budget, Halt};

/// A shortest test that only the system at `passer` passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Experiment {
    pub passer: usize,
    pub trace: Vec<Action>,
    pub demand: Demand,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Demand {
    /// Some run performs the trace.
    Performs,
    /// No run takes internal steps for ever, on the trace or right after it.
    Converges,
    /// Every run converges, and if it performs the trace it then accepts one of these actions.
    Accepts(Vec<Action>),
}

impl Rivals {
    /// None exists exactly when both have the same traces.
    pub fn may_difference(&self, budget: &Budget) -> Result<Option<Experiment>, Halt> {
        let joint = self.joint().without_internal_cycles().reduced(budget)?;
        let found = Congruence::new(&joint).difference(budget, |sets| {
            let unable = sets.iter().position(|states| states.is_empty());
            Ok(unable
                .map_or(Comparison::Alike, |side| Comparison::Differ((1 - side, Demand::Performs))))
        })?;
        self.replayed(found, budget)
    }

    /// None exists exactly when both diverge after the same traces, and after every other trace
    /// have the same minimal acceptance sets.
    pub fn must_difference(&self, budget: &Budget) -> Result<Option<Experiment>, Halt> {
        let joint = self.joint().reduced(budget)?;
        let (graph, divergent) = (&joint.graph, divergent(&joint.graph));
        let found = Congruence::new(&joint).difference(budget, |sets| {
            Ok(match sets.map(|states| states.iter().any(|&state| divergent[state])) {
                [true, true] => Comparison::Settled,
                [false, false] => compare_acceptances(graph, sets, budget)?,
                [left, _] => Comparison::Differ((usize::from(left), Demand::Converges)),
            })
        })?;
        self.replayed(found, budget)
    }

    fn replayed(
        &self,
        found: Option<(Vec<Action>, (usize, Demand))>,
        budget: &Budget,
    ) -> Result<Option<Experiment>, Halt> {
        let Some((trace, (passer, demand))) = found else { return Ok(None) };
        let passes = |side: usize| self.systems[side].passes(&trace, &demand, budget);
        assert!(passes(passer)? && !passes(1 - passer)?, "a distinguishing test fails its replay");
        Ok(Some(Experiment { passer, trace, demand }))
    }
}

impl Lts {
    fn passes(&self, trace: &[Action], demand: &Demand, budget: &Budget) -> Result<bool, Halt> {
        let (graph, divergent) = (&*self.graph, divergent(&self.graph));
        let diverge = |states: &[State]| states.iter().any(|&state| divergent[state]);
        let (mut states, mut marks) = (self.initial().to_vec(), Marks::new(graph));
        graph.close(&mut states, &mut marks);
        let mut diverges = diverge(&states);
        for &action in trace {
            budget.spend(4 * states.len())?;
            states = graph.after(&states, action, &mut marks);
            diverges |= diverge(&states);
        }
        Ok(match demand {
            Demand::Performs => !states.is_empty(),
            Demand::Converges => !diverges,
            Demand::Accepts(offer) => {
                let can_move = |&state: &State| {
                    offer
                        .iter()
                        .chain(&[Action::Internal])
                        .any(|&action| graph.offers(state, action))
                };
                !diverges && states.iter().all(can_move)
            }
        })
    }
}

/// For each state, whether it is on a cycle of internal steps.
fn divergent(graph: &Graph) -> Vec<bool> {
    let components = graph.components(Action::is_internal);
    let stays = |state: State| {
        let mut targets = graph.targets(state, Action::Internal);
        targets.any(|target| components[target] == components[state])
    };
    graph.states().map(stays).collect()
}

fn compare_acceptances(
    graph: &Graph,
    sets: [&[State]; 2],
    budget: &Budget,
) -> Result<Comparison<(usize, Demand)>, Halt> {
    let acceptances = sets.map(|states| {
        let stable = states.iter().filter(|&&state| !graph.offers(state, Action::Internal));
        let ready = |&state: &State| {
            graph
                .from(state)
                .chunk_by(|a, b| a.action == b.action)
                .map(|same| same[0].action)
                .collect()
        };
        let mut acceptances: Vec<Vec<Action>> = stable.map(ready).collect();
        acceptances.sort_unstable();
        acceptances.dedup();
        acceptances
    });
    budget.spend(16 * (sets[0].len() + sets[1].len()))?;
    for passer in 0..2 {
        let (own, others) = (&acceptances[passer], &acceptances[1 - passer]);
        for narrow in others.iter().filter(|other| own.binary_search(other).is_err()) {
            budget.spend(own.len() * (1 + narrow.len()))?;
            if own.iter().any(|ready| is_subset(ready, narrow)) {
                continue;
            }
            // Offer something from each of the passer's sets, and nothing from the narrow one.
            let mut offer: Vec<Action> = Vec::new();
            for ready in own {
                if !ready.iter().any(|action| offer.contains(action)) {
                    offer.extend(ready.iter().find(|action| narrow.binary_search(action).is_err()));
                }
            }
            offer.sort_unstable();
            return Ok(Comparison::Differ((passer, Demand::Accepts(offer))));
        }
    }
    Ok(Comparison::Alike)
}
