//! Making two words apart by the separator that adds least to the suite, as in the H method of
//! Dorofeeva, El-Fakih and Yevtushenko, "An Improved Conformance Testing Method" (2005).
//!
//! If `a b` is tested after one word and `a` ends a test after the other, the separator `a b` costs
//! one input, while a shorter `c` would cost two new tests. A branch and bound follows the words that
//! are tested after either, and ends each with a shortest separator.

use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use super::convergence_graph::ConvergenceGraph;
use crate::solve::Halt;
use crate::words::NodeId;
use crate::{Idx, Input, State, Word};

/// Makes the basis pairwise apart.
pub fn separate_basis(suite: &mut ConvergenceGraph) -> Result<(), Halt> {
    for high in suite.spec.machine.states() {
        let mut rivals = suite.rivals(high.0);
        rivals.remove_range(high.index()..);
        suite.drop_apart(high.0, &mut rivals)?;
        while let Some(low) = rivals.minimum() {
            rivals.remove(low);
            if suite.confuses_with(high.0, State::new(low))? {
                add_separator(suite, low as NodeId, high.0)?;
                suite.drop_apart(high.0, &mut rivals)?;
            }
        }
    }
    suite.basis_is_apart = true;
    Ok(())
}

/// Makes a class apart from the basis words of its rivals, the most similar first: the long
/// separators that those need often serve for the others too.
pub fn separate_all(
    suite: &mut ConvergenceGraph,
    class: NodeId,
    mut rivals: FixedBitSet,
) -> Result<(), Halt> {
    let (spec, state) = (suite.spec, suite.classes[class].state);
    suite.drop_apart(class, &mut rivals)?;
    let ranked = |rival| (spec.distance(state, State::new(rival)), State::new(rival));
    // Each separator rules out most rivals, so a queue pays only once one has needed none.
    let mut queue = BinaryHeap::new();
    loop {
        let mut steps = 1;
        let scan = || rivals.ones().inspect(|_| steps += 1).map(ranked).max();
        let Some((_, hardest)) = queue.pop().or_else(scan) else { return Ok(()) };
        rivals.remove(hardest.index());
        if suite.confuses_with(class, hardest)? {
            add_separator(suite, class, hardest.0)?;
            suite.drop_apart(class, &mut rivals)?;
            steps += queue.len() / 2;
            queue.retain(|&(_, rival)| rivals.contains(rival.index()));
        } else if queue.is_empty() {
            queue.extend(rivals.ones().map(ranked));
        }
        suite.budget.spend(steps)?;
    }
}

/// Makes two classes apart if their states differ.
pub fn separate(suite: &mut ConvergenceGraph, a: NodeId, b: NodeId) -> Result<(), Halt> {
    if suite.confuses(a, b)? { add_separator(suite, a, b) } else { Ok(()) }
}

fn add_separator(suite: &mut ConvergenceGraph, a: NodeId, b: NodeId) -> Result<(), Halt> {
    let word = cheapest_separator(suite, a, b)?;
    suite.require(a, &word)?;
    suite.require(b, &word)
}

/// Tries each word that is tested after one of the two, followed by a shortest separator.
fn cheapest_separator(suite: &mut ConvergenceGraph, a: NodeId, b: NodeId) -> Result<Word, Halt> {
    let (spec, mut word, mut inputs) = (suite.spec, Word::new(), Vec::new());
    let mut best = (u64::MAX, Word::new());
    let sides = [a, b].map(|class| Side::at(suite, class));
    let mut pending = vec![Branch { sides, last: None, is_priced: false }];
    while let Some(Branch { mut sides, last, is_priced }) = pending.pop() {
        let [s, t] = sides.map(|side| side.state);
        let distance = spec.distance(s, t);
        if least(&sides, distance) >= best.0 {
            continue;
        }
        if let Some((length, input)) = last {
            word.truncate(length);
            word.push(input);
        }
        if !is_priced {
            suite.budget.spend(2 * distance as usize)?;
            let end =
                spec.separator(s, t).fold(sides, |mut at, input| advance(suite, &mut at, input));
            if least(&end, 0) < best.0 {
                best = (least(&end, 0), word.iter().copied().chain(spec.separator(s, t)).collect());
            }
        }
        let first = spec.separator(s, t).next();
        inputs.clear();
        match must_follow(suite, &mut sides, distance, best.0) {
            Some(class) => inputs.extend(suite.classes.arcs(class).iter().map(|arc| arc.input)),
            None => inputs.extend(spec.machine.inputs()),
        }
        suite.budget.spend(12 + 2 * inputs.len())?;
        for &input in &inputs {
            let (own, other) = (spec.machine.step(s, input), spec.machine.step(t, input));
            if !own.is_defined() || !other.is_defined() || own == other {
                continue;
            }
            let next = advance(suite, &mut sides, input);
            if own.output != other.output {
                if least(&next, 0) < best.0 {
                    best = (least(&next, 0), [&word[..], &[input]].concat());
                }
            } else if next.iter().any(|side| side.class.is_some()) && least(&next, 1) < best.0 {
                suite.budget.spend(2)?;
                let (last, is_priced) = (Some((word.len(), input)), first == Some(input));
                pending.push(Branch { sides: next, last, is_priced });
            }
        }
    }
    Ok(best.1)
}

/// A class whose tests a word must go on with, if it is to cost less than `bound`.
fn must_follow(
    suite: &mut ConvergenceGraph,
    sides: &mut [Side; 2],
    distance: u32,
    bound: u64,
) -> Option<NodeId> {
    // No word that leaves the tests on both sides beats a shortest separator.
    if let [Some(class), None] | [None, Some(class)] = sides.map(|side| side.class) {
        return Some(class);
    }
    sides.iter_mut().find_map(|side| {
        let class = side.class.filter(|&class| !suite.is_basis(class))?;
        (side.reach_cost(suite) + u64::from(distance) >= bound).then_some(class)
    })
}

struct Branch {
    sides: [Side; 2],
    /// The word's last input, after how many others.
    last: Option<(usize, Input)>,
    /// Whether the word is a prefix of a shortest separator that has been priced already.
    is_priced: bool,
}

/// A word after one of two classes: the class that it reaches if it is tested, and else its price.
#[derive(Clone, Copy)]
struct Side {
    class: Option<NodeId>,
    state: State,
    price: u64,
    /// The nearest class above at which a test can be extended, and how far above it is.
    through: (NodeId, u32),
    /// What it costs to get a test to the class, once that has been asked.
    reach_cost: Option<u64>,
}

impl Side {
    fn at(suite: &ConvergenceGraph, class: NodeId) -> Side {
        let state = suite.classes[class].state;
        Side { class: Some(class), state, price: 0, through: (class, 0), reach_cost: None }
    }

    #[inline]
    fn reach_cost(&mut self, suite: &mut ConvergenceGraph) -> u64 {
        let (above, inputs) = self.through;
        *self.reach_cost.get_or_insert_with(|| suite.reach_cost(above).0 + u64::from(inputs))
    }

    #[inline]
    fn advance(&mut self, suite: &mut ConvergenceGraph, input: Input) -> Side {
        let state = suite.spec.machine.step(self.state, input).target;
        let Some(class) = self.class else { return Side { state, price: self.price + 1, ..*self } };
        let (above, inputs) = self.through;
        let Some(child) = suite.classes.child(class, input) else {
            let price = self.reach_cost(suite) + 1;
            return Side { class: None, state, price, ..*self };
        };
        let through = if suite.is_entry(child) { (child, 0) } else { (above, inputs + 1) };
        Side { class: Some(child), state, price: 0, through, reach_cost: None }
    }
}

#[inline]
fn advance(suite: &mut ConvergenceGraph, [a, b]: &mut [Side; 2], input: Input) -> [Side; 2] {
    [a.advance(suite, input), b.advance(suite, input)]
}

/// The least price of the word, if it needs this many more inputs.
#[inline]
fn least(sides: &[Side; 2], more: u32) -> u64 {
    sides.iter().map(|side| side.class.map_or(side.price + u64::from(more), |_| 0)).sum()
}

#[cfg(test)]
mod tests {
    use super::super::specification::{Specification, separating_prefix};
    use super::*;
    use crate::random;
    use crate::solve::Budget;

    #[test]
    fn rivals_and_cheapest_separators_agree_with_trying_each() {
        let (words, budget, mut compared) = (random::all_words(2, 7), Budget::default(), 0);
        for mut rng in random::seeds(100) {
            let partial = rng.u8(..4) == 0;
            let machine = random::machine(&mut rng, 12, 2, 3, partial).minimize().machine;
            let Ok(spec) = Specification::new(&machine, &budget) else { continue };
            let mut suite = ConvergenceGraph::new(&spec, rng.u64(..4), &budget);
            separate_basis(&mut suite).unwrap();
            for (source, input) in suite.open_transitions() {
                let mut test = [vec![input], random::word(&mut rng, 2, 4)].concat();
                test.truncate(machine.run(source, &test).count());
                suite.require(source.0, &test).unwrap();
                let class = suite.follow(source.0, &[input]).0;
                let rivals = suite.confused(class).unwrap();
                let each =
                    machine.states().filter(|&rival| suite.confuses(class, rival.0).unwrap());
                assert!(each.map(|rival| rival.index()).eq(rivals.ones()));
                for rival in rivals.ones().map(State::new) {
                    let state = suite.classes[class].state;
                    let separates = |word: &&Word| {
                        separating_prefix(&machine, state, rival, word) == Some(word.len())
                    };
                    let found = cheapest_separator(&mut suite, class, rival.0).unwrap();
                    assert!(separates(&&found));
                    let mut price = |word| suite.price(class, word) + suite.price(rival.0, word);
                    let least = price(&found);
                    assert!(words.iter().filter(separates).all(|word| price(word) >= least));
                    compared += 1;
                }
                separate_all(&mut suite, class, rivals).unwrap();
                assert!(machine.states().all(|rival| !suite.confuses(class, rival.0).unwrap()));
                suite.merge((source, input)).unwrap();
            }
        }
        assert!(compared > 500);
    }
}
