//! PIT's `mutations.xml`.

use std::borrow::Cow;
use std::error::Error;

use serde::Deserialize;

use super::{Fate, KillMatrix, Report};
use crate::FormatError;

const REMEDY: &str = "run PIT with `fullMutationMatrix` and XML output";

#[derive(Deserialize)]
struct Mutations<'t> {
    #[serde(borrow, default)]
    mutation: Vec<Mutation<'t>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Mutation<'t> {
    #[serde(rename = "@status")]
    status: String,
    mutated_class: String,
    mutated_method: String,
    line_number: String,
    mutator: String,
    /// Only a report of first killers has this.
    killing_test: Option<String>,
    #[serde(borrow)]
    killing_tests: Cow<'t, str>,
    #[serde(borrow)]
    succeeding_tests: Cow<'t, str>,
    #[serde(borrow)]
    covering_tests: Cow<'t, str>,
}

pub fn read(text: &str) -> Result<KillMatrix, FormatError> {
    let expected = "a kill matrix in XML must be PIT's mutations.xml";
    let mut parser = quick_xml::de::Deserializer::from_str(text);
    let document = Mutations::deserialize(&mut parser).map_err(|error| {
        let reader = parser.get_ref().get_ref();
        let at = if reader.error_position() > 0 {
            reader.error_position()
        } else {
            reader.buffer_position()
        };
        let at = text.floor_char_boundary(at as usize);
        let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        FormatError::at(at..at, Vec::from_iter(causes.map(ToString::to_string)).join(": "))
            .help(expected)
    })?;
    if document.mutation.is_empty() {
        return Err(FormatError::new("it has no `mutation` elements").help(expected));
    }
    let mut report = Report::default();
    for mutation in &document.mutation {
        let first = mutation.killing_test.as_deref().map(str::trim).filter(|test| !test.is_empty());
        let killers = first.into_iter().chain(tests(&mutation.killing_tests));
        let killers: Vec<u32> = killers.map(|test| report.tests.intern(test)).collect();
        for test in tests(&mutation.succeeding_tests).chain(tests(&mutation.covering_tests)) {
            report.tests.intern(test);
        }
        let name = || {
            let mutator = mutation.mutator.rsplit('.').next().unwrap_or_default();
            let [mutator, class, method, line] =
                [mutator, &mutation.mutated_class, &mutation.mutated_method, &mutation.line_number]
                    .map(str::trim);
            format!("{mutator} at {class}.{method}:{line}")
        };
        report.add(name, &killers, Fate::of(&mutation.status));
    }
    if report.tests.is_empty() {
        return Err(
            FormatError::new("the report does not say which tests kill its mutants").help(REMEDY)
        );
    }
    if document.mutation.iter().any(|mutation| mutation.killing_test.is_some()) {
        report.note_first_killers(REMEDY);
    }
    report.finish()
}

/// The ids in a list. A `|` inside brackets belongs to a test's parameters.
fn tests(list: &str) -> impl Iterator<Item = &str> {
    const MOST_UNCLOSED: usize = 64;
    let (mut rest, mut unclosed) = (list, 0);
    let ids = std::iter::from_fn(move || {
        let (mut depth, mut first_bar) = (0isize, None);
        let end = memchr::memchr3_iter(b'[', b']', b'|', rest.as_bytes()).find(|&at| {
            let byte = rest.as_bytes()[at];
            depth += isize::from(byte == b'[') - isize::from(byte == b']');
            first_bar = first_bar.or((byte == b'|').then_some(at));
            byte == b'|' && (depth <= 0 || unclosed >= MOST_UNCLOSED)
        });
        // A bracket that never closes protects nothing, and is not worth a search each time.
        unclosed += usize::from(end.is_none());
        let end = end.or(first_bar.filter(|_| depth > 0)).unwrap_or(rest.len());
        let id = (!rest.is_empty()).then(|| &rest[..end]);
        rest = rest.get(end + 1..).unwrap_or_default();
        id
    });
    ids.map(str::trim).filter(|id| !id.is_empty())
}
