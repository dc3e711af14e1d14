//! The order in which items are evaluated.

use rustc_hash::FxHashSet;

use crate::check::{Db, ItemKey, Need};

/// The items and those of their dependencies that `is_followed` admits, in topological order. Salsa
/// recurses into dependencies, so evaluating in this order keeps its stack shallow.
pub fn needs_first(
    db: &dyn Db,
    keys: impl IntoIterator<Item = ItemKey>,
    is_followed: impl Fn(ItemKey) -> bool,
) -> Vec<ItemKey> {
    let (mut order, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), Vec::new());
    for key in keys {
        pending.push((key, false));
        while let Some((key, is_expanded)) = pending.pop() {
            if is_expanded {
                order.push(key);
            } else if seen.insert(key) {
                pending.push((key, true));
                pending.extend(
                    needs(db, key)
                        .rev()
                        .filter(|&needed| is_followed(needed))
                        .map(|needed| (needed, false)),
                );
            }
        }
    }
    order
}

/// The declarations that an item uses.
pub fn needs(db: &dyn Db, key: ItemKey) -> impl DoubleEndedIterator<Item = ItemKey> {
    let all = key.checked(db).body.iter().flat_map(|body| &body.needs);
    all.filter_map(|need| if let Need::Declaration(key, _) = need { Some(*key) } else { None })
}
