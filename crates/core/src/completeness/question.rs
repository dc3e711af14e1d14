//! What every method works on: the minimal specification, the tests, and the rival's tests.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::cells::Cell;
use crate::loose::Observable;
use crate::machine::{Machine, Mealy, Minimal, ProductSearch, Step, TRANSITIONS};
use crate::pair::{Condition, Suite};
use crate::solve::{Budget, Halt};
use crate::testing::{Allowed, CLASSES, Class, Expected, Observations, Runner, first_failure};
use crate::words::Words;
use crate::{Error, Idx, Input, NONE, Output, State, Word};

/// The least that a run of the suite is taken to cost, so that small suites get thorough searches.
const LEAST_RUN_COST: usize = 100_000;

pub struct Question<'q> {
    pub subject: &'q Machine,
    /// The minimal form of `subject`. Where that allows several answers, this takes the first.
    pub specification: Mealy,
    /// For a Moore machine, the output of each state of `specification`.
    pub state_outputs: Option<Vec<Output>>,
    /// A declared state that each state of `specification` stands for.
    pub originals: Vec<State>,
    /// `specification`, with self-loops where it is undefined: a correct candidate.
    pub total: Mealy,
    pub tests: Arc<Words>,
    /// All that the subject allows, if it is nondeterministic. `specification` has the same states,
    /// and then serves only to build machines from.
    pub alternatives: Option<Observable>,
    /// Whether `specification` only stands in for a nondeterministic subject.
    pub is_stand_in: bool,
    /// The tests of another suite, if that one must catch the witness.
    pub rival: Option<&'q Words>,
    /// A deterministic specification, cut down to the rival's words.
    rival_table: Option<Mealy>,
    /// Whether somebody will read the evidence, so that a plain proof or witness is worth some work.
    pub is_for_a_reader: bool,
    pub budget: &'q Budget<'q>,
}

impl<'q> Question<'q> {
    pub fn new(suite: &'q Suite, budget: &'q Budget<'q>) -> Result<Self, Error> {
        let subject = &suite.pair.specification;
        let (mut state_outputs, mut alternatives) = (None, None);
        let Minimal { machine: specification, originals } = match subject.table() {
            Ok(table) if subject.state_outputs().is_none() => {
                budget.spend(8 * table.state_count() * table.input_count())?;
                table.minimize()
            }
            _ => {
                let observable = Observable::of(subject, budget)?;
                let (first, has_alternatives) = first_answers(&observable);
                state_outputs = observable.states().map(|state| observable.shown(state)).collect();
                alternatives = has_alternatives.then_some(observable);
                first
            }
        };
        Ok(Question {
            subject,
            total: completed(&specification, state_outputs.as_deref()),
            specification,
            state_outputs,
            originals,
            tests: suite.tests.clone(),
            alternatives,
            is_stand_in: false,
            rival: None,
            rival_table: None,
            is_for_a_reader: false,
            budget,
        })
    }

    /// A question about a deterministic table, which must define the tests. Its witnesses are only
    /// tables: they cannot be named or replayed.
    pub fn for_table(
        &self,
        table: Mealy,
        state_outputs: Option<Vec<Output>>,
        tests: Arc<Words>,
    ) -> Self {
        Question {
            total: completed(&table, state_outputs.as_deref()),
            specification: table,
            state_outputs,
            originals: Vec::new(),
            tests,
            alternatives: None,
            is_stand_in: true,
            rival: None,
            rival_table: None,
            ..*self
        }
    }

    /// Asks only for machines that fail one of these tests.
    pub fn set_rival(&mut self, rival: Option<&'q Words>) -> Result<(), Halt> {
        (self.rival, self.rival_table) = (rival, None);
        let (Some(rival), None) = (rival, &self.alternatives) else { return Ok(()) };
        let expected = Expected::new(rival, &self.specification);
        let mut classes = IndexSet::<_, FxBuildHasher>::from_iter([expected.root()]);
        let mut table = Mealy::new(0, self.total.input_count());
        while let Some(&class) = classes.get_index(table.state_count()) {
            self.budget.spend(8 + table.input_count() + 4 * expected.arcs(class).len())?;
            TRANSITIONS.admit(classes.len() * table.input_count())?;
            let state = table.add_state();
            for (input, output, child) in expected.arcs(class) {
                let target = State::new(classes.insert_full(child).0);
                table.set(state, input, Step { output, target });
            }
        }
        self.rival_table = Some(table);
        Ok(())
    }

    /// For a deterministic specification: a witness must answer some word of this table differently.
    pub fn goal(&self) -> &Mealy {
        debug_assert!(self.alternatives.is_none());
        self.rival_table.as_ref().unwrap_or(&self.specification)
    }

    /// For a deterministic specification.
    pub fn expected(&self) -> Expected<'_> {
        debug_assert!(self.alternatives.is_none());
        Expected {
            graph: &self.tests,
            specification: &self.specification,
            state_outputs: self.state_outputs.as_deref(),
        }
    }

    pub fn initial_output(&self) -> Option<Output> {
        self.state_outputs.as_ref().map(|outputs| outputs[self.specification.initial])
    }

    /// The answers that matter: those with names, and one for all others.
    pub fn output_count(&self) -> usize {
        self.subject.outputs().len() + usize::from(self.subject.any_output().is_none())
    }

    pub fn allowed(&self) -> &dyn Allowed {
        self.alternatives.as_ref().map_or(&self.specification, |observable| observable)
    }

    /// The allowed answers with their targets. An undefined input has none.
    pub fn answers(&self, state: State, input: Input) -> &[Step] {
        self.allowed().answers(state, input)
    }

    /// The state after an answer, if it is allowed.
    pub fn after(&self, state: State, input: Input, output: Output) -> Option<State> {
        self.allowed().after_answer(state, input, output)
    }

    /// The step with this answer if it is allowed, and else that of the correct machine `total`.
    pub fn usual(&self, state: State, input: Input, output: Output) -> Step {
        let allowed = self.after(state, input, output).map(|target| Step { output, target });
        allowed.unwrap_or_else(|| self.total.step(state, input))
    }

    /// A step with an answer that is not allowed, unless all are. It takes no new output and no new
    /// state where it need not.
    pub fn wrong_step(&self, state: State, input: Input) -> Option<Step> {
        let is_wrong = |step: &Step| self.after(state, input, step.output).is_none();
        let into_other_states = State::enumerate(self.state_outputs.iter().flatten())
            .map(|(target, &output)| Step { output, target });
        let usual = self.total.step(state, input);
        let with_other_outputs =
            Output::range(self.output_count()).map(|output| Step { output, ..usual });
        into_other_states.chain(with_other_outputs).find(is_wrong)
    }

    /// A witness is wrong somewhere after this class. Its node is in the rival's graph, if any.
    pub fn goal_root(&self) -> Class {
        Class { node: self.rival.map_or(NONE, Words::root), state: self.specification.initial }
    }

    /// The allowed answers after a class of the goal, if a wrong one would count.
    pub fn goal_answers(&self, from: Class, input: Input) -> impl Iterator<Item = (Output, Class)> {
        let node = self.rival.map_or(Some(NONE), |rival| rival.child(from.node, input));
        node.into_iter().flat_map(move |node| {
            let steps = self.answers(from.state, input).iter();
            steps.map(move |step| (step.output, Class { node, state: step.target }))
        })
    }

    /// About what it costs to run the suite.
    pub fn run_cost(&self) -> u64 {
        let transitions = self.total.state_count() * self.total.input_count();
        (8 * self.tests.node_count() + 4 * transitions + LEAST_RUN_COST) as u64
    }

    /// A share of the budget for optional work: enough to run the suite about `runs` times.
    pub fn allowance(&self, runs: u64) -> u64 {
        (runs * self.run_cost()).min(self.budget.left() / 4)
    }

    /// Whether a total table is plainly in the cell's families; for a minimal one that is exact. For a Moore specification it is read as
    /// the Moore machine that starts with the right output, here and below.
    pub fn is_in(&self, cell: &Cell, machine: &Mealy) -> Result<bool, Halt> {
        let probed = self.initial_output().map(|output| machine.with_probe(output));
        let machine = probed.as_ref().unwrap_or(machine);
        for condition in &cell.conditions {
            // Searches try very many machines that are too far, and minimising seldom brings one nearer.
            let holds = match condition {
                Condition::Near(..) => condition.holds_as_written(machine, self.budget)?,
                _ => condition.holds(machine, self.budget)?,
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a total table is in the cell's families, passes the suite and is wrong.
    pub fn escapes(&self, cell: &Cell, machine: &Mealy) -> Result<bool, Halt> {
        self.budget.spend(2 * machine.state_count() * machine.input_count())?;
        Ok(self.is_in(cell, machine)? && self.fault(machine)?.is_some() && self.passes(machine)?)
    }

    pub fn passes(&self, machine: &Mealy) -> Result<bool, Halt> {
        if let Some(observable) = &self.alternatives {
            return Ok(first_failure(machine, observable, &self.tests, self.budget)?.is_none());
        }
        let expected = self.expected();
        Runner::default().passes(expected, expected.root(), machine, machine.initial, self.budget)
    }

    /// A shortest word whose last answer is wrong, whether or not the rival has it.
    pub fn violation(&self, machine: &Mealy) -> Option<Word> {
        match &self.alternatives {
            Some(observable) => observable.violation(machine),
            None => self.specification.disagreement(machine),
        }
    }

    /// A shortest word whose last answer is wrong, and that the rival has if there is one.
    pub fn fault(&self, machine: &Mealy) -> Result<Option<Word>, Halt> {
        match (&self.rival_table, self.rival) {
            (Some(table), _) => Ok(table.disagreement(machine)),
            (None, Some(rival)) => first_failure(machine, self.allowed(), rival, self.budget),
            (None, None) => Ok(self.violation(machine)),
        }
    }

    /// For a deterministic specification: a shortest word of the goal that no test starts with.
    pub fn untested_word(&self) -> Result<Option<Word>, Halt> {
        let mut search = ProductSearch::new((self.tests.root(), self.goal().initial));

        while let Some((node, state)) = search.pop() {
            self.budget.spend(3 * self.total.input_count())?;
            for (input, step) in self.goal().moves(state) {
                let Some(child) = self.tests.child(node, input) else {
                    return Ok(Some(search.word_then(input)));
                };
                search.push(input, (child, step.target));
            }
            CLASSES.admit(search.count())?;
        }
        Ok(None)
    }
}

/// The table of each first answer, and whether there are others.
fn first_answers(observable: &Observable) -> (Minimal, bool) {
    let mut machine = Mealy::new(observable.state_count(), observable.input_count());
    let mut has_alternatives = false;
    for state in observable.states() {
        for input in observable.inputs() {
            let answers = observable.answers(state, input);
            machine.set(state, input, answers.first().copied().unwrap_or(Step::UNDEFINED));
            // `/ _` is one answer if no output has a name.
            has_alternatives |= answers.len() > 1 || answers.len() == observable.output_count();
        }
    }
    let originals = observable.states().map(|state| observable.members(state)[0]).collect();
    (Minimal { machine, originals }, has_alternatives)
}

/// The table with a self-loop wherever it is undefined.
pub fn completed(table: &Mealy, state_outputs: Option<&[Output]>) -> Mealy {
    let mut total = table.clone();
    for state in table.states() {
        let output = state_outputs.map_or(Output(0), |outputs| outputs[state]);
        for input in table.inputs().filter(|&input| !table.step(state, input).is_defined()) {
            total.set(state, input, Step { output, target: state });
        }
    }
    total
}
