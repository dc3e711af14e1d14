//! The checker goes over an item once more to note what its words mean, so that no rule for names
//! is written twice and an ordinary check stores nothing.

use std::sync::Arc;

use super::checker::{Checker, FileChecker};
use super::meanings::{Annotations, Expectation, Meaning};
use super::{Db, ItemKey, Local};
use crate::builtins::{Builtin, Form};
use crate::syntax::tree::{Item, ItemKind, Node, NodeId};
use crate::value::Vocabulary;

/// `item` is the one that `key` names, or a draft that is to stand in its file.
pub fn annotate(db: &dyn Db, key: ItemKey, item: &Item, cursor: Option<NodeId>) -> Annotations {
    let mut outer = FileChecker::revisit(db, key.file);
    let mut checker = Checker::new(&mut outer, key, item);
    let meanings = vec![None; item.nodes.len()];
    checker.annotations = Some(Annotations { meanings, cursor, expectation: None });
    checker.item();
    if let ItemKind::Import(path) = item.kind {
        checker.note(path, || Meaning::File(key.file.relative(db, item.text(path))));
    }
    item.name().inspect(|&name| checker.note(name, || Meaning::Declaration(key)));
    checker.annotations.expect("it was set above")
}

impl Checker<'_, '_> {
    /// A later note on a word replaces an earlier one.
    #[inline]
    pub fn note(&mut self, word: NodeId, meaning: impl FnOnce() -> Meaning) {
        if let Some(annotations) = &mut self.annotations {
            annotations.meanings[word.0 as usize] = Some(meaning());
        }
    }

    /// `expectation` is given the locals in scope.
    #[inline]
    pub fn expecting(&mut self, word: NodeId, expectation: impl FnOnce(&[Local]) -> Expectation) {
        if let Some(annotations) = self.annotations.as_mut().filter(|all| all.cursor == Some(word))
        {
            annotations.expectation = Some(expectation(&self.locals));
        }
    }

    /// A word that can only be a symbol.
    pub fn note_symbol(&mut self, word: NodeId, alphabet: Option<&Arc<Vocabulary>>) {
        self.note(word, || Meaning::Symbol(alphabet.cloned()));
        self.expecting(word, |_| Expectation::Symbol(alphabet.cloned()));
    }

    /// Notes the words with which `node` names a built-in, if it does.
    pub fn note_builtin(&mut self, node: NodeId, builtin: &'static Builtin) {
        if self.annotations.is_none() {
            return;
        }
        let (item, meaning) = (self.item, || Meaning::Builtin(builtin));
        let spells =
            |word: NodeId, name: &str| item[word].text().is_some_and(|text| **text == *name);
        match (&item[node], builtin.form) {
            (Node::Call { callee, arguments }, Form::Function) if spells(*callee, builtin.name) => {
                self.note(*callee, meaning);
                for name in arguments.iter().filter_map(|argument| argument.name) {
                    self.note(name, || Meaning::Parameter(builtin));
                }
            }
            (Node::Member { name, .. }, Form::Member) => self.note(*name, meaning),
            (Node::Claim(claim), Form::Property)
                if let Some(property) = &claim.property
                    && let Node::PropertyName(parts) = &item[property.name] =>
            {
                for (&part, piece) in parts.iter().zip(builtin.name.split(['-', ' '])) {
                    if spells(part, piece) {
                        self.note(part, meaning);
                    }
                }
            }
            _ => {}
        }
    }
}
