//! What a plan needs to know of a suite: how many words get each suffix, and how deep they lie.

use crate::{Input, State};

/// The last interior words of a suite, and the frontier after them. The layers above are a small
/// part of the cost.
pub struct Layers {
    /// For each state, its interior words that have a frontier word as a child.
    pub hosts: Vec<Demand>,
    /// The states that interior words reach.
    pub rivals: Vec<State>,
    /// For each state, the transitions by which frontier words reach it.
    pub arrivals: Vec<Vec<(State, Input)>>,
    /// If no state has two interior words, the transitions from one interior word to another.
    pub nested: Vec<(State, Input)>,
}

/// A set of tested words that are all to get the same suffixes.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    /// What one more input after each of them costs.
    pub count: f64,
    /// What it costs to run each of them once more, from a reset.
    pub opening: f64,
}

impl Layers {
    /// The frontier words that come by these transitions.
    pub fn demand(&self, arrivals: &[(State, Input)]) -> Demand {
        let after = |&(host, _): &(State, Input)| self.hosts[host].deeper();
        arrivals.iter().map(after).fold(Demand::default(), |a, b| a + b)
    }
}

impl Demand {
    /// Counts stop here, so that prices stay finite for a suite that only a graph can hold.
    const MOST: f64 = 1e12;

    /// The same words, each with one input more.
    pub fn deeper(self) -> Demand {
        Demand { opening: self.opening + self.count, ..self }
    }

    /// The cost, after each of the words, of this many new tests and further inputs.
    pub fn price(self, tests: usize, inputs: usize) -> f64 {
        self.opening * tests as f64 + self.count * inputs as f64
    }
}

impl std::ops::Add for Demand {
    type Output = Demand;

    fn add(self, other: Demand) -> Demand {
        let (count, opening) = (self.count + other.count, self.opening + other.opening);
        let scale = (Demand::MOST / count).min(1.0);
        Demand { count: count * scale, opening: opening * scale }
    }
}
