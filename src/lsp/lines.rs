//! Byte offsets as the protocol's lines and columns.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use gen_lsp_types::{self as lsp, Position};

use crate::source::line_starts;

/// What a column counts.
#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    pub const ALL: [(&str, Encoding); 3] =
        [("utf-16", Encoding::Utf16), ("utf-8", Encoding::Utf8), ("utf-32", Encoding::Utf32)];

    fn width(self, letter: char) -> u32 {
        match self {
            Encoding::Utf8 => letter.len_utf8() as u32,
            Encoding::Utf16 => letter.len_utf16() as u32,
            Encoding::Utf32 => 1,
        }
    }
}

/// A text as the editor has it. Offsets start after a byte order mark, as the checker's do.
pub struct Lines {
    text: Arc<str>,
    encoding: Encoding,
    /// The bytes of the mark.
    skipped: usize,
    starts: Vec<usize>,
    /// The last position worked out, from which a long line is counted on.
    last: Cell<(usize, Position)>,
}

impl Lines {
    pub fn new(text: Arc<str>, encoding: Encoding) -> Lines {
        let starts = line_starts(&text);
        let skipped = text.len() - text.strip_prefix('\u{feff}').unwrap_or(&text).len();
        Lines { text, encoding, skipped, starts, last: Cell::default() }
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// Without the mark.
    pub fn content(&self) -> &str {
        &self.text[self.skipped..]
    }

    pub fn edited(&self, range: lsp::Range, new: &str) -> Lines {
        let (start, end) = (self.index(range.start), self.index(range.end));
        let text = [&self.text[..start.min(end)], new, &self.text[start.max(end)..]].concat();
        Lines::new(text.into(), self.encoding)
    }

    pub fn offset(&self, position: Position) -> usize {
        self.index(position).saturating_sub(self.skipped)
    }

    pub fn bytes(&self, range: lsp::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    /// A position past the end of its line or of the text stands for that end.
    fn index(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.starts.get(line as usize) else { return self.text.len() };
        let mut column = 0;
        let is_there = |letter: char| {
            column += self.encoding.width(letter);
            column > character || matches!(letter, '\n' | '\r')
        };
        self.text[start..].find(is_there).map_or(self.text.len(), |found| start + found)
    }

    pub fn position(&self, offset: usize) -> Position {
        let index = self.text.floor_char_boundary(offset + self.skipped);
        let line = self.starts.partition_point(|&start| start <= index) - 1;
        let (from, column) = match self.last.get() {
            (from, last) if last.line as usize == line && from <= index => (from, last.character),
            _ => (self.starts[line], 0),
        };
        let more: u32 =
            self.text[from..index].chars().map(|letter| self.encoding.width(letter)).sum();
        let position = Position { line: line as u32, character: column + more };
        self.last.set((index, position));
        position
    }

    pub fn range(&self, bytes: &Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }
}
