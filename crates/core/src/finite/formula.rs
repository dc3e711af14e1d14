//! Boolean formulas and the fault classes of Kuhn, "Fault classes and error detection capability
//! of specification-based testing" (1999).

use super::{ANSWERS, Function};
use crate::Output;
use crate::solve::{Budget, Halt, Limit};

pub const VARIABLES: Limit = Limit { counts: "variables in a formula", most: 20 };

/// Input number `n` makes variable `v` true when it has bit `v`. The output is 0 or 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    pub variables: usize,
    /// Each term comes after its operands, and the whole formula last.
    pub terms: Vec<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Constant(bool),
    Variable(u32),
    Not(u32),
    And(u32, u32),
    Or(u32, u32),
    Same(u32, u32),
    Differ(u32, u32),
    If(u32, u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultClass {
    /// One occurrence of a variable is replaced by another variable.
    Reference,
    /// One occurrence of a variable is negated.
    Negation,
    /// One operand of the outermost `or` is negated, or the whole formula if it has none.
    Clause,
}

impl Formula {
    pub fn function(&self, budget: &Budget) -> Result<Function, Halt> {
        // The values of the first six variables at 64 inputs in a row.
        const PATTERNS: [u64; 6] = [
            0xaaaa_aaaa_aaaa_aaaa,
            0xcccc_cccc_cccc_cccc,
            0xf0f0_f0f0_f0f0_f0f0,
            0xff00_ff00_ff00_ff00,
            0xffff_0000_ffff_0000,
            0xffff_ffff_0000_0000,
        ];
        VARIABLES.admit(self.variables)?;
        let inputs = 1usize << self.variables;
        let (mut outputs, mut values) = (Vec::with_capacity(inputs), Vec::<u64>::new());
        let everywhere = |truth: bool| u64::from(truth).wrapping_neg();
        for first in (0..inputs).step_by(64) {
            budget.spend(8 + self.terms.len() / 2)?;
            values.clear();
            for &term in &self.terms {
                let value = |operand: u32| values[operand as usize];
                values.push(match term {
                    Term::Constant(truth) => everywhere(truth),
                    Term::Variable(low @ ..6) => PATTERNS[low as usize],
                    Term::Variable(high) => everywhere(first >> high & 1 == 1),
                    Term::Not(a) => !value(a),
                    Term::And(a, b) => value(a) & value(b),
                    Term::Or(a, b) => value(a) | value(b),
                    Term::Same(a, b) => !(value(a) ^ value(b)),
                    Term::Differ(a, b) => value(a) ^ value(b),
                    Term::If(a, b, c) => value(a) & value(b) | !value(a) & value(c),
                });
            }
            let whole = values[values.len() - 1];
            outputs.extend((0..inputs.min(64)).map(|place| Output((whole >> place & 1) as u32)));
        }
        Ok(Function::deterministic(outputs))
    }

    /// The formulas with one fault of the class that are not equivalent to this one.
    pub fn faults(
        &self,
        class: FaultClass,
        budget: &Budget,
    ) -> Result<Vec<(Formula, Function)>, Halt> {
        let original = self.function(budget)?;
        let occurrences =
            (0..self.terms.len()).filter(|&at| matches!(self.terms[at], Term::Variable(_)));
        let edits: Vec<(usize, Option<u32>)> = match class {
            FaultClass::Reference => occurrences
                .flat_map(|at| (0..self.variables as u32).map(move |other| (at, Some(other))))
                .collect(),
            FaultClass::Negation => occurrences.map(|at| (at, None)).collect(),
            FaultClass::Clause => self.clauses().into_iter().map(|at| (at, None)).collect(),
        };
        ANSWERS.admit(edits.len().saturating_mul(original.input_count() + 4 * self.terms.len()))?;
        let mut faults = Vec::new();
        for (at, replacement) in edits {
            let mut mutant = self.clone();
            match replacement {
                Some(other) => mutant.terms[at] = Term::Variable(other),
                None => mutant.negate(at as u32),
            }
            let function = mutant.function(budget)?;
            if function != original {
                faults.push((mutant, function));
            }
        }
        Ok(faults)
    }

    fn clauses(&self) -> Vec<usize> {
        let (mut clauses, mut pending) = (Vec::new(), vec![self.terms.len() - 1]);
        while let Some(at) = pending.pop() {
            match self.terms[at] {
                Term::Or(a, b) => pending.extend([b as usize, a as usize]),
                _ => clauses.push(at),
            }
        }
        clauses
    }

    fn negate(&mut self, at: u32) {
        let moved = |operand: u32| operand + u32::from(operand >= at);
        for term in &mut self.terms[at as usize + 1..] {
            *term = match *term {
                Term::Not(a) => Term::Not(moved(a)),
                Term::And(a, b) => Term::And(moved(a), moved(b)),
                Term::Or(a, b) => Term::Or(moved(a), moved(b)),
                Term::Same(a, b) => Term::Same(moved(a), moved(b)),
                Term::Differ(a, b) => Term::Differ(moved(a), moved(b)),
                Term::If(a, b, c) => Term::If(moved(a), moved(b), moved(c)),
                leaf => leaf,
            };
        }
        self.terms.insert(at as usize + 1, Term::Not(at));
    }
}

#[cfg(test)]
mod tests {
    use super::Term::*;
    use super::*;

    #[test]
    fn each_fault_changes_one_occurrence() {
        let budget = Budget::default();
        let table = |truth: fn(bool, bool, bool) -> bool| {
            Function::deterministic(
                (0..128).map(|n| Output(truth(n & 1 > 0, n & 32 > 0, n & 64 > 0).into())).collect(),
            )
        };
        let terms = vec![Variable(0), Variable(5), And(0, 1), Variable(6), Not(3), Or(2, 4)];
        let formula = Formula { variables: 7, terms };
        let faults = |class| {
            Vec::from_iter(formula.faults(class, &budget).unwrap().into_iter().map(|fault| fault.1))
        };
        assert_eq!(formula.function(&budget), Ok(table(|x, y, z| x & y | !z)));
        let negations = [
            table(|x, y, z| !x & y | !z),
            table(|x, y, z| x & !y | !z),
            table(|x, y, z| x & y | z),
        ];
        assert_eq!(faults(FaultClass::Negation), negations);
        assert_eq!(
            faults(FaultClass::Clause),
            [table(|x, y, z| !(x & y) | !z), table(|x, y, z| x & y | z)]
        );
        let references = faults(FaultClass::Reference);
        assert!(references.len() == 18 && references.contains(&table(|x, _, z| x | !z)));
    }
}
