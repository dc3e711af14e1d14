//! The one question about a suite: does a faulty candidate escape it, and not its rival?
//! Completeness, comparison and extension are written over it.

use tspec_core::solve::Budget;

use super::described::Described;
use super::listing::{self, Detail};
use super::mealy::{escape_machine, for_decider};
use super::programs::Programs;
use super::{Judged, caveats, suite};
use crate::narrate::pairs;
use crate::value::{self, Stop};

/// The rival's tests must be those of a suite for the same pair.
pub fn escape(
    suite: &value::Suite,
    rival: Option<&value::Set>,
    budget: &Budget,
) -> Result<Judged, Stop> {
    if let Some(tied) = for_decider(suite) {
        return escape_machine(&tied, rival.map(suite::words).as_deref(), None, budget);
    }
    let pair = &suite.pair;
    let listing = match listing::list(pair, Detail::StandIns, budget)? {
        Some(listing) => listing,
        None if let Some(programs) = Programs::of(pair) => {
            return programs.escape(&suite.tests, rival, budget);
        }
        None if let Some(described) = Described::of(pair, budget)? => {
            return described.escape(pair, &suite.tests, rival, budget);
        }
        None => listing::listed(pair, Detail::StandIns, budget)?,
    };
    let score = listing.score(pair, &suite.tests, budget)?;
    let escaped = match rival {
        None => score.undistinguished().next(),
        Some(rival) => score.escape_from(&listing.score(pair, rival, budget)?),
    };
    let Some(couple) = escaped else {
        let account = pairs::nothing_escapes(&listing, &score, rival.is_some());
        return Ok(Judged::proved(account, caveats(&listing, score.couple_count())));
    };
    let mut separators = listing.separators(pair, couple, budget)?;
    if let (Some(rival), Some(_)) = (rival, pair.function()) {
        separators.retain(|test| rival.contains(test) == Ok(true));
    }
    let account = pairs::escaped(
        &listing.couple(couple),
        &suite.tests,
        &separators,
        rival.is_none().then_some((&*listing, &score)),
    );
    Ok(Judged::refuted(account, separators.into_iter().next()))
}
