//! The numbered inputs or outputs of a function.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use tspec_core::Alphabet;

use super::listed::Listed;
use super::{Key, MEMBERS, Set, Stop, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Space {
    /// Its members are known to have keys.
    Listed(Arc<Listed>),
    /// The sets of a formula's variables. Set number `n` has variable `v` if `n` has bit `v`.
    Subsets(Alphabet),
    /// `Nat`. Each number is its own position, and none is listed.
    Naturals,
}

impl Space {
    pub fn new(set: &Set) -> Result<Space, Stop> {
        match set {
            Set::Listed(listed) => listed.distinct().map(|_| Space::Listed(listed.clone())),
            words => Space::of(words.members()?.collect()),
        }
    }

    pub fn of(members: Vec<Value>) -> Result<Space, Stop> {
        MEMBERS.admit(members.len())?;
        Space::new(&Set::Listed(Arc::new(Listed::new(members))))
    }

    pub fn len(&self) -> usize {
        match self {
            Space::Listed(listed) => listed.distinct().map_or(0, |distinct| distinct.len()),
            Space::Subsets(variables) => 1 << variables.len(),
            Space::Naturals => 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn member(&self, number: usize) -> Value {
        match self {
            Space::Naturals => Value::Num(number.into()),
            Space::Listed(listed) => listed.distinct().expect("it has keys").member(number).clone(),
            Space::Subsets(variables) => {
                let members =
                    variables.iter().enumerate().filter(|entry| number >> entry.0 & 1 == 1);
                Value::Set(Set::Listed(Arc::new(Listed::new(
                    members.map(|entry| Value::symbol(entry.1)).collect(),
                ))))
            }
        }
    }

    pub fn members(&self) -> impl Iterator<Item = Value> {
        (0..self.len()).map(|number| self.member(number))
    }

    /// The set of the members with these numbers.
    pub fn subset(&self, numbers: impl IntoIterator<Item = usize>) -> Result<Set, Stop> {
        Ok(Set::new(numbers.into_iter().map(|number| self.member(number)).collect())?)
    }

    pub fn position(&self, value: &Value) -> Result<Option<usize>, Stop> {
        Ok(match (self, value.as_set()) {
            (Space::Listed(listed), _) => listed.distinct()?.number_of(&Key::of(value)?),
            (Space::Subsets(variables), Some(set)) => {
                set.members()?.map(|member| Some(1 << variables.find(&member.spelling()?)?)).sum()
            }
            (Space::Subsets(_), None) => None,
            (Space::Naturals, _) => match value {
                Value::Num(number) if number.is_whole() && !number.is_negative() => {
                    Some(number.to_i64().map_or(usize::MAX, |small| small as usize))
                }
                _ => None,
            },
        })
    }

    /// A hash of a member that does not depend on the space.
    pub(super) fn fingerprint(&self, number: usize) -> u64 {
        match self {
            Space::Naturals => fingerprint(&Key::Num(number.into())),
            Space::Listed(listed) => {
                fingerprint(&listed.distinct().expect("it has keys").key(number))
            }
            Space::Subsets(variables) => {
                let members =
                    variables.iter().enumerate().filter(|entry| number >> entry.0 & 1 == 1);
                members.map(|entry| mix(FxBuildHasher.hash_one(entry.1))).fold(0, u64::wrapping_add)
            }
        }
    }
}

fn fingerprint(key: &Key) -> u64 {
    match key {
        Key::Name(name) => mix(FxBuildHasher.hash_one(name)),
        Key::Set(members) => members.iter().map(|key| fingerprint(&key)).fold(0, u64::wrapping_add),
        other => mix(FxBuildHasher.hash_one(other)),
    }
}

/// Scrambles a hash, so that sums of hashes do not collide.
pub(super) fn mix(hash: u64) -> u64 {
    let spread = (hash ^ hash >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (spread ^ spread >> 29).wrapping_mul(0x94d0_49bb_1331_11eb) ^ spread >> 32
}
