//! How far a suite gets.

use std::sync::Arc;

use tspec_core::completeness::{Threshold, extent, shortfall};
use tspec_core::solve::Halt;

use super::entry::builtins;
use crate::narrate::{Account, coverage, machines};
use crate::value::{self, Estimate, Number, Outcome, Stop, Unknown, Value};

builtins!(
    /// The largest m and k that the suite reaches, its transition coverage, and the transitions
    /// that it does not verify.
    /// Example: `completeness(Full).m >= 3`
    fn completeness(call: &mut Call, suite: MealySuite) -> Report {
        let subject = suite.subject();
        let extent = extent(&suite.suite, call.budget)
            .map_err(|why| machines::undecided(why, &subject, None))?;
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
            None if subject.machine.table().is_err() => Err(Stop::Absent(
                "transitions are verified one by one only for a deterministic specification".into(),
            )),
            None if extent.m.proved != Some(usize::MAX) => Err(Halt::Exhausted.into()),
            known => Ok(Value::Set(value::Set::new(
                known.iter().flat_map(|known| &known.1).map(place).collect(),
            )?)),
        };
        let members = vec![
            ("m", largest("m", extent.m)),
            ("k", largest("k", extent.k)),
            ("coverage", Ok(coverage.into())),
            (
                "untaken",
                Ok(Value::Set(value::Set::new(extent.untaken.iter().map(place).collect())?)),
            ),
            ("unverified", unverified),
        ];
        Ok(Value::Report(Arc::new(value::Report {
            text: coverage::extent(&extent, &subject),
            tree: None,
            members,
        })))
    }

    /// The largest m for which the suite is m-complete. Absent if it is for all.
    /// Example: `completeness(Smoke).m == 1`
    #[member]
    fn m(call: &mut Call, report: Report) -> Num {
        part(&report, "m")
    }

    /// The largest k for which it is k-A-complete, with A the state cover. Absent if it is for none
    /// or all.
    /// Example: `completeness(Full).k == 1`
    #[member]
    fn k(call: &mut Call, report: Report) -> Num {
        part(&report, "k")
    }

    /// The share of the reachable transitions that some test takes.
    /// Example: `completeness(Smoke).coverage == 3 / 4`
    #[member]
    fn coverage(call: &mut Call, report: Report) -> Num {
        part(&report, "coverage")
    }

    /// Each reachable `[state, input]` that no test takes.
    /// Example: `completeness(Smoke).untaken == { [Open, coin] }`
    #[member]
    fn untaken(call: &mut Call, report: Report) -> Set<Seq<Symbol>> {
        part(&report, "untaken")
    }

    /// Each `[state, input]` that is not verified for the next m.
    /// Example: `[Open, coin] in completeness(Smoke).unverified`
    #[member]
    fn unverified(call: &mut Call, report: Report) -> Set<Seq<Symbol>> {
        part(&report, "unverified")
    }

    /// Whether Vaandrager and Melse's condition holds. It implies k-A-completeness, but not the
    /// reverse.
    /// Example: `sufficient(Full, k: 1, access: state_cover(Gate))`
    fn sufficient(call: &mut Call, suite: MealySuite, k: Count, access: At<Words>) -> Bool {
        let subject = suite.subject();
        subject.table().map_err(|clash| machines::nondeterministic(&subject, clash))?;
        let access = access.over(&subject)?;
        let found = shortfall(&suite.suite, k, &access, call.budget)
            .map_err(|why| machines::undecided(why, &subject, None))?;
        call.verdict(found.is_none(), || match found {
        Some(found) => coverage::shortfall(&found, &subject.machine, &access, k),
        None => Account::new("Vaandrager and Melse's condition", format!("every word of F{k} is identified, and apart from the earlier words with other candidates")),
    })
    }
);

fn part(report: &value::Report, name: &str) -> Outcome {
    let found = report.members.iter().find(|member| member.0 == name);
    found.map_or_else(
        || Err(Stop::Absent(format!("this report has no `{name}`").into())),
        |member| member.1.clone(),
    )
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
