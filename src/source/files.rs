use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Cursor, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

/// Changes whenever a file's content does, and is cheaper to get than the content.
pub type Stamp = u64;

/// All access to the outside.
pub trait Files: Send + Sync {
    /// The file's bytes, as a stream.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>>;

    /// Nothing if the file is missing.
    fn stamp(&self, path: &Path) -> Option<Stamp>;

    /// A path that all spellings of one file share.
    fn identity(&self, path: &Path) -> PathBuf {
        tidy(path)
    }

    /// The path as reports show it.
    fn display(&self, path: &Path) -> String {
        tidy(path).display().to_string()
    }
}

/// Drops `.` and resolves `..` where the path itself allows.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir && tidied.file_name().is_some() {
            tidied.pop();
        } else {
            tidied.push(part);
        }
    }
    tidied
}

/// The file system.
pub struct Disk;

impl Files for Disk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        // A pipe could block for ever, a device never end, and a report reads its files again.
        match fs::metadata(path)? {
            kind if kind.is_file() => Ok(Box::new(File::open(path)?)),
            kind if kind.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            _ => Err(io::Error::other("it is a pipe or a device, not a file")),
        }
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let metadata = fs::metadata(path).ok()?;
        Some(
            BuildHasherDefault::<DefaultHasher>::default()
                .hash_one((metadata.len(), metadata.modified().ok())),
        )
    }

    fn identity(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| path.into())
    }
}

/// Files held in memory.
#[derive(Default)]
pub struct MemoryFiles(RwLock<HashMap<PathBuf, Arc<[u8]>>>);

impl MemoryFiles {
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        self.0
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(tidy(path.as_ref()), content.as_ref().into());
    }

    fn content(&self, path: &Path) -> Option<Arc<[u8]>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(&tidy(path)).cloned()
    }
}

impl Files for MemoryFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(Cursor::new(self.content(path).ok_or(io::ErrorKind::NotFound)?)))
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        self.content(path)
            .map(|content| BuildHasherDefault::<DefaultHasher>::default().hash_one(content))
    }
}
