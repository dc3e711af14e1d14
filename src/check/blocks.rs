//! The check of the states and symbols in the block of a machine or a transition system.

use std::sync::Arc;

use tspec_core::SymbolSet;

use super::Place;
use super::checker::Checker;
use crate::source::{Code, Diagnostic};
use crate::syntax::tree::{ItemKind, Node, NodeId, Side};
use crate::value::{Shape, Vocabulary};

impl Checker<'_, '_> {
    /// `listed` are the alphabets of the signature, where they are written out. Evaluation holds the
    /// block to any other.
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
        let check = |this: &mut Self, side: usize, word: NodeId| {
            this.note_symbol(word, sides[side]);
            let symbol = item.text(word);
            if let Some(limit) = limits[side].filter(|limit| !limit.symbols.contains(symbol)) {
                this.fail(this.foreign_symbol(word, &limit.role, &limit.symbols));
            }
        };
        let (mut headings, mut start) = (vec![None; states.symbols.len()], None);
        for &member in members {
            let Node::State { initial, name, entries } = &item[member] else { continue };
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
            for &entry in entries {
                let target = match &item[entry] {
                    Node::Transition(transition) => {
                        transition.pattern.iter().for_each(|&input| check(self, 0, input));
                        check(self, 1, transition.output);
                        transition.target
                    }
                    Node::Move { label, target } => {
                        label.inspect(|&(side, word)| {
                            check(self, usize::from(side == Side::Outputs), word)
                        });
                        *target
                    }
                    Node::Trigger { target, .. } => *target,
                    _ => continue,
                };
                check(self, 2, target);
            }
        }
        if start.is_none() {
            let message = format!("`{}` has no initial state", item.text(machine));
            let error = self.error(Code::InitialState, machine, message);
            self.fail(error.help("write `initial` before one `state`"));
        }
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
