//! Comparing suites, and making one stronger.

use std::sync::Arc;

use tspec_core::wording::counted;
use tspec_core::words::{Operation, Words};

use crate::builtins::arguments::At;
use crate::builtins::entry::builtins;
use crate::builtins::{Call, generation};
use crate::narrate::{Account, pairs, spell};
use crate::pairs::listing::{self, Detail};
use crate::pairs::mealy::for_decider;
use crate::pairs::{Judged, escape, open, suite, suite_of, tie_to};
use crate::value::{self, Anchor, Engine, Outcome, Stop};

builtins!(
    /// It catches every faulty candidate that the other catches.
    /// Example: `One is as-strong as { 0, 1 }`
    #[property("as-strong as")]
    fn as_strong_as(call: &mut Call, suite: At<AnySuite>, other: At<Tests>) -> Bool {
        compare(call, &suite, other, None)
    }

    /// It is as strong, and catches one more.
    /// Example: `One is stronger than { 0 }`
    #[property("stronger than")]
    fn stronger_than(call: &mut Call, suite: At<AnySuite>, other: At<Tests>) -> Bool {
        compare(call, &suite, other, Some(true))
    }

    /// Both catch the same faulty candidates.
    /// Example: `One is equivalent to { 0, 1 }`
    #[property("equivalent to")]
    fn equivalent_to(call: &mut Call, suite: At<AnySuite>, other: At<Tests>) -> Bool {
        compare(call, &suite, other, Some(false))
    }

    /// No test can go without distinguishing less.
    /// Example: `One is non-reducible`
    #[property("non-reducible")]
    fn non_reducible(call: &mut Call, suite: AnySuite) -> Bool {
        if let Some(tied) = for_decider(&suite) {
            return generation::non_reducible(call, &tied);
        }
        let listing = listing::listed(&suite.pair, Detail::StandIns, call.budget)?;
        let columns = listing.columns(&suite.pair, Some(&suite.tests), call.budget)?;
        let spare = columns.table.dispensable(&columns.numbers(&suite.tests)?, call.budget)?;
        let spare = spare.minimum().map(|test| columns.tests.member(test));
        let count = suite.tests.size()?;
        call.verdict(spare.is_none(), || match spare {
            Some(test) => Account::new(
                "enumeration",
                format!("without {}, it distinguishes as much", spell::brief(&test)),
            ),
            None => Account::new(
                "enumeration",
                format!(
                    "each of {} alone tells some faulty candidate from a correct one",
                    counted(count, "test")
                ),
            ),
        })
    }

    /// A test that distinguishes more than the suite does; for functions, the one that catches
    /// most. Absent if there is none.
    /// Example: `next_test(One) in { 2, 3 }`
    fn next_test(call: &mut Call, suite: AnySuite) -> Test {
        let budget = call.budget;
        let found = if for_decider(&suite).is_some() {
            escape(&suite, None, budget)?.remedy
        } else {
            let (pair, listing) =
                (&suite.pair, listing::listed(&suite.pair, Detail::StandIns, budget)?);
            if let Engine::Machines(machines) = &listing.engine {
                let word = machines
                    .next_test(&listing.score(pair, &suite.tests, budget)?, budget)
                    .map_err(open)?;
                word.map(|word| suite::word_value(pair, &word))
            } else {
                let columns = listing.columns(pair, None, budget)?;
                columns
                    .table
                    .next_test(&columns.numbers(&suite.tests)?, budget)?
                    .map(|test| columns.tests.member(test))
            }
        };
        found.ok_or_else(|| Stop::Absent("no test distinguishes more than the suite does".into()))
    }

    /// The suite with strengthening tests added until it is complete. Absent if none is.
    /// Example: `extend(One) is complete`
    fn extend(call: &mut Call, suite: AnySuite) -> AnySuite {
        let (mut suite, budget) = (suite, call.budget);
        let pair = suite.pair.clone();
        if for_decider(&suite).is_some() {
            let given = suite.tests.clone();
            while let Some(test) = escape(&suite, None, budget)?.remedy {
                budget.spend(40 * suite::words(&suite.tests).node_count())?;
                suite = Arc::new(suite_of(
                    &pair,
                    suite.tests.combine(Operation::Union, &value::Set::new(vec![test])?)?,
                    None,
                )?);
            }
            let longest = suite::word_set(&pair, suite::words(&suite.tests).maximal()?);
            return tie_to(&pair, given.combine(Operation::Union, &longest)?, None);
        }
        let listing = listing::listed(&pair, Detail::StandIns, budget)?;
        let tests = if let Engine::Machines(machines) = &listing.engine {
            let added = machines
                .completion(&listing.score(&pair, &suite.tests, budget)?, budget)
                .map_err(open)?;
            suite
                .tests
                .combine(Operation::Union, &suite::word_set(&pair, Words::from_words(added)?))?
        } else {
            let columns = listing.columns(&pair, None, budget)?;
            columns.set(&columns.table.extended(
                &columns.numbers(&suite.tests)?,
                &suite::costs(&pair).multiples,
                budget,
            )?)?
        };
        match listing.score(&pair, &tests, budget)?.undistinguished().next() {
            Some(couple) => Err(Stop::Absent(pairs::inseparable(&listing.couple(couple)).into())),
            None => tie_to(&pair, tests, None),
        }
    }
);

/// The first suite must be as strong as the second. `beyond` is whether it must catch more, or must not.
fn compare(
    call: &mut Call,
    first: &At<Arc<value::Suite>>,
    second: At<value::Set>,
    beyond: Option<bool>,
) -> Outcome {
    let suites = [&*first.value, &suite_of(&first.pair, second.value, Some(second.position))?];
    let names = [(first.position, "the first suite"), (second.position, "the second suite")]
        .map(|(side, plain)| call.caller.name_of(side).unwrap_or(plain.into()));
    let budget = call.budget;
    let ask = |side: usize| {
        let mut judged = escape(suites[side], Some(&suites[1 - side].tests), budget)?;
        let account = &mut judged.account;
        account
            .labels
            .iter_mut()
            .filter(|label| label.place == Anchor::Declaration(0))
            .for_each(|label| label.place = Anchor::Declaration(side));
        let finding =
            if judged.escapes { "catches a candidate that" } else { "catches nothing that" };
        account.summary =
            format!("{} {finding} {} misses: {}", names[1 - side], names[side], account.summary);
        Ok::<_, Stop>(judged)
    };
    let Some(beyond) = beyond else { return ask(0)?.claim(call) };
    // Either half refutes the whole, even if the other is unknown.
    let forward = budget.attempt(budget.left() / 2, || Ok(ask(0)))?.expect("it has an outcome");
    let forward = match forward {
        Ok(judged) if judged.escapes => return judged.claim(call),
        Err(stop) if !matches!(stop, Stop::Unknown(_)) => return Err(stop),
        open => open,
    };
    let mut backward = ask(1)?;
    if backward.escapes != beyond {
        return call.verdict(false, || backward.account);
    }
    let forward = forward?;
    backward.account.summary = format!("{}; {}", forward.account.summary, backward.account.summary);
    Judged { account: Account { help: None, ..backward.account }, ..forward }.claim(call)
}
