//! All that an item needs from outside, and the way from its terms back to places.

use std::sync::Arc;

use tspec_core::Symbol;

use crate::check::{Body, Checked, ItemKey, Need, Place, Term, TermId};
use crate::narrate::Account;
use crate::source::{FileId, Label};
use crate::syntax::tree::NodeId;
use crate::value::{Anchor, Outcome, Value};

/// A checked item with the values of its needs.
#[derive(Debug, PartialEq, Eq)]
pub struct Frame {
    pub key: ItemKey,
    pub file: FileId,
    pub checked: Arc<Checked>,
    pub needs: Vec<Binding>,
}

#[derive(Clone, Debug)]
pub enum Binding {
    Outcome(Outcome),
    Helper(Arc<Frame>),
}

/// Helpers are compared by address: they nest, and comparing them deeply could take for ever.
impl PartialEq for Binding {
    fn eq(&self, other: &Binding) -> bool {
        match (self, other) {
            (Binding::Outcome(a), Binding::Outcome(b)) => a == b,
            (Binding::Helper(a), Binding::Helper(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Eq for Binding {}

impl Frame {
    pub fn body(&self) -> &Body {
        self.checked.body.as_ref().expect("only a sound item gets a frame")
    }

    pub fn place(&self, term: TermId) -> Place {
        Place::Node(self.key, self.body().node(term))
    }

    /// The name that the item declares.
    pub fn name(&self) -> Symbol {
        let item = &self.checked.syntax;
        item.name().map(|name| item.text(name).clone()).unwrap_or_default()
    }

    /// The declaration that a term is, perhaps narrowed by `under`.
    pub fn declaration(&self, term: TermId) -> Option<(ItemKey, &Symbol)> {
        match self.body().term(term) {
            Term::Need(need) => {
                if let Need::Declaration(key, name) = &self.body().needs[*need] {
                    Some((*key, name))
                } else {
                    None
                }
            }
            Term::Builtin { builtin, arguments, .. } if builtin.name == "under" => {
                self.declaration(arguments[0]?)
            }
            _ => None,
        }
    }

    fn anchor(&self, anchor: Anchor, arguments: &[Option<TermId>]) -> Option<Place> {
        Some(match anchor {
            Anchor::Argument(position) => self.place(arguments[position]?),
            Anchor::Declaration(position) => {
                let argument = arguments[position]?;
                self.declaration(argument)
                    .map_or_else(|| self.place(argument), |(key, _)| Place::Name(key))
            }
            Anchor::State(source, state) => Place::State(source, state),
            Anchor::Transition { source, state, input } => {
                Place::Transition { source, state, input }
            }
        })
    }

    pub fn labels(
        &self,
        labels: Vec<Label<Anchor>>,
        arguments: &[Option<TermId>],
    ) -> impl Iterator<Item = Label<Place>> {
        labels.into_iter().filter_map(move |label| {
            Some(Label::new(self.anchor(label.place, arguments)?, label.message))
        })
    }

    /// The literal for `symbol` within a term, if there is one.
    pub fn find_symbol(&self, term: TermId, symbol: &Symbol) -> Option<TermId> {
        let (wanted, mut pending) = (Term::Constant(Value::symbol(symbol)), vec![term]);
        while let Some(term) = pending.pop() {
            match self.body().term(term) {
                Term::Sequence(parts) | Term::Set(parts) => pending.extend(parts.iter().rev()),
                Term::Builtin { arguments, .. } => pending.extend(arguments.iter().rev().flatten()),
                Term::Comprehension { element, .. } => pending.push(*element),
                other if *other == wanted => return Some(term),
                _ => {}
            }
        }
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    /// The part of the claim that it is about.
    pub node: NodeId,
    pub account: Account,
    /// The account's labels, located.
    pub labels: Vec<Label<Place>>,
}
