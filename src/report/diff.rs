//! How one text differs from another, line by line.

use std::io::{self, Write};
use std::time::Duration;

use ariadne::{Color, Fmt};
use similar::{ChangeTag, TextDiff};

use super::excerpt::sanitize;

const CONTEXT_LINES: usize = 3;
/// After this, the search for the shortest diff settles for a longer one.
const PATIENCE: Duration = Duration::from_secs(1);

/// Each hunk is headed by its line in `old`, and by the last line before it that is not indented.
pub fn write(old: &str, new: &str, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    let (mut old_lines, mut passed, mut heading) = (old.lines(), 0, "");
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        let start = hunk[0].old_range().start;
        let before = old_lines.by_ref().take(start - std::mem::replace(&mut passed, start));
        heading =
            before.filter(|line| line.starts_with(char::is_alphabetic)).last().unwrap_or(heading);
        let is_inside = old_lines.clone().next().is_some_and(|line| line.starts_with(' '));
        let title = format!("@@ line {} @@ {}", start + 1, if is_inside { heading } else { "" });
        writeln!(out, "{}", sanitize(title.trim_end()).fg(colour.then_some(Color::Cyan)))?;
        for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let hue = match change.tag() {
                ChangeTag::Delete => Some(Color::Red),
                ChangeTag::Insert => Some(Color::Green),
                ChangeTag::Equal => None,
            };
            let text = sanitize(change.value().trim_end_matches(['\r', '\n']));
            let gap = if text.is_empty() { "" } else { " " };
            writeln!(out, "{}", format!("{}{gap}{text}", change.tag()).fg(hue.filter(|_| colour)))?;
            if change.missing_newline() {
                writeln!(out, "\\ no line break at the end")?;
            }
        }
    }
    Ok(())
}
