//! Checking sequences: complete suites of one test, for a device that cannot be reset.
//!
//! The idea is Hennie's, "Fault Detecting Experiments for Sequential Circuits" (1964). Somewhere in
//! the sequence, each state is followed by its trace of an adaptive distinguishing sequence. Those n
//! positions are pairwise apart, so they are all the states of an implementation that has no more
//! than the specification. A position that is apart from all but one of them is *recognised*. A
//! transition is verified once it has led from one recognised position to another.
//!
//! As in Simão and Petrenko, "Generating Checking Sequences for Partial Reduced Finite State
//! Machines" (2008), the sequence is grown greedily and convergent positions are merged. Any word
//! that the merged tests show for all other states can then recognise a position, so most
//! transitions get a short UIO, which often overlaps with the test of the next transition. That
//! needs an input to be verified in every state, so the transitions are taken one input at a time.

use rustc_hash::FxHashSet;

use super::basis::{Candidates, OnBasis};
use super::smallest::optional;
use super::{Obstacle, counterexamples, with_outputs_in_order};
use crate::graph::strong_components;
use crate::identification::Ads;
use crate::machine::{Mealy, Trace};
use crate::solve::{Budget, Halt, Limit};
use crate::testing::{Class, Expected, TestingTree};
use crate::words::NodeId;
use crate::{Error, Idx, Input, State, Word};

const LENGTH: Limit = Limit { counts: "inputs in a checking sequence", most: 10_000_000 };

/// The width of the beam search for a UIO. A large machine gets the narrower beam that keeps all
/// its searches within about these steps.
const WIDEST_BEAM: usize = 24;
const BEAM_STEPS: usize = 300_000_000;
/// After so many UIOs in a row that end in unrecognised positions, only traces are given. Those
/// are sure to lead back to a recognised one.
const MOST_DETOURS: usize = 8;
/// How much further it goes for a transition of the input that is being verified, than for any
/// other. The first was best on random machines, by up to 4%.
const PATIENCE: [usize; 3] = [2, 4, 0];
/// Further attempts break ties by chance, and gain a few percent on a small machine.
const MOST_ATTEMPTS: usize = 100;
const RETRY_STEPS: u64 = 40_000_000;
const NOISE: f64 = 0.3;

/// A word that no other machine with at most `bound` states answers like this minimal one.
pub(super) fn checking_sequence(
    machine: &Mealy,
    bound: usize,
    budget: &Budget,
) -> Result<Word, Error<Obstacle>> {
    let machine = &with_outputs_in_order(machine);
    if let Some(state) = without_return(machine) {
        return Err(Obstacle::NoReturn(state).into());
    }
    // A spare state can serve as an initial one that is wrong on all but the test's first input.
    if bound > machine.state_count() {
        return Err(Obstacle::SpareState.into());
    }
    let ads = Ads::new(machine, budget)?;
    match ads.blocking() {
        None => Ok(by_distinguishing_sequence(machine, &ads, budget)?),
        Some(blocking) => counterexamples::sequence(machine, budget)?
            .ok_or_else(|| Obstacle::NoCheckingSequence(blocking.to_vec()).into()),
    }
}

/// The checking sequence, if the machine allows the quick way to one.
pub(super) fn if_distinguishable(machine: &Mealy, budget: &Budget) -> Result<Option<Word>, Halt> {
    if without_return(machine).is_some() {
        return Ok(None);
    }
    let ads = Some(Ads::new(machine, budget)?).filter(|ads| ads.blocking().is_none());
    ads.map(|ads| by_distinguishing_sequence(machine, &ads, budget)).transpose()
}

/// A state from which no word leads back to the initial one.
fn without_return(machine: &Mealy) -> Option<State> {
    let targets = |state| machine.moves(state).map(|(_, step)| step.target);
    let component = strong_components(machine.state_count(), [machine.initial], targets);
    machine.states().find(|&state| component[state] != component[machine.initial])
}

/// The greedy choices have no best setting, so it makes several sequences and keeps the shortest.
fn by_distinguishing_sequence(machine: &Mealy, ads: &Ads, budget: &Budget) -> Result<Word, Halt> {
    budget.stage("making a checking sequence");
    let traces = |ads: &Ads| Vec::from_iter(machine.states().map(|state| ads.trace(state)));
    LENGTH.admit(machine.state_count() * ads.depth())?;
    // Traces of a single input overlap completely, so that one pass verifies all its transitions.
    let mut choices = Vec::new();
    for input in machine.inputs() {
        let mut part = Mealy::new(machine.state_count(), machine.input_count());
        machine.states().for_each(|state| _ = part.set(state, input, machine.step(state, input)));
        let single = optional(budget, RETRY_STEPS, || Ads::new(&part, budget))?;
        choices.extend(single.filter(|ads| ads.blocking().is_none()).as_ref().map(traces));
    }
    choices.push(traces(ads));
    let attempt = |number: usize| {
        let patience = PATIENCE[number / choices.len() % PATIENCE.len()];
        Sequence::new(machine, &choices[number % choices.len()], patience, number as u64, budget)?
            .grow()
    };
    let mut best = attempt(0)?;
    optional(budget, RETRY_STEPS, || {
        for number in 1..MOST_ATTEMPTS {
            best = std::cmp::min_by_key(attempt(number)?, best.clone(), Word::len);
        }
        Ok(())
    })?;
    Ok(best)
}

struct Sequence<'a> {
    machine: &'a Mealy,
    /// Node `s` stands for the position where state `s` is followed by its trace. It has that trace
    /// from the start, on the promise that the sequence will give it.
    tree: TestingTree,
    candidates: Candidates,
    traces: &'a [Word],
    longest_trace: usize,
    is_traced: Vec<bool>,
    /// The inputs, by how often the traces give them. Verifying those first opens up most UIOs.
    inputs: Vec<Input>,
    /// In that order of the inputs, and then by state, so many transitions are known to be verified.
    verified: usize,
    patience: usize,
    beam_width: usize,
    rng: fastrand::Rng,
    word: Word,
    /// The node of each position, before and after each input.
    nodes: Vec<NodeId>,
    /// The position after the last that is recognised.
    recent: usize,
    budget: &'a Budget<'a>,
}

/// The start of a UIO for a position.
struct Partial {
    word: Word,
    state: State,
    /// Where the word leads if the position is what it should be, as far as the tree knows.
    own: Option<NodeId>,
    /// Where it leads from the other states that answer alike.
    rivals: Vec<NodeId>,
}

impl<'a> Sequence<'a> {
    fn new(
        machine: &'a Mealy,
        traces: &'a [Word],
        patience: usize,
        seed: u64,
        budget: &'a Budget<'a>,
    ) -> Result<Self, Halt> {
        let (mut tree, mut uses) = (TestingTree::default(), vec![0; machine.input_count()]);
        machine.states().for_each(|state| _ = tree.add(state));
        for (state, trace) in State::enumerate(traces) {
            budget.spend(8 * trace.len())?;
            trace.iter().fold(state.0, |node, &input| tree.insert(node, input, machine));
            trace.iter().for_each(|&input| uses[input] += 1);
        }
        let mut inputs = Vec::from_iter(machine.inputs());
        inputs.sort_by_key(|&input| std::cmp::Reverse(uses[input]));
        let transitions = machine.state_count() * machine.input_count();
        Ok(Sequence {
            machine,
            tree,
            candidates: Candidates::new(machine),
            traces,
            longest_trace: traces.iter().map(Vec::len).max().unwrap_or(0),
            verified: 0,
            patience,
            rng: fastrand::Rng::with_seed(seed),
            is_traced: vec![machine.state_count() == 1; machine.state_count()],
            inputs,
            beam_width: (BEAM_STEPS / transitions.max(1).pow(2)).clamp(2, WIDEST_BEAM),
            word: Word::new(),
            nodes: vec![machine.initial.0],
            recent: 1,
            budget,
        })
    }

    fn grow(mut self) -> Result<Word, Halt> {
        let (mut next, mut detours) = (Some(self.traces[self.machine.initial].clone()), 0);
        while let Some(inputs) = next {
            self.give(&inputs)?;
            self.recognise_recent()?;
            next = if self.is_recognised(self.end()) {
                detours = 0;
                self.next_task()?
            } else {
                detours += 1;
                Some(self.identifier(detours <= MOST_DETOURS)?)
            };
        }
        Ok(self.word)
    }

    fn end(&self) -> NodeId {
        self.nodes[self.word.len()]
    }

    fn is_recognised(&self, node: NodeId) -> bool {
        self.tree.leader(node).index() < self.machine.state_count()
    }

    fn recognised(&self, node: Option<NodeId>) -> Option<State> {
        node.filter(|&node| self.is_recognised(node)).map(|node| self.tree[node])
    }

    fn give(&mut self, inputs: &[Input]) -> Result<(), Halt> {
        LENGTH.admit(self.word.len() + inputs.len())?;
        for &input in inputs {
            self.budget.spend(8 + self.longest_trace)?;
            self.nodes.push(self.tree.insert(self.end(), input, self.machine));
            self.word.push(input);
            for start in self.word.len().saturating_sub(self.longest_trace)..self.word.len() {
                let state = self.tree[self.nodes[start]];
                self.is_traced[state] |= self.traces[state] == self.word[start..];
            }
        }
        Ok(())
    }

    fn apartness(&mut self, node: NodeId) -> (OnBasis<'_, State>, &mut Candidates, Class) {
        let expected = Expected::new(&self.tree, self.machine);
        (
            OnBasis { expected, is_apart: true, budget: self.budget },
            &mut self.candidates,
            self.tree.class(node),
        )
    }

    /// Merges a node with its state's if it is apart from all others. Tells whether it did.
    fn recognise(&mut self, node: NodeId) -> Result<bool, Halt> {
        if self.is_recognised(node) {
            return Ok(false);
        }
        let (tests, candidates, class) = self.apartness(node);
        Ok(candidates.is_identified(tests, class)?
            && self.tree.merge(node, class.state.0, self.budget)?)
    }

    /// A merge gives the positions before it more suffixes, so this goes on until nothing changes.
    fn recognise_recent(&mut self) -> Result<(), Halt> {
        let mut has_merged = true;
        while std::mem::take(&mut has_merged) {
            for position in self.recent..self.nodes.len() {
                has_merged |= self.recognise(self.nodes[position])?;
            }
        }
        let recognised =
            self.nodes[self.recent..].iter().rposition(|&node| self.is_recognised(node));
        self.recent += recognised.map_or(0, |position| position + 1);
        Ok(())
    }

    fn is_open(&self, state: State, input: Input) -> bool {
        self.machine.step(state, input).is_defined()
            && self.tree.child(state.0, input).is_none_or(|child| !self.is_recognised(child))
    }

    /// The input whose transitions are verified first: the first that has any left.
    fn wanted_input(&mut self) -> Option<Input> {
        loop {
            let (column, row) =
                (self.verified / self.traces.len(), self.verified % self.traces.len());
            let input = *self.inputs.get(column)?;
            if self.is_open(State::new(row), input) {
                return Some(input);
            }
            self.verified += 1;
        }
    }

    /// A short way along verified transitions, and then an open one or a trace that is still owed.
    /// It goes at most `patience` inputs further for a transition of the wanted input.
    fn next_task(&mut self) -> Result<Option<Word>, Halt> {
        let wanted = self.wanted_input();
        let mut search = Trace::new((self.tree[self.end()], 0));
        let (mut seen, mut index) = (FxHashSet::default(), 0);
        let mut nearest: Option<(usize, Word)> = None;
        while let Some((state, distance)) = search.get(index) {
            if nearest.as_ref().is_some_and(|&(least, _)| distance > least + self.patience) {
                break;
            }
            self.budget.spend(12 * self.inputs.len())?;
            let first = self.rng.usize(..self.inputs.len().max(1));
            for rank in 0..self.inputs.len() {
                let input = self.inputs[rank];
                if Some(input) != wanted && nearest.is_some() {
                    continue;
                }
                // What has been verified since a transition was last taken may be enough for it.
                if let Some(child) = self.tree.child(state.0, input) {
                    self.recognise(child)?;
                }
                if self.is_open(state, input) {
                    if Some(input) == wanted {
                        return Ok(Some(search.word_then(index, input)));
                    }
                    nearest = Some((distance, search.word_then(index, input)));
                }
            }
            if wanted.is_none() && !self.is_traced[state] {
                return Ok(Some([search.word(index), self.traces[state].clone()].concat()));
            }
            for &input in self.inputs[first..].iter().chain(&self.inputs[..first]) {
                let child =
                    self.tree.child(state.0, input).filter(|&child| self.is_recognised(child));
                if let Some(child) = child.filter(|&child| seen.insert(child)) {
                    search.push(index, input, (State(child), distance + 1));
                }
            }
            index += 1;
        }
        // The search may have verified the last transitions, and left only traces to give.
        match nearest {
            None if wanted.is_some() => self.next_task(),
            nearest => Ok(nearest.map(|(_, word)| word)),
        }
    }

    /// Inputs that get the earliest possible of the recent positions recognised.
    fn identifier(&mut self, may_search: bool) -> Result<Word, Halt> {
        for position in (self.recent..self.nodes.len()).filter(|_| may_search) {
            let state = self.tree[self.nodes[position]];
            let trace = &self.traces[state];
            let mut best = (f64::INFINITY, None);
            if let Some(rest @ [_, ..]) = trace.strip_prefix(&self.word[position..]) {
                let [before, after] =
                    [1, 0].map(|less| self.tree.follow(state.0, &trace[..trace.len() - less]));
                // A trace that is still owed would have to be given some other time.
                let saving = if self.is_traced[state] { 0.0 } else { trace.len() as f64 / 2.0 };
                best = (
                    rest.len() as f64 + self.cost_of_ending(before, after) - saving,
                    Some(rest.to_vec()),
                );
            }
            if let Some(word) = self.uio(position, best)? {
                return Ok(word);
            }
        }
        Ok(self.traces[self.tree[self.end()]].clone())
    }

    /// A beam search for inputs that complete a UIO for a position, as far as the tree can show. It
    /// yields the `best` so far unless it finds a cheaper word.
    fn uio(
        &mut self,
        position: usize,
        mut best: (f64, Option<Word>),
    ) -> Result<Option<Word>, Halt> {
        let mut beam = Vec::from_iter(self.start_of_uio(position)?);
        for length in (1..=2 * self.longest_trace).map(|length| length as f64) {
            if length - 1.0 >= best.0 {
                break;
            }
            let mut longer = Vec::new();
            for partial in &beam {
                for &input in &self.inputs {
                    let Some(next) = self.advance(partial, input)? else { continue };
                    let cost = length
                        + self.cost_of_ending(partial.own, next.own)
                        + self.rng.f64() * NOISE;
                    let opens = self.recognised(partial.own).is_some()
                        && self.recognised(next.own).is_none();
                    if cost < best.0
                        && let Some(word) = self.completed(&next, opens)?
                    {
                        best = (cost, Some(word));
                    }
                    longer.extend((!next.rivals.is_empty()).then_some(next));
                }
            }
            let is_astray = |partial: &Partial| self.recognised(partial.own).is_none();
            longer.sort_by_key(|partial| {
                partial.rivals.len() * (1 + 3 * usize::from(is_astray(partial)))
            });
            longer.truncate(self.beam_width);
            beam = longer;
        }
        Ok(best.1)
    }

    /// The word, if it leaves no rival. One that `opens` a transition may go on for free with the
    /// trace of its target, which must be identified next anyway.
    fn completed(&self, partial: &Partial, opens: bool) -> Result<Option<Word>, Halt> {
        let (mut trace, mut longer) = (self.traces[partial.state].iter().filter(|_| opens), None);
        loop {
            let latest = longer.as_ref().unwrap_or(partial);
            if latest.rivals.is_empty() {
                return Ok(Some(latest.word.clone()));
            }
            let Some(&input) = trace.next() else { return Ok(None) };
            longer = self.advance(latest, input)?;
            if longer.is_none() {
                return Ok(None);
            }
        }
    }

    /// The rivals of a position after the inputs that follow it, unless those have lost one.
    fn start_of_uio(&mut self, position: usize) -> Result<Option<Partial>, Halt> {
        let (node, state) = (self.nodes[position], self.tree[self.end()]);
        let (tests, candidates, class) = self.apartness(node);
        let mut unseparated = candidates.all_but(class.state);
        candidates.drop_apart(tests, class, &mut unseparated)?;
        let mut rivals = Vec::new();
        for rival in unseparated.ones().map(State::new) {
            let (tests, candidates, class) = self.apartness(node);
            if candidates.confuses_with(tests, class, rival)? {
                match self.tree.follow(rival.0, &self.word[position..]) {
                    Some(node) if self.tree[node] != state => rivals.push(node),
                    _ => return Ok(None),
                }
            }
        }
        let own = self.tree.follow(class.state.0, &self.word[position..]);
        Ok(Some(Partial { word: Word::new(), state, own, rivals }))
    }

    /// Nothing if the input merges a rival with the state, or has not been tested on one.
    fn advance(&self, partial: &Partial, input: Input) -> Result<Option<Partial>, Halt> {
        let (step, mut rivals) = (self.machine.step(partial.state, input), Vec::new());
        self.budget.spend(8)?;
        for &rival in &partial.rivals {
            self.budget.spend(2)?;
            let theirs = self.machine.step(self.tree[rival], input);
            let Some(child) = self.tree.child(rival, input).filter(|_| theirs != step) else {
                return Ok(None);
            };
            rivals.extend((theirs.output == step.output).then_some(child));
        }
        let own = partial.own.and_then(|own| self.tree.child(own, input));
        let word = [&partial.word[..], &[input]].concat();
        Ok(step.is_defined().then_some(Partial { word, state: step.target, own, rivals }))
    }

    /// About how many inputs it takes, after a word whose last input leads between these nodes, to
    /// get to the next open transition. Halving or doubling a weight changes the length by 1%.
    fn cost_of_ending(&self, before: Option<NodeId>, after: Option<NodeId>) -> f64 {
        let wanted = self.inputs.get(self.verified / self.traces.len());
        match (self.recognised(before), self.recognised(after)) {
            (_, Some(state)) if wanted.is_some_and(|&input| self.is_open(state, input)) => 0.0,
            (_, Some(state)) if self.inputs.iter().any(|&input| self.is_open(state, input)) => 0.5,
            (_, Some(_)) => 3.0,
            // The last input has taken one already.
            (Some(_), None) => -1.0,
            (None, None) => self.longest_trace as f64 / 5.0,
        }
    }
}
