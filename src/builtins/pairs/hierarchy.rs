//! The class of a pair that is described, the standard reductions, and the suites that they give.

use super::classes::in_class;
use super::described::Described;
use super::judge::Judged;
use super::listing::{Detail, list};
use super::programs::Programs;
use super::trees;
use crate::builtins::Call;
use crate::builtins::signature::{Builtin, Sig::*, function, operator, required};
use crate::narrate::classes::{self, Ground};
use crate::solve::Budget;
use crate::source::Code;
use crate::theory::classes::{Class, Problem, chain_rate, classify};
use crate::value::{self, Domain, Family, Fault, Number, Outcome, Stop, Unknown};

pub static TABLE: &[Builtin] = &[
    operator(
        "via reduction to",
        &[required("pair", Pair), required("class", Num), required("problem", Num)],
        Bool,
        "The pair is in the class, and a chain of reductions leads to TF (or TFSM), TEFSM, TTEFSM, TFA or TTM.",
        via_reduction,
    ),
    function(
        "derive",
        &[required("pair", Pair)],
        AnySuite,
        "A complete suite, through the reductions. Absent if the pair is not in Class I.",
        derive,
    ),
    function(
        "chain_rate",
        &[required("machine", Machine), required("depth", Num), required("stage", Num)],
        Num,
        "The distinguishing rate of all words of this length, among one machine for each way to answer the words of length `stage`.",
        |call| {
            let (model, table) = call.deterministic(0)?;
            if !table.minimize().machine.is_total() {
                return Err(Fault::new(Code::Inapplicable, "the chain is for a total machine")
                    .at(0)
                    .into());
            }
            let (inputs, outputs) = (table.input_count(), model.machine.outputs().len());
            Ok(Number::from(chain_rate(inputs, outputs, call.count(1)?, call.count(2)?)?).into())
        },
    ),
    function(
        "agreeing",
        &[required("k", Num)],
        Functions,
        "The deterministic functions that are right on at most k inputs.",
        |call| Ok(Domain::Described(Family::Agreeing(call.count(0)?)).into()),
    ),
];

/// Decides Class I (1) to IV (4) by the rules.
pub fn by_rules(pair: &value::Pair, class: usize, budget: &Budget) -> Result<Judged, Stop> {
    let (grounds, remedy) = if let Some(described) = Described::of(pair, budget)? {
        (described.grounds(budget)?, described.remedy())
    } else if let Some(programs) = Programs::of(pair) {
        (
            programs.grounds(),
            Some("assume that faults are not rare, with `under agreeing(k)`".into()),
        )
    } else {
        (
            trees::facts(pair, budget)?
                .into_iter()
                .map(|(fact, reason)| Ground::new(fact, reason))
                .collect(),
            None,
        )
    };
    let (facts, class) = (
        Vec::from_iter(grounds.iter().map(|ground| ground.fact)),
        [Class::I, Class::II, Class::III, Class::IV][class - 1],
    );
    let Some(found) = classify(&facts, class) else {
        let reason = format!("no rule tells whether {} is in {}", pair.name, classes::class(class));
        return Err(Unknown {
            reason,
            notes: classes::known(&grounds),
            help: remedy,
            ..Unknown::default()
        }
        .into());
    };
    let mut account = classes::derivation(&found, &grounds);
    account.help = remedy.filter(|_| !found.is_member);
    Ok(Judged { escapes: !found.is_member, account, remedy: None, warnings: Vec::new() })
}

fn via_reduction(call: &mut Call) -> Outcome {
    let (pair, class, budget) = (call.pair(0)?, call.count(1)?, call.budget);
    let (name, goal) = Problem::GOALS[call.count(2)?];
    let chain = match (Described::of(&pair, budget)?, Programs::of(&pair)) {
        (Some(described), _) => described.reduce(goal, budget)?,
        (_, programs) => programs.and_then(|programs| programs.reduce(goal)),
    };
    // Each of the problems lies in Class I, which lies in all others but Class II.
    match chain {
        Some(chain) if class != 2 => chain.claim(call),
        Some(chain) => Some(in_class(&pair, class, budget)?)
            .filter(|judged| judged.escapes)
            .unwrap_or(chain)
            .claim(call),
        None => match in_class(&pair, 1, budget)? {
            judged if judged.escapes => judged.claim(call),
            _ => {
                let reason = format!(
                    "{} is in Class I, but no known chain of reductions leads from it to {name}",
                    pair.name
                );
                Err(Unknown { reason, help: Some("drop the `via`".into()), ..Unknown::default() }
                    .into())
            }
        },
    }
}

fn derive(call: &mut Call) -> Outcome {
    let (pair, budget) = (call.pair(0)?, call.budget);
    // A listed machine may be nondeterministic, and so beyond any suite.
    let is_hopeless =
        list(&pair, Detail::Listed, budget)?.is_some() && in_class(&pair, 1, budget)?.escapes;
    let derived = match (Described::of(&pair, budget)?, Programs::of(&pair)) {
        _ if is_hopeless => None,
        (Some(described), _) => described.derive(call, &pair)?,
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
