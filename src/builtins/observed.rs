//! State identification in Moore machines, reduced to that in Mealy machines. The tester has seen the
//! output of the state that is to be identified, so each reduction makes it part of the answers.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tspec_core::machine::{Machine, Mealy, Transition};
use tspec_core::{Idx, Output, State, SymbolSet};

use crate::source::Code;
use crate::value::{EvalError, Model, Stop};

type Deterministic = (Model, Arc<Mealy>);

/// Whether its output alone tells a state from all others.
pub fn is_evident(machine: &Machine, state: State) -> bool {
    machine
        .state_outputs()
        .is_some_and(|shown| shown.iter().filter(|&&other| other == shown[state]).count() == 1)
}

pub fn are_all_evident(machine: &Machine) -> bool {
    machine.state_outputs().is_some_and(|shown| FxHashSet::from_iter(shown).len() == shown.len())
}

/// Each transition answers with the outputs of both its ends, so a word that is not empty tells
/// apart the same states as in the Moore machine. A Mealy machine stays as it is.
pub fn with_source_outputs((model, table): Deterministic) -> Result<Deterministic, Stop> {
    let Some(shown) = model.state_outputs() else { return Ok((model, table)) };
    if !table.is_total() {
        let message = "a partial Moore machine's states are identified only by `ads`, or by their own outputs";
        let help = "use `completed(…)`, or `as_mealy(…)` to go by the answers alone";
        return Err(EvalError::new(Code::Inapplicable, message).help(help).into());
    }
    let mut outputs = SymbolSet::<Output>::default();
    let both = |t: Transition| {
        let output = outputs.intern(&format!("{} {}", shown[t.source].index(), t.output.index()));
        Transition { output, ..t }
    };
    let transitions = model.transitions().map(both).collect();
    let (inputs, states) = (model.inputs().clone(), model.states().clone());
    deterministic(
        &model,
        Machine::new(inputs, outputs.into(), states, model.initial(), transitions)?,
    )
}

/// One more input stands for looking at the output. An adaptive sequence needs that, since its
/// first real input may depend on what it sees.
pub fn with_look((model, table): Deterministic) -> Result<Deterministic, Stop> {
    let Some(shown) = model.state_outputs() else { return Ok((model, table)) };
    let mut inputs = SymbolSet::default();
    let look = inputs.intern(&model.inputs().unused("(no input)", '\''));
    let numbers = Vec::from_iter(model.inputs().iter().map(|input| inputs.intern(input)));
    let looks = State::enumerate(shown).map(|(source, &output)| Transition {
        source,
        input: look,
        output,
        target: source,
    });
    let transitions = model
        .transitions()
        .map(|t| Transition { input: numbers[t.input], ..t })
        .chain(looks)
        .collect();
    let (outputs, states) = (model.outputs().clone(), model.states().clone());
    deterministic(
        &model,
        Machine::new(inputs.into(), outputs, states, model.initial(), transitions)?,
    )
}

fn deterministic(original: &Model, machine: Machine) -> Result<Deterministic, Stop> {
    let table = machine.table().expect("the original is deterministic");
    Ok((Model { machine, origin: original.origin.clone() }, table))
}
