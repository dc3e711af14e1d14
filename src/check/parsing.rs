//! The queries that parse a file, and the keys by which its items are known across edits.

use std::hash::BuildHasher;
use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use tspec_formats::FormatError;

use super::slots::BySlot;
use super::{Db, File, Slot, open_text};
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
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Items {
    pub list: Vec<(Slot, Arc<Item>)>,
    positions: BySlot<u32>,
}

impl Items {
    pub fn position(&self, slot: Slot) -> Option<usize> {
        self.positions.get(slot).map(|&position| position as usize)
    }
}

impl Index<Slot> for Items {
    type Output = Arc<Item>;

    fn index(&self, slot: Slot) -> &Arc<Item> {
        &self.list[self.position(slot).expect("the file has the item")].1
    }
}

#[salsa::tracked]
pub fn items(db: &dyn Db, file: File) -> Items {
    let parsed = parse(db, file).as_ref().map_or(&[][..], |parsed| &parsed.items);
    let all = parsed.iter().map(|parsed| &parsed.item);
    let digests = all.clone().map(|item| match item.name() {
        Some(name) => FxBuildHasher.hash_one(item.text(name)),
        None => FxBuildHasher.hash_one(item),
    });
    let (slots, mut positions) = (db.slots(file, digests.collect()), BySlot::default());
    slots.iter().zip(0..).for_each(|(&slot, position)| positions.insert(slot, position));
    Items { list: slots.into_iter().zip(all.cloned()).collect(), positions }
}

impl File {
    /// Its items, in the order of the text.
    pub fn items(self, db: &dyn Db) -> impl ExactSizeIterator<Item = (ItemKey, &Item)> + Clone {
        items(db, self)
            .list
            .iter()
            .map(move |(slot, item)| (ItemKey { file: self, slot: *slot }, &**item))
    }

    pub fn keys(self, db: &dyn Db) -> impl ExactSizeIterator<Item = ItemKey> + Clone {
        self.items(db).map(|(key, _)| key)
    }
}

impl ItemKey {
    /// This depends on the whole file, so it is not for the queries that evaluate.
    pub fn syntax(self, db: &dyn Db) -> &Arc<Item> {
        &items(db, self.file)[self.slot]
    }

    /// The item with its spans, and the text that they are in.
    pub fn parsed(self, db: &dyn Db) -> Option<(&ParsedItem, &str)> {
        let parsed = parse(db, self.file).as_ref().ok()?;
        Some((&parsed.items[items(db, self.file).position(self.slot)?], &parsed.text))
    }
}
