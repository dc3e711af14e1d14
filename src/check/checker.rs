//! The type checker's walk over a file's items.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::parsing::Items;
use super::scopes::Scope;
use super::vocabulary::Known;
use super::{Body, Db, File, ItemKey, Need, Place, Slot, Term, TermId, items, scope};
use crate::solve::with_stack;
use crate::source::{Code, Diagnostic};
use crate::syntax::tree::{Item, NodeId};
use crate::theory::Symbol;
use crate::value::{Type, Value};

/// One item, checked.
#[derive(Debug, PartialEq, Eq)]
pub struct Checked {
    pub syntax: Arc<Item>,
    /// Missing if there is nothing to evaluate, or if the item or something that it uses has an error.
    pub body: Option<Body>,
    pub diagnostics: Vec<Diagnostic<Place>>,
    pub(super) declared: Declared,
}

/// What a declaration's name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Declared {
    /// Not empty for a helper.
    pub parameters: Vec<(Symbol, Type)>,
    pub result: Type,
}

impl From<Type> for Declared {
    fn from(result: Type) -> Declared {
        Declared { parameters: Vec::new(), result }
    }
}

/// The file is checked as a whole, since types and names decide each other; this query lets
/// evaluation depend on one item alone.
#[salsa::tracked(returns(clone))]
pub fn checked(db: &dyn Db, file: File, slot: Slot) -> Option<Arc<Checked>> {
    checked_file(db, file).get(&slot).cloned()
}

#[salsa::tracked]
fn checked_file(db: &dyn Db, file: File) -> FxHashMap<Slot, Arc<Checked>> {
    let (items, scope) = (items(db, file), scope(db, file));
    let mut checker = FileChecker {
        db,
        file,
        items,
        scope,
        done: FxHashMap::default(),
        known: None,
        scope_errors: FxHashMap::default(),
    };
    scope.errors.iter().for_each(|(slot, error)| {
        checker.scope_errors.entry(*slot).or_default().push(error.clone())
    });
    for &slot in items.0.keys() {
        checker.declared(ItemKey { file, slot });
    }
    checker.done.into_iter().filter_map(|(slot, checked)| Some((slot, checked?))).collect()
}

pub(super) struct FileChecker<'db> {
    pub db: &'db dyn Db,
    pub file: File,
    items: &'db Items,
    pub scope: &'db Scope,
    /// `None` while the item is being checked.
    done: FxHashMap<Slot, Option<Arc<Checked>>>,
    pub known: Option<Known>,
    scope_errors: FxHashMap<Slot, Vec<Diagnostic<Place>>>,
}

impl FileChecker<'_> {
    /// Checks a declaration if that is still to do. Yields nothing if it is being checked: a cycle.
    pub fn declared(&mut self, key: ItemKey) -> Option<Declared> {
        if key.file != self.file {
            return with_stack(|| {
                checked_file(self.db, key.file)
                    .get(&key.slot)
                    .map(|checked| checked.declared.clone())
            });
        } else if let Some(known) = self.done.get(&key.slot) {
            return known.as_ref().map(|checked| checked.declared.clone());
        }
        self.done.insert(key.slot, None);
        let (item, diagnostics) =
            (&self.items.0[&key.slot], self.scope_errors.remove(&key.slot).unwrap_or_default());
        let is_sound = diagnostics.is_empty();
        let mut checker = Checker {
            outer: self,
            key,
            item,
            body: Body::default(),
            types: Vec::new(),
            needs: FxHashMap::default(),
            locals: Vec::new(),
            diagnostics,
            is_sound,
            subject: None,
        };
        let declared = with_stack(|| checker.item());
        let Checker { body, diagnostics, is_sound, .. } = checker;
        let declared = if is_sound { declared } else { Type::Error.into() };
        let body = Some(body).filter(|body| is_sound && !body.terms.is_empty());
        self.done.insert(
            key.slot,
            Some(Arc::new(Checked {
                syntax: item.clone(),
                body,
                diagnostics,
                declared: declared.clone(),
            })),
        );
        Some(declared)
    }
}

/// The state of checking one item.
pub(super) struct Checker<'c, 'db> {
    pub outer: &'c mut FileChecker<'db>,
    pub key: ItemKey,
    pub item: &'db Item,
    pub body: Body,
    /// The type of each term.
    types: Vec<Type>,
    /// The position in `body.needs` of each declaration there.
    needs: FxHashMap<ItemKey, usize>,
    pub locals: Vec<(Symbol, Type)>,
    pub diagnostics: Vec<Diagnostic<Place>>,
    is_sound: bool,
    /// The machine or pair that the item is `for`.
    pub subject: Option<ItemKey>,
}

impl Checker<'_, '_> {
    pub fn add(&mut self, term: Term, node: NodeId, of_type: Type) -> TermId {
        self.is_sound &= of_type != Type::Error;
        self.body.terms.push((term, node));
        self.types.push(of_type);
        self.body.root()
    }

    pub fn type_of(&self, term: TermId) -> &Type {
        &self.types[term.0 as usize]
    }

    pub fn need(&mut self, need: Need) -> usize {
        let next = self.body.needs.len();
        let position = if let Need::Declaration(key, _) = need {
            *self.needs.entry(key).or_insert(next)
        } else {
            next
        };
        self.body.needs.extend((position == next).then_some(need));
        position
    }

    pub fn error(&self, code: Code, node: NodeId, message: impl Into<String>) -> Diagnostic<Place> {
        Diagnostic::new(code, message, self.place(node))
    }

    pub fn place(&self, node: NodeId) -> Place {
        Place::Node(self.key, node)
    }

    /// Reports an error, and gives a term that causes no other.
    pub fn fail(&mut self, error: Diagnostic<Place>) -> TermId {
        self.diagnostics.push(error);
        self.poison()
    }

    /// A term that stands for an error that is reported elsewhere.
    pub fn poison(&mut self) -> TermId {
        self.add(Term::Constant(Value::Bool(false)), self.item.whole(), Type::Error)
    }

    pub fn unsupported(&mut self, node: NodeId, what: &str) -> TermId {
        self.fail(self.error(
            Code::Unsupported,
            node,
            format!("this version of tspec cannot check {what}"),
        ))
    }
}
