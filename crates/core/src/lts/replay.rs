//! Whether a system has an observation, straight from the definitions. It shares no reasoning with
//! the searches, whose witnesses it checks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Action, CONFIGURATIONS};
use super::{Block, Lts, Observation};
use crate::solve::{Budget, Halt};
use crate::{Input, State};

impl Lts {
    pub fn shows(&self, observation: &Observation, budget: &Budget) -> Result<bool, Halt> {
        budget.spend(self.states.len() + self.transitions().len())?;
        let (busy, initial) = (self.graph.busy(), self.initial());
        match observation {
            Observation::Response(block) => {
                let ends = self.ends(initial, block, |_, _| true, |_, _| true, budget)?;
                Ok(self.can_stop(&ends, &block.inputs, &busy))
            }
            Observation::Trace(trace) | Observation::Deadlocked(trace) => {
                let (mut block, mut sent_before) = (Block::default(), Vec::new());
                for &action in trace {
                    match action {
                        Action::Input(input) => block.inputs.push(input),
                        Action::Output(output) => {
                            block.outputs.push(output);
                            sent_before.push(block.inputs.len());
                        }
                        Action::Internal => {}
                    }
                }
                let in_time = |read, written: usize| read <= sent_before[written];
                let ends = self.ends(initial, &block, |_, _| true, in_time, budget)?;
                Ok(match observation {
                    Observation::Trace(_) => !ends.is_empty(),
                    _ => self.can_stop(&ends, &block.inputs, &busy),
                })
            }
            Observation::Blocks(blocks) => {
                let mut starts = initial.to_vec();
                for (position, block) in blocks.iter().enumerate() {
                    // A later block reads its first input in a quiet state, and none reads any other.
                    let may_read = |state: State, read| busy[state] || (position > 0 && read == 0);
                    let mut ends = self.ends(&starts, block, may_read, |_, _| true, budget)?;
                    ends.retain(|&(state, read)| !busy[state] && (position == 0 || read > 0));
                    if position + 1 == blocks.len() {
                        return Ok(self.can_stop(&ends, &block.inputs, &busy));
                    }
                    ends.retain(|&(_, read)| read == block.inputs.len());
                    starts = ends.into_iter().map(|end| end.0).collect();
                }
                Ok(false)
            }
        }
    }

    /// Where the runs end that give all the block's outputs, with how many inputs they have read.
    fn ends(
        &self,
        starts: &[State],
        block: &Block,
        may_read: impl Fn(State, usize) -> bool,
        may_write: impl Fn(usize, usize) -> bool,
        budget: &Budget,
    ) -> Result<Vec<(State, usize)>, Halt> {
        let mut pending: Vec<_> = starts.iter().map(|&state| (state, 0)).collect();
        let mut written = 0;
        loop {
            let (mut seen, mut ends) = (FxHashSet::default(), Vec::new());
            while let Some((state, read)) = pending.pop() {
                budget.spend(8)?;
                CONFIGURATIONS.admit(seen.len())?;
                if !seen.insert((state, read)) {
                    continue;
                }
                ends.push((state, read));
                pending
                    .extend(self.graph.targets(state, Action::Internal).map(|next| (next, read)));
                if let Some(&input) = block.inputs.get(read).filter(|_| may_read(state, read)) {
                    let targets = self.graph.targets(state, Action::Input(input));
                    pending.extend(targets.map(|next| (next, read + 1)));
                }
            }
            let Some(&output) = block.outputs.get(written) else { return Ok(ends) };
            for (state, read) in ends.into_iter().filter(|end| may_write(end.1, written)) {
                let targets = self.graph.targets(state, Action::Output(output));
                pending.extend(targets.map(|next| (next, read)));
            }
            written += 1;
        }
    }

    /// Whether some end is quiet, and has read all inputs or can never take the next.
    fn can_stop(&self, ends: &[(State, usize)], inputs: &[Input], busy: &[bool]) -> bool {
        let mut takers = FxHashMap::default();
        ends.iter().filter(|end| !busy[end.0]).any(|&(state, read)| {
            inputs.get(read).is_none_or(|&input| {
                let offers = |other| self.graph.offers(other, Action::Input(input));
                !takers.entry(input).or_insert_with(|| self.graph.silently_reaches(offers))[state]
            })
        })
    }
}
