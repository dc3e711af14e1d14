//! Which declarations a file sees.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::{Db, File, ItemKey, Place, Slot, items, locate, parse, unreadable};
use crate::solve::with_stack;
use crate::source::{Code, Diagnostic, Label, counted};
use crate::syntax::tree::ItemKind;
use crate::theory::Symbol;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// Its own declarations, and those of the files that it imports, directly or not.
    pub names: IndexMap<Symbol, ItemKey, FxBuildHasher>,
    /// Whether an import failed, so that any name may have been meant to come from there.
    pub has_holes: bool,
    /// With the item that each is about.
    pub errors: Vec<(Slot, Diagnostic<Place>)>,
}

#[salsa::tracked]
pub fn scope(db: &dyn Db, file: File) -> Scope {
    let mut own = Scope::default();
    if let Some((_, Some(context))) = file.inline(db) {
        let outer = scope(db, *context);
        (own.names, own.has_holes) = (outer.names.clone(), outer.has_holes);
    }
    let items = &items(db, file).0;
    for (&slot, item) in items {
        let key = ItemKey { file, slot };
        match &item.kind {
            ItemKind::Import(path) => own.import(db, key, Place::Node(key, *path)),
            ItemKind::Broken { keyword, .. } => {
                own.has_holes |= keyword.as_deref() == Some("import")
            }
            _ => {}
        }
    }
    for (&slot, item) in items {
        let Some(name) = item.name().map(|name| item.text(name)) else { continue };
        let key = ItemKey { file, slot };
        let first = *own.names.entry(name.clone()).or_insert(key);
        let is_sound = |key: ItemKey| !matches!(key.syntax(db).kind, ItemKind::Broken { .. });
        if first != key && is_sound(key) && is_sound(first) {
            let error = Diagnostic::new(
                Code::Duplicate,
                format!("`{name}` is declared twice"),
                Place::Name(key),
            );
            own.errors
                .push((slot, error.label("again here").also(Place::Name(first), "first here")));
        }
    }
    own
}

impl Scope {
    fn import(&mut self, db: &dyn Db, key: ItemKey, at: Place) {
        let Some(imported) = imported_file(db, key) else { return };
        if let Some(fault) = fault(db, key.file, imported, at.clone()) {
            self.has_holes = true;
            return self.errors.push((key.slot, fault));
        }
        let other = with_stack(|| scope(db, imported));
        self.has_holes |= other.has_holes;
        let mut clash = None;
        for (name, &declaration) in &other.names {
            let first = *self.names.entry(name.clone()).or_insert(declaration);
            clash = clash.or((first != declaration).then_some((name, first, declaration)));
        }
        if let Some((name, first, second)) = clash {
            let error = Diagnostic::new(
                Code::Duplicate,
                format!("this import declares `{name}` a second time"),
                at,
            );
            self.errors.push((
                key.slot,
                error
                    .also(Place::Name(first), "first here")
                    .also(Place::Name(second), "again here"),
            ));
        }
    }
}

/// The file that an item imports.
pub fn imported_file(db: &dyn Db, key: ItemKey) -> Option<File> {
    let item = key.syntax(db);
    let ItemKind::Import(path) = item.kind else { return None };
    Some(key.file.relative(db, item.text(path)))
}

/// One error for an import, if its file has `errors` in its declarations.
pub fn broken_import(db: &dyn Db, key: ItemKey, errors: &[Diagnostic]) -> Option<Diagnostic> {
    let ItemKind::Import(path) = key.syntax(db).kind else { return None };
    let (first, file) = (errors.first()?, db.display(imported_file(db, key)?));
    let message = format!("{file} has {}", counted(errors.len(), "error"));
    let mut error =
        locate(db, Diagnostic::new(Code::BrokenImport, message, Place::Node(key, path)));
    error.labels.push(if first.code == Code::BrokenImport {
        first.labels[1].clone()
    } else {
        Label::new(first.place().clone(), &first.message)
    });
    Some(error.help(format!(
        "`tspec check {file}` shows {}",
        if errors.len() == 1 { "it" } else { "them" }
    )))
}

#[salsa::tracked]
fn imports(db: &dyn Db, file: File) -> Vec<File> {
    items(db, file).0.keys().filter_map(|&slot| imported_file(db, ItemKey { file, slot })).collect()
}

fn fault(db: &dyn Db, importer: File, imported: File, at: Place) -> Option<Diagnostic<Place>> {
    if let Err(error) = parse(db, imported) {
        return Some(unreadable(db, imported, error, at));
    }
    let message = || {
        let (imported, importer) = (db.display(imported), db.display(importer));
        format!("this import is a cycle: {imported} leads back to {importer}")
    };
    reach(db, imported).contains(&importer).then(|| Diagnostic::new(Code::Cycle, message(), at))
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
