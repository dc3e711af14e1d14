//! Testability classes, and the reductions between testing problems, after Rodríguez, Llana and
//! Rabanal, "A General Testability Theory".

mod rules;

pub use rules::{Class, Derivation, Fact, Rule, Statement, classify};
