//! The numbers by which queries know the items of a file.
//!
//! Salsa keeps a memo for every key that it was ever asked about, and each keystroke makes a new
//! name or assertion. So the number of an item that has long been gone is given to a new one. To a
//! query that is no different from an edit of the item.

use rustc_hash::FxHashMap;

/// Identifies an item in its file across edits: a declaration by its name, any other by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(u32);

/// A map from a file's slots. It is a vector, so that items that are close in the text are mostly
/// close in memory.
#[derive(Debug, PartialEq, Eq)]
pub struct BySlot<T>(Vec<Option<T>>);

impl<T> BySlot<T> {
    pub fn get(&self, slot: Slot) -> Option<&T> {
        self.0.get(slot.0 as usize)?.as_ref()
    }

    pub fn insert(&mut self, slot: Slot, value: T) {
        self.0.resize_with(self.0.len().max(slot.0 as usize + 1), || None);
        self.0[slot.0 as usize] = Some(value);
    }
}

impl<T> Default for BySlot<T> {
    fn default() -> Self {
        BySlot(Vec::new())
    }
}

/// A slot stays reserved for this many edits after its item is gone, so that undoing finds its results.
const PATIENCE: u64 = 100;

/// A digest of the item, and a count that tells duplicates apart.
type Identity = (u64, u32);

#[derive(Default)]
pub(super) struct Slots {
    by_identity: FxHashMap<Identity, Slot>,
    /// For each slot, its item and the last version that had it.
    holders: Vec<(Identity, u64)>,
    version: u64,
}

impl Slots {
    /// The slots of the items of a new version, which are given by their digests.
    pub fn assign(&mut self, digests: Vec<u64>) -> Vec<Slot> {
        self.version += 1;
        self.by_identity.reserve(digests.len().saturating_sub(self.holders.len()));
        let is_forgotten = |&slot: &usize| self.holders[slot].1 + PATIENCE < self.version;
        let mut spare: Vec<usize> = (0..self.holders.len()).filter(is_forgotten).collect();
        for &slot in &spare {
            // Its item may have come back under another number.
            let identity = self.holders[slot].0;
            if self.by_identity.get(&identity) == Some(&Slot(slot as u32)) {
                self.by_identity.remove(&identity);
            }
        }
        let mut repeats = FxHashMap::with_capacity_and_hasher(digests.len(), Default::default());
        let assign = |digest| {
            let identity =
                (digest, *repeats.entry(digest).and_modify(|repeat| *repeat += 1).or_insert(0));
            let slot = *self.by_identity.entry(identity).or_insert_with(|| {
                Slot(spare.pop().unwrap_or_else(|| {
                    self.holders.push(Default::default());
                    self.holders.len() - 1
                }) as u32)
            });
            self.holders[slot.0 as usize] = (identity, self.version);
            slot
        };
        digests.into_iter().map(assign).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_kept_for_a_while_and_then_used_again() {
        let mut slots = Slots::default();
        let first = slots.assign(vec![0, 0, 1]);
        slots.assign(vec![0]);
        assert_eq!(slots.assign(vec![1, 0, 0]), [first[2], first[0], first[1]]);
        for edit in 2..10 * PATIENCE {
            let assigned = slots.assign(vec![edit % (3 * PATIENCE) + 1, 0]);
            assert!(assigned[1] == first[0] && assigned[0] != first[0]);
        }
        assert!(slots.holders.len() as u64 <= PATIENCE + 4);
    }
}
