//! Clusters as composite states, as pytransitions, python-statemachine and Stateless draw them.
//!
//! Graphviz has no edges between clusters. So a tool draws one to a node inside, and clips it at the
//! border with `lhead` or `ltail`; or it gives a node the cluster's name.

use super::graph::{Graph, Shape};
use super::marks::{self, Role};
use super::outputs::{self, Caption};
use super::text;
use crate::chart::diagram::{self, Diagram, Scope, VertexId};
use crate::diagnostics::quoted;
use crate::draft::Draft;
use crate::{FormatError, Options, labels};

/// Whether clusters are states, and do not only group them for the eye.
pub fn are_states(graph: &Graph) -> bool {
    let is_clipped = |label: &u32| graph.find_cluster(*label).is_some();
    let starts = graph.nodes.keys().filter(|id| id.starts_with("__initial_"));
    !graph.clusters.is_empty()
        && (graph.clipped.values().flatten().flatten().any(is_clipped)
            || (0..graph.clusters.len()).any(|cluster| namesake(graph, cluster).is_some())
            || starts.count() > 1)
}

fn name<'g>(graph: &'g Graph, cluster: usize) -> &'g str {
    let stem = &graph.clusters[cluster].name["cluster".len()..];
    stem.strip_prefix('_').unwrap_or(stem)
}

/// The node that stands for a cluster: a point with its name, or a bare mention of it outside.
fn namesake(graph: &Graph, cluster: usize) -> Option<usize> {
    let (position, _, node) = graph.nodes.get_full(name(graph, cluster))?;
    let is_outside = !graph.clusters[cluster].nodes.contains(&(position as u32));
    (node.is(Shape::Point) || (is_outside && node.attributes.label.is_none())).then_some(position)
}

pub fn draft(graph: &Graph, options: &Options) -> Result<Draft, FormatError> {
    let (mut diagram, roles) = (Diagram::new(), marks::roles(graph));
    let top = diagram.scope();
    // For each cluster its state, unless it only helps the layout, and the scope of what is in it.
    let mut states: Vec<Option<VertexId>> = Vec::new();
    let (mut scopes, mut homes) = (Vec::<Scope>::new(), vec![top; graph.nodes.len()]);
    let mut vertex_of = vec![None; graph.nodes.len()];
    for (position, cluster) in graph.clusters.iter().enumerate() {
        let (own, outer) =
            (name(graph, position), cluster.parent.map_or(top, |parent| scopes[parent]));
        let holds_the_point = cluster
            .parent
            .is_some_and(|parent| own.strip_suffix("_root") == Some(name(graph, parent)));
        let is_state = !own.starts_with("__atomic") && !holds_the_point;
        let state = is_state.then(|| {
            diagram.add(&text::name(own), diagram::Role::State, outer, cluster.place.clone())
        });
        scopes.push(state.map_or(outer, |state| (state, 0)));
        states.push(state);
        cluster.nodes.iter().for_each(|&node| homes[node as usize] = scopes[position]);
        namesake(graph, position).into_iter().for_each(|node| vertex_of[node] = state);
    }
    let is_only_start = roles.iter().filter(|&&role| role == Role::Start).count() == 1;
    let mut is_namesake = vec![true; vertex_of.len()];
    for (position, (id, node)) in graph.nodes.iter().enumerate() {
        let role = match (roles[position], outputs::whole_label(graph, node).as_deref()) {
            _ if vertex_of[position].is_some() => continue,
            (Role::State, Some("H")) => diagram::Role::ShallowHistory,
            (Role::State, Some("H*")) => diagram::Role::DeepHistory,
            (Role::State, _)
                if !node.is(Shape::Point) || node.attributes.is_invisible != Some(true) =>
            {
                diagram::Role::State
            }
            (Role::Start, _) => diagram::Role::Start,
            _ => diagram::Role::End,
        };
        let home =
            if role == diagram::Role::Start && is_only_start { top } else { homes[position] };
        vertex_of[position] = Some(diagram.add(&text::name(id), role, home, node.place.clone()));
        is_namesake[position] = false;
        if let Caption::Actions = outputs::caption(graph, id, node, false) {
            labels::note_state_action(&text::name(id), node.place.clone(), &mut diagram.notes);
        }
    }
    diagram.fix_scopes();
    for edge in graph.edges.iter().filter(|edge| !marks::is_for_layout(graph, edge)) {
        let clipped = graph.clipped.get(&edge.bytes.start).copied().unwrap_or_default();
        let [tail, head] = clipped.map(|label| states[graph.find_cluster(label?)?]);
        let ends =
            (tail.or(vertex_of[edge.source as usize]), head.or(vertex_of[edge.target as usize]));
        let (Some(mut source), Some(target)) = ends else { continue };
        let lines = edge
            .label()
            .map(|label| text::lines(&graph.labels[label as usize]))
            .unwrap_or_default();
        if is_namesake[edge.source as usize]
            && lines.is_empty()
            && diagram.lies_in(target, (source, 0))
        {
            source = diagram.add("", diagram::Role::Start, (source, 0), edge.place());
        }
        diagram.connect(source, target, lines, edge.place())?;
    }
    for (name, place) in diagram.find_parallel_states() {
        let note = || {
            format!(
                "{} has no start mark and only clusters in it, which are taken to run side by side",
                quoted(&name)
            )
        };
        diagram.notes.group("parallel", place, note);
    }
    diagram.finish(options)
}
