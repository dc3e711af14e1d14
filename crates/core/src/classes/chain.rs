//! The distinguishing rate along the chain of the paper's Example 4.

use num_bigint::BigInt;
use num_traits::One;

use crate::ratio::Ratio;
use crate::solve::Limit;

const BITS: Limit = Limit { counts: "bits in the size of a stage of the chain", most: 30_000 };

/// The rate of all words of length `depth` on stage `stage` of the chain, which has one machine for
/// each way to answer the words of that length. A rate of 0/0 is 1.
pub fn chain_rate(
    inputs: usize,
    outputs: usize,
    depth: usize,
    stage: usize,
) -> Result<Ratio, Limit> {
    if depth >= stage || outputs < 2 || inputs == 0 {
        return Ok(Ratio::one());
    }
    // A tree of that depth has one answer on each arc.
    let machines = |depth: usize| {
        let (mut level, mut arcs) = (1usize, 0usize);
        for _ in 0..depth {
            level = level.saturating_mul(inputs);
            arcs = arcs.saturating_add(level);
            BITS.admit(arcs.saturating_mul(outputs.next_power_of_two().ilog2() as usize))?;
        }
        Ok(BigInt::from(outputs).pow(arcs as u32))
    };
    let (classes, all) = (machines(depth)?, machines(stage)?);
    Ok(Ratio::new(&all - &all / classes, all - 1))
}
