//! Claims about testability classes, the reductions between pairs, and the suites that they give.

use tspec_core::classes::{Class, Problem, chain_rate};

use crate::builtins::entry::builtins;
use crate::narrate::verdicts::{self, Judged};
use crate::narrate::{Account, reductions};
use crate::pairs::class::{self, from_class_one, in_class};
use crate::pairs::soundness::{images, soundness};
use crate::pairs::suite::union;
use crate::pairs::{escape, suite_of, tie_to};
use crate::source::Code;
use crate::value::{self, Family, Number, Stop, Unknown};

pub const CLASSES: [&str; 5] = ["I", "II", "III", "IV", "V"];

/// A derived suite with more steps than this is pointed out as too large to run.
const RUNNABLE_STEPS: u64 = 1_000_000_000;

builtins!(
    /// Whether the pair is in a testability class, I to V.
    /// Example: `Programs in Class I`
    #[operator("in Class", written = "{pair} in Class N")]
    fn is_in_class(call: &mut Call, pair: Pair, class: Count) -> Bool {
        in_class(&pair, numbered(class), call.budget)?.claim(call)
    }

    /// The suite is complete, so the pair is in every class; in Class II only if its candidates are
    /// countable.
    /// Example: `Programs in Class I via { 3 }`
    #[operator("via", written = "{pair} in Class N via {suite}")]
    fn via_suite(call: &mut Call, pair: Pair, class: Count, suite: At<Tests>) -> Bool {
        let budget = call.budget;
        let decision =
            escape(&suite_of(&pair, suite.value, Some(suite.position), budget)?, None, budget)?;
        let mut judged = from_class_one(&pair, numbered(class), decision, budget)?.judged()?;
        // The labels and the missing test are for a suite in the first place.
        (judged.account.labels, judged.account.missing_test) = (Vec::new(), None);
        judged.claim(call)
    }

    /// The reduction is sound for the pair, and its target is in Class I.
    /// Example: `Programs in Class I via Same`
    #[operator("via", written = "{pair} in Class N via {reduction}")]
    fn via_declared_reduction(
        call: &mut Call,
        pair: Pair,
        class: Count,
        reduction: Reduction,
    ) -> Bool {
        let (budget, name) = (call.budget, &reduction.target.name);
        let sound = soundness(&pair, &reduction, budget)?;
        let target = in_class(&reduction.target, Class::I, budget)?.judged()?;
        if !target.holds {
            let summary = format!("{name} is not in Class I: {}", target.account.summary);
            return call.verdict(false, || Account { summary, ..target.account });
        }
        let sound = from_class_one(&pair, numbered(class), sound, budget)?.judged()?;
        let note = format!(
            "{} reduces to {name}, which is in Class I: {}.",
            pair.name, target.account.summary
        );
        Judged {
            account: if sound.holds { sound.account.note(note) } else { sound.account },
            ..sound
        }
        .claim(call)
    }

    /// The pair is in the class, and a chain of reductions leads to TF (or TFSM), TEFSM, TTEFSM,
    /// TFA or TTM.
    /// Example: `Trips in Class I via reduction to TF`
    #[operator("via reduction to", written = "{pair} in Class N via reduction to PROBLEM")]
    fn via_reduction_to(call: &mut Call, pair: Pair, class: Count, problem: Count) -> Bool {
        let (budget, (name, goal)) = (call.budget, Problem::GOALS[problem]);
        if let Some(chain) = class::reduce(&pair, goal, budget)? {
            return from_class_one(&pair, numbered(class), chain, budget)?.claim(call);
        }
        let judged = in_class(&pair, Class::I, budget)?.judged()?;
        if !judged.holds {
            return judged.claim(call);
        }
        let reason = format!(
            "{} is in Class I, but no known chain of reductions leads from it to {name}",
            pair.name
        );
        Err(Unknown { reason, help: Some("drop the `via`".into()), ..Unknown::default() }.into())
    }

    /// It turns every complete suite of its target into a complete suite of its source.
    /// Example: `Same is sound`
    #[property]
    fn sound(call: &mut Call, reduction: Reduction) -> Bool {
        soundness(&reduction.source, &reduction, call.budget)?.claim(call)
    }

    /// The tests of the reduction's source that stand for these tests of its target.
    /// Example: `translate(Same, { 3 }) == { 3 }`
    fn translate(call: &mut Call, reduction: Reduction, suite: At<Set<TargetTest>>) -> AnySuite {
        let budget = call.budget;
        let tests = suite.tests_for(&reduction.target, budget)?;
        tie_to(
            &reduction.source,
            union(images(&reduction, tests.members()?, budget)?)?,
            None,
            budget,
        )
    }

    /// A complete suite, through the reductions. Absent if the pair is not in Class I.
    /// Example: `derive(Trips) is complete`
    fn derive(call: &mut Call, pair: Pair) -> AnySuite {
        let (budget, name) = (call.budget, &pair.name);
        let smaller = format!(
            "`complete_suite(unfold({name}), extra: 1)` is k-A-complete for the unfolded machine, and far smaller"
        );
        let derived = class::derive(&pair, budget).map_err(|stop| match stop {
            Stop::Error(error) if error.code == Code::Limit && pair.function().is_none() => {
                error.help(&smaller).into()
            }
            stop => stop,
        })?;
        let Some((tests, chain)) = derived else {
            let judged = in_class(&pair, Class::I, budget)?.judged()?;
            if !judged.holds {
                return Err(Stop::Absent(
                    format!("{name} is not in Class I: {}", judged.account.summary).into(),
                ));
            }
            let reason = format!("{name} is in Class I, but no reduction gives a suite for it");
            let help = Some("`extend` adds tests to a suite until it is complete".into());
            return Err(Unknown { reason, help, ..Unknown::default() }.into());
        };
        if let Some(words) = tests.as_words().filter(|_| pair.function().is_none()) {
            let size = reductions::suite_size(&words);
            if words.words.effort().1 > RUNNABLE_STEPS.into() {
                call.caller.warn(
                    Code::TooLargeToRun,
                    format!("this suite is too large to run, at {size}; {smaller}"),
                );
            }
            call.remark(|| {
                chain
                    .as_ref()
                    .map(verdicts::argument)
                    .unwrap_or_default()
                    .note(format!("It has {size}."))
            });
        }
        tie_to(&pair, tests, None, budget)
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
        Ok(value::Domain::Described(Family::Agreeing(k)).into())
    }
);

/// The class at this position of [`CLASSES`], from 1 on.
fn numbered(class: usize) -> Class {
    [Class::I, Class::II, Class::III, Class::IV, Class::V][class - 1]
}
