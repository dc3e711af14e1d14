//! Local search on a plan. Each pass may be cut short anywhere, and leaves the plan valid.

use std::cmp::Reverse;

use super::optional;
use super::plan::{Group, Plan, Prefix};
use super::search::Search;
use crate::generation::specification::{Identifier, separating_prefix};
use crate::solve::cover::SetCover;
use crate::solve::{Budget, Halt, Optimum};
use crate::{Idx, Input, Output, State, Word};

/// The steps for each pass.
const STEPS: u64 = 12_000_000;
/// The rivals that a search for the end of an identifier deals with.
const NEAREST_RIVALS: usize = 32;
/// The most groups that are redone at once, and how often in a row that may gain nothing.
const MOST_SHAKEN: u32 = 40;
const PATIENCE: usize = 20;
const MANY_WORDS: usize = 4;
const WIDEST_BEAM: usize = 8;

/// What one search may change, and how hard it tries.
#[derive(Clone, Copy)]
struct Scope<'s> {
    /// How the identifier's first word must start.
    stem: &'s [Input],
    /// The states that the stem may leave unseparated.
    rivals: &'s [State],
    /// How much counts of what the identifier costs the interior.
    share: f64,
    width: usize,
}

impl<'a> Plan<'a> {
    pub fn improve(&mut self, budget: &Budget) -> Result<(), Halt> {
        if !self.is_booked {
            return Ok(());
        }
        budget.stage("tailoring state identifiers");
        optional(budget, STEPS, || self.cover_all(budget))?;
        if self.spec.machine.is_total() && self.layers.rivals.len() > 4 * NEAREST_RIVALS {
            optional(budget, STEPS, || self.tailor_ends(budget))?;
        }
        if optional(budget, STEPS, || self.tailor_all(budget))?.is_some() {
            optional(budget, STEPS, || self.release(budget).and_then(|()| self.shake(budget)))?;
            optional(budget, STEPS / 2, || self.refine(budget))?;
        }
        Ok(())
    }

    /// Whether there may be time to tailor every state. Each takes a few steps for each transition.
    pub fn is_small(&self) -> bool {
        let machine = self.spec.machine;
        4 * machine.state_count().pow(2) * machine.input_count() <= STEPS as usize
    }

    /// Where most inputs merge states, an identifier has many words and choosing them is a set cover.
    fn cover_all(&mut self, budget: &Budget) -> Result<(), Halt> {
        for number in self.dearest_first() {
            let group = &self.groups[number];
            if group.identifier.len() < MANY_WORDS {
                continue;
            }
            let rivals =
                || self.layers.rivals.iter().copied().filter(|&rival| rival != group.state);
            let mut pool = group.identifier.clone();
            pool.extend(rivals().map(|rival| self.spec.separator(group.state, rival).collect()));
            pool.sort_unstable();
            pool.dedup();
            budget.spend(4 * (pool.len() * self.layers.rivals.len() + group.size()))?;
            let demand = self.layers.demand(&group.arrivals);
            let cost = |word: &Word| (demand.price(1, word.len()) / demand.count) as u64;
            let mut cover = SetCover::new(pool.iter().map(cost).collect())?;
            for rival in rivals() {
                let separates = |&word: &u32| {
                    separating_prefix(self.spec.machine, group.state, rival, &pool[word as usize])
                        .is_some()
                };
                cover.require((0..pool.len() as u32).filter(separates))?;
            }
            let Some(Optimum::Exact(selection) | Optimum::Open { best: Some(selection), .. }) =
                optional(budget, STEPS / 100, || Ok(cover.minimum(budget)))?
            else {
                continue;
            };
            let words = selection.chosen.iter().map(|&word| pool[word as usize].clone()).collect();
            let (old, total) = (group.clone(), self.ledger.total);
            self.replace(number, self.fitted(&old, words, self.whole()));
            if self.ledger.total > total {
                self.replace(number, old);
            }
        }
        Ok(())
    }

    fn tailor_all(&mut self, budget: &Budget) -> Result<(), Halt> {
        self.dearest_first()
            .into_iter()
            .try_for_each(|group| self.tailor(group, self.whole(), budget))
    }

    /// Tailors only what follows the inputs that leave a state with few rivals, which takes no
    /// longer in a large machine than in a small one.
    fn tailor_ends(&mut self, budget: &Budget) -> Result<(), Halt> {
        let machine = self.spec.machine;
        let answers = |state: State| {
            machine.run(state, &self.shared[state][0]).map(|step| step.output).collect()
        };
        let answers: Vec<Vec<Output>> = machine.states().map(answers).collect();
        let mut row = self.layers.rivals.clone();
        row.sort_by_key(|&state| &answers[state]);
        for state in self.dearest_first() {
            budget.spend(8 * NEAREST_RIVALS)?;
            let own = &answers[state];
            let agreement = |&rival: &State| {
                own.iter().zip(&answers[rival]).take_while(|(a, b)| a == b).count()
            };
            let place = row.partition_point(|&rival| answers[rival] < *own);
            let mut rivals = row[place.saturating_sub(NEAREST_RIVALS + 1)
                ..row.len().min(place + NEAREST_RIVALS + 1)]
                .to_vec();
            rivals.sort_by_cached_key(|rival| Reverse(agreement(rival)));
            let length = agreement(&rivals[NEAREST_RIVALS]) + 1;
            rivals.retain(|rival| agreement(rival) >= length);
            if let Some(stem) = self.shared[state][0].get(..length).map(<[Input]>::to_vec) {
                self.tailor(state, Scope { stem: &stem, rivals: &rivals, ..self.whole() }, budget)?;
            }
        }
        Ok(())
    }

    /// Replaces the shared identifiers by the prefixes that are really needed.
    fn release(&mut self, budget: &Budget) -> Result<(), Halt> {
        for number in self.dearest_first() {
            budget.spend(8 * self.layers.rivals.len())?;
            let old = std::mem::take(&mut self.groups[number]);
            old.unbook(&mut self.ledger);
            self.groups[number] = self.fitted(&old, old.identifier.clone(), self.whole());
            self.groups[number].book(&mut self.ledger);
        }
        for (state, identifier) in State::enumerate(&self.shared) {
            identifier.iter().for_each(|word| self.ledger.remove(state, word.iter().copied()));
        }
        self.is_harmonised = false;
        Ok(())
    }

    /// Similar states share what they ask of the interior, so none gains by changing alone. This
    /// redoes several at once, at first with only a share of the interior's price.
    fn shake(&mut self, budget: &Budget) -> Result<(), Halt> {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut row = self.dearest_first();
        row.sort_by_key(|&group| self.spec.separators.position(self.groups[group].state));
        let mut idle = 0;
        while idle < PATIENCE {
            budget.spend(row.len() + 1)?;
            let size = (rng.u32(2..=MOST_SHAKEN) as usize).min(row.len());
            let mut chosen = row[rng.u32(..=(row.len() - size) as u32) as usize..][..size].to_vec();
            chosen.sort_by_cached_key(|_| rng.u32(..));
            let total = self.ledger.total;
            let before = Vec::from_iter(chosen.iter().map(|&group| self.groups[group].clone()));
            for &number in &chosen {
                let group = &mut self.groups[number];
                group
                    .prefixes()
                    .for_each(|(rival, prefix)| self.ledger.remove(rival, prefix.iter().copied()));
                group.prefixes.clear();
            }
            let width = rng.u32(1..=WIDEST_BEAM as u32) as usize;
            let redone = [rng.f64() / 2.0, 1.0].into_iter().try_for_each(|share| {
                let scope = Scope { share, width, ..self.whole() };
                chosen.iter().try_for_each(|&group| self.tailor(group, scope, budget))
            });
            idle = if self.ledger.total < total { 0 } else { idle + 1 };
            if redone.is_err() || self.ledger.total > total {
                chosen
                    .into_iter()
                    .zip(before)
                    .for_each(|(number, group)| self.replace(number, group));
            }
            redone?;
        }
        Ok(())
    }

    /// Lets an arrival leave its group if it can make use of the words that its host must have.
    fn refine(&mut self, budget: &Budget) -> Result<(), Halt> {
        loop {
            let before = self.ledger.total;
            for state in 0..self.spec.machine.state_count() {
                for place in (0..self.groups[state].arrivals.len()).rev() {
                    let group = &self.groups[state];
                    let below = self.ledger.below(group.arrivals[place]);
                    budget.spend(4 + 4 * below.len())?;
                    if group.arrivals.len() > 1
                        && below.iter().any(|word| !group.identifier.contains(word))
                    {
                        self.single_out(state, place, budget)?;
                    }
                }
            }
            self.tailor_all(budget)?;
            if self.ledger.total >= before {
                return Ok(());
            }
        }
    }

    fn single_out(&mut self, number: usize, place: usize, budget: &Budget) -> Result<(), Halt> {
        let (whole, total) = (self.groups[number].clone(), self.ledger.total);
        budget.spend(4 * whole.size())?;
        let mut rest = whole.clone();
        let single = Group { arrivals: vec![rest.arrivals.swap_remove(place)], ..whole.clone() };
        let last = self.groups.len();
        self.groups.push(Group::default());
        self.replace(last, single);
        self.replace(number, rest);
        self.tailor(last, self.whole(), budget)?;
        if self.ledger.total >= total {
            self.replace(number, whole);
            self.groups.swap_remove(last).unbook(&mut self.ledger);
        }
        Ok(())
    }

    /// Searches for a cheaper identifier for one group.
    fn tailor(&mut self, number: usize, scope: Scope, budget: &Budget) -> Result<(), Halt> {
        let size = scope.rivals.len() + self.groups[number].size();
        budget.spend(4 * size)?;
        self.ledger.make_room(size)?;
        let mut best = std::mem::take(&mut self.groups[number]);
        let (state, booked) = (best.state, self.ledger.total);
        best.unbook(&mut self.ledger);
        let mut least = booked - self.ledger.total;
        if !self.is_harmonised {
            best = self.fitted(&best, best.identifier.clone(), scope);
            least = self.cost(&best, scope);
        }
        let given = match best.arrivals[..] {
            [arrival] if scope.stem.is_empty() => self.ledger.below(arrival),
            _ => Vec::new(),
        };
        let is_free = |rival| {
            self.cheapest_prefix(state, rival, &given).is_some_and(|(price, _)| price == 0.0)
        };
        let rivals = scope
            .rivals
            .iter()
            .copied()
            .filter(|&rival| rival != state && !is_free(rival))
            .collect();
        let (demand, Scope { share, width, .. }) = (self.layers.demand(&best.arrivals), scope);
        let search = Search {
            spec: self.spec,
            ledger: &self.ledger,
            state,
            demand,
            given: &given,
            share,
            width,
            wanted: 2,
            budget,
        };
        // The search sees no overlap among its own words, so it may overrate a winner a little.
        let found = search.run(scope.stem, rivals, least * 1.02);
        for words in found.iter().flatten() {
            let group = self.fitted(&best, [&given[..], words].concat(), scope);
            let cost = self.cost(&group, scope);
            if cost <= least {
                (least, best) = (cost, group);
            }
        }
        best.book(&mut self.ledger);
        self.groups[number] = best;
        budget.spend(4 * size * found?.len())
    }

    fn whole(&self) -> Scope<'a> {
        let rivals = &self.layers.rivals;
        let width = if rivals.len() > 4 * NEAREST_RIVALS { 2 } else { WIDEST_BEAM };
        Scope { stem: &[], rivals, share: 1.0, width }
    }

    /// The groups that have arrivals.
    fn dearest_first(&self) -> Vec<usize> {
        let costs = Vec::from_iter(self.groups.iter().map(|group| self.own_cost(group)));
        let mut order = Vec::from_iter(
            (0..costs.len()).filter(|&group| !self.groups[group].arrivals.is_empty()),
        );
        order.sort_by(|&a, &b| costs[b].total_cmp(&costs[a]));
        order
    }

    fn replace(&mut self, number: usize, group: Group) {
        group.book(&mut self.ledger);
        std::mem::replace(&mut self.groups[number], group).unbook(&mut self.ledger);
    }

    /// What a group's identifier costs if it overlaps with nothing.
    fn own_cost(&self, group: &Group) -> f64 {
        self.layers
            .demand(&group.arrivals)
            .price(group.identifier.len().saturating_sub(1), group.inputs())
    }

    /// What a group that is not booked would add.
    fn cost(&mut self, group: &Group, Scope { share, .. }: Scope) -> f64 {
        group.book(&mut self.ledger);
        let total = self.ledger.total;
        group.unbook(&mut self.ledger);
        share * (total - self.ledger.total) + (1.0 - share) * self.own_cost(group)
    }

    /// The group with as much of `identifier` as its rivals' cheapest prefixes need.
    fn fitted(&self, group: &Group, mut identifier: Identifier, scope: Scope) -> Group {
        let rivals = scope.rivals.iter().filter(|&&rival| rival != group.state);
        let cheapest = rivals.map(|&rival| self.cheapest_prefix(group.state, rival, &identifier));
        let mut prefixes =
            Vec::from_iter(cheapest.map(|found| found.expect("it separates every rival").1));
        let mut needed = vec![0; identifier.len()];
        if let Some(first) = needed.first_mut() {
            *first = scope.stem.len() as u32;
        }
        for prefix in &prefixes {
            needed[prefix.word as usize] = prefix.length.max(needed[prefix.word as usize]);
        }
        identifier
            .iter_mut()
            .zip(&needed)
            .for_each(|(word, &length)| word.truncate(length as usize));
        identifier.retain(|word| !word.is_empty());
        prefixes.retain(|prefix| prefix.length > 1);
        for prefix in &mut prefixes {
            prefix.word =
                needed[..prefix.word as usize].iter().filter(|&&length| length > 0).count() as u32;
        }
        Group { state: group.state, arrivals: group.arrivals.clone(), identifier, prefixes }
    }

    fn cheapest_prefix(&self, state: State, rival: State, words: &[Word]) -> Option<(f32, Prefix)> {
        let prefixes = (0..).zip(words).filter_map(|(word, inputs)| {
            let length = separating_prefix(self.spec.machine, state, rival, inputs)?;
            let extend = |quote, &input| self.ledger.extend(quote, input);
            let price = inputs[..length].iter().fold(self.ledger.start(rival), extend).price;
            Some((price, Prefix { rival, word, length: length as u32 }))
        });
        prefixes.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
