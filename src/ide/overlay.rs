//! Texts that are not saved, laid over other files.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::source::{Files, Stamp};

pub struct Overlay {
    under: Arc<dyn Files>,
    /// Messages give paths from here.
    root: PathBuf,
    /// By the one path that the database has for a file.
    texts: Mutex<HashMap<PathBuf, (Arc<str>, Stamp)>>,
    writes: AtomicU64,
}

impl Overlay {
    pub fn new(under: Arc<dyn Files>, root: PathBuf) -> Overlay {
        Overlay { under, root, texts: Mutex::default(), writes: AtomicU64::new(0) }
    }

    /// Without a text, the file below shows again.
    pub fn set(&self, path: &Path, text: Option<Arc<str>>) {
        let stamp = self.writes.fetch_add(1, Ordering::Relaxed);
        match text {
            Some(text) => self.texts().insert(path.into(), (text, stamp)),
            None => self.texts().remove(path),
        };
    }

    fn texts(&self) -> MutexGuard<'_, HashMap<PathBuf, (Arc<str>, Stamp)>> {
        self.texts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Overlay {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        let text = self.texts().get(path).map(|entry| Arc::<[u8]>::from(entry.0.clone()));
        text.map_or_else(|| self.under.open(path), |text| Ok(Box::new(Cursor::new(text))))
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let stamp = self.texts().get(path).map(|entry| entry.1);
        stamp.or_else(|| self.under.stamp(path))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.under.identity(path)
    }

    fn display(&self, path: &Path) -> String {
        self.under.display(path.strip_prefix(&self.root).unwrap_or(path))
    }
}
