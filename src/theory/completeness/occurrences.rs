//! Where the tests take each transition, so that a machine with one deviation is run only there.

use rustc_hash::FxHashSet;

use super::apartness::{Class, Observed};
use crate::solve::{Budget, Halt, Limit};
use crate::theory::{Input, NONE, State};

const CLASSES: Limit = Limit { counts: "classes of tested words", most: 40_000_000 };

pub struct Occurrences<'a> {
    observed: Observed<'a>,
    /// Every class that has tests after it, breadth first, with its parent and the input from there.
    classes: Vec<(Class, u32, Input)>,
    by_state: Vec<Vec<u32>>,
}

impl<'a> Occurrences<'a> {
    pub fn new(observed: Observed<'a>, budget: &Budget) -> Result<Self, Halt> {
        let mut classes = vec![(observed.root(), NONE, NONE)];
        let mut by_state = vec![Vec::new(); observed.specification.state_count()];
        let mut seen = FxHashSet::default();
        let mut next = 0;
        while let Some(&(class, ..)) = classes.get(next as usize) {
            by_state[class.state as usize].push(next);
            budget.spend(4 + 3 * observed.arcs(class).len())?;
            let onward = observed
                .arcs(class)
                .filter(|&(_, _, child)| observed.arcs(child).len() > 0 && seen.insert(child));
            classes.extend(onward.map(|(input, _, child)| (child, next, input)));
            CLASSES.admit(classes.len())?;
            next += 1;
        }
        Ok(Occurrences { observed, classes, by_state })
    }

    /// The transitions from `state` that no test takes.
    pub fn untaken(&self, state: State) -> impl Iterator<Item = (State, Input)> {
        let mut taken = vec![false; self.observed.specification.input_count()];
        for &position in &self.by_state[state as usize] {
            self.observed
                .arcs(self.classes[position as usize].0)
                .for_each(|(input, ..)| taken[input as usize] = true);
        }
        self.observed
            .specification
            .moves(state)
            .filter(move |(input, _)| !taken[*input as usize])
            .map(move |(input, _)| (state, input))
    }

    /// Classes right after a test takes this transition for the first time. Up to there, a machine
    /// that deviates only from that transition on behaves as specified.
    pub fn first_after(
        &self,
        state: State,
        input: Input,
        budget: &Budget,
    ) -> Result<Vec<Class>, Halt> {
        let mut after = Vec::new();
        for &position in &self.by_state[state as usize] {
            budget.spend(2)?;
            let Some((_, child)) = self.observed.arc(self.classes[position as usize].0, input)
            else {
                continue;
            };
            let (mut at, mut is_first) = (position, true);
            while is_first && at != 0 {
                budget.spend(1)?;
                let (_, parent, taken) = self.classes[at as usize];
                is_first = (self.classes[parent as usize].0.state, taken) != (state, input);
                at = parent;
            }
            after.extend(is_first.then_some(child));
        }
        Ok(after)
    }
}
