//! A system behind an input queue, as an automaton whose words are its runs. An input that a
//! resting state refuses leads to the extra state `stuck`, where inputs pile up unread. So the
//! observations are exactly the runs that end in a resting state.

use super::graph::{Action, Graph, Transition};
use super::{Block, Lts, Observation, Semantics};
use crate::{Idx, Input, State};

pub struct Runs {
    /// It has no cycle of internal steps.
    pub graph: Graph,
    pub stuck: State,
    pub semantics: Semantics,
    /// The states at which an input starts a new block.
    opening: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    pub action: Action,
    /// Whether it is the first input of a new block.
    pub opens: bool,
}

impl Move {
    pub fn plain(action: Action) -> Move {
        Move { action, opens: false }
    }
}

impl Runs {
    /// `graph` must have no cycle of internal steps.
    pub fn new(graph: &Graph, inputs: usize, semantics: Semantics) -> Runs {
        let stuck = State::new(graph.state_count());
        let piling = Input::range(inputs).map(|input| Transition {
            source: stuck,
            action: Action::Input(input),
            target: stuck,
        });
        let transitions: Vec<_> = graph.transitions().iter().copied().chain(piling).collect();
        let opens = |busy: bool| semantics == Semantics::Block && !busy;
        let opening = graph.busy().into_iter().map(opens).chain([false]).collect();
        Runs { graph: Graph::new(stuck.index() + 1, &transitions), stuck, semantics, opening }
    }

    /// The runs of one system, and the states at which they start.
    pub fn of(system: &Lts, semantics: Semantics) -> (Runs, Vec<State>) {
        let (graph, classes) = system.graph.without_internal_cycles();
        let initial = system.initial().iter().map(|&state| classes[state]).collect();
        (Runs::new(&graph, system.inputs.len(), semantics), initial)
    }

    /// Every move from a state, internal ones too, with its target.
    pub fn moves(&self, state: State) -> impl Iterator<Item = (Move, State)> {
        let taken =
            self.graph.from(state).iter().map(move |&Transition { action, target, .. }| {
                (Move { action, opens: action.is_input() && self.opening[state] }, target)
            });
        let inputs = if self.graph.rests(state) { self.graph.from(self.stuck) } else { &[] };
        let refused = inputs.iter().filter(move |input| !self.graph.offers(state, input.action));
        taken.chain(refused.map(|input| (Move::plain(input.action), self.stuck)))
    }

    /// The targets of one move.
    pub fn targets(
        &self,
        state: State,
        Move { action, opens }: Move,
    ) -> impl Iterator<Item = State> {
        let fits = opens == (action.is_input() && self.opening[state]);
        let is_refused = action.is_input()
            && !opens
            && self.graph.rests(state)
            && !self.graph.offers(state, action);
        let taken = self.graph.targets(state, action).take_while(move |_| fits);
        taken.chain(is_refused.then_some(self.stuck))
    }
}

/// What a tester sees of a run that ends in a resting state.
pub fn observed(run: impl IntoIterator<Item = Move>, semantics: Semantics) -> Observation {
    if semantics == Semantics::Queue {
        return Observation::Deadlocked(run.into_iter().map(|step| step.action).collect());
    }
    let (mut blocks, mut block) = (Vec::new(), Block::default());
    for step in run {
        if step.opens {
            blocks.push(std::mem::take(&mut block));
        }
        match step.action {
            Action::Input(input) => block.inputs.push(input),
            Action::Output(output) => block.outputs.push(output),
            Action::Internal => {}
        }
    }
    if semantics == Semantics::Io {
        return Observation::Response(block);
    }
    blocks.push(block);
    Observation::Blocks(blocks)
}
