use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::apartness::{Class, Classes, Observed};
use super::cells::Cell;
use super::walker::Walker;
use crate::machine::{Machine, Mealy, Minimal, Step, TRANSITIONS, Trace};
use crate::pair::{Suite, Undecided};
use crate::solve::{Budget, Halt};
use crate::words::Words;
use crate::{Idx, Output, State, Word};

/// What every step of the decider works on.
pub struct Question<'q> {
    pub subject: &'q Machine,
    pub declared: Arc<Mealy>,
    /// The minimal form of `declared`.
    pub specification: Mealy,
    /// The declared state that each state of `specification` stands for.
    pub originals: Vec<State>,
    /// `specification`, with self-loops where it is undefined: a correct candidate.
    pub total: Mealy,
    pub tests: &'q Words,
    /// The specification cut down to the words of another suite, if that one must catch the witness.
    rival: Option<Mealy>,
    /// Whether somebody will read the evidence, so that a plain proof or witness is worth some work.
    pub is_for_a_reader: bool,
    pub budget: &'q Budget<'q>,
}

impl<'q> Question<'q> {
    pub fn new(suite: &'q Suite, budget: &'q Budget<'q>) -> Result<Self, Undecided> {
        let subject = &suite.pair.specification;
        let declared = subject.table()?;
        budget.spend(8 * declared.state_count() * declared.input_count())?;
        let Minimal { machine: specification, originals } = declared.minimize();
        let mut total = specification.clone();
        total.complete(Output(0));
        Ok(Question {
            subject,
            declared,
            specification,
            originals,
            total,
            tests: &suite.tests,
            rival: None,
            is_for_a_reader: false,
            budget,
        })
    }

    /// Asks only for machines that fail one of `tests`.
    pub fn caught_by(&mut self, tests: &Words) -> Result<(), Halt> {
        let observed = Observed { graph: tests, specification: &self.specification };
        let mut classes = IndexSet::<_, FxBuildHasher>::from_iter([observed.root()]);
        let mut rival = Mealy::new(0, self.total.input_count());
        while let Some(&class) = classes.get_index(rival.state_count()) {
            self.budget.spend(8 + rival.input_count() + 4 * observed.arcs(class).len())?;
            TRANSITIONS.admit(classes.len() * rival.input_count())?;
            let state = rival.add_state();
            for (input, output, child) in observed.arcs(class) {
                rival.set(
                    state,
                    input,
                    Step { output, target: State::new(classes.insert_full(child).0) },
                );
            }
        }
        self.rival = Some(rival);
        Ok(())
    }

    /// A witness must answer some word of this machine differently.
    pub fn goal(&self) -> &Mealy {
        self.rival.as_ref().unwrap_or(&self.specification)
    }

    pub fn observed(&self) -> Observed<'_> {
        Observed { graph: self.tests, specification: &self.specification }
    }

    /// About what it costs to run the suite, and for a small one far more.
    pub fn run_cost(&self) -> u64 {
        let transitions = self.total.state_count() * self.total.input_count();
        (8 * self.tests.node_count() + 4 * transitions + 100_000) as u64
    }

    /// A share of the budget for optional work: enough to run the suite about `runs` times.
    pub fn allowance(&self, runs: u64) -> u64 {
        (runs * self.run_cost()).min(self.budget.left() / 4)
    }

    /// Whether a total machine is in the cell's families, passes the suite and is wrong.
    pub fn escapes(&self, cell: &Cell, machine: &Mealy) -> Result<bool, Halt> {
        self.budget.spend(
            2 * machine.state_count() * machine.input_count() + cell.cost_of_admitting(machine),
        )?;
        Ok(cell.families_admit(machine, &self.declared)
            && self.goal().disagreement(machine).is_some()
            && Walker::default().passes(
                self.observed(),
                self.observed().root(),
                machine,
                machine.initial,
                self.budget,
            )?)
    }

    /// A shortest word of the goal that no test starts with.
    pub fn untested_word(&self) -> Result<Option<Word>, Halt> {
        let mut search = Trace::new((self.tests.root(), self.goal().initial));
        let mut seen = Classes::default();
        let mut index = 0;
        while let Some((node, state)) = search.get(index) {
            self.budget.spend(3 * self.total.input_count())?;
            for (input, step) in self.goal().moves(state) {
                let Some(child) = self.tests.child(node, input) else {
                    return Ok(Some(search.word_then(index, input)));
                };
                if seen.insert(Class { node: child, state: step.target })? {
                    search.push(index, input, (child, step.target));
                }
            }
            index += 1;
        }
        Ok(None)
    }
}

/// The step with a wrong answer: one of the specification's own if it has two, or else a new one.
pub fn misanswered(step: Step) -> Step {
    Step { output: Output(u32::from(step.output == Output(0))), ..step }
}
