//! Pairs of computable functions on the whole numbers from 0 on. Whether two are equal cannot be decided,
//! so the classes come from theorems, and a difference from trying inputs in turn.

use std::sync::Arc;

use tspec_core::classes::{Fact, Problem, facts_of_union};
use tspec_core::completeness;
use tspec_core::pair::Conjunction;
use tspec_core::solve::Budget;

use super::open;
use super::suite::admit_natural;
use crate::narrate::{pairs, refusals};
use crate::value::evidence::{Argument, Caveat, Decision, Ground, Open, Program, Witness};
use crate::value::{
    Definition, Domain, Family, Function, MEMBERS, Number, Outcome, Pair, Set, Space, Stop, Value,
    unpack,
};

/// Two functions are compared on the inputs below this one.
const INPUTS_TRIED: usize = 100_000;

/// A pair with one such function as its specification.
pub struct Programs {
    specification: Arc<Function>,
    /// One for each conjunction of the candidates that may have members.
    parts: Vec<Extent>,
}

/// What is known of the functions in a conjunction.
struct Extent {
    /// They are among these.
    listed: Option<Vec<Arc<Function>>>,
    /// Each is right on at most so many inputs.
    agreeing: Option<usize>,
    /// These are left out.
    excluded: Vec<Arc<Function>>,
    /// Whether every other function that the fields above allow is a member.
    is_exact: bool,
}

/// The one output for an input.
pub fn answer(function: &Function, input: &Value, budget: &Budget) -> Outcome {
    let Definition::Computed(rule) = &function.definition else {
        unreachable!("it is a function on Nat")
    };
    admit_natural(function, input)?;
    let output = rule.0(input.clone(), budget)
        .map_err(|why| pairs::failed(why, &format!("`{}`", function.name), input))?;
    match function.outputs.position(&output)? {
        Some(_) => Ok(output),
        None => Err(refusals::not_an_output(function, input, &output).into()),
    }
}

fn naturals() -> impl Iterator<Item = Value> {
    (0usize..).map(|input| Number::from(input).into())
}

/// The first of the inputs to which the two give different answers.
fn difference(
    functions: [&Function; 2],
    inputs: impl Iterator<Item = Value>,
    budget: &Budget,
) -> Result<Option<Value>, Stop> {
    for input in inputs {
        if answer(functions[0], &input, budget)? != answer(functions[1], &input, budget)? {
            return Ok(Some(input));
        }
    }
    Ok(None)
}

impl Extent {
    /// Nothing if the conjunction has no faulty member.
    fn of(
        conjunction: &Conjunction<Value, Family>,
        specification: &Arc<Function>,
    ) -> Result<Option<Extent>, Stop> {
        let functions = |values: &[Value]| {
            let on_nat = |value: &Value| match unpack!(value, Function).clone() {
                function if function.inputs == Space::Naturals => Ok(function),
                function => Err(Stop::from(refusals::not_on_nat(&function, specification))),
            };
            values.iter().map(on_nat).collect::<Result<Vec<_>, _>>()
        };
        let agreeing =
            |family: &Family| if let Family::Agreeing(most) = family { Some(*most) } else { None };
        let most = conjunction.families_inside().filter_map(agreeing).min();
        let fewest = conjunction.families_outside().filter_map(agreeing).max();
        let excluded = functions(&Vec::from_iter(
            conjunction.outside.iter().flat_map(|atom| atom.named()).cloned(),
        ))?;
        let mut listed = conjunction.list().map(functions).transpose()?;
        listed
            .iter_mut()
            .for_each(|all| all.retain(|one| one != specification && !excluded.contains(one)));
        let is_empty = conjunction.families_outside().any(|family| *family == Family::Functions)
            || most.zip(fewest).is_some_and(|(most, fewest)| most <= fewest)
            || listed.as_ref().is_some_and(Vec::is_empty);

        let lists = conjunction.inside.iter().filter(|atom| !atom.named().is_empty()).count();
        let is_plain = |atom: &Domain| {
            matches!(
                atom,
                Domain::Listed(_) | Domain::Described(Family::Functions | Family::Agreeing(_))
            )
        };
        let is_exact = conjunction.atoms().all(is_plain)
            && match (&listed, most) {
                (Some(_), _) => lists == 1 && most.is_none() && fewest.is_none(),
                (None, Some(_)) => conjunction.outside.is_empty(),
                (None, None) => true,
            };
        Ok((!is_empty).then_some(Extent { listed, agreeing: most, excluded, is_exact }))
    }
}

impl Programs {
    pub fn of(pair: &Pair) -> Result<Option<Programs>, Stop> {
        let Some(Value::Function(specification)) = pair.specification() else { return Ok(None) };
        if specification.inputs != Space::Naturals || pair.confusing_relation().is_some() {
            return Ok(None);
        }
        let can_be_wrong =
            specification.outputs == Space::Naturals || specification.outputs.len() > 1;
        let mut parts = Vec::new();
        for conjunction in pair.narrowed().conjunctions().map_err(open)? {
            parts.extend(
                Extent::of(&conjunction, specification)?
                    .filter(|part| can_be_wrong || part.listed.is_some()),
            );
        }
        Ok(Some(Programs { specification: specification.clone(), parts }))
    }

    pub fn facts(&self) -> Vec<(Fact, Ground)> {
        use Fact::*;
        let of = |part: &Extent| {
            let theorem = |fact: Fact| {
                (fact, Ground::Programs(self.specification.name.clone(), part.agreeing))
            };
            let mut facts = vec![theorem(Countable), theorem(CountableSuite)];
            match (&part.listed, part.agreeing) {
                (_, Some(_)) => facts.push(theorem(FiniteSuite)),
                (Some(_), _) => facts.push((Finite, Ground::Listed)),
                (None, None) if part.is_exact => facts.extend([Escaping, Crowd].map(theorem)),
                (None, None) => {}
            }
            facts
        };
        match self.parts.is_empty() {
            true => [Countable, FiniteSuite].map(|fact| (fact, Ground::NoFault)).into(),
            false => facts_of_union(self.parts.iter().map(of).collect(), Ground::Parts),
        }
    }

    /// The reductions keep the bound and the tests.
    pub fn reduce(&self, goal: Problem) -> Option<Decision> {
        let most = self.parts.iter().try_fold(0, |most, part| Some(part.agreeing?.max(most)))?;
        Some(Decision::proved(Argument::ProgramChain(Problem::Programs.chain_to(goal)?, most)))
    }

    pub fn derive(&self, budget: &Budget) -> Result<Option<Set>, Stop> {
        let mut tests = Vec::new();
        for part in &self.parts {
            if let Some(most) = part.agreeing {
                MEMBERS.admit(most.saturating_add(1))?;
                tests.extend(naturals().take(most + 1));
                continue;
            }
            let Some(listed) = &part.listed else { return Ok(None) };
            for function in listed {
                let Some(input) = difference(
                    [&self.specification, function],
                    naturals().take(INPUTS_TRIED),
                    budget,
                )?
                else {
                    return Ok(None);
                };
                tests.push(input);
            }
        }
        Ok(Some(Set::new(tests)?))
    }

    pub fn escape(
        &self,
        tests: &Set,
        rival: Option<&Set>,
        budget: &Budget,
    ) -> Result<Decision, Stop> {
        let tests = Vec::from_iter(tests.members()?);
        tests.iter().try_for_each(|test| answer(&self.specification, test, budget).map(drop))?;
        let given = Set::new(tests.clone())?;
        let rival = rival
            .map(|rival| {
                Ok::<_, Stop>(Vec::from_iter(
                    rival.members()?.filter(|test| given.contains(test) == Ok(false)),
                ))
            })
            .transpose()?;
        if self.parts.is_empty() {
            let caveat = Caveat::Candidates(completeness::Caveat::NoFaultyCandidate);
            return Ok(Decision::Proved(Argument::Parts(Vec::new()), vec![caveat]));
        }
        let (mut arguments, mut open) = (Vec::new(), None);
        for part in &self.parts {
            let decision = match (part.agreeing, &part.listed) {
                (Some(most), _) if tests.len() > most => {
                    Decision::proved(Argument::Counting { tests: tests.len(), most })
                }
                _ if rival.as_ref().is_some_and(Vec::is_empty) => {
                    Decision::proved(Argument::HoldsRival)
                }
                (_, Some(listed)) => {
                    self.among_listed(part, listed, &tests, rival.as_deref(), budget)?
                }
                (_, None) => self.among_all(part, &given, rival.as_deref(), budget)?,
            };
            match decision {
                Decision::Proved(argument, _) => arguments.push((None, argument)),
                Decision::Unknown(_) => open = Some(decision),
                Decision::Refuted(_) => return Ok(decision),
            }
        }
        Ok(open.unwrap_or(Decision::proved(Argument::Parts(arguments))))
    }

    fn among_listed(
        &self,
        part: &Extent,
        listed: &[Arc<Function>],
        tests: &[Value],
        rival: Option<&[Value]>,
        budget: &Budget,
    ) -> Result<Decision, Stop> {
        let (right, mut open) = (&*self.specification, None);
        for function in listed {
            if difference([right, function], tests.iter().cloned(), budget)?.is_some() {
                continue;
            }
            let first = |other: &Function| {
                difference([other, function], naturals().take(INPUTS_TRIED), budget)
            };
            let input = match rival {
                Some(rival) => difference([right, function], rival.iter().cloned(), budget)?,
                None => first(right)?,
            };
            let Some(input) = input else {
                open = open.or(rival
                    .is_none()
                    .then(|| Open::NoDifference(function.name.clone(), INPUTS_TRIED)));
                continue;
            };
            let others =
                part.excluded.iter().map(|other| first(other)).collect::<Result<Vec<_>, _>>()?;
            if !part.is_exact || others.contains(&None) {
                open = Some(Open::Programs);
                continue;
            }
            let wrong = answer(function, &input, budget)?;
            return self.witness(Some(function), None, tests.len(), (input, wrong), budget);
        }
        Ok(open.map_or(Decision::proved(Argument::Programs(listed.len())), Decision::Unknown))
    }

    /// Makes up a function that is wrong on an untested input.
    fn among_all(
        &self,
        part: &Extent,
        tests: &Set,
        rival: Option<&[Value]>,
        budget: &Budget,
    ) -> Result<Decision, Stop> {
        // Each excluded function can be the one that is made up for only one of these.
        let untested = naturals()
            .filter(|input| tests.contains(input) == Ok(false))
            .take(part.excluded.len() + 1);
        let inputs = rival.map_or_else(|| untested.collect(), <[Value]>::to_vec);
        let right = &*self.specification;
        for input in inputs.iter().filter(|_| part.is_exact) {
            let expected = answer(right, input, budget)?;
            let wrong = (0..2)
                .map(|output| right.outputs.member(output))
                .find(|output| *output != expected);
            let wrong = wrong.expect("there are two outputs");
            let mut is_new = true;
            for other in &part.excluded {
                let elsewhere = inputs.iter().filter(|own| *own != input).cloned();
                is_new &= answer(other, input, budget)? != wrong
                    || difference([right, other], elsewhere, budget)?.is_some();
            }
            if is_new {
                let count = tests.members()?.count();
                return self.witness(None, part.agreeing, count, (input.clone(), wrong), budget);
            }
        }
        Ok(Decision::Unknown(Open::Programs))
    }

    fn witness(
        &self,
        listed: Option<&Function>,
        agreeing: Option<usize>,
        tests: usize,
        (input, wrong): (Value, Value),
        budget: &Budget,
    ) -> Result<Decision, Stop> {
        let (specification, name) =
            (self.specification.clone(), listed.map(|function| function.name.clone()));
        let answers = [answer(&specification, &input, budget)?, wrong];
        Ok(Decision::Refuted(Witness::Program(Box::new(Program {
            specification,
            name,
            agreeing,
            tests,
            input,
            answers,
        }))))
    }
}
