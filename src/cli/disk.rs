//! Finds specs, and writes files.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// The files named, and the specs in the folders named, in the order of their names. Hidden
/// folders and links to folders are not entered.
pub fn specs(paths: &[impl AsRef<Path>]) -> io::Result<Vec<PathBuf>> {
    let mut specs = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let known = specs.len();
        if !path.is_dir() {
            specs.push(path.into());
            continue;
        }
        collect(path, &mut specs)?;
        if specs.len() == known {
            return Err(io::Error::other(format!("there is no .tspec file in {}", path.display())));
        }
    }
    Ok(specs)
}

fn collect(folder: &Path, specs: &mut Vec<PathBuf>) -> io::Result<()> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries
        .map_err(|error| io::Error::other(format!("cannot read {}: {error}", folder.display())))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in
        entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), specs)?;
        } else if entry
            .path()
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("tspec"))
        {
            specs.push(entry.path());
        }
    }
    Ok(())
}

/// Writes a file so that it is either whole or as it was.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(64 << 10, file);
        write(&mut out).and_then(|()| out.flush())
    };
    // Replace what a link points to, and never a device or a pipe.
    let (path, old) =
        (fs::canonicalize(path).unwrap_or_else(|_| path.into()), fs::metadata(path).ok());
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fill(&File::options().write(true).open(path)?);
    }
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made like any new file, so that it gets the usual permissions.
    let draft = tempfile::Builder::new()
        .prefix(".tspec")
        .make_in(folder, |draft| File::create_new(draft))?;
    old.map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
    fill(draft.as_file())?;
    draft.persist(path).map(drop).map_err(|error| error.error)
}
