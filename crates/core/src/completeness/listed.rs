//! Listed candidates: each is run against the suite.

use super::Question;
use super::apartness::Observed;
use super::cells::Cell;
use super::occurrences::Occurrences;
use super::walker::Walker;
use crate::machine::{Cover, Machine, Mealy};
use crate::pair::{Misfit, Undecided};
use crate::{Idx, Output};

#[derive(Default)]
pub struct Screening<'d> {
    pub escaped: Option<&'d Machine>,
    /// Whether some candidate was faulty, so that the suite had something to catch.
    pub any_faulty: bool,
    /// The machines that are no candidates: nondeterministic, or undefined on a specified word.
    pub unfit: usize,
}

pub fn screen<'d>(
    question: &Question,
    cell: &Cell,
    machines: &'d [Machine],
) -> Result<Screening<'d>, Undecided> {
    let Question { subject, declared, budget, .. } = question;
    let observed = Observed { graph: question.tests, specification: declared };
    let mut screening = Screening::default();
    let mut walker = Walker::default();
    let mut occurrences = None;
    let mut mutant = Mealy::clone(declared);
    // The mutants of one transition come together, and are tested at the same places.
    let (mut place, mut tested) = (None, Vec::new());
    for machine in machines {
        let mut caught = false;
        if let Some(edit) = machine.edit_of(subject) {
            if place.replace((edit.source, edit.input)) != place {
                let occurrences = match &mut occurrences {
                    Some(known) => known,
                    unknown => unknown.insert(Occurrences::new(observed, observed.root(), budget)?),
                };
                tested = occurrences.first_after(edit.source, edit.input).collect();
                budget.spend(tested.len())?;
            }
            let usual = mutant.set(edit.source, edit.input, edit.step());
            for &class in &tested {
                caught = edit.output != usual.output
                    || !walker.passes(observed, class, &mutant, edit.target, budget)?;
                if caught {
                    break;
                }
            }
            mutant.set(edit.source, edit.input, usual);
        } else if let Some(input) = machine.unshared_input(subject) {
            return Err(Undecided::Misfit(Misfit::UnsharedInput(input.into())));
        }
        if caught && screening.any_faulty {
            continue;
        }
        budget.spend(8 * machine.transitions().len())?;
        let Some(table) = candidate(machine, subject, &question.specification) else {
            screening.unfit += 1;
            continue;
        };
        let passes =
            !caught && walker.passes(observed, observed.root(), &table, table.initial, budget)?;
        let matters = (passes || !screening.any_faulty)
            && question.specification.disagreement(&table).is_some();
        if matters
            && cell.families_admit(&table, declared)
            && cell.filters_admit(machine, subject, budget)?
        {
            screening.any_faulty = true;
            if passes && question.goal().disagreement(&table).is_some() {
                screening.escaped = Some(machine);
                break;
            }
        }
    }
    Ok(screening)
}

/// A listed machine as a total table, if it is deterministic. Beside a partial specification it
/// may be partial too, and then ignores what it does not define.
pub fn candidate(machine: &Machine, subject: &Machine, specification: &Mealy) -> Option<Mealy> {
    let (mut table, outputs) = machine.table_like(subject).ok()?;
    let cover = Cover::of(&table);
    let is_total =
        cover.order.iter().all(|&state| table.moves(state).count() == table.input_count());
    table.complete(Output::new(outputs.len()));
    (is_total || !specification.is_total()).then_some(table)
}
