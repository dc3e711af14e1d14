//! A bare name is a binder, else a declaration, else a symbol.

use super::checker::{Checker, Declared};
use super::{Expectation, ItemKey, Meaning, Need, Place, Term, TermId};
use crate::builtins::{self, Form};
use crate::source::Code;
use crate::syntax::tree::{ItemKind, NodeId};
use crate::value::{Type, Value, Vocabulary};

impl Checker<'_, '_> {
    pub(super) fn name(&mut self, node: NodeId, expected: Option<&Type>) -> TermId {
        let name = self.item.text(node);
        self.expecting(node, |locals| Expectation::Value(expected.cloned(), locals.to_vec()));
        if let Some(position) = self.locals.iter().rposition(|local| local.name == *name) {
            let (key, local) = (self.key, self.locals[position].clone());
            self.note(node, || Meaning::Binder(key, local.clone()));
            return self.add(Term::Local(position), node, local.of_type);
        }
        let alphabet = if let Some(Type::Symbol(alphabet)) = expected {
            Some(alphabet.as_deref())
        } else {
            None
        };
        let Some(key) = self.outer.scope.find(name) else {
            return self.symbol(node, expected);
        };
        let Some(alphabet) = alphabet else { return self.declaration(node, key) };

        // Where a symbol is expected, only a `let` of a symbol or number can be meant.
        let may_be_symbol = match &self.outer.syntax(key).kind {
            ItemKind::Let { parameters, .. } => parameters.is_empty(),
            kind => matches!(kind, ItemKind::Broken { .. }),
        };
        let declared = may_be_symbol
            .then(|| self.outer.declared(key))
            .flatten()
            .map(|declared| declared.result);
        let in_alphabet = alphabet.filter(|alphabet| alphabet.symbols.contains(name));
        match (declared, in_alphabet) {
            (Some(Type::Num | Type::Symbol(_)), Some(Vocabulary { role, .. })) => {
                let error = self
                    .error(
                        Code::Ambiguous,
                        node,
                        format!("`{name}` is both a declaration and {role}"),
                    )
                    .also(Place::Name(key), "declared here");
                self.fail(
                    error.help(format!(
                        "write \"{name}\" for the symbol, or rename the declaration"
                    )),
                )
            }
            (Some(Type::Num | Type::Symbol(_) | Type::Error), None) => self.declaration(node, key),
            // It is no symbol either, and a type error on the declaration says more than an unknown name.
            (_, None) if alphabet.is_none() && !self.outer.known().has_symbol(name) => {
                self.declaration(node, key)
            }
            _ => self.symbol(node, expected),
        }
    }

    /// What a declaration stands for, unless that is an error.
    pub(super) fn resolve(&mut self, node: NodeId, key: ItemKey) -> Option<Declared> {
        self.note(node, || Meaning::Declaration(key));
        let declared = self.outer.declared(key);
        if declared.is_none() {
            let error = self.error(
                Code::Cycle,
                node,
                format!("`{}` is defined in terms of itself", self.item.text(node)),
            );
            let error = if key == self.key {
                error
            } else {
                error.label("used here").also(Place::Name(key), "in order to define this")
            };
            self.fail(error.help("tspec has no recursion, so that every spec ends"));
        }
        declared.filter(|declared| declared.result != Type::Error)
    }

    fn declaration(&mut self, node: NodeId, key: ItemKey) -> TermId {
        let name = self.item.text(node);
        let Some(declared) = self.resolve(node, key) else { return self.poison() };
        if !declared.parameters.is_empty() {
            return self.fail(
                self.error(Code::Arguments, node, format!("`{name}` needs its arguments"))
                    .also(Place::Name(key), "declared here"),
            );
        }
        let need = self.need(Need::Declaration(key, name.clone()));
        self.add(Term::Need(need), node, declared.result)
    }

    pub(super) fn symbol(&mut self, node: NodeId, expected: Option<&Type>) -> TermId {
        let name = self.item.text(node);
        let alphabet =
            if let Some(Type::Symbol(alphabet)) = expected { alphabet.clone() } else { None };
        if alphabet.as_ref().map_or_else(
            || self.outer.known().has_symbol(name),
            |alphabet| alphabet.symbols.contains(name),
        ) {
            self.note(node, || Meaning::Symbol(alphabet.clone()));
            return self.add(
                Term::Constant(Value::Symbol(name.clone())),
                node,
                Type::Symbol(alphabet),
            );
        }
        let scope = self.outer.scope;
        let wants_symbol = matches!(expected, Some(Type::Symbol(_) | Type::Error));
        if scope.has_holes || (wants_symbol && alphabet.is_none() && self.outer.known().has_holes())
        {
            return self.poison();
        }
        let locals = || self.locals.iter().map(|local| &*local.name);
        let error = if let Some(Vocabulary { role, symbols, .. }) = alphabet.as_deref() {
            let error = self.foreign_symbol(node, role, symbols);
            let few = (error.help.is_none() && (1..=8).contains(&symbols.len()))
                .then(|| symbols.iter().map(|symbol| format!("`{symbol}`")).collect::<Vec<_>>());
            few.into_iter().fold(error, |error, few| {
                error.help(format!("expected {}", tspec_core::wording::list(&few, "or")))
            })
        } else if !builtins::named(Form::Function, name).is_empty() {
            self.error(Code::UnknownName, node, format!("the built-in `{name}` must be called"))
                .help(format!("write `{name}(…)`"))
        } else {
            let (code, what) = if wants_symbol {
                (Code::UnknownSymbol, "in any alphabet")
            } else {
                (Code::UnknownName, "declared")
            };
            let error = self.error(code, node, format!("`{name}` is not {what}"));
            let symbols =
                self.outer.known().symbols().filter(|_| wants_symbol || expected.is_none());
            error.suggest(name, self.outer.suspects(symbols.chain(scope.names()).chain(locals())))
        };
        self.fail(error)
    }
}
