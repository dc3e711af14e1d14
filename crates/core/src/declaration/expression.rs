//! Guards and the values of assignments.

use std::cmp::Ordering;
use std::sync::Arc;

use num_rational::Rational64;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, Signed, Zero};

use super::Variable;
use crate::Symbol;
use crate::ratio::{self, Ratio};
use crate::solve::with_stack;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool(bool),
    Number(Rational64),
    Name(Symbol),
    /// Sorted, without repeats.
    Set(Arc<[Scalar]>),
}

/// A well-typed expression over a machine's variables and clocks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Constant(Scalar),
    Variable(usize),
    Clock(usize),
    Apply(Operator, Arc<[Expression]>),
    /// Membership of a sorted set.
    Among(Arc<Expression>, Arc<[Scalar]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    If,
    Not,
    And,
    Or,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Abs,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Union,
    Intersection,
    In,
    Size,
    /// The set of its operands.
    SetOf,
    /// It has no operands and no value.
    Undefined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    DivisionByZero,
    Overflow,
    Undefined,
}

/// The values of the variables and clocks.
pub struct Valuation<'v> {
    pub variables: &'v [Variable],
    pub positions: &'v [i64],
    pub clocks: &'v [i64],
    pub time_unit: Rational64,
}

impl Expression {
    pub fn whole(number: i64) -> Expression {
        Expression::Constant(Scalar::Number(number.into()))
    }

    pub fn holds(&self, at: &Valuation) -> Result<bool, Arithmetic> {
        Ok(matches!(self.evaluate(at)?, Scalar::Bool(true)))
    }

    pub fn evaluate(&self, at: &Valuation) -> Result<Scalar, Arithmetic> {
        Ok(match self {
            Expression::Constant(value) => value.clone(),
            Expression::Variable(variable) => {
                at.variables[*variable].range[at.positions[*variable] as usize].clone()
            }
            Expression::Clock(clock) => Scalar::Number(
                Operator::Multiply.calculate(at.clocks[*clock].into(), at.time_unit)?,
            ),
            Expression::Among(member, set) => {
                Scalar::Bool(set.binary_search(&member.evaluate(at)?).is_ok())
            }
            Expression::Apply(operator, operands) => operator.evaluate(operands, at)?,
        })
    }

    /// A time from which on the expression no longer depends on a clock's value. There is none
    /// known if a clock is used other than by comparing it with a constant or a variable.
    pub fn last_instant(&self, variables: &[Variable]) -> Option<Rational64> {
        use Expression::*;
        let greatest = |values: &[Scalar]| {
            let numbers = values.iter().filter_map(Scalar::number);
            numbers.fold(Rational64::zero(), Rational64::max)
        };
        match self {
            Clock(_) => None,
            Constant(_) | Variable(_) => Some(Rational64::zero()),
            Among(member, set) if matches!(**member, Clock(_)) => Some(greatest(set)),
            Among(member, _) => member.last_instant(variables),
            Apply(operator, operands) => match (operator.comparison(), &**operands) {
                (Some(_), [Clock(_), Constant(value)] | [Constant(value), Clock(_)]) => {
                    Some(greatest(std::slice::from_ref(value)))
                }
                (Some(_), [Clock(_), Variable(other)] | [Variable(other), Clock(_)]) => {
                    Some(greatest(&variables[*other].range))
                }
                _ => operands.iter().try_fold(Rational64::zero(), |latest, operand| {
                    Some(latest.max(with_stack(|| operand.last_instant(variables))?))
                }),
            },
        }
    }

    /// How many of its nodes one evaluation can visit.
    pub fn size(&self) -> usize {
        match self {
            Expression::Apply(Operator::If, parts) => {
                1 + parts[0].size() + parts[1].size().max(parts[2].size())
            }
            Expression::Apply(_, operands) => 1 + operands.iter().map(Self::size).sum::<usize>(),
            Expression::Among(member, _) => 1 + member.size(),
            _ => 1,
        }
    }
}

impl Scalar {
    pub fn set(mut members: Vec<Scalar>) -> Scalar {
        members.sort();
        members.dedup();
        Scalar::Set(members.into())
    }

    /// The symbol `name(a,b)`, or the one value if there is no name.
    pub fn compound(name: Option<&str>, values: &[Scalar]) -> String {
        match name {
            Some(name) if values.is_empty() => name.into(),
            Some(name) => format!("{name}({})", joined(values)),
            None => joined(values),
        }
    }

    /// Sets are ordered by inclusion.
    fn compare(&self, other: &Scalar) -> Option<Ordering> {
        let (Scalar::Set(own), Scalar::Set(theirs)) = (self, other) else {
            return Some(self.cmp(other));
        };
        let order = own.len().cmp(&theirs.len());
        let (small, large) = if order.is_le() { (own, theirs) } else { (theirs, own) };
        small.iter().all(|member| large.binary_search(member).is_ok()).then_some(order)
    }

    pub fn number(&self) -> Option<Rational64> {
        if let Scalar::Number(number) = self { Some(*number) } else { None }
    }

    /// The position in a sorted range. Most ranges are runs of whole numbers.
    pub fn position_in(&self, range: &[Scalar]) -> Option<usize> {
        let offset = || {
            let difference =
                self.number()?.numer().checked_sub(range.first()?.number()?.numer())?;
            usize::try_from(difference).ok().filter(|&offset| range.get(offset) == Some(self))
        };
        offset().or_else(|| range.binary_search(self).ok())
    }
}

impl Operator {
    #[rustfmt::skip]
    pub const SPELLINGS: [(&str, Operator); 20] = {
        use Operator::*;
        [
            ("if", If), ("not", Not), ("and", And), ("or", Or), ("==", Equal), ("!=", Unequal),
            ("<", Less), ("<=", AtMost), (">", Greater), (">=", AtLeast), ("abs", Abs), ("+", Add),
            ("-", Subtract), ("*", Multiply), ("/", Divide), ("%", Remainder), ("|", Union),
            ("&", Intersection), ("in", In), ("size", Size),
        ]
    };

    pub fn of<const N: usize>(self, operands: [Expression; N]) -> Expression {
        Expression::Apply(self, operands.into())
    }

    fn comparison(self) -> Option<fn(Ordering) -> bool> {
        Some(match self {
            Operator::Equal => Ordering::is_eq,
            Operator::Unequal => Ordering::is_ne,
            Operator::Less => Ordering::is_lt,
            Operator::AtMost => Ordering::is_le,
            Operator::Greater => Ordering::is_gt,
            Operator::AtLeast => Ordering::is_ge,
            _ => return None,
        })
    }

    fn evaluate(self, operands: &[Expression], at: &Valuation) -> Result<Scalar, Arithmetic> {
        let truth = |position: usize| operands[position].holds(at);
        let value = |position: usize| operands[position].evaluate(at);
        let number = |position| Ok(value(position)?.number().expect("the operand is a number"));
        Ok(match (self, self.comparison()) {
            (_, Some(accepts)) => Scalar::Bool(
                value(0)?.compare(&value(1)?).map_or(self == Operator::Unequal, accepts),
            ),
            (Operator::If, _) => value(if truth(0)? { 1 } else { 2 })?,
            (Operator::Not, _) => Scalar::Bool(!truth(0)?),
            (Operator::And, _) => Scalar::Bool(truth(0)? && truth(1)?),
            (Operator::Or, _) => Scalar::Bool(truth(0)? || truth(1)?),
            (Operator::Abs, _) => Scalar::Number(absolute(number(0)?)?),
            (Operator::Undefined, _) => return Err(Arithmetic::Undefined),
            (Operator::SetOf, _) => {
                Scalar::set((0..operands.len()).map(value).collect::<Result<_, _>>()?)
            }
            (Operator::Size, _) => match value(0)? {
                Scalar::Set(members) => Scalar::Number((members.len() as i64).into()),
                other => unreachable!("{other} is not a set"),
            },
            _ => self.combine(value(0)?, value(1)?)?,
        })
    }

    fn combine(self, left: Scalar, right: Scalar) -> Result<Scalar, Arithmetic> {
        Ok(match (self, left, right) {
            (Operator::In, member, Scalar::Set(set)) => {
                Scalar::Bool(set.binary_search(&member).is_ok())
            }
            (Operator::Union, Scalar::Set(left), Scalar::Set(right)) => {
                Scalar::set([left, right].concat())
            }
            (_, Scalar::Set(left), Scalar::Set(right)) => {
                let stays = |member: &&Scalar| {
                    right.binary_search(member).is_ok() == (self == Operator::Intersection)
                };
                Scalar::Set(left.iter().filter(stays).cloned().collect())
            }
            (_, Scalar::Number(left), Scalar::Number(right)) => {
                Scalar::Number(self.calculate(left, right)?)
            }
            (_, left, right) => unreachable!("{self:?} does not take {left} and {right}"),
        })
    }

    fn calculate(self, left: Rational64, right: Rational64) -> Result<Rational64, Arithmetic> {
        let are_whole = left.is_integer() && right.is_integer();
        let (a, b) = (*left.numer(), *right.numer());
        let result = match self {
            Operator::Divide | Operator::Remainder if b == 0 => {
                return Err(Arithmetic::DivisionByZero);
            }
            Operator::Add if are_whole => a.checked_add(b).map(Rational64::from),
            Operator::Subtract if are_whole => a.checked_sub(b).map(Rational64::from),
            Operator::Multiply if are_whole => a.checked_mul(b).map(Rational64::from),
            Operator::Remainder if are_whole => a.checked_rem_euclid(b).map(Rational64::from),
            Operator::Add => left.checked_add(&right),
            Operator::Subtract => left.checked_sub(&right),
            Operator::Multiply => left.checked_mul(&right),
            Operator::Divide => left.checked_div(&right),
            Operator::Remainder => {
                let divisor = absolute(right)?;
                let times = left.checked_div(&divisor).map(|q| q.numer().div_euclid(*q.denom()));
                times.and_then(|times| left.checked_sub(&divisor.checked_mul(&times.into())?))
            }
            _ => unreachable!("{self:?} is not arithmetic"),
        };
        result.ok_or(Arithmetic::Overflow)
    }
}

fn joined(values: &[Scalar]) -> String {
    values.iter().map(Scalar::to_string).collect::<Vec<_>>().join(",")
}

fn absolute(number: Rational64) -> Result<Rational64, Arithmetic> {
    if number.is_negative() { Operator::Subtract.calculate(0.into(), number) } else { Ok(number) }
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Scalar::Bool(truth) => truth.fmt(formatter),
            Scalar::Name(name) => formatter.write_str(name),
            Scalar::Set(members) => write!(formatter, "{{{}}}", joined(members)),
            Scalar::Number(number) if number.is_integer() => number.numer().fmt(formatter),
            Scalar::Number(number) => {
                let ratio = Ratio::new((*number.numer()).into(), (*number.denom()).into());
                formatter.write_str(&ratio::spell(&ratio))
            }
        }
    }
}
