//! Making pairs, and checking what is declared for them.

use std::sync::Arc;

use tspec_core::Symbol;
use tspec_core::solve::Budget;
use tspec_formats::matrix::KillMatrix;

use super::described::Described;
use super::listing::{Detail, list};
use super::members::has_family;
use super::numbering::assemble;
use super::{membership, suite_of};
use crate::source::Code;
use crate::value::{
    self, Domain, EvalError, Function, Obligations, Outcome, Pair, Set, Stop, Value,
};

/// The pair of these candidates and correct ones.
pub fn declare(name: Symbol, candidates: Domain, mut correct: Domain) -> Result<Pair, Stop> {
    if let Domain::Listed(members) = &correct
        && members.len() > 1
    {
        correct = Domain::Listed(Set::new(members.to_vec())?.members()?.collect());
    }
    let centre = match &correct {
        Domain::Conforming(specification, _) => Some(specification.clone()),
        _ => None,
    };
    let example = centre
        .or_else(|| first_listed(&correct).or_else(|| first_listed(&candidates)).cloned())
        .ok_or_else(|| {
            EvalError::new(Code::Inapplicable, "this pair names no behaviour, so it has no inputs")
                .help("list the correct candidates, as in `(fsms(states: 3), { M })`")
        })?;
    Ok(Pair {
        name,
        candidates,
        correct,
        assumed: Vec::new(),
        relation: None,
        example,
        whole: None,
    })
}

fn first_listed(domain: &Domain) -> Option<&Value> {
    domain.atoms().into_iter().find_map(|atom| atom.named().first())
}

pub fn of_matrix(name: Symbol, matrix: &Arc<KillMatrix>) -> Outcome {
    let programs = Function::of_matrix(matrix)?;
    let pair =
        declare(name, Domain::Listed(programs[1..].into()), Domain::Listed(programs[..1].into()))?;
    Ok(Value::Pair(Arc::new(pair)))
}

/// Lists a declared pair's candidates once, if they are listed, for all questions about it.
pub fn settle(mut pair: Pair, budget: &Budget) -> Result<Pair, Stop> {
    let Some(listing) = list(&pair, Detail::Listed, budget)? else {
        if pair.is_timed() {
            Described::of(&pair, budget)?;
        }
        // Parts that do not fit the inputs are a mistake in the declaration.
        if let Some(Value::Function(specification)) = pair.specification() {
            membership::partitions(&pair.narrowed(), specification)?;
        }
        return Ok(pair);
    };
    pair.candidates = if has_family(&pair.candidates) {
        pair.narrowed()
    } else {
        Domain::Listed(listing.faulty[..].into())
    };
    pair.correct = Domain::Listed(listing.correct[..].into());
    Ok(Pair { assumed: Vec::new(), whole: Some(listing), ..pair })
}

/// Refuses obligations that do not fit the pair's inputs.
pub fn admit_criterion(
    obligations: &Obligations,
    pair: &Arc<value::Pair>,
    budget: &Budget,
) -> Result<(), Stop> {
    match obligations {
        Obligations::Hits(sets) => {
            sets.iter().try_for_each(|set| suite_of(pair, set.clone(), None).map(drop))
        }
        Obligations::Kills(candidates) => {
            assemble(pair, Vec::new(), candidates.to_vec(), budget).map(drop)
        }
    }
}
