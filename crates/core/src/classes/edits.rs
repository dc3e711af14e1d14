//! The changes from which faulty machines are made.

use crate::extended::{Expression, Extended, Operator, Rule};
use crate::machine::Machine;
use crate::solve::Limit;
use crate::{Idx, Output, State};

/// An output other than `right`: the next one of the machine, or else a new one.
pub(super) fn wrong_output(machine: &mut Extended, right: Output) -> Output {
    match machine.outputs.len() {
        1 => foreign_output(machine),
        count => Output::new((right.index() + 1) % count),
    }
}

pub(super) fn foreign_output(machine: &mut Extended) -> Output {
    machine.add_output(&machine.outputs.unused("other", '_'))
}

/// Makes a rule hold only where `condition` does not, and adds a copy for where it does.
pub(super) fn split(machine: &mut Extended, rule: usize, condition: Expression) -> &mut Rule {
    let mut copy = machine.rules[rule].clone();
    let narrow = |rule: &mut Rule, condition: Expression| {
        rule.guard = Some(match rule.guard.take() {
            Some(guard) => Operator::And.of([guard, condition]),
            None => condition,
        })
    };
    narrow(&mut machine.rules[rule], Operator::Not.of([condition.clone()]));
    narrow(&mut copy, condition);
    machine.rules.insert(rule + 1, copy);
    &mut machine.rules[rule + 1]
}

/// The machine as it is when no delay reaches it.
pub(super) fn frozen(machine: &Extended) -> Extended {
    fn at_zero(expression: &Expression) -> Expression {
        match expression {
            Expression::Clock(_) => Expression::whole(0),
            Expression::Apply(operator, operands) => {
                Expression::Apply(*operator, operands.iter().map(at_zero).collect())
            }
            Expression::Among(member, set) => {
                Expression::Among(at_zero(member).into(), set.clone())
            }
            other => other.clone(),
        }
    }
    let still = |rule: &Rule| Rule {
        guard: rule.guard.as_ref().map(at_zero),
        updates: rule.updates.iter().map(|(variable, value)| (*variable, at_zero(value))).collect(),
        zeroed_clocks: Vec::new(),
        zeroed_counters: Vec::new(),
        ..rule.clone()
    };
    let rules = machine.rules.iter().map(still).collect();
    Extended { clocks: Vec::new(), magnitudes: Vec::new(), rules, ..machine.clone() }
}

/// A deterministic machine with a self-loop wherever it is undefined.
pub(super) fn completed(machine: &Machine) -> Result<Extended, Limit> {
    let output = machine.outputs().iter().next().map_or("other", |output| output);
    Ok(Extended::plain(&machine.completed(output)?))
}

/// Adds a state that no trigger leaves, and that answers each input with a new output.
pub(super) fn add_spare(machine: &mut Extended, like: State) -> State {
    let (spare, output) = (machine.add_copy(like), foreign_output(machine));
    machine
        .rules
        .iter_mut()
        .filter(|rule| rule.source == spare)
        .for_each(|rule| rule.output = output);
    for magnitude in &mut machine.magnitudes {
        magnitude.triggers[spare].iter_mut().for_each(|trigger| trigger.target = spare);
    }
    spare
}
