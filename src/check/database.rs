use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use salsa::Setter;
use tspec_core::solve::{Budget, Watch};

use super::slots::{Slot, Slots};
use crate::source::{FileId, Files, Stamp, decoded};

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

#[salsa::input]
struct Settings {
    #[returns(copy)]
    budget: u64,
}

/// Whoever waits for a check.
pub trait Monitor: Watch + Send + Sync {
    /// `done` of the `total` items are finished.
    fn advanced(&self, _done: usize, _total: usize) {}

    /// An item is about to be evaluated, or a suite read, because no result is remembered.
    fn will_work(&self) {}
}

#[salsa::db]
pub trait Db: salsa::Database {
    fn file(&self, path: &Path) -> File;
    fn file_by_id(&self, id: FileId) -> File;
    /// The file's content as UTF-8. The query that reads it depends on its stamp.
    fn open(&self, file: File) -> io::Result<Box<dyn Read>>;
    fn display(&self, file: File) -> String;
    /// The steps that one item may take.
    fn budget(&self) -> u64;
    fn monitor(&self) -> Option<&dyn Monitor>;
    /// Numbers the items of the file's new text, which are given by their digests.
    fn slots(&self, file: File, digests: Vec<u64>) -> Vec<Slot>;
}

/// Each thread works on a clone.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    files: Arc<dyn Files>,
    known: Arc<Mutex<IndexMap<Identity, File>>>,
    /// Finding a file's identity asks the file system, so it is done once for each version of the files.
    spellings: Arc<Mutex<FxHashMap<PathBuf, File>>>,
    slots: Arc<Mutex<FxHashMap<File, Slots>>>,
    settings: Option<Settings>,
    pub monitor: Option<Arc<dyn Monitor>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Path(PathBuf),
    Inline(Arc<str>, Option<File>),
}

impl Database {
    /// `on_run` hears the name of each query that is run rather than remembered.
    pub fn new(
        files: Arc<dyn Files>,
        on_run: Option<Box<dyn Fn(String) + Send + Sync>>,
    ) -> Database {
        let listener = on_run.map(|on_run| -> Box<dyn Fn(salsa::Event) + Send + Sync> {
            Box::new(move |event| {
                if let salsa::EventKind::WillExecute { database_key } = event.kind {
                    on_run(format!("{database_key:?}"));
                }
            })
        });
        let mut db = Database {
            storage: salsa::Storage::new(listener),
            files,
            known: Arc::default(),
            spellings: Arc::default(),
            slots: Arc::default(),
            settings: None,
            monitor: None,
        };
        db.settings = Some(Settings::new(&db, Budget::DEFAULT_STEPS));
        db
    }

    pub fn set_budget(&mut self, steps: u64) {
        if let Some(settings) = self.settings.filter(|_| steps != self.budget()) {
            settings.set_budget(self).to(steps);
        }
    }

    /// Takes note of every file that has changed.
    pub fn refresh(&mut self) {
        self.changed_files().into_iter().for_each(|file| self.refresh_file(file));
    }

    /// The files that are no longer as they were read.
    pub fn changed_files(&self) -> Vec<File> {
        let mut known: Vec<File> = self.known().values().copied().collect();
        known.retain(|file| {
            file.inline(self).is_none() && self.files.stamp(file.path(self)) != file.stamp(self)
        });
        known
    }

    /// This waits until all clones of the database are dropped.
    pub fn refresh_file(&mut self, file: File) {
        let stamp = self.files.stamp(file.path(self));
        file.set_stamp(self).to(stamp);
        locked(&self.spellings).clear();
    }

    /// An expression as a file of its own, in the current folder.
    pub fn inline(&self, text: &str, context: Option<File>) -> File {
        let create =
            |id| File::new(self, id, "<expression>".into(), None, Some((text.into(), context)));
        self.register(Identity::Inline(text.into(), context), create)
    }

    fn register(&self, identity: Identity, create: impl FnOnce(FileId) -> File) -> File {
        let mut known = self.known();
        let id = FileId(known.len() as u32);
        *known.entry(identity).or_insert_with(|| create(id))
    }

    fn known(&self) -> MutexGuard<'_, IndexMap<Identity, File>> {
        locked(&self.known)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> File {
        if let Some(&file) = locked(&self.spellings).get(path) {
            return file;
        }
        let file = self.register(Identity::Path(self.files.identity(path)), |id| {
            File::new(self, id, path.into(), self.files.stamp(path), None)
        });
        locked(&self.spellings).insert(path.into(), file);
        file
    }

    fn file_by_id(&self, id: FileId) -> File {
        self.known()[id.0 as usize]
    }

    fn open(&self, file: File) -> io::Result<Box<dyn Read>> {
        if let Some((text, _)) = file.inline(self) {
            return Ok(Box::new(io::Cursor::new(text.to_string())));
        }
        file.stamp(self);
        Ok(Box::new(decoded(self.files.open(file.path(self))?)))
    }

    fn display(&self, file: File) -> String {
        self.files.display(file.path(self))
    }

    fn budget(&self) -> u64 {
        self.settings.map_or(Budget::DEFAULT_STEPS, |settings| settings.budget(self))
    }

    fn monitor(&self) -> Option<&dyn Monitor> {
        self.monitor.as_deref()
    }

    fn slots(&self, file: File, digests: Vec<u64>) -> Vec<Slot> {
        locked(&self.slots).entry(file).or_default().assign(digests)
    }
}
