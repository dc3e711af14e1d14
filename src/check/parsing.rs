use std::hash::BuildHasher;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Db, File, open_text};
use crate::formats::FormatError;
use crate::syntax::tree::Item;
use crate::syntax::{ParsedItem, parse_expression, parse_file};

/// Identifies an item in its file across edits: a declaration by its name, any other by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    digest: u64,
    /// How many items before it have the same digest.
    repeat: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemKey {
    pub file: File,
    pub slot: Slot,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Parsed {
    pub text: String,
    pub items: Vec<ParsedItem>,
}

#[salsa::tracked]
pub fn parse(db: &dyn Db, file: File) -> Result<Parsed, FormatError> {
    let text = open_text(db, file)?;
    let items = if file.inline(db).is_some() { parse_expression(&text) } else { parse_file(&text) };
    Ok(Parsed { text, items })
}

/// A file's items, in the order of [`parse`].
#[derive(Debug, Default)]
pub struct Items(pub IndexMap<Slot, Arc<Item>, FxBuildHasher>);

impl PartialEq for Items {
    fn eq(&self, other: &Items) -> bool {
        self.0.as_slice() == other.0.as_slice()
    }
}

impl Eq for Items {}

#[salsa::tracked]
pub fn items(db: &dyn Db, file: File) -> Items {
    let mut items = Items::default();
    let mut repeats = rustc_hash::FxHashMap::default();
    for ParsedItem { item, .. } in parse(db, file).iter().flat_map(|parsed| &parsed.items) {
        let digest = item.name().map_or_else(
            || FxBuildHasher.hash_one(item),
            |name| FxBuildHasher.hash_one(item.text(name)),
        );
        let repeat = *repeats.entry(digest).and_modify(|repeat| *repeat += 1).or_insert(0);
        items.0.insert(Slot { digest, repeat }, item.clone());
    }
    items
}

impl ItemKey {
    /// This depends on the whole file, so it is not for the queries that evaluate.
    pub fn syntax(self, db: &dyn Db) -> &Arc<Item> {
        &items(db, self.file).0[&self.slot]
    }

    /// The item with its spans, and the text that they are in.
    pub fn parsed(self, db: &dyn Db) -> Option<(&ParsedItem, &str)> {
        let parsed = parse(db, self.file).as_ref().ok()?;
        Some((&parsed.items[items(db, self.file).0.get_index_of(&self.slot)?], &parsed.text))
    }
}
