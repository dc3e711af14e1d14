//! A run as one JSON document.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::value::RawValue;
use tspec_core::Symbol;

use super::RunReport;
use crate::report::excerpt::Sources;

#[derive(Serialize)]
struct Document<'r> {
    version: u32,
    passed: u64,
    failed: u64,
    /// It may have more digits than any integer type.
    not_run: Box<RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    failures: Vec<Failure<'r>>,
    established: Vec<Guarantee<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'r str>,
}

#[derive(Serialize)]
struct Failure<'r> {
    count: u64,
    trace: &'r [Symbol],
    expected: &'r [Symbol],
    actual: &'r str,
    flaky: bool,
    message: &'r str,
    file: &'r str,
    line: usize,
    column: usize,
    transcript: &'r [String],
    #[serde(skip_serializing_if = "str::is_empty")]
    stderr: &'r str,
}

#[derive(Serialize)]
struct Guarantee<'r> {
    conclusion: &'r str,
    conditions: &'r [String],
    claim: &'r str,
}

pub fn write(report: &RunReport, out: &mut dyn Write) -> io::Result<()> {
    let sources = Sources::new(&report.places);
    let failures = report.failures.iter().zip(&report.places.findings).map(|(failure, place)| {
        let (file, line, column) = sources.position(&place.span);
        Failure {
            count: failure.count,
            trace: &failure.trace,
            expected: &failure.expected,
            actual: &failure.actual,
            flaky: failure.is_flaky,
            message: &failure.message,
            file,
            line,
            column,
            transcript: &failure.transcript,
            stderr: &failure.log,
        }
    });
    let claims = report.guarantees.iter().flat_map(|guarantees| &guarantees.findings);
    let established = claims.map(|claim| Guarantee {
        conclusion: &claim.summary,
        conditions: &claim.notes,
        claim: &claim.text,
    });
    let document = Document {
        version: 1,
        passed: report.passed,
        failed: report.failed,
        not_run: RawValue::from_string(report.not_run.to_string())?,
        seed: report.seed,
        failures: failures.collect(),
        established: established.collect(),
        error: report.error.as_deref(),
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}
