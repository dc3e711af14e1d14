//! Sets of counts that are a base plus any sum of two periods, and finite unions of them.

use rustc_hash::FxHashMap;

use crate::solve::{Budget, Halt};

/// Inputs and outputs.
pub type Counts = [i64; 2];

pub const ZERO: Counts = [0, 0];

pub fn plus(a: Counts, times: i64, b: Counts) -> Counts {
    [a[0] + times * b[0], a[1] + times * b[1]]
}

/// Positive if `b` has more outputs per input than `a`.
fn cross(a: Counts, b: Counts) -> i64 {
    a[0] * b[1] - a[1] * b[0]
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cone {
    pub base: Counts,
    pub periods: Periods,
}

/// The counts of a flat and a steep cycle: two with different slopes, the same one twice, or zeros.
/// Every cycle has an input, since no system outputs for ever.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Periods(pub [Counts; 2]);

impl Periods {
    pub const NONE: Periods = Periods([ZERO; 2]);

    /// Replaces one period, if the cycle does not lie between them.
    pub fn widened(self, cycle: Counts) -> Periods {
        let Periods([flat, steep]) = self;
        Periods(match () {
            _ if self == Periods::NONE => [cycle; 2],
            _ if cross(cycle, flat) > 0 => [cycle, steep],
            _ if cross(steep, cycle) > 0 => [flat, cycle],
            _ => self.0,
        })
    }

    pub fn has_slope_of(self, cycle: Counts) -> bool {
        self.0.iter().any(|&period| cross(period, cycle) == 0)
    }

    /// A point, a ray or a sector.
    fn dimension(self) -> u8 {
        u8::from(self != Periods::NONE) + u8::from(self.0[0] != self.0[1])
    }

    /// The difference of the slopes, in millionths.
    fn width(self) -> i64 {
        let Periods([flat, steep]) = self;
        (cross(flat, steep) * 1_000_000).checked_div(flat[0] * steep[0]).unwrap_or(0)
    }

    /// The least multiple of `period` that these generate, if there is one.
    pub fn order(self, period: Counts) -> Option<i64> {
        let is_between = period == ZERO || self.widened(period) == self;
        is_between.then(|| (1..).find(|&times| self.split(plus(ZERO, times, period)).1 == ZERO))?
    }

    /// How many whole times each period fits in, and a remainder that is the same for two counts
    /// exactly when they differ by whole periods.
    fn split(self, counts: Counts) -> (Counts, Counts) {
        let Periods([flat, steep]) = self;
        let times = match self.dimension() {
            0 => ZERO,
            1 => [counts[0].div_euclid(flat[0]), 0],
            _ => [cross(counts, steep), cross(flat, counts)]
                .map(|n| n.div_euclid(cross(flat, steep))),
        };
        (times, plus(plus(counts, -times[0], flat), -times[1], steep))
    }
}

/// The same counts with fewer different periods. A narrow cone is mostly inside wider ones, and
/// then only its outer layers are kept: rays for a sector, and points for a ray.
pub fn simplified(mut cones: Vec<Cone>, budget: &Budget) -> Result<Vec<Cone>, Halt> {
    const LAYERS: i64 = 32;
    cones.sort_by_key(|cone| (cone.periods.dimension(), cone.periods.width()));
    let (mut union, mut kept) = (Union::default(), Vec::new());
    'cones: while let Some(cone @ Cone { base, periods }) = cones.pop() {
        let [flat, steep] = periods.0;
        let (inward, edges) = match periods.dimension() {
            2 => (plus(flat, 1, steep), vec![Periods([flat; 2]), Periods([steep; 2])]),
            _ => (flat, vec![Periods::NONE]),
        };
        for depth in 0..if inward == ZERO { 0 } else { LAYERS } {
            if union.covers(Cone { base: plus(base, depth, inward), periods }, budget)? {
                for base in (0..depth).map(|layer| plus(base, layer, inward)) {
                    cones.extend(edges.iter().map(|&periods| Cone { base, periods }));
                }
                continue 'cones;
            }
        }
        kept.extend(union.insert(cone, budget)?.then_some(cone));
    }
    Ok(kept)
}

#[derive(Clone, Default)]
pub struct Union {
    periods: Vec<Periods>,
    /// The bases, as [`Periods::split`] gives them, by their periods and remainder.
    bases: FxHashMap<(Periods, Counts), Vec<Counts>>,
}

impl Union {
    /// Adds a cone, unless those with one pair of periods hold it already. Says whether it did.
    pub fn insert(&mut self, cone: Cone, budget: &Budget) -> Result<bool, Halt> {
        if self.covers(cone, budget)? {
            return Ok(false);
        }
        if !self.periods.contains(&cone.periods) {
            self.periods.push(cone.periods);
        }
        let (times, remainder) = cone.periods.split(cone.base);
        self.bases.entry((cone.periods, remainder)).or_default().push(times);
        Ok(true)
    }

    fn covers(&self, cone: Cone, budget: &Budget) -> Result<bool, Halt> {
        for &periods in &self.periods {
            if self.holds(periods, cone, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The cone repeats after the orders of its periods, so the points before that decide.
    fn holds(&self, periods: Periods, cone: Cone, budget: &Budget) -> Result<bool, Halt> {
        let has = |counts: Counts| {
            let (times, remainder) = periods.split(counts);
            let bases = self.bases.get(&(periods, remainder)).map_or(&[][..], Vec::as_slice);
            budget.spend(6 + bases.len() / 4)?;
            Ok::<_, Halt>(bases.iter().any(|base| base[0] <= times[0] && base[1] <= times[1]))
        };
        if !has(cone.base)? {
            return Ok(false);
        }
        let [flat, steep] = cone.periods.0;
        let (Some(rows), Some(columns)) = (periods.order(flat), periods.order(steep)) else {
            return Ok(false);
        };
        budget.spend(2 * (rows + columns) as usize)?;
        for row in 0..if flat == steep { 1 } else { rows } {
            for column in 0..columns {
                if !has(plus(plus(cone.base, row, flat), column, steep))? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
