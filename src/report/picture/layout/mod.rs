//! Layered graph drawing, after Sugiyama, Tagawa and Toda, "Methods for Visual Understanding of
//! Hierarchical System Structures" (1981): `layers` ranks the nodes and cuts long edges into pieces, `order`
//! reduces crossings, `place` assigns coordinates, and `routes` draws the edges.
//!
//! Layers of nodes alternate with layers of labels. A label is a box on its edge's path, and edges bend
//! only between layers, so no box overlaps another or is crossed by another's edge.

mod geometry;
mod layers;
mod order;
mod place;
mod routes;

use geometry::Flow;
pub use geometry::{Point, Rect, Size, Stroke};
use layers::Layers;
use place::Placement;

/// An arrow. One without a source marks a start.
pub struct Link {
    pub source: Option<usize>,
    pub target: usize,
    pub label: Size,
    /// Whether it keeps out of the trunk that long arrows to one target share.
    pub is_apart: bool,
}

pub struct Layout {
    pub size: Size,
    pub nodes: Vec<Rect>,
    /// One for each link.
    pub routes: Vec<Route>,
}

pub struct Route {
    pub start: Point,
    pub strokes: Vec<Stroke>,
    /// The room for its label.
    pub label: Rect,
    /// Where it comes nearest to that, so a smaller label belongs there.
    pub anchor: Point,
}

impl Layout {
    /// It flows down or to the right, whichever must shrink less to fit `frame`.
    pub fn new(nodes: &[Size], links: &[Link], frame: Size) -> Layout {
        let mut layers = Layers::new(nodes.len(), links);
        order::untangle(&mut layers);
        let [down, right] =
            [Flow::Down, Flow::Right].map(|flow| Placement::new(&layers, nodes, links, flow));
        let excess = |placement: &Placement| {
            let Size { width, height } = placement.size();
            (width / frame.width).max(height / frame.height)
        };
        routes::trace(&layers, links, if excess(&right) < excess(&down) { &right } else { &down })
    }
}
