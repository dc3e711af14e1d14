//! The variables of the machine, and the clauses that make it pass the tests.

use std::collections::BTreeSet;

use super::graph::{Arc, Graph};
use super::{Choice, literal, literals};
use crate::completeness::{Cell, Question};
use crate::solve::Halt;
use crate::solve::sat::{Literal, Sat};
use crate::{Idx, Input, Output, State};

pub struct Colouring<'q> {
    pub(super) question: &'q Question<'q>,
    pub(super) cell: &'q Cell<'q>,
    pub(super) graph: &'q Graph,
    pub(super) sat: Sat<'q>,
    /// Each node's colour. It is empty if nothing depends on it.
    pub(super) colours: Vec<Choice<State>>,
    /// The specification's state at each node. None holds if the test has ended before.
    pub(super) states: Vec<Choice<State>>,
    /// By colour and input.
    targets: Vec<Choice<State>>,
    outputs: Vec<Choice<Output>>,
    /// For a Moore machine, by colour.
    pub(super) state_outputs: Vec<Choice<Output>>,
    /// For each input, the answers that need to be told from each other.
    alphabets: Vec<Vec<Output>>,
}

impl<'q> Colouring<'q> {
    /// Its models are the machines of the cell that pass.
    pub fn new(
        question: &'q Question<'q>,
        cell: &'q Cell<'q>,
        graph: &'q Graph,
    ) -> Result<Self, Halt> {
        let mut this = Colouring {
            question,
            cell,
            graph,
            sat: Sat::new(question.budget),
            colours: Vec::new(),
            states: Vec::new(),
            targets: Vec::new(),
            outputs: Vec::new(),
            state_outputs: Vec::new(),
            alphabets: question
                .total
                .inputs()
                .map(|input| alphabet(question, cell, input))
                .collect(),
        };
        // A colour fixes those of all that follows it in a test.
        let longest = question.tests.longest().min(graph.nodes.len());
        this.sat.expect_reach(longest * graph.colours);
        for node in &graph.nodes {
            let colours = this.choice(node.colours.iter().copied())?;
            this.colours.push(colours);
            let is_certain = node.certain_state().is_some();
            let mut variable = || if is_certain { Literal::TRUE } else { this.sat.variable() };
            this.states.push(node.states.iter().map(|&state| (state, variable())).collect());
        }
        State::range(graph.colours).try_for_each(|colour| this.add_transitions(colour))?;
        if let Some(initial_output) = question.initial_output() {
            this.add_state_outputs(initial_output)?;
        }
        for (node, own) in graph.nodes.iter().enumerate() {
            for &arc in &own.arcs {
                this.follow_colours(node, arc)?;
                if arc.is_tested {
                    this.check_answer(node, arc)?;
                }
            }
        }
        this.order_free_colours()?;
        this.stay_in_cell()?;
        Ok(this)
    }

    /// Whether any machine of the cell passes.
    pub fn has_model(mut self) -> Result<bool, Halt> {
        self.sat.solve(&[])
    }

    /// Exactly one of the sorted values holds, unless there are none.
    pub(super) fn choice<T>(
        &mut self,
        values: impl ExactSizeIterator<Item = T>,
    ) -> Result<Choice<T>, Halt> {
        let count = values.len();
        Ok(if count == 0 { Vec::new() } else { values.zip(self.sat.choice(count)?).collect() })
    }

    fn slot(&self, colour: State, input: Input) -> usize {
        colour.index() * self.question.total.input_count() + input.index()
    }

    pub(super) fn target(&self, colour: State, input: Input) -> &[(State, Literal)] {
        &self.targets[self.slot(colour, input)]
    }

    pub(super) fn output(&self, colour: State, input: Input) -> &[(Output, Literal)] {
        &self.outputs[self.slot(colour, input)]
    }

    /// An anchor's colour goes where the anchor's children are, and answers as the tests say.
    fn add_transitions(&mut self, colour: State) -> Result<(), Halt> {
        let anchor = self.graph.anchors.get(colour.index()).map(|&node| &self.graph.nodes[node]);
        for input in self.question.total.inputs() {
            let arc = anchor.and_then(|anchor| anchor.arc(input));
            let target = match arc {
                Some(arc) => self.colours[arc.target].clone(),
                None => self.choice(State::range(self.graph.colours))?,
            };
            let state = anchor.filter(|_| arc.is_some_and(|arc| arc.is_tested));
            let output = self.answer(state.and_then(|anchor| anchor.certain_state()), input)?;
            self.targets.push(target);
            self.outputs.push(output);
        }
        Ok(())
    }

    /// A choice among the answers that `state` allows, or among all.
    fn answer(&mut self, state: Option<State>, input: Input) -> Result<Choice<Output>, Halt> {
        match state.map(|state| self.question.answers(state, input)) {
            Some(allowed) => self.choice(allowed.iter().map(|step| step.output)),
            None => self.choice(self.alphabets[input].clone().into_iter()),
        }
    }

    /// Each transition of a Moore machine answers with the output of its target.
    fn add_state_outputs(&mut self, initial_output: Output) -> Result<(), Halt> {
        for _ in 0..self.graph.colours {
            let shown = self.choice(Output::range(self.question.output_count()))?;
            self.state_outputs.push(shown);
        }
        for &(colour, starts) in &self.colours[0] {
            self.sat.clause(&[!starts, literal(&self.state_outputs[colour], initial_output)])?;
        }
        for (target, output) in self.targets.iter().zip(&self.outputs) {
            for &(next, taken) in target {
                for &(answer, given) in output {
                    self.sat.clause(&[
                        !taken,
                        !given,
                        literal(&self.state_outputs[next], answer),
                    ])?;
                }
            }
        }
        Ok(())
    }

    /// A node's colour and the transitions determine its child's colour.
    fn follow_colours(&mut self, node: usize, arc: Arc) -> Result<(), Halt> {
        let child = &self.colours[arc.target];
        for &(colour, here) in self.colours[node].iter().filter(|_| !child.is_empty()) {
            let target = &self.targets[self.slot(colour, arc.input)];
            if child == target {
                continue;
            }
            for &(next, taken) in target {
                self.sat.clause(&[!here, !taken, literal(child, next)])?;
            }
            for &(next, there) in child {
                self.sat.clause(&[!here, !there, literal(target, next)])?;
            }
        }
        Ok(())
    }

    /// The answer at a node is its colour's. It must be allowed, and determines the next state.
    fn check_answer(&mut self, node: usize, arc: Arc) -> Result<(), Halt> {
        let answer = self.answer(self.graph.nodes[node].certain_state(), arc.input)?;
        for &(colour, here) in &self.colours[node] {
            for &(output, given) in &answer {
                let answers = literal(self.output(colour, arc.input), output);
                self.sat.clause(&[!here, !given, answers])?;
            }
        }
        let next_states = &self.states[arc.target];
        let mut reasons = Vec::from_iter(next_states.iter().map(|&(_, there)| vec![!there]));
        for &(state, active) in &self.states[node] {
            let steps = self.question.answers(state, arc.input);
            if !steps.is_empty() {
                let allowed = steps.iter().map(|step| literal(&answer, step.output));
                self.sat.clause(&Vec::from_iter(allowed.chain([!active])))?;
            }
            for step in
                steps.iter().filter(|_| self.graph.nodes[arc.target].certain_state().is_none())
            {
                let given = literal(&answer, step.output);
                self.sat.clause(&[!active, !given, literal(next_states, step.target)])?;
                let position = next_states.partition_point(|next| next.0 < step.target);
                reasons[position].push(self.sat.implying(&[active, given])?);
            }
        }
        if literals(next_states) != [Literal::TRUE] {
            reasons.iter().try_for_each(|reasons| self.sat.clause(reasons))?;
        }
        Ok(())
    }

    /// The colours without an anchor are interchangeable, so let nodes use them in order.
    fn order_free_colours(&mut self) -> Result<(), Halt> {
        let free = self.graph.anchors.len()..self.graph.colours;
        let mut used = vec![Literal::FALSE; free.len().saturating_sub(1)];
        let can_be_free = |choice: &&Choice<State>| {
            choice.last().is_some_and(|last| free.contains(&last.0.index()))
        };
        for choice in self.colours.iter().filter(can_be_free) {
            for (colour, used) in free.clone().zip(&mut used) {
                self.sat.clause(&[!literal(choice, State::new(colour + 1)), *used])?;
                let by_now = self.sat.variable();
                self.sat.clause(&[!by_now, *used, literal(choice, State::new(colour))])?;
                *used = by_now;
            }
        }
        Ok(())
    }
}

/// The answers that some state allows for the input, and one that none does: all such are alike.
fn alphabet(question: &Question, cell: &Cell, input: Input) -> Vec<Output> {
    let all = Output::range(question.output_count());
    if question.state_outputs.is_some() {
        return all.collect();
    }
    let allowed = question.total.states().flat_map(|state| question.answers(state, input));
    let of_mutants = cell.mutations.iter().flat_map(|mutation| {
        mutation.states.iter().flat_map(move |&state| mutation.options(state, input))
    });
    let mut outputs =
        BTreeSet::from_iter(allowed.chain(of_mutants).filter_map(|step| step.output.some()));
    let wrong = all.into_iter().find(|output| !outputs.contains(output));
    outputs.extend(wrong);
    outputs.into_iter().collect()
}
