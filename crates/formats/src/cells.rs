//! Cells of CSV and TSV files.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use csv::StringRecord;

use crate::FormatError;

/// The separators that spreadsheets save with, from the likeliest to be part of a name.
pub const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// Whether a spreadsheet could run the text as a formula. It looks past a leading quote. Negative
/// whole numbers are safe, and programs that read the file need them as they are.
fn is_risky(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    let is_number = || bare.parse::<i32>().is_ok_and(|number| number.to_string() == bare);
    bare.starts_with(['=', '+', '-', '@', '"', '\t', '\r']) && !is_number()
}

/// Readers trim their cells, and take a file with a zero byte for no text.
pub fn can_hold(name: &str) -> bool {
    !name.is_empty() && name.trim() == name && !name.contains('\0')
}

/// Guards against CSV injection: puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn defuse(text: &str) -> Cow<'_, str> {
    if is_risky(text) { format!("'{text}").into() } else { text.into() }
}

/// Like [`defuse`], for a file that programs read: text such as `+` or `-v` can call nothing, and stays.
pub fn defuse_calls(text: &str) -> Cow<'_, str> {
    let bare = text.trim_start_matches('"');
    let may_call = bare.starts_with('=') || bare.contains(['(', '|']);
    if may_call || text.starts_with('\'') { defuse(text) } else { text.into() }
}

/// Undoes [`defuse`].
#[inline]
pub fn restore(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_risky(rest)).unwrap_or(cell)
}

/// The ways to read a cell as two names with a slash between, since names may have their own.
pub fn halves(cell: &str) -> impl Iterator<Item = (&str, &str)> {
    const MOST_SLASHES: usize = 16;
    let slashes = cell.match_indices('/').take(MOST_SLASHES);
    slashes.map(|(at, _)| (cell[..at].trim_end(), cell[at + 1..].trim_start()))
}

/// The separator that a first line such as `sep=;` declares, as spreadsheets have it.
pub fn declared_delimiter(sample: &[u8]) -> Option<u8> {
    match sample.strip_prefix(b"sep=")? {
        [delimiter, b'\r' | b'\n', ..] => Some(*delimiter),
        _ => None,
    }
}

/// The separator of a table that starts with `sample`: the declared one, or else the candidate whose
/// first rows get the highest `score`. Among equals, the last candidate wins.
pub fn guess_delimiter<Score: Ord>(
    sample: &[u8],
    candidates: &[u8],
    score: impl Fn(&[StringRecord]) -> Score,
) -> u8 {
    const ROWS: usize = 64;
    let occurs = |byte: &u8| memchr::memchr(*byte, sample).is_some();
    let rate = |&delimiter: &u8| {
        score(&Vec::from_iter(reader(sample, delimiter).into_records().take(ROWS).flatten()))
    };
    let best = || match Vec::from_iter(candidates.iter().copied().filter(occurs))[..] {
        [only] => Some(only),
        ref several => several.iter().copied().max_by_key(rate),
    };
    declared_delimiter(sample).or_else(best).unwrap_or(b',')
}

/// Whether a cell is this heading, which is in lower case, whatever the cell's case and punctuation.
pub fn says(cell: &str, heading: &str) -> bool {
    let letters = cell.chars().filter(|letter| letter.is_alphanumeric());
    letters.map(|letter| letter.to_ascii_lowercase()).eq(heading.chars())
}

pub fn reader<R: io::Read>(source: R, delimiter: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(source)
}

pub fn writer(out: &mut dyn Write, delimiter: u8) -> csv::Writer<&mut dyn Write> {
    csv::WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(out)
}

/// Writes a row of users' text.
pub fn write_row<'c>(
    writer: &mut csv::Writer<&mut dyn Write>,
    cells: impl IntoIterator<Item = &'c str>,
) -> io::Result<()> {
    let unwrap = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    cells.into_iter().try_for_each(|cell| writer.write_field(&*defuse(cell))).map_err(unwrap)?;
    writer.write_record(None::<&[u8]>).map_err(unwrap)
}

/// A column that a reader looks for.
pub struct Column {
    /// Its usual headings with spaces between them, the likeliest first.
    headings: &'static str,
    is_required: bool,
}

impl Column {
    pub const fn required(headings: &'static str) -> Column {
        Column { headings, is_required: true }
    }

    pub const fn optional(headings: &'static str) -> Column {
        Column { headings, is_required: false }
    }

    pub fn is_headed_by(&self, cell: &str) -> bool {
        self.headings.split(' ').any(|heading| says(cell, heading))
    }
}

/// The row that names the columns of a table.
pub struct Header<const N: usize> {
    /// The position of each wanted column.
    pub columns: [Option<usize>; N],
    /// The cell that heads each.
    pub headings: [String; N],
    wanted: &'static [Column; N],
    delimiter: u8,
    /// How many rows end with the header: titles may stand above it.
    rows: usize,
}

impl<const N: usize> Header<N> {
    const TITLE_ROWS: usize = 10;

    /// Looks for the columns, in any order, at the start of a file.
    pub fn find(sample: &[u8], wanted: &'static [Column; N]) -> Option<Self> {
        let found = DELIMITERS.into_iter().filter_map(|delimiter| {
            let records = reader(sample, delimiter).into_records().take(Self::TITLE_ROWS);
            (1..).zip(records).find_map(|(rows, record)| {
                let record = record.ok()?;
                let columns = Self::positions(&record, wanted)?;
                let headings = columns.map(|at| at.map_or("", |at| record[at].trim()).to_owned());
                Some(Header { columns, headings, wanted, delimiter, rows })
            })
        });
        // Under the wrong separator, a later row's names can look like a header.
        found.min_by_key(|header| header.rows)
    }

    fn positions(record: &StringRecord, wanted: &[Column; N]) -> Option<[Option<usize>; N]> {
        let mut columns = [None; N];
        for (number, column) in wanted.iter().enumerate() {
            columns[number] = column.headings.split(' ').find_map(|heading| {
                (0..record.len())
                    .find(|&at| says(&record[at], heading) && !columns.contains(&Some(at)))
            });
        }
        let is_found =
            |(at, column): (&Option<usize>, &Column)| at.is_some() || !column.is_required;
        columns.iter().zip(wanted).all(is_found).then_some(columns)
    }

    /// Calls `each` with the wanted cells, the width and the bytes of every row below. Further
    /// header rows, as joined files have them, are skipped.
    pub fn for_each_row(
        &self,
        source: impl io::Read,
        mut each: impl FnMut([&str; N], usize, Range<usize>) -> Result<(), FormatError>,
    ) -> Result<(), FormatError> {
        for_each_row(source, self.delimiter, self.rows, |record, bytes| {
            let cells = self.columns.map(|at| at.and_then(|at| record.get(at)).unwrap_or(""));
            let is_heading =
                |n: usize| self.columns[n].is_none() || self.wanted[n].is_headed_by(cells[n]);
            let may_head = !cells[0].bytes().any(|byte| byte.is_ascii_digit());
            if may_head && (0..N).all(is_heading) {
                Ok(())
            } else {
                each(cells, record.len(), bytes)
            }
        })
    }
}

/// Calls `each` with the cells and the bytes of every record after the first `skipped`.
pub fn for_each_row(
    source: impl io::Read,
    delimiter: u8,
    skipped: usize,
    mut each: impl FnMut(&StringRecord, Range<usize>) -> Result<(), FormatError>,
) -> Result<(), FormatError> {
    let mut reader = reader(source, delimiter);
    let mut record = StringRecord::new();
    for number in 0.. {
        let start = reader.position().byte() as usize;
        let outcome = reader.read_record(&mut record);
        let bytes = start..reader.position().byte() as usize;
        match outcome.map_err(csv::Error::into_kind) {
            Ok(false) => break,
            Ok(true) if number < skipped || record.iter().all(|cell| cell.is_empty()) => {}
            Ok(true) => each(&record, bytes)?,
            Err(csv::ErrorKind::Io(error)) => return Err(error.into()),
            Err(_) => return Err(FormatError::not_text(bytes)),
        }
    }
    Ok(())
}
