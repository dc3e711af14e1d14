//! Minimum-cost circulations, by shortest paths with potentials and blocking flows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::{Budget, Halt};

/// Arcs that must carry some flow at least, and may carry any more.
pub struct Network {
    /// Each arc's least flow, and the pipe that takes the rest unless a parallel arc has it.
    arcs: Vec<(u64, Option<usize>)>,
    /// Pipe `2i + 1` takes back what pipe `2i` carries.
    pipes: Vec<Pipe>,
    known: FxHashSet<(usize, usize, u64)>,
    pipes_from: Vec<Vec<usize>>,
    /// What flows into each node and not yet out of it.
    excess: Vec<i64>,
    potential: Vec<i64>,
}

struct Pipe {
    target: usize,
    cost: i64,
    room: i64,
}

impl Network {
    pub fn new(nodes: usize) -> Network {
        Network {
            arcs: Vec::new(),
            pipes: Vec::new(),
            known: FxHashSet::default(),
            pipes_from: vec![Vec::new(); nodes],
            excess: vec![0; nodes],
            potential: vec![0; nodes],
        }
    }

    /// Adds an arc and returns its number.
    pub fn arc(&mut self, source: usize, target: usize, cost: u64, least: u64) -> usize {
        self.excess[source] -= least as i64;
        self.excess[target] += least as i64;
        let pipe = self.pipes.len();
        let is_new = source != target && self.known.insert((source, target, cost));
        if is_new {
            self.pipes_from[source].push(pipe);
            self.pipes_from[target].push(pipe + 1);
            self.pipes.push(Pipe { target, cost: cost as i64, room: i64::MAX });
            self.pipes.push(Pipe { target: source, cost: -(cost as i64), room: 0 });
        }
        self.arcs.push((least, is_new.then_some(pipe)));
        self.arcs.len() - 1
    }

    /// The flow on each arc, unless some flow has no way back.
    pub fn cheapest_circulation(mut self, budget: &Budget) -> Result<Option<Vec<u64>>, Halt> {
        while self.excess.iter().any(|&excess| excess > 0) {
            if !self.reprice(budget)? {
                return Ok(None);
            }
            while self.push_blocking_flow(budget)? {}
        }
        let more = |pipe: Option<usize>| pipe.map_or(0, |pipe| self.pipes[pipe + 1].room as u64);
        Ok(Some(self.arcs.iter().map(|&(least, pipe)| least + more(pipe)).collect()))
    }

    fn with_excess(&self) -> impl Iterator<Item = usize> {
        (0..self.excess.len()).filter(|&node| self.excess[node] > 0)
    }

    /// The cost of a pipe that has room, less the rise in potential. It is never negative.
    fn slack(&self, source: usize, pipe: usize) -> Option<i64> {
        let Pipe { target, cost, room } = self.pipes[pipe];
        (room > 0).then(|| cost + self.potential[source] - self.potential[target])
    }

    /// Takes the slack out of the shortest paths from the excess. Says whether one meets a lack.
    fn reprice(&mut self, budget: &Budget) -> Result<bool, Halt> {
        budget.spend(2 * self.pipes.len() + self.excess.len())?;
        let mut distances = vec![i64::MAX; self.excess.len()];
        self.with_excess().for_each(|node| distances[node] = 0);
        let mut queue = BinaryHeap::from_iter(self.with_excess().map(|node| Reverse((0, node))));
        let (mut farthest, mut meets_lack) = (0, false);
        while let Some(Reverse((distance, node))) = queue.pop() {
            if distance > distances[node] {
                continue;
            }
            (farthest, meets_lack) = (distance, meets_lack || self.excess[node] < 0);
            for &pipe in &self.pipes_from[node] {
                let target = self.pipes[pipe].target;
                if let Some(slack) = self.slack(node, pipe)
                    && distance + slack < distances[target]
                {
                    distances[target] = distance + slack;
                    queue.push(Reverse((distance + slack, target)));
                }
            }
        }
        for (potential, distance) in self.potential.iter_mut().zip(distances) {
            *potential += distance.min(farthest);
        }
        Ok(meets_lack)
    }

    /// One phase of Dinic's algorithm on the pipes without slack. Says whether anything flowed.
    fn push_blocking_flow(&mut self, budget: &Budget) -> Result<bool, Halt> {
        budget.spend(self.pipes.len() + self.excess.len())?;
        let sources = Vec::from_iter(self.with_excess());
        let mut levels = vec![usize::MAX; self.excess.len()];
        sources.iter().for_each(|&node| levels[node] = 0);
        let (mut queue, mut next) = (sources.clone(), 0);
        while let Some(&node) = queue.get(next) {
            next += 1;
            for &pipe in &self.pipes_from[node] {
                let target = self.pipes[pipe].target;
                if levels[target] == usize::MAX && self.slack(node, pipe) == Some(0) {
                    levels[target] = levels[node] + 1;
                    queue.push(target);
                }
            }
        }
        let (mut tried, mut flowed) = (vec![0; levels.len()], false);
        for source in sources {
            let mut path: Vec<usize> = Vec::new();
            while self.excess[source] > 0 {
                budget.spend(1)?;
                let node = path.last().map_or(source, |&pipe| self.pipes[pipe].target);
                if self.excess[node] < 0 {
                    let most = self.excess[source].min(-self.excess[node]);
                    let amount =
                        path.iter().map(|&pipe| self.pipes[pipe].room).fold(most, i64::min);
                    for pipe in path.drain(..) {
                        self.pipes[pipe].room -= amount;
                        self.pipes[pipe ^ 1].room += amount;
                    }
                    self.excess[source] -= amount;
                    self.excess[node] += amount;
                    flowed = true;
                } else if let Some(&pipe) = self.pipes_from[node].get(tried[node]) {
                    if levels[self.pipes[pipe].target] == levels[node] + 1
                        && self.slack(node, pipe) == Some(0)
                    {
                        path.push(pipe);
                    } else {
                        tried[node] += 1;
                    }
                } else if let Some(pipe) = path.pop() {
                    tried[self.pipes[pipe ^ 1].target] += 1;
                } else {
                    break;
                }
            }
        }
        Ok(flowed)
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
