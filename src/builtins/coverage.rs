//! How far a suite gets.

use std::sync::Arc;

use tspec_core::completeness::{Threshold, extent, shortfall};
use tspec_core::solve::Halt;

use super::Call;
use super::signature::{Builtin, Parameter, Sig, Sig::*, function, member, required};
use crate::narrate::{Account, coverage, machines};
use crate::value::{self, Estimate, Number, Outcome, Stop, Unknown, Value, unpack};

const REPORT: &[Parameter] = &[required("report", Report)];

pub static TABLE: &[Builtin] = &[
    function(
        "completeness",
        &[required("suite", Suite)],
        Report,
        "The largest m and k that the suite reaches, its transition coverage, and the transitions that it does not verify.",
        completeness,
    ),
    member(
        "m",
        REPORT,
        Num,
        "The largest m for which the suite is m-complete. Absent if it is for all.",
        |call| part(call, "m"),
    ),
    member(
        "k",
        REPORT,
        Num,
        "The largest k for which it is k-A-complete, with A the state cover. Absent if it is for none or all.",
        |call| part(call, "k"),
    ),
    member(
        "coverage",
        REPORT,
        Num,
        "The share of the reachable transitions that some test takes.",
        |call| part(call, "coverage"),
    ),
    member(
        "unverified",
        REPORT,
        Set(&Seq(&Symbol)),
        "Each `[state, input]` that is not verified for the next m.",
        |call| part(call, "unverified"),
    ),
    function(
        "sufficient",
        &[required("suite", Suite), required("k", Num), required("access", Sig::WORDS)],
        Bool,
        "Whether Vaandrager and Melse's condition holds. It implies k-A-completeness, but not the reverse.",
        sufficient,
    ),
];

fn part(call: &mut Call, name: &str) -> Outcome {
    let report = unpack!(call.value(0)?, Report);
    let found = report.members.iter().find(|member| member.0 == name);
    found.map_or_else(
        || Err(Stop::Absent(format!("this report has no `{name}`").into())),
        |member| member.1.clone(),
    )
}

fn completeness(call: &mut Call) -> Outcome {
    let tied = call.suite(0)?;
    let subject = tied.subject();
    let extent =
        extent(&tied.suite, call.budget).map_err(|why| machines::undecided(why, &subject, None))?;
    let coverage = if extent.transitions == 0 {
        1.into()
    } else {
        Number::from(extent.transitions - extent.untaken.len())
            .divide(&extent.transitions.into())?
    };
    let place = |&(state, input): &(tspec_core::State, tspec_core::Input)| {
        Value::word([&subject.machine.states()[state], &subject.machine.inputs()[input]])
    };
    let unverified = match &extent.unverified {
        None if extent.m.proved != Some(usize::MAX) => Err(Halt::Exhausted.into()),
        known => Ok(Value::Set(value::Set::new(
            known.iter().flat_map(|known| &known.1).map(place).collect(),
        )?)),
    };
    let members = vec![
        ("m", largest("m", extent.m)),
        ("k", largest("k", extent.k)),
        ("coverage", Ok(coverage.into())),
        ("unverified", unverified),
    ];
    Ok(Value::Report(Arc::new(value::Report {
        text: coverage::extent(&extent, &subject),
        tree: None,
        members,
    })))
}

fn largest(name: &str, threshold: Threshold) -> Outcome {
    match threshold.proved {
        Some(usize::MAX) => {
            Err(Stop::Absent(format!("the suite is complete for every {name}").into()))
        }
        Some(proved) if threshold.is_exact() => Ok(Number::from(proved).into()),
        None if threshold.is_exact() => {
            Err(Stop::Absent(format!("the suite is complete for no {name}").into()))
        }
        proved => {
            let upper = threshold.refuted.map(|refuted| Number::from(refuted - 1));
            Err(Unknown {
                estimate: proved.map(|lower| Estimate { lower: lower.into(), upper, best: None }),
                ..Halt::Exhausted.into()
            }
            .into())
        }
    }
}

fn sufficient(call: &mut Call) -> Outcome {
    let (tied, extra) = (call.suite(0)?, call.count(1)?);
    let subject = tied.subject();
    let access = call.words_for(2, &subject)?;
    let found = shortfall(&tied.suite, extra, &access, call.budget)
        .map_err(|why| machines::undecided(why, &subject, None))?;
    call.verdict(found.is_none(), || match found {
        Some(found) => coverage::shortfall(&found, &subject.machine, &access, extra),
        None => Account::new("Vaandrager and Melse's condition", format!("every word of F{extra} is identified, and apart from the earlier words with other candidates")),
    })
}
