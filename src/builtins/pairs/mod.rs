//! Pairs: how they are made, and the built-ins that ask about them.

pub(super) mod adaptive;
pub(super) mod classes;
pub(super) mod criteria;
pub(super) mod described;
pub(super) mod functions;
pub(super) mod hierarchy;
pub(super) mod hypotheses;
pub(super) mod inclusion;
pub(super) mod judge;
pub(super) mod listing;
pub(super) mod measures;
pub(super) mod membership;
pub mod programs;
pub(super) mod selection;
mod trees;

use std::sync::Arc;

pub use classes::CLASSES;
pub use criteria::admit_criterion;
pub use listing::settle;
pub use selection::cost;

use crate::formats::matrix::KillMatrix;
use crate::narrate::{machines, pairs, systems};
use crate::source::Code;
use crate::theory::Symbol;
use crate::theory::pair::{self, Misfit, Undecided};
use crate::theory::words::WordSet;
use crate::value::{Domain, Fault, Function, MachineSuite, Outcome, Pair, Set, Stop, Suite, Value};

/// The pair of these candidates and correct ones.
pub fn declare(name: Symbol, candidates: Domain, mut correct: Domain) -> Result<Pair, Stop> {
    if let Domain::Listed(members) = &correct
        && members.len() > 1
    {
        correct = Domain::Listed(Set::new(members.to_vec())?.members()?.collect());
    }
    let centre = match &correct {
        Domain::Described(crate::value::Family::Within(model, _)) => {
            Some(Value::Machine(model.clone()))
        }
        _ => None,
    };
    let example = centre
        .or_else(|| first_listed(&correct).or_else(|| first_listed(&candidates)).cloned())
        .ok_or_else(|| {
            Fault::new(Code::Inapplicable, "this pair names no behaviour, so it has no inputs")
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
    match domain {
        Domain::Listed(members) => members.first(),
        Domain::Described(_) | Domain::Satisfying(_) => None,
        Domain::Union(parts) | Domain::Intersection(parts) | Domain::Without(parts) => {
            parts.iter().find_map(first_listed)
        }
    }
}

pub fn of_matrix(name: Symbol, matrix: &Arc<KillMatrix>) -> Outcome {
    let programs = Function::of_matrix(matrix)?;
    let pair =
        declare(name, Domain::Listed(programs[1..].into()), Domain::Listed(programs[..1].into()))?;
    Ok(Value::Pair(Arc::new(pair)))
}

/// A pair, or the one that a machine stands for.
pub fn subject(value: Value) -> Result<Arc<Pair>, Stop> {
    match value {
        Value::Machine(model) => match model.machine.table() {
            Ok(_) => Ok(Arc::new(Pair::of_machine(&model))),
            Err(clash) => Err(machines::nondeterministic(&model, clash).into()),
        },
        other => Ok(super::call::unpack!(other, Pair)),
    }
}

/// The suite at an argument, which must be for one deterministic machine.
pub(super) fn for_machine(suite: &Suite, argument: usize) -> Result<MachineSuite, Stop> {
    let message = || {
        format!(
            "this needs a suite for one deterministic machine and its usual faults, which {} is not",
            suite.pair.name
        )
    };
    Ok(suite.for_machine().ok_or_else(|| Fault::new(Code::Inapplicable, message()).at(argument))?)
}

/// Makes a set of tests a suite for `pair`. An error in the tests is reported at `argument`.
pub fn tie_to(pair: &Arc<Pair>, tests: Set, argument: Option<usize>) -> Outcome {
    Ok(Value::Suite(Arc::new(suite_of(pair, tests, argument)?)))
}

pub(super) fn suite_of(
    pair: &Arc<Pair>,
    mut tests: Set,
    argument: Option<usize>,
) -> Result<Suite, Stop> {
    match &pair.example {
        Value::Machine(model) if pair.is_timed() => {
            let words = tests.as_words().expect("a machine's tests are words");
            tests = described::timed_tests(pair, model, &words, argument)?;
        }
        Value::Function(function) if function.admit_table().is_err() => {
            let admit = |test: Value| {
                programs::admit(function, &test).map_err(|fault| Fault { argument, ..fault })
            };
            tests.members()?.try_for_each(admit)?;
        }
        Value::Machine(model) => {
            let (words, inputs) =
                (tests.as_words().expect("a machine's tests are words"), model.machine.inputs());
            // Only a deterministic specification confines the tests to the words that it defines.
            let numbered = match pair::Suite::for_machine(&model.machine, &words) {
                Err(Undecided::Misfit(Misfit::Nondeterministic(_))) => {
                    words.over(inputs).map_err(Undecided::from)
                }
                Err(Undecided::Misfit(Misfit::Undefined(_))) if pair.specification().is_none() => {
                    words.over(inputs).map_err(Undecided::from)
                }
                checked => checked.map(|suite| suite.tests),
            };
            let words = numbered.map_err(|why| machines::undecided(why, model, argument))?;
            tests = Set::Words(WordSet { alphabet: inputs.clone(), words });
        }
        Value::Function(function) => {
            for test in tests.members()? {
                if function.inputs.position(&test)?.is_none() {
                    return Err(Fault {
                        argument,
                        ..pairs::foreign(&test, &pair.name, &function.inputs)
                    }
                    .into());
                }
            }
        }
        Value::System(_) => return Err(systems::no_suites().into()),
        other => unreachable!("{other:?} is no behaviour"),
    }
    Ok(Suite { pair: pair.clone(), tests })
}
