//! The standard reductions, and the suites that they give.

use std::sync::Arc;

use tspec_core::Error;
use tspec_core::classes::{Problem, chain_rate};
use tspec_core::solve::Halt;

use crate::builtins::Call;
use crate::builtins::entry::builtins;
use crate::narrate::reductions;
use crate::pairs::class::{from_class_one, in_class};
use crate::pairs::described::Described;
use crate::pairs::listing::{Detail, list};
use crate::pairs::programs::Programs;
use crate::pairs::tie_to;
use crate::source::Code;
use crate::value::{Domain, Family, Number, Pair, Set, Stop, Unknown, Value};

/// A derived suite with more steps than this is pointed out as too large to run.
const RUNNABLE_STEPS: u64 = 1_000_000_000;

builtins!(
    /// The pair is in the class, and a chain of reductions leads to TF (or TFSM), TEFSM, TTEFSM,
    /// TFA or TTM.
    /// Example: `Trips in Class I via reduction to TF`
    #[operator("via reduction to", written = "{pair} in Class N via reduction to PROBLEM")]
    fn via_reduction_to(call: &mut Call, pair: Pair, class: Count, problem: Count) -> Bool {
        let budget = call.budget;
        let (name, goal) = Problem::GOALS[problem];
        let chain = match (Described::of(&pair, budget)?, Programs::of(&pair)) {
            (Some(described), _) => described.reduce(goal, budget)?,
            (_, programs) => programs.and_then(|programs| programs.reduce(goal)),
        };
        match chain {
            Some(chain) => from_class_one(&pair, class, chain, budget)?.claim(call),
            None => match in_class(&pair, 1, budget)? {
                judged if judged.escapes => judged.claim(call),
                _ => {
                    let reason = format!(
                        "{} is in Class I, but no known chain of reductions leads from it to {name}",
                        pair.name
                    );
                    Err(Unknown {
                        reason,
                        help: Some("drop the `via`".into()),
                        ..Unknown::default()
                    }
                    .into())
                }
            },
        }
    }

    /// A complete suite, through the reductions. Absent if the pair is not in Class I.
    /// Example: `derive(Trips) is complete`
    fn derive(call: &mut Call, pair: Pair) -> AnySuite {
        let budget = call.budget;
        // A listed machine may be nondeterministic, and so beyond any suite.
        let is_hopeless =
            list(&pair, Detail::Listed, budget)?.is_some() && in_class(&pair, 1, budget)?.escapes;
        let derived = match (Described::of(&pair, budget)?, Programs::of(&pair)) {
            _ if is_hopeless => None,
            (Some(described), _) => through_reductions(call, &described, &pair)?,
            (_, Some(programs)) => programs.derive(&pair)?,
            _ => None,
        };
        if let Some(suite) = derived {
            return Ok(suite);
        }
        let judged = in_class(&pair, 1, budget)?;
        if judged.escapes {
            return Err(Stop::Absent(
                format!("{} is not in Class I: {}", pair.name, judged.account.summary).into(),
            ));
        }
        let help = format!("for listed candidates, `minimum_suite({})` is complete", pair.name);
        Err(Unknown {
            reason: format!("no reduction gives a suite for {}", pair.name),
            help: Some(help),
            ..Unknown::default()
        }
        .into())
    }

    /// The distinguishing rate of all words of this length, among one machine for each way to
    /// answer the words of length `stage`.
    /// Example: `chain_rate(Gate, depth: 2, stage: 2) == 1`
    fn chain_rate(call: &mut Call, machine: At<Deterministic>, depth: Count, stage: Count) -> Num {
        let (model, table) = &*machine;
        if !table.minimize().machine.is_total() {
            return Err(machine
                .error(Code::Inapplicable, "the chain is for a total machine")
                .into());
        }
        let (inputs, outputs) = (table.input_count(), model.machine.outputs().len());
        Ok(Number::from(chain_rate(inputs, outputs, depth, stage)?).into())
    }

    /// The deterministic functions that are right on at most k inputs.
    /// Example: `agreeing(1) <= agreeing(2)`
    fn agreeing(call: &mut Call, k: Count) -> Functions {
        Ok(Domain::Described(Family::Agreeing(k)).into())
    }
);

fn through_reductions(
    call: &mut Call,
    described: &Described,
    pair: &Arc<Pair>,
) -> Result<Option<Value>, Stop> {
    let smaller = format!(
        "`complete_suite(unfold({}), extra: 1)` is k-A-complete for the unfolded machine, and far smaller",
        pair.name
    );
    let derived = described.setting.derive(call.budget).map_err(|why| {
        match (matches!(why, Error::Halted(Halt::TooLarge(_))), described.stuck(why)) {
            (true, Stop::Error(error)) => error.help(&smaller).into(),
            (_, stop) => stop,
        }
    })?;
    let Some(derived) = derived else { return Ok(None) };
    let size = reductions::suite_size(&derived.tests);
    if derived.tests.words.effort().1 > RUNNABLE_STEPS.into() {
        call.caller.warn(
            Code::TooLargeToRun,
            format!("this suite is too large to run, at {size}; {smaller}"),
        );
    }
    call.remark(|| {
        let chain = described
            .setting
            .instance()
            .filter(|_| !derived.chain.is_empty())
            .map(|instance| reductions::chain(&instance, &derived.chain));
        chain.unwrap_or_default().note(format!("It has {size}."))
    });
    tie_to(pair, Set::Words(derived.tests), None).map(Some)
}
