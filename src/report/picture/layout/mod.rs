//! A layered layout. Nodes and labels take turns in layers, a label is a box on its arrow's way,
//! and arrows bend only between layers. So no box meets another, or another's arrow.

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
