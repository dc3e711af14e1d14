//! SARIF 2.1.0, for code scanning. It lists what needs attention, so nothing that is proved.

use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::entry::{Entry, entries};
use super::excerpt::{Sources, sanitize};
use crate::eval::{Report, Standing};
use crate::source::{Label, Span};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let sources = Sources::new(report);
    let (mut rules, mut results) = (IndexMap::new(), Vec::new());
    for entry in entries(report) {
        let Some(rule) = Rule::of(entry) else { continue };
        let paragraphs: Vec<String> =
            [entry.sentence()].into_iter().chain(entry.remarks()).collect();
        let related = entry.labels()[1..].iter().enumerate().map(|(id, Label { place, message })| {
            json!({ "id": id, "physicalLocation": location(&sources, place), "message": text(message) })
        });
        results.push(json!({
            "ruleId": rule.id,
            "ruleIndex": rules.get_index_of(rule.id).unwrap_or(rules.len()),
            "level": rule.level,
            "message": text(&paragraphs.join("\n")),
            "locations": [{ "physicalLocation": location(&sources, &entry.labels()[0].place) }],
            "relatedLocations": related.collect::<Vec<_>>(),
        }));
        rules.entry(rule.id).or_insert_with(|| {
            json!({
                "id": rule.id,
                "shortDescription": { "text": rule.title },
                "defaultConfiguration": { "level": rule.level },
            })
        });
    }
    let rules: Vec<Value> = rules.into_values().collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "tspec", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": !report.is_cut_short }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    serde_json::to_writer(&mut *out, &log)?;
    writeln!(out)
}

struct Rule {
    id: &'static str,
    title: &'static str,
    level: Value,
}

impl Rule {
    fn of(entry: Entry) -> Option<Rule> {
        let (id, title, level) = match entry {
            Entry::Diagnostic(diagnostic) => {
                let code = diagnostic.code;
                (code.as_str(), code.title(), json!(code.severity()))
            }
            Entry::Finding(finding) => match finding.standing()? {
                Standing::Proved => return None,
                standing @ Standing::Refuted => {
                    (standing.word(), "the assertion is false", json!("error"))
                }
                standing @ Standing::Unknown => {
                    (standing.word(), "this was not decided", json!("warning"))
                }
            },
        };
        Some(Rule { id, title, level })
    }
}

/// In a message, `{0}` would be a placeholder and `[a](b)` a link.
fn text(message: &str) -> Value {
    let plain = sanitize(if message.is_empty() { "here" } else { message });
    json!({ "text": plain.replace('{', "{{").replace('}', "}}").replace("](", "] (") })
}

fn location(sources: &Sources, span: &Span) -> Value {
    let (file, line, column) = sources.position(span);
    let end = Span { file: span.file, bytes: span.bytes.end..span.bytes.end };
    let (_, end_line, end_column) = sources.position(&end);
    let (end_line, end_column) = (end_line, end_column).max((line, column));
    json!({
        "artifactLocation": { "uri": uri(file) },
        "region": { "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column },
    })
}

fn uri(path: &str) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let slashed = path.replace(std::path::MAIN_SEPARATOR, "/");
    if Path::new(path).is_absolute() {
        format!("file:///{}", utf8_percent_encode(slashed.trim_start_matches('/'), RESERVED))
    } else {
        utf8_percent_encode(&slashed, RESERVED).to_string()
    }
}
