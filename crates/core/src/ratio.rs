//! Exact rationals, and their one spelling.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

pub type Ratio = BigRational;

pub fn whole(number: impl Into<BigInt>) -> Ratio {
    Ratio::from_integer(number.into())
}

/// Reads `12`, `0.50` or `1/3`.
pub fn parse(text: &str) -> Option<Ratio> {
    let digits = |part: &str| {
        (!part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| part.parse::<BigInt>().ok())?
    };
    Some(if let Some((whole, fraction)) = text.split_once('.') {
        let scale = BigInt::from(10).pow(fraction.len() as u32);
        Ratio::new(digits(whole)? * &scale + digits(fraction)?, scale)
    } else {
        let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
        Ratio::new(
            digits(numerator)?,
            digits(denominator).filter(|denominator| !denominator.is_zero())?,
        )
    })
}

/// A decimal where one is exact, and else a fraction.
pub fn spell(ratio: &Ratio) -> String {
    let twos = ratio.denom().trailing_zeros().unwrap_or(0) as usize;
    let (mut rest, mut fives) = (ratio.denom() >> twos, 0);
    while (&rest % 5u32).is_zero() {
        (rest, fives) = (rest / 5u32, fives + 1);
    }
    let places = twos.max(fives);
    if places == 0 || !rest.is_one() {
        return ratio.to_string();
    }
    let scaled = ratio.numer().abs() * BigInt::from(10).pow(places as u32) / ratio.denom();
    let digits = scaled.to_string();
    let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{}{whole}.{fraction}", if ratio.is_negative() { "-" } else { "" })
}

/// The greatest number of which each amount is a whole multiple, or 1 if all are 0.
pub fn common_unit<'r>(amounts: impl IntoIterator<Item = &'r Ratio>) -> Ratio {
    let euclid = |mut unit: Ratio, amount: &Ratio| {
        let mut other = amount.clone();
        while !unit.is_zero() {
            (other, unit) = (unit.clone(), other % unit);
        }
        other
    };
    Some(amounts.into_iter().fold(Ratio::zero(), euclid))
        .filter(|unit| !unit.is_zero())
        .unwrap_or_else(Ratio::one)
}
