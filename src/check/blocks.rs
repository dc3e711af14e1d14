//! The check of the states and symbols in the block of a machine or a transition system.

use std::sync::Arc;

use tspec_core::SymbolSet;

use super::Place;
use super::checker::Checker;
use crate::source::{Code, Diagnostic};
use crate::syntax::tree::{ItemKind, Node, NodeId, Side};
use crate::value::{Shape, Vocabulary};

impl Checker<'_, '_> {
    /// `listed` are the alphabets of the signature, where they are written out. A computed alphabet
    /// is checked during evaluation.
    pub(super) fn block(
        &mut self,
        machine: NodeId,
        members: &[NodeId],
        shape: &Shape,
        listed: [Option<Arc<Vocabulary>>; 2],
    ) {
        let (item, sides) = (self.item, shape.sides());
        let states = sides[2].expect("a block lists its states");
        let limits = [listed[0].as_ref(), listed[1].as_ref(), Some(states)];
        let bare = Vec::from_iter(self.diagnostics.iter().map(|error| error.place().clone()));
        let check = |this: &mut Self, side: usize, word: NodeId| {
            // What is computed is checked with the expressions, as is a variable that is left bare.
            let Some(symbol) = item[word].text() else { return };
            if matches!(item[word], Node::Name(_)) && side == 1 && bare.contains(&this.place(word))
            {
                return;
            }
            this.note_symbol(word, sides[side]);
            if let Some(limit) = limits[side].filter(|limit| !limit.symbols.contains(symbol)) {
                this.fail(this.foreign_symbol(word, &limit.role, &limit.symbols));
            }
        };
        let (mut headings, mut start) = (vec![None; states.symbols.len()], None);
        for &member in members {
            let Node::State { initial, name, output, .. } = &item[member] else { continue };
            output.inspect(|&output| check(self, 1, output));
            self.note(*name, || super::Meaning::Symbol(Some(states.clone())));
            let state = states.symbols.find(item.text(*name)).expect("the heading lists it");
            if let Some(first) = headings[state as usize].replace(*name) {
                let message = format!("state `{}` is declared twice", item.text(*name));
                let error = self.error(Code::Duplicate, *name, message).label("again here");
                self.fail(error.also(self.place(first), "first here"));
            } else if let (true, ItemKind::Machine { .. }, Some(first)) =
                (initial, &item.kind, start)
            {
                let error =
                    self.error(Code::InitialState, member, "a machine has one initial state");
                self.fail(
                    error.label("this is the second").also(self.place(first), "this is the first"),
                );
            }
            start = initial.then_some(member).or(start);
        }
        for &entry in members.iter().flat_map(|&member| item[member].entries()) {
            let target = match &item[entry] {
                Node::Transition(transition) => {
                    for &input in &transition.pattern {
                        if transition.parameters.is_empty() {
                            check(self, 0, input)
                        } else {
                            self.note_symbol(input, None)
                        }
                    }
                    item.alternatives(&transition.output)
                        .iter()
                        .for_each(|&output| check(self, 1, output));
                    transition.target
                }
                Node::Move { label, target } => {
                    label.inspect(|&(side, word)| {
                        check(self, usize::from(side == Side::Outputs), word)
                    });
                    Some(*target)
                }
                Node::Trigger { target, .. } => Some(*target),
                _ => None,
            };
            target.inspect(|&target| check(self, 2, target));
        }
        self.kind(members);
        if start.is_none() {
            let message = format!("`{}` has no initial state", item.text(machine));
            let error = self.error(Code::InitialState, machine, message);
            self.fail(error.help("write `initial` before one `state`"));
        }
    }

    /// Holds a block to one kind of machine: Mealy, Moore or timed. Only the first misfit is reported.
    fn kind(&mut self, members: &[NodeId]) {
        let item = self.item;
        // The first state and the first transition, each without an output and with one.
        let (mut states, mut transitions, mut delay, mut any) = ([None; 2], [None; 2], None, None);
        for (id, node) in (0..).map(NodeId).zip(&item.nodes) {
            let first = match node {
                Node::State { output, .. } => &mut states[usize::from(output.is_some())],
                Node::Transition(it) => &mut transitions[usize::from(it.output.is_some())],
                Node::Clock(_) | Node::Magnitude(_) => &mut delay,
                Node::AnyOutput => &mut any,
                _ => continue,
            };
            first.get_or_insert(id);
        }
        let ([blank, moore], [silent, answering]) = (states, transitions);
        let shared = Vec::from_iter(
            members.iter().filter(|&&member| matches!(item[member], Node::EveryState(_))),
        );
        let error = |node, message: &str| self.error(Code::Misplaced, node, message);
        let error = if let [&first, &second, ..] = shared[..] {
            self.error(Code::Duplicate, second, "`state _` is declared twice")
                .label("again here")
                .also(self.place(first), "first here")
        } else if let Some(moore) = moore {
            let misfits = [
                (blank, "each state of a Moore machine needs an output"),
                (answering, "a transition of a Moore machine has no output of its own"),
                (delay, "a Moore machine cannot have clocks or magnitudes"),
            ];
            let Some(error) =
                misfits.into_iter().find_map(|(node, message)| Some(error(node?, message)))
            else {
                return;
            };
            error.also(self.place(moore), "this output makes it a Moore machine")
        } else if let Some(silent) = silent {
            error(silent, "this transition has no output").help("write `input / output -> target;`, or give each state an output: `state idle / dark { … }`")
        } else if let Some((any, _)) = any.zip(delay) {
            error(any, "a machine with clocks or magnitudes cannot allow just any output")
                .help("list the outputs, as in `/ { yes, no }`")
        } else {
            return;
        };
        self.fail(error);
    }

    pub(super) fn foreign_symbol(
        &self,
        word: NodeId,
        role: &str,
        alphabet: &SymbolSet,
    ) -> Diagnostic<Place> {
        let suspects = self.outer.suspects(alphabet.iter().map(|known| &**known));
        foreign_symbol(self.item.text(word), role, suspects, self.place(word))
    }
}

/// `role` is what a member of the alphabet is, and `suspects` are those that may be meant.
pub fn foreign_symbol<'n>(
    symbol: &str,
    role: &str,
    suspects: impl IntoIterator<Item = &'n str>,
    at: Place,
) -> Diagnostic<Place> {
    Diagnostic::new(Code::UnknownSymbol, format!("`{symbol}` is not {role}"), at)
        .suggest(symbol, suspects)
}
