//! Suites in CSV: a row for each test, or a row for each step.

use std::io::Read;

use rustc_hash::FxHashSet;

use super::collector::Collector;
use super::lines::is_comment;
use crate::FormatError;
use crate::cells::{self, DELIMITERS, Header};

pub fn read_rows(
    source: impl Read,
    sample: &[u8],
    tests: &mut Collector,
) -> Result<(), FormatError> {
    // The right separator makes the most cells that are inputs, or whose parentheses match.
    let fits = |cell: &&str| match tests.has_subject() {
        true => tests.knows(cells::restore(cell.trim())),
        false => is_balanced(cell),
    };
    let delimiter = cells::guess_delimiter(sample, &DELIMITERS, |rows| {
        rows.iter().flatten().filter(fits).count()
    });
    let declared = cells::declared_delimiter(sample);
    cells::for_each_row(source, delimiter, declared.iter().len(), |record, bytes| {
        if !is_comment(&record[0], tests) {
            record.iter().try_for_each(|cell| tests.push_cell(cell, bytes.clone()))?;
        }
        tests.end_test(false)
    })
}

pub fn is_balanced(cell: &str) -> bool {
    cell.matches('(').count() == cell.matches(')').count()
}

/// A test's steps are consecutive rows with its name, or with none after the first. In a log,
/// the rows of sessions may alternate.
pub fn read_steps(
    source: impl Read,
    header: &Header<3>,
    tests: &mut Collector,
) -> Result<(), FormatError> {
    let mut current = String::new();
    let mut finished = Finished::default();
    header.for_each_row(source, |row, _, bytes| {
        let [name, input, output] = row.map(cells::restore);
        let name = name.trim();
        if let Some(log) = tests.log.as_mut().filter(|_| !name.is_empty() && name != current) {
            log.enter(name);
            name.clone_into(&mut current);
        } else if !name.is_empty() && name != current {
            if !finished.insert(name) {
                let error = FormatError::at(
                    bytes,
                    format!("test `{name}` goes on here, after the rows of another test"),
                );
                return Err(error.help("keep the rows of each test together, in order"));
            }
            tests.end_test(false)?;
            name.clone_into(&mut current);
        }
        if input.trim().is_empty() && !tests.knows(input) {
            let is_blank = name.is_empty() && output.trim().is_empty();
            return if is_blank {
                Ok(())
            } else {
                Err(FormatError::at(bytes, "this step has no input"))
            };
        }
        if current.is_empty() {
            return Err(
                FormatError::at(bytes, "this step belongs to no test").help("name its test")
            );
        }
        tests.push(if tests.knows(input) { input } else { input.trim() }, bytes.clone())?;
        if output.is_empty() { Ok(()) } else { tests.expect(output, bytes) }
    })?;
    tests.end_test(false)
}

/// The names seen. Tests numbered 1, 2, 3 and so on take no room.
#[derive(Default)]
struct Finished {
    counted: u64,
    others: FxHashSet<Box<str>>,
}

impl Finished {
    fn insert(&mut self, name: &str) -> bool {
        match name.parse::<u64>().ok().filter(|_| !name.starts_with(['0', '+'])) {
            Some(number) if number <= self.counted => false,
            Some(number) if number == self.counted + 1 && self.others.is_empty() => {
                self.counted = number;
                true
            }
            _ => self.others.insert(name.into()),
        }
    }
}
