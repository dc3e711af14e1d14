//! Words that tell which state a machine is in.
//!
//! Everything here ranges over all states of the table, reachable or not. In a partial machine a
//! missing transition is not an observation: only outputs that both define tell two states apart.

mod ads;
mod all_uios;
mod invertible;
mod search;
mod splitting;
mod uio;

pub use ads::{Ads, AdsNode};
pub use all_uios::{MissingUios, uios};
pub use splitting::SplittingTree;
pub use uio::{identifies, shortest_uio};

#[cfg(test)]
mod cases {
    use crate::solve::{Budget, Optimum};
    use crate::theory::machine::Mealy;
    use crate::theory::random;

    /// Machines with up to `most` states; a third are partial, and many are not minimal.
    pub fn machines(count: u64, most: usize) -> impl Iterator<Item = Mealy> {
        random::seeds(count).map(move |mut rng| {
            let (states, inputs) = (rng.usize(1..=most), rng.usize(1..=3));
            let (outputs, partial) = (rng.u32(2..=3), rng.u8(..3) == 0);
            random::machine(&mut rng, states, inputs, outputs, partial)
        })
    }

    /// Holds the outcome of a search that had `steps` to the least size that brute force found.
    pub fn check_least<T: std::fmt::Debug>(
        found: Optimum<T>,
        steps: u64,
        least: Option<usize>,
        valid: impl Fn(&T) -> bool,
        size: impl Fn(&T) -> usize,
    ) {
        match found {
            Optimum::Exact(found) => {
                assert!(valid(&found), "{found:?}");
                assert_eq!(Some(size(&found)), least, "{found:?}");
            }
            Optimum::Impossible => assert_eq!(least, None),
            Optimum::Open { best, lower, upper, .. } => {
                assert!(steps < Budget::DEFAULT_STEPS);
                assert!(best.iter().all(|best| valid(best) && upper == Some(size(best) as u64)));
                let bounds = lower..=upper.unwrap_or(u64::MAX);
                assert!(least.is_none_or(|least| bounds.contains(&(least as u64))));
            }
        }
    }
}
