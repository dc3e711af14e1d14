//! A CSV with a row for each test, a 0/1 column for each mutant, and perhaps a `cost` column.

use tspec_core::SymbolSet;
use tspec_core::finite::{BitMatrix, Costs};

use super::costs::CostColumn;
use super::sheet::{Row, Sheet, mark};
use super::{Fate, KillMatrix, Report};
use crate::FormatError;

const LAYOUT: &str = "a kill matrix names the mutants in its first row, and then has a row of 0s and 1s for each test, after the test's name";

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
    let (mut kills, mut costs) = (BitMatrix::new(0, columns.len())?, cost.map(CostColumn::new));
    let mut marks = vec![false; columns.len()];
    loop {
        let row = &sheet.row;
        if is_total(row, name, &columns, &kills) {
            if columns.iter().all(|&column| mark(row.cell(column)).is_some()) {
                return Err(row
                    .fault(name, "this row may be a test, or the sum of those above")
                    .help("remove the row, or give the test another name"));
            }
            report.notes.push(format!(
                "the row `{}` is the sum of those above, so it is not taken for a test",
                row.cell(name)
            ));
            if sheet.advance()? {
                continue;
            }
            break;
        } else if row.cell(name).is_empty() {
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
        costs.iter_mut().try_for_each(|costs| costs.add(row))?;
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
    let costs = match costs {
        Some(costs) => costs.finish(&mut report.notes)?,
        None => Costs::uniform(report.tests.len()),
    };
    drop(kills);
    Ok(report.with(killers.selected(killed), costs))
}

fn not_a_mark(row: &Row, header: &Row, column: usize) -> FormatError {
    row.fault(column, format!("expected 0 or 1 in the column of `{}`", header.cell(column)))
        .help(LAYOUT)
}

/// A test may be called `total` too, so the numbers must add up.
fn is_total(row: &Row, name: usize, columns: &[usize], kills: &BitMatrix) -> bool {
    if !["total", "totals", "sum", "grandtotal"].iter().any(|word| row.says(name, word)) {
        return false;
    }
    let killers = kills.transposed();
    let is_sum = |(mutant, &column): (usize, &usize)| {
        row.cell(column).parse()
            == Ok(killers[mutant].iter().map(|word| word.count_ones()).sum::<u32>())
    };
    kills.height() > 1 && columns.iter().enumerate().all(is_sum)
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
