//! The pairs of a list of classes that are not apart.

use fixedbitset::FixedBitSet;

use super::apartness::{Class, Observed};
use super::guides::Guides;
use super::refinement::Refinement;
use super::sieve::Sieve;
use crate::solve::{Budget, Halt};

pub struct Confusions<'a> {
    observed: Observed<'a>,
    classes: Vec<Class>,
    guides: Guides<'a>,
    sieve: Sieve,
    refinement: Refinement,
}

impl<'a> Confusions<'a> {
    /// Where the sieve takes more steps than this for a class, refinement gets as many.
    const QUICK: u64 = if cfg!(test) { 0 } else { 4_000 };

    pub fn new(observed: Observed<'a>, classes: Vec<Class>, budget: &Budget) -> Result<Self, Halt> {
        Ok(Confusions {
            observed,
            guides: Guides::new(observed, budget)?,
            sieve: Sieve::new(classes.iter().copied()),
            refinement: Refinement::new(&classes),
            classes,
        })
    }

    /// The classes before this position that it is not apart from.
    pub fn before(&mut self, position: usize, budget: &Budget) -> Result<FixedBitSet, Halt> {
        if self.refinement.is_alone(position) {
            return Ok(FixedBitSet::new());
        }
        let (class, before) = (self.classes[position], budget.left());
        let mut earlier = self.sieve.everyone();
        earlier.remove_range(position..);
        self.guides.sift(&mut self.sieve, class, &mut earlier, budget)?;
        self.sieve.sift(self.guides.observed(), class, &mut earlier, budget)?;
        let excess = (before - budget.left()).saturating_sub(Self::QUICK);
        self.refinement.advance(self.observed, excess, budget)?;
        Ok(earlier)
    }
}
