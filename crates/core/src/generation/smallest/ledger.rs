//! The cost of the last two layers of a suite, kept exact while words come and go.

use super::layers::Demand;
use crate::generation::forest::{Forest, Node};
use crate::solve::Limit;
use crate::{Idx, Input, NONE, State, Word};

/// One prefix tree for each state: the suffixes after the interior words that reach it. Node `s`
/// is the root for state `s`.
pub struct Ledger {
    forest: Forest<Entry>,
    hosts: Vec<Demand>,
    pub total: f64,
}

struct Entry {
    /// The words that pass through here. A node without any is as good as absent.
    words: u32,
    branches: u32,
    /// The nearest root above, and how far above it is.
    host: State,
    depth: u32,
}

/// The end of a word that may be added, and what adding it would cost.
#[derive(Clone, Copy)]
pub struct Quote {
    node: Node,
    pub price: f32,
    per_input: f32,
}

impl Ledger {
    pub fn new(inputs: usize, hosts: &[Demand]) -> Ledger {
        let mut forest = Forest::new(inputs);
        for host in State::range(hosts.len()) {
            forest.add(Entry { words: 1, branches: 0, host, depth: 0 });
        }
        Ledger { forest, hosts: hosts.to_vec(), total: 0.0 }
    }

    /// Says that the word of `child` is that of `parent` and one input more.
    pub fn nest(&mut self, parent: State, input: Input, child: State) {
        self.forest.link(parent.0, input, child.0);
        self.forest[parent.0].branches += 1;
    }

    pub fn make_room(&self, inputs: usize) -> Result<(), Limit> {
        self.forest.make_room(inputs)
    }

    pub fn add(&mut self, state: State, word: impl IntoIterator<Item = Input>) {
        word.into_iter().fold(state.0, |node, input| {
            let child = self.forest.child(node, input).unwrap_or_else(|| {
                let Entry { host, depth, .. } = self.forest[node];
                let child =
                    self.forest.add(Entry { words: 0, branches: 0, host, depth: depth + 1 });
                self.forest.link(node, input, child);
                child
            });
            if self.forest[child].words == 0 {
                self.total += self.branch_price(node);
                self.forest[node].branches += 1;
            }
            self.forest[child].words += 1;
            child
        });
    }

    /// Takes back a word that was added.
    pub fn remove(&mut self, state: State, word: impl IntoIterator<Item = Input>) {
        word.into_iter().fold(state.0, |node, input| {
            let child = self.forest.child(node, input).expect("the word was added");
            self.forest[child].words -= 1;
            if self.forest[child].words == 0 {
                self.forest[node].branches -= 1;
                self.total -= self.branch_price(node);
            }
            child
        });
    }

    /// The quote for the empty word after `state`.
    pub fn start(&self, state: State) -> Quote {
        Quote { node: state.0, price: 0.0, per_input: self.hosts[state].count as f32 }
    }

    /// The maximal words that are there after one input from a state.
    pub fn below(&self, (state, input): (State, Input)) -> Vec<Word> {
        let mut found = Vec::new();
        let mut pending =
            Vec::from_iter(self.forest.child(state.0, input).map(|node| (node, Word::new())));
        while let Some((node, word)) = pending.pop() {
            for (input, child) in self.forest.children(node) {
                if self.forest[child].words > 0 {
                    let is_leaf = self.forest[child].branches == 0;
                    let longer = [&word[..], &[input]].concat();
                    if is_leaf { found.push(longer) } else { pending.push((child, longer)) }
                }
            }
        }
        found
    }

    #[inline]
    pub fn extend(&self, quote: Quote, input: Input) -> Quote {
        if quote.node == NONE {
            return Quote { price: quote.price + quote.per_input, ..quote };
        }
        match self.forest.child(quote.node, input).filter(|&child| self.forest[child].words > 0) {
            Some(node) => Quote { node, ..quote },
            None => Quote { node: NONE, price: self.branch_price(quote.node) as f32, ..quote },
        }
    }

    /// A first branch makes tests longer; any other opens new ones.
    #[inline]
    fn branch_price(&self, node: Node) -> f64 {
        let Entry { branches, host, depth, .. } = self.forest[node];
        let tests = usize::from(branches > 0);
        self.hosts[host].price(tests, 1 + tests * depth as usize)
    }
}
