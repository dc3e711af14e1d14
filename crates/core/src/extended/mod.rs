//! The semantics of machines with variables and guards, discrete clocks, and increasing magnitudes
//! with triggers, after Rodríguez, Llana and Rabanal, "A General Testability Theory" (2014), 5.3
//! and 5.4.
//!
//! A test is a word of [`Action`]s: inputs, and delays such as `wait(2)` or `km(0.5)`. Over a finite
//! alphabet of them a machine has finitely many configurations, which a [`Space`] numbers as they
//! are met. Running, comparing (`compare`) and unfolding into a Mealy machine (`unfold`) are all
//! searches of that space. Only `tolerance` needs real numbers, and follows zones instead.

mod action;
mod compare;
mod computed;
mod edit;
mod space;
#[cfg(test)]
pub(crate) mod tests;
mod tolerance;
mod unfold;

pub use action::{Action, SILENCE};
pub use compare::{Equivalence, Exchange, equivalence, first_difference, first_failure};
pub use computed::{Computed, Outputs};
pub use space::{CONFIGURATIONS, Space};
pub use tolerance::tolerates;

pub use super::declaration::{
    Arithmetic, Breakdown, Cause, Expression, Extended, Magnitude, Operator, Rule, Scalar, Trigger,
    Variable,
};
