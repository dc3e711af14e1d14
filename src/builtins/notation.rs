//! Entries and their types as the reference and the editor show them.

use std::fmt;

use super::bindings::Bindings;
use super::entry::{Builtin, Form, Parameter};
use super::signature::Sig;

/// How it is written, with its types.
impl fmt::Display for Builtin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Builtin { name, parameters, result, .. } = self;
        let sigs: Vec<Sig> = parameters.iter().map(|parameter| parameter.sig).collect();
        match (self.form, &sigs[..]) {
            _ if let Some(template) = self.written => {
                let fill = |text: String, each: &Parameter| {
                    text.replace(&format!("{{{}}}", each.name), &each.sig.to_string())
                };
                write!(formatter, "{}: {result}", parameters.iter().fold(template.into(), fill))
            }
            (Form::Operator, [only]) => write!(formatter, "{name} {only}: {result}"),
            (Form::Operator, [left, right]) => write!(formatter, "{left} {name} {right}: {result}"),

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
