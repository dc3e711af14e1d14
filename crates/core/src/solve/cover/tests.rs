use fastrand::Rng;

use super::*;
use crate::random;

/// A problem whose needs are bit masks, for brute force.
struct Small {
    costs: Vec<u64>,
    needs: Vec<(u32, u64)>,
}

impl Small {
    fn random(rng: &mut Rng) -> Small {
        let choices = rng.usize(1..=13);
        let dearest = [1, 1, 3, 100, 1 << 58][rng.usize(..5)];
        let cheapest = [0, 1, 1, dearest - dearest / 8][rng.usize(..4)];
        let costs = (0..choices).map(|_| rng.u64(cheapest..=dearest)).collect();
        let (width, blocks) = (rng.usize(2..5), rng.usize(1..=2).min(choices));
        let need = |_| {
            let block = rng.usize(..blocks);
            let range = block * choices / blocks..(block + 1) * choices / blocks;
            let width = if rng.u8(..100) == 0 { rng.usize(..2) } else { width };
            let mut members: Vec<usize> = range.collect();
            rng.shuffle(&mut members);
            (members.iter().take(width).map(|member| 1 << member).sum(), rng.u64(1..4))
        };
        Small { costs, needs: (0..40).map(need).collect() }
    }

    fn problem(&self) -> SetCover {
        let mut problem = SetCover::new(self.costs.clone()).unwrap();
        for &(mask, weight) in &self.needs {
            let choices = (0..32).rev().filter(|choice| mask >> choice & 1 == 1);
            problem.require_weighted(choices, weight).unwrap();
        }
        problem
    }

    /// The cost of a set of choices, and the weight that it misses.
    fn judge(&self, set: u32) -> (u64, u64) {
        let chosen = (0..self.costs.len()).filter(|choice| set >> choice & 1 == 1);
        let missed = self.needs.iter().filter(|need| need.0 & set == 0);
        (chosen.map(|choice| self.costs[choice]).sum(), missed.map(|need| need.1).sum())
    }

    fn outcomes(&self) -> impl Iterator<Item = (u64, u64)> {
        (0..1 << self.costs.len()).map(|set| self.judge(set))
    }
}

fn mask(selection: &Selection) -> u32 {
    selection.chosen.iter().map(|choice| 1 << choice).sum()
}

fn some_budget(rng: &mut Rng) -> Budget<'static> {
    if rng.u8(..3) == 0 { Budget::new(1 << rng.u32(..16)) } else { Budget::default() }
}

#[test]
fn the_minimum_and_its_bounds_agree_with_brute_force() {
    let mut open = 0;
    for mut rng in random::seeds(1500) {
        let small = Small::random(&mut rng);
        let slack = if rng.bool() { 0 } else { rng.u64(..30) };
        let least = small.outcomes().filter(|outcome| outcome.1 <= slack).min().map(|best| best.0);
        let best = match small.problem().minimum_missing(slack, &some_budget(&mut rng)) {
            Optimum::Impossible => {
                assert_eq!(least, None);
                continue;
            }
            Optimum::Exact(best) => {
                assert_eq!(Some(best.cost), least);
                best
            }
            Optimum::Open { best, lower, upper, .. } => {
                open += 1;
                assert!(Some(lower) <= least && least <= upper);
                assert_eq!(upper, best.as_ref().map(|best| best.cost));
                best.unwrap()
            }
        };
        let (cost, missed) = small.judge(mask(&best));
        assert!(cost == best.cost && missed <= slack);
        assert!(best.chosen.iter().all(|choice| small.judge(mask(&best) ^ 1 << choice).1 > slack));
    }
    assert!(open > 50, "{open} searches were cut short");
}

#[test]
fn the_best_within_an_allowance_agrees_with_brute_force() {
    for mut rng in random::seeds(600) {
        let small = Small::random(&mut rng);
        let allowance = rng.u64(..=small.costs.iter().sum::<u64>() / 2);
        let affordable = small.outcomes().filter(|outcome| outcome.0 <= allowance);
        let least = affordable.map(|outcome| outcome.1).min().unwrap();
        let (best, upper) = match small.problem().most_within(allowance, &some_budget(&mut rng)) {
            Optimum::Exact(best) => (best, least),
            Optimum::Open { best, lower, upper, .. } => {
                assert!(lower <= least);
                (best.unwrap(), upper.unwrap())
            }
            Optimum::Impossible => panic!("the empty selection is affordable"),
        };
        assert!(best.cost <= allowance);
        assert_eq!(small.judge(mask(&best)), (best.cost, upper));
    }
}

/// Heuristics find most small optima, which would hide a search that prunes too much.
#[test]
fn the_search_alone_finds_the_minimum() {
    for mut rng in random::seeds(1500) {
        let small = Small::random(&mut rng);
        let slack = if rng.bool() { 0 } else { rng.u64(..30) };
        let Some((least, _)) = small.outcomes().filter(|outcome| outcome.1 <= slack).min() else {
            continue;
        };
        let SetCover { costs, needs, weights, .. } = small.problem();
        let start = Instance::new(needs, weights, costs, slack).presolved().unwrap();
        let budget = Budget::default();
        let above = Selection { chosen: Vec::new(), cost: least + rng.u64(1..3) };
        let mut search = BranchAndBound::new(above, &budget);
        search.explore(start, search::Position::default()).unwrap();
        assert_eq!(small.judge(mask(&search.best)).0, least);
    }
}

#[test]
fn every_cover_meets_every_cut() {
    let (budget, mut cuts) = (Budget::default(), 0);
    for mut rng in random::seeds(300) {
        let small = Small::random(&mut rng);
        let slack = rng.u64(..2);
        let SetCover { costs, needs, weights, .. } = small.problem();
        let Some(mut node) = Instance::new(needs, weights, costs, slack).presolved() else {
            continue;
        };
        while !node.is_covered() {
            node.bound(node.greedy().0.cost + 1, bound::Effort::THOROUGH, &budget);
            node.renew_cuts(&budget).unwrap();
            let column = rng.usize(..node.columns.len());
            let fixing =
                if rng.bool() { instance::Fixing::Taken } else { instance::Fixing::Dropped };
            let Some(smaller) = node.deciding(column, fixing) else { break };
            node = smaller.parts().and_then(|mut parts| parts.pop()).unwrap_or(smaller);
            cuts += node.cuts.len();
            for set in 0..1u32 << node.columns.len() {
                let has = |column: &&u32| set >> **column & 1 == 1;
                let rows = node.rows.iter().zip(&node.weights);
                let missed: u64 = rows
                    .filter(|row| !row.0.iter().any(|column| has(&column)))
                    .map(|row| row.1)
                    .sum();
                let mut demands = node.cuts.columns.iter().zip(&node.cuts.demands);
                assert!(
                    missed > node.slack
                        || demands.all(|(columns, &demand)| columns.iter().filter(has).count()
                            >= demand as usize)
                );
            }
        }
    }
    assert!(cuts > 200, "{cuts} cuts were checked");
}

#[test]
fn the_lines_of_the_affine_space_of_order_three_need_eighteen_points() {
    let third =
        |a: u32, b: u32| [1, 3, 9].map(|d| (6 - a / d % 3 - b / d % 3) % 3 * d).iter().sum();
    let mut problem = SetCover::new(vec![1; 27]).unwrap();
    for (a, b) in (0..27).flat_map(|a| (0..a).map(move |b| (a, b))) {
        problem.require([a, b, third(a, b)]).unwrap();
    }
    assert_eq!(problem.minimum(&Budget::default()).map(|best| best.cost), Optimum::Exact(18));
}
