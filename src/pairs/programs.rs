//! Pairs of computable functions on the whole numbers from 0 on.

use std::sync::Arc;

use tspec_core::classes::{Fact, Problem};
use tspec_core::completeness::Caveat;
use tspec_core::solve::Budget;
use tspec_core::wording::counted;

use super::suite::admit_natural;
use super::{Judged, tie_to};
use crate::narrate::classes::Ground;
use crate::narrate::{Account, completeness, pairs, spell};
use crate::source::Code;
use crate::value::{
    Definition, Domain, EvalError, Family, Function, MEMBERS, Number, Outcome, Pair, Set, Space,
    Stop, Unknown, Value,
};

/// A pair of one such function, with what is known of the faulty candidates.
pub struct Programs<'p> {
    specification: &'p Function,
    /// Each is right on at most so many inputs.
    agreeing: Option<usize>,
    /// Whether every function within that bound is a candidate.
    is_whole: bool,
}

/// The one output for an input.
pub fn answer(function: &Function, input: &Value, budget: &Budget) -> Outcome {
    let Definition::Computed(rule) = &function.definition else {
        unreachable!("it is a function on Nat")
    };
    admit_natural(function, input)?;
    let output = rule.0(input.clone(), budget)
        .map_err(|why| pairs::failed(why, &format!("`{}`", function.name), input))?;
    if function.outputs.position(&output)?.is_none() {
        let message = format!(
            "`{}` answers {} with {}, which is not one of its outputs",
            function.name,
            spell::brief(input),
            spell::brief(&output)
        );
        return Err(EvalError::new(Code::OutOfRange, message).into());
    }
    Ok(output)
}

/// The bound on agreement that a domain keeps to, and whether it is all functions within it.
fn extent(domain: &Domain) -> (Option<usize>, bool) {
    match domain {
        Domain::Everything | Domain::Described(Family::Functions) => (None, true),
        Domain::Described(Family::Agreeing(most)) => (Some(*most), true),
        Domain::Without(parts) => (extent(&parts[0]).0, false),
        Domain::Union(parts) | Domain::Intersection(parts) => {
            let [(a, x), (b, y)] = [extent(&parts[0]), extent(&parts[1])];
            let bound = match domain {
                Domain::Union(_) => a.zip(b).map(|(a, b)| a.max(b)),
                _ => a.into_iter().chain(b).min(),
            };
            (bound, x && y)
        }
        _ => (None, false),
    }
}

impl<'p> Programs<'p> {
    pub fn of(pair: &'p Pair) -> Option<Programs<'p>> {
        let Value::Function(specification) = pair.specification()? else { return None };
        let (agreeing, is_whole) = extent(&pair.narrowed());
        let is_plain = pair.confusing_relation().is_none();
        (specification.inputs == Space::Naturals && is_plain).then_some(Programs {
            specification,
            agreeing,
            is_whole,
        })
    }

    fn can_be_wrong(&self) -> bool {
        self.specification.outputs == Space::Naturals || self.specification.outputs.len() > 1
    }

    pub fn grounds(&self) -> Vec<Ground> {
        let name = &self.specification.name;
        let mut grounds = vec![
            Ground::new(Fact::Countable, "each is computed by a finite program"),
            Ground::new(
                Fact::CountableSuite,
                "two deterministic functions that differ do so on some input",
            ),
        ];
        match self.agreeing {
            _ if !self.can_be_wrong() => {
                grounds.push(Ground::new(Fact::FiniteSuite, "there is only one output"))
            }
            Some(most) => grounds.push(Ground::new(
                Fact::FiniteSuite,
                format!(
                    "each faulty candidate is wrong on one of any {}",
                    counted(most + 1, "input")
                ),
            )),
            None if self.is_whole => grounds.extend([
                Ground::new(
                    Fact::Escaping,
                    format!(
                        "for each input, some program differs from {name} there and nowhere else"
                    ),
                ),
                Ground::new(Fact::Crowd, "infinitely many programs are wrong on the input 0"),
            ]),
            None => {}
        }
        grounds
    }

    /// The reductions keep the bound and the tests, and replace the specification.
    pub fn reduce(&self, goal: Problem) -> Option<Judged> {
        let (most, chain) = (self.agreeing?, Problem::Programs.chain_to(goal)?);
        let names: Vec<&str> =
            [Problem::Programs].iter().chain(&chain).map(|problem| problem.name()).collect();
        let summary = if chain.is_empty() {
            "the pair belongs to TTM".into()
        } else {
            format!("it reduces along {}", names.join(" → "))
        };
        let image = if chain.is_empty() {
            ""
        } else {
            "The image's specification is the automaton with 1 state, which always gives one answer. "
        };
        let note = format!(
            "{image}Each faulty candidate is right on at most {}, so any {} are a complete suite.",
            counted(most, "input"),
            most + 1
        );
        Some(Judged::proved(Account::new("reduction", summary).note(note), Vec::new()))
    }

    pub fn derive(&self, pair: &Arc<Pair>) -> Result<Option<Value>, Stop> {
        let Some(count) =
            (if self.can_be_wrong() { self.agreeing.map(|most| most + 1) } else { Some(0) })
        else {
            return Ok(None);
        };
        MEMBERS.admit(count)?;
        tie_to(pair, Set::new((0..count).map(|input| Number::from(input).into()).collect())?, None)
            .map(Some)
    }

    pub fn escape(
        &self,
        tests: &Set,
        rival: Option<&Set>,
        budget: &Budget,
    ) -> Result<Judged, Stop> {
        let proved = |summary: String, warnings| {
            Ok(Judged::proved(Account::new("counting", summary), warnings))
        };
        let (name, mut count) = (&self.specification.name, 0usize);
        for test in tests.members()? {
            answer(self.specification, &test, budget)?;
            count += 1;
        }
        let untested = match rival {
            Some(rival) => rival.first_outside(tests)?,
            None => (0..=count)
                .map(|input| Value::from(Number::from(input)))
                .find(|input| tests.contains(input) == Ok(false)),
        };
        let input = match (self.agreeing, untested) {
            _ if !self.can_be_wrong() => {
                return proved(
                    "there is only one output".into(),
                    vec![completeness::caveat(Caveat::NoFaultyCandidate)],
                );
            }
            (Some(most), _) if count > most => {
                return proved(
                    format!(
                        "it has {}, and no faulty candidate is right on more than {most}",
                        counted(count, "test")
                    ),
                    Vec::new(),
                );
            }
            (_, None) => return proved("it has all tests of the other".into(), Vec::new()),
            (_, Some(input)) if self.is_whole => input,
            _ => {
                return Err(Unknown {
                    reason: "no rule tells which programs the domain holds".into(),
                    ..Unknown::default()
                }
                .into());
            }
        };
        let right = answer(self.specification, &input, budget)?;
        let wrong = (0..2)
            .map(|output| self.specification.outputs.member(output))
            .find(|output| *output != right)
            .expect("there are two outputs");
        let [input_text, right, wrong] = [&input, &right, &wrong].map(spell::brief);
        let (program, help) = match self.agreeing {
            Some(most) => (
                format!("answers as {name} on the tests and otherwise everywhere else"),
                format!("any {} are complete", counted(most + 1, "test")),
            ),
            None => (
                format!("answers as {name} everywhere but on {input_text}"),
                "assume `agreeing(k)`, and any k + 1 tests are complete".into(),
            ),
        };
        let account = Account::new(
            "construction",
            format!("the program that {program} passes {}", counted(count, "test")),
        )
        .note(format!("It answers {input_text} with {wrong}, where {name} answers {right}."))
        .help(help);
        Ok(Judged::refuted(account, Some(input)))
    }
}
