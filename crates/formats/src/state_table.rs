//! CSV state tables: a column for each input, a row for each state, and `target/output` cells.

use std::cell::LazyCell;
use std::ops::Range;

use rustc_hash::FxHashSet;
use tspec_core::machine::Transition;
use tspec_core::{Idx, Input, State, SymbolSet};

use super::cells::{self, DELIMITERS};
use crate::FormatError;
use crate::draft::Draft;
use crate::initial::Start;

const LAYOUT: &str = "a state table has the inputs in its first row, and then a row of \
    `target/output` cells for each state; a list of transitions has the header \
    `source,input,output,target`";

/// An empty cell is a missing transition. An arrow before a state's name marks the initial one.
pub fn read(text: &str) -> Result<Draft, FormatError> {
    let delimiter = cells::guess_delimiter(text.as_bytes(), &DELIMITERS, |rows| {
        let transitions =
            rows.iter().flat_map(|row| row.iter().skip(1)).filter(|c| c.contains('/'));
        (transitions.count(), rows.iter().flatten().count())
    });
    let mut rows: Vec<Vec<Cell>> = rows(text, delimiter).collect();
    let margin = rows.iter().filter_map(|row| row.iter().position(Cell::is_filled)).min();
    rows.iter_mut().for_each(|row| drop(row.drain(..margin.unwrap_or(0).min(row.len()))));
    put_states_first(&mut rows);
    let (header, body) = split_header(&rows)?;

    let mut draft = Draft::default();
    let mut body = state_rows(body, &mut draft);
    let mut seen = FxHashSet::from_iter([texts(header)]);
    body.retain(|row| seen.insert(texts(row)));
    for row in &body {
        if !row[0].is_filled() {
            let first = row.iter().find(|cell| cell.is_filled()).unwrap_or(&row[0]);
            return Err(first.fault("this row names no state in its first column").help(LAYOUT));
        }
        let marked = ["->", "→", "=>"].iter().find_map(|arrow| row[0].text.strip_prefix(arrow));
        let name = Cell {
            text: marked.unwrap_or(&row[0].text).trim().into(),
            place: row[0].place.clone(),
        };
        let state = name.declare(&mut draft.states, "state")?;
        match (marked, &draft.start) {
            (None, _) => {}
            (_, Start::Unmarked(_)) => draft.start = Start::Marked(state),
            _ => draft.start = Start::Several(name.place.clone()),
        }
        draft.state_places.push(name.place);
    }
    let (is_remark, mut input_of) =
        (remark_columns(header.len() - 1, &body, &draft.states), Vec::new());
    for (cell, &is_remark) in header[1..].iter().zip(&is_remark) {
        if is_remark {
            let note = format!("the column `{}` was taken for remarks, not an input", cell.text);
            draft.notes.at(cell.place.clone(), note);
        }
        let is_input = cell.is_filled() && !is_remark;
        input_of.push(is_input.then(|| cell.declare(&mut draft.inputs, "input")).transpose()?);
    }
    let counts = |&(column, cell): &(usize, &Cell)| {
        cell.is_transition() && is_remark.get(column) != Some(&true)
    };
    for (source, row) in State::enumerate(&body) {
        for (column, cell) in row[1..].iter().enumerate().filter(counts) {
            let input: Option<Input> = input_of.get(column).copied().flatten();
            let input =
                input.ok_or_else(|| cell.fault("no input heads this column").help(LAYOUT))?;
            let (target, output) = cell.transition(&draft)?;
            let output = draft.outputs.intern(output);
            draft.add(Transition { source, input, output, target }, cell.place.clone());
        }
    }
    Ok(draft)
}

/// For telling a repeated row, which adds nothing.
fn texts(row: &[Cell]) -> Vec<&str> {
    row.iter().map(|cell| &*cell.text).collect()
}

/// Moves a column headed `state`, unless it has transitions, to the front.
fn put_states_first(rows: &mut [Vec<Cell>]) {
    let heads_states = |cell: &Cell| cell.text.eq_ignore_ascii_case("state");
    let above = rows.iter().take_while(|row| !row.iter().any(Cell::has_slash));
    let Some(column) = above.filter_map(|row| row.iter().position(heads_states)).last() else {
        return;
    };
    let has_transitions =
        |column: usize| rows.iter().any(|row| row.get(column).is_some_and(Cell::has_slash));
    if has_transitions(0) && !has_transitions(column) {
        rows.iter_mut()
            .filter_map(|row| row.get_mut(..=column))
            .for_each(|row| row.rotate_right(1));
    }
}

/// Which columns after the first hold remarks: none of their cells has a slash or names a state.
/// If that is so for every column, none is taken for remarks, and the cells get errors.
fn remark_columns(columns: usize, body: &[&[Cell]], states: &SymbolSet<State>) -> Vec<bool> {
    let mut verdicts = vec![None; columns];
    for row in body {
        for (verdict, cell) in
            verdicts.iter_mut().zip(&row[1..]).filter(|(_, cell)| cell.is_transition())
        {
            let mut words = cell.text.split(|char: char| !char.is_alphanumeric() && char != '_');
            let leads_on = cell.has_slash()
                || states.contains(&cell.text)
                || words.next().is_some_and(|word| states.contains(word));
            *verdict = Some(verdict.unwrap_or(true) && !leads_on);
        }
    }
    let has_transitions = verdicts.contains(&Some(false));
    verdicts.into_iter().map(|verdict| has_transitions && verdict == Some(true)).collect()
}

/// The row of inputs and the rows below it. Titles above are narrower than it is.
fn split_header(rows: &[Vec<Cell>]) -> Result<(&[Cell], &[Vec<Cell>]), FormatError> {
    let width = |row: &[Cell]| row.iter().rposition(Cell::is_filled).unwrap_or(0);
    let mut wide = (0..rows.len()).filter(|&row| width(&rows[row]) > 0);
    let mut header =
        wide.next().ok_or_else(|| FormatError::new("it has no inputs").help(LAYOUT))?;
    for next in wide {
        let has_transitions = rows[next][1..].iter().any(Cell::has_slash);
        if has_transitions || width(&rows[next]) <= width(&rows[header]) {
            break;
        }
        header = next;
    }
    let (inputs, body) = (&rows[header], &rows[header + 1..]);
    // Without this check, a table that lacks its header would lose its first state.
    let first_column = rows[header..].iter().flat_map(|row| row.first());
    let names =
        LazyCell::new(|| SymbolSet::<State>::from_iter(first_column.map(|cell| &*cell.text)));
    let leads_on = |cell: &&Cell| cell.halves().any(|(target, _)| names.contains(target));
    let mut cells = inputs[1..].iter().filter(|cell| cell.is_transition()).peekable();
    match cells.peek().copied() {
        Some(first) if cells.all(|cell| leads_on(&cell)) => {
            Err(first.fault("this is a transition, but no row above names the inputs").help(LAYOUT))
        }
        _ => Ok((inputs, body)),
    }
}

/// Leaves out blank rows and remarks. A remark is a text that no transition leads to, in a row
/// without separators or in the footer, which starts at a blank row below the last transition.
fn state_rows<'r>(rows: &'r [Vec<Cell>], draft: &mut Draft) -> Vec<&'r [Cell]> {
    let is_blank = |row: &[Cell]| !row.iter().any(Cell::is_filled);
    let last = rows.iter().rposition(|row| row.iter().skip(1).any(Cell::is_filled)).unwrap_or(0);
    let footer = (last..rows.len()).find(|&row| is_blank(&rows[row])).unwrap_or(rows.len());
    let cells = rows.iter().flat_map(|row| row.iter().skip(1));
    let targets = LazyCell::new(|| {
        SymbolSet::<State>::from_iter(cells.flat_map(Cell::halves).map(|(target, _)| target))
    });
    let mut kept = Vec::new();
    for (position, row) in rows.iter().enumerate().filter(|(_, row)| !is_blank(row)) {
        if (row.len() == 1 || position > footer) && !targets.contains(&row[0].text) {
            let note = || format!("the row `{}` was taken for a remark, not a state", row[0].text);
            draft.notes.group("remark", row[0].place.clone(), note);
        } else {
            kept.push(&row[..]);
        }
    }
    kept
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Vec<Cell>> {
    // Nothing can go wrong in reading text from memory into rows of any length.
    cells::reader(text.as_bytes(), separator).into_records().flatten().map(move |record| {
        let mut at = record.position().map_or(0, |position| position.byte() as usize);
        let cell = |field: &str| {
            // Quotes after a space are not CSV's, but fsmlib-cpp writes them so.
            let field = field.trim();
            let inner = field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            let content = inner.map_or(field, str::trim);
            // A quote is doubled in the file, so only the text up to it stands there as it is.
            let plain = content.split('"').next().unwrap_or(content);
            let start = text.get(at..).and_then(|rest| rest.find(plain)).map_or(at, |n| at + n);
            at = text.floor_char_boundary(start + content.len());
            Cell { text: content.into(), place: start.min(at)..at }
        };
        record.iter().map(cell).collect()
    })
}

struct Cell {
    text: String,
    place: Range<usize>,
}

impl Cell {
    fn is_filled(&self) -> bool {
        !self.text.is_empty()
    }

    fn has_slash(&self) -> bool {
        self.text.contains('/')
    }

    /// Dashes, too, stand for a missing transition.
    fn is_transition(&self) -> bool {
        !self.text.chars().all(|letter| "-–—/ ".contains(letter))
    }

    fn fault(&self, message: impl Into<String>) -> FormatError {
        FormatError::at(self.place.clone(), message)
    }

    fn declare<I: Idx>(&self, symbols: &mut SymbolSet<I>, kind: &str) -> Result<I, FormatError> {
        if symbols.contains(&self.text) {
            return Err(self.fault(format!("the table has this {kind} twice")));
        }
        Ok(symbols.intern(&self.text))
    }

    fn halves(&self) -> impl Iterator<Item = (&str, &str)> {
        cells::halves(&self.text)
    }

    fn transition(&self, draft: &Draft) -> Result<(State, &str), FormatError> {
        let mut readings =
            self.halves().filter_map(|(target, output)| Some((draft.states.find(target)?, output)));
        match (readings.next(), readings.next(), self.halves().next()) {
            (Some(reading), None, _) => Ok(reading),
            (Some((one, _)), Some((other, _)), _) => {
                let (one, other) = (&draft.states[one], &draft.states[other]);
                Err(self.fault(format!("the target could be `{one}` or `{other}`")))
            }
            (None, _, None) => Err(self.fault("this cell is not `target/output`").help(LAYOUT)),
            (None, _, Some((target, output))) => {
                let help = if draft.inputs.contains(target) {
                    "the states go down the first column, and the inputs along the first row"
                } else if draft.states.contains(output) {
                    "the target comes first in a cell, and the output second"
                } else {
                    "check its spelling; a state without transitions needs a row of empty cells"
                };
                Err(self.fault(format!("the state `{target}` has no row")).help(help))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tspec_core::{Input, State};

    use crate::checks::{fault, listed, load};
    use crate::{Format, FormatError, LoadedMachine};

    fn read(text: &str) -> Result<LoadedMachine, FormatError> {
        load(Format::Table, text)
    }

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        for text in [
            ";coin;push\nshut;open/ok;\nopen;;shut/a,b\n",
            "state,coin,push\r\nshut,open/ok\r\nopen,-,\"shut/a,b\"\r\n",
            " ; coin ; push\n\"shut\" ; \"open / ok\" ; \n\"open\" ; -/- ; \"shut / a,b\"",
            "sep=;\nTurnstile;1/2/2020;;\n;;;\n;coin;push;\n\nshut;open/ok;;\n;;;\nopen;;shut/a,b;\n",
            ";coin;push\nshut;open/ok;\n;coin;push\nopen;;shut/a,b\nshut;open/ok;\n",
            "coin,State,push,Notes\nopen/ok,shut,,at rest\n,open,\"shut/a,b\",\n",
            "\t\tcoin\tpush\n\tshut\topen/ok\t\n\topen\t\tshut/a,b\n\t\t\t\n\tTwo states\t\t\n",
        ] {
            assert_eq!(listed(read(text)), "shut: shut coin/ok open, open push/a,b shut", "{text}");
        }
    }

    #[test]
    fn names_may_hold_slashes_and_states_may_lack_transitions() {
        let loaded = read(",on/off\n->I/O,end/n/a\nend\nspare,\n").unwrap();
        assert_eq!(loaded.machine.states().len(), 3);
        assert_eq!(loaded.places(State(0), Input(0)).next(), Some(14..21));
        assert_eq!(listed(Ok(loaded)), "I/O: I/O on/off/n/a end");
    }

    #[test]
    fn faults_are_shown_at_their_place() {
        for (text, place, words) in [
            (";a;b\ns;s/0;t/1\n", "t/1", "no row"),
            (";a;b\nsé;sé/0;\"sé\"\n", "sé", "not `target/output`"),
            (";a\ns;s/0;s/1\n", "s/1", "no input heads"),
            (";a;a\ns;s/0;s/1\n", "a", "twice"),
            (";a\nst;st/0\nst;st/1\n", "st", "twice"),
            (";a\ns;s/0\n;s/1\n", "s/1", "names no state"),
            ("s;t/0\nt;t/1\n", "t/0", "no row above"),
            (";a\ns;s/t/0\ns/t;\n", "s/t/0", "could be"),
        ] {
            fault(read(text), text, place, words);
        }
    }
}
