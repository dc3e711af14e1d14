//! The judge of an observed run at a tolerance. It is exact: it follows *zones*, the sets of real
//! positions at which the specification could have been given the inputs so far.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::space::{Gauge, NEVER, units};
use super::{Action, Extended, Trouble};
use crate::ratio::{self, Ratio};
use crate::solve::{Budget, Limit};
use crate::{Input, State, Symbol};

const ZONES: Limit = Limit { counts: "zones in judging one input of a run", most: 2_000_000 };

/// An input, its answer, and how far each magnitude had been raised since the start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    pub input: Input,
    pub output: Symbol,
    pub positions: Vec<Ratio>,
    /// A magnitude whose position may as well be any greater one.
    pub open: Option<usize>,
}

impl Extended {
    /// The inputs of `word`, each with the next of `outputs`.
    pub fn observations(
        &self,
        word: &[Symbol],
        outputs: impl IntoIterator<Item = Symbol>,
    ) -> Result<Vec<Observation>, Trouble> {
        let mut positions = vec![ratio::whole(0); self.magnitudes.len()];
        let (mut outputs, mut run) = (outputs.into_iter(), Vec::new());
        for symbol in word {
            match Action::read(symbol, &self.inputs) {
                Some(Action::Input(input)) => run.extend(outputs.next().map(|output| {
                    Observation { input, output, positions: positions.clone(), open: None }
                })),
                Some(Action::Raise(name, amount)) if let Some(which) = self.magnitude(&name) => {
                    positions[which] += amount
                }
                _ => return Err(Trouble::Foreign(symbol.clone())),
            }
        }
        Ok(run)
    }
}

/// How many observations, from the first on, a machine without variables and clocks can repeat
/// with each input in its place or less than `tolerance` from it, and in the same order.
pub fn tolerates(
    machine: &Extended,
    run: &[Observation],
    tolerance: &Ratio,
    budget: &Budget,
) -> Result<usize, Trouble> {
    let gauge = |(which, magnitude)| {
        let positions = run.iter().map(|seen| -> &Ratio { &seen.positions[which] });
        Gauge::new(magnitude, positions.chain([tolerance]))
    };
    let gauges: Vec<Gauge> =
        machine.magnitudes.iter().enumerate().map(gauge).collect::<Result<_, _>>()?;
    let mut places = Places::from_iter([(machine.initial, vec![Zone::ORIGIN; gauges.len()])]);
    for (done, seen) in run.iter().enumerate() {
        budget.spend(200 * gauges.len())?;
        let window = |(which, gauge): (usize, &Gauge)| {
            let centre = units(&seen.positions[which], &gauge.unit)?;
            let reach = units(tolerance, &gauge.unit)?;
            let bound = if reach == 0 { at_most } else { below };
            let upper = if seen.open == Some(which) { FREE } else { bound(centre + reach) };
            Ok([bound(reach - centre), upper])
        };
        let windows: Vec<[Bound; 2]> =
            gauges.iter().enumerate().map(window).collect::<Result<_, Limit>>()?;
        let (mut answered, mut next) = (Places::default(), 0);
        while let Some((state, zones)) = places.get_index(next).cloned() {
            budget.spend(40 * (1 + gauges.len() * gauges.len()) + machine.rules.len() / 4)?;
            ZONES.admit(places.len() + answered.len())?;
            next += 1;
            let threshold = |which: usize| gauges[which].triggers[state].0;
            let grown = |which: usize| zones[which].grown().and(NOW, START, windows[which][1]);
            let waiting = |which: usize| grown(which)?.counting_below(threshold(which));
            let all = 0..gauges.len();
            for due in all.clone().filter(|&due| threshold(due) != NEVER) {
                let fired = || grown(due)?.counting_exactly(threshold(due)).map(Zone::zeroed);
                let zone = |which| if which == due { fired() } else { waiting(which) };
                if let Some(zones) = all.clone().map(zone).collect() {
                    enter(&gauges, gauges[due].triggers[state].1, zones, &mut places);
                }
            }
            let placed = |which| waiting(which)?.and(START, NOW, windows[which][0]);
            let Some(zones) = all.map(placed).collect::<Option<Vec<Zone>>>() else { continue };
            for rule in machine.rules.iter().filter(|rule| {
                (rule.source, rule.input) == (state, seen.input)
                    && machine.outputs[rule.output] == seen.output
            }) {
                let mut zones = zones.clone();
                rule.zeroed_counters.iter().for_each(|&which| zones[which] = zones[which].zeroed());
                enter(&gauges, rule.target, zones, &mut answered);
            }
        }
        if answered.is_empty() {
            return Ok(done);
        }
        places = answered;
    }
    Ok(run.len())
}

/// States, each with a zone for each magnitude.
type Places = IndexSet<(State, Vec<Zone>), FxBuildHasher>;

/// Adds the places where the machine comes to rest, split by which triggers fire at once.
fn enter(gauges: &[Gauge], state: State, zones: Vec<Zone>, places: &mut Places) {
    let mut pending = vec![(state, zones)];
    'pending: while let Some((state, mut zones)) = pending.pop() {
        for (which, gauge) in gauges.iter().enumerate() {
            let (threshold, target) = gauge.triggers[state];
            if threshold != NEVER
                && let Some(due) = zones[which].and(ZEROED, NOW, at_most(-threshold))
            {
                let mut fired = zones.clone();
                fired[which] = due.zeroed();
                pending.push((target, fired));
            }
            let Some(rest) = zones[which].counting_below(threshold) else { continue 'pending };
            zones[which] = rest;
        }
        places.insert((state, zones));
    }
}

/// `≤ c` is 2c + 1 and `< c` is 2c, so that the tighter bound is the lesser.
type Bound = i128;
const FREE: Bound = Bound::MAX;

fn at_most(limit: i64) -> Bound {
    below(limit) + 1
}

fn below(limit: i64) -> Bound {
    2 * Bound::from(limit)
}

fn sum(a: Bound, b: Bound) -> Bound {
    if a == FREE || b == FREE { FREE } else { a + b - ((a | b) & 1) }
}

/// Three positions of one magnitude: the start, where its counter was last 0, and now.
const START: usize = 0;
const ZEROED: usize = 1;
const NOW: usize = 2;

/// The tightest bound on the difference of each two positions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Zone([[Bound; 3]; 3]);

impl Zone {
    const ORIGIN: Zone = Zone([[1; 3]; 3]);

    /// The part where `left - right` is within the bound, unless it is empty.
    fn and(self, left: usize, right: usize, bound: Bound) -> Option<Zone> {
        let Zone(old) = self;
        let tightened = |from: usize, to: usize| {
            old[from][to].min(sum(sum(old[from][left], bound), old[right][to]))
        };
        (sum(bound, old[right][left]) >= at_most(0))
            .then(|| Zone([0, 1, 2].map(|from| [0, 1, 2].map(|to| tightened(from, to)))))
    }

    fn counting_below(self, threshold: i64) -> Option<Zone> {
        self.and(NOW, ZEROED, if threshold == NEVER { FREE } else { below(threshold) })
    }

    fn counting_exactly(self, threshold: i64) -> Option<Zone> {
        self.and(NOW, ZEROED, at_most(threshold))?.and(ZEROED, NOW, at_most(-threshold))
    }

    fn grown(mut self) -> Zone {
        (self.0[NOW][START], self.0[NOW][ZEROED]) = (FREE, FREE);
        self
    }

    fn zeroed(self) -> Zone {
        let places = [START, NOW, NOW];
        Zone(places.map(|from| places.map(|to| self.0[from][to])))
    }
}
