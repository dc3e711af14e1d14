//! How far a suite gets: the largest bounds for which it is complete, and what keeps it there.

use std::sync::Arc;

use super::apartness::Observed;
use super::basis::{Bases, Basis};
use super::convergence::Convergence;
use super::occurrences::coverage;
use super::tree::Folded;
use super::{Question, any_escape};
use crate::pair::{Domain, Family, Suite, Undecided, Verdict};
use crate::solve::{Budget, Halt};
use crate::words::WordSet;
use crate::{Input, State};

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
    /// For the least bound from `states` on that is not proved, the transitions of the minimal
    /// specification, in declared states, that are not known to lead where they should.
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
        mut holds: impl FnMut(usize) -> Result<Option<bool>, Undecided>,
    ) -> Result<Threshold, Undecided> {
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

pub fn extent(suite: &Suite, budget: &Budget) -> Result<Extent, Undecided> {
    let question = Question::new(suite, budget)?;
    let Question { declared, specification, .. } = &question;
    let holds = |domain: Domain| -> Result<Option<bool>, Undecided> {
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
    let cover = WordSet {
        alphabet: question.subject.inputs().clone(),
        words: Arc::new(declared.state_cover()?),
    };
    let bases = bases(&question)?;
    // A machine with fewer states than a basis has words cannot pass.
    let apart = bases.iter().map(|basis| basis.size).max().unwrap_or(0);
    let (m, k) = match question.untested_word()? {
        None => (always, always),
        Some(_) => (
            Threshold::search(states, apart, |m| holds(Domain::Described(Family::States(m))))?,
            Threshold::search(0, 0, |k| holds(Domain::k_a(cover.clone(), k)))?,
        ),
    };

    let (transitions, untaken) =
        coverage(Observed { graph: question.tests, specification: declared }, budget)?;
    let next =
        m.proved.map_or(Some(states), |proved| proved.checked_add(1)).map(|next| next.max(states));
    let unverified = match next {
        Some(bound) => budget
            .attempt(budget.left() / 2, || unverified(&question, &bases, bound - states))?
            .map(|list| (bound, list)),
        None => None,
    };
    Ok(Extent { states, m, k, transitions, untaken, unverified })
}

/// The bases that a moderate search finds, and a brief one once it has a word for each state.
fn bases(question: &Question) -> Result<Vec<Basis>, Halt> {
    let (mut search, mut found) = (Bases::new(question.observed()), Vec::<Basis>::new());
    let Question { specification, budget, .. } = question;
    let mut steps = budget.left() / 4;
    loop {
        let before = budget.left();
        let Some(Some(basis)) = budget.attempt(steps, || search.next(budget))? else {
            return Ok(found);
        };
        steps -= before - budget.left();
        if basis.size == specification.state_count() {
            steps = steps.min(question.allowance(50));
        }
        found.push(basis);
    }
}

fn unverified(
    question: &Question,
    bases: &[Basis],
    extra: usize,
) -> Result<Vec<(State, Input)>, Halt> {
    let Question { specification, budget, .. } = question;
    let mut folded = Folded::new(question.tests, specification, budget)?;
    let mut fewest: Vec<(State, Input)> =
        specification.transitions().map(|(state, input, _)| (state, input)).collect();
    for basis in bases.iter().filter(|basis| basis.size == specification.state_count()) {
        let outcome = Convergence::on(basis, &mut folded, specification, extra, budget)?;
        fewest = std::cmp::min_by_key(fewest, outcome.unverified, Vec::len);
    }
    Ok(fewest.into_iter().map(|(state, input)| (question.originals[state], input)).collect())
}
