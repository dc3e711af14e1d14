//! Prefix trees that grow an edge at a time.

use std::ops::{Index, IndexMut};

use crate::solve::Limit;
use crate::{Idx, Input, NONE};

pub const NODES: Limit =
    Limit { counts: "prefixes in a suite under construction", most: 16_000_000 };

/// Over a large alphabet, up to this many edges are kept as a list instead of a row.
const FEW: usize = 8;

pub type Node = u32;

/// Nodes that each carry a `T`. An edge may lead to any node, so trees can be linked and folded.
pub struct Forest<T> {
    inputs: usize,
    nodes: Vec<(Edges, T)>,
    /// The rows and lists of the nodes that have several children. What is unused is `NONE`.
    slots: Vec<u32>,
    spare_nodes: Vec<Node>,
    spare_rows: Vec<u32>,
    spare_lists: Vec<u32>,
}

/// Most nodes lie on a chain, and keep their one edge in place: an input and its target. Otherwise
/// the first number is one of the marks below, and the second the first slot.
#[derive(Clone, Copy)]
struct Edges(Input, u32);

/// A target for every input.
const ROW: Input = Input(NONE - 1);
/// `FEW` inputs in order, and then their targets.
const LIST: Input = Input(NONE - 2);

impl<T> Forest<T> {
    pub fn new(inputs: usize) -> Self {
        let [slots, spare_nodes, spare_rows, spare_lists] = Default::default();
        Forest { inputs, nodes: Vec::new(), slots, spare_nodes, spare_rows, spare_lists }
    }

    pub fn add(&mut self, value: T) -> Node {
        let entry = (Edges(Input::NONE, NONE), value);
        if let Some(node) = self.spare_nodes.pop() {
            self.nodes[node as usize] = entry;
            return node;
        }
        self.nodes.push(entry);
        self.nodes.len() as Node - 1
    }

    /// Gives up a node to which no edge leads any more.
    pub fn remove(&mut self, node: Node) {
        self.spare_nodes.push(node);
        match self.nodes[node as usize].0 {
            Edges(ROW, start) => self.spare_rows.push(start),
            Edges(LIST, start) => self.spare_lists.push(start),
            _ => {}
        }
    }

    /// Fails if this many more nodes would outgrow the forest's share of memory.
    pub fn make_room(&self, nodes: usize) -> Result<(), Limit> {
        NODES.admit(self.nodes.len() + self.slots.len() / 8 + nodes)
    }

    #[inline]
    pub fn child(&self, node: Node, input: Input) -> Option<Node> {
        match self.nodes[node as usize].0 {
            Edges(only, child) if only == input => Some(child),
            Edges(ROW, start) => {
                Some(self.slots[(start + input.0) as usize]).filter(|&child| child != NONE)
            }
            Edges(LIST, start) => {
                let (inputs, targets) = self.list(start);
                inputs.iter().position(|&other| other == input.0).map(|at| targets[at])
            }
            _ => None,
        }
    }

    /// In the order of their inputs.
    #[inline]
    pub fn children(&self, node: Node) -> impl Iterator<Item = (Input, Node)> {
        let (inputs, targets) = match &self.nodes[node as usize].0 {
            Edges(ROW, start) => (&[][..], &self.slots[*start as usize..][..self.inputs]),
            Edges(LIST, start) => self.list(*start),
            Edges(input, child) => (std::slice::from_ref(&input.0), std::slice::from_ref(child)),
        };
        let present = targets.iter().enumerate().filter(|(_, child)| **child != NONE);
        present.map(move |(at, &child)| {
            (inputs.get(at).map_or(Input::new(at), |&input| Input(input)), child)
        })
    }

    /// Adds or redirects an edge.
    #[inline]
    pub fn link(&mut self, node: Node, input: Input, child: Node) {
        match self.nodes[node as usize].0 {
            Edges(ROW, start) => self.slots[(start + input.0) as usize] = child,
            Edges(only, _) if only == Input::NONE || only == input => {
                self.nodes[node as usize].0 = Edges(input, child);
            }
            _ => self.rearrange(node, input, child),
        }
    }

    #[inline]
    fn list(&self, start: u32) -> (&[u32], &[Node]) {
        self.slots[start as usize..][..2 * FEW].split_at(FEW)
    }

    /// Links by writing all the node's edges anew.
    fn rearrange(&mut self, node: Node, input: Input, child: Node) {
        let (mut edges, mut count) = ([(input, child); FEW + 1], 1);
        for edge in self.children(node).filter(|edge| edge.0 != input) {
            edges[count] = edge;
            count += 1;
        }
        if let Edges(LIST, start) = self.nodes[node as usize].0 {
            self.spare_lists.push(start);
        }
        let (mark, size, spare) = if count <= FEW && 2 * FEW < self.inputs {
            (LIST, 2 * FEW, self.spare_lists.pop())
        } else {
            (ROW, self.inputs, self.spare_rows.pop())
        };
        let start = spare.map_or(self.slots.len(), |start| start as usize);
        self.slots.resize(self.slots.len().max(start + size), NONE);
        self.nodes[node as usize].0 = Edges(mark, start as u32);
        let slots = &mut self.slots[start..][..size];
        slots.fill(NONE);
        edges[..count].sort_unstable();
        for (at, &(input, child)) in edges[..count].iter().enumerate() {
            if mark == ROW {
                slots[input] = child;
            } else {
                (slots[at], slots[FEW + at]) = (input.0, child);
            }
        }
    }
}

impl<T> Index<Node> for Forest<T> {
    type Output = T;

    #[inline]
    fn index(&self, node: Node) -> &T {
        &self.nodes[node as usize].1
    }
}

impl<T> IndexMut<Node> for Forest<T> {
    #[inline]
    fn index_mut(&mut self, node: Node) -> &mut T {
        &mut self.nodes[node as usize].1
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::random;

    #[test]
    fn edges_agree_with_a_map_while_nodes_come_and_go() {
        for mut rng in random::seeds(60) {
            let inputs = rng.u32(1..40);
            let mut forest = Forest::new(inputs as usize);
            let mut nodes = Vec::from_iter((0..4).map(|_| (forest.add(()), BTreeMap::new())));
            for _ in 0..300 {
                let (node, edges) = &mut nodes[rng.usize(..4)];
                if rng.u8(..15) == 0 {
                    forest.remove(*node);
                    (*node, *edges) = (forest.add(()), BTreeMap::new());
                }
                let (input, child) = (Input(rng.u32(..inputs)), rng.u32(..1000));
                forest.link(*node, input, child);
                edges.insert(input, child);
                for (node, edges) in &nodes {
                    assert!(forest.children(*node).eq(edges.clone()));
                    assert!(
                        (0..inputs)
                            .map(Input)
                            .all(|i| forest.child(*node, i) == edges.get(&i).copied())
                    );
                }
            }
        }
    }
}
