//! The report for people: each file's results in order, and then the totals.

use std::io::{self, Write};

use ariadne::{Color, Fmt};

use super::excerpt::{Sources, sanitize};
use super::snippet::Snippet;
use crate::eval::{Finding, Judgement, Report, Standing};
use crate::source::{Diagnostic, Severity, counted};

pub struct Style {
    pub frame: fn(&Snippet, &Sources, bool, &mut dyn Write) -> io::Result<()>,
    pub colour: bool,
}

pub fn write(report: &Report, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let sources = Sources::new(report);
    let mut printer =
        Printer { sources: &sources, style, out, wants_gap: false, has_printed: false };
    let mut diagnostics = report.diagnostics.iter().peekable();
    for finding in &report.findings {
        // Files are numbered in the order in which they were named.
        let end = (finding.span.file, finding.span.bytes.start);
        while let Some(diagnostic) = diagnostics
            .next_if(|diagnostic| (diagnostic.place().file, diagnostic.place().bytes.start) < end)
        {
            printer.diagnostic(diagnostic)?;
        }
        printer.finding(finding)?;
    }
    diagnostics.try_for_each(|diagnostic| printer.diagnostic(diagnostic))
}

/// "3 proved, 1 refuted".
pub fn summary(report: &Report) -> String {
    let standings = [
        (Standing::Proved, "proved"),
        (Standing::Refuted, "refuted"),
        (Standing::Unknown, "unknown"),
    ];
    let standings = standings.map(|(standing, word)| {
        (
            report.findings.iter().filter(|finding| finding.standing() == Some(standing)).count(),
            word,
        )
    });
    let severities = [(Severity::Error, "error"), (Severity::Warning, "warning")];
    let severities = severities.map(|(severity, noun)| {
        (
            report
                .diagnostics
                .iter()
                .filter(|diagnostic| diagnostic.code.severity() == severity)
                .count(),
            noun,
        )
    });
    let mut parts: Vec<String> = standings
        .iter()
        .filter(|entry| entry.0 > 0)
        .map(|(count, word)| format!("{count} {word}"))
        .collect();
    parts.extend(
        severities.iter().filter(|entry| entry.0 > 0).map(|(count, noun)| counted(count, noun)),
    );
    parts.extend(report.is_cut_short.then(|| "stopped before the end".into()));
    if parts.is_empty() { "no assertions, and no errors".into() } else { parts.join(", ") }
}

struct Printer<'p> {
    sources: &'p Sources<'p>,
    style: &'p Style,
    out: &'p mut dyn Write,
    /// A snippet has a blank line on either side.
    wants_gap: bool,
    has_printed: bool,
}

impl Printer<'_> {
    fn diagnostic(&mut self, diagnostic: &Diagnostic) -> io::Result<()> {
        let (word, colour) = match diagnostic.code.severity() {
            Severity::Error => ("error", Color::Red),
            Severity::Warning => ("warning", Color::Yellow),
            Severity::Note => ("note", Color::Blue),
        };
        let Diagnostic { code, message, labels, help } = diagnostic;
        let heading = format!("{word}[{}]", code.as_str());
        if self.sources.file(diagnostic.place().file).is_empty() {
            return self.lines(
                &heading,
                colour,
                &sanitize(message),
                help.iter().map(|help| format!("help: {help}")),
            );
        }
        self.snippet(&Snippet {
            heading,
            colour,
            message,
            labels,
            notes: &[],
            help: help.as_deref(),
        })
    }

    fn finding(&mut self, finding: &Finding) -> io::Result<()> {
        let Finding { text, summary, labels, notes, help, .. } = finding;
        let (file, line, _) = self.sources.position(&finding.span);
        let located = sanitize(&format!("{text}  ({file}:{line})"));
        let (heading, colour, message) = match &finding.judgement {
            Judgement::Show(Some(value)) => {
                return self.lines(
                    "show",
                    Color::Blue,
                    &located,
                    [value].into_iter().chain(notes).cloned(),
                );
            }
            Judgement::Assert { standing: Standing::Proved, method, witness, .. } => {
                // A witness's story is for a refutation; where one was expected, its summary will do.
                let details = notes.iter().filter(|_| witness.is_none()).cloned();
                return self.lines(
                    "proved",
                    Color::Green,
                    &located,
                    std::iter::once(format!("by {method}: {summary}")).chain(details),
                );
            }
            Judgement::Assert { standing: Standing::Refuted, statement, .. } => {
                ("refuted", Color::Red, statement)
            }
            _ => ("unknown", Color::Yellow, text),
        };
        self.snippet(&Snippet {
            heading: heading.into(),
            colour,
            message,
            labels,
            notes,
            help: help.as_deref(),
        })
    }

    fn lines(
        &mut self,
        heading: &str,
        colour: Color,
        message: &str,
        details: impl IntoIterator<Item = String>,
    ) -> io::Result<()> {
        self.start(false)?;
        writeln!(self.out, "{}: {message}", heading.fg(self.style.colour.then_some(colour)))?;
        details.into_iter().try_for_each(|detail| {
            sanitize(&detail).lines().try_for_each(|line| writeln!(self.out, "    {line}"))
        })
    }

    fn snippet(&mut self, snippet: &Snippet) -> io::Result<()> {
        self.start(true)?;
        (self.style.frame)(snippet, self.sources, self.style.colour, self.out)
    }

    fn start(&mut self, is_snippet: bool) -> io::Result<()> {
        let has_gap = std::mem::replace(&mut self.wants_gap, is_snippet) || is_snippet;
        if std::mem::replace(&mut self.has_printed, true) && has_gap {
            writeln!(self.out)
        } else {
            Ok(())
        }
    }
}
