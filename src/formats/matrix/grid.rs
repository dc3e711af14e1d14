//! A CSV with a row for each test, a 0/1 column for each mutant, and perhaps a `cost` column.

use num_bigint::BigInt;
use num_rational::BigRational;

use super::sheet::{Row, Sheet, mark};
use super::{Fate, KillMatrix, Report};
use crate::formats::FormatError;
use crate::theory::SymbolSet;
use crate::theory::finite::{BitMatrix, Costs};

const LAYOUT: &str = "a kill matrix names the mutants in its first row, and then has a row of 0s and 1s for each test, after the test's name";

/// Costs are often seconds, printed with digits that mean nothing.
const DECIMALS: i32 = 9;

pub fn read(mut sheet: Sheet) -> Result<KillMatrix, FormatError> {
    if !sheet.advance()? {
        return Err(FormatError::new("it has no tests").help(LAYOUT));
    }
    let header = sheet.header.clone();
    let first = header.filled().next().min(sheet.row.filled().next()).unwrap_or(0);
    let cost = header.filled().find(|&column| is_cost(&header, column));
    let named = header
        .filled()
        .find(|&column| ["test", "tests", "testname"].iter().any(|word| header.says(column, word)));
    let name = named.unwrap_or(first + usize::from(cost == Some(first)));
    let is_remark = |cell: &str| cell.contains(char::is_alphabetic) && mark(cell).is_none();
    let others = header.filled().filter(|&column| column != name && Some(column) != cost);
    let (remarks, columns): (Vec<usize>, Vec<usize>) =
        others.partition(|&column| is_remark(sheet.row.cell(column)));
    let first_row = sheet.row.clone();
    let mutants = mutant_names(&header, name, &columns)?;
    let unheaded: Vec<usize> =
        (name + 1..header.len()).filter(|&column| header.cell(column).is_empty()).collect();

    let mut report = Report::default();
    let (mut kills, mut costs, mut is_rounded) =
        (BitMatrix::new(0, columns.len())?, Vec::new(), false);
    let mut marks = vec![false; columns.len()];
    loop {
        let row = &sheet.row;
        if row.cell(name).is_empty() {
            return Err(row.fault(name, "this row names no test").help(LAYOUT));
        } else if report.tests.contains(row.cell(name)) {
            return Err(row.fault(name, "the matrix has this test twice").help(LAYOUT));
        } else if let Some(&last) = columns.last().filter(|&&last| last >= row.len()) {
            let message = format!("this row ends before the column of `{}`", header.cell(last));
            return Err(row.fault(last, message).help(LAYOUT));
        } else if let Some(stray) = unheaded
            .iter()
            .copied()
            .chain(header.len()..row.len())
            .find(|&column| !row.cell(column).is_empty())
        {
            return Err(row.fault(stray, "no mutant heads this column").help(LAYOUT));
        }
        if let Some(&column) = remarks
            .iter()
            .find(|&&column| !row.cell(column).is_empty() && !is_remark(row.cell(column)))
        {
            return Err(not_a_mark(&first_row, &header, column));
        }
        report.tests.intern(row.cell(name));
        for (marked, &column) in marks.iter_mut().zip(&columns) {
            *marked = match row.raw(column) {
                &[digit @ (b'0' | b'1')] => digit == b'1',
                _ => mark(row.cell(column)).ok_or_else(|| not_a_mark(row, &header, column))?,
            };
        }
        let test = kills.add_row()?;
        kills.fill(test, |mutant| marks[mutant]);
        if let Some(column) = cost {
            let exact = amount(row, column)?;
            let unit = BigRational::from_integer(10.into()).pow(DECIMALS);
            costs.push(if exact.is_integer() {
                exact.clone()
            } else {
                (&exact * &unit).round() / unit
            });
            is_rounded |= costs[test] != exact;
        }
        if !sheet.advance()? {
            break;
        }
    }

    let skipped = |&column: &usize| {
        format!("the column `{}` has text, so it is not taken for a mutant", header.cell(column))
    };
    report.notes.extend(remarks.iter().map(skipped));
    let killers = kills.transposed();
    let killed: Vec<usize> = (0..columns.len())
        .filter(|&mutant| killers[mutant].iter().any(|&word| word != 0))
        .collect();
    report.left_out[Fate::Survived as usize] = columns.len() - killed.len();
    report.mutants = killed.iter().map(|&mutant| mutants[mutant as u32].clone()).collect();
    report
        .notes
        .extend(is_rounded.then(|| format!("the costs were rounded to {DECIMALS} decimal places")));
    let costs =
        if cost.is_some() { Costs::new(&costs)? } else { Costs::uniform(report.tests.len()) };
    drop(kills);
    Ok(report.with(killers.selected(killed), costs))
}

fn not_a_mark(row: &Row, header: &Row, column: usize) -> FormatError {
    row.fault(column, format!("expected 0 or 1 in the column of `{}`", header.cell(column)))
        .help(LAYOUT)
}

/// Also with a unit, as in `Cost (s)`.
fn is_cost(header: &Row, column: usize) -> bool {
    let word = header.cell(column).split(['(', '[']).next().unwrap_or_default().trim();
    word.eq_ignore_ascii_case("cost") || word.eq_ignore_ascii_case("costs")
}

fn mutant_names(header: &Row, name: usize, columns: &[usize]) -> Result<SymbolSet, FormatError> {
    if ["mutant", "mutants", "mutantno", "mutantid"].iter().any(|word| header.says(name, word)) {
        return Err(header
            .fault(name, "this matrix has a row for each mutant, so it must be transposed")
            .help(LAYOUT));
    } else if columns.is_empty() {
        return Err(header.fault(name, "this row names no mutants").help(LAYOUT));
    }
    let mut mutants = SymbolSet::default();
    for (position, &column) in (0..).zip(columns) {
        if mutants.intern(header.cell(column)) != position {
            let is_headless = mark(header.cell(column)).is_some();
            let message = if is_headless {
                "no row above names the mutants"
            } else {
                "the matrix has this mutant twice"
            };
            return Err(header.fault(column, message).help(LAYOUT));
        }
    }
    Ok(mutants)
}

/// A decimal number that is not negative. It may have a decimal comma where commas do not separate.
fn amount(row: &Row, column: usize) -> Result<BigRational, FormatError> {
    let cell = row.cell(column);
    let text = if row.separator == b',' { cell.to_owned() } else { cell.replacen(',', ".", 1) };
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = [whole, fraction].concat();
    let is_plain = digits.len() <= 40 && digits.bytes().all(|byte| byte.is_ascii_digit());
    match (digits.parse::<BigInt>(), exponent.parse::<i8>()) {
        (Ok(digits), Ok(exponent)) if is_plain => {
            let scale = BigRational::from_integer(10.into()).pow(i32::from(exponent) - fraction.len() as i32);
            Ok(scale * digits)
        }
        _ => Err(row.fault(column, "expected a cost").help("a cost is a number that is not negative, such as 3 or 0.25, with no unit or thousands separator")),
    }
}
