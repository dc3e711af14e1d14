use std::fmt;
use std::sync::Arc;

use crate::theory::{Alphabet, Symbol};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// The type of something that has an error. It fits anywhere, so that no second error follows.
    Error,
    /// The element type of `{}` and `[]`.
    Never,
    Bool,
    Num,
    /// The alphabet, if it is known, guides names and suggestions. It plays no part in subtyping.
    Symbol(Option<Arc<Vocabulary>>),
    Seq(Arc<Type>),
    Set(Arc<Type>),
    Machine(Shape),
    /// Over a behaviour, like the two below.
    Suite(Arc<Type>),
    Domain(Arc<Type>),
    Hypothesis(Arc<Type>),
    Report,
    Tree,
}

/// An alphabet that is known without evaluating anything.
#[derive(Debug, PartialEq, Eq)]
pub struct Vocabulary {
    /// What a member is: "an input of `Turnstile`".
    pub role: String,
    pub symbols: Alphabet,
}

/// What is known of a machine's alphabets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub inputs: Option<Arc<Vocabulary>>,
    pub outputs: Option<Arc<Vocabulary>>,
    pub states: Option<Arc<Vocabulary>>,
}

impl Shape {
    pub fn new(machine: &Symbol, [inputs, outputs, states]: [Option<Alphabet>; 3]) -> Shape {
        let vocabulary = |role: &str, symbols: Option<Alphabet>| {
            Some(Arc::new(Vocabulary { role: format!("{role} of `{machine}`"), symbols: symbols? }))
        };
        Shape {
            inputs: vocabulary("an input", inputs),
            outputs: vocabulary("an output", outputs),
            states: vocabulary("a state", states),
        }
    }
}

impl Type {
    pub fn seq(element: Type) -> Type {
        Type::Seq(Arc::new(element))
    }

    pub fn set(element: Type) -> Type {
        Type::Set(Arc::new(element))
    }

    pub fn machine() -> Type {
        Type::Machine(Shape::default())
    }

    /// The type of a test for this behaviour.
    pub fn test(&self) -> Type {
        match self {
            Type::Machine(shape) => Type::seq(Type::Symbol(shape.inputs.clone())),
            other => other.clone(),
        }
    }

    /// The type of the members, if this is a set or a suite.
    pub fn element(&self) -> Option<Type> {
        match self {
            Type::Set(element) => Some(Type::clone(element)),
            Type::Suite(behaviour) => Some(behaviour.test()),
            Type::Error | Type::Never => Some(self.clone()),
            _ => None,
        }
    }

    /// The type of the candidates, if this is a domain.
    pub fn candidate(&self) -> Option<Type> {
        match self {
            Type::Domain(behaviour) | Type::Hypothesis(behaviour) => Some(Type::clone(behaviour)),
            Type::Set(element) if matches!(**element, Type::Machine(_) | Type::Never) => {
                Some(Type::clone(element))
            }
            _ => None,
        }
    }

    /// Subtyping, the only coercion.
    pub fn fits(&self, wanted: &Type) -> bool {
        use Type::*;
        match (self, wanted) {
            (Error | Never, _) | (_, Error) => true,
            (Num | Symbol(_), Symbol(_)) | (Machine(_), Machine(_)) => true,
            (Seq(own), Seq(wanted))
            | (Suite(own), Suite(wanted))
            | (Hypothesis(own), Hypothesis(wanted)) => own.fits(wanted),
            (_, Set(wanted)) => self.element().is_some_and(|own| own.fits(wanted)),
            (_, Domain(wanted)) => self.candidate().is_some_and(|own| own.fits(wanted)),
            _ => self == wanted,
        }
    }

    /// The least type that both fit.
    pub fn join(&self, other: &Type) -> Option<Type> {
        use Type::*;
        Some(match (self, other) {
            _ if self == other => self.clone(),
            (Error, _) | (_, Error) => Error,
            (Never, only) | (only, Never) => only.clone(),
            (Num | Symbol(_), Num | Symbol(_)) => Symbol(None),
            (Machine(_), Machine(_)) => Type::machine(),
            (Seq(a), Seq(b)) => Type::seq(a.join(b)?),
            (Suite(a), Suite(b)) => Suite(Arc::new(a.join(b)?)),
            (Hypothesis(a), Hypothesis(b)) => Hypothesis(Arc::new(a.join(b)?)),
            (Set(_) | Suite(_), Set(_) | Suite(_)) => {
                Type::set(self.element()?.join(&other.element()?)?)
            }
            _ => Domain(Arc::new(self.candidate()?.join(&other.candidate()?)?)),
        })
    }

    /// The same type without what is known of its symbols' alphabet.
    pub fn widened(&self) -> Type {
        match self {
            Type::Symbol(_) => Type::Symbol(None),
            Type::Seq(element) => Type::seq(element.widened()),
            Type::Set(_) | Type::Suite(_) => {
                self.element().map_or(Type::Error, |element| Type::set(element.widened()))
            }
            other => other.clone(),
        }
    }

    /// What is left inside all sets and sequences, and how many of them there are.
    pub fn innermost(&self) -> (&Type, usize) {
        let (mut inner, mut depth) = (self, 0);
        while let Type::Seq(element) | Type::Set(element) = inner {
            (inner, depth) = (element, depth + 1);
        }
        (inner, depth)
    }

    pub fn has_equality(&self) -> bool {
        !matches!(self.innermost().0, Type::Domain(_) | Type::Report | Type::Tree)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Type::Seq(element) => return write!(formatter, "Seq<{element}>"),
            Type::Set(element) => return write!(formatter, "Set<{element}>"),
            Type::Error | Type::Never => "_",
            Type::Bool => "Bool",
            Type::Num => "Num",
            Type::Symbol(_) => "Symbol",
            Type::Machine(_) => "Machine",
            Type::Suite(_) => "Suite",
            Type::Domain(_) => "Domain",
            Type::Hypothesis(_) => "Hypothesis",
            Type::Report => "Report",
            Type::Tree => "Tree",
        })
    }
}
