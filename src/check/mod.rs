//! The queries for files, names and types. Nothing is evaluated here.
//!
//! Only `parse` and `loaded` have byte offsets in their results. Everything after them speaks of
//! [`Place`]s, so an edit that only moves an item reruns nothing that costs.

mod behaviours;
mod calls;
mod checker;
mod claims;
mod database;
mod declarations;
mod expressions;
mod extended;
mod loads;
mod names;
mod pairs;
mod parsing;
mod place;
mod scopes;
mod term;
mod vocabulary;

pub use checker::{Checked, checked};
pub use database::{Database, Db, File, Monitor};
pub use loads::{loaded_machine, loaded_matrix, loaded_system, open_text, unreadable};
pub use parsing::{ItemKey, Slot, items, parse};
pub use place::{Place, locate, spans_of};
pub use scopes::{imported_file, scope};
pub use term::{Answer, Body, Clause, Guard, Need, Term, TermId};
pub use vocabulary::block_alphabets;
