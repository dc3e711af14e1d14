//! Static types, and subtyping.

use std::fmt;
use std::sync::Arc;

use tspec_core::Alphabet;

use super::Source;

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
    Lts(Shape),
    /// The types of an input and an output.
    Function(Arc<[Type; 2]>),
    Relation,
    /// Over a behaviour, like the five below. `Never` stands for any.
    Pair(Arc<Type>),
    Criterion(Arc<Type>),
    Reduction(Arc<[Type; 2]>),
    Suite(Arc<Type>),
    Domain(Arc<Type>),
    Hypothesis(Arc<Type>),
    Report,
    Tree,
    Wire,
}

/// An alphabet that is known without evaluating anything.
#[derive(Debug, PartialEq, Eq)]
pub struct Vocabulary {
    /// What a member is: "an input of `Turnstile`".
    pub role: String,
    pub symbols: Alphabet,
    /// The declaration or file that lists them.
    pub home: Source,
    pub is_states: bool,
}

impl Vocabulary {
    pub fn new(role: String, symbols: Alphabet, home: Source) -> Arc<Vocabulary> {
        Arc::new(Vocabulary { role, symbols, home, is_states: false })
    }
}

/// What is known of the alphabets of a machine or a transition system.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub inputs: Option<Arc<Vocabulary>>,
    pub outputs: Option<Arc<Vocabulary>>,
    pub states: Option<Arc<Vocabulary>>,
}

impl Shape {
    pub fn new(machine: &str, [inputs, outputs, states]: [Option<(Alphabet, Source)>; 3]) -> Shape {
        let vocabulary = |role: &str, is_states, known: Option<(Alphabet, Source)>| {
            let ((symbols, home), role) = (known?, format!("{role} of `{machine}`"));
            Some(Arc::new(Vocabulary { role, symbols, home, is_states }))
        };
        Shape {
            inputs: vocabulary("an input", false, inputs),
            outputs: vocabulary("an output", false, outputs),
            states: vocabulary("a state", true, states),
        }
    }

    /// The inputs, outputs and states.
    pub fn sides(&self) -> [Option<&Arc<Vocabulary>>; 3] {
        [&self.inputs, &self.outputs, &self.states].map(Option::as_ref)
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

    pub fn lts() -> Type {
        Type::Lts(Shape::default())
    }

    pub fn shape(&self) -> Option<&Shape> {
        if let Type::Machine(shape) | Type::Lts(shape) = self { Some(shape) } else { None }
    }

    pub fn vocabulary(&self) -> Option<&Arc<Vocabulary>> {
        if let Type::Symbol(known) = self { known.as_ref() } else { None }
    }

    pub fn function(input: Type, output: Type) -> Type {
        Type::Function(Arc::new([input, output]))
    }

    pub fn is_behaviour(&self) -> bool {
        matches!(self, Type::Machine(_) | Type::Lts(_) | Type::Function(_))
    }

    /// Whether it is a behaviour that says nothing of its inputs, as those of `functions()` do.
    pub fn is_vague(&self) -> bool {
        matches!(self, Type::Function(sides) if sides[0] == Type::Never) || *self == Type::Never
    }

    /// Whether a predicate on either behaviour can be asked of the other.
    pub fn is_like(&self, other: &Type) -> bool {
        (self.fits(other) || other.is_vague()) && (other.fits(self) || self.is_vague())
    }

    /// The type of a test for this behaviour.
    pub fn test(&self) -> Type {
        match self {
            Type::Machine(shape) => Type::seq(Type::Symbol(shape.inputs.clone())),
            Type::Lts(_) => Type::seq(Type::Symbol(None)),
            Type::Function(sides) => sides[0].clone(),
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
            Type::Set(element) if element.is_behaviour() || **element == Type::Never => {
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
            (Num | Symbol(_), Symbol(_)) | (Machine(_), Machine(_)) | (Lts(_), Lts(_)) => true,
            (Function(own), Function(wanted)) | (Reduction(own), Reduction(wanted)) => {
                (0..2).all(|side| own[side].fits(&wanted[side]))
            }
            (Seq(own), Seq(wanted))
            | (Pair(own), Pair(wanted))
            | (Criterion(own), Criterion(wanted))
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
            (Lts(_), Lts(_)) => Type::lts(),
            (Function(a), Function(b)) => Type::function(a[0].join(&b[0])?, a[1].join(&b[1])?),
            (Pair(a), Pair(b)) => Pair(Arc::new(a.join(b)?)),
            (Criterion(a), Criterion(b)) => Criterion(Arc::new(a.join(b)?)),
            (Seq(a), Seq(b)) => Type::seq(a.join(b)?),
            (Suite(a), Suite(b)) => Suite(Arc::new(a.join(b)?)),
            (Hypothesis(a), Hypothesis(b)) if a.is_like(b) => Hypothesis(Arc::new(a.join(b)?)),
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
        use Type::*;
        !matches!(
            self.innermost().0,
            Domain(_) | Report | Tree | Wire | Relation | Pair(_) | Criterion(_) | Reduction(_)
        )
    }

    /// Writes a type over this behaviour. `Machine` is the default, and is left out.
    fn write_within(&self, name: &str, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Function(_) | Type::Lts(_) => write!(formatter, "{name}<{self}>"),
            _ => formatter.write_str(name),
        }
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
            Type::Lts(_) => "Lts",
            Type::Function(sides) if !self.is_vague() => {
                return write!(formatter, "Function<{}, {}>", sides[0], sides[1]);
            }
            Type::Function(_) => "Function",
            Type::Relation => "Relation",
            Type::Reduction(_) => "Reduction",
            Type::Pair(over) => return over.write_within("Pair", formatter),
            Type::Criterion(over) => return over.write_within("Criterion", formatter),
            Type::Suite(over) => return over.write_within("Suite", formatter),
            Type::Domain(over) => return over.write_within("Domain", formatter),
            Type::Hypothesis(over) => return over.write_within("Hypothesis", formatter),
            Type::Report => "Report",
            Type::Tree => "Tree",
            Type::Wire => "Wire",
        })
    }
}
