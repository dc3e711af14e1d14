//! `--shard I/N`.

use std::fmt;
use std::str::FromStr;

use num_bigint::BigUint;

/// One of several runs that share some work, written `2/5`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// From 1.
    number: u64,
    count: u64,
}

impl Shard {
    /// Pieces of work are dealt out in turn, from position 0.
    pub fn includes(self, position: u64) -> bool {
        position % self.count == self.number - 1
    }

    /// For where a slash would not do.
    pub fn name(self) -> String {
        format!("shard-{}-of-{}", self.number, self.count)
    }

    pub fn is_whole(self) -> bool {
        self.count == 1
    }

    /// How many of so many pieces it includes.
    pub fn share(self, total: &BigUint) -> BigUint {
        (total + (self.count - self.number)) / self.count
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let shard = text.split_once('/').and_then(|(number, count)| {
            Some(Shard { number: number.parse().ok()?, count: count.parse().ok()? })
        });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or("expected I/N with I from 1 to N, such as 2/5")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}
