//! Matching the types of arguments against those of an entry.

use std::sync::Arc;

use super::signature::Sig;
use crate::value::{Shape, Type};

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
