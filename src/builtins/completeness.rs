//! Claims that a suite is complete.

use std::sync::Arc;

use super::Call;
use super::signature::{Builtin, Sig, Sig::*, operator, property, required};
use crate::narrate::{completeness, machines, witness};
use crate::theory::completeness::escape;
use crate::theory::machine::Machine;
use crate::theory::pair::{self, Family, Misfit, Undecided, Verdict};
use crate::theory::words::WordSet;
use crate::value::{MachineSuite, Model, Outcome, Value};

pub static TABLE: &[Builtin] = &[
    operator(
        "under",
        &[required("suite", Suite), required("domain", Domain)],
        Suite,
        "Narrows the candidates of a claim.",
        |call| {
            let tied = call.suite(0)?;
            let suite = tied.suite.under(call.domain(1)?);
            suite.pair.candidates.admit_size()?;
            Ok(Value::Suite(Arc::new(MachineSuite { suite, origin: tied.origin.clone() })))
        },
    ),
    property("complete", &[required("suite", Suite)], "No faulty candidate passes.", |call| {
        let tied = call.suite(0)?;
        decide(call, &tied, None, None)
    }),
    property(
        "{m}-complete",
        &[required("suite", Suite), required("m", Num)],
        "`complete under fsms(states: m)`.",
        |call| {
            let (tied, states) = (call.suite(0)?, call.count(1)?);
            decide(
                call,
                &tied,
                Some(pair::Domain::Described(Family::States(states))),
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
                Some(pair::Domain::k_a(access, extra)),
                is_cover.then(|| format!("extra: {extra}")),
            )
        },
    ),
];

/// Makes a set of words a suite for `model`. An error in the words is reported at `argument`.
pub fn tie(model: &Model, tests: &WordSet, argument: Option<usize>) -> Outcome {
    let suite = pair::Suite::for_machine(&model.machine, tests).map_err(|why| {
        let about_words = !matches!(why, Undecided::Misfit(Misfit::Nondeterministic(_)));
        machines::undecided(why, model, argument.filter(|_| about_words))
    })?;
    Ok(Value::Suite(Arc::new(MachineSuite { suite, origin: model.origin.clone() })))
}

/// `bound` is the argument with which `complete_suite` would repair the suite.
fn decide(
    call: &mut Call,
    tied: &MachineSuite,
    domain: Option<pair::Domain<Machine>>,
    bound: Option<String>,
) -> Outcome {
    let suite = domain.map_or_else(|| tied.suite.clone(), |domain| tied.suite.under(domain));
    match escape(&suite, None, call.budget)
        .map_err(|why| machines::undecided(why, &tied.subject(), None))?
    {
        Verdict::Proved(proof) => {
            proof
                .caveats
                .iter()
                .map(|&caveat| completeness::caveat(caveat))
                .for_each(|(code, message)| call.caller.warn(code, message));
            call.verdict(true, || completeness::proof(&proof, &suite.pair.candidates))
        }
        Verdict::Refuted(found) => {
            let remedy = bound.zip(call.caller.name_of(0)).map(|(bound, name)| {
                format!("complete_suite({}, {bound}, keep: {name})", tied.origin.name)
            });
            call.verdict(false, || witness::account(&found, tied, remedy))
        }
        Verdict::Unknown(progress) => Err(completeness::progress(&progress).into()),
    }
}
