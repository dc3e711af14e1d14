//! The cheapest complete suites that tspec can make.
//!
//! A [`Plan`] chooses identifiers by what they cost the whole suite. Put after the words of a
//! [`Skeleton`] they meet the separation condition; for a bound on the states, `chained` also
//! strings them together over convergent words.

mod chained;
mod chooser;
mod draft;
mod harmonised;
mod layers;
mod ledger;
mod plan;
mod schedule;
mod search;
mod skeleton;
mod tailor;

use self::draft::Draft;
use self::plan::Plan;
use self::skeleton::Skeleton;
use super::separators::Specification;
use super::{Method, Obstacle, generate, with_outputs_in_order};
use crate::solve::{Budget, Halt, Limit};
use crate::theory::machine::{Cover, Mealy};
use crate::theory::words::{Operation, Words};

/// Chaining works on the unfolded suite, so it takes time and memory for each test and prefix.
/// Unless those are linear in the size of the machine, there may be at most this many.
const MOST_TO_CHAIN: u64 = 3_000_000;
/// The published methods get so many steps each, and the slower ones only suites of so many prefixes.
const METHOD_STEPS: u64 = 2_000_000;
const MOST_PREFIXES_TO_COMPARE: u64 = 10_000;
/// A suite is deepened for a partial specification only while it has at most this many tests.
const MOST_DEEPENED_TESTS: u32 = 10_000_000;

pub struct Request<'a> {
    pub promise: Promise<'a>,
    /// Tests that stay, as they are or extended. The specification must define them.
    pub keep: &'a Words,
    /// What a reset costs, in inputs.
    pub reset_cost: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Promise<'a> {
    /// k-A-complete for this k and the breadth-first cover.
    Extra(usize),
    /// Complete under `near(A, k)`.
    Near(&'a Words, usize),
    /// m-complete.
    States(usize),
}

pub fn complete_suite(
    machine: &Mealy,
    request: &Request,
    budget: &Budget,
) -> Result<Words, Obstacle> {
    let machine = &with_outputs_in_order(machine);
    let spec = Specification::new(machine, budget)?;
    let job =
        Job { spec: &spec, keep: request.keep.maximal()?, reset_cost: request.reset_cost, budget };
    let cover = Cover::of(machine).words()?;
    match request.promise {
        Promise::Extra(extra) => {
            let suite = job.near(&job.after(&cover, extra)?, true)?;
            let methods = if machine.is_total() { Method::FIXED } else { &[] };
            Ok(job.or_published(suite, methods, extra)?)
        }
        Promise::Near(access, extra) => job.near(&job.after(access, extra)?, false),
        Promise::States(most) => {
            let extra = most.saturating_sub(machine.state_count());
            let suite = job.bounded(&job.after(&cover, extra)?, extra)?;
            Ok(job.or_published(suite, &Method::ALL, extra)?)
        }
    }
}

struct Job<'a> {
    spec: &'a Specification<'a>,
    /// Maximal words.
    keep: Words,
    reset_cost: u32,
    budget: &'a Budget<'a>,
}

impl Job<'_> {
    /// For machines whose every state some word of `interior` reaches.
    fn near(&self, interior: &Words, cover_apart: bool) -> Result<Words, Obstacle> {
        let skeleton = Skeleton::new(self, interior)?;
        let Some((state, input)) = skeleton.undefined else {
            let layers = skeleton.layers();
            let mut plan = Plan::harmonised(self.spec, &layers, self.budget)?;
            plan.improve(self.budget)?;
            return Ok(self.separated(&skeleton, &plan, cover_apart)?);
        };
        // Each undefined word may reach a state that no test finds there, and such states may
        // follow each other anywhere. So they count as extra states in the usual sense.
        let unseen = u8::try_from(interior.count() - skeleton.defined_words());
        let unseen = usize::from(unseen.map_err(|_| Obstacle::Undefined(state, input))?);
        let from_start = Words::all(self.spec.machine.input_count(), 0, unseen - 1)?;
        let suite = self
            .harmonised(&self.after(interior, unseen)?.combine(Operation::Union, &from_start)?)?;
        if suite.count() > MOST_DEEPENED_TESTS.into() {
            return Err(Obstacle::Undefined(state, input));
        }
        Ok(suite)
    }

    /// For machines with at most `extra` states more than the specification.
    fn bounded(&self, interior: &Words, extra: usize) -> Result<Words, Halt> {
        let skeleton = Skeleton::new(self, interior)?;
        let layers = skeleton.layers();
        let unchained = |plan: &Plan| match skeleton.undefined {
            None => self.separated(&skeleton, plan, true),
            Some(_) => self.harmonised(interior),
        };
        let mut plan = Plan::harmonised(self.spec, &layers, self.budget)?;
        let is_small = plan.is_small();
        if is_small {
            plan.improve(self.budget)?;
        }
        let mut suite = unchained(&plan)?;
        let before = suite.cost(self.reset_cost);
        let is_linear = extra == 0 && self.keep.is_empty();
        if is_linear || suite.count() + prefixes(&suite) <= MOST_TO_CHAIN.into() {
            suite = self.cheaper(suite, chained::cheapest(self, &plan, extra)?);
        }
        // Chaining cannot use a large plan's tailored identifiers, and they seldom save a tenth.
        if !is_small && suite.cost(self.reset_cost) * 10u8 > before * 9u8 {
            plan.improve(self.budget)?;
            suite = self.cheaper(suite, Some(unchained(&plan)?));
        }
        Ok(suite)
    }

    fn separated(
        &self,
        skeleton: &Skeleton,
        plan: &Plan,
        cover_apart: bool,
    ) -> Result<Words, Halt> {
        let cover_pairs = || cover_apart.then(|| skeleton.cover_pairs()).into_iter().flatten();
        let mut planned = Draft::new(skeleton, plan, &self.keep)?;
        planned.follow_plan()?;
        if !plan.is_harmonised {
            planned.separate(cover_pairs(), self.budget)?;
        }
        planned.separate(skeleton.start_pairs(), self.budget)?;
        let repaired = optional(self.budget, u64::MAX, || {
            if self.keep.is_empty() {
                return Ok(None);
            }
            let mut repaired = Draft::new(skeleton, plan, &self.keep)?;
            repaired.identify_bare_frontier()?;
            repaired.separate(skeleton.separation_pairs().chain(cover_pairs()), self.budget)?;
            Ok(Some(repaired.finish()?))
        })?;
        Ok(self.cheaper(planned.finish()?, repaired.flatten()))
    }

    /// A suite in which all interior and frontier words are pairwise apart.
    fn harmonised(&self, interior: &Words) -> Result<Words, Halt> {
        let skeleton = Skeleton::new(self, interior)?;
        let layers = skeleton.layers();
        let plan = Plan::harmonised(self.spec, &layers, self.budget)?;
        let mut draft = Draft::new(&skeleton, &plan, &self.keep)?;
        draft.follow_plan()?;
        Ok(draft.finish()?)
    }

    /// In a small suite, chance decides as much as skill, and the other methods are quick to try.
    fn or_published(&self, suite: Words, methods: &[Method], extra: usize) -> Result<Words, Halt> {
        let is_small = prefixes(&suite) <= MOST_PREFIXES_TO_COMPARE;
        let is_quick =
            |method: &&Method| is_small || [Method::Wp, Method::Hsi, Method::Spy].contains(method);
        methods.iter().filter(|_| self.keep.is_empty()).filter(is_quick).try_fold(
            suite,
            |best, &method| {
                let other = optional(self.budget, METHOD_STEPS, || {
                    match generate(self.spec.machine, method, extra, self.budget) {
                        Err(Obstacle::Halted(halt)) => Err(halt),
                        outcome => Ok(outcome.ok()),
                    }
                })?;
                Ok(self.cheaper(best, other.flatten()))
            },
        )
    }

    /// The words of `access`, each followed by at most `extra` inputs.
    fn after(&self, access: &Words, extra: usize) -> Result<Words, Limit> {
        access.concat(&Words::all(self.spec.machine.input_count(), 0, extra)?)
    }

    fn cheaper(&self, suite: Words, other: Option<Words>) -> Words {
        other
            .filter(|other| other.cost(self.reset_cost) <= suite.cost(self.reset_cost))
            .unwrap_or(suite)
    }
}

fn prefixes(suite: &Words) -> u64 {
    suite.tree_sizes()[suite.root() as usize]
}

/// Work that only makes a suite cheaper. It gets at most `steps`, and leaves half the budget.
fn optional<T>(
    budget: &Budget,
    steps: u64,
    work: impl FnOnce() -> Result<T, Halt>,
) -> Result<Option<T>, Halt> {
    budget.attempt(steps.min(budget.left() / 2), work)
}

/// Exact at powers of two and linear between them. Unlike the library's, it is the same everywhere.
#[inline]
fn log2(number: usize) -> f64 {
    let whole = number.max(1).ilog2();
    f64::from(whole) + number.max(1) as f64 / (1usize << whole) as f64 - 1.0
}
