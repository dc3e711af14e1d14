//! What tests cost and candidates weigh.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, ToPrimitive};

use super::Bits;
use crate::solve::Limit;
use crate::solve::cover::TOTAL;

/// Exact costs or weights, as whole multiples of one unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Costs {
    pub multiples: Vec<u64>,
    pub unit: BigRational,
}

impl Costs {
    pub fn uniform(count: usize) -> Costs {
        Costs { multiples: vec![1; count], unit: BigRational::one() }
    }

    /// No amount may be negative.
    pub fn new(amounts: &[BigRational]) -> Result<Costs, Limit> {
        let mut parts = BigInt::one();
        for amount in amounts.iter().filter(|amount| !amount.is_integer()) {
            parts *= (amount * &parts).denom();
            parts.to_u128().ok_or(TOTAL)?;
        }
        let multiple = |amount: &BigRational| (amount.numer() * &parts / amount.denom()).to_u64();
        let multiples: Vec<u64> =
            amounts.iter().map(multiple).collect::<Option<_>>().ok_or(TOTAL)?;
        let total: u128 = multiples.iter().map(|&multiple| u128::from(multiple)).sum();
        if total > TOTAL.most.into() {
            return Err(TOTAL);
        }
        Ok(Costs { multiples, unit: BigRational::new(BigInt::one(), parts) })
    }

    /// Whether each amount is 1.
    pub fn is_uniform(&self) -> bool {
        self.unit.is_one() && self.multiples.iter().all(|&multiple| multiple == 1)
    }

    pub fn of(&self, set: &Bits) -> BigRational {
        &self.unit * BigInt::from(set.ones().map(|member| self.multiples[member]).sum::<u64>())
    }
}
