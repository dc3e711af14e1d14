//! The JSON report of Stryker and of other tools that follow its schema.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Fate, KillMatrix, Report, add_unique};
use crate::FormatError;

const REMEDY: &str = "run Stryker with `disableBail` (`--disable-bail` in Stryker.NET)";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document<'t> {
    #[serde(borrow)]
    files: BTreeMap<String, SourceFile<'t>>,
    #[serde(borrow)]
    test_files: Option<BTreeMap<String, TestFile<'t>>>,
    config: Option<Config>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    disable_bail: Option<bool>,
}

#[derive(Deserialize)]
struct SourceFile<'t> {
    #[serde(borrow)]
    mutants: Vec<Mutant<'t>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mutant<'t> {
    #[serde(default)]
    mutator_name: String,
    location: Option<Location>,
    status: String,
    #[serde(borrow)]
    killed_by: Option<Vec<&'t RawValue>>,
    covered_by: Option<Vec<serde::de::IgnoredAny>>,
    tests_completed: Option<usize>,
}

#[derive(Deserialize)]
struct Location {
    start: Position,
}

#[derive(Deserialize)]
struct Position {
    line: f64,
    column: f64,
}

#[derive(Deserialize)]
struct TestFile<'t> {
    #[serde(borrow)]
    tests: Vec<Test<'t>>,
}

#[derive(Deserialize)]
struct Test<'t> {
    #[serde(borrow)]
    id: &'t RawValue,
    name: String,
}

pub fn read(text: &str) -> Result<KillMatrix, FormatError> {
    let document: Document = serde_json::from_str(text).map_err(|error| {
        super::json_error(text, &error)
            .help("a kill matrix in JSON must be a Stryker mutation report")
    })?;
    let mut report = Report::default();
    let mut positions = FxHashMap::default();
    for (path, file) in document.test_files.iter().flatten() {
        for test in &file.tests {
            positions.entry(id(test.id)).or_insert_with(|| {
                match report.tests.contains(&test.name) {
                    true => add_unique(&mut report.tests, &format!("{} ({path})", test.name)),
                    false => report.tests.intern(&test.name),
                }
            });
        }
    }
    let (mut has_several_killers, mut stopped_early) = (false, false);
    for (path, file) in &document.files {
        for mutant in &file.mutants {
            let position = |test| {
                *positions
                    .entry(id(test))
                    .or_insert_with_key(|id| add_unique(&mut report.tests, id))
            };
            let killers: Vec<u32> =
                mutant.killed_by.iter().flatten().copied().map(position).collect();
            let fate = Fate::of(&mutant.status);
            has_several_killers |= killers.len() > 1;
            if let (Fate::KilledAnonymously, Some(covering), Some(completed)) =
                (fate, &mutant.covered_by, mutant.tests_completed)
            {
                stopped_early |= completed < covering.len();
            }
            let name = || match &mutant.location {
                Some(Location { start }) => {
                    format!("{} at {path}:{}:{}", mutant.mutator_name, start.line, start.column)
                }
                None => format!("{} in {path}", mutant.mutator_name),
            };
            report.add(name, &killers, fate);
        }
    }
    if report.tests.is_empty()
        || report.kills.is_empty() && report.left_out[Fate::KilledAnonymously as usize] > 0
    {
        return Err(FormatError::new("the report does not say which tests kill its mutants")
            .help(format!("use a test runner that reports `killedBy`, and {REMEDY}")));
    }
    let bails = document.config.and_then(|config| config.disable_bail).map(|disabled| !disabled);
    if !report.kills.is_empty()
        && report.tests.len() > 1
        && bails.unwrap_or(stopped_early || !has_several_killers)
    {
        report.note_first_killers(REMEDY);
    }
    report.finish()
}

/// An id is a string, or in old reports a number.
fn id(json: &RawValue) -> Cow<'_, str> {
    let plain = serde_json::from_str::<&str>(json.get()).map(Cow::from);
    plain
        .or_else(|_| serde_json::from_str::<String>(json.get()).map(Cow::from))
        .unwrap_or(json.get().into())
}
