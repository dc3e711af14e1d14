//! The graph cut into layers, so that each piece of an arrow joins two neighbouring ones.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Link;

pub struct Layers {
    /// The nodes come first, with their own numbers.
    pub items: Vec<Item>,
    /// The items of each layer, in order. Nodes are in the odd ones.
    pub rows: Vec<Vec<usize>>,
    /// For each link, the items from its source to its target. A loop has only its node.
    pub chains: Vec<Vec<usize>>,
}

pub struct Item {
    pub role: Role,
    pub layer: usize,
    /// Its neighbours in the layer before and in the layer after.
    pub ties: [Vec<usize>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Node,
    /// The label of this link.
    Label(usize),
    /// Where arrows pass through a layer, or a start's arrow begins.
    Waypoint,
}

impl Layers {
    pub fn new(nodes: usize, links: &[Link]) -> Layers {
        let node = |rank| Item { role: Role::Node, layer: 2 * rank + 1, ties: Default::default() };
        let mut items = Vec::from_iter(ranks(nodes, links).into_iter().map(node));
        let mut trunks = FxHashMap::default();
        let mut chains = Vec::new();
        for (number, link) in links.iter().enumerate() {
            let (to, from) = (items[link.target].layer, link.source.map(|node| items[node].layer));
            let mut add = |role, layer| {
                items.push(Item { role, layer, ties: Default::default() });
                items.len() - 1
            };
            let mut chain = Vec::from_iter(link.source);
            match from {
                None => chain.extend([add(Role::Waypoint, to - 1), link.target]),
                Some(from) if from == to => {}
                Some(from) => {
                    let layer = |steps| if from < to { from + steps } else { from - steps };
                    chain.push(add(Role::Label(number), layer(1)));
                    // After their labels, long edges to one target are bundled into one.
                    chain.extend((2..from.abs_diff(to)).map(layer).map(|layer| {
                        let trunk = (link.target, layer, link.is_apart.then_some(number));
                        *trunks.entry(trunk).or_insert_with(|| add(Role::Waypoint, layer))
                    }));
                    chain.push(link.target);
                }
            }
            for &[a, b] in chain.array_windows() {
                let [upper, lower] = if items[a].layer < items[b].layer { [a, b] } else { [b, a] };
                if !items[upper].ties[1].contains(&lower) {
                    items[upper].ties[1].push(lower);
                    items[lower].ties[0].push(upper);
                }
            }
            chains.push(chain);
        }
        Layers { rows: rows(&items), items, chains }
    }

    /// For each item, its position in its row.
    pub fn positions(&self) -> Vec<usize> {
        let mut positions = vec![0; self.items.len()];
        for (position, &item) in self.rows.iter().flat_map(|row| row.iter().enumerate()) {
            positions[item] = position;
        }
        positions
    }
}

/// Nodes that reach more come first, so sinks come last. Within a cycle, those nearer to the start
/// do, and then those with fewer arrows into them.
fn ranks(nodes: usize, links: &[Link]) -> Vec<usize> {
    let (mut successors, mut neighbours) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
    for (source, target) in links.iter().filter_map(|link| Some((link.source?, link.target))) {
        successors[source].push(target);
        neighbours[source].push(target);
        neighbours[target].push(source);
    }
    let distances = |starts: &[usize]| {
        let mut seen =
            IndexMap::<_, _, FxBuildHasher>::from_iter(starts.iter().map(|&start| (start, 0)));
        for next in 0.. {
            let Some((&node, &distance)) = seen.get_index(next) else { break };
            for &successor in &successors[node] {
                seen.entry(successor).or_insert(distance + 1);
            }
        }
        seen
    };
    let starts = links.iter().filter(|link| link.source.is_none()).map(|link| link.target);
    let from_start = distances(&Vec::from_iter(starts));
    let mut order = Vec::from_iter(0..nodes);
    order.sort_by_cached_key(|&node| {
        let arrivals = neighbours[node].len() - successors[node].len();
        (Reverse(distances(&[node]).len()), from_start.get(&node).unwrap_or(&usize::MAX), arrivals)
    });
    let mut ranks = vec![None; nodes];
    for node in order {
        let above = neighbours[node].iter().filter_map(|&other| ranks[other]).max();
        ranks[node] = Some(above.map_or(0, |rank: usize| rank + 1));
    }
    ranks.into_iter().flatten().collect()
}

/// In depth-first order, which leaves a tree without crossings.
fn rows(items: &[Item]) -> Vec<Vec<usize>> {
    let mut rows = vec![Vec::new(); items.iter().map(|item| item.layer + 1).max().unwrap_or(0)];
    let mut seen = vec![false; items.len()];
    let mut pending = Vec::from_iter((0..items.len()).rev());
    pending.retain(|&item| items[item].ties[0].is_empty());
    while let Some(item) = pending.pop() {
        if !std::mem::replace(&mut seen[item], true) {
            rows[items[item].layer].push(item);
            pending.extend(items[item].ties[1].iter().rev());
        }
    }
    rows
}
