//! What the scorer of a listing says, in terms of the pair's own tests and candidates.

use std::sync::Arc;

use tspec_core::finite::{Bits, Couple, Score, Table};
use tspec_core::solve::Budget;
use tspec_core::words::{Operation, Words};

use super::open;
use super::suite::{costs, inputs, numbers, word_set, word_value, words};
use crate::narrate::spell;
use crate::value::{Listing, Pair, Scorer, Set, Space, Stop, Value};

/// A table with the tests that its columns stand for.
pub struct Columns {
    pub tests: Space,
    pub table: Arc<Table>,
}

impl Columns {
    pub fn of_words(pair: &Pair, words: &Words, table: Table) -> Result<Columns, Stop> {
        Ok(Columns { tests: Space::new(&word_set(pair, words.clone()))?, table: Arc::new(table) })
    }

    /// The numbers of tests that are all among the columns.
    pub fn numbers(&self, tests: &Set) -> Result<Bits, Stop> {
        numbers(&self.tests, tests)
    }

    pub fn set(&self, tests: &Bits) -> Result<Set, Stop> {
        self.tests.subset(tests.ones())
    }
}

impl Listing {
    /// `tests` must be those of a suite for the pair.
    pub fn score(&self, pair: &Pair, tests: &Set, budget: &Budget) -> Result<Score, Stop> {
        budget.stage("running the listed candidates");
        Ok(match &self.scorer {
            Scorer::Table(table) => table.score(&numbers(inputs(pair), tests)?, budget)?,
            Scorer::Uniform(uniform) => uniform.score(&numbers(inputs(pair), tests)?),
            Scorer::Machines(machines) => machines.score(&words(tests), budget).map_err(open)?,
        })
    }

    /// A table that has at least the tests `among`. Without those, it has a test for each effect
    /// that any test has.
    pub fn columns(
        &self,
        pair: &Pair,
        among: Option<&Set>,
        budget: &Budget,
    ) -> Result<Columns, Stop> {
        let table = match (&self.scorer, among) {
            (Scorer::Table(table), _) => table.clone(),
            (Scorer::Uniform(uniform), _) => Arc::new(uniform.table().map_err(open)?),
            (Scorer::Machines(machines), _) => {
                let words = match among {
                    Some(among) => words(among),
                    None => Arc::new(machines.whole_pool(&[], budget).map_err(open)?),
                };
                return Columns::of_words(
                    pair,
                    &words,
                    machines.table(&words, budget).map_err(open)?,
                );
            }
        };
        Ok(Columns { tests: inputs(pair).clone(), table })
    }

    pub fn faulty(&self, number: usize) -> Value {
        let (Scorer::Uniform(uniform), [Value::Function(right)]) =
            (&self.scorer, &self.correct[..])
        else {
            return self.faulty[number].clone();
        };
        let wrong = right.inputs.subset(uniform.faults(number).map(|fault| fault.0));
        let wrong =
            wrong.map_or_else(|_| "one part".into(), |wrong| spell::within(&Value::Set(wrong), 4));
        right.with_table(
            format!("{} with wrong answers to {wrong}", right.name),
            uniform.stand_in(number),
        )
    }

    pub fn couple(&self, couple: Couple) -> [Value; 2] {
        [self.correct[couple.correct].clone(), self.faulty(couple.faulty)]
    }

    /// Some tests that distinguish a couple: all for functions, and a shortest for machines.
    pub fn separators(
        &self,
        pair: &Pair,
        couple: Couple,
        budget: &Budget,
    ) -> Result<Vec<Value>, Stop> {
        let numbers: Vec<usize> = match &self.scorer {
            Scorer::Table(table) => table.distinguishing(couple).ones().collect(),
            Scorer::Uniform(uniform) => {
                uniform.faults(couple.faulty).filter(|fault| fault.1).map(|fault| fault.0).collect()
            }
            Scorer::Machines(machines) => {
                return Ok(machines
                    .separator(couple, budget)
                    .map_err(open)?
                    .iter()
                    .map(|word| word_value(pair, word))
                    .collect());
            }
        };
        Ok(numbers.into_iter().map(|number| inputs(pair).member(number)).collect())
    }

    /// The tests with more added until they are complete, or else a couple that no test distinguishes.
    pub fn completion(
        &self,
        pair: &Pair,
        tests: &Set,
        budget: &Budget,
    ) -> Result<Result<Set, Couple>, Stop> {
        let tests = if let Scorer::Machines(machines) = &self.scorer {
            let added =
                machines.completion(&self.score(pair, tests, budget)?, budget).map_err(open)?;
            word_set(pair, words(tests).combine(Operation::Union, &Words::from_words(added)?)?)
        } else {
            let columns = self.columns(pair, None, budget)?;
            columns.set(&columns.table.extended(
                &columns.numbers(tests)?,
                &costs(pair).multiples,
                budget,
            )?)?
        };
        let missed = self.score(pair, &tests, budget)?.undistinguished().next();
        Ok(missed.map_or(Ok(tests), Err))
    }

    /// A couple that no test at all distinguishes.
    pub fn inseparable(&self, pair: &Pair, budget: &Budget) -> Result<Option<Couple>, Stop> {
        let everything = |count: usize| Bits::from_iter(0..count);
        Ok(match &self.scorer {
            Scorer::Table(table) => {
                table.score(&table.all_tests(), budget)?.undistinguished().next()
            }
            Scorer::Uniform(uniform) => {
                uniform.score(&everything(inputs(pair).len())).undistinguished().next()
            }
            Scorer::Machines(machines) => {
                let untested = machines.score(&Words::default(), budget).map_err(open)?;
                machines.inseparable(&untested, budget).map_err(open)?
            }
        })
    }
}
