//! Errors and notes, with the bytes of the file that they are about.

use std::ops::Range;
use std::{fmt, io};

use tspec_core::solve::Limit;
use tspec_core::wording::{clip, counted, grouped, list};

/// Why a file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError {
    pub message: String,
    /// The bytes at fault, unless it is the file as a whole.
    pub place: Option<Range<usize>>,
    pub help: Option<String>,
    /// Whether the bytes could not be got at all.
    pub is_io: bool,
}

impl FormatError {
    pub fn new(message: impl Into<String>) -> FormatError {
        FormatError { message: message.into(), place: None, help: None, is_io: false }
    }

    pub fn at(place: Range<usize>, message: impl Into<String>) -> FormatError {
        FormatError { place: Some(place), ..FormatError::new(message) }
    }

    pub(crate) fn not_text(place: Range<usize>) -> FormatError {
        FormatError::at(place, "this is not UTF-8 text")
            .help("if it is a text file, save it as UTF-8")
    }

    pub fn help(self, help: impl Into<String>) -> FormatError {
        FormatError { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for FormatError {}

impl From<Limit> for FormatError {
    fn from(limit: Limit) -> Self {
        FormatError::new(format!("it passes {limit}"))
    }
}

impl From<io::Error> for FormatError {
    fn from(error: io::Error) -> Self {
        let message = match error.kind() {
            io::ErrorKind::NotFound => "there is no such file".into(),
            io::ErrorKind::IsADirectory => "it is a folder".into(),
            _ => error.to_string(),
        };
        FormatError { is_io: true, ..FormatError::new(message) }
    }
}

/// Something that a reader dropped or guessed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub message: String,
    /// The first few places that it is about; none if it is about the whole file.
    pub places: Vec<Range<usize>>,
}

/// The notes of one file, while it is read.
#[derive(Debug, Default)]
pub struct Notes(Vec<Entry>);

#[derive(Debug)]
struct Entry {
    topic: &'static str,
    count: usize,
    note: Note,
}

impl Notes {
    const MOST_PLACES: usize = 3;

    pub fn add(&mut self, message: impl Into<String>) {
        self.at(0..0, message);
    }

    pub fn at(&mut self, place: Range<usize>, message: impl Into<String>) {
        let places = Vec::from_iter((!place.is_empty()).then_some(place));
        self.0.push(Entry { topic: "", count: 1, note: Note { message: message.into(), places } });
    }

    /// For what may occur all over a file. A topic has one note, worded for its first occurrence.
    pub fn group(
        &mut self,
        topic: &'static str,
        place: Range<usize>,
        message: impl FnOnce() -> String,
    ) {
        match self.0.iter_mut().find(|entry| entry.topic == topic) {
            None => {
                let note = Note { message: message(), places: vec![place] };
                self.0.push(Entry { topic, count: 1, note });
            }
            Some(Entry { note, .. }) if note.places.contains(&place) => {}
            Some(Entry { note, count, .. }) => {
                *count += 1;
                note.places.extend((*count <= Self::MOST_PLACES).then_some(place));
            }
        }
    }

    pub fn append(&mut self, other: Notes) {
        self.0.extend(other.0);
    }

    pub fn finish(self) -> Vec<Note> {
        let with_count = |Entry { count, mut note, .. }| {
            if count > 1 {
                note.message += &format!(" (likewise in {})", counted(count - 1, "other place"));
            }
            note
        };
        self.0.into_iter().map(with_count).collect()
    }
}

/// A user's text, short and in backquotes.
pub fn quoted(text: &str) -> String {
    format!("`{}`", clip(text, 60))
}

/// "`a`, `b`, `c` and 4 more".
pub fn some_of<'n>(names: impl ExactSizeIterator<Item = &'n str>) -> String {
    const SHOWN: usize = 3;
    let more = names.len().checked_sub(SHOWN).filter(|&more| more > 0);
    let more = more.map(|more| format!("{} more", grouped(more)));
    list(&Vec::from_iter(names.take(SHOWN).map(quoted).chain(more)), "and")
}

/// A writer's refusal of a name that would not read back as it is.
pub fn cannot_hold(name: &str, other_format: &str) -> io::Error {
    io::Error::other(format!(
        "this format cannot hold the name {name:?}; use `--format {other_format}`"
    ))
}
