//! Outputs in the labels of states.

use rustc_hash::FxHashSet;

use super::graph::{Graph, Node};
use super::text::lines;
use crate::entities::decode;
use crate::labels::is_state_action;

/// What a state's label says besides the state's name.
pub enum Caption {
    Nothing,
    /// `name|output`, `name/output`, or the output below the name as FSMlib and libalf write it.
    Output {
        output: String,
        /// Whether the name is the node's own, or its number, as tools write it.
        is_generated: bool,
    },
    /// Lines such as `entry / StartTimer`.
    Actions,
}

pub fn caption(graph: &Graph, id: &str, node: &Node, is_export: bool) -> Caption {
    let Some(label) = graph.label_of(node) else { return Caption::Nothing };
    let lines = lines(label);
    if is_export {
        let output = lines.first().and_then(|line| line.split_once('|'));
        let caption =
            |(_, output)| Caption::Output { output: decode(output).into(), is_generated: true };
        return output.map_or(Caption::Nothing, caption);
    }
    let is_html_table =
        label.html && lines.len() > 1 && lines[1..].iter().any(|l| l.contains(" / "));
    if is_html_table || lines.iter().flat_map(|line| line.split('|')).any(is_state_action) {
        return Caption::Actions;
    }
    let is_own = |name: &str| {
        let name = name.trim();
        name == id || name == id.trim_start_matches(char::is_alphabetic)
    };
    let output = |name: &str, output: &str| match output.trim() {
        "" => Caption::Nothing,
        output => Caption::Output { output: decode(output).into(), is_generated: is_own(name) },
    };
    if let [name, below] = &lines[..]
        && name == id
    {
        if let Some(inner) = below.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            return output(name, inner);
        } else if id.parse::<u32>().is_ok() && !below.contains([' ', '/', '|']) {
            return output(name, below);
        }
    }
    let text = lines.join(" ");
    let text = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(&text);
    // Outputs have bars and slashes of their own, and so may names.
    let [bar, spaced, slash] = ["|", " / ", "/"].map(|separator| text.split_once(separator));
    let after_own_name = [bar, spaced, slash].into_iter().flatten().find(|(name, _)| is_own(name));
    let first = [bar, spaced].into_iter().flatten().min_by_key(|(name, _)| name.len());
    let found = after_own_name.or(first).or(slash).filter(|_| decode(text) != id);
    found.map_or(Caption::Nothing, |(name, shown)| output(name, shown))
}

/// A state's whole label.
pub fn whole_label(graph: &Graph, node: &Node) -> Option<String> {
    let text = lines(graph.label_of(node)?).join(" ");
    // Graphviz's default label, `\N`, stands for the node's name.
    (!text.is_empty() && text != "\\N").then(|| decode(&text).into_owned())
}

/// Whether all states have labels and some share theirs, so that the labels cannot be names.
pub fn share_labels<'n>(graph: &Graph, nodes: impl ExactSizeIterator<Item = &'n Node>) -> bool {
    let count = nodes.len();
    let labels: Option<FxHashSet<String>> = nodes.map(|node| whole_label(graph, node)).collect();
    labels.is_some_and(|labels| labels.len() < count)
}
