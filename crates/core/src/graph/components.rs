use crate::{Idx, NONE};

/// For each of `count` nodes, the number of its strongly connected component, or [`NONE`] if no
/// root reaches it. An edge never leads to a component with a higher number.
///
/// This is the algorithm of Tarjan, "Depth-First Search and Linear Graph Algorithms" (1972),
/// without recursion.
pub fn strong_components<I: Idx, S: Iterator<Item = I>>(
    count: usize,
    roots: impl IntoIterator<Item = I>,
    mut successors: impl FnMut(I) -> S,
) -> Vec<u32> {
    // A node's low link is the lowest position on the stack that it is known to reach.
    let (mut component, mut low_link) = (vec![NONE; count], vec![NONE; count]);
    let (mut stack, mut path, mut found) = (Vec::new(), Vec::new(), 0);
    for root in roots {
        let mut entering = (low_link[root.index()] == NONE).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                low_link[node.index()] = u32::new(stack.len());
                path.push((node.index(), stack.len(), successors(node)));
                stack.push(node.index());
            }
            let Some((node, position, rest)) = path.last_mut() else { break };
            let reached = match rest.next() {
                Some(next) if low_link[next.index()] == NONE => {
                    entering = Some(next);
                    continue;
                }
                Some(next) => next.index(),
                None => {
                    let node = *node;
                    if low_link[node].index() == *position {
                        stack.drain(*position..).for_each(|member| component[member] = found);
                        found += 1;
                    }
                    path.pop();
                    node
                }
            };
            if let Some(&(node, ..)) = path.last().filter(|_| component[reached] == NONE) {
                low_link[node] = low_link[node].min(low_link[reached]);
            }
        }
    }
    component
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    #[test]
    fn nodes_share_a_component_exactly_when_they_reach_each_other() {
        for mut rng in random::seeds(300) {
            let edges = Vec::from_iter((0..rng.u8(..12)).map(|_| (rng.u32(..7), rng.u32(..7))));
            let successors = |node| edges.iter().filter(move |e| e.0 == node).map(|e| e.1);
            let mut reach: Vec<u8> = (0..7).map(|node| 1 << node).collect();
            for &(from, to) in edges.iter().cycle().take(7 * edges.len()) {
                reach[from as usize] |= reach[to as usize];
            }
            let component = strong_components(7, 0..7, successors);
            for (a, b) in (0..7).flat_map(|a| (0..7).map(move |b| (a, b))) {
                assert_eq!(component[a] == component[b], reach[a] == reach[b]);
            }
            assert!(edges.iter().all(|e| component[e.0 as usize] >= component[e.1 as usize]));
        }
    }
}
