//! Findings and diagnostics as one list, which is how most formats show them.

use crate::eval::{Finding, Judgement, Report, Standing};
use crate::source::{Diagnostic, Label, Severity, Span};

#[derive(Clone, Copy)]
pub enum Entry<'r> {
    Finding(&'r Finding),
    Diagnostic(&'r Diagnostic),
}

/// In the order of the files, and of the text in each.
pub fn entries(report: &Report) -> impl Iterator<Item = Entry<'_>> {
    let mut findings = report.findings.iter().map(Entry::Finding).peekable();
    let mut diagnostics = report.diagnostics.iter().map(Entry::Diagnostic).peekable();
    // Files are numbered in the order in which they were named.
    let order = |entry: &Entry| (entry.span().file, entry.span().bytes.start);
    std::iter::from_fn(move || {
        let next_finding = findings.peek().map(order);
        diagnostics
            .next_if(|diagnostic| next_finding.is_none_or(|next| order(diagnostic) < next))
            .or_else(|| findings.next())
    })
}

impl<'r> Entry<'r> {
    pub fn span(self) -> &'r Span {
        match self {
            Entry::Finding(finding) => &finding.span,
            Entry::Diagnostic(diagnostic) => diagnostic.place(),
        }
    }

    /// `refuted`, `show` or `error[E0204]`.
    pub fn heading(self) -> String {
        match self {
            Entry::Finding(finding) => finding.standing().map_or("show", Standing::word).into(),
            Entry::Diagnostic(Diagnostic { code, .. }) => {
                let word = match code.severity() {
                    Severity::Error => "error",
                    Severity::Warning => "warning",
                    Severity::Note => "note",
                };
                format!("{word}[{}]", code.as_str())
            }
        }
    }

    /// What follows the heading.
    pub fn message(self) -> &'r str {
        match self {
            Entry::Finding(Finding { judgement: Judgement::Assert { statement, .. }, .. }) => {
                statement
            }
            Entry::Finding(finding) => &finding.text,
            Entry::Diagnostic(diagnostic) => &diagnostic.message,
        }
    }

    /// The message with its reason or value, for where no source is shown.
    pub fn sentence(self) -> String {
        match (self, &self.labels()[0].message) {
            (Entry::Finding(Finding { judgement: Judgement::Show(Some(value)), .. }), _) => {
                format!("{} = {value}", self.message())
            }
            (Entry::Diagnostic(error), label) if !adds_to(&error.message, label) => {
                error.message.clone()
            }
            (_, reason) if self.message().ends_with(reason) => self.message().into(),
            (_, reason) => format!("{}: {reason}", self.message()),
        }
    }

    pub fn labels(self) -> &'r [Label] {
        match self {
            Entry::Finding(finding) => &finding.labels,
            Entry::Diagnostic(diagnostic) => &diagnostic.labels,
        }
    }

    /// The notes, and then the help.
    pub fn remarks(self) -> impl Iterator<Item = String> {
        let (notes, help) = match self {
            Entry::Finding(finding) => (&*finding.notes, &finding.help),
            Entry::Diagnostic(diagnostic) => (&[][..], &diagnostic.help),
        };
        notes.iter().cloned().chain(help.iter().map(|help| format!("help: {help}")))
    }
}

/// Whether a label says anything without its arrow: many only point, or repeat their message.
fn adds_to(message: &str, label: &str) -> bool {
    !message.contains(label) && !label.ends_with("here") && !label.ends_with("this")
}
