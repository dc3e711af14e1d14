//! Entries of the table, and the types in them.

use std::fmt;

use super::Call;
use crate::value::Outcome;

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
