//! Faulty candidates that pass a suite: constructed from a family, and replayed by the source semantics.

use num_traits::{ToPrimitive, Zero};

use super::deviations::Tolerant;
use super::faults::{self, Faulty, Flaw};
use super::{delays, late_faults, thresholds};
use crate::Error;
use crate::Input;
use crate::extended::{Action, Exchange, Extended, Rule, first_failure};
use crate::machine::Machine;
use crate::pair::{Domain, Family, Pair, Thresholds};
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
    pub pair: &'q Pair,
    pub specification: &'q Extended,
    pub tests: &'q WordSet,
    pub rival: Option<&'q WordSet>,
    pub horizon: Option<usize>,
    pub budget: &'q Budget<'q>,
}

impl Pair {
    /// A faulty candidate that passes the tests, from a family that has one for every suite.
    pub(super) fn constructed(
        &self,
        tests: &WordSet,
        budget: &Budget,
    ) -> Result<Option<Escape>, Error> {
        let specification = &self.specification.to_extended();
        Question::new(self, specification, tests, None, budget).constructed()
    }
}

impl<'q> Question<'q> {
    pub fn new(
        pair: &'q Pair,
        specification: &'q Extended,
        tests: &'q WordSet,
        rival: Option<&'q WordSet>,
        budget: &'q Budget<'q>,
    ) -> Self {
        Question { pair, specification, tests, rival, horizon: pair.horizon(), budget }
    }

    pub fn constructed(&self) -> Result<Option<Escape>, Error> {
        if let Some(twin) = self
            .pair
            .lookalike(self.budget)?
            .filter(|_| self.rival.is_none() && self.pair.tolerance.is_none())
            && let Some(found) = self.replay(twin)?
        {
            return Ok(Some(found));
        }
        for family in self.pair.candidates.families() {
            if let Some(faulty) = self.construct(family)?
                && let Some(found) = self.replay(faulty)?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn construct(&self, family: &Family) -> Result<Option<Faulty>, Error> {
        let Question { pair, tests, budget, .. } = *self;
        let inputs = &self.specification.inputs;
        let member =
            match family.contains(&pair.specification, Some(&pair.specification), budget)? {
                Some(true) => family.fit(self.specification, budget)?,
                _ => None,
            };
        let zero = Ratio::zero();
        Ok(match (family, member, &pair.tolerance) {
            (Family::Magnitudes { states, thresholds }, Some(machine), tolerance) => {
                let floor = match thresholds {
                    // The step `increase` shows a threshold, however slightly it is wrong.
                    _ if pair.has_visible_triggers() => return Ok(None),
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
            (Family::Timeouts(_), Some(machine), _) if !inputs.is_empty() => {
                let count = |action: &Action| action.delay().is_none().then(|| ratio::whole(1));
                let depth = delays::reach(tests, inputs, count).to_usize().unwrap_or(usize::MAX);
                Some(faults::late_answer(&machine, [Input(0), Input(0)], depth)?)
            }
            (Family::Intervals { .. }, Some(_), _) => {
                faults::late_interval(&Extended::plain(&pair.specification), tests)
            }
            (Family::Nondeterministic, ..) if !pair.specification.is_timed() => {
                faults::guessing(&Extended::plain(&pair.specification))
            }
            (Family::LateFaults(repeated, last), ..) => {
                let (table, late) = (
                    pair.specification.table()?,
                    crate::pair::late_inputs(&pair.specification, [repeated, last])?,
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
                    late_faults::late_counts(&table, late, depth + 2 * table.state_count());
                let total = faults::completed(&pair.specification)?;
                counts
                    .into_iter()
                    .find(is_open)
                    .map(|count| faults::late_answer(&total, late, count))
                    .transpose()?
            }
            _ => None,
        })
    }

    /// Nothing if the machine is not known to be a candidate, or passes the rival.
    ///
    /// # Panics
    /// If it fails the suite or is not faulty: a construction has a bug, and no verdict may come of it.
    pub fn replay(&self, (machine, flaw, word): Faulty) -> Result<Option<Escape>, Error> {
        let Question { pair, specification, budget, horizon, .. } = *self;
        let is_candidate = match &pair.candidates {
            // An interval is written as a guard on a clock.
            Domain::Described(Family::Intervals { .. }) => true,
            // A partial machine stands for any way to complete it.
            Domain::Described(family) if family.is_timed() => {
                family.fit(&machine, budget)?.is_some()
            }
            candidates => {
                let machine = Machine::of_extended(machine.clone(), budget)?;
                candidates.contains(&machine, Some(&pair.specification), budget)? == Some(true)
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
            && (pair.observer.is_some()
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
        let is_faulty = match &pair.tolerance {
            Some(tolerance) => {
                !specification.tolerates(&exchange.word, &exchange.answers[1], tolerance, budget)?
            }
            None => exchange.answers[0] != exchange.answers[1],
        };
        assert!(
            is_faulty && exchange.answers[0].len() == exchange.word.len(),
            "the trace shows no fault"
        );
        Ok(Some(Escape { machine, flaw, exchange }))
    }
}
