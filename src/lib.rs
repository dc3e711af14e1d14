//! A language and checker for test suites.

pub mod formats;
pub mod solve;
pub mod theory;
