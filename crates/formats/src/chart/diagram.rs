//! Boxes and labelled arrows, as Mermaid, PlantUML and DOT draw them, and their meaning as a chart.
//!
//! A name is global, and may be mentioned in several composite states; its strongest [`Claim`] says
//! where it belongs. Choices, forks and joins are no states: the arrows through them are joined.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tspec_core::{Idx, State, SymbolSet};

use super::expression::{Expression, Operator};
use super::{Chart, Condition, Kind, NESTING, NodeId, ROOT, Semantics, Transition};
use crate::diagnostics::{Notes, quoted};
use crate::draft::{Draft, TRANSITIONS};
use crate::initial::{self, Start, Successors};
use crate::labels::{self, Dialect, Label, Labels, Slash};
use crate::{FormatError, Options, Outputs};

/// The sources and the targets of an arrow.
type Ends = (Vec<NodeId>, Vec<NodeId>);

/// A position in [`Diagram::vertices`]. The first is the diagram itself.
pub type VertexId = usize;

/// A composite state, and which of its regions.
pub type Scope = (VertexId, usize);

const TOP: Scope = (0, 0);

pub struct Diagram {
    vertices: Vec<Vertex>,
    names: FxHashMap<String, VertexId>,
    arrows: Vec<Arrow>,
    /// The composite states whose bodies are being read, outermost first.
    open: Vec<Scope>,
    /// Inputs and outputs to come first.
    pub alphabets: [Vec<String>; 2],
    pub notes: Notes,
}

struct Vertex {
    name: String,
    role: Role,
    scope: Scope,
    claim: Claim,
    place: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    State,
    Start,
    End,
    /// Also a junction, or an entry or exit point.
    Choice,
    Fork,
    Join,
    ShallowHistory,
    DeepHistory,
}

/// How firmly a mention of a name puts it into the current composite state, from the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    Mention,
    /// Mermaid draws a state inside a composite state that mentions it.
    InnerMention,
    /// The diagram starts in it.
    OuterStart,
    /// A composite state declares it, or starts in it.
    Declaration,
}

#[derive(Clone)]
struct Arrow {
    /// Several only for a join or a fork.
    sources: Vec<VertexId>,
    targets: Vec<VertexId>,
    /// Its label, as [`Label::lines`].
    lines: Vec<String>,
    place: Range<usize>,
}

impl Diagram {
    pub fn new() -> Diagram {
        let top = Vertex {
            name: "the diagram".into(),
            role: Role::State,
            scope: TOP,
            claim: Claim::Declaration,
            place: 0..0,
        };
        Diagram {
            vertices: vec![top],
            names: FxHashMap::default(),
            arrows: Vec::new(),
            open: vec![TOP],
            alphabets: Default::default(),
            notes: Notes::default(),
        }
    }

    pub fn scope(&self) -> Scope {
        self.open[self.open.len() - 1]
    }

    /// Whether the body of a composite state is being read.
    pub fn is_nested(&self) -> bool {
        self.open.len() > 1
    }

    pub fn find(&self, name: &str) -> Option<VertexId> {
        self.names.get(name).copied()
    }

    /// Adds a vertex that no name refers to, such as `[*]`.
    pub fn add(&mut self, name: &str, role: Role, scope: Scope, place: Range<usize>) -> VertexId {
        self.vertices.push(Vertex { name: name.into(), role, scope, claim: Claim::Mention, place });
        self.vertices.len() - 1
    }

    /// The vertex with this name, which is new if the name is.
    pub fn mention(
        &mut self,
        name: &str,
        claim: Claim,
        place: Range<usize>,
    ) -> Result<VertexId, FormatError> {
        let id = self.find(name).unwrap_or_else(|| {
            self.names.insert(name.into(), self.vertices.len());
            self.add(name, Role::State, self.scope(), place.clone())
        });
        let claim = if self.scope() == TOP { Claim::Mention } else { claim };
        self.claim(id, self.scope(), claim, place).map(|()| id)
    }

    fn claim(
        &mut self,
        id: VertexId,
        scope: Scope,
        claim: Claim,
        place: Range<usize>,
    ) -> Result<(), FormatError> {
        let outer = |&vertex: &VertexId| (vertex != TOP.0).then(|| self.vertices[vertex].scope.0);
        let is_around = || std::iter::successors(Some(scope.0), outer).any(|vertex| vertex == id);
        let Vertex { name, scope: earlier, claim: strongest, .. } = &self.vertices[id];
        if *earlier != scope && claim > Claim::Mention {
            if is_around() {
                return Ok(());
            } else if claim == Claim::Declaration && *strongest == claim {
                return Err(FormatError::at(place, format!("{} belongs to another composite state already", quoted(name)))
                    .help("a name stands for one state in the whole diagram; write `state \"name\" as other`"));
            } else if claim == Claim::InnerMention
                && (Claim::InnerMention..=Claim::OuterStart).contains(strongest)
            {
                let home = quoted(&self.vertices[earlier.0].name);
                let note = || {
                    format!(
                        "{} is taken to lie in {home}, though it may be drawn here; write an arrow between composite states outside them",
                        quoted(name)
                    )
                };
                self.notes.group("home", place, note);
            }
        }
        let vertex = &mut self.vertices[id];
        if claim > vertex.claim {
            (vertex.scope, vertex.claim) = (scope, claim);
        }
        Ok(())
    }

    pub fn set_role(&mut self, id: VertexId, role: Role) {
        self.vertices[id].role = role;
    }

    /// The history state of a composite state's region.
    pub fn history(&mut self, scope: Scope, role: Role, place: Range<usize>) -> VertexId {
        let mark = if role == Role::DeepHistory { "[H*]" } else { "[H]" };
        let key = format!("{mark} {scope:?}");
        self.find(&key).unwrap_or_else(|| {
            self.names.insert(key, self.vertices.len());
            self.add(&format!("{}{mark}", self.vertices[scope.0].name), role, scope, place)
        })
    }

    /// Starts the body of a composite state.
    pub fn open(&mut self, id: VertexId) -> Result<(), FormatError> {
        self.open.push((id, 0));
        Ok(NESTING.admit(self.open.len())?)
    }

    pub fn close(&mut self, place: Range<usize>) -> Result<(), FormatError> {
        let has_closed = self.is_nested() && self.open.pop().is_some();
        if has_closed {
            Ok(())
        } else {
            Err(FormatError::at(place, "this closes no composite state"))
        }
    }

    pub fn next_region(&mut self) {
        self.open.last_mut().into_iter().for_each(|scope| scope.1 += 1);
    }

    /// Text in a state's box.
    pub fn describe(&mut self, id: VertexId, text: &str, place: Range<usize>) {
        if text.contains('/') || labels::is_state_action(text) {
            labels::note_state_action(&self.vertices[id].name, place, &mut self.notes);
        }
    }

    pub fn connect(
        &mut self,
        source: VertexId,
        target: VertexId,
        lines: Vec<String>,
        place: Range<usize>,
    ) -> Result<(), FormatError> {
        let Vertex { role, scope, .. } = self.vertices[source];
        if role == Role::Start && self.vertices[target].role == Role::State {
            let claim = if scope == TOP { Claim::OuterStart } else { Claim::Declaration };
            // The diagram may start in a state that lies deeper.
            if !self.lies_in(target, scope) || self.vertices[target].claim < Claim::Declaration {
                self.claim(target, scope, claim, place.clone())?;
            }
        }
        self.arrows.push(Arrow { sources: vec![source], targets: vec![target], lines, place });
        Ok(())
    }

    /// For a format in which nesting does not depend on where names are mentioned.
    pub fn fix_scopes(&mut self) {
        self.vertices.iter_mut().for_each(|vertex| vertex.claim = Claim::Declaration);
    }

    /// For a format without a mark between regions. Makes regions of the states in each composite
    /// state that has no start mark, only composite states in it, and no arrows between those. Gives
    /// the names and places of the states that are now parallel.
    pub fn find_parallel_states(&mut self) -> Vec<(String, Range<usize>)> {
        let mut members = vec![Vec::new(); self.vertices.len()];
        for (id, vertex) in
            self.vertices.iter().enumerate().skip(1).filter(|(_, v)| v.role == Role::State)
        {
            members[vertex.scope.0].push(id);
        }
        let mut is_sequential = vec![false; members.len()];
        is_sequential[TOP.0] = true;
        for Arrow { sources, targets, .. } in &self.arrows {
            let Vertex { role, scope, .. } = self.vertices[sources[0]];
            let outer =
                |&(vertex, _): &Scope| (vertex != TOP.0).then(|| self.vertices[vertex].scope);
            let common = std::iter::successors(Some(scope), outer)
                .find(|&around| self.lies_in(targets[0], around));
            let is_within = sources == targets || self.lies_in(targets[0], (sources[0], 0));
            if let Some((owner, _)) = common.filter(|_| role == Role::Start || !is_within) {
                is_sequential[owner] = true;
            }
        }
        let mut found = Vec::new();
        for (id, own) in members.iter().enumerate() {
            if !is_sequential[id]
                && own.len() > 1
                && own.iter().all(|&member| !members[member].is_empty())
            {
                own.iter()
                    .enumerate()
                    .for_each(|(region, &member)| self.vertices[member].scope.1 = region);
                found.push((self.vertices[id].name.clone(), self.vertices[id].place.clone()));
            }
        }
        found
    }

    pub fn lies_in(&self, id: VertexId, scope: Scope) -> bool {
        let outer = |&(vertex, _): &Scope| (vertex != TOP.0).then(|| self.vertices[vertex].scope);
        std::iter::successors(Some(self.vertices[id].scope), outer).any(|around| around == scope)
    }

    pub fn finish(mut self, options: &Options) -> Result<Draft, FormatError> {
        if self.is_nested() {
            let Vertex { name, place, .. } = &self.vertices[self.scope().0];
            return Err(FormatError::at(
                place.clone(),
                format!("the body of {} is never closed", quoted(name)),
            ));
        }
        self.join_arrows()?;
        let mut builder = Builder::new(&self)?;
        builder.chart.notes = std::mem::take(&mut self.notes);
        builder.chart.alphabets = std::mem::take(&mut self.alphabets);
        builder.add_arrows(&self, options)?;
        builder.guess_initial_states(options)?;
        builder.chart.flatten(options)
    }

    /// Replaces the arrows into and out of each choice, fork and join by arrows past it.
    fn join_arrows(&mut self) -> Result<(), FormatError> {
        let mut arrows = Vec::from_iter(self.arrows.drain(..).map(Some));
        let mut touching = vec![Vec::new(); self.vertices.len()];
        let register = |touching: &mut Vec<Vec<usize>>, position: usize, arrow: &Arrow| {
            arrow
                .sources
                .iter()
                .chain(&arrow.targets)
                .for_each(|&end| touching[end].push(position));
        };
        arrows
            .iter()
            .flatten()
            .enumerate()
            .for_each(|(at, arrow)| register(&mut touching, at, arrow));
        for id in 0..self.vertices.len() {
            let Vertex {
                role: role @ (Role::Choice | Role::Fork | Role::Join), name, place, ..
            } = &self.vertices[id]
            else {
                continue;
            };
            let fault = |message: &str| {
                FormatError::at(place.clone(), format!("{} {message}", quoted(name)))
            };
            let is_start = |arrow: &Arrow| self.vertices[arrow.sources[0]].role == Role::Start;
            if *role == Role::Choice
                && touching[id].iter().flat_map(|&at| &arrows[at]).any(is_start)
            {
                // No input comes before it, so it waits for one that tells the branch.
                self.vertices[id].role = Role::State;
                continue;
            }
            let own =
                std::mem::take(&mut touching[id]).into_iter().filter_map(|at| arrows[at].take());
            let (mut incoming, mut outgoing): (Vec<Arrow>, Vec<Arrow>) =
                own.partition(|arrow| arrow.targets.contains(&id));
            if incoming.iter().any(|arrow| arrow.sources.contains(&id)) {
                return Err(fault("leads back to itself without passing a state"));
            } else if outgoing.is_empty() && !incoming.is_empty() {
                return Err(fault("has no arrow that leaves it"));
            }
            match role {
                Role::Fork => merge(&mut outgoing)
                    .ok_or_else(|| fault("is a fork whose branches have different labels"))?,
                Role::Join => merge(&mut incoming)
                    .ok_or_else(|| fault("is a join whose branches have different labels"))?,
                _ => {}
            }
            TRANSITIONS.admit(100 * incoming.len() * outgoing.len() + arrows.len())?;
            for (before, after) in
                incoming.iter().flat_map(|before| outgoing.iter().map(move |after| (before, after)))
            {
                let others = |ends: &[VertexId], more: &[VertexId]| {
                    Vec::from_iter(ends.iter().chain(more).copied().filter(|&end| end != id))
                };
                let arrow = Arrow {
                    sources: others(&before.sources, &after.sources),
                    targets: others(&after.targets, &before.targets),
                    lines: labels::joined(&before.lines, &after.lines),
                    place: if after.lines.is_empty() { &before.place } else { &after.place }
                        .clone(),
                };
                register(&mut touching, arrows.len(), &arrow);
                arrows.push(Some(arrow));
            }
        }
        self.arrows = arrows.into_iter().flatten().collect();
        self.arrows.sort_by_key(|arrow| arrow.place.start);
        Ok(())
    }
}

/// Makes one arrow of the branches of a fork or join, unless their labels differ.
fn merge(branches: &mut Vec<Arrow>) -> Option<()> {
    while let [.., merged, last] = &mut branches[..] {
        if merged.lines.is_empty() {
            merged.lines.clone_from(&last.lines);
        }
        (last.lines.is_empty() || last.lines == merged.lines).then_some(())?;
        for (ends, more) in
            [(&mut merged.sources, &last.sources), (&mut merged.targets, &last.targets)]
        {
            ends.extend(more);
            ends.sort_unstable();
            ends.dedup();
        }
        branches.pop();
    }
    Some(())
}

struct Builder {
    chart: Chart,
    /// For each vertex that is a state.
    node_of: Vec<Option<NodeId>>,
    /// The compound node of each region.
    regions: FxHashMap<Scope, NodeId>,
}

impl Builder {
    fn new(diagram: &Diagram) -> Result<Builder, FormatError> {
        let mut members = vec![Vec::new(); diagram.vertices.len()];
        for (id, vertex) in diagram.vertices.iter().enumerate().skip(1) {
            if matches!(vertex.role, Role::State | Role::ShallowHistory | Role::DeepHistory) {
                members[vertex.scope.0].push((vertex.scope.1, id));
            }
        }
        if members[TOP.0].is_empty() {
            return Err(FormatError::new("it has no states"));
        }
        for own in &mut members {
            own.sort_by_key(|&(region, id)| (region, diagram.vertices[id].place.start));
        }
        let node_of = vec![None; members.len()];
        let mut builder =
            Builder { chart: Chart::new(Semantics::Uml), node_of, regions: FxHashMap::default() };
        builder.add_node(diagram, &members, TOP.0, ROOT, 0).map(|()| builder)
    }

    /// `members` has, for each vertex, the region and the vertex of each state in it.
    fn add_node(
        &mut self,
        diagram: &Diagram,
        members: &[Vec<(usize, VertexId)>],
        id: VertexId,
        parent: NodeId,
        depth: usize,
    ) -> Result<(), FormatError> {
        NESTING.admit(depth)?;
        let Vertex { name, role, place, .. } = &diagram.vertices[id];
        let regions = Vec::from_iter(members[id].chunk_by(|one, other| one.0 == other.0));
        let kind = match role {
            Role::ShallowHistory => Kind::ShallowHistory,
            Role::DeepHistory => Kind::DeepHistory,
            _ if regions.len() > 1 => Kind::Parallel,
            _ => Kind::State,
        };
        let node = self.chart.add_node(parent, name.clone(), kind, place.clone());
        self.node_of[id] = Some(node);
        for (number, region) in (1..).zip(regions) {
            let outer = match kind {
                Kind::Parallel => self.chart.add_node(
                    node,
                    format!("region {number} of {name}"),
                    Kind::State,
                    place.clone(),
                ),
                _ => node,
            };
            self.regions.insert((id, region[0].0), outer);
            for &(_, member) in region {
                self.add_node(diagram, members, member, outer, depth + 1)?;
            }
        }
        Ok(())
    }

    fn add_arrows(&mut self, diagram: &Diagram, options: &Options) -> Result<(), FormatError> {
        let (mut labels, mut transitions) = (Labels::default(), Vec::new());
        let (mut positions, mut arrows) = (FxHashMap::default(), Vec::new());
        for arrow in &diagram.arrows {
            let Some((sources, targets)) = self.ends(diagram, arrow, options)? else { continue };
            let mut transition =
                Transition::new(sources[0], Vec::new(), targets, arrow.place.clone());
            let waits_for =
                |all, &other| Expression::binary(Operator::And, all, Expression::In(other));
            transition.guard = (sources.len() > 1).then(|| Condition {
                text: String::new(),
                expression: Some(sources[1..].iter().fold(Expression::In(sources[0]), waits_for)),
            });
            let mut label = match &arrow.lines[..] {
                [] => Label::missing(
                    &diagram.vertices[arrow.targets[0]].name,
                    arrow.place.clone(),
                    &mut self.chart.notes,
                ),
                lines => Label { lines: lines.to_vec(), place: arrow.place.clone() },
            };
            // pytransitions marks a transition that leaves no state so.
            if let Some(event) =
                label.lines[0].strip_suffix(" [internal]").filter(|_| transition.targets == sources)
            {
                (label.lines[0], transition.targets) = (event.into(), Vec::new());
            }
            let position =
                *positions.entry(label.lines.clone()).or_insert_with(|| labels.add(label));
            labels.uses[position as usize] += 1;
            arrows.push((sources[0] as u32, position));
            transitions.push(transition);
        }
        self.chart.is_mealy = match options.outputs {
            None => !arrows.is_empty() && labels.are_mealy(),
            Some(Outputs::Edges) => true,
            Some(Outputs::Names) => false,
            Some(_) => {
                return Err(FormatError::new(
                    "a state diagram has its outputs on `edges`, or shows `names`",
                ));
            }
        };
        let slash = if self.chart.is_mealy { Slash::Output } else { Slash::Action };
        let reading = labels.read(
            arrows.iter().copied(),
            Dialect { slash, has_characters: false, has_guards: true },
            &mut self.chart.notes,
        )?;
        self.chart.wildcard = reading.wildcard;
        TRANSITIONS.admit(10 * labels.transition_count(&reading.steps))?;
        for (transition, (_, label)) in transitions.into_iter().zip(arrows) {
            for step in &reading.steps[label as usize] {
                let (events, output) = (vec![step.input.clone()], Some(step.output.clone()));
                self.chart.transitions.push(Transition { events, output, ..transition.clone() });
            }
        }
        Ok(())
    }

    /// The sources and targets of an arrow that is a transition. One from a start mark or a history
    /// state sets where that leads.
    fn ends(
        &mut self,
        diagram: &Diagram,
        arrow: &Arrow,
        options: &Options,
    ) -> Result<Option<Ends>, FormatError> {
        let nodes =
            |ends: &[VertexId]| Vec::from_iter(ends.iter().filter_map(|&end| self.node_of[end]));
        let (sources, targets) = (nodes(&arrow.sources), nodes(&arrow.targets));
        let (source, target) =
            (&diagram.vertices[arrow.sources[0]], &diagram.vertices[arrow.targets[0]]);
        let fault = |message: &str| FormatError::at(arrow.place.clone(), message);
        NESTING.admit(sources.len())?;
        if !self.chart.are_compatible(&sources) || !self.chart.are_compatible(&targets) {
            return Err(fault(
                "the branches of this fork or join are not in different regions of one state",
            )
            .help("put them into a composite state, with `--` between them"));
        }
        let owner = match (source.role, target.role) {
            (Role::End, _) => return Err(fault("this arrow leaves an end mark")),
            (_, Role::Start) => return Err(fault("this arrow leads to a start mark")),
            (Role::State, _) if !targets.is_empty() => return Ok(Some((sources, targets))),
            (Role::Start, _) => self.regions.get(&source.scope).copied(),
            _ => sources.first().copied(),
        };
        let mark = if targets.is_empty() { "to an end" } else { "from a start" };
        labels::note_mark(&arrow.lines.join(" "), mark, arrow.place.clone(), &mut self.chart.notes);
        if let Some(owner) = owner.filter(|_| !targets.is_empty()) {
            let initial = &mut self.chart.nodes[owner].initial;
            if !initial.is_empty()
                && *initial != targets
                && !(owner == ROOT && options.initial.is_some())
            {
                let help = if owner == ROOT {
                    "choose one with `load(…, initial: s)`"
                } else {
                    "put `--` between regions that run side by side"
                };
                return Err(fault("this marks a second initial state").help(help));
            }
            *initial = targets;
        }
        Ok(None)
    }

    /// Where a composite state that is entered has no start mark, the rule for whole files applies
    /// to its children.
    fn guess_initial_states(&mut self, options: &Options) -> Result<(), FormatError> {
        let chart = &mut self.chart;
        let mut is_entered = vec![false; chart.nodes.len()];
        is_entered[ROOT] = options.initial.is_none();
        if let Some(name) = &options.initial {
            if chart.nodes[ROOT].initial.is_empty() && chart.nodes[ROOT].kind == Kind::State {
                initial::chosen(
                    &SymbolSet::from_iter(chart.nodes.iter().skip(1).map(|node| &*node.name)),
                    name,
                )?;
            }
            (0..chart.nodes.len())
                .for_each(|node| is_entered[node] = *chart.nodes[node].name == **name);
        }
        // Each arrow, as one between two children of the innermost state around both ends.
        let mut arcs = vec![Vec::new(); chart.nodes.len()];
        for Transition { source, targets, .. } in &chart.transitions {
            for &target in targets {
                is_entered[target] = true;
                let Some(outer) =
                    chart.ancestors(*source).find(|&outer| chart.is_inside(target, outer))
                else {
                    continue;
                };
                let child = |node| {
                    State::new(
                        chart.nodes[outer]
                            .children
                            .partition_point(|&c| c <= node)
                            .saturating_sub(1),
                    )
                };
                arcs[outer].push((child(*source), child(target)));
            }
        }
        for (id, arcs) in arcs.into_iter().enumerate() {
            let node = &chart.nodes[id];
            let is_needed = is_entered[id]
                || (id != ROOT && chart.nodes[node.parent].kind == Kind::Parallel)
                || node.histories.iter().any(|&history| chart.nodes[history].initial.is_empty());
            if node.kind == Kind::State
                && node.initial.is_empty()
                && !node.children.is_empty()
                && is_needed
            {
                let names =
                    initial::distinct(node.children.iter().map(|&child| &*chart.nodes[child].name));
                let subject = if id == ROOT { None } else { Some(&*node.name) };
                let graph = Successors::new(node.children.len(), arcs.iter().copied());
                let settled = Start::default().settle(&names, &graph, subject);
                let (child, note) = settled.map_err(|error| FormatError {
                    place: subject.map(|_| node.place.clone()),
                    ..error
                })?;
                let (child, is_obvious) =
                    (node.children[child], id != ROOT && node.children.len() == 1);
                if let Some(note) = note.filter(|_| !is_obvious) {
                    chart.notes.at(chart.nodes[child].place.clone(), note);
                }
                chart.nodes[id].initial = vec![child];
            }
            chart.nodes[id].initial.iter().for_each(|&child| is_entered[child] = true);
        }
        Ok(())
    }
}
