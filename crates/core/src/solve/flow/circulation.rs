//! Minimum-cost circulations by the primal-dual method (Ford and Fulkerson, "Flows in Networks",
//! 1962): Dijkstra's algorithm on reduced costs, then a maximum flow along the shortest paths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::residual::Residual;
use crate::solve::{Budget, Halt};

/// Arcs with a lower bound on their flow, and no upper bound.
#[derive(Default)]
pub struct Network {
    /// Each arc's lower bound, and the edge that takes the rest unless a parallel arc has it.
    arcs: Vec<(u64, Option<usize>)>,
    edges: Vec<(u32, u32)>,
    costs: Vec<i64>,
    known: FxHashSet<(usize, usize, u64)>,
    excess: Vec<i128>,
}

impl Network {
    pub fn new(nodes: usize) -> Network {
        Network { excess: vec![0; nodes], ..Network::default() }
    }

    /// Adds an arc and returns its number.
    pub fn arc(&mut self, source: usize, target: usize, cost: u64, least: u64) -> usize {
        self.excess[source] -= i128::from(least);
        self.excess[target] += i128::from(least);
        let is_new = source != target && self.known.insert((source, target, cost));
        self.arcs.push((least, is_new.then_some(self.edges.len())));
        if is_new {
            self.edges.push((source as u32, target as u32));
            self.costs.push(cost as i64);
        }
        self.arcs.len() - 1
    }

    /// The flow on each arc, unless some flow has no way back.
    pub fn cheapest_circulation(self, budget: &Budget) -> Result<Option<Vec<u64>>, Halt> {
        let mut prices = Prices { costs: self.costs, potentials: vec![0; self.excess.len()] };
        let mut graph = Residual::new(self.excess, &self.edges);
        while graph.with_excess().next().is_some() {
            budget.spend(2 * graph.size())?;
            if !prices.raise_potentials(&graph) {
                return Ok(None);
            }
            let is_tight = |source, arc, target| prices.reduced_cost(source, arc, target) == 0;
            while graph.push_blocking_flow(is_tight, budget)? {}
        }
        let rest = |edge: Option<usize>| edge.map_or(0, |edge| graph.flows[edge]);
        Ok(Some(self.arcs.iter().map(|&(least, edge)| least + rest(edge)).collect()))
    }
}

struct Prices {
    costs: Vec<i64>,
    potentials: Vec<i64>,
}

impl Prices {
    /// An arc's cost less the rise in potential. It is never negative for an open arc.
    fn reduced_cost(&self, source: usize, arc: usize, target: usize) -> i64 {
        let cost = if arc & 1 == 0 { self.costs[arc / 2] } else { -self.costs[arc / 2] };
        cost + self.potentials[source] - self.potentials[target]
    }

    /// Dijkstra's algorithm from the nodes with an excess. Afterwards the shortest paths have a
    /// reduced cost of zero. Tells whether one of them reaches a deficit.
    fn raise_potentials(&mut self, graph: &Residual) -> bool {
        let mut distances = vec![i64::MAX; self.potentials.len()];
        graph.with_excess().for_each(|node| distances[node] = 0);
        let mut queue = BinaryHeap::from_iter(graph.with_excess().map(|node| Reverse((0, node))));
        let (mut farthest, mut reaches_deficit) = (0, false);
        while let Some(Reverse((distance, node))) = queue.pop() {
            if distance > distances[node] {
                continue;
            }
            farthest = distance;
            reaches_deficit |= graph.excess[node] < 0;
            for (arc, target) in graph.open_arcs(node) {
                let further = distance + self.reduced_cost(node, arc, target);
                if further < distances[target] {
                    distances[target] = further;
                    queue.push(Reverse((further, target)));
                }
            }
        }
        for (potential, distance) in self.potentials.iter_mut().zip(distances) {
            *potential += distance.min(farthest);
        }
        reaches_deficit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flow_is_rerouted_when_that_is_cheaper_overall() {
        let mut network = Network::new(4);
        network.arc(2, 0, 0, 1);
        network.arc(3, 1, 0, 1);
        for (source, target, cost) in [(0, 2, 1), (0, 3, 2), (1, 2, 2), (1, 3, 9)] {
            network.arc(source, target, cost, 0);
        }
        assert_eq!(
            network.cheapest_circulation(&Budget::default()),
            Ok(Some(vec![1, 1, 0, 1, 1, 0]))
        );
    }

    #[test]
    fn flow_without_a_way_back_is_refused() {
        let mut network = Network::new(2);
        network.arc(0, 1, 1, 1);
        assert_eq!(network.cheapest_circulation(&Budget::default()), Ok(None));
    }
}
