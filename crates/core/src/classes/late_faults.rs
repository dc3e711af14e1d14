//! The family of machines with one wrong answer, after an input is repeated.

use crate::machine::Mealy;
use crate::pair::{Pair, late_inputs};
use crate::{Error, Input, Symbol, Word};

impl Pair {
    /// The words of `late_faults` that the specification defines before it must repeat a state,
    /// and whether it defines infinitely many.
    pub(super) fn late_words(
        &self,
        table: &Mealy,
        names: [&Symbol; 2],
    ) -> Result<(Vec<Word>, bool), Error> {
        let counts =
            late_counts(table, late_inputs(&self.specification, names)?, 2 * table.state_count());
        let [repeated, last] = late_inputs(&self.specification, names)?;
        let is_endless = counts.last().is_some_and(|&count| count >= table.state_count());
        let word = |&count: &usize| [vec![repeated; count], vec![last]].concat();
        Ok((
            counts.iter().take(if is_endless { 1 } else { usize::MAX }).map(word).collect(),
            is_endless,
        ))
    }
}

/// Each n below `end` for which the table defines `repeated` n times and then `last`.
pub(super) fn late_counts(table: &Mealy, [repeated, last]: [Input; 2], end: usize) -> Vec<usize> {
    let states =
        std::iter::successors(Some(table.initial), |&state| table.after(state, &[repeated]));
    let defined = (0..end).zip(states).filter(|&(_, state)| table.step(state, last).is_defined());
    defined.map(|entry| entry.0).collect()
}
