//! The pairs of a list of classes that are not apart.

use fixedbitset::FixedBitSet;

use super::likely_suffixes::LikelySuffixes;
use super::refinement::Refinement;
use crate::solve::{Budget, Halt};
use crate::testing::{ApartnessIndex, Class, Expected};

pub struct Unseparated<'a> {
    expected: Expected<'a>,
    classes: Vec<Class>,
    likely: LikelySuffixes<'a>,
    index: ApartnessIndex,
    refinement: Refinement,
}

impl<'a> Unseparated<'a> {
    /// Where the index takes more steps than this for a class, refinement gets the excess. So it
    /// never costs more than the index does, and small models do not pay for it.
    const QUICK: u64 = if cfg!(test) { 0 } else { 4_000 };

    pub fn new(expected: Expected<'a>, classes: Vec<Class>, budget: &Budget) -> Result<Self, Halt> {
        Ok(Unseparated {
            expected,
            likely: LikelySuffixes::new(expected, budget)?,
            index: ApartnessIndex::new(classes.iter().copied()),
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
        let mut earlier = self.index.all();
        earlier.remove_range(position..);
        self.likely.remove_some_apart(&mut self.index, class, &mut earlier, budget)?;
        self.index.remove_apart(self.likely.expected(), class, &mut earlier, budget)?;
        let excess = (before - budget.left()).saturating_sub(Self::QUICK);

        self.refinement.advance(self.expected, excess, budget)?;
        Ok(earlier)
    }
}
