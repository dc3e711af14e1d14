//! Delays, and running machines that take notice of them.

use std::sync::Arc;

use num_traits::{Signed, Zero};

use super::machines::share_inputs;
use super::pairs::described::Described;
use super::signature::{Builtin, Sig, Sig::*, function, operator, required};
use super::{Call, pairs};
use crate::narrate::{Account, Exhibit, extended, machines, spell};
use crate::solve::{Budget, Halt};
use crate::source::{Code, counted, list};
use crate::theory::classes::tolerance_suite;
use crate::theory::extended::{self as theory, Action, Equivalence, Exchange, Extended, Trouble};
use crate::theory::ratio::{self, Ratio};
use crate::theory::{Symbol as Name, SymbolSet};
use crate::value::{self, Fault, Model, Outcome, Stop, Unknown, Value};

pub static TABLE: &[Builtin] = &[
    function(
        "wait",
        &[required("time", Num)],
        Symbol,
        "The step of a test that advances all clocks.",
        |call| Ok(delay(Action::Wait(amount(call, 0)?))),
    ),
    operator(
        "raise",
        &[required("magnitude", Symbol), required("amount", Num)],
        Symbol,
        "Written `km(0.5)`: the step of a test that raises a magnitude.",
        |call| Ok(delay(Action::Raise(call.symbol(0)?, amount(call, 1)?))),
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

/// A number from 0 on.
pub fn amount(call: &mut Call, position: usize) -> Result<Ratio, Stop> {
    let number = call.number(position)?;
    if number.is_negative() {
        return Err(Fault::new(
            Code::OutOfRange,
            format!("expected a number from 0 on, but this is {number}"),
        )
        .at(position)
        .into());
    }
    Ok(number.to_ratio())
}

pub fn positive(call: &mut Call, position: usize) -> Result<Ratio, Stop> {
    let amount = amount(call, position)?;
    let fault = || Fault::new(Code::OutOfRange, "expected a number above 0").at(position).into();
    if amount.is_positive() { Ok(amount) } else { Err(fault()) }
}

fn running(model: &Model) -> impl Fn(Trouble) -> Stop {
    |trouble| extended::trouble(trouble, &model.origin.name)
}

/// Refuses a symbol that is neither an input nor one of the machine's own delays. With `has_time`
/// a machine without clocks can wait too, and with `is_dense` for any time.
pub fn admit_action(
    model: &Model,
    symbol: &Name,
    has_time: bool,
    is_dense: bool,
) -> Result<(), Fault> {
    let declared = model.machine.extended();
    let fits = match Action::read(symbol, model.machine.inputs()) {
        Some(Action::Input(_)) => true,
        Some(Action::Wait(time)) if !time.is_integer() && !is_dense => {
            let fault = Fault::new(
                Code::OutOfRange,
                format!("clocks are discrete, so `{symbol}` must wait a whole number"),
            );
            return Err(Fault { symbol: Some(symbol.clone()), ..fault });
        }
        Some(Action::Wait(_)) => {
            has_time || declared.is_some_and(|machine| !machine.clocks.is_empty())
        }
        Some(Action::Raise(name, _)) => {
            declared.is_some_and(|machine| machine.magnitude(&name).is_some())
        }
        Some(Action::Increase) => declared.is_some_and(|machine| machine.magnitudes.len() == 1),
        None => false,
    };
    if fits {
        Ok(())
    } else {
        Err(machines::foreign(model, "an input or a delay", symbol, model.machine.inputs()))
    }
}

fn word(call: &mut Call, position: usize, model: &Model) -> Result<Vec<Name>, Stop> {
    let word: Vec<_> = call.sequence(position)?.iter().filter_map(Value::spelling).collect();
    word.iter()
        .try_for_each(|symbol| admit_action(model, symbol, false, false))
        .map_err(|fault| fault.at(position))?;
    Ok(word)
}

pub fn leaves(model: &Model, word: &[Name]) -> Fault {
    let word = extended::word(word, model.machine.inputs());
    Fault::new(
        Code::Undefined,
        format!("{word} leaves `{}`: no transition takes its last input", model.origin.name),
    )
}

pub fn run(call: &mut Call, model: &Model) -> Outcome {
    let (machine, word) = (model.machine.to_extended(), word(call, 1, model)?);
    let answers = machine.run(&word, call.budget).map_err(running(model))?;
    if answers.len() < word.len() {
        return Err(leaves(model, &word[..=answers.len()]).at(1).into());
    }
    Ok(Value::word(&machine.answers_to_inputs(&word, &answers)))
}

/// The machine over its own ticks, which meets all that can happen to it.
pub fn on_own_grid(model: &Model, budget: &Budget) -> Result<Model, Stop> {
    let Some(machine) = model.machine.extended().filter(|machine| machine.is_timed()) else {
        return Ok(model.clone());
    };
    let alphabet = machine.alphabet(Extended::ticks(&[machine])).into();
    Ok(Model {
        machine: machine.unfold(&alphabet, None, budget).map_err(running(model))?,
        ..model.clone()
    })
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

pub fn is_equivalent(call: &mut Call, models: [&Model; 2]) -> Outcome {
    let [left, right] = models.map(|model| model.machine.to_extended());
    let names = models.map(|model| &*model.origin.name);
    let verdict =
        theory::equivalence([&left, &right], call.budget).map_err(|trouble| match trouble {
            Trouble::Halted(halt @ Halt::TooLarge(_)) => Unknown::from(halt).into(),
            trouble => running(models[0])(trouble),
        })?;
    match verdict {
        Equivalence::Equivalent(ticks) => call.verdict(true, || {
            let ticks: Vec<String> =
                ticks.iter().map(|tick| tick.spell(&left.inputs).to_string()).collect();
            Account::new(
                "bisimulation",
                format!(
                    "they agree on all words with steps of {}, and so on all others",
                    list(&ticks, "and")
                ),
            )
        }),
        Equivalence::Different(found) => call.verdict(false, || {
            let last =
                |answers: &Vec<Name>| (!answers.is_empty()).then(|| answers.join(" or ").into());
            let answers = found
                .last
                .each_ref()
                .map(|own| found.shared.iter().cloned().chain(last(own)).collect());
            let summary =
                format!("they answer {} differently", extended::word(&found.inputs, &left.inputs));
            shown(
                Account::new("distinguishing trace", summary),
                Exchange { word: found.inputs, answers },
                models,
                names,
            )
        }),
        Equivalence::Open => {
            let reason = "they agree at half steps, which settles nothing for nondeterministic machines with magnitudes".into();
            Err(Unknown { reason, ..Unknown::default() }.into())
        }
    }
}

fn shown(
    account: Account,
    exchange: Exchange,
    models: [&Model; 2],
    headings: [&str; 2],
) -> Account {
    let account = account.note(extended::exchange(&exchange, models[0].machine.inputs(), headings));
    Account { exhibit: Some(Exhibit::between(models, exchange.word)), ..account }
}

/// `passes`, where delays or a tolerance play a part.
pub fn passes(
    call: &mut Call,
    model: &Model,
    suite: &value::Suite,
    tolerance: Option<Ratio>,
) -> Outcome {
    let budget = call.budget;
    let Some(Described { setting, model: subject }) =
        Described::of(&suite.pair, budget)?.filter(|found| found.setting.observer.is_none())
    else {
        return Err(Fault::new(
            Code::Inapplicable,
            "this needs a suite for one machine, whose outputs can all be told apart",
        )
        .at(1)
        .into());
    };
    let (right, own) = (subject.machine.to_extended(), model.machine.to_extended());
    // A suite for an unfolded machine has the ticks among its inputs.
    let is_tick =
        |symbol: &Name| model.machine.is_timed() && Action::read(symbol, &own.inputs).is_some();
    if !(own.inputs.iter().all(|input| right.inputs.contains(input))
        && right.inputs.iter().all(is_tick))
    {
        share_inputs([model, &subject])?;
    }
    let (tests, machines) =
        (suite.tests.as_words().expect("a machine's tests are words"), [&*right, &*own]);
    let mut failure = theory::first_failure(machines, &tests, setting.horizon(), budget)
        .map_err(running(model))?;
    let tolerance = tolerance.or(setting.tolerance).filter(|tolerance| !tolerance.is_zero());
    if let (Some(_), Some(tolerance)) = (&failure, &tolerance) {
        let (centre, longest) = (tolerant(&subject, 1, budget)?, tests.words.maximal()?);
        failure = None;
        for test in longest.iter().map(|word| tests.alphabet.spell(&word)) {
            let outputs =
                own.answers_to_inputs(&test, &own.run(&test, budget).map_err(running(model))?);
            let run = centre.observations(&test, outputs).map_err(running(&subject))?;
            let inputs = test.iter().filter(|symbol| centre.inputs.contains(symbol)).count();
            if theory::tolerates(&centre, &run, tolerance, budget).map_err(running(&subject))?
                < inputs
            {
                failure = Some(test);
                break;
            }
        }
    }
    let at = tolerance
        .map(|tolerance| format!(", at a tolerance of {}", ratio::spell(&tolerance)))
        .unwrap_or_default();
    let Some(word) = failure else {
        return call.verdict(true, || {
            Account::evaluated(format!(
                "it answers {} as specified{at}",
                crate::narrate::classes::suite_size(&tests)
            ))
        });
    };
    let summary =
        format!("it fails the tests that start with {}{at}", extended::word(&word, &own.inputs));
    let exchange = Exchange::new(machines, word, budget).map_err(running(model))?;
    call.verdict(false, || {
        shown(Account::evaluated(summary), exchange, [&subject, model], ["expected", "actual"])
    })
}

/// A machine as the judge takes it. An error is reported at `position`.
pub fn tolerant(model: &Model, position: usize, budget: &Budget) -> Result<Extended, Stop> {
    let machine = model.machine.to_extended();
    if machine.magnitudes.is_empty() || !machine.clocks.is_empty() {
        let message = format!(
            "a tolerance is for a machine with magnitudes and no clocks, which `{}` is not",
            model.origin.name
        );
        return Err(Fault::new(Code::Inapplicable, message).at(position).into());
    }
    machine.without_variables(budget).map_err(running(model))
}

fn judge(call: &mut Call) -> Outcome {
    let model = call.any_model(0)?;
    let (machine, word) = (tolerant(&model, 0, call.budget)?, word(call, 1, &model)?);
    let outputs: Vec<_> = call.sequence(2)?.iter().filter_map(Value::spelling).collect();
    let (inputs, tolerance) =
        (word.iter().filter(|symbol| machine.inputs.contains(symbol)).count(), amount(call, 3)?);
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
        theory::tolerates(&machine, &run, &tolerance, call.budget).map_err(running(&model))?;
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
    let (horizon, grid) = (amount(call, 2)?, positive(call, 3)?);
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
