//! Which generator serves a specification, and what it can promise.
//!
//! One that is deterministic but for its answers, and whose states can all be told apart, is a
//! [`Table`] and gets the [`smallest`](super::smallest) suite. Any other needs
//! [state counting](super::state_counting), whose price grows with each state that it cannot count.

use num_traits::ToPrimitive;

use super::smallest::{at_any_price, cheaper};
use super::{Obstacle, Promise, Request, Table, state_counting};
use crate::loose::{Observable, Separability, Traversal};
use crate::solve::{Budget, Halt};
use crate::words::Words;
use crate::{Error, Input, State};

/// A suite with more ways than this could never be run, and is refused if looseness is to blame.
const MOST_WAYS: f64 = 1e18;
/// The steps for a suite that is only tried in case it is cheaper.
const RIVAL_STEPS: u64 = 100_000_000;

pub struct Made {
    pub tests: Words,
    /// The bound on the states that it is complete for, if that had to stand in for `extra`.
    pub states: Option<usize>,
    /// What made it dearer than the suite of a total, deterministic machine.
    pub looseness: Vec<Looseness>,
}

impl From<Words> for Made {
    fn from(tests: Words) -> Made {
        Made { tests, states: None, looseness: Vec::new() }
    }
}

/// Each of these lets an implementation hide one more state, and so makes the tests an input longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Looseness {
    /// Nothing is required from this state on, so an implementation need not have it.
    Terminal(State),
    /// A conforming implementation may never enter this state.
    Avoidable(State),
    /// One state of an implementation can serve for both.
    Inseparable(State, State),
    /// No test may look behind this missing transition. That matters only near a set of words.
    Undefined(State, Input),
}

/// The cheapest suite that tspec can make for any specification.
pub fn suite_for(
    specification: &Observable,
    request: &Request,
    budget: &Budget,
) -> Result<Made, Error<Obstacle>> {
    let Some(table) = Table::of(specification, budget)? else {
        return by_counting(specification, request, budget);
    };
    let gap = table.first_gap().map(|(state, input)| Looseness::Undefined(state, input));
    let is_moore = specification.shown(Observable::INITIAL).is_some();
    // Moore machines are mostly diagrams, with far too many gaps to go an input deeper for each.
    let tests = match request.promise {
        Promise::Extra(1..) if is_moore && gap.is_some() => Err(Obstacle::Undefined.into()),
        _ => table.complete_suite(request, budget),
    };
    match (tests, request.promise) {
        (Ok(tests), Promise::States(_)) => {
            // The table's methods do not know that a probe is free.
            let counted = || by_counting(specification, request, budget).map(|made| made.tests);
            let counted = match is_moore {
                true => Error::attempt(budget, RIVAL_STEPS.min(budget.left() / 2), counted)?,
                false => None,
            };
            Ok(cheaper(tests, counted, request.reset_cost).into())
        }
        (Ok(tests), _) => Ok(Made { tests, states: None, looseness: Vec::from_iter(gap) }),
        (Err(Error::Misfit(Obstacle::Undefined)), Promise::Extra(extra)) => {
            let states = specification.state_count().saturating_add(extra);
            let request = Request { promise: Promise::States(states), ..*request };
            Ok(Made { states: Some(states), ..suite_for(specification, &request, budget)? })
        }
        (Err(Error::Misfit(Obstacle::Undefined)), _) => {
            Err(Obstacle::Huge(Vec::from_iter(gap)).into())
        }
        (Err(Error::Misfit(_)), _) => by_counting(specification, request, budget),
        (Err(halt), _) => Err(halt),
    }
}

fn by_counting(
    specification: &Observable,
    request: &Request,
    budget: &Budget,
) -> Result<Made, Error<Obstacle>> {
    budget.stage("counting states");
    let apart = Separability::of(specification, budget)?;
    let bound = match request.promise {
        Promise::States(most) => most,
        Promise::Extra(extra) => specification.state_count().saturating_add(extra),
        // Each state of such a machine is reached by one of these words.
        Promise::Near(access, extra) => {
            let words = access.concat(&Words::all(specification.input_count(), 0, extra)?)?;
            words.count().to_usize().unwrap_or(usize::MAX)
        }
    };
    let traversal = match Traversal::new(&apart, bound, budget) {
        Err(Halt::TooLarge(limit)) => {
            let looseness = looseness(&apart, &Traversal::countable(&apart, budget)?);
            return Err(if looseness.is_empty() {
                limit.into()
            } else {
                Obstacle::Huge(looseness).into()
            });
        }
        traversal => traversal?,
    };
    let looseness = looseness(&apart, &traversal.counted);
    if traversal.least_tests() > MOST_WAYS && !looseness.is_empty() {
        return Err(Obstacle::Huge(looseness).into());
    }
    // With the same identifier after all words of a state, the suite is then k-A-complete as well.
    let is_extra = matches!(request.promise, Promise::Extra(_));
    let keeps_extra = is_extra
        && looseness.is_empty()
        && specification.is_total()
        && specification.access(budget)?.iter().all(Option::is_some);
    let tests = at_any_price(request, budget, |request| {
        Ok(state_counting::suite(&apart, &traversal, request, keeps_extra, budget)?)
    })?;
    Ok(Made { tests, states: (is_extra && !keeps_extra).then_some(bound), looseness })
}

/// Why each state that is not `counted` is not.
fn looseness(apart: &Separability, counted: &[State]) -> Vec<Looseness> {
    let is_unconstrained = apart.specification.unconstrained();
    let others = apart.specification.states().filter(|state| counted.binary_search(state).is_err());
    let reason = |state| match counted.iter().find(|&&other| !apart.apart(state, other)) {
        None => Looseness::Avoidable(state),
        Some(_) if is_unconstrained[state] => Looseness::Terminal(state),
        Some(&other) => Looseness::Inseparable(other, state),
    };
    others.map(reason).collect()
}
