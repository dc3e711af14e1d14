//! Quick covers. They take about linear time and no budget, so that there always is one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Selection;
use super::instance::Instance;

impl Instance {
    /// A cover that follows the rows' prices (Caprara, Fischetti and Toth, "A heuristic method
    /// for the set covering problem", 1999), and the open columns in it.
    pub fn greedy(&self) -> (Selection, Vec<u32>) {
        let columns = self.irredundant(self.greedy_columns(u64::MAX));
        (self.selection(columns.iter().copied()), columns)
    }

    /// Columns that cover much weight and cost at most `allowance`.
    pub fn greedy_within(&self, allowance: u64) -> Selection {
        self.selection(self.greedy_columns(allowance))
    }

    fn greedy_columns(&self, mut allowance: u64) -> Vec<u32> {
        let mut missing = self.weights.clone();
        let mut missed: u64 = missing.iter().sum();
        // Covering rows only ever raises a score, so a stale one is a bound.
        let score = |column: u32, missing: &[u64]| {
            let (mut cost, mut gain) = (self.costs[column as usize] as f64, 0);
            for &row in
                self.columns[column as usize].iter().filter(|&&row| missing[row as usize] > 0)
            {
                cost -= self.prices[row as usize];
                gain += missing[row as usize];
            }
            let score = if cost > 0.0 { cost / gain as f64 } else { cost * gain as f64 };
            (gain > 0).then_some(Reverse((ordered(score), column)))
        };
        let mut queue: BinaryHeap<_> =
            (0..self.columns.len() as u32).filter_map(|column| score(column, &missing)).collect();
        let mut chosen = Vec::new();
        while missed > self.slack
            && let Some(Reverse((_, column))) = queue.pop()
        {
            let cost = self.costs[column as usize];
            match score(column, &missing).filter(|_| cost <= allowance) {
                Some(fresh) if queue.peek().is_some_and(|next| *next > fresh) => queue.push(fresh),
                Some(_) => {
                    chosen.push(column);
                    allowance -= cost;
                    for &row in &self.columns[column as usize] {
                        missed -= std::mem::take(&mut missing[row as usize]);
                    }
                }
                None => {}
            }
        }
        chosen
    }

    pub fn without_redundant(&self, columns: Vec<u32>) -> Selection {
        self.selection(self.irredundant(columns))
    }

    /// Drops the columns that a cover can do without, costliest first.
    fn irredundant(&self, mut columns: Vec<u32>) -> Vec<u32> {
        let mut covers = self.covers(&columns);
        let mut slack = self.slack - self.weight_where(&covers, 0..self.rows.len(), 0);
        columns.reverse();
        columns.sort_by_key(|&column| Reverse(self.costs[column as usize]));
        columns.retain(|&column| {
            let rows = self.columns[column as usize].iter().map(|&row| row as usize);
            let Some(left) = slack.checked_sub(self.weight_where(&covers, rows.clone(), 1)) else {
                return true;
            };
            slack = left;
            rows.for_each(|row| covers[row] -= 1);
            false
        });
        columns
    }

    /// The weight of the rows that none of `columns` covers.
    pub fn missed(&self, columns: &[u32]) -> u64 {
        self.weight_where(&self.covers(columns), 0..self.rows.len(), 0)
    }

    /// How many of `columns` cover each row.
    fn covers(&self, columns: &[u32]) -> Vec<u32> {
        let mut covers = vec![0; self.rows.len()];
        for &column in columns {
            self.columns[column as usize].iter().for_each(|&row| covers[row as usize] += 1);
        }
        covers
    }

    fn weight_where(&self, covers: &[u32], rows: impl Iterator<Item = usize>, count: u32) -> u64 {
        rows.filter(|&row| covers[row] == count).map(|row| self.weights[row]).sum()
    }
}

/// An integer that sorts as the number does.
fn ordered(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
