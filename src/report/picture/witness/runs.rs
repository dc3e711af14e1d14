//! The transitions that a trace takes.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use tspec_core::{State, Symbol};

use crate::report::picture::view::View;

/// The transitions to look at in all, since a trace may branch at each of its steps.
const WORK: usize = 1_000_000;

/// A transition, as its source and its position among that state's steps.
pub type TransitionId = (State, usize);

#[derive(Default)]
pub struct Runs {
    pub taken: IndexMap<TransitionId, Taken, FxBuildHasher>,
    /// The length of the longest start of the trace that some run has.
    pub followed: usize,
    pub is_cut_short: bool,
}

pub struct Taken {
    pub target: State,
    /// The steps of the trace that take it, from 1. An internal transition has none.
    pub steps: BTreeSet<usize>,
}

impl Runs {
    /// Follows every run, since no one of them is the witness. Behind queues, a system may give an
    /// output before it reads the inputs that were sent ahead of it.
    pub fn of(view: View, trace: &[Symbol], is_queued: bool) -> Runs {
        let (early, in_turn): (Vec<usize>, Vec<usize>) =
            (0..trace.len()).partition(|&at| is_queued && trace[at].starts_with('!'));
        let (mut runs, mut rows, mut work) = (Runs::default(), FxHashMap::default(), 0);
        // A state, and how many steps of each kind have been taken.
        let starts = view.initial().into_iter().map(|state| (state, [0, 0]));
        let mut seen = IndexSet::<_, FxBuildHasher>::from_iter(starts);
        for next in 0.. {
            let Some(&(state, done)) = seen.get_index(next) else { break };
            let due = [in_turn.get(done[0]), early.get(done[1])];
            let first = due.into_iter().flatten().min();
            runs.followed = runs.followed.max(*first.unwrap_or(&trace.len()));
            let row = rows.entry(state).or_insert_with(|| view.steps(state));
            work += 1 + row.len();
            if work > WORK {
                return Runs { is_cut_short: true, ..runs };
            }
            let moves = [
                (due[0].filter(|_| due[0] == first), [done[0] + 1, done[1]]),
                (due[1], [done[0], done[1] + 1]),
            ];
            for (position, step) in row.iter().enumerate() {
                let fits = |at: &Option<&usize>| at.is_some_and(|&at| trace[at] == step.trigger);
                let internal = (step.is_internal && first.is_some()).then_some((None, done));
                for (at, done) in moves.into_iter().filter(|(at, _)| fits(at)).chain(internal) {
                    let unseen = Taken { target: step.target, steps: BTreeSet::new() };
                    let taken = runs.taken.entry((state, position)).or_insert(unseen);
                    taken.steps.extend(at.map(|at| at + 1));
                    seen.insert((step.target, done));
                }
            }
        }
        runs
    }

    /// The steps of the trace that take any of these transitions.
    pub fn steps_of<'p>(
        &self,
        transitions: impl IntoIterator<Item = &'p TransitionId>,
    ) -> BTreeSet<usize> {
        let taken = transitions.into_iter().filter_map(|transition| self.taken.get(transition));
        taken.flat_map(|taken| &taken.steps).copied().collect()
    }
}
