//! The values of functions, formulas and relations.

use std::sync::Arc;

use tspec_core::finite::{self, BitMatrix, Flaw, Formula};
use tspec_core::wording::{clip, counted};
use tspec_core::{Alphabet, Idx, Output};

use super::interpreter::Interpreter;
use crate::check::{Answer, TermId};
use crate::narrate::spell;
use crate::pairs;
use crate::source::Code;
use crate::value::{Definition, EvalError, Function, Outcome, Relation, Space, Stop, Value};

impl Interpreter<'_> {
    pub(super) fn function(
        &mut self,
        signature: [TermId; 2],
        cases: &[(Box<[TermId]>, Answer)],
    ) -> Outcome {
        let (inputs, outputs) = (self.space(signature[0])?, self.space(signature[1])?);
        let mut answers: Vec<Option<Vec<Output>>> = vec![None; inputs.len()];
        for (pattern, answer) in cases {
            for &symbol in pattern {
                let value = self.value(symbol)?;
                let input = self.number_in(&value, &inputs, signature[0], symbol)?;
                if answers[input].replace(self.answer(answer, &outputs, signature[1])?).is_some() {
                    let error = EvalError::new(
                        Code::Duplicate,
                        format!("{} has an answer already", spell::brief(&value)),
                    );
                    return self.refuse(
                        error.help("several outputs are one set, as in `{ x, y }`"),
                        symbol,
                    );
                }
            }
        }
        let mut defaults = cases.iter().filter(|case| case.0.is_empty()).map(|case| &case.1);
        let default = defaults.next();
        if let Some(second) = defaults.next() {
            return self
                .refuse(EvalError::new(Code::Duplicate, "`_` has an answer already"), second.term);
        }
        match default {
            Some(answer) if answer.takes_input => {
                for (input, slot) in answers.iter_mut().enumerate() {
                    *slot = Some(
                        self.with_local(inputs.member(input), |this| {
                            this.answer(answer, &outputs, signature[1])
                        })
                        .inspect_err(|_| self.blame(&inputs.member(input)))?,
                    );
                }
            }
            Some(answer) => {
                let answer = self.answer(answer, &outputs, signature[1])?;
                answers
                    .iter_mut()
                    .filter(|slot| slot.is_none())
                    .for_each(|slot| *slot = Some(answer.clone()));
            }
            None => {}
        }
        let name = match &self.locals[..] {
            [] => self.frame.name(),
            arguments => format!(
                "{}({})",
                self.frame.name(),
                clip(&Vec::from_iter(arguments.iter().map(spell::brief)).join(", "), 60)
            )
            .into(),
        };
        if let Some(missing) = answers.iter().position(Option::is_none) {
            let others = answers.iter().filter(|answer| answer.is_none()).count() - 1;
            let others = if others > 0 {
                format!(" and {}", counted(others, "other input"))
            } else {
                String::new()
            };
            let error = EvalError::new(
                Code::Undefined,
                format!(
                    "`{name}` has no answer to {}{others}",
                    spell::brief(&inputs.member(missing))
                ),
            );
            return Err(error.help("`_ => …;` answers all inputs that nothing else names").into());
        }
        let definition =
            Definition::Table(finite::Function::new(answers.into_iter().flatten()), None);
        Ok(Function { name, inputs, outputs, definition }.into())
    }

    /// A function on `Nat`. Its first answers are tried here, and the others when they are needed.
    pub(super) fn program(
        &mut self,
        outputs: Option<TermId>,
        cases: &[(Box<[TermId]>, Answer)],
    ) -> Outcome {
        const TRIED: usize = 64;
        let outputs = outputs.map_or(Ok(Space::Naturals), |outputs| self.space(outputs))?;
        let mut listed: Vec<(Value, Value)> = Vec::new();
        for (symbol, answer) in
            cases.iter().flat_map(|case| case.0.iter().map(|&symbol| (symbol, &case.1)))
        {
            let input = self.value(symbol)?;
            if Space::Naturals.position(&input)?.is_none()
                || listed.iter().any(|case| case.0 == input)
            {
                let message =
                    format!("{} is not in `Nat`, or has an answer already", spell::brief(&input));
                return self.refuse(EvalError::new(Code::OutOfRange, message), symbol);
            }
            listed.push((input, self.value(answer.term)?));
        }
        let [default] = cases.iter().filter(|case| case.0.is_empty()).collect::<Vec<_>>()[..]
        else {
            return Err(EvalError::new(
                Code::Undefined,
                "a function on `Nat` needs one `_ => …;` for all other inputs",
            )
            .into());
        };
        // A constant may have binders of its own, so it cannot be given the input.
        let constant = (!default.1.takes_input).then(|| self.value(default.1.term)).transpose()?;
        let (rule, tried) = (
            self.closure(default.1.term),
            Vec::from_iter(listed.iter().map(|case| case.0.clone())),
        );
        let definition =
            Definition::Computed(crate::value::Closure(Arc::new(move |input, budget| {
                let fixed = listed
                    .iter()
                    .find(|case| case.0 == input)
                    .map(|case| &case.1)
                    .or(constant.as_ref());
                fixed.cloned().map_or_else(|| rule.0(input, budget), Ok)
            })));
        let function =
            Function { name: self.frame.name(), inputs: Space::Naturals, outputs, definition };
        for input in (0..TRIED).map(|input| Space::Naturals.member(input)).chain(tried) {
            pairs::programs::answer(&function, &input, self.budget)?;
        }
        Ok(function.into())
    }

    pub(super) fn formula(&mut self, variables: &Alphabet, formula: &Formula) -> Outcome {
        Function::of_formula(
            self.frame.name(),
            Space::Subsets(variables.clone()),
            formula.clone(),
            formula.function(self.budget)?,
        )
    }

    pub(super) fn relation(
        &mut self,
        named: TermId,
        distinguishes: bool,
        rule: TermId,
        is_predicate: bool,
    ) -> Outcome {
        let outputs = self.space(named)?;
        let members: Vec<Value> = outputs.members().collect();
        let mut holds = BitMatrix::new(members.len(), members.len())?;
        self.budget.spend(members.len() * members.len() / 4)?;
        if is_predicate {
            for (a, b) in (0..members.len()).flat_map(|a| (0..members.len()).map(move |b| (a, b))) {
                let truth = self.with_local(members[a].clone(), |this| {
                    this.with_local(members[b].clone(), |this| this.value(rule))
                })?;
                self.budget.spend(4)?;
                if truth == true.into() {
                    holds.insert(a, b);
                }
            }
        } else {
            for group in self.set(rule)?.members()? {
                let group = group.as_set().expect("a group is a set");
                let group: Vec<usize> = group
                    .members()?
                    .map(|member| self.number_in(&member, &outputs, named, rule))
                    .collect::<Result<_, _>>()?;
                self.budget.spend(group.len() * group.len() / 4)?;
                group.iter().for_each(|&a| group.iter().for_each(|&b| holds.insert(a, b)));
            }
        }
        let mut apart = holds.clone();
        for a in 0..members.len() {
            apart.fill(a, |b| holds.contains(a, b) == distinguishes && (is_predicate || a != b));
        }
        let spelt = |output: Output| spell::brief(&members[output]);
        let error = match finite::Relation::new(apart) {
            Ok(table) => {
                return Ok(Value::Relation(Arc::new(Relation {
                    name: self.frame.name(),
                    outputs,
                    table: Arc::new(table),
                })));
            }
            Err(Flaw::ApartFromItself(a)) => format!("this tells {} from itself", spelt(a)),
            Err(Flaw::OneWay(a, b)) => {
                format!("this tells {0} from {1}, but not {1} from {0}", spelt(a), spelt(b))
            }
        };
        self.refuse(
            EvalError::new(Code::Relation, error)
                .help("a relation must be symmetric, and never tell an output from itself"),
            rule,
        )
    }

    fn answer(
        &mut self,
        answer: &Answer,
        outputs: &Space,
        named: TermId,
    ) -> Result<Vec<Output>, Stop> {
        if !answer.is_set {
            self.budget.spend(12)?;
            let output = self.value(answer.term)?;
            return Ok(vec![Output::new(self.number_in(&output, outputs, named, answer.term)?)]);
        }
        let members: Vec<Value> = self.set(answer.term)?.members()?.collect();
        self.budget.spend(12 * members.len())?;
        if members.is_empty() {
            return self.refuse(
                EvalError::new(Code::OutOfRange, "a function must have at least one output"),
                answer.term,
            );
        }
        members
            .iter()
            .map(|output| Ok(Output::new(self.number_in(output, outputs, named, answer.term)?)))
            .collect()
    }

    fn space(&mut self, id: TermId) -> Result<Space, Stop> {
        let space = Space::new(&self.set(id)?)?;
        self.budget.spend(space.len())?;
        Ok(space)
    }

    /// The number of a member of the alphabet `named`. The error is reported `at` a term.
    fn number_in(
        &mut self,
        value: &Value,
        space: &Space,
        named: TermId,
        at: TermId,
    ) -> Result<usize, Stop> {
        if let Some(number) = space.position(value)? {
            return Ok(number);
        }
        let alphabet = self.frame.checked.syntax.text(self.frame.body().node(named));
        let error = EvalError::new(
            Code::OutOfRange,
            format!("{} is not in `{alphabet}`", spell::brief(value)),
        );
        self.refuse(error, at)
    }
}
