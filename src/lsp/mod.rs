//! The language server: the protocol, its positions and its input and output. The answers come from `ide`.

mod client;
mod convert;
mod lines;
mod markdown;
mod outline;
mod queue;
mod requests;
mod server;
mod start;
mod uri;
mod workspace;

pub use start::serve;
pub use workspace::Options;
