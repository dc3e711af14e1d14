//! Lower bounds by Lagrangian relaxation.
//!
//! Give each row and cut a price. A cover then costs at least what they demand at those prices,
//! plus every negative reduced cost, less the prices of the rows that the slack allows it to
//! miss. Floating point only steers the prices: each bound is summed in integers.

use super::instance::{Fixing, Instance};
use super::relaxation::Relaxation;
use crate::solve::Budget;

/// Bounds are summed in fixed point. The dearest column costs under 2^34 of these *ticks*, so that
/// no sum overflows.
const TICK_BITS: u32 = 34;

/// How long to look for better prices.
#[derive(Clone, Copy)]
pub struct Effort {
    /// Progress is judged after each round of this many iterations.
    round: usize,
    /// Go on while this many more rounds like the last would close the gap.
    horizon: f64,
    /// How many rounds in a row may fall short of that.
    patience: usize,
}

impl Effort {
    pub const THOROUGH: Effort = Effort { round: 25, horizon: 10.0, patience: 1 };
    pub const QUICK: Effort = Effort { round: 6, horizon: 1.5, patience: 0 };
}

/// What some prices prove about the open columns. All amounts are in ticks.
pub struct Bound {
    cost_bits: u32,
    value: i64,
    /// Each column's cost less the prices of its rows.
    reduced_costs: Vec<i64>,
}

impl Instance {
    /// Adjusts the prices until they prove that a cover costs `room` or more, or stall.
    pub fn bound(&mut self, room: u64, effort: Effort, budget: &Budget) -> Bound {
        let mut best = Bound::new(self);
        let enough = best.in_ticks(room - 1);
        let mut relaxation = Relaxation::new(self);
        let mut slow_rounds = 0;
        // The bound holds however early it stops. The caller meets the halt next.
        while best.value <= enough
            && slow_rounds <= effort.patience
            && budget.spend((effort.round + 2) * self.pass()).is_ok()
        {
            relaxation.improve(self, effort.round);
            let (before, bound) = (best.value, Bound::new(self));
            if bound.value > before {
                best = bound;
            }
            let is_slow =
                (best.value - before) as f64 * effort.horizon <= enough as f64 - best.value as f64;
            slow_rounds = if is_slow { slow_rounds + 1 } else { 0 };
        }
        best
    }
}

impl Bound {
    fn new(instance: &Instance) -> Bound {
        let Instance { costs, columns, cuts, .. } = instance;
        let cost_bits = u64::BITS - costs.iter().max().unwrap_or(&0).leading_zeros();
        let mut bound = Bound { cost_bits, value: 0, reduced_costs: Vec::new() };
        let ticks_per_unit = 1.0 / bound.tick();
        // Nothing is worth more than the dearest column.
        let in_ticks = |price: &f64| ((price * ticks_per_unit) as i64).clamp(0, 1 << TICK_BITS);
        let prices: Vec<i64> = instance.prices.iter().map(in_ticks).collect();
        let reduced_cost = |(rows, &cost): (&[u32], &u64)| {
            bound.in_ticks(cost) - rows.iter().map(|&row| prices[row as usize]).sum::<i64>()
        };
        bound.reduced_costs = columns.iter().zip(costs).map(reduced_cost).collect();
        for (cut, price) in cuts.prices.iter().map(in_ticks).enumerate() {
            bound.value += price * i64::from(cuts.demands[cut]);
            cuts.columns[cut]
                .iter()
                .for_each(|&column| bound.reduced_costs[column as usize] -= price);
        }
        bound.value += prices.iter().sum::<i64>() - missable(instance, &prices);
        bound.value +=
            bound.reduced_costs.iter().map(|&reduced_cost| reduced_cost.min(0)).sum::<i64>();
        bound
    }

    /// No cover of the open rows costs less.
    pub fn lower(&self) -> u64 {
        let units = ((self.value.max(0) as u128) << self.cost_bits).div_ceil(1 << TICK_BITS);
        u64::try_from(units).unwrap_or(u64::MAX)
    }

    /// The bound before it is rounded up, roughly.
    pub fn estimate(&self) -> f64 {
        self.value as f64 * self.tick()
    }

    /// Reduced-cost fixing: what holds of each column in every cover that costs less than `room`.
    pub fn fixings(&self, room: u64) -> Vec<Fixing> {
        let spare = self.in_ticks(room - 1).saturating_sub(self.value);
        let fixing = |&reduced_cost: &i64| match reduced_cost {
            _ if reduced_cost.abs() <= spare => Fixing::Open,
            ..0 => Fixing::Taken,
            _ => Fixing::Dropped,
        };
        self.reduced_costs.iter().map(fixing).collect()
    }

    fn tick(&self) -> f64 {
        (1u128 << self.cost_bits) as f64 / (1u64 << TICK_BITS) as f64
    }

    fn in_ticks(&self, units: u64) -> i64 {
        i64::try_from((u128::from(units) << TICK_BITS) >> self.cost_bits).unwrap_or(i64::MAX)
    }
}

/// At least the most that rows within the slack can be priced at: a fractional knapsack.
fn missable(Instance { weights, slack, .. }: &Instance, prices: &[i64]) -> i64 {
    let mut optional: Vec<usize> =
        (0..weights.len()).filter(|&row| weights[row] <= *slack).collect();
    let cross = |a: usize, b: usize| prices[a] as u128 * u128::from(weights[b]);
    optional.sort_unstable_by(|&a, &b| cross(b, a).cmp(&cross(a, b)));
    let mut slack = *slack;
    let miss = |row: usize| {
        let part = slack.min(weights[row]);
        slack -= part;
        (part > 0)
            .then(|| (prices[row] as u128 * u128::from(part)).div_ceil(weights[row].into()) as i64)
    };
    optional.into_iter().map_while(miss).sum()
}
