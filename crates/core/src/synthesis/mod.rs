//! Machines that are built to order: by SAT, or by enumeration.
//!
//! A `Template` is a machine whose outputs and targets are propositional variables. `mealy` and
//! `timed` make one for each family, so that its models are exactly the family's members. Clauses
//! then say that it passes some tests and violates a specification. A model is a faulty machine
//! that escapes the tests, and without one there is none. The idea is that of Petrenko, Avellaneda,
//! Groz and Oriat, "From Passive to Active FSM Inference via Checking Sequence Construction" (2017).
//!
//! `completeness` is far quicker on the Mealy families. This serves what it cannot: clocks and
//! magnitudes, confusable outputs, and domains with exclusions.

mod enumerate;
pub(crate) mod mealy;
mod template;
pub(crate) mod timed;

pub use enumerate::each_machine;
