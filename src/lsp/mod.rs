//! The language server: the protocol, its positions and its input and output. The answers come from `ide`.

mod client;
mod convert;
mod lines;
mod markdown;
mod requests;
mod server;
mod uri;
mod workspace;

pub use server::{Options, serve};
