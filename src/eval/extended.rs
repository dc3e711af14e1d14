//! Declarations of machines with variables, clocks or magnitudes.

use std::sync::Arc;

use num_rational::Rational64;
use num_traits::{Signed, ToPrimitive};
use tspec_core::extended::{
    Expression, Extended, Magnitude, Operator, Rule, Scalar, Trigger, Variable,
};
use tspec_core::machine::Machine;
use tspec_core::solve::{Limit, with_stack};
use tspec_core::{Error, Misfit, State, Symbol};

use super::interpreter::Interpreter;
use super::machine::Written;
use crate::check::{Clause, Place, Term, TermId};
use crate::narrate::{extended, spell};
use crate::source::{Code, Diagnostic};
use crate::syntax::tree::{Item, Node, NodeId};
use crate::value::{EvalError, Model, Outcome, Source, Stop, Value};

const DEPTH: Limit =
    Limit { counts: "operators inside one another in a guard or assignment", most: 200 };

/// What a local stands for, and its position among its kind.
#[derive(Clone, Copy)]
enum Slot {
    Variable(usize),
    Clock(usize),
    Counter(usize),
}

struct Compiler<'c, 'b> {
    interpreter: &'c mut Interpreter<'b>,
    item: &'c Item,
    terms: &'c [(NodeId, TermId)],
    slots: Vec<(Symbol, Slot)>,
}

impl Interpreter<'_> {
    pub(super) fn extended(&mut self, written: Written, terms: &[(NodeId, TermId)]) -> Outcome {
        let (frame, budget) = (self.frame, self.budget);
        let mut compiler =
            Compiler { interpreter: self, item: &frame.checked.syntax, terms, slots: Vec::new() };
        let machine = compiler.machine(&written);
        compiler.interpreter.locals.clear();
        let machine = machine?;
        let inspected = if machine.is_timed() { machine.inspect(budget) } else { Ok(()) };
        match inspected.and_then(|()| Machine::of_extended(machine, budget)) {
            Ok(machine) => {
                let source = Source::Declared { file: frame.file, name: frame.name() };
                Ok(Value::Machine(Model::new(machine, frame.name(), Some(source))))
            }
            Err(Error::Misfit(Misfit::Broken(breakdown))) => {
                let EvalError { code, message, help, .. } = extended::breakdown(&breakdown);
                let place = Place::Node(frame.key, written.entries[breakdown.rule]);
                self.diagnostics.push(Diagnostic { help, ..Diagnostic::new(code, message, place) });
                Err(Stop::Failed)
            }
            Err(error) => Err(extended::error(error, &frame.name())),
        }
    }
}

impl Compiler<'_, '_> {
    fn term(&self, node: NodeId) -> TermId {
        self.terms[self.terms.partition_point(|entry| entry.0.0 < node.0)].1
    }

    fn error<T>(&mut self, code: Code, node: NodeId, message: String) -> Result<T, Stop> {
        let place = Place::Node(self.interpreter.frame.key, node);
        self.interpreter.diagnostics.push(Diagnostic::new(code, message, place));
        Err(Stop::Failed)
    }

    fn slot(&self, name: NodeId) -> Slot {
        self.slots
            .iter()
            .find(|entry| entry.0 == *self.item.text(name))
            .expect("the name is checked")
            .1
    }

    fn machine(&mut self, written: &Written) -> Result<Extended, Stop> {
        let ((inputs, outputs, states), item) = (written.alphabets.clone(), self.item);
        let mut machine = Extended {
            inputs,
            outputs,
            states,
            initial: written.initial[0],
            ..Extended::default()
        };
        for &member in written.members {
            let (name, slot) = match item[member] {
                Node::Variable { name, range, start } => {
                    machine.variables.push(self.variable(name, range, start)?);
                    (name, Slot::Variable(machine.variables.len() - 1))
                }
                Node::Clock(name) => {
                    machine.clocks.push(item.text(name).clone());
                    (name, Slot::Clock(machine.clocks.len() - 1))
                }
                Node::Magnitude(name) => {
                    let triggers = vec![None; machine.states.len()];
                    machine.magnitudes.push(Magnitude { name: item.text(name).clone(), triggers });
                    (name, Slot::Counter(machine.magnitudes.len() - 1))
                }
                _ => continue,
            };
            self.slots.push((item.text(name).clone(), slot));
        }
        for &member in written.members {
            let Node::State { name, entries, .. } = &item[member] else { continue };
            let state = machine.states.find(item.text(*name)).expect("it is a state");
            entries.iter().try_for_each(|&entry| self.trigger(&mut machine, state, entry))?;
        }
        // Nothing that is evaluated reads these, but they keep the binders inside it in place.
        self.interpreter.locals = vec![false.into(); self.slots.len()];
        for (transition, &entry) in written.transitions.iter().zip(&written.entries) {
            let Node::Transition(syntax) = &item[entry] else { unreachable!("it is a transition") };
            let tspec_core::machine::Transition { source, input, output, target } = *transition;
            let guard =
                syntax.guard.map(|guard| self.expression(self.term(guard), 0)).transpose()?;
            let mut rule = Rule { source, input, guard, output, target, ..Rule::default() };
            for &[name, value] in &syntax.updates {
                match self.slot(name) {
                    Slot::Variable(which) => {
                        rule.updates.push((which, self.expression(self.term(value), 0)?))
                    }
                    Slot::Clock(which) => rule.zeroed_clocks.push(which),
                    Slot::Counter(which) => rule.zeroed_counters.push(which),
                }
            }
            machine.rules.push(rule);
        }
        Ok(machine)
    }

    fn variable(&mut self, name: NodeId, range: NodeId, start: NodeId) -> Result<Variable, Stop> {
        let (range, value) =
            (self.scalars(self.term(range))?, self.interpreter.value(self.term(start))?);
        match range.binary_search(&self.scalar(&value, start)?) {
            Ok(start) => Ok(Variable { name: self.item.text(name).clone(), range, start }),
            Err(_) => {
                let message = format!(
                    "{} is not in the range of `{}`",
                    spell::brief(&value),
                    self.item.text(name)
                );
                self.error(Code::OutOfRange, start, message)
            }
        }
    }

    fn trigger(&mut self, machine: &mut Extended, state: State, entry: NodeId) -> Result<(), Stop> {
        let Node::Trigger { magnitude, threshold: amount, target } = self.item[entry] else {
            return Ok(());
        };
        let (Slot::Counter(which), Value::Num(number)) =
            (self.slot(magnitude), self.interpreter.value(self.term(amount))?)
        else {
            unreachable!("the trigger is checked")
        };
        let (threshold, name) = (number.to_ratio(), self.item.text(target));
        let Some(target) = machine.states.find(name) else {
            let message = format!("`{name}` is not a state of `{}`", self.interpreter.frame.name());
            let error = Diagnostic::new(
                Code::UnknownSymbol,
                message,
                Place::Node(self.interpreter.frame.key, target),
            );
            self.interpreter
                .diagnostics
                .push(error.suggest(name, machine.states.iter().map(|known| &**known)));
            return Err(Stop::Failed);
        };
        if !threshold.is_positive() {
            return self.error(
                Code::OutOfRange,
                amount,
                format!("a threshold must be above 0, but this is {number}"),
            );
        }
        match machine.magnitudes[which].triggers[state].replace(Trigger { threshold, target }) {
            None => Ok(()),
            Some(_) => self.error(
                Code::Duplicate,
                entry,
                format!("this state has a trigger for `{}` already", self.item.text(magnitude)),
            ),
        }
    }

    fn scalar(&mut self, value: &Value, node: NodeId) -> Result<Scalar, Stop> {
        let small = |number: &crate::value::Number| match number.to_i64() {
            Some(whole) => Some(whole.into()),
            None => Some(Rational64::new(
                number.to_ratio().numer().to_i64()?,
                number.to_ratio().denom().to_i64()?,
            )),
        };
        match value {
            Value::Bool(truth) => Ok(Scalar::Bool(*truth)),
            Value::Symbol(name) => Ok(Scalar::Name(name.clone())),
            Value::Num(number) if let Some(number) = small(number) => Ok(Scalar::Number(number)),
            _ => self.error(
                Code::OutOfRange,
                node,
                format!(
                    "a machine computes with symbols, Bools and numbers of 64 bits, not with {}",
                    spell::brief(value)
                ),
            ),
        }
    }

    fn scalars(&mut self, set: TermId) -> Result<Arc<[Scalar]>, Stop> {
        let (node, set) = (self.interpreter.frame.body().node(set), self.interpreter.set(set)?);
        let members = match &set {
            crate::value::Set::Listed(_) => set.listed_with_repeats(),
            words => &Vec::from_iter(words.iter()?.take(1)),
        };
        self.interpreter.budget.spend(4 * members.len())?;
        let mut scalars: Vec<Scalar> =
            members.iter().map(|member| self.scalar(member, node)).collect::<Result<_, _>>()?;
        scalars.sort();
        scalars.dedup();
        Ok(scalars.into())
    }

    /// Whether a term uses a variable, clock or magnitude.
    fn is_open(&self, id: TermId) -> bool {
        let (body, mut pending) = (self.interpreter.frame.body(), vec![id]);
        while let Some(id) = pending.pop() {
            match body.term(id) {
                Term::Local(position) if *position < self.slots.len() => return true,
                Term::Sequence(parts)
                | Term::Set(parts)
                | Term::Helper { arguments: parts, .. } => pending.extend(parts),
                Term::Builtin { arguments, .. } => pending.extend(arguments.iter().flatten()),
                Term::Comprehension { element, clauses } => pending.extend(
                    clauses
                        .iter()
                        .map(|(Clause::For(part) | Clause::If(part))| part)
                        .chain([element]),
                ),
                _ => {}
            }
        }
        false
    }

    fn expression(&mut self, id: TermId, depth: usize) -> Result<Expression, Stop> {
        let frame = self.interpreter.frame;
        let node = frame.body().node(id);
        DEPTH.admit(depth)?;
        if !self.is_open(id) {
            let value = self.interpreter.value(id)?;
            return self.scalar(&value, node).map(Expression::Constant);
        }
        let (name, arguments): (_, Vec<TermId>) = match frame.body().term(id) {
            Term::Local(position) => {
                return match self.slots[*position].clone() {
                    (_, Slot::Variable(which)) => Ok(Expression::Variable(which)),
                    (_, Slot::Clock(which)) => Ok(Expression::Clock(which)),
                    (name, Slot::Counter(_)) => self.error(
                        Code::Misplaced,
                        node,
                        format!("only a trigger reads a magnitude, as in `after {name}(10) -> …;`"),
                    ),
                };
            }
            Term::Builtin { builtin, arguments, .. } => {
                (builtin.name, arguments.iter().flatten().copied().collect())
            }
            _ => ("", Vec::new()),
        };
        if let ("in", &[member, set]) = (name, &arguments[..])
            && !self.is_open(set)
        {
            return Ok(Expression::Among(
                self.expression(member, depth + 1)?.into(),
                self.scalars(set)?,
            ));
        }
        let Some(&(_, operator)) = Operator::SPELLINGS.iter().find(|entry| entry.0 == name) else {
            let message = "variables and clocks go only with arithmetic, `abs`, comparisons, logic, `if`, and `in` a fixed set";
            return self.error(Code::Misplaced, node, message.into());
        };
        let zero = (operator == Operator::Subtract && arguments.len() == 1)
            .then(|| Ok(Expression::whole(0)));
        let operands =
            arguments.iter().map(|&operand| with_stack(|| self.expression(operand, depth + 1)));
        Ok(Expression::Apply(operator, zero.into_iter().chain(operands).collect::<Result<_, _>>()?))
    }
}
