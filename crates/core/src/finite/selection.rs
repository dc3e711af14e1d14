//! Choosing tests: the cheapest, the best few, and the best next one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use num_rational::BigRational;

use super::bits::{self, Bits};
use super::{Table, score};
use crate::solve::cover::{ENTRIES, Selection, SetCover};
use crate::solve::{Budget, Halt, Limit, Optimum};

/// A set-cover problem gets the hardest couples, up to this many entries in each of so many rounds.
const ENTRIES_PER_ROUND: usize = if cfg!(test) { 12 } else { 8_000_000 };
const ROUNDS: usize = 5;

/// What a cheapest suite must do.
pub struct Goal<'g> {
    /// One for each test of the table.
    pub costs: &'g [u64],
    /// The tests that it may have, besides those that it must keep.
    pub allowed: &'g Bits,
    pub kept: &'g Bits,
    /// How many couples it may leave undistinguished.
    pub slack: usize,
}

impl Table {
    /// The cheapest suite that meets the goal. Its objective is its cost, kept tests included.
    pub fn minimum_suite(&self, goal: &Goal, budget: &Budget) -> Result<Optimum<Bits>, Halt> {
        self.minimum_meeting(goal, &Bits::with_capacity(self.couple_count()), budget)
    }

    /// The `required` rows must be met whatever the slack, and some allowed test must meet each.
    pub(super) fn minimum_meeting(
        &self,
        goal: &Goal,
        required: &Bits,
        budget: &Budget,
    ) -> Result<Optimum<Bits>, Halt> {
        budget.spend(4 * self.pass())?;
        let hopeless = self.missed(&(goal.allowed | goal.kept));
        let Some(slack) = goal.slack.checked_sub(hopeless.count_ones(..)) else {
            return Ok(Optimum::Impossible);
        };
        let mut problem = SetCover::new(goal.costs.to_vec())?;
        let cost = |suite: &Bits| suite.ones().map(|test| goal.costs[test]).sum::<u64>();
        let (mut suite, mut lower, mut halt) = (goal.kept.clone(), cost(goal.kept), None);
        let mut unasked = bits::complement(&(&hopeless | required));
        for row in required.ones() {
            let tests = bits::shared(&self.rows[row], goal.allowed.as_slice());
            problem.require_weighted(tests.map(|test| test as u32), slack as u64 + 1)?;
        }
        // A minimum for some couples that serves all of them is the minimum for all.
        for round in 0.. {
            let missed = self.missed(&suite);
            if missed.count_ones(..) <= goal.slack && missed.is_disjoint(required) {
                break;
            }
            if halt.is_some() || round == ROUNDS {
                let mut excess = missed.count_ones(..) - goal.slack;
                for (test, gain) in self.greedy_by_cost(&suite, goal.allowed, goal.costs) {
                    suite.set(test, excess > 0);
                    excess = excess.saturating_sub(gain);
                }
                halt = halt.or(Some(ENTRIES.into()));
                break;
            }
            let asked = self.require_hardest(&(&missed & &unasked), goal.allowed, &mut problem)?;
            unasked.difference_with(&asked);
            let (best, bound) = match problem.minimum_missing(slack as u64, budget) {
                Optimum::Exact(best) => (best.chosen, best.cost),
                Optimum::Open { best: Some(best), lower, halt: cause, .. } => {
                    halt = Some(cause);
                    (best.chosen, lower)
                }
                _ => unreachable!("some allowed test distinguishes each couple asked for"),
            };
            lower = lower.max(cost(goal.kept) + bound);
            suite = self.suite(goal.kept.ones().chain(best.iter().map(|&test| test as usize)));
        }
        Ok(match halt {
            Some(halt) if lower < cost(&suite) => {
                Optimum::Open { lower, upper: Some(cost(&suite)), best: Some(suite), halt }
            }
            _ => Optimum::Exact(suite),
        })
    }

    /// Adds those of `couples` that the fewest tests distinguish to the problem, and returns them.
    fn require_hardest(
        &self,
        couples: &Bits,
        allowed: &Bits,
        problem: &mut SetCover,
    ) -> Result<Bits, Limit> {
        let size = |couple| (bits::count_shared(&self.rows[couple], allowed.as_slice()), couple);
        let mut order: Vec<(usize, usize)> = couples.ones().map(size).collect();
        order.sort_unstable();
        let (mut asked, mut entries) = (Bits::with_capacity(couples.len()), 0);
        for (size, couple) in order {
            if entries >= ENTRIES_PER_ROUND {
                break;
            }
            entries += size + 1;
            asked.insert(couple);
            problem.require(
                bits::shared(&self.rows[couple], allowed.as_slice()).map(|test| test as u32),
            )?;
        }
        Ok(asked)
    }

    /// At most `size` allowed tests that distinguish the most couples. The objective is the number
    /// of couples that they miss.
    pub fn best_suite(
        &self,
        size: usize,
        allowed: &Bits,
        budget: &Budget,
    ) -> Result<Optimum<Bits>, Halt> {
        budget.spend(4 * self.pass())?;
        let mut problem = SetCover::new(vec![1; self.test_count()])?;
        let hopeless = self.missed(allowed);
        let possible = bits::complement(&hopeless);
        let is_whole = self.require_hardest(&possible, allowed, &mut problem)? == possible;
        let suite_of = |best: Selection| self.suite(best.chosen.iter().map(|&test| test as usize));
        let (mut best, lower, halt) = match problem.most_within(size as u64, budget).map(suite_of) {
            Optimum::Exact(best) if is_whole => return Ok(Optimum::Exact(best)),
            Optimum::Open { best: Some(best), lower, halt, .. } => (best, lower, halt),
            Optimum::Exact(best) => (best, 0, ENTRIES.into()),
            _ => unreachable!("the empty suite is small enough"),
        };
        let missed = |suite: &Bits| self.missed(suite).count_ones(..) as u64;
        if !is_whole {
            let steps = self.greedy(&self.suite([]), allowed);
            let greedy = self.suite(steps.into_iter().take(size).map(|(test, _)| test));
            best = std::cmp::min_by_key(best, greedy, missed);
        }
        let (lower, upper) = (lower + hopeless.count_ones(..) as u64, missed(&best));
        Ok(if lower < upper {
            Optimum::Open { best: Some(best), lower, upper: Some(upper), halt }
        } else {
            Optimum::Exact(best)
        })
    }

    /// The rate after each test of the suite, when the one that adds most always comes next.
    pub fn rate_curve(&self, suite: &Bits, budget: &Budget) -> Result<Vec<BigRational>, Halt> {
        budget.spend(16 * self.pass())?;
        let gains = self.greedy(&self.suite([]), suite).into_iter().map(|(_, gain)| gain);
        let totals = gains.chain(std::iter::repeat(0)).scan(0, |total, gain| {
            *total += gain;
            Some(score::rate(*total, self.couple_count()))
        });
        Ok(totals.take(suite.count_ones(..)).collect())
    }

    /// The test that catches the most faulty candidates that `suite` misses; among equals, the one
    /// that distinguishes the most couples. There is none if no test adds anything.
    pub fn next_test(&self, suite: &Bits, budget: &Budget) -> Result<Option<usize>, Halt> {
        let score = self.score(suite, budget)?;
        let mut gains = vec![(0usize, 0usize); self.test_count()];
        let missed: Vec<usize> = score.missed.ones().collect();
        for couples in missed.chunk_by(|a, b| a / self.correct == b / self.correct) {
            let mut catching = self.rows.set(couples[0]);
            for &couple in couples {
                let tests = self.rows.set(couple);
                budget.spend(self.rows.row_steps() + tests.count_ones(..) / 4)?;
                tests.ones().for_each(|test| gains[test].1 += 1);
                catching.intersect_with(&tests);
            }
            catching.ones().for_each(|test| gains[test].0 += 1);
        }
        Ok((0..gains.len())
            .filter(|&test| gains[test].1 > 0)
            .min_by_key(|&test| Reverse(gains[test])))
    }

    /// The suite with tests that each distinguish more, until no test does.
    pub fn extended(&self, suite: &Bits, costs: &[u64], budget: &Budget) -> Result<Bits, Halt> {
        budget.spend(16 * self.pass())?;
        let added = self.greedy_by_cost(suite, &self.all_tests(), costs);
        Ok(self.suite(suite.ones().chain(added.into_iter().map(|(test, _)| test))))
    }

    pub(super) fn greedy(&self, start: &Bits, allowed: &Bits) -> Vec<(usize, usize)> {
        self.greedy_by_cost(start, allowed, &vec![1; self.test_count()])
    }

    /// The allowed tests that add most for their cost in turn, with the couples that each adds.
    fn greedy_by_cost(&self, start: &Bits, allowed: &Bits, costs: &[u64]) -> Vec<(usize, usize)> {
        let columns = self.rows.transposed();
        let mut missed = self.missed(start);
        let merit = |test: usize, missed: &Bits| {
            let gain = bits::count_shared(&columns[test], missed.as_slice());
            (gain > 0).then_some((
                (gain as f64 / costs[test] as f64).to_bits(),
                gain,
                Reverse(test),
            ))
        };
        let mut queue: BinaryHeap<_> =
            allowed.ones().filter_map(|test| merit(test, &missed)).collect();
        let mut steps = Vec::new();
        // Gains only ever shrink, so a test that still leads after an update is the best.
        while let Some((_, _, Reverse(test))) = queue.pop() {
            match merit(test, &missed) {
                Some(fresh) if queue.peek().is_some_and(|next| *next > fresh) => queue.push(fresh),
                Some((_, gain, _)) => {
                    steps.push((test, gain));
                    bits::remove_all(&mut missed, &columns[test]);
                }
                None => {}
            }
        }
        steps
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finite::cases;
    use crate::random;

    #[test]
    fn the_minimum_suite_agrees_with_brute_force() {
        let mut exact = 0;
        for mut rng in random::seeds(1000) {
            let table = cases::table(&mut rng);
            let tests = table.test_count();
            let costs: Vec<u64> = (0..tests).map(|_| rng.u64(..6)).collect();
            let kept = &cases::subset(&mut rng, tests) & &cases::subset(&mut rng, tests);
            let allowed = &cases::subset(&mut rng, tests) | &cases::subset(&mut rng, tests);
            let goal =
                Goal { costs: &costs, allowed: &allowed, kept: &kept, slack: rng.usize(..4) };
            let cost_if_valid = |suite: &Bits| {
                let fits = kept.is_subset(suite) && suite.is_subset(&(&allowed | &kept));
                (fits && table.missed(suite).count_ones(..) <= goal.slack)
                    .then(|| suite.ones().map(|test| costs[test]).sum())
            };
            let least = cases::subsets(tests).filter_map(|suite| cost_if_valid(&suite)).min();
            let found = table.minimum_suite(&goal, &Budget::default()).unwrap();
            exact += usize::from(cases::check(found, least, cost_if_valid));
        }
        assert!(exact > 500, "{exact} exact minima");
    }

    #[test]
    fn the_best_suite_agrees_with_brute_force() {
        for mut rng in random::seeds(500) {
            let table = cases::table(&mut rng);
            let (size, allowed) = (rng.usize(..4), cases::subset(&mut rng, table.test_count()));
            let missed = |suite: &Bits| {
                let fits = suite.is_subset(&allowed) && suite.count_ones(..) <= size;
                fits.then(|| table.missed(suite).count_ones(..) as u64)
            };
            let least = cases::subsets(table.test_count()).filter_map(|suite| missed(&suite)).min();
            cases::check(
                table.best_suite(size, &allowed, &Budget::default()).unwrap(),
                least,
                missed,
            );
        }
    }

    #[test]
    fn the_next_test_is_the_strongest_and_extending_reaches_all_that_can_be() {
        let budget = Budget::default();
        for mut rng in random::seeds(300) {
            let table = cases::table(&mut rng);
            let suite = cases::subset(&mut rng, table.test_count());
            let strength = |test: Option<usize>| {
                let score = table.score(&table.suite(suite.ones().chain(test)), &budget).unwrap();
                (score.caught().count_ones(..), score.rate())
            };
            let next = table.next_test(&suite, &budget).unwrap();
            assert_eq!(Some(strength(next)), (0..table.test_count()).map(Some).map(strength).max());
            assert_eq!(next.is_some(), strength(next) > strength(None));
            let extended = table.extended(&suite, &vec![1; table.test_count()], &budget).unwrap();
            assert_eq!(table.missed(&extended), table.missed(&table.all_tests()));
            let curve = table.rate_curve(&suite, &budget).unwrap();
            assert!(curve.is_sorted() && curve.len() == suite.count_ones(..));
            assert!(curve.last().is_none_or(|rate| *rate == strength(None).1));
        }
    }
}
