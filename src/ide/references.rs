//! All the words that mean one thing.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::definition::definition_of;
use super::words::{Word, word_at, words};
use crate::check::{Db, File, ItemKey, Meaning, reach};
use crate::source::Span;

/// Each place with whether it is the definition. With `specs`, the search covers those of them
/// that can see the word; without, only its own file.
pub fn references(
    db: &dyn Db,
    file: File,
    cursor: usize,
    specs: Option<&[File]>,
) -> Vec<(Span, bool)> {
    let Some(word) = word_at(db, file, cursor) else { return Vec::new() };
    let files = specs.map_or_else(|| IndexSet::from([file]), |specs| involved(db, &word, specs));
    let definition = definition_of(db, &word);
    let uses = spelt_like(db, &files, &word.text).filter(|other| is_same(&word, other));
    let mut places: Vec<(Span, bool)> =
        uses.map(|other| (other.span.clone(), Some(other.span) == definition)).collect();
    let is_elsewhere = specs.is_some() && !places.iter().any(|place| place.1);
    places.extend(definition.filter(|_| is_elsewhere).map(|span| (span, true)));
    places
}

/// The files that a change to a word concerns. A spec joins the files that it imports, so all
/// of those that use the word's spelling must be changed together.
pub(super) fn involved(db: &dyn Db, word: &Word, specs: &[File]) -> IndexSet<File> {
    let mut open: Vec<_> =
        [word.key.file].iter().chain(specs).map(|&spec| reach(db, spec)).collect();
    let (mut involved, mut users) =
        (IndexSet::new(), FxHashMap::from_iter([(word.key.file, true)]));
    loop {
        let is_joined =
            |files: &mut IndexSet<File, _>| files.iter().any(|file| users.get(file) == Some(&true));
        let joined: Vec<File> = open.extract_if(.., is_joined).flatten().collect();
        if joined.is_empty() {
            return involved;
        }
        for &file in &joined {
            users.entry(file).or_insert_with(|| mentions(db, file, &word.text).next().is_some());
        }
        involved.extend(joined);
    }
}

/// The items that have a word of this spelling.
pub(super) fn mentions(db: &dyn Db, file: File, spelling: &str) -> impl Iterator<Item = ItemKey> {
    file.items(db).filter(move |(_, item)| item.mentions(spelling)).map(|(key, _)| key)
}

pub(super) fn spelt_like(
    db: &dyn Db,
    files: &IndexSet<File>,
    spelling: &str,
) -> impl Iterator<Item = Word> {
    let keys = files.iter().flat_map(move |&file| mentions(db, file, spelling));
    keys.flat_map(move |key| words(db, key)).filter(move |word| *word.text == *spelling)
}

/// Whether two words of one spelling mean the same. The states of a machine are its own, as far
/// as their places tell.
pub(super) fn is_same(a: &Word, b: &Word) -> bool {
    use Meaning::*;
    match (&a.meaning, &b.meaning) {
        (Declaration(a), Declaration(b)) => a == b,
        (Binder(a, first), Binder(b, second)) => (a, first.binder) == (b, second.binder),
        (Symbol(Some(a)), Symbol(Some(b))) => {
            a.is_states == b.is_states && (!a.is_states || a.home == b.home)
        }
        (Builtin(a), Builtin(b)) | (Parameter(a), Parameter(b)) => {
            (a.name, a.form) == (b.name, b.form)
        }
        (File(a), File(b)) => a == b,
        (Symbol(_), Symbol(_)) | (Magnitude, Magnitude) | (Load, Load) | (Type, Type) => true,
        _ => false,
    }
}
