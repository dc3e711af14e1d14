//! Comparing suites, and making one stronger.

use std::sync::Arc;

use tspec_core::generation;
use tspec_core::pair::Verdict;
use tspec_core::wording::counted;
use tspec_core::words::{Operation, WordSet};

use crate::builtins::Call;
use crate::builtins::arguments::At;
use crate::builtins::entry::builtins;
use crate::narrate::verdicts::{self, Judged};
use crate::narrate::{Account, generation as narrate, machines, pairs, spell};
use crate::pairs::engine::{for_decider, listing_for};
use crate::pairs::listing::{self, Detail};
use crate::pairs::{escape, open, suite, suite_of, tie_to};
use crate::value::{self, Anchor, Outcome, Scorer, Stop};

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
        if let Some(tied) = for_decider(&suite, call.budget)? {
            return non_reducible(call, &tied);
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
        let pair = &suite.pair;
        let found = match &listing_for(&suite, budget)? {
            None => escape(&suite, None, budget)?.witness()?.and_then(|found| found.missing_test()),
            Some(listing) if let Scorer::Machines(machines) = &listing.scorer => {
                let score = listing.score(pair, &suite.tests, budget)?;
                machines
                    .next_test(&score, budget)
                    .map_err(open)?
                    .map(|word| suite::word_value(pair, &word))
            }
            Some(listing) => {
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
        if let Some(listing) = listing_for(&suite, budget)? {
            return match listing.completion(&pair, &suite.tests, budget)? {
                Ok(tests) => tie_to(&pair, tests, None, budget),
                Err(couple) => {
                    Err(Stop::Absent(pairs::inseparable(&listing.couple(couple)).into()))
                }
            };
        }
        let given = suite.tests.clone();
        while let Some(found) = escape(&suite, None, budget)?.witness()? {
            let Some(test) = found.missing_test() else {
                return Err(Stop::Absent(verdicts::refutation(&found).summary.into()));
            };
            let tests = suite.tests.combine(Operation::Union, &value::Set::new(vec![test])?)?;
            budget.spend(
                40 * tests
                    .as_words()
                    .map_or(tests.listed_with_repeats().len(), |set| set.words.node_count()),
            )?;
            suite = Arc::new(suite_of(&pair, tests, None, budget)?);
        }
        let longest = match suite.tests.as_words().filter(|_| pair.function().is_none()) {
            Some(all) => value::Set::Words(WordSet::new(all.alphabet, all.words.maximal()?)),
            None => suite.tests.clone(),
        };
        tie_to(&pair, given.combine(Operation::Union, &longest)?, None, budget)
    }
);

/// The first suite must be as strong as the second. `beyond` is whether it must catch more, or must not.
fn compare(
    call: &mut Call,
    first: &At<Arc<value::Suite>>,
    second: At<value::Set>,
    beyond: Option<bool>,
) -> Outcome {
    let suites =
        [&*first.value, &suite_of(&first.pair, second.value, Some(second.position), call.budget)?];
    let names = [(first.position, "the first suite"), (second.position, "the second suite")]
        .map(|(side, plain)| call.caller.name_of(side).unwrap_or(plain.into()));
    let budget = call.budget;
    let ask = |side: usize| {
        let mut judged = escape(suites[side], Some(&suites[1 - side].tests), budget)?.judged()?;
        let account = &mut judged.account;
        account
            .labels
            .iter_mut()
            .filter(|label| label.place == Anchor::Declaration(0))
            .for_each(|label| label.place = Anchor::Declaration(side));
        let finding =
            if !judged.holds { "catches a candidate that" } else { "catches nothing that" };
        account.summary =
            format!("{} {finding} {} misses: {}", names[1 - side], names[side], account.summary);
        Ok::<_, Stop>(judged)
    };
    let Some(beyond) = beyond else { return ask(0)?.claim(call) };
    // Either half refutes the whole, even if the other is unknown.
    let forward = budget.attempt(budget.left() / 2, || Ok(ask(0)))?.expect("it has an outcome");
    let forward = match forward {
        Ok(judged) if !judged.holds => return judged.claim(call),
        Err(stop) if !matches!(stop, Stop::Unknown(_)) => return Err(stop),
        open => open,
    };
    let mut backward = ask(1)?;
    if backward.holds == beyond {
        return call.verdict(false, || backward.account);
    }
    let forward = forward?;
    backward.account.summary = format!("{}; {}", forward.account.summary, backward.account.summary);
    Judged { account: Account { help: None, ..backward.account }, ..forward }.claim(call)
}

fn non_reducible(call: &mut Call, tied: &value::MachineSuite) -> Outcome {
    let verdict = generation::non_reducible(&tied.suite, call.budget);
    match verdict.map_err(|why| machines::undecided(why, &tied.subject(), None))? {
        Verdict::Proved(()) => call.verdict(true, || narrate::irreducible(&tied.suite.tests)),
        Verdict::Refuted(test) => call.verdict(false, || narrate::redundant(&test, tied)),
        Verdict::Unknown((test, progress)) => {
            Err(narrate::undecided(&test, &progress, tied).into())
        }
    }
}
