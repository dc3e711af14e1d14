//! What the parser finds: nodes and labelled edges, with no meaning yet.

use std::collections::hash_map::Entry;
use std::ops::Range;

use indexmap::{Equivalent, IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use tspec_core::NONE;

use crate::FormatError;

#[derive(Default)]
pub struct Graph {
    pub nodes: IndexMap<String, Node, FxBuildHasher>,
    /// The distinct labels: a large model repeats a few.
    pub labels: IndexSet<Text, FxBuildHasher>,
    pub edges: Vec<Edge>,
    pub attributes: Vec<(String, String)>,
}

/// An identifier or string without its delimiters. Backslashes are still in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text<S = String> {
    pub raw: S,
    pub html: bool,
}

impl Equivalent<Text> for Text<&str> {
    #[inline]
    fn equivalent(&self, other: &Text) -> bool {
        self.raw == other.raw && self.html == other.html
    }
}

pub struct Node {
    pub attributes: Attributes,
    /// Where the file first names it.
    pub place: Range<usize>,
}

/// The attributes of a node or edge that matter to a machine, as far as they are set.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    /// A position in `labels`, or `NONE` if the label is empty.
    pub label: Option<u32>,
    pub double_circle: Option<bool>,
}

impl Attributes {
    pub fn or(self, earlier: Attributes) -> Attributes {
        Attributes {
            label: self.label.or(earlier.label),
            double_circle: self.double_circle.or(earlier.double_circle),
        }
    }
}

#[derive(Clone)]
pub struct Edge {
    pub source: u32,
    pub target: u32,
    /// A position in `labels`, or `NONE` if the label is missing or empty.
    pub label: u32,
    pub bytes: Range<u32>,
}

impl Edge {
    pub fn place(&self) -> Range<usize> {
        self.bytes.start as usize..self.bytes.end as usize
    }
}

impl Graph {
    /// The label's position, after adding it if it is new.
    pub fn label(&mut self, text: &Text) -> u32 {
        self.labels.get_index_of(text).unwrap_or_else(|| self.labels.insert_full(text.clone()).0)
            as u32
    }

    pub fn label_of(&self, node: &Node) -> Option<&Text> {
        self.labels.get_index(node.attributes.label? as usize)
    }

    /// In a strict graph, statements about the same two nodes describe one edge. Graphviz keeps the
    /// last label; since that would silently drop a transition, two labels are an error here.
    pub fn merge_parallel_edges(&mut self) -> Result<(), FormatError> {
        let (mut positions, mut merged) = (FxHashMap::default(), Vec::<Edge>::new());
        for edge in self.edges.drain(..) {
            let earlier = match positions.entry((edge.source, edge.target)) {
                Entry::Occupied(position) => &mut merged[*position.get()],
                Entry::Vacant(position) => {
                    position.insert(merged.len());
                    merged.push(edge);
                    continue;
                }
            };
            if earlier.label == NONE {
                *earlier = edge;
            } else if edge.label != NONE && edge.label != earlier.label {
                let fault = "in a strict graph, this replaces an earlier edge between these nodes";
                return Err(FormatError::at(edge.place(), fault)
                    .help("remove `strict` if both are transitions"));
            }
        }
        self.edges = merged;
        Ok(())
    }
}
