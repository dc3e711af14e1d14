//! The clauses that ask a coloured machine to be faulty.

use std::collections::BTreeMap;

use super::colouring::Colouring;
use crate::machine::Mealy;
use crate::solve::Halt;
use crate::solve::sat::Literal;
use crate::{Idx, State};

impl Colouring<'_> {
    /// A faulty machine of the cell that passes the suite, or nothing if there is none.
    pub fn solve(mut self) -> Result<Option<Mealy>, Halt> {
        self.break_bisimulation()?;
        if !self.sat.solve(&[])? {
            return Ok(None);
        } else if let Some(machine) = self.faulty_machine() {
            return Ok(Some(machine));
        }
        // A partial goal may not reach the break, or not mind it.
        self.differ_on_a_trace()?;
        Ok(self
            .sat
            .solve(&[])?
            .then(|| self.faulty_machine().expect("the model has a differing trace")))
    }

    /// Pair the colour of each tested word with its specification state. If those pairs are a
    /// bisimulation, the machine is correct. If not, and the specification is total, then a colour
    /// stands for two states or has an output that no test forces, so the machine can be wrong.
    fn break_bisimulation(&mut self) -> Result<(), Halt> {
        let mut holders: BTreeMap<(State, State), Vec<Literal>> = BTreeMap::new();
        for (node, choice) in self.sketch.nodes.iter().zip(&self.nodes) {
            let Some(state) = node.state else { continue };
            choice
                .iter()
                .for_each(|&(colour, has)| holders.entry((colour, state)).or_default().push(has));
        }
        let mut paired = BTreeMap::new();
        for (pair, mut holders) in holders {
            let holds =
                if holders.contains(&Literal::TRUE) { Literal::TRUE } else { self.sat.variable() };
            holders.iter().try_for_each(|&has| self.sat.clause(&[!has, holds]))?;
            holders.push(!holds);
            self.sat.clause(&holders)?;
            paired.insert(pair, holds);
        }
        let mut breaks = Vec::new();
        for (&(colour, state), &holds) in &paired {
            let mut options = vec![];
            for (input, step) in self.question.specification.moves(state) {
                options.push(!self.answers(colour, input, step.output));
                for (next, taken) in self.transition(colour, input).to_vec() {
                    let follows =
                        paired.get(&(next, step.target)).copied().unwrap_or(Literal::FALSE);
                    options.push(self.sat.implying(&[taken, !follows])?);
                }
            }
            let broken = self.sat.implying(&[holds])?;
            options.push(!broken);
            self.sat.clause(&options)?;
            breaks.push(broken);
        }
        self.sat.clause(&breaks)
    }

    /// Guesses a word of the goal, one input a layer, whose last output may be wrong. A shortest
    /// one repeats no pair of a colour and a goal state.
    fn differ_on_a_trace(&mut self) -> Result<(), Halt> {
        let goal = self.question.goal();
        let mut colours = self.nodes[0].clone();
        let mut states = BTreeMap::from([(goal.initial, Literal::TRUE)]);
        let mut running = Literal::TRUE;
        for _ in 0..self.sketch.colours.saturating_mul(goal.state_count()) {
            if states.is_empty() {
                break;
            }
            let inputs = self.sat.choice(goal.input_count())?;
            let goes_on = self.sat.variable();
            let next_colours: Vec<_> = State::range(self.sketch.colours)
                .map(|colour| (colour, self.sat.variable()))
                .collect();
            let mut next_states = BTreeMap::new();
            for (input, &given) in goal.inputs().zip(&inputs) {
                for &(colour, here) in &colours {
                    for (next, taken) in self.transition(colour, input).to_vec() {
                        self.sat.clause(&[!here, !given, !taken, next_colours[next].1])?;
                    }
                }
                let mut expected = BTreeMap::new();
                for (&state, &here) in &states {
                    let step = goal.step(state, input);
                    let [there, answer] = if step.is_defined() {
                        [
                            *next_states.entry(step.target).or_insert_with(|| self.sat.variable()),
                            *expected.entry(step.output).or_insert_with(|| self.sat.variable()),
                        ]
                    } else {
                        [Literal::FALSE; 2]
                    };
                    self.sat.clause(&[!running, !here, !given, there])?;
                    self.sat.clause(&[!running, !here, !given, answer])?;
                }
                for (&output, &wanted) in &expected {
                    for &(colour, here) in &colours {
                        self.sat.clause(&[
                            !wanted,
                            !here,
                            goes_on,
                            !self.answers(colour, input, output),
                        ])?;
                    }
                }
            }
            (colours, states, running) = (next_colours, next_states, goes_on);
        }
        self.sat.clause(&[!running])
    }
}
