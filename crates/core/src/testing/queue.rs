//! The queue of a breadth-first search over pairs of nodes.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashSet;

use crate::solve::Limit;

pub const VISITS: Limit = Limit { counts: "places in one walk along a suite", most: 14_000_000 };

/// Most searches end within this many entries, and are quicker without looking for repeats.
const UNCHECKED: usize = 48;
/// A search that does not branch looks only so often, which still gets it out of a cycle.
const STRIDE: usize = 16;

/// It drops enough repeated entries for the search to end. It is kept between searches, so that
/// they allocate nothing.
pub struct SearchQueue<T> {
    queue: VecDeque<T>,
    seen: FxHashSet<T>,
    /// The entries that were let in without a look for repeats.
    unchecked: usize,
    /// The entries that found the queue empty. Counting others could let a cycle miss every look.
    unbranched: usize,
}

impl<T> Default for SearchQueue<T> {
    fn default() -> Self {
        SearchQueue {
            queue: VecDeque::new(),
            seen: FxHashSet::default(),
            unchecked: 0,
            unbranched: 0,
        }
    }
}

impl<T: Copy + Eq + Hash> SearchQueue<T> {
    #[inline]
    pub fn start(&mut self, first: T) {
        self.queue.clear();
        self.queue.push_back(first);
        (self.unchecked, self.unbranched) = (0, 0);
        if !self.seen.is_empty() {
            // Clearing takes time by the capacity, which must not stay at that of one long search.
            let used = self.seen.len();
            self.seen.clear();
            self.seen.shrink_to(4 * used);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.queue.pop_front()
    }

    #[inline]
    pub fn push(&mut self, entry: T) -> Result<(), Limit> {
        let is_alone = self.queue.is_empty();
        self.unbranched += usize::from(is_alone);
        if self.unchecked < UNCHECKED || (is_alone && !self.unbranched.is_multiple_of(STRIDE)) {
            self.unchecked += 1;
            self.queue.push_back(entry);
        } else if self.seen.insert(entry) {
            VISITS.admit(self.seen.len())?;
            self.queue.push_back(entry);
        }
        Ok(())
    }

    /// What to charge for an entry: a wide search spends most of its time looking for repeats.
    #[inline]
    pub fn steps_per_entry(&self) -> usize {
        if self.queue.len() < UNCHECKED { 2 } else { 5 }
    }
}
