//! Apartness from a basis, in a testing tree that grows and is merged.
//!
//! The *basis* has a word for each state, and node `s` of the tree is that of state `s`. The states
//! whose basis words a node is not apart from are its *candidate set*.

use fixedbitset::FixedBitSet;

use crate::machine::Mealy;
use crate::solve::{Budget, Halt};
use crate::testing::{Apartness, ApartnessIndex, Class, Expected, Observations, TestingTree};
use crate::{Idx, Input, Output, State};

/// With fewer states it is quicker to compare with each than to keep an index.
const INDEXED_STATES: usize = if cfg!(test) { 4 } else { 64 };

/// The tests, with what is known of the basis.
pub struct OnBasis<'a, T> {
    pub expected: Expected<'a, TestingTree<T>>,
    /// Whether the basis words are pairwise apart. Two words that lead to two of them then are too.
    pub is_apart: bool,
    pub budget: &'a Budget<'a>,
}

impl<T> OnBasis<'_, T> {
    #[inline]
    fn is_in_separated_basis(&self, class: Class) -> bool {
        self.is_apart && self.expected.graph.leader(class.node).index() < self.state_bound()
    }
}

impl<T> Observations for &OnBasis<'_, T> {
    type Node = Class;

    #[inline(always)]
    fn arcs(self, from: Class) -> impl ExactSizeIterator<Item = (Input, Output, Class)> {
        self.expected.arcs(from)
    }

    #[inline(always)]
    fn arc(self, from: Class, input: Input) -> Option<(Output, Class)> {
        self.expected.arc(from, input)
    }

    #[inline]
    fn known_apart(self, a: Class, b: Class) -> Option<bool> {
        let are_basis = || self.is_in_separated_basis(a) && self.is_in_separated_basis(b);
        self.expected.known_apart(a, b).or_else(|| are_basis().then_some(true))
    }

    fn state_bound(self) -> usize {
        self.expected.state_bound()
    }
}

pub struct Candidates {
    index: ApartnessIndex,
    apartness: Apartness,
}

impl Candidates {
    pub fn new(machine: &Mealy) -> Candidates {
        let basis = machine.states().map(|state| Class { node: state.0, state });
        Candidates { index: ApartnessIndex::new(basis), apartness: Apartness::default() }
    }

    pub fn all_but(&self, state: State) -> FixedBitSet {
        let mut rivals = self.index.all();
        rivals.remove(state.index());
        rivals
    }

    /// Whether two nodes have different states and are not apart.
    pub fn confuses<T>(&mut self, tests: OnBasis<T>, a: Class, b: Class) -> Result<bool, Halt> {
        Ok(a.state != b.state && !self.apartness.holds(&tests, a, b, tests.budget)?)
    }

    /// The same for a rival that [`Candidates::drop_apart`] has left.
    pub fn confuses_with<T>(
        &mut self,
        tests: OnBasis<T>,
        class: Class,
        rival: State,
    ) -> Result<bool, Halt> {
        Ok(!self.index.is_apart_now(&tests, class, rival.index(), tests.budget)?)
    }

    /// Whether the node's own state is its only candidate.
    pub fn is_identified<T>(&mut self, tests: OnBasis<T>, class: Class) -> Result<bool, Halt> {
        let mut rivals = self.all_but(class.state);
        self.drop_apart(OnBasis { ..tests }, class, &mut rivals)?;
        for rival in rivals.ones() {
            if !self.index.is_apart_now(&tests, class, rival, tests.budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The candidate set, without the node's own state.
    pub fn confused<T>(&mut self, tests: OnBasis<T>, class: Class) -> Result<FixedBitSet, Halt> {
        let mut rivals = self.all_but(class.state);
        self.drop_apart(OnBasis { ..tests }, class, &mut rivals)?;
        for rival in rivals.clone().ones() {
            rivals.set(rival, !self.index.is_apart_now(&tests, class, rival, tests.budget)?);
        }
        Ok(rivals)
    }

    /// Drops the rivals that the index knows to be apart from a node.
    pub fn drop_apart<T>(
        &mut self,
        tests: OnBasis<T>,
        class: Class,
        rivals: &mut FixedBitSet,
    ) -> Result<(), Halt> {
        if self.index.reference_count() >= INDEXED_STATES && !tests.is_in_separated_basis(class) {
            self.index.remove_some_apart(&tests, class, rivals, tests.budget)?;
        }
        Ok(())
    }
}
