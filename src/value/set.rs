use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_hash::FxBuildHasher;

use super::{Key, Stop, Value};
use crate::solve::Limit;
use crate::theory::words::{Operation, WordSet};
use crate::theory::{Symbol, SymbolSet};

pub const MEMBERS: Limit = Limit { counts: "members in a listed set or sequence", most: 5_000_000 };
const SYMBOLS: Limit =
    Limit { counts: "symbols in a set of words whose members are listed", most: 20_000_000 };

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Set {
    /// Every non-empty set of sequences of symbols has this form.
    Words(WordSet),
    Listed(Arc<Listed>),
}

/// Members in the order of their first appearance.
#[derive(Debug)]
pub struct Listed {
    /// May have repeats. Finding equal machines is costly, and a domain does not need it.
    pub(super) items: Vec<Value>,
    /// The position of the first item with each key.
    distinct: OnceLock<Result<IndexMap<Key, usize, FxBuildHasher>, Stop>>,
}

impl PartialEq for Listed {
    fn eq(&self, other: &Listed) -> bool {
        self.items == other.items
    }
}

impl Eq for Listed {}

impl Listed {
    pub(super) fn new(items: Vec<Value>) -> Listed {
        Listed { items, distinct: OnceLock::new() }
    }

    pub(super) fn distinct(&self) -> Result<&IndexMap<Key, usize, FxBuildHasher>, Stop> {
        let index = || {
            let mut distinct = IndexMap::with_capacity_and_hasher(self.items.len(), FxBuildHasher);
            for (position, item) in self.items.iter().enumerate() {
                distinct.entry(Key::of(item)?).or_insert(position);
            }
            Ok(distinct)
        };
        self.distinct.get_or_init(index).as_ref().map_err(Stop::clone)
    }
}

fn as_word(value: &Value) -> Option<impl Iterator<Item = Symbol>> {
    let Value::Seq(items) = value else { return None };
    items
        .iter()
        .all(|item| matches!(item, Value::Symbol(_) | Value::Num(_)))
        .then(|| items.iter().filter_map(Value::spelling))
}

impl Set {
    pub fn new(items: Vec<Value>) -> Result<Set, Limit> {
        if !items.is_empty() && items.iter().all(|item| as_word(item).is_some()) {
            return Ok(Set::Words(WordSet::from_spelt(items.iter().filter_map(as_word))?));
        }
        MEMBERS.admit(items.len())?;
        Ok(Set::Listed(Arc::new(Listed::new(items))))
    }

    pub fn of_symbols(symbols: &SymbolSet) -> Result<Set, Limit> {
        Set::new(symbols.iter().map(Value::symbol).collect())
    }

    pub fn size(&self) -> Result<BigUint, Stop> {
        Ok(match self {
            Set::Words(set) => set.words.count(),
            Set::Listed(listed) => listed.distinct()?.len().into(),
        })
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Set::Words(set) => set.words.is_empty(),
            Set::Listed(listed) => listed.items.is_empty(),
        }
    }

    /// The members, of which there may be very many: see [`Set::members`].
    pub fn iter(&self) -> Result<Box<dyn Iterator<Item = Value> + '_>, Stop> {
        Ok(match self {
            Set::Words(set) => {
                let symbols: Vec<Value> = set.alphabet.iter().map(Value::symbol).collect();
                Box::new(set.words.iter().map(move |word| {
                    Value::Seq(word.iter().map(|&input| symbols[input as usize].clone()).collect())
                }))
            }
            Set::Listed(listed) => Box::new(
                listed.distinct()?.values().map(|&position| listed.items[position].clone()),
            ),
        })
    }

    /// The members, if they are few enough to go through one by one.
    pub fn members(&self) -> Result<impl Iterator<Item = Value>, Stop> {
        if let Set::Words(set) = self {
            let (words, symbols) = set.words.volume();
            MEMBERS.admit(words.to_usize().unwrap_or(usize::MAX))?;
            SYMBOLS.admit(symbols.to_usize().unwrap_or(usize::MAX))?;
        }
        self.iter()
    }

    /// The items of a listed set, as they were given.
    pub fn listed_with_repeats(&self) -> &[Value] {
        if let Set::Listed(listed) = self { &listed.items } else { &[] }
    }

    /// The keys of a listed set.
    pub(super) fn keys(&self) -> Result<impl Iterator<Item = Key>, Stop> {
        let listed = if let Set::Listed(listed) = self { Some(listed.distinct()?) } else { None };
        Ok(listed.into_iter().flat_map(|distinct| distinct.keys().cloned()))
    }

    pub fn as_words(&self) -> Option<WordSet> {
        match self {
            Set::Words(set) => Some(set.clone()),
            Set::Listed(listed) => listed.items.is_empty().then(WordSet::default),
        }
    }

    pub fn contains(&self, value: &Value) -> Result<bool, Stop> {
        Ok(match self {
            Set::Words(set) => as_word(value).is_some_and(|word| set.contains(word)),
            Set::Listed(listed) => listed.distinct()?.contains_key(&Key::of(value)?),
        })
    }

    /// The union, intersection or difference.
    pub fn combine(&self, operation: Operation, other: &Set) -> Result<Set, Stop> {
        if let (Some(left), Some(right)) = (self.as_words(), other.as_words()) {
            return Ok(Set::Words(left.combine(operation, &right)?));
        }
        let mut items = Vec::new();
        if operation == Operation::Union {
            let is_machines =
                |set: &Set| matches!(set.listed_with_repeats(), [Value::Machine(_), ..]);
            for set in [self, other] {
                if is_machines(set) {
                    items.extend_from_slice(set.listed_with_repeats())
                } else {
                    items.extend(set.members()?)
                }
            }
        } else {
            for member in self.members()? {
                if other.contains(&member)? == (operation == Operation::Intersection) {
                    items.push(member);
                }
            }
        }
        Ok(Set::new(items)?)
    }

    /// A member that `other` lacks.
    pub fn first_outside(&self, other: &Set) -> Result<Option<Value>, Stop> {
        Ok(self.combine(Operation::Difference, other)?.iter()?.next())
    }
}
