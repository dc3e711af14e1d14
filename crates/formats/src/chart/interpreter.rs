//! One step of a chart, from a stable configuration to the next.
//!
//! This is the "Algorithm for SCXML Interpretation" (W3C, 2015, appendix D), whose names it keeps. A
//! *microstep* takes a set of transitions together. A *macrostep* answers one input: its microstep,
//! and then those for eventless transitions and raised events, until none is left.
//!
//! XState 5 departs from it in five ways, each marked below. UML diagrams select transitions as XState
//! does, and leave and enter states as SCXML does.

use std::collections::VecDeque;
use std::mem::take;
use std::ops::Range;

use super::expression::{Expression, Value};
use super::inputs::{Inputs, Signal};
use super::variables::Variables;
use super::{Action, Chart, Effect, Kind, NodeId, ROOT, Semantics, Transition, Variable};
use crate::FormatError;
use crate::diagnostics::quoted;

/// In one macrostep. A chart that needs more is taken to loop for ever.
const MOST_MICROSTEPS: usize = 10_000;

/// All that a chart's future depends on.
#[derive(Default)]
pub struct Configuration {
    /// In document order, unless the order of entry counts.
    pub active: Vec<NodeId>,
    /// Each history state with each state that it remembers, sorted.
    pub memory: Vec<(NodeId, NodeId)>,
    pub values: Vec<Value>,
    /// Whether the chart has ended, so that it ignores all events.
    pub is_done: bool,
}

/// Why a macrostep could not be taken.
pub enum Interruption {
    Error(FormatError),
    /// These variables cannot be followed from here on.
    Unknown(Vec<Variable>, Range<usize>),
    /// The outcome depends on the order in which the active states were entered.
    OrderCounts,
}

impl<E: Into<FormatError>> From<E> for Interruption {
    fn from(error: E) -> Self {
        Interruption::Error(error.into())
    }
}

type Outcome<T = ()> = Result<T, Interruption>;

pub struct Interpreter<'c> {
    chart: &'c Chart,
    inputs: &'c Inputs<'c>,
    variables: &'c Variables,
    keeps_order: bool,
    /// For each history state, whether a transition can ask for it at all, and while its parent is active.
    history_uses: Vec<(bool, bool)>,
    pub now: Configuration,
    is_active: Vec<bool>,
    /// In any step so far.
    pub was_entered: Vec<bool>,
    /// The transitions of the last macrostep's first microstep.
    pub taken: Vec<usize>,
    /// A transition that was passed over for one in another region.
    pub preempted: Option<usize>,
    /// Which arrow to take at each choice of this macrostep, and how many there are.
    choices: Vec<(usize, usize)>,
    choices_made: usize,
    raised: VecDeque<Signal>,
    sent: VecDeque<Signal>,
    /// Scratch space of a microstep.
    selected: Vec<usize>,
    domains: Vec<Option<Domain>>,
    entering: Vec<NodeId>,
    by_default: Vec<NodeId>,
    targets: Vec<NodeId>,
}

/// The states that a transition leaves, if active: a range of the document order.
#[derive(Clone, Copy)]
struct Domain {
    node: NodeId,
    /// Only XState can leave the root.
    includes_node: bool,
}

impl<'c> Interpreter<'c> {
    pub fn new(
        chart: &'c Chart,
        inputs: &'c Inputs<'c>,
        variables: &'c Variables,
        keeps_order: bool,
    ) -> Self {
        let mut history_uses = vec![(false, false); chart.nodes.len()];
        for transition in &chart.transitions {
            for &target in &transition.targets {
                let (parent, uses) = (chart.nodes[target].parent, &mut history_uses[target]);
                let is_within =
                    transition.source == parent || chart.is_inside(transition.source, parent);
                *uses = (true, uses.1 || is_within);
            }
        }
        for &target in chart.nodes.iter().flat_map(|node| &node.initial) {
            history_uses[target] =
                (true, history_uses[target].1 || chart.semantics == Semantics::XState);
        }
        Interpreter {
            chart,
            inputs,
            variables,
            keeps_order,
            history_uses,
            now: Configuration::default(),
            is_active: vec![false; chart.nodes.len()],
            was_entered: vec![false; chart.nodes.len()],
            taken: Vec::new(),
            preempted: None,
            choices: Vec::new(),
            choices_made: 0,
            raised: VecDeque::new(),
            sent: VecDeque::new(),
            selected: Vec::new(),
            domains: Vec::new(),
            entering: Vec::new(),
            by_default: Vec::new(),
            targets: Vec::new(),
        }
    }

    pub fn restore(&mut self, configuration: &Configuration) {
        self.now.active.iter().for_each(|&node| self.is_active[node] = false);
        configuration.active.iter().for_each(|&node| self.is_active[node] = true);
        self.now.active.clone_from(&configuration.active);
        self.now.memory.clone_from(&configuration.memory);
        self.now.values.clone_from(&configuration.values);
        self.now.is_done = configuration.is_done;
    }

    /// Enters the chart at this node, which is the root for its own initial state.
    pub fn start(&mut self, node: NodeId) -> Outcome {
        let values = vec![Value::Undefined; self.chart.variables.len()];
        self.restore(&Configuration { values, ..Configuration::default() });
        self.execute(&self.chart.setup)?;
        self.add_descendants(node)?;
        self.add_ancestors(node, None)?;
        self.enter_states()?;
        self.settle()
    }

    /// Takes a macrostep, and tells whether any transition was enabled.
    pub fn step(&mut self, input: Signal) -> Outcome<bool> {
        self.choices_made = 0;
        self.select(input)?;
        if self.selected.is_empty() {
            return Ok(false);
        }
        self.microstep()?;
        self.taken.clone_from(&self.selected);
        self.settle().map(|()| true)
    }

    /// Makes the next step take the next combination of arrows, and tells whether there is one.
    pub fn next_choice(&mut self) -> bool {
        while let Some((chosen, count)) = self.choices.pop() {
            if chosen + 1 < count {
                self.choices.push((chosen + 1, count));
                return true;
            }
        }
        false
    }

    fn settle(&mut self) -> Outcome {
        let (mut is_stuck, mut microsteps) = (false, 0);
        while !self.now.is_done {
            self.selected.clear();
            if !is_stuck && !self.inputs.eventless.items().is_empty() {
                self.select_eventless()?;
            }
            let is_eventless = !self.selected.is_empty();
            if !is_eventless {
                let Some(event) = self.raised.pop_front().or_else(|| self.sent.pop_front()) else {
                    break;
                };
                self.select(event)?;
            }
            microsteps += 1;
            if let Some(&last) = self.selected.first().filter(|_| microsteps > MOST_MICROSTEPS) {
                let place = self.chart.transitions[last].place.clone();
                return Err(FormatError::at(
                    place,
                    "the chart takes this transition again and again, without an input",
                )
                .into());
            }
            // XState (1) stops after eventless transitions that change nothing.
            let before = (is_eventless && self.is_xstate()).then(|| self.sorted_active());
            let has_recorded = self.microstep()?;
            is_stuck = !has_recorded && before.is_some_and(|before| before == self.sorted_active());
        }
        self.raised.clear();
        self.sent.clear();
        // Forgetting what nothing can ask for keeps equal configurations one state.
        let (chart, uses, is_active) = (self.chart, &self.history_uses, &self.is_active);
        self.now.memory.retain(|&(history, _)| match uses[history] {
            (_, true) => true,
            (is_used, false) => is_used && !is_active[chart.nodes[history].parent],
        });
        Ok(())
    }

    fn is_xstate(&self) -> bool {
        self.chart.semantics == Semantics::XState
    }

    fn sorted_active(&self) -> Vec<NodeId> {
        let mut active = self.now.active.clone();
        active.sort_unstable();
        active
    }

    fn select(&mut self, signal: Signal) -> Outcome {
        self.selected.clear();
        if self.chart.semantics == Semantics::Scxml {
            return self.select_from_leaves(|this, node| this.enabled(node, signal));
        }
        // XState (2) asks a state only if none of its descendants has a transition. Those come
        // after it, so going backwards, the last one selected tells.
        let sorted = self.keeps_order.then(|| self.sorted_active());
        let mut last_source = ROOT;
        for position in (0..self.now.active.len()).rev() {
            let node = sorted.as_ref().unwrap_or(&self.now.active)[position];
            if !self.chart.is_inside(last_source, node)
                && let Some(transition) = self.enabled(node, signal)?
            {
                self.selected.push(transition);
                last_source = node;
            }
        }
        self.selected.reverse();
        Ok(())
    }

    fn select_eventless(&mut self) -> Outcome {
        self.select_from_leaves(|this, node| {
            for &transition in &this.inputs.eventless[node] {
                if this.allows(transition)? {
                    return Ok(Some(transition));
                }
            }
            Ok(None)
        })?;
        // XState (3) goes through the leaves in the order of their entry. Few charts can tell.
        if self.is_xstate() && !self.keeps_order && self.selected.len() > 1 {
            let has_actions =
                |&transition: &usize| !self.chart.transitions[transition].actions.is_empty();
            let count = self.selected.len();
            let is_ordered = self.selected.iter().any(has_actions);
            self.remove_conflicts();
            if is_ordered || self.selected.len() < count {
                return Err(Interruption::OrderCounts);
            }
        }
        Ok(())
    }

    /// For each active leaf, selects the transition of the innermost state that has one.
    fn select_from_leaves(
        &mut self,
        enabled: impl Fn(&mut Self, NodeId) -> Outcome<Option<usize>>,
    ) -> Outcome {
        let chart = self.chart;
        for position in 0..self.now.active.len() {
            let leaf = self.now.active[position];
            if !chart.nodes[leaf].children.is_empty() {
                continue;
            }
            for node in [leaf].into_iter().chain(chart.ancestors(leaf)) {
                if let Some(transition) = enabled(self, node)? {
                    if !self.selected.contains(&transition) {
                        self.selected.push(transition);
                    }
                    break;
                }
            }
        }
        Ok(())
    }

    /// The first of a node's transitions whose guard holds, or in UML the chosen one.
    #[inline]
    fn enabled(&mut self, node: NodeId, signal: Signal) -> Outcome<Option<usize>> {
        let handlers = self.inputs.of(node, signal);
        let mut allowed = Vec::new();
        for handler in handlers {
            if handler.is_undecided {
                let place = self.chart.transitions[handler.transition].place.clone();
                let message = "this guard cannot be evaluated, and no input can stand for it, since the chart raises the event itself";
                return Err(FormatError::at(place, message).into());
            } else if !self.allows(handler.transition)? {
                continue;
            } else if self.chart.semantics != Semantics::Uml || handlers.len() == 1 {
                return Ok(Some(handler.transition));
            }
            allowed.push(handler.transition);
        }
        if allowed.len() < 2 {
            return Ok(allowed.pop());
        } else if self.choices_made == self.choices.len() {
            self.choices.push((0, allowed.len()));
        }
        self.choices_made += 1;
        Ok(Some(allowed[self.choices[self.choices_made - 1].0]))
    }

    #[inline]
    fn allows(&self, transition: usize) -> Outcome<bool> {
        let Some(guard) = self.inputs.guards[transition] else { return Ok(true) };
        Ok(self.evaluate(guard, &self.chart.transitions[transition].place)?.is_true())
    }

    fn evaluate(&self, expression: &Expression, place: &Range<usize>) -> Outcome<Value> {
        let unknown = || Interruption::Unknown(expression.variables().collect(), place.clone());
        expression.evaluate(&self.now.values, &self.is_active).ok_or_else(unknown)
    }

    /// Takes the selected transitions, and tells whether a history was recorded.
    fn microstep(&mut self) -> Outcome<bool> {
        let chart = self.chart;
        self.remove_conflicts();
        let has_recorded = self.exit_states()?;
        for position in 0..self.selected.len() {
            self.execute(&chart.transitions[self.selected[position]].actions)?;
        }
        for position in 0..self.selected.len() {
            let transition = &chart.transitions[self.selected[position]];
            // XState finds the domain anew, after the histories have changed. If that is narrower,
            // it leaves states without entering them again, and its configuration is illegal.
            if let Some(domain) = self.domains[position] {
                self.add_entry_set(transition, domain)?;
            }
        }
        self.enter_states().map(|()| has_recorded)
    }

    /// Of two transitions that leave the same state, keeps the earlier one, unless the later one
    /// starts inside its source. Also finds the domains.
    fn remove_conflicts(&mut self) {
        let chart = self.chart;
        self.domains.clear();
        let mut kept = 0;
        for position in 0..self.selected.len() {
            let transition = self.selected[position];
            let (source, domain) =
                (chart.transitions[transition].source, self.domain(&chart.transitions[transition]));
            let conflicts = |this: &Self, other: usize| match (domain, this.domains[other]) {
                (Some(one), Some(other)) => {
                    let (one, other) = (this.exit_range(one), this.exit_range(other));
                    one.start.max(other.start) < one.end.min(other.end)
                }
                _ => false,
            };
            let wins = |other: usize| {
                chart.is_inside(source, chart.transitions[self.selected[other]].source)
            };
            if (0..kept).any(|other| conflicts(self, other) && !wins(other)) {
                self.preempted = Some(transition);
                continue;
            }
            for other in (0..kept).rev() {
                if conflicts(self, other) {
                    self.selected.copy_within(other + 1..kept, other);
                    self.domains.remove(other);
                    kept -= 1;
                }
            }
            self.selected[kept] = transition;
            self.domains.push(domain);
            kept += 1;
        }
        self.selected.truncate(kept);
    }

    fn exit_range(&self, Domain { node, includes_node }: Domain) -> Range<NodeId> {
        let own = &self.chart.nodes[node];
        let end = if own.children.is_empty() { node + 1 } else { own.end };
        node + usize::from(!includes_node)..end
    }

    /// The innermost state that the transition does not leave; nothing if it has no targets.
    fn domain(&mut self, transition: &Transition) -> Option<Domain> {
        let (chart, source) = (self.chart, transition.source);
        let mut targets = take(&mut self.targets);
        targets.clear();
        self.effective_targets(&transition.targets, &mut targets);
        let all_inside =
            |outer: NodeId| targets.iter().all(|&target| chart.is_inside(target, outer));
        let common = |outer: &NodeId| all_inside(*outer);
        let node = if self.is_xstate() {
            // XState (4) also stays in a source that is its own target or is parallel, and the
            // common ancestor may be parallel.
            let stays = |&target: &NodeId| target == source || chart.is_inside(target, source);
            match transition.is_internal && targets.iter().all(stays) {
                true => Some(source),
                false => {
                    chart.ancestors(source).find(common).or(transition.is_internal.then_some(ROOT))
                }
            }
        } else {
            let is_compound = |node: &NodeId| chart.nodes[*node].kind == Kind::State;
            let own = transition.is_internal.then_some(source);
            own.into_iter()
                .chain(chart.ancestors(source))
                .filter(is_compound)
                .find(common)
                .or(Some(ROOT))
        };
        let domain = Domain { node: node.unwrap_or(ROOT), includes_node: node.is_none() };
        self.targets = targets;
        (!transition.targets.is_empty()).then_some(domain)
    }

    /// Replaces each history state by what it leads to.
    fn effective_targets(&self, targets: &[NodeId], found: &mut Vec<NodeId>) {
        for &target in targets {
            let node = &self.chart.nodes[target];
            match self.remembered(target) {
                _ if !node.kind.is_history() => found.push(target),
                [] => self.effective_targets(&node.initial, found),
                remembered => found.extend(remembered.iter().map(|&(_, state)| state)),
            }
        }
    }

    fn remembered(&self, history: NodeId) -> &[(NodeId, NodeId)] {
        let memory = &self.now.memory;
        &memory[memory.partition_point(|entry| entry.0 < history)
            ..memory.partition_point(|entry| entry.0 <= history)]
    }

    fn exit_states(&mut self) -> Outcome<bool> {
        let (chart, mut leaving) = (self.chart, take(&mut self.targets));
        leaving.clear();
        for range in self.domains.iter().flatten().map(|&domain| self.exit_range(domain)) {
            leaving.extend(self.now.active.iter().filter(|node| range.contains(node)));
        }
        leaving.sort_unstable();
        let mut has_recorded = false;
        for &node in &leaving {
            for &history in &chart.nodes[node].histories {
                let is_kept = |state: &&NodeId| match chart.nodes[history].kind {
                    Kind::DeepHistory => chart.nodes[**state].children.is_empty(),
                    _ => chart.nodes[**state].parent == node,
                };
                let inside = leaving.iter().filter(|&&state| chart.is_inside(state, node));
                self.now.memory.retain(|entry| entry.0 != history);
                self.now.memory.extend(inside.filter(is_kept).map(|&state| (history, state)));
                self.now.memory.sort_unstable();
                has_recorded = true;
            }
        }
        for &node in leaving.iter().rev() {
            self.execute(&chart.nodes[node].exit)?;
            self.is_active[node] = false;
        }
        self.now.active.retain(|&node| self.is_active[node]);
        self.targets = leaving;
        Ok(has_recorded)
    }

    fn add_entry_set(&mut self, transition: &Transition, domain: Domain) -> Outcome {
        for &target in &transition.targets {
            let first = self.entering.len();
            self.add_descendants(target)?;
            // In XState, a state that stays active for a transition to itself is not entered.
            if target == transition.source && target == domain.node && !domain.includes_node {
                self.entering.remove(first);
                self.by_default.retain(|&node| node != target);
            }
        }
        let mut targets = take(&mut self.targets);
        targets.clear();
        self.effective_targets(&transition.targets, &mut targets);
        for &target in &targets {
            self.add_ancestors(target, (!domain.includes_node).then_some(domain.node))?;
        }
        self.targets = targets;
        self.add_regions(domain.node)
    }

    fn add_descendants(&mut self, id: NodeId) -> Outcome {
        let node = &self.chart.nodes[id];
        if node.kind.is_history() {
            let mut states = Vec::from_iter(self.remembered(id).iter().map(|&(_, state)| state));
            if states.is_empty() {
                self.by_default.push(id);
                states.clone_from(&node.initial);
            }
            return self.add_below(&states, node.parent);
        }
        self.entering.push(id);
        if node.kind == Kind::Parallel || node.children.is_empty() {
            return self.add_regions(id);
        } else if node.initial.is_empty() {
            let message = format!(
                "{} is entered, but does not say in which of its states",
                quoted(&node.name)
            );
            return Err(FormatError::at(node.place.clone(), message)
                .help("give it an arrow from a start mark")
                .into());
        }
        self.by_default.push(id);
        self.add_below(&node.initial, id)
    }

    fn add_below(&mut self, states: &[NodeId], outer: NodeId) -> Outcome {
        states.iter().try_for_each(|&state| self.add_descendants(state))?;
        states.iter().try_for_each(|&state| self.add_ancestors(state, Some(outer)))
    }

    /// Adds the ancestors inside `outer`, or all of them.
    fn add_ancestors(&mut self, node: NodeId, outer: Option<NodeId>) -> Outcome {
        let chart = self.chart;
        for ancestor in chart
            .ancestors(node)
            .take_while(|&a| outer.is_none_or(|outer| chart.is_inside(a, outer)))
        {
            self.entering.push(ancestor);
            self.add_regions(ancestor)?;
        }
        Ok(())
    }

    /// If the node is parallel, adds each of its regions in which nothing is entered yet.
    fn add_regions(&mut self, id: NodeId) -> Outcome {
        let node = &self.chart.nodes[id];
        let earlier = self.entering.len();
        let regions = if node.kind == Kind::Parallel { &node.children[..] } else { &[] };
        for &region in regions {
            let within = region..self.chart.nodes[region].end;
            if !self.entering[..earlier].iter().any(|state| within.contains(state)) {
                self.add_descendants(region)?;
            }
        }
        Ok(())
    }

    fn enter_states(&mut self) -> Outcome {
        let (chart, mut entering) = (self.chart, take(&mut self.entering));
        entering.sort_unstable();
        entering.dedup();
        for id in entering.drain(..) {
            let node = &chart.nodes[id];
            if !std::mem::replace(&mut self.is_active[id], true) {
                let active = &mut self.now.active;
                let position = if self.keeps_order {
                    active.len()
                } else {
                    active.partition_point(|&other| other < id)
                };
                active.insert(position, id);
            }
            self.was_entered[id] = true;
            self.execute(&node.entry)?;
            for &owner in [id].iter().chain(&node.histories) {
                let actions = &chart.nodes[owner].initial_actions;
                if !actions.is_empty() && self.by_default.contains(&owner) {
                    self.execute(actions)?;
                }
            }
            if node.kind == Kind::Final {
                self.complete(node.parent);
            }
        }
        self.by_default.clear();
        self.entering = entering;
        Ok(())
    }

    /// Raises the events for a state that has reached its final state.
    fn complete(&mut self, parent: NodeId) {
        let chart = self.chart;
        let is_parallel = |node: NodeId| chart.nodes[node].kind == Kind::Parallel;
        // XState (5) goes on through all parallel ancestors, and SCXML looks at one.
        let levels = if self.is_xstate() { usize::MAX } else { 2 };
        for node in [parent].into_iter().chain(chart.ancestors(parent)).take(levels) {
            if (node != parent && !is_parallel(node)) || !self.is_in_final_state(node) {
                break;
            }
            self.now.is_done |= node == ROOT;
            let event = chart.nodes[node].done_event.as_deref();
            self.raised.extend(event.and_then(|event| self.inputs.internal.get(event)));
        }
    }

    fn is_in_final_state(&self, id: NodeId) -> bool {
        let (chart, node) = (self.chart, &self.chart.nodes[id]);
        let is_final_child = |&child: &NodeId| {
            chart.nodes[child].kind == Kind::Final && chart.nodes[child].parent == id
        };
        match node.kind {
            Kind::Parallel => node.children.iter().all(|&region| self.is_in_final_state(region)),
            Kind::Final => self.is_active[id],
            _ => self.now.active.iter().any(is_final_child),
        }
    }

    #[inline]
    fn execute(&mut self, actions: &[Action]) -> Outcome {
        actions.iter().try_for_each(|action| self.perform(action))
    }

    fn perform(&mut self, Action { effect, place }: &Action) -> Outcome {
        match effect {
            Effect::Raise(event) => self.raised.extend(self.inputs.internal.get(&**event)),
            Effect::Send(event) => self.sent.extend(self.inputs.internal.get(&**event)),
            Effect::Assign(variable, Some(value)) if self.variables.is_kept(*variable) => {
                let stored = self
                    .evaluate(value, place)
                    .ok()
                    .and_then(|value| self.variables.stored(*variable, value));
                let unknown = || Interruption::Unknown(vec![*variable], place.clone());
                self.now.values[*variable as usize] = stored.ok_or_else(unknown)?;
            }
            Effect::Assign(..) => {}
            Effect::If(condition, then, otherwise) => match self.variables.evaluable(condition) {
                Some(guard) if self.evaluate(guard, place)?.is_true() => self.execute(then)?,
                Some(_) => self.execute(otherwise)?,
                None => {
                    // The variables that the branches set are unknown, so only events can differ.
                    let queued = (self.raised.len(), self.sent.len());
                    self.execute(then).and_then(|()| self.execute(otherwise))?;
                    if queued != (self.raised.len(), self.sent.len()) {
                        let message = format!(
                            "{} cannot be evaluated, and decides which event is raised",
                            quoted(&condition.text)
                        );
                        return Err(FormatError::at(place.clone(), message).into());
                    }
                }
            },
        }
        Ok(())
    }
}
