//! Making classes of a folded suite apart, by the words that add least to it.

use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use super::folded::Folded;
use super::forest::Node;
use crate::solve::Halt;
use crate::{Idx, Input, State, Word};

/// Makes the basis pairwise apart.
pub fn separate_basis(suite: &mut Folded) -> Result<(), Halt> {
    for high in suite.spec.machine.states() {
        let mut rivals = suite.rivals(high.0);
        rivals.remove_range(high.index()..);
        suite.sift(high.0, &mut rivals)?;
        for low in rivals.clone().ones() {
            if rivals.contains(low) && suite.confuses_with(high.0, State::new(low))? {
                let word = add_separator(suite, low as Node, high.0)?;
                suite.sift_along(high.0, &word, &mut rivals)?;
            }
            rivals.remove(low);
        }
    }
    suite.basis_is_apart = true;
    Ok(())
}

/// Makes a class apart from the basis words of its rivals, the most similar first: the long
/// separators that those need often serve for the others too.
pub fn separate_all(suite: &mut Folded, class: Node, mut rivals: FixedBitSet) -> Result<(), Halt> {
    let (spec, state) = (suite.spec, suite.classes[class].state);
    suite.sift(class, &mut rivals)?;
    let ranked = |rival| (spec.distance(state, State::new(rival)), State::new(rival));
    let mut queue = BinaryHeap::from_iter(rivals.ones().map(ranked));
    suite.budget.spend(queue.len())?;
    while let Some((_, hardest)) = queue.pop() {
        rivals.remove(hardest.index());
        if suite.confuses_with(class, hardest)? {
            let word = add_separator(suite, class, hardest.0)?;
            suite.sift_along(class, &word, &mut rivals)?;
            suite.budget.spend(queue.len() / 2)?;
            queue.retain(|&(_, rival)| rivals.contains(rival.index()));
        }
    }
    Ok(())
}

/// Makes two classes apart if their states differ.
pub fn separate(suite: &mut Folded, a: Node, b: Node) -> Result<(), Halt> {
    if suite.confuses(a, b)? { add_separator(suite, a, b).map(drop) } else { Ok(()) }
}

fn add_separator(suite: &mut Folded, a: Node, b: Node) -> Result<Word, Halt> {
    let word = cheapest_separator(suite, a, b)?;
    suite.require(a, &word)?;
    suite.require(b, &word)?;
    Ok(word)
}

/// Tries each word that is tested after one of the two, followed by a shortest separator.
fn cheapest_separator(suite: &mut Folded, a: Node, b: Node) -> Result<Word, Halt> {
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
        match confining(suite, &mut sides, distance, best.0) {
            Some(class) => inputs.extend(suite.classes.children(class).map(|(input, _)| input)),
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
fn confining(suite: &mut Folded, sides: &mut [Side; 2], distance: u32, bound: u64) -> Option<Node> {
    // No word that leaves the tests on both sides beats a shortest separator.
    if let [Some(class), None] | [None, Some(class)] = sides.map(|side| side.class) {
        return Some(class);
    }
    sides.iter_mut().find_map(|side| {
        let class = side.class.filter(|&class| !suite.is_basis(class))?;
        (side.approach(suite) + u64::from(distance) >= bound).then_some(class)
    })
}

struct Branch {
    sides: [Side; 2],
    /// The word's last input, after how many others.
    last: Option<(usize, Input)>,
    /// Whether it has followed a shortest separator, whose rest is then its own.
    is_priced: bool,
}

/// A word after one of two classes: the class that it reaches if it is tested, and else its price.
#[derive(Clone, Copy)]
struct Side {
    class: Option<Node>,
    state: State,
    price: u64,
    /// A test for the class would come through this one, so many inputs earlier.
    through: (Node, u32),
    /// What it costs to get a test to the class, once that has been asked.
    approach: Option<u64>,
}

impl Side {
    fn at(suite: &Folded, class: Node) -> Side {
        let state = suite.classes[class].state;
        Side { class: Some(class), state, price: 0, through: (class, 0), approach: None }
    }

    #[inline]
    fn approach(&mut self, suite: &mut Folded) -> u64 {
        let (above, inputs) = self.through;
        *self.approach.get_or_insert_with(|| suite.approach(above).0 + u64::from(inputs))
    }

    #[inline]
    fn advance(&mut self, suite: &mut Folded, input: Input) -> Side {
        let state = suite.spec.machine.step(self.state, input).target;
        let Some(class) = self.class else { return Side { state, price: self.price + 1, ..*self } };
        let (above, inputs) = self.through;
        let Some(child) = suite.classes.child(class, input) else {
            let price = self.approach(suite) + 1;
            return Side { class: None, state, price, ..*self };
        };
        let through = if suite.is_stop(child) { (child, 0) } else { (above, inputs + 1) };
        Side { class: Some(child), state, price: 0, through, approach: None }
    }
}

#[inline]
fn advance(suite: &mut Folded, [a, b]: &mut [Side; 2], input: Input) -> [Side; 2] {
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
            let mut suite = Folded::new(&spec, rng.u64(..4), &budget);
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
                suite.merge((source, input));
            }
        }
        assert!(compared > 500);
    }
}
