//! Delays, unfolding and tolerance.

use std::sync::Arc;

use tspec_core::classes::tolerance_suite;
use tspec_core::extended::{self as theory, Action};
use tspec_core::wording::counted;
use tspec_core::{SymbolSet, ratio};

use super::Call;
use super::signature::{Builtin, Sig, Sig::*, function, operator, required};
use super::timed::{on_own_grid, running, searching, tolerant, word};
use crate::narrate::{Account, spell};
use crate::pairs;
use crate::pairs::described::Described;
use crate::source::Code;
use crate::value::{self, Fault, Outcome, Value};

pub static TABLE: &[Builtin] = &[
    function(
        "wait",
        &[required("time", Num)],
        Symbol,
        "The step of a test that advances all clocks.",
        |call| Ok(delay(Action::Wait(call.amount(0)?))),
    ),
    operator(
        "raise",
        &[required("magnitude", Symbol), required("amount", Num)],
        Symbol,
        "Written `km(0.5)`: the step of a test that raises a magnitude.",
        |call| Ok(delay(Action::Raise(call.symbol(0)?, call.amount(1)?))),
    ),
    function(
        "unfold",
        &[required("machine", Machine)],
        Machine,
        "The Mealy machine whose states are the reachable values of a machine's state and variables.",
        |call| {
            let model = call.model(0)?;
            Ok(model.derived(
                model.machine.without_declaration(),
                format!("unfold({})", model.origin.name),
            ))
        },
    ),
    function(
        "unfold",
        &[required("pair", Pair)],
        Unfolded,
        "The specification as a Mealy machine that has the ticks of the domain's grid as inputs too.",
        unfold,
    ),
    function(
        "tolerance_suite",
        &[
            required("machine", Machine),
            required("steps", Num),
            required("horizon", Num),
            required("grid", Num),
        ],
        Suite,
        "Every word of at most so many inputs, placed at multiples of the grid up to horizon + steps · grid.",
        tolerant_tests,
    ),
    function(
        "tolerates",
        &[
            required("machine", Machine),
            required("word", Sig::WORD),
            required("outputs", Seq(&Symbol)),
            required("tolerance", Num),
        ],
        Bool,
        "Whether the machine can give these outputs if each input may move by less than the tolerance.",
        judge,
    ),
];

fn delay(action: Action) -> Value {
    Value::Symbol(action.spell(&SymbolSet::default()))
}

fn unfold(call: &mut Call) -> Outcome {
    let pair = call.pair(0)?;
    let Some(described) = Described::of(&pair, call.budget)? else {
        return Err(Fault::new(
            Code::Inapplicable,
            format!("{} does not have one machine as its specification", pair.name),
        )
        .at(0)
        .into());
    };
    let Described { setting, model } = &described;
    let machine = match setting.instance() {
        // Without the horizon it is total, and smaller. Clocks that never stop mattering need it.
        Some(instance) => match instance.unfolded_to(None, call.budget) {
            Err(_) if instance.horizon().is_some() => instance.unfolded(call.budget),
            unfolded => unfolded,
        }
        .map_err(|why| described.stuck(why))?,
        None => on_own_grid(model, call.budget)?.machine,
    };
    Ok(model.derived(machine.without_declaration(), format!("unfold({})", pair.name)))
}

fn judge(call: &mut Call) -> Outcome {
    let model = call.any_model(0)?;
    let (machine, word) = (tolerant(&model, 0, call.budget)?, word(call, 1, &model)?);
    let outputs: Vec<_> = call.sequence(2)?.iter().filter_map(Value::spelling).collect();
    let (inputs, tolerance) =
        (word.iter().filter(|symbol| machine.inputs.contains(symbol)).count(), call.amount(3)?);
    if outputs.len() != inputs {
        let message = format!(
            "the word has {}, but these are {}",
            counted(inputs, "input"),
            counted(outputs.len(), "output")
        );
        return Err(Fault::new(Code::OutOfRange, message).at(2).into());
    }
    let run = machine.observations(&word, outputs).map_err(running(&model))?;
    let matched =
        theory::tolerates(&machine, &run, &tolerance, call.budget).map_err(searching(&model))?;
    call.verdict(matched == inputs, || {
        let shift = format!("shift of the inputs by less than {}", ratio::spell(&tolerance));
        Account::new(
            "zones",
            match run.get(matched) {
                None => format!("some {shift} gives these outputs"),
                Some(seen) => format!(
                    "no {shift} gives output number {}, {}, after those before it",
                    matched + 1,
                    spell::symbol(&seen.output)
                ),
            },
        )
    })
}

fn tolerant_tests(call: &mut Call) -> Outcome {
    let model = call.any_model(0)?;
    let (machine, steps) = (tolerant(&model, 0, call.budget)?, call.count(1)?);
    let (horizon, grid) = (call.amount(2)?, call.positive(3)?);
    let [magnitude] = &machine.magnitudes[..] else {
        return Err(Fault::new(
            Code::Inapplicable,
            "the guarantee of this suite is known for one magnitude only",
        )
        .at(0)
        .into());
    };
    if let Some(least) = magnitude.thresholds().min().filter(|least| **least <= grid) {
        let message = format!(
            "the grid must be below all thresholds, and `{}` has one of {}",
            model.origin.name,
            ratio::spell(least)
        );
        return Err(Fault::new(Code::OutOfRange, message).at(3).into());
    }
    let tests = tolerance_suite(&machine, steps, &horizon, &grid, call.budget)?;
    call.remark(|| {
        Account::default().note(format!(
            "A machine with thresholds above {} that passes at a tolerance r meets the tolerance r + {} on every run of at most {} and {}({}).",
            ratio::spell(&grid),
            ratio::spell(&(&grid * ratio::whole(steps))),
            counted(steps, "input"),
            magnitude.name,
            ratio::spell(&horizon)
        ))
    });
    pairs::tie_to(&Arc::new(value::Pair::of_machine(&model)), value::Set::Words(tests), None)
}
