//! The formalism of machines with one wrong answer, after an input is repeated.

use super::faults::late_answer;
use super::{Setting, Stuck};
use crate::extended::{Extended, first_difference};
use crate::machine::{Machine, Mealy};
use crate::solve::Budget;
use crate::{Input, Symbol, Word};

impl Setting {
    /// The words of `late_faults` that the specification defines before it must repeat a state,
    /// and whether it defines infinitely many.
    pub(super) fn late_words(
        &self,
        table: &Mealy,
        names: [&Symbol; 2],
    ) -> Result<(Vec<Word>, bool), Stuck> {
        let counts =
            late_counts(table, numbered(&self.specification, names)?, 2 * table.state_count());
        let [repeated, last] = numbered(&self.specification, names)?;
        let is_endless = counts.last().is_some_and(|&count| count >= table.state_count());
        let word = |&count: &usize| [vec![repeated; count], vec![last]].concat();
        Ok((
            counts.iter().take(if is_endless { 1 } else { usize::MAX }).map(word).collect(),
            is_endless,
        ))
    }
}

pub(super) fn is_late_fault(
    machine: &Machine,
    original: &Machine,
    names: [&Symbol; 2],
    budget: &Budget,
) -> Result<bool, Stuck> {
    let (Ok(table), None) = (machine.table(), machine.unshared_input(original)) else {
        return Ok(false);
    };
    let (inputs, [repeated, last]) = (original.inputs(), numbered(original, names)?);
    let (own, right) = (Extended::plain(machine), Extended::plain(original));
    let Some(word) = first_difference([&right, &own], inputs, None, budget)? else {
        return Ok(false);
    };
    let Some(wrong) = own.run(&word, budget)?.get(word.len() - 1).cloned() else {
        return Ok(false);
    };
    let (member, _, trace) = late_answer(&right, [repeated, last], word.len() - 1, Some(&wrong))?;
    Ok(table.minimize().machine.is_total()
        && word == trace
        && first_difference([&member, &own], inputs, None, budget)?.is_none())
}

pub(super) fn numbered(machine: &Machine, names: [&Symbol; 2]) -> Result<[Input; 2], Stuck> {
    let find = |name: &Symbol| {
        machine.inputs().find(name).ok_or(crate::words::Misspelt::Foreign(name.clone()))
    };
    Ok([find(names[0])?, find(names[1])?])
}

/// Each n below `end` for which the table defines `repeated` n times and then `last`.
pub(super) fn late_counts(table: &Mealy, [repeated, last]: [Input; 2], end: usize) -> Vec<usize> {
    let states =
        std::iter::successors(Some(table.initial), |&state| table.after(state, &[repeated]));
    let defined = (0..end).zip(states).filter(|&(_, state)| table.step(state, last).is_defined());
    defined.map(|entry| entry.0).collect()
}
