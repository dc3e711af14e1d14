//! Machines: their parts, their properties and what is made from them.

use std::sync::Arc;

use tspec_core::completeness::first_failure;
use tspec_core::machine::{self, Cover};
use tspec_core::wording::counted;
use tspec_core::words::WordSet;
use tspec_core::{Alphabet, Idx};

use super::signature::{
    Builtin, Parameter, Sig, Sig::*, function, member, optional, property, required,
};
use super::{Call, timed};
use crate::narrate::{Account, Exhibit, machines, spell};
use crate::pairs::numbering::share_inputs;
use crate::pairs::open;
use crate::value::{self, Model, Number, Origin, Outcome, Stop, Value};

const ONE: &[Parameter] = &[required("machine", Machine)];

pub static TABLE: &[Builtin] = &[
    member("inputs", ONE, Set(&Input), "The input alphabet.", |call| {
        symbols(call, machine::Machine::inputs)
    }),
    member("outputs", ONE, Set(&Output), "The output alphabet.", |call| {
        symbols(call, machine::Machine::outputs)
    }),
    member("states", ONE, Set(&State), "All declared states, reachable or not.", |call| {
        symbols(call, |machine| {
            machine.extended().map_or(machine.states(), |declared| &declared.states)
        })
    }),
    property("deterministic", ONE, "No state has two transitions for one input.", is_deterministic),
    property("total", ONE, "Every state has a transition for every input.", is_total),
    property("minimal", ONE, "Every state is reachable, and no two are equivalent.", is_minimal),
    property("strongly-connected", ONE, "Every state can reach every other.", is_connected),
    property(
        "equivalent to",
        &[required("machine", Machine), required("other", Machine)],
        "Both can give the same answers to every word.",
        is_equivalent,
    ),
    function(
        "run",
        &[required("machine", Machine), required("word", Sig::WORD)],
        Seq(&Output),
        "The outputs for a word, from the initial state.",
        run,
    ),
    function(
        "passes",
        &[required("machine", Machine), required("suite", Suite), optional("tolerance", Num)],
        Bool,
        "Whether the machine answers every test as the suite's subject does, or could if each input moved by less than the tolerance.",
        passes,
    ),
    function(
        "minimize",
        ONE,
        Machine,
        "The smallest machine with the same defined words and answers.",
        minimize,
    ),
    function(
        "completed",
        &[required("machine", Machine), required("output", NewSymbol)],
        Machine,
        "The machine with a self-loop for each missing transition.",
        |call| {
            let model = call.model(0)?;
            Ok(model.derived(
                model.machine.completed(&call.symbol(1)?)?,
                format!("completed({})", model.origin.name),
            ))
        },
    ),
    function(
        "state_cover",
        ONE,
        Sig::WORDS,
        "A shortest word to each state of the minimal form: breadth first, inputs in declared order.",
        |call| {
            let (model, table) = call.deterministic(0)?;
            Ok(Value::Set(value::Set::Words(WordSet::new(
                model.machine.inputs().clone(),
                table.state_cover()?,
            ))))
        },
    ),
    function(
        "eccentricity",
        &[required("machine", Machine), required("access", Sig::WORDS)],
        Num,
        "The least k with the machine in `near(access, k)`. Absent if there is none.",
        |call| {
            let (model, table) = call.deterministic(0)?;
            let unreached = |state| {
                Stop::Absent(
                    format!(
                        "no access word leads to a state that reaches {}",
                        spell::state(&model.machine, state)
                    )
                    .into(),
                )
            };
            Ok(Number::from(table.eccentricity(&*call.words_for(1, &model)?).map_err(unreached)?.0)
                .into())
        },
    ),
    function(
        "mutants",
        ONE,
        Set(&Machine),
        "Every machine that gives one transition another of this machine's outputs or states.",
        |call| {
            let model = call.model(0)?;
            let origin = Arc::new(Origin {
                name: format!("a mutant of {}", model.origin.name).into(),
                source: None,
            });
            let mutants = model
                .machine
                .mutants()?
                .into_iter()
                .map(|machine| Value::Machine(Model { machine, origin: origin.clone() }));
            Ok(Value::Set(value::Set::new(mutants.collect())?))
        },
    ),
];

fn symbols<I: Idx>(call: &mut Call, part: fn(&machine::Machine) -> &Alphabet<I>) -> Outcome {
    Ok(Value::Set(value::Set::of_symbols(part(&call.any_model(0)?.machine))?))
}

/// True unless there is a `flaw`.
pub(super) fn unless(
    call: &mut Call,
    flaw: Option<Account>,
    otherwise: impl FnOnce() -> String,
) -> Outcome {
    call.verdict(flaw.is_none(), || flaw.unwrap_or_else(|| Account::evaluated(otherwise())))
}

fn is_deterministic(call: &mut Call) -> Outcome {
    let model = timed::on_own_grid(&call.any_model(0)?, call.budget)?;
    let flaw = model.machine.table().err().map(|clash| machines::clash(&model, clash));
    let flaw = flaw
        .map(|(detail, anchor)| Account::evaluated(detail).label(anchor, "one of the transitions"));
    unless(call, flaw, || "no state has two transitions for one input".into())
}

fn is_total(call: &mut Call) -> Outcome {
    let machine = timed::on_own_grid(&call.any_model(0)?, call.budget)?.machine;
    let flaw = machine.missing_transition().map(|(state, input)| {
        Account::evaluated(format!(
            "state {} has no transition for {}",
            spell::state(&machine, state),
            spell::symbol(&machine.inputs()[input])
        ))
    });
    unless(call, flaw, || "every state has a transition for every input".into())
}

fn is_minimal(call: &mut Call) -> Outcome {
    let (Model { machine, .. }, table) = call.deterministic(0)?;
    let (cover, classes) = (Cover::of(&table), table.equivalence_classes());
    let mut first_of_class = vec![None; table.state_count()];
    let flaw = table.states().find_map(|state| {
        let twin = first_of_class[classes[state] as usize].replace(state);
        let name = spell::state(&machine, state);
        match (cover.reaches(state), twin) {
            (false, _) => Some(format!("nothing reaches state {name}")),
            (true, None) => None,
            (true, Some(twin)) => {
                Some(format!("states {} and {name} are equivalent", spell::state(&machine, twin)))
            }
        }
    });
    unless(call, flaw.map(Account::evaluated), || {
        "every state is reachable, and no two are equivalent".into()
    })
}

fn is_connected(call: &mut Call) -> Outcome {
    let machine = call.model(0)?.machine;
    let flaw = machine.disconnected().map(|(from, to)| {
        format!(
            "state {} cannot reach {}",
            spell::state(&machine, from),
            spell::state(&machine, to)
        )
    });
    unless(call, flaw.map(Account::evaluated), || "every state can reach every other".into())
}

fn is_equivalent(call: &mut Call) -> Outcome {
    let models = [&call.any_model(0)?, &call.any_model(1)?];
    share_inputs(models)?;
    if models.iter().any(|model| model.machine.is_timed()) {
        return timed::is_equivalent(call, models);
    }
    let divergence = models[0].machine.divergence(&models[1].machine).map_err(open)?;
    call.verdict(divergence.is_none(), || match divergence {
        Some(divergence) => machines::divergence(&divergence, models),
        None => Account::new(
            "bisimulation",
            "the states that one word reaches in both always answer alike",
        ),
    })
}

fn run(call: &mut Call) -> Outcome {
    let model = call.any_model(0)?;
    if model.machine.is_timed() {
        return timed::run(call, &model);
    }
    let table =
        model.machine.table().map_err(|clash| machines::nondeterministic(&model, clash).at(0))?;
    let word = call.word_for(1, &model)?;
    let outputs: Vec<_> =
        table.run(table.initial, &word).map(|step| &model.machine.outputs()[step.output]).collect();
    if outputs.len() < word.len() {
        return Err(machines::undefined(&model, &word[..=outputs.len()]).at(1).into());
    }
    Ok(Value::word(outputs))
}

fn passes(call: &mut Call) -> Outcome {
    let (model, suite, tolerance) =
        (call.any_model(0)?, call.tied(1)?, call.given(2, Call::amount)?);
    model.machine.table().map_err(|clash| machines::nondeterministic(&model, clash).at(0))?;
    let Some(tied) =
        suite.for_machine().filter(|_| !model.machine.is_timed() && tolerance.is_none())
    else {
        return timed::passes(call, &model, &suite, tolerance);
    };
    let subject = tied.subject();
    share_inputs([&model, &subject])?;
    let (Ok((table, outputs)), Ok(specification)) =
        (model.machine.table_like(&subject.machine), subject.machine.table())
    else {
        unreachable!("both are deterministic")
    };
    let failure = first_failure(&table, &specification, &tied.suite.tests, call.budget)?;
    call.verdict(failure.is_none(), || {
        let Some(word) = failure else {
            return Account::evaluated(format!(
                "it answers {} as specified",
                counted(tied.suite.tests.count(), "test")
            ));
        };
        let answers = |table: &machine::Mealy| {
            let defined = table
                .run(table.initial, &word)
                .map(|step| spell::symbol(&outputs[step.output]).into_owned());
            defined.chain(["(undefined)".into()]).take(word.len()).collect()
        };
        let trace = subject.machine.inputs().spell(&word);
        let inputs = trace.iter().map(|input| spell::symbol(input).into_owned()).collect();
        let exchange = spell::table(&[
            ("input", inputs),
            ("expected", answers(&specification)),
            ("actual", answers(&table)),
        ]);
        let account = Account::evaluated(format!(
            "it fails the tests that start with {}",
            spell::word(&trace)
        ))
        .note(exchange);
        Account { exhibit: Some(Exhibit::between([&subject, &model], trace)), ..account }
    })
}

fn minimize(call: &mut Call) -> Outcome {
    let (model, table) = call.deterministic(0)?;
    let minimal = model.machine.minimized(&table.minimize())?;
    Ok(model.derived(minimal, format!("minimize({})", model.origin.name)))
}
