//! A shortest separating word for every pair of states.

use rustc_hash::FxHashSet;

use super::blocks::Block;
use super::pairwise::{self, slot};
use super::separator::{Inseparable, Separator};
use super::shortest::splitting_tree;
use crate::machine::Mealy;
use crate::solve::{Budget, Halt, Limit};
use crate::words::{Builder, NodeId, Operation, Words};
use crate::{Error, State};

/// The words live in a [`Builder`]. Every suffix of a separator is itself one, which keeps the
/// graph of a suite small: what a word contributes further down is there already.
pub struct Separators {
    /// In a total machine, an order in which the states that are hardest to tell apart are neighbours.
    row: Vec<State>,
    position_of: Vec<u32>,
    index: Index,
}

enum Index {
    /// A pair has the separator of the outermost block that splits between their positions. That is
    /// a range-minimum query on the gaps between neighbours, which a sparse table answers.
    Gaps {
        /// `[level][i]` is the outermost block among the `2^level` gaps from position `i` on.
        levels: Vec<Vec<Block>>,
        of_block: Vec<Separator>,
    },
    Pairs(Vec<Separator>),
}

impl Separators {
    pub fn new(
        machine: &Mealy,
        builder: &mut Builder,
        budget: &Budget,
    ) -> Result<Self, Error<Inseparable>> {
        if !machine.is_total() {
            let index = Index::Pairs(pairwise::separators(machine, builder, budget)?);
            let row = Vec::from_iter(machine.states());
            return Ok(Separators { position_of: (0..row.len() as u32).collect(), row, index });
        }
        let blocks = splitting_tree(machine, builder, budget)?;
        let (mut gaps, mut of_block) = (vec![0; machine.state_count() - 1], Vec::new());
        for block in blocks.all() {
            let Some(separator) = blocks.splitter(block) else { continue };
            for part in blocks.children(block).skip(1) {
                gaps[blocks.position(blocks.states(part)[0]) as usize - 1] =
                    of_block.len() as Block;
            }
            of_block.push(separator);
        }
        let mut levels = vec![gaps];
        for level in 0..machine.state_count().ilog2() as usize {
            let halves = levels[level].iter().zip(levels[level].iter().skip(1 << level));
            levels.push(halves.map(|(&left, &right)| left.min(right)).collect());
        }
        Ok(Separators {
            row: blocks.states(0).to_vec(),
            position_of: machine.states().map(|state| blocks.position(state)).collect(),
            index: Index::Gaps { levels, of_block },
        })
    }

    /// The separator of two different states.
    #[inline(always)]
    pub fn between(&self, a: State, b: State) -> Separator {
        match &self.index {
            Index::Pairs(separators) => separators[slot(a, b)],
            Index::Gaps { levels, of_block } => {
                let (a, b) = (self.position(a), self.position(b));
                let level = a.abs_diff(b).ilog2() as usize;
                let gaps = &levels[level];
                of_block[gaps[a.min(b)].min(gaps[a.max(b) - (1 << level)]) as usize]
            }
        }
    }

    #[inline]
    pub fn position(&self, state: State) -> usize {
        self.position_of[state] as usize
    }

    /// The highest of the states whose separator from this one is longest.
    pub fn most_similar(&self, state: State, budget: &Budget) -> Result<Option<State>, Halt> {
        let (mut before, after) = self.row.split_at(self.position(state));
        let (mut after, length) = (&after[1..], |&other: &State| self.between(state, other).length);
        if let Index::Gaps { .. } = self.index {
            let longest = before.last().map(length).max(after.first().map(length));
            before = &before[before.partition_point(|other| Some(length(other)) < longest)..];
            after = &after[..after.partition_point(|other| Some(length(other)) == longest)];
            budget.spend(16 + (before.len() + after.len()) / 16)?;
            return Ok(before.iter().max().max(after.iter().max()).copied());
        }
        budget.spend(self.row.len())?;
        Ok(before.iter().chain(after).copied().max_by_key(length))
    }

    /// The maximal words among all separators.
    pub fn characterizing_set(&self, builder: &mut Builder) -> Result<NodeId, Limit> {
        let (Index::Gaps { of_block: all, .. } | Index::Pairs(all)) = &self.index;
        builder.overlay(distinct(all.iter().copied()))
    }

    /// For each state, the maximal words among its separators.
    pub fn all_identifiers(
        &self,
        builder: &mut Builder,
        budget: &Budget,
    ) -> Result<Vec<NodeId>, Halt> {
        let mut identifiers = self.identifiers(&self.row, Words::LEAF, builder, budget)?;
        identifiers.sort_unstable();
        Ok(identifiers.into_iter().map(|(_, identifier)| identifier).collect())
    }

    /// Each of `states` with `common` and its separators from the others among them.
    pub fn identifiers(
        &self,
        states: &[State],
        common: NodeId,
        builder: &mut Builder,
        budget: &Budget,
    ) -> Result<Vec<(State, NodeId)>, Halt> {
        let mut identifiers = Vec::new();
        if let Index::Pairs(_) = self.index {
            for &state in states {
                let others = states.iter().filter(|&&other| other != state);
                let mut words = distinct(others.map(|&other| self.between(state, other)));
                budget.spend(2 * states.len() + 20 * words.len())?;
                words.insert(common);
                identifiers.push((state, builder.overlay(words)?));
            }
            return Ok(identifiers);
        }
        let mut row = states.to_vec();
        row.sort_unstable_by_key(|&state| self.position(state));
        let mut blocks = vec![(&row[..], common)];
        while let Some((mut block, above)) = blocks.pop() {
            budget.spend(8)?;
            let [first, .., last] = *block else {
                identifiers.push((block[0], above));
                continue;
            };
            let separator = self.between(first, last);
            let above = builder.combine(Operation::Overlay, above, separator.word)?;
            while let [first, rest @ ..] = block {
                let alike = rest.partition_point(|&other| self.between(*first, other) != separator);
                blocks.extend(block.split_off(..=alike).map(|part| (part, above)));
            }
        }
        Ok(identifiers)
    }
}

fn distinct(separators: impl Iterator<Item = Separator>) -> FxHashSet<NodeId> {
    let mut words = FxHashSet::default();
    // Collecting would make room for the repeats too.
    separators.for_each(|separator| _ = words.insert(separator.word));
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::Step;
    use crate::{Idx, Input, random};

    /// The length of a shortest separator for each pair, by the definition.
    fn distances(machine: &Mealy) -> Vec<Vec<u32>> {
        let mut known = vec![vec![u32::MAX; machine.state_count()]; machine.state_count()];
        loop {
            let pair = |a, b| {
                let steps = machine.inputs().map(|i| (machine.step(a, i), machine.step(b, i)));
                let lengths =
                    steps.filter(|(a, b)| a.is_defined() && b.is_defined()).map(|(a, b)| {
                        let rest = known[a.target][b.target];
                        if a.output == b.output { rest.saturating_add(1) } else { 1 }
                    });
                lengths.min().unwrap_or(u32::MAX)
            };
            let row = |a| Vec::from_iter(machine.states().map(|b| pair(a, b)));
            let next = Vec::from_iter(machine.states().map(row));
            if std::mem::replace(&mut known, next) == known {
                return known;
            }
        }
    }

    #[test]
    fn separators_are_shortest_and_go_on_with_each_other() {
        let mut deepest = 0;
        for mut rng in random::seeds(300) {
            let (states, inputs, partial) = (rng.usize(1..40), rng.usize(1..4), rng.u8(..4) == 0);
            let mut machine = random::machine(&mut rng, states, inputs, 2, partial);
            // A ring with few answers takes many rounds, in which most states stay together.
            for (state, input, step) in machine.clone().transitions() {
                let target = if input == Input(0) {
                    State::new((state.index() + 1) % states)
                } else {
                    step.target
                };
                machine.set(
                    state,
                    input,
                    Step { output: crate::Output((rng.u8(..12) == 0).into()), target },
                );
            }
            let (expected, mut builder) = (distances(&machine), Builder::default());
            let distance = |a: State, b: State| expected[a][b];
            let separators = match Separators::new(&machine, &mut builder, &Budget::default()) {
                Ok(separators) => separators,
                Err(Error::Misfit(Inseparable(a, b))) if a != b && distance(a, b) == u32::MAX => {
                    continue;
                }
                Err(other) => panic!("{other:?}"),
            };
            let identifiers = separators.all_identifiers(&mut builder, &Budget::default()).unwrap();
            for a in machine.states() {
                let others = || machine.states().filter(|&b| b != a);
                let similar = separators.most_similar(a, &Budget::default());
                assert_eq!(similar, Ok(others().max_by_key(|&b| distance(a, b))));
                let own = builder.overlay(others().map(|b| separators.between(a, b).word));
                assert_eq!(own, Ok(identifiers[a]));
                for b in others() {
                    let Separator { length, word } = separators.between(a, b);
                    assert_eq!(length, distance(a, b));
                    deepest = deepest.max(length);
                    let edge = builder.graph().edges(word)[0];
                    let [a, b] = [a, b].map(|state| machine.step(state, edge.input));
                    let rest = match a.output == b.output {
                        true => separators.between(a.target, b.target).word,
                        false => Words::LEAF,
                    };
                    assert_eq!(edge.target, rest);
                }
            }
        }
        assert!(deepest > 20);
    }
}
