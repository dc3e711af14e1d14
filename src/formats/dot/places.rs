//! Where a file names things, for going to them.

use std::ops::Range;

use super::parser;
use super::text::node_name;

/// Where the file first names a state.
pub fn place_of(text: &str, state: &str) -> Option<Range<usize>> {
    let nodes = parser::parse(text).ok()?.nodes;
    nodes.into_iter().find(|(name, _)| node_name(name) == state).map(|(_, node)| node.place)
}
