//! Case analysis for machines with no more states than a total specification, given a basis.
//!
//! The basis words reach all states of such a machine. So all that is left to choose is where the
//! unverified transitions lead, and each choice folds the tests after it onto a basis word. A wrong
//! target is impossible if two outputs then clash however the other transitions are chosen. Once
//! that holds for all wrong targets, the transition is folded for good, which helps with the rest.

use super::Question;
use super::apartness::Observed;
use super::basis::Basis;
use super::cells::Cell;
use super::quotient::{ENTRIES, Quotient};
use super::sieve::Sieve;
use super::tree::{Folded, Tree};
use crate::machine::{Mealy, Step};
use crate::solve::{Budget, Halt, with_stack};
use crate::words::NodeId;
use crate::{Idx, Input, State};

/// How many choices may follow one wrong target, in the first round and at most.
const TRIALS: [usize; 2] = [1, 4_096];

/// What comes of following up a choice, or all choices.
pub enum Outcome {
    /// No machine of the domain goes wrong that way and passes.
    Impossible,
    Escapes(Mealy),
    Open,
}

/// Takes about `steps`. The merges in `folded` must hold for every passing machine with as many
/// states as `basis` has words. It adds those that it proves.
pub fn analyse(
    question: &Question,
    cell: &Cell,
    folded: &mut Folded,
    basis: &Basis,
    steps: u64,
) -> Result<Outcome, Halt> {
    let (homes, mut verified) = (basis.nodes(folded), Vec::new());
    // The empty word must be known to reach the basis.
    if homes[question.specification.initial] != Tree::ROOT {
        return Ok(Outcome::Open);
    }
    let search = || Search::new(question, folded, &homes)?.run(&mut verified);
    match question.budget.attempt(steps, search)? {
        Some(Outcome::Impossible) => return Ok(Outcome::Impossible),
        Some(Outcome::Escapes(machine)) if question.escapes(cell, &machine)? => {
            return Ok(Outcome::Escapes(machine));
        }
        _ => {}
    }
    for (state, input) in verified {
        let child = folded.tree.child(homes[state], input).expect("it was tested");
        let home = homes[question.specification.step(state, input).target];
        folded.tree.merge(child, home, question.budget)?;
    }
    Ok(Outcome::Open)
}

/// A transition that is not known to lead where it should.
struct Choice {
    state: State,
    input: Input,
    usual: State,
    /// The other targets that are not ruled out.
    wrong: Vec<State>,
}

struct Search<'q> {
    specification: &'q Mealy,
    quotient: Quotient,
    choices: Vec<Choice>,
    /// Positions in `choices`, those that last gave trouble first.
    order: Vec<usize>,
    trials: usize,
    budget: &'q Budget<'q>,
}

impl<'q> Search<'q> {
    fn new(question: &'q Question<'q>, folded: &Folded, homes: &[NodeId]) -> Result<Self, Halt> {
        let Question { specification, budget, .. } = question;
        let quotient = Quotient::new(folded, specification, homes, budget)?;
        let observed = Observed { graph: &folded.tree, specification };
        let mut sieve = Sieve::new(homes.iter().map(|&node| folded.class(node)));
        let (mut choices, mut entries) = (Vec::new(), 0);
        for (state, input, Step { target: usual, .. }) in specification.transitions() {
            let child = folded.tree.child(homes[state], input);
            if child != Some(homes[usual]) {
                let mut wrong = sieve.everyone();
                wrong.remove(usual.index());
                if let Some(child) = child {
                    sieve.sift_roughly(observed, folded.class(child), &mut wrong, budget)?;
                }
                let wrong: Vec<State> = wrong.ones().map(State::new).collect();
                entries += wrong.len();
                ENTRIES.admit(entries)?;
                budget.spend(8 + wrong.len())?;
                choices.push(Choice { state, input, usual, wrong });
            }
        }
        let order = (0..choices.len()).collect();
        Ok(Search { specification, quotient, choices, order, trials: 0, budget })
    }

    /// Notes each transition that it verifies, in order.
    fn run(&mut self, verified: &mut Vec<(State, Input)>) -> Result<Outcome, Halt> {
        let mut trials = TRIALS[0];
        while !self.order.is_empty() {
            let mut has_progressed = false;
            // Short lists go first: they are the quickest to close.
            let mut positions = self.order.clone();
            positions.sort_by_key(|&position| self.choices[position].wrong.len());
            self.budget.spend(4 * positions.len())?;
            for position in positions {
                let Some(node) = self.loose_end(position) else { continue };
                for option in (0..self.choices[position].wrong.len()).rev() {
                    self.trials = trials;
                    match self.follow_up(node, self.choices[position].wrong[option])? {
                        Outcome::Impossible => {
                            self.choices[position].wrong.swap_remove(option);
                            has_progressed = true;
                        }
                        Outcome::Open => {}
                        found => return Ok(found),
                    }
                }
                if let Choice { state, input, usual, wrong } = &self.choices[position]
                    && wrong.is_empty()
                {
                    let passes = self.quotient.merge(node, *usual, self.budget)?;
                    assert!(passes, "the specification passes its own tests");
                    verified.push((*state, *input));
                    has_progressed = true;
                }
            }
            let Search { quotient, choices, order, .. } = self;
            order.retain(|&position| {
                let Choice { state, input, usual, .. } = choices[position];
                quotient.target(state, input) != Some(usual.0)
            });
            if !has_progressed {
                if trials >= TRIALS[1] {
                    return Ok(Outcome::Open);
                }
                trials *= 4;
            }
        }
        Ok(Outcome::Impossible)
    }

    /// Where a transition leads, if it is tested and that is not yet a state.
    fn loose_end(&self, position: usize) -> Option<NodeId> {
        let Choice { state, input, .. } = self.choices[position];
        self.quotient.target(state, input).filter(|&node| !self.quotient.is_state(node))
    }

    /// Whether some passing machine has `node` reach `target`, given the choices so far.
    fn follow_up(&mut self, node: NodeId, target: State) -> Result<Outcome, Halt> {
        let mark = self.quotient.mark();
        let outcome = match self.quotient.merge(node, target, self.budget)? {
            true => with_stack(|| self.branch())?,
            false => Outcome::Impossible,
        };
        self.quotient.undo(mark);
        Ok(outcome)
    }

    /// Tries every target for one transition. Any would do for exactness; one in trouble is quick.
    fn branch(&mut self) -> Result<Outcome, Halt> {
        if self.trials == 0 {
            return Ok(Outcome::Open);
        }
        self.trials -= 1;
        let mark = self.quotient.mark();
        let Some(rank) = self.settle_as_usual()? else {
            return Ok(Outcome::Escapes(self.quotient.machine(self.specification)));
        };
        self.quotient.undo(mark);
        // If the transition had no test before the others were settled, one of those must do.
        let has_node = |&rank: &usize| self.loose_end(self.order[rank]).is_some();
        let rank = std::iter::once(rank).chain(0..self.order.len()).find(has_node);
        self.order[..=rank.expect("some transition was settled")].rotate_right(1);
        let position = self.order[0];
        let node = self.loose_end(position).expect("it was just seen");
        let Choice { usual, ref wrong, .. } = self.choices[position];
        for target in [&[usual], &wrong[..]].concat() {
            match self.follow_up(node, target)? {
                Outcome::Impossible => {}
                other => return Ok(other),
            }
        }
        Ok(Outcome::Impossible)
    }

    /// Leads each loose end where the specification does, or else anywhere that it fits. Returns
    /// the rank in `order` of one that fits nowhere.
    fn settle_as_usual(&mut self) -> Result<Option<usize>, Halt> {
        let mut has_merged = true;
        while std::mem::take(&mut has_merged) {
            'ends: for rank in 0..self.order.len() {
                self.budget.spend(1)?;
                let position = self.order[rank];
                let Some(node) = self.loose_end(position) else { continue };
                for option in 0..=self.choices[position].wrong.len() {
                    let Choice { usual, wrong, .. } = &self.choices[position];
                    let target = option.checked_sub(1).map_or(*usual, |other| wrong[other]);
                    let mark = self.quotient.mark();
                    if self.quotient.merge(node, target, self.budget)? {
                        has_merged = true;
                        continue 'ends;
                    }
                    self.quotient.undo(mark);
                }
                return Ok(Some(rank));
            }
        }
        Ok(None)
    }
}
