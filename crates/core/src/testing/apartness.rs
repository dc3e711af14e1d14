//! Whether two nodes are apart: a breadth-first search along the words tested after both.

use std::hash::Hash;

use super::queue::SearchQueue;
use super::{Class, Observations};
use crate::solve::{Budget, Halt};

/// Keep one for many questions, so that they allocate nothing.
pub struct Apartness<N = Class>(SearchQueue<(N, N)>);

impl<N> Default for Apartness<N> {
    fn default() -> Self {
        Apartness(SearchQueue::default())
    }
}

impl<N: Copy + Eq + Hash> Apartness<N> {
    /// Whether some word is tested after both nodes and answered differently.
    pub fn holds<O: Observations<Node = N>>(
        &mut self,
        observations: O,
        a: N,
        b: N,
        budget: &Budget,
    ) -> Result<bool, Halt> {
        if let Some(known) = observations.known_apart(a, b) {
            return Ok(known);
        } else if observations.shown(a).zip(observations.shown(b)).is_some_and(|(a, b)| a != b) {
            // Further on, what a state shows is also the answer on the way into it.
            return Ok(true);
        }
        let queue = &mut self.0;
        queue.start((a, b));
        while let Some((a, b)) = queue.pop() {
            let (own, theirs) = (observations.arcs(a), observations.arcs(b));
            let (fewer, other) = if own.len() <= theirs.len() { (own, b) } else { (theirs, a) };
            budget.spend(queue.steps_per_entry() + fewer.len())?;
            for (input, output, child) in fewer {
                let Some((answer, twin)) = observations.arc(other, input) else { continue };
                if answer != output {
                    return Ok(true);
                }
                match observations.known_apart(child, twin) {
                    Some(true) => return Ok(true),
                    Some(false) => {}
                    None => queue.push((child, twin))?,
                }
            }
        }
        Ok(false)
    }
}
