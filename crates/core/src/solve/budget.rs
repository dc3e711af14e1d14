use std::cell::Cell;
use std::fmt;

use crate::wording::grouped;

/// The work that one search may do. It counts steps, never seconds, so that a verdict is the same
/// on every computer. A step is about one visit to a node or transition.
pub struct Budget<'w> {
    left: Cell<u64>,
    until_poll: Cell<u64>,
    watch: &'w dyn Watch,
}

/// Whoever waits for a search: it may ask it to stop, and hears what it is doing.
pub trait Watch {
    fn interrupted(&self) -> bool;
    fn stage(&self, _doing: &'static str) {}
}

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Exhausted,
    Interrupted,
    TooLarge(Limit),
}

/// A fixed bound on the size of something, named so that a refusal can cite it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// What is counted, in the plural: "members of a listed set".
    pub counts: &'static str,
    pub most: u64,
}

impl Limit {
    #[inline]
    pub fn admit(self, amount: usize) -> Result<(), Limit> {
        if amount as u64 <= self.most { Ok(()) } else { Err(self) }
    }
}

/// "the limit of 20,000 digits in a number".
impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the limit of {} {}", grouped(self.most), self.counts)
    }
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Halt::TooLarge(limit)
    }
}

/// It never interrupts.
pub struct Unwatched;

impl Watch for Unwatched {
    fn interrupted(&self) -> bool {
        false
    }
}

impl Default for Budget<'_> {
    fn default() -> Self {
        Budget::new(Budget::DEFAULT_STEPS)
    }
}

impl<'w> Budget<'w> {
    pub const DEFAULT_STEPS: u64 = 2_000_000_000;
    const STEPS_BETWEEN_POLLS: u64 = 1 << 15;

    pub fn new(steps: u64) -> Self {
        Budget::watched(steps, &Unwatched)
    }

    pub fn watched(steps: u64, watch: &'w dyn Watch) -> Self {
        Budget { left: Cell::new(steps), until_poll: Cell::new(0), watch }
    }

    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Halt> {
        let steps = steps as u64;
        let Some(left) = self.left.get().checked_sub(steps) else {
            self.left.set(0);
            return Err(Halt::Exhausted);
        };
        self.left.set(left);
        match self.until_poll.get().checked_sub(steps) {
            Some(rest) if rest > 0 => self.until_poll.set(rest),
            _ if self.watch.interrupted() => {
                self.until_poll.set(0);
                return Err(Halt::Interrupted);
            }
            _ => self.until_poll.set(Self::STEPS_BETWEEN_POLLS),
        }
        Ok(())
    }

    pub fn left(&self) -> u64 {
        self.left.get()
    }

    pub fn interrupted(&self) -> bool {
        self.watch.interrupted()
    }

    /// Names the current stage, for a progress display.
    pub fn stage(&self, doing: &'static str) {
        self.watch.stage(doing);
    }

    /// Gives an optional attempt at most `steps` of this budget. Yields `None` if it runs out of
    /// them or meets a limit, so that the caller can go on with another method.
    pub fn attempt<T>(
        &self,
        steps: u64,
        search: impl FnOnce() -> Result<T, Halt>,
    ) -> Result<Option<T>, Halt> {
        let reserved = self.left.get().saturating_sub(steps);
        self.left.set(self.left.get() - reserved);
        let outcome = search();
        self.left.set(self.left.get() + reserved);
        match outcome {
            Ok(found) => Ok(Some(found)),
            Err(Halt::Exhausted) if reserved > 0 => Ok(None),
            Err(Halt::TooLarge(_)) => Ok(None),
            Err(halt) => Err(halt),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attempt_leaves_the_rest_of_the_budget() {
        let budget = Budget::new(100);
        assert_eq!(budget.attempt(30, || budget.spend(31)), Ok(None));
        assert_eq!(budget.attempt(30, || budget.spend(20)), Ok(Some(())));
        assert_eq!(budget.left(), 50);
        assert_eq!(budget.attempt(60, || budget.spend(51)), Err(Halt::Exhausted));
    }

    #[test]
    fn an_interruption_ends_an_attempt_and_its_caller() {
        struct Impatient;
        impl Watch for Impatient {
            fn interrupted(&self) -> bool {
                true
            }
        }
        let budget = Budget::watched(100, &Impatient);
        assert_eq!(budget.attempt(30, || budget.spend(1)), Err(Halt::Interrupted));
    }
}
