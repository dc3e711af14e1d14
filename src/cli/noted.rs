use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::source::{Disk, Files, Stamp};

/// The file system, with the stamp that a session last saw for each of its files.
#[derive(Default)]
pub struct Noted(Mutex<HashMap<PathBuf, Option<Stamp>>>);

impl Noted {
    pub fn has_changed(&self) -> bool {
        self.stamps().iter().any(|(path, stamp)| Disk.stamp(path) != *stamp)
    }

    /// Refuses to have a file written that the session has read.
    pub fn protect(&self, output: &Path) -> io::Result<()> {
        let wanted = Disk.identity(output);
        if self.stamps().keys().any(|path| Disk.identity(path) == wanted) {
            let message = format!("{} is an input, so it is not replaced", output.display());
            return Err(io::Error::other(message));
        }
        Ok(())
    }

    fn stamps(&self) -> MutexGuard<'_, HashMap<PathBuf, Option<Stamp>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Noted {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Disk.open(path)
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let stamp = Disk.stamp(path);
        self.stamps().insert(path.into(), stamp);
        stamp
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Disk.identity(path)
    }
}
