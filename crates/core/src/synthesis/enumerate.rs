//! All small Mealy machines, each behaviour once.

use std::ops::ControlFlow;

use crate::machine::{Mealy, Step};
use crate::solve::{Budget, Halt, with_stack};
use crate::{Idx, Input, Output, State};

/// Visits each minimal, total machine with at most `states` states, the smallest first, until the
/// visitor breaks. Its answers are the first `named` outputs. With `has_fresh` they may be any others
/// too, and of the machines that differ only in the names of those, one is visited.
pub fn each_machine(
    inputs: usize,
    (named, has_fresh): (usize, bool),
    states: usize,
    budget: &Budget,
    visit: &mut dyn FnMut(&Mealy) -> ControlFlow<()>,
) -> Result<ControlFlow<()>, Halt> {
    for count in 1..=if inputs == 0 { states.min(1) } else { states } {
        let mut search = Enumeration { table: Mealy::new(count, inputs), has_fresh, budget, visit };
        budget.spend(count * inputs)?;
        if search.fill(0, 1, named)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
    Ok(ControlFlow::Continue(()))
}

struct Enumeration<'e> {
    table: Mealy,
    has_fresh: bool,
    budget: &'e Budget<'e>,
    visit: &'e mut dyn FnMut(&Mealy) -> ControlFlow<()>,
}

impl Enumeration<'_> {
    /// Fills the transitions from `cell` on, where so many states and outputs are in use. A new one
    /// always gets the next number, so no machine comes twice under other names.
    fn fill(
        &mut self,
        cell: usize,
        states: usize,
        outputs: usize,
    ) -> Result<ControlFlow<()>, Halt> {
        let (count, inputs) = (self.table.state_count(), self.table.input_count());
        self.budget.spend(4)?;
        if cell == count * inputs {
            self.budget.spend(40 + 20 * cell)?;
            let is_minimal = self.table.minimize().originals.len() == count;
            return Ok(if is_minimal {
                (self.visit)(&self.table)
            } else {
                ControlFlow::Continue(())
            });
        } else if cell / inputs == states {
            return Ok(ControlFlow::Continue(()));
        }
        for target in State::range(count.min(states + 1)) {
            for output in Output::range(outputs + usize::from(self.has_fresh)) {
                let (state, input) = (State::new(cell / inputs), Input::new(cell % inputs));
                self.table.set(state, input, Step { output, target });
                let (states, outputs) =
                    (states.max(target.index() + 1), outputs.max(output.index() + 1));
                if with_stack(|| self.fill(cell + 1, states, outputs))?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::*;
    use crate::random;

    #[test]
    fn each_behaviour_comes_once() {
        let mut visited = Vec::new();
        let mut keep = |table: &Mealy| {
            visited.push(table.clone());
            ControlFlow::Continue(())
        };
        assert!(
            each_machine(2, (2, false), 2, &Budget::default(), &mut keep).unwrap().is_continue()
        );
        let drawn = random::seeds(4000).map(|mut rng| random::machine(&mut rng, 2, 2, 2, false));
        let forms = FxHashSet::from_iter(drawn.map(|table| table.minimize().machine));
        assert_eq!(visited.len(), forms.len());
        assert_eq!(FxHashSet::from_iter(visited), forms);
    }
}
