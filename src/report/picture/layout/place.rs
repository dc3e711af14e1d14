//! Coordinates for ordered layers, which make arrows as straight as the boxes allow.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Link;
use super::geometry::{Extent, Flow, Size};
use super::layers::{Layers, Role};

/// How far a loop stands out from its node.
pub const LOOP: f64 = 27.0;
const MARGIN: f64 = 12.0;
/// The straight piece next to a node, which has the arrowhead.
const STUB: f64 = 10.0;
/// Between the ends of arrows on one side of a node.
const PORT: f64 = 12.0;
/// Between a line and what stands beside it.
const CLEARANCE: f64 = 10.0;
const ROUNDS: i32 = 60;

pub struct Placement {
    pub flow: Flow,
    /// For each item, the size of its box.
    pub extents: Vec<Extent>,
    /// For each item, its centre across the flow.
    pub centres: Vec<f64>,
    /// For each layer, its stretch along the flow.
    pub bands: Vec<Range<f64>>,
    /// For a node and an item tied to it, how far from the node's centre the arrow ends.
    ports: FxHashMap<(usize, usize), f64>,
    breadth: f64,
}

/// What draws an item towards a neighbour.
struct Pull {
    towards: usize,
    offset: f64,
    weight: f64,
}

impl Placement {
    pub fn new(layers: &Layers, nodes: &[Size], links: &[Link], flow: Flow) -> Placement {
        let extent = |item: usize| match layers.items[item].role {
            Role::Node => {
                let ports = layers.items[item].ties.iter().map(Vec::len).max().unwrap_or(0);
                let own = flow.extent(nodes[item]);
                Extent { across: own.across.max((ports + 1) as f64 * PORT), ..own }
            }
            Role::Label(link) => flow.extent(links[link].label),
            Role::Waypoint => Extent::default(),
        };
        let extents = Vec::from_iter((0..layers.items.len()).map(extent));
        // The room that each item takes on either side of its centre, and along the flow.
        let mut reaches = Vec::from_iter(extents.iter().map(|extent| [extent.across / 2.0; 2]));
        let mut lengths = Vec::from_iter(extents.iter().map(|extent| extent.along));
        lengths[..nodes.len()].iter_mut().for_each(|length| *length += 2.0 * STUB);
        for link in links.iter().filter(|link| link.source == Some(link.target)) {
            let label = flow.extent(link.label);
            reaches[link.target][usize::from(flow.loop_side() > 0.0)] += LOOP + label.across;
            lengths[link.target] = lengths[link.target].max(label.along);
        }
        let mut placement = Placement {
            flow,
            ports: ports(layers, &extents),
            centres: vec![0.0; extents.len()],
            extents,
            bands: Vec::new(),
            breadth: 0.0,
        };
        placement.spread(layers, &reaches);
        placement.straighten(layers, &reaches);
        placement.straighten(layers, &reaches);
        placement.frame(&reaches);
        placement.stack(layers, &lengths);
        placement
    }

    pub fn size(&self) -> Size {
        let along = self.bands.last().map_or(0.0, |band| band.end) + MARGIN;
        self.flow.size(Extent { along, across: self.breadth })
    }

    /// Where, across the flow, the arrow between two items meets the first.
    pub fn port(&self, item: usize, other: usize) -> f64 {
        self.centres[item] + self.ports.get(&(item, other)).unwrap_or(&0.0)
    }

    /// Iteratively reweighted least squares. Plain squares come first, which centres each item among its neighbours. Then the weights move
    /// towards least distances, which makes most pieces quite straight.
    fn spread(&mut self, layers: &Layers, reaches: &[[f64; 2]]) {
        let pulls = Vec::from_iter((0..layers.items.len()).map(|item| self.pulls(layers, item)));
        let packed = Vec::from_iter(layers.rows.iter().map(|row| pack(layers, row, reaches)));
        for round in 0..ROUNDS {
            let slack = 4000.0 * 0.85f64.powi(round);
            let count = layers.rows.len();
            for layer in (0..count).map(|at| if round % 2 == 0 { at } else { count - 1 - at }) {
                let (row, packed) = (&layers.rows[layer], &packed[layer]);
                let wishes = row.iter().zip(packed).map(|(&item, packed)| {
                    // An item without edges stays where it is.
                    let (mut sum, mut total) = (1e-9 * self.centres[item], 1e-9);
                    for Pull { towards, offset, weight } in &pulls[item] {
                        let wish = self.centres[*towards] + offset;
                        let weight = weight / (wish - self.centres[item]).abs().max(slack);
                        (sum, total) = (sum + weight * wish, total + weight);
                    }
                    (sum / total - packed, total)
                });
                for ((&item, packed), shift) in row.iter().zip(packed).zip(ascending(wishes)) {
                    self.centres[item] = packed + shift;
                }
            }
        }
    }

    /// Moves everything to start at the margin, and on whole pixels.
    fn frame(&mut self, reaches: &[[f64; 2]]) {
        let sides = self.centres.iter().zip(reaches);
        let least = sides.clone().map(|(centre, reach)| centre - reach[0]).fold(f64::MAX, f64::min);
        let most = sides.map(|(centre, reach)| centre + reach[1]).fold(least, f64::max);
        self.centres.iter_mut().for_each(|centre| *centre = (*centre + MARGIN - least).round());
        self.breadth = most - least + 2.0 * MARGIN;
    }

    /// Puts each run of waypoints on as few straight lines as the room beside them allows.
    fn straighten(&mut self, layers: &Layers, reaches: &[[f64; 2]]) {
        let (positions, items) = (layers.positions(), &layers.items);
        let is_waypoint = |item: &usize| items[*item].role == Role::Waypoint;
        let next =
            |item: usize, side: usize| items[item].ties[side].iter().copied().find(is_waypoint);
        for top in (0..items.len()).filter(|item| is_waypoint(item) && next(*item, 0).is_none()) {
            let mut rest = std::iter::successors(Some(top), |&item| next(item, 1)).peekable();
            while rest.peek().is_some() {
                let (mut run, mut least, mut most) = (Vec::new(), f64::MIN, f64::MAX);
                while let Some(&item) = rest.peek() {
                    let (row, at) = (&layers.rows[items[item].layer], positions[item]);
                    let left = row[..at]
                        .last()
                        .map(|&left| self.centres[left] + reaches[left][1] + CLEARANCE);
                    let right = row
                        .get(at + 1)
                        .map(|&right| self.centres[right] - reaches[right][0] - CLEARANCE);
                    let room = (least.max(left.unwrap_or(least)), most.min(right.unwrap_or(most)));
                    if room.0 > room.1 && !run.is_empty() {
                        break;
                    }
                    (least, most) = room;
                    run.extend(rest.next());
                }
                // In line with the node that it ends at, if it can be.
                let ends = run.iter().flat_map(|&item| {
                    items[item].ties.iter().flatten().map(move |&tie| (tie, item))
                });
                let mut ports = ends
                    .filter(|&(tie, _)| items[tie].role == Role::Node)
                    .map(|(node, item)| self.port(node, item));
                let line = ports
                    .find(|port| (least..=most).contains(port))
                    .unwrap_or(self.centres[run[run.len() / 2]]);
                run.iter().for_each(|&item| self.centres[item] = line.max(least).min(most));
            }
        }
    }

    fn pulls(&self, layers: &Layers, item: usize) -> Vec<Pull> {
        let pull = |&other: &usize| {
            let weight = match [item, other].map(|end| (end, layers.items[end].role)) {
                [(_, Role::Waypoint), (_, Role::Waypoint)] => 6.0,
                // Labels fan out from their source, so each stands in line with what follows it.
                [(source, _), (_, Role::Label(link))] | [(_, Role::Label(link)), (source, _)]
                    if layers.chains[link][0] == source =>
                {
                    1.0
                }
                _ => 1.5,
            };
            Pull { towards: other, offset: self.port(other, item) - self.port(item, other), weight }
        };
        layers.items[item].ties.iter().flatten().map(pull).collect()
    }

    /// Layers stand further apart where arrows go far sideways between them.
    fn stack(&mut self, layers: &Layers, lengths: &[f64]) {
        let mut end = MARGIN;
        for row in &layers.rows {
            let ties = row.iter().flat_map(|&item| {
                layers.items[item].ties[0].iter().map(move |&other| (item, other))
            });
            let sideways = ties.map(|(a, b)| (self.port(a, b) - self.port(b, a)).abs());
            let gap = sideways.reduce(f64::max).map_or(0.0, |most| 8.0 + 2.2 * most.sqrt());
            let start = (end + gap).round();
            end = start + row.iter().map(|&item| lengths[item]).fold(0.0, f64::max).round();
            self.bands.push(start..end);
        }
    }
}

fn ports(layers: &Layers, extents: &[Extent]) -> FxHashMap<(usize, usize), f64> {
    let (positions, mut ports) = (layers.positions(), FxHashMap::default());
    for (node, item) in layers.items.iter().enumerate().filter(|(_, item)| item.role == Role::Node)
    {
        for mut ties in item.ties.clone() {
            ties.sort_by_key(|&tie| positions[tie]);
            let step = (extents[node].across / (ties.len() + 1) as f64).min(2.0 * PORT);
            let middle = (ties.len() as f64 - 1.0) / 2.0;
            let port = |(at, tie)| ((node, tie), ((at as f64 - middle) * step).round());
            ports.extend(ties.into_iter().enumerate().map(port));
        }
    }
    ports
}

/// The centres of a row's items when they stand as close as they may.
fn pack(layers: &Layers, row: &[usize], reaches: &[[f64; 2]]) -> Vec<f64> {
    let mut centres = vec![0.0];
    for &[left, right] in row.array_windows() {
        let is_line = [left, right].iter().any(|&item| layers.items[item].role == Role::Waypoint);
        let gap = if is_line { CLEARANCE + 4.0 } else { 16.0 };
        centres.push(centres[centres.len() - 1] + reaches[left][1] + gap + reaches[right][0]);
    }
    centres
}

/// Isotonic regression by pooling adjacent violators: the ascending sequence nearest to weighted values.
fn ascending(values: impl Iterator<Item = (f64, f64)>) -> Vec<f64> {
    let mut pools: Vec<(f64, f64, usize)> = Vec::new();
    for (mut mean, mut weight) in values {
        let mut count = 1;
        while let Some(pool) = pools.pop_if(|pool| pool.0 > mean) {
            mean = (mean * weight + pool.0 * pool.1) / (weight + pool.1);
            (weight, count) = (weight + pool.1, count + pool.2);
        }
        pools.push((mean, weight, count));
    }
    pools.into_iter().flat_map(|(mean, _, count)| std::iter::repeat_n(mean, count)).collect()
}
