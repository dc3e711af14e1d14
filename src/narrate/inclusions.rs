//! Why one described set of machines lies within another, or does not.

use tspec_core::classes::Inclusion;
use tspec_core::machine::Machine;
use tspec_core::wording::counted;
use tspec_core::{Input, SymbolSet};

use super::reductions::amount;
use super::{Account, Exhibit, extended};

pub fn inclusion(proof: &[Inclusion], inputs: Option<&SymbolSet<Input>>) -> Account {
    let rule = |rule: &Inclusion| match rule {
        Inclusion::Weaker => "the one's description implies the other's".into(),
        Inclusion::Bounded(states) => {
            format!("each member has at most {}", amount(states, "state"))
        }
        Inclusion::Diameter => {
            "each state is fewer inputs from the initial one than there are states".into()
        }
        Inclusion::Pigeonhole => "there are more access words than states".into(),
        Inclusion::VaandragerMelse { words, extra } => format!(
            "unless a member merges two of {}, it has at most {}, each within that many inputs of them (Vaandrager and Melse)",
            amount(words, "access word"),
            counted(extra, "other state")
        ),
        Inclusion::Listed(count) => format!("{} checked", counted(count, "listed machine")),
    };
    let mut reasons: Vec<String> = proof.iter().map(rule).collect();
    reasons.dedup();
    let account = Account::new("inclusion rules", reasons.join("; "));
    match inputs {
        Some(inputs) => account
            .note(format!("This holds for machines with {}.", counted(inputs.len(), "input"))),
        None => account,
    }
}

pub fn outsider(machine: Machine) -> Account {
    let mut account = Account::new(
        "counterexample",
        format!("a machine with {} is only in the one", counted(machine.states().len(), "state")),
    );
    if machine.states().len() <= 12 {
        account = account.note(extended::source(&machine.to_extended(), "Outsider"));
    }
    let exhibit = (!machine.is_timed())
        .then(|| Exhibit { machine: Some(machine), ..Exhibit::of_trace(Vec::new()) });
    Account { exhibit, ..account }
}
