//! The answer to the one question about a suite.

use tspec_core::completeness::Caveat;
use tspec_core::solve::Halt;

use crate::narrate::{Account, completeness};
use crate::source::Code;
use crate::value::{Listing, Stop, Unknown, Value};

/// Its account takes the suite to be the call's first argument.
pub struct Judged {
    pub escapes: bool,
    pub account: Account,
    /// A test that tells the escaped candidate from a correct one, if any does.
    pub remedy: Option<Value>,
    pub warnings: Vec<(Code, String)>,
}

impl Judged {
    pub fn proved(account: Account, warnings: Vec<(Code, String)>) -> Judged {
        Judged { escapes: false, account, remedy: None, warnings }
    }

    pub fn refuted(account: Account, remedy: Option<Value>) -> Judged {
        Judged { escapes: true, account, remedy, warnings: Vec::new() }
    }
}

/// What is suspicious about a claim that holds for a listing with so many couples.
pub fn caveats(listing: &Listing, couples: usize) -> Vec<(Code, String)> {
    match couples {
        _ if listing.correct.is_empty() => {
            vec![(Code::Vacuous, "this holds only because no correct candidate is left".into())]
        }
        0 => vec![completeness::caveat(Caveat::NoFaultyCandidate)],
        _ => Vec::from_iter(
            listing
                .excludes_specification
                .then(|| completeness::caveat(Caveat::ExcludesSpecification)),
        ),
    }
}

/// A search that meets a limit leaves its question open. Only a value past one is an error.
pub fn open(halt: impl Into<Halt>) -> Stop {
    Unknown::from(halt.into()).into()
}
