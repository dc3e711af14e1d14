//! The value of an expression that a command was given.

use std::io;
use std::path::Path;

use super::streams::has_colour;
use crate::eval::{Evaluation, Session};
use crate::report::{Format, render};
use crate::source::Diagnostic;
use crate::value::Value;

/// Diagnostics go to standard error. A mistake anywhere in the spec is an error, since it may have
/// changed what a name means.
pub fn evaluate(session: &Session, expression: &str, spec: Option<&Path>) -> io::Result<Value> {
    let Evaluation { mut value, mut report } = session.evaluate(expression, spec);
    if let Some(spec) = spec.filter(|_| !report.diagnostics.iter().any(Diagnostic::is_error)) {
        let mistakes = session.mistakes(spec);
        if !mistakes.diagnostics.is_empty() {
            (value, report) = (None, mistakes);
        }
    }
    render(&report, Format::Pretty, has_colour(&io::stderr()), &mut io::stderr())?;
    value.ok_or_else(|| io::Error::other(format!("`{expression}` could not be evaluated")))
}
