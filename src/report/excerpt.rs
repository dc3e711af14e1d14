//! Lines and columns, and the parts of a file that a snippet shows.

use std::collections::BTreeMap;
use std::ops::Range;

use tspec_core::wording::is_hazard;

use crate::eval::Report;
use crate::source::{FileId, Span, line_starts};

/// The files of a report, with their lines found.
pub struct Sources<'r>(BTreeMap<FileId, Lines<'r>>);

pub struct Lines<'r> {
    pub name: &'r str,
    pub text: &'r str,
    starts: Vec<usize>,
    is_ascii: bool,
}

impl<'r> Sources<'r> {
    pub fn new(report: &'r Report) -> Self {
        let lines = |(name, text): &'r (String, std::sync::Arc<str>)| Lines {
            name,
            text,
            is_ascii: text.is_ascii(),
            starts: line_starts(text),
        };
        Sources(report.sources.iter().map(|(&file, source)| (file, lines(source))).collect())
    }

    pub fn file(&self, file: FileId) -> &Lines<'r> {
        &self.0[&file]
    }

    /// The file's name, and the line and column of the span's start. Both count from 1, and a
    /// column is a character.
    pub fn position(&self, span: &Span) -> (&'r str, usize, usize) {
        let lines = self.file(span.file);
        let start = lines.trim(&span.bytes).start;
        let line = lines.line_of(start);
        let before = &lines.text[lines.starts[line]..start];
        (
            lines.name,
            line + 1,
            1 + if lines.is_ascii { before.len() } else { before.chars().count() },
        )
    }
}

/// Some lines of a file, safe for a terminal.
pub struct Excerpt {
    /// The lines that no label touches are left empty, so that the others keep their numbers.
    pub text: String,
    /// The labels' ranges in `text`.
    pub ranges: Vec<Range<usize>>,
}

impl Lines<'_> {
    /// A longer line is cut down to the surroundings of its labels.
    const WIDEST: usize = 240;
    /// A longer span is shown by its first line alone.
    const TALLEST: usize = 4;

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, without its end.
    pub fn line(&self, line: usize) -> Range<usize> {
        let whole = &self.text
            [self.starts[line]..self.starts.get(line + 1).copied().unwrap_or(self.text.len())];
        self.starts[line]..self.starts[line] + whole.trim_end_matches(['\r', '\n']).len()
    }

    /// The range within the text and on character boundaries, without line ends around it.
    pub fn trim(&self, bytes: &Range<usize>) -> Range<usize> {
        let (start, end) = (
            self.text.floor_char_boundary(bytes.start),
            self.text.ceil_char_boundary(bytes.end.min(self.text.len())),
        );
        let inner = self.text[start..end.max(start)].trim_start_matches(['\r', '\n']);
        let start = if inner.is_empty() { start } else { end - inner.len() };
        start..start + inner.trim_end_matches(['\r', '\n']).len()
    }

    pub fn excerpt(&self, spans: &[&Range<usize>]) -> Excerpt {
        let shorten = |bytes: &&Range<usize>| {
            let Range { start, end } = self.trim(bytes);
            let first = self.line_of(start);
            let is_large = self.line_of(end) - first >= Self::TALLEST || end - start > Self::WIDEST;
            let line_end = self.line(first).end;
            start.min(line_end)..if is_large {
                line_end.min(self.text.ceil_char_boundary(start + Self::WIDEST / 2))
            } else {
                end.min(self.line(self.line_of(end)).end)
            }
        };
        let spans: Vec<Range<usize>> = spans.iter().map(shorten).collect();
        let mut lines: Vec<usize> = spans
            .iter()
            .flat_map(|span| self.line_of(span.start)..=self.line_of(span.end))
            .collect();
        lines.sort_unstable();
        lines.dedup();
        // A renderer fills a gap of one line with that line.
        let between: Vec<usize> = lines
            .windows(2)
            .filter(|pair| pair[1] - pair[0] == 2)
            .map(|pair| pair[0] + 1)
            .collect();
        lines.extend(between);
        lines.sort_unstable();

        let mut excerpt = Excerpt { text: "\n".repeat(lines[0]), ranges: spans.clone() };
        for (position, &line) in lines.iter().enumerate() {
            let Range { start, end } = self.line(line);
            let near_label = |at: usize| {
                spans.iter().any(|span| {
                    at + Self::WIDEST / 4 >= span.start && at <= span.end + Self::WIDEST / 4
                })
            };
            let mut is_hiding = false;
            for (at, char) in self.text[start..end]
                .char_indices()
                .map(|(at, char)| (start + at, char))
                .chain([(end, '\n')])
            {
                for (span, range) in spans.iter().zip(&mut excerpt.ranges) {
                    range.start = if span.start == at { excerpt.text.len() } else { range.start };
                    range.end = if span.end == at { excerpt.text.len() } else { range.end };
                }
                let hides = end - start > Self::WIDEST && at < end && !near_label(at);
                if !hides || !is_hiding {
                    excerpt.text.push(if hides { '…' } else { harmless(char) });
                }
                is_hiding = hides;
            }
            excerpt.text.extend(std::iter::repeat_n(
                '\n',
                lines.get(position + 1).map_or(0, |next| next - line - 1),
            ));
        }
        excerpt
    }
}

/// Users' text must not steer the terminal or break a line.
pub fn harmless(char: char) -> char {
    if is_hazard(char) { '\u{FFFD}' } else { char }
}

pub fn sanitize(text: &str) -> String {
    text.chars().map(harmless).collect()
}
