//! What must be assumed for a suite to be complete.

use std::sync::Arc;

use num_rational::BigRational;
use num_traits::One;
use tspec_core::finite::{Bits, Costs, Score};
use tspec_core::solve::{Budget, Limit, Optimum};

use super::measures::{scored, set_of};
use super::selection::{scaled, weigh};
use crate::builtins::Call;
use crate::builtins::call::optimum_in;
use crate::builtins::entry::builtins;
use crate::narrate::verdicts::Judged;
use crate::narrate::{Account, pairs};
use crate::pairs::class::in_class;
use crate::pairs::listing::{self, Detail, listed};
use crate::pairs::membership::admitted;
use crate::pairs::{escape, open};
use crate::value::evidence::Decision;
use crate::value::{self, Listing, Outcome, Stop, Value, unpack};
use tspec_core::classes::Class;

const TRIED: Limit =
    Limit { counts: "hypotheses to combine for a pair that is not listed", most: 16 };

builtins!(
    /// Whether the suite is complete under the hypothesis, and not without it.
    /// Example: `enables(NotHigh, One)`
    fn enables(call: &mut Call, hypothesis: AnyDomain, suite: AnySuite) -> Bool {
        let budget = call.budget;
        enables(
            call,
            "the suite is complete",
            escape(&suite.under(hypothesis), None, budget),
            || escape(&suite, None, budget),
        )
    }

    /// Whether the pair is in Class I under the hypothesis, and not without it.
    /// Example: `enables(fsms(states: 2), Gates)`
    fn enables(call: &mut Call, hypothesis: AnyDomain, pair: Pair) -> Bool {
        let budget = call.budget;
        enables(
            call,
            "the pair is in Class I",
            in_class(&Arc::new(pair.under(hypothesis)), Class::I, budget),
            || in_class(&pair, Class::I, budget),
        )
    }

    /// The fewest, or lightest, candidates without which the suite is complete (FR).
    /// Example: `function_removal(One, keep_correct: true) == { high }`
    fn function_removal(
        call: &mut Call,
        suite: AnySuite,
        weight: Option<Lambda<Behaviour, Num>>,
        keep_correct: Option<Bool>,
    ) -> Set<Behaviour> {
        let (listing, score) = scored(call, &suite)?;
        if keep_correct == Some(true) {
            return set_of(score.caught().zeroes().map(|faulty| listing.faulty(faulty)).collect());
        }
        let all = listing.correct.iter().chain(&listing.faulty).cloned();
        let weights = weight.map(|weight| weigh(call, weight, all)).transpose()?;
        let weights =
            weights.unwrap_or_else(|| Costs::uniform(listing.correct.len() + listing.faulty.len()));
        candidates(
            &listing,
            &score.function_removal(&weights.multiples, call.budget).map_err(open)?,
        )
    }

    /// The hypotheses that make the suite complete and remove the fewest candidates (FH). Absent if
    /// all do not suffice.
    /// Example: `weakest_hypotheses(One, { NotHigh }) == { NotHigh }`
    fn weakest_hypotheses(
        call: &mut Call,
        suite: AnySuite,
        hypotheses: Set<Hypothesis>,
    ) -> Set<Hypothesis> {
        let (hypotheses, budget) = (repertoire(&hypotheses)?, call.budget);
        let listing = listed(&suite.pair, Detail::All, budget)?;
        let (score, removals) = (
            listing.score(&suite.pair, &suite.tests, budget)?,
            removals(&suite.pair, &listing, &hypotheses, budget)?,
        );
        let found = score.weakest_hypotheses(&removals, budget).map_err(open)?;
        choice(found, &hypotheses, "number of removed candidates", &BigRational::one(), || {
            beyond_help(&listing, &score, &removals)
        })
    }

    /// The hypotheses of least total weight that make the suite complete (HA). Absent if all do not
    /// suffice.
    /// Example: `fewest_hypotheses(One, { NotHigh }) == { NotHigh }`
    fn fewest_hypotheses(
        call: &mut Call,
        suite: AnySuite,
        hypotheses: Set<Hypothesis>,
    ) -> Set<Hypothesis> {
        let (hypotheses, budget) = (repertoire(&hypotheses)?, call.budget);
        let weights = Costs::new(&Vec::from_iter(
            hypotheses.iter().map(|hypothesis| hypothesis.weight.to_ratio()),
        ))?;
        let objective = if weights.is_uniform() { "size" } else { "total weight" };
        let Some(listing) = listing::list(&suite.pair, Detail::All, budget)? else {
            let found = by_trial(&suite, &hypotheses, &weights, budget)?;
            return choice(found, &hypotheses, objective, &weights.unit, || {
                "the suite is not complete under all the hypotheses".into()
            });
        };
        let (score, removals) = (
            listing.score(&suite.pair, &suite.tests, budget)?,
            removals(&suite.pair, &listing, &hypotheses, budget)?,
        );
        let found = score.fewest_hypotheses(&removals, &weights.multiples, budget).map_err(open)?;
        choice(found, &hypotheses, objective, &weights.unit, || {
            beyond_help(&listing, &score, &removals)
        })
    }

    /// The candidates that some of the hypotheses remove.
    /// Example: `removed(Programs, { NotHigh }) == { high }`
    fn removed(call: &mut Call, pair: Pair, hypotheses: Set<Hypothesis>) -> Set<Behaviour> {
        let (hypotheses, budget) = (repertoire(&hypotheses)?, call.budget);
        let listing = listed(&pair, Detail::All, budget)?;
        let removed = removals(&pair, &listing, &hypotheses, budget)?
            .iter()
            .fold(Bits::new(), |all, one| &all | one);
        candidates(&listing, &removed)
    }
);

/// The claim holds `with` the hypothesis and not `without`. Either half refutes it alone.
fn enables(
    call: &mut Call,
    claim: &str,
    with: Result<Decision, Stop>,
    without: impl FnOnce() -> Result<Decision, Stop>,
) -> Outcome {
    let retell = |judged: Judged, lead: String| Judged {
        account: Account {
            summary: format!("{lead}: {}", judged.account.summary),
            labels: Vec::new(),
            ..judged.account
        },
        ..judged
    };
    let with = match with.and_then(Decision::judged) {
        Ok(with) if !with.holds => {
            return retell(with, "the hypothesis is not enough".into()).claim(call);
        }
        Err(stop) if !matches!(stop, Stop::Unknown(_)) => return Err(stop),
        open => open,
    };
    if without()?.witness()?.is_none() {
        return call
            .verdict(false, || Account::evaluated(format!("{claim} without the hypothesis")));
    }
    retell(with?, format!("{claim} only under the hypothesis")).claim(call)
}

fn repertoire(hypotheses: &value::Set) -> Result<Vec<Arc<value::Hypothesis>>, Stop> {
    Ok(hypotheses.members()?.map(|member| unpack!(member, Hypothesis)).collect())
}

/// The candidates that each hypothesis removes, with the correct ones numbered first.
fn removals(
    pair: &value::Pair,
    listing: &Listing,
    hypotheses: &[Arc<value::Hypothesis>],
    budget: &Budget,
) -> Result<Vec<Bits>, Stop> {
    let all = [&listing.correct[..], &listing.faulty].concat();
    let removal = |hypothesis: &Arc<value::Hypothesis>| {
        let stays = admitted(&hypothesis.domain, &all, pair.specification(), budget)?;
        let mut removed = Bits::with_capacity(all.len());
        removed.extend(
            (usize::from(listing::specification_stays(pair))..all.len())
                .filter(|&candidate| !stays[candidate]),
        );
        Ok(removed)
    };
    hypotheses.iter().map(removal).collect()
}

fn candidates(listing: &Listing, numbers: &Bits) -> Outcome {
    let all = listing.correct.iter().chain(&listing.faulty).enumerate();
    set_of(all.filter(|entry| numbers.contains(entry.0)).map(|entry| entry.1.clone()).collect())
}

fn beyond_help(listing: &Listing, score: &Score, removals: &[Bits]) -> String {
    let stays = |candidate: usize| !removals.iter().any(|removed| removed[candidate]);
    let couple = score
        .undistinguished()
        .find(|couple| stays(couple.correct) && stays(listing.correct.len() + couple.faulty));
    format!(
        "under all the hypotheses, {}",
        couple.map(|couple| pairs::inseparable(&listing.couple(couple))).unwrap_or_default()
    )
}

fn choice(
    found: Optimum<Vec<u32>>,
    hypotheses: &[Arc<value::Hypothesis>],
    objective: &'static str,
    unit: &BigRational,
    why_absent: impl FnOnce() -> String,
) -> Outcome {
    let found = found.try_map(|chosen| {
        set_of(
            chosen.iter().map(|&one| Value::Hypothesis(hypotheses[one as usize].clone())).collect(),
        )
    })?;
    optimum_in(
        found,
        objective,
        |lower, upper| (scaled(unit, lower), upper.map(|upper| scaled(unit, upper))),
        why_absent,
    )
}

/// Where the candidates cannot be listed, tries the sets of hypotheses, lightest first.
fn by_trial(
    suite: &value::Suite,
    hypotheses: &[Arc<value::Hypothesis>],
    weights: &Costs,
    budget: &Budget,
) -> Result<Optimum<Vec<u32>>, Stop> {
    TRIED.admit(hypotheses.len()).map_err(open)?;
    let members = |set: u32| (0..hypotheses.len() as u32).filter(move |one| set >> one & 1 == 1);
    let suffices = |set: u32| {
        let narrowed = members(set)
            .fold(suite.clone(), |suite, one| suite.under(hypotheses[one as usize].domain.clone()));
        Ok::<_, Stop>(escape(&narrowed, None, budget)?.witness()?.is_none())
    };
    let mut sets: Vec<u32> = (0..1 << hypotheses.len()).collect();
    if suffices(sets[sets.len() - 1]) == Ok(false) {
        return Ok(Optimum::Impossible);
    }
    sets.sort_by_key(|&set| {
        (members(set).map(|one| weights.multiples[one as usize]).sum::<u64>(), set.count_ones())
    });
    for set in sets {
        if suffices(set)? {
            return Ok(Optimum::Exact(members(set).collect()));
        }
    }
    Ok(Optimum::Impossible)
}
