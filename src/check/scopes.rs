//! Which declarations a file sees.

use archery::ArcTK;
use indexmap::{IndexMap, IndexSet};
use rpds::{HashTrieMap, HashTrieSet};
use rustc_hash::FxBuildHasher;
use tspec_core::Symbol;
use tspec_core::solve::with_stack;

use super::{Db, File, ItemKey, Place, Slot, parse, unreadable};
use crate::source::{Code, Diagnostic};
use crate::syntax::tree::ItemKind;

#[derive(Default, PartialEq, Eq)]
pub struct Scope {
    own: IndexMap<Symbol, ItemKey, FxBuildHasher>,
    /// The declarations of the files that it imports, directly or not.
    imported: Shared,
    /// Whether an import failed, so that any name may have been meant to come from there.
    pub has_holes: bool,
    /// Errors of duplicate names and broken imports, each with its item.
    pub errors: Vec<(Slot, Diagnostic<Place>)>,
}

/// The declarations of some files. Copies share their memory, so that an import costs no more than
/// the names that it adds.
#[derive(Clone, Default, PartialEq, Eq)]
struct Shared {
    files: HashTrieSet<File, ArcTK, FxBuildHasher>,
    names: HashTrieMap<Symbol, ItemKey, ArcTK, FxBuildHasher>,
}

#[salsa::tracked]
pub fn scope(db: &dyn Db, file: File) -> Scope {
    let mut found = Scope::default();
    if let Some((_, Some(context))) = file.inline(db) {
        (found.imported, found.has_holes) =
            (exports(db, *context).clone(), scope(db, *context).has_holes);
    }
    let items = file.items(db);
    for (key, item) in items.clone() {
        match &item.kind {
            ItemKind::Import(path) => found.import(db, key, Place::Node(key, *path)),
            ItemKind::Broken { keyword, .. } => {
                found.has_holes |= keyword.as_deref() == Some("import")
            }
            _ => {}
        }
    }
    found.own.reserve(items.len());
    for (key, item) in items {
        let Some(name) = item.name().map(|name| item.text(name)) else { continue };
        let imported = found.imported.names.get(name).copied();
        let first = imported.unwrap_or_else(|| *found.own.entry(name.clone()).or_insert(key));
        let is_sound = |key: ItemKey| !matches!(key.syntax(db).kind, ItemKind::Broken { .. });
        if first != key && is_sound(key) && is_sound(first) {
            let error = Diagnostic::new(
                Code::Duplicate,
                format!("`{name}` is declared twice"),
                Place::Name(key),
            );
            found
                .errors
                .push((key.slot, error.label("again here").also(Place::Name(first), "first here")));
        }
    }
    found
}

/// What an import of the file brings in.
#[salsa::tracked]
fn exports(db: &dyn Db, file: File) -> Shared {
    let Scope { own, imported, .. } = scope(db, file);
    let mut all = imported.clone();
    all.files.insert_mut(file);
    own.iter().for_each(|(name, &key)| all.names.insert_mut(name.clone(), key));
    all
}

impl Scope {
    #[inline]
    pub fn find(&self, name: &str) -> Option<ItemKey> {
        self.own.get(name).or_else(|| self.imported.names.get(name)).copied()
    }

    /// The file's own come first, in the order of its text.
    pub fn declarations(&self) -> impl Iterator<Item = (&str, ItemKey)> {
        self.own.iter().chain(&self.imported.names).map(|(name, &key)| (&**name, key))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.declarations().map(|(name, _)| name)
    }

    fn import(&mut self, db: &dyn Db, key: ItemKey, at: Place) {
        let Some(imported) = imported_file(db, key) else { return };
        if let Some(fault) = fault(db, key.file, imported, at.clone()) {
            self.has_holes = true;
            return self.errors.push((key.slot, fault));
        }
        let (earlier, later) =
            (std::mem::take(&mut self.imported), with_stack(|| exports(db, imported)).clone());
        self.has_holes |= scope(db, imported).has_holes;
        // Union by size keeps a long chain of imports near linear.
        let is_swapped = earlier.names.size() < later.names.size();
        let (mut all, added) = if is_swapped { (later, earlier) } else { (earlier, later) };
        let mut clashes = Vec::new();
        for &file in &added.files {
            if all.files.contains(&file) {
                continue;
            }
            all.files.insert_mut(file);
            for name in scope(db, file).own.keys() {
                let (new, old) = (added.names[name], all.names.get(name).copied());
                let [first, second] =
                    if is_swapped { [new, old.unwrap_or(new)] } else { [old.unwrap_or(new), new] };
                clashes.extend((first != second).then_some((name, first, second)));
                all.names.insert_mut(name.clone(), first);
            }
        }
        self.imported = all;
        if let Some((name, first, second)) = clashes.into_iter().min_by_key(|clash| clash.0) {
            let message = format!("this import declares `{name}` a second time");
            let error = Diagnostic::new(Code::Duplicate, message, at)
                .also(Place::Name(first), "first here");
            self.errors.push((key.slot, error.also(Place::Name(second), "again here")));
        }
    }
}

/// The file that an item imports.
pub fn imported_file(db: &dyn Db, key: ItemKey) -> Option<File> {
    let item = key.syntax(db);
    let ItemKind::Import(path) = item.kind else { return None };
    Some(key.file.relative(db, item.text(path)))
}

#[salsa::tracked]
fn imports(db: &dyn Db, file: File) -> Vec<File> {
    let paths = file.items(db).filter_map(|(_, item)| match item.kind {
        ItemKind::Import(path) => Some(file.relative(db, item.text(path))),
        _ => None,
    });
    paths.chain(file.inline(db).iter().filter_map(|inline| inline.1)).collect()
}

/// Whether no chain of imports from the file goes in a circle, which spares each import a search.
#[salsa::tracked(returns(copy), cycle_result = in_a_circle)]
fn is_acyclic(db: &dyn Db, file: File) -> bool {
    imports(db, file).iter().all(|&next| with_stack(|| is_acyclic(db, next)))
}

fn in_a_circle(_: &dyn Db, _: salsa::Id, _: File) -> bool {
    false
}

fn fault(db: &dyn Db, importer: File, imported: File, at: Place) -> Option<Diagnostic<Place>> {
    if let Err(error) = parse(db, imported) {
        return Some(unreadable(db, imported, error, at));
    }
    let message = || {
        let (imported, importer) = (db.display(imported), db.display(importer));
        format!("this import is a cycle: {imported} leads back to {importer}")
    };
    (!is_acyclic(db, imported) && reach(db, imported).contains(&importer))
        .then(|| Diagnostic::new(Code::Cycle, message(), at))
}

/// The file and those that it imports, directly or not.
pub fn reach(db: &dyn Db, file: File) -> IndexSet<File, FxBuildHasher> {
    let (mut reached, mut visited) = (IndexSet::from_iter([file]), 0);
    while let Some(&next) = reached.get_index(visited) {
        reached.extend(imports(db, next));
        visited += 1;
    }
    reached
}
