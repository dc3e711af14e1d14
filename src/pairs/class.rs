//! The testability class of a pair: by enumeration if it is finite, and else by the rules.

use std::sync::Arc;

use tspec_core::classes::{Class, Fact, classify};
use tspec_core::solve::Budget;

use super::described::Described;
use super::listing::{Detail, list};
use super::programs::Programs;
use super::{Judged, caveats, trees};
use crate::narrate::classes::{self, Ground};
use crate::narrate::{Account, pairs};
use crate::value::{self, Stop, Unknown};

/// Decides whether a pair is in Class I (1) to V (5). It is unless something `escapes`.
pub fn in_class(pair: &Arc<value::Pair>, class: usize, budget: &Budget) -> Result<Judged, Stop> {
    if class == 5 {
        return Ok(Judged::proved(
            Account::new("definition", "every pair is in Class V"),
            Vec::new(),
        ));
    }
    let Some(listing) = list(pair, Detail::StandIns, budget)? else {
        return by_rules(pair, class, None, budget);
    };
    // With finitely many candidates, Classes I to IV are one: a test for each couple is a finite suite.
    match listing.inseparable(pair, budget)? {
        Some(couple) => Ok(Judged::refuted(pairs::untestable(pair, &listing.couple(couple)), None)),
        None => {
            let couples =
                listing.score(pair, &value::Set::new(Vec::new())?, budget)?.couple_count();
            let summary = "there are finitely many candidates, and some test tells each faulty one from each correct one";
            Ok(Judged::proved(Account::new("enumeration", summary), caveats(&listing, couples)))
        }
    }
}

/// Carries an argument for Class I over to `class`. Only Class II asks for more: that the
/// candidates are countable.
pub fn from_class_one(
    pair: &value::Pair,
    class: usize,
    argument: Judged,
    budget: &Budget,
) -> Result<Judged, Stop> {
    if class != 2 || argument.escapes || list(pair, Detail::StandIns, budget)?.is_some() {
        return Ok(argument);
    }
    let known = Ground::new(Fact::FiniteSuite, &argument.account.summary);
    let judged = by_rules(pair, class, Some(known), budget)?;
    Ok(if judged.escapes { judged } else { argument })
}

/// Decides Class I (1) to IV (4) by the rules, from the pair's own facts and one that is `known`.
fn by_rules(
    pair: &value::Pair,
    class: usize,
    known: Option<Ground>,
    budget: &Budget,
) -> Result<Judged, Stop> {
    let (mut grounds, remedy) = if let Some(described) = Described::of(pair, budget)? {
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
    grounds.extend(known);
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
