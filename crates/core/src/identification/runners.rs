//! Giving one word to many states at once.

use crate::machine::Mealy;
use crate::{Idx, Input, State};

/// A state on its way through a word. A list of runners keeps each group together.
#[derive(Clone, Copy)]
pub struct Runner {
    /// Shared by the runners that have answered alike so far.
    pub group: u32,
    pub at: State,
    /// Where it started, or `NONE` if it only matters as a rival of the others.
    pub origin: State,
}

/// Every state, in one group.
pub fn line_up(machine: &Mealy, followed: impl Fn(State) -> bool) -> Vec<Runner> {
    let runner = |at| Runner { group: 0, at, origin: if followed(at) { at } else { State::NONE } };
    machine.states().map(runner).collect()
}

pub fn groups(runners: &[Runner]) -> impl Iterator<Item = &[Runner]> {
    runners.chunk_by(|a, b| a.group == b.group)
}

/// The runners after `input`, each group ordered by where they are. Those that lack the input drop
/// out. Two of a group that meet go on as one rival, since nothing can tell them apart any more.
/// Groups of nothing but rivals drop out too.
pub fn advance(machine: &Mealy, runners: &[Runner], input: Input) -> Vec<Runner> {
    let mut next = Vec::with_capacity(runners.len());
    let mut moved = Vec::with_capacity(runners.len());
    for group in groups(runners) {
        moved.clear();
        moved.extend(group.iter().filter_map(|runner| {
            let step = machine.step(runner.at, input);
            step.is_defined().then_some(Runner { group: step.output.0, at: step.target, ..*runner })
        }));
        moved.sort_unstable_by_key(|runner| u64::from(runner.group) << 32 | u64::from(runner.at.0));
        for alike in groups(&moved) {
            let first = next.len();
            next.extend(alike.chunk_by(|a, b| a.at == b.at).map(|met| Runner {
                group: first as u32,
                at: met[0].at,
                origin: if met.len() == 1 { met[0].origin } else { State::NONE },
            }));
            if next[first..].iter().all(|runner| runner.origin == State::NONE) {
                next.truncate(first);
            }
        }
    }
    next
}
