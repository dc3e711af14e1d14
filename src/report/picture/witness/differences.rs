//! The transitions in which the two sides of a witness differ.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use tspec_core::{Idx, State};

use super::runs::TransitionId;
use super::side::Side;
use crate::narrate::Changes;
use crate::report::picture::labels::Step;
use crate::report::picture::view::View;

/// At most this many states are compared, besides those on the trace.
const SAMPLE: usize = 200;

/// Sets each side's faults, and says whether states with one name stand for each other. Two learnt
/// models both have an `s1` and an `s2`, and then only their last answers are known to differ.
pub fn find(sides: &mut [Side; 2], changes: Option<&Changes>) -> bool {
    if let Some(Changes { faults, copies }) = changes {
        for (side, faults) in sides.iter_mut().zip(faults) {
            let View::Table(machine) = side.view else { continue };
            side.faults.extend(faults.iter().filter_map(|&(state, input)| {
                Some((state, machine.transitions_from(state).position(|t| t.input == input)?))
            }));
        }
        sides[1].extra.extend(copies);
        return true;
    }
    let found = [0, 1].map(|own| by_name(&sides[own], sides[1 - own].view));
    let starts = sides.each_ref().map(|side| &side.view.states()[side.view.initial()[0]]);
    let share_states = starts[0] == starts[1]
        && found.iter().all(|found| 3 * found.faults.len() <= found.compared + 2);
    if share_states {
        for (side, found) in sides.iter_mut().zip(found) {
            side.faults.extend(found.faults);
            side.extra.extend(found.extra);
        }
    } else {
        let last = sides.each_ref().map(last_answers);
        for (own, side) in sides.iter_mut().enumerate() {
            let theirs = FxHashSet::from_iter(last[1 - own].iter().map(|(_, answer)| answer));
            let only_own = last[own].iter().filter(|(_, answer)| !theirs.contains(answer));
            side.faults.extend(only_own.map(|(transition, _)| transition));
        }
    }
    share_states
}

/// A machine's transitions for the last step of the trace, with their outputs.
fn last_answers<'s>(side: &Side<'s>) -> Vec<(TransitionId, &'s str)> {
    let View::Table(machine) = side.view else { return Vec::new() };
    let last = side.runs.taken.iter().filter(|(_, taken)| taken.steps.contains(&side.trace_length));
    let answer = |(&(state, position), _)| {
        let transition = machine.transitions_from(state).nth(position)?;
        Some(((state, position), &*machine.outputs()[transition.output]))
    };
    last.filter_map(answer).collect()
}

#[derive(Default)]
struct Comparison {
    faults: Vec<TransitionId>,
    extra: Vec<State>,
    compared: usize,
}

fn by_name(side: &Side, other: View) -> Comparison {
    let names = side.view.states();
    let on_trace =
        side.runs.taken.iter().flat_map(|(transition, taken)| [transition.0, taken.target]);
    let states: IndexSet<State> = on_trace.chain(State::range(names.len().min(SAMPLE))).collect();
    let spelt =
        |view: View, step: Step| (step.trigger, step.answer, view.states()[step.target].clone());
    let mut found = Comparison::default();
    for state in states {
        let Some(namesake) = other.states().find(&names[state]) else {
            found.extra.push(state);
            continue;
        };
        let theirs =
            FxHashSet::from_iter(other.steps(namesake).into_iter().map(|step| spelt(other, step)));
        for (position, step) in side.view.steps(state).into_iter().enumerate() {
            found.compared += 1;
            if !theirs.contains(&spelt(side.view, step)) {
                found.faults.push((state, position));
            }
        }
    }
    found
}
