//! Calls a built-in with values, where the evaluator would have terms.

use tspec_core::solve::Budget;
use tspec_core::{Alphabet, Input, Symbol};

use crate::builtins::{self, Call, Caller, Form};
use crate::narrate::Account;
use crate::source::Code;
use crate::value::{Outcome, Value};

#[derive(Default)]
pub struct Direct {
    arguments: Vec<Option<Value>>,
    pub account: Option<Account>,
    pub warnings: Vec<String>,
}

impl Direct {
    /// Calls the first built-in of this name, with arguments by the names of its parameters.
    pub fn call(&mut self, form: Form, name: &str, given: &[(&str, Value)], steps: u64) -> Outcome {
        let builtin = builtins::named(form, name)[0];
        let value_of =
            |name| given.iter().find(|entry| entry.0 == name).map(|entry| entry.1.clone());
        self.arguments =
            builtin.parameters.iter().map(|parameter| value_of(parameter.name)).collect();
        let is_claim = form == Form::Property;
        (builtin.run)(&mut Call { caller: self, budget: &Budget::new(steps), is_claim })
    }
}

impl Caller for Direct {
    fn is_given(&self, position: usize) -> bool {
        self.arguments[position].is_some()
    }

    fn evaluate(&mut self, position: usize, _explain: bool) -> Outcome {
        Ok(self.arguments[position].clone().expect("the argument is given"))
    }

    fn apply(&mut self, _position: usize, _argument: Value) -> Outcome {
        unreachable!("a lambda is not a value")
    }

    fn name_of(&self, _position: usize) -> Option<Symbol> {
        None
    }

    fn tell(&mut self, account: Option<Account>) {
        self.account = account;
    }

    fn input_alphabets(&self) -> &[Alphabet<Input>] {
        &[]
    }

    fn warn(&mut self, _code: Code, message: String) {
        self.warnings.push(message);
    }
}
