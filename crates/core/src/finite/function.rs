//! Functions from finitely many inputs to sets of outputs.

use super::{BitMatrix, Branches, Relation, Table};
use crate::Output;
use crate::solve::{Budget, Halt, Limit};

pub const ANSWERS: Limit =
    Limit { counts: "answers in the tables of a set of functions", most: 1 << 27 };

/// Two functions over the same alphabets are equal exactly when they answer alike.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Function {
    /// The outputs for each input in turn, ascending.
    outputs: Vec<Output>,
    /// Where each input's outputs end. It is empty if there is one for each.
    ends: Vec<u32>,
}

impl Function {
    pub fn deterministic(outputs: Vec<Output>) -> Function {
        Function { outputs, ends: Vec::new() }
    }

    /// No answer may be empty.
    pub fn new(answers: impl IntoIterator<Item = Vec<Output>>) -> Function {
        let (mut outputs, mut ends) = (Vec::new(), Vec::new());
        for mut answer in answers {
            answer.sort_unstable();
            answer.dedup();
            outputs.append(&mut answer);
            ends.push(outputs.len() as u32);
        }
        if ends.len() == outputs.len() {
            Function::deterministic(outputs)
        } else {
            Function { outputs, ends }
        }
    }

    pub fn is_deterministic(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn input_count(&self) -> usize {
        if self.is_deterministic() { self.outputs.len() } else { self.ends.len() }
    }

    #[inline]
    pub fn answer(&self, input: usize) -> &[Output] {
        if self.is_deterministic() {
            return &self.outputs[input..=input];
        }
        let start = input.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.outputs[start as usize..self.ends[input] as usize]
    }

    pub fn answers(&self) -> impl Iterator<Item = &[Output]> {
        (0..self.input_count()).map(|input| self.answer(input))
    }
}

impl Table {
    /// The table of functions over the same alphabets. Their inputs are its tests.
    pub fn of_functions(
        inputs: usize,
        correct: &[&Function],
        faulty: &[&Function],
        relation: &Relation,
        budget: &Budget,
    ) -> Result<Table, Halt> {
        let mut rows = BitMatrix::new(correct.len().saturating_mul(faulty.len()), inputs)?;
        let couples = faulty.iter().flat_map(|bad| correct.iter().map(move |good| (good, bad)));
        for (row, (good, bad)) in couples.enumerate() {
            if good.is_deterministic() && bad.is_deterministic() {
                budget.spend(1 + inputs / 8)?;
                rows.fill(row, |input| relation.tells(good.outputs[input], bad.outputs[input]));
            } else {
                budget.spend(
                    good.answers().zip(bad.answers()).map(|(a, b)| 1 + a.len() * b.len() / 4).sum(),
                )?;
                rows.fill(row, |input| relation.tells_all(good.answer(input), bad.answer(input)));
            }
        }
        Ok(Table { correct: correct.len(), faulty: faulty.len(), rows })
    }
}

impl Branches {
    /// Outputs share a branch when a chain of confusions among the candidates' outputs links them.
    pub fn of_functions(
        inputs: usize,
        candidates: &[&Function],
        relation: &Relation,
        budget: &Budget,
    ) -> Result<Branches, Halt> {
        let mut branches = Branches::new(candidates.len());
        for input in 0..inputs {
            let mut seen: Vec<Output> =
                candidates.iter().flat_map(|f| f.answer(input)).copied().collect();
            budget.spend(4 * seen.len())?;
            seen.sort_unstable();
            seen.dedup();
            budget.spend(seen.len() * seen.len() / 4)?;
            let groups =
                super::adaptive::linked(seen.len(), |a, b| !relation.tells(seen[a], seen[b]));
            let group_of = |output| groups[seen.partition_point(|other| other < output)];
            branches.add_test(candidates.iter().map(|f| f.answer(input).iter().map(group_of)))?;
        }
        Ok(branches)
    }
}
