//! JUnit XML, which most CI systems can show.

use std::collections::HashMap;
use std::io::{self, Write};

use indexmap::IndexMap;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::entry::{Entry, entries};
use super::excerpt::Sources;
use super::markup::legal;
use super::text::{self, Style};
use crate::eval::{Report, Standing};

/// One test, of any command.
pub struct Case {
    /// The name of its group, such as its file.
    pub suite: String,
    pub name: String,
    pub line: Option<usize>,
    pub outcome: Outcome,
}

pub enum Outcome {
    Passed,
    /// The run ended before it.
    Skipped,
    Failed(Trouble),
    /// It could not be run or decided.
    Error(Trouble),
}

#[derive(Clone)]
pub struct Trouble {
    /// A word for it, such as `refuted`.
    pub kind: &'static str,
    pub message: String,
    pub details: String,
}

pub fn write(cases: Vec<Case>, out: &mut dyn Write) -> io::Result<()> {
    let mut suites = IndexMap::new();
    let mut repeats = HashMap::new();
    for Case { suite, name, line, outcome } in cases {
        let (suite, name) = (as_xml(&suite), as_xml(&name));
        // CI systems merge the cases that share a name.
        let repeat = repeats.entry((suite.clone(), name.clone())).or_insert(0);
        *repeat += 1;
        let name = if *repeat > 1 { format!("{name} ({repeat})") } else { name };
        let mut case = TestCase::new(name, status(outcome));
        case.set_classname(&*suite);
        if let Some(line) = line {
            case.extra.insert("file".into(), suite.as_str().into());
            case.extra.insert("line".into(), line.to_string().into());
        }
        suites.entry(suite).or_insert_with_key(|name| TestSuite::new(name)).add_test_case(case);
    }
    // Jenkins fails a build whose report has no test case.
    if suites.is_empty() {
        let (suite, name) = ("tspec".into(), "nothing to test in this part".into());
        return write(vec![Case { suite, name, line: None, outcome: Outcome::Passed }], out);
    }
    let mut report = quick_junit::Report::new("tspec");
    report.add_test_suites(suites.into_values());
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

fn status(outcome: Outcome) -> TestCaseStatus {
    let (severity, Trouble { kind, message, details }) = match outcome {
        Outcome::Passed => return TestCaseStatus::success(),
        Outcome::Skipped => return TestCaseStatus::skipped(),
        Outcome::Failed(trouble) => (NonSuccessKind::Failure, trouble),
        Outcome::Error(trouble) => (NonSuccessKind::Error, trouble),
    };
    let mut status = TestCaseStatus::non_success(severity);
    status.set_type(kind).set_message(as_xml(&message)).set_description(as_xml(&details));
    status
}

/// The library drops tabs, and would write the two characters that XML forbids.
fn as_xml(text: &str) -> String {
    legal(text).replace('\t', " ")
}

/// A case for each assertion and error. What is unknown is an error, never a pass or a skip.
pub(super) fn cases(report: &Report) -> io::Result<Vec<Case>> {
    let sources = Sources::new(report);
    let (mut cases, mut frames) = (Vec::new(), 0..text::FRAMES);
    for entry in entries(report) {
        let mut trouble = |kind| -> io::Result<Trouble> {
            let mut framed = Vec::new();
            match frames.next() {
                Some(_) => text::write_entries([entry], &sources, &Style::PLAIN, &mut framed)?,
                None => framed = text::listed(entry, &sources).join("\n").into(),
            }
            Ok(Trouble {
                kind,
                message: entry.sentence(),
                details: String::from_utf8_lossy(&framed).into(),
            })
        };
        let (name, outcome) = match entry {
            Entry::Diagnostic(error) if error.is_error() => {
                (error.message.clone(), Outcome::Error(trouble(error.code.as_str())?))
            }
            Entry::Diagnostic(_) => continue,
            Entry::Finding(finding) => (
                finding.text.clone(),
                match finding.standing() {
                    None => continue,
                    Some(Standing::Proved) => Outcome::Passed,
                    Some(standing @ Standing::Refuted) => {
                        Outcome::Failed(trouble(standing.word())?)
                    }
                    Some(standing @ Standing::Unknown) => Outcome::Error(trouble(standing.word())?),
                },
            ),
        };
        let (file, line, _) = sources.position(entry.span());
        cases.push(Case { suite: file.into(), name, line: Some(line), outcome });
    }
    cases.extend(report.is_cut_short.then(|| Case {
        suite: "tspec".into(),
        name: "the check ends".into(),
        line: None,
        outcome: Outcome::Error(Trouble {
            kind: Standing::Unknown.word(),
            message: text::summary(report),
            details: String::new(),
        }),
    }));
    Ok(cases)
}
