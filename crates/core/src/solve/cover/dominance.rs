//! Dominance. A row goes if every cover of another row covers it too, and a column goes if another
//! covers all its rows at no higher cost.

use super::instance::{Fixing, Instance};
use crate::graph::Lists;
use crate::solve::{Budget, Halt};

impl Instance {
    /// The instance without dominated rows and columns, if it has any. Its optimum is the same.
    pub fn undominated(&self, budget: &Budget) -> Result<Option<Instance>, Halt> {
        let mut changed = false;
        let mut weights = self.weights.clone();
        let mut rows = Inclusions::new(&self.rows, &self.columns);
        for row in 0..self.rows.len() {
            if weights[row] == 0 {
                continue;
            }
            let is_required = weights[row] > self.slack;
            let matters = |other: usize| {
                weights[other] > 0
                    && (is_required || self.rows[other].len() == self.rows[row].len())
            };
            for other in Vec::from_iter(rows.supersets(row, matters)) {
                weights[row] += std::mem::take(&mut weights[other]);
                changed = true;
            }
            budget.spend(rows.steps())?;
        }
        let mut fixings = self.all_open();
        let mut columns = Inclusions::new(&self.columns, &self.rows);
        for column in 0..self.columns.len() {
            let rivals = |other: usize| {
                self.costs[other] <= self.costs[column] && fixings[other] == Fixing::Open
            };
            if columns.supersets(column, rivals).next().is_some() {
                fixings[column] = Fixing::Dropped;
                changed = true;
            }
            budget.spend(columns.steps())?;
        }
        budget.spend(2 * self.pass())?;
        Ok(changed.then(|| self.reweighted(fixings, weights).expect("dominance keeps a cover")))
    }
}

/// Finds the lists that include another.
struct Inclusions<'l> {
    lists: &'l Lists,
    holders: &'l Lists,
    /// Each list's items modulo 128, which rules out most inclusions at once.
    signatures: Vec<u128>,
    visited: usize,
}

impl<'l> Inclusions<'l> {
    fn new(lists: &'l Lists, holders: &'l Lists) -> Self {
        let signature =
            |list: &[u32]| list.iter().fold(0, |bits, item| bits | 1u128 << (item % 128));
        Inclusions { lists, holders, signatures: lists.iter().map(signature).collect(), visited: 0 }
    }

    /// The other lists that `matter` and include list `number`.
    fn supersets(
        &mut self,
        number: usize,
        matters: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = usize> {
        let (list, signature) = (&self.lists[number], self.signatures[number]);
        let holders = list.iter().map(|&item| &self.holders[item as usize]);
        let rarest = holders.min_by_key(|holders| holders.len()).unwrap_or_default();
        let is_exact = self.holders.len() <= 128;
        rarest.iter().map(|&other| other as usize).filter(move |&other| {
            self.visited += 1;
            if signature & !self.signatures[other] != 0 || other == number || !matters(other) {
                return false;
            }
            let mut rest = self.lists[other].iter().inspect(|_| self.visited += 1);
            is_exact || list.iter().all(|item| rest.find(|&held| held >= item) == Some(item))
        })
    }

    /// The work since the last call.
    fn steps(&mut self) -> usize {
        std::mem::take(&mut self.visited) / 4
    }
}
