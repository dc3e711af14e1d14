//! All declarations of one spec are about one kind of behaviour, which settles the types.

use crate::builtins::Sig;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum World {
    Machines,
    Variables,
    Clocks,
    Magnitudes,
    Systems,
    Functions,
    Formulas,
    Programs,
}

impl World {
    pub const ALL: [World; 8] = {
        use World::*;
        [Machines, Variables, Clocks, Magnitudes, Systems, Functions, Formulas, Programs]
    };

    pub fn has_functions(self) -> bool {
        matches!(self, World::Functions | World::Formulas | World::Programs)
    }

    pub fn has_machines(self) -> bool {
        !self.has_functions() && self != World::Systems
    }

    pub fn test(self) -> Type {
        if self.has_functions() { Type::Input } else { Type::Seq(Type::Input.into()) }
    }

    /// How the steps of a test are written.
    pub fn inputs(self) -> &'static [&'static str] {
        match self {
            World::Clocks => &["a", "b", "a", "b", "wait(1)", "wait(2)"],
            World::Magnitudes => &["a", "b", "a", "b", "km(1)", "km(0.5)", "km(2)"],
            World::Functions => &["a", "b", "c", "d"],
            World::Formulas => &["{}", "{p}", "{q}", "{p, q}", "{r}", "{p, r}", "{p, q, r}"],
            World::Programs => &["0", "1", "2", "7"],
            _ => &["a", "b"],
        }
    }

    pub fn alphabets(self) -> String {
        let inputs = if self == World::Functions { "a, b, c, d" } else { "a, b" };
        format!("inputs In {{ {inputs} }}\noutputs Out = 0..=2;\n")
    }
}

/// A type within one world, which has one kind of behaviour and one alphabet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Num,
    Input,
    Output,
    State,
    Seq(Box<Type>),
    Set(Box<Type>),
    Behaviour,
    Suite,
    Domain,
    Hypothesis,
    Pair,
    Criterion,
    Reduction,
    Report,
    Tree,
    Lambda(Box<Type>, Box<Type>),
}

impl Type {
    pub fn set(self) -> Type {
        Type::Set(self.into())
    }
}

/// The type in this world when `T` is `t`, unless it belongs to another world.
pub fn settle(sig: Sig, t: &Type, world: World) -> Option<Type> {
    let inner = |sig: &Sig| settle(*sig, t, world).map(Box::new);
    Some(match sig {
        Sig::Machine | Sig::Unfolded | Sig::Suite | Sig::Domain if !world.has_machines() => {
            return None;
        }
        Sig::Function | Sig::FunctionTo(_) | Sig::Functions if !world.has_functions() => {
            return None;
        }
        Sig::Lts | Sig::Systems if world != World::Systems => return None,
        Sig::Bool => Type::Bool,
        Sig::Num => Type::Num,
        Sig::Symbol | Sig::Input => Type::Input,
        Sig::Output | Sig::NewSymbol => Type::Output,
        Sig::State => Type::State,
        Sig::T | Sig::SameT => t.clone(),
        Sig::Seq(item) => Type::Seq(inner(item)?),
        Sig::Set(member) => Type::Set(inner(member)?),
        Sig::Test | Sig::TargetTest => world.test(),
        Sig::Machine
        | Sig::Unfolded
        | Sig::Lts
        | Sig::Behaviour
        | Sig::Function
        | Sig::FunctionTo(_) => Type::Behaviour,
        Sig::Suite | Sig::AnySuite => Type::Suite,
        Sig::Domain | Sig::AnyDomain | Sig::Functions | Sig::Systems => Type::Domain,
        Sig::Hypothesis => Type::Hypothesis,
        Sig::Pair => Type::Pair,
        Sig::Criterion => Type::Criterion,
        Sig::Reduction => Type::Reduction,
        Sig::Report => Type::Report,
        Sig::Tree => Type::Tree,
        Sig::Tied(tied) => *inner(tied)?,
        Sig::Lambda(parameter, result) => Type::Lambda(inner(parameter)?, inner(result)?),
    })
}
