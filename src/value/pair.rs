//! Pairs of candidates and correct ones, and all that is about a pair.

use std::sync::Arc;

use tspec_core::Symbol;
use tspec_core::classes::{Candidates, Formalism};
use tspec_core::finite::{Machines, Table, Uniform};
use tspec_core::machine::Machine;
use tspec_core::pair::{self, Predicate, Undecided};
use tspec_core::ratio::Ratio;
use tspec_core::solve::Budget;

use super::{Function, Model, Origin, Relation, Set, Value};

/// A set of candidates of any kind of behaviour.
pub type Domain = pair::Domain<Value, Family>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Family {
    /// What a hypothesis that excludes starts from.
    Everything,
    Machines(pair::Family),
    /// Machines that the Mealy decider does not take as they are.
    Formalism(Arc<Formalism>),
    /// The machines that match this one to a tolerance.
    Within(Model, Ratio),
    /// The deterministic functions that are right on at most so many inputs.
    Agreeing(usize),
    /// All deterministic functions.
    Functions,
    /// Those that are right or wrong on the whole of each part.
    Uniform(Arc<[Set]>),
    /// Hennessy's finite-state trees, over the actions of the specification.
    AcceptanceTrees,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    pub name: Symbol,
    pub candidates: Domain,
    pub correct: Domain,
    /// The hypotheses that narrow both.
    pub assumed: Vec<Domain>,
    pub relation: Option<Arc<Relation>>,
    /// The behaviour whose inputs the pair has: the first correct one, if there is any.
    pub example: Value,
    /// The candidates before `assumed`, if they are listed.
    pub whole: Option<Arc<Listing>>,
}

/// Finitely many candidates, each once, ready for the finite theory.
#[derive(Debug)]
pub struct Listing {
    pub correct: Vec<Value>,
    /// Empty where the engine has stand-ins.
    pub faulty: Vec<Value>,
    pub engine: Engine,
    /// Whether a hypothesis would have removed the specification, had that been allowed.
    pub excludes_specification: bool,
}

#[derive(Debug)]
pub enum Engine {
    /// Its tests are the inputs of the pair's example.
    Table(Arc<Table>),
    Uniform(Uniform),
    Machines(Machines),
}

/// The engine follows from the candidates and their pair.
impl PartialEq for Listing {
    fn eq(&self, other: &Listing) -> bool {
        (&self.correct, &self.faulty) == (&other.correct, &other.faulty)
    }
}

impl Eq for Listing {}

/// Tests, tied to the pair that they are about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suite {
    pub pair: Arc<Pair>,
    /// Words are spelt in the alphabet of the pair's example.
    pub tests: Set,
}

/// A suite for one deterministic machine, as the Mealy decider takes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineSuite {
    pub suite: pair::Suite<Machine>,
    /// That of the specification.
    pub origin: Arc<Origin>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Hypothesis {
    pub name: Symbol,
    pub weight: super::Number,
    /// The candidates that it keeps.
    pub domain: Domain,
    /// What it is `for`.
    pub subject: Option<Arc<Pair>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Criterion {
    pub obligations: Obligations,
    /// What it is `for`.
    pub subject: Option<Arc<Pair>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obligations {
    /// A suite must have a test of each set.
    Hits(Arc<[Set]>),
    /// A suite must catch each candidate.
    Kills(Arc<[Value]>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reduction {
    pub name: Symbol,
    pub source: Arc<Pair>,
    pub target: Arc<Pair>,
    /// From a test of the target to a set of tests of the source.
    pub rule: Closure,
}

type Body = dyn Fn(Value, &Budget) -> Result<Value, Undecided> + Send + Sync;

/// A lambda that outlives its declaration. Two are equal only if one is a clone of the other.
#[derive(Clone)]
pub struct Closure(pub Arc<Body>);

impl PartialEq for Closure {
    fn eq(&self, other: &Closure) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Closure {}

impl std::fmt::Debug for Closure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Closure")
    }
}

impl Pair {
    /// All deterministic, total machines, of which those that conform to `model` are correct.
    pub fn of_machine(model: &Model) -> Pair {
        let example = Value::Machine(model.clone());
        Pair {
            name: model.origin.name.clone(),
            candidates: Domain::Described(if model.machine.is_timed() {
                Family::Everything
            } else {
                Family::Machines(pair::Family::All)
            }),
            correct: Domain::Listed([example.clone()].into()),
            assumed: Vec::new(),
            relation: None,
            example,
            whole: None,
        }
    }

    pub fn under(&self, hypothesis: Domain) -> Pair {
        let mut narrowed = self.clone();
        narrowed.assumed.push(hypothesis);
        narrowed
    }

    /// The candidates that the hypotheses leave, apart from the correct ones.
    pub fn narrowed(&self) -> Domain {
        self.assumed.iter().cloned().fold(self.candidates.clone(), Domain::intersection)
    }

    /// The only correct candidate.
    pub fn specification(&self) -> Option<&Value> {
        match &self.correct {
            Domain::Listed(members) if members.len() == 1 => Some(&members[0]),
            _ => None,
        }
    }

    /// Whether its tests may hold delays.
    pub fn is_timed(&self) -> bool {
        self.correct.has_timed()
            || self.candidates.has_timed()
            || self.assumed.iter().any(Domain::has_timed)
    }

    /// The relation, unless it tells all outputs apart.
    pub fn confusing_relation(&self) -> Option<&Relation> {
        self.relation.as_deref().filter(|relation| !relation.table.is_inequality())
    }

    pub fn function(&self) -> Option<&Function> {
        if let Value::Function(function) = &self.example { Some(function) } else { None }
    }
}

impl Suite {
    /// The same suite, if it is for one deterministic machine and all outputs can be told apart.
    pub fn for_machine(&self) -> Option<MachineSuite> {
        let Value::Machine(Model { machine, origin }) = self.pair.specification()? else {
            return None;
        };
        let is_plain = self.pair.confusing_relation().is_none();
        machine.table().ok().filter(|_| is_plain && !machine.is_timed())?;
        let pair = pair::Pair {
            candidates: self.pair.narrowed().of_machines()?,
            specification: machine.clone(),
        };
        let suite = pair::Suite { pair: Arc::new(pair), tests: self.tests.as_words()?.words };
        Some(MachineSuite { suite, origin: origin.clone() })
    }

    pub fn under(&self, hypothesis: Domain) -> Suite {
        Suite { pair: Arc::new(self.pair.under(hypothesis)), tests: self.tests.clone() }
    }
}

impl MachineSuite {
    pub fn subject(&self) -> Model {
        Model { machine: self.suite.pair.specification.clone(), origin: self.origin.clone() }
    }
}

/// A domain of values, seen as one of machines.
pub trait MachineDomain {
    /// The same domain for the Mealy decider, if that knows all its families.
    fn of_machines(&self) -> Option<pair::Domain<Machine>>;
    /// The same domain for the classifier, if it is one of machines.
    fn of_formalisms(&self) -> Option<Candidates>;
    fn has_timed(&self) -> bool;
}

impl MachineDomain for Domain {
    fn of_machines(&self) -> Option<pair::Domain<Machine>> {
        self.of_formalisms()?.for_decider()
    }

    fn has_timed(&self) -> bool {
        match self {
            Domain::Listed(members) => members
                .iter()
                .any(|member| matches!(member, Value::Machine(model) if model.machine.is_timed())),
            Domain::Described(Family::Formalism(formalism)) => formalism.is_timed(),
            Domain::Described(family) => matches!(family, Family::Within(..)),
            Domain::Satisfying(_) => false,
            Domain::Union(parts) | Domain::Intersection(parts) | Domain::Without(parts) => {
                parts.iter().any(Domain::has_timed)
            }
        }
    }

    fn of_formalisms(&self) -> Option<Candidates> {
        let both = |parts: &[Domain; 2]| {
            Some(Arc::new([parts[0].of_formalisms()?, parts[1].of_formalisms()?]))
        };
        let machine = |member: &Value| {
            if let Value::Machine(model) = member { Some(model.machine.clone()) } else { None }
        };
        Some(match self {
            Domain::Listed(members) => {
                pair::Domain::Listed(members.iter().map(machine).collect::<Option<_>>()?)
            }
            Domain::Described(Family::Everything) => pair::Domain::Described(Formalism::Everything),
            Domain::Described(Family::Machines(family)) => {
                pair::Domain::Described(Formalism::Mealy(family.clone()))
            }
            Domain::Described(Family::Formalism(formalism)) => {
                pair::Domain::Described(Formalism::clone(formalism))
            }
            Domain::Described(Family::Within(model, tolerance)) => {
                pair::Domain::Described(Formalism::Within(model.machine.clone(), tolerance.clone()))
            }
            Domain::Described(_) => return None,
            Domain::Satisfying(Predicate(test)) => {
                let test = test.clone();
                pair::Domain::Satisfying(Predicate(Arc::new(move |machine: &Machine, budget| {
                    test(
                        &Value::Machine(Model::new(machine.clone(), "the candidate", None)),
                        budget,
                    )
                })))
            }
            Domain::Union(parts) => pair::Domain::Union(both(parts)?),
            Domain::Intersection(parts) => pair::Domain::Intersection(both(parts)?),
            Domain::Without(parts) => pair::Domain::Without(both(parts)?),
        })
    }
}
