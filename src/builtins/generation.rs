//! Methods that make suites, and that cut them down.

use std::sync::Arc;

use num_traits::ToPrimitive;
use tspec_core::completeness::escape;
use tspec_core::generation::{self, Method, Promise, Request, generate};
use tspec_core::machine::Mealy;
use tspec_core::pair::{self, Family, Verdict};
use tspec_core::words::{WordSet, Words};

use super::Call;
use super::entry::builtins;
use crate::narrate::{generation as narrate, machines};
use crate::pairs::suite::word_set;
use crate::pairs::{self, tie};
use crate::source::Code;
use crate::value::{EvalError, MachineSuite, Model, Number, Outcome, Stop};

builtins!(
    /// The cheapest suite that tspec can make: `extra`-A-complete for the state cover, complete
    /// under `near(access, extra)`, or `states`-complete. It runs every test of `keep`.
    /// Example: `complete_suite(Gate, states: 3, keep: Smoke) is 3-complete`
    fn complete_suite(
        call: &mut Call,
        machine: Deterministic,
        extra: Option<Count>,
        states: Option<Count>,
        access: Option<At<Words>>,
        keep: Option<At<Words>>,
        reset_cost: Option<ResetCost>,
    ) -> Suite {
        let (model, table) = machine;

        let access = access
            .map(|access| Ok::<_, Stop>((access.over(&model)?, access.position)))
            .transpose()?;
        let promise = match (extra, states, &access) {
            (Some(extra), None, None) => Promise::Extra(extra),
            (Some(extra), None, Some((access, _))) => Promise::Near(access, extra),
            (None, Some(states), None) => Promise::States(states),
            (None, Some(_), Some((_, position))) => {
                return Err(EvalError::new(
                    Code::Arguments,
                    "`access` goes with `extra`, not with `states`",
                )
                .at(*position)
                .into());
            }
            _ => {
                let error = EvalError::new(
                    Code::Arguments,
                    "`complete_suite` takes either `extra` or `states`",
                );
                return Err(error
                    .help("`extra: k` makes it k-A-complete, and `states: m` makes it m-complete")
                    .into());
            }
        };
        let mut kept_tests = Arc::default();
        if let Some(tests) = keep {
            let misfit = |why| machines::undecided(why, &model, Some(tests.position));
            let kept = pair::Suite::for_machine(&model.machine, &tests).map_err(misfit)?;
            if is_enough(call, &kept, &table, promise)? {
                return suite_for(&model, kept.tests.maximal()?);
            }
            kept_tests = kept.tests;
        }
        let minimal = table.minimize();
        let request = Request { promise, keep: &kept_tests, reset_cost: rounded(reset_cost) };
        let tests = generation::complete_suite(&minimal.machine, &request, call.budget);
        suite_for(
            &model,
            tests.map_err(|obstacle| {
                narrate::obstacle(obstacle, &model, &minimal, extra.unwrap_or(0))
            })?,
        )
    }

    /// The W method of Vasilevskii and Chow.
    /// Example: `w_method(Gate, extra: 1) is 3-complete`
    fn w_method(call: &mut Call, machine: Deterministic, extra: Count) -> Suite {
        method(call, machine, extra, Method::W)
    }

    /// The Wp method of Fujiwara et al.
    /// Example: `wp_method(Gate, extra: 1) is 3-complete`
    fn wp_method(call: &mut Call, machine: Deterministic, extra: Count) -> Suite {
        method(call, machine, extra, Method::Wp)
    }

    /// The method of harmonised state identifiers.
    /// Example: `hsi_method(Gate, extra: 1) is 3-complete`
    fn hsi_method(call: &mut Call, machine: Deterministic, extra: Count) -> Suite {
        method(call, machine, extra, Method::Hsi)
    }

    /// The UIOv method. Every state needs a UIO.
    /// Example: `uiov_method(Gate, extra: 1) is 3-complete`
    fn uiov_method(call: &mut Call, machine: Deterministic, extra: Count) -> Suite {
        method(call, machine, extra, Method::Uiov)
    }

    /// The method of an adaptive distinguishing sequence, which must exist.
    /// Example: `ads_method(Gate, extra: 1) is 3-complete`
    fn ads_method(call: &mut Call, machine: Deterministic, extra: Count) -> Suite {
        method(call, machine, extra, Method::Ads)
    }

    /// As much of an adaptive distinguishing sequence as there is, and harmonised identifiers for
    /// the rest.
    /// Example: `hybrid_ads_method(Gate, extra: 1) is 3-complete`
    fn hybrid_ads_method(call: &mut Call, machine: Deterministic, extra: Count) -> Suite {
        method(call, machine, extra, Method::HybridAds)
    }

    /// The H method of Dorofeeva, El-Fakih and Yevtushenko.
    /// Example: `h_method(Gate, extra: 1) is 3-complete`
    fn h_method(call: &mut Call, machine: Deterministic, extra: Count) -> Suite {
        method(call, machine, extra, Method::H)
    }

    /// The SPY method of Simão, Petrenko and Yevtushenko.
    /// Example: `spy_method(Gate, extra: 1) is 3-complete`
    fn spy_method(call: &mut Call, machine: Deterministic, extra: Count) -> Suite {
        method(call, machine, extra, Method::Spy)
    }

    /// The SPYH method of Soucha and Bogdanov.
    /// Example: `spyh_method(Gate, extra: 1) is 3-complete`
    fn spyh_method(call: &mut Call, machine: Deterministic, extra: Count) -> Suite {
        method(call, machine, extra, Method::Spyh)
    }

    /// Takes every reachable transition with the fewest resets and then the fewest inputs, or at
    /// the least cost if a reset has one.
    /// Example: `cost(transition_tour(Gate)) == 5`
    fn transition_tour(
        call: &mut Call,
        machine: Deterministic,
        reset_cost: Option<Count>,
    ) -> Suite {
        let (model, table) = machine;
        let reset_cost = reset_cost.map(|cost| cost as u64);
        suite_for(&model, generation::transition_tour(&table, reset_cost, call.budget)?)
    }

    /// Drops tests until it is `non-reducible` under the domain. It catches all that it caught
    /// there.
    /// Example: `trim(Full, mutants(Gate)) is complete under mutants(Gate)`
    fn trim(
        call: &mut Call,
        suite: At<Suite>,
        domain: At<Domain>,
        reset_cost: Option<ResetCost>,
    ) -> Suite {
        let tied = pairs::for_machine(&suite, suite.position)?;
        let narrowed = tied.suite.under(domain.value);
        narrowed.pair.candidates.admit_size()?;
        let trimmed = generation::trim(&narrowed, rounded(reset_cost), call.budget);
        let trimmed = trimmed
            .map_err(|why| machines::undecided(why, &tied.subject(), Some(domain.position)))?;
        if trimmed.undecided > 0 {
            call.caller.warn(Code::Untrimmed, narrate::untrimmed(trimmed.undecided));
        }
        pairs::tie_to(&suite.pair, word_set(&suite.pair, trimmed.tests), None)
    }
);

fn method(
    call: &Call,
    (model, table): (Model, Arc<Mealy>),
    extra: usize,
    method: Method,
) -> Outcome {
    let minimal = table.minimize();
    let tests = generate(&minimal.machine, method, extra, call.budget);
    suite_for(
        &model,
        tests.map_err(|obstacle| narrate::obstacle(obstacle, &model, &minimal, extra))?,
    )
}

/// Whether the tests to keep are soon proved to need nothing more. The generator can tell that
/// only if they are built on its own state cover.
fn is_enough(
    call: &Call,
    kept: &pair::Suite,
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
fn rounded(reset_cost: Option<Number>) -> u32 {
    reset_cost.map_or(1, |price| price.to_ratio().round().to_u32().unwrap_or(u32::MAX))
}

fn suite_for(model: &Model, tests: Words) -> Outcome {
    tie(model, &WordSet::new(model.machine.inputs().clone(), tests), None)
}
