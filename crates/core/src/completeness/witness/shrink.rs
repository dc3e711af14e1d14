//! Makes a witness as like the specification as a short search can.

use super::{Likeness, minimal};
use crate::Idx;
use crate::completeness::{Cell, Question};
use crate::machine::{Mealy, Step};
use crate::solve::Halt;

/// About a twentieth of a second, which a reader does not notice.
const STEPS: u64 = 10_000_000;

/// The result escapes if `machine` did. Running out of budget only ends the search.
pub fn shrink(question: &Question, cell: &Cell, machine: &Mealy) -> Mealy {
    let mut best = minimal(machine, question.initial_output()).0;
    // The replay needs some of the budget too.
    let _ = question.budget.attempt(STEPS.min(question.budget.left() / 2), || {
        while let Some(simpler) = simplify(question, cell, &best)? {
            best = simpler;
        }
        Ok(())
    });
    best
}

/// A witness with fewer states or changes.
fn simplify(question: &Question, cell: &Cell, machine: &Mealy) -> Result<Option<Mealy>, Halt> {
    let size = |machine: &Mealy| {
        (machine.state_count(), Likeness::new(machine, question).changes(machine, question).len())
    };
    let likeness = Likeness::new(machine, question);
    let mut current = machine.clone();
    let try_out = |current: &mut Mealy, edit: &dyn Fn(&mut Mealy)| -> Result<(), Halt> {
        let mut edited = current.clone();
        edit(&mut edited);
        if question.escapes(cell, &edited)? {
            *current = edited;
        }
        Ok(())
    };
    for copy in machine.states().filter(|&state| likeness.is_copy(state)) {
        let original = likeness.primary[likeness.like[copy]];
        try_out(&mut current, &|edited| {
            let arrivals: Vec<_> =
                edited.transitions().filter(|(_, _, step)| step.target == copy).collect();
            for (source, input, step) in arrivals {
                edited.set(source, input, Step { target: original, ..step });
            }
            if edited.initial == copy {
                edited.initial = original;
            }
        })?;
    }
    for change in likeness.changes(machine, question).into_iter().rev() {
        let target = likeness.primary[change.usual.target];
        let mended = Step { target: target.some().unwrap_or(change.actual.target), ..change.usual };
        try_out(&mut current, &|edited| {
            edited.set(change.source, change.input, mended);
        })?;
    }
    let current = minimal(&current, question.initial_output()).0;
    Ok((size(&current) < size(machine)).then_some(current))
}
