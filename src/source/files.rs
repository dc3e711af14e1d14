//! The file system as a session sees it, and a stand-in for it in memory.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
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

    /// A path that all spellings of one name in one folder share. A link to a file has an identity
    /// of its own, because the paths in a spec are relative to the folder in which it was found.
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
        // Tools that copy or unpack files set the time of modification. None can set that of the
        // inode's last change, and a link that is retargeted leads to another inode.
        #[cfg(unix)]
        let version = {
            use std::os::unix::fs::MetadataExt;
            (metadata.dev(), metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let version = (fs::canonicalize(path).ok(), metadata.created().ok());
        Some(hashed((metadata.len(), metadata.modified().ok(), version)))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        let resolved = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
        resolved().unwrap_or_else(|| path.into())
    }
}

/// The folder that holds `path`, in a form that can be opened.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path from the root of a Git repository: that of the working folder if the file lies in it,
/// since a submodule's files belong to the outer repository, and otherwise the file's own.
pub fn path_in_repository(path: &Path) -> Option<PathBuf> {
    let (path, here) = (Disk.identity(path), fs::canonicalize(".").ok()?);
    [&here, &path].into_iter().find_map(|start| {
        let root = start.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(path.strip_prefix(root).ok()?.into())
    })
}

fn hashed(value: impl Hash) -> Stamp {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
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
        self.content(path).map(hashed)
    }
}
