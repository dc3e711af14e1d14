//! Pairs of described machines with one specification: their facts, reductions and suites.

use tspec_core::Error;
use tspec_core::classes::{Fact, Flaw, Problem, Reason};
use tspec_core::completeness::Caveat;
use tspec_core::pair::{self, Family, Thresholds, Verdict};
use tspec_core::solve::Budget;
use tspec_core::words::WordSet;

use super::mealy::escape_machine;
use super::suite::spelt;
use super::{Judged, open};
use crate::narrate::classes::{self, Ground};
use crate::narrate::{Account, completeness, escapes, extended, machines, reductions, spell};
use crate::source::Code;
use crate::value::{EvalError, MachineSuite, Model, Pair, Set, Stop, Unknown, Value};

pub struct Described {
    pub setting: pair::Pair,
    pub model: Model,
}

impl Described {
    /// Nothing unless the pair is of machines and has one specification.
    pub fn of(pair: &Pair, budget: &Budget) -> Result<Option<Described>, Stop> {
        let Some((mut setting, model)) = pair.for_machine() else { return Ok(None) };
        let stuck = |why| machines::undecided(why, model, None);
        setting.candidates = setting.candidates.simplified(budget).map_err(stuck)?;
        for family in setting.candidates.families() {
            admit(family, &setting, model)?;
        }
        if !model.machine.is_timed()
            && setting.candidates != pair::Domain::Described(Family::Nondeterministic)
        {
            model.machine.table().map_err(|clash| stuck(clash.into()))?;
        }
        setting.admit(budget).map_err(stuck)?;
        Ok(Some(Described { setting, model: model.clone() }))
    }

    pub fn stuck(&self, why: Error) -> Stop {
        machines::undecided(why, &self.model, None)
    }

    fn undecided(&self, why: Error) -> Stop {
        match why {
            Error::Halted(halt) => open(halt),
            why => self.stuck(why),
        }
    }

    pub fn remedy(&self) -> Option<String> {
        classes::remedy(&self.setting, &self.model.origin.name)
    }

    pub fn grounds(&self, budget: &Budget) -> Result<Vec<Ground>, Stop> {
        let facts = self.setting.facts(budget).map_err(|why| self.undecided(why))?;
        let ground = |(fact, reason): &(Fact, Reason)| {
            let mut ground = classes::ground(*fact, reason, &self.setting, &self.model.origin.name);
            if matches!(reason, Reason::LateAnswer | Reason::SharedState(_)) {
                ground.example = self.example(budget);
            }
            ground
        };
        Ok(facts.iter().map(ground).collect())
    }

    /// What the Mealy decider finds for a sample suite.
    fn example(&self, budget: &Budget) -> Option<Account> {
        const STEPS: u64 = 5_000_000;
        let sample = self.setting.sample().ok()?;
        let suite = self.for_decider(&sample).or_else(|| self.for_decider(&WordSet::default()))?;
        let length = if suite.suite.tests.is_empty() { 0 } else { pair::Pair::SAMPLE_LENGTH };
        let judged =
            budget.attempt(STEPS, || Ok(escape_machine(&suite, None, None, budget))).ok()??.ok()?;
        let mut account = judged.escapes.then_some(judged.account)?;
        account.notes.insert(0, format!("For example, one passes all words of {length} inputs. Assert that a suite is complete to see the one for that suite."));
        Some(account)
    }

    fn for_decider(&self, tests: &WordSet) -> Option<MachineSuite> {
        let setting = Some(&self.setting).filter(|setting| setting.is_searchable())?;
        let suite = pair::Suite::for_machine(&setting.specification, tests).ok()?;
        let suite = suite.under(setting.candidates.clone());
        Some(MachineSuite { suite, origin: self.model.origin.clone() })
    }

    pub fn escape(
        &self,
        pair: &Pair,
        tests: &Set,
        rival: Option<&Set>,
        budget: &Budget,
    ) -> Result<Judged, Stop> {
        let (tests, rival, name) = (spelt(tests), rival.map(spelt), &self.model.origin.name);
        if self.setting.is_clear(budget).map_err(|why| self.undecided(why))?
            && let Some(suite) = self.for_decider(&tests)
            && let Ok(rival) =
                rival.as_ref().map(|rival| rival.over(self.model.machine.inputs())).transpose()
        {
            return escape_machine(&suite, rival.as_deref(), None, budget);
        }
        match self
            .setting
            .escape(&tests, rival.as_ref(), budget)
            .map_err(|why| self.undecided(why))?
        {
            Verdict::Proved(method) => {
                Ok(Judged::proved(reductions::method(&method, &pair.name), self.caveats(budget)?))
            }
            Verdict::Refuted(found) => {
                let is_curable = matches!(found.flaw, Flaw::Variant | Flaw::Listed);
                let help = if is_curable {
                    Some(format!(
                        "add {}, or use derive({})",
                        extended::word(&found.exchange.word, self.model.machine.inputs()),
                        pair.name
                    ))
                } else {
                    self.remedy()
                };
                let is_seen = !matches!(found.flaw, Flaw::Guess | Flaw::Lookalike);
                let account = Account { help, ..escapes::escape(&found, &self.setting, name) };
                Ok(Judged::refuted(account, is_seen.then(|| Value::word(&found.exchange.word))))
            }
            Verdict::Unknown(()) => Err(Unknown {
                reason: "no reduction proves it, and no machine that was tried escapes it".into(),
                help: if self.setting.instance().is_some() {
                    Some(format!("`derive({})` is complete", pair.name))
                } else {
                    self.remedy()
                },
                ..Unknown::default()
            }
            .into()),
        }
    }

    /// Warns if the specification is not known to fit the domain.
    fn caveats(&self, budget: &Budget) -> Result<Vec<(Code, String)>, Stop> {
        let fits = self.setting.fits(budget).map_err(|why| self.undecided(why))?;
        Ok(Vec::from_iter((!fits).then(|| completeness::caveat(Caveat::ExcludesSpecification))))
    }

    /// The chain to `goal`, if there is one.
    pub fn reduce(&self, goal: Problem, budget: &Budget) -> Result<Option<Judged>, Stop> {
        let undecided = |why| self.undecided(why);
        let Some(instance) = self.setting.instance() else { return Ok(None) };
        if !self.setting.is_clear(budget).map_err(undecided)? {
            return Ok(None);
        }
        let Some(chain) = instance.reduce_to(goal, budget).map_err(undecided)? else {
            return Ok(None);
        };
        Ok(Some(Judged::proved(reductions::chain(&instance, &chain), self.caveats(budget)?)))
    }
}

/// Refuses a domain that cannot be meant for this specification.
fn admit(family: &Family, setting: &pair::Pair, model: &Model) -> Result<(), EvalError> {
    let (clocks, magnitudes) =
        model.machine.extended().map_or((0, 0), |own| (own.clocks.len(), own.magnitudes.len()));
    let name = &model.origin.name;
    let problem = match family {
        Family::Clocks { horizon, .. } if Some(*horizon) != setting.horizon() => {
            "a pair has one horizon".into()
        }
        Family::Magnitudes { thresholds: Thresholds::Stepped(steps), .. }
            if ![1, magnitudes].contains(&steps.len()) =>
        {
            format!(
                "`{name}` has {}, but the domain has steps for {}",
                tspec_core::wording::counted(magnitudes, "magnitude"),
                steps.len()
            )
        }
        Family::Magnitudes { .. } | Family::Timeouts(_) if clocks == 0 => return Ok(()),
        Family::Clocks { .. } if magnitudes == 0 => return Ok(()),
        // A plain domain may narrow a timed one.
        _ if clocks + magnitudes == 0
            || (!family.is_timed()
                && setting.candidates.families().iter().any(|each| each.is_timed())) =>
        {
            return Ok(());
        }
        _ => format!(
            "`{name}` has {}, and {} have none",
            if clocks > 0 { "clocks" } else { "magnitudes" },
            spell::family(family)
        ),
    };
    Err(EvalError::new(Code::Inapplicable, problem)
        .help("`tefsms` is for machines with clocks, and `icms` for those with magnitudes"))
}
