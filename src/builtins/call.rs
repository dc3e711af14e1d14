//! A built-in's view of its call: the budget, and the account that it gives of its result.

use tspec_core::Symbol;
use tspec_core::solve::{Budget, Optimum};

use crate::narrate::verdicts::Judged;
use crate::narrate::{Account, spell};
use crate::source::Code;
use crate::value::evidence::Decision;
use crate::value::{Estimate, Number, Outcome, Stop, Unknown, Value};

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
    /// What `show` prints below the call's value.
    pub fn remark(&mut self, account: impl FnOnce() -> Account) {
        if self.is_claim {
            self.caller.tell(Some(account()));
        }
    }

    /// The call's truth, with an account if one is wanted.
    pub fn verdict(&mut self, truth: bool, account: impl FnOnce() -> Account) -> Outcome {
        self.remark(account);
        Ok(truth.into())
    }
}

impl Judged {
    /// The truth of the call, with its account and warnings.
    pub fn claim(self, call: &mut Call) -> Outcome {
        self.warnings.into_iter().for_each(|(code, message)| call.caller.warn(code, message));
        call.verdict(self.holds, || self.account)
    }
}

impl Decision {
    pub fn claim(self, call: &mut Call) -> Outcome {
        self.judged()?.claim(call)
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
