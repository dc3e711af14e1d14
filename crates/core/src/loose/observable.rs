//! The minimal observable form of a specification: a subset construction, and then minimisation.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::graph::{Lists, UnionFind};
use crate::identification::Separators;
use crate::machine::{Machine, Mealy, ProductSearch, Step};
use crate::solve::{Budget, Halt, Limit};
use crate::testing::Allowed;
use crate::words::{Builder, Words};
use crate::{Error, Idx, Indices, Input, Output, State, Word};

const ENTRIES: Limit =
    Limit { counts: "transitions in the observable form of a specification", most: 20_000_000 };

/// A machine in which a state, an input and an answer determine the next state. Each state stands
/// for the declared states that the specification may be in, and defines the inputs that all of
/// them define. No two states allow the same, and they are numbered breadth first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observable {
    inputs: usize,
    /// For each state and then each input, the allowed answers in order.
    answers: Lists<Step>,
    /// For a Moore machine, the output of each state.
    shown: Option<Vec<Output>>,
    members: Lists<State>,
    /// The number of outputs, `other` included.
    outputs: usize,
    other: Output,
}

/// A specification whose answers vary but whose targets do not, as a deterministic machine. For
/// each input, answers that some state allows together have become one output. The states keep
/// their numbers. A suite that is complete for the table is complete for the specification.
pub struct Deterministic {
    pub table: Mealy,
    /// Whether the converse holds too: for each input, the sets of answers are equal or disjoint.
    pub is_exact: bool,
}

impl Observable {
    pub const INITIAL: State = State(0);

    pub fn of(machine: &Machine, budget: &Budget) -> Result<Observable, Halt> {
        let (inputs, named) = (machine.inputs().len(), machine.outputs().len());
        let (shown, any) = (machine.state_outputs(), machine.any_output());
        let (outputs, other) = any.map_or((named + 1, Output::new(named)), |any| (named, any));
        if let (None, Ok(table)) = (shown, machine.table()) {
            return Ok(Observable { outputs, other, ..Observable::from(&*table) });
        }
        let mut subsets = IndexSet::<_, FxBuildHasher>::from_iter([vec![machine.initial()]]);
        let (mut answers, mut members, mut entries) = (Lists::default(), Lists::default(), 0);
        // For each input, the members' steps and the number of members that define it.
        let mut rows = vec![(Vec::new(), 0); inputs];
        while let Some(subset) = subsets.get_index(members.len()).cloned() {
            for &member in &subset {
                let mut previous = None;
                for transition in machine.transitions_from(member) {
                    let (steps, defining) = &mut rows[transition.input];
                    *defining += usize::from(previous != Some(transition.input));
                    previous = Some(transition.input);
                    steps.push((transition.output, transition.target));
                }
            }
            for (steps, defining) in &mut rows {
                entries += 1 + steps.len();
                ENTRIES.admit(entries)?;
                budget.spend(2 + 4 * steps.len())?;
                if std::mem::take(defining) < subset.len() {
                    steps.clear();
                }
                steps.sort_unstable();
                steps.dedup();
                answers.push(steps.chunk_by(|a, b| a.0 == b.0).map(|alike| {
                    let targets = alike.iter().map(|&(_, target)| target).collect();
                    Step { output: alike[0].0, target: State::new(subsets.insert_full(targets).0) }
                }));
                steps.clear();
            }
            members.push(subset);
        }
        let shown = shown.map(|shown| members.iter().map(|subset| shown[subset[0]]).collect());
        Ok(Observable { inputs, answers, shown, members, outputs, other }.minimal()?)
    }

    /// Minimises a table with a column for the first, second, … answer to each input.
    fn minimal(&self) -> Result<Observable, Limit> {
        let widest = |input| self.states().map(|state| self.answers(state, input).len()).max();
        let mut first_columns = vec![0];
        for input in self.inputs() {
            first_columns.push(first_columns[input] + widest(input).unwrap_or(0));
        }
        let shown_column = first_columns[self.inputs];
        ENTRIES.admit(self.state_count() * shown_column)?;
        let mut table = Mealy::new(self.state_count(), shown_column + 1);
        for state in self.states() {
            for input in self.inputs() {
                for (column, &step) in (first_columns[input]..).zip(self.answers(state, input)) {
                    table.set(state, Input::new(column), step);
                }
            }
            if let Some(output) = self.shown(state) {
                table.set(state, Input::new(shown_column), Step { output, target: state });
            }
        }
        let minimal = table.minimize();
        let (mut answers, mut members) = (Lists::default(), Lists::default());
        for (state, &original) in State::enumerate(&minimal.originals) {
            for columns in first_columns.windows(2) {
                let steps = &minimal.machine.row(state)[columns[0]..columns[1]];
                answers.push(steps.iter().copied().filter(|step| step.is_defined()));
            }
            members.push(self.members(original).iter().copied());
        }
        let shown = minimal.originals.iter().map(|&original| self.shown(original)).collect();
        Ok(Observable { answers, members, shown, ..*self })
    }

    pub fn state_count(&self) -> usize {
        self.members.len()
    }

    pub fn input_count(&self) -> usize {
        self.inputs
    }

    pub fn states(&self) -> Indices<State> {
        State::range(self.state_count())
    }

    pub fn inputs(&self) -> Indices<Input> {
        Input::range(self.inputs)
    }

    /// The allowed answers with their targets, in the order of the outputs. An undefined input has none.
    #[inline]
    pub fn answers(&self, state: State, input: Input) -> &[Step] {
        &self.answers[state.index() * self.inputs + input.index()]
    }

    /// The state after an answer, if it is allowed. An output that the specification does not
    /// have counts as [`Observable::other`].
    #[inline]
    pub fn after(&self, state: State, input: Input, output: Output) -> Option<State> {
        let output = if output.index() < self.outputs { output } else { self.other };
        let answers = self.answers(state, input);
        let position = answers.binary_search_by_key(&output, |step| step.output).ok()?;
        Some(answers[position].target)
    }

    /// Whether every state defines every input.
    pub fn is_total(&self) -> bool {
        self.answers.iter().all(|answers| !answers.is_empty())
    }

    /// The output that stands for every answer which the specification does not name.
    pub fn other(&self) -> Output {
        self.other
    }

    /// The number of outputs, [`Observable::other`] included.
    pub fn output_count(&self) -> usize {
        self.outputs
    }

    /// The output of a Moore machine's state. Each transition answers with that of its target.
    #[inline]
    pub fn shown(&self, state: State) -> Option<Output> {
        self.shown.as_ref().map(|shown| shown[state])
    }

    /// Declared states that together allow what this one does, in order.
    pub fn members(&self, state: State) -> &[State] {
        &self.members[state.index()]
    }

    /// For each state, whether no implementation can fail from it on, as from a terminal one.
    pub fn unconstrained(&self) -> Vec<bool> {
        let rows = |state| self.inputs().map(move |input| self.answers(state, input));
        let allows_any = |row: &[Step]| row.is_empty() || row.len() == self.outputs;
        let mut is_free = Vec::from_iter(self.states().map(|state| rows(state).all(allows_any)));
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for state in self.states().rev() {
                if is_free[state] && rows(state).flatten().any(|step| !is_free[step.target]) {
                    (is_free[state], has_changed) = (false, true);
                }
            }
        }
        is_free
    }

    /// A shortest word whose last input `machine` answers in a way that is not allowed, or not at
    /// all. The machine must be numbered like the specification. An initial output is not compared.
    pub fn violation(&self, machine: &Mealy) -> Option<Word> {
        let mut search = ProductSearch::new((Observable::INITIAL, machine.initial));
        while let Some((state, own)) = search.pop() {
            for input in self.inputs().filter(|&input| !self.answers(state, input).is_empty()) {
                let step = machine.step(own, input);
                let Some(next) =
                    self.after(state, input, step.output).filter(|_| step.is_defined())
                else {
                    return Some(search.word_then(input));
                };
                search.push(input, (next, step.target));
            }
        }
        None
    }

    /// A shortest start of a test that no allowed answers keep defined.
    pub fn first_undefined(&self, tests: &Words, budget: &Budget) -> Result<Option<Word>, Halt> {
        let mut search = ProductSearch::new((tests.root(), vec![Observable::INITIAL]));

        while let Some((node, states)) = search.pop() {
            for edge in tests.edges(node) {
                budget.spend(8 + 4 * states.len())?;
                let steps = states.iter().flat_map(|&state| self.answers(state, edge.input));
                let mut next = Vec::from_iter(steps.map(|step| step.target));
                next.sort_unstable();
                next.dedup();
                if next.is_empty() {
                    return Ok(Some(search.word_then(edge.input)));
                } else if edge.target != Words::LEAF && search.push(edge.input, (edge.target, next))
                {
                    ENTRIES.admit(search.count())?;
                }
            }
        }
        Ok(None)
    }

    /// The specification as a deterministic machine, if its answers are its only freedom.
    ///
    /// Where sets of answers overlap, the table allows more than the specification. It still serves
    /// if it tells all states apart: then each state of a passing implementation stands for one
    /// state here, and a complete suite checks each of its transitions against the true answers.
    pub fn as_deterministic(&self, budget: &Budget) -> Result<Option<Deterministic>, Halt> {
        let (mut table, mut is_exact) = (Mealy::new(self.state_count(), self.inputs), true);
        for input in self.inputs() {
            budget.spend(4 * self.state_count() + self.outputs)?;
            let rows = self.states().map(|state| (state, self.answers(state, input)));
            let rows = rows.filter_map(|(state, row)| Some((state, *row.first()?, row)));
            let mut classes = UnionFind::<Output>::new(self.outputs);
            for (_, first, row) in rows.clone() {
                if row.iter().any(|step| step.target != first.target) {
                    return Ok(None);
                }
                row.iter().for_each(|step| _ = classes.union(first.output, step.output));
            }
            let mut sizes = vec![0; self.outputs];
            Output::range(sizes.len()).for_each(|output| sizes[classes.find(output)] += 1);
            for (state, first, row) in rows {
                let output = classes.find(first.output);
                is_exact &= row.len() == sizes[output];
                table.set(state, input, Step { output, ..first });
            }
        }
        let serves = is_exact
            || match Separators::new(&table, &mut Builder::default(), budget) {
                Err(Error::Halted(halt)) => return Err(halt),
                separators => separators.is_ok(),
            };
        Ok(serves.then_some(Deterministic { table, is_exact }))
    }
}

impl Allowed for Observable {
    fn initial(&self) -> State {
        Observable::INITIAL
    }

    fn answers(&self, state: State, input: Input) -> &[Step] {
        Observable::answers(self, state, input)
    }

    fn after_answer(&self, state: State, input: Input, output: Output) -> Option<State> {
        self.after(state, input, output)
    }
}

impl From<&Mealy> for Observable {
    /// Its states are those of the table's minimal form.
    fn from(table: &Mealy) -> Observable {
        let minimal = table.minimize();
        let (mut answers, mut members) = (Lists::default(), Lists::default());
        for (state, &original) in State::enumerate(&minimal.originals) {
            let row = minimal.machine.row(state).iter();
            row.for_each(|&step| answers.push(step.is_defined().then_some(step)));
            members.push([original]);
        }
        let named =
            table.transitions().map(|(.., step)| step.output.index() + 1).max().unwrap_or(0);
        let (outputs, other) = (named + 1, Output::new(named));
        Observable { inputs: table.input_count(), answers, shown: None, members, outputs, other }
    }
}
