//! Which items a partial check evaluates.

use rustc_hash::FxHashSet;

use super::order::needs_first;
use crate::check::{Db, ItemKey, imported_file};

/// A part of the statements of some specs.
pub struct Selection<'s> {
    /// Text that a statement, or the path of its file, must contain.
    pub filter: Option<&'s str>,
    /// Whether to take the one at this position among those that pass the filter.
    pub is_dealt: &'s dyn Fn(u64) -> bool,
}

impl Selection<'_> {
    /// The statements taken and all that they need. Without a filter, the declarations that no
    /// statement needs are shared out too, so that the shards cover everything. Nothing if no
    /// statement passes the filter.
    pub(super) fn of(&self, db: &dyn Db, keys: &[ItemKey]) -> Option<FxHashSet<ItemKey>> {
        let mut candidates: Vec<ItemKey> = keys
            .iter()
            .copied()
            .filter(|&key| key.syntax(db).is_statement() && self.passes(db, key))
            .collect();
        if self.filter.is_none() {
            let needed = with_needs(db, candidates.clone());
            candidates.extend(keys.iter().filter(|key| !needed.contains(key)));
        } else if candidates.is_empty() {
            return None;
        }
        let dealt = (0..).zip(candidates).filter(|entry| (self.is_dealt)(entry.0));
        let mut taken = with_needs(db, dealt.map(|entry| entry.1).collect());
        // An error in a file that is only imported is reported at an import.
        let checked_files: FxHashSet<_> = keys.iter().map(|key| key.file).collect();
        if taken.iter().any(|key| !checked_files.contains(&key.file)) {
            taken.extend(keys.iter().filter(|&&key| imported_file(db, key).is_some()));
        }
        Some(taken)
    }

    fn passes(&self, db: &dyn Db, key: ItemKey) -> bool {
        self.filter.is_none_or(|filter| {
            let text = key.parsed(db).map(|(parsed, text)| &text[parsed.span(parsed.item.whole())]);
            text.is_some_and(|text| text.contains(filter)) || db.display(key.file).contains(filter)
        })
    }
}

fn with_needs(db: &dyn Db, keys: Vec<ItemKey>) -> FxHashSet<ItemKey> {
    needs_first(db, keys, |_| true).into_iter().collect()
}
