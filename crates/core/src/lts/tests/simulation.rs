//! The definitions, run as they are written, on systems small enough for that.

use std::collections::BTreeSet;

use crate::lts::{Action, Block, Deadlock, Lts, Observation, Semantics};
use crate::random::all_words;
use crate::{Idx, Input, Output, State};

/// A state with its input and output queues.
type Configuration = (State, Vec<Input>, Vec<Output>);

fn closure<T: Clone + Ord>(
    start: impl IntoIterator<Item = T>,
    next: impl Fn(&T) -> Vec<T>,
) -> BTreeSet<T> {
    let (mut all, mut pending) = (BTreeSet::new(), Vec::from_iter(start));
    while let Some(item) = pending.pop() {
        if all.insert(item.clone()) {
            pending.extend(next(&item));
        }
    }
    all
}

pub fn targets(system: &Lts, state: State, action: Action) -> Vec<State> {
    system.transitions_from(state).iter().filter(|t| t.action == action).map(|t| t.target).collect()
}

pub fn drift(system: &Lts, states: impl IntoIterator<Item = State>) -> BTreeSet<State> {
    closure(states, |&state| targets(system, state, Action::Internal))
}

pub fn can(system: &Lts, state: State, wanted: impl Fn(Action) -> bool) -> bool {
    drift(system, [state])
        .iter()
        .flat_map(|&s| system.transitions_from(s))
        .any(|t| wanted(t.action))
}

fn is_quiet(system: &Lts, state: State) -> bool {
    !can(system, state, Action::is_output)
}

fn refuses(system: &Lts, state: State, input: Input) -> bool {
    is_quiet(system, state) && !can(system, state, |action| action == Action::Input(input))
}

pub fn actions(system: &Lts) -> Vec<Action> {
    let inputs = Input::range(system.inputs.len()).map(Action::Input);
    inputs.chain(Output::range(system.outputs.len()).map(Action::Output)).collect()
}

fn hidden_moves(system: &Lts, (state, inputs, outputs): &Configuration) -> Vec<Configuration> {
    let moves = system.transitions_from(*state).iter().filter_map(|t| match t.action {
        Action::Internal => Some((t.target, inputs.clone(), outputs.clone())),
        Action::Output(output) => {
            Some((t.target, inputs.clone(), [&outputs[..], &[output]].concat()))
        }
        Action::Input(input) => {
            Some((t.target, inputs.strip_prefix(&[input])?.to_vec(), outputs.clone()))
        }
    });
    moves.collect()
}

/// Every trace through the queues of at most `longest` symbols, with the deadlocks it can end in.
pub fn queue_traces(system: &Lts, longest: usize) -> Vec<(Vec<Action>, Vec<Deadlock>)> {
    let start = system.initial().iter().map(|&state| (state, vec![], vec![])).collect();
    let (mut pending, mut traces) = (vec![(vec![], start)], Vec::new());
    while let Some((trace, reached)) = pending.pop() {
        let reached =
            closure::<Configuration>(Vec::into_iter(reached), |c| hidden_moves(system, c));
        let deadlock = |(state, inputs, outputs): &Configuration| match inputs.first() {
            _ if !outputs.is_empty() => None,
            None => is_quiet(system, *state).then_some(Deadlock::Empty),
            Some(&input) => refuses(system, *state, input).then_some(Deadlock::Blocked),
        };
        for action in actions(system).into_iter().filter(|_| trace.len() < longest) {
            let step = |(state, inputs, outputs): &Configuration| match action {
                Action::Input(input) => {
                    Some((*state, [&inputs[..], &[input]].concat(), outputs.clone()))
                }
                Action::Output(x) => {
                    Some((*state, inputs.clone(), outputs.strip_prefix(&[x])?.to_vec()))
                }
                Action::Internal => None,
            };
            let next: Vec<_> = reached.iter().filter_map(step).collect();
            pending.extend((!next.is_empty()).then(|| ([&trace[..], &[action]].concat(), next)));
        }
        traces.push((trace, reached.iter().filter_map(deadlock).collect()));
    }
    traces
}

pub fn length(observation: &Observation) -> usize {
    let symbols = |block: &Block| block.inputs.len() + block.outputs.len();
    match observation {
        Observation::Response(block) => symbols(block),
        Observation::Blocks(blocks) => blocks.iter().map(symbols).sum(),
        Observation::Trace(trace) | Observation::Deadlocked(trace) => trace.len(),
    }
}

/// Every observation of at most `longest` symbols.
pub fn observations(system: &Lts, semantics: Semantics, longest: usize) -> BTreeSet<Observation> {
    if semantics == Semantics::Block {
        return blocks(system, longest);
    }
    let mut all = BTreeSet::new();
    for (trace, deadlocks) in queue_traces(system, longest) {
        if semantics == Semantics::Queue {
            all.extend((!deadlocks.is_empty()).then(|| Observation::Deadlocked(trace.clone())));
            all.insert(Observation::Trace(trace));
        } else if !deadlocks.is_empty() && trace.is_sorted_by_key(|action| action.is_output()) {
            let mut block = Block::default();
            trace.into_iter().for_each(|action| record(&mut block, action));
            all.insert(Observation::Response(block));
        }
    }
    all
}

fn record(block: &mut Block, action: Action) {
    match action {
        Action::Input(input) => block.inputs.push(input),
        Action::Output(output) => block.outputs.push(output),
        Action::Internal => {}
    }
}

/// Cuts each run at its quiet states.
fn blocks(system: &Lts, longest: usize) -> BTreeSet<Observation> {
    let size = |blocks: &[Block]| length(&Observation::Blocks(blocks.to_vec()));
    let starts = system.initial().iter().map(|&state| (state, vec![Block::default()]));
    let runs = closure(starts, |(state, blocks)| {
        let extended = system.transitions_from(*state).iter().map(|t| {
            let mut blocks = blocks.clone();
            blocks.extend((t.action.is_input() && is_quiet(system, *state)).then(Block::default));
            record(blocks.last_mut().unwrap(), t.action);
            (t.target, blocks)
        });
        extended.filter(|run| size(&run.1) <= longest).collect()
    });
    let mut all = BTreeSet::new();
    for (state, blocks) in runs.into_iter().filter(|run| is_quiet(system, run.0)) {
        for unread in all_words(system.inputs.len(), longest - size(&blocks)) {
            if unread.first().is_none_or(|&input| refuses(system, state, input)) {
                let mut blocks = blocks.clone();
                blocks.last_mut().unwrap().inputs.extend(unread);
                all.insert(Observation::Blocks(blocks));
            }
        }
    }
    all
}

/// What tests in step with the system learn from one trace: whether it may be performed, and,
/// unless the system can diverge on the way, which offers must then be accepted.
pub fn outcomes(system: &Lts, trace: &[Action]) -> (bool, Option<Vec<bool>>) {
    let spins =
        |&state: &State| drift(system, targets(system, state, Action::Internal)).contains(&state);
    let mut states = drift(system, system.initial().to_vec());
    let mut diverges = states.iter().any(spins);
    for &action in trace {
        states = drift(system, states.iter().flat_map(|&state| targets(system, state, action)));
        diverges |= states.iter().any(spins);
    }
    let all = actions(system);
    let accepts = |offer: usize| {
        let is_offered =
            |action| (0..all.len()).any(|at| offer >> at & 1 == 1 && all[at] == action);
        states.iter().all(|&state| can(system, state, is_offered))
    };
    (!states.is_empty(), (!diverges).then(|| (0..1 << all.len()).map(accepts).collect()))
}
