//! A check as one JSON document.

use std::io::{self, Write};

use serde::Serialize;
use tspec_core::Symbol;
use tspec_formats::json::Json;

use super::excerpt::Sources;
use crate::eval::{Finding, Judgement, Report, Standing};
use crate::source::{Label, Severity, Span};

#[derive(Serialize)]
struct Document<'r> {
    version: u32,
    results: Vec<Entry<'r>>,
    diagnostics: Vec<Problem<'r>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stopped: bool,
}

#[derive(Serialize)]
struct Position<'r> {
    file: &'r str,
    line: usize,
    column: usize,
}

#[derive(Serialize)]
struct Entry<'r> {
    #[serde(flatten)]
    position: Position<'r>,
    kind: &'static str,
    text: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<Standing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Witness<'r>>,
    #[serde(flatten)]
    details: Details<'r>,
}

#[derive(Serialize)]
struct Witness<'r> {
    #[serde(skip_serializing_if = "Option::is_none")]
    machine: Option<Json<'r>>,
    trace: &'r [Symbol],
}

#[derive(Serialize)]
struct Problem<'r> {
    #[serde(flatten)]
    position: Position<'r>,
    severity: Severity,
    code: &'static str,
    #[serde(flatten)]
    details: Details<'r>,
}

#[derive(Serialize)]
struct Details<'r> {
    #[serde(skip_serializing_if = "str::is_empty")]
    message: &'r str,
    /// Those besides the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<Pointer<'r>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'r [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'r str>,
}

#[derive(Serialize)]
struct Pointer<'r> {
    #[serde(flatten)]
    position: Position<'r>,
    message: &'r str,
}

pub fn write<'r>(report: &'r Report, out: &mut dyn Write) -> io::Result<()> {
    let sources = Sources::new(report);
    let position = |span: &Span| {
        let (file, line, column) = sources.position(span);
        Position { file, line, column }
    };
    let details =
        |message: &'r str, labels: &'r [Label], notes: &'r [String], help: &'r Option<String>| {
            let labels = labels[1..]
                .iter()
                .map(|label| Pointer { position: position(&label.place), message: &label.message })
                .collect();
            Details { message, labels, notes, help: help.as_deref() }
        };
    let entry = |finding: &'r Finding| {
        let (kind, method, value, witness) = match &finding.judgement {
            Judgement::Assert { method, witness, .. } => {
                ("assert", Some(&**method), None, witness.as_ref())
            }
            Judgement::Show(value) => ("show", None, value.as_deref(), None),
        };
        let witness = witness.map(|witness| Witness {
            machine: witness.machine.as_ref().map(Json),
            trace: &witness.trace,
        });
        let details = details(&finding.summary, &finding.labels, &finding.notes, &finding.help);
        Entry {
            position: position(&finding.span),
            kind,
            text: &finding.text,
            verdict: finding.standing(),
            method,
            value,
            witness,
            details,
        }
    };
    let problems = report.diagnostics.iter().map(|diagnostic| Problem {
        position: position(diagnostic.place()),
        severity: diagnostic.code.severity(),
        code: diagnostic.code.as_str(),
        details: details(&diagnostic.message, &diagnostic.labels, &[], &diagnostic.help),
    });
    let document = Document {
        version: 1,
        results: report.findings.iter().map(entry).collect(),
        diagnostics: problems.collect(),
        stopped: report.is_cut_short,
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}
