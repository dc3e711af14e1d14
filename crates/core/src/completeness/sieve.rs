//! Apartness of one class from many at once.
//!
//! A suffix rules out the same references whichever class it is tested after, as long as the
//! answers are the same. So the sieve runs each exchange on the references once, and keeps the
//! result in a trie.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::apartness::{Class, Graph, Observed};
use super::walker::Walker;
use crate::solve::{Budget, Halt};
use crate::{Idx, Input, Output};

/// The trie is dropped and regrown when it holds this many bytes.
const MOST_BYTES: usize = 96 << 20;

pub struct Sieve {
    references: usize,
    /// Runs of survivors. The first run is the references themselves.
    survivors: Vec<Survivor>,
    /// For a mesh and an input, the survivors after which it is tested, sorted by their answer.
    splits: FxHashMap<(u32, Input), Range<u32>>,
    children: FxHashMap<(u32, Input, Output), u32>,
    meshes: Vec<Mesh>,
    bytes: usize,
    queue: Vec<(Class, u32)>,
    walker: Walker<(Class, Class)>,
}

#[derive(Clone, Copy)]
struct Survivor {
    reference: u32,
    last_answer: Output,
    at: Class,
}

/// One exchange: the references after which all of it is tested and answered alike, and those
/// that its last input rules out.
struct Mesh {
    alike: Range<u32>,
    tested: Range<u32>,
    /// `tested` without `alike`, where that is many.
    ruled_out: Option<FixedBitSet>,
}

impl Sieve {
    pub fn new(references: impl IntoIterator<Item = Class>) -> Sieve {
        let survivor = |(reference, at)| Survivor { reference, last_answer: Output::NONE, at };
        let survivors: Vec<Survivor> = (0..).zip(references).map(survivor).collect();
        let all = 0..survivors.len() as u32;
        Sieve {
            references: survivors.len(),
            survivors,
            splits: FxHashMap::default(),
            children: FxHashMap::default(),
            meshes: vec![Mesh { alike: all.clone(), tested: all, ruled_out: None }],
            bytes: 0,
            queue: Vec::new(),
            walker: Walker::default(),
        }
    }

    pub fn reference_count(&self) -> usize {
        self.references
    }

    /// A set that holds every reference.
    pub fn everyone(&self) -> FixedBitSet {
        let mut all = FixedBitSet::with_capacity(self.references);
        all.insert_range(..);
        all
    }

    /// Removes from `candidates` the references that `class` is apart from. The graph must not
    /// have changed since the sieve was made or last forgot.
    pub fn sift<G: Graph>(
        &mut self,
        observed: Observed<G>,
        class: Class,
        candidates: &mut FixedBitSet,
        budget: &Budget,
    ) -> Result<(), Halt> {
        if !self.sift_roughly(observed, class, candidates, budget)? {
            for reference in candidates.ones().collect::<Vec<_>>() {
                let other = self.survivors[reference].at;
                if other.state != class.state
                    && self.walker.apart(observed, class, other, budget)?
                {
                    candidates.remove(reference);
                }
            }
        }
        Ok(())
    }

    /// Removes some of the references that `class` is apart from, also if the graph has gained
    /// edges meanwhile. Returns whether it followed every suffix.
    pub fn sift_roughly<G: Graph>(
        &mut self,
        observed: Observed<G>,
        class: Class,
        candidates: &mut FixedBitSet,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        if self.bytes > MOST_BYTES {
            self.forget();
        }
        let blocks = 1 + self.references / 256;
        let mut left = candidates.count_ones(..);
        self.queue.clear();
        self.queue.push((class, 0));
        budget.spend(blocks)?;
        let (mut next, mut lone) = (0, 0);
        while let Some(&(class, mesh)) = self.queue.get(next).filter(|_| left > 0) {
            // A shared or folded graph may unfold for ever; walks over pairs notice repeats. But
            // they are no quicker along a single suffix, of a length that can tell states apart.
            if next + 1 == self.queue.len() && lone < observed.specification.state_count() {
                lone += 1;
            }
            if next > 32 * (left + 2) + lone || self.bytes > MOST_BYTES {
                return Ok(false);
            }
            next += 1;
            for (input, output, child) in observed.arcs(class) {
                let onward = self.child(observed, mesh, input, output, budget)?;
                let Mesh { alike, tested, ruled_out } = &self.meshes[onward as usize];
                budget.spend(3 + blocks.min(tested.len() - alike.len()))?;
                if let Some(ruled_out) = ruled_out {
                    candidates.difference_with(ruled_out);
                    left = candidates.count_ones(..);
                } else {
                    for other in (tested.start..alike.start).chain(alike.end..tested.end) {
                        let reference = self.survivors[other as usize].reference as usize;
                        left -= usize::from(candidates.contains(reference));
                        candidates.remove(reference);
                    }
                }
                let alike = &self.survivors[alike.start as usize..alike.end as usize];
                let open = |other: &Survivor| {
                    other.at.state != child.state && candidates.contains(other.reference as usize)
                };
                if alike.len() > 16 || alike.iter().any(open) {
                    self.queue.push((child, onward));
                }
            }
        }
        Ok(true)
    }

    /// Drops the trie, so that it sees the graph as it now is.
    pub fn forget(&mut self) {
        self.survivors.truncate(self.references);
        self.meshes.truncate(1);
        self.splits.clear();
        self.children.clear();
        self.bytes = 0;
    }

    #[inline]
    fn child<G: Graph>(
        &mut self,
        observed: Observed<G>,
        mesh: u32,
        input: Input,
        output: Output,
        budget: &Budget,
    ) -> Result<u32, Halt> {
        if let Some(&known) = self.children.get(&(mesh, input, output)) {
            return Ok(known);
        }
        let tested = self.split(observed, mesh, input, budget)?;
        let run = &self.survivors[tested.start as usize..tested.end as usize];
        let before = run.partition_point(|survivor| survivor.last_answer < output);
        let through = run.partition_point(|survivor| survivor.last_answer <= output);
        let others = run.len() - (through - before);
        let ruled_out = (others > 8 + self.references / 128).then(|| {
            let mut ruled_out = FixedBitSet::with_capacity(self.references);
            run[..before]
                .iter()
                .chain(&run[through..])
                .for_each(|other| ruled_out.insert(other.reference as usize));
            self.bytes += self.references / 8;
            ruled_out
        });
        budget.spend(8 + others / 4)?;
        self.bytes += size_of::<Mesh>() + 32;
        self.meshes.push(Mesh {
            alike: tested.start + before as u32..tested.start + through as u32,
            tested,
            ruled_out,
        });
        self.children.insert((mesh, input, output), self.meshes.len() as u32 - 1);
        Ok(self.meshes.len() as u32 - 1)
    }

    fn split<G: Graph>(
        &mut self,
        observed: Observed<G>,
        mesh: u32,
        input: Input,
        budget: &Budget,
    ) -> Result<Range<u32>, Halt> {
        if let Some(known) = self.splits.get(&(mesh, input)) {
            return Ok(known.clone());
        }
        let (alike, start) = (self.meshes[mesh as usize].alike.clone(), self.survivors.len());
        budget.spend(alike.len())?;
        for position in alike {
            let Survivor { reference, at, .. } = self.survivors[position as usize];
            self.survivors.extend(observed.arc(at, input).map(|(last_answer, at)| Survivor {
                reference,
                last_answer,
                at,
            }));
        }
        self.survivors[start..].sort_unstable_by_key(|survivor| survivor.last_answer);
        self.bytes += size_of_val(&self.survivors[start..]);
        let tested = start as u32..self.survivors.len() as u32;
        self.splits.insert((mesh, input), tested.clone());
        Ok(tested)
    }
}
