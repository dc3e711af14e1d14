//! How far a suite gets, and where it misses Vaandrager and Melse's condition.

use num_bigint::BigUint;
use tspec_core::completeness::{Candidates, Extent, Shortfall, Threshold};
use tspec_core::machine::Machine;
use tspec_core::wording::{counted, grouped, list};
use tspec_core::words::Words;
use tspec_core::{Input, State, Word};

use super::{Account, spell};
use crate::value::{Anchor, Model};

const LISTED: usize = 12;

pub fn extent(extent: &Extent, subject: &Model) -> String {
    let Extent { states, m, k, transitions, untaken, unreachable, unverified } = extent;
    let (machine, name) = (&subject.machine, &subject.origin.name);
    let size = format!("the minimal form of {name} has {}", counted(states, "state"));
    let mut lines = vec![
        format!("m-complete: {} ({size})", threshold("m", *m)),
        format!("k-A-complete: {} (A is state_cover({name}))", threshold("k", *k)),
        format!(
            "transitions taken: {} of {}",
            grouped(transitions - untaken.len()),
            grouped(transitions)
        ),
    ];
    lines.extend(places(machine, untaken).map(|places| format!("not taken: {places}")));
    if !unreachable.is_empty() {
        let names = unreachable.iter().map(|&state| spell::state(machine, state).into_owned());
        lines.push(format!(
            "unreachable, and so not counted: {}",
            some_of(names, unreachable.len())
        ));
    }
    if let Some((bound, open)) = unverified {
        lines.extend(places(machine, open).map(|places| {
            format!(
                "not verified for m = {bound}: {} ({places})",
                counted(open.len(), "transition")
            )
        }));
    }
    lines.join("\n")
}

fn threshold(name: &str, threshold: Threshold) -> String {
    match (threshold.proved, threshold.refuted) {
        (Some(usize::MAX), _) => format!("for every {name}"),
        (None, Some(0)) => format!("for no {name}"),
        (Some(proved), _) if threshold.is_exact() => format!("up to {name} = {proved}"),
        (proved, refuted) => {
            let known = [
                proved.map(|proved| format!("proved up to {name} = {proved}")),
                refuted.map(|refuted| format!("refuted from {name} = {refuted}")),
            ];
            known
                .into_iter()
                .flatten()
                .chain(["unknown otherwise; raise `--budget`".into()])
                .collect::<Vec<_>>()
                .join(", ")
        }
    }
}

fn places(machine: &Machine, transitions: &[(State, Input)]) -> Option<String> {
    let place = |&(state, input): &(State, Input)| {
        format!("{} in {}", spell::symbol(&machine.inputs()[input]), spell::state(machine, state))
    };
    (!transitions.is_empty()).then(|| some_of(transitions.iter().map(place), transitions.len()))
}

fn some_of(items: impl Iterator<Item = String>, count: usize) -> String {
    let more = count
        .checked_sub(LISTED)
        .filter(|&more| more > 0)
        .map(|more| format!("and {} more", grouped(more)));
    items.take(LISTED).chain(more).collect::<Vec<_>>().join(", ")
}

/// The suite is the call's first argument, and the basis its third.
pub fn shortfall(
    shortfall: &Shortfall,
    machine: &Machine,
    access: &Words,
    extra: usize,
) -> Account {
    let word = |word: &Word| spell::inputs(machine, word);
    let (suite, basis) = (Anchor::Declaration(0), Anchor::Argument(2));
    let (anchor, summary, candidates): (_, _, &[Candidates]) = match shortfall {
        Shortfall::Loose => {
            (suite, "the condition is only for total, deterministic specifications".into(), &[])
        }
        Shortfall::BasisSize { states } => (
            basis,
            format!(
                "a basis needs {}, one for each state, but this has {}",
                counted(states, "word"),
                grouped(access.count())
            ),
            &[],
        ),
        Shortfall::MissingPrefix(prefix) => (
            basis,
            format!("a basis has the prefixes of its words, but this lacks {}", word(prefix)),
            &[],
        ),
        Shortfall::BasisNotApart([a, b]) => {
            (suite, format!("no test tells the basis words {} and {} apart", word(a), word(b)), &[])
        }
        Shortfall::Untested(untested) => {
            (suite, format!("no test starts with {}", word(untested)), &[])
        }
        Shortfall::Unidentified(last) => (
            suite,
            format!("{} in F{extra} is not identified", word(&last.word)),
            std::slice::from_ref(last),
        ),
        Shortfall::NotApart(both) => (
            suite,
            format!(
                "{} and {} have different candidate sets, but no test tells them apart",
                word(&both[0].word),
                word(&both[1].word)
            ),
            both,
        ),
    };
    let mut account = Account::new("Vaandrager and Melse's condition", "the condition fails")
        .label(anchor, summary);
    if !matches!(
        shortfall,
        Shortfall::Loose | Shortfall::BasisSize { .. } | Shortfall::MissingPrefix(_)
    ) {
        let size = usize::try_from(access.count()).unwrap_or(usize::MAX);
        account = account
            .note(format!("basis: {}", some_of(access.iter().map(|each| word(&each)), size)))
            .note(strata(size, machine.inputs().len(), extra));
    }
    for Candidates { word: own, stratum, basis_words } in candidates {
        account = account.note(format!(
            "candidates of {} in F{stratum}: {}",
            word(own),
            some_of(basis_words.iter().map(word), basis_words.len())
        ));
    }
    account.help("the condition is only sufficient: `is k-A-complete` decides exactly")
}

fn strata(basis: usize, inputs: usize, extra: usize) -> String {
    let sizes = std::iter::successors(Some(BigUint::from(basis * inputs + 1 - basis)), |size| {
        Some(size * inputs)
    });
    let sizes: Vec<String> = (0..=extra.min(LISTED))
        .zip(sizes)
        .map(|(stratum, size)| format!("F{stratum} has {}", counted(size, "word")))
        .collect();
    format!("strata: {}", list(&sizes, "and"))
}
