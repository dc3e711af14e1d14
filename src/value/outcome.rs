//! What an expression yields when it is not a value.

use std::sync::Arc;

use tspec_core::solve::{Halt, Limit};
use tspec_core::{Input, State, Symbol};

use super::{Model, Number, Source, System, Value};
use crate::source::{Code, Label, Misspelling};

pub type Outcome = Result<Value, Stop>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// An error on its way from a built-in to the place of the call.
    Error(Box<EvalError>),
    /// An error that has been reported.
    Failed,
    /// Proved not to exist, for this reason.
    Absent(Arc<str>),
    Unknown(Arc<Unknown>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EvalError {
    pub code: Code,
    pub message: String,
    /// The argument at fault, if not the call as a whole.
    pub argument: Option<usize>,
    /// A symbol in that argument to point at, if it is written there.
    pub symbol: Option<Symbol>,
    pub labels: Vec<Label<Anchor>>,
    pub help: Option<String>,
    pub misspelling: Option<Box<Misspelling>>,
}

/// A place that a built-in can point at without knowing any syntax.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Anchor {
    Argument(usize),
    /// The declaration that an argument names, or else the argument.
    Declaration(usize),
    /// Where a machine's transitions for a state and an input are written.
    Transition {
        source: Source,
        state: Symbol,
        input: Symbol,
    },
    /// Where a state of a transition system is written.
    State(Source, Symbol),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unknown {
    pub reason: String,
    /// What was established.
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub estimate: Option<Estimate>,
}

/// What is known of an optimum that was cut short: a number from `lower` to `upper`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Estimate {
    pub lower: Number,
    pub upper: Option<Number>,
    /// The best value found, and the built-in or member whose result is bounded. If this is
    /// missing, the unknown outcome is that number itself.
    pub best: Option<(Value, &'static str)>,
}

impl EvalError {
    pub fn new(code: Code, message: impl Into<String>) -> EvalError {
        EvalError {
            code,
            message: message.into(),
            argument: None,
            symbol: None,
            labels: Vec::new(),
            help: None,
            misspelling: None,
        }
    }

    pub fn at(self, argument: usize) -> EvalError {
        EvalError { argument: Some(argument), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> EvalError {
        EvalError { help: Some(help.into()), ..self }
    }

    pub fn also(mut self, anchor: Option<Anchor>, message: impl Into<String>) -> EvalError {
        self.labels.extend(anchor.map(|anchor| Label::new(anchor, message)));
        self
    }
}

impl Model {
    pub fn anchor(&self, state: State, input: Input) -> Option<Anchor> {
        let (state, input) = (self.declared_state(state).clone(), self.inputs()[input].clone());
        Some(Anchor::Transition { source: self.origin.source.clone()?, state, input })
    }
}

impl System {
    pub fn anchor(&self, state: State) -> Option<Anchor> {
        Some(Anchor::State(self.origin.source.clone()?, self.lts.states[state].clone()))
    }
}

impl From<EvalError> for Stop {
    fn from(error: EvalError) -> Stop {
        Stop::Error(Box::new(error))
    }
}

impl From<Unknown> for Stop {
    fn from(unknown: Unknown) -> Stop {
        Stop::Unknown(Arc::new(unknown))
    }
}

/// A value past a limit is refused.
impl From<Limit> for Stop {
    fn from(limit: Limit) -> Stop {
        EvalError::new(Code::Limit, format!("this passes {limit}")).into()
    }
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Stop {
        if let Halt::TooLarge(limit) = halt { limit.into() } else { Unknown::from(halt).into() }
    }
}

impl From<Halt> for Unknown {
    fn from(halt: Halt) -> Unknown {
        let (reason, help) = match halt {
            Halt::Exhausted => ("the work budget ran out".into(), Some("raise `--budget`")),
            Halt::Interrupted => (
                "the check was stopped".into(),
                Some("let it run for longer, or raise `--timeout`"),
            ),
            Halt::TooLarge(limit) => (format!("the search would pass {limit}"), None),
        };
        Unknown { reason, help: help.map(String::from), ..Unknown::default() }
    }
}

impl Stop {
    /// What becomes of this when something needs the value itself: an absent one is an error, and
    /// the bounds on an unknown one say nothing about what is made of it.
    pub fn when_used(self, argument: Option<usize>) -> Stop {
        match self {
            Stop::Absent(reason) => {
                let error = EvalError::new(Code::Absent, format!("this does not exist: {reason}"))
                    .help("`exists(…)` asks whether it does");
                EvalError { argument, ..error }.into()
            }
            Stop::Unknown(unknown) if unknown.estimate.is_some() => {
                Unknown { estimate: None, ..Unknown::clone(&unknown) }.into()
            }
            other => other,
        }
    }
}
