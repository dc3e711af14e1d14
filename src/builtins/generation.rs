//! Methods that make suites, and that cut them down.

use std::sync::Arc;

use num_traits::ToPrimitive;
use tspec_core::completeness::escape;
use tspec_core::generation::{self, Method, Promise, Request, generate};
use tspec_core::machine::Mealy;
use tspec_core::pair::{self, Family, Verdict};
use tspec_core::words::{WordSet, Words};

use super::Call;
use super::signature::{Builtin, Parameter, Sig, Sig::*, function, optional, required};
use crate::narrate::{generation as narrate, machines};
use crate::pairs::suite::word_set;
use crate::pairs::{self, tie};
use crate::source::Code;
use crate::value::{Fault, MachineSuite, Model, Outcome, Stop};

const METHOD: &[Parameter] = &[required("machine", Machine), required("extra", Num)];

pub static TABLE: &[Builtin] = &[
    function(
        "complete_suite",
        &[
            required("machine", Machine),
            optional("extra", Num),
            optional("states", Num),
            optional("access", Sig::WORDS),
            optional("keep", Sig::WORDS),
            optional("reset_cost", Num),
        ],
        Suite,
        "The cheapest suite that tspec can make: `extra`-A-complete for the state cover, complete under `near(access, extra)`, or `states`-complete. It runs every test of `keep`.",
        complete_suite,
    ),
    function("w_method", METHOD, Suite, "The W method of Vasilevskii and Chow.", |call| {
        method(call, Method::W)
    }),
    function("wp_method", METHOD, Suite, "The Wp method of Fujiwara et al.", |call| {
        method(call, Method::Wp)
    }),
    function("hsi_method", METHOD, Suite, "The method of harmonised state identifiers.", |call| {
        method(call, Method::Hsi)
    }),
    function("uiov_method", METHOD, Suite, "The UIOv method. Every state needs a UIO.", |call| {
        method(call, Method::Uiov)
    }),
    function(
        "ads_method",
        METHOD,
        Suite,
        "The method of an adaptive distinguishing sequence, which must exist.",
        |call| method(call, Method::Ads),
    ),
    function(
        "hybrid_ads_method",
        METHOD,
        Suite,
        "As much of an adaptive distinguishing sequence as there is, and harmonised identifiers for the rest.",
        |call| method(call, Method::HybridAds),
    ),
    function(
        "h_method",
        METHOD,
        Suite,
        "The H method of Dorofeeva, El-Fakih and Yevtushenko.",
        |call| method(call, Method::H),
    ),
    function(
        "spy_method",
        METHOD,
        Suite,
        "The SPY method of Simão, Petrenko and Yevtushenko.",
        |call| method(call, Method::Spy),
    ),
    function("spyh_method", METHOD, Suite, "The SPYH method of Soucha and Bogdanov.", |call| {
        method(call, Method::Spyh)
    }),
    function(
        "transition_tour",
        &[required("machine", Machine), optional("reset_cost", Num)],
        Suite,
        "Takes every reachable transition with the fewest resets and then the fewest inputs, or at the least cost if a reset has one.",
        |call| {
            let (model, table) = call.deterministic(0)?;
            let reset_cost = call.given(1, Call::count)?.map(|cost| cost as u64);
            suite_for(&model, generation::transition_tour(&table, reset_cost, call.budget)?)
        },
    ),
    function(
        "trim",
        &[required("suite", Suite), required("domain", Domain), optional("reset_cost", Num)],
        Suite,
        "Drops tests until it is `non-reducible` under the domain. It catches all that it caught there.",
        trim,
    ),
];

fn method(call: &mut Call, method: Method) -> Outcome {
    let (model, table) = call.deterministic(0)?;
    let (extra, minimal) = (call.count(1)?, table.minimize());
    let tests = generate(&minimal.machine, method, extra, call.budget);
    suite_for(
        &model,
        tests.map_err(|obstacle| narrate::obstacle(obstacle, &model, &minimal, extra))?,
    )
}

fn complete_suite(call: &mut Call) -> Outcome {
    let (model, table) = call.deterministic(0)?;
    let (extra, states) = (call.given(1, Call::count)?, call.given(2, Call::count)?);
    let access = call.given(3, |call, position| call.words_for(position, &model))?;
    let promise = match (extra, states, &access) {
        (Some(extra), None, None) => Promise::Extra(extra),
        (Some(extra), None, Some(access)) => Promise::Near(access, extra),
        (None, Some(states), None) => Promise::States(states),
        (None, Some(_), Some(_)) => {
            return Err(Fault::new(
                Code::Arguments,
                "`access` goes with `extra`, not with `states`",
            )
            .at(3)
            .into());
        }
        _ => {
            let fault =
                Fault::new(Code::Arguments, "`complete_suite` takes either `extra` or `states`");
            return Err(fault
                .help("`extra: k` makes it k-A-complete, and `states: m` makes it m-complete")
                .into());
        }
    };
    let (mut keep, reset_cost) = (Arc::default(), reset_cost(call, 5)?);
    if let Some(tests) = call.given(4, Call::words)? {
        let misfit = |why| machines::undecided(why, &model, Some(4));
        let kept = pair::Suite::for_machine(&model.machine, &tests).map_err(misfit)?;
        if is_enough(call, &kept, &table, promise)? {
            return suite_for(&model, kept.tests.maximal()?);
        }
        keep = kept.tests;
    }
    let minimal = table.minimize();
    let request = Request { promise, keep: &keep, reset_cost };
    let tests = generation::complete_suite(&minimal.machine, &request, call.budget);
    suite_for(
        &model,
        tests.map_err(|obstacle| {
            narrate::obstacle(obstacle, &model, &minimal, extra.unwrap_or(0))
        })?,
    )
}

/// Whether the tests to keep are soon proved to need nothing more. The generator can tell that
/// only if they are built on its own state cover.
fn is_enough(
    call: &Call,
    kept: &pair::Suite<tspec_core::machine::Machine>,
    table: &Mealy,
    promise: Promise,
) -> Result<bool, Stop> {
    let spelt = |words| WordSet::new(kept.pair.specification.inputs().clone(), words);
    let domain = match promise {
        Promise::Extra(extra) => pair::Domain::k_a(spelt(table.state_cover()?), extra),
        Promise::Near(access, extra) => {
            pair::Domain::Described(Family::Near(spelt(access.clone()), extra))
        }
        Promise::States(most) => pair::Domain::Described(Family::States(most)),
    };
    let steps = (20_000_000 + 1000 * kept.tests.node_count() as u64).min(call.budget.left() / 4);
    let verdict =
        call.budget.attempt(steps, || Ok(escape(&kept.under(domain), None, call.budget)))?;
    Ok(matches!(verdict, Some(Ok(Verdict::Proved(_)))))
}

fn trim(call: &mut Call) -> Outcome {
    let whole = call.tied(0)?;
    let tied = pairs::for_machine(&whole, 0)?;
    let narrowed = tied.suite.under(call.domain(1)?);
    narrowed.pair.candidates.admit_size()?;
    let trimmed = generation::trim(&narrowed, reset_cost(call, 2)?, call.budget);
    let trimmed = trimmed.map_err(|why| machines::undecided(why, &tied.subject(), Some(1)))?;
    if trimmed.undecided > 0 {
        call.caller.warn(Code::Untrimmed, narrate::untrimmed(trimmed.undecided));
    }
    pairs::tie_to(&whole.pair, word_set(&whole.pair, trimmed.tests), None)
}

pub(super) fn non_reducible(call: &mut Call, tied: &MachineSuite) -> Outcome {
    let verdict = generation::non_reducible(&tied.suite, call.budget);
    match verdict.map_err(|why| machines::undecided(why, &tied.subject(), None))? {
        Verdict::Proved(()) => call.verdict(true, || narrate::irreducible(&tied.suite.tests)),
        Verdict::Refuted(test) => call.verdict(false, || narrate::redundant(&test, tied)),
        Verdict::Unknown((test, progress)) => {
            Err(narrate::undecided(&test, &progress, tied).into())
        }
    }
}

/// The price only steers a search, so a whole number will do for it.
fn reset_cost(call: &mut Call, position: usize) -> Result<u32, Stop> {
    let price = call.given(position, Call::number)?.unwrap_or(1.into());
    if price.is_negative() {
        return Err(Fault::new(Code::OutOfRange, format!("a reset cannot cost {price}"))
            .at(position)
            .into());
    }
    Ok(price.to_ratio().round().to_u32().unwrap_or(u32::MAX))
}

fn suite_for(model: &Model, tests: Words) -> Outcome {
    tie(model, &WordSet::new(model.machine.inputs().clone(), tests), None)
}
