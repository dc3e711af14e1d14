//! Values as users write them.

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
