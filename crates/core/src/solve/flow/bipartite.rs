//! The lightest vertex cover of a bipartite graph, as a minimum cut.
//!
//! Each left vertex supplies its weight and each right vertex takes its own. After a maximum flow,
//! the cover is the left vertices that the remaining supply cannot reach and the right ones that it can.

use super::residual::Residual;
use crate::NONE;
use crate::solve::{Budget, Halt, Limit};

pub const EDGES: Limit = Limit { counts: "edges in a bipartite graph", most: 30_000_000 };

/// Marks the vertices of a lightest set that touches every edge. Each edge leads from a left to a
/// right vertex, and of the lightest sets this one has the fewest right vertices.
pub fn vertex_cover(
    weights: &[u64],
    edges: &[(u32, u32)],
    budget: &Budget,
) -> Result<Vec<bool>, Halt> {
    EDGES.admit(edges.len())?;
    let mut is_left = vec![false; weights.len()];
    edges.iter().for_each(|&(left, _)| is_left[left as usize] = true);
    let supply =
        |(&weight, &is_left)| if is_left { i128::from(weight) } else { -i128::from(weight) };
    let mut graph = Residual::new(weights.iter().zip(&is_left).map(supply).collect(), edges);
    while graph.push_blocking_flow(|_, _, _| true, budget)? {}
    Ok(graph
        .levels
        .iter()
        .zip(is_left)
        .map(|(&level, is_left)| is_left == (level == NONE))
        .collect())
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
