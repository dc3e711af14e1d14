//! The couples that matter most: Lemma 2 and Proposition 1 of Rodríguez, Llana and Rabanal, "A
//! general testability theory" (2014).

use super::bits::{self, BitMatrix, Bits};
use super::{Couple, Table};
use crate::solve::cover::SetCover;
use crate::solve::{Budget, Halt, Optimum};

/// The search for the most disjoint sets is optional, so it is short and only for so many sets.
const PACKING_STEPS: u64 = 20_000_000;
const PACKED_SETS: usize = 1_500;

impl Table {
    /// The correct and the faulty candidates of the couples that are hardest to distinguish. The
    /// same suites are complete for them as for all.
    pub fn essential(&self, budget: &Budget) -> Result<(Vec<usize>, Vec<usize>), Halt> {
        let (mut correct, mut faulty) =
            (Bits::with_capacity(self.correct), Bits::with_capacity(self.faulty));
        for row in self.rows.minimal_rows(budget)? {
            let couple = Couple::numbered(row, self.correct);
            correct.insert(couple.correct);
            faulty.insert(couple.faulty);
        }
        Ok((correct.ones().collect(), faulty.ones().collect()))
    }

    /// Couples that can be distinguished, but no two by one test: each needs a test of its own.
    pub fn disjoint_couples(&self, budget: &Budget) -> Result<Vec<Couple>, Halt> {
        let possible: Vec<usize> = self.missed(&self.all_tests()).zeroes().collect();
        let minimal = self.rows.selected(possible.iter().copied()).minimal_rows(budget)?;
        let sets: Vec<usize> = minimal.into_iter().map(|position| possible[position]).collect();
        let mut used = self.suite([]);
        let mut packed = sets.clone();
        packed.retain(|&row| {
            let is_free = !bits::meets(&self.rows[row], used.as_slice());
            if is_free {
                bits::insert_all(&mut used, &self.rows[row]);
            }
            is_free
        });
        if sets.len() <= PACKED_SETS {
            let searched = self.most_disjoint(&sets, budget)?;
            packed = std::cmp::max_by_key(searched, packed, Vec::len);
        }
        packed.sort_unstable();
        Ok(packed.into_iter().map(|row| Couple::numbered(row, self.correct)).collect())
    }

    /// Leaves out as few of the rows as a short search can, so that no two overlap.
    fn most_disjoint(&self, rows: &[usize], budget: &Budget) -> Result<Vec<usize>, Halt> {
        let mut overlaps = SetCover::new(vec![1; rows.len()])?;
        for (a, &row) in (0..).zip(rows) {
            budget.spend(a as usize * self.rows.row_steps())?;
            for b in (0..a).filter(|&b| bits::meets(&self.rows[row], &self.rows[rows[b as usize]]))
            {
                overlaps.require([b, a])?;
            }
        }
        // The value must not depend on how much of the caller's budget happens to be left.
        budget.spend(rows.len())?;
        let (Optimum::Exact(left_out) | Optimum::Open { best: Some(left_out), .. }) =
            overlaps.minimum(&Budget::new(PACKING_STEPS))
        else {
            unreachable!("leaving out every row ends all overlaps");
        };
        let stays = |position: &u32| left_out.chosen.binary_search(position).is_err();
        Ok((0..rows.len() as u32).filter(stays).map(|position| rows[position as usize]).collect())
    }
}

impl BitMatrix {
    /// The rows that include no other, smallest first. Of equal rows the first counts.
    pub(super) fn minimal_rows(&self, budget: &Budget) -> Result<Vec<usize>, Halt> {
        budget.spend(self.height() * self.row_steps())?;
        let mut order: Vec<usize> = (0..self.height()).collect();
        order.sort_by_cached_key(|&row| bits::count_shared(&self[row], &self[row]));
        // Each minimal row is filed under one of its columns, which any superset must have. A few
        // more of its columns are at hand, to spare most visits to the row itself.
        let mut filed: Vec<Vec<(usize, [u32; 4])>> = vec![Vec::new(); self.width()];
        let mut minimal = Vec::new();
        for row in order {
            let (set, mut visited) = (&self[row], self.row_steps());
            let mut smaller = bits::ones(set).flat_map(|column| &filed[column]);
            let is_implied = smaller.any(|(other, samples)| {
                visited += 1;
                samples.iter().fold(true, |all, &column| all & bits::has(set, column as usize))
                    && bits::is_subset(&self[*other], set)
            });
            budget.spend(visited / 2)?;
            if !is_implied {
                minimal.push(row);
                let columns: Vec<usize> = bits::ones(set).collect();
                let Some(&home) = columns.iter().min_by_key(|&&column| filed[column].len()) else {
                    break;
                };
                let samples =
                    [0, 1, 2, 3].map(|third| columns[third * (columns.len() - 1) / 3] as u32);
                filed[home].push((row, samples));
            }
        }
        Ok(minimal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finite::cases;
    use crate::random;

    #[test]
    fn the_essential_candidates_have_the_same_complete_suites() {
        let mut smaller = 0;
        for mut rng in random::seeds(300) {
            let table = cases::table(&mut rng);
            let (correct, faulty) = table.essential(&Budget::default()).unwrap();
            let core = table.restricted(&correct, &faulty);
            smaller += usize::from(core.couple_count() < table.couple_count());
            for suite in cases::subsets(table.test_count()) {
                assert_eq!(core.missed(&suite).is_clear(), table.missed(&suite).is_clear());
            }
        }
        assert!(smaller > 100, "{smaller} tables shrank");
    }

    #[test]
    fn no_more_couples_are_disjoint() {
        for mut rng in random::seeds(200) {
            let table = Table::of_kills(cases::matrix(&mut rng, 9, 8));
            let are_disjoint = |rows: &[usize]| {
                let sizes = || rows.iter().map(|&row| bits::ones(&table.rows[row]).count());
                let union = table.suite(rows.iter().flat_map(|&row| bits::ones(&table.rows[row])));
                sizes().all(|size| size > 0) && sizes().sum::<usize>() == union.count_ones(..)
            };
            let found = table.disjoint_couples(&Budget::default()).unwrap();
            assert!(are_disjoint(&Vec::from_iter(found.iter().map(|couple| couple.faulty))));
            let families = cases::subsets(9).map(|rows| Vec::from_iter(rows.ones()));
            assert_eq!(
                Some(found.len()),
                families.filter(|rows| are_disjoint(rows)).map(|rows| rows.len()).max()
            );
        }
    }
}
