//! Lower bounds by Lagrangian relaxation.
//!
//! Give each row a price. A cover then costs at least the sum of the prices, less what each column
//! earns above its cost, less the prices of the rows that the slack can excuse. Floating point only
//! steers the prices (Barahona and Anbil, "The volume algorithm"): each bound is summed in integers.

use super::instance::{Fate, Instance};
use crate::solve::Budget;

/// The dearest column costs up to this many binary digits of ticks, so that no sum overflows.
const TICK_BITS: u32 = 34;

/// The weight of the newest iteration in the running averages.
const BLEND: f32 = 0.05;

/// How long to look for better prices.
#[derive(Clone, Copy)]
pub struct Effort {
    /// Progress is judged after each round of this many iterations.
    round: usize,
    /// Go on while this many more rounds like the last would close the gap.
    horizon: f64,
    /// Go on after a round without progress while the stride is longer than this.
    finest: f64,
}

impl Effort {
    pub const THOROUGH: Effort = Effort { round: 40, horizon: 100.0, finest: 0.01 };
    pub const QUICK: Effort = Effort { round: 6, horizon: 2.0, finest: f64::INFINITY };
}

/// What the best prices prove about the open columns. All amounts are in ticks.
pub struct Bound {
    cost_bits: u32,
    value: i64,
    /// Each column's cost less the prices of its rows.
    margins: Vec<i64>,
}

impl Bound {
    /// No cover of the open rows costs less.
    pub fn lower(&self) -> u64 {
        self.in_units(self.value)
    }

    fn in_units(&self, ticks: i64) -> u64 {
        let units = ((ticks.max(0) as u128) << self.cost_bits).div_ceil(1 << TICK_BITS);
        u64::try_from(units).unwrap_or(u64::MAX)
    }

    fn in_ticks(&self, units: u64) -> i64 {
        i64::try_from((u128::from(units) << TICK_BITS) >> self.cost_bits).unwrap_or(i64::MAX)
    }

    /// What holds of each column in every cover that costs less than `room`.
    pub fn fates(&self, room: u64) -> Vec<Fate> {
        let spare = self.in_ticks(room - 1).saturating_sub(self.value);
        let fate = |&margin: &i64| match margin {
            _ if margin.abs() <= spare => Fate::Open,
            ..0 => Fate::Taken,
            _ => Fate::Dropped,
        };
        self.margins.iter().map(fate).collect()
    }
}

impl Instance {
    /// Adjusts the prices until they prove that a cover costs `room` or more, or stall.
    pub fn bound(&mut self, room: u64, effort: Effort, budget: &Budget) -> Bound {
        let mut relaxation = Relaxation::new(self);
        let enough = relaxation.best.in_ticks(room - 1);
        let excess = (relaxation.best.in_ticks(1) as f64 / 2.0).max(enough as f64 / 100.0);
        let mut stride: f64 = 0.25;
        'rounds: loop {
            let before = relaxation.best.value;
            for _ in 0..effort.round {
                // The bound holds however early it stops. The caller meets the halt next.
                if relaxation.best.value > enough || budget.spend(self.pass()).is_err() {
                    break 'rounds;
                }
                let gap = enough as f64 + excess - relaxation.best.value as f64;
                let factor = if relaxation.step(stride * gap) { 1.2 } else { 0.7 };
                stride = (stride * factor).clamp(1e-4, 2.0);
            }
            let gain = (relaxation.best.value - before) as f64;
            let is_slow = gain * effort.horizon <= enough as f64 - relaxation.best.value as f64;
            if is_slow && (gain > 0.0 || stride < effort.finest) {
                break;
            }
        }
        let Relaxation { best, prices, shares, tick, .. } = relaxation;
        self.prices = prices.iter().map(|&price| price as f64 * tick).collect();
        self.shares = shares;
        best
    }
}

struct Relaxation<'i> {
    instance: &'i Instance,
    /// The size of a tick, in units of cost.
    tick: f64,
    costs: Vec<i64>,
    best: Bound,
    prices: Vec<i64>,
    /// Running averages: how often each column pays for itself, and how short of cover each row is.
    shares: Vec<f32>,
    shortfalls: Vec<f32>,
    trial_prices: Vec<i64>,
    trial_margins: Vec<i64>,
    /// The rows that may be missed.
    optional: Vec<u32>,
}

impl<'i> Relaxation<'i> {
    fn new(instance: &'i Instance) -> Self {
        let dearest = instance.costs.iter().copied().max().unwrap_or(0);
        let cost_bits = u64::BITS - dearest.leading_zeros();
        let tick = (1u128 << cost_bits) as f64 / (1u64 << TICK_BITS) as f64;
        let best = Bound { cost_bits, value: i64::MIN, margins: vec![0; instance.costs.len()] };
        let shortfall = |columns: &[u32]| {
            1.0 - columns.iter().map(|&column| instance.shares[column as usize]).sum::<f32>()
        };
        let rows = 0..instance.rows.len() as u32;
        let mut relaxation = Relaxation {
            instance,
            tick,
            costs: instance.costs.iter().map(|&cost| best.in_ticks(cost)).collect(),
            prices: vec![0; instance.rows.len()],
            shares: instance.shares.clone(),
            shortfalls: instance.rows.iter().map(shortfall).collect(),
            trial_prices: instance.prices.iter().map(|price| as_price(price / tick)).collect(),
            trial_margins: best.margins.clone(),
            optional: rows
                .filter(|&row| instance.weights[row as usize] <= instance.slack)
                .collect(),
            best,
        };
        relaxation.try_prices();
        relaxation
    }

    /// Tries prices that would gain `reach` if the bound were linear. Tells whether they are better.
    fn step(&mut self, reach: f64) -> bool {
        let movable = self.shortfalls.iter().zip(&self.prices);
        let norm: f32 = movable
            .map(|(&short, &price)| if price > 0 || short > 0.0 { short * short } else { 0.0 })
            .sum();
        let scale = reach / f64::from(norm.max(1e-6));
        for ((trial, &price), &short) in
            self.trial_prices.iter_mut().zip(&self.prices).zip(&self.shortfalls)
        {
            *trial = as_price(price as f64 + scale * f64::from(short));
        }
        self.try_prices()
    }

    fn try_prices(&mut self) -> bool {
        let mut value: i64 = self.trial_prices.iter().sum();
        self.shortfalls.iter_mut().for_each(|short| *short += BLEND * (1.0 - *short));
        self.shares.iter_mut().for_each(|share| *share = (*share * (1.0 - BLEND)).max(1e-9));
        for (column, rows) in self.instance.columns.iter().enumerate() {
            let earned: i64 = rows.iter().map(|&row| self.trial_prices[row as usize]).sum();
            let margin = self.costs[column] - earned;
            self.trial_margins[column] = margin;
            if margin < 0 {
                value += margin;
                self.shares[column] += BLEND;
                rows.iter().for_each(|&row| self.shortfalls[row as usize] -= BLEND);
            }
        }
        value -= self.excused();
        let improved = value > self.best.value;
        if improved {
            self.best.value = value;
            std::mem::swap(&mut self.best.margins, &mut self.trial_margins);
            std::mem::swap(&mut self.prices, &mut self.trial_prices);
        }
        improved
    }

    /// At least the most that rows within the slack can be priced at: a fractional knapsack.
    fn excused(&mut self) -> i64 {
        let (weights, prices) = (&self.instance.weights, &self.trial_prices);
        let cross = |a: u32, b: u32| prices[a as usize] as u128 * u128::from(weights[b as usize]);
        self.optional.sort_by(|&a, &b| cross(b, a).cmp(&cross(a, b)));
        let (mut slack, mut excused) = (self.instance.slack, 0);
        for row in self.optional.iter().map(|&row| row as usize) {
            let part = slack.min(weights[row]);
            excused +=
                (prices[row] as u128 * u128::from(part)).div_ceil(weights[row].into()) as i64;
            self.shortfalls[row] -= BLEND * part as f32 / weights[row] as f32;
            slack -= part;
            if slack == 0 {
                break;
            }
        }
        excused
    }
}

/// No row is worth more than the dearest column.
fn as_price(ticks: f64) -> i64 {
    (ticks as i64).clamp(0, 1 << TICK_BITS)
}
