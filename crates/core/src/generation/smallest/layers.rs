//! What a plan needs to know of a suite: how many words get each suffix, and how deep they lie.

use crate::{Input, State};

/// The last interior words of a suite, and the frontier after them. The layers above are a small
/// part of the cost.
pub struct Layers {
    /// For each state, its interior words that are the parent of a frontier word.
    pub parents: Vec<Weight>,
    /// The states that interior words reach.
    pub rivals: Vec<State>,
    /// For each state, the transitions by which frontier words reach it.
    pub transitions: Vec<Vec<(State, Input)>>,
    /// If no state has two interior words, the transitions from one interior word to another.
    pub nested: Vec<(State, Input)>,
}

/// The weight of a set of tested words that are all to get the same suffixes.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    /// What one more input after each of them costs.
    pub count: f64,
    /// What it costs to run each of them once more, from a reset.
    pub restart: f64,
}

impl Layers {
    /// The frontier words that end with these transitions.
    pub fn weight(&self, transitions: &[(State, Input)]) -> Weight {
        let after = |&(source, _): &(State, Input)| self.parents[source].deeper();
        transitions.iter().map(after).fold(Weight::default(), |a, b| a + b)
    }
}

impl Weight {
    /// Counts stop here, so that prices stay finite for a suite that only a graph can hold.
    const MOST: f64 = 1e12;

    /// The same words, each with one input more.
    pub fn deeper(self) -> Weight {
        Weight { restart: self.restart + self.count, ..self }
    }

    /// The cost, after each of the words, of this many new tests and further inputs.
    pub fn price(self, tests: usize, inputs: usize) -> f64 {
        self.restart * tests as f64 + self.count * inputs as f64
    }
}

impl std::ops::Add for Weight {
    type Output = Weight;

    fn add(self, other: Weight) -> Weight {
        let (count, restart) = (self.count + other.count, self.restart + other.restart);
        let scale = (Weight::MOST / count).min(1.0);
        Weight { count: count * scale, restart: restart * scale }
    }
}
