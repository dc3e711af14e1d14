//! Verifying transitions one at a time, by the rule of Simão, Petrenko and Yevtushenko.
//!
//! Let u be a basis word and one input, and v the basis word of the same state. With at most k
//! extra states, u and v converge if for each word w of k inputs the basis and all that lies on
//! the way from u and from v along w is pairwise apart, wherever the states differ.

use super::folded::Folded;
use super::forest::Node;
use super::separation::separate;
use crate::solve::{Halt, with_stack};
use crate::{Idx, Input, State, Word};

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
            let (class, []) = suite.follow(from.0, word) else { return Err(None) };
            let mut rivals = suite.rivals(class);
            suite.sift(class, &mut rivals)?;
            for rival in rivals.ones() {
                if suite.confuses_with(class, State::new(rival))? {
                    return Err(None);
                }
            }
            Ok(())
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
            let (mut class, missing) = self.suite.follow(from.0, word);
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
