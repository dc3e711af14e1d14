//! Counting on the graph, without listing the words.

use num_bigint::BigUint;
use num_traits::{CheckedAdd, CheckedMul, One, Zero};

use super::{NodeId, Words};

impl Words {
    pub fn count(&self) -> BigUint {
        self.tally(|node| self.is_member(node)).0
    }

    /// The resets and inputs that running the set takes. A prefix of another word is free.
    pub fn effort(&self) -> (BigUint, BigUint) {
        self.tally(|node| node == Words::LEAF)
    }

    /// The effort in inputs, if a reset costs as much as this many.
    pub fn cost(&self, reset_cost: u32) -> BigUint {
        let (resets, inputs) = self.effort();
        resets * reset_cost + inputs
    }

    /// The number of members and the sum of their lengths.
    pub fn volume(&self) -> (BigUint, BigUint) {
        self.tally(|node| self.is_member(node))
    }

    /// The length of the longest member.
    pub fn longest(&self) -> usize {
        let mut depths: Vec<u32> = Vec::with_capacity(self.node_count());
        for node in 0..self.node_count() as NodeId {
            let below = self.edges(node).iter().map(|edge| depths[edge.target as usize] + 1);
            depths.push(below.max().unwrap_or(0));
        }
        depths[self.root as usize] as usize
    }

    /// For each node, the size of the prefix tree that it unfolds into, up to `u64::MAX`.
    pub fn tree_sizes(&self) -> Vec<u64> {
        let mut sizes: Vec<u64> = Vec::with_capacity(self.node_count());
        for node in 0..self.node_count() as NodeId {
            let below = self.edges(node).iter().map(|edge| sizes[edge.target as usize]);
            sizes.push(below.fold(1, u64::saturating_add));
        }
        sizes
    }

    fn tally(&self, counts: impl Fn(NodeId) -> bool) -> (BigUint, BigUint) {
        match self.tally_in::<u64>(&counts) {
            Some((words, inputs)) => (words.into(), inputs.into()),
            None => self.tally_in(&counts).expect("big integers do not overflow"),
        }
    }

    /// The number of words that end in a node that `counts`, and their total length.
    fn tally_in<N>(&self, counts: impl Fn(NodeId) -> bool) -> Option<(N, N)>
    where
        N: CheckedAdd + CheckedMul + From<u32> + Zero + One + Clone,
    {
        // A total is dropped after its last use: big ones for every node would not fit in memory.
        let mut uses = vec![0u32; self.node_count()];
        self.edges.items().iter().for_each(|edge| uses[edge.target as usize] += 1);
        let mut totals: Vec<(N, N)> = Vec::with_capacity(self.node_count());
        for node in 0..self.node_count() as NodeId {
            let (mut words, mut inputs) =
                (if counts(node) { N::one() } else { N::zero() }, N::zero());
            // Over a large alphabet, most edges lead where their neighbours do.
            for run in self.edges(node).chunk_by(|a, b| a.target == b.target) {
                let (child, times) = (run[0].target as usize, N::from(run.len() as u32));
                let (below, length) = &totals[child];
                words = words.checked_add(&below.checked_mul(&times)?)?;
                inputs = inputs.checked_add(&below.checked_add(length)?.checked_mul(&times)?)?;
                uses[child] -= run.len() as u32;
                if uses[child] == 0 {
                    totals[child] = (N::zero(), N::zero());
                }
            }
            totals.push((words, inputs));
        }
        Some(totals.swap_remove(self.root as usize))
    }
}
