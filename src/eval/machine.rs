//! Declarations of machines and transition systems.

use tspec_core::lts::{self, Action, Lts};
use tspec_core::machine::{Machine, Transition};
use tspec_core::{Alphabet, Idx, Input, Output, State, SymbolSet};

use super::frame::Frame;
use crate::check::{Place, block_alphabets, foreign_symbol};
use crate::source::{Code, Diagnostic};
use crate::syntax::tree::{Body, Item, ItemKind, Node, NodeId, Side};
use crate::value::{EvalError, Model, Outcome, Set, Source, Stop, System, Value};

fn symbols<I>(set: &Set) -> Result<SymbolSet<I>, Stop> {
    Ok(set.members()?.filter_map(|member| member.spelling()).collect())
}

/// The states and steps of a block.
pub struct Written<'w> {
    pub members: &'w [NodeId],
    /// The inputs, outputs and states.
    pub alphabets: (Alphabet<Input>, Alphabet<Output>, Alphabet<State>),
    pub initial: Vec<State>,
    pub transitions: Vec<Transition>,
    /// Where each transition is written.
    pub entries: Vec<NodeId>,
    moves: Vec<lts::Transition>,
}

/// Builds the machine or system of a block.
pub fn declare(
    frame: &Frame,
    Written { alphabets, initial, transitions, moves, .. }: Written,
) -> Outcome {
    let source = Some(Source::Declared { file: frame.file, name: frame.name() });
    if let ItemKind::Lts { .. } = frame.checked.syntax.kind {
        return Ok(Value::system(Lts::new(alphabets, initial, &moves)?, frame.name(), source));
    }
    let (inputs, outputs, states) = alphabets;
    let machine = Machine::new(inputs, outputs, states, initial[0], transitions)?;
    Ok(Value::Machine(Model::new(machine, frame.name(), source)))
}

/// Reads the frame's block, and reports every symbol that the alphabets of its signature lack.
pub fn read<'w>(
    frame: &'w Frame,
    signature: Option<[Set; 2]>,
    diagnostics: &mut Vec<Diagnostic<Place>>,
) -> Result<Written<'w>, Stop> {
    let item = &*frame.checked.syntax;
    let (ItemKind::Machine { name, signature: alphabet_names, body: Body::Block(members) }
    | ItemKind::Lts { name, signature: alphabet_names, body: Body::Block(members) }) = &item.kind
    else {
        unreachable!("the item is a machine or a system")
    };
    let [mut inputs, mut outputs, states] = block_alphabets(item, members);
    if let Some([declared_inputs, declared_outputs]) = &signature {
        (inputs, outputs) = (symbols(declared_inputs)?, symbols(declared_outputs)?);
    }
    let role = |side: usize| {
        alphabet_names.map(|names| format!("in `{}`", item.text(names[side]))).unwrap_or_default()
    };
    let roles = [role(0), role(1), format!("a state of `{}`", item.text(*name))];
    let mut block = Block {
        frame,
        item,
        alphabets: [&inputs, &outputs, &states],
        roles,
        errors: Vec::new(),
        transitions: Vec::new(),
        entries: Vec::new(),
        moves: Vec::new(),
    };
    let initial = block.states(members);
    let Block { mut errors, transitions, entries, moves, .. } = block;
    if !errors.is_empty() {
        diagnostics.append(&mut errors);
        return Err(Stop::Failed);
    }
    let alphabets = (inputs.recast().into(), outputs.recast().into(), states.recast().into());
    Ok(Written { members, alphabets, initial, transitions, entries, moves })
}

struct Block<'b> {
    frame: &'b Frame,
    item: &'b Item,
    /// The inputs, outputs and states, and what a member of each is.
    alphabets: [&'b SymbolSet; 3],
    roles: [String; 3],
    errors: Vec<Diagnostic<Place>>,
    transitions: Vec<Transition>,
    entries: Vec<NodeId>,
    moves: Vec<lts::Transition>,
}

impl Block<'_> {
    /// Reads the states, and returns the initial ones.
    fn states(&mut self, members: &[NodeId]) -> Vec<State> {
        let mut starts = Vec::new();
        for &member in members {
            let Node::State { initial, name, entries } = &self.item[member] else { continue };
            let state = self.number(2, *name);
            starts.extend(initial.then_some(state));
            self.transitions(state, entries);
            self.moves(state, entries);
        }
        starts
    }

    fn moves(&mut self, source: State, entries: &[NodeId]) {
        for &entry in entries {
            let Node::Move { label, target } = self.item[entry] else { continue };
            let action = match label {
                Some((Side::Inputs, input)) => Action::Input(self.number(0, input)),
                Some((Side::Outputs, output)) => Action::Output(self.number(1, output)),
                None => Action::Internal,
            };
            let target = self.number(2, target);
            self.moves.push(lts::Transition { source, action, target });
        }
    }

    fn transitions(&mut self, source: State, entries: &[NodeId]) {
        let item = self.item;
        let written = || {
            entries.iter().filter_map(|&entry| {
                if let Node::Transition(transition) = &item[entry] {
                    Some((entry, transition))
                } else {
                    None
                }
            })
        };
        for (entry, transition) in written() {
            let mut inputs: Vec<Input> =
                transition.pattern.iter().map(|&input| self.number(0, input)).collect();
            if transition.pattern.is_empty() {
                let named: SymbolSet = written()
                    .flat_map(|other| &other.1.pattern)
                    .map(|&input| item.text(input).clone())
                    .collect();
                inputs.extend(
                    Input::enumerate(self.alphabets[0].iter())
                        .filter(|entry| !named.contains(entry.1))
                        .map(|entry| entry.0),
                );
            }
            let (output, target) =
                (self.number(1, transition.output), self.number(2, transition.target));
            self.entries.extend(inputs.iter().map(|_| entry));
            self.transitions.extend(inputs.into_iter().map(|input| Transition {
                source,
                input,
                output,
                target,
            }));
        }
    }

    fn number<I: Idx>(&mut self, alphabet: usize, node: NodeId) -> I {
        let (symbol, symbols) = (self.item.text(node), self.alphabets[alphabet]);
        symbols.find(symbol).map(|number| I::new(number.index())).unwrap_or_else(|| {
            let at = Place::Node(self.frame.key, node);
            self.errors.push(foreign_symbol(
                symbol,
                &self.roles[alphabet],
                symbols.iter().map(|known| &**known),
                at,
            ));
            I::NONE
        })
    }
}

/// Gives a machine the frame's name, and the alphabets of its signature.
pub fn rename(frame: &Frame, model: Model, signature: Option<[Set; 2]>) -> Outcome {
    let Some([inputs, outputs]) = signature else {
        return Ok(model.derived(model.machine.clone(), frame.name()));
    };
    if model.machine.is_timed() {
        let message = "a machine with clocks or magnitudes takes its signature where its block is";
        return Err(EvalError::new(Code::Misplaced, message).into());
    }
    let (machine, inputs, outputs) =
        (&model.machine, Alphabet::new(symbols(&inputs)?), Alphabet::new(symbols(&outputs)?));
    let numbers = (machine.inputs().numbers_in(&inputs), machine.outputs().numbers_in(&outputs));
    let mut transitions = Vec::new();
    for old in machine.transitions() {
        let new = Transition { input: numbers.0[old.input], output: numbers.1[old.output], ..old };
        if new.input == Input::NONE || new.output == Output::NONE {
            let (side, symbol) = if new.input == Input::NONE {
                ("input", &machine.inputs()[old.input])
            } else {
                ("output", &machine.outputs()[old.output])
            };
            let error = EvalError::new(
                Code::UnknownSymbol,
                format!("the machine has the {side} `{symbol}`, which its signature lacks"),
            );
            return Err(error.also(model.anchor(old.source, old.input), "used here").into());
        }
        transitions.push(new);
    }
    Ok(model.derived(
        Machine::new(inputs, outputs, machine.states().clone(), machine.initial(), transitions)?,
        frame.name(),
    ))
}

/// Like [`rename`], for a transition system.
pub fn rename_system(frame: &Frame, system: &System, signature: Option<[Set; 2]>) -> Outcome {
    let lacking = |step: lts::Transition| {
        let (mark, name) = system.lts.label(step.action);
        let message =
            format!("the system has the action `{mark}{name}`, which its signature lacks");
        EvalError::new(Code::UnknownSymbol, message)
            .also(system.anchor(step.source), "in this state")
    };
    let lts = match signature {
        Some([inputs, outputs]) => {
            system.lts.over(symbols(&inputs)?.into(), symbols(&outputs)?.into()).map_err(lacking)?
        }
        None => system.lts.clone(),
    };
    Ok(Value::system(lts, frame.name(), system.origin.source.clone()))
}
