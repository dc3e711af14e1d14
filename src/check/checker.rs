//! The state of checking a file and one of its items, and the result.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::meanings::Annotations;
use super::parsing::Items;
use super::scopes::Scope;
use super::slots::BySlot;
use super::{
    Body, Db, File, ItemKey, Known, Local, Meaning, Need, Place, Slot, Term, TermId, items, scope,
};
use crate::source::{Code, Diagnostic};
use crate::syntax::tree::{Item, NodeId};
use crate::value::{Source, Type, Value};

/// Bounds the work of "did you mean" in one file, which would be its mistakes times its names.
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

impl From<Type> for Declared {
    fn from(result: Type) -> Declared {
        Declared { parameters: Vec::new(), result }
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
    pub is_sound: bool,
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

    /// The item, as the place where the symbols that it lists are declared.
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

    /// Reports an error, and gives a placeholder term that causes no follow-up errors.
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

/// The state that the items of one file share.
pub(super) struct FileChecker<'db> {
    pub db: &'db dyn Db,
    pub file: File,
    pub items: &'db Items,
    pub scope: &'db Scope,
    pub started: BySlot<()>,
    pub done: BySlot<Arc<Checked>>,
    /// Whether the file has been checked, and one item is only looked at again.
    pub is_revisit: bool,
    /// The depth of recursion through declarations that use one another.
    pub depth: usize,
    /// The items that `check_needs_first` has come across.
    pub surveyed: FxHashSet<Slot>,
    /// How many more names may be compared with misspelt ones.
    pub comparisons: Cell<usize>,
    pub known: OnceCell<Known<'db>>,
    pub scope_errors: FxHashMap<Slot, Vec<Diagnostic<Place>>>,
}

impl<'db> FileChecker<'db> {
    pub fn new(db: &'db dyn Db, file: File) -> Self {
        FileChecker {
            db,
            file,
            items: items(db, file),
            scope: scope(db, file),
            started: BySlot::default(),
            done: BySlot::default(),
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
    /// has used up its `COMPARISONS`.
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
        if key.file == self.file { &self.items[key.slot] } else { key.syntax(self.db) }
    }
}
