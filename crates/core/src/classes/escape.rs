//! Whether a suite is complete for a described pair. A proof comes through the reductions. A
//! refutation is a member of the source domain, replayed by the source semantics.

use std::ops::ControlFlow;

use num_traits::ToPrimitive;

use super::faults::Flaw;
use super::witness::{Escape, Question};
use super::{Instance, Problem, delays, variants};
use crate::Error;
use crate::completeness::{self, Proof};
use crate::extended::{Extended, first_difference, first_failure};
use crate::pair::{Domain, Family, Pair, Suite, Verdict};
use crate::solve::Budget;
use crate::words::{Operation, WordSet};

pub type Completeness = Verdict<Method, Box<Escape>, ()>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Method {
    /// The suite has all tests of its rival.
    HoldsRival,
    /// It has all tests of the suite that the reductions give.
    HoldsDerived,
    /// It is complete for the unfolded specification, among machines with so many states.
    Image(usize, Proof),
    /// So many machines were run.
    Enumeration(usize),
}

/// The shares of the budget for what is only worth a try.
const STEPS_TO_DERIVE: u64 = 200_000_000;
const STEPS_FOR_VARIANTS: u64 = 200_000_000;
const MOST_ENUMERATED: usize = 40_000;

impl Pair {
    /// Finds a faulty candidate that passes the tests, and fails `rival` if one is given, or argues
    /// that there is none.
    pub fn escape(
        &self,
        tests: &WordSet,
        rival: Option<&WordSet>,
        budget: &Budget,
    ) -> Result<Completeness, Error> {
        let specification = &self.specification.to_extended();
        let question = Question::new(self, specification, tests, rival, budget);
        if let Some(rival) = rival
            && holds_all(tests, rival)?
        {
            return Ok(Verdict::Proved(Method::HoldsRival));
        } else if let Some(found) = question.constructed()? {
            return Ok(Verdict::Refuted(Box::new(found)));
        } else if self.tolerance.is_some() {
            return Ok(Verdict::Unknown(()));
        }
        let (instance, is_clear) = (self.instance(), self.is_clear(budget)?);
        if Error::attempt(budget, STEPS_TO_DERIVE, || question.holds_derived(instance.as_ref()))?
            == Some(true)
        {
            return Ok(Verdict::Proved(Method::HoldsDerived));
        } else if let Some(found) =
            Error::attempt(budget, STEPS_FOR_VARIANTS, || question.variant())?.flatten()
        {
            return Ok(Verdict::Refuted(Box::new(found)));
        }
        match (question.enumerated()?, instance) {
            (Verdict::Refuted(found), _) => Ok(Verdict::Refuted(found)),
            (Verdict::Proved(method), _) if is_clear => Ok(Verdict::Proved(method)),
            (_, Some(instance)) if is_clear => question.on_image(&instance),
            _ => Ok(Verdict::Unknown(())),
        }
    }
}

/// Whether each word of `others` starts a test.
fn holds_all(tests: &WordSet, others: &WordSet) -> Result<bool, Error> {
    let starts = WordSet::new(tests.alphabet.clone(), tests.words.prefixes()?);
    let missing = others.combine(Operation::Difference, &starts)?;
    Ok(missing.words.edges(missing.words.root()).is_empty())
}

impl Question<'_> {
    fn holds_derived(&self, instance: Option<&Instance>) -> Result<bool, Error> {
        let Some(derived) = self.pair.derive(self.budget)? else { return Ok(false) };
        let (inputs, budget) = (&self.specification.inputs, self.budget);
        if holds_all(self.tests, &derived.tests)? {
            return Ok(true);
        }
        // The same tests may have their delays cut up otherwise.
        let Some(ticks) = instance.map(Instance::ticks).filter(|ticks| !ticks.is_empty()) else {
            return Ok(false);
        };
        let [own, derived] = [self.tests, &derived.tests]
            .map(|tests| delays::in_ticks(tests, inputs, &ticks, budget));
        holds_all(&own?, &derived?)
    }

    /// Gives `search` a visitor that stops at the first machine that escapes.
    fn first_escape<T>(
        &self,
        flaw: Flaw,
        search: impl FnOnce(&mut variants::Visitor) -> Result<T, Error>,
    ) -> Result<(Option<Escape>, bool, T), Error> {
        let Question { specification, horizon, budget, .. } = *self;
        let increase = self.pair.increase();
        let (mut found, mut is_exact) = (None, true);
        let searched = search(&mut |machine| {
            let machines = [specification, machine];
            let difference = || {
                if first_failure(machines, self.tests, horizon, budget)?.is_some() {
                    return Ok(None);
                } else if let Some(rival) = self.rival {
                    return first_failure(machines, rival, horizon, budget);
                }
                let alphabet = specification
                    .alphabet(Extended::ticks(&machines).into_iter().chain(increase.clone()));
                first_difference(machines, &alphabet, horizon, budget)
            };
            match difference() {
                Ok(None) => {}
                Ok(Some(word)) => {
                    found = self.replay((machine.clone(), flaw.clone(), word))?;
                    is_exact &= found.is_some();
                }
                // A changed rule can lead to where guards overlap or a variable overflows.
                Err(Error::Misfit(crate::Misfit::Broken(_))) => is_exact = false,
                Err(error) => return Err(error),
            }
            Ok(if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok((found, is_exact, searched))
    }

    fn variant(&self) -> Result<Option<Escape>, Error> {
        for family in self.pair.candidates.families() {
            let Some(machine) = family.fit(self.specification, self.budget)? else { continue };
            let (found, ..) = self.first_escape(Flaw::Variant, |visitor| match family {
                Family::Magnitudes { states, thresholds } => {
                    variants::with_magnitudes(&machine, *states, thresholds, visitor)
                }
                Family::Clocks { clocks, horizon, .. } => {
                    variants::with_clocks(&machine, *clocks, *horizon, self.budget, visitor)
                }
                _ => Ok(()),
            })?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn enumerated(&self) -> Result<Completeness, Error> {
        let (found, is_exact, count) = match &self.pair.candidates {
            Domain::Listed(members) => self.first_escape(Flaw::Listed, |visitor| {
                for member in members.iter() {
                    if visitor(&member.to_extended())?.is_break() {
                        break;
                    }
                }
                Ok(Some(members.len()))
            })?,
            Domain::Described(Family::Magnitudes { states, thresholds })
                if self.specification.clocks.is_empty() =>
            {
                self.first_escape(Flaw::Variant, |visitor| {
                    variants::all_with_magnitudes(
                        self.specification,
                        *states,
                        thresholds,
                        MOST_ENUMERATED,
                        visitor,
                    )
                })?
            }
            _ => return Ok(Verdict::Unknown(())),
        };
        Ok(match (found, count.filter(|_| is_exact)) {
            (Some(found), _) => Verdict::Refuted(Box::new(found)),
            (None, Some(count)) => Verdict::Proved(Method::Enumeration(count)),
            (None, None) => Verdict::Unknown(()),
        })
    }

    /// The image has machines that stand for no candidate, so only its proofs transfer.
    fn on_image(&self, instance: &Instance) -> Result<Completeness, Error> {
        let chain = instance.reduce_to(Problem::Mealy, self.budget)?.unwrap_or_default();
        let bound = chain.last().map_or(instance, |last| &last.image).bounds.states.to_usize();
        let (Some(bound), false) = (bound, instance.bounds.problem == Problem::VisibleTriggers)
        else {
            return Ok(Verdict::Unknown(()));
        };
        let (machine, ticks) = (instance.unfolded(self.budget)?, instance.ticks());
        let mut tests =
            delays::in_ticks(self.tests, &self.specification.inputs, &ticks, self.budget)?;
        if let Some(horizon) = instance.horizon() {
            tests = delays::cut(
                &tests,
                &ticks[0].spell(&self.specification.inputs),
                horizon,
                self.budget,
            )?;
        }
        let suite =
            Suite::for_machine(&machine, &tests)?.under(Domain::Described(Family::States(bound)));
        Ok(match completeness::escape(&suite, None, self.budget)? {
            Verdict::Proved(proof) => Verdict::Proved(Method::Image(bound, proof)),
            _ => Verdict::Unknown(()),
        })
    }
}
