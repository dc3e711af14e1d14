use std::hash::BuildHasher;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Db, File, Slot, open_text};
use crate::formats::FormatError;
use crate::syntax::tree::Item;
use crate::syntax::{ParsedItem, parse_expression, parse_file};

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
    let parsed = parse(db, file).as_ref().map_or(&[][..], |parsed| &parsed.items);
    let all = parsed.iter().map(|parsed| &parsed.item);
    let digests = all.clone().map(|item| match item.name() {
        Some(name) => FxBuildHasher.hash_one(item.text(name)),
        None => FxBuildHasher.hash_one(item),
    });
    Items(db.slots(file, digests.collect()).into_iter().zip(all.cloned()).collect())
}

impl File {
    /// Its items, in the order of the text.
    pub fn keys(self, db: &dyn Db) -> impl ExactSizeIterator<Item = ItemKey> + Clone {
        items(db, self).0.keys().map(move |&slot| ItemKey { file: self, slot })
    }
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
