//! Functions, and relations on their outputs.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use tspec_core::Symbol;
use tspec_core::finite::{self, Couple, Formula};
use tspec_core::{Idx, Output};
use tspec_formats::matrix::KillMatrix;

use super::{Key, Space, Stop, Value};

#[derive(Debug, PartialEq, Eq)]
pub struct Function {
    pub name: Symbol,
    pub inputs: Space,
    pub outputs: Space,
    pub definition: Definition,
}

#[derive(Debug)]
pub enum Definition {
    /// Numbered as the two spaces are.
    Table(finite::Function, Option<Formula>),
    /// A row of a kill matrix, or else its original program.
    Program(Arc<KillMatrix>, Option<usize>),
    /// On `Nat`, with one output for each input. It has no table.
    Computed(super::Closure),
}

/// A matrix is compared by address, since each of its many mutants holds it.
impl PartialEq for Definition {
    fn eq(&self, other: &Definition) -> bool {
        match (self, other) {
            (Definition::Table(a, x), Definition::Table(b, y)) => (a, x) == (b, y),
            (Definition::Program(a, x), Definition::Program(b, y)) => Arc::ptr_eq(a, b) && x == y,
            (Definition::Computed(a), Definition::Computed(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Definition {}

#[derive(Debug, PartialEq, Eq)]
pub struct Relation {
    pub name: Symbol,
    pub outputs: Space,
    pub table: Arc<finite::Relation>,
}

impl Function {
    pub fn of_formula(
        name: Symbol,
        variables: Space,
        formula: Formula,
        table: finite::Function,
    ) -> Result<Value, Stop> {
        let outputs = Space::of(vec![false.into(), true.into()])?;
        Ok(Function {
            name,
            inputs: variables,
            outputs,
            definition: Definition::Table(table, Some(formula)),
        }
        .into())
    }

    /// The original program of a kill matrix, and then its mutants. Each answers `pass` or `fail`.
    pub fn of_matrix(matrix: &Arc<KillMatrix>) -> Result<Vec<Value>, Stop> {
        let inputs = Space::of(matrix.tests.iter().map(Value::symbol).collect())?;
        let outputs =
            Space::of(Function::VERDICTS.map(|verdict| Value::Symbol(verdict.into())).into())?;
        let mutants =
            matrix.mutants.iter().enumerate().map(|(row, name)| (name.clone(), Some(row)));
        let program = |(name, row)| {
            let definition = Definition::Program(matrix.clone(), row);
            Function { name, inputs: inputs.clone(), outputs: outputs.clone(), definition }.into()
        };
        Ok([("the original program".into(), None)]
            .into_iter()
            .chain(mutants)
            .map(program)
            .collect())
    }

    pub const VERDICTS: [&str; 2] = ["pass", "fail"];

    /// A function with the same alphabets.
    pub fn with_table(&self, name: impl Into<Symbol>, table: finite::Function) -> Value {
        let (inputs, outputs) = (self.inputs.clone(), self.outputs.clone());
        Function { name: name.into(), inputs, outputs, definition: Definition::Table(table, None) }
            .into()
    }

    /// Refuses a function on `Nat`, for what must go through all inputs.
    pub fn admit_table(&self) -> Result<(), Stop> {
        if self.inputs == Space::Naturals {
            let reason =
                format!("`{}` has infinitely many inputs, which cannot all be tried", self.name);
            return Err(super::Unknown { reason, ..Default::default() }.into());
        }
        Ok(())
    }

    pub fn matrix(&self) -> Option<&Arc<KillMatrix>> {
        if let Definition::Program(matrix, _) = &self.definition { Some(matrix) } else { None }
    }

    pub fn table(&self) -> Cow<'_, finite::Function> {
        match &self.definition {
            Definition::Table(table, _) => Cow::Borrowed(table),
            Definition::Program(..) | Definition::Computed(_) => {
                let answers = (0..self.inputs.len()).map(|test| self.numbered_answer(test)[0]);
                Cow::Owned(finite::Function::deterministic(answers.collect()))
            }
        }
    }

    fn numbered_answer(&self, input: usize) -> &[Output] {
        match self.definition {
            Definition::Table(ref table, _) => table.answer(input),
            Definition::Program(ref matrix, Some(faulty))
                if matrix.table.distinguishes(Couple { correct: 0, faulty }, input) =>
            {
                &[Output(1)]
            }
            Definition::Program(..) => &[Output(0)],
            Definition::Computed(_) => unreachable!("the inputs of `Nat` are never listed"),
        }
    }

    /// The outputs for the input with this number.
    pub fn answer(&self, input: usize) -> Vec<Value> {
        self.numbered_answer(input)
            .iter()
            .map(|&output| self.outputs.member(output.index()))
            .collect()
    }

    /// Equal for functions that are the same candidate, however their alphabets are ordered.
    pub(super) fn digest(&self) -> u64 {
        let Definition::Table(table, _) = &self.definition else {
            return FxBuildHasher.hash_one(&self.name);
        };
        let cell = |(input, answer): (usize, &[Output])| {
            let outputs = answer.iter().map(|&output| self.outputs.fingerprint(output.index()));
            super::space::mix(
                self.inputs.fingerprint(input) ^ outputs.fold(0, u64::wrapping_add).rotate_left(17),
            )
        };
        table.answers().enumerate().map(cell).fold(0, u64::wrapping_add)
    }

    /// Functions are the same if they answer alike, but each mutant of a matrix is one of its own.
    pub(super) fn is_same(&self, other: &Function) -> bool {
        if self.matrix().is_some() || other.matrix().is_some() {
            return self.definition == other.definition
                || (self.name == other.name
                    && self.inputs == other.inputs
                    && self.table() == other.table());
        } else if (&self.inputs, &self.outputs) == (&other.inputs, &other.outputs) {
            return self.table() == other.table();
        }
        let agree = |input: usize| {
            let Ok(Some(theirs)) = other.inputs.position(&self.inputs.member(input)) else {
                return false;
            };
            let [own, theirs] = [self.answer(input), other.answer(theirs)]
                .map(|answer| Vec::from_iter(answer.iter().map(Key::of)));
            own.len() == theirs.len() && own.iter().all(|output| theirs.contains(output))
        };
        self.inputs.len() == other.inputs.len() && (0..self.inputs.len()).all(agree)
    }
}

impl From<Function> for Value {
    fn from(function: Function) -> Value {
        Value::Function(Arc::new(function))
    }
}
