//! Names that look the same and are spelt differently.

use rustc_hash::FxHashMap;
use tspec_core::{Idx, SymbolSet};
use unicode_normalization::UnicodeNormalization;

/// Finds a name, whether its accents are composed or not: editors and systems differ in that.
pub fn find<I: Idx>(names: &SymbolSet<I>, name: &str) -> Option<I> {
    let respelt = || {
        let forms = [String::from_iter(name.nfc()), String::from_iter(name.nfd())];
        forms.iter().find_map(|form| names.find(form))
    };
    names.find(name).or_else(|| if name.is_ascii() { None } else { respelt() })
}

pub fn are_alike(one: &str, other: &str) -> bool {
    one == other || one.trim().nfc().eq(other.trim().nfc())
}

/// A note on two names of which one is probably a slip.
pub fn near_duplicates<I: Idx>(names: &SymbolSet<I>, kind: &str) -> Option<String> {
    let mut seen = FxHashMap::default();
    names.iter().find_map(|name| {
        let bare = name.trim().trim_end_matches('.');
        let key = match bare.is_ascii() {
            true => bare.to_ascii_lowercase(),
            false => String::from_iter(bare.nfkc()).to_lowercase(),
        };
        let other = seen.insert(key, name)?;
        Some(format!("{other:?} and {name:?} are different {kind}, though spelt nearly alike"))
    })
}
