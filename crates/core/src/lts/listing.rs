//! Interner the observations of one system. In sets of traces, outputs are numbered after the inputs.

use std::collections::BTreeSet;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Action, CONFIGURATIONS, Interner};
use super::observation::{Block, Observation};
use super::runs::{Move, Runs, observed};
use super::{Lts, Semantics};
use crate::solve::{Budget, Halt, Limit, with_stack};
use crate::words::{Builder, Edge, NodeId, Words};
use crate::{Idx, Input, Output, State};

const LENGTH: Limit = Limit { counts: "symbols in a listed observation", most: 100_000 };
const LISTED: Limit = Limit { counts: "symbols in a list of block observations", most: 5_000_000 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deadlock {
    /// Every input has been read.
    Empty,
    /// The next input in the queue is refused.
    Blocked,
}

/// A state with its input queue, and whether it has ever output while an input was waiting.
type Queued = (State, u32, bool);

impl Lts {
    /// The outputs that can come for inputs sent all at once, as words whose letters number the
    /// outputs. The system must not output for ever.
    pub fn responses(&self, inputs: &[Input], budget: &Budget) -> Result<Words, Halt> {
        let (runs, initial) = Runs::of(self, Semantics::Io);
        let moves = |(state, read): (State, usize), next: &mut Vec<_>| {
            for step in runs.graph.from(state) {
                match step.action {
                    Action::Internal => next.push((None, (step.target, read))),
                    Action::Output(output) => next.push((Some(output.0), (step.target, read))),
                    Action::Input(_) => break,
                }
            }
            if let Some(&input) = inputs.get(read) {
                let targets = runs.targets(state, Move::plain(Action::Input(input)));
                let read = |target| if target == runs.stuck { inputs.len() } else { read + 1 };
                next.extend(targets.map(|target| (None, (target, read(target)))));
            }
            Ok(())
        };
        let is_done =
            |&(state, read): &(State, usize)| read == inputs.len() && runs.graph.rests(state);
        let starts = initial.into_iter().map(|state| (state, 0));
        unfold(starts, None, moves, |set| Some(set.iter().any(is_done)), budget)
    }

    /// The block observations of at most `longest` symbols.
    pub fn blocks(&self, longest: usize, budget: &Budget) -> Result<Vec<Vec<Block>>, Halt> {
        let (runs, initial) = Runs::of(self, Semantics::Block);
        let moves = |state: State, next: &mut Vec<_>| {
            for (Move { action, opens }, target) in runs.moves(state) {
                next.push((
                    self.letter(action).map(|letter| 2 * letter + u32::from(opens)),
                    target,
                ));
            }
            Ok(())
        };
        let rest = |set: &[State]| Some(set.iter().any(|&state| runs.graph.rests(state)));
        let (mut all, mut symbols) = (BTreeSet::new(), 0);
        for word in unfold(initial, Some(longest), moves, rest, budget)?.iter() {
            budget.spend(40 * (1 + word.len()))?;
            let run =
                word.iter().map(|n| Move { action: self.action(n.0 / 2), opens: n.0 % 2 == 1 });
            if let Observation::Blocks(blocks) = observed(run, Semantics::Block)
                && all.insert((word.len(), blocks))
            {
                symbols += word.len();
                LISTED.admit(symbols)?;
            }
        }
        Ok(all.into_iter().map(|entry| entry.1).collect())
    }

    /// The traces through the queues, of at most `longest` symbols, that end with an output or are
    /// empty and in which no output can come earlier. All others follow by delaying outputs and
    /// adding inputs.
    pub fn tracks(&self, longest: usize, budget: &Budget) -> Result<Words, Halt> {
        let (runs, initial) = Runs::of(self, Semantics::Queue);
        // A run of the system itself, and all the ways through the queues to the same trace.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        enum Way {
            Direct { state: State, after_input: bool },
            Queued(Queued),
        }
        let mut queues = Queues::new(self, &runs, budget)?;
        let moves = |way: Way, next: &mut Vec<_>| match way {
            Way::Queued(from) => {
                queues.moves(from, |letter, to| next.push((letter, Way::Queued(to))))
            }
            Way::Direct { state, after_input: before } => {
                for step in runs.graph.from(state) {
                    let after_input =
                        step.action.is_input() || (step.action.is_internal() && before);
                    next.push((
                        self.letter(step.action),
                        Way::Direct { state: step.target, after_input },
                    ));
                }
                Ok(())
            }
        };
        let is_track = |set: &[Way]| {
            let Some(Way::Direct { after_input, .. }) = set.first() else { return None };
            Some(!after_input && !set.iter().any(|way| matches!(way, Way::Queued((_, _, true)))))
        };
        let ways =
            |state| [Way::Direct { state, after_input: false }, Way::Queued((state, EMPTY, false))];
        unfold(initial.into_iter().flat_map(ways), Some(longest), moves, is_track, budget)
    }

    /// The traces through the queues, of at most `longest` symbols, that can end in a deadlock of
    /// one kind, or of either.
    pub fn deadlocked_traces(
        &self,
        longest: usize,
        kind: Option<Deadlock>,
        budget: &Budget,
    ) -> Result<Words, Halt> {
        let (runs, initial) = Runs::of(self, Semantics::Queue);
        let mut queues = Queues::new(self, &runs, budget)?;
        let moves = |from: Queued, next: &mut Vec<_>| {
            queues
                .moves(from, |letter, (state, queue, _)| next.push((letter, (state, queue, false))))
        };
        let is_deadlock = |&(state, queue, _): &Queued| {
            let found = if state == runs.stuck { Deadlock::Blocked } else { Deadlock::Empty };
            queue == EMPTY && runs.graph.rests(state) && kind.is_none_or(|kind| kind == found)
        };
        let starts = initial.into_iter().map(|state| (state, EMPTY, false));
        unfold(starts, Some(longest), moves, |set| Some(set.iter().any(is_deadlock)), budget)
    }

    fn letter(&self, action: Action) -> Option<u32> {
        match action {
            Action::Internal => None,
            Action::Input(input) => Some(input.0),
            Action::Output(output) => Some(self.inputs.len() as u32 + output.0),
        }
    }

    fn action(&self, letter: u32) -> Action {
        letter
            .checked_sub(self.inputs.len() as u32)
            .map_or(Action::Input(Input(letter)), |output| Action::Output(Output(output)))
    }
}

/// A system behind its queues. It outputs only when the tester takes the output, which changes no
/// trace and keeps the output queue empty.
struct Queues<'q> {
    system: &'q Lts,
    runs: &'q Runs,
    contents: Interner<Input>,
    budget: &'q Budget<'q>,
}

const EMPTY: u32 = 0;

impl<'q> Queues<'q> {
    fn new(system: &'q Lts, runs: &'q Runs, budget: &'q Budget<'q>) -> Result<Self, Halt> {
        let mut contents = Interner::default();
        contents.number(&[], budget)?;
        Ok(Queues { system, runs, contents, budget })
    }

    fn moves(
        &mut self,
        (state, queue, early): Queued,
        mut emit: impl FnMut(Option<u32>, Queued),
    ) -> Result<(), Halt> {
        let (runs, waiting) = (self.runs, self.contents[queue].to_vec());
        for step in runs.graph.from(state).iter().filter(|step| !step.action.is_input()) {
            let early = early || (step.action.is_output() && queue != EMPTY);
            emit(self.system.letter(step.action), (step.target, queue, early));
        }
        if let Some((&first, rest)) = waiting.split_first() {
            let rest = self.contents.number(rest, self.budget)?;
            let targets = runs.targets(state, Move::plain(Action::Input(first)));
            targets.for_each(|target| emit(None, (target, rest, early)));
            // A resting state can only read, so what it read stands in for it from here on.
            if runs.graph.rests(state) {
                return Ok(());
            }
        }
        for input in Input::range(self.system.inputs.len()) {
            let longer = self.contents.number(&[&waiting[..], &[input]].concat(), self.budget)?;
            emit(Some(input.0), (state, longer, early));
        }
        Ok(())
    }
}

/// The words of an automaton with nodes `N`. `moves` lists a node's moves, each with its letter
/// unless it is silent. `judge` says whether the word that reaches a sorted set of nodes is a
/// member, or nothing if no continuation is one either.
fn unfold<N: Copy + Ord + Hash>(
    starts: impl IntoIterator<Item = N>,
    longest: Option<usize>,
    moves: impl FnMut(N, &mut Vec<(Option<u32>, N)>) -> Result<(), Halt>,
    judge: impl Fn(&[N]) -> Option<bool>,
    budget: &Budget,
) -> Result<Words, Halt> {
    let (sets, known, builder) = Default::default();
    let mut unfolding = Unfolding { moves, judge, longest, budget, sets, known, builder };
    let root = unfolding.words(starts.into_iter().collect(), 0)?;
    Ok(unfolding.builder.finish(root))
}

struct Unfolding<'u, N, M, J> {
    moves: M,
    judge: J,
    longest: Option<usize>,
    budget: &'u Budget<'u>,
    sets: Interner<N>,
    /// By the set of nodes and the room that is left.
    known: FxHashMap<(u32, Option<usize>), NodeId>,
    builder: Builder,
}

impl<N, M, J> Unfolding<'_, N, M, J>
where
    N: Copy + Ord + Hash,
    M: FnMut(N, &mut Vec<(Option<u32>, N)>) -> Result<(), Halt>,
    J: Fn(&[N]) -> Option<bool>,
{
    fn words(&mut self, mut nodes: Vec<N>, length: usize) -> Result<NodeId, Halt> {
        LENGTH.admit(length)?;
        nodes.sort_unstable();
        nodes.dedup();
        let room = self.longest.map(|longest| longest - length);
        let key = (self.sets.number(&nodes, self.budget)?, room);
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let steps = self.close(&mut nodes)?;
        let (verdict, mut edges) = ((self.judge)(&nodes), Vec::new());
        if verdict.is_some() && room != Some(0) {
            for same in steps.chunk_by(|a, b| a.0 == b.0) {
                let targets = same.iter().map(|step| step.1).collect();
                let target = with_stack(|| self.words(targets, length + 1))?;
                edges.push(Edge { input: Input(same[0].0), target });
            }
        }
        let node = self.builder.node(verdict == Some(true), edges)?;
        self.known.insert(key, node);
        LISTED.admit(self.known.len())?;
        Ok(node)
    }

    /// Adds the nodes that silent moves lead to, and returns the other moves. Both end up sorted.
    fn close(&mut self, nodes: &mut Vec<N>) -> Result<Vec<(u32, N)>, Halt> {
        let mut seen: FxHashSet<N> = nodes.iter().copied().collect();
        let (mut steps, mut found, mut next) = (Vec::new(), Vec::new(), 0);
        while let Some(&node) = nodes.get(next) {
            (self.moves)(node, &mut found)?;
            self.budget.spend(16 + 8 * found.len())?;
            for (letter, target) in found.drain(..) {
                match letter {
                    Some(letter) => steps.push((letter, target)),
                    None => nodes.extend(seen.insert(target).then_some(target)),
                }
            }
            CONFIGURATIONS.admit(nodes.len() + steps.len())?;
            next += 1;
        }
        nodes.sort_unstable();
        steps.sort_unstable();
        Ok(steps)
    }
}
