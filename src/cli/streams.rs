//! Standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Write};

use tspec_core::wording::escape_hazards;

/// A reader that has had enough, as `head` soon has, is no error.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// For lines of users' data. A program gets them as they are, and a terminal with escapes for what
/// would steer it.
pub fn data_to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    to_stdout(|out| match io::stdout().is_terminal() {
        true => write(&mut Escaping { out, line: Vec::new() }),
        false => write(out),
    })
}

/// It waits for the end of a line, since a write may stop inside a character.
struct Escaping<'w> {
    out: &'w mut dyn Write,
    line: Vec<u8>,
}

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1);
        self.line.extend_from_slice(&bytes[..taken]);
        if self.line.ends_with(b"\n") {
            self.out.write_all(escape_hazards(&String::from_utf8_lossy(&self.line)).as_bytes())?;
            self.line.clear();
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

pub fn has_colour(stream: &impl anstream::stream::RawStream) -> bool {
    anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_escapes_wherever_the_writes_end() {
        let mut shown = Vec::new();
        let mut terminal = Escaping { out: &mut shown, line: Vec::new() };
        "é\t\u{1B}[2J\n\u{9B}\n".bytes().for_each(|byte| terminal.write_all(&[byte]).unwrap());
        assert_eq!(shown, "é\t\\u001b[2J\n\\u009b\n".as_bytes());
    }
}
