//! Kill matrices: which tests kill which mutants, as mutation tools report it.

mod costs;
mod grid;
mod major;
mod names;
mod pit;
mod sheet;
mod stryker;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::sync::Arc;

pub use major::{TEST_MAP, TestMap};
pub use names::read_names;

use tspec_core::finite::{BitMatrix, Costs, Table};
use tspec_core::solve::Limit;
use tspec_core::{Alphabet, SymbolSet};

use super::{FormatError, Pieces, text};

/// The original program is the one correct candidate, and each killed mutant a faulty one.
#[derive(Debug, PartialEq, Eq)]
pub struct KillMatrix {
    pub tests: Alphabet,
    pub costs: Costs,
    pub mutants: Alphabet,
    pub table: Arc<Table>,
    /// What the user should know about how the file was read.
    pub notes: Vec<String>,
}

/// Reads a matrix in whichever format it has. `test_map` is asked only for Major's kill map.
pub fn read(
    mut source: impl Read,
    test_map: impl FnOnce() -> Option<TestMap>,
) -> Result<KillMatrix, FormatError> {
    let start = text::sample(&mut source, 1 << 10)?;
    let source = start.chain(source);
    match start.trim_ascii_start().first() {
        Some(b'{') => stryker::read(&whole(source)?),
        Some(b'<') => pit::read(&whole(source)?),
        _ => {
            let sheet = sheet::Sheet::new(source)?;
            match major::columns(&sheet) {
                Some(columns) => major::read(sheet, columns, test_map().as_ref()),
                None => grid::read(sheet),
            }
        }
    }
}

fn whole(source: impl Read) -> Result<String, FormatError> {
    const BYTES: Limit = Limit { counts: "bytes in a report or a list of tests", most: 1 << 32 };
    Pieces::within(BYTES, source).whole()
}

/// A matrix while a reader collects it, mutant by mutant.
#[derive(Default)]
struct Report {
    tests: SymbolSet,
    mutants: SymbolSet,
    /// A mutant and a test that kills it.
    kills: Vec<(u32, u32)>,
    left_out: [usize; 4],
    notes: Vec<String>,
}

/// Why a mutant has no killer.
#[derive(Clone, Copy)]
enum Fate {
    Survived,
    TimedOut,
    KilledAnonymously,
    NotRun,
}

impl Fate {
    /// From the statuses of Stryker and PIT.
    fn of(status: &str) -> Fate {
        match &*status.to_ascii_lowercase().replace('_', "") {
            "survived" | "nocoverage" => Fate::Survived,
            "timeout" | "timedout" => Fate::TimedOut,
            "killed" | "memoryerror" | "runerror" => Fate::KilledAnonymously,
            _ => Fate::NotRun,
        }
    }
}

impl Report {
    fn add(&mut self, name: impl FnOnce() -> String, killers: &[u32], otherwise: Fate) {
        if killers.is_empty() {
            self.left_out[otherwise as usize] += 1;
        } else {
            let mutant = add_unique(&mut self.mutants, &name());
            self.kills.extend(killers.iter().map(|&test| (mutant, test)));
        }
    }

    fn note_first_killers(&mut self, remedy: &str) {
        self.notes.push(format!(
            "the run stopped at each mutant's first killer, so a minimum suite is only an upper bound; for the full matrix, {remedy}"
        ));
    }

    fn finish(self) -> Result<KillMatrix, FormatError> {
        let mut rows = BitMatrix::new(self.mutants.len(), self.tests.len())?;
        self.kills.iter().for_each(|&(mutant, test)| rows.insert(mutant as usize, test as usize));
        let costs = Costs::uniform(self.tests.len());
        Ok(self.with(rows, costs))
    }

    fn with(mut self, rows: BitMatrix, costs: Costs) -> KillMatrix {
        let reasons = [
            "that no test kills",
            "that timed out with no named killer",
            "detected with no named killer",
            "that did not compile or did not run",
        ];
        for (count, reason) in self.left_out.into_iter().zip(reasons).filter(|entry| entry.0 > 0) {
            let mutants = if count == 1 { "mutant" } else { "mutants" };
            self.notes.push(format!("the pair leaves out {count} {mutants} {reason}"));
        }
        let table = Arc::new(Table::of_kills(rows));
        KillMatrix {
            tests: self.tests.into(),
            costs,
            mutants: self.mutants.into(),
            table,
            notes: self.notes,
        }
    }
}

fn json_error(text: &str, error: &serde_json::Error) -> FormatError {
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = text
        .floor_char_boundary(lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1));
    FormatError::at(
        at..text.ceil_char_boundary((at + 1).min(text.len())),
        super::json::message(error),
    )
}

/// Adds a name. If it is taken, the new member's position follows it.
fn add_unique(names: &mut SymbolSet, name: &str) -> u32 {
    let mut name = name.to_owned();
    while names.contains(&name) {
        name = format!("{name} #{}", names.len() + 1);
    }
    names.intern(&name)
}
