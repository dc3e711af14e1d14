use tspec_core::words::WordSet;

use super::direct::{Direct, error};
use super::{Error, Machine};
use crate::builtins::Form;
use crate::narrate::Account;
use crate::pairs;
use crate::value::{Model, Number, Stop, Value};

/// Tests for a deterministic machine. They are held as a graph, so there may be very many.
#[derive(Clone, Debug)]
pub struct Suite {
    machine: Machine,
    tied: Value,
    words: WordSet,
}

/// The faulty implementations that a suite must catch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Faults {
    /// Those with at most m states: the suite is m-complete.
    States(usize),
    /// Those whose states lie within k inputs of the state cover A, or in which two words of A
    /// meet: the suite is k-A-complete.
    Extra(usize),
}

/// Whether a suite is complete.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It catches every one of the faults.
    Proved {
        /// The argument, and any warning about it.
        explanation: String,
    },
    /// It misses one.
    Refuted {
        /// A faulty machine that passes every test.
        witness: Machine,
        /// Inputs that the witness answers wrongly.
        trace: Vec<String>,
        /// How the witness differs from the specification.
        explanation: String,
    },
    /// The budget ran out, or the search met a limit.
    Unknown {
        /// Which of the two, and what was established.
        explanation: String,
    },
}

impl Suite {
    /// A suite of these tests. The machine must define each of them.
    pub fn new(
        machine: &Machine,
        tests: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
    ) -> Result<Suite, Error> {
        let words = WordSet::from_spelt(tests).map_err(|limit| error(limit.into()))?;
        Ok(Suite::of(machine, pairs::tie(&machine.model, &words, None).map_err(error)?))
    }

    /// The cheapest suite that tspec can make to catch these faults.
    pub fn complete(machine: &Machine, faults: Faults) -> Result<Suite, Error> {
        let bound = match faults {
            Faults::States(states) => ("states", number(states)),
            Faults::Extra(extra) => ("extra", number(extra)),
        };
        Ok(Suite::of(machine, machine.apply("complete_suite", Some(bound))?))
    }

    fn of(machine: &Machine, tied: Value) -> Suite {
        let words =
            tied.as_set().and_then(|set| set.as_words()).expect("a machine's tests are words");
        Suite { machine: machine.clone(), tied, words }
    }

    /// The tests, one at a time.
    pub fn tests(&self) -> impl Iterator<Item = Vec<&str>> {
        let WordSet { alphabet, words } = &self.words;
        words.iter().map(|word| word.into_iter().map(|input| &*alphabet[input]).collect())
    }

    /// Decides whether the suite catches all these faults.
    pub fn check(&self, faults: Faults) -> Result<Verdict, Error> {
        let suite = ("suite", self.tied.clone());
        let (property, arguments) = match faults {
            Faults::States(states) => ("{m}-complete", vec![suite, ("m", number(states))]),
            Faults::Extra(extra) => {
                let cover = self.machine.apply("state_cover", None)?;
                ("{k}-{A}-complete", vec![suite, ("k", number(extra)), ("A", cover)])
            }
        };
        let mut direct = Direct::default();
        let holds = match direct.call(Form::Property, property, &arguments, self.machine.budget) {
            Err(Stop::Unknown(unknown)) => {
                return Ok(Verdict::Unknown {
                    explanation: paragraphs(&unknown.reason, &unknown.notes),
                });
            }
            truth => truth.map_err(error)? == true.into(),
        };
        let Account { summary, notes, exhibit, .. } =
            direct.account.expect("a claim has an account");
        let explanation = paragraphs(&summary, &[notes, direct.warnings].concat());
        if holds {
            return Ok(Verdict::Proved { explanation });
        }
        let (found, trace) = exhibit
            .and_then(|exhibit| Some((exhibit.machine?, exhibit.trace)))
            .expect("a suite for a machine is refuted by a machine");
        Ok(Verdict::Refuted {
            witness: Machine { model: Model::new(found, "Witness", None), ..self.machine },
            trace: trace.iter().map(ToString::to_string).collect(),
            explanation,
        })
    }
}

fn number(count: usize) -> Value {
    Number::from(count).into()
}

fn paragraphs(first: &str, others: &[String]) -> String {
    others.iter().fold(first.into(), |text, paragraph| text + "\n" + paragraph)
}
