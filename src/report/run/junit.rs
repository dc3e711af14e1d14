//! A run as JUnit XML: a case for each of the first tests, and one for the rest of each kind.

use std::io::{self, Write};

use num_bigint::BigUint;
use tspec_core::wording::counted;

use super::{RunReport, TestResult};
use crate::report::excerpt::Sources;
use crate::report::junit::{self, Case, Outcome, Trouble};
use crate::report::text::Style;

/// How many tests are named.
pub const NAMED_TESTS: usize = 10_000;

pub fn write(report: &RunReport, out: &mut dyn Write) -> io::Result<()> {
    let (sources, mut troubles) = (Sources::new(&report.places), Vec::new());
    for (cause, failure) in report.failures.iter().enumerate() {
        let mut details = Vec::new();
        report.write_failure(cause, &sources, &Style::PLAIN, &mut details)?;
        let (message, details) =
            (failure.message.clone(), String::from_utf8_lossy(&details).into());
        troubles.push(Trouble { kind: failure.heading(), message, details });
    }
    let case = |name, outcome| Case { suite: report.title.clone(), name, line: None, outcome };
    let outcome = |result| match result {
        TestResult::Passed => Outcome::Passed,
        TestResult::Failed(cause) => Outcome::Failed(troubles[cause].clone()),
        TestResult::NotRun => Outcome::Skipped,
    };
    let named = report.tests.iter().map(|(name, result)| case(name.clone(), outcome(*result)));
    let mut cases: Vec<Case> = named.collect();

    let failed = report.failures.iter().enumerate();
    let failed = failed.map(|(cause, failure)| (TestResult::Failed(cause), failure.count.into()));
    let others =
        [(TestResult::Passed, report.passed.into()), (TestResult::NotRun, report.not_run.clone())];
    for (result, total) in others.into_iter().chain(failed) {
        let named = BigUint::from(report.tests.iter().filter(|test| test.1 == result).count());
        if total > named {
            cases.push(case(counted(total - named, "more test"), outcome(result)));
        }
    }
    cases.extend(report.error.clone().map(|message| {
        case(
            "the run ends".into(),
            Outcome::Error(Trouble { kind: "error", message, details: String::new() }),
        )
    }));
    junit::write(cases, out)
}
