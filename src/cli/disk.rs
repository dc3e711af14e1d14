//! Finds specs in folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tspec_core::wording::list;

/// The extension of a spec.
pub const SPEC: &str = "tspec";

/// The files named, and the specs in the folders named. Each folder must have one.
pub fn specs(paths: &[impl AsRef<Path>]) -> io::Result<Vec<PathBuf>> {
    let mut specs = Vec::new();
    for path in paths.chunks(1) {
        let found = find(path, &[SPEC])?;
        if found.is_empty() {
            return Err(no_spec_in(path));
        }
        specs.extend(found);
    }
    Ok(specs)
}

pub fn no_spec_in(paths: &[impl AsRef<Path>]) -> io::Error {
    let names: Vec<String> = paths.iter().map(|path| path.as_ref().display().to_string()).collect();
    io::Error::other(format!("there is no .tspec file in {}", list(&names, "or")))
}

/// The files named, and those with one of these extensions in the folders named, in the order of
/// their names. Hidden files and folders are left out. Links are followed, to each folder once.
pub fn find(paths: &[impl AsRef<Path>], extensions: &[&str]) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if path.is_dir() {
            collect(path, extensions, &mut HashSet::new(), &mut found)?;
        } else {
            found.push(path.into());
        }
    }
    Ok(found)
}

fn collect(
    folder: &Path,
    extensions: &[&str],
    entered: &mut HashSet<PathBuf>,
    found: &mut Vec<PathBuf>,
) -> io::Result<()> {
    let real = fs::canonicalize(folder).map_err(|error| failure("read", folder, &error))?;
    if !entered.insert(real.clone()) {
        return Ok(());
    }
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| failure("read", folder, &error))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = entry.path();
        if path.is_dir() {
            // A link that leads upwards would bring in all that lies beside the folder.
            if !fs::canonicalize(&path).is_ok_and(|target| real.starts_with(target)) {
                collect(&path, extensions, entered, found)?;
            }
        } else if extensions.iter().any(|extension| has_extension(&path, extension)) {
            found.push(path);
        }
    }
    Ok(())
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// "cannot read a.tspec: permission denied".
pub fn failure(verb: &str, path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("cannot {verb} {}: {error}", path.display()))
}
