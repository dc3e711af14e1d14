//! The search for a shortest word that solves a problem whose positions are sets of states.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::solve::{Budget, Halt, Limit, Optimum};
use crate::{Idx, Indices, Input, NONE, Word};

const REMEMBERED: Limit =
    Limit { counts: "states in the sets that a search remembers", most: 60_000_000 };

/// What a position costs beyond its states, both in steps and in remembered numbers.
const OVERHEAD: usize = 12;

pub trait Problem: Clone {
    /// What a move costs for each entry of the positions before and after.
    const STEPS_PER_ENTRY: usize;

    fn inputs(&self) -> Indices<Input>;

    fn start(&self) -> Vec<u32>;

    /// Fills the empty `next` with the position after `input`, in a canonical form. Returns false
    /// if no solution goes that way.
    fn successor(&self, position: &[u32], input: Input, next: &mut Vec<u32>) -> bool;

    /// How much is left to do, by any measure that is zero for exactly the solved positions.
    fn gap(&self, position: &[u32]) -> u64;

    /// Whether a position offered earlier is solved by every word that solves this one.
    fn is_redundant(&mut self, _position: &[u32], _budget: &Budget) -> Result<bool, Halt> {
        Ok(false)
    }
}

/// Two searches share the work evenly. One goes breadth first, and so raises the lower bound. The
/// other closes the gap greedily, and finds some solution long before. Either may run out of
/// positions, which shows that there is none.
pub fn shortest(problem: impl Problem, budget: &Budget) -> Optimum<Word> {
    if problem.gap(&problem.start()) == 0 {
        return Optimum::Exact(Word::new());
    }
    let mut breadth_first = Ok(BestFirst::new(problem.clone(), Order::Depth));
    let mut greedy = Some(BestFirst::new(problem, Order::Gap));
    let (mut best, mut lower) = (None::<Word>, 1);
    let halt = loop {
        if let Ok(search) = &breadth_first {
            lower = search.next_depth().map_or(lower, |depth| depth + 1);
        }
        if let Some(word) = best.take_if(|word| word.len() as u64 <= lower) {
            return Optimum::Exact(word);
        }
        let (search, order) = match (&mut breadth_first, &mut greedy) {
            (Ok(breadth_first), Some(greedy)) if greedy.spent < breadth_first.spent => {
                (greedy, Order::Gap)
            }
            (Ok(breadth_first), _) => (breadth_first, Order::Depth),
            (Err(_), Some(greedy)) => (greedy, Order::Gap),
            (Err(limit), None) => break Halt::TooLarge(*limit),
        };
        match (search.expand(budget), order) {
            (Ok(Progress::Going), _) => {}
            (Ok(Progress::NoWayLeft), _) => return Optimum::Impossible,
            (Ok(Progress::Solved(word)), Order::Depth) => return Optimum::Exact(word),
            (Ok(Progress::Solved(word)), Order::Gap) => (best, greedy) = (Some(word), None),
            (Err(Halt::TooLarge(limit)), Order::Depth) => breadth_first = Err(limit),
            (Err(Halt::TooLarge(_)), Order::Gap) => greedy = None,
            (Err(halt), _) => break halt,
        }
    };
    Optimum::Open { lower, upper: best.as_ref().map(|word| word.len() as u64), best, halt }
}

#[derive(Clone, Copy)]
enum Order {
    Depth,
    Gap,
}

enum Progress {
    Going,
    Solved(Word),
    NoWayLeft,
}

struct BestFirst<P> {
    problem: P,
    order: Order,
    /// The positions of all nodes, end to end.
    positions: Vec<u32>,
    nodes: Vec<Node>,
    /// Each node's number, after the hash of its position.
    known: HashTable<(u32, u32)>,
    open: BinaryHeap<Reverse<(u64, u32)>>,
    /// The size of the position at which all earlier ones were last forgotten.
    forgot_at: usize,
    spent: u64,
}

struct Node {
    start: u32,
    end: u32,
    parent: u32,
    input: Input,
    depth: u32,
}

impl<P: Problem> BestFirst<P> {
    fn new(problem: P, order: Order) -> Self {
        let positions = problem.start();
        let end = positions.len() as u32;
        let nodes = vec![Node { start: 0, end, parent: NONE, input: Input::NONE, depth: 0 }];
        let open = BinaryHeap::from([Reverse((0, 0))]);
        BestFirst {
            problem,
            order,
            positions,
            nodes,
            known: HashTable::new(),
            open,
            forgot_at: usize::MAX,
            spent: 0,
        }
    }

    fn next_depth(&self) -> Option<u64> {
        self.open.peek().map(|&Reverse((_, node))| self.nodes[node as usize].depth.into())
    }

    fn position(&self, node: u32) -> &[u32] {
        let node = &self.nodes[node as usize];
        &self.positions[node.start as usize..node.end as usize]
    }

    fn expand(&mut self, budget: &Budget) -> Result<Progress, Halt> {
        let Some(Reverse((_, parent))) = self.open.pop() else { return Ok(Progress::NoWayLeft) };
        let (position, before) = (self.position(parent).to_vec(), budget.left());
        // Positions never grow. If this is the only open one and is smaller than before, most of
        // those seen so far cannot come again, and their memory is freed.
        if self.open.is_empty() && position.len() < self.forgot_at {
            (self.forgot_at, self.known) = (position.len(), HashTable::new());
            self.positions.clear();
        }
        let depth = self.nodes[parent as usize].depth + 1;
        let mut next = Vec::with_capacity(position.len());
        for input in self.problem.inputs() {
            next.clear();
            let alive = self.problem.successor(&position, input, &mut next);
            budget.spend(P::STEPS_PER_ENTRY * (2 + position.len() + next.len()))?;
            if !alive || next == position {
                continue;
            }
            let gap = self.problem.gap(&next);
            if gap == 0 {
                return Ok(Progress::Solved(self.word(parent, input)));
            }
            budget.spend(OVERHEAD)?;
            let hash = FxBuildHasher.hash_one(&next) as u32;
            let widen = |hash: u32| u64::from(hash) * 0x1_0000_0001;
            let same = |&(other, node): &(u32, u32)| other == hash && self.position(node) == next;
            if self.known.find(widen(hash), same).is_some()
                || self.problem.is_redundant(&next, budget)?
            {
                continue;
            }
            let (node, start) = (self.nodes.len() as u32, self.positions.len());
            REMEMBERED.admit(start + next.len() + OVERHEAD * self.nodes.len())?;
            self.positions.extend_from_slice(&next);
            let (start, end) = (start as u32, self.positions.len() as u32);
            self.nodes.push(Node { start, end, parent, input, depth });
            self.known.insert_unique(widen(hash), (hash, node), |&(hash, _)| widen(hash));
            let rank = match self.order {
                Order::Depth => depth.into(),
                Order::Gap => gap,
            };
            self.open.push(Reverse((rank, node)));
        }
        self.spent += before - budget.left();
        Ok(Progress::Going)
    }

    fn word(&self, node: u32, last: Input) -> Word {
        let path = std::iter::successors(self.nodes.get(node as usize), |node| {
            self.nodes.get(node.parent as usize)
        });
        let mut word: Word =
            path.map(|node| node.input).filter(|&input| input != Input::NONE).collect();
        word.reverse();
        word.push(last);
        word
    }
}
