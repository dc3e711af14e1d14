//! What the two searches for a long path share.

use crate::State;

/// The longest path so far, backwards from the end. Lengths count states.
pub struct Record {
    pub path: Vec<State>,
    /// No path is longer.
    pub ceiling: usize,
}

impl Record {
    pub fn offer(&mut self, path: &[State]) {
        if path.len() > self.path.len() {
            self.path = path.to_vec();
        }
    }

    pub fn is_optimal(&self) -> bool {
        self.path.len() >= self.ceiling
    }
}
