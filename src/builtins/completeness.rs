//! Claims that a suite is complete.

use std::sync::Arc;

use tspec_core::machine::Machine;
use tspec_core::pair::{self, Family};
use tspec_core::words::WordSet;

use super::Call;
use super::pairs::criteria::without_subject;
use super::signature::{Builtin, Sig, Sig::*, operator, property, required};
use crate::pairs::escape;
use crate::pairs::mealy::escape_machine;
use crate::value::{self, MachineSuite, Outcome, Stop, Value, unpack};

const UNDER: &str = "Narrows the candidates of a claim.";

pub static TABLE: &[Builtin] = &[
    operator(
        "under",
        &[required("suite", AnySuite), required("domain", AnyDomain)],
        AnySuite,
        UNDER,
        |call| {
            let suite = call.tied(0)?;
            Ok(Value::Suite(Arc::new(value::Suite {
                pair: under(call, &suite.pair)?,
                tests: suite.tests.clone(),
            })))
        },
    ),
    operator(
        "under",
        &[required("pair", Pair), required("domain", AnyDomain)],
        Pair,
        UNDER,
        |call| {
            let pair = call.pair(0)?;
            under(call, &pair).map(Value::Pair)
        },
    ),
    operator(
        "under",
        &[required("criterion", Criterion), required("domain", AnyDomain)],
        Criterion,
        UNDER,
        |call| {
            let mut criterion = Arc::unwrap_or_clone(unpack!(call.value(0)?, Criterion));
            let subject = criterion.subject.ok_or_else(without_subject)?;
            criterion.subject = Some(under(call, &subject)?);
            Ok(Value::Criterion(Arc::new(criterion)))
        },
    ),
    operator(
        "under",
        &[required("reduction", Reduction), required("domain", AnyDomain)],
        Reduction,
        UNDER,
        |call| {
            let mut reduction = Arc::unwrap_or_clone(unpack!(call.value(0)?, Reduction));
            reduction.source = under(call, &reduction.source)?;
            Ok(Value::Reduction(Arc::new(reduction)))
        },
    ),
    property(
        "complete",
        &[required("suite", AnySuite)],
        "It distinguishes every faulty candidate from every correct one.",
        |call| escape(&*call.tied(0)?, None, call.budget)?.claim(call),
    ),
    property(
        "{m}-complete",
        &[required("suite", Suite), required("m", Num)],
        "`complete under fsms(states: m)`.",
        |call| {
            let (tied, states) = (call.suite(0)?, call.count(1)?);
            decide(
                call,
                &tied,
                pair::Domain::Described(Family::States(states)),
                Some(format!("states: {states}")),
            )
        },
    ),
    property(
        "{k}-{A}-complete",
        &[required("suite", Suite), required("k", Num), required("A", Sig::WORDS)],
        "`complete under near(A, k) | merging(A)`.",
        |call| {
            let (tied, extra) = (call.suite(0)?, call.count(1)?);
            let subject = tied.subject();
            let access = WordSet {
                words: call.words_for(2, &subject)?,
                alphabet: subject.machine.inputs().clone(),
            };
            let is_cover = subject
                .machine
                .table()
                .is_ok_and(|table| table.state_cover().is_ok_and(|cover| cover == *access.words));
            decide(
                call,
                &tied,
                pair::Domain::k_a(access, extra),
                is_cover.then(|| format!("extra: {extra}")),
            )
        },
    ),
];

/// The pair under the call's second argument.
fn under(call: &mut Call, pair: &value::Pair) -> Result<Arc<value::Pair>, Stop> {
    let narrowed = pair.under(call.candidates(1)?);
    narrowed.narrowed().admit_size()?;
    Ok(Arc::new(narrowed))
}

/// `bound` is the argument with which `complete_suite` would repair the suite.
fn decide(
    call: &mut Call,
    tied: &MachineSuite,
    domain: pair::Domain<Machine>,
    bound: Option<String>,
) -> Outcome {
    let narrowed = MachineSuite { suite: tied.suite.under(domain), origin: tied.origin.clone() };
    let repair = bound.zip(call.caller.name_of(0)).map(|(bound, name)| {
        format!("complete_suite({}, {bound}, keep: {name})", tied.origin.name)
    });
    escape_machine(&narrowed, None, repair, call.budget)?.claim(call)
}
