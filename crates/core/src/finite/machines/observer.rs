//! Running two machines side by side, for as long as their answers can be confused.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::finite::Relation;
use crate::machine::{Machine, Mealy, Step, Trace, Transition};
use crate::solve::{Budget, Halt, Limit};
use crate::{Idx, Input, Output, State, SymbolSet, Word};

const SIGHTS: Limit = Limit { counts: "joint states of two machines", most: 10_000_000 };

/// A machine in the shared numbering of inputs and outputs.
#[derive(Clone, Debug)]
pub struct Candidate {
    moves: Arc<Moves>,
    /// The state and input of a transition, and the step that replaces it.
    edit: Option<(State, Input, Step)>,
}

#[derive(Debug)]
struct Moves {
    initial: State,
    /// The shared numbers of the machine's own inputs and outputs.
    inputs: Vec<Input>,
    outputs: Vec<Output>,
    /// Cell `state * inputs + input` has the steps `starts[cell]..starts[cell + 1]`.
    starts: Vec<u32>,
    steps: Vec<Step>,
    is_deterministic: bool,
}

impl Candidate {
    pub fn new(
        machine: &Machine,
        inputs: &SymbolSet<Input>,
        outputs: &mut SymbolSet<Output>,
        budget: &Budget,
    ) -> Result<Candidate, Halt> {
        let cells = machine.states().len() * inputs.len();
        // Priced by the memory that it keeps.
        budget.spend(100 + 8 * (cells + machine.transitions().len()))?;
        let own_inputs = machine.inputs().numbers_in(inputs);
        let own_outputs: Vec<Output> =
            machine.outputs().iter().map(|output| outputs.intern(output)).collect();
        let numbered = |t: Transition| {
            let cell = t.source.index() * inputs.len() + own_inputs[t.input].index();
            (cell, Step { output: own_outputs[t.output], target: t.target })
        };
        let mut steps: Vec<(usize, Step)> = machine.transitions().map(numbered).collect();
        steps.sort_by_key(|step| step.0);
        steps.dedup();
        let mut starts = vec![0; cells + 1];
        steps.iter().for_each(|step| starts[step.0 + 1] += 1);
        let is_deterministic = starts.iter().all(|&count| count <= 1);
        (0..cells).for_each(|cell| starts[cell + 1] += starts[cell]);
        let steps = steps.into_iter().map(|step| step.1).collect();
        let moves = Moves {
            initial: machine.initial(),
            inputs: own_inputs,
            outputs: own_outputs,
            starts,
            steps,
            is_deterministic,
        };
        Ok(Candidate { moves: Arc::new(moves), edit: None })
    }

    /// This deterministic machine with one transition, given in its own numbering, changed.
    pub fn edited(&self, edit: Transition) -> Candidate {
        let step = Step { output: self.moves.outputs[edit.output], target: edit.target };
        Candidate {
            moves: self.moves.clone(),
            edit: Some((edit.source, self.moves.inputs[edit.input], step)),
        }
    }

    pub fn edit_of(&self, original: &Candidate) -> Option<(State, Input)> {
        self.edit
            .filter(|_| Arc::ptr_eq(&self.moves, &original.moves))
            .map(|(state, input, _)| (state, input))
    }

    pub fn is_deterministic(&self) -> bool {
        self.moves.is_deterministic
    }

    /// Whether it has exactly one answer to every word.
    pub fn is_definite(&self) -> bool {
        self.moves.is_deterministic && self.moves.steps.len() + 1 == self.moves.starts.len()
    }

    /// The table of a deterministic machine.
    pub fn table(&self) -> Mealy {
        let inputs = self.moves.inputs.len();
        let mut table = Mealy::new((self.moves.starts.len() - 1) / inputs, inputs);
        table.initial = self.moves.initial;
        for state in table.states() {
            for input in table.inputs() {
                table.set(
                    state,
                    input,
                    self.steps(state, input).first().copied().unwrap_or(Step::UNDEFINED),
                );
            }
        }
        table
    }

    #[inline]
    fn steps(&self, state: State, input: Input) -> &[Step] {
        match &self.edit {
            Some((source, edited, step)) if (*source, *edited) == (state, input) => {
                std::slice::from_ref(step)
            }
            _ => {
                let cell = state.index() * self.moves.inputs.len() + input.index();
                &self.moves.steps
                    [self.moves.starts[cell] as usize..self.moves.starts[cell + 1] as usize]
            }
        }
    }
}

/// How two machines stand after a word: their states, or the number of a set of such.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sight(u64);

impl Sight {
    /// The word distinguishes them, and so does every longer one.
    pub const APART: Sight = Sight(u64::MAX);
    /// No longer word distinguishes them.
    pub const LOST: Sight = Sight(u64::MAX - 1);

    pub fn of(correct: State, faulty: State) -> Sight {
        Sight(u64::from(correct.0) << 32 | u64::from(faulty.0))
    }

    pub fn states(self) -> (State, State) {
        (State((self.0 >> 32) as u32), State(self.0 as u32))
    }

    pub fn is_final(self) -> bool {
        self.0 >= Sight::LOST.0
    }
}

pub struct Observer<'m> {
    correct: &'m Candidate,
    faulty: &'m Candidate,
    relation: &'m Relation,
    /// Only nondeterministic machines need it.
    subsets: Option<Box<Subsets>>,
}

#[derive(Default)]
struct Subsets {
    sets: IndexSet<Vec<(State, State)>, FxBuildHasher>,
    after: FxHashMap<(Sight, Input), Sight>,
    stored: usize,
}

impl<'m> Observer<'m> {
    pub fn new(correct: &'m Candidate, faulty: &'m Candidate, relation: &'m Relation) -> Self {
        let subsets =
            (!correct.moves.is_deterministic || !faulty.moves.is_deterministic).then(|| {
                let sets =
                    IndexSet::from_iter([vec![(correct.moves.initial, faulty.moves.initial)]]);
                Box::new(Subsets { sets, ..Subsets::default() })
            });
        Observer { correct, faulty, relation, subsets }
    }

    pub fn start(&self) -> Sight {
        if self.subsets.is_some() {
            Sight(0)
        } else {
            Sight::of(self.correct.moves.initial, self.faulty.moves.initial)
        }
    }

    #[inline]
    pub fn step(&mut self, sight: Sight, input: Input, budget: &Budget) -> Result<Sight, Halt> {
        if sight.is_final() {
            return Ok(sight);
        } else if self.subsets.is_some() {
            return self.step_all(sight, input, budget);
        }
        let (correct, faulty) = sight.states();
        Ok(match (self.correct.steps(correct, input), self.faulty.steps(faulty, input)) {
            ([], _) => Sight::LOST,
            ([good], [bad]) if !self.relation.tells(good.output, bad.output) => {
                Sight::of(good.target, bad.target)
            }
            _ => Sight::APART,
        })
    }

    fn step_all(&mut self, sight: Sight, input: Input, budget: &Budget) -> Result<Sight, Halt> {
        let subsets = self.subsets.as_mut().expect("a machine is nondeterministic");
        if let Some(&known) = subsets.after.get(&(sight, input)) {
            return Ok(known);
        }
        let (mut next, mut is_lost) = (Vec::new(), false);
        for &(correct, faulty) in &subsets.sets[sight.0 as usize] {
            let (goods, bads) =
                (self.correct.steps(correct, input), self.faulty.steps(faulty, input));
            budget.spend(16 + 4 * goods.len() * bads.len())?;
            is_lost |= goods.is_empty();
            for good in goods {
                let confusable =
                    bads.iter().filter(|bad| !self.relation.tells(good.output, bad.output));
                next.extend(confusable.map(|bad| (good.target, bad.target)));
            }
            SIGHTS.admit(subsets.stored + next.len())?;
        }
        next.sort_unstable();
        next.dedup();
        subsets.stored += 1 + next.len();
        let after = match () {
            () if is_lost => Sight::LOST,
            () if next.is_empty() => Sight::APART,
            () => Sight(subsets.sets.insert_full(next).0 as u64),
        };
        subsets.after.insert((sight, input), after);
        Ok(after)
    }

    /// A shortest word of at most `longest` inputs that distinguishes the two from here.
    pub fn shortest_from(
        &mut self,
        start: Sight,
        longest: usize,
        budget: &Budget,
    ) -> Result<Option<Word>, Halt> {
        let inputs = self.correct.moves.inputs.len();
        let mut search = Trace::new((start, 0));
        let mut seen = FxHashSet::from_iter([start, Sight::LOST]);
        let mut index = 0;
        while let Some((sight, length)) = search.get(index).filter(|entry| entry.1 < longest) {
            budget.spend(4 + 2 * inputs)?;
            for input in Input::range(inputs) {
                match self.step(sight, input, budget)? {
                    Sight::APART => return Ok(Some(search.word_then(index, input))),
                    next if seen.insert(next) => {
                        SIGHTS.admit(search.push(index, input, (next, length + 1)))?
                    }
                    _ => {}
                }
            }
            index += 1;
        }
        Ok(None)
    }
}
