//! Labelled transition systems, and what a tester can tell apart: through queues (io, block and
//! queue equivalence) or in step with the system (may and must equivalence).
//!
//! A state is *quiet* if it cannot output, even after internal steps. It *rests* if it has no
//! internal step either, so that only an input moves it.
//!
//! | File | Decides |
//! |---|---|
//! | `equivalence` | io, block and queue equivalence, by trying the four below from cheap to dear |
//! | `bisimulation` | strong bisimilarity, which implies all the others |
//! | `congruence` | equality of traces, and of what can be seen after each |
//! | `lag` | whether each run is matched by one of the other system that trails it by a bound |
//! | `unary/` | io equivalence with one input and one output |
//! | `hennessy` | may and must equivalence |
//!
//! `runs` puts a system behind its queue, `replay` checks each witness against the definitions,
//! `listing` lists observations, and `mealy` turns a system into a machine that suites can test.

mod bisimulation;
mod congruence;
mod equivalence;
mod graph;
mod hennessy;
mod lag;
mod listing;
mod mealy;
mod observation;
mod replay;
mod rivals;
mod runs;
mod system;
#[cfg(test)]
mod tests;
mod unary;

pub use equivalence::{Endless, Progress, Proof};
pub use graph::{Action, Transition};
pub use hennessy::{Demand, Experiment};
pub use listing::Deadlock;
pub use mealy::{Answer, BlockMachine, NotMealy};
pub use observation::{Block, Observation, Semantics, Witness};
pub use rivals::Rivals;
pub use system::{Lts, Unexpected};
