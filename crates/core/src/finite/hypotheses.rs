//! What must be assumed for a suite to be complete: the problems FR, FH and HA of Rodríguez,
//! Llana and Rabanal, "A general testability theory" (2014).
//!
//! Here the correct candidates are numbered first, and then the faulty ones. A hypothesis is the
//! set of candidates that it removes.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Score;
use super::bits::{self, Bits};
use crate::solve::cover::{Selection, SetCover};
use crate::solve::flow::bipartite;
use crate::solve::{Budget, Halt, Optimum, with_stack};

impl Score {
    /// The lightest set of candidates without which the suite is complete. Among equals it has the
    /// fewest correct ones.
    pub fn function_removal(&self, weights: &[u64], budget: &Budget) -> Result<Bits, Halt> {
        bipartite::EDGES.admit(self.missed_count())?;
        let edges: Vec<_> = self
            .undistinguished()
            .map(|couple| ((self.correct + couple.faulty) as u32, couple.correct as u32))
            .collect();
        let marks = bipartite::vertex_cover(weights, &edges, budget)?;
        Ok(bits::set_of(marks.len(), (0..marks.len()).filter(|&candidate| marks[candidate])))
    }

    /// The lightest set of hypotheses under which the suite is complete.
    pub fn fewest_hypotheses(
        &self,
        hypotheses: &[Bits],
        weights: &[u64],
        budget: &Budget,
    ) -> Result<Optimum<Vec<u32>>, Halt> {
        let problem = cover(&self.remedies(hypotheses, budget)?, weights.to_vec())?;
        Ok(problem.minimum(budget).map(|best| best.chosen))
    }

    /// The set of hypotheses that makes the suite complete and removes the fewest candidates.
    pub fn weakest_hypotheses(
        &self,
        hypotheses: &[Bits],
        budget: &Budget,
    ) -> Result<Optimum<Vec<u32>>, Halt> {
        let needs = self.remedies(hypotheses, budget)?;
        let sizes = hypotheses.iter().map(|removed| removed.count_ones(..) as u64).collect();
        let (Optimum::Exact(start) | Optimum::Open { best: Some(start), .. }) =
            cover(&needs, sizes)?.minimum(&Budget::new(0))
        else {
            return Ok(Optimum::Impossible);
        };
        let nobody = Bits::with_capacity(self.correct + self.faulty);
        let size = |chosen: &[u32]| {
            let union =
                chosen.iter().fold(nobody.clone(), |all, &one| &all | &hypotheses[one as usize]);
            union.count_ones(..) as u64
        };
        let best = Selection { cost: size(&start.chosen), chosen: start.chosen };
        let mut search = Weakest { hypotheses, best, lower: None, budget };
        let outcome =
            search.explore(nobody.clone(), Bits::with_capacity(hypotheses.len()), needs.clone());
        // The search takes along every hypothesis that removes nothing more.
        let mut chosen = search.best.chosen;
        for spare in chosen.clone().into_iter().rev() {
            if needs.iter().all(|need| chosen.iter().any(|&one| one != spare && need[one as usize]))
            {
                chosen.retain(|&one| one != spare);
            }
        }
        let (lower, upper) = (search.lower.unwrap_or(0), size(&chosen));
        Ok(match outcome {
            Err(halt) if lower < upper => {
                Optimum::Open { best: Some(chosen), lower, upper: Some(upper), halt }
            }
            _ => Optimum::Exact(chosen),
        })
    }

    /// For each kind of undistinguished couple, the hypotheses that remove one of the two.
    fn remedies(&self, hypotheses: &[Bits], budget: &Budget) -> Result<Vec<Bits>, Halt> {
        let candidates = self.correct + self.faulty;
        budget.spend(candidates * (4 + hypotheses.len() / 4))?;
        let removers = |candidate| {
            bits::set_of(
                hypotheses.len(),
                (0..hypotheses.len()).filter(|&one| hypotheses[one][candidate]),
            )
        };
        let removers: Vec<Bits> = (0..candidates).map(removers).collect();
        let mut needs = IndexSet::<Bits, FxBuildHasher>::default();
        for couple in self.undistinguished() {
            budget.spend(8 + hypotheses.len() / 64)?;
            needs.insert(&removers[couple.correct] | &removers[self.correct + couple.faulty]);
            bipartite::EDGES.admit(needs.len())?;
        }
        Ok(needs.into_iter().collect())
    }
}

fn cover(needs: &[Bits], costs: Vec<u64>) -> Result<SetCover, Halt> {
    let mut problem = SetCover::new(costs)?;
    needs.iter().try_for_each(|need| problem.require(need.ones().map(|one| one as u32)))?;
    Ok(problem)
}

/// Branch and bound on the size of a union, which is not a sum of costs.
struct Weakest<'s> {
    hypotheses: &'s [Bits],
    best: Selection,
    /// The bound at the root.
    lower: Option<u64>,
    budget: &'s Budget<'s>,
}

impl Weakest<'_> {
    /// Searches the supersets of `removed` that meet the needs without the `banned` hypotheses.
    fn explore(
        &mut self,
        mut removed: Bits,
        mut banned: Bits,
        mut needs: Vec<Bits>,
    ) -> Result<(), Halt> {
        let hypotheses = self.hypotheses;
        let steps = 2 + removed.len() / 256;
        // Whatever all the remedies of a need remove is as good as removed.
        for need in &mut needs {
            need.difference_with(&banned);
            self.budget.spend(4 + need.count_ones(..) * steps)?;
            let mut remedies = need.ones().map(|one| &hypotheses[one]);
            let Some(mut common) = remedies.next().cloned() else { return Ok(()) };
            remedies.for_each(|other| common.intersect_with(other));
            removed.union_with(&common);
        }
        self.budget.spend(hypotheses.len() * steps)?;
        let size = removed.count_ones(..) as u64;
        let extra: Vec<u64> =
            hypotheses.iter().map(|one| one.difference_count(&removed) as u64).collect();
        let free = bits::set_of(extra.len(), (0..extra.len()).filter(|&one| extra[one] == 0));
        // Solutions with a banned hypothesis belong to an earlier branch.
        if !free.is_disjoint(&banned) {
            return Ok(());
        }
        needs.retain(|need| need.is_disjoint(&free));
        needs.sort_by_cached_key(|need| need.count_ones(..));
        let lower = size + self.least_extra(&removed, &needs)?;
        self.lower.get_or_insert(lower);
        if lower >= self.best.cost {
            return Ok(());
        }
        let Some(need) = needs.first() else {
            self.best =
                Selection { chosen: free.ones().map(|one| one as u32).collect(), cost: size };
            return Ok(());
        };
        let mut remedies: Vec<usize> = need.ones().collect();
        remedies.sort_by_key(|&one| extra[one]);
        for one in remedies {
            if size + extra[one] < self.best.cost {
                with_stack(|| {
                    self.explore(&removed | &hypotheses[one], banned.clone(), needs.clone())
                })?;
            }
            banned.insert(one);
        }
        Ok(())
    }

    /// Each need in turn must remove some candidates that no remedy of an earlier one does.
    fn least_extra(&self, removed: &Bits, needs: &[Bits]) -> Result<u64, Halt> {
        let (mut counted, mut sum, mut largest) = (removed.clone(), 0, 0);
        for need in needs {
            self.budget.spend(3 * need.count_ones(..) * (1 + removed.len() / 256))?;
            let least = |beyond: &Bits| {
                need.ones()
                    .map(|one| self.hypotheses[one].difference_count(beyond))
                    .min()
                    .unwrap_or(0)
            };
            largest = largest.max(least(removed));
            let fresh = least(&counted);
            if fresh > 0 {
                sum += fresh;
                need.ones().for_each(|one| counted.union_with(&self.hypotheses[one]));
            }
        }
        Ok(sum.max(largest) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finite::cases;
    use crate::random;

    fn is_complete_without(score: &Score, removed: &Bits) -> bool {
        score
            .undistinguished()
            .all(|couple| removed[couple.correct] || removed[score.correct + couple.faulty])
    }

    #[test]
    fn the_three_problems_agree_with_brute_force() {
        let budget = Budget::default();
        for mut rng in random::seeds(600) {
            let (correct, faulty) = (rng.usize(1..5), rng.usize(1..7));
            let (score, all) = (
                Score { correct, faulty, missed: cases::subset(&mut rng, correct * faulty) },
                correct + faulty,
            );
            let weights: Vec<u64> = (0..all.max(7)).map(|_| rng.u64(..5)).collect();
            let weigh = |set: &Bits| set.ones().map(|member| weights[member]).sum::<u64>();
            let removal = score.function_removal(&weights[..all], &budget).unwrap();
            let removals =
                cases::subsets(all).filter(|removed| is_complete_without(&score, removed));
            assert!(is_complete_without(&score, &removal));
            assert_eq!(Some(weigh(&removal)), removals.map(|removed| weigh(&removed)).min());

            let sets = cases::matrix(&mut rng, 7, all);
            let hypotheses: Vec<Bits> = (0..7).map(|row| sets.set(row)).collect();
            let removed = |chosen: &Bits| {
                let union = bits::set_of(all, chosen.ones().flat_map(|one| hypotheses[one].ones()));
                is_complete_without(&score, &union).then(|| union.count_ones(..) as u64)
            };
            let weight = |chosen: &Bits| removed(chosen).map(|_| weigh(chosen));
            let as_set = |chosen: Vec<u32>| bits::set_of(7, chosen.iter().map(|&one| one as usize));
            let fewest = score.fewest_hypotheses(&hypotheses, &weights[..7], &budget).unwrap();
            cases::check(
                fewest.map(as_set),
                cases::subsets(7).filter_map(|set| weight(&set)).min(),
                weight,
            );
            for budget in [&budget, &Budget::new(rng.u64(300..900))] {
                let weakest = score.weakest_hypotheses(&hypotheses, budget).unwrap();
                cases::check(
                    weakest.map(as_set),
                    cases::subsets(7).filter_map(|set| removed(&set)).min(),
                    removed,
                );
            }
        }
    }
}
