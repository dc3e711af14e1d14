use std::cell::Cell;

use crate::Idx;

/// Disjoint sets of nodes, each known by its root. Paths are halved on the way up (Tarjan and van
/// Leeuwen, "Worst-case Analysis of Set Union Algorithms", 1984), and the caller chooses the root.
#[derive(Clone, Debug, Default)]
pub struct UnionFind<I: Idx = u32> {
    parents: Vec<Cell<I>>,
}

impl<I: Idx> UnionFind<I> {
    /// `count` nodes, each a set of its own.
    pub fn new(count: usize) -> Self {
        UnionFind { parents: I::range(count).map(Cell::new).collect() }
    }

    /// Adds nodes until there are `count`.
    #[inline]
    pub fn grow(&mut self, count: usize) {
        self.parents.extend((self.parents.len()..count).map(I::new).map(Cell::new));
    }

    #[inline]
    pub fn find(&self, mut node: I) -> I {
        while self.parent(node) != node {
            let grandparent = self.parent(self.parent(node));
            self.parents[node.index()].set(grandparent);
            node = grandparent;
        }
        node
    }

    #[inline]
    pub fn is_root(&self, node: I) -> bool {
        self.parent(node) == node
    }

    /// As [`Self::find`], but it shortens no path, so that unions can be undone.
    #[inline]
    pub fn root(&self, mut node: I) -> I {
        while self.parent(node) != node {
            node = self.parent(node);
        }
        node
    }

    /// Undoes the union in which `node` was the root that joined. No path may have been shortened
    /// since.
    pub fn detach(&mut self, node: I) {
        self.parents[node.index()].set(node);
    }

    #[inline]
    fn parent(&self, node: I) -> I {
        self.parents[node.index()].get()
    }

    /// Joins two sets under the root of `kept`, and tells whether they were different.
    #[inline]
    pub fn union(&mut self, kept: I, joined: I) -> bool {
        let (kept, joined) = (self.find(kept), self.find(joined));
        self.parents[joined.index()].set(kept);
        kept != joined
    }
}
