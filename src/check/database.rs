//! The salsa database and its inputs: the files' stamps, and the budget.

use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use salsa::Setter;
use tspec_core::solve::{Budget, Watch};

use super::registry::{File, Registry};
use super::slots::{Slot, Slots};
use crate::source::{FileId, Files, decoded};

#[salsa::input]
struct Settings {
    #[returns(copy)]
    budget: u64,
    /// Counts the times that a path came to name another file. Every look-up depends on it.
    #[returns(copy)]
    redirections: u64,
}

/// Hears of a check's progress, and may interrupt it.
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
    pub registry: Arc<Registry>,
    slots: Arc<Mutex<FxHashMap<File, Slots>>>,
    settings: Option<Settings>,
    pub monitor: Option<Arc<dyn Monitor>>,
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
            registry: Arc::new(Registry::new(files)),
            slots: Arc::default(),
            settings: None,
            monitor: None,
        };
        db.settings = Some(Settings::new(&db, Budget::DEFAULT_STEPS, 0));
        db
    }

    pub fn set_budget(&mut self, steps: u64) {
        if let Some(settings) = self.settings.filter(|_| steps != self.budget()) {
            settings.set_budget(self).to(steps);
        }
    }

    /// Takes note of every file that has changed.
    pub fn refresh(&mut self) {
        self.refresh_files(&self.registry.changed_files());
    }

    /// This waits until all clones of the database are dropped.
    pub fn refresh_files(&mut self, files: &[File]) {
        for file in files {
            let stamp = self.registry.restamp(file.id(self));
            file.set_stamp(self).to(stamp);
        }
        if let Some(settings) = self.settings.filter(|_| self.registry.follow_links()) {
            let count = settings.redirections(self) + 1;
            settings.set_redirections(self).to(count);
        }
    }

    /// An expression as a file of its own, in the current folder.
    pub fn inline(&self, text: &str, context: Option<File>) -> File {
        let create =
            |id| File::new(self, id, "<expression>".into(), None, Some((text.into(), context)));
        self.registry.expression(text, context, create)
    }
}

impl File {
    /// Without its folder, so that a value which is named after it is the same from anywhere.
    pub fn name(self, db: &dyn Db) -> String {
        self.path(db).file_name().unwrap_or_default().display().to_string()
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> File {
        self.settings.inspect(|settings| _ = settings.redirections(self));
        self.registry.file(path, |id, stamp| File::new(self, id, path.into(), stamp, None))
    }

    fn file_by_id(&self, id: FileId) -> File {
        self.registry.by_id(id)
    }

    fn open(&self, file: File) -> io::Result<Box<dyn Read>> {
        if let Some((text, _)) = file.inline(self) {
            return Ok(Box::new(io::Cursor::new(text.to_string())));
        }
        file.stamp(self);
        self.registry.note_read(file.id(self));
        Ok(Box::new(decoded(self.registry.files.open(file.path(self))?)))
    }

    fn display(&self, file: File) -> String {
        self.registry.files.display(file.path(self))
    }

    fn budget(&self) -> u64 {
        self.settings.map_or(Budget::DEFAULT_STEPS, |settings| settings.budget(self))
    }

    fn monitor(&self) -> Option<&dyn Monitor> {
        self.monitor.as_deref()
    }

    fn slots(&self, file: File, digests: Vec<u64>) -> Vec<Slot> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.entry(file).or_default().assign(digests)
    }
}
