use rustc_hash::FxHashMap;

use super::{Builder, Edge, Words};
use crate::solve::Limit;
use crate::theory::{Input, NONE, Word};

const NODES: Limit =
    Limit { counts: "distinct prefixes in a listed set of words", most: 200_000_000 };

/// A node lists up to this many children. With any more, all are found by hashing.
const LISTED_CHILDREN: usize = 4;
/// The `first_child` of such a node.
const UNLISTED: u32 = NONE - 1;

/// Collects words in any order, for building a large set in bulk.
pub struct Trie {
    nodes: Vec<Node>,
    members: Vec<bool>,
    unlisted: FxHashMap<(u32, Input), u32>,
    /// The last word and the nodes on its path: neighbours in a file mostly share a prefix.
    last_word: Word,
    last_path: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Node {
    input: Input,
    first_child: u32,
    next_sibling: u32,
}

impl Default for Trie {
    fn default() -> Self {
        Trie {
            nodes: vec![Node { input: NONE, first_child: NONE, next_sibling: NONE }],
            members: vec![false],
            unlisted: FxHashMap::default(),
            last_word: Vec::new(),
            last_path: vec![0],
        }
    }
}

impl Trie {
    pub fn insert(&mut self, word: &[Input]) -> Result<(), Limit> {
        NODES.admit(self.nodes.len() + word.len())?;
        let shared = word.iter().zip(&self.last_word).take_while(|(a, b)| a == b).count();
        self.last_word.truncate(shared);
        self.last_word.extend_from_slice(&word[shared..]);
        self.last_path.truncate(shared + 1);
        let mut node = self.last_path[shared];
        for &input in &word[shared..] {
            node = self.child(node, input);
            self.last_path.push(node);
        }
        self.members[node as usize] = true;
        Ok(())
    }

    #[inline]
    fn child(&mut self, parent: u32, input: Input) -> u32 {
        let first = self.nodes[parent as usize].first_child;
        let (mut child, mut listed) = (first, 0);
        while child < UNLISTED {
            if self.nodes[child as usize].input == input {
                return child;
            }
            child = self.nodes[child as usize].next_sibling;
            listed += 1;
        }
        let new = self.nodes.len() as u32;
        if first == UNLISTED {
            let known = *self.unlisted.entry((parent, input)).or_insert(new);
            if known != new {
                return known;
            }
        } else if listed < LISTED_CHILDREN {
            self.nodes[parent as usize].first_child = new;
        } else {
            self.nodes[parent as usize].first_child = UNLISTED;
            self.unlisted.insert((parent, input), new);
            child = first;
            while child != NONE {
                let Node { input, next_sibling, .. } = self.nodes[child as usize];
                self.unlisted.insert((parent, input), child);
                child = next_sibling;
            }
        }
        self.nodes.push(Node { input, first_child: NONE, next_sibling: first });
        self.members.push(false);
        new
    }

    pub fn finish(self) -> Result<Words, Limit> {
        let Trie { mut nodes, members, unlisted, .. } = self;
        let mut unlisted =
            Vec::from_iter(unlisted.into_iter().map(|((parent, _), child)| (parent, child)));
        unlisted.sort_unstable();
        let mut builder = Builder::default();
        let mut edges = Vec::new();
        // Children come after their parent. Once a node is built, its `first_child` holds the result.
        for parent in (0..nodes.len()).rev() {
            let edge_to = |child: Node| Edge { input: child.input, target: child.first_child };
            let mut child = nodes[parent].first_child;
            while child < UNLISTED {
                edges.push(edge_to(nodes[child as usize]));
                child = nodes[child as usize].next_sibling;
            }
            while let Some((_, child)) = unlisted.pop_if(|entry| entry.0 as usize == parent) {
                edges.push(edge_to(nodes[child as usize]));
            }
            edges.sort_unstable_by_key(|edge| edge.input);
            nodes[parent].first_child = builder.node(members[parent], edges.drain(..))?;
        }
        Ok(builder.finish(nodes[0].first_child))
    }
}
