//! One `file:line:column` line for each result and diagnostic, as editors and log matchers expect.

use std::io::{self, Write};

use super::entry::entries;
use super::excerpt::{Sources, sanitize};
use crate::eval::Report;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let sources = Sources::new(report);
    entries(report).try_for_each(|entry| {
        let (file, line, column) = sources.position(entry.span());
        let text = format!("{file}:{line}:{column}: {}: {}", entry.heading(), entry.sentence());
        writeln!(out, "{}", sanitize(&text).lines().map(str::trim).collect::<Vec<_>>().join(" "))
    })
}
