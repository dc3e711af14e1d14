//! Which path names which file, and the version in which each file was last seen.
//!
//! This lies beside salsa's storage and not in it, so that any thread can ask whether files have
//! changed while queries run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::source::{FileId, Files, Stamp};

/// A spec or a data file. Its input is its stamp, not its text, so that a large one can stream.
#[salsa::input(debug)]
pub struct File {
    #[returns(copy)]
    pub id: FileId,
    #[returns(deref)]
    pub path: PathBuf,
    #[returns(copy)]
    pub stamp: Option<Stamp>,
    /// For an expression that is in no file: its text, and the spec whose names it sees.
    pub inline: Option<(Arc<str>, Option<File>)>,
}

/// The files of one database.
pub struct Registry {
    pub(super) files: Arc<dyn Files>,
    tables: Mutex<Tables>,
}

/// What a session has done with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// A spec or the command line names it.
    Named,
    Read,
}

#[derive(Default)]
struct Tables {
    /// By their ids.
    entries: Vec<Entry>,
    /// Each path that was asked for, with its identity at that time.
    identities: FxHashMap<PathBuf, PathBuf>,
    by_identity: FxHashMap<PathBuf, File>,
    expressions: FxHashMap<(Arc<str>, Option<File>), File>,
}

struct Entry {
    file: File,
    /// Missing for an expression.
    path: Option<PathBuf>,
    stamp: Option<Stamp>,
    access: Access,
}

impl Registry {
    pub(super) fn new(files: Arc<dyn Files>) -> Registry {
        Registry { files, tables: Mutex::default() }
    }

    /// The files that are no longer as they were seen, or that a path no longer leads to.
    pub fn changed_files(&self) -> Vec<File> {
        let tables = self.tables();
        let is_modified = |entry: &&Entry| {
            entry.path.as_ref().is_some_and(|path| self.files.stamp(path) != entry.stamp)
        };
        let modified = tables.entries.iter().filter(is_modified).map(|entry| entry.file);
        modified.chain(self.redirected(&tables)).collect()
    }

    /// The most that was done with the file at `path`, by any name or link.
    pub fn access(&self, path: &Path) -> Option<Access> {
        let target = fs::canonicalize(path).ok()?;
        let is_same = |entry: &&Entry| {
            entry.path.iter().flat_map(fs::canonicalize).any(|other| other == target)
        };
        self.tables().entries.iter().filter(is_same).map(|entry| entry.access).max()
    }

    pub(super) fn by_id(&self, id: FileId) -> File {
        self.tables().entries[id.0 as usize].file
    }

    pub(super) fn file(
        &self,
        path: &Path,
        create: impl FnOnce(FileId, Option<Stamp>) -> File,
    ) -> File {
        let tables = &mut *self.tables();
        let identity = self.identity(&mut tables.identities, path);
        *tables.by_identity.entry(identity).or_insert_with(|| {
            let stamp = self.files.stamp(path);
            let file = create(FileId(tables.entries.len() as u32), stamp);
            let path = Some(path.into());
            tables.entries.push(Entry { file, path, stamp, access: Access::Named });
            file
        })
    }

    pub(super) fn expression(
        &self,
        text: &str,
        context: Option<File>,
        create: impl FnOnce(FileId) -> File,
    ) -> File {
        let tables = &mut *self.tables();
        *tables.expressions.entry((text.into(), context)).or_insert_with(|| {
            let file = create(FileId(tables.entries.len() as u32));
            tables.entries.push(Entry { file, path: None, stamp: None, access: Access::Named });
            file
        })
    }

    pub(super) fn note_read(&self, id: FileId) {
        self.tables().entries[id.0 as usize].access = Access::Read;
    }

    /// Looks at a file again.
    pub(super) fn restamp(&self, id: FileId) -> Option<Stamp> {
        let entry = &mut self.tables().entries[id.0 as usize];
        entry.stamp = entry.path.as_ref().and_then(|path| self.files.stamp(path));
        entry.stamp
    }

    /// Resolves all paths anew if a link to a folder leads elsewhere now, and tells whether one did.
    /// Each file stays with the path by which it was first named.
    pub(super) fn follow_links(&self) -> bool {
        let tables = &mut *self.tables();
        if self.redirected(tables).next().is_none() {
            return false;
        }
        tables.identities.clear();
        tables.by_identity.clear();
        for Entry { file, path, .. } in &tables.entries {
            if let Some(path) = path {
                let identity = self.identity(&mut tables.identities, path);
                tables.by_identity.entry(identity).or_insert(*file);
            }
        }
        true
    }

    /// The files that some path led to, and does no longer.
    fn redirected(&self, tables: &Tables) -> impl Iterator<Item = File> {
        let moved =
            tables.identities.iter().filter(|(path, old)| self.files.identity(path) != **old);
        moved.map(|(_, old)| tables.by_identity[old])
    }

    /// It asks the file system only once for each path.
    fn identity(&self, known: &mut FxHashMap<PathBuf, PathBuf>, path: &Path) -> PathBuf {
        known.entry(path.into()).or_insert_with(|| self.files.identity(path)).clone()
    }

    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
