//! The order within each layer, chosen for few crossings.

use super::layers::Layers;

const SWEEPS: usize = 16;
/// The number of restarts is this divided by the number of items, and at most `TRIES`.
const ITEMS: usize = 1_000;
const TRIES: usize = 8;

/// Small graphs get further tries from shuffled orders, since one needless crossing shows there.
pub fn untangle(layers: &mut Layers) {
    let mut random = fastrand::Rng::with_seed(0);
    let mut best = sweep(layers);
    for _ in 1..(ITEMS / layers.items.len().max(1)).min(TRIES) {
        if best.0 == 0 {
            break;
        }
        layers.rows.iter_mut().for_each(|row| random.shuffle(row));
        best = std::cmp::min_by_key(best, sweep(layers), |(crossings, _)| *crossings);
    }
    layers.rows = best.1;
}

/// The barycentre heuristic: sorts each layer by the positions of its items' neighbours, sweeping
/// down and up in turn. Gives the fewest
/// crossings seen, with their rows.
fn sweep(layers: &mut Layers) -> (usize, Vec<Vec<usize>>) {
    let mut positions = layers.positions();
    let mut best = (crossings(layers, &positions), layers.rows.clone());
    for round in 0..SWEEPS {
        if best.0 == 0 {
            break;
        }
        let (side, count) = (round % 2, layers.rows.len());
        for layer in (0..count).map(|step| if side == 0 { step } else { count - 1 - step }) {
            let centre = |item: usize| match &layers.items[item].ties[side][..] {
                [] => positions[item] as f64,
                ties => {
                    ties.iter().map(|&tie| positions[tie] as f64).sum::<f64>() / ties.len() as f64
                }
            };
            let row = &mut layers.rows[layer];
            row.sort_by(|&a, &b| centre(a).total_cmp(&centre(b)));
            row.iter().enumerate().for_each(|(position, &item)| positions[item] = position);
        }
        swap_neighbours(layers, &mut positions);
        let found = crossings(layers, &positions);
        if found < best.0 {
            best = (found, layers.rows.clone());
        }
    }
    best
}

fn swap_neighbours(Layers { items, rows, .. }: &mut Layers, positions: &mut [usize]) {
    const ROUNDS: usize = 4;
    for _ in 0..ROUNDS {
        for row in rows.iter_mut() {
            for at in 1..row.len() {
                let between = |left: usize, right: usize| -> usize {
                    let sides = items[left].ties.iter().zip(&items[right].ties);
                    sides.map(|(left, right)| inversions(left, right, positions)).sum()
                };
                let (left, right) = (row[at - 1], row[at]);
                if between(right, left) < between(left, right) {
                    row.swap(at - 1, at);
                    positions.swap(left, right);
                }
            }
        }
    }
}

fn crossings(layers: &Layers, positions: &[usize]) -> usize {
    let below = |row: &Vec<usize>| -> usize {
        let mut earlier = Vec::new();
        let crossed = row.iter().map(|&item| {
            let ties = &layers.items[item].ties[1];
            let crossed = inversions(&earlier, ties, positions);
            earlier.extend(ties);
            crossed
        });
        crossed.sum()
    };
    layers.rows.iter().map(below).sum()
}

/// The crossings between the edges of items on the left and those of one on their right.
fn inversions(left: &[usize], right: &[usize], positions: &[usize]) -> usize {
    let past = |&b: &usize| left.iter().filter(|&&a| positions[a] > positions[b]).count();
    right.iter().map(past).sum()
}
