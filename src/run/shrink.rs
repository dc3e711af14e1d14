//! Shrinks a failing test on the program, until no input can go.
//!
//! This is delta debugging (Zeller and Hildebrandt, "Simplifying and Isolating Failure-Inducing
//! Input", 2002), guided by the specification. It first tries the cuts that keep the states on the
//! way: a shortest word in place of a prefix, and a loop left out. So `[a, b, b, c]` becomes
//! `[a, c]` in one run if `b` toggles something, though neither `b` could go alone.

use rustc_hash::FxHashSet;
use tspec_core::machine::Cover;
use tspec_core::{Input, Word};
use tspec_sul::Error;

use super::executor::Executor;
use super::failure::{Failure, Stage, Test};
use super::oracle::{Oracle, StateSet};

/// The most runs of the program for one failure. A hang, which costs a timeout, gets fewer.
const MOST_RUNS: usize = 2_000;
const MOST_HANGS: usize = 8;
/// The most inputs of all the words that are looked at, which bounds the work for a very long test.
const MOST_INPUTS: usize = 20_000_000;
/// Every stretch of up to so many inputs is tried, wherever it is.
const WIDEST_WINDOW: usize = 4;

/// Replaces the failure by shorter ones that `is_same` accepts. Tells whether no input is left that can go.
pub fn shrink(
    executor: &Executor,
    failure: &mut Failure,
    is_same: impl Fn(&Failure) -> bool,
) -> Result<bool, Error> {
    let (oracle, access) = (executor.oracle, executor.oracle.cover());
    let (mut tried, mut hangs, mut inputs) = (FxHashSet::<Word>::default(), 0, 0);
    'shorter: loop {
        let current = failure.clone();
        for word in candidates(&current, &access) {
            inputs += word.len();
            if tried.len() >= MOST_RUNS || hangs >= MOST_HANGS || inputs >= MOST_INPUTS {
                return Ok(false);
            }
            if !may_reach_site(oracle, &word, &current) || !tried.insert(word.clone()) {
                continue;
            }
            let test = Test { position: current.test.position, word };
            let found = executor.first_failure(std::iter::once(test))?;
            hangs += usize::from(found.as_ref().is_some_and(Failure::is_hang));
            if let Some(shorter) = found.filter(&is_same) {
                *failure = shorter;
                continue 'shorter;
            }
        }
        return Ok(true);
    }
}

/// Words that are shorter than the trace, the most promising first.
fn candidates(failure: &Failure, access: &Cover) -> impl Iterator<Item = Word> {
    let (trace, path) = (failure.trace(), &failure.path);
    // The input that fails must stay.
    let free = path.len() - 1;
    let without = move |start: usize, end: usize| [&trace[..start], &trace[end..]].concat();
    let shortcuts =
        (1..=free).rev().map(move |at| [&access.word(path[at][0]), &trace[at..]].concat());
    let loops = (0..free).flat_map(move |start| {
        let mut ends = (start + 1..=free).filter(move |&end| path[end] == path[start]);
        let (longest, shortest) = (ends.next_back(), ends.next());
        longest.into_iter().chain(shortest).map(move |end| without(start, end))
    });
    let windows = (1..=WIDEST_WINDOW)
        .flat_map(move |width| (width..=free).map(move |end| without(end - width, end)));
    let all = shortcuts.chain(loops).chain(windows);
    all.filter(move |word| !word.is_empty() && word.len() < trace.len())
}

/// Whether some allowed answers keep the word defined, and take it through the failure's transition.
fn may_reach_site(oracle: &Oracle, word: &[Input], failure: &Failure) -> bool {
    let mut at = StateSet::default();
    oracle.restart(&mut at);
    let mut is_reached = failure.stage != Stage::Step;
    let is_defined = word.iter().all(|&input| {
        is_reached |= failure.last_step().is_some_and(|(states, failing)| {
            input == failing && states.iter().all(|state| at.states.contains(state))
        });
        oracle.advance(&mut at, input, None)
    });
    is_defined && is_reached
}
