//! A table with a header row, as spreadsheets save it.

use std::ops::Range;

use csv::StringRecord;

use crate::formats::FormatError;

pub struct Sheet<'t> {
    pub header: Row<'t>,
    /// The current row.
    pub row: Row<'t>,
    /// Whether `row` is still to be handed out.
    is_ahead: bool,
    reader: csv::Reader<&'t [u8]>,
}

#[derive(Clone)]
pub struct Row<'t> {
    record: StringRecord,
    text: &'t str,
    pub separator: u8,
}

impl<'t> Sheet<'t> {
    /// Finds the separator, and the header below any titles.
    pub fn new(text: &'t str) -> Result<Sheet<'t>, FormatError> {
        let evidence = |&separator: &u8| {
            let mut sheet = Sheet::split_at(text, separator);
            let rows = (0..16).map_while(|_| sheet.advance().then(|| sheet.row.evidence()));
            rows.fold((0, 0), |sum, row| (sum.0 + row.0, sum.1 + row.1))
        };
        let sample = &text[..text.floor_char_boundary(1 << 22)];
        let separators = b"|\t;,"
            .iter()
            .filter(|&&separator| memchr::memchr(separator, sample.as_bytes()).is_some());
        let separators: Vec<u8> = separators.copied().collect();
        let separator = if let [only] = separators[..] {
            Some(only)
        } else {
            separators.into_iter().max_by_key(evidence)
        };
        let mut sheet = Sheet::split_at(text, separator.unwrap_or(b','));
        if !sheet.advance() {
            return Err(FormatError::new("it is empty"));
        }
        loop {
            sheet.header = sheet.row.clone();
            sheet.is_ahead = sheet.advance();
            if !sheet.is_ahead || !sheet.header.is_title_above(&sheet.row) {
                return Ok(sheet);
            }
            sheet.is_ahead = false;
        }
    }

    fn split_at(text: &'t str, separator: u8) -> Sheet<'t> {
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let row = Row { record: StringRecord::new(), text, separator };
        Sheet { header: row.clone(), row, is_ahead: false, reader }
    }

    /// Moves to the next row that is not blank, and tells whether there is one.
    pub fn advance(&mut self) -> bool {
        if std::mem::take(&mut self.is_ahead) {
            return true;
        }
        // Nothing can go wrong in reading text from memory into rows of any length.
        while self.reader.read_record(&mut self.row.record).unwrap_or(false) {
            if self.row.filled().next().is_some() {
                return true;
            }
        }
        false
    }
}

impl Row<'_> {
    pub fn len(&self) -> usize {
        self.record.len()
    }

    #[inline]
    pub fn raw(&self, column: usize) -> &[u8] {
        self.record.as_byte_record().get(column).unwrap_or_default()
    }

    pub fn cell(&self, column: usize) -> &str {
        let cell = self.record.get(column).unwrap_or_default().trim();
        // Quotes after a space are not CSV's, but people type them so.
        cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
    }

    pub fn filled(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.len()).filter(|&column| !self.cell(column).is_empty())
    }

    /// The column with this heading, whatever its case and punctuation.
    pub fn column(&self, heading: &str) -> Option<usize> {
        (0..self.len()).find(|&column| self.says(column, heading))
    }

    pub fn says(&self, column: usize, heading: &str) -> bool {
        let letters = self.cell(column).chars().filter(|letter| letter.is_alphanumeric());
        letters.map(|letter| letter.to_ascii_lowercase()).eq(heading.chars())
    }

    /// How much the row looks rightly split: its whole numbers, and its cells.
    fn evidence(&self) -> (usize, usize) {
        let is_number =
            |&column: &usize| self.cell(column).bytes().all(|byte| byte.is_ascii_digit());
        (self.filled().filter(is_number).count(), self.len() - 1)
    }

    fn is_title_above(&self, next: &Row) -> bool {
        let is_heading = |column| {
            next.cell(column).contains(char::is_alphabetic) && mark(next.cell(column)).is_none()
        };
        let is_narrower = self.filled().next_back() < next.filled().next_back();
        match self.filled().count() {
            1 => is_narrower || self.filled().eq(next.filled()),
            _ => is_narrower && next.filled().next_back().is_some_and(is_heading),
        }
    }

    pub fn fault(&self, column: usize, message: impl Into<String>) -> FormatError {
        FormatError::at(self.place(column), message)
    }

    /// The bytes of a cell, or the end of the row if it is shorter.
    fn place(&self, mut column: usize) -> Range<usize> {
        let rest =
            &self.text[self.record.position().map_or(0, |position| position.byte() as usize)..];
        let mut start = self.text.len() - rest.trim_start_matches(['\r', '\n']).len();
        let mut is_quoted = false;
        for (at, byte) in self.text.bytes().enumerate().skip(start) {
            is_quoted ^= byte == b'"';
            match byte {
                _ if is_quoted => {}
                b'\r' | b'\n' => return start..at,
                _ if byte != self.separator => {}
                _ if column == 0 => return start..at,
                _ => (start, column) = (at + 1, column - 1),
            }
        }
        start..self.text.len()
    }
}

/// Whether a cell says that the test kills the mutant.
pub fn mark(cell: &str) -> Option<bool> {
    let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    match cell.replace(',', ".").parse::<f64>() {
        Ok(number) => (number == 0.0 || number == 1.0).then_some(number == 1.0),
        _ if is_any(&["", "false", "no", "survived"]) => Some(false),
        _ => is_any(&["true", "yes", "x", "killed"]).then_some(true),
    }
}
