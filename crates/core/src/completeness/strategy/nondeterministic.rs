//! The order of the methods for a specification that allows several answers.

use super::deterministic::{decide_without_sat, near_anchors};
use super::{
    Attempt, BRIEF, Decision, MODERATE, PERSISTENT, THOROUGH, all_transitions, complete,
    count_hidden_states, count_states, solve, solve_without_bound, try_chains, try_locally,
};
use crate::completeness::question::Alternatives;
use crate::completeness::refute::local;
use crate::completeness::sat::Graph;
use crate::completeness::{Argument, Cell, Findings, Origin, Question};
use crate::loose::{Apartness, Deterministic, Observable, Separability};
use crate::solve::Halt;
use crate::words::{NodeId, Words};
use crate::{Input, State, Word};

pub fn decide(
    question: &Question,
    Alternatives { observable, .. }: &Alternatives,
    cell: &Cell,
    findings: &mut Findings,
) -> Result<Decision, Halt> {
    let bound = cell.most_states(question.total.input_count());
    if let Some(decision) = before_sat(question, observable, cell, bound, findings)? {
        return Ok(decision);
    }
    let Some(bound) = bound else { return solve_without_bound(question, cell) };
    let separability = Separability::of(observable, question.budget)?;
    let anchors = match cell.only_near() {
        Some((access, extra)) => near_anchors(question, access, extra, bound)?,
        None => {
            let access = observable.access(question.budget)?.into_iter().flatten();
            let basis = pairwise_apart(question, &separability, access)?;
            if basis.len() > bound {
                return Ok(Decision::Complete(Argument::TooManyApart { words: basis.len() }));
            }
            Words::from_words(basis)?
        }
    };
    solve(question, cell, &Graph::of_traces(question, cell, &separability, &anchors, bound)?)
}

fn before_sat(
    question: &Question,
    observable: &Observable,
    cell: &Cell,
    bound: Option<usize>,
    findings: &mut Findings,
) -> Attempt {
    let Some(path) = local::untested_wrong_path(question)? else {
        return complete(Argument::Exhaustive);
    };
    let spare =
        cell.states.map_or(usize::MAX, |most| most.saturating_sub(observable.state_count()));
    return_if_decided!(try_locally(question, BRIEF, || local::from_path(
        question, cell, &path, spare
    )));
    if cell.conditions.is_empty() {
        let machine = local::detour(&question.total, &path, path.len());
        return Ok(Some(Decision::Escapes(machine, Origin::Local)));
    }
    return_if_decided!(as_deterministic(question, observable, cell, findings));
    for access in &cell.merging {
        let words = access.iter().take(observable.state_count() + 1).count();
        let search = || {
            let separability = Separability::of(observable, question.budget)?;
            Ok(pairwise_apart(question, &separability, access.iter().take(words))?.len() == words)
        };
        if words <= observable.state_count()
            && question.budget.attempt(question.allowance(PERSISTENT), search)? == Some(true)
        {
            return complete(Argument::Folding { folded: 0 });
        }
    }
    return_if_decided!(count_hidden_states(question, observable, cell));
    if let Some(bound) = bound.filter(|_| cell.only_near().is_none()) {
        return_if_decided!(count_states(question, observable, cell, bound));
    }
    let runs = if bound.is_some() { THOROUGH } else { MODERATE };
    try_chains(question, cell, &all_transitions(question), bound.unwrap_or(usize::MAX), runs)
}

/// Where only the answers vary, a deterministic table over classes of answers may stand in.
fn as_deterministic(
    question: &Question,
    observable: &Observable,
    cell: &Cell,
    findings: &mut Findings,
) -> Attempt {
    let budget = question.budget;
    let search = || {
        // A mutant with its answers replaced by their classes need not be a mutant.
        let table = observable.as_deterministic(budget)?.filter(|_| cell.mutations.is_empty());
        let Some(Deterministic { table, is_exact }) = table else { return Ok(None) };
        // An inexact table proves only that no faulty machine passes, which any rival can bear.
        let coarse = question.for_table(table, question.rival.filter(|_| is_exact))?;
        let mut seen = *findings;
        let decision = decide_without_sat(&coarse, cell, &mut seen)?;
        *findings = if is_exact { seen } else { *findings };
        match decision {
            Some(Decision::Escapes(machine, _)) if !question.escapes(cell, &machine)? => Ok(None),
            decision => Ok(decision),
        }
    };
    Ok(budget.attempt(question.allowance(4 * PERSISTENT), search)?.flatten())
}

/// Those of the words that are apart from all that were taken before, whatever the answers.
fn pairwise_apart(
    question: &Question,
    separability: &Separability,
    words: impl Iterator<Item = Word>,
) -> Result<Vec<Word>, Halt> {
    let mut apartness = Apartness::new(separability, question.whole_suite(), question.budget);
    let (mut taken, mut classes) = (Vec::new(), Vec::new());
    for word in words {
        question.budget.spend(8 * word.len())?;
        let Some(own) = classes_after(question, &word) else { continue };
        let mut is_apart = true;
        for (&a, &b) in own.iter().flat_map(|a| classes.iter().map(move |b| (a, b))) {
            is_apart = is_apart && apartness.holds(a, b)?;
        }
        if is_apart {
            classes.extend(own);
            taken.push(word);
        }
    }
    Ok(taken)
}

/// The word's node with each state that it may reach, if it is tested and no answers leave it undefined.
fn classes_after(question: &Question, word: &[Input]) -> Option<Vec<(NodeId, State)>> {
    let node = question.whole_suite().follow(word).filter(|&node| node != Words::EMPTY)?;
    let mut states = vec![Observable::INITIAL];
    for &input in word {
        let rows = states.iter().map(|&state| question.answers(state, input));
        if rows.clone().any(<[_]>::is_empty) {
            return None;
        }
        states = rows.flatten().map(|step| step.target).collect();
        states.sort_unstable();
        states.dedup();
    }
    Some(states.into_iter().map(|state| (node, state)).collect())
}
