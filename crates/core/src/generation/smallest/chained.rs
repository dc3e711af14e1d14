//! Suites for a bound on the states, in which one test verifies many transitions.

use super::chooser::{Chooser, Taste, alternatives};
use super::plan::Plan;
use super::schedule::{Order, Schedule};
use super::{Job, optional};
use crate::generation::convergence::{is_verified, verify};
use crate::generation::folded::Folded;
use crate::generation::separation::separate_basis;
use crate::generation::specification::Identifier;
use crate::solve::Halt;
use crate::words::Words;

/// The steps for strategies after the first.
const STRATEGY_STEPS: u64 = 8_000_000;
const SEEDS: usize = 3;
/// The steps for finding out what the tests to keep verify already.
const INSPECTION_STEPS: u64 = 200_000_000;

/// The greedy choices have no best setting, so a small suite is made in several ways.
#[derive(Clone, Copy)]
struct Strategy {
    start: Start,
    order: Order,
    taste: Taste,
    seed: u64,
}

/// What the basis gets before its pairs are separated one by one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    /// Each state its harmonised identifier.
    Harmonised,
    /// Each state its tailored identifier.
    Planned,
    /// Each state its prefixes of the others' tailored identifiers.
    PlannedPrefixes,
    Nothing,
}

pub fn cheapest(job: &Job, plan: &Plan, extra: usize) -> Result<Option<Words>, Halt> {
    job.budget.stage("chaining tests");
    let choices = if is_thorough(job, plan) {
        alternatives(plan, job.budget)?
    } else {
        vec![Vec::new(); plan.shared.len()]
    };
    let mut best: Option<Folded> = None;
    optional(job.budget, u64::MAX, || {
        let available = job.budget.left();
        for (done, strategy) in (1..).zip(Strategy::all(extra)) {
            let suite = chain(job, plan, &choices, extra, strategy)?;
            if best.as_ref().is_none_or(|best| suite.cost < best.cost) {
                best = Some(suite);
            }
            if available - job.budget.left() > STRATEGY_STEPS * done / (done + 1) {
                break;
            }
        }
        Ok(())
    })?;
    Ok(best.map(Folded::finish).transpose()?)
}

impl Strategy {
    /// The most promising first.
    fn all(extra: usize) -> impl Iterator<Item = Strategy> {
        let mut orders = [Order::IdentifiersFirst, Order::Plain, Order::Overlapping];
        let mut starts =
            [Start::Planned, Start::PlannedPrefixes, Start::Nothing, Start::Harmonised];
        if extra == 0 {
            // Each transition takes a test or two, so one overlap and the basis itself count for much.
            orders.rotate_right(1);
            starts.rotate_right(1);
        }
        let tastes = [(0.3, 1), (0.3, 4), (0.0, 1), (0.8, 1), (0.0, 4)]
            .map(|(foresight, few_rivals)| Taste { foresight, few_rivals });
        // The counts are coprime, so this meets every combination, and changes all three at each step.
        let combinations = starts.len() * orders.len() * tastes.len();
        (0..SEEDS * combinations).map(move |number| Strategy {
            start: starts[number % starts.len()],
            order: orders[number % orders.len()],
            taste: tastes[number % tastes.len()],
            seed: (number / combinations) as u64,
        })
    }
}

fn chain<'a>(
    job: &'a Job,
    plan: &Plan,
    choices: &[Vec<Identifier>],
    extra: usize,
    strategy: Strategy,
) -> Result<Folded<'a>, Halt> {
    let mut suite = Folded::new(job.spec, job.reset_cost.into(), job.budget);
    job.keep.iter().try_for_each(|test| suite.keep(&test))?;
    let is_thorough = is_thorough(job, plan);
    let start = match (is_thorough, job.keep.is_empty()) {
        (false, _) => Start::Harmonised,
        (true, false) if basis_is_apart(&mut suite)? => Start::Nothing,
        _ => strategy.start,
    };
    let interior = if start == Start::PlannedPrefixes { plan.interior() } else { Vec::new() };
    for state in job.spec.machine.states() {
        let words = match start {
            Start::Harmonised => plan.shared[state].iter().map(Vec::as_slice).collect(),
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

    let choices = choices.iter().zip(&plan.shared).map(|(own, shared)| {
        own.iter().chain((start == Start::Harmonised).then_some(shared)).collect()
    });
    let mut chooser = Chooser::new(plan, choices, is_thorough, strategy.taste, extra);
    let mut schedule = Schedule::new(&suite, plan, strategy.order, strategy.seed, extra);
    let mut inspection = if job.keep.is_empty() { 0 } else { INSPECTION_STEPS };
    loop {
        if inspection > 0 {
            let before = job.budget.left();
            optional(job.budget, inspection, || merge_verified(&mut suite, extra))?;
            inspection = inspection.saturating_sub(before - job.budget.left());
        }
        let Some(transition) = schedule.next(&mut suite) else { return Ok(suite) };
        chooser.look_around(&suite)?;
        verify(&mut suite, &mut chooser, transition, extra)?;
        suite.merge(transition);
    }
}

/// Looking at every rival of every word takes too long in a large machine. Harmonised identifiers
/// make it needless, unless there are tests to make use of.
fn is_thorough(job: &Job, plan: &Plan) -> bool {
    !plan.is_harmonised || !job.keep.is_empty()
}

fn basis_is_apart(suite: &mut Folded) -> Result<bool, Halt> {
    for high in suite.spec.machine.states() {
        if !suite.confused(high.0)?.is_clear() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Merges every transition that needs no further test.
fn merge_verified(suite: &mut Folded, extra: usize) -> Result<(), Halt> {
    let mut progress = true;
    while std::mem::take(&mut progress) {
        for transition in suite.open_transitions() {
            if is_verified(suite, transition, extra)? {
                suite.merge(transition);
                progress = true;
            }
        }
    }
    Ok(())
}
