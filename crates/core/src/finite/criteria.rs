//! Test criteria, compared as in Hierons, "Comparing test sets and criteria in the presence of
//! test hypotheses and fault domains" (2002).

use super::Table;
use super::bits::{self, BitMatrix, Bits};
use crate::solve::{Budget, Halt};

/// Obligations: sets of tests, each of which a suite must meet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Criterion {
    pub obligations: BitMatrix,
}

impl Criterion {
    /// The criterion of distinguishing every couple.
    pub fn of_couples(table: Table) -> Criterion {
        Criterion { obligations: table.rows }
    }

    /// The obligations that the suite does not meet.
    pub fn unmet(&self, suite: &Bits) -> impl Iterator<Item = usize> {
        let rows = 0..self.obligations.height();
        rows.filter(|&row| !bits::meets(&self.obligations[row], suite.as_slice()))
    }

    /// A non-reducible suite for this criterion that has none of the tests `shunned`.
    pub fn suite_avoiding(&self, shunned: &Bits, budget: &Budget) -> Result<Option<Bits>, Halt> {
        budget.spend(self.obligations.height() * self.obligations.row_steps())?;
        let allowed = bits::complement(shunned);
        if self.unmet(&allowed).next().is_some() {
            return Ok(None);
        }
        self.reduced(allowed, budget).map(Some)
    }

    /// Drops tests from an adequate suite until none can go.
    fn reduced(&self, mut suite: Bits, budget: &Budget) -> Result<Bits, Halt> {
        let count = |row| bits::count_shared(row, suite.as_slice());
        let mut counts: Vec<usize> = self.obligations.rows().map(count).collect();
        let columns = self.obligations.transposed();
        for test in suite.clone().ones().rev() {
            budget.spend(columns.row_steps() + columns.width() / 16)?;
            if bits::ones(&columns[test]).all(|row| counts[row] > 1) {
                bits::ones(&columns[test]).for_each(|row| counts[row] -= 1);
                suite.remove(test);
            }
        }
        Ok(suite)
    }

    /// A suite that meets this criterion and not `other`, unless this one subsumes it.
    pub fn suite_failing(&self, other: &Criterion, budget: &Budget) -> Result<Option<Bits>, Halt> {
        let rows = other.obligations.minimal_rows(budget)?.into_iter();
        let mut suites = rows.map(|row| self.suite_avoiding(&other.obligations.set(row), budget));
        suites.find_map(Result::transpose).transpose()
    }

    /// Refutes Definition 9, that this criterion is as strong as `other`. The table must have one
    /// correct candidate. Yields a faulty candidate, a suite for this criterion that misses it,
    /// and a non-reducible one for `other` that catches it.
    pub fn weakness(
        &self,
        other: &Criterion,
        table: &Table,
        budget: &Budget,
    ) -> Result<Option<(usize, Bits, Bits)>, Halt> {
        // A test is in some non-reducible suite exactly when it is in a minimal obligation.
        let minimal = other.obligations.minimal_rows(budget)?;
        let mut useful = table.suite([]);
        minimal.iter().for_each(|&row| bits::insert_all(&mut useful, &other.obligations[row]));
        for (faulty, failures) in table.rows.rows().enumerate() {
            if let Some(test) = bits::shared(failures, useful.as_slice()).next()
                && let Some(missing) = self.suite_avoiding(&table.rows.set(faulty), budget)?
            {
                let row = minimal.iter().find(|&&row| bits::has(&other.obligations[row], test));
                let mut catching =
                    bits::complement(&other.obligations.set(*row.expect("it is useful")));
                catching.insert(test);
                return Ok(Some((faulty, missing, other.reduced(catching, budget)?)));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finite::cases;
    use crate::random;

    fn is_met(criterion: &Criterion, suite: &Bits) -> bool {
        criterion.unmet(suite).next().is_none()
    }

    fn is_non_reducible(criterion: &Criterion, suite: &Bits) -> bool {
        let without = |test| bits::set_of(suite.len(), suite.ones().filter(|&other| other != test));
        is_met(criterion, suite) && suite.ones().all(|test| !is_met(criterion, &without(test)))
    }

    #[test]
    fn comparisons_follow_their_definitions() {
        let (budget, mut weaker) = (Budget::default(), 0);
        for mut rng in random::seeds(600) {
            let [own, other] =
                [(); 2].map(|()| Criterion { obligations: cases::matrix(&mut rng, 3, 5) });
            let table = Table::of_kills(cases::matrix(&mut rng, 2, 5));
            let separates = |suite: &Bits| is_met(&own, suite) && !is_met(&other, suite);
            let found = own.suite_failing(&other, &budget).unwrap();
            assert_eq!(found.is_some(), cases::subsets(5).any(|suite| separates(&suite)));
            assert!(found.iter().all(separates));

            let misses = |faulty, suite: &Bits| is_met(&own, suite) && table.missed(suite)[faulty];
            let catches = |faulty, suite: &Bits| {
                is_non_reducible(&other, suite) && !table.missed(suite)[faulty]
            };
            let refutes = |faulty| {
                cases::subsets(5).any(|suite| misses(faulty, &suite))
                    && cases::subsets(5).any(|suite| catches(faulty, &suite))
            };
            let found = own.weakness(&other, &table, &budget).unwrap();
            assert_eq!(found.is_some(), (0..2).any(refutes));
            if let Some((faulty, missing, catching)) = found {
                assert!(misses(faulty, &missing) && catches(faulty, &catching));
                weaker += 1;
            }
        }
        assert!((60..540).contains(&(weaker / random::factor())), "{weaker} refutations");
    }
}
