//! What stands in for the solver in a build without the feature `sat`.

use std::marker::PhantomData;

use crate::solve::{Budget, Halt, Limit};

const PROBLEMS: Limit = Limit { counts: "SAT problems without the feature `sat`", most: 0 };

pub struct Solver<'b>(PhantomData<&'b Budget<'b>>);

impl<'b> Solver<'b> {
    pub fn new(_: &'b Budget<'b>) -> Self {
        Solver(PhantomData)
    }

    pub fn add_clause(&mut self, _: impl Iterator<Item = i32>) {}

    pub fn solve(&mut self, _: i32, _: impl Iterator<Item = i32>, _: usize) -> Result<bool, Halt> {
        Err(PROBLEMS.into())
    }

    pub fn value(&self, _: i32) -> bool {
        unreachable!("no problem is ever solved")
    }
}
