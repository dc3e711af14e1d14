//! A beam search for the cheapest words that tell one state from all others, its *rivals*.
//!
//! An identifier grows an input at a time. Each input separates some rivals, leaves some *live*, and
//! *loses* those that it merges with the state, which then need a further word. The beam keeps the
//! partial identifiers with the least cost so far plus an estimate of the rest.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::cost_tree::{CostTree, Cursor};
use super::layers::Weight;
use super::log2;
use crate::generation::specification::{Identifier, Specification};
use crate::solve::{Budget, Halt};
use crate::{Input, State, Word};

/// An estimate of how many more words it takes to halve the rivals that one word has lost.
const WORDS_PER_HALVING: f64 = 0.7;

pub struct BeamSearch<'a> {
    pub spec: &'a Specification<'a>,
    /// Prices the prefix that each rival must be given too.
    pub costs: &'a CostTree,
    pub state: State,
    pub weight: Weight,
    /// Suffixes that are tested after the state anyway, and that a word may extend.
    pub given: &'a [Word],
    pub width: usize,
    /// The weight, from 0 to 1, of the cost of the prefixes that the rivals must be given.
    pub rival_weight: f64,
    /// How many identifiers to return.
    pub wanted: usize,
    pub budget: &'a Budget<'a>,
}

/// Some finished words and one under way.
#[derive(Clone)]
struct Partial {
    cost: f64,
    finished: Identifier,
    word: Word,
    /// Whether the word has gone beyond the given ones.
    has_left: bool,
    at: State,
    /// The rivals that this word may still separate.
    live: Vec<Rival>,
    /// Those that it has merged with the state, or that do not define it.
    lost: Vec<State>,
}

#[derive(Clone, Copy)]
struct Rival {
    origin: State,
    at: State,
    cursor: Cursor,
}

/// What the estimates need of a set of rivals, with a hash of it.
#[derive(Clone, Copy, Default)]
struct Summary {
    count: usize,
    /// The longest of their shortest separators.
    distance: u32,
    hash: u64,
}

/// A partial identifier and one more input, with the estimated cost of completing that.
struct Move {
    estimate: f64,
    hash: u64,
    partial: usize,
    input: Input,
}

enum Effect {
    Separated(f32),
    Live(Rival),
    Lost,
}

impl BeamSearch<'_> {
    /// Identifiers that start with `stem` and cost less than `bound`, cheapest first. Round n
    /// looks for their nth word.
    pub fn run(
        &self,
        stem: &[Input],
        rivals: Vec<State>,
        mut bound: f64,
    ) -> Result<Vec<Identifier>, Halt> {
        let empty = self.open(0.0, Identifier::new(), rivals);
        let start = stem.iter().fold(empty, |partial, &input| self.advance(&partial, input));
        let mut found = Vec::new();
        let mut beam = vec![start];
        if beam[0].live.is_empty() || !stem.is_empty() {
            let stopped = self.stop(beam[0].clone());
            if stopped.live.is_empty() {
                return Ok(vec![stopped.finished]);
            }
            beam.push(stopped);
        }
        while !beam.is_empty() {
            let mut seen = FxHashSet::default();
            let mut stops: Vec<(Move, Partial)> = Vec::new();
            while !beam.is_empty() {
                let (mut onward, mut stopping) = (Vec::new(), Vec::new());
                for (number, partial) in beam.iter().enumerate() {
                    self.rate(number, partial, bound, &mut onward, &mut stopping)?;
                }
                stopping.sort_by(|a, b| a.estimate.total_cmp(&b.estimate));
                for stop in stopping.into_iter().take(self.width) {
                    let stopped = self.stop(self.advance(&beam[stop.partial], stop.input));
                    if stopped.live.is_empty() {
                        found.push((stopped.cost, stopped.finished));
                    } else {
                        stops.push((stop, stopped));
                    }
                }
                found.sort_by(|a, b| a.0.total_cmp(&b.0));
                found.truncate(self.wanted);
                bound = found.get(self.wanted - 1).map_or(bound, |last| last.0);
                onward.sort_by(|a, b| a.estimate.total_cmp(&b.estimate));
                let fresh = onward.iter().filter(|next| seen.insert(next.hash)).take(self.width);
                beam = fresh.map(|next| self.advance(&beam[next.partial], next.input)).collect();
            }
            stops.sort_by(|a, b| a.0.estimate.total_cmp(&b.0.estimate));
            let fresh = stops.into_iter().filter(|(stop, _)| seen.insert(stop.hash));
            beam = fresh.take(self.width).map(|(_, partial)| partial).collect();
        }
        Ok(found.into_iter().map(|(_, identifier)| identifier).collect())
    }

    /// What `input` adds to the state's own tests, and whether it is beyond the given words.
    fn own_price(&self, partial: &Partial, input: Input) -> (f64, bool) {
        if partial.has_left {
            return (self.weight.count, true);
        }
        let depth = partial.word.len();
        let passes = |word: &&Word| word.len() > depth && word.starts_with(&partial.word);
        if self.given.iter().filter(passes).any(|word| word[depth] == input) {
            return (0.0, false);
        }
        let branches = self.given.iter().chain(&partial.finished).any(|word| passes(&word));
        let restart = self.weight.restart + self.weight.count * depth as f64;
        (self.weight.count + if branches { restart } else { 0.0 }, true)
    }

    /// Ends the word and opens the next.
    fn stop(&self, Partial { cost, mut finished, word, live, mut lost, .. }: Partial) -> Partial {
        finished.push(word);
        lost.extend(live.iter().map(|rival| rival.origin));
        self.open(cost, finished, lost)
    }

    fn open(&self, cost: f64, finished: Identifier, rivals: Vec<State>) -> Partial {
        let rival = |origin| Rival { origin, at: origin, cursor: self.costs.start(origin) };
        let live = rivals.into_iter().map(rival).collect();
        Partial {
            cost,
            finished,
            word: Word::new(),
            has_left: false,
            at: self.state,
            live,
            lost: Vec::new(),
        }
    }

    /// Rates each input as a way to go on with the word, and as its last.
    fn rate(
        &self,
        number: usize,
        partial: &Partial,
        bound: f64,
        onward: &mut Vec<Move>,
        stopping: &mut Vec<Move>,
    ) -> Result<(), Halt> {
        self.budget.spend(
            (partial.live.len() + 4) * self.spec.machine.input_count() + partial.lost.len(),
        )?;
        let note = |summary: &mut Summary, origin| {
            summary.add(self.spec.distance(self.state, origin), origin, origin)
        };
        let halving = self.weight.count + WORDS_PER_HALVING * self.weight.restart;
        let mut lost_before = Summary::default();
        partial.lost.iter().for_each(|&origin| note(&mut lost_before, origin));
        for (input, step) in self.spec.machine.moves(partial.at) {
            let (price, has_left) = self.own_price(partial, input);
            let mut cost = partial.cost + price;
            let (mut live, mut lost, mut pending) = (Summary::default(), lost_before, 0.0);
            let mut left = lost_before;
            for &rival in &partial.live {
                match self.effect(partial.at, rival, input) {
                    Effect::Separated(price) => cost += self.rival_weight * f64::from(price),
                    Effect::Lost => {
                        note(&mut lost, rival.origin);
                        note(&mut left, rival.origin);
                    }
                    Effect::Live(rival) => {
                        live.add(self.spec.distance(step.target, rival.at), rival.origin, rival.at);
                        note(&mut left, rival.origin);
                        pending += self.rival_weight * f64::from(rival.cursor.price);
                    }
                }
            }
            let least = |summary: Summary| self.weight.count * f64::from(summary.distance);
            let has_spare = partial.finished.len() + 1 < self.given.len();
            let afresh = |summary: Summary| match summary.count {
                0 => 0.0,
                _ if has_spare => self.weight.count,
                _ => self.weight.restart + least(summary),
            };
            let later = |summary: Summary| afresh(summary) + halving * log2(summary.count);
            if left.count < partial.live.len() + partial.lost.len() && cost + afresh(left) < bound {
                let estimate = cost + later(left);
                stopping.push(Move { estimate, hash: left.hash, partial: number, input });
            }
            let floor = match lost.count {
                0 if has_left => least(live).min(afresh(left)),
                _ => afresh(lost),
            };
            if live.count > 0 && cost + floor < bound {
                let estimate = cost
                    + pending
                    + least(live)
                    + self.weight.count * log2(live.count)
                    + later(lost);
                let hash = FxBuildHasher.hash_one((live.hash, lost.hash, step.target));
                onward.push(Move { estimate, hash, partial: number, input });
            }
        }
        Ok(())
    }

    fn advance(&self, partial: &Partial, input: Input) -> Partial {
        let (price, has_left) = self.own_price(partial, input);
        let mut next = Partial {
            cost: partial.cost + price,
            has_left,
            finished: partial.finished.clone(),
            word: [&partial.word[..], &[input]].concat(),
            at: self.spec.machine.step(partial.at, input).target,
            live: Vec::new(),
            lost: partial.lost.clone(),
        };
        for &rival in &partial.live {
            match self.effect(partial.at, rival, input) {
                Effect::Separated(price) => next.cost += self.rival_weight * f64::from(price),
                Effect::Live(rival) => next.live.push(rival),
                Effect::Lost => next.lost.push(rival.origin),
            }
        }
        next
    }

    #[inline(always)]
    fn effect(&self, at: State, rival: Rival, input: Input) -> Effect {
        let (own, other) =
            (self.spec.machine.step(at, input), self.spec.machine.step(rival.at, input));
        if own == other || !other.is_defined() {
            return Effect::Lost;
        }
        let cursor = self.costs.extend(rival.cursor, input);
        if own.output == other.output {
            Effect::Live(Rival { at: other.target, cursor, ..rival })
        } else {
            Effect::Separated(cursor.price)
        }
    }
}

impl Summary {
    /// A clash of hashes can only hide a candidate from the search.
    #[inline]
    fn add(&mut self, distance: u32, origin: State, at: State) {
        self.count += 1;
        self.distance = self.distance.max(distance);
        let mixed = FxBuildHasher.hash_one((origin, at)) | 1;
        self.hash = self.hash.wrapping_add(mixed.wrapping_mul(mixed >> 29));
    }
}
