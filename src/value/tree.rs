//! The top of a decision tree, as data for a picture.

use tspec_core::solve::Limit;

pub const TREE_NODES: Limit = Limit { counts: "nodes in the picture of a tree", most: 400 };

/// Nodes in breadth-first order, so that a cut leaves whole levels.
#[derive(Debug, PartialEq, Eq)]
pub struct Tree(pub Vec<TreeNode>);

#[derive(Debug, PartialEq, Eq)]
pub struct TreeNode {
    /// The node above, and the answer to its test that leads here.
    pub parent: Option<(usize, String)>,
    pub text: String,
    pub role: TreeRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeRole {
    Test,
    /// A test whose branches are left out.
    Cut,
    Conclusion,
}

impl Tree {
    /// `describe` gives a node's text, and each answer with the node that it leads to.
    pub fn grow<N: Copy>(root: N, describe: impl Fn(N) -> (String, Vec<(String, N)>)) -> Tree {
        let (mut nodes, mut pending) = (Vec::new(), vec![(None, root)]);
        while let Some((parent, node)) = pending.get(nodes.len()).cloned() {
            let (text, branches) = describe(node);
            let role = if branches.is_empty() {
                TreeRole::Conclusion
            } else if TREE_NODES.admit(pending.len() + branches.len()).is_err() {
                TreeRole::Cut
            } else {
                let below = |(answer, child)| (Some((nodes.len(), answer)), child);
                pending.extend(branches.into_iter().map(below));
                TreeRole::Test
            };
            nodes.push(TreeNode { parent, text, role });
        }
        Tree(nodes)
    }
}
