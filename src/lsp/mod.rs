//! The language server: the protocol, its positions and its input and output. The answers come from `ide`.
//!
//! `start` shakes hands, and `server` is the main loop, which takes messages from a `queue` and
//! never waits for a solver. `workspace` lays the open documents over the disk. `requests` asks
//! `ide`, and `convert`, `lines`, `markdown`, `outline` and `uri` put its answers in the protocol's
//! terms. `client` reads and writes the frames.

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
