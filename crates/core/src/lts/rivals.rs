//! Two systems side by side.

use super::Lts;
use super::bisimulation::bisimilar_classes;
use super::graph::{Graph, Transition};
use crate::solve::{Budget, Halt};
use crate::{Alphabet, Idx, State};

/// Two systems over the union of their alphabets: each refuses the inputs that only the other has.
pub struct Rivals {
    pub systems: [Lts; 2],
}

/// The reachable parts of two systems, as one graph.
pub(super) struct DisjointUnion {
    pub graph: Graph,
    /// Sorted.
    pub initial: [Vec<State>; 2],
}

impl Rivals {
    pub fn new(left: &Lts, right: &Lts) -> Rivals {
        fn union<I: Idx>(a: &Alphabet<I>, b: &Alphabet<I>) -> Alphabet<I> {
            Alphabet::new(a.iter().chain(b.iter()).cloned().collect())
        }
        let inputs = union(&left.inputs, &right.inputs);
        let outputs = union(&left.outputs, &right.outputs);
        let widen = |system: &Lts| {
            system.over(inputs.clone(), outputs.clone()).expect("the union has every action")
        };
        Rivals { systems: [left, right].map(widen) }
    }

    /// Strong bisimilarity, which implies every other equivalence here.
    pub fn are_bisimilar(&self, budget: &Budget) -> Result<bool, Halt> {
        let joint = self.joint();
        let classes = bisimilar_classes(&joint.graph, budget)?;
        Ok(joint.merged(&classes).starts_alike())
    }

    pub(super) fn joint(&self) -> DisjointUnion {
        let (mut count, mut transitions) = (0, Vec::new());
        let initial = self.systems.each_ref().map(|system| {
            let mut numbers = vec![State::NONE; system.states.len()];
            for (number, _) in numbers.iter_mut().zip(system.reached()).filter(|entry| entry.1) {
                (*number, count) = (State(count), count + 1);
            }
            let number = |state: State| numbers[state];
            let reached =
                system.transitions().iter().filter(|old| number(old.source) != State::NONE);
            transitions.extend(reached.map(|old| Transition {
                source: number(old.source),
                action: old.action,
                target: number(old.target),
            }));
            system.initial().iter().copied().map(number).collect()
        });
        DisjointUnion { graph: Graph::new(count as usize, &transitions), initial }
    }
}

impl DisjointUnion {
    pub fn starts_alike(&self) -> bool {
        self.initial[0] == self.initial[1]
    }

    pub fn without_internal_cycles(self) -> DisjointUnion {
        if !self.graph.transitions().iter().any(|transition| transition.action.is_internal()) {
            return self;
        }
        let (graph, classes) = self.graph.without_internal_cycles();
        DisjointUnion { graph, initial: self.initial_in(&classes) }
    }

    /// Merges bisimilar states, within and between the systems, unless that takes too long.
    pub fn reduced(self, budget: &Budget) -> Result<DisjointUnion, Halt> {
        budget.stage("merging bisimilar states");
        let classes =
            budget.attempt(budget.left() / 4, || bisimilar_classes(&self.graph, budget))?;
        Ok(match classes {
            Some(classes) => self.merged(&classes),
            None => self,
        })
    }

    fn merged(&self, classes: &[State]) -> DisjointUnion {
        DisjointUnion {
            graph: self.graph.quotient(classes, |_| true),
            initial: self.initial_in(classes),
        }
    }

    fn initial_in(&self, classes: &[State]) -> [Vec<State>; 2] {
        self.initial.each_ref().map(|states| {
            let mut merged: Vec<_> = states.iter().map(|&state| classes[state]).collect();
            merged.sort_unstable();
            merged.dedup();
            merged
        })
    }
}
