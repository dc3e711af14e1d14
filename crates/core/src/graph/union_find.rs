use crate::Idx;

/// Disjoint sets of nodes, each known by its root. Paths are halved on the way up (Tarjan and van
/// Leeuwen, "Worst-case Analysis of Set Union Algorithms", 1984), and the caller chooses the root.
#[derive(Clone, Debug, Default)]
pub struct UnionFind<I = u32> {
    parents: Vec<I>,
}

impl<I: Idx> UnionFind<I> {
    /// `count` nodes, each a set of its own.
    pub fn new(count: usize) -> Self {
        UnionFind { parents: I::range(count).collect() }
    }

    /// Adds nodes until there are `count`.
    pub fn grow(&mut self, count: usize) {
        self.parents.extend((self.parents.len()..count).map(I::new));
    }

    #[inline]
    pub fn find(&mut self, mut node: I) -> I {
        while self.parents[node.index()] != node {
            let grandparent = self.parents[self.parents[node.index()].index()];
            self.parents[node.index()] = grandparent;
            node = grandparent;
        }
        node
    }

    /// Joins two sets under the root of `kept`, and tells whether they were different.
    #[inline]
    pub fn union(&mut self, kept: I, joined: I) -> bool {
        let (kept, joined) = (self.find(kept), self.find(joined));
        self.parents[joined.index()] = kept;
        kept != joined
    }
}
