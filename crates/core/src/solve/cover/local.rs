//! Local search that raises the penalty of each row while it stays uncovered (Gao, Yao, Weise
//! and Li, "An efficient local search heuristic with row weighting for the unicost set covering
//! problem", 2015).

use super::Selection;
use super::instance::Instance;
use crate::solve::{Budget, Halt};

impl Instance {
    /// Replaces `best` by cheaper covers, until one costs `lower` or `patience` moves in a row
    /// find none.
    pub fn improve(
        &self,
        best: &mut Selection,
        lower: u64,
        patience: u64,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let mut walk = LocalSearch::new(self);
        self.greedy().1.into_iter().for_each(|column| walk.add(column as usize));
        let (mut last_success, mut last_added) = (0, usize::MAX);
        while best.cost > lower && walk.moves - last_success < patience {
            walk.moves += 1;
            if walk.missed > self.slack {
                last_added = walk.best_addition();
                walk.add(last_added);
            } else if walk.cost < best.cost {
                *best = self.selection(walk.chosen.iter().copied());
                last_success = walk.moves;
            }
            while walk.cost >= best.cost && !walk.chosen.is_empty() {
                walk.remove_least_useful(last_added);
            }
            walk.penalise_uncovered();
            budget.spend(4 + std::mem::take(&mut walk.visited) / 3)?;
        }
        Ok(())
    }
}

struct LocalSearch<'i> {
    instance: &'i Instance,
    chosen: Vec<u32>,
    cost: u64,
    missed: u64,
    /// For each row, how many chosen columns cover it, and the exclusive or of their numbers.
    covers: Vec<(u32, u32)>,
    uncovered: Vec<u32>,
    penalties: Vec<u64>,
    /// The penalties that a column alone covers if it is chosen, or would cover if it is not.
    scores: Vec<u64>,
    changed_at: Vec<u64>,
    moves: u64,
    visited: usize,
}

impl<'i> LocalSearch<'i> {
    fn new(instance: &'i Instance) -> Self {
        let rows = instance.rows.len();
        LocalSearch {
            instance,
            chosen: Vec::new(),
            cost: instance.taken.cost,
            missed: instance.weights.iter().sum(),
            covers: vec![(0, 0); rows],
            uncovered: (0..rows as u32).collect(),
            penalties: vec![1; rows],
            scores: instance.columns.iter().map(|rows| rows.len() as u64).collect(),
            changed_at: vec![0; instance.columns.len()],
            moves: 0,
            visited: 0,
        }
    }

    fn worth(&self, column: usize) -> f64 {
        self.scores[column] as f64 / self.instance.costs[column] as f64
    }

    /// The most useful column of some uncovered row, but not one that has only just left.
    fn best_addition(&mut self) -> usize {
        const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;
        let pick = (self.moves.wrapping_mul(SCRAMBLE) >> 32) as usize % self.uncovered.len();
        let columns = &self.instance.rows[self.uncovered[pick] as usize];
        self.visited += 2 * columns.len();
        let merit = |&column: &usize| {
            let age = self.moves - self.changed_at[column];
            (age > 2, self.worth(column).to_bits(), age)
        };
        columns.iter().map(|&column| column as usize).max_by_key(merit).expect("no row is empty")
    }

    fn add(&mut self, column: usize) {
        let instance = self.instance;
        let score = self.scores[column];
        for row in instance.columns[column].iter().map(|&row| row as usize) {
            let (count, others) = self.covers[row];
            self.covers[row] = (count + 1, others ^ column as u32);
            if count == 0 {
                self.missed -= instance.weights[row];
                self.shift_scores(row, self.penalties[row].wrapping_neg());
            } else if count == 1 {
                self.scores[others as usize] -= self.penalties[row];
            }
        }
        self.visited += instance.columns[column].len() + self.uncovered.len();
        self.uncovered.retain(|&row| self.covers[row as usize].0 == 0);
        self.scores[column] = score;
        self.changed_at[column] = self.moves;
        self.chosen.push(column as u32);
        self.cost += instance.costs[column];
    }

    fn remove_least_useful(&mut self, spared: usize) {
        let instance = self.instance;
        let merit = |&position: &usize| {
            let column = self.chosen[position] as usize;
            (column == spared, self.worth(column).to_bits(), self.changed_at[column])
        };
        let position = (0..self.chosen.len()).min_by_key(merit).expect("a column is chosen");
        let column = self.chosen.swap_remove(position) as usize;
        let score = self.scores[column];
        for row in instance.columns[column].iter().map(|&row| row as usize) {
            let (count, others) = (self.covers[row].0 - 1, self.covers[row].1 ^ column as u32);
            self.covers[row] = (count, others);
            if count == 0 {
                self.missed += instance.weights[row];
                self.uncovered.push(row as u32);
                self.shift_scores(row, self.penalties[row]);
            } else if count == 1 {
                self.scores[others as usize] += self.penalties[row];
            }
        }
        self.visited += instance.columns[column].len() + 2 * self.chosen.len();
        self.scores[column] = score;
        self.changed_at[column] = self.moves;
        self.cost -= instance.costs[column];
    }

    fn penalise_uncovered(&mut self) {
        for position in 0..self.uncovered.len() {
            let row = self.uncovered[position] as usize;
            self.penalties[row] += 1;
            self.shift_scores(row, 1);
        }
    }

    fn shift_scores(&mut self, row: usize, change: u64) {
        let columns = &self.instance.rows[row];
        self.visited += columns.len();
        for &column in columns {
            self.scores[column as usize] = self.scores[column as usize].wrapping_add(change);
        }
    }
}
