//! Verifying one transition, by the convergence rule of Simão, Petrenko and Yevtushenko, "On
//! Reducing Test Length for FSMs with Extra States" (2012).
//!
//! Two words *converge* if every passing machine takes them to one state. Let u be a basis word and
//! one input, and v the basis word of the same state. With at most k extra states, u and v converge
//! if for each word w of k inputs the basis and all that lies on the way from u and from v along w
//! is pairwise apart, wherever the states differ. Otherwise each of the k + 1 steps would show a
//! state that is not in the basis.

use super::convergence_graph::ConvergenceGraph;
use super::separation::separate;
use crate::solve::{Halt, with_stack};
use crate::words::NodeId;
use crate::{Idx, Input, State, Word};

/// How a method makes words apart.
pub trait Identification {
    type Stop: From<Halt>;

    /// Ensures that `word` is tested after the basis word of `from`, and is apart from the
    /// basis words of all states but its own.
    fn identify(
        &mut self,
        suite: &mut ConvergenceGraph,
        from: State,
        word: &[Input],
    ) -> Result<(), Self::Stop>;

    fn separate(
        &mut self,
        suite: &mut ConvergenceGraph,
        a: NodeId,
        b: NodeId,
    ) -> Result<(), Self::Stop> {
        Ok(separate(suite, a, b)?)
    }
}

/// Adds what the rule asks for one transition.
pub fn verify<T: Identification>(
    suite: &mut ConvergenceGraph,
    method: &mut T,
    (source, input): (State, Input),
    extra: usize,
) -> Result<(), T::Stop> {
    let target = suite.spec.machine.step(source, input).target;
    Verification { suite, method, source, target, word: vec![input] }.below(target, extra).map(drop)
}

/// Whether the suite has all that the rule asks for one transition.
pub fn is_verified(
    suite: &mut ConvergenceGraph,
    transition: (State, Input),
    extra: usize,
) -> Result<bool, Halt> {
    struct Inspect;
    // It stops without a reason at the first gap.
    impl Identification for Inspect {
        type Stop = Option<Halt>;

        fn identify(
            &mut self,
            suite: &mut ConvergenceGraph,
            from: State,
            word: &[Input],
        ) -> Result<(), Option<Halt>> {
            let (class, []) = suite.follow(from.0, word) else { return Err(None) };
            let mut rivals = suite.rivals(class);
            suite.drop_apart(class, &mut rivals)?;
            for rival in rivals.ones() {
                if suite.confuses_with(class, State::new(rival))? {
                    return Err(None);
                }
            }
            Ok(())
        }

        fn separate(
            &mut self,
            suite: &mut ConvergenceGraph,
            a: NodeId,
            b: NodeId,
        ) -> Result<(), Option<Halt>> {
            if suite.confuses(a, b)? { Err(None) } else { Ok(()) }
        }
    }
    verify(suite, &mut Inspect, transition, extra)
        .map_or_else(|stop| stop.map_or(Ok(false), Err), |()| Ok(true))
}

struct Verification<'v, 'a, T> {
    suite: &'v mut ConvergenceGraph<'a>,
    method: &'v mut T,
    source: State,
    target: State,
    /// The transition's input, then a prefix of w.
    word: Word,
}

impl<T: Identification> Verification<'_, '_, T> {
    /// The classes outside the basis that lie at the word or below it. The deepest are dealt with
    /// first, since their suffixes do much of the work for those above.
    fn below(&mut self, state: State, extra: usize) -> Result<Vec<NodeId>, T::Stop> {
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
                .try_for_each(|&lower| self.method.separate(self.suite, upper, lower))?;
        }
        Ok(classes)
    }

    fn identify(&mut self, classes: &mut Vec<NodeId>) -> Result<(), T::Stop> {
        for (from, word) in [(self.target, &self.word[1..]), (self.source, &self.word[..])] {
            self.suite.budget.spend(word.len())?;
            let (mut class, missing) = self.suite.follow(from.0, word);
            if !missing.is_empty() || !self.suite.classes[class].identified {
                self.method.identify(self.suite, from, word)?;
                class = self.suite.follow(class, missing).0;
                self.suite.classes[class].identified = true;
            }
            classes.extend(Some(class).filter(|&class| !self.suite.is_basis(class)));
        }
        Ok(())
    }
}
