//! Output queries. The teacher answers from the observation tree what it can, and asks the system
//! the rest, without a reset if the system stands where the query goes on.
//!
//! The observations of an earlier run are *replayed*: as long as they answer each query, they enter
//! the tree only when asked for. So a run with the same seed makes the same choices as the earlier
//! one, and goes on exactly where that stopped. At the first query that they lack, all of them enter.

use super::oracle::{Observation, Oracle};
use super::tree::{Contradiction, ObservationTree};
use super::{Progress, Stage, Stop};
use crate::machine::Mealy;
use crate::solve::Budget;
use crate::testing::{Arc, ROOT};
use crate::words::NodeId;
use crate::{Idx, Input, NONE, Output, Word};

/// How often a word is asked again after it got two answers.
const REPEATS: usize = 5;
/// The most tests that each of several copies gets at once. Those after a failing one are wasted.
const MOST_PER_COPY: usize = 16;

pub struct Teacher<'a> {
    pub tree: ObservationTree,
    pub progress: Progress,
    oracle: &'a mut dyn Oracle,
    earlier: Option<ObservationTree>,
    /// The node of the last answer, if a query may go on from there.
    position: NodeId,
    /// Whether the system is there too, and not only the replay. If so, that is not yet recorded.
    is_live: bool,
    /// Is only polled for an interruption.
    budget: &'a Budget<'a>,
}

impl<'a> Teacher<'a> {
    pub fn new(oracle: &'a mut dyn Oracle, budget: &'a Budget<'a>) -> Self {
        Teacher {
            tree: ObservationTree::default(),
            progress: Progress::default(),
            oracle,
            earlier: None,
            position: NONE,
            is_live: false,
            budget,
        }
    }

    pub fn replay(&mut self, observations: &[Observation]) -> Result<(), Stop> {
        for observation in observations {
            let earlier = self.earlier.get_or_insert_default();
            earlier.nodes.make_room(observation.len())?;
            earlier.insert(observation.iter().copied()).map_err(Stop::Nondeterministic)?;
        }
        Ok(())
    }

    /// Lets all earlier observations enter the tree. Tells whether that has added any.
    pub fn end_replay(&mut self) -> bool {
        let Some(earlier) = self.earlier.take() else { return false };
        let (before, mut nodes) = (self.tree.size(), vec![ROOT]);
        for (_, entry) in earlier.entries() {
            let node = self.tree.observe(nodes[entry.parent.index()], entry.input, entry.output);
            nodes.push(node.expect("the tree holds only replayed answers"));
        }
        self.tree.size() > before
    }

    pub fn enter(&mut self, stage: Stage) {
        self.progress.stage = stage;
        self.oracle.show(&self.progress);
    }

    /// Whether an input after `node` would need no reset.
    pub fn stands_at(&self, node: NodeId) -> bool {
        self.position == node
    }

    /// The answer to one input after a node.
    pub fn step(&mut self, node: NodeId, input: Input) -> Result<Arc<Output>, Stop> {
        if let Some(arc) = self.tree.arc(node, input) {
            return Ok(arc);
        }
        self.tree.nodes.make_room(1)?;
        let output = match self.replayed(node, input) {
            Some(output) => output,
            None => {
                self.go_to(node)?;
                self.give(input)?
            }
        };
        let target = self.observe(node, input, output)?;
        self.position = target;
        Ok(Arc { input, output, target })
    }

    /// The node after a word, which is observed if it was not.
    pub fn ask(&mut self, node: NodeId, word: &[Input]) -> Result<NodeId, Stop> {
        word.iter().try_fold(node, |node, &input| Ok(self.step(node, input)?.target))
    }

    /// Runs tests until one contradicts `model`. Tells whether all pass.
    pub fn test(&mut self, model: &Mealy, tests: impl Iterator<Item = Word>) -> Result<bool, Stop> {
        let (copies, mut tests) = (self.oracle.copies(), tests.fuse());
        let (mut size, mut batch) = (copies, Vec::<Word>::new());
        loop {
            batch.clear();
            while batch.len() < size
                && let Some(test) = tests.next()
            {
                self.poll()?;
                if self.tree.follow(ROOT, &test).is_none()
                    && !batch.iter().any(|other| other.starts_with(&test))
                {
                    batch.push(test);
                }
            }
            if batch.is_empty() {
                return Ok(true);
            }
            self.run(&batch)?;
            if !batch.iter().all(|test| self.agrees(model, test)) {
                return Ok(false);
            } else if copies > 1 {
                size = (size + copies).min(MOST_PER_COPY * copies);
            }
        }
    }

    /// Records the current word. The next query starts with a reset.
    pub fn leave(&mut self) -> Result<(), Stop> {
        let position = std::mem::replace(&mut self.position, NONE);
        if std::mem::take(&mut self.is_live) && position != NONE {
            self.oracle.record(&self.tree.observation(position))?;
        }
        Ok(())
    }

    fn run(&mut self, tests: &[Word]) -> Result<(), Stop> {
        let is_at_hand = |test: &Word| match &self.earlier {
            Some(earlier) => earlier.follow(ROOT, test).is_some(),
            None => self.position != NONE && test.starts_with(&self.tree.word(self.position)),
        };
        if tests.iter().all(is_at_hand) {
            tests.iter().try_for_each(|test| self.ask(ROOT, test).map(drop))?;
            return self.leave();
        } else if self.end_replay() {
            let lacks = |test: &&Word| self.tree.follow(ROOT, test).is_none();
            return self.run(&Vec::from_iter(tests.iter().filter(lacks).cloned()));
        }
        self.leave()?;
        self.tree.nodes.make_room(tests.iter().map(Vec::len).sum())?;
        self.oracle.show(&self.progress);
        // The other copies' answers are kept when one fails.
        let mut failure = None;
        for (test, outputs) in tests.iter().zip(self.oracle.run(tests)) {
            match outputs {
                Ok(outputs) => self.accept(test, &outputs)?,
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }

    fn accept(&mut self, test: &[Input], outputs: &[Output]) -> Result<(), Stop> {
        self.progress.resets += 1;
        self.progress.inputs += test.len() as u64;
        let observation = Observation::from_iter(test.iter().copied().zip(outputs.iter().copied()));
        let inserted = self.tree.insert(observation.iter().copied());
        inserted.map_err(|contradiction| self.investigate(contradiction))?;
        Ok(self.oracle.record(&observation)?)
    }

    /// Whether `model` answers an observed word as the system did.
    fn agrees(&self, model: &Mealy, word: &[Input]) -> bool {
        let mut steps = word.iter().zip(model.run(model.initial, word));
        let end = steps.try_fold(ROOT, |node, (&input, step)| {
            Some(self.tree.arc(node, input).filter(|arc| arc.output == step.output)?.target)
        });
        end.is_some()
    }

    fn replayed(&mut self, node: NodeId, input: Input) -> Option<Output> {
        let earlier = self.earlier.as_ref()?;
        let arc = earlier.follow(ROOT, &self.tree.word(node)).and_then(|at| earlier.arc(at, input));
        if arc.is_none() {
            self.end_replay();
        }
        arc.map(|arc| arc.output)
    }

    /// Brings the system to a node, and compares its answers on the way.
    fn go_to(&mut self, node: NodeId) -> Result<(), Stop> {
        if self.is_live && self.stands_at(node) {
            return Ok(());
        }
        self.leave()?;
        self.poll()?;
        self.oracle.show(&self.progress);
        self.oracle.reset()?;
        self.progress.resets += 1;
        let mut at = ROOT;
        for input in self.tree.word(node) {
            let output = self.give(input)?;
            at = self.observe(at, input, output)?;
        }
        self.is_live = true;
        Ok(())
    }

    fn give(&mut self, input: Input) -> Result<Output, Stop> {
        self.progress.inputs += 1;
        Ok(self.oracle.step(input)?)
    }

    fn observe(&mut self, node: NodeId, input: Input, output: Output) -> Result<NodeId, Stop> {
        let observed = self.tree.observe(node, input, output);
        observed.map_err(|contradiction| self.investigate(contradiction))
    }

    fn poll(&self) -> Result<(), Stop> {
        if self.budget.interrupted() { Err(crate::solve::Halt::Interrupted.into()) } else { Ok(()) }
    }

    /// Asks the word again, which tells a rare fault from one that stays.
    fn investigate(&mut self, mut contradiction: Box<Contradiction>) -> Stop {
        let Contradiction { earlier, later, repeats } = &mut *contradiction;
        let word = [Word::from_iter(earlier.iter().map(|step| step.0))];
        for _ in 0..REPEATS {
            let Some(Ok(outputs)) = self.oracle.run(&word).pop() else { break };
            self.progress.resets += 1;
            self.progress.inputs += outputs.len() as u64;
            let is_as = |seen: &&Observation| seen.iter().map(|step| &step.1).eq(&outputs);
            repeats[[&*earlier, &*later].iter().position(is_as).unwrap_or(2)] += 1;
        }
        Stop::Nondeterministic(contradiction)
    }
}
