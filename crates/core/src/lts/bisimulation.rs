//! Strong bisimilarity by partition refinement on signatures: a state's actions, each with the class
//! that it leads to. As in Hopcroft's algorithm, the largest part of a class keeps its number, and
//! only the predecessors of the other parts are looked at again.

use std::ops::Range;

use super::graph::{Action, Graph, Marks};
use crate::State;
use crate::solve::{Budget, Halt};

/// For each state, its class as a state of the quotient. The numbers have no gaps.
pub fn bisimilar_classes(graph: &Graph, budget: &Budget) -> Result<Vec<State>, Halt> {
    let predecessors = graph.reversed(|_| true);
    let mut partition = Partition {
        class: vec![0; graph.state_count()],
        members: vec![graph.states().collect()],
        sizes: vec![graph.state_count()],
        moved: Vec::new(),
    };
    let mut unstable: Vec<State> = graph.states().collect();
    let mut is_unstable = Marks::new(graph);
    let (mut moves, mut signature) = (Vec::<(Action, u32)>::new(), Vec::new());
    while !unstable.is_empty() {
        moves.clear();
        let mut signed: Vec<Signature> = Vec::with_capacity(unstable.len());
        for state in unstable.drain(..) {
            let class = partition.class[state];
            if partition.sizes[class as usize] == 1 {
                continue;
            }
            let steps = graph.from(state);
            budget.spend(24 + 4 * steps.len())?;
            signature.extend(steps.iter().map(|t| (t.action, partition.class[t.target])));
            signature.sort_unstable();
            signature.dedup();
            signed.push(Signature {
                class,
                state,
                moves: moves.len()..moves.len() + signature.len(),
            });
            moves.append(&mut signature);
        }
        let moves_of = |signed: &Signature| &moves[signed.moves.clone()];
        signed.sort_unstable_by(|a, b| (a.class, moves_of(a)).cmp(&(b.class, moves_of(b))));
        for class in signed.chunk_by(|a, b| a.class == b.class) {
            partition.split(class.chunk_by(|a, b| moves_of(a) == moves_of(b)));
        }
        is_unstable.clear();
        for state in partition.moved.drain(..) {
            budget.spend(1 + predecessors.from(state).len())?;
            let sources = predecessors.from(state).iter().map(|back| back.target);
            unstable.extend(sources.filter(|&source| is_unstable.insert(source)));
        }
    }
    Ok(partition.class.into_iter().map(State).collect())
}

/// A state with the classes that its actions lead to.
struct Signature {
    class: u32,
    state: State,
    moves: Range<usize>,
}

struct Partition {
    class: Vec<u32>,
    /// A list may still hold states that have left.
    members: Vec<Vec<State>>,
    sizes: Vec<usize>,
    moved: Vec<State>,
}

impl Partition {
    /// Splits a class into these parts and the rest. Each part has a successor that has just moved
    /// and the rest has none, so the rest is a part of its own.
    fn split<'s>(&mut self, parts: impl Iterator<Item = &'s [Signature]> + Clone) {
        let largest = parts.clone().max_by_key(|part| part.len()).expect("a class has a part");
        let old = largest[0].class;
        let states =
            |part: &[Signature]| part.iter().map(|signed| signed.state).collect::<Vec<_>>();
        for part in parts.filter(|part| part[0].state != largest[0].state) {
            self.detach(states(part), old);
        }
        match self.sizes[old as usize] - largest.len() {
            0 => {}
            rest if rest >= largest.len() => self.detach(states(largest), old),
            _ => {
                let mut staying = states(largest);
                staying.sort_unstable();
                let mut rest = std::mem::take(&mut self.members[old as usize]);
                rest.retain(|state| {
                    self.class[*state] == old && staying.binary_search(state).is_err()
                });
                self.members[old as usize] = staying;
                self.detach(rest, old);
            }
        }
    }

    fn detach(&mut self, states: Vec<State>, old: u32) {
        states.iter().for_each(|&state| self.class[state] = self.members.len() as u32);
        self.moved.extend(&states);
        self.sizes[old as usize] -= states.len();
        self.sizes.push(states.len());
        self.members.push(states);
    }
}
