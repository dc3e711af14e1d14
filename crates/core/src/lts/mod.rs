//! Labelled transition systems, and what a tester can tell apart: through queues (io, block and
//! queue equivalence) or in step with the system (may and must equivalence).
//!
//! A state is *quiet* if it cannot output, even after internal steps. It *rests* if it has no
//! internal step either, so that only an input moves it.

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
