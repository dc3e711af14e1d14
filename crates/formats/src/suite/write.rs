//! Writers of suites. Each streams the words from their graph.

use std::io::{self, Write};

use tspec_core::machine::{Machine, Mealy};
use tspec_core::words::WordSet;

use super::STEP_COLUMNS;
use super::tables::is_balanced;
use crate::cells::{self, Column};
use crate::diagnostics::cannot_hold;

/// One test a line, with tabs between the inputs.
pub fn write_lines(tests: &WordSet, out: &mut dyn Write) -> io::Result<()> {
    let can_start_row = row_starter(tests);
    refuse_unless(tests, |input| can_start_row(input) && !input.contains(['\t', '\n', '\r']))?;
    let spellings: Vec<String> =
        tests.alphabet.iter().map(|input| cells::defuse_calls(input).into()).collect();
    write_joined(tests, &spellings, ["", "\t", "\n", "\n"], out)
}

/// A JSON array of arrays, or a tspec set of sequences: `brackets` go around the whole.
pub fn write_arrays(
    tests: &WordSet,
    spell: impl Fn(&str) -> String,
    brackets: [&str; 2],
    out: &mut dyn Write,
) -> io::Result<()> {
    let spellings: Vec<String> = tests.alphabet.iter().map(|input| spell(input)).collect();
    writeln!(out, "{}", brackets[0])?;
    write_joined(tests, &spellings, ["  [", ", ", "],\n", "]\n"], out)?;
    writeln!(out, "{}", brackets[1])
}

/// Consecutive words share a prefix, and so does their text.
fn write_joined(
    tests: &WordSet,
    spellings: &[String],
    [open, between, close, close_last]: [&str; 4],
    out: &mut dyn Write,
) -> io::Result<()> {
    const CHUNK: usize = 128 << 10;
    let (mut line, mut ends) = (open.as_bytes().to_vec(), vec![open.len()]);
    let mut chunk = Vec::with_capacity(2 * CHUNK);
    let (mut walk, mut is_first) = (tests.words.walk(), true);
    while walk.advance().is_some() {
        let (kept, new) = walk.split();
        ends.truncate(kept.len() + 1);
        line.truncate(ends[kept.len()]);
        for &input in new {
            if ends.len() > 1 {
                line.extend_from_slice(between.as_bytes());
            }
            line.extend_from_slice(spellings[input].as_bytes());
            ends.push(line.len());
        }
        if !std::mem::take(&mut is_first) {
            chunk.extend_from_slice(close.as_bytes());
        }
        chunk.extend_from_slice(&line);
        if chunk.len() >= CHUNK {
            out.write_all(&chunk)?;
            chunk.clear();
        }
    }
    if !is_first {
        chunk.extend_from_slice(close_last.as_bytes());
    }
    out.write_all(&chunk)
}

/// CSV with a row for each test.
pub fn write_rows(tests: &WordSet, out: &mut dyn Write) -> io::Result<()> {
    refuse_unless(tests, row_starter(tests))?;
    let hides_the_separator = |input: &str| {
        input.contains([';', '\t', '"', '\n', '\r'])
            || input.starts_with("sep=")
            || !is_balanced(input)
    };
    if tests.alphabet.iter().any(|input| hides_the_separator(input)) {
        writeln!(out, "sep=,")?;
    }
    let mut writer = cells::writer(out, b',');
    let mut walk = tests.words.walk();
    while let Some(word) = walk.advance() {
        cells::write_row(&mut writer, word.iter().map(|&input| &*tests.alphabet[input]))?;
    }
    writer.flush()
}

/// CSV with a row for each step, and the output that `machine`, as `table`, gives.
pub fn write_steps(
    tests: &WordSet,
    machine: &Machine,
    table: &Mealy,
    out: &mut dyn Write,
) -> io::Result<()> {
    refuse_unless(tests, cells::can_hold)?;
    if let Some(output) = machine.outputs().iter().find(|output| output.contains('\0')) {
        return Err(cannot_hold(output, "json"));
    }
    let mut writer = cells::writer(out, b',');
    cells::write_row(&mut writer, ["test", "input", "output"])?;
    let (mut walk, mut number) = (tests.words.walk(), 0u64);
    while let Some(word) = walk.advance() {
        number += 1;
        let name = number.to_string();
        for (&input, step) in word.iter().zip(table.run(table.initial, word)) {
            cells::write_row(
                &mut writer,
                [&name, &*tests.alphabet[input], &machine.outputs()[step.output]],
            )?;
        }
    }
    writer.flush()
}

/// Tells whether an input can start a row. It cannot if a reader would take it for a comment, a
/// byte-order mark or a header.
fn row_starter(tests: &WordSet) -> impl Fn(&str) -> bool {
    let says = |input: &str, column: &Column| {
        input.split([',', ';', '\t', '\n', '\r']).any(|cell| column.is_headed_by(cell))
    };
    let may_head =
        STEP_COLUMNS.iter().all(|column| tests.alphabet.iter().any(|input| says(input, column)));
    move |input| {
        let is_special = input.starts_with("# ")
            || input.starts_with('\u{feff}')
            || (may_head && says(input, &STEP_COLUMNS[0]));
        cells::can_hold(input) && !is_special
    }
}

/// Refuses a set that would not read back as it is.
fn refuse_unless(tests: &WordSet, can_hold: impl Fn(&str) -> bool) -> io::Result<()> {
    let used = tests.words.used_inputs(tests.alphabet.len());
    if tests.words.contains(&[]) {
        Err(io::Error::other(
            "only JSON can hold the empty test; use `--format json`, or take away `{ [] }`",
        ))
    } else if let Some((input, _)) =
        tests.alphabet.iter().zip(used).find(|(input, used)| *used && !can_hold(input))
    {
        Err(cannot_hold(input, "json"))
    } else {
        Ok(())
    }
}
