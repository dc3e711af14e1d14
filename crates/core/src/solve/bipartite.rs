//! The lightest vertex cover of a bipartite graph, as a minimum cut.
//!
//! The weights are the capacities from the source and to the sink. Each phase saturates all
//! shortest augmenting paths (Dinitz), which for unit weights is Hopcroft and Karp's matching.

use super::{Budget, Halt, Limit};

pub const EDGES: Limit = Limit { counts: "edges in a bipartite graph", most: 30_000_000 };

const UNREACHED: u32 = u32::MAX;

/// Marks the vertices of a lightest set that touches every edge. Each edge leads from a left to a
/// right vertex, and of the lightest sets this one has the fewest right vertices.
pub fn vertex_cover(
    weights: &[u64],
    edges: &[(u32, u32)],
    budget: &Budget,
) -> Result<Vec<bool>, Halt> {
    EDGES.admit(edges.len())?;
    let mut network = Network::new(weights, edges);
    loop {
        budget.spend(2 * (edges.len() + weights.len()))?;
        if !network.assign_levels() {
            let is_cut =
                |vertex: usize| network.is_left[vertex] == (network.levels[vertex] == UNREACHED);
            return Ok((0..weights.len()).map(is_cut).collect());
        }
        network.saturate(budget)?;
    }
}

struct Network<'g> {
    edges: &'g [(u32, u32)],
    incident: Vec<Vec<u32>>,
    is_left: Vec<bool>,
    /// What each vertex can still take from the source, or give to the sink.
    spare: Vec<u64>,
    flows: Vec<u64>,
    levels: Vec<u32>,
}

impl<'g> Network<'g> {
    fn new(weights: &[u64], edges: &'g [(u32, u32)]) -> Self {
        let mut incident = vec![Vec::new(); weights.len()];
        let mut is_left = vec![false; weights.len()];
        for (edge, &(left, right)) in (0..).zip(edges) {
            incident[left as usize].push(edge);
            incident[right as usize].push(edge);
            is_left[left as usize] = true;
        }
        let (spare, flows) = (weights.to_vec(), vec![0; edges.len()]);
        Network { edges, incident, is_left, spare, flows, levels: vec![UNREACHED; weights.len()] }
    }

    /// Where `edge` can carry more from `vertex`: always to the right, and back as far as it is used.
    fn across(&self, vertex: usize, edge: u32) -> Option<usize> {
        let (left, right) = self.edges[edge as usize];
        if self.is_left[vertex] {
            Some(right as usize)
        } else {
            (self.flows[edge as usize] > 0).then_some(left as usize)
        }
    }

    fn reaches_sink(&self, vertex: usize) -> bool {
        !self.is_left[vertex] && self.spare[vertex] > 0
    }

    /// Numbers the vertices by their distance from the source, and tells whether the sink is reached.
    fn assign_levels(&mut self) -> bool {
        self.levels.fill(UNREACHED);
        let is_source = |&vertex: &usize| self.is_left[vertex] && self.spare[vertex] > 0;
        let mut queue: Vec<usize> = (0..self.levels.len()).filter(is_source).collect();
        queue.iter().for_each(|&vertex| self.levels[vertex] = 0);
        let mut next = 0;
        while let Some(&vertex) = queue.get(next) {
            if self.reaches_sink(vertex) {
                return true;
            }
            for &edge in &self.incident[vertex] {
                if let Some(other) = self.across(vertex, edge)
                    && self.levels[other] == UNREACHED
                {
                    self.levels[other] = self.levels[vertex] + 1;
                    queue.push(other);
                }
            }
            next += 1;
        }
        false
    }

    /// Augments along paths that climb the levels, until there is none.
    fn saturate(&mut self, budget: &Budget) -> Result<(), Halt> {
        let mut tried = vec![0; self.levels.len()];
        let mut path: Vec<(usize, u32)> = Vec::new();
        for start in 0..self.levels.len() {
            let mut vertex = start;
            while self.levels[start] == 0 && self.spare[start] > 0 {
                if self.reaches_sink(vertex) {
                    budget.spend(path.len())?;
                    self.augment(start, vertex, &path);
                    path.clear();
                    vertex = start;
                } else if let Some(&edge) = self.incident[vertex].get(tried[vertex]) {
                    let climbs = |&other: &usize| self.levels[other] == self.levels[vertex] + 1;
                    match self.across(vertex, edge).filter(climbs) {
                        Some(other) => path.push((std::mem::replace(&mut vertex, other), edge)),
                        None => tried[vertex] += 1,
                    }
                } else {
                    self.levels[vertex] = UNREACHED;
                    vertex = path.pop().map_or(start, |(previous, _)| previous);
                }
            }
        }
        Ok(())
    }

    fn augment(&mut self, start: usize, end: usize, path: &[(usize, u32)]) {
        let backward = path.iter().skip(1).step_by(2).map(|&(_, edge)| self.flows[edge as usize]);
        let amount = backward.fold(self.spare[start].min(self.spare[end]), u64::min);
        self.spare[start] -= amount;
        self.spare[end] -= amount;
        for &(vertex, edge) in path {
            let flow = &mut self.flows[edge as usize];
            *flow = if self.is_left[vertex] { *flow + amount } else { *flow - amount };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    #[test]
    fn the_cover_is_the_lightest_with_the_fewest_right_vertices() {
        for mut rng in random::seeds(500) {
            let (left, all) = (rng.u32(1..6), 11);
            let heaviest = [1, 9][rng.usize(..2)];
            let weights: Vec<u64> = (0..all).map(|_| rng.u64(1..=heaviest)).collect();
            let edges: Vec<_> =
                (0..rng.u8(..16)).map(|_| (rng.u32(..left), rng.u32(left..all))).collect();
            let covers = |set: &u32| edges.iter().all(|&(a, b)| set & (1 << a | 1 << b) != 0);
            let merit = |set: u32| {
                let members = (0..all).filter(|vertex| set >> vertex & 1 == 1);
                (
                    members.map(|vertex| weights[vertex as usize]).sum::<u64>(),
                    (set >> left).count_ones(),
                )
            };
            let marks = vertex_cover(&weights, &edges, &Budget::default()).unwrap();
            let found = (0..all).map(|vertex| u32::from(marks[vertex as usize]) << vertex).sum();
            assert!(covers(&found));
            assert_eq!(Some(merit(found)), (0..1 << all).filter(covers).map(merit).min());
        }
    }
}
