//! What is left of a problem after some choices are taken or dropped.

use super::Selection;
use crate::graph::Lists;

/// Entries that a tight loop visits in one step of the budget.
const ENTRIES_PER_STEP: usize = 4;
pub const REMOVED: u32 = u32::MAX;

#[derive(Clone)]
pub struct Instance {
    /// The columns of each row, and the rows of each column.
    pub rows: Lists,
    pub columns: Lists,
    pub weights: Vec<u64>,
    pub costs: Vec<u64>,
    /// The weight that may still be missed. A heavier row must be covered.
    pub slack: u64,
    /// Each column's number in the whole problem, by which selections know it.
    pub names: Vec<u32>,
    pub taken: Selection,
    /// Where the relaxation left off: a price for each row, and a fraction for each column.
    pub prices: Vec<f64>,
    pub fractions: Vec<f64>,
    pub slack_price: f64,
    pub cuts: Cuts,
}

/// Whether a column is fixed to be in the cover, out of it, or not yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fixing {
    Open,
    Taken,
    Dropped,
}

impl Instance {
    pub fn new(rows: Lists, weights: Vec<u64>, costs: Vec<u64>, slack: u64) -> Instance {
        Instance {
            columns: rows.transposed(costs.len()),
            names: (0..costs.len() as u32).collect(),
            taken: Selection::default(),
            prices: vec![0.0; rows.len()],
            fractions: vec![0.0; costs.len()],
            slack_price: 0.0,
            cuts: Cuts::default(),
            rows,
            weights,
            costs,
            slack,
        }
    }

    /// What one pass over the instance costs, in steps of the budget.
    pub fn pass(&self) -> usize {
        let entries = self.rows.items().len() + 2 * self.cuts.columns.items().len();
        entries / ENTRIES_PER_STEP
            + (self.rows.len() + self.cuts.len() + self.columns.len()) / 2
            + 8
    }

    pub fn is_covered(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn all_open(&self) -> Vec<Fixing> {
        vec![Fixing::Open; self.columns.len()]
    }

    /// The instance with its free and its forced columns taken, unless it has no cover.
    pub fn presolved(&self) -> Option<Instance> {
        let fixing = |&cost| if cost == 0 { Fixing::Taken } else { Fixing::Open };
        self.after(self.costs.iter().map(fixing).collect())
    }

    pub fn deciding(&self, column: usize, fixing: Fixing) -> Option<Instance> {
        let mut fixings = self.all_open();
        fixings[column] = fixing;
        self.after(fixings)
    }

    pub fn after(&self, fixings: Vec<Fixing>) -> Option<Instance> {
        self.reweighted(fixings, self.weights.clone())
    }

    /// The instance after these decisions and those that they force, unless it has no cover.
    /// Rows of weight zero go.
    pub fn reweighted(&self, mut fixings: Vec<Fixing>, mut weights: Vec<u64>) -> Option<Instance> {
        let mut taken = self.taken.clone();
        let mut take = |column: usize, weights: &mut [u64]| {
            taken.add(self.names[column], self.costs[column]);
            self.columns[column].iter().for_each(|&row| weights[row as usize] = 0);
        };
        let mut options: Vec<u32> = self.rows.iter().map(|row| row.len() as u32).collect();
        for (column, fixing) in fixings.iter().enumerate() {
            match fixing {
                Fixing::Open => {}
                Fixing::Taken => take(column, &mut weights),
                Fixing::Dropped => {
                    self.columns[column].iter().for_each(|&row| options[row as usize] -= 1);
                }
            }
        }
        let mut slack = self.slack;
        for row in (0..weights.len()).filter(|&row| options[row] == 0) {
            slack = slack.checked_sub(std::mem::take(&mut weights[row]))?;
        }
        for row in 0..weights.len() {
            if options[row] == 1 && weights[row] > slack {
                let mut columns = self.rows[row].iter().map(|&column| column as usize);
                let last = columns.find(|&column| fixings[column] == Fixing::Open)?;
                fixings[last] = Fixing::Taken;
                take(last, &mut weights);
            }
        }
        let mut rows = Vec::with_capacity(weights.len());
        if weights.iter().sum::<u64>() > slack {
            rows.extend((0..weights.len() as u32).filter(|&row| weights[row as usize] > 0));
        }
        if rows.iter().all(|&row| weights[row as usize] > slack) {
            slack = 0;
        }
        let open = (0..fixings.len()).filter(|&column| fixings[column] == Fixing::Open);
        let mut numbers = vec![REMOVED; self.rows.len()];
        let (part, kept) = self.part(&rows, open, &weights, &mut numbers);
        let mut numbers = vec![REMOVED; fixings.len()];
        (0..).zip(kept).for_each(|(number, column)| numbers[column] = number);
        Some(Instance { slack, taken, cuts: self.cuts.after(&fixings, &numbers), ..part })
    }

    /// The groups of rows that share no column, smallest first, if there are several.
    pub fn parts(&self) -> Option<Vec<Instance>> {
        if self.slack > 0 {
            return None;
        }
        let mut seen_rows = vec![false; self.rows.len()];
        let mut seen_columns = vec![false; self.columns.len()];
        let mut numbers = vec![REMOVED; self.rows.len()];
        let mut parts = Vec::new();
        let mut homes = vec![(0, 0); self.columns.len()];
        for start in 0..self.rows.len() {
            if std::mem::replace(&mut seen_rows[start], true) {
                continue;
            }
            let (mut rows, mut columns, mut next) = (vec![start as u32], Vec::new(), 0);
            while let Some(&row) = rows.get(next) {
                for column in self.rows[row as usize].iter().map(|&column| column as usize) {
                    if !std::mem::replace(&mut seen_columns[column], true) {
                        columns.push(column);
                        let is_new =
                            |&&row: &&u32| !std::mem::replace(&mut seen_rows[row as usize], true);
                        rows.extend(self.columns[column].iter().filter(is_new));
                    }
                }
                if rows.len() == self.rows.len() {
                    return None;
                }
                next += 1;
            }
            rows.sort_unstable();
            columns.sort_unstable();
            let (part, kept) = self.part(&rows, columns.into_iter(), &self.weights, &mut numbers);
            (0..).zip(kept).for_each(|(number, column)| homes[column] = (parts.len(), number));
            parts.push(part);
        }
        // A cut that spans several parts is given up.
        for (cut, columns) in self.cuts.columns.iter().enumerate() {
            let mut owners = columns.iter().map(|&column| homes[column as usize].0);
            if let Some(owner) = owners.next().filter(|&first| owners.all(|owner| owner == first)) {
                let columns: Vec<u32> =
                    columns.iter().map(|&column| homes[column as usize].1).collect();
                parts[owner].cuts.add(&columns, self.cuts.demands[cut], self.cuts.prices[cut]);
            }
        }
        parts.sort_by_key(|part| part.rows.items().len());
        Some(parts)
    }

    /// These rows and the columns that meet them, whose old numbers come second. `numbers` must be
    /// `REMOVED` for all other rows of the columns.
    fn part(
        &self,
        rows: &[u32],
        candidates: impl Iterator<Item = usize>,
        weights: &[u64],
        numbers: &mut [u32],
    ) -> (Instance, Vec<usize>) {
        (0..).zip(rows).for_each(|(number, &row)| numbers[row as usize] = number);
        let entries = rows.iter().map(|&row| self.rows[row as usize].len()).sum();
        let most = self.columns.len().min(entries);
        let (mut columns, mut kept) =
            (Lists::with_capacity(most, entries), Vec::with_capacity(most));
        for column in candidates {
            let renumbered = self.columns[column].iter().map(|&row| numbers[row as usize]);
            let mut left = renumbered.filter(|&row| row != REMOVED).peekable();
            if left.peek().is_some() {
                columns.push(left);
                kept.push(column);
            }
        }
        let part = Instance {
            rows: columns.transposed(rows.len()),
            columns,
            weights: rows.iter().map(|&row| weights[row as usize]).collect(),
            prices: rows.iter().map(|&row| self.prices[row as usize]).collect(),
            costs: kept.iter().map(|&column| self.costs[column]).collect(),
            names: kept.iter().map(|&column| self.names[column]).collect(),
            fractions: kept.iter().map(|&column| self.fractions[column]).collect(),
            slack: 0,
            slack_price: self.slack_price,
            taken: Selection::default(),
            cuts: Cuts::default(),
        };
        (part, kept)
    }

    /// The columns taken so far, and these.
    pub fn selection(&self, columns: impl IntoIterator<Item = u32>) -> Selection {
        let mut selection = self.taken.clone();
        for column in columns {
            selection.add(self.names[column as usize], self.costs[column as usize]);
        }
        selection
    }
}

/// Each cut demands so many of its columns. A column may count several times.
#[derive(Clone, Default)]
pub struct Cuts {
    pub columns: Lists,
    pub demands: Vec<u32>,
    pub prices: Vec<f64>,
}

impl Cuts {
    pub fn len(&self) -> usize {
        self.demands.len()
    }

    /// Adds a cut over ascending columns. None needs to count for more than the demand.
    pub fn add(&mut self, columns: &[u32], demand: u32, price: f64) {
        let runs = columns.chunk_by(|a, b| a == b);
        self.columns.push(runs.flat_map(|run| run.iter().take(demand as usize)).copied());
        self.demands.push(demand);
        self.prices.push(price);
    }

    /// What the cuts still demand of the columns that have new `numbers`.
    pub fn after(&self, fixings: &[Fixing], numbers: &[u32]) -> Cuts {
        let (mut cuts, mut left) = (Cuts::default(), Vec::new());
        for (cut, columns) in self.columns.iter().enumerate() {
            let taken = columns.iter().filter(|&&column| fixings[column as usize] == Fixing::Taken);
            let demand = self.demands[cut].saturating_sub(taken.count() as u32);
            if demand > 0 {
                left.clear();
                left.extend(
                    columns
                        .iter()
                        .map(|&column| numbers[column as usize])
                        .filter(|&column| column != REMOVED),
                );
                cuts.add(&left, demand, self.prices[cut]);
            }
        }
        cuts
    }
}
