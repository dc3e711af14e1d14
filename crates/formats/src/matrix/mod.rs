//! Kill matrices: which tests kill which mutants, as mutation tools report it.
//!
//! `stryker`, `pit` and `major` read those tools' reports, and `grid` a table of zeros and ones. Each
//! fills a `Report`. A suite that is chosen from the matrix must detect all that the whole suite did,
//! so where a report leaves a mutant's killer open, every test that could be it is needed.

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
use tspec_core::wording::counted;
use tspec_core::{Alphabet, SymbolSet};

use crate::diagnostics::Notes;
use crate::{FormatError, Note, foreign, text};

/// The original program is the one correct candidate, and each killed mutant a faulty one.
#[derive(Debug, PartialEq, Eq)]
pub struct KillMatrix {
    pub tests: Alphabet,
    pub costs: Costs,
    pub mutants: Alphabet,
    pub table: Arc<Table>,
    /// What the user should know about how the file was read.
    pub notes: Vec<Note>,
}

/// Reads a matrix in whichever format it has. Only Major's files need the rest: their name, which
/// alone tells kills from coverage, and the [`TEST_MAP`] beside them.
pub fn read(
    mut source: impl Read,
    file_name: &str,
    test_map: impl FnOnce() -> Option<TestMap>,
) -> Result<KillMatrix, FormatError> {
    let start = text::sample(&mut source, 4 << 10)?;
    let source = start.chain(source);
    let read = || match start.trim_ascii_start().first() {
        Some(b'{') => stryker::read(&whole(source)?),
        Some(b'<') => pit::read(&whole(source)?),
        _ => {
            let sheet = sheet::Sheet::new(source)?;
            match major::columns(&sheet) {
                Some(columns) => major::read(sheet, columns, file_name, test_map().as_ref()),
                None => grid::read(sheet),
            }
        }
    };
    read().map_err(|error| foreign::matrix(&start).unwrap_or(error))
}

fn whole(source: impl Read) -> Result<String, FormatError> {
    const BYTES: Limit = Limit { counts: "bytes in a report or a list of tests", most: 1 << 32 };
    text::read_within(BYTES, source)
}

/// A matrix while a reader collects it, mutant by mutant.
#[derive(Default)]
struct Report {
    tests: SymbolSet,
    mutants: SymbolSet,
    /// A mutant and a test that kills it.
    kills: Vec<(u32, u32)>,
    left_out: [usize; 4],
    /// Mutants for which all covering tests are needed.
    unattributed: usize,
    notes: Notes,
}

/// What became of a mutant that has no named killer.
#[derive(Clone, Copy)]
enum Status {
    Survived,
    TimedOut,
    KilledAnonymously,
    NotRun,
}

impl Status {
    fn is_detected(self) -> bool {
        matches!(self, Status::TimedOut | Status::KilledAnonymously)
    }

    /// From the statuses of Stryker and PIT.
    fn of(status: &str) -> Status {
        match &*status.to_ascii_lowercase().replace('_', "") {
            "survived" | "nocoverage" => Status::Survived,
            "timeout" | "timedout" => Status::TimedOut,
            "killed" | "memoryerror" | "runerror" => Status::KilledAnonymously,
            _ => Status::NotRun,
        }
    }
}

impl Report {
    fn add(&mut self, name: impl FnOnce() -> String, killers: &[u32], otherwise: Status) {
        if killers.is_empty() {
            self.left_out[otherwise as usize] += 1;
        } else {
            let mutant = add_unique(&mut self.mutants, &name());
            self.kills.extend(killers.iter().map(|&test| (mutant, test)));
        }
    }

    /// For a mutant that was detected, such as by a timeout, by one of `suspects`. It enters the
    /// matrix once for each of them, so that a complete suite keeps them all.
    fn add_unattributed(&mut self, name: &str, suspects: &[u32]) {
        self.unattributed += 1;
        for &test in suspects {
            let name = format!("{name}, under {}", self.tests[test]);
            self.kills.push((add_unique(&mut self.mutants, &name), test));
        }
    }

    fn note_first_killers(&mut self, remedy: &str) {
        self.notes.add(format!(
            "the run stopped at each mutant's first killer, so a minimum suite is only an upper bound; for the full matrix, {remedy}"
        ));
    }

    fn finish(self) -> Result<KillMatrix, FormatError> {
        let mut rows = BitMatrix::new(self.mutants.len(), self.tests.len())?;
        self.kills.iter().for_each(|&(mutant, test)| rows.insert(mutant as usize, test as usize));
        let costs = Costs::uniform(self.tests.len());
        self.with(rows, costs)
    }

    fn with(mut self, rows: BitMatrix, costs: Costs) -> Result<KillMatrix, FormatError> {
        if self.mutants.is_empty() {
            return Err(FormatError::new("no test kills any of its mutants")
                .help("every test could then be dropped; check that the run worked"));
        }
        if self.unattributed > 0 {
            self.notes.add(format!(
                "{} timed out or failed with no named killer, so each test that covers one is kept, \
                 as its only killer",
                counted(self.unattributed, "mutant")
            ));
        }
        let reasons = [
            "that no test kills",
            "that timed out with no named killer or covering test, so a smaller suite may miss that",
            "detected with no named killer or covering test, so a smaller suite may miss that",
            "that did not compile or did not run",
        ];
        for (count, reason) in self.left_out.into_iter().zip(reasons).filter(|entry| entry.0 > 0) {
            self.notes.add(format!("the pair leaves out {} {reason}", counted(count, "mutant")));
        }
        Ok(KillMatrix {
            tests: self.tests.into(),
            costs,
            mutants: self.mutants.into(),
            table: Arc::new(Table::of_kills(rows)),
            notes: self.notes.finish(),
        })
    }
}

/// Adds a name. If it is taken, the new member's position follows it.
fn add_unique(names: &mut SymbolSet, name: &str) -> u32 {
    let mut name = name.to_owned();
    while names.contains(&name) {
        name = format!("{name} #{}", names.len() + 1);
    }
    names.intern(&name)
}
