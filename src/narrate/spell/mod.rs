//! Values as users write them: symbols quoted only where they must be, machines as declarations that
//! `import` reads back, domains as noun phrases, and long values cut short for messages.

mod declarations;
mod domains;
mod symbols;
mod tables;
mod values;

pub use declarations::{write_alphabets, write_machine};
pub use domains::{domain, family, thresholds};
pub use symbols::{inputs, quoted, state, symbol, word};
pub use tables::{align, table};
pub use values::{brief, within};
