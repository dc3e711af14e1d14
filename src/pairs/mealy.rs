//! Suites that the Mealy decider takes as they are.

use tspec_core::completeness as mealy;
use tspec_core::pair::Verdict;
use tspec_core::solve::Budget;
use tspec_core::words::Words;

use super::Judged;
use crate::narrate::{completeness, machines, witness};
use crate::value::{self, MachineSuite, Stop, Value};

/// The suite for the Mealy decider, unless its pair lists its candidates.
pub fn for_decider(suite: &value::Suite) -> Option<MachineSuite> {
    suite.pair.whole.is_none().then(|| suite.for_machine()).flatten()
}

/// `repair` is a call that would make the suite complete.
pub fn escape_machine(
    tied: &MachineSuite,
    rival: Option<&Words>,
    repair: Option<String>,
    budget: &Budget,
) -> Result<Judged, Stop> {
    match mealy::escape(&tied.suite, rival, budget)
        .map_err(|why| machines::undecided(why, &tied.subject(), None))?
    {
        Verdict::Proved(proof) => {
            let warnings =
                proof.caveats.iter().map(|&caveat| completeness::caveat(caveat)).collect();
            Ok(Judged::proved(completeness::proof(&proof, &tied.suite.pair.candidates), warnings))
        }
        Verdict::Refuted(found) => {
            let remedy = Some(Value::word(&found.machine.inputs().spell(&found.trace)));
            Ok(Judged::refuted(witness::account(&found, tied, repair), remedy))
        }
        Verdict::Unknown(progress) => Err(completeness::progress(&progress).into()),
    }
}
