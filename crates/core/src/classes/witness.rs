//! Faulty candidates that pass a suite: constructed from a family, and replayed by the source semantics.

use num_traits::{ToPrimitive, Zero};

use super::deviations::{Tolerant, leaves_tolerance};
use super::faults::{self, Faulty, Flaw};
use super::{Formalism, Setting, Stuck, Thresholds, delays, edits, late_faults, thresholds};
use crate::Input;
use crate::extended::{Action, Exchange, Extended, Rule, first_failure};
use crate::machine::Machine;
use crate::pair::Domain;
use crate::ratio::{self, Ratio};
use crate::solve::Budget;
use crate::words::WordSet;

/// A candidate that no test of the suite tells from the specification, and that is faulty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Escape {
    pub machine: Extended,
    pub flaw: Flaw,
    /// The specification's answers first.
    pub exchange: Exchange,
}

pub(super) struct Question<'q> {
    pub setting: &'q Setting,
    pub specification: &'q Extended,
    pub tests: &'q WordSet,
    pub rival: Option<&'q WordSet>,
    pub horizon: Option<usize>,
    pub budget: &'q Budget<'q>,
}

impl Setting {
    /// A faulty candidate that passes the tests, from a family that has one for every suite.
    pub(super) fn constructed(
        &self,
        tests: &WordSet,
        budget: &Budget,
    ) -> Result<Option<Escape>, Stuck> {
        let specification = &self.specification.to_extended();
        Question::new(self, specification, tests, None, budget).constructed()
    }
}

impl<'q> Question<'q> {
    pub fn new(
        setting: &'q Setting,
        specification: &'q Extended,
        tests: &'q WordSet,
        rival: Option<&'q WordSet>,
        budget: &'q Budget<'q>,
    ) -> Self {
        Question { setting, specification, tests, rival, horizon: setting.horizon(), budget }
    }

    pub fn constructed(&self) -> Result<Option<Escape>, Stuck> {
        if let Some(twin) = self
            .setting
            .lookalike(self.budget)?
            .filter(|_| self.rival.is_none() && self.setting.tolerance.is_none())
            && let Some(found) = self.replay(twin)?
        {
            return Ok(Some(found));
        }
        for formalism in self.setting.candidates.formalisms() {
            if let Some(faulty) = self.construct(formalism)?
                && let Some(found) = self.replay(faulty)?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn construct(&self, formalism: &Formalism) -> Result<Option<Faulty>, Stuck> {
        let Question { setting, tests, budget, .. } = *self;
        let inputs = &self.specification.inputs;
        let member =
            match formalism.holds(&setting.specification, Some(&setting.specification), budget)? {
                Some(true) => formalism.fit(self.specification, budget)?,
                _ => None,
            };
        let zero = Ratio::zero();
        Ok(match (formalism, member, &setting.tolerance) {
            (Formalism::Magnitudes { states, thresholds }, Some(machine), tolerance) => {
                let floor = match thresholds {
                    Thresholds::Any => &zero,
                    Thresholds::Above(floor) => floor,
                    _ => return Ok(None),
                };
                if let Some(tolerance) = tolerance {
                    Tolerant { machine: &machine, tolerance, states: *states, floor, budget }
                        .escaping(tests)?
                } else if let Some(live) = thresholds::live_magnitude(&machine, budget)? {
                    Some(thresholds::scaled(&machine, live, tests, floor, budget)?)
                } else {
                    thresholds::late_trigger(&machine, tests, floor, budget)?
                }
            }
            (_, _, Some(_)) => None,
            (Formalism::Timeouts(_), Some(machine), _) if !inputs.is_empty() => {
                let count = |action: &Action| action.delay().is_none().then(|| ratio::whole(1));
                let depth = delays::reach(tests, inputs, count).to_usize().unwrap_or(usize::MAX);
                Some(faults::late_answer(&machine, [Input(0), Input(0)], depth, None)?)
            }
            (Formalism::Intervals { .. }, Some(_), _) => {
                faults::late_interval(&Extended::plain(&setting.specification), tests)
            }
            (Formalism::Nondeterministic, ..) if !setting.specification.is_timed() => {
                faults::guessing(&Extended::plain(&setting.specification))
            }
            (Formalism::LateFaults(repeated, last), ..) => {
                let (table, pair) = (
                    setting.specification.table()?,
                    late_faults::numbered(&setting.specification, [repeated, last])?,
                );
                let depth = tests.words.node_count()
                    + self.rival.map_or(0, |rival| rival.words.node_count());
                let starts = |tests: &WordSet| {
                    let [repeated, last] = [repeated, last].map(|name| tests.alphabet.find(name));
                    let words = &tests.words;
                    let nodes = std::iter::successors(Some(words.root()), |&node| {
                        words.child(node, repeated?)
                    });
                    nodes
                        .map(|node| last.and_then(|last| words.child(node, last)).is_some())
                        .collect::<Vec<_>>()
                };
                let (tested, wanted) = (starts(tests), self.rival.map(starts));
                let is_open = |count: &usize| {
                    tested.get(*count) != Some(&true)
                        && wanted.as_ref().is_none_or(|wanted| wanted.get(*count) == Some(&true))
                };
                let counts =
                    late_faults::late_counts(&table, pair, depth + 2 * table.state_count());
                let total = edits::completed(&setting.specification)?;
                counts
                    .into_iter()
                    .find(is_open)
                    .map(|count| faults::late_answer(&total, pair, count, None))
                    .transpose()?
            }
            _ => None,
        })
    }

    /// Nothing if the machine is not known to be a candidate, or passes the rival.
    ///
    /// # Panics
    /// If it fails the suite or is not faulty: a construction has a bug, and no verdict may come of it.
    pub fn replay(&self, (machine, flaw, word): Faulty) -> Result<Option<Escape>, Stuck> {
        let Question { setting, specification, budget, horizon, .. } = *self;
        let is_candidate = match &setting.candidates {
            // An interval is written as a guard on a clock.
            Domain::Described(Formalism::Intervals { .. }) => true,
            // A partial machine stands for any way to complete it.
            Domain::Described(formalism) if formalism.is_timed() => {
                formalism.fit(&machine, budget)?.is_some()
            }
            candidates => {
                let machine = Machine::of_extended(machine.clone(), budget)?;
                candidates.holds(&machine, Some(&setting.specification), budget)? == Some(true)
            }
        };
        if !is_candidate || (flaw == Flaw::Guess && self.rival.is_some()) {
            return Ok(None);
        } else if flaw == Flaw::Guess {
            let first = |machine: &Extended, rule: Option<&Rule>| {
                Vec::from_iter(rule.map(|rule| machine.outputs[rule.output].clone()))
            };
            let usual = machine.rules.iter().find(|rule| rule.source == machine.initial);
            let answers = [first(&machine, usual), first(&machine, machine.rules.last())];
            return Ok(Some(Escape { machine, flaw, exchange: Exchange { word, answers } }));
        }
        let machines = [specification, &machine];
        if let Some(rival) = self.rival
            && (setting.observer.is_some()
                || first_failure(machines, rival, horizon, budget)?.is_none())
        {
            return Ok(None);
        }
        let exchange = Exchange::new(machines, word, budget)?;
        assert!(
            flaw == Flaw::Lookalike
                || first_failure(machines, self.tests, horizon, budget)?.is_none(),
            "the witness fails the suite"
        );
        let is_faulty = match &setting.tolerance {
            Some(tolerance) => leaves_tolerance(
                specification,
                &exchange.word,
                &exchange.answers[1],
                tolerance,
                budget,
            )?,
            None => exchange.answers[0] != exchange.answers[1],
        };
        assert!(
            is_faulty && exchange.answers[0].len() == exchange.word.len(),
            "the trace shows no fault"
        );
        Ok(Some(Escape { machine, flaw, exchange }))
    }
}
