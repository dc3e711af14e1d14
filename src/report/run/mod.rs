//! The results of a run against a program: as text here, and for programs in `json` and `junit`.
//! The page is in `report::html`.

pub mod json;
pub mod junit;

use std::io::{self, Write};

use ariadne::{Color, Fmt};
use num_bigint::BigUint;
use tspec_core::machine::Machine;
use tspec_core::{Input, State, Symbol};

use super::excerpt::{Sources, sanitize};
use super::snippet::Snippet;
use super::text::Style;
use crate::eval::Report;

#[derive(Default)]
pub struct RunReport {
    /// The spec and the suite.
    pub title: String,
    pub passed: u64,
    pub failed: u64,
    pub not_run: BigUint,
    /// The counts in a sentence.
    pub summary: String,
    /// That of the random tests.
    pub seed: Option<u64>,
    /// One for each cause.
    pub failures: Vec<FailureReport>,
    /// A finding for each of these, with a label where the expected answer is written.
    pub places: Report,
    pub specification: Option<Machine>,
    /// The first tests by name, for JUnit.
    pub tests: Vec<(String, TestResult)>,
    /// What a pass of the whole suite establishes, from [`Session::guarantees`](crate::eval::Session::guarantees).
    pub guarantees: Option<Report>,
    /// Why the run could not begin, or not end.
    pub error: Option<String>,
}

/// The failures with one cause, by their shortest example.
pub struct FailureReport {
    pub is_flaky: bool,
    pub count: u64,
    pub message: String,
    pub trace: Vec<Symbol>,
    /// What is allowed at the end of the trace, and what came.
    pub expected: Vec<Symbol>,
    pub actual: String,
    /// The specification's transitions that the last input takes.
    pub transitions: Vec<(State, Input)>,
    pub transcript: Vec<String>,
    /// The end of the program's standard error.
    pub log: String,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestResult {
    Passed,
    /// With the position of its cause.
    Failed(usize),
    NotRun,
}

impl FailureReport {
    pub fn heading(&self) -> &'static str {
        if self.is_flaky { "flaky" } else { "failed" }
    }
}

impl RunReport {
    pub fn has_passed(&self) -> bool {
        self.failed == 0 && self.error.is_none()
    }

    /// The failures and the summary.
    pub fn write_results(&self, style: &Style, out: &mut dyn Write) -> io::Result<()> {
        let sources = Sources::new(&self.places);
        for cause in 0..self.failures.len() {
            self.write_failure(cause, &sources, style, out)?;
            writeln!(out)?;
        }
        if self.has_passed() {
            write!(out, "{}: ", "passed".fg(style.colour.then_some(Color::Green)))?;
        }
        writeln!(out, "{}", self.summary)
    }

    fn write_failure(
        &self,
        cause: usize,
        sources: &Sources,
        style: &Style,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let failure = &self.failures[cause];
        let help = failure.help.iter().map(|help| format!("help: {help}"));
        let snippet = Snippet {
            heading: failure.heading().into(),
            colour: Color::Red,
            message: &failure.message,
            labels: &self.places.findings[cause].labels,
            remarks: failure.notes.iter().cloned().chain(help).collect(),
        };
        (style.frame)(&snippet, sources, style.colour, out)
    }

    pub fn write_guarantees(&self, style: &Style, out: &mut dyn Write) -> io::Result<()> {
        let Some(report) = &self.guarantees else { return Ok(()) };
        if report.findings.is_empty() && report.diagnostics.is_empty() {
            let text = "No proved assertion makes this suite complete, so nothing follows for other tests.";
            return writeln!(out, "{text}");
        }
        let sources = Sources::new(report);
        for finding in &report.findings {
            let (file, line, _) = sources.position(&finding.span);
            let conditions: String =
                finding.notes.iter().map(|one| format!("    - {one}\n")).collect();
            let (conclusion, claim) = (&finding.summary, &finding.text);
            let text = format!(
                "{conclusion}, provided that it\n{conditions}    since {claim}  ({file}:{line})"
            );
            let heading = "established".fg(style.colour.then_some(Color::Green));
            writeln!(out, "\n{heading}: {}", sanitize(&text))?;
        }
        for warning in &report.diagnostics {
            let (file, line, _) = sources.position(warning.place());
            let text =
                format!("Nothing follows from the claim at {file}:{line}: {}.", warning.message);
            writeln!(out, "\n{}", sanitize(&text))?;
        }
        Ok(())
    }
}
