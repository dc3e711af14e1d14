//! The parts of a pair, and how far a suite gets.

use std::sync::Arc;

use num_rational::BigRational;
use num_traits::{One, Zero};
use tspec_core::finite::Couple;

use crate::builtins::Call;
use crate::builtins::signature::{
    Builtin, Parameter, Sig, Sig::*, function, member, optional, required,
};
use crate::narrate::{Account, spell};
use crate::pairs::listing::{self, Detail, listed};
use crate::pairs::numbering::assemble;
use crate::pairs::{membership, suite, suite_of};
use crate::source::Code;
use crate::value::{
    self, DIGITS, Domain, Engine, Fault, Listing, MEMBERS, Number, Outcome, Stop, Value, unpack,
};

const PAIR: &[Parameter] = &[required("pair", Pair)];
const SUITE: &[Parameter] = &[required("suite", AnySuite)];
const CANDIDATES: Sig = Set(&Behaviour);

pub static TABLE: &[Builtin] = &[
    member("candidates", PAIR, CANDIDATES, "The correct and the faulty candidates.", |call| {
        part(call, |all| [&all.correct[..], &all.faulty].concat())
    }),
    member("correct", PAIR, CANDIDATES, "The correct candidates.", |call| {
        match &*call.pair(0)? {
            pair @ value::Pair { correct: Domain::Listed(correct), .. }
                if pair.assumed.is_empty() || listing::specification_stays(pair) =>
            {
                set_of(correct.to_vec())
            }
            pair => set_of(listed(pair, Detail::All, call.budget)?.correct.clone()),
        }
    }),
    member(
        "faulty",
        PAIR,
        CANDIDATES,
        "The candidates that are not correct, each behaviour once.",
        |call| part(call, |all| all.faulty.clone()),
    ),
    member(
        "inputs",
        PAIR,
        Set(&Input),
        "The inputs of the candidates. For functions, these are all the tests.",
        |call| match &call.pair(0)?.example {
            Value::Machine(model) => {
                Ok(Value::Set(value::Set::of_symbols(model.machine.inputs())?))
            }
            Value::System(system) => Ok(Value::Set(value::Set::of_symbols(&system.lts.inputs)?)),
            function => {
                let function = unpack!(function, Function);
                function.admit_table()?;
                set_of(function.inputs.members().collect())
            }
        },
    ),
    function(
        "cost",
        SUITE,
        Num,
        "For functions, the sum of the tests' costs: 1 each, unless a kill matrix gives them.",
        |call| call.measure("cost", |_, suite| Ok(suite::cost(unpack!(&suite, Suite))?.into())),
    ),
    function(
        "disobs",
        &[
            required("pair", Pair),
            required("f", Behaviour),
            required("g", Behaviour),
            optional("from", Sig::TESTS),
        ],
        Sig::TESTS,
        "The tests that distinguish two behaviours under the pair's relation. Machines need `from`, the words to choose among.",
        disobs,
    ),
    function(
        "d_rate",
        SUITE,
        Num,
        "The share of (correct, faulty) couples that the suite distinguishes; 1 if there are none.",
        |call| {
            call.measure("d_rate", |call, suite| {
                Ok(Number::from(rate(unpack!(&suite, Suite), call)?).into())
            })
        },
    ),
    function(
        "rate_curve",
        SUITE,
        Seq(&Num),
        "The `d_rate` after each test, when the test that adds most always comes next.",
        |call| {
            let (suite, budget) = (call.tied(0)?, call.budget);
            let columns = listed(&suite.pair, Detail::All, budget)?.columns(
                &suite.pair,
                Some(&suite.tests),
                budget,
            )?;
            let curve = columns.table.rate_curve(&columns.numbers(&suite.tests)?, budget)?;
            Ok(Value::Seq(curve.into_iter().map(|rate| Number::from(rate).into()).collect()))
        },
    ),
    function(
        "undistinguished",
        SUITE,
        Set(&Seq(&Behaviour)),
        "Each `[correct, faulty]` that no test of the suite distinguishes.",
        |call| {
            let (listing, score) = scored(call)?;
            MEMBERS.admit(score.missed_count())?;
            call.budget.spend(20 * score.missed_count())?;
            set_of(
                score
                    .undistinguished()
                    .map(|couple| Value::Seq(listing.couple(couple).into()))
                    .collect(),
            )
        },
    ),
    function(
        "caught",
        SUITE,
        CANDIDATES,
        "The faulty candidates that the suite distinguishes from every correct one.",
        |call| {
            let (listing, score) = scored(call)?;
            set_of(score.caught().ones().map(|faulty| listing.faulty(faulty)).collect())
        },
    ),
    function(
        "lower_bound",
        PAIR,
        Num,
        "A size below which no suite is complete: that of `disjoint_sets`. `show` lists them.",
        lower_bound,
    ),
    function(
        "disjoint_sets",
        PAIR,
        Sig::TEST_SETS,
        "Sets of tests that each are all that distinguish some couple, and do not overlap. For machines, a word stands for all that distinguish as much.",
        |call| set_of(disjoint(call)?.into_iter().map(|entry| entry.0).collect()),
    ),
    function(
        "essential",
        PAIR,
        Pair,
        "The pair without the candidates that are easier to distinguish than others. It has the same complete suites.",
        essential,
    ),
];

pub fn set_of(members: Vec<Value>) -> Outcome {
    Ok(Value::Set(value::Set::new(members)?))
}

fn part(call: &mut Call, part: fn(&Listing) -> Vec<Value>) -> Outcome {
    set_of(part(&*listed(&*call.pair(0)?, Detail::All, call.budget)?))
}

/// All candidates of the first argument, a suite, and its score.
pub fn scored(call: &mut Call) -> Result<(Arc<Listing>, tspec_core::finite::Score), Stop> {
    let suite = call.tied(0)?;
    let listing = listed(&suite.pair, Detail::All, call.budget)?;
    let score = listing.score(&suite.pair, &suite.tests, call.budget)?;
    Ok((listing, score))
}

fn rate(suite: &value::Suite, call: &Call) -> Result<BigRational, Stop> {
    let (pair, budget) = (&suite.pair, call.budget);
    let mut listing = listed(pair, Detail::StandIns, budget)?;
    if let (Engine::Uniform(uniform), Some(function)) = (&listing.engine, pair.function()) {
        let digits = function.inputs.len() as f64 * (function.outputs.len() as f64).log10();
        DIGITS.admit(digits as usize)?;
        let passing = |tests: &value::Set| {
            Ok::<_, Stop>(uniform.passing(&suite::numbers(&function.inputs, tests)?))
        };
        match passing(&suite.tests)?.zip(passing(&value::Set::new(Vec::new())?)?) {
            Some((_, all)) if all.is_zero() => return Ok(BigRational::one()),
            Some((missed, all)) => {
                return Ok(BigRational::one() - BigRational::new(missed.into(), all.into()));
            }
            None => listing = listed(pair, Detail::All, budget)?,
        }
    }
    Ok(listing.score(pair, &suite.tests, budget)?.rate())
}

fn disobs(call: &mut Call) -> Outcome {
    let pair = call.pair(0)?;
    let both = assemble(&pair, vec![call.value(1)?], vec![call.value(2)?], call.budget)?;
    let from =
        call.given(3, |call, from| Ok(suite_of(&pair, call.set(from)?, Some(from))?.tests))?;
    if from.is_none() && pair.function().is_none() {
        let fault = Fault::new(
            Code::Arguments,
            "if one word distinguishes two machines, infinitely many do",
        );
        return Err(fault
            .help("say which to choose among, as in `from: upto(P.inputs, 3)`")
            .into());
    }
    let columns = both.columns(&pair, from.as_ref(), call.budget)?;
    let mut tests = columns.table.distinguishing(Couple { correct: 0, faulty: 0 });
    if let Some(from) = &from {
        tests.intersect_with(&columns.numbers(from)?);
    }
    Ok(Value::Set(columns.set(&tests)?))
}

/// Disjoint sets of tests, each with the couple that only its tests distinguish.
fn disjoint(call: &mut Call) -> Result<Vec<(Value, [Value; 2])>, Stop> {
    let (pair, budget) = (call.pair(0)?, call.budget);
    let listing = listed(&pair, Detail::StandIns, budget)?;
    let columns = listing.columns(&pair, None, budget)?;
    let entry = |couple| {
        Ok((
            Value::Set(columns.set(&columns.table.distinguishing(couple))?),
            listing.couple(couple),
        ))
    };
    columns.table.disjoint_couples(budget)?.into_iter().map(entry).collect()
}

fn lower_bound(call: &mut Call) -> Outcome {
    let sets = disjoint(call)?;
    call.remark(|| {
        let line = |(tests, [_, faulty]): &(Value, [Value; 2])| {
            format!("{} for {}", spell::within(tests, 4), spell::brief(faulty))
        };
        Account::default().note(crate::narrate::pairs::lines(
            "A complete suite has a test from each of these disjoint sets",
            sets.iter().map(line),
        ))
    });
    Ok(Number::from(sets.len()).into())
}

fn essential(call: &mut Call) -> Outcome {
    let (pair, budget) = (call.pair(0)?, call.budget);
    let listing = listed(&pair, Detail::StandIns, budget)?;
    let (correct, faulty) = listing.columns(&pair, None, budget)?.table.essential(budget)?;
    budget.spend(faulty.len() * membership::weight(&pair.example))?;
    // Where nothing is faulty, there is no couple for a correct candidate to be essential to.
    let correct: Vec<Value> = if faulty.is_empty() {
        listing.correct.clone()
    } else {
        correct.iter().map(|&one| listing.correct[one].clone()).collect()
    };
    let faulty: Vec<Value> = faulty.into_iter().map(|one| listing.faulty(one)).collect();
    Ok(Value::Pair(Arc::new(value::Pair {
        name: format!("essential({})", pair.name).into(),
        candidates: Domain::Listed(faulty[..].into()),
        correct: Domain::Listed(correct[..].into()),
        assumed: Vec::new(),
        whole: Some(Arc::new(assemble(&pair, correct, faulty, budget)?)),
        ..value::Pair::clone(&pair)
    })))
}
