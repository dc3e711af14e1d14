use std::fmt;
use std::path::Path;
use std::sync::Arc;

use tspec_core::solve::Budget;

use super::Error;
use super::direct::{Direct, error};
use crate::builtins::Form;
use crate::eval::Session;
use crate::report::export::{self, Export};
use crate::report::{Format, rendered};
use crate::source::Disk;
use crate::value::{Model, Value};

/// A Mealy machine. It displays as a tspec declaration, and clones are cheap.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(super) model: Model,
    pub(super) budget: u64,
}

impl Machine {
    /// Reads DOT, KISS2, `.fsm`, CSV or JSON, as the file's extension says.
    pub fn load(path: impl AsRef<Path>) -> Result<Machine, Error> {
        let quoted =
            serde_json::to_string(path.as_ref()).map_err(|cause| Error(cause.to_string()))?;
        let evaluation = Session::new(Arc::new(Disk)).evaluate(&format!("load({quoted})"), None);
        match evaluation.value {
            Some(Value::Machine(model)) => Ok(Machine { model, budget: Budget::DEFAULT_STEPS }),
            Some(_) => Err(Error(format!("{quoted} does not hold a machine"))),
            None => Err(Error(rendered(&evaluation.report, Format::Plain))),
        }
    }

    /// Sets the steps of work for each search about this machine and its suites. The default is 2e9.
    pub fn with_budget(self, steps: u64) -> Machine {
        Machine { budget: steps, ..self }
    }

    /// The outputs for these inputs, from the initial state.
    pub fn run(
        &self,
        inputs: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<String>, Error> {
        let word = inputs.into_iter().map(|input| Value::symbol(&input.as_ref().into()));
        let Value::Seq(outputs) = self.apply("run", Some(("word", Value::Seq(word.collect()))))?
        else {
            unreachable!("`run` gives a sequence")
        };
        Ok(outputs.iter().filter_map(Value::spelling).map(|output| output.to_string()).collect())
    }

    /// Calls a built-in function on this machine.
    pub(super) fn apply(&self, name: &str, other: Option<(&str, Value)>) -> Result<Value, Error> {
        let own = ("machine", Value::Machine(self.model.clone()));
        let arguments = Vec::from_iter(other.into_iter().chain([own]));
        Direct::default().call(Form::Function, name, &arguments, self.budget).map_err(error)
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut text = Vec::new();
        export::write(&Value::Machine(self.model.clone()), "M", Export::Text, &mut text)
            .map_err(|_| fmt::Error)?;
        formatter.write_str(&String::from_utf8_lossy(&text))
    }
}
