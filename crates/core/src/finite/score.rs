//! What one suite achieves against a pair.

use num_rational::BigRational;
use num_traits::One;

use super::Bits;

/// A position among the correct candidates, and one among the faulty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Couple {
    pub correct: usize,
    pub faulty: usize,
}

impl Couple {
    /// Couples are numbered by their faulty candidate first.
    pub fn numbered(number: usize, correct_count: usize) -> Couple {
        Couple { correct: number % correct_count, faulty: number / correct_count }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Score {
    pub(super) correct: usize,
    pub(super) faulty: usize,
    /// The couples that no test of the suite distinguishes.
    pub(super) missed: Bits,
}

impl Score {
    pub fn undistinguished(&self) -> impl Iterator<Item = Couple> {
        self.missed.ones().map(|number| Couple::numbered(number, self.correct))
    }

    pub fn missed_count(&self) -> usize {
        self.missed.count_ones(..)
    }

    pub fn couple_count(&self) -> usize {
        self.missed.len()
    }

    /// The share of couples distinguished, which is 1 where there are none.
    pub fn rate(&self) -> BigRational {
        rate(self.couple_count() - self.missed_count(), self.couple_count())
    }

    /// The faulty candidates that the suite distinguishes from every correct one.
    pub fn caught(&self) -> Bits {
        let mut caught = Bits::with_capacity(self.faulty);
        caught.insert_range(..);
        self.undistinguished().for_each(|couple| caught.remove(couple.faulty));
        caught
    }

    /// An undistinguished couple whose faulty candidate the `other` suite catches.
    pub fn escape_from(&self, other: &Score) -> Option<Couple> {
        let caught = other.caught();
        self.undistinguished().find(|couple| caught[couple.faulty])
    }
}

pub(super) fn rate(distinguished: usize, couples: usize) -> BigRational {
    if couples == 0 {
        BigRational::one()
    } else {
        BigRational::new(distinguished.into(), couples.into())
    }
}
