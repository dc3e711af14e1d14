//! The type checker's walk over a file's items.

use std::sync::Arc;

use tspec_core::solve::with_stack;

use super::checker::{Checked, Checker, Declared, FileChecker};
use super::slots::BySlot;
use super::{Db, File, ItemKey, Slot};
use crate::syntax::tree::{Node, NodeId};
use crate::value::Type;

/// Beyond this, a chain of declarations is followed without recursion.
const DEEP: usize = 32;

/// The file is checked as a whole, since types and names decide each other; this query lets
/// evaluation depend on one item alone.
#[salsa::tracked(returns(clone))]
pub fn checked(db: &dyn Db, file: File, slot: Slot) -> Option<Arc<Checked>> {
    checked_file(db, file).get(slot).cloned()
}

impl ItemKey {
    /// This depends on the whole file, so it is not for the queries that evaluate.
    pub fn checked(self, db: &dyn Db) -> &Arc<Checked> {
        checked_file(db, self.file).get(self.slot).expect("the file has the item")
    }
}

#[salsa::tracked]
fn checked_file(db: &dyn Db, file: File) -> BySlot<Arc<Checked>> {
    let mut checker = FileChecker::new(db, file);
    for (slot, error) in &checker.scope.errors {
        checker.scope_errors.entry(*slot).or_default().push(error.clone());
    }
    for &(slot, _) in &checker.items.list {
        checker.check(slot);
    }
    checker.done
}

impl FileChecker<'_> {
    /// Checks a declaration if that is still to do. Yields nothing if it is being checked: a cycle.
    pub fn declared(&mut self, key: ItemKey) -> Option<Declared> {
        if key.file != self.file || self.is_revisit {
            return Some(with_stack(|| key.checked(self.db)).declared.clone());
        }
        self.check(key.slot);
        self.done.get(key.slot).map(|checked| checked.declared.clone())
    }

    fn check(&mut self, slot: Slot) {
        if self.depth > DEEP && !self.surveyed.contains(&slot) {
            self.check_needs_first(slot);
        }
        if self.started.get(slot).is_some() {
            return;
        }
        self.started.insert(slot, ());
        self.depth += 1;
        let (key, item) = (ItemKey { file: self.file, slot }, &self.items[slot]);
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
        self.done.insert(slot, Arc::new(checked));
    }

    /// Checks the declarations that an item may use, the last of a chain first. Those that may be in
    /// a cycle are skipped, since where that error is reported depends on the order.
    fn check_needs_first(&mut self, slot: Slot) {
        let (file, items, scope) = (self.file, self.items, self.scope);
        let mentions = |slot: Slot| {
            let item = &items[slot];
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
            if !is_expanded && self.started.get(slot).is_none() && self.surveyed.insert(slot) {
                pending.push((slot, true));
                pending.extend(mentions(slot).map(|used| (used, false)));
            } else if is_expanded && mentions(slot).all(|used| self.done.get(used).is_some()) {
                self.check(slot);
            }
        }
    }
}
