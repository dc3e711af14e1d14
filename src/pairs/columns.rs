//! What the engine of a listing says, in terms of the pair's own tests and candidates.

use std::sync::Arc;

use tspec_core::finite::{Bits, Couple, Score, Table};
use tspec_core::solve::Budget;
use tspec_core::words::Words;

use super::open;
use super::suite::{inputs, numbers, word_set, word_value, words};
use crate::narrate::spell;
use crate::value::{Engine, Listing, Pair, Set, Space, Stop, Value};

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
        Ok(match &self.engine {
            Engine::Table(table) => table.score(&numbers(inputs(pair), tests)?, budget)?,
            Engine::Uniform(uniform) => uniform.score(&numbers(inputs(pair), tests)?),
            Engine::Machines(machines) => machines.score(&words(tests), budget).map_err(open)?,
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
        let table = match (&self.engine, among) {
            (Engine::Table(table), _) => table.clone(),
            (Engine::Uniform(uniform), _) => Arc::new(uniform.table().map_err(open)?),
            (Engine::Machines(machines), _) => {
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
        let (Engine::Uniform(uniform), [Value::Function(right)]) =
            (&self.engine, &self.correct[..])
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
        let numbers: Vec<usize> = match &self.engine {
            Engine::Table(table) => table.distinguishing(couple).ones().collect(),
            Engine::Uniform(uniform) => {
                uniform.faults(couple.faulty).filter(|fault| fault.1).map(|fault| fault.0).collect()
            }
            Engine::Machines(machines) => {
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

    /// A couple that no test at all distinguishes.
    pub fn inseparable(&self, pair: &Pair, budget: &Budget) -> Result<Option<Couple>, Stop> {
        let everything = |count: usize| Bits::from_iter(0..count);
        Ok(match &self.engine {
            Engine::Table(table) => {
                table.score(&table.all_tests(), budget)?.undistinguished().next()
            }
            Engine::Uniform(uniform) => {
                uniform.score(&everything(inputs(pair).len())).undistinguished().next()
            }
            Engine::Machines(machines) => {
                let untested = machines.score(&Words::default(), budget).map_err(open)?;
                machines.inseparable(&untested, budget).map_err(open)?
            }
        })
    }
}
