//! The outcome of a run against a program, for people.

use std::io::{self, Write};

use ariadne::{Color, Fmt};

use super::entry::Entry;
use super::excerpt::{Sources, sanitize};
use super::snippet::Snippet;
use super::text::Style;
use crate::eval::Report;

/// Draws the report's findings under a heading of their own, as refutations are drawn.
pub fn failure(
    report: &Report,
    heading: &str,
    style: &Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let sources = Sources::new(report);
    report.findings.iter().try_for_each(|finding| {
        let snippet = Snippet {
            heading: heading.into(),
            colour: Color::Red,
            message: &finding.summary,
            labels: &finding.labels,
            remarks: Entry::Finding(finding).remarks().collect(),
        };
        (style.frame)(&snippet, &sources, style.colour, out)
    })
}

pub fn passed(extent: &str, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}: {extent}", "passed".fg(style.colour.then_some(Color::Green)))
}

/// Writes the findings of [`Session::guarantees`](crate::eval::Session::guarantees).
pub fn established(report: &Report, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    if report.findings.is_empty() && report.diagnostics.is_empty() {
        return writeln!(
            out,
            "No proved assertion makes this suite complete, so nothing follows for other tests."
        );
    }
    let (sources, heading) = (Sources::new(report), "established");
    for finding in &report.findings {
        let (file, line, _) = sources.position(&finding.span);
        let conditions: String = finding.notes.iter().map(|one| format!("    - {one}\n")).collect();
        let text = format!(
            "{}, provided that it\n{conditions}    since {}  ({file}:{line})",
            finding.summary, finding.text
        );
        let heading = heading.fg(style.colour.then_some(Color::Green));
        writeln!(out, "\n{heading}: {}", sanitize(&text))?;
    }
    for warning in &report.diagnostics {
        let (file, line, _) = sources.position(warning.place());
        let text = format!("Nothing follows from the claim at {file}:{line}: {}.", warning.message);
        writeln!(out, "\n{}", sanitize(&text))?;
    }
    Ok(())
}
