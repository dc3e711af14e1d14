//! What each family establishes about a pair, after checking its side conditions on the
//! specification, and how that carries over to unions, intersections and differences.

use super::derive::is_acyclic;
use super::{Bounds, Escape, Fact, Flaw};
use crate::extended::{Action, Extended};
use crate::machine::Mealy;
use crate::pair::{Domain, Family, Pair, Thresholds, merging_words};
use crate::ratio;
use crate::solve::Budget;
use crate::words::{WordSet, Words};
use crate::{Error, Idx, Output, Symbol};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The candidates are among those of a problem that reduces to Mealy machines.
    Reduces(Bounds),
    /// The specification defines only finitely many of the words that matter.
    FewWords,
    /// The specification tells all access words apart, so no machine that merges two passes that.
    AccessApart,
    /// Each part of a union has the fact.
    Parts,
    Listed,
    /// The states and thresholds are bounded, and one run shows each faulty candidate.
    FewShapes,
    FiniteText,
    RealParameters,
    /// Deterministic machines that differ do so on a word, with rational delays if it has any.
    Words,
    /// Or with real delays.
    RealWords,
    /// A wrong answer can come after any number of inputs.
    LateAnswer,
    /// The same, in a machine that merges these two access words as the specification does.
    SharedState([Vec<Symbol>; 2]),
    /// The family of this machine, which passes all words of [`Pair::SAMPLE_LENGTH`] actions.
    Family(Box<Escape>),
    /// Machines of any size can answer this input wrongly at once.
    FirstAnswer(Symbol),
    OnePerLength,
    /// A transition can be wrong at one instant only.
    Instants,
}

type Facts = Vec<(Fact, Reason)>;

impl Fact {
    /// Whether it holds for any fewer candidates. The others hold for any more, except `Sparse`.
    fn is_inherited(self) -> bool {
        use Fact::*;
        matches!(self, Finite | Countable | FiniteSuite | CountableSuite | Separated)
    }
}

impl Pair {
    pub const SAMPLE_LENGTH: usize = 4;

    pub fn facts(&self, budget: &Budget) -> Result<Facts, Error> {
        let mut facts = self.facts_of(&self.candidates, budget)?;
        if !self.is_clear(budget)? {
            // Whatever rests on telling a wrong answer from the right one is in doubt.
            facts.retain(|(fact, reason)| match reason {
                Reason::FirstAnswer(input) => self.can_show_wrong(input),
                _ => !matches!(fact, Fact::FiniteSuite | Fact::CountableSuite | Fact::Separated),
            });
            let twin = self
                .constructed(&WordSet::default(), budget)?
                .filter(|found| found.flaw == Flaw::Lookalike);
            facts.extend(twin.map(|twin| (Fact::Twins, Reason::Family(Box::new(twin)))));
        }
        Ok(facts)
    }

    /// All words of a few inputs and ticks: a suite on which to show a family.
    pub fn sample(&self) -> Result<WordSet, Error> {
        let machine = self.specification.to_extended();
        let has_intervals =
            self.candidates.families().iter().any(|each| matches!(each, Family::Intervals { .. }));
        let wait = has_intervals.then(|| Action::Wait(ratio::whole(1)));
        let alphabet = machine.alphabet(Extended::ticks(&[&machine]).into_iter().chain(wait));
        let words = Words::all(alphabet.len(), Pair::SAMPLE_LENGTH, Pair::SAMPLE_LENGTH)?;
        Ok(WordSet::new(alphabet.into(), words))
    }

    /// Whether a declared output can be told from all first answers to the input.
    fn can_show_wrong(&self, input: &Symbol) -> bool {
        let (Some((outputs, relation)), machine) =
            (&self.observer, self.specification.to_extended())
        else {
            return true;
        };
        let first = machine
            .rules
            .iter()
            .filter(|rule| rule.source == machine.initial && machine.inputs[rule.input] == *input);
        let right: Vec<Output> =
            first.filter_map(|rule| outputs.find(&machine.outputs[rule.output])).collect();
        Output::range(outputs.len()).any(|other| relation.tells_all(&[other], &right))
    }

    fn facts_of(&self, candidates: &Domain, budget: &Budget) -> Result<Facts, Error> {
        let of = |part: &Domain| self.facts_of(part, budget);
        let has = |facts: &Facts, fact: Fact| {
            let implied = |own: Fact| match fact {
                Fact::Countable => own == Fact::Finite,
                Fact::CountableSuite => own == Fact::FiniteSuite,
                Fact::Separated => matches!(own, Fact::FiniteSuite | Fact::CountableSuite),
                _ => false,
            };
            facts.iter().any(|entry| entry.0 == fact || implied(entry.0))
        };
        Ok(match candidates {
            Domain::Described(family) => self.of_family(family, budget)?,
            Domain::Listed(members) => {
                let mut facts = vec![(Fact::Finite, Reason::Listed)];
                let alone = Pair {
                    candidates: Domain::Listed(members.clone()),
                    observer: None,
                    tolerance: None,
                    ..self.clone()
                };
                facts.extend(alone.derive(budget)?.map(|_| (Fact::Separated, Reason::Words)));
                facts
            }
            Domain::Everything | Domain::Conforming(..) | Domain::Satisfying(_) => Vec::new(),
            Domain::Intersection(parts) => [of(&parts[0])?, of(&parts[1])?]
                .concat()
                .into_iter()
                .filter(|entry| entry.0.is_inherited())
                .collect(),
            Domain::Without(parts) => {
                // Each family of faulty machines has infinitely many that pass a suite.
                let inputs = Some(self.specification.inputs().len());
                let is_small = matches!(parts[1], Domain::Listed(_))
                    || parts[1]
                        .state_bound(inputs, Some(self.specification.states().len()))
                        .is_some();
                let stays = |fact: Fact| fact.is_inherited() || (is_small && fact != Fact::Twins);
                of(&parts[0])?.into_iter().filter(|entry| stays(entry.0)).collect()
            }
            Domain::Union(parts) => {
                let sides = [of(&parts[0])?, of(&parts[1])?];
                let everywhere = |fact: Fact| sides.iter().all(|side| has(side, fact));
                let is_sparse =
                    sides.iter().all(|side| has(side, Fact::Sparse) || has(side, Fact::Finite));
                let stays = |(fact, reason): &(Fact, Reason)| match fact {
                    _ if fact.is_inherited() => everywhere(*fact).then_some((*fact, Reason::Parts)),
                    _ => (*fact != Fact::Sparse || is_sparse).then(|| (*fact, reason.clone())),
                };
                sides.iter().flatten().filter_map(stays).collect()
            }
        })
    }

    /// Whether the access words reach pairwise different states of a total, minimal table.
    pub(super) fn keeps_apart(&self, table: &Mealy, access: &WordSet) -> Result<bool, Error> {
        Ok(table.is_total()
            && merging_words(table, &*access.over(self.specification.inputs())?).is_none())
    }

    fn of_family(&self, family: &Family, budget: &Budget) -> Result<Facts, Error> {
        use Fact::*;
        let alone =
            Pair { candidates: Domain::Described(family.clone()), observer: None, ..self.clone() };
        let machine = self.specification.to_extended();
        let mut facts = Facts::new();

        let has_real_thresholds = |states: usize, thresholds: &Thresholds| match thresholds {
            _ if machine.magnitudes.is_empty() => false,
            Thresholds::Visible => states > 0,
            Thresholds::Any | Thresholds::Above(_) => states > 1 && !machine.inputs.is_empty(),
            Thresholds::Listed(_) | Thresholds::Stepped(_) => false,
        };
        facts.push(match family {
            Family::Magnitudes { states, thresholds }
                if has_real_thresholds(*states, thresholds) =>
            {
                (Uncountable, Reason::RealParameters)
            }
            Family::Intervals { .. } if !machine.inputs.is_empty() => {
                (Uncountable, Reason::RealParameters)
            }
            Family::Magnitudes { .. } if self.tolerance.is_some() => {
                (FiniteSuite, Reason::FewShapes)
            }
            _ => (Countable, Reason::FiniteText),
        });
        match family {
            Family::Nondeterministic => {}
            Family::Intervals { .. } if machine.is_timed() => {}
            Family::Intervals { points: true } => facts.push((Separated, Reason::RealWords)),
            _ => facts.push((CountableSuite, Reason::Words)),
        }
        if let Some(bounds) = self.bounds(&alone.candidates).filter(|_| self.tolerance.is_none()) {
            facts.push((FiniteSuite, Reason::Reduces(bounds)));
            return Ok(facts);
        }

        let first_input = machine.rules.iter().find(|rule| rule.source == machine.initial);
        let crowd = first_input
            .map(|rule| (Crowd, Reason::FirstAnswer(machine.inputs[rule.input].clone())));
        let table = || Ok::<_, Error>(self.specification.table()?.minimize().machine);
        match family {
            _ if !family.is_timed() && machine.is_timed() => {
                return Ok(facts);
            }
            family if family.is_searchable() => {
                let table = table()?;
                match family {
                    _ if is_acyclic(&table) => facts.push((FiniteSuite, Reason::FewWords)),
                    Family::All => {
                        facts.extend([(Escaping, Reason::LateAnswer)].into_iter().chain(crowd))
                    }
                    Family::Merging(access) if table.is_total() => {
                        match merging_words(&table, &*access.over(&machine.inputs)?) {
                            None => facts.push((FiniteSuite, Reason::AccessApart)),
                            Some(words) => {
                                let words = words.map(|word| machine.inputs.spell(&word));
                                facts.extend(
                                    [(Escaping, Reason::SharedState(words))]
                                        .into_iter()
                                        .chain(crowd),
                                )
                            }
                        }
                    }
                    _ => {}
                }
                return Ok(facts);
            }
            Family::LateFaults(repeated, last) => {
                match self.late_words(&table()?, [repeated, last])? {
                    (_, true) => facts.push((Sparse, Reason::OnePerLength)),
                    (_, false) => {
                        facts.push((FiniteSuite, Reason::FewWords));
                        return Ok(facts);
                    }
                }
            }
            _ => {}
        }
        let Some(found) = alone.constructed(&alone.sample()?, budget)? else { return Ok(facts) };
        let fact = if found.flaw == Flaw::Guess { Twins } else { Escaping };
        facts.push((fact, Reason::Family(Box::new(found))));
        match family {
            Family::Nondeterministic | Family::Timeouts(_) => facts.extend(crowd),
            Family::Intervals { points: true } => facts.push((Isolated, Reason::Instants)),
            _ => {}
        }
        Ok(facts)
    }
}
