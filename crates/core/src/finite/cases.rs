//! Small random tables, and what brute force needs to judge them.

use fastrand::Rng;

use super::{BitMatrix, Bits, Function, Relation, Table, bits};
use crate::solve::Optimum;

pub fn matrix(rng: &mut Rng, height: usize, width: usize) -> BitMatrix {
    let mut matrix = BitMatrix::new(height, width).unwrap();
    let percent = rng.u8(20..70);
    for cell in (0..height * width).filter(|_| rng.u8(..100) < percent) {
        matrix.insert(cell / width, cell % width);
    }
    matrix
}

pub fn table(rng: &mut Rng) -> Table {
    let (correct, faulty, tests) = (rng.usize(1..3), rng.usize(1..7), rng.usize(3..8));
    Table { correct, faulty, rows: matrix(rng, correct * faulty, tests) }
}

pub fn subset(rng: &mut Rng, size: usize) -> Bits {
    bits::set_of(size, (0..size).filter(|_| rng.bool()))
}

pub fn subsets(size: usize) -> impl Iterator<Item = Bits> {
    (0..1 << size).map(move |mask| Bits::with_capacity_and_blocks(size, [mask]))
}

/// Holds a result to the least value of an objective that only valid solutions have. Tells whether
/// it is exact.
pub fn check<T>(
    found: Optimum<T>,
    least: Option<u64>,
    objective: impl Fn(&T) -> Option<u64>,
) -> bool {
    match &found {
        Optimum::Impossible => assert_eq!(least, None),
        Optimum::Exact(best) => assert_eq!(objective(best), Some(least.unwrap())),
        Optimum::Open { best, lower, upper, .. } => {
            assert!(*lower <= least.unwrap());
            assert_eq!(best.as_ref().map(|best| objective(best).unwrap()), *upper);
        }
    }
    matches!(found, Optimum::Exact(_))
}

/// A function into three outputs. A vague one sometimes has two answers.
pub fn function(rng: &mut Rng, inputs: usize, vague: bool) -> Function {
    let mut answer = |_| {
        (0..1 + u8::from(vague && rng.u8(..6) == 0)).map(|_| crate::Output(rng.u32(..3))).collect()
    };
    Function::new((0..inputs).map(&mut answer))
}

/// A relation on three outputs, which need not be transitive.
pub fn relation(rng: &mut Rng) -> Relation {
    let mut apart = BitMatrix::new(3, 3).unwrap();
    for (a, b) in [(0, 1), (0, 2), (1, 2)].into_iter().filter(|_| rng.u8(..3) > 0) {
        apart.insert(a, b);
        apart.insert(b, a);
    }
    Relation::new(apart).unwrap()
}
