//! How far a suite gets: the largest bounds for which it is complete, and what keeps it there.

use std::sync::Arc;

use super::apartness::Observed;
use super::basis::Bases;
use super::convergence::Convergence;
use super::occurrences::Occurrences;
use super::tree::Folded;
use super::{Question, escape};
use crate::solve::{Budget, Halt};
use crate::theory::machine::{Cover, Machine};
use crate::theory::pair::{Domain, Family, Suite, Undecided, Verdict};
use crate::theory::words::WordSet;
use crate::theory::{Input, State};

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

    /// Gallops up from `start`, and then bisects. It stays below a bound that came out unknown.
    fn search(
        start: usize,
        mut holds: impl FnMut(usize) -> Result<Option<bool>, Undecided>,
    ) -> Result<Threshold, Undecided> {
        let mut found = Threshold::default();
        let (mut low, mut high) = (0, None);
        let mut bound = start;
        loop {
            match holds(bound)? {
                Some(true) => (found.proved, low) = (Some(bound), bound + 1),
                Some(false) => (found.refuted, high) = (Some(bound), Some(bound)),
                None => high = Some(bound),
            }
            bound = match high {
                Some(high) if low >= high => return Ok(found),
                // A suite that is not complete for the specification's own size mostly is just below.
                Some(high) if high == start => high - 1,
                Some(high) => low + (high - low) / 2,
                None if bound > usize::MAX / 4 => return Ok(found),
                None => bound + (bound - start).max(1),
            };
        }
    }
}

pub fn extent(suite: &Suite<Machine>, budget: &Budget) -> Result<Extent, Undecided> {
    let question = Question::new(suite, budget)?;
    let Question { declared, specification, .. } = &question;
    let holds = |domain: Domain<Machine>| -> Result<Option<bool>, Undecided> {
        // No one claim may use up what the others need.
        let verdict =
            budget.attempt(budget.left() / 4, || Ok(escape(&suite.under(domain), None, budget)))?;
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
    let (m, k) = match question.untested_word()? {
        None => (always, always),
        Some(_) => (
            Threshold::search(states, |bound| holds(Domain::Described(Family::States(bound))))?,
            Threshold::search(0, |extra| holds(Domain::k_a(cover.clone(), extra)))?,
        ),
    };

    let occurrences =
        Occurrences::new(Observed { graph: question.tests, specification: declared }, budget)?;
    let reachable = Cover::of(declared).order;
    let untaken = reachable.iter().flat_map(|&state| occurrences.untaken(state)).collect();
    let transitions = reachable.iter().map(|&state| declared.moves(state).count()).sum();
    let next =
        m.proved.map_or(Some(states), |proved| proved.checked_add(1)).map(|next| next.max(states));
    let unverified = match next {
        Some(bound) => budget
            .attempt(budget.left() / 2, || unverified(&question, bound - states))?
            .map(|list| (bound, list)),
        None => None,
    };
    Ok(Extent { states, m, k, transitions, untaken, unverified })
}

fn unverified(question: &Question, extra: usize) -> Result<Vec<(State, Input)>, Halt> {
    let Question { specification, budget, .. } = question;
    let (mut bases, mut folded) =
        (Bases::new(question.observed()), Folded::new(question.tests, specification, budget)?);
    let mut fewest: Vec<(State, Input)> =
        specification.transitions().map(|(state, input, _)| (state, input)).collect();
    while let Some(basis) = bases.next(budget)? {
        if basis.words.len() == specification.state_count() {
            let outcome = Convergence::on(&basis, &mut folded, specification, extra, budget)?;
            fewest = std::cmp::min_by_key(fewest, outcome.unverified, Vec::len);
        }
    }
    Ok(fewest
        .into_iter()
        .map(|(state, input)| (question.originals[state as usize], input))
        .collect())
}
