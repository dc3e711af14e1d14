//! Which tests distinguish which couples: a row of bits for each couple.

use super::bits::{self, BitMatrix, Bits};
use super::{Couple, Score};
use crate::solve::{Budget, Halt};

/// For each couple of a pair, the tests that distinguish it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub(super) correct: usize,
    pub(super) faulty: usize,
    /// A row for each couple and a column for each test.
    pub(super) rows: BitMatrix,
}

impl Table {
    /// The table of one correct candidate, with a row for each faulty one.
    pub fn of_kills(rows: BitMatrix) -> Table {
        Table { correct: 1, faulty: rows.height(), rows }
    }

    pub fn test_count(&self) -> usize {
        self.rows.width()
    }

    pub fn faulty_count(&self) -> usize {
        self.faulty
    }

    pub fn couple_count(&self) -> usize {
        self.rows.height()
    }

    pub fn suite(&self, tests: impl IntoIterator<Item = usize>) -> Bits {
        bits::set_of(self.test_count(), tests)
    }

    pub fn all_tests(&self) -> Bits {
        self.suite(0..self.test_count())
    }

    pub fn distinguishes(&self, couple: Couple, test: usize) -> bool {
        self.rows.contains(couple.faulty * self.correct + couple.correct, test)
    }

    pub fn distinguishing(&self, couple: Couple) -> Bits {
        self.rows.set(couple.faulty * self.correct + couple.correct)
    }

    /// The table of just these candidates.
    pub fn restricted(&self, correct: &[usize], faulty: &[usize]) -> Table {
        let rows = faulty.iter().flat_map(|f| correct.iter().map(move |c| f * self.correct + c));
        Table { correct: correct.len(), faulty: faulty.len(), rows: self.rows.selected(rows) }
    }

    pub fn score(&self, suite: &Bits, budget: &Budget) -> Result<Score, Halt> {
        budget.spend(self.pass())?;
        Ok(Score { correct: self.correct, faulty: self.faulty, missed: self.missed(suite) })
    }

    pub fn missed_count(&self, suite: &Bits) -> usize {
        self.missed(suite).count_ones(..)
    }

    pub(super) fn missed(&self, suite: &Bits) -> Bits {
        let is_missed = |&couple: &usize| !bits::meets(&self.rows[couple], suite.as_slice());
        bits::set_of(self.couple_count(), (0..self.couple_count()).filter(is_missed))
    }

    /// The tests of `suite` that are not alone in distinguishing any couple.
    pub fn dispensable(&self, suite: &Bits, budget: &Budget) -> Result<Bits, Halt> {
        budget.spend(self.pass())?;
        let mut dispensable = suite.clone();
        for row in self.rows.rows() {
            let mut tests = bits::shared(row, suite.as_slice());
            if let (Some(only), None) = (tests.next(), tests.next()) {
                dispensable.remove(only);
            }
        }
        Ok(dispensable)
    }

    /// A complete suite of `model` whose translation misses a couple of this table, if there is
    /// one. `translation` has a row of this table's tests for each test of the model.
    pub fn lost_in_translation(
        &self,
        model: &Table,
        translation: &BitMatrix,
        budget: &Budget,
    ) -> Result<Option<(Bits, Couple)>, Halt> {
        let sources = translation.transposed();
        // A couple is lost by some complete suite exactly when the largest suite that loses it is
        // complete. A couple that is easier to distinguish than another need not be tried.
        for couple in self.rows.minimal_rows(budget)? {
            let mut helpful = model.suite([]);
            for test in bits::ones(&self.rows[couple]) {
                budget.spend(sources.row_steps())?;
                bits::insert_all(&mut helpful, &sources[test]);
            }
            let unhelpful = bits::complement(&helpful);
            if model.score(&unhelpful, budget)?.missed_count() == 0 {
                let suite = model.suite(
                    model.greedy(&model.suite([]), &unhelpful).into_iter().map(|step| step.0),
                );
                return Ok(Some((suite, Couple::numbered(couple, self.correct))));
            }
        }
        Ok(None)
    }

    /// The first result of `visit` for a complete suite. Every complete suite has all tests of one that
    /// is visited.
    pub fn find_complete_suite<T, E: From<Halt>>(
        &self,
        budget: &Budget,
        mut visit: impl FnMut(&Bits) -> Result<Option<T>, E>,
    ) -> Result<Option<T>, E> {
        // Each entry has the tests that are taken, and those that are left to other entries.
        let mut pending = vec![(self.suite([]), self.suite([]))];
        while let Some((taken, mut barred)) = pending.pop() {
            budget.spend(self.pass() + 10)?;
            let Some(couple) = self.missed(&taken).minimum() else {
                match visit(&taken)? {
                    None => continue,
                    found => return Ok(found),
                }
            };
            for test in bits::ones(&self.rows[couple]) {
                if !barred.put(test) {
                    pending.push((self.suite(taken.ones().chain([test])), barred.clone()));
                }
            }
        }
        Ok(None)
    }

    /// What reading every row costs, in steps of the budget.
    pub(super) fn pass(&self) -> usize {
        self.couple_count() * self.rows.row_steps()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finite::cases;
    use crate::random;

    #[test]
    fn a_reduction_is_refuted_exactly_when_some_complete_suite_translates_badly() {
        let (budget, mut unsound) = (Budget::default(), 0);
        for mut rng in random::seeds(400) {
            let (device, model) = (cases::table(&mut rng), cases::table(&mut rng));
            let translation = cases::matrix(&mut rng, model.test_count(), device.test_count());
            let translate = |suite: &Bits| {
                device.suite(suite.ones().flat_map(|test| bits::ones(&translation[test])))
            };
            let loses = |suite: &Bits| {
                model.missed(suite).is_clear() && !device.missed(&translate(suite)).is_clear()
            };
            let found = device.lost_in_translation(&model, &translation, &budget).unwrap();
            assert_eq!(
                found.is_some(),
                cases::subsets(model.test_count()).any(|suite| loses(&suite))
            );
            if let Some((suite, couple)) = found {
                assert!(
                    loses(&suite) && device.distinguishing(couple).is_disjoint(&translate(&suite))
                );
                unsound += 1;
            }
        }
        assert!((40..360).contains(&(unsound / random::factor())), "{unsound} unsound reductions");
    }

    #[test]
    fn each_complete_suite_holds_one_that_is_visited() {
        for mut rng in random::seeds(100) {
            let (table, mut visited) = (cases::table(&mut rng), Vec::new());
            let keep = |suite: &Bits| {
                visited.push(suite.clone());
                Ok::<_, Halt>(None::<()>)
            };
            assert_eq!(table.find_complete_suite(&Budget::default(), keep), Ok(None));
            for suite in cases::subsets(table.test_count()) {
                assert_eq!(
                    table.missed(&suite).is_clear(),
                    visited.iter().any(|one| one.is_subset(&suite))
                );
            }
        }
    }

    #[test]
    fn a_test_is_dispensable_when_the_score_stays_without_it() {
        for mut rng in random::seeds(200) {
            let table = cases::table(&mut rng);
            let suite = cases::subset(&mut rng, table.test_count());
            let without = |test| table.suite(suite.ones().filter(|&other| other != test));
            let idle =
                suite.ones().filter(|&test| table.missed(&without(test)) == table.missed(&suite));
            assert_eq!(table.dispensable(&suite, &Budget::default()), Ok(table.suite(idle)));
        }
    }
}
