//! The machines that leave the specification at one transition, run through a *chain* of a few
//! copied states, and then take one wrong step. With no copies these are its first-order mutants.

use fixedbitset::FixedBitSet;

use crate::completeness::Question;
use crate::machine::{Mealy, Step};
use crate::solve::Halt;
use crate::testing::{ApartnessIndex, Class, Expected, InputGraph, Observations, Runner};
use crate::words::{Edge, NodeId};
use crate::{Idx, Input, NONE, State};

/// Among more states than this, it pays to filter the targets of the wrong step by apartness.
pub const MANY_STATES: usize = 100;

pub struct Chains<'q> {
    question: &'q Question<'q>,
    /// Changed in place, and changed back.
    machine: Mealy,
    /// Each state of the specification, as a word after which everything is tested.
    states: Option<ApartnessIndex>,
    runner: Runner,
}

/// The inputs that the copies take, of which the last goes wrong.
#[derive(Clone, Copy)]
pub enum Route<'r> {
    /// Every word of this length that the specification defines.
    Any(usize),
    Along(&'r [Input]),
}

/// Says whether a machine will do.
type Judge<'j> = dyn FnMut(&Mealy) -> Result<bool, Halt> + 'j;

impl<'q> Chains<'q> {
    /// Filtering the targets passes over a machine that gets through a test only by going wrong
    /// twice in it.
    pub fn new(question: &'q Question<'q>, filters_targets: bool) -> Self {
        let states = question.total.states().map(|state| Class { node: EVERY_WORD, state });
        let states = filters_targets.then(|| ApartnessIndex::new(states));
        Chains { question, machine: question.total.clone(), states, runner: Runner::default() }
    }

    /// Whether `judge` accepts some machine that leaves at `input` in `state`. It sees only those
    /// that pass what is tested after the classes `tested`, which that transition leads to.
    pub fn any<G: InputGraph>(
        &mut self,
        expected: Expected<G>,
        (state, input): (State, Input),
        tested: &[Class],
        route: Route,
        judge: &mut Judge,
    ) -> Result<bool, Halt> {
        self.leave(expected, [state, state], input, tested, route, judge)
    }

    /// The same from `state`, which is `original` or a copy of it.
    fn leave<G: InputGraph>(
        &mut self,
        expected: Expected<G>,
        [state, original]: [State; 2],
        input: Input,
        tested: &[Class],
        route: Route,
        judge: &mut Judge,
    ) -> Result<bool, Halt> {
        self.question.budget.spend(4 + tested.len())?;
        let (usual, states) = (self.machine.step(state, input), self.machine.state_count());
        let found = match route {
            Route::Any(0) | Route::Along([]) => {
                self.go_wrong(expected, [state, original], input, tested, judge)
            }
            _ => {
                let copy = self.machine.add_state();
                for (next, step) in self.question.total.moves(usual.target) {
                    self.machine.set(copy, next, step);
                }
                self.machine.set(state, input, Step { target: copy, ..usual });
                self.go_on(expected, [copy, usual.target], tested, route, judge)
            }
        };
        self.machine.truncate(states);
        self.machine.set(state, input, usual);
        found
    }

    fn go_on<G: InputGraph>(
        &mut self,
        expected: Expected<G>,
        [copy, original]: [State; 2],
        tested: &[Class],
        route: Route,
        judge: &mut Judge,
    ) -> Result<bool, Halt> {
        self.question.budget.spend(self.machine.input_count())?;
        for (input, _) in expected.specification.moves(original) {
            let rest = match route {
                Route::Any(length) => Route::Any(length - 1),
                Route::Along([first, rest @ ..]) if *first == input => Route::Along(rest),
                Route::Along(_) => continue,
            };
            self.question.budget.spend(tested.len())?;
            let onward: Vec<Class> =
                tested.iter().filter_map(|&class| Some(expected.arc(class, input)?.1)).collect();
            if self.leave(expected, [copy, original], input, &onward, rest, judge)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn go_wrong<G: InputGraph>(
        &mut self,
        expected: Expected<G>,
        [state, original]: [State; 2],
        input: Input,
        tested: &[Class],
        judge: &mut Judge,
    ) -> Result<bool, Halt> {
        let Question { total, budget, .. } = self.question;
        let usual = self.machine.step(state, input);
        let mut targets = FixedBitSet::with_capacity(total.state_count());
        targets.insert_range(..);
        targets.remove(usual.target.index());
        if let Some(states) = &mut self.states {
            let graph = WithEveryWord(expected.graph);
            let expected = Expected { specification: total, ..expected.on(&graph) };
            for &class in tested {
                // A few states are quicker to run than to filter.
                if targets.ones().nth(2).is_some() {
                    states.remove_some_apart(expected, class, &mut targets, budget)?;
                }
            }
        }
        let copies = total.state_count()..self.machine.state_count();
        let moves =
            targets.ones().chain(copies).map(|target| Step { target: State::new(target), ..usual });
        let answer = tested.is_empty().then(|| self.question.wrong_step(original, input)).flatten();
        'steps: for step in answer.into_iter().chain(moves) {
            self.machine.set(state, input, step);
            for &class in tested {
                if !self.runner.passes(expected, class, &self.machine, step.target, budget)? {
                    continue 'steps;
                }
            }
            if judge(&self.machine)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A node after which every word is tested.
const EVERY_WORD: NodeId = NONE;

/// Tests and that node. It is only a reference of the index, which never lists its edges.
struct WithEveryWord<'g, G>(&'g G);

impl<G: InputGraph> InputGraph for WithEveryWord<'_, G> {
    #[inline]
    fn edges(&self, node: NodeId) -> impl ExactSizeIterator<Item = Edge> {
        debug_assert_ne!(node, EVERY_WORD);
        self.0.edges(node)
    }

    #[inline]
    fn target(&self, node: NodeId, input: Input) -> Option<NodeId> {
        if node == EVERY_WORD { Some(node) } else { self.0.target(node, input) }
    }
}
