//! The queries for values and assertions, and the way from their results back to spans.

mod background;
mod block;
mod compiler;
mod findings;
mod frame;
mod functions;
mod guarantees;
mod guards;
mod interpreter;
mod order;
mod pairs;
mod queries;
#[cfg(test)]
mod random_specs;
mod selection;
mod session;
mod signature;
mod standing;
mod workers;

pub use background::Background;
pub use findings::{Finding, Judgement, Report, Standing};
pub use guarantees::Culprit;
pub use selection::Selection;
pub use session::{Evaluation, Session};
