//! The one question about a suite: does a faulty candidate escape it, and not its rival?
//! Completeness, comparison and extension are written over it.

use std::sync::Arc;

use super::described::Described;
use super::listing::{self, Detail};
use super::programs::Programs;
use super::{suite_of, tie_to};
use crate::builtins::signature::{Builtin, Parameter, Sig, Sig::*, function, property, required};
use crate::builtins::{Call, generation};
use crate::narrate::{Account, completeness, machines, pairs, spell, witness};
use crate::solve::Budget;
use crate::source::{Code, counted};
use crate::theory::completeness::{self as mealy, Caveat};
use crate::theory::pair::Verdict;
use crate::theory::words::{Operation, Words};
use crate::value::{self, Anchor, Engine, MachineSuite, Outcome, Stop, Value};

const ONE: &[Parameter] = &[required("suite", AnySuite)];
const TWO: &[Parameter] = &[required("suite", AnySuite), required("other", Sig::TESTS)];

pub static TABLE: &[Builtin] = &[
    property(
        "as-strong as",
        TWO,
        "It catches every faulty candidate that the other catches.",
        |call| compare(call, None),
    ),
    property("stronger than", TWO, "It is as strong, and catches one more.", |call| {
        compare(call, Some(true))
    }),
    property("equivalent to", TWO, "Both catch the same faulty candidates.", |call| {
        compare(call, Some(false))
    }),
    property("non-reducible", ONE, "No test can go without distinguishing less.", is_non_reducible),
    function(
        "next_test",
        ONE,
        Test,
        "A test that makes the suite stronger; for functions, the one that catches most. Absent if there is none.",
        next_test,
    ),
    function(
        "extend",
        ONE,
        AnySuite,
        "The suite with strengthening tests added until it is complete. Absent if none is.",
        extend,
    ),
];

/// The answer to the question. Its account takes the suite to be the call's first argument.
pub struct Judged {
    pub escapes: bool,
    pub account: Account,
    /// A test that tells the escaped candidate from a correct one, if any does.
    pub remedy: Option<Value>,
    pub warnings: Vec<(Code, String)>,
}

impl Judged {
    /// The claim that nothing escapes.
    pub fn claim(self, call: &mut Call) -> Outcome {
        self.warnings.into_iter().for_each(|(code, message)| call.caller.warn(code, message));
        let missing_test = self.remedy.filter(|_| self.escapes);
        call.verdict(!self.escapes, || Account { missing_test, ..self.account })
    }
}

/// The suite for the Mealy decider, unless its pair lists its candidates.
pub fn for_decider(suite: &value::Suite) -> Option<MachineSuite> {
    suite.pair.whole.is_none().then(|| suite.for_machine()).flatten()
}

/// The rival's tests must be those of a suite for the same pair.
pub fn escape(
    suite: &value::Suite,
    rival: Option<&value::Set>,
    budget: &Budget,
) -> Result<Judged, Stop> {
    if let Some(tied) = for_decider(suite) {
        return escape_machine(&tied, rival.map(listing::words).as_deref(), None, budget);
    }
    let pair = &suite.pair;
    let listing = match listing::list(pair, Detail::StandIns, budget)? {
        Some(listing) => listing,
        None if let Some(programs) = Programs::of(pair) => {
            return programs.escape(&suite.tests, rival, budget);
        }
        None if let Some(described) = Described::of(pair, budget)? => {
            return described.escape(pair, &suite.tests, rival, budget);
        }
        None => listing::listed(pair, Detail::StandIns, budget)?,
    };
    let score = listing.score(pair, &suite.tests, budget)?;
    let escaped = match rival {
        None => score.undistinguished().next(),
        Some(rival) => score.escape_from(&listing.score(pair, rival, budget)?),
    };
    let Some(couple) = escaped else {
        let account = pairs::nothing_escapes(&listing, &score, rival.is_some());
        return Ok(Judged {
            escapes: false,
            account,
            remedy: None,
            warnings: caveats(&listing, score.couple_count()),
        });
    };
    let mut separators = listing.separators(pair, couple, budget)?;
    if let (Some(rival), Some(_)) = (rival, pair.function()) {
        separators.retain(|test| rival.contains(test) == Ok(true));
    }
    let account = pairs::escaped(
        &listing.couple(couple),
        &suite.tests,
        &separators,
        rival.is_none().then_some((&*listing, &score)),
    );
    Ok(Judged {
        escapes: true,
        account,
        remedy: separators.into_iter().next(),
        warnings: Vec::new(),
    })
}

/// What is suspicious about a claim that holds for a listing with so many couples.
pub fn caveats(listing: &value::Listing, couples: usize) -> Vec<(Code, String)> {
    match couples {
        _ if listing.correct.is_empty() => {
            vec![(Code::Vacuous, "this holds only because no correct candidate is left".into())]
        }
        0 => vec![completeness::caveat(Caveat::NoFaultyCandidate)],
        _ => Vec::from_iter(
            listing
                .excludes_specification
                .then(|| completeness::caveat(Caveat::ExcludesSpecification)),
        ),
    }
}

/// `repair` is a call that would make the suite complete.
pub fn escape_machine(
    tied: &MachineSuite,
    rival: Option<&Words>,
    repair: Option<String>,
    budget: &Budget,
) -> Result<Judged, Stop> {
    match mealy::escape(&tied.suite, rival, budget)
        .map_err(|why| machines::undecided(why, &tied.subject(), None))?
    {
        Verdict::Proved(proof) => {
            let warnings =
                proof.caveats.iter().map(|&caveat| completeness::caveat(caveat)).collect();
            Ok(Judged {
                escapes: false,
                account: completeness::proof(&proof, &tied.suite.pair.candidates),
                remedy: None,
                warnings,
            })
        }
        Verdict::Refuted(found) => {
            let remedy = Some(Value::word(&found.machine.inputs().spell(&found.trace)));
            Ok(Judged {
                escapes: true,
                account: witness::account(&found, tied, repair),
                remedy,
                warnings: Vec::new(),
            })
        }
        Verdict::Unknown(progress) => Err(completeness::progress(&progress).into()),
    }
}

/// The first suite must be as strong as the second. `beyond` is whether it must catch more, or must not.
fn compare(call: &mut Call, beyond: Option<bool>) -> Outcome {
    let first = call.tied(0)?;
    let suites = [&*first, &suite_of(&first.pair, call.set(1)?, Some(1))?];
    let names = [(0, "the first suite"), (1, "the second suite")]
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

fn is_non_reducible(call: &mut Call) -> Outcome {
    let suite = call.tied(0)?;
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

fn next_test(call: &mut Call) -> Outcome {
    let (suite, budget) = (call.tied(0)?, call.budget);
    let found = if for_decider(&suite).is_some() {
        escape(&suite, None, budget)?.remedy
    } else {
        let (pair, listing) =
            (&suite.pair, listing::listed(&suite.pair, Detail::StandIns, budget)?);
        if let Engine::Machines(machines) = &listing.engine {
            let word = machines.next_test(&listing.score(pair, &suite.tests, budget)?, budget)?;
            word.map(|word| listing::word_value(pair, &word))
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

fn extend(call: &mut Call) -> Outcome {
    let (mut suite, budget) = (call.tied(0)?, call.budget);
    let pair = suite.pair.clone();
    if for_decider(&suite).is_some() {
        let given = suite.tests.clone();
        while let Some(test) = escape(&suite, None, budget)?.remedy {
            budget.spend(40 * listing::words(&suite.tests).node_count())?;
            suite = Arc::new(suite_of(
                &pair,
                suite.tests.combine(Operation::Union, &value::Set::new(vec![test])?)?,
                None,
            )?);
        }
        let longest = listing::word_set(&pair, listing::words(&suite.tests).maximal()?);
        return tie_to(&pair, given.combine(Operation::Union, &longest)?, None);
    }
    let listing = listing::listed(&pair, Detail::StandIns, budget)?;
    let tests = if let Engine::Machines(machines) = &listing.engine {
        let added = machines.completion(&listing.score(&pair, &suite.tests, budget)?, budget)?;
        suite
            .tests
            .combine(Operation::Union, &listing::word_set(&pair, Words::from_words(added)?))?
    } else {
        let columns = listing.columns(&pair, None, budget)?;
        columns.set(&columns.table.extended(
            &columns.numbers(&suite.tests)?,
            &super::selection::costs(&pair).multiples,
            budget,
        )?)?
    };
    match listing.score(&pair, &tests, budget)?.undistinguished().next() {
        Some(couple) => Err(Stop::Absent(pairs::inseparable(&listing.couple(couple)).into())),
        None => tie_to(&pair, tests, None),
    }
}
