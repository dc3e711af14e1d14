//! A machine with variables, clocks and magnitudes, as it is written. `extended` says how it runs.

mod expression;

use std::sync::Arc;

pub use expression::{Arithmetic, Expression, Operator, Scalar, Valuation};
use rustc_hash::FxHashSet;

use super::ratio::Ratio;
use super::{Alphabet, Input, Output, State, Symbol};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extended {
    pub inputs: Alphabet<Input>,
    pub outputs: Alphabet<Output>,
    pub states: Alphabet<State>,
    pub initial: State,
    pub variables: Vec<Variable>,
    pub clocks: Vec<Symbol>,
    /// Triggers that are due together fire in this order.
    pub magnitudes: Vec<Magnitude>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: Symbol,
    /// Sorted, without repeats.
    pub range: Arc<[Scalar]>,
    /// A position in the range.
    pub start: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Magnitude {
    pub name: Symbol,
    /// For each state. Without a trigger, the counter goes on growing there.
    pub triggers: Vec<Option<Trigger>>,
}

/// The silent step that a state takes when a counter reaches the threshold, which is above 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trigger {
    pub threshold: Ratio,
    pub target: State,
}

/// A transition on one input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rule {
    pub source: State,
    pub input: Input,
    pub guard: Option<Expression>,
    pub output: Output,
    pub target: State,
    /// Variables and their new values, which are all worked out from the old ones.
    pub updates: Vec<(usize, Expression)>,
    pub zeroed_clocks: Vec<usize>,
    pub zeroed_counters: Vec<usize>,
}

impl Extended {
    /// Whether its tests hold delays as well as inputs.
    pub fn is_timed(&self) -> bool {
        !self.clocks.is_empty() || !self.magnitudes.is_empty()
    }

    /// The number of states times that of the variables' values, or `usize::MAX` if that is more.
    pub fn control_states(&self) -> usize {
        let ranges = self.variables.iter().map(|variable| variable.range.len());
        ranges.fold(self.states.len(), usize::saturating_mul)
    }

    /// Whether each state has one rule for each input, and no rule has a guard.
    pub fn is_plainly_total(&self) -> bool {
        let places: FxHashSet<_> =
            self.rules.iter().map(|rule| (rule.source, rule.input)).collect();
        self.rules.iter().all(|rule| rule.guard.is_none())
            && [places.len(), self.rules.len()] == [self.states.len() * self.inputs.len(); 2]
    }

    pub fn magnitude(&self, name: &str) -> Option<usize> {
        self.magnitudes.iter().position(|magnitude| *magnitude.name == *name)
    }

    /// The number of an output, after adding it if it is new.
    pub fn add_output(&mut self, name: &str) -> Output {
        Arc::make_mut(&mut self.outputs).intern(name)
    }

    /// Adds a state with the rules and triggers of `original`, named after it.
    pub fn add_copy(&mut self, original: State) -> State {
        let name = self.states.unused(&self.states[original], '\'');
        let copy = Arc::make_mut(&mut self.states).intern(&name);
        let own = self.rules.iter().filter(|rule| rule.source == original);
        let rules: Vec<Rule> = own.map(|rule| Rule { source: copy, ..rule.clone() }).collect();
        self.rules.extend(rules);
        for Magnitude { triggers, .. } in &mut self.magnitudes {
            triggers.push(triggers[original].clone());
        }
        copy
    }
}

impl Magnitude {
    pub fn thresholds(&self) -> impl Iterator<Item = &Ratio> + Clone {
        self.triggers.iter().flatten().map(|trigger| &trigger.threshold)
    }
}

/// A rule that goes wrong on the last input of a shortest trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakdown {
    pub rule: usize,
    pub state: Symbol,
    pub trace: Vec<Symbol>,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It gives this variable a value outside its range.
    OutOfRange(Symbol, Scalar),
    Arithmetic(Arithmetic),
    /// It computes this output, which the machine must not have.
    ForeignOutput(Symbol),
    /// An earlier rule applies too, with another result.
    Overlap,
}

impl Breakdown {
    pub fn is_overlap(&self) -> bool {
        self.cause == Cause::Overlap
    }
}
