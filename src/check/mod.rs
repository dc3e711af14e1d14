//! The queries for files, names and types. Nothing is evaluated here.
//!
//! Only `parse` and `loaded` have byte offsets in their results. Everything after them speaks of
//! [`Place`]s, so an edit that only moves an item reruns nothing that costs.

mod behaviours;
mod blocks;
mod calls;
mod checker;
mod claims;
mod database;
mod declarations;
mod expressions;
mod extended;
mod files;
mod load_calls;
mod loads;
mod meanings;
mod names;
mod overloads;
mod pairs;
mod parsing;
mod place;
mod scopes;
mod slots;
mod term;
mod vocabulary;

pub use blocks::foreign_symbol;
pub use checker::{Checked, Declared, Local};
pub use database::{Database, Db, File, Monitor};
pub use declarations::TYPE_NAMES;
pub use files::checked;
pub use loads::{
    loaded, loaded_machine, loaded_matrix, loaded_system, open_text, text_upto, unreadable,
};
pub use meanings::{Expectation, Meaning, annotate};
pub use parsing::{ItemKey, items, parse};
pub use place::{Place, locate, spans_of};
pub use scopes::{broken_import, imported_file, reach, scope};
pub use slots::Slot;
pub use term::{Answer, Body, Clause, Guard, Need, Term, TermId};
pub use vocabulary::{Known, block_alphabets};
