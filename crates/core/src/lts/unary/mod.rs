//! Io equivalence with one input and one output, where an observation is two counts.
//!
//! The counts of a system's runs are a finite union of cones (Parikh's theorem). Written in binary,
//! the members of a cone are the words of a small automaton, and those can be compared.

mod cones;

use cones::{Cone, Counts, Periods, Union, ZERO, plus, simplified};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::congruence::{Comparison, Congruence};
use super::graph::{Action, Graph, Transition};
use super::rivals::DisjointUnion;
use super::runs::Runs;
use super::{Block, Observation, Witness};
use crate::solve::{Budget, Halt, Limit};
use crate::{Idx, Input, NONE, State};

const CONES: Limit = Limit { counts: "linear sets in the counts of a system", most: 2_000_000 };

/// A shortest observation that only one side has.
pub fn difference(
    runs: &Runs,
    initial: &[Vec<State>; 2],
    budget: &Budget,
) -> Result<Option<Witness>, Halt> {
    budget.stage("counting inputs and outputs");
    let sides = [cones(runs, &initial[0], budget)?, cones(runs, &initial[1], budget)?];
    match have_same_members(sides, budget)? {
        true => Ok(None),
        false => least_difference(runs, initial, budget).map(Some),
    }
}

fn counts_of(action: Action) -> Counts {
    [action.is_input().into(), action.is_output().into()]
}

/// Runs to a state, and one path to it from which all cycles have been cut out.
#[derive(Clone, Copy)]
struct Visit {
    state: State,
    cone: Cone,
    path_counts: Counts,
    path_parent: u32,
}

/// The counts of the runs that end at rest.
pub fn cones(runs: &Runs, initial: &[State], budget: &Budget) -> Result<Vec<Cone>, Halt> {
    let components = runs.graph.components(|_| true);
    let mut extremes = vec![Periods::NONE; components.len()];
    let visits = loop {
        if let Some(visits) = explore(runs, initial, &components, &mut extremes, budget)? {
            break visits;
        }
    };
    let resting = visits.iter().filter(|visit| runs.graph.rests(visit.state));
    simplified(resting.map(|visit| visit.cone).collect(), budget)
}

/// Covers the counts of all runs to each state, taking cycles as periods on the way. Few different
/// periods keep the comparison small, so a short run takes only the flattest and steepest cycles of
/// each component; if it meets one beyond the known `extremes`, it widens them and gives up.
///
/// The search ends by Dickson's lemma: along any branch the periods settle, and from then on each
/// base grows by a short path and something between the periods.
fn explore(
    runs: &Runs,
    initial: &[State],
    components: &[u32],
    extremes: &mut [Periods],
    budget: &Budget,
) -> Result<Option<Vec<Visit>>, Halt> {
    budget.spend(components.len())?;
    let long = 64 + (components.len() as i64).pow(2);
    let mut unions = vec![Union::default(); components.len()];
    let mut add = |visit: Visit, visits: &mut Vec<Visit>| {
        budget.spend(10)?;
        visits.extend(unions[visit.state].insert(visit.cone, budget)?.then_some(visit));
        Ok::<_, Halt>(CONES.admit(visits.len())?)
    };
    let (mut visits, mut next) = (Vec::new(), 0);
    let cone = Cone { base: ZERO, periods: Periods::NONE };
    for &state in initial {
        add(Visit { state, cone, path_counts: ZERO, path_parent: NONE }, &mut visits)?;
    }
    while let Some(&from) = visits.get(next) {
        for (step, state) in runs.moves(from.state) {
            let [base, path_counts] =
                [from.cone.base, from.path_counts].map(|old| plus(old, 1, counts_of(step.action)));
            let (component, mut length) = (components[state], 0);
            let earlier =
                std::iter::successors(Some(&from), |v| visits.get(v.path_parent as usize))
                    .take_while(|visit| components[visit.state] == component)
                    .inspect(|_| length += 1)
                    .find(|visit| visit.state == state);
            budget.spend(length)?;
            let mut visit = Visit { state, path_counts, path_parent: next as u32, ..from };
            let mut periods = from.cone.periods;
            if let Some(&earlier) = earlier {
                let cycle = plus(path_counts, -1, earlier.path_counts);
                let known = &mut extremes[component as usize];
                if std::mem::replace(known, known.widened(cycle)) != *known {
                    return Ok(None);
                } else if known.has_slope_of(cycle) || base[0] > long {
                    periods = periods.widened(cycle);
                }
                visit = earlier;
            }
            // The multiples of a period that is replaced live on as bases.
            let lost = from.cone.periods.0.into_iter().find(|old| !periods.0.contains(old));
            let lost = lost.unwrap_or(ZERO);
            for times in 0..periods.order(lost).expect("the periods only widen") {
                let cone = Cone { base: plus(base, times, lost), periods };
                add(Visit { cone, ..visit }, &mut visits)?;
            }
        }
        next += 1;
    }
    Ok(Some(visits))
}

/// Reads both counts from their lowest bits on. A state is a cone whose base is the carry.
fn have_same_members(sides: [Vec<Cone>; 2], budget: &Budget) -> Result<bool, Halt> {
    let mut states = IndexSet::<Cone, FxBuildHasher>::default();
    let initial =
        sides.map(|cones| cones.into_iter().map(|c| State::new(states.insert_full(c).0)).collect());
    let (mut transitions, mut source) = (Vec::new(), 0);
    while let Some(&Cone { base, periods }) = states.get_index(source) {
        budget.spend(60)?;
        CONES.admit(states.len())?;
        for [flat, steep] in [[0, 0], [0, 1], [1, 0], [1, 1]] {
            let sum = plus(plus(base, flat, periods.0[0]), steep, periods.0[1]);
            let action = Action::Input(Input((sum[0] % 2 * 2 + sum[1] % 2) as u32));
            let target =
                State::new(states.insert_full(Cone { base: sum.map(|n| n / 2), periods }).0);
            transitions.push(Transition { source: State::new(source), action, target });
        }
        source += 1;
    }
    let joint = DisjointUnion { graph: Graph::new(states.len(), &transitions), initial };
    let accepts = |set: &[State]| set.iter().any(|&state| states[state.index()].base == ZERO);
    let judge = |[left, right]: [&[State]; 2]| {
        Ok(if accepts(left) == accepts(right) { Comparison::Alike } else { Comparison::Differ(()) })
    };
    Ok(Congruence::new(&joint).difference(budget, judge)?.is_none())
}

/// Goes through all runs by their number of symbols. It ends only if the systems differ.
fn least_difference(
    runs: &Runs,
    initial: &[Vec<State>; 2],
    budget: &Budget,
) -> Result<Witness, Halt> {
    let mut levels: [Vec<(State, Counts)>; 2] =
        initial.each_ref().map(|states| states.iter().map(|&state| (state, ZERO)).collect());
    loop {
        let mut resting = [FxHashSet::default(), FxHashSet::default()];
        for (level, resting) in levels.iter_mut().zip(&mut resting) {
            let (mut pending, mut seen) = (std::mem::take(level), FxHashSet::default());
            while let Some((state, counts)) = pending.pop() {
                budget.spend(8)?;
                if !seen.insert((state, counts)) {
                    continue;
                }
                resting.extend(runs.graph.rests(state).then_some(counts));
                for (step, target) in runs.moves(state) {
                    let list = if step.action.is_internal() { &mut pending } else { &mut *level };
                    list.push((target, plus(counts, 1, counts_of(step.action))));
                }
            }
        }
        if let Some(counts) = resting[0].symmetric_difference(&resting[1]).min() {
            let output = runs.graph.transitions().iter().find_map(|step| match step.action {
                Action::Output(output) => Some(output),
                _ => None,
            });
            let inputs = vec![Input(0); counts[0] as usize];
            let outputs = output.into_iter().cycle().take(counts[1] as usize).collect();
            let side = usize::from(resting[1].contains(counts));
            return Ok(Witness {
                side,
                observation: Observation::Response(Block { inputs, outputs }),
            });
        }
    }
}
