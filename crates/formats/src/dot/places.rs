//! Where a file names things, for going to them.

use std::ops::Range;

use super::{parser, text};
use crate::Pieces;

/// Where the file first names a state.
pub fn place_of(file: &str, state: &str) -> Option<Range<usize>> {
    let nodes = parser::parse(Pieces::new(file.as_bytes())).ok()?.nodes;
    nodes.into_iter().find(|(name, _)| text::name(name) == state).map(|(_, node)| node.place)
}
