//! The machines that differ from one by a single output or transfer fault.

use super::{Machine, Step, TRANSITIONS, Transition};
use crate::solve::Limit;
use crate::{Idx, Output, State};

const MUTANTS: Limit = Limit { counts: "mutants of one machine", most: 5_000_000 };

impl Machine {
    /// Every machine that gives one transition another of this machine's states, or one transition
    /// (in a Moore machine, one state) another of its outputs.
    pub fn mutants(&self) -> Result<Vec<Machine>, Limit> {
        let (outputs, states) = (self.outputs().len(), self.states().len());
        let shown = self.state_outputs();
        let answers = if shown.is_some() { 0 } else { outputs };
        let edits = (answers + states).saturating_sub(2);
        MUTANTS.admit(self.transitions().len().saturating_mul(edits))?;
        // A mutant holds one edit, so the original of these must have none.

        let original = match self.edit_of(&self.original()) {
            None => self.clone(),
            Some(_) => self
                .with_transitions(
                    self.states().clone(),
                    self.initial(),
                    self.transitions().collect(),
                )?
                .showing(shown.map(Vec::from)),
        };
        let mut mutants = shown.map_or(Ok(Vec::new()), |shown| self.state_output_mutants(shown))?;
        for (position, old) in (0..).zip(original.transitions().map(Transition::step)) {
            let answers = Output::range(answers).map(|output| Step { output, ..old });
            let moves = State::range(states)
                .map(|target| Step { target, output: shown.map_or(old.output, |all| all[target]) });
            let edits = answers.chain(moves).filter(|&step| step != old);
            mutants.extend(edits.map(|step| original.edited(position, step)));
        }
        Ok(mutants)
    }

    /// A state's output is on every transition into it, so these are copies and not edits.
    fn state_output_mutants(&self, shown: &[Output]) -> Result<Vec<Machine>, Limit> {
        let count = shown.len().saturating_mul(self.outputs().len() - 1);
        MUTANTS.admit(count)?;
        TRANSITIONS.admit(count.saturating_mul(self.transitions().len() + shown.len()))?;
        let mut mutants = Vec::new();
        for (state, &old) in State::enumerate(shown) {
            for output in self.outputs().numbers().filter(|&output| output != old) {
                let mut changed = shown.to_vec();
                changed[state] = output;
                mutants.push(Machine::moore(
                    self.inputs().clone(),
                    self.outputs().clone(),
                    self.states().clone(),
                    self.initial(),
                    changed,
                    self.transitions().map(|t| (t.source, t.input, t.target)),
                )?);
            }
        }
        Ok(mutants)
    }
}
