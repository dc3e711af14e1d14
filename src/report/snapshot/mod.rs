//! Snapshots: the verdicts and values of a spec, as a text to keep under version control.
//!
//! A snapshot has a block for each statement, sorted so that statements can move. It holds no
//! places, methods, witnesses or messages, all of which may change while the meaning stays.
//! `values` writes what a `show` gave, and `comparison` reports how a stored snapshot differs.

pub mod comparison;
mod values;

use tspec_core::wording::clip;

use super::entry::Entry;
use super::excerpt::sanitize;
use crate::eval::{Finding, Judgement, Report};
use crate::source::{Diagnostic, Severity};
use crate::syntax::{TokenClass, classify, format, parse_file};

/// What the first line of a snapshot starts with. The number of its format follows.
pub const MARK: &str = "# tspec snapshot";
pub const FORMAT: u32 = 2;
const INDENT: &str = "    ";

pub fn text(report: &Report) -> String {
    let is_kept = |diagnostic: &&Diagnostic| diagnostic.code.severity() != Severity::Note;
    let mut remarks: Vec<&Diagnostic> = report.diagnostics.iter().filter(is_kept).collect();
    let code = |diagnostic| Entry::Diagnostic(diagnostic).heading();
    let mut blocks = Vec::new();
    for finding in &report.findings {
        let mut lines = match &finding.value {
            Some(value) => values::lines(value),
            None => vec![Entry::Finding(finding).heading()],
        };
        let is_inside = |remark: &mut &Diagnostic| {
            let place = remark.place();
            place.file == finding.span.file && finding.span.bytes.contains(&place.bytes.start)
        };
        lines.extend(remarks.extract_if(.., is_inside).map(code));
        blocks.push(block(&heading(finding, report), &lines));
    }
    blocks.extend(remarks.into_iter().map(|remark| block(&code(remark), &[])));
    blocks.sort();
    format!("{MARK} {FORMAT}\n{}", blocks.concat())
}

/// Whether a snapshot in format 1 has the verdicts and values of the report. That format had values
/// as `show` prints them, and also diagnostics and witnesses in words, which are passed over.
pub fn matches_format_1(stored: &str, report: &Report) -> bool {
    let mut old = Vec::new();
    let mut lines = stored.lines().peekable();
    while let Some(heading) = lines.next() {
        let is_detail = |line: &&str| line.is_empty() || line.starts_with(INDENT);
        let details = std::iter::from_fn(|| lines.next_if(is_detail));
        let details: Vec<&str> =
            details.map(|line| line.get(INDENT.len()..).unwrap_or("")).collect();
        let details = details.join("\n");
        if heading.starts_with("assert") {
            old.push(block(heading, &Vec::from_iter(details.split(':').take(1).map(String::from))));
        } else if heading.starts_with("show") {
            old.push(block(heading, &[details]));
        }
    }
    let new = report.findings.iter().map(|finding| {
        let outcome = match &finding.judgement {
            Judgement::Show(Some(shown)) => shown.clone(),
            _ => Entry::Finding(finding).heading(),
        };
        block(&heading(finding, report), &[outcome])
    });
    let mut new: Vec<String> = new.collect();
    old.sort();
    new.sort();
    old == new
}

fn block(heading: &str, details: &[String]) -> String {
    let mut block = format!("\n{heading}\n");
    for line in details.iter().flat_map(|detail| detail.trim_end().lines()) {
        // Editors and hooks strip spaces at the ends of lines.
        block += format!("{INDENT}{line}").trim_end();
        block.push('\n');
    }
    sanitize(&block)
}

/// A statement on one line, the same however it is laid out and commented.
fn heading(finding: &Finding, report: &Report) -> String {
    let source = report.sources[&finding.span.file].1.get(finding.span.bytes.clone());
    let statement = source.unwrap_or(&finding.text);
    let tokens = classify(statement, &parse_file(statement)).into_iter();
    let code =
        tokens.filter(|token| token.1 != TokenClass::Comment).map(|token| &statement[token.0]);
    let bare = code.collect::<Vec<_>>().join(" ");
    clip(format(&bare).unwrap_or(bare).trim_end().trim_end_matches(';'), 200)
}
