//! Cells of CSV and TSV files.

use std::borrow::Cow;
use std::io::{self, Write};

/// The separators that spreadsheets save with.
pub const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// A quote counts since a spreadsheet takes it off, and then looks at the rest. Negative whole numbers
/// come back from a spreadsheet as they were, and programs that read the file need them as they are.
fn is_risky(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    let is_number = || bare.parse::<i32>().is_ok_and(|number| number.to_string() == bare);
    bare.starts_with(['=', '+', '-', '@', '"', '\t', '\r']) && !is_number()
}

/// Readers trim their cells, and take a file with a zero byte for no text.
pub fn can_hold(name: &str) -> bool {
    !name.is_empty() && name.trim() == name && !name.contains('\0')
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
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

/// A row that names the columns of a table.
pub struct Header<const N: usize> {
    pub delimiter: u8,
    /// The position of each wanted column.
    pub columns: [usize; N],
    /// How many records end with the header: title rows may stand above it.
    pub records: usize,
}

impl<const N: usize> Header<N> {
    const TITLE_ROWS: usize = 10;

    /// Looks for the columns, in any order and letter case, at the start of a file.
    pub fn find(sample: &[u8], names: [&str; N]) -> Option<Self> {
        let found = DELIMITERS.into_iter().filter_map(|delimiter| {
            let records = reader(sample, delimiter).into_byte_records().take(Self::TITLE_ROWS);
            (1..).zip(records.flatten()).find_map(|(records, record)| {
                let column = |name: &str| {
                    record
                        .iter()
                        .position(|cell| cell.trim_ascii().eq_ignore_ascii_case(name.as_bytes()))
                };
                let columns: Vec<usize> = names.into_iter().map(column).collect::<Option<_>>()?;
                Some(Header { delimiter, columns: columns.try_into().ok()?, records })
            })
        });
        // Under the wrong separator, a later row's names can look like a header.
        found.min_by_key(|header| header.records)
    }
}

/// Calls `each` with the cells and the bytes of every record after the first `skipped`.
pub fn for_each_row(
    source: impl io::Read,
    delimiter: u8,
    skipped: usize,
    mut each: impl FnMut(&csv::StringRecord, std::ops::Range<usize>) -> Result<(), super::FormatError>,
) -> Result<(), super::FormatError> {
    let mut reader = reader(source, delimiter);
    let mut record = csv::StringRecord::new();
    for number in 0.. {
        let start = reader.position().byte() as usize;
        let outcome = reader.read_record(&mut record);
        let bytes = start..reader.position().byte() as usize;
        match outcome.map_err(csv::Error::into_kind) {
            Ok(false) => break,
            Ok(true) if number < skipped || record.iter().all(|cell| cell.is_empty()) => {}
            Ok(true) => each(&record, bytes)?,
            Err(csv::ErrorKind::Io(error)) => return Err(error.into()),
            Err(_) => return Err(super::FormatError::not_text(bytes)),
        }
    }
    Ok(())
}
