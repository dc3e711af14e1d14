//! Exact rational numbers, with a fast path for small whole ones.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::BigUint;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};
use tspec_core::ratio;
use tspec_core::solve::Limit;

pub const DIGITS: Limit = Limit { counts: "digits in a number", most: 20_000 };

/// An exact rational.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Number(Size);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Size {
    Small(i64),
    /// Only what does not fit `Small`.
    Large(Arc<BigRational>),
}

impl Number {
    /// Reads `12`, `-0.50` or `1/3`.
    pub fn parse(text: &str) -> Option<Number> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        if !unsigned.starts_with(|first: char| first.is_ascii_digit())
            || DIGITS.admit(text.len()).is_err()
        {
            return None;
        } else if let Ok(small) = text.parse() {
            return Some(Number(Size::Small(small)));
        }
        let magnitude = ratio::parse(unsigned)?;
        Some(Number::from(if unsigned.len() < text.len() { -magnitude } else { magnitude }))
    }

    /// The number that prints as exactly this text.
    pub fn from_spelling(text: &str) -> Option<Number> {
        Number::parse(text).filter(|number| number.to_string() == text)
    }

    pub fn to_ratio(&self) -> BigRational {
        match &self.0 {
            Size::Small(small) => BigRational::from_integer((*small).into()),
            Size::Large(large) => BigRational::clone(large),
        }
    }

    pub fn to_i64(&self) -> Option<i64> {
        if let Size::Small(small) = self.0 { Some(small) } else { None }
    }

    pub fn is_whole(&self) -> bool {
        !matches!(&self.0, Size::Large(large) if !large.is_integer())
    }

    pub fn is_negative(&self) -> bool {
        *self < Number::from(0)
    }

    pub fn add(&self, other: &Number) -> Result<Number, Limit> {
        self.combine(other, i64::checked_add, |a, b| a + b)
    }

    pub fn subtract(&self, other: &Number) -> Result<Number, Limit> {
        self.combine(other, i64::checked_sub, |a, b| a - b)
    }

    pub fn multiply(&self, other: &Number) -> Result<Number, Limit> {
        self.combine(other, i64::checked_mul, |a, b| a * b)
    }

    /// The divisor must not be zero.
    pub fn divide(&self, divisor: &Number) -> Result<Number, Limit> {
        self.combine(divisor, |a, b| a.checked_div(b).filter(|_| a % b == 0), |a, b| a / b)
    }

    /// Never negative. The divisor must not be zero.
    pub fn remainder(&self, divisor: &Number) -> Result<Number, Limit> {
        self.combine(divisor, i64::checked_rem_euclid, |a, b| &a - (&a / b.abs()).floor() * b.abs())
    }

    /// About how many machine words it takes.
    pub fn width(&self) -> usize {
        match &self.0 {
            Size::Small(_) => 1,
            Size::Large(large) => 1 + (large.numer().bits() + large.denom().bits()) as usize / 64,
        }
    }

    fn combine(
        &self,
        other: &Number,
        small: fn(i64, i64) -> Option<i64>,
        large: fn(BigRational, BigRational) -> BigRational,
    ) -> Result<Number, Limit> {
        if let Some(result) = self.to_i64().zip(other.to_i64()).and_then(|(a, b)| small(a, b)) {
            return Ok(Number(Size::Small(result)));
        }
        let result = Number::from(large(self.to_ratio(), other.to_ratio()));
        const DIGITS_PER_WORD: usize = 19;
        DIGITS.admit(result.width() * DIGITS_PER_WORD).map(|()| result)
    }
}

impl From<BigRational> for Number {
    fn from(ratio: BigRational) -> Number {
        let small = ratio.is_integer().then(|| ratio.numer().to_i64()).flatten();
        Number(small.map_or_else(|| Size::Large(Arc::new(ratio)), Size::Small))
    }
}

impl From<BigUint> for Number {
    fn from(whole: BigUint) -> Number {
        BigRational::from_integer(whole.into()).into()
    }
}

macro_rules! from_integers {
    ($($integer:ty)*) => {$(
        impl From<$integer> for Number {
            fn from(whole: $integer) -> Number {
                whole.to_i64().map_or_else(|| BigRational::from_integer(whole.into()).into(), |small| Number(Size::Small(small)))
            }
        }
    )*};
}

from_integers!(i32 i64 u64 usize);

impl Ord for Number {
    fn cmp(&self, other: &Number) -> Ordering {
        self.to_i64()
            .zip(other.to_i64())
            .map_or_else(|| self.to_ratio().cmp(&other.to_ratio()), |(a, b)| a.cmp(&b))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A decimal where one is exact, and else a fraction.
impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Size::Small(small) => small.fmt(formatter),
            Size::Large(large) => formatter.write_str(&ratio::spell(large)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_has_one_spelling() {
        for spelling in
            ["0", "-7", "0.05", "-12.5", "1/3", "-7/6", "123456789012345678901234567890"]
        {
            assert_eq!(Number::from_spelling(spelling).unwrap().to_string(), spelling);
        }
        for other in ["00", "-0", "+1", "0.50", "2/4", "1/2", "1/0", "1.", ".5", "1e3", ""] {
            assert_eq!(Number::from_spelling(other), None, "{other}");
        }
    }

    #[test]
    fn arithmetic_does_not_wrap() {
        let [least, one] = [i64::MIN, -1].map(Number::from);
        assert_eq!(least.divide(&one).unwrap().to_string(), "9223372036854775808");
        assert_eq!(least.remainder(&one), Ok(0.into()));
        assert_eq!(least.add(&one).unwrap().subtract(&one), Ok(least));
        assert_eq!(
            Number::parse("-0.5").unwrap().remainder(&Number::from(-2)).unwrap().to_string(),
            "1.5"
        );
    }
}
