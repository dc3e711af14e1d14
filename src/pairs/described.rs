//! Pairs of described machines with one specification: their facts, reductions and suites.

use tspec_core::classes::{Fact, Flaw, Formalism, Problem, Reason, Setting, Stuck, Thresholds};
use tspec_core::completeness::Caveat;
use tspec_core::pair::{self, Undecided, Verdict};
use tspec_core::solve::Budget;
use tspec_core::words::WordSet;

use super::mealy::escape_machine;
use super::suite::spelt;
use super::{Judged, open};
use crate::narrate::classes::{self, Ground};
use crate::narrate::{Account, completeness, escapes, extended, reductions, spell};
use crate::source::Code;
use crate::value::{
    Domain, EvalError, Family, MachineDomain, MachineSuite, Model, Pair, Set, Stop, Unknown, Value,
};

pub struct Described {
    pub setting: Setting,
    pub model: Model,
}

impl Described {
    /// Nothing unless the pair is of machines and has one specification.
    pub fn of(pair: &Pair, budget: &Budget) -> Result<Option<Described>, Stop> {
        let (model, tolerance) = match (&pair.correct, pair.specification()) {
            (Domain::Described(Family::Within(model, tolerance)), _) => {
                (model, Some(tolerance.clone()))
            }
            (_, Some(Value::Machine(model))) => (model, None),
            _ => return Ok(None),
        };
        let Some(candidates) = pair.narrowed().of_formalisms() else { return Ok(None) };
        let observer = pair.confusing_relation().map(|relation| {
            let spelling =
                |output: Value| output.spelling().unwrap_or_else(|| spell::brief(&output).into());
            (relation.outputs.members().map(spelling).collect(), relation.table.clone())
        });
        let stuck = |why| classes::stuck(why, model);
        let candidates = candidates.simplified(budget).map_err(stuck)?;
        let setting =
            Setting { candidates, specification: model.machine.clone(), tolerance, observer };
        setting
            .candidates
            .formalisms()
            .into_iter()
            .try_for_each(|formalism| admit(formalism, &setting, model))?;
        setting.admit(budget).map_err(stuck)?;
        Ok(Some(Described { setting, model: model.clone() }))
    }

    pub fn stuck(&self, why: Stuck) -> Stop {
        classes::stuck(why, &self.model)
    }

    fn undecided(&self, why: Stuck) -> Stop {
        match why {
            Stuck::Undecided(Undecided::Halted(halt)) => open(halt),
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
        let length = if suite.suite.tests.is_empty() { 0 } else { Setting::SAMPLE_LENGTH };
        let judged =
            budget.attempt(STEPS, || Ok(escape_machine(&suite, None, None, budget))).ok()??.ok()?;
        let mut account = judged.escapes.then_some(judged.account)?;
        account.notes.insert(0, format!("For example, one passes all words of {length} inputs. Assert that a suite is complete to see the one for that suite."));
        Some(account)
    }

    fn for_decider(&self, tests: &WordSet) -> Option<MachineSuite> {
        let Setting { candidates, specification, tolerance, .. } = &self.setting;
        let candidates = candidates
            .for_decider()
            .filter(|_| tolerance.is_none() && !specification.is_timed())?;
        let suite = pair::Suite::for_machine(specification, tests).ok()?.under(candidates);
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
fn admit(formalism: &Formalism, setting: &Setting, model: &Model) -> Result<(), EvalError> {
    let (clocks, magnitudes) =
        model.machine.extended().map_or((0, 0), |own| (own.clocks.len(), own.magnitudes.len()));
    let name = &model.origin.name;
    let problem = match formalism {
        Formalism::Everything => return Ok(()),
        Formalism::Clocks { horizon, .. } if Some(*horizon) != setting.horizon() => {
            "a pair has one horizon".into()
        }
        Formalism::Magnitudes { thresholds: Thresholds::Stepped(steps), .. }
            if ![1, magnitudes].contains(&steps.len()) =>
        {
            format!(
                "`{name}` has {}, but the domain has steps for {}",
                tspec_core::wording::counted(magnitudes, "magnitude"),
                steps.len()
            )
        }
        Formalism::Magnitudes { .. } | Formalism::Timeouts(_) if clocks == 0 => return Ok(()),
        Formalism::Clocks { .. } if magnitudes == 0 => return Ok(()),
        // A plain domain may narrow a timed one.
        _ if clocks + magnitudes == 0
            || (!formalism.is_timed()
                && setting.candidates.formalisms().iter().any(|each| each.is_timed())) =>
        {
            return Ok(());
        }
        _ => format!(
            "`{name}` has {}, and {} have none",
            if clocks > 0 { "clocks" } else { "magnitudes" },
            spell::formalism(formalism)
        ),
    };
    Err(EvalError::new(Code::Inapplicable, problem)
        .help("`tefsms` is for machines with clocks, and `icms` for those with magnitudes"))
}
