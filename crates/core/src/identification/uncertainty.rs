//! Giving one word to many states at once. The states are kept in groups that have answered alike,
//! which Kohavi's "Switching and Finite Automata Theory" (1970) calls the *uncertainty*.

use crate::machine::Mealy;
use crate::{Idx, Input, State};

/// One state, followed through a word. A list of tracks keeps each group together.
#[derive(Clone, Copy)]
pub struct Track {
    /// Shared by the tracks that have answered alike so far.
    pub group: u32,
    pub at: State,
    /// Where it started, or `NONE` if it only matters as a rival of the others.
    pub origin: State,
}

/// Every state, in one group.
pub fn all_states(machine: &Mealy, followed: impl Fn(State) -> bool) -> Vec<Track> {
    let track = |at| Track { group: 0, at, origin: if followed(at) { at } else { State::NONE } };
    machine.states().map(track).collect()
}

pub fn groups(tracks: &[Track]) -> impl Iterator<Item = &[Track]> {
    tracks.chunk_by(|a, b| a.group == b.group)
}

/// The tracks after `input`, each group ordered by where they are. Those that lack the input drop
/// out. Two of a group that meet go on as one rival, since nothing can tell them apart any more.
/// Groups of nothing but rivals drop out too.
pub fn advance(machine: &Mealy, tracks: &[Track], input: Input) -> Vec<Track> {
    let mut next = Vec::with_capacity(tracks.len());
    let mut moved = Vec::with_capacity(tracks.len());
    for group in groups(tracks) {
        moved.clear();
        moved.extend(group.iter().filter_map(|track| {
            let step = machine.step(track.at, input);
            step.is_defined().then_some(Track { group: step.output.0, at: step.target, ..*track })
        }));
        moved.sort_unstable_by_key(|track| u64::from(track.group) << 32 | u64::from(track.at.0));
        for alike in groups(&moved) {
            let first = next.len();
            next.extend(alike.chunk_by(|a, b| a.at == b.at).map(|met| Track {
                group: first as u32,
                at: met[0].at,
                origin: if met.len() == 1 { met[0].origin } else { State::NONE },
            }));
            if next[first..].iter().all(|track| track.origin == State::NONE) {
                next.truncate(first);
            }
        }
    }
    next
}
