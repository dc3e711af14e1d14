//! Mealy machines as behaviours, and their fault domains.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Behaviour, Domain, Pair, Suite, Undecided};
use crate::extended::{Equivalence, equivalence};
use crate::machine::{Machine, Mealy, Nondeterminism, Trace};
use crate::solve::Budget;
use crate::words::{Misspelt, WordSet, Words};
use crate::{Idx, Output, State, Symbol, Word};

/// A described set of deterministic, total machines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Family {
    All,
    /// Those equivalent to one with at most this many states.
    States(usize),
    /// Those whose every reachable state is reached by one of the words and at most this many
    /// more inputs.
    Near(WordSet, usize),
    /// Those in which two of the words reach equivalent states.
    Merging(WordSet),
    /// The specification with any of its outputs changed.
    OutputFaults,
}

/// How a suite or a domain fails to fit a machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Misfit {
    /// The machine lacks this input.
    ForeignInput(Symbol),
    /// A listed machine and the specification do not both have this input.
    UnsharedInput(Symbol),
    Nondeterministic(Nondeterminism),
    /// The specification does not define the last input of this tested word.
    Undefined(Word),
    NoSpecification,
}

impl From<Misspelt> for Undecided {
    fn from(misspelt: Misspelt) -> Self {
        match misspelt {
            Misspelt::Foreign(symbol) => Undecided::Misfit(Misfit::ForeignInput(symbol)),
            Misspelt::TooLarge(limit) => limit.into(),
        }
    }
}

impl From<Nondeterminism> for Undecided {
    fn from(clash: Nondeterminism) -> Self {
        Undecided::Misfit(Misfit::Nondeterministic(clash))
    }
}

impl Behaviour for Machine {
    /// Numbered as the specification's inputs are.
    type Tests = Arc<Words>;
    type Family = Family;

    fn behaves_like(&self, other: &Machine) -> Result<bool, Undecided> {
        if (self.is_timed() || other.is_timed()) && self.unshared_input(other).is_none() {
            let verdict =
                equivalence([&self.to_extended(), &other.to_extended()], &Budget::default());
            return Ok(matches!(verdict, Ok(Equivalence::Equivalent(_))));
        }
        Ok(self.unshared_input(other).is_none() && self.divergence(other)?.is_none())
    }

    fn belongs_to(
        &self,
        family: &Family,
        specification: Option<&Machine>,
    ) -> Result<bool, Undecided> {
        let Ok(table) = self.table() else { return Ok(false) };
        let minimal = table.minimize().machine;
        Ok(minimal.is_total()
            && match family {
                Family::All => true,
                Family::States(most) => minimal.state_count() <= *most,
                Family::Near(access, extra) => {
                    is_near(&table, &*access.over(self.inputs())?, *extra)
                }
                Family::Merging(access) => {
                    merging_words(&minimal, &*access.over(self.inputs())?).is_some()
                }
                Family::OutputFaults => {
                    let specification =
                        specification.ok_or(Undecided::Misfit(Misfit::NoSpecification))?;
                    self.unshared_input(specification).is_none()
                        && is_output_variant(
                            &self.table_like(specification)?.0,
                            &*specification.table()?,
                        )
                }
            })
    }
}

pub(crate) fn is_near(machine: &Mealy, access: &Words, extra: usize) -> bool {
    machine.eccentricity(access).is_ok_and(|(needed, _)| needed <= extra)
}

/// Two words of `access` that reach one state of a total machine.
pub fn merging_words(machine: &Mealy, access: &Words) -> Option<[Word; 2]> {
    // By the pigeonhole principle this stops after at most one word more than there are states.
    let mut reached = FxHashMap::default();
    let (mut walk, mut states) = (access.walk(), vec![Some(machine.initial)]);
    while walk.advance().is_some() {
        let (kept, added) = walk.split();
        states.truncate(kept.len() + 1);
        for &input in added {
            states.push(states[states.len() - 1].and_then(|state| machine.after(state, &[input])));
        }
        if let Some(earlier) = reached.insert(states[states.len() - 1], reached.len()) {
            return Some([access.iter().nth(earlier)?, [kept, added].concat()]);
        }
    }
    None
}

/// Whether a total machine answers as `original` would with other outputs. A missing transition
/// of `original` counts as a self-loop.
pub(crate) fn is_output_variant(machine: &Mealy, original: &Mealy) -> bool {
    let mut outputs = vec![Output::NONE; original.state_count() * original.input_count()];
    let mut seen = FxHashSet::default();
    let mut pending = vec![(original.initial, machine.initial)];
    while let Some((state, own)) = pending.pop() {
        for (input, step) in machine.moves(own) {
            let output = &mut outputs[state.index() * original.input_count() + input.index()];
            if ![Output::NONE, step.output].contains(&std::mem::replace(output, step.output)) {
                return false;
            }
            let next = (original.after(state, &[input]).unwrap_or(state), step.target);
            pending.extend(seen.insert(next).then_some(next));
        }
    }
    true
}

impl Domain<Machine> {
    /// The domain of k-A-completeness.
    pub fn k_a(access: WordSet, extra: usize) -> Self {
        Domain::Described(Family::Near(access.clone(), extra))
            .union(Domain::Described(Family::Merging(access)))
    }
}

impl Suite<Machine> {
    /// A suite about all deterministic, total machines over the specification's inputs.
    pub fn for_machine(specification: &Machine, tests: &WordSet) -> Result<Self, Undecided> {
        let table = specification.table()?;
        let tests = tests.over(specification.inputs())?;
        if let Some(word) = first_undefined(&table, &tests) {
            return Err(Undecided::Misfit(Misfit::Undefined(word)));
        }
        let pair = Pair {
            candidates: Domain::Described(Family::All),
            specification: specification.clone(),
        };
        Ok(Suite { pair: Arc::new(pair), tests })
    }

    pub fn words(&self) -> WordSet {
        WordSet { alphabet: self.pair.specification.inputs().clone(), words: self.tests.clone() }
    }
}

fn first_undefined(machine: &Mealy, tests: &Words) -> Option<Word> {
    if machine.is_total() {
        return None;
    }
    let mut search = Trace::new((tests.root(), machine.initial));
    let mut seen = FxHashSet::default();
    for index in 0.. {
        let (node, state) = search.get(index)?;
        for edge in tests.edges(node) {
            let next = (edge.target, machine.step(state, edge.input).target);
            if next.1 == State::NONE {
                return Some(search.word_then(index, edge.input));
            } else if seen.insert(next) {
                search.push(index, edge.input, next);
            }
        }
    }
    None
}
