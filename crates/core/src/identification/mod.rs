//! Words that tell which state a machine is in.
//!
//! Everything here ranges over all states of the table, reachable or not. In a partial machine a
//! missing transition is not an observation: only outputs that both define tell two states apart.

mod ads;
mod all_uios;
mod blocks;
#[cfg(test)]
mod cases;
mod characterizing;
mod invertible;
mod longest;
mod pairwise;
mod preset;
mod record;
mod runners;
mod search;
mod separator;
mod separators;
mod shortest;
mod spanning;
mod splitting;
mod subtours;
mod uio;

pub use ads::Ads;
pub use all_uios::{MissingUios, uios};
pub use characterizing::characterizing_set;
pub use invertible::{first_uninvertible, joiner};
pub use longest::longest_proper_invertible;
pub use preset::{reaching_invertible, shortest_pds};
pub use separator::Unseparated;
pub use separators::Separators;
pub use spanning::{Stranded, spanning_invertible};
pub use uio::{lookalike, shortest_uio};
