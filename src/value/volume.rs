//! Limits on the size of values. They share their parts, so a few lines can describe one that is
//! far too large to traverse.

use tspec_core::solve::{Budget, Limit};

use super::{MEMBERS, Set, Stop, Value};

const VOLUME: Limit =
    Limit { counts: "values inside one set or sequence, at any depth", most: 20_000_000 };

impl Value {
    /// How many values it is made of, each as often as it occurs.
    pub fn volume(&self) -> usize {
        match self {
            Value::Num(number) => number.width(),
            Value::Seq(items) => 1 + items.iter().map(Value::volume).sum::<usize>(),
            Value::Set(Set::Listed(listed)) => 1 + listed.volume,
            _ => 1,
        }
    }
}

/// The items of a set or sequence in the making, held to the limits as they come.
#[derive(Default)]
pub struct Gathered {
    pub items: Vec<Value>,
    volume: usize,
}

impl Gathered {
    pub fn with_capacity(items: usize) -> Result<Gathered, Limit> {
        MEMBERS.admit(items)?;
        Ok(Gathered { items: Vec::with_capacity(items), volume: 0 })
    }

    #[inline]
    pub fn push(&mut self, item: Value, budget: &Budget) -> Result<(), Stop> {
        let volume = item.volume();
        self.volume += volume;
        VOLUME.admit(self.volume)?;
        MEMBERS.admit(self.items.len() + 1)?;
        budget.spend(2 * volume)?;
        self.items.push(item);
        Ok(())
    }
}
