//! The expressions in a machine's block, compiled for the core to run.
//!
//! A part that reads no variable or clock is *closed*: it is evaluated here, with the whole language
//! at hand. The rest becomes an [`Expression`]. Where the core lacks an operator, such as a helper or
//! `all`, that part is evaluated for all values of its variables, and becomes a decision tree.

use std::sync::Arc;

use num_rational::Rational64;
use num_traits::ToPrimitive;
use tspec_core::Symbol;
use tspec_core::extended::{Expression, Operator, Scalar};
use tspec_core::solve::{Limit, with_stack};

use super::interpreter::Interpreter;
use crate::check::{Clause, Place, Term, TermId};
use crate::narrate::spell;
use crate::source::{Code, Diagnostic};
use crate::syntax::tree::NodeId;
use crate::value::{EvalError, Number, Outcome, Set, Stop, Value};

const DEPTH: Limit =
    Limit { counts: "operators inside one another in a guard or assignment", most: 200 };

const TABLE: Limit = Limit {
    counts: "values of the variables that one helper, quantifier or other call reads",
    most: 100_000,
};

/// What a local stands for, and its position among its kind.
#[derive(Clone)]
pub enum Slot {
    /// With its range.
    Variable(usize, Arc<[Scalar]>),
    Clock(usize),
    Counter(usize),
}

pub struct Compiler<'c, 'b> {
    pub interpreter: &'c mut Interpreter<'b>,
    terms: &'c [(NodeId, TermId)],
    /// The number of a template's parameters, which are the locals before the slots.
    first_slot: usize,
    slots: Vec<(Symbol, Slot)>,
    is_in_output: bool,
}

/// A value as a machine holds it.
fn scalar(value: &Value) -> Result<Scalar, Stop> {
    let scalar = match value {
        Value::Bool(truth) => Some(Scalar::Bool(*truth)),
        Value::Symbol(name) => Some(Scalar::Name(name.clone())),
        Value::Num(number) if let Some(whole) = number.to_i64() => {
            Some(Scalar::Number(whole.into()))
        }
        Value::Num(number) => {
            let ratio = number.to_ratio();
            let parts = ratio.numer().to_i64().zip(ratio.denom().to_i64());
            parts.map(|(numerator, denominator)| {
                Scalar::Number(Rational64::new(numerator, denominator))
            })
        }
        Value::Set(set) if set.is_empty() || matches!(set, Set::Listed(_)) => Some(Scalar::set(
            set.listed_with_repeats().iter().map(scalar).collect::<Result<_, _>>()?,
        )),
        _ => None,
    };
    scalar.ok_or_else(|| {
        let message = format!("a machine computes with symbols, Bools, numbers of 64 bits and sets of those, not with {}", spell::brief(value));
        EvalError::new(Code::OutOfRange, message).into()
    })
}

fn value_of(scalar: &Scalar) -> Outcome {
    Ok(match scalar {
        Scalar::Bool(truth) => (*truth).into(),
        Scalar::Name(name) => Value::Symbol(name.clone()),
        Scalar::Number(number) => {
            Number::from(*number.numer()).divide(&(*number.denom()).into())?.into()
        }
        Scalar::Set(members) => {
            Value::Set(Set::new(members.iter().map(value_of).collect::<Result<_, _>>()?)?)
        }
    })
}

impl Interpreter<'_> {
    /// `PUT(a, 1)`, spelt as a machine spells it.
    pub(super) fn compound_symbol(&mut self, name: &str, arguments: &[TermId]) -> Outcome {
        let values: Vec<Scalar> =
            self.gathered(arguments)?.iter().map(scalar).collect::<Result<_, _>>()?;
        Ok(Value::Symbol(Scalar::compound(Some(name), &values).into()))
    }
}

impl<'c, 'b> Compiler<'c, 'b> {
    pub fn new(interpreter: &'c mut Interpreter<'b>, terms: &'c [(NodeId, TermId)]) -> Self {
        let first_slot = interpreter.locals.len();
        Compiler { interpreter, terms, first_slot, slots: Vec::new(), is_in_output: false }
    }

    pub fn declare(&mut self, name: Symbol, slot: Slot) {
        self.slots.push((name, slot));
    }

    pub fn has_slots(&self) -> bool {
        !self.slots.is_empty()
    }

    pub fn slot(&self, name: &str) -> Slot {
        self.slots.iter().find(|entry| *entry.0 == *name).expect("the name is checked").1.clone()
    }

    /// Brings the slots into scope. Nothing reads their values, but they keep later locals in place.
    pub fn enter(&mut self) {
        self.interpreter.locals.resize(self.first_slot + self.slots.len(), false.into());
    }

    /// Gives values to the parameters of an input.
    pub fn bind(&mut self, arguments: &[Value]) {
        self.interpreter.locals.truncate(self.first_slot + self.slots.len());
        self.interpreter.locals.extend_from_slice(arguments);
    }

    pub fn error<T>(&mut self, code: Code, node: NodeId, message: String) -> Result<T, Stop> {
        let place = Place::Node(self.interpreter.frame.key, node);
        self.interpreter.diagnostics.push(Diagnostic::new(code, message, place));
        Err(Stop::Failed)
    }

    fn term(&self, node: NodeId) -> TermId {
        self.terms[self.terms.partition_point(|entry| entry.0.0 < node.0)].1
    }

    /// The value of an expression that has no slots in scope.
    pub fn value(&mut self, node: NodeId) -> Outcome {
        self.interpreter.value(self.term(node))
    }

    pub fn scalar(&mut self, value: &Value, node: NodeId) -> Result<Scalar, Stop> {
        self.interpreter.budget.spend(4 * value.volume())?;
        scalar(value).or_else(|stop| match stop {
            Stop::Error(error) => self.error(error.code, node, error.message),
            other => Err(other),
        })
    }

    /// The values of a variable, sorted.
    pub fn range(&mut self, node: NodeId) -> Result<Arc<[Scalar]>, Stop> {
        match self.constant(self.term(node))? {
            Scalar::Set(members) => Ok(members),
            other => unreachable!("the type checker let {other} pass for a set"),
        }
    }

    /// The values of a parameter, in the order of their set.
    pub fn members(&mut self, node: NodeId) -> Result<Vec<Value>, Stop> {
        if !self.slots_in(self.term(node)).is_empty() {
            let message =
                "the values of a parameter cannot depend on a variable, though a guard can";
            return self.error(Code::Misplaced, node, message.into());
        }
        let set = self.interpreter.set(self.term(node))?;
        self.interpreter.budget.spend(40 * set.bulk())?;
        Ok(set.members()?.collect())
    }

    pub fn compile(&mut self, node: NodeId) -> Result<Expression, Stop> {
        self.is_in_output = false;
        self.expression(self.term(node), 0)
    }

    pub fn compile_output(&mut self, node: NodeId) -> Result<Expression, Stop> {
        self.is_in_output = true;
        self.expression(self.term(node), 0)
    }

    fn constant(&mut self, id: TermId) -> Result<Scalar, Stop> {
        let value = self.interpreter.value(id)?;
        self.scalar(&value, self.interpreter.frame.body().node(id))
    }

    fn slot_at(&self, local: usize) -> Option<&(Symbol, Slot)> {
        self.slots.get(local.checked_sub(self.first_slot)?)
    }

    /// The variables, clocks and magnitudes that a term reads, as locals.
    fn slots_in(&self, id: TermId) -> Vec<usize> {
        let (body, mut pending, mut found) = (self.interpreter.frame.body(), vec![id], Vec::new());
        while let Some(id) = pending.pop() {
            match body.term(id) {
                Term::Local(position) if self.slot_at(*position).is_some() => found.push(*position),
                Term::Sequence(parts)
                | Term::Set(parts)
                | Term::Helper { arguments: parts, .. }
                | Term::Compound { arguments: parts, .. } => pending.extend(parts),
                Term::Builtin { arguments, .. } => pending.extend(arguments.iter().flatten()),
                Term::Pair { candidates, correct } => pending.extend([candidates, correct]),
                Term::Settled { pair, .. } => pending.push(*pair),
                Term::Comprehension { element, clauses, .. } => {
                    pending
                        .extend(clauses.iter().map(|(Clause::For(part) | Clause::If(part))| part));
                    pending.push(*element);
                }
                _ => {}
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn expression(&mut self, id: TermId, depth: usize) -> Result<Expression, Stop> {
        let body = self.interpreter.frame.body();
        let node = body.node(id);
        DEPTH.admit(depth)?;
        self.interpreter.budget.spend(10)?;
        let slots = self.slots_in(id);
        if slots.is_empty() {
            return self.constant(id).map(Expression::Constant);
        }
        let (operator, operands) = match body.term(id) {
            Term::Local(position) => return self.read(*position, node),
            Term::Set(members) => (Some(Operator::SetOf), members.to_vec()),
            Term::Builtin { builtin, arguments, .. } => {
                let known = Operator::SPELLINGS.iter().find(|entry| entry.0 == builtin.name);
                (known.map(|entry| entry.1), arguments.iter().flatten().copied().collect())
            }
            _ => (None, Vec::new()),
        };
        // The core has no sequences to apply its operators to.
        let is_sequence = |&operand: &TermId| {
            matches!(
                body.term(operand),
                Term::Sequence(_) | Term::Comprehension { is_sequence: true, .. }
            )
        };
        match operator.filter(|_| !operands.iter().any(is_sequence)) {
            Some(operator) => with_stack(|| self.apply(operator, &operands, depth + 1)),
            None => self.tabulate(id, &slots),
        }
    }

    fn tabulate(&mut self, id: TermId, slots: &[usize]) -> Result<Expression, Stop> {
        let (node, mut variables) = (self.interpreter.frame.body().node(id), Vec::new());
        for &local in slots {
            self.read(local, node)?;
            let Some((_, Slot::Variable(which, range))) = self.slot_at(local) else {
                let message =
                    "a clock goes only with arithmetic, `abs`, comparisons, logic, `if` and `in`";
                return self.error(Code::Misplaced, node, message.into());
            };
            variables.push((local, *which, range.clone()));
        }
        if let Err(limit) =
            TABLE.admit(variables.iter().fold(1, |count, each| each.2.len().saturating_mul(count)))
        {
            return self.error(Code::Limit, node, format!("this passes {limit}"));
        }
        self.decision_tree(id, &variables)
    }

    /// Halves the range of the first variable until one value is left, and then goes on to the next.
    fn decision_tree(
        &mut self,
        id: TermId,
        variables: &[(usize, usize, Arc<[Scalar]>)],
    ) -> Result<Expression, Stop> {
        let Some(((local, which, range), rest)) = variables.split_first() else {
            // An error matters only if the machine gets there.
            let known = self.interpreter.diagnostics.len();
            let value = self.interpreter.value(id);
            self.interpreter.diagnostics.truncate(known);
            return match value {
                Err(Stop::Failed) => Ok(Operator::Undefined.of([])),
                value => self
                    .scalar(&value?, self.interpreter.frame.body().node(id))
                    .map(Expression::Constant),
            };
        };
        if let [only] = &**range {
            self.interpreter.locals[*local] = value_of(only)?;
            return with_stack(|| self.decision_tree(id, rest));
        }
        let (low, high) = range.split_at(range.len() / 2);
        let mut within = |half: &[Scalar]| {
            self.decision_tree(id, &[&[(*local, *which, half.into())], rest].concat())
        };
        let (then, otherwise) = (within(low)?, within(high)?);
        let is_low = Expression::Among(Expression::Variable(*which).into(), low.into());
        Ok(if then == otherwise { then } else { Operator::If.of([is_low, then, otherwise]) })
    }

    fn read(&mut self, local: usize, node: NodeId) -> Result<Expression, Stop> {
        let message = match self.slot_at(local).expect("it is open") {
            (_, Slot::Variable(which, _)) => return Ok(Expression::Variable(*which)),
            (_, Slot::Clock(_)) if self.is_in_output => {
                "an output cannot read a clock, though a guard can".into()
            }
            (_, Slot::Clock(which)) => return Ok(Expression::Clock(*which)),
            (name, Slot::Counter(_)) => {
                format!("only a trigger reads a magnitude, as in `after {name}(10) -> …;`")
            }
        };
        self.error(Code::Misplaced, node, message)
    }

    /// What a parameter's value rules out is left out, so that `x != 0` protects a division by `x`.
    fn apply(
        &mut self,
        operator: Operator,
        operands: &[TermId],
        depth: usize,
    ) -> Result<Expression, Stop> {
        let truth = |expression: &Expression| match expression {
            Expression::Constant(Scalar::Bool(truth)) => Some(*truth),
            _ => None,
        };
        let mut parts = vec![self.expression(operands[0], depth)?];
        let decisive =
            [(Operator::And, false), (Operator::Or, true)].map(|(it, by)| (it, Some(by)));
        match (operator, truth(&parts[0])) {
            (Operator::If, Some(holds)) => {
                return self.expression(operands[2 - usize::from(holds)], depth);
            }
            (Operator::Not, Some(holds)) => return Ok(Expression::Constant(Scalar::Bool(!holds))),
            known if decisive.contains(&known) => return Ok(parts.remove(0)),
            (Operator::And | Operator::Or, Some(_)) => return self.expression(operands[1], depth),
            (Operator::Subtract, _) if operands.len() == 1 => parts.insert(0, Expression::whole(0)),
            _ => {}
        }
        for &operand in &operands[1..] {
            parts.push(self.expression(operand, depth)?);
        }
        Ok(match (operator, &parts[..]) {
            (_, [_, last]) if decisive.contains(&(operator, truth(last))) => last.clone(),
            (Operator::In, [member, Expression::Constant(Scalar::Set(set))]) => {
                Expression::Among(member.clone().into(), set.clone())
            }
            _ => Expression::Apply(operator, parts.into()),
        })
    }
}
