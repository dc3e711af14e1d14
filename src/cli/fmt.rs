//! `tspec fmt`.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use tspec_core::wording::{counted, escape_hazards};

use super::status::Status;
use super::streams::{data_to_stdout, has_colour, to_stdout};
use super::{disk, output};
use crate::check::{Database, Db, open_text};
use crate::eval::Report;
use crate::report::{Format, diff, render};
use crate::source::{Diagnostic, Disk, FileId, Files, MemoryFiles, Span};
use crate::syntax::{Unformatted, format};

#[derive(Args)]
#[command(after_help = "Exit status: 0 done, 1 `--check` found a difference, 2 an error.")]
pub struct Fmt {
    /// Specs, or folders to search for .tspec files. `-` formats standard input to standard output.
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing, and show what would change.
    #[arg(long)]
    check: bool,
}

pub fn fmt(Fmt { paths, check }: Fmt) -> io::Result<Status> {
    let mut status = Status::Proved;
    for path in disk::specs(&paths)? {
        let spec = Spec::read(&path).map_err(|error| disk::failure("read", &path, &error));
        let outcome = spec.and_then(|spec| spec.format(check)).unwrap_or_else(|error| {
            let _ = writeln!(io::stderr(), "error: {}", escape_hazards(&error.to_string()));
            Status::Error
        });
        status = std::cmp::max_by_key(status, outcome, |&status| status as u8);
    }
    Ok(status)
}

struct Spec<'p> {
    /// Nothing for standard input.
    path: Option<&'p Path>,
    files: Arc<dyn Files>,
    name: String,
    text: String,
}

const STDIN: &str = "<stdin>";

impl<'p> Spec<'p> {
    fn read(path: &'p Path) -> io::Result<Self> {
        let path = Some(path).filter(|&path| path != "-");
        let files: Arc<dyn Files> = if path.is_some() {
            Arc::new(Disk)
        } else {
            let (memory, mut bytes) = (MemoryFiles::default(), Vec::new());
            io::stdin().read_to_end(&mut bytes)?;
            memory.write(STDIN, bytes);
            Arc::new(memory)
        };
        let db = Database::new(files.clone(), None);
        let file = db.file(path.unwrap_or(Path::new(STDIN)));
        let text = open_text(&db, file).map_err(|error| io::Error::other(error.message))?;
        Ok(Spec { path, files, name: db.display(file), text })
    }

    fn format(&self, only_check: bool) -> io::Result<Status> {
        let formatted = match format(&self.text) {
            Ok(formatted) => formatted,
            Err(Unformatted::Mistakes(mistakes)) => return self.report(mistakes),
            Err(Unformatted::Unfaithful) => {
                panic!("formatting would change what {} says", self.name)
            }
        };
        match self.path {
            _ if formatted == self.text && (only_check || self.path.is_some()) => {}
            _ if only_check => {
                let colour = has_colour(&io::stdout());
                to_stdout(|out| {
                    writeln!(out, "{} is not formatted:", escape_hazards(&self.name))?;
                    diff::write(&self.text, &formatted, colour, out)
                })?;
                return Ok(Status::Refuted);
            }
            Some(path) => {
                let bytes = self.encoded(&formatted)?;
                output::write(path, |out| out.write_all(&bytes))?;
            }
            None => {
                let bytes = self.encoded(&formatted)?;
                data_to_stdout(|out| out.write_all(&bytes))?;
            }
        }
        Ok(Status::Proved)
    }

    fn report(&self, mistakes: Vec<Diagnostic<Range<usize>>>) -> io::Result<Status> {
        const MOST_SHOWN: usize = 10;
        let (file, mut report) = (FileId(0), Report::default());
        let errors = counted(mistakes.len(), "syntax error");
        let shown = mistakes.into_iter().take(MOST_SHOWN);
        report
            .diagnostics
            .extend(shown.map(|shown| shown.relocate(|bytes| [Span { file, bytes }])));
        report.sources.insert(file, (self.name.clone(), self.text.as_str().into()));
        render(&report, Format::Pretty, has_colour(&io::stderr()), &mut io::stderr())?;
        Err(io::Error::other(format!("{} has {errors}, and is left alone", self.name)))
    }

    /// `text` in the encoding that turns the old text into the bytes that are there now. There is
    /// none if decoding lost something, or if the file has changed since.
    fn encoded(&self, text: &str) -> io::Result<Vec<u8>> {
        fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
            "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
        }
        let encodings: [fn(&str) -> Vec<u8>; 4] = [
            |text| text.into(),
            |text| ["\u{feff}", text].concat().into(),
            |text| utf16(text, u16::to_le_bytes),
            |text| utf16(text, u16::to_be_bytes),
        ];
        let mut old = Vec::new();
        self.files.open(self.path.unwrap_or(Path::new(STDIN)))?.read_to_end(&mut old)?;
        match encodings.into_iter().find(|encode| encode(&self.text) == old) {
            Some(encode) => Ok(encode(text)),
            None => Err(io::Error::other(format!(
                "{} is not valid UTF-16, or has just changed",
                self.name
            ))),
        }
    }
}
