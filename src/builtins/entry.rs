//! Entries of the table, and the macro that writes them.

use std::fmt;

use super::Call;
use super::signature::Sig;
use crate::value::Outcome;

/// Defines `TABLE` from entries that are written as documented functions:
///
/// ```text
/// /// The outputs for a word, from the initial state.
/// /// Example: `run(Gate, [coin, push]) == [none, free]`
/// fn run(call: &mut Call, machine: Machine, word: At<Word>) -> Seq<Output> { … }
/// ```
///
/// The signature has the language's types, from [`types`](super::types). The body gets each argument
/// as that type's Rust value, evaluated from left to right, and returns an [`Outcome`]. A test asserts
/// the example, with the declarations at the top of `docs/builtins.md`.
///
/// `#[member]`, `#[property]` or `#[operator]` gives another form than a function. It may have the
/// name, as in `#[operator("+")]`, and then a notation, as in `written = "{function}({input})"`.
macro_rules! builtins {
    (@form) => { $crate::builtins::entry::Form::Function };
    (@form member) => { $crate::builtins::entry::Form::Member };
    (@form operator) => { $crate::builtins::entry::Form::Operator };
    (@form property) => { $crate::builtins::entry::Form::Property };
    (@first $first:expr $(, $rest:expr)?) => { $first };
    // Only in a signature do the language's types hide the file's own.
    (@type $type:ty, $($item:tt)+) => {{
        use $crate::builtins::types::*;
        <$type as Type>::$($item)+
    }};
    ($(
        $(#[$($attribute:tt)+])+
        fn $name:ident($call:ident: &mut Call $(, $parameter:ident: $type:ty)* $(,)?) -> $result:ty
        $body:block
    )*) => {
        pub static TABLE: &[$crate::builtins::entry::Builtin] = &[$(
            builtins!(@entry [] $([$($attribute)+])+ {
                $name,
                &[$($crate::builtins::entry::Parameter {
                    name: stringify!($parameter),
                    sig: builtins!(@type $type, SIG),
                    is_optional: builtins!(@type $type, IS_OPTIONAL),
                }),*],
                builtins!(@type $result, SIG),
                |$call: &mut $crate::builtins::Call| {
                    #[allow(unused_mut, unused_variables)]
                    let (call, mut positions) = (&mut *$call, 0..usize::MAX);
                    $(let $parameter =
                        builtins!(@type $type, read(call, positions.next().unwrap_or_default()))?;)*
                    $body
                }
            })
        ),*];
    };
    (@entry [$($docs:literal)*] [doc = $doc:literal] $($rest:tt)+) => {
        builtins!(@entry [$($docs)* $doc] $($rest)+)
    };
    (@entry [$($docs:literal)+]
        $([$form:ident $(($spelling:literal $(, written = $written:literal)?))?])?
        { $name:ident, $parameters:expr, $result:expr, $run:expr }
    ) => {
        $crate::builtins::entry::Builtin {
            form: builtins!(@form $($form)?),
            name: builtins!(@first $($($spelling,)?)? stringify!($name)),
            written: builtins!(@first $($($(Some($written),)?)?)? None),
            parameters: $parameters,
            result: $result,
            documentation: concat!($($docs),+),
            run: $run,
        }
    };
}

pub(super) use builtins;

pub struct Builtin {
    pub form: Form,
    /// A property's name has its arguments in braces and ends with its preposition:
    /// `{k}-{A}-complete`, `equivalent to`.
    pub name: &'static str,
    /// The notation of an operator that is neither prefix nor infix, with parameters in braces.
    pub written: Option<&'static str>,
    pub parameters: &'static [Parameter],
    pub result: Sig,
    pub(super) documentation: &'static str,
    pub run: fn(&mut Call) -> Outcome,
}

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

impl Builtin {
    pub fn description(&self) -> &'static str {
        self.sections().0.trim()
    }

    /// A claim that holds.
    pub fn example(&self) -> &'static str {
        self.sections().1.trim_matches([' ', '`'])
    }

    fn sections(&self) -> (&'static str, &'static str) {
        self.documentation.split_once("Example:").unwrap_or((self.documentation, ""))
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
