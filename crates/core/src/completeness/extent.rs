//! How far a suite gets: the largest bounds for which it is complete, and what keeps it there.

use super::coverage::{Coverage, coverage};
use super::prove::basis::{Bases, Basis};
use super::prove::convergence::Convergence;
use super::refute::local::untested_wrong_path;
use super::strategy::MODERATE;
use super::{Question, any_escape};
use crate::machine::Cover;
use crate::pair::{Domain, Family, Suite, Verdict};
use crate::solve::{Budget, Halt};
use crate::testing::TestingTree;
use crate::words::{WordSet, Words};
use crate::{Error, Input, State};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The size of the minimal specification.
    pub states: usize,
    /// The bounds m for which the suite is m-complete.
    pub m: Threshold,
    /// The k for which it is k-A-complete, where A is the specification's state cover.
    pub k: Threshold,
    /// The reachable transitions of the declared specification.
    pub transitions: usize,
    pub untaken: Vec<(State, Input)>,
    /// The declared states that no word reaches. Nothing here counts their transitions.
    pub unreachable: Vec<State>,
    /// For the least bound from `states` on that is not proved, the transitions of the minimal
    /// specification, in declared states, that are not known to lead where they should. A
    /// nondeterministic specification has no such list.
    pub unverified: Option<(usize, Vec<(State, Input)>)>,
}

/// Where a claim that gets harder with its bound stops being true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Threshold {
    /// The greatest bound that is proved; `usize::MAX` if all are.
    pub proved: Option<usize>,
    /// The least bound that is refuted.
    pub refuted: Option<usize>,
}

impl Threshold {
    pub fn is_exact(self) -> bool {
        self.proved == Some(usize::MAX)
            || self.refuted == Some(self.proved.map_or(0, |proved| proved + 1))
    }

    /// Asks at `start`, and then gallops up from the least open bound, since a low bound is the
    /// easier question. All below `low` are known to hold. It stays below one that came out unknown.
    fn search(
        start: usize,
        mut low: usize,
        mut holds: impl FnMut(usize) -> Result<Option<bool>, Error>,
    ) -> Result<Threshold, Error> {
        let (mut refuted, mut high) = (None, usize::MAX / 4);
        let (mut bound, mut stride) = (start.max(low), 0);
        while low < high {
            match holds(bound)? {
                Some(true) => {
                    (low, stride) =
                        (bound + 1, (2 * stride + usize::from(bound != start)).min(high))
                }
                Some(false) => (refuted, high) = (Some(bound), bound),
                None => (high, stride) = (bound, 0),
            }
            bound = low + stride.min(high.saturating_sub(low) / 2);
        }
        Ok(Threshold { proved: low.checked_sub(1), refuted })
    }
}

pub fn extent(suite: &Suite, budget: &Budget) -> Result<Extent, Error> {
    let question = Question::new(suite, budget)?;
    let Question { subject, specification, alternatives, .. } = &question;
    let holds = |domain: Domain| -> Result<Option<bool>, Error> {
        // No one claim may use up what the others need.
        let verdict = budget
            .attempt(budget.left() / 4, || Ok(any_escape(&suite.under(domain), None, budget)))?;
        Ok(match verdict.transpose()? {
            Some(Verdict::Proved(_)) => Some(true),
            Some(Verdict::Refuted(_)) => Some(false),
            _ => budget.spend(1).map(|()| None)?,
        })
    };
    let (states, always) =
        (specification.state_count(), Threshold { proved: Some(usize::MAX), refuted: None });
    let cover = match alternatives {
        None => Cover::of(specification).words()?,
        Some(observable) => Words::from_words(observable.access(budget)?.into_iter().flatten())?,
    };
    let cover = WordSet::new(subject.inputs().clone(), cover);
    let bases = if alternatives.is_none() { bases(&question)? } else { Vec::new() };
    // A machine with fewer states than a basis has words cannot pass.
    let apart = bases.iter().map(|basis| basis.size).max().unwrap_or(0);
    let sees_start = subject.initial_output().is_none() || !suite.tests.is_empty();
    let (m, k) = match sees_start && untested_wrong_path(&question)?.is_none() {
        true => (always, always),
        false => (
            Threshold::search(states, apart, |m| holds(Domain::Described(Family::States(m))))?,
            Threshold::search(0, 0, |k| holds(Domain::k_a(cover.clone(), k)))?,
        ),
    };

    let Coverage { transitions, untaken, .. } = coverage(subject, &suite.tests, budget)?;
    let reached = subject.cover();
    let unreachable = subject.states().numbers().filter(|&state| !reached.reaches(state)).collect();
    let next =
        m.proved.map_or(Some(states), |proved| proved.checked_add(1)).map(|next| next.max(states));
    let unverified = match next.filter(|_| alternatives.is_none()) {
        Some(bound) => budget
            .attempt(budget.left() / 2, || unverified(&question, &bases, bound))?
            .map(|list| (bound, list)),
        None => None,
    };
    Ok(Extent { states, m, k, transitions, untaken, unreachable, unverified })
}

/// The bases that a moderate search finds, and a brief one once it has a word for each state.
fn bases(question: &Question) -> Result<Vec<Basis>, Halt> {
    let (mut search, mut found) = (Bases::new(question.expected()), Vec::<Basis>::new());
    let budget = question.budget;
    let mut steps = budget.left() / 4;
    loop {
        let before = budget.left();
        let Some(Some(basis)) = budget.attempt(steps, || search.next(budget))? else {
            return Ok(found);
        };
        steps -= before - budget.left();
        if basis.is_full {
            steps = steps.min(question.allowance(MODERATE));
        }
        found.push(basis);
    }
}

fn unverified(
    question: &Question,
    bases: &[Basis],
    bound: usize,
) -> Result<Vec<(State, Input)>, Halt> {
    let Question { specification, budget, .. } = question;
    let mut tree = TestingTree::unfold(&question.tests, specification, budget)?;
    let mut fewest: Vec<(State, Input)> =
        specification.transitions().map(|(state, input, _)| (state, input)).collect();
    for basis in bases.iter().filter(|basis| basis.is_full) {
        let outcome = Convergence::on(basis, &mut tree, question, bound - basis.size)?;
        fewest = std::cmp::min_by_key(fewest, outcome.unverified, Vec::len);
    }
    Ok(fewest.into_iter().map(|(state, input)| (question.originals[state], input)).collect())
}
