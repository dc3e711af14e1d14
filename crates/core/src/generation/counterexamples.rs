//! Suites that grow by one counterexample at a time: the exact checker finds a faulty machine that
//! passes, and a test for it is added, until there is none. That serves any finite domain, but asks
//! a question for each test, so it suits only small ones.

use std::sync::Arc;

use crate::completeness::{Witness, any_escape};
use crate::identification::shortest_uio;
use crate::machine::{Machine, Mealy};
use crate::pair::{Domain, Family, Pair, Suite, Verdict};
use crate::solve::{Budget, Halt, Optimum};
use crate::words::{Operation, Words};
use crate::{Error, Word};

/// A few seconds. What is not complete by then seldom becomes so.
const STEPS: u64 = 500_000_000;

/// Adds a shortest test for each faulty machine that escapes. It yields nothing if it gets nowhere.
pub fn suite(start: &Suite, budget: &Budget) -> Result<Option<Words>, Halt> {
    until_complete(start.clone(), budget, |tests, witness| {
        let test = Words::from_words([&witness.trace])?;
        Ok(Some(tests.combine(Operation::Overlay, &test)?))
    })
}

/// A checking sequence for a strongly connected, minimal machine. It starts with a UIO, since it
/// must tell the initial state from all others, and goes on to expose each machine that escapes.
pub fn sequence(machine: &Mealy, budget: &Budget) -> Result<Option<Word>, Halt> {
    let mut word = match shortest_uio(machine, machine.initial, budget) {
        Optimum::Exact(word) | Optimum::Open { best: Some(word), .. } => word,
        Optimum::Open { halt, .. } => return Err(halt),
        Optimum::Impossible => return Ok(None),
    };
    let named = Machine::numbered(machine)?;
    let pair = Pair::new(Domain::Described(Family::States(machine.state_count())), named.clone());
    let start = Suite { pair: Arc::new(pair), tests: Arc::new(Words::from_words([&word])?) };
    let tests = until_complete(start, budget, |_, witness| {
        let (faulty, _) = witness.machine.table_like(&named).expect("a witness is deterministic");
        let [expected, faulty] = [machine.clone(), faulty].map(|mut table| {
            table.initial = table.after(table.initial, &word).expect("the word is defined");
            table
        });
        let Some(rest) = expected.disagreement(&faulty) else { return Ok(None) };
        word.extend(rest);
        Ok(Some(Words::from_words([&word])?))
    })?;
    Ok(tests.map(|_| word))
}

fn until_complete(
    mut suite: Suite,
    budget: &Budget,
    mut mend: impl FnMut(&Words, &Witness) -> Result<Option<Words>, Halt>,
) -> Result<Option<Words>, Halt> {
    let search = || loop {
        budget.spend(1000 + 20 * suite.tests.node_count())?;
        let mended = match any_escape(&suite, None, budget) {
            Ok(Verdict::Proved(_)) => return Ok(Some(Arc::unwrap_or_clone(suite.tests))),
            Ok(Verdict::Refuted(witness)) => mend(&suite.tests, &witness)?,
            Err(Error::Halted(halt)) => return Err(halt),
            Ok(Verdict::Unknown(_)) | Err(Error::Misfit(_)) => budget.spend(1).map(|()| None)?,
        };
        let Some(tests) = mended else { return Ok(None) };
        suite.tests = Arc::new(tests);
    };
    Ok(budget.attempt(STEPS.min(budget.left() / 2), search)?.flatten())
}
