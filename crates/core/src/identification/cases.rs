//! Small machines, and brute force to compare with.

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::longest::Walk;
use super::{first_uninvertible, joiner, lookalikes};
use crate::machine::Mealy;
use crate::solve::{Budget, Optimum};
use crate::{Idx, Input, State, Word, random};

/// Enough to cut a search short at each of its stages, and to let it finish.
pub const BUDGETS: [u64; 6] = [0, 40, 150, 500, 2000, Budget::DEFAULT_STEPS];

/// Machines with up to `most` states; a third are partial, and many are not minimal.
pub fn machines(count: u64, most: usize) -> impl Iterator<Item = Mealy> {
    random::seeds(count).map(move |mut rng| {
        let (states, inputs) = (rng.usize(1..=most), rng.usize(1..=3));
        let (outputs, partial) = (rng.u32(2..=3), rng.u8(..3) == 0);
        random::machine(&mut rng, states, inputs, outputs, partial)
    })
}

pub fn identifies(machine: &Mealy, state: State, word: &[Input]) -> bool {
    machine.after(state, word).is_some() && lookalikes(machine, state, word).next().is_none()
}

pub fn invertible(machine: &Mealy, state: State, word: &[Input]) -> bool {
    machine.after(state, word).is_some() && joiner(machine, state, word).is_none()
}

pub fn properly_invertible(machine: &Mealy, state: State, word: &[Input]) -> bool {
    machine.after(state, word).is_some() && first_uninvertible(machine, state, word).is_none()
}

/// Up to `most` states, perhaps with repeats.
pub fn states(rng: &mut Rng, machine: &Mealy, most: usize) -> Vec<State> {
    (0..rng.usize(..=most)).map(|_| State(rng.u32(..machine.state_count() as u32))).collect()
}

/// The length of a shortest valid word. Validity may depend on where the word takes each state,
/// and on which pairs it tells apart.
pub fn shortest_length(machine: &Mealy, valid: impl Fn(&Word) -> bool) -> Option<usize> {
    let situation = |word: &Word| {
        let told = |a, b| {
            machine.run(a, word).zip(machine.run(b, word)).any(|(a, b)| a.output != b.output)
        };
        let row = |a: State| {
            (
                machine.after(a, word),
                State::range(a.index()).map(|b| told(a, b)).collect::<Vec<_>>(),
            )
        };
        machine.states().map(row).collect::<Vec<_>>()
    };
    let (mut level, mut seen) = (vec![Word::new()], FxHashSet::default());
    while !level.is_empty() {
        if let Some(word) = level.iter().find(|word| valid(word)) {
            return Some(word.len());
        }
        let longer = level
            .iter()
            .flat_map(|word| machine.inputs().map(move |input| [&word[..], &[input]].concat()));
        level = longer.filter(|word| seen.insert(situation(word))).collect();
    }
    None
}

/// Every walk that repeats no state.
pub fn simple_walks(machine: &Mealy) -> Vec<Walk> {
    let mut walks: Vec<_> = machine.states().map(|start| Walk { start, word: vec![] }).collect();
    let mut next = 0;
    while let Some(Walk { start, word }) = walks.get(next).cloned() {
        next += 1;
        let mut visited = vec![start];
        visited.extend(machine.run(start, &word).map(|step| step.target));
        let onward =
            machine.moves(visited[word.len()]).filter(|(_, s)| !visited.contains(&s.target));
        walks.extend(onward.map(|(input, _)| Walk { start, word: [&word[..], &[input]].concat() }));
    }
    walks
}

/// Holds the outcome of a search that had `steps` to the least size that brute force found.
pub fn check_least<T: std::fmt::Debug>(
    found: Optimum<T>,
    steps: u64,
    least: Option<usize>,
    valid: impl Fn(&T) -> bool,
    size: impl Fn(&T) -> usize,
) {
    match found {
        Optimum::Exact(found) => {
            assert!(valid(&found), "{found:?}");
            assert_eq!(Some(size(&found)), least, "{found:?}");
        }
        Optimum::Impossible => assert_eq!(least, None),
        Optimum::Open { best, lower, upper, .. } => {
            assert!(steps < Budget::DEFAULT_STEPS);
            assert!(best.iter().all(|best| valid(best) && upper == Some(size(best) as u64)));
            let bounds = lower..=upper.unwrap_or(u64::MAX);
            assert!(least.is_none_or(|least| bounds.contains(&(least as u64))));
        }
    }
}
