//! Which candidates a domain holds.

use tspec_core::classes::Stuck;
use tspec_core::finite::{Partition, PartitionFlaw};
use tspec_core::machine::Machine;
use tspec_core::pair::{self, Behaviour, Misfit, Undecided};
use tspec_core::solve::Budget;

use super::numbering::renumbered;
use crate::narrate::{classes, machines, pairs, spell};
use crate::source::Code;
use crate::value::{
    Domain, EvalError, Family, Function, MachineDomain, Model, Set, Space, Stop, Unknown, Value,
};

/// For each candidate, whether the domain holds it. Some families are defined by the specification.
pub fn admitted(
    domain: &Domain,
    candidates: &[Value],
    specification: Option<&Value>,
    budget: &Budget,
) -> Result<Vec<bool>, Stop> {
    let has =
        |part: &Domain, candidates: &[Value]| admitted(part, candidates, specification, budget);
    // The second side is asked only about the candidates that the first leaves open.
    let refine = |[first, second]: &[Domain; 2], open: bool, wanted: bool| {
        let mut verdicts = has(first, candidates)?;
        let mut later = has(second, &chosen(candidates, &verdicts, open))?.into_iter();
        verdicts
            .iter_mut()
            .filter(|verdict| **verdict == open)
            .for_each(|verdict| *verdict = later.next() == Some(wanted));
        Ok(verdicts)
    };
    match domain {
        Domain::Listed(members) => {
            budget.spend(members.iter().chain(candidates).map(weight).sum())?;
            let members = Set::new(members.to_vec())?;
            candidates.iter().map(|candidate| members.contains(candidate)).collect()
        }
        Domain::Satisfying(predicate) => candidates
            .iter()
            .map(|candidate| {
                predicate.0(candidate, budget)
                    .map_err(|why| pairs::failed(why, "the hypothesis's predicate", candidate))
            })
            .collect(),
        Domain::Described(family) => {
            let partition = match (family, specification) {
                (Family::Uniform(parts), Some(Value::Function(right))) => {
                    Some((partition(parts, right)?, right))
                }
                _ => None,
            };
            let belongs = |candidate: &Value| {
                budget.spend(weight(candidate))?;
                Ok(match (family, candidate) {
                    (Family::Everything, _) => true,
                    (_, Value::Machine(model))
                        if model.machine.is_timed()
                            || matches!(family, Family::Formalism(_) | Family::Within(..)) =>
                    {
                        let right = machine_of(specification);
                        let holds = domain.of_formalisms().map_or(Ok(Some(false)), |all| {
                            all.holds(&model.machine, right, budget)
                        });
                        let reason = || {
                            format!(
                                "no rule tells whether {} behaves like one of the {}",
                                model.origin.name,
                                spell::brief(&domain.clone().into())
                            )
                        };
                        holds
                            .map_err(|why| match why {
                                Stuck::Undecided(why) => undecided(why, model, specification),
                                why => classes::stuck(why, model),
                            })?
                            .ok_or_else(|| Unknown { reason: reason(), ..Unknown::default() })?
                    }
                    (Family::Agreeing(most), Value::Function(function)) => {
                        function.admit_table()?;
                        let Some(Value::Function(right)) = specification else {
                            let error = EvalError::new(
                                Code::Misplaced,
                                "`agreeing` has no specification here",
                            );
                            return Err(error
                                .help("use it for a pair with one correct function")
                                .into());
                        };
                        let (own, right) = (
                            renumbered(function, right, &mut right.outputs.clone())?,
                            right.table(),
                        );
                        own.is_deterministic()
                            && own
                                .answers()
                                .zip(right.answers())
                                .filter(|(own, right)| right.contains(&own[0]))
                                .count()
                                <= *most
                    }
                    (Family::Machines(family), Value::Machine(model)) => {
                        let right = machine_of(specification);
                        // Beside a partial specification, a candidate may be partial too.
                        let may_be_partial =
                            right.is_some_and(|right| right.missing_transition().is_some());
                        (may_be_partial
                            && *family == pair::Family::All
                            && model.machine.table().is_ok())
                            || model
                                .machine
                                .belongs_to(family, right)
                                .map_err(|why| undecided(why, model, specification))?
                    }
                    (Family::AcceptanceTrees, Value::System(system)) => {
                        system.lts.internal_cycle().is_none()
                    }
                    (Family::Functions, Value::Function(function)) => {
                        function.table().is_deterministic()
                    }
                    (Family::Uniform(_), Value::Function(function)) => {
                        let (partition, right) = partition.as_ref().ok_or_else(|| {
                            EvalError::new(Code::Misplaced, "`uniform` has no specification here")
                                .help("use it for a pair with one correct function")
                        })?;
                        function.admit_table()?;
                        partition.admits(
                            &*renumbered(function, right, &mut right.outputs.clone())?,
                            &right.table(),
                        )
                    }
                    _ => false,
                })
            };
            candidates.iter().map(belongs).collect()
        }
        Domain::Union(parts) => refine(parts, false, true),
        Domain::Intersection(parts) => refine(parts, true, true),
        Domain::Without(parts) => refine(parts, true, false),
    }
}

fn machine_of(specification: Option<&Value>) -> Option<&Machine> {
    if let Value::Machine(model) = specification? { Some(&model.machine) } else { None }
}

/// A family may need a deterministic specification, and then the fault is not the candidate's.
fn undecided(why: Undecided, candidate: &Model, specification: Option<&Value>) -> Stop {
    let model = match (&why, specification) {
        (Undecided::Misfit(Misfit::Nondeterministic(clash)), Some(Value::Machine(right)))
            if right.machine.table().err() == Some(*clash) =>
        {
            right
        }
        _ => candidate,
    };
    machines::undecided(why, model, None)
}

/// The candidates whose verdict is the `wanted` one.
pub fn chosen(candidates: &[Value], verdicts: &[bool], wanted: bool) -> Vec<Value> {
    candidates
        .iter()
        .zip(verdicts)
        .filter(|entry| *entry.1 == wanted)
        .map(|entry| entry.0.clone())
        .collect()
}

/// What looking at the whole of a candidate costs, in steps of the budget.
pub fn weight(candidate: &Value) -> usize {
    match candidate {
        Value::Machine(model) => 20 + 8 * model.machine.transitions().len(),
        Value::System(system) => 20 + 8 * system.lts.transitions().len(),
        Value::Function(function) if function.matrix().is_none() => 20 + 2 * function.inputs.len(),
        _ => 20,
    }
}

/// The partitions whose uniform functions together are the domain, if it has that form.
pub fn partitions(
    domain: &Domain,
    specification: &Function,
) -> Result<Option<Vec<Partition>>, Stop> {
    const MOST: usize = 64;
    let both = |parts: &[Domain; 2]| {
        Ok::<_, Stop>(
            partitions(&parts[0], specification)?.zip(partitions(&parts[1], specification)?),
        )
    };
    let found = match domain {
        Domain::Described(Family::Functions) => {
            Some(vec![Partition::finest(specification.inputs.len())])
        }
        Domain::Described(Family::Uniform(parts)) => Some(vec![partition(parts, specification)?]),
        Domain::Union(parts) => both(parts)?.map(|(a, b)| [a, b].concat()),
        Domain::Intersection(parts) => both(parts)?
            .map(|(a, b)| a.iter().flat_map(|a| b.iter().map(|b| a.joined(b))).collect()),
        _ => None,
    };
    Ok(found.filter(|found: &Vec<Partition>| found.len() <= MOST))
}

fn partition(parts: &[Set], specification: &Function) -> Result<Partition, Stop> {
    let inputs = &specification.inputs;
    if *inputs == Space::Naturals {
        let message = "the parts of `uniform` must cover the inputs, but `Nat` has no end";
        return Err(EvalError::new(Code::OutOfRange, message).into());
    }
    let number = |input: Value| {
        inputs.position(&input)?.ok_or_else(|| {
            Stop::from(EvalError {
                symbol: None,
                ..pairs::foreign(&input, &specification.name, inputs)
            })
        })
    };
    let parts = parts
        .iter()
        .map(|part| part.members()?.map(number).collect())
        .collect::<Result<_, Stop>>()?;
    Partition::new(inputs.len(), parts).map_err(|flaw| match flaw {
        PartitionFlaw::Repeats(input) => pairs::overlap(&inputs.member(input)).into(),
        PartitionFlaw::Lacks(input) => {
            let message = format!(
                "the parts of `uniform` must cover the inputs, but none has {}",
                spell::brief(&inputs.member(input))
            );
            EvalError::new(Code::OutOfRange, message).into()
        }
    })
}
