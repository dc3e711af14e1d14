//! The raw exchange of one test.

use crate::line::excerpt;

/// Past twice this many bytes, all but about this many are forgotten.
const KEPT: usize = 32 << 10;
/// A line is cut off after this many bytes, which is more than an excerpt shows.
const WIDEST: usize = 256;

/// The lines that were sent, marked `> `, and received, marked `< `.
#[derive(Default)]
pub struct Transcript {
    text: Vec<u8>,
    is_cut: bool,
}

impl Transcript {
    pub fn lines(&self) -> Vec<String> {
        let lines = self.text.split_inclusive(|&byte| byte == b'\n');
        let lines = lines.map(|line| excerpt(&line[..line.len() - 1]));
        self.is_cut.then(|| "…".into()).into_iter().chain(lines).collect()
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.is_cut = false;
    }

    pub(crate) fn sent(&mut self, text: &str) {
        self.add(b"> ", text.as_bytes());
    }

    pub(crate) fn received(&mut self, line: &[u8]) {
        self.add(b"< ", line);
    }

    /// Something that is no line, such as `(closed)`.
    pub(crate) fn event(&mut self, event: &str) {
        self.add(b"  ", event.as_bytes());
    }

    fn add(&mut self, mark: &[u8; 2], text: &[u8]) {
        if self.text.len() > 2 * KEPT {
            let end = memchr::memrchr(b'\n', &self.text[..self.text.len() - KEPT]);
            self.text.drain(..end.map_or(0, |end| end + 1));
            self.is_cut = true;
        }
        for line in text.split(|&byte| byte == b'\n') {
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            self.text.extend_from_slice(mark);
            self.text.extend_from_slice(&line[..line.len().min(WIDEST)]);
            self.text.push(b'\n');
        }
    }
}
