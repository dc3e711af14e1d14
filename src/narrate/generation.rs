//! Why a method makes no suite, and which tests a suite can do without.

use tspec_core::completeness::Progress;
use tspec_core::generation::Obstacle;
use tspec_core::machine::Minimal;
use tspec_core::wording::{counted, grouped};
use tspec_core::words::Words;
use tspec_core::{Error, Input, State};

use super::{Account, Exhibit, completeness, identification, spell};
use crate::source::Code;
use crate::value::{EvalError, MachineSuite, Model, Stop, Unknown};

/// The obstacle's states are those of the model's minimal form.
pub fn obstacle(error: Error<Obstacle>, model: &Model, minimal: &Minimal, extra: usize) -> Stop {
    let (name, machine) = (&model.origin.name, &model.machine);
    let declared = |states: &[State]| {
        let mut declared = Vec::from_iter(states.iter().map(|&state| minimal.originals[state]));
        declared.sort_unstable();
        declared
    };
    let states = |states: &[State]| {
        let plural = if states.len() == 1 { "" } else { "s" };
        format!("state{plural} {}", identification::states(machine, &declared(states)))
    };
    let completed = format!("`completed({name}, output: …)` adds the missing transitions");
    let obstacle = match error {
        Error::Halted(halt) => return halt.into(),
        Error::Misfit(obstacle) => obstacle,
    };
    let (message, help) = match obstacle {
        Obstacle::Inseparable(a, b) => {
            (identification::inseparable(machine, &declared(&[a, b])), completed)
        }
        Obstacle::WithoutUio(lacking) => (
            format!("`{name}` has no UIO for {}", states(&lacking)),
            "`complete_suite` and `wp_method` need no UIOs".into(),
        ),
        Obstacle::WithoutAds(blocking) => (
            format!(
                "`{name}` has no adaptive distinguishing sequence: {}",
                identification::blocked(machine, &minimal.machine, &declared(&blocking))
            ),
            "`complete_suite` and `hybrid_ads_method` need none".into(),
        ),
        Obstacle::Undefined(state, input) => (
            format!(
                "no suite of practical size is complete near these words: {} has no transition for {}, and an implementation may keep an extra state behind every such gap",
                states(&[state]),
                spell::symbol(&machine.inputs()[input])
            ),
            format!(
                "bound the states with `states: {}`; or {completed}",
                minimal.machine.state_count().saturating_add(extra)
            ),
        ),
    };
    EvalError::new(Code::Inapplicable, message).at(0).help(help).into()
}

pub fn untrimmed(undecided: usize) -> String {
    format!(
        "the suite is as strong as before, but keeps {} that could not be shown to be needed",
        counted(undecided, "test")
    )
}

pub fn irreducible(tests: &Words) -> Account {
    let summary = format!(
        "each test ({} in all) catches a faulty machine that the others miss",
        grouped(tests.count())
    );
    Account::new("a witness for each test", summary)
}

pub fn redundant(test: &[Input], tied: &MachineSuite) -> Account {
    let machine = &tied.suite.pair.specification;
    let spelt = spell::inputs(machine, test);
    let why = if tied.suite.tests.follow(test).is_some_and(|node| node != Words::LEAF) {
        format!("{spelt} can go: it is a prefix of another test")
    } else {
        format!("{spelt} can go: the other tests catch every faulty machine that it does")
    };
    let account = Account::new("redundant test", why);
    let exhibit = Some(Exhibit::of_trace(machine.inputs().spell(test)));
    Account { exhibit, ..account.help("`trim(suite, domain)` drops such tests") }
}

pub fn undecided(test: &[Input], progress: &Progress, tied: &MachineSuite) -> Unknown {
    let mut unknown = completeness::progress(progress);
    let test = spell::inputs(&tied.suite.pair.specification, test);
    unknown.notes.insert(0, format!("It is not known whether {test} can go."));
    unknown
}
