//! Apartness of one node from many *references* at once.
//!
//! A trace, which is inputs with their answers, rules out the same references whichever node it is
//! observed after. So the index runs each trace on the references once, when it is first asked
//! for, and keeps the result in a trie. Checking every node of a suite against a basis then takes
//! about the size of the suite, instead of that times the size of the basis.

use std::hash::Hash;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::{Apartness, Class, Observations};
use crate::solve::{Budget, Halt};
use crate::{Idx, Input, Output};

/// The trie is dropped and regrown when it holds this many bytes.
const MOST_BYTES: usize = 96 << 20;
/// A search gives up after this many trie nodes for each candidate that is left, since comparing
/// those one by one is then about as quick.
const VISITS_PER_CANDIDATE: usize = 32;
/// With up to this many references left on a trace, it pays to look whether any is a candidate.
const FEW_REFERENCES: usize = 16;
/// Stands for the look at a Moore machine's output that comes before any input.
const LOOK: Input = Input::NONE;
const EMPTY_TRACE: u32 = 0;

/// References are known by their positions, and sets of them are bit sets.
pub struct ApartnessIndex<N = Class> {
    references: usize,
    /// Runs of cursors. The first run is the references themselves.
    cursors: Vec<Cursor<N>>,
    traces: Vec<TraceNode>,
    children: FxHashMap<(u32, Input, Output), u32>,
    /// For a trace and an input, the references that are tested on both, sorted by their answer.
    continuations: FxHashMap<(u32, Input), Range<u32>>,
    bytes: usize,
    /// The steps that growing the trie took, and those spent on apartness that it did not show.
    steps_to_grow: u64,
    steps_on_misses: u64,
    queue: Vec<(N, u32)>,
    apartness: Apartness<N>,
}

/// Where a trace takes a reference.
#[derive(Clone, Copy)]
struct Cursor<N> {
    reference: u32,
    last_answer: Output,
    at: N,
}

struct TraceNode {
    /// The references that are tested on the trace's inputs, and agree up to the last answer.
    tested: Range<u32>,
    /// The part of `tested` that gives the last answer too.
    agreeing: Range<u32>,
    /// The rest of `tested` as a set, where that is large.
    ruled_out: Option<FixedBitSet>,
}

impl<N: Copy + Eq + Hash> ApartnessIndex<N> {
    pub fn new(references: impl IntoIterator<Item = N>) -> Self {
        let cursor = |(reference, at)| Cursor { reference, last_answer: Output::NONE, at };
        let cursors: Vec<Cursor<N>> = u32::enumerate(references).map(cursor).collect();
        let all = 0..u32::new(cursors.len());
        ApartnessIndex {
            references: cursors.len(),
            cursors,
            traces: vec![TraceNode { tested: all.clone(), agreeing: all, ruled_out: None }],
            children: FxHashMap::default(),
            continuations: FxHashMap::default(),
            bytes: 0,
            steps_to_grow: 0,
            steps_on_misses: 0,
            queue: Vec::new(),
            apartness: Apartness::default(),
        }
    }

    pub fn reference_count(&self) -> usize {
        self.references
    }

    /// The set of all references.
    pub fn all(&self) -> FixedBitSet {
        let mut all = FixedBitSet::with_capacity(self.references);
        all.insert_range(..);
        all
    }

    /// Removes from `candidates` the references that `node` is apart from. The graph must not have
    /// changed since the index was made or cleared.
    pub fn remove_apart<O: Observations<Node = N>>(
        &mut self,
        observations: O,
        node: N,
        candidates: &mut FixedBitSet,
        budget: &Budget,
    ) -> Result<(), Halt> {
        if !self.remove_some_apart(observations, node, candidates, budget)? {
            for reference in candidates.ones().collect::<Vec<_>>() {
                if self.apartness.holds(observations, node, self.cursors[reference].at, budget)? {
                    candidates.remove(reference);
                }
            }
        }
        Ok(())
    }

    /// Removes some of the references that `node` is apart from. This is sound also if the graph
    /// has grown or merged nodes meanwhile. Returns whether it followed every trace after `node`.
    pub fn remove_some_apart<O: Observations<Node = N>>(
        &mut self,
        observations: O,
        node: N,
        candidates: &mut FixedBitSet,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        if self.bytes > MOST_BYTES {
            self.clear();
        }
        budget.spend(self.steps_per_set())?;
        let (mut left, mut start) =
            (if candidates.is_clear() { 0 } else { self.references }, EMPTY_TRACE);
        if let Some(shown) = observations.shown(node) {
            start = self.extend(observations, start, LOOK, shown, budget)?;
            self.rule_out(start, candidates, &mut left, budget)?;
        }
        self.queue.clear();
        self.queue.push((node, start));
        let (mut next, mut unbranched) = (0, 0);
        while let Some(&(node, trace)) = self.queue.get(next).filter(|_| left > 0) {
            // A shared or merged graph may unfold for ever, while a search over pairs notices
            // repeats. But that is no quicker along a single word that can tell states apart.
            if next + 1 == self.queue.len() && unbranched < observations.state_bound() {
                unbranched += 1;
            }
            if next > VISITS_PER_CANDIDATE * (left + 2) + unbranched || self.bytes > MOST_BYTES {
                return Ok(false);
            }
            next += 1;
            // Counting takes longer than ruling out, so it is done only now and then.
            if next >= VISITS_PER_CANDIDATE && next.is_power_of_two() {
                left = candidates.count_ones(..);
            }
            for (input, output, child) in observations.arcs(node) {
                let longer = self.extend(observations, trace, input, output, budget)?;
                self.rule_out(longer, candidates, &mut left, budget)?;
                let agreeing = self.run(&self.traces[longer.index()].agreeing);
                let is_open = |other: &Cursor<N>| {
                    observations.known_apart(other.at, child) != Some(false)
                        && candidates.contains(other.reference.index())
                };
                if agreeing.len() > FEW_REFERENCES || agreeing.iter().any(is_open) {
                    self.queue.push((child, longer));
                }
            }
        }
        Ok(true)
    }

    /// Whether `node` is apart from one reference that [`Self::remove_some_apart`] has left, in a
    /// graph that keeps growing. Once such misses have cost more than the trie did, it is regrown.
    pub fn is_apart_now<O: Observations<Node = N>>(
        &mut self,
        observations: O,
        node: N,
        reference: usize,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        let before = budget.left();
        let is_apart =
            self.apartness.holds(observations, node, self.cursors[reference].at, budget)?;
        if is_apart {
            self.steps_on_misses += before - budget.left();
            if self.steps_on_misses > self.steps_to_grow {
                self.clear();
            }
        }
        Ok(is_apart)
    }

    /// Drops the trie, so that the index sees the graph as it now is.
    pub fn clear(&mut self) {
        self.cursors.truncate(self.references);
        self.traces.truncate(1);
        self.continuations.clear();
        self.children.clear();
        (self.bytes, self.steps_to_grow, self.steps_on_misses) = (0, 0, 0);
    }

    fn steps_per_set(&self) -> usize {
        1 + self.references / 256
    }

    fn run(&self, range: &Range<u32>) -> &[Cursor<N>] {
        &self.cursors[range.start.index()..range.end.index()]
    }

    /// Removes the references that differ in the trace's last answer, and keeps `left` an upper
    /// bound on the candidates.
    #[inline]
    fn rule_out(
        &self,
        trace: u32,
        candidates: &mut FixedBitSet,
        left: &mut usize,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let TraceNode { tested, agreeing, ruled_out } = &self.traces[trace.index()];
        if let Some(ruled_out) = ruled_out {
            candidates.difference_with(ruled_out);
            *left = if candidates.is_clear() { 0 } else { *left };
        } else {
            for other in (tested.start..agreeing.start).chain(agreeing.end..tested.end) {
                let reference = self.cursors[other.index()].reference.index();
                *left -= usize::from(candidates.contains(reference));
                candidates.remove(reference);
            }
        }
        budget.spend(3 + self.steps_per_set().min(tested.len() - agreeing.len()))
    }

    /// The trie's node for a trace, one more input and its answer.
    #[inline]
    fn extend<O: Observations<Node = N>>(
        &mut self,
        observations: O,
        trace: u32,
        input: Input,
        output: Output,
        budget: &Budget,
    ) -> Result<u32, Halt> {
        if let Some(&known) = self.children.get(&(trace, input, output)) {
            return Ok(known);
        }
        let before = budget.left();
        let tested = self.continuation(observations, trace, input, budget)?;
        let run = self.run(&tested);
        let first = run.partition_point(|cursor| cursor.last_answer < output);
        let end = run.partition_point(|cursor| cursor.last_answer <= output);
        let others = run.len() - (end - first);
        // From here on, a pass over a bit set is quicker than one over the list.
        let ruled_out = (others > 8 + self.references / 128).then(|| {
            let mut ruled_out = FixedBitSet::with_capacity(self.references);
            let others = run[..first].iter().chain(&run[end..]);
            others.for_each(|other| ruled_out.insert(other.reference.index()));
            ruled_out
        });
        budget.spend(8 + others / 4)?;
        self.steps_to_grow += before - budget.left();
        self.bytes +=
            size_of::<TraceNode>() + 32 + ruled_out.as_ref().map_or(0, |set| set.len() / 8);
        let agreeing = tested.start + u32::new(first)..tested.start + u32::new(end);
        let longer = u32::new(self.traces.len());
        self.traces.push(TraceNode { tested, agreeing, ruled_out });
        self.children.insert((trace, input, output), longer);
        Ok(longer)
    }

    fn continuation<O: Observations<Node = N>>(
        &mut self,
        observations: O,
        trace: u32,
        input: Input,
        budget: &Budget,
    ) -> Result<Range<u32>, Halt> {
        if let Some(known) = self.continuations.get(&(trace, input)) {
            return Ok(known.clone());
        }
        let (agreeing, start) = (self.traces[trace.index()].agreeing.clone(), self.cursors.len());
        budget.spend(agreeing.len())?;
        for position in agreeing {
            let Cursor { reference, at, .. } = self.cursors[position.index()];
            let step = match input {
                LOOK => observations.shown(at).map(|shown| (shown, at)),
                _ => observations.arc(at, input),
            };
            self.cursors.extend(step.map(|(last_answer, at)| Cursor {
                reference,
                last_answer,
                at,
            }));
        }
        self.cursors[start..].sort_unstable_by_key(|cursor| cursor.last_answer);
        self.bytes += size_of_val(&self.cursors[start..]);
        let tested = u32::new(start)..u32::new(self.cursors.len());
        self.continuations.insert((trace, input), tested.clone());
        Ok(tested)
    }
}
