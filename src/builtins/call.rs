//! A built-in's view of its call. Arguments are evaluated when asked for, so ask once.

use std::sync::Arc;

use tspec_core::machine::{Machine, Mealy};
use tspec_core::pair::Domain;
use tspec_core::ratio::Ratio;
use tspec_core::solve::{Budget, Optimum};
use tspec_core::words::{WordSet, Words};
use tspec_core::{Symbol, Word};

use crate::narrate::{Account, machines, spell};
use crate::pairs::{self, Judged};
use crate::source::Code;
use crate::value::{
    self, Estimate, Fault, MachineDomain, MachineSuite, Model, Number, Outcome, Pair, Set, Stop,
    Suite, Unknown, Value, unpack,
};

/// The evaluator, as far as built-ins need it.
pub trait Caller {
    fn is_given(&self, position: usize) -> bool;
    /// With `explain`, the argument's account becomes that of the call.
    fn evaluate(&mut self, position: usize, explain: bool) -> Outcome;
    /// Calls the lambda at `position`.
    fn apply(&mut self, position: usize, argument: Value) -> Outcome;
    /// The name of the declaration that an argument is.
    fn name_of(&self, position: usize) -> Option<Symbol>;
    fn tell(&mut self, account: Option<Account>);
    /// The input alphabets in scope.
    fn input_alphabets(&self) -> &[tspec_core::Alphabet<tspec_core::Input>];
    fn warn(&mut self, code: Code, message: String);
}

pub struct Call<'c> {
    pub caller: &'c mut dyn Caller,
    pub budget: &'c Budget<'c>,
    /// Whether the result decides an assertion or is shown, and so needs an account.
    pub is_claim: bool,
}

impl Call<'_> {
    /// An argument that must be there and be known.
    pub fn value(&mut self, position: usize) -> Outcome {
        self.caller.evaluate(position, false).map_err(|stop| stop.when_used(Some(position)))
    }

    /// An argument that the call's own truth rests on.
    pub fn claim(&mut self, position: usize) -> Result<bool, Stop> {
        Ok(unpack!(
            self.caller
                .evaluate(position, self.is_claim)
                .map_err(|stop| stop.when_used(Some(position)))?,
            Bool
        ))
    }

    pub fn apply(&mut self, position: usize, argument: Value) -> Outcome {
        self.caller.apply(position, argument).map_err(|stop| stop.when_used(Some(position)))
    }

    /// Reads an optional argument with one of the methods below.
    pub fn given<T>(
        &mut self,
        position: usize,
        read: impl FnOnce(&mut Self, usize) -> Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        self.caller.is_given(position).then(|| read(self, position)).transpose()
    }

    pub fn bool(&mut self, position: usize) -> Result<bool, Stop> {
        Ok(unpack!(self.value(position)?, Bool))
    }

    pub fn number(&mut self, position: usize) -> Result<Number, Stop> {
        Ok(unpack!(self.value(position)?, Num))
    }

    /// A whole number from 0 on.
    pub fn count(&mut self, position: usize) -> Result<usize, Stop> {
        let number = self.number(position)?;
        let fault = |problem: &str| {
            Fault::new(
                Code::OutOfRange,
                format!("{problem}, but this is {}", spell::brief(&number.clone().into())),
            )
            .at(position)
        };
        if !number.is_whole() || number.is_negative() {
            return Err(fault("expected a whole number from 0 on").into());
        }
        Ok(number
            .to_i64()
            .and_then(|small| usize::try_from(small).ok())
            .ok_or_else(|| fault("expected a number below 2^63"))?)
    }

    /// A number from 0 on.
    pub fn amount(&mut self, position: usize) -> Result<Ratio, Stop> {
        let number = self.number(position)?;
        if number.is_negative() {
            return Err(Fault::new(
                Code::OutOfRange,
                format!("expected a number from 0 on, but this is {number}"),
            )
            .at(position)
            .into());
        }
        Ok(number.to_ratio())
    }

    pub fn positive(&mut self, position: usize) -> Result<Ratio, Stop> {
        let amount = self.amount(position)?;
        let fault =
            || Fault::new(Code::OutOfRange, "expected a number above 0").at(position).into();
        if amount > Ratio::default() { Ok(amount) } else { Err(fault()) }
    }

    pub fn symbol(&mut self, position: usize) -> Result<Symbol, Stop> {
        Ok(self.value(position)?.spelling().expect("the argument is a symbol"))
    }

    pub fn sequence(&mut self, position: usize) -> Result<Arc<[Value]>, Stop> {
        Ok(unpack!(self.value(position)?, Seq))
    }

    pub fn set(&mut self, position: usize) -> Result<Set, Stop> {
        Ok(self.value(position)?.as_set().expect("the argument is a set"))
    }

    pub fn words(&mut self, position: usize) -> Result<WordSet, Stop> {
        Ok(self.set(position)?.as_words().expect("the argument is a set of words"))
    }

    /// A machine that may have clocks or magnitudes.
    pub fn any_model(&mut self, position: usize) -> Result<Model, Stop> {
        Ok(unpack!(self.value(position)?, Machine))
    }

    /// A Mealy machine, which one with variables is too.
    pub fn model(&mut self, position: usize) -> Result<Model, Stop> {
        let model = self.any_model(position)?;
        if model.machine.is_timed() {
            return Err(crate::narrate::extended::needs_grid(&model.origin.name)
                .at(position)
                .into());
        }
        Ok(model)
    }

    /// A function with finitely many inputs.
    pub fn function(&mut self, position: usize) -> Result<Arc<value::Function>, Stop> {
        let function = unpack!(self.value(position)?, Function);
        function.admit_table().map(|()| function)
    }

    /// A machine that must be deterministic, and its table.
    pub fn deterministic(&mut self, position: usize) -> Result<(Model, Arc<Mealy>), Stop> {
        let model = self.model(position)?;
        let table = model
            .machine
            .table()
            .map_err(|clash| machines::nondeterministic(&model, clash).at(position))?;
        Ok((model, table))
    }

    /// A word over the inputs of `model`.
    pub fn word_for(&mut self, position: usize, model: &Model) -> Result<Word, Stop> {
        let inputs = model.machine.inputs();
        let number = |symbol: Symbol| {
            inputs.find(&symbol).ok_or_else(|| {
                machines::foreign(model, "an input", &symbol, inputs).at(position).into()
            })
        };
        self.sequence(position)?.iter().filter_map(Value::spelling).map(number).collect()
    }

    /// A set of words over the inputs of `model`.
    pub fn words_for(&mut self, position: usize, model: &Model) -> Result<Arc<Words>, Stop> {
        self.words(position)?
            .over(model.machine.inputs())
            .map_err(|misspelt| machines::undecided(misspelt.into(), model, Some(position)))
    }

    /// A suite for any pair.
    pub fn tied(&mut self, position: usize) -> Result<Arc<Suite>, Stop> {
        Ok(unpack!(self.value(position)?, Suite))
    }

    /// A suite for one deterministic machine.
    pub fn suite(&mut self, position: usize) -> Result<Arc<MachineSuite>, Stop> {
        pairs::for_machine(&*self.tied(position)?, position).map(Arc::new)
    }

    pub fn pair(&mut self, position: usize) -> Result<Arc<Pair>, Stop> {
        Ok(unpack!(self.value(position)?, Pair))
    }

    /// A domain of any behaviours.
    pub fn candidates(&mut self, position: usize) -> Result<value::Domain, Stop> {
        Ok(self.value(position)?.as_domain().expect("the argument is a domain"))
    }

    /// A domain of deterministic, total machines.
    pub fn domain(&mut self, position: usize) -> Result<Domain<Machine>, Stop> {
        let fault = || {
            Fault::new(Code::Inapplicable, "this needs a domain of deterministic machines")
                .at(position)
        };
        Ok(self.candidates(position)?.of_machines().ok_or_else(fault)?)
    }

    /// What `show` prints below the call's value.
    pub fn remark(&mut self, account: impl FnOnce() -> Account) {
        if self.is_claim {
            self.caller.tell(Some(account()));
        }
    }

    /// Applies `measure`, which is called `objective`. If the argument is an optimum in that
    /// objective that was cut short, the result is its interval.
    pub fn measure(
        &mut self,
        objective: &str,
        measure: impl FnOnce(&mut Self, Value) -> Outcome,
    ) -> Outcome {
        match self.caller.evaluate(0, false) {
            Ok(value) => measure(self, value),
            Err(Stop::Unknown(unknown))
                if unknown
                    .estimate
                    .as_ref()
                    .and_then(|estimate| estimate.best.as_ref())
                    .is_some_and(|best| best.1.split(" and ").any(|each| each == objective)) =>
            {
                let estimate =
                    unknown.estimate.clone().map(|estimate| Estimate { best: None, ..estimate });
                Err(Unknown { estimate, ..Unknown::clone(&unknown) }.into())
            }
            Err(stop) => Err(stop.when_used(Some(0))),
        }
    }

    /// The call's truth, with an account if one is wanted.
    pub fn verdict(&mut self, truth: bool, account: impl FnOnce() -> Account) -> Outcome {
        self.remark(account);
        Ok(truth.into())
    }
}

impl Judged {
    /// The call's claim that nothing escapes.
    pub fn claim(self, call: &mut Call) -> Outcome {
        self.warnings.into_iter().for_each(|(code, message)| call.caller.warn(code, message));
        let missing_test = self.remedy.filter(|_| self.escapes);
        call.verdict(!self.escapes, || Account { missing_test, ..self.account })
    }
}

/// The outcome of a search for an optimum in `objective`: `size`, `length`, `cost` or `depth`.
pub fn optimum(
    found: Optimum<Value>,
    objective: &'static str,
    why_absent: impl FnOnce() -> String,
) -> Outcome {
    optimum_in(found, objective, |lower, upper| (lower.into(), upper.map(Number::from)), why_absent)
}

/// Like [`optimum`], where `bounds` turns the search's own bounds into those of the objective.
pub fn optimum_in(
    found: Optimum<Value>,
    objective: &'static str,
    bounds: impl FnOnce(u64, Option<u64>) -> (Number, Option<Number>),
    why_absent: impl FnOnce() -> String,
) -> Outcome {
    match found {
        Optimum::Exact(value) => Ok(value),
        Optimum::Impossible => Err(Stop::Absent(why_absent().into())),
        Optimum::Open { best, lower, upper, halt } => {
            let (lower, upper) = bounds(lower, upper);
            let range = upper.as_ref().map_or(format!("at least {lower}"), |upper| {
                format!("between {lower} and {upper}")
            });
            let note = match &best {
                Some(best) => format!(
                    "The optimal {objective} is {range}. The best found is {}.",
                    spell::within(best, 200)
                ),
                None => {
                    format!("Nothing was found. If there is an answer, its {objective} is {range}.")
                }
            };
            let estimate =
                best.map(|best| Estimate { lower, upper, best: Some((best, objective)) });
            Err(Unknown { notes: vec![note], estimate, ..halt.into() }.into())
        }
    }
}
