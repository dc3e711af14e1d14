//! Entries of the table, and the types in them.

use std::fmt;
use std::sync::Arc;

use super::Call;
use crate::value::{Outcome, Shape, Type};

pub struct Builtin {
    pub form: Form,
    /// A property's name has its arguments in braces and ends with its preposition:
    /// `{k}-{A}-complete`, `equivalent to`.
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub result: Sig,
    pub doc: &'static str,
    pub run: Run,
}

type Run = fn(&mut Call) -> Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Function,
    Operator,
    Member,
    /// Its first parameter is the subject of `is`.
    Property,
}

pub struct Parameter {
    pub name: &'static str,
    pub sig: Sig,
    pub is_optional: bool,
}

/// A type that may depend on the arguments. The *subject* is the first behaviour given, or the
/// one that a suite, pair or domain is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sig {
    Bool,
    Num,
    Symbol,
    /// One of the subject's.
    Input,
    Output,
    State,
    /// A symbol that need not be in any alphabet yet.
    NewSymbol,
    /// The least type that all arguments in its place fit.
    T,
    /// Like `T`, but compared with it, so a bare symbol must be in the same alphabet.
    SameT,
    Seq(&'static Sig),
    Set(&'static Sig),
    Machine,
    Lts,
    /// Over machines.
    Suite,
    Domain,
    /// The subject's kind of behaviour, which the ones below are over too.
    Behaviour,
    Test,
    Function,
    /// A function with the subject's inputs and these outputs.
    FunctionTo(&'static Sig),
    AnySuite,
    AnyDomain,
    Hypothesis,
    Pair,
    Criterion,
    /// Its source is the subject.
    Reduction,
    /// A test of the target of the reduction given.
    TargetTest,
    /// As a result: a domain that fits any functions.
    Functions,
    /// As a result: a machine that has the subject's inputs and more.
    Unfolded,
    /// As a result: a domain of transition systems.
    Systems,
    Report,
    Tree,
    /// As a result: a suite with the subject of the first argument that is one, if any is.
    Tied(&'static Sig),
    Lambda(&'static Sig, &'static Sig),
}

impl Sig {
    pub const WORD: Sig = Sig::Seq(&Sig::Input);
    pub const WORDS: Sig = Sig::Set(&Sig::WORD);
    pub const TESTS: Sig = Sig::Set(&Sig::Test);
    pub const TEST_SETS: Sig = Sig::Set(&Sig::TESTS);
}

pub const fn required(name: &'static str, sig: Sig) -> Parameter {
    Parameter { name, sig, is_optional: false }
}

pub const fn optional(name: &'static str, sig: Sig) -> Parameter {
    Parameter { name, sig, is_optional: true }
}

pub const fn function(
    name: &'static str,
    parameters: &'static [Parameter],
    result: Sig,
    doc: &'static str,
    run: Run,
) -> Builtin {
    Builtin { form: Form::Function, name, parameters, result, doc, run }
}

pub const fn operator(
    name: &'static str,
    parameters: &'static [Parameter],
    result: Sig,
    doc: &'static str,
    run: Run,
) -> Builtin {
    Builtin { form: Form::Operator, ..function(name, parameters, result, doc, run) }
}

pub const fn member(
    name: &'static str,
    parameters: &'static [Parameter],
    result: Sig,
    doc: &'static str,
    run: Run,
) -> Builtin {
    Builtin { form: Form::Member, ..function(name, parameters, result, doc, run) }
}

pub const fn property(
    name: &'static str,
    parameters: &'static [Parameter],
    doc: &'static str,
    run: Run,
) -> Builtin {
    Builtin { form: Form::Property, ..function(name, parameters, Sig::Bool, doc, run) }
}

/// What the arguments so far have settled.
#[derive(Clone, Default)]
pub struct Bindings {
    t: Option<Type>,
    subject: Option<Type>,
    target: Option<Type>,
}

impl Bindings {
    /// Whether an argument of type `actual` fits `sig`, after binding what it settles.
    pub fn accept(&mut self, sig: Sig, actual: &Type) -> bool {
        match (sig, actual) {
            (Sig::T | Sig::SameT, _) => {
                let joined =
                    self.t.as_ref().map_or(Some(actual.clone()), |bound| bound.join(actual));
                joined
                    .filter(|joined| sig == Sig::T || joined.has_equality())
                    .map(|joined| self.t = Some(joined))
                    .is_some()
            }
            (Sig::Seq(inner), Type::Seq(element)) => self.accept(*inner, element),
            (Sig::Set(inner), _) => {
                actual.element().is_some_and(|element| self.accept(*inner, &element))
            }
            (Sig::Tied(inner), _) => self.accept(*inner, actual),
            (Sig::Suite, Type::Suite(behaviour)) => self.accept(Sig::Machine, behaviour),
            (Sig::Machine, Type::Machine(_))
            | (Sig::Lts, Type::Lts(_))
            | (Sig::Function, Type::Function(_)) => self.bind(actual),
            (Sig::Behaviour, _) if actual.is_behaviour() => self.bind(actual),
            (Sig::AnySuite, Type::Suite(over))
            | (Sig::Hypothesis, Type::Hypothesis(over))
            | (Sig::Pair, Type::Pair(over))
            | (Sig::Criterion, Type::Criterion(over)) => self.bind(over),
            (Sig::AnyDomain, _) if let Some(over) = actual.candidate() => self.bind(&over),
            (Sig::Reduction, Type::Reduction(sides)) => {
                self.target = Some(sides[1].clone());
                self.bind(&sides[0])
            }
            // Without a subject, any set of tests will do.
            (Sig::Test, _) if self.subject.as_ref().is_none_or(Type::is_vague) => true,
            _ => actual.fits(&self.resolve(sig)),
        }
    }

    /// The first behaviour that says what its inputs are stays the subject. Later ones must be like it.
    fn bind(&mut self, behaviour: &Type) -> bool {
        let subject = self.subject.get_or_insert(Type::Never);
        let Some(joined) = subject.join(behaviour).filter(|_| subject.is_like(behaviour)) else {
            return false;
        };
        if subject.is_vague() {
            *subject = joined;
        }
        true
    }

    pub fn resolve(&self, sig: Sig) -> Type {
        let behaviour = self.subject.clone().unwrap_or(Type::Never);
        let subject = || behaviour.shape().cloned().unwrap_or_default();
        let over = || Arc::new(behaviour.clone());
        match sig {
            Sig::Input if let Type::Function(sides) = &behaviour => sides[0].clone(),
            Sig::Output if let Type::Function(sides) = &behaviour => sides[1].clone(),
            Sig::Bool => Type::Bool,
            Sig::Num => Type::Num,
            Sig::Symbol | Sig::NewSymbol => Type::Symbol(None),
            Sig::Input => Type::Symbol(subject().inputs),
            Sig::Output => Type::Symbol(subject().outputs),
            Sig::State => Type::Symbol(subject().states),
            Sig::T | Sig::SameT => self.t.clone().unwrap_or(Type::Never),
            Sig::Seq(inner) => Type::seq(self.resolve(*inner)),
            Sig::Set(inner) => Type::set(self.resolve(*inner)),
            // A machine made from the subject has its inputs, but maybe other outputs and states.
            Sig::Machine => Type::Machine(Shape { inputs: subject().inputs, ..Shape::default() }),
            Sig::Lts => Type::Lts(Shape { states: None, ..subject() }),
            Sig::Unfolded => Type::machine(),
            Sig::Systems => Type::Domain(Arc::new(Type::lts())),
            Sig::Suite => Type::Suite(Arc::new(Type::Machine(subject()))),
            Sig::Domain => Type::Domain(Arc::new(Type::machine())),
            Sig::Behaviour if matches!(behaviour, Type::Machine(_)) => self.resolve(Sig::Machine),
            Sig::Behaviour => behaviour,
            Sig::Test => behaviour.test(),
            Sig::Function if matches!(behaviour, Type::Function(_)) => behaviour,
            Sig::Function => Type::function(Type::Never, Type::Never),
            Sig::FunctionTo(output) => Type::function(behaviour.test(), self.resolve(*output)),
            Sig::AnySuite => Type::Suite(over()),
            Sig::AnyDomain => Type::Domain(Arc::new(self.resolve(Sig::Behaviour))),
            Sig::Functions => Type::Domain(Arc::new(Type::function(Type::Never, Type::Never))),
            Sig::Hypothesis => Type::Hypothesis(over()),
            Sig::Pair => Type::Pair(over()),
            Sig::Criterion => Type::Criterion(over()),
            Sig::Reduction => {
                Type::Reduction(Arc::new([behaviour, self.target.clone().unwrap_or(Type::Never)]))
            }
            Sig::TargetTest => self.target.as_ref().map_or(Type::Never, Type::test),
            Sig::Report => Type::Report,
            Sig::Tree => Type::Tree,
            Sig::Tied(inner) | Sig::Lambda(_, inner) => self.resolve(*inner),
        }
    }

    /// The type to expect of the next argument. `outer` is what the place of the whole call settles.
    pub fn expect(&self, sig: Sig, outer: Option<&Bindings>) -> Type {
        let own =
            if sig == Sig::SameT { self.t.clone() } else { self.t.as_ref().map(Type::widened) };
        let t = outer.and_then(|outer| outer.t.clone()).filter(|t| *t != Type::Never).or(own);
        // What a criterion is declared for says what the sets in it hold.
        let outer = outer.and_then(|outer| outer.subject.clone()).filter(|_| sig == Sig::TEST_SETS);
        Bindings { t, subject: self.subject.clone().or(outer), target: self.target.clone() }
            .resolve(sig)
    }
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Builtin) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Builtin {}

impl fmt::Debug for Builtin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

/// How it is written, with its types.
impl fmt::Display for Builtin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Builtin { name, parameters, result, .. } = self;
        let sigs: Vec<Sig> = parameters.iter().map(|parameter| parameter.sig).collect();
        match (self.form, &sigs[..]) {
            (Form::Operator, [callee, argument]) if *name == "()" => {
                write!(formatter, "{callee}({argument}): {result}")
            }
            (Form::Operator, [only]) => write!(formatter, "{name} {only}: {result}"),
            (Form::Operator, [left, right]) => write!(formatter, "{left} {name} {right}: {result}"),
            (Form::Operator, [pair, _, evidence]) if *name == "via" => {
                write!(formatter, "{pair} in Class Num via {evidence}: {result}")
            }
            (Form::Operator, _) => {
                write!(formatter, "if Bool then {result} else {result}: {result}")
            }
            (Form::Member, [of]) => write!(formatter, "{of}.{name}: {result}"),
            (Form::Property, [subject, rest @ ..]) => {
                write!(formatter, "{subject} is {}", name.replace(['{', '}'], ""))?;
                rest.last()
                    .filter(|_| name.contains(' '))
                    .map_or(Ok(()), |operand| write!(formatter, " {operand}"))
            }
            _ => {
                let describe = |each: &Parameter| {
                    format!(
                        "{}{}: {}",
                        each.name,
                        if each.is_optional { "?" } else { "" },
                        each.sig
                    )
                };
                write!(
                    formatter,
                    "{name}({}): {result}",
                    parameters.iter().map(describe).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}

impl fmt::Display for Sig {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Sig::T | Sig::SameT => formatter.write_str("T"),
            Sig::Seq(inner) => write!(formatter, "Seq<{inner}>"),
            Sig::Set(inner) => write!(formatter, "Set<{inner}>"),
            Sig::Behaviour => formatter.write_str("Behaviour"),
            Sig::Test | Sig::TargetTest => formatter.write_str("Test"),
            Sig::Tied(inner) => inner.fmt(formatter),
            Sig::Lambda(parameter, result) => write!(formatter, "|{parameter}| {result}"),
            simple => Bindings::default().resolve(*simple).fmt(formatter),
        }
    }
}
