//! What each word of an item means, for editors.

use std::sync::Arc;

use tspec_core::Symbol;

use super::{File, ItemKey};
use crate::builtins::Builtin;
use crate::syntax::tree::NodeId;
use crate::value::{Type, Vocabulary};

#[derive(Clone, Debug)]
pub enum Meaning {
    Declaration(ItemKey),
    /// With the item that binds it, which for a named argument is the helper.
    Binder(ItemKey, Local),
    /// With the alphabet that its place expects.
    Symbol(Option<Arc<Vocabulary>>),
    Magnitude,
    Builtin(&'static Builtin),
    /// The name of an argument of a built-in.
    Parameter(&'static Builtin),
    Load,
    /// The path of an import or a `load`.
    File(File),
    Type,
}

/// A parameter, a variable of a machine, or what a lambda or `for` binds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    pub name: Symbol,
    pub of_type: Type,
    pub binder: NodeId,
}

/// What may stand at a place.
pub enum Expectation {
    /// With the locals in scope.
    Value(Option<Type>, Vec<Local>),
    Symbol(Option<Arc<Vocabulary>>),
    /// One of a machine's variables, clocks and magnitudes.
    Variable(Vec<Local>),
    /// A member of this type.
    Member(Type),
    Property(Type),
    Type,
    OneOf(Vec<&'static str>),
}

pub struct Annotations {
    /// For each node. A word has none if a mistake keeps the checker from it.
    pub meanings: Vec<Option<Meaning>>,
    pub(super) cursor: Option<NodeId>,
    /// What may stand in the place of the cursor's word.
    pub expectation: Option<Expectation>,
}
