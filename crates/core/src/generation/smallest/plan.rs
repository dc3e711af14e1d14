//! An identifier for each frontier word, with what it costs the suite as a whole.
//!
//! A word that identifies a state after the frontier is only of use if the interior words of every
//! other state get the prefix that separates them. Harmonised identifiers keep those prefixes few;
//! identifiers tailored to one state are shorter. A plan starts from the first kind and tailors
//! the dearest states for as long as that pays.

use super::harmonised::{self, Outlook};
use super::layers::Layers;
use super::ledger::Ledger;
use super::optional;
use crate::generation::specification::{Identifier, Specification};
use crate::solve::{Budget, Halt};
use crate::{Idx, Input, State, Word};

/// The steps for trying further outlooks.
const OUTLOOK_STEPS: u64 = 10_000_000;

/// A plan whose frontier has more inputs than this is left as it starts: its ledger would take
/// much memory, and tailoring would reach few of its states.
const MOST_BOOKED: usize = 10_000_000;

pub struct Plan<'a> {
    pub spec: &'a Specification<'a>,
    pub layers: &'a Layers,
    pub ledger: Ledger,
    /// First one group for each state, then the arrivals that have left theirs. Each state's own
    /// group has an identifier even if nothing arrives there.
    pub groups: Vec<Group>,
    /// The harmonised identifiers that it started from.
    pub shared: Vec<Identifier>,
    /// Whether the interior still gets those, and so its words are sure to be apart from each other.
    pub is_harmonised: bool,
    /// Whether its words are in the ledger.
    pub is_booked: bool,
}

/// Frontier words of one state that get one identifier.
#[derive(Clone, Default)]
pub struct Group {
    pub state: State,
    pub arrivals: Vec<(State, Input)>,
    pub identifier: Identifier,
    /// What the rivals get of it besides the shared words. Single inputs are tested anyway.
    pub prefixes: Vec<Prefix>,
}

#[derive(Clone, Copy)]
pub struct Prefix {
    pub rival: State,
    pub word: u32,
    pub length: u32,
}

impl<'a> Plan<'a> {
    pub fn harmonised(
        spec: &'a Specification<'a>,
        layers: &'a Layers,
        budget: &Budget,
    ) -> Result<Plan<'a>, Halt> {
        if !spec.machine.is_total() {
            let shared = spec.shortest_identifiers(budget)?.listed(budget)?;
            return Plan::new(spec, layers, shared, budget);
        }
        let plan = |outlook| {
            Plan::new(spec, layers, harmonised::identifiers(spec, layers, outlook, budget)?, budget)
        };
        let before = budget.left();
        let mut best = plan(Outlook::ALL[0])?;
        let affordable =
            if best.is_booked { OUTLOOK_STEPS / (1 + before - budget.left()) } else { 0 };
        optional(budget, u64::MAX, || {
            for &outlook in Outlook::ALL[1..].iter().take(affordable as usize) {
                let other = plan(outlook)?;
                if other.is_booked && other.ledger.total < best.ledger.total {
                    best = other;
                }
            }
            Ok(())
        })?;
        Ok(best)
    }

    /// For each state, the words that must follow its interior words.
    pub fn interior(&self) -> Vec<Vec<&[Input]>> {
        let mut words = vec![Vec::new(); self.spec.machine.state_count()];
        for (own, shared) in words.iter_mut().zip(&self.shared).filter(|_| self.is_harmonised) {
            own.extend(shared.iter().map(Word::as_slice));
        }
        for (rival, prefix) in self.groups.iter().flat_map(Group::prefixes) {
            words[rival].push(prefix);
        }
        for own in &mut words {
            own.sort_unstable();
            own.dedup();
        }
        words
    }

    fn new(
        spec: &'a Specification<'a>,
        layers: &'a Layers,
        shared: Vec<Identifier>,
        budget: &Budget,
    ) -> Result<Plan<'a>, Halt> {
        let mut ledger = Ledger::new(spec.machine.input_count(), &layers.hosts);
        for &(state, input) in &layers.nested {
            ledger.nest(state, input, spec.machine.step(state, input).target);
        }
        let group = |((state, identifier), arrivals): ((State, &Identifier), &Vec<_>)| {
            let (arrivals, identifier) = (arrivals.clone(), identifier.clone());
            Group { state, arrivals, identifier, prefixes: Vec::new() }
        };
        let groups = Vec::from_iter(State::enumerate(&shared).zip(&layers.arrivals).map(group));
        let is_booked = groups.iter().map(Group::size).sum::<usize>() <= MOST_BOOKED;
        for group in groups.iter().filter(|_| is_booked) {
            group.identifier.iter().for_each(|word| ledger.add(group.state, word.iter().copied()));
            group.arrivals.iter().for_each(|&(host, input)| ledger.add(host, [input]));
            budget.spend(2 * group.size())?;
            ledger.make_room(group.size())?;
            group.book(&mut ledger);
        }
        Ok(Plan { spec, layers, ledger, groups, shared, is_harmonised: true, is_booked })
    }
}

impl Group {
    pub fn prefixes(&self) -> impl Iterator<Item = (State, &[Input])> {
        let cut =
            |prefix: &Prefix| &self.identifier[prefix.word as usize][..prefix.length as usize];
        self.prefixes.iter().map(move |prefix| (prefix.rival, cut(prefix)))
    }

    pub fn inputs(&self) -> usize {
        self.identifier.iter().map(Vec::len).sum()
    }

    /// How many inputs booking its own words takes.
    pub fn size(&self) -> usize {
        self.arrivals.len() * (self.inputs() + self.identifier.len())
    }

    pub fn book(&self, ledger: &mut Ledger) {
        self.words().for_each(|(host, word)| ledger.add(host, word));
    }

    pub fn unbook(&self, ledger: &mut Ledger) {
        self.words().for_each(|(host, word)| ledger.remove(host, word));
    }

    fn words(&self) -> impl Iterator<Item = (State, impl Iterator<Item = Input>)> {
        let own = self.arrivals.iter().flat_map(|&(host, input)| {
            self.identifier.iter().map(move |word| (host, Some(input), &word[..]))
        });
        let rivals = self.prefixes().map(|(rival, prefix)| (rival, None, prefix));
        own.chain(rivals)
            .map(|(host, first, rest)| (host, first.into_iter().chain(rest.iter().copied())))
    }
}
