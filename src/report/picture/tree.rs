//! A decision tree: tests in square boxes, answers on the arrows, conclusions in round boxes.

use super::diagram::{Diagram, Edge, Kind, Node};
use super::{Drawing, SCREEN, labels, svg};
use crate::value::{TREE_NODES, Tree, TreeRole};

pub fn draw(Tree(nodes): &Tree) -> Drawing {
    let mut diagram = Diagram::default();
    for (number, node) in nodes.iter().enumerate() {
        diagram.nodes.push(Node {
            key: number.to_string().into(),
            text: node.text.clone(),
            kind: match node.role {
                TreeRole::Test => Kind::Test,
                TreeRole::Cut => Kind::Cut,
                TreeRole::Conclusion => Kind::State,
            },
            is_initial: node.parent.is_none(),
        });
        diagram.edges.extend(node.parent.iter().map(|(parent, answer)| Edge {
            source: *parent,
            target: number,
            lines: vec![labels::plain(labels::short(answer))],
            title: labels::visible(answer),
        }));
    }
    let drawing = svg::draw(&[diagram], SCREEN).remove(0);
    if nodes.iter().any(|node| node.role == TreeRole::Cut) {
        drawing.headed(&format!("The tree goes on from the dashed boxes, past {TREE_NODES}."))
    } else {
        drawing
    }
}
