//! SARIF 2.1.0, for code scanning. It lists what needs attention, so nothing that is proved.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::entry::{Entry, entries};
use super::excerpt::{Sources, sanitize};
use crate::eval::{Report, Standing};
use crate::source::{FileId, Label, Span, path_in_repository};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let sources = Sources::new(report);
    let artifacts = report.sources.iter().map(|(&id, (name, _))| (id, artifact(name))).collect();
    let location = |span| location(&sources, &artifacts, span);
    let (mut rules, mut results) = (IndexMap::new(), Vec::new());
    for entry in entries(report) {
        let Some(rule) = Rule::of(entry) else { continue };
        let paragraphs: Vec<String> =
            [entry.sentence()].into_iter().chain(entry.remarks()).collect();
        let related = entry.labels()[1..].iter().enumerate().map(|(id, Label { place, message })| {
            json!({ "id": id, "physicalLocation": location(place), "message": text(message) })
        });
        results.push(json!({
            "ruleId": rule.id,
            "ruleIndex": rules.get_index_of(rule.id).unwrap_or(rules.len()),
            "level": rule.level,
            "message": text(&paragraphs.join("\n")),
            "locations": [{ "physicalLocation": location(&entry.labels()[0].place) }],
            "relatedLocations": related.collect::<Vec<_>>(),
        }));
        rules.entry(rule.id).or_insert_with(|| {
            json!({
                "id": rule.id,
                "shortDescription": { "text": rule.title },
                "fullDescription": text(&rule.description),
                "help": text(&format!("{}\n\n{}", rule.description, rule.advice)),
                "defaultConfiguration": { "level": rule.level },
            })
        });
    }
    let rules: Vec<Value> = rules.into_values().collect();
    let mut log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "tspec", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": !report.is_cut_short }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    // Code scanning takes an upload to replace the last one of its category.
    if let Some(part) = &report.part {
        log["runs"][0]["automationDetails"] = json!({ "id": format!("tspec/{part}/") });
    }
    serde_json::to_writer(&mut *out, &log)?;
    writeln!(out)
}

struct Rule {
    id: &'static str,
    title: &'static str,
    level: Value,
    description: String,
    advice: String,
}

impl Rule {
    fn of(entry: Entry) -> Option<Rule> {
        Some(match entry {
            Entry::Diagnostic(diagnostic) => {
                let (code, id) = (diagnostic.code, diagnostic.code.as_str());
                Rule {
                    id,
                    title: code.title(),
                    level: json!(code.severity()),
                    description: code.description(),
                    advice: format!("`tspec explain {id}` shows an example."),
                }
            }
            Entry::Finding(finding) => match finding.standing()? {
                Standing::Proved => return None,
                standing @ Standing::Refuted => Rule {
                    id: standing.word(),
                    title: "the assertion is false",
                    level: json!("error"),
                    description: "A counterexample or an argument refutes the assertion.".into(),
                    advice: "If a faulty machine passes the suite, add the test that exposes it, \
                             or extend the suite with `complete_suite`."
                        .into(),
                },
                standing @ Standing::Unknown => Rule {
                    id: standing.word(),
                    title: "this was not decided",
                    level: json!("warning"),
                    description: "The statement was neither proved nor refuted.".into(),
                    advice: "Raise `--budget` or `--timeout`, or narrow the claim.".into(),
                },
            },
        })
    }
}

/// In a message, `{0}` would be a placeholder and `[a](b)` a link.
fn text(message: &str) -> Value {
    let plain = sanitize(if message.is_empty() { "here" } else { message });
    json!({ "text": plain.replace('{', "{{").replace('}', "}}").replace("](", "] (") })
}

fn location(sources: &Sources, artifacts: &BTreeMap<FileId, Value>, span: &Span) -> Value {
    let (_, line, column) = sources.position(span);
    let end = Span { file: span.file, bytes: span.bytes.end..span.bytes.end };
    let (_, end_line, end_column) = sources.position(&end);
    let (end_line, end_column) = (end_line, end_column).max((line, column));
    json!({
        "artifactLocation": artifacts[&span.file],
        "region": { "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column },
    })
}

/// Code scanning looks for a file from the repository's root, wherever the command ran.
fn artifact(name: &str) -> Value {
    match path_in_repository(Path::new(name)) {
        Some(path) => json!({ "uri": uri(&path.to_string_lossy()), "uriBaseId": "%SRCROOT%" }),
        None => json!({ "uri": uri(name) }),
    }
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
