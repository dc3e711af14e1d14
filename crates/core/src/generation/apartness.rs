//! Which classes of a folded suite its tests tell apart.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::folded::Folded;
use super::forest::Node;
use crate::solve::Halt;
use crate::{Idx, Input, State};

/// With fewer states it is quicker to look at each than to keep a sieve.
const SIFTED_STATES: usize = if cfg!(test) { 4 } else { 64 };

enum Comparison {
    Confused,
    /// Their states are equal, or they lead to two basis words.
    Settled,
    /// They answer this input differently, which follows this class below the first.
    Differ(Node, Input),
}

impl Folded<'_> {
    /// Whether two classes have different states, yet answer alike all that is tested after both.
    pub fn confuses(&self, a: Node, b: Node) -> Result<bool, Halt> {
        Ok(matches!(self.compare(a, b)?, Comparison::Confused))
    }

    /// The same for a basis word, and it tells the sieve why not.
    pub fn confuses_with(&mut self, class: Node, rival: State) -> Result<bool, Halt> {
        let comparison = self.compare(class, rival.0)?;
        if let Comparison::Differ(end, input) = comparison
            && self.is_sifted(class)
        {
            let mut word = Vec::from_iter(self.climb(end, class));
            word.reverse();
            word.push(input);
            self.budget.spend(8 + 4 * word.len())?;
            self.sieve.learn(self.spec.machine, rival, &word);
        }
        Ok(matches!(comparison, Comparison::Confused))
    }

    /// The states whose basis words the suite confuses with a class.
    pub fn confused(&mut self, class: Node) -> Result<FixedBitSet, Halt> {
        let mut rivals = self.rivals(class);
        self.sift(class, &mut rivals)?;
        for rival in rivals.clone().ones() {
            rivals.set(rival, self.confuses_with(class, State::new(rival))?);
        }
        Ok(rivals)
    }

    /// All states but that of the class.
    pub fn rivals(&self, class: Node) -> FixedBitSet {
        let mut rivals = FixedBitSet::with_capacity(self.spec.machine.state_count());
        rivals.insert_range(..);
        rivals.remove(self.classes[class].state.index());
        rivals
    }

    /// Drops rivals that the sieve knows to be apart from a class. It stops before that costs much
    /// more than looking at each.
    pub fn sift(&self, class: Node, rivals: &mut FixedBitSet) -> Result<(), Halt> {
        if !self.is_sifted(class) {
            return Ok(());
        }
        let (mut pending, steps) = (VecDeque::from([(class, 0)]), sifting_steps(rivals));
        let mut visits = rivals.count_ones(..) + 2 * self.sieve.depth;
        while let Some((class, trace)) = pending.pop_front() {
            for (input, child) in self.classes.children(class).take(visits) {
                self.budget.spend(steps)?;
                visits -= 1;
                let output = self.spec.machine.step(self.classes[class].state, input).output;
                let longer = self.sieve.sift(trace, (input, output), rivals);
                pending.extend(longer.map(|longer| (child, longer)));
            }
        }
        Ok(())
    }

    /// The same by one word that is tested after the class.
    pub fn sift_along(
        &self,
        class: Node,
        word: &[Input],
        rivals: &mut FixedBitSet,
    ) -> Result<(), Halt> {
        let (steps, mut trace) = (self.spec.machine.run(self.classes[class].state, word), 0);
        for (&input, step) in word.iter().zip(steps).filter(|_| self.is_sifted(class)) {
            self.budget.spend(sifting_steps(rivals))?;
            let Some(longer) = self.sieve.sift(trace, (input, step.output), rivals) else { break };
            trace = longer;
        }
        Ok(())
    }

    /// Once transitions may be merged, the classes after a basis word no longer form a tree.
    fn is_sifted(&self, class: Node) -> bool {
        self.spec.machine.state_count() >= SIFTED_STATES
            && !(self.basis_is_apart && self.is_basis(class))
    }

    fn compare(&self, a: Node, b: Node) -> Result<Comparison, Halt> {
        if self.classes[a].state == self.classes[b].state {
            return Ok(Comparison::Settled);
        }
        // Most walks are a single path, which needs no stack.
        let (mut next, mut pending) = (Some((a, b)), Vec::new());
        while let Some((a, b)) = next.take().or_else(|| pending.pop()) {
            // Outside the basis the graph is a tree, so the walk ends.
            let (inner, outer) = (a.min(b), a.max(b));
            if self.is_basis(outer) && self.basis_is_apart {
                return Ok(Comparison::Settled);
            }
            self.budget.spend(2)?;
            let (s, t) = (self.classes[outer].state, self.classes[inner].state);
            for (input, child) in self.classes.children(outer) {
                let Some(other) = self.classes.child(inner, input) else { continue };
                let (own, theirs) =
                    (self.spec.machine.step(s, input), self.spec.machine.step(t, input));
                if own.output != theirs.output {
                    return Ok(Comparison::Differ(a, input));
                }
                if own.target != theirs.target {
                    let pair = if outer == a { (child, other) } else { (other, child) };
                    pending.extend(next.replace(pair));
                }
            }
        }
        Ok(Comparison::Confused)
    }
}

fn sifting_steps(rivals: &FixedBitSet) -> usize {
    8 + rivals.len() / 512
}
