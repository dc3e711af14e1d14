//! The clauses that keep the machine in the cell. A bound on states is the number of colours.

use super::{Choice, Colouring, literal, literals};
use crate::pair::MutationMachine;
use crate::solve::Halt;
use crate::solve::sat::{CLAUSES, Literal};
use crate::{Idx, State};

impl Colouring<'_> {
    pub(super) fn stay_in_cell(&mut self) -> Result<(), Halt> {
        let (graph, cell) = (self.graph, self.cell);
        graph.interiors.iter().try_for_each(|interior| self.stay_near(interior))?;
        graph.mergings.iter().try_for_each(|words| self.merge_two(words))?;
        cell.mutations.iter().try_for_each(|mutation| self.be_mutant(mutation))
    }

    /// For each colour, a literal that implies that one of the choices has it.
    fn taken_by<'c>(
        &mut self,
        choices: impl Iterator<Item = &'c Choice<State>>,
    ) -> Result<Vec<Literal>, Halt> {
        let mut holders = vec![Vec::new(); self.graph.colours];
        choices.flatten().for_each(|&(colour, has)| holders[colour].push(has));
        holders.into_iter().map(|holders| self.implying_any(holders)).collect()
    }

    /// A literal that implies one of these.
    pub(super) fn implying_any(&mut self, mut options: Vec<Literal>) -> Result<Literal, Halt> {
        let any =
            if options.contains(&Literal::TRUE) { Literal::TRUE } else { self.sat.variable() };
        options.push(!any);
        self.sat.clause(&options)?;
        Ok(any)
    }

    /// The colours of the interior have the initial one, and no transition leaves them.
    fn stay_near(&mut self, interior: &[usize]) -> Result<(), Halt> {
        let choices = Vec::from_iter(interior.iter().map(|&node| self.colours[node].clone()));
        let reached = self.taken_by(choices.iter())?;
        for &(colour, starts) in &self.colours[0] {
            self.sat.clause(&[!starts, reached[colour]])?;
        }
        for (colour, &source) in State::enumerate(&reached) {
            for input in self.question.total.inputs() {
                for (next, taken) in self.target(colour, input).to_vec() {
                    self.sat.clause(&[!source, !taken, reached[next]])?;
                }
            }
        }
        Ok(())
    }

    fn merge_two(&mut self, words: &[usize]) -> Result<(), Halt> {
        let mut options = Vec::new();
        for colour in State::range(self.graph.colours) {
            let mut earlier = Literal::FALSE;
            for &node in words {
                let has = literal(&self.colours[node], colour);
                options.push(self.sat.implying(&[earlier, has])?);
                earlier = self.implying_any(vec![earlier, has])?;
            }
        }
        self.sat.clause(&options)
    }

    /// The machine behaves like a mutant when the mutant's states can be coloured so that their
    /// transitions agree. A state that the mutant does not reach needs no colour.
    fn be_mutant(&mut self, mutation: &MutationMachine) -> Result<(), Halt> {
        let (colours, inputs) = (self.graph.colours, self.question.total.inputs());
        CLAUSES.admit(mutation.states.len() * colours * inputs.len())?;
        let mut images = vec![Choice::new(); mutation.declared_states()];
        for &state in &mutation.states {
            images[state].extend(State::range(colours).map(|colour| (colour, self.sat.variable())));
            self.sat.at_most_one(&literals(&images[state]))?;
            let Some(shown) = &mutation.state_outputs else { continue };
            for &(colour, here) in &images[state] {
                self.sat.clause(&[!here, literal(&self.state_outputs[colour], shown[state])])?;
            }
        }
        for &(colour, starts) in &self.colours[0] {
            self.sat.clause(&[!starts, literal(&images[mutation.states[0]], colour)])?;
        }
        let any_state = Vec::from_iter(State::enumerate(self.taken_by(images.iter())?));
        for (state, input) in
            mutation.states.iter().flat_map(|&s| inputs.clone().map(move |i| (s, i)))
        {
            let options = self.choice(mutation.options(state, input).iter())?;
            let fixed = options
                .iter()
                .map(|(step, picked)| (*picked, step.output.some(), &images[step.target]));
            let free = options.is_empty().then_some((Literal::TRUE, None, &any_state));
            for (picked, output, targets) in fixed.chain(free) {
                for &(colour, here) in &images[state] {
                    if let Some(output) = output {
                        let answers = literal(self.output(colour, input), output);
                        self.sat.clause(&[!here, !picked, answers])?;
                    }
                    for (next, taken) in self.target(colour, input).to_vec() {
                        self.sat.clause(&[!here, !picked, !taken, literal(targets, next)])?;
                    }
                }
            }
        }
        Ok(())
    }
}
