//! Verifying transitions one at a time, by the rule of Simão, Petrenko and Yevtushenko.
//!
//! Let u be a basis word and one input, and v the basis word of the same state. With at most k
//! extra states, u and v converge if for each word w of k inputs the basis and all that lies on
//! the way from u and from v along w is pairwise apart, wherever the states differ.

use super::folded::Folded;
use super::forest::Node;
use crate::solve::{Halt, with_stack};
use crate::theory::{Input, State, Word};

/// A way to make words apart.
pub trait Tactic {
    type Stop: From<Halt>;

    /// Sees to it that `word` is tested after the basis word of `from`, and is apart from the
    /// basis words of all states but its own.
    fn identify(
        &mut self,
        suite: &mut Folded,
        from: State,
        word: &[Input],
    ) -> Result<(), Self::Stop>;

    fn separate(&mut self, suite: &mut Folded, a: Node, b: Node) -> Result<(), Self::Stop> {
        Ok(separate(suite, a, b)?)
    }
}

/// Adds what the rule asks for one transition.
pub fn verify<T: Tactic>(
    suite: &mut Folded,
    tactic: &mut T,
    (source, input): (State, Input),
    extra: usize,
) -> Result<(), T::Stop> {
    let target = suite.spec.machine.step(source, input).target;
    Verification { suite, tactic, source, target, word: vec![input] }.below(target, extra).map(drop)
}

/// Whether the suite has all that the rule asks for one transition.
pub fn is_verified(
    suite: &mut Folded,
    transition: (State, Input),
    extra: usize,
) -> Result<bool, Halt> {
    struct Inspect;
    // It stops without a reason at the first gap.
    impl Tactic for Inspect {
        type Stop = Option<Halt>;

        fn identify(
            &mut self,
            suite: &mut Folded,
            from: State,
            word: &[Input],
        ) -> Result<(), Option<Halt>> {
            let (class, []) = suite.follow(from, word) else { return Err(None) };
            suite.spec.machine.states().try_for_each(|rival| self.separate(suite, class, rival))
        }

        fn separate(&mut self, suite: &mut Folded, a: Node, b: Node) -> Result<(), Option<Halt>> {
            if suite.confuses(a, b)? { Err(None) } else { Ok(()) }
        }
    }
    verify(suite, &mut Inspect, transition, extra)
        .map_or_else(|stop| stop.map_or(Ok(false), Err), |()| Ok(true))
}

struct Verification<'v, 'a, T> {
    suite: &'v mut Folded<'a>,
    tactic: &'v mut T,
    source: State,
    target: State,
    /// The transition's input, then a prefix of w.
    word: Word,
}

impl<T: Tactic> Verification<'_, '_, T> {
    /// The classes outside the basis that lie at the word or below it. The deepest are dealt with
    /// first, since their suffixes do much of the work for those above.
    fn below(&mut self, state: State, extra: usize) -> Result<Vec<Node>, T::Stop> {
        let mut classes = Vec::new();
        for (input, step) in self.suite.spec.machine.moves(state).filter(|_| extra > 0) {
            self.word.push(input);
            if extra == 1 {
                self.identify(&mut classes)?;
            } else {
                classes.extend(with_stack(|| self.below(step.target, extra - 1))?);
            }
            self.word.pop();
        }
        let deeper = classes.len();
        self.suite.budget.spend(deeper)?;
        self.identify(&mut classes)?;
        for &upper in &classes[deeper..] {
            classes[..deeper]
                .iter()
                .try_for_each(|&lower| self.tactic.separate(self.suite, upper, lower))?;
        }
        Ok(classes)
    }

    fn identify(&mut self, classes: &mut Vec<Node>) -> Result<(), T::Stop> {
        for (from, word) in [(self.target, &self.word[1..]), (self.source, &self.word[..])] {
            self.suite.budget.spend(word.len())?;
            let (mut class, missing) = self.suite.follow(from, word);
            if !missing.is_empty() || !self.suite.classes[class].identified {
                self.tactic.identify(self.suite, from, word)?;
                class = self.suite.follow(class, missing).0;
                self.suite.classes[class].identified = true;
            }
            classes.extend(Some(class).filter(|&class| !self.suite.is_basis(class)));
        }
        Ok(())
    }
}

/// Makes the basis pairwise apart.
pub fn separate_basis(suite: &mut Folded) -> Result<(), Halt> {
    for high in suite.spec.machine.states() {
        (0..high).try_for_each(|low| separate(suite, low, high))?;
    }
    suite.basis_is_apart = true;
    Ok(())
}

/// Makes a class apart from the basis words of other states, the most similar first: the long
/// separators that those need often serve for the others too.
pub fn separate_all(suite: &mut Folded, class: Node, mut rivals: Vec<State>) -> Result<(), Halt> {
    let (spec, state) = (suite.spec, suite.classes[class].state);
    while let Some(&hardest) = rivals.iter().max_by_key(|&&rival| spec.distance(state, rival)) {
        separate(suite, class, hardest)?;
        rivals = suite.confused(class, rivals)?;
    }
    Ok(())
}

/// Makes two classes apart if their states differ, by the word that adds least to the suite.
pub fn separate(suite: &mut Folded, a: Node, b: Node) -> Result<(), Halt> {
    if !suite.confuses(a, b)? {
        return Ok(());
    }
    let spec = suite.spec;
    let mut best = (u64::MAX, Word::new());
    let start = |class| Side { class: Some(class), state: suite.classes[class].state, price: 0 };
    let mut pending = vec![([a, b].map(start), Word::new())];
    while let Some((sides, word)) = pending.pop() {
        let outside = sides.iter().filter(|side| side.class.is_none()).count() as u64;
        let distance = u64::from(spec.distance(sides[0].state, sides[1].state));
        if total(sides) + outside * distance >= best.0 {
            continue;
        }
        suite.budget.spend(4 * (spec.machine.input_count() + distance as usize))?;
        let mut advance = |sides: [Side; 2], input| sides.map(|side| side.advance(suite, input));
        let rest = || spec.separator(sides[0].state, sides[1].state);
        let price = total(rest().fold(sides, &mut advance));
        if price < best.0 {
            best = (price, word.iter().copied().chain(rest()).collect());
        }
        for (input, own) in spec.machine.moves(sides[0].state) {
            let other = spec.machine.step(sides[1].state, input);
            if !other.is_defined() || own == other {
                continue;
            }
            let next = advance(sides, input);
            if own.output != other.output && total(next) < best.0 {
                best = (total(next), [&word[..], &[input]].concat());
            } else if own.output == other.output && next.iter().any(|side| side.class.is_some()) {
                pending.push((next, [&word[..], &[input]].concat()));
            }
        }
    }
    suite.require(a, &best.1)?;
    suite.require(b, &best.1)
}

/// A word after one of two classes: the class that it reaches if it is tested, and else its price.
#[derive(Clone, Copy)]
struct Side {
    class: Option<Node>,
    state: State,
    price: u64,
}

impl Side {
    fn advance(self, suite: &mut Folded, input: Input) -> Side {
        let state = suite.spec.machine.step(self.state, input).target;
        let class = self.class.and_then(|class| suite.classes.child(class, input));
        let price = self.class.map_or(self.price + 1, |class| suite.price(class, &[input]));
        Side { class, state, price }
    }
}

fn total(sides: [Side; 2]) -> u64 {
    sides[0].price + sides[1].price
}
