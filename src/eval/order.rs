//! The order in which items are evaluated.

use rustc_hash::FxHashSet;

use crate::check::{Db, ItemKey, Need};

/// The items and what they need, as far as that `is_followed`, each after its needs. Salsa follows a chain of needs by
/// recursion, so it must never find a long one that is still to do.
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
