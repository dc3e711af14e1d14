//! The report for people: each file's results in order, and then the totals.

use std::io::{self, Write};

use ariadne::{Color, Fmt};
use tspec_core::wording::counted;

use super::entry::{Entry, entries};
use super::excerpt::{Sources, sanitize};
use super::snippet::{self, Snippet};
use crate::eval::{Finding, Judgement, Report, Standing};
use crate::source::Severity;

/// The frame libraries go through a file up to the label each time, and nobody reads this many.
pub const FRAMES: usize = 300;

pub struct Style {
    pub(super) frame: fn(&Snippet, &Sources, bool, &mut dyn Write) -> io::Result<()>,
    pub(super) colour: bool,
}

impl Style {
    pub const PLAIN: Style = Style { frame: snippet::plain, colour: false };

    pub fn pretty(colour: bool) -> Style {
        Style { frame: snippet::pretty, colour }
    }
}

pub fn write(report: &Report, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    write_entries(entries(report), &Sources::new(report), style, out)
}

pub fn write_entries<'r>(
    entries: impl IntoIterator<Item = Entry<'r>>,
    sources: &Sources,
    style: &Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut printer =
        Printer { sources, style, out, wants_gap: false, has_printed: false, frames: 0 };
    entries.into_iter().try_for_each(|entry| printer.entry(entry))
}

/// "3 proved, 1 refuted".
pub fn summary(report: &Report) -> String {
    let standings = [Standing::Proved, Standing::Refuted, Standing::Unknown].map(|standing| {
        (
            report.findings.iter().filter(|finding| finding.standing() == Some(standing)).count(),
            standing.word(),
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

/// All that a frame would say, with positions in place of the source.
pub fn listed(entry: Entry, sources: &Sources) -> Vec<String> {
    let located = entry.labels().iter().map(|label| {
        let (file, line, column) = sources.position(&label.place);
        format!(
            "{file}:{line}:{column}: {}",
            if label.message.is_empty() { "here" } else { &label.message }
        )
    });
    located.chain(entry.remarks()).collect()
}

struct Printer<'p> {
    sources: &'p Sources<'p>,
    style: &'p Style,
    out: &'p mut dyn Write,
    /// A snippet has a blank line on either side.
    wants_gap: bool,
    has_printed: bool,
    frames: usize,
}

impl Printer<'_> {
    fn entry(&mut self, entry: Entry) -> io::Result<()> {
        let colour = match entry {
            Entry::Finding(finding) => match finding.standing() {
                None => Color::Blue,
                Some(Standing::Proved) => Color::Green,
                Some(Standing::Refuted) => Color::Red,
                Some(Standing::Unknown) => Color::Yellow,
            },
            Entry::Diagnostic(diagnostic) => match diagnostic.code.severity() {
                Severity::Error => Color::Red,
                Severity::Warning => Color::Yellow,
                Severity::Note => Color::Blue,
            },
        };
        let heading = entry.heading();
        let Some((message, details)) = self.unframed(entry) else {
            self.start(true)?;
            self.frames += 1;
            let (message, labels, remarks) =
                (entry.message(), entry.labels(), entry.remarks().collect());
            let snippet = Snippet { heading, colour, message, labels, remarks };
            return (self.style.frame)(&snippet, self.sources, self.style.colour, self.out);
        };
        self.start(false)?;
        let heading = heading.fg(self.style.colour.then_some(colour));
        writeln!(self.out, "{heading}: {}", sanitize(&message))?;
        details.iter().try_for_each(|detail| {
            sanitize(detail).lines().try_for_each(|line| writeln!(self.out, "    {line}"))
        })
    }

    /// The message and details of what needs no source, or has none.
    fn unframed(&self, entry: Entry) -> Option<(String, Vec<String>)> {
        let listed = || {
            (self.frames >= FRAMES).then(|| (entry.message().into(), listed(entry, self.sources)))
        };
        let Entry::Finding(Finding { text, judgement, summary, notes, .. }) = entry else {
            let is_empty = self.sources.file(entry.span().file).is_empty();
            return is_empty
                .then(|| (entry.message().into(), entry.remarks().collect()))
                .or_else(listed);
        };
        let (first, notes) = match judgement {
            Judgement::Show(Some(value)) => (value.clone(), &**notes),
            // A witness's story is for a refutation; where one was expected, its summary will do.
            Judgement::Assert { standing: Standing::Proved, method, witness, .. } => {
                (format!("by {method}: {summary}"), if witness.is_none() { &**notes } else { &[] })
            }
            _ => return listed(),
        };
        let (file, line, _) = self.sources.position(entry.span());
        Some((format!("{text}  ({file}:{line})"), [&[first], notes].concat()))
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
