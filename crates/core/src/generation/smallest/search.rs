//! A beam search for the cheapest words that tell one state from its rivals.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::layers::Demand;
use super::ledger::{Ledger, Quote};
use super::log2;
use crate::generation::specification::{Identifier, Specification};
use crate::solve::{Budget, Halt};
use crate::{Input, State, Word};

/// A guess at how many more words it takes to halve the rivals that one word has lost.
const WORDS_PER_HALVING: f64 = 0.7;

pub struct Search<'a> {
    pub spec: &'a Specification<'a>,
    /// Prices the prefix that each rival must be given too.
    pub ledger: &'a Ledger,
    pub state: State,
    pub demand: Demand,
    /// Suffixes that are tested after the state anyway, and that a word may extend.
    pub given: &'a [Word],
    pub width: usize,
    /// How much counts of what the rivals must be given.
    pub share: f64,
    /// How many identifiers to return.
    pub wanted: usize,
    pub budget: &'a Budget<'a>,
}

/// Some finished words and one under way.
#[derive(Clone)]
struct Attempt {
    cost: f64,
    finished: Identifier,
    word: Word,
    /// Whether the word has gone beyond the given ones.
    has_left: bool,
    at: State,
    /// The rivals that this word may still separate.
    live: Vec<Rival>,
    /// Those that it has merged with the state, or left the specification of.
    lost: Vec<State>,
}

#[derive(Clone, Copy)]
struct Rival {
    origin: State,
    at: State,
    quote: Quote,
}

/// A set of rivals in brief.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: usize,
    /// The longest of their shortest separators.
    distance: u32,
    digest: u64,
}

/// An attempt and one more input, not yet carried out.
struct Move {
    promise: f64,
    digest: u64,
    attempt: usize,
    input: Input,
}

enum Fate {
    Separated(f32),
    Live(Rival),
    Lost,
}

impl Search<'_> {
    /// Identifiers that start with `stem` and cost less than `bound`, cheapest first. Round n
    /// looks for their nth word.
    pub fn run(
        &self,
        stem: &[Input],
        rivals: Vec<State>,
        mut bound: f64,
    ) -> Result<Vec<Identifier>, Halt> {
        let empty = self.open(0.0, Identifier::new(), rivals);
        let start = stem.iter().fold(empty, |attempt, &input| self.advance(&attempt, input));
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
            let mut stops: Vec<(Move, Attempt)> = Vec::new();
            while !beam.is_empty() {
                let (mut onward, mut stopping) = (Vec::new(), Vec::new());
                for (number, attempt) in beam.iter().enumerate() {
                    self.weigh(number, attempt, bound, &mut onward, &mut stopping)?;
                }
                stopping.sort_by(|a, b| a.promise.total_cmp(&b.promise));
                for stop in stopping.into_iter().take(self.width) {
                    let stopped = self.stop(self.advance(&beam[stop.attempt], stop.input));
                    if stopped.live.is_empty() {
                        found.push((stopped.cost, stopped.finished));
                    } else {
                        stops.push((stop, stopped));
                    }
                }
                found.sort_by(|a, b| a.0.total_cmp(&b.0));
                found.truncate(self.wanted);
                bound = found.get(self.wanted - 1).map_or(bound, |last| last.0);
                onward.sort_by(|a, b| a.promise.total_cmp(&b.promise));
                let fresh = onward.iter().filter(|next| seen.insert(next.digest)).take(self.width);
                beam = fresh.map(|next| self.advance(&beam[next.attempt], next.input)).collect();
            }
            stops.sort_by(|a, b| a.0.promise.total_cmp(&b.0.promise));
            let fresh = stops.into_iter().filter(|(stop, _)| seen.insert(stop.digest));
            beam = fresh.take(self.width).map(|(_, attempt)| attempt).collect();
        }
        Ok(found.into_iter().map(|(_, identifier)| identifier).collect())
    }

    /// What `input` adds to the state's own tests, and whether it is beyond the given words.
    fn own_price(&self, attempt: &Attempt, input: Input) -> (f64, bool) {
        if attempt.has_left {
            return (self.demand.count, true);
        }
        let depth = attempt.word.len();
        let passes = |word: &&Word| word.len() > depth && word.starts_with(&attempt.word);
        if self.given.iter().filter(passes).any(|word| word[depth] == input) {
            return (0.0, false);
        }
        let branches = self.given.iter().chain(&attempt.finished).any(|word| passes(&word));
        let opening = self.demand.opening + self.demand.count * depth as f64;
        (self.demand.count + if branches { opening } else { 0.0 }, true)
    }

    /// Ends the word and opens the next.
    fn stop(&self, Attempt { cost, mut finished, word, live, mut lost, .. }: Attempt) -> Attempt {
        finished.push(word);
        lost.extend(live.iter().map(|rival| rival.origin));
        self.open(cost, finished, lost)
    }

    fn open(&self, cost: f64, finished: Identifier, rivals: Vec<State>) -> Attempt {
        let rival = |origin| Rival { origin, at: origin, quote: self.ledger.start(origin) };
        let live = rivals.into_iter().map(rival).collect();
        Attempt {
            cost,
            finished,
            word: Word::new(),
            has_left: false,
            at: self.state,
            live,
            lost: Vec::new(),
        }
    }

    /// Judges each input as a way to go on with the word, and as its last.
    fn weigh(
        &self,
        number: usize,
        attempt: &Attempt,
        bound: f64,
        onward: &mut Vec<Move>,
        stopping: &mut Vec<Move>,
    ) -> Result<(), Halt> {
        self.budget.spend(
            (attempt.live.len() + 4) * self.spec.machine.input_count() + attempt.lost.len(),
        )?;
        let note = |tally: &mut Tally, origin| {
            tally.add(self.spec.distance(self.state, origin), origin, origin)
        };
        let halving = self.demand.count + WORDS_PER_HALVING * self.demand.opening;
        let mut lost_before = Tally::default();
        attempt.lost.iter().for_each(|&origin| note(&mut lost_before, origin));
        for (input, step) in self.spec.machine.moves(attempt.at) {
            let (price, has_left) = self.own_price(attempt, input);
            let mut cost = attempt.cost + price;
            let (mut live, mut lost, mut owed) = (Tally::default(), lost_before, 0.0);
            let mut left = lost_before;
            for &rival in &attempt.live {
                match self.fate(attempt.at, rival, input) {
                    Fate::Separated(price) => cost += self.share * f64::from(price),
                    Fate::Lost => {
                        note(&mut lost, rival.origin);
                        note(&mut left, rival.origin);
                    }
                    Fate::Live(rival) => {
                        live.add(self.spec.distance(step.target, rival.at), rival.origin, rival.at);
                        note(&mut left, rival.origin);
                        owed += self.share * f64::from(rival.quote.price);
                    }
                }
            }
            let least = |tally: Tally| self.demand.count * f64::from(tally.distance);
            let has_spare = attempt.finished.len() + 1 < self.given.len();
            let afresh = |tally: Tally| match tally.count {
                0 => 0.0,
                _ if has_spare => self.demand.count,
                _ => self.demand.opening + least(tally),
            };
            let later = |tally: Tally| afresh(tally) + halving * log2(tally.count);
            if left.count < attempt.live.len() + attempt.lost.len() && cost + afresh(left) < bound {
                let promise = cost + later(left);
                stopping.push(Move { promise, digest: left.digest, attempt: number, input });
            }
            let floor = match lost.count {
                0 if has_left => least(live).min(afresh(left)),
                _ => afresh(lost),
            };
            if live.count > 0 && cost + floor < bound {
                let promise =
                    cost + owed + least(live) + self.demand.count * log2(live.count) + later(lost);
                let digest = FxBuildHasher.hash_one((live.digest, lost.digest, step.target));
                onward.push(Move { promise, digest, attempt: number, input });
            }
        }
        Ok(())
    }

    fn advance(&self, attempt: &Attempt, input: Input) -> Attempt {
        let (price, has_left) = self.own_price(attempt, input);
        let mut next = Attempt {
            cost: attempt.cost + price,
            has_left,
            finished: attempt.finished.clone(),
            word: [&attempt.word[..], &[input]].concat(),
            at: self.spec.machine.step(attempt.at, input).target,
            live: Vec::new(),
            lost: attempt.lost.clone(),
        };
        for &rival in &attempt.live {
            match self.fate(attempt.at, rival, input) {
                Fate::Separated(price) => next.cost += self.share * f64::from(price),
                Fate::Live(rival) => next.live.push(rival),
                Fate::Lost => next.lost.push(rival.origin),
            }
        }
        next
    }

    #[inline]
    fn fate(&self, at: State, rival: Rival, input: Input) -> Fate {
        let (own, other) =
            (self.spec.machine.step(at, input), self.spec.machine.step(rival.at, input));
        if own == other || !other.is_defined() {
            return Fate::Lost;
        }
        let quote = self.ledger.extend(rival.quote, input);
        if own.output == other.output {
            Fate::Live(Rival { at: other.target, quote, ..rival })
        } else {
            Fate::Separated(quote.price)
        }
    }
}

impl Tally {
    /// A clash of digests can only hide an attempt from the search.
    #[inline]
    fn add(&mut self, distance: u32, origin: State, at: State) {
        self.count += 1;
        self.distance = self.distance.max(distance);
        let mixed = FxBuildHasher.hash_one((origin, at)) | 1;
        self.digest = self.digest.wrapping_add(mixed.wrapping_mul(mixed >> 29));
    }
}
