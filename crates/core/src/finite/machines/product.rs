//! Running two machines side by side, for as long as their answers can be confused.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::finite::Relation;
use crate::graph::Lists;
use crate::machine::{Machine, Mealy, Step, Trace, Transition};
use crate::solve::{Budget, Halt, Limit};
use crate::{Idx, Input, Output, State, SymbolSet, Word};

const JOINT_PAIRS: Limit = Limit { counts: "joint states of two machines", most: 10_000_000 };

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
    /// For each state and then each input.
    steps: Lists<Step>,
    /// What a Moore machine shows before any input.
    initial_output: Option<Output>,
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
        // `_` stands for each output of the other machines that this one does not name.
        if let Some(any) = machine.any_output().map(|any| own_outputs[any]) {
            let unnamed = outputs.numbers().filter(|output| !own_outputs.contains(output));
            let free = Vec::from_iter(steps.iter().copied().filter(|step| step.1.output == any));
            steps.extend(unnamed.flat_map(|output| {
                free.iter().map(move |&(cell, step)| (cell, Step { output, ..step }))
            }));
        }
        let steps = Lists::grouped(cells, steps.iter().copied());
        let moves = Moves {
            initial: machine.initial(),
            inputs: own_inputs,
            is_deterministic: machine.any_output().is_none()
                && steps.iter().all(|steps| steps.len() <= 1),
            initial_output: machine.initial_output().map(|output| own_outputs[output]),
            outputs: own_outputs,
            steps,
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
        self.moves.is_deterministic && self.moves.steps.len() == self.moves.steps.items().len()
    }

    /// The table of a deterministic machine.
    pub fn table(&self) -> Mealy {
        let inputs = self.moves.inputs.len();
        let mut table = Mealy::new(self.moves.steps.len() / inputs, inputs);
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
                &self.moves.steps[cell]
            }
        }
    }
}

/// How two machines stand after a word: their states, or the number of a set of such.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Joint(u64);

impl Joint {
    /// The word distinguishes them, and so does every longer one.
    pub const APART: Joint = Joint(u64::MAX);
    /// No longer word distinguishes them.
    pub const LOST: Joint = Joint(u64::MAX - 1);

    pub fn of(correct: State, faulty: State) -> Joint {
        Joint(u64::from(correct.0) << 32 | u64::from(faulty.0))
    }

    pub fn states(self) -> (State, State) {
        (State((self.0 >> 32) as u32), State(self.0 as u32))
    }

    pub fn is_final(self) -> bool {
        self.0 >= Joint::LOST.0
    }
}

pub struct Product<'m> {
    correct: &'m Candidate,
    faulty: &'m Candidate,
    relation: &'m Relation,
    /// Only nondeterministic machines need it.
    subsets: Option<Box<Subsets>>,
}

#[derive(Default)]
struct Subsets {
    sets: IndexSet<Vec<(State, State)>, FxBuildHasher>,
    after: FxHashMap<(Joint, Input), Joint>,
    stored: usize,
}

impl<'m> Product<'m> {
    pub fn new(correct: &'m Candidate, faulty: &'m Candidate, relation: &'m Relation) -> Self {
        let subsets =
            (!correct.moves.is_deterministic || !faulty.moves.is_deterministic).then(|| {
                let sets =
                    IndexSet::from_iter([vec![(correct.moves.initial, faulty.moves.initial)]]);
                Box::new(Subsets { sets, ..Subsets::default() })
            });
        Product { correct, faulty, relation, subsets }
    }

    pub fn start(&self) -> Joint {
        let (right, own) = (self.correct.moves.initial_output, self.faulty.moves.initial_output);
        if right.is_some_and(|right| own.is_none_or(|own| self.relation.tells(right, own))) {
            Joint::APART
        } else if self.subsets.is_some() {
            Joint(0)
        } else {
            Joint::of(self.correct.moves.initial, self.faulty.moves.initial)
        }
    }

    #[inline]
    pub fn step(&mut self, joint: Joint, input: Input, budget: &Budget) -> Result<Joint, Halt> {
        if joint.is_final() {
            return Ok(joint);
        } else if self.subsets.is_some() {
            return self.step_all(joint, input, budget);
        }
        let (correct, faulty) = joint.states();
        Ok(match (self.correct.steps(correct, input), self.faulty.steps(faulty, input)) {
            ([], _) => Joint::LOST,
            ([good], [bad]) if !self.relation.tells(good.output, bad.output) => {
                Joint::of(good.target, bad.target)
            }
            _ => Joint::APART,
        })
    }

    fn step_all(&mut self, joint: Joint, input: Input, budget: &Budget) -> Result<Joint, Halt> {
        let subsets = self.subsets.as_mut().expect("a machine is nondeterministic");
        if let Some(&known) = subsets.after.get(&(joint, input)) {
            return Ok(known);
        }
        let (mut next, mut is_lost) = (Vec::new(), false);
        for &(correct, faulty) in &subsets.sets[joint.0 as usize] {
            let (goods, bads) =
                (self.correct.steps(correct, input), self.faulty.steps(faulty, input));
            budget.spend(16 + 4 * goods.len() * bads.len())?;
            is_lost |= goods.is_empty();
            for good in goods {
                let confusable =
                    bads.iter().filter(|bad| !self.relation.tells(good.output, bad.output));
                next.extend(confusable.map(|bad| (good.target, bad.target)));
            }
            JOINT_PAIRS.admit(subsets.stored + next.len())?;
        }
        next.sort_unstable();
        next.dedup();
        subsets.stored += 1 + next.len();
        let after = match () {
            () if is_lost => Joint::LOST,
            () if next.is_empty() => Joint::APART,
            () => Joint(subsets.sets.insert_full(next).0 as u64),
        };
        subsets.after.insert((joint, input), after);
        Ok(after)
    }

    /// A shortest word of at most `longest` inputs that distinguishes the two from here.
    pub fn shortest_from(
        &mut self,
        start: Joint,
        longest: usize,
        budget: &Budget,
    ) -> Result<Option<Word>, Halt> {
        if start == Joint::APART {
            return Ok(Some(Word::new()));
        }
        let inputs = self.correct.moves.inputs.len();
        let mut search = Trace::new((start, 0));
        let mut seen = FxHashSet::from_iter([start, Joint::LOST]);
        let mut index = 0;
        while let Some((joint, length)) = search.get(index).filter(|entry| entry.1 < longest) {
            budget.spend(4 + 2 * inputs)?;
            for input in Input::range(inputs) {
                match self.step(joint, input, budget)? {
                    Joint::APART => return Ok(Some(search.word_then(index, input))),
                    next if seen.insert(next) => {
                        JOINT_PAIRS.admit(search.push(index, input, (next, length + 1)))?
                    }
                    _ => {}
                }
            }
            index += 1;
        }
        Ok(None)
    }

    /// A shortest word that distinguishes the two, and whose image does not distinguish the `other` two.
    pub fn shortest_unseen(
        &mut self,
        other: &mut Product,
        images: &[Word],
        budget: &Budget,
    ) -> Result<Option<Word>, Halt> {
        let start = (self.start(), other.start());
        let (mut search, mut seen) = (Trace::new(start), FxHashSet::from_iter([start]));
        let mut index = 0;
        while let Some((own, theirs)) = search.get(index).filter(|_| start.1 != Joint::APART) {
            if own == Joint::APART {
                return Ok(Some(search.word(index)));
            }
            for (input, image) in Input::enumerate(images) {
                budget.spend(6 + image.len())?;
                let theirs = image
                    .iter()
                    .try_fold(theirs, |joint, &input| other.step(joint, input, budget))?;
                let next = (self.step(own, input, budget)?, theirs);
                if next.0 != Joint::LOST && theirs != Joint::APART && seen.insert(next) {
                    JOINT_PAIRS.admit(search.push(index, input, next))?;
                }
            }
            index += 1;
        }
        Ok(None)
    }
}
