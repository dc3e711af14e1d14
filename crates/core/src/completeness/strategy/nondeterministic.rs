//! The order of the methods for a specification that allows several answers.

use super::deterministic::{decide_without_sat, near_anchors};
use super::{
    Attempt, BRIEF, Decision, PERSISTENT, THOROUGH, complete, count_hidden_states, count_states,
    solve, solve_without_bound, try_locally,
};
use crate::completeness::refute::local;
use crate::completeness::sat::Graph;
use crate::completeness::witness::minimal;
use crate::completeness::{Argument, Cell, Findings, Origin, Question};
use crate::loose::{Apartness, Deterministic, Observable, Separability};
use crate::machine::{Mealy, Step};
use crate::solve::{Budget, Halt};
use crate::testing::{Class, ClassSet};
use crate::words::{Builder, Edge, NodeId, Words};
use crate::{Input, State, Word};

/// How many ways to pick one answer for each transition are searched for a witness.
const RESOLUTIONS: u64 = 8;

pub fn decide(
    question: &Question,
    observable: &Observable,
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
    for seed in 0..RESOLUTIONS {
        return_if_decided!(try_locally(question, THOROUGH, || against_resolution(
            question, cell, seed
        )));
    }
    Ok(None)
}

/// Picks one answer for each transition, and looks for a witness against that deterministic
/// machine. It passes the suite here too, and is usually still wrong. Seed 0 picks each first
/// answer, seed 1 each last, and the others at random.
fn against_resolution(question: &Question, cell: &Cell, seed: u64) -> Result<Option<Mealy>, Halt> {
    let (mut table, budget) = (question.specification.clone(), question.budget);
    let mut rng = fastrand::Rng::with_seed(seed);
    budget.spend(12 * table.state_count() * table.input_count())?;
    for (state, input, _) in question.specification.transitions().filter(|_| seed > 0) {
        let answers = question.answers(state, input);
        let picked = if seed == 1 { answers.last() } else { rng.choice(answers) };
        table.set(state, input, picked.copied().unwrap_or(Step::UNDEFINED));
    }
    let (table, state_outputs) = minimal(&table, question.initial_output());
    let tests = defined_part(&question.tests, &table, budget)?;
    let rival = question.rival.map(|rival| defined_part(rival, &table, budget)).transpose()?;
    let mut resolved = question.for_table(table, state_outputs, tests.into());
    resolved.set_rival(rival.as_ref())?;
    Ok(match decide_without_sat(&resolved, cell, &mut Findings::default())? {
        Some(Decision::Escapes(machine, _)) if question.escapes(cell, &machine)? => Some(machine),
        _ => None,
    })
}

/// The tests, each up to the first input that the table does not define.
fn defined_part(tests: &Words, table: &Mealy, budget: &Budget) -> Result<Words, Halt> {
    let arcs = |from: Class| {
        tests.edges(from.node).iter().filter_map(move |edge| {
            let state = table.after(from.state, &[edge.input])?;
            Some((edge.input, Class { node: edge.target, state }))
        })
    };
    let root = Class { node: tests.root(), state: table.initial };
    let (mut classes, mut seen, mut next) = (vec![root], ClassSet::default(), 0);
    while let Some(&class) = classes.get(next) {
        budget.spend(8 + 8 * tests.edges(class.node).len())?;
        for (_, child) in arcs(class) {
            classes.extend(seen.insert(child)?.then_some(child));
        }
        next += 1;
    }
    // A node comes after those that it leads to, so this order builds the children first.
    classes.sort_unstable();
    let (mut builder, mut parts) = (Builder::default(), Vec::<NodeId>::new());
    for &class in &classes {
        let part = |child| parts[classes.partition_point(|&other| other < child)];
        let edges = arcs(class).map(|(input, child)| Edge { input, target: part(child) });
        let is_end = class.node != Words::EMPTY && arcs(class).next().is_none();
        parts.push(builder.node(is_end, edges)?);
    }
    Ok(builder.finish(parts[classes.len() - 1]))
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
        let mut coarse =
            question.for_table(table, question.state_outputs.clone(), question.tests.clone());
        coarse.set_rival(question.rival.filter(|_| is_exact))?;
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
    let mut apartness = Apartness::new(separability, &question.tests, question.budget);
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
    let node = question.tests.follow(word).filter(|&node| node != Words::EMPTY)?;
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
