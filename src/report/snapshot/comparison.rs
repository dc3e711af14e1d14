//! How reports compare with their snapshots.

use std::io::{self, Write};

use ariadne::{Color, Fmt};

use crate::eval::Report;
use crate::report::excerpt::sanitize;
use crate::report::junit::{self, Case, Trouble};
use crate::report::{diff, text};

pub struct Comparison {
    /// The path of the spec, or of a snapshot that has none.
    pub name: String,
    pub outcome: Outcome,
    /// Whether the snapshot has been brought up to date.
    pub is_accepted: bool,
}

pub enum Outcome {
    Matches,
    /// It matches, in an older format. This is the text in today's.
    Outdated(String),
    Differs {
        old: String,
        new: String,
    },
    Missing(String),
    Orphaned,
    /// The spec has errors.
    Broken(Report),
    /// The file in the snapshot's place is not one that this version of tspec wrote.
    Foreign,
}

pub fn write(comparisons: &[Comparison], colour: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut totals = indexmap::IndexMap::<&str, usize>::new();
    for comparison in comparisons {
        let (word, _) = comparison.words();
        *totals.entry(word).or_default() += 1;
        if word != "matched" {
            let hue = if comparison.passes() { Color::Green } else { Color::Red };
            writeln!(out, "{}: {}", word.fg(colour.then_some(hue)), comparison.message())?;
            comparison.details(colour, out)?;
            writeln!(out)?;
        }
    }
    let totals: Vec<String> =
        totals.iter().map(|(word, count)| format!("{count} {word}")).collect();
    writeln!(out, "{}", if totals.is_empty() { "no specs".into() } else { totals.join(", ") })?;
    let can_be_accepted = |comparison: &Comparison| !comparison.passes() && !comparison.is_error();
    if comparisons.iter().any(can_be_accepted) {
        writeln!(out, "help: if this is as intended, run again with `--accept`")?;
    }
    Ok(())
}

pub fn write_junit(comparisons: &[Comparison], out: &mut dyn Write) -> io::Result<()> {
    let case = |comparison: &Comparison| {
        let mut details = Vec::new();
        comparison.details(false, &mut details)?;
        let details = String::from_utf8_lossy(&details).into();
        let trouble =
            Trouble { kind: comparison.words().0, message: comparison.message(), details };
        let outcome = match comparison.outcome {
            _ if comparison.is_error() => junit::Outcome::Error(trouble),
            _ if comparison.passes() => junit::Outcome::Passed,
            _ => junit::Outcome::Failed(trouble),
        };
        Ok(Case { suite: "snapshots".into(), name: comparison.name.clone(), line: None, outcome })
    };
    junit::write(comparisons.iter().map(case).collect::<io::Result<Vec<_>>>()?, out)
}

impl Comparison {
    pub fn passes(&self) -> bool {
        matches!(self.outcome, Outcome::Matches | Outcome::Outdated(_))
            || (self.is_accepted && !self.is_error())
    }

    /// Whether nothing could be compared.
    pub fn is_error(&self) -> bool {
        matches!(self.outcome, Outcome::Broken(_) | Outcome::Foreign)
    }

    /// A heading, and what is said of the file.
    fn words(&self) -> (&'static str, &'static str) {
        match (&self.outcome, self.is_accepted) {
            (Outcome::Matches, _) | (Outcome::Outdated(_), false) => {
                ("matched", "matches its snapshot")
            }
            (Outcome::Outdated(_), true) => ("upgraded", "has its snapshot in the current format"),
            (Outcome::Foreign, _) => {
                ("blocked", "has another tool's file, or a newer tspec's, in its snapshot's place")
            }
            (Outcome::Broken(_), _) => ("broken", "could not be checked"),
            (Outcome::Differs { .. }, false) => ("changed", "differs from its snapshot"),
            (Outcome::Differs { .. }, true) => ("updated", "has a new snapshot"),
            (Outcome::Missing(_), false) => ("missing", "has no snapshot"),
            (Outcome::Missing(_), true) => ("created", "has its first snapshot"),
            (Outcome::Orphaned, false) => ("orphaned", "has no spec"),
            (Outcome::Orphaned, true) => ("removed", "had no spec"),
        }
    }

    fn message(&self) -> String {
        sanitize(&format!("{} {}", self.name, self.words().1))
    }

    fn details(&self, colour: bool, out: &mut dyn Write) -> io::Result<()> {
        match &self.outcome {
            Outcome::Differs { old, new } => diff::write(old, new, colour, out),
            Outcome::Missing(new) => diff::write("", new, colour, out),
            Outcome::Broken(report) => {
                let errors = Report { findings: Vec::new(), ..report.clone() };
                text::write(&errors, &text::Style::pretty(colour), out)
            }
            Outcome::Foreign => writeln!(out, "help: rename the spec, or move the .snap file away"),
            Outcome::Matches | Outcome::Outdated(_) | Outcome::Orphaned => Ok(()),
        }
    }
}
