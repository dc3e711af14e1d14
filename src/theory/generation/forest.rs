//! Prefix trees that grow an edge at a time.

use std::ops::{Index, IndexMut};

use crate::solve::Limit;
use crate::theory::{Input, NONE};

pub const NODES: Limit =
    Limit { counts: "prefixes in a suite under construction", most: 30_000_000 };

pub type Node = u32;

/// Nodes that each carry a `T`. An edge may lead to any node, so trees can be linked and folded.
pub struct Forest<T> {
    inputs: usize,
    nodes: Vec<(Children, T)>,
    /// A target for every input, for each node that has had several children.
    rows: Vec<Node>,
}

/// Most nodes lie on a chain, and keep their one edge in place.
#[derive(Clone, Copy)]
enum Children {
    AtMostOne(Input, Node),
    Row(u32),
}

impl<T> Forest<T> {
    pub fn new(inputs: usize) -> Self {
        Forest { inputs, nodes: Vec::new(), rows: Vec::new() }
    }

    pub fn add(&mut self, value: T) -> Node {
        self.nodes.push((Children::AtMostOne(NONE, NONE), value));
        self.nodes.len() as Node - 1
    }

    /// Fails if this many more nodes would outgrow the forest's share of memory.
    pub fn make_room(&self, nodes: usize) -> Result<(), Limit> {
        NODES.admit(self.nodes.len() + self.rows.len() / 8 + nodes)
    }

    #[inline]
    pub fn child(&self, node: Node, input: Input) -> Option<Node> {
        match self.nodes[node as usize].0 {
            Children::AtMostOne(only, child) => (only == input).then_some(child),
            Children::Row(start) => {
                Some(self.rows[(start + input) as usize]).filter(|&child| child != NONE)
            }
        }
    }

    #[inline]
    pub fn children(&self, node: Node) -> impl Iterator<Item = (Input, Node)> {
        let (first, targets) = match &self.nodes[node as usize].0 {
            Children::AtMostOne(input, child) => (*input, std::slice::from_ref(child)),
            Children::Row(start) => (0, &self.rows[*start as usize..][..self.inputs]),
        };
        let present = (0..).zip(targets).filter(|(_, child)| **child != NONE);
        present.map(move |(offset, &child)| (first + offset, child))
    }

    /// Adds or redirects an edge.
    #[inline]
    pub fn link(&mut self, node: Node, input: Input, child: Node) {
        let children = &mut self.nodes[node as usize].0;
        match *children {
            Children::Row(start) => self.rows[(start + input) as usize] = child,
            Children::AtMostOne(only, _) if only == NONE || only == input => {
                *children = Children::AtMostOne(input, child);
            }
            Children::AtMostOne(only, other) => {
                let start = self.rows.len();
                *children = Children::Row(start as u32);
                self.rows.resize(start + self.inputs, NONE);
                self.rows[start + only as usize] = other;
                self.rows[start + input as usize] = child;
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
