//! The paths of arrows: straight through layers, and curved between them.

use super::geometry::{Rect, Stroke};
use super::layers::{Layers, Role};
use super::place::{LOOP, Placement};
use super::{Layout, Link, Route};

pub fn trace(layers: &Layers, links: &[Link], placement: &Placement) -> Layout {
    let router = Router { layers, placement };
    let nodes = layers.items.iter().take_while(|item| item.role == Role::Node).count();
    let route = |(chain, link): (&Vec<usize>, &Link)| match chain[..] {
        [node] => router.around(node, link),
        _ => router.through(chain),
    };
    Layout {
        size: placement.size(),
        nodes: (0..nodes).map(|node| router.rect(node)).collect(),
        routes: layers.chains.iter().zip(links).map(route).collect(),
    }
}

struct Router<'r> {
    layers: &'r Layers,
    placement: &'r Placement,
}

impl Router<'_> {
    fn middle(&self, item: usize) -> f64 {
        let band = &self.placement.bands[self.layers.items[item].layer];
        band.start.midpoint(band.end)
    }

    fn rect(&self, item: usize) -> Rect {
        let Placement { flow, centres, extents, .. } = self.placement;
        Rect {
            centre: flow.point(self.middle(item), centres[item]),
            size: flow.size(extents[item]),
        }
    }

    fn through(&self, chain: &[usize]) -> Route {
        let Placement { flow, bands, extents, .. } = self.placement;
        let passage = self.passage(chain);
        // Where an arrow from `item` towards `other` leaves the item's box, and its layer.
        let exits = |item: usize, other: usize| {
            let [own, next] = [item, other].map(|end| self.layers.items[end].layer);
            let (sign, edge) =
                if own < next { (1.0, bands[own].end) } else { (-1.0, bands[own].start) };
            let side = self.middle(item) + sign * extents[item].along / 2.0;
            (
                side,
                edge,
                passage.filter(|_| item == chain[1]).unwrap_or(self.placement.port(item, other)),
            )
        };
        let mut strokes = Vec::new();
        for &[from, to] in chain.array_windows() {
            let ((_, leaves, source), (_, enters, target)) = (exits(from, to), exits(to, from));
            if source != target {
                let halfway = leaves.midpoint(enters);
                let bend = [(halfway, source), (halfway, target), (enters, target)];
                strokes.push(Stroke::Line(flow.point(leaves, source)));
                strokes.push(Stroke::Curve(bend.map(|(along, across)| flow.point(along, across))));
            }
        }
        let end = |item, other| {
            let (side, _, across) = exits(item, other);
            flow.point(side, across)
        };
        strokes.push(Stroke::Line(end(chain[chain.len() - 1], chain[chain.len() - 2])));
        Route {
            start: end(chain[0], chain[1]),
            strokes,
            label: self.rect(chain[1]),
            anchor: flow.point(self.middle(chain[1]), exits(chain[1], chain[0]).2),
        }
    }

    /// Where an arrow passes its label. That may be off the centre, if it saves a bend.
    fn passage(&self, chain: &[usize]) -> Option<f64> {
        let [source, label, next, ..] = *chain else { return None };
        let (centre, breadth) =
            (self.placement.centres[label], self.placement.extents[label].across);
        let play = (breadth * 0.3 - 8.0).max(0.0).floor();
        let [before, after] = [source, next].map(|item| self.placement.port(item, label));
        let straight = [after, before].into_iter().find(|port| (port - centre).abs() <= play);
        Some(straight.unwrap_or(before.midpoint(after).round().clamp(centre - play, centre + play)))
    }

    fn around(&self, node: usize, link: &Link) -> Route {
        let Placement { flow, centres, extents, .. } = self.placement;
        let point = |along: f64, out: f64| {
            let across = centres[node] + flow.loop_side() * (extents[node].across / 2.0 + out);
            flow.point(self.middle(node) + along, across)
        };
        let centre = point(0.0, LOOP + flow.extent(link.label).across / 2.0);
        // A curve gets three quarters of the way to its control points.
        let reach = LOOP * 1.15;
        Route {
            start: point(-6.0, -1.0),
            strokes: vec![Stroke::Curve([
                point(-20.0, reach),
                point(18.0, reach),
                point(6.0, -1.0),
            ])],
            label: Rect { centre, size: link.label },
            anchor: point(0.0, LOOP),
        }
    }
}
