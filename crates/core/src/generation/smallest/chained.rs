//! Suites for a bound on the states, in which one test verifies many transitions.
//!
//! This is the SPYH method with the plan's identifiers. It separates the basis, and then
//! [verifies](crate::generation::verification) one transition after another, in the order of a
//! [`Schedule`]. Each verified transition lets more tests be extended instead of started anew.

use super::plan::Plan;
use super::schedule::{Order, Schedule};
use super::selection::{Preferences, Selection, alternatives};
use super::{Generator, optional};
use crate::generation::convergence_graph::ConvergenceGraph;
use crate::generation::separation::separate_basis;
use crate::generation::specification::Identifier;
use crate::generation::verification::{is_verified, verify};
use crate::solve::Halt;
use crate::words::Words;

/// The steps for strategies after the first: about a tenth of a second.
const STRATEGY_STEPS: u64 = 8_000_000;
/// How often each strategy is tried, with other ties, if the steps last.
const SEEDS: usize = 3;
/// No one of these is best on all of the benchmark's models.
const PREFERENCES: [Preferences; 5] = [
    Preferences { end_weight: 0.3, few_rivals: 1 },
    Preferences { end_weight: 0.3, few_rivals: 4 },
    Preferences { end_weight: 0.0, few_rivals: 1 },
    Preferences { end_weight: 0.8, few_rivals: 1 },
    Preferences { end_weight: 0.0, few_rivals: 4 },
];
/// The steps for finding out what the tests to keep verify already.
const INSPECTION_STEPS: u64 = 200_000_000;

/// The greedy choices have no best setting, so a small suite is made in several ways.
#[derive(Clone, Copy)]
struct Strategy {
    start: Start,
    order: Order,
    preferences: Preferences,
    seed: u64,
}

/// What the basis gets before its pairs are separated one by one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    /// Each state its harmonised identifier.
    Harmonised,
    /// Each state its optimised identifier.
    Planned,
    /// Each state its prefixes of the others' optimised identifiers.
    PlannedPrefixes,
    Nothing,
}

pub fn cheapest(generator: &Generator, plan: &Plan, extra: usize) -> Result<Option<Words>, Halt> {
    generator.budget.stage("chaining tests");
    let choices = if is_thorough(generator, plan) {
        alternatives(plan, generator.budget)?
    } else {
        vec![Vec::new(); plan.harmonised.len()]
    };
    let mut best: Option<ConvergenceGraph> = None;
    optional(generator.budget, u64::MAX, || {
        let available = generator.budget.left();
        for (done, strategy) in (1..).zip(Strategy::all(extra)) {
            let suite = chain(generator, plan, &choices, extra, strategy)?;
            if best.as_ref().is_none_or(|best| suite.cost < best.cost) {
                best = Some(suite);
            }
            if available - generator.budget.left()
                > STRATEGY_STEPS.min(generator.spare_steps()) * done / (done + 1)
            {
                break;
            }
        }
        Ok(())
    })?;
    Ok(best.map(ConvergenceGraph::finish).transpose()?)
}

impl Strategy {
    /// The most promising first.
    fn all(extra: usize) -> impl Iterator<Item = Strategy> {
        let mut orders = [Order::IdentifiersFirst, Order::Plain, Order::Overlapping];
        let mut starts =
            [Start::Planned, Start::PlannedPrefixes, Start::Nothing, Start::Harmonised];
        if extra == 0 {
            // Each transition then takes only a test or two, so overlaps and the basis matter most.
            orders.rotate_right(1);
            starts.rotate_right(1);
        }
        // The counts are coprime, so this meets every combination, and changes all three at each step.
        let combinations = starts.len() * orders.len() * PREFERENCES.len();
        (0..SEEDS * combinations).map(move |number| Strategy {
            start: starts[number % starts.len()],
            order: orders[number % orders.len()],
            preferences: PREFERENCES[number % PREFERENCES.len()],
            seed: (number / combinations) as u64,
        })
    }
}

fn chain<'a>(
    generator: &'a Generator,
    plan: &Plan,
    choices: &[Vec<Identifier>],
    extra: usize,
    strategy: Strategy,
) -> Result<ConvergenceGraph<'a>, Halt> {
    let mut suite =
        ConvergenceGraph::new(generator.spec, generator.reset_cost.into(), generator.budget);
    match generator.keep_has_run {
        true => suite.observe(&generator.keep)?,
        false => generator.keep.iter().try_for_each(|test| suite.keep(&test))?,
    }
    let is_thorough = is_thorough(generator, plan);
    let start = match (is_thorough, generator.keep.is_empty()) {
        (false, _) => Start::Harmonised,
        (true, false) if basis_is_apart(&mut suite)? => Start::Nothing,
        _ => strategy.start,
    };
    let interior = if start == Start::PlannedPrefixes { plan.interior() } else { Vec::new() };
    for state in generator.spec.machine.states() {
        let words = match start {
            Start::Harmonised => plan.harmonised[state].iter().map(Vec::as_slice).collect(),
            Start::Planned => plan.groups[state].identifier.iter().map(Vec::as_slice).collect(),
            Start::PlannedPrefixes => interior[state].clone(),
            Start::Nothing => Vec::new(),
        };
        words.into_iter().try_for_each(|word| suite.require(state.0, word))?;
    }
    if is_thorough {
        separate_basis(&mut suite)?;
    } else {
        suite.basis_is_apart = true;
    }

    let choices = choices.iter().zip(&plan.harmonised).map(|(own, harmonised)| {
        own.iter().chain((start == Start::Harmonised).then_some(harmonised)).collect()
    });
    let mut selection = Selection::new(plan, choices, is_thorough, strategy.preferences, extra);
    let mut schedule = Schedule::new(&suite, plan, strategy.order, strategy.seed, extra);
    let mut inspection =
        if generator.keep.is_empty() { 0 } else { INSPECTION_STEPS.min(generator.spare_steps()) };
    loop {
        if inspection > 0 {
            let before = generator.budget.left();
            optional(generator.budget, inspection, || merge_verified(&mut suite, extra))?;
            inspection = inspection.saturating_sub(before - generator.budget.left());
        }
        let Some(transition) = schedule.next(&mut suite) else { return Ok(suite) };
        selection.update_estimates(&suite)?;
        verify(&mut suite, &mut selection, transition, extra)?;
        suite.merge(transition)?;
    }
}

/// Looking at every rival of every word takes too long in a large machine. Harmonised identifiers
/// make it needless, unless there are tests to make use of.
fn is_thorough(generator: &Generator, plan: &Plan) -> bool {
    !plan.is_harmonised || !generator.keep.is_empty()
}

fn basis_is_apart(suite: &mut ConvergenceGraph) -> Result<bool, Halt> {
    for high in suite.spec.machine.states() {
        if !suite.confused(high.0)?.is_clear() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Merges every transition that needs no further test.
fn merge_verified(suite: &mut ConvergenceGraph, extra: usize) -> Result<(), Halt> {
    let mut progress = true;
    while std::mem::take(&mut progress) {
        for transition in suite.open_transitions() {
            if is_verified(suite, transition, extra)? {
                suite.merge(transition)?;
                progress = true;
            }
        }
    }
    Ok(())
}
