//! What a spec's report says, without where: its verdicts, values, witnesses and diagnostics.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tspec_core::wording::clip;

use super::entry::{Entry, entries};
use super::excerpt::sanitize;
use crate::eval::{Judgement, Report, Standing};
use crate::source::{Disk, Files, Stamp};
use crate::syntax::{TokenClass, classify, format, parse_file};

/// What the first line of a snapshot starts with. The number of its format follows.
pub const MARK: &str = "# tspec snapshot";

/// The report should come from a session over [`Pathless`].
pub fn text(report: &Report) -> String {
    let mut blocks: Vec<String> = entries(report).map(|entry| block(entry, report)).collect();
    // Sorted, so that statements can move.
    blocks.sort();
    format!("{MARK} 1\n{}", blocks.concat())
}

/// The method of a proof is left out: a faster one may take its place.
fn block(entry: Entry, report: &Report) -> String {
    let (title, details) = match entry {
        Entry::Diagnostic(_) => (format!("{}: {}", entry.heading(), entry.message()), Vec::new()),
        Entry::Finding(finding) => {
            let explained = || format!("{}: {}", entry.heading(), finding.summary);
            let (outcome, notes) = match &finding.judgement {
                Judgement::Show(Some(value)) => (value.clone(), &[][..]),
                Judgement::Show(None) => (entry.heading(), &[][..]),
                Judgement::Assert { standing: Standing::Refuted, .. }
                | Judgement::Assert { witness: Some(_), .. } => (explained(), &*finding.notes),
                Judgement::Assert { .. } => (entry.heading(), &[][..]),
            };
            let source = report.sources[&finding.span.file].1.get(finding.span.bytes.clone());
            (title(source.unwrap_or(&finding.text)), [&[outcome], notes].concat())
        }
    };
    let mut block = format!("\n{}\n", title.replace('\n', " "));
    for line in details.iter().flat_map(|detail| detail.lines()) {
        // Editors and hooks strip spaces at the ends of lines.
        block += format!("    {line}").trim_end();
        block.push('\n');
    }
    sanitize(&block)
}

/// A statement on one line, the same however it is laid out and commented.
fn title(statement: &str) -> String {
    let tokens = classify(statement, &parse_file(statement)).into_iter();
    let code =
        tokens.filter(|token| token.1 != TokenClass::Comment).map(|token| &statement[token.0]);
    let bare = code.collect::<Vec<_>>().join(" ");
    clip(format(&bare).unwrap_or(bare).trim_end().trim_end_matches(';'), 200)
}

/// The file system, with messages that name a file without its folder.
pub struct Pathless;

impl Files for Pathless {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Disk.open(path)
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        Disk.stamp(path)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Disk.identity(path)
    }

    fn display(&self, path: &Path) -> String {
        path.file_name().unwrap_or_default().display().to_string()
    }
}
