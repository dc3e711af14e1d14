//! Running machines with variables and guards, discrete clocks, and increasing magnitudes with triggers.

mod action;
mod compare;
mod space;
#[cfg(test)]
pub(crate) mod tests;
mod tolerance;
mod unfold;

use super::Symbol;
use crate::solve::{Halt, Limit};

pub use super::declaration::{
    Arithmetic, Expression, Extended, Magnitude, Operator, Rule, Scalar, Trigger, Variable,
};
pub use action::{Action, SILENCE};
pub use compare::{Equivalence, Exchange, equivalence, first_difference, first_failure};
pub use space::{CONFIGURATIONS, Space};
pub use tolerance::tolerates;

/// Why a machine could not be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    Halted(Halt),
    /// This is neither one of its inputs nor a delay.
    Foreign(Symbol),
    Broken(Box<Breakdown>),
}

/// A rule that goes wrong on the last input of a shortest trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakdown {
    pub rule: usize,
    pub state: Symbol,
    pub trace: Vec<Symbol>,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It gives this variable a value outside its range.
    OutOfRange(Symbol, Scalar),
    Arithmetic(Arithmetic),
    /// An earlier rule applies too, with another result.
    Overlap,
}

impl Trouble {
    pub fn is_overlap(&self) -> bool {
        matches!(self, Trouble::Broken(breakdown) if breakdown.cause == Cause::Overlap)
    }
}

impl From<Halt> for Trouble {
    fn from(halt: Halt) -> Self {
        Trouble::Halted(halt)
    }
}

impl From<Limit> for Trouble {
    fn from(limit: Limit) -> Self {
        Trouble::Halted(limit.into())
    }
}
