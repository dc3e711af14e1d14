//! What a line can carry.

/// In bytes. A line that goes on for longer is taken to be endless.
pub const LONGEST: usize = 1 << 20;

/// A line without a byte order mark, and without its end, which may be CRLF.
pub fn content(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// As much of a line as a message has room for.
pub fn excerpt(line: &[u8]) -> String {
    const MOST: usize = 200;
    String::from_utf8_lossy(&line[..line.len().min(MOST)]).into_owned()
        + if line.len() > MOST { "…" } else { "" }
}
