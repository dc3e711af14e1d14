//! What a graph means as a machine, in the dialects that learning and testing tools write.

use rustc_hash::FxHashSet;
use tspec_core::machine::Transition;
use tspec_core::{Idx, Input, NONE, Output, State, SymbolSet};

use super::graph::{Edge, Graph, Node, Text};
use super::text::{self, decode, lines};
use super::{INPUTS_ATTRIBUTE, OUTPUTS_ATTRIBUTE, START_MARKER, is_probability};
use crate::draft::TRANSITIONS;
use crate::{Draft, FormatError, LoadedMachine};

pub fn machine(graph: Graph) -> Result<LoadedMachine, FormatError> {
    let mut draft = Draft::default();
    let state_of = states(&graph, &mut draft)?;
    for (name, value) in &graph.attributes {
        let symbols = value.split_terminator('/').map(text::name);
        match &**name {
            INPUTS_ATTRIBUTE => draft.inputs.extend(symbols),
            OUTPUTS_ATTRIBUTE => draft.outputs.extend(symbols),
            _ => {}
        }
    }
    let edges = || graph.edges.iter().filter(|edge| state_of[edge.source as usize] != State::NONE);
    if let Some(edge) =
        edges().find(|edge| edge.label == NONE || state_of[edge.target as usize] == State::NONE)
    {
        let fault = if edge.label == NONE {
            "this edge has no label"
        } else {
            "this edge leads to the start marker"
        };
        return Err(FormatError::at(edge.place(), fault)
            .help("write a transition as `s -> t [label=\"input/output\"]`"));
    }
    // Each label in use, with its first edge.
    let mut seen = vec![false; graph.labels.len()];
    let first_uses =
        edges().filter(|edge| !std::mem::replace(&mut seen[edge.label as usize], true));
    let labels: Vec<_> =
        first_uses.map(|edge| (edge, Label::new(&graph.labels[edge.label as usize]))).collect();
    if let Some((edge, _)) =
        labels.first().filter(|_| labels.iter().all(|(_, label)| label.has_probability()))
    {
        return Err(FormatError::at(
            edge.place(),
            "every label ends in a probability: this is a probabilistic automaton",
        )
        .help("tspec reads Mealy machines, Moore machines and DFAs"));
    }

    let mut meanings: Vec<Vec<(Input, Output)>> = vec![Vec::new(); graph.labels.len()];
    let mut state_outputs = Vec::new();
    if labels.is_empty() || labels.iter().any(|(_, label)| label.has_output()) {
        // Where every label has spaces around one slash, the other slashes belong to the names.
        let spaced =
            labels.iter().all(|(_, label)| label.lines.iter().any(|line| line.contains(" / ")));
        for (edge, label) in &labels {
            let exchanges = label.exchanges(if spaced { " / " } else { "/" }).ok_or_else(|| {
                let pushdown = labels.iter().any(|(_, label)| label.moves_a_stack());
                let fault = if pushdown {
                    "other labels push and pop: this is a pushdown automaton"
                } else {
                    "this label is not `input/output`"
                };
                FormatError::at(edge.place(), fault)
                    .help("each label of a Mealy machine has an input, a slash and an output")
            })?;
            let number = |(input, output): (String, String)| {
                (
                    draft.inputs.intern(&decode(input.trim())),
                    draft.outputs.intern(&decode(output.trim())),
                )
            };
            meanings[edge.label as usize] = exchanges.into_iter().map(number).collect();
        }
    } else {
        let nodes = graph
            .nodes
            .values()
            .zip(&state_of)
            .filter(|(_, state)| **state != State::NONE)
            .map(|(node, _)| node);
        let outputs = outputs_of_states(&graph, nodes.collect(), labels[0].0.place())?;
        state_outputs = outputs.iter().map(|output| draft.outputs.intern(output)).collect();
        draft.note_outputs_on_states();
        for (edge, label) in &labels {
            let number = |input: &String| (draft.inputs.intern(&decode(input)), Output::NONE);
            meanings[edge.label as usize] = label.lines.iter().map(number).collect();
        }
    }

    let transition = |edge: &Edge, (input, output): (Input, Output)| {
        let (source, target) = (state_of[edge.source as usize], state_of[edge.target as usize]);
        let output = if output == Output::NONE { state_outputs[target] } else { output };
        (Transition { source, input, output, target }, edge.place())
    };
    let is_transition = |edge: &Edge| state_of[edge.source as usize] != State::NONE;
    if labels.iter().all(|(edge, _)| meanings[edge.label as usize].len() == 1) {
        let edges = graph.edges.into_iter().filter(is_transition);
        draft.set_transitions(edges, |edge| transition(edge, meanings[edge.label as usize][0]));
    } else {
        TRANSITIONS.admit(edges().map(|edge| meanings[edge.label as usize].len()).sum())?;
        for edge in edges() {
            for (transition, bytes) in
                meanings[edge.label as usize].iter().map(|&m| transition(edge, m))
            {
                draft.add(transition, bytes);
            }
        }
    }
    draft.finish()
}

/// Names the states and finds the initial one. Returns each node's state, or `NONE` for a marker:
/// a node called `__start…`, or one that only has unlabelled edges leaving it.
fn states(graph: &Graph, draft: &mut Draft) -> Result<Vec<State>, FormatError> {
    let (mut points, mut takes_part) =
        (vec![false; graph.nodes.len()], vec![false; graph.nodes.len()]);
    for edge in &graph.edges {
        let role = if edge.label == NONE { &mut points } else { &mut takes_part };
        role[edge.source as usize] = true;
        takes_part[edge.target as usize] = true;
    }
    draft.states = SymbolSet::with_capacity(graph.nodes.len());
    let state = |(node, name): (usize, &String)| {
        let marker = name.starts_with(START_MARKER) || (points[node] && !takes_part[node]);
        // Two identifiers are two nodes, even if they spell one name.
        if marker {
            State::NONE
        } else {
            draft.states.intern(&draft.states.unused(&text::name(name), '\''))
        }
    };
    let state_of: Vec<State> = graph.nodes.keys().enumerate().map(state).collect();
    let mut starts =
        graph.edges.iter().filter(|edge| state_of[edge.source as usize] == State::NONE);
    if let Some(first) = starts.next() {
        draft.initial = state_of[first.target as usize];
        if draft.initial == State::NONE {
            return Err(FormatError::at(first.place(), "the start marker must point to a state"));
        }
        if let Some(second) = starts.find(|edge| edge.target != first.target) {
            return Err(FormatError::at(second.place(), "this marks a second initial state")
                .help("a machine has one; if this edge is a transition, give it a label"));
        }
    }
    Ok(state_of)
}

/// The output of each state of a Moore machine (`name|output`, `name/output` or `output`) or a DFA.
fn outputs_of_states(
    graph: &Graph,
    nodes: Vec<&Node>,
    first_edge: std::ops::Range<usize>,
) -> Result<Vec<String>, FormatError> {
    let declared = |node: &&Node| {
        let label = lines(graph.label_of(node)?).join(" ");
        let fields =
            label.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(&label);
        let (_, output) = fields.split_once('|').or_else(|| fields.split_once('/'))?;
        Some(decode(output.trim()).into_owned())
    };
    let accepts = |node: &&Node| node.attributes.double_circle == Some(true);
    if nodes.iter().any(|node| declared(node).is_some()) {
        let missing = |node: &Node| {
            FormatError::at(node.place.clone(), "this state of a Moore machine has no output")
                .help("label it `name|output`")
        };
        nodes.iter().map(|node| declared(node).ok_or_else(|| missing(node))).collect()
    } else if nodes.iter().any(accepts) {
        Ok(nodes.iter().map(|node| u8::from(accepts(node)).to_string()).collect())
    } else if let Some(labels) = shared_labels(graph, &nodes) {
        Ok(labels)
    } else {
        Err(FormatError::at(first_edge, "neither the edges nor the states have outputs")
            .help("label edges `input/output`, label states `name|output`, or draw accepting states as `doublecircle`"))
    }
}

/// The states' labels, if all have one and some share theirs: those cannot be names.
fn shared_labels(graph: &Graph, nodes: &[&Node]) -> Option<Vec<String>> {
    let label = |node: &&Node| {
        let text = lines(graph.label_of(node)?).join(" ");
        // Graphviz's default label, `\N`, stands for the node's name.
        (!text.is_empty() && text != "\\N").then(|| decode(&text).into_owned())
    };
    let labels: Vec<String> = nodes.iter().map(label).collect::<Option<_>>()?;
    (labels.iter().collect::<FxHashSet<_>>().len() < labels.len()).then_some(labels)
}

struct Label {
    lines: Vec<String>,
    html: bool,
}

impl Label {
    fn new(text: &Text) -> Label {
        Label { lines: lines(text), html: text.html }
    }

    /// Inputs on the first line, separated by `|`, and their one output below.
    fn is_stacked(&self) -> bool {
        self.html && self.lines.len() == 2 && !self.lines[0].contains('/')
    }

    fn has_output(&self) -> bool {
        self.is_stacked() || self.lines.iter().any(|line| line.contains('/'))
    }

    fn has_probability(&self) -> bool {
        self.lines
            .last()
            .and_then(|line| line.rsplit_once(':'))
            .is_some_and(|(_, last)| is_probability(last))
    }

    fn moves_a_stack(&self) -> bool {
        let outputs = self.lines.iter().filter_map(|line| line.split_once('/'));
        outputs
            .map(|(_, output)| output.trim())
            .any(|output| output.starts_with("push(") || output.starts_with("pop("))
    }

    /// The inputs and outputs that the label names, still encoded.
    fn exchanges(&self, slash: &str) -> Option<Vec<(String, String)>> {
        if self.is_stacked() {
            return Some(
                self.lines[0]
                    .split(" | ")
                    .map(|input| (input.into(), self.lines[1].clone()))
                    .collect(),
            );
        }
        let split = |line: &String| {
            let in_cells = line.split_once("\t/\t");
            let (input, output) = in_cells.or_else(|| line.split_once(slash))?;
            (!input.trim().is_empty()).then(|| (input.into(), output.into()))
        };
        // One transition a line, or else one transition that was wrapped.
        let each: Option<Vec<_>> = self.lines.iter().map(split).collect();
        each.filter(|each| !each.is_empty()).or_else(|| Some(vec![split(&self.lines.join(" "))?]))
    }
}
