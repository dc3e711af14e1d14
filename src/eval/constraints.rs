//! What a helper asks of its arguments beyond their types.

use super::frame::{Binding, Frame};
use crate::check::{Constraint, Need};
use crate::narrate::spell;
use crate::source::Code;
use crate::value::{EvalError, Set, Stop, Value};

pub fn admit(helper: &Frame, constraint: &Constraint, value: &Value) -> Result<(), Stop> {
    let refuse = |wanted: String| {
        Err(EvalError::new(
            Code::OutOfRange,
            format!("expected {wanted}, but this has {}", spell::brief(value)),
        )
        .into())
    };
    match (constraint, value) {
        (Constraint::Whole, Value::Num(number)) if !number.is_whole() => {
            refuse("a whole number".into())
        }
        (Constraint::In(need), _) => match (&helper.needs[*need], &helper.body().needs[*need]) {
            (Binding::Outcome(alphabet), Need::Declaration(_, name))
                if !alphabet
                    .clone()?
                    .as_set()
                    .expect("an alphabet is a set")
                    .contains(value)? =>
            {
                refuse(format!("a member of `{name}`"))
            }
            _ => Ok(()),
        },
        (Constraint::Each(inner), Value::Seq(items)) => {
            items.iter().try_for_each(|item| admit(helper, inner, item))
        }
        (Constraint::Each(inner), _) => match value.as_set().expect("the argument is a set") {
            // Checking the symbols is enough, and possible however many words there are.
            Set::Words(set) => set
                .canonical()?
                .alphabet
                .iter()
                .try_for_each(|symbol| admit(helper, inner, &Value::word([symbol]))),
            listed => listed.members()?.try_for_each(|member| admit(helper, inner, &member)),
        },
        _ => Ok(()),
    }
}
