//! A residual graph, and the blocking flows of Dinic, "Algorithm for Solution of a Problem of
//! Maximum Flow in a Network with Power Estimation" (1970).

use crate::NONE;
use crate::graph::Lists;
use crate::solve::{Budget, Halt};

/// Flow goes from nodes with an excess to nodes with a deficit, so there is no source or sink.
pub struct Residual {
    /// Each arc's target. Arc `2i` has no upper bound, and arc `2i + 1` takes back its flow.
    targets: Vec<u32>,
    /// The flow on arc `2i`.
    pub flows: Vec<u64>,
    arcs_from: Lists,
    /// What flows into each node and not yet out of it. A deficit is negative.
    pub excess: Vec<i128>,
    /// Each node's distance from an excess at the start of the last phase, or `NONE`.
    pub levels: Vec<u32>,
}

impl Residual {
    pub fn new(excess: Vec<i128>, edges: &[(u32, u32)]) -> Residual {
        let targets = Vec::from_iter(edges.iter().flat_map(|&(source, target)| [target, source]));
        let by_source = (0..targets.len()).map(|arc| (targets[arc ^ 1] as usize, arc as u32));
        let arcs_from = Lists::grouped(excess.len(), by_source);
        let (flows, levels) = (vec![0; edges.len()], vec![NONE; excess.len()]);
        Residual { targets, flows, arcs_from, excess, levels }
    }

    /// What it costs to look at every node and arc.
    pub fn size(&self) -> usize {
        self.targets.len() + self.excess.len()
    }

    pub fn with_excess(&self) -> impl Iterator<Item = usize> {
        (0..self.excess.len()).filter(|&node| self.excess[node] > 0)
    }

    /// The arcs from `node` that can carry more, with their targets.
    pub fn open_arcs(&self, node: usize) -> impl Iterator<Item = (usize, usize)> {
        let arcs = self.arcs_from[node].iter().map(|&arc| arc as usize);
        arcs.filter(|&arc| self.is_open(arc)).map(|arc| (arc, self.target(arc)))
    }

    fn is_open(&self, arc: usize) -> bool {
        arc & 1 == 0 || self.flows[arc / 2] > 0
    }

    fn target(&self, arc: usize) -> usize {
        self.targets[arc] as usize
    }

    /// One phase: saturates every path that climbs the levels to a deficit, along the arcs that are
    /// `admissible` by their source, number and target. Tells whether anything flowed.
    pub fn push_blocking_flow(
        &mut self,
        admissible: impl Fn(usize, usize, usize) -> bool,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        budget.spend(self.size())?;
        let sources = Vec::from_iter(self.with_excess());
        self.levels = self.distances(&sources, &admissible);
        let (mut tried, mut flowed) = (vec![0; self.levels.len()], false);
        let mut path: Vec<usize> = Vec::new();
        for source in sources {
            while self.excess[source] > 0 {
                budget.spend(1)?;
                let node = path.last().map_or(source, |&arc| self.target(arc));
                if self.excess[node] < 0 {
                    self.augment(source, node, &path);
                    path.clear();
                    flowed = true;
                } else if let Some(&arc) = self.arcs_from[node].get(tried[node]) {
                    let (arc, target) = (arc as usize, self.target(arc as usize));
                    let climbs = self.levels[target] == self.levels[node] + 1;
                    if climbs && self.is_open(arc) && admissible(node, arc, target) {
                        path.push(arc);
                    } else {
                        tried[node] += 1;
                    }
                } else if let Some(arc) = path.pop() {
                    tried[self.target(arc ^ 1)] += 1;
                } else {
                    break;
                }
            }
        }
        Ok(flowed)
    }

    fn distances(
        &self,
        sources: &[usize],
        admissible: impl Fn(usize, usize, usize) -> bool,
    ) -> Vec<u32> {
        let mut levels = vec![NONE; self.excess.len()];
        sources.iter().for_each(|&node| levels[node] = 0);
        let (mut queue, mut next) = (sources.to_vec(), 0);
        while let Some(&node) = queue.get(next) {
            next += 1;
            for (arc, target) in self.open_arcs(node) {
                if levels[target] == NONE && admissible(node, arc, target) {
                    levels[target] = levels[node] + 1;
                    queue.push(target);
                }
            }
        }
        levels
    }

    fn augment(&mut self, start: usize, end: usize, path: &[usize]) {
        let backward = path.iter().filter(|&&arc| arc & 1 == 1);
        let most = self.excess[start].min(-self.excess[end]);
        let amount = backward.map(|&arc| i128::from(self.flows[arc / 2])).fold(most, i128::min);
        for &arc in path {
            let flow = &mut self.flows[arc / 2];
            *flow = if arc & 1 == 0 { *flow + amount as u64 } else { *flow - amount as u64 };
        }
        self.excess[start] -= amount;
        self.excess[end] += amount;
    }
}
