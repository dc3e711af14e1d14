//! The type checker's walk over a file's items.

use std::cell::{Cell, OnceCell};
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::meanings::Annotations;
use super::parsing::Items;
use super::scopes::Scope;
use super::vocabulary::Known;
use super::{Body, Db, File, ItemKey, Meaning, Need, Place, Slot, Term, TermId, items, scope};
use crate::solve::with_stack;
use crate::source::{Code, Diagnostic};
use crate::syntax::tree::{Item, Node, NodeId};
use crate::theory::Symbol;
use crate::value::{Source, Type, Value};

/// Beyond this, a chain of declarations is followed without recursion.
const DEEP: usize = 32;
/// Without a bound, the suggestions for a file would take its mistakes times its names.
const COMPARISONS: usize = 100_000;

/// One item, checked.
#[derive(Debug, PartialEq, Eq)]
pub struct Checked {
    pub syntax: Arc<Item>,
    /// Missing if there is nothing to evaluate, or if the item or something that it uses has an error.
    pub body: Option<Body>,
    pub diagnostics: Vec<Diagnostic<Place>>,
    pub declared: Declared,
}

/// What a declaration's name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    /// Not empty for a helper.
    pub parameters: Vec<Local>,
    pub result: Type,
}

/// A parameter, a variable of a machine, or what a lambda or `for` binds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    pub name: Symbol,
    pub of_type: Type,
    pub binder: NodeId,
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

impl ItemKey {
    /// This depends on the whole file, so it is not for the queries that evaluate.
    pub fn checked(self, db: &dyn Db) -> &Arc<Checked> {
        &checked_file(db, self.file)[&self.slot]
    }
}

#[salsa::tracked]
fn checked_file(db: &dyn Db, file: File) -> FxHashMap<Slot, Arc<Checked>> {
    let mut checker = FileChecker::new(db, file);
    let items = checker.items;
    checker.done.reserve(items.0.len());
    for (slot, error) in &checker.scope.errors {
        checker.scope_errors.entry(*slot).or_default().push(error.clone());
    }
    for &slot in items.0.keys() {
        checker.check(slot);
    }
    checker.done.into_iter().filter_map(|(slot, checked)| Some((slot, checked?))).collect()
}

pub(super) struct FileChecker<'db> {
    pub db: &'db dyn Db,
    file: File,
    items: &'db Items,
    pub scope: &'db Scope,
    /// `None` while the item is being checked.
    done: FxHashMap<Slot, Option<Arc<Checked>>>,
    /// Whether the file has been checked, and one item is only looked at again.
    is_revisit: bool,
    /// How many items are being checked, each for the one before.
    depth: usize,
    /// The items that `check_needs_first` has come across.
    surveyed: FxHashSet<Slot>,
    /// How many more names may be compared with misspelt ones.
    comparisons: Cell<usize>,
    known: OnceCell<Known<'db>>,
    scope_errors: FxHashMap<Slot, Vec<Diagnostic<Place>>>,
}

impl<'db> FileChecker<'db> {
    fn new(db: &'db dyn Db, file: File) -> Self {
        FileChecker {
            db,
            file,
            items: items(db, file),
            scope: scope(db, file),
            done: FxHashMap::default(),
            is_revisit: false,
            depth: 0,
            surveyed: FxHashSet::default(),
            comparisons: Cell::new(COMPARISONS),
            known: OnceCell::new(),
            scope_errors: FxHashMap::default(),
        }
    }

    pub fn revisit(db: &'db dyn Db, file: File) -> Self {
        FileChecker { is_revisit: true, comparisons: Cell::new(0), ..FileChecker::new(db, file) }
    }

    pub fn known(&self) -> &Known<'db> {
        self.known.get_or_init(|| Known::new(self.db, self.file))
    }

    /// The names that a misspelt one is to be compared with: none, if they are many and the file
    /// has had its share.
    pub fn suspects<'n>(&self, names: impl Iterator<Item = &'n str>) -> Vec<&'n str> {
        const FEW: usize = 64;
        let left = self.comparisons.get();
        let mut names: Vec<&str> =
            names.take(if left > 0 { usize::MAX } else { FEW + 1 }).collect();
        self.comparisons.set(left.saturating_sub(names.len()));
        names.truncate(if left == 0 && names.len() > FEW { 0 } else { usize::MAX });
        names
    }

    pub fn syntax(&self, key: ItemKey) -> &'db Item {
        if key.file == self.file { &self.items.0[&key.slot] } else { key.syntax(self.db) }
    }

    /// Checks a declaration if that is still to do. Yields nothing if it is being checked: a cycle.
    pub fn declared(&mut self, key: ItemKey) -> Option<Declared> {
        if key.file != self.file || self.is_revisit {
            return Some(with_stack(|| key.checked(self.db)).declared.clone());
        }
        self.check(key.slot);
        self.done[&key.slot].as_ref().map(|checked| checked.declared.clone())
    }

    fn check(&mut self, slot: Slot) {
        if self.depth > DEEP {
            self.check_needs_first(slot);
        }
        let Entry::Vacant(entry) = self.done.entry(slot) else { return };
        entry.insert(None);
        self.depth += 1;
        let (key, item) = (ItemKey { file: self.file, slot }, &self.items.0[&slot]);
        let errors = self.scope_errors.remove(&slot).unwrap_or_default();
        let mut checker = Checker::new(self, key, item);
        (checker.is_sound, checker.diagnostics) = (errors.is_empty(), errors);
        let declared = with_stack(|| checker.item());
        let Checker { mut body, diagnostics, is_sound, .. } = checker;
        self.depth -= 1;
        body.terms.shrink_to_fit();
        body.needs.shrink_to_fit();
        let declared = if is_sound { declared } else { Type::Error.into() };
        let body = Some(body).filter(|body| is_sound && !body.terms.is_empty());
        let checked = Checked { syntax: item.clone(), body, diagnostics, declared };
        self.done.insert(slot, Some(Arc::new(checked)));
    }

    /// Checks the declarations that an item may use, the last of a chain first. What may be part of
    /// a cycle is left, since the place of that error depends on the order.
    fn check_needs_first(&mut self, slot: Slot) {
        let (file, items, scope) = (self.file, self.items, self.scope);
        let mentions = |slot: Slot| {
            let item = &items.0[&slot];
            let uses =
                (0..).map(NodeId).zip(&item.nodes).filter(|entry| Some(entry.0) != item.name());
            let keys =
                uses.filter_map(
                    |(_, node)| if let Node::Name(name) = node { scope.find(name) } else { None },
                );
            keys.filter(|key| key.file == file).map(|key| key.slot)
        };
        let mut pending = vec![(slot, false)];
        while let Some((slot, is_expanded)) = pending.pop() {
            if !is_expanded && !self.done.contains_key(&slot) && self.surveyed.insert(slot) {
                pending.push((slot, true));
                pending.extend(mentions(slot).map(|used| (used, false)));
            } else if is_expanded
                && mentions(slot).all(|used| matches!(self.done.get(&used), Some(Some(_))))
            {
                self.check(slot);
            }
        }
    }
}

/// The state of checking one item.
pub(super) struct Checker<'c, 'db> {
    pub outer: &'c mut FileChecker<'db>,
    pub key: ItemKey,
    pub item: &'c Item,
    pub body: Body,
    /// The type of each term.
    types: Vec<Type>,
    /// The position in `body.needs` of each declaration there.
    needs: FxHashMap<ItemKey, usize>,
    pub locals: Vec<Local>,
    pub diagnostics: Vec<Diagnostic<Place>>,
    is_sound: bool,
    /// The machine or pair that the item is `for`.
    pub subject: Option<ItemKey>,
    /// Only if an editor asks.
    pub annotations: Option<Annotations>,
}

impl<'c, 'db> Checker<'c, 'db> {
    pub fn new(outer: &'c mut FileChecker<'db>, key: ItemKey, item: &'c Item) -> Self {
        // An expression has about a term for each node.
        let terms = item.nodes.len().min(64);
        Checker {
            outer,
            key,
            item,
            body: Body { terms: Vec::with_capacity(terms), ..Body::default() },
            types: Vec::with_capacity(terms),
            needs: FxHashMap::default(),
            locals: Vec::new(),
            diagnostics: Vec::new(),
            is_sound: true,
            subject: None,
            annotations: None,
        }
    }

    /// A local that `binder` declares, and that is not yet in scope.
    pub fn local(&mut self, binder: NodeId, of_type: Type) -> Local {
        let (key, local) =
            (self.key, Local { name: self.item.text(binder).clone(), of_type, binder });
        self.note(binder, || Meaning::Binder(key, local.clone()));
        local
    }

    pub fn declare_local(&mut self, binder: NodeId, of_type: Type) {
        let local = self.local(binder, of_type);
        self.locals.push(local);
    }

    /// The item as the home of the symbols that it lists.
    pub fn home(&self, name: NodeId) -> Source {
        Source::Declared {
            file: self.key.file.id(self.outer.db),
            name: self.item.text(name).clone(),
        }
    }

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
