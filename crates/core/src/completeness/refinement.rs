//! Apartness among many classes, by the suffixes that are tested after all of them.
//!
//! Such a suffix sorts the classes by their answers, and two that it sorts differently are apart.
//! Classes that meet on the way go on as one, so a long suffix costs little once most have met.
//! That is what the sieve cannot do, and it makes a lock's n² suffixes affordable.

use super::apartness::{Class, Observed};
use crate::Output;
use crate::solve::{Budget, Halt};

/// A branch that would take the waiting runners past this many is left out.
const MOST_WAITING: usize = 4_000_000;

/// A depth-first search over the suffixes, which can stop and go on.
pub struct Refinement {
    /// For each class, by its position. Those in different blocks are apart.
    blocks: Vec<u32>,
    block_sizes: Vec<usize>,
    /// For each suffix to go on from, where it leaves the classes, and how many of `joins` it needs.
    pending: Vec<(Vec<Runner>, usize)>,
    waiting: usize,
    /// The first groups are the single positions. Each later one is made of the two given here.
    joins: Vec<[u32; 2]>,
}

/// A group of classes that a suffix takes to one class.
#[derive(Clone, Copy)]
struct Runner {
    at: Class,
    last_answer: Output,
    group: u32,
    size: u32,
}

impl Refinement {
    pub fn new(classes: &[Class]) -> Refinement {
        let runner = |(group, &at)| Runner { at, last_answer: Output(0), group, size: 1 };
        let runners: Vec<Runner> = (0..).zip(classes).map(runner).collect();
        let count = classes.len();
        Refinement {
            blocks: vec![0; count],
            block_sizes: vec![count],
            pending: Vec::from_iter((count > 1).then_some((runners, 0))),
            waiting: count,
            joins: Vec::new(),
        }
    }

    /// Whether the class at this position is known to be apart from all others.
    pub fn is_alone(&self, position: usize) -> bool {
        self.block_sizes[self.blocks[position] as usize] == 1
    }

    /// Goes on for about `steps`.
    pub fn advance(&mut self, observed: Observed, steps: u64, budget: &Budget) -> Result<(), Halt> {
        let floor = budget.left().saturating_sub(steps);
        while budget.left() > floor
            && let Some((mut runners, joins)) = self.pending.pop()
        {
            self.joins.truncate(joins);
            self.waiting -= runners.len();
            // Only a class that has a block to itself may drop out: no split can concern it.
            runners.retain(|runner| runner.size > 1 || !self.is_alone(runner.group as usize));
            budget.spend(4 + runners.len() / 4)?;
            let Some(first) = runners.first() else { continue };
            for edge in observed.graph.edges(first.at.node) {
                let mut moved = Vec::with_capacity(runners.len());
                moved.extend(runners.iter().map_while(|runner| {
                    let (last_answer, at) = observed.arc(runner.at, edge.input)?;
                    Some(Runner { at, last_answer, ..*runner })
                }));
                budget.spend(4 + moved.len())?;
                if moved.len() == runners.len() {
                    self.split(&moved, budget)?;
                    self.wait(moved);
                }
            }
        }
        Ok(())
    }

    /// Splits off the classes that give each answer but that of the largest group.
    fn split(&mut self, runners: &[Runner], budget: &Budget) -> Result<(), Halt> {
        let largest = runners.iter().max_by_key(|runner| runner.size);
        let usual = largest.map(|runner| runner.last_answer);
        let mut others: Vec<&Runner> =
            runners.iter().filter(|runner| Some(runner.last_answer) != usual).collect();
        others.sort_unstable_by_key(|runner| runner.last_answer);
        for alike in others.chunk_by(|a, b| a.last_answer == b.last_answer) {
            budget.spend(alike.iter().map(|runner| 4 * runner.size as usize).sum())?;
            let mut groups: Vec<u32> = alike.iter().map(|runner| runner.group).collect();
            let mut positions = Vec::new();
            while let Some(group) = groups.pop() {
                match (group as usize).checked_sub(self.blocks.len()) {
                    Some(join) => groups.extend(self.joins[join]),
                    None => positions.push((self.blocks[group as usize], group)),
                }
            }
            positions.sort_unstable();
            for part in positions.chunk_by(|a, b| a.0 == b.0) {
                let size = &mut self.block_sizes[part[0].0 as usize];
                if part.len() < *size {
                    *size -= part.len();
                    let block = self.block_sizes.len() as u32;
                    self.block_sizes.push(part.len());
                    part.iter().for_each(|&(_, position)| self.blocks[position as usize] = block);
                }
            }
        }
        Ok(())
    }

    /// Joins the runners that have met, and keeps them if a longer suffix can still part some.
    fn wait(&mut self, mut runners: Vec<Runner>) {
        if runners.iter().all(|runner| runner.at.state == runners[0].at.state)
            || self.waiting + runners.len() > MOST_WAITING
        {
            return;
        }
        runners.sort_unstable_by_key(|runner| runner.at);
        runners.dedup_by(|later, kept| {
            let have_met = later.at == kept.at;
            if have_met {
                self.joins.push([kept.group, later.group]);
                kept.group = (self.blocks.len() + self.joins.len() - 1) as u32;
                kept.size += later.size;
            }
            have_met
        });
        runners.shrink_to(2 * runners.len());
        self.waiting += runners.len();
        self.pending.push((runners, self.joins.len()));
    }
}
