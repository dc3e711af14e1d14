//! One transition system: how it is spelt, and what can be wrong with it.

use std::borrow::Cow;
use std::io::{self, Write};

use tspec_core::lts::{Action, Answer, Lts, NotMealy, Transition};
use tspec_core::wording::{counted, grouped};
use tspec_core::{Idx, Input, State, Symbol, SymbolSet};

use super::{Account, spell};
use crate::source::Code;
use crate::value::{EvalError, Stop, System};

/// `?a`, `!x` or `tau`.
pub fn action(lts: &Lts, action: Action) -> String {
    match lts.label(action) {
        ("", internal) => internal.into(),
        (mark, name) => format!("{mark}{}", spell::symbol(name)),
    }
}

fn state(lts: &Lts, state: State) -> Cow<'_, str> {
    spell::symbol(&lts.states[state])
}

/// The inputs and then the outputs, as the symbols of traces. If some name is both, all have their marks.
pub fn letters(lts: &Lts) -> SymbolSet<tspec_core::Input> {
    let is_ambiguous = lts.inputs.iter().any(|input| lts.outputs.contains(input));
    let marked = |mark: &str, name: &Symbol| {
        if is_ambiguous { format!("{mark}{name}").into() } else { name.clone() }
    };
    let inputs = lts.inputs.iter().map(|input| marked("?", input));
    inputs.chain(lts.outputs.iter().map(|output| marked("!", output))).collect()
}

/// "3 states and 4 transitions".
pub fn size(lts: &Lts) -> String {
    format!(
        "{} and {}",
        counted(lts.states.len(), "state"),
        counted(lts.transitions().len(), "transition")
    )
}

/// "s !x t tau s", with the middle of a long cycle left out.
pub fn cycle(lts: &Lts, steps: &[Transition]) -> String {
    const MOST: usize = 12;
    let start = state(lts, steps[0].source);
    let step =
        |step: &Transition| format!(" -{}-> {}", action(lts, step.action), state(lts, step.target));
    let shown: String = steps.iter().take(MOST).map(step).collect();
    match steps.len().saturating_sub(MOST) {
        0 => format!("{start}{shown}"),
        hidden => format!("{start}{shown} and {} more, back to {start}", grouped(hidden)),
    }
}

pub fn endless(system: &System, steps: &[Transition]) -> EvalError {
    let message =
        format!("`{}` can output for ever: {}", system.origin.name, cycle(&system.lts, steps));
    EvalError::new(Code::Inapplicable, message)
        .also(system.anchor(steps[0].source), "the cycle starts here")
        .help("a tester behind a queue waits for the outputs to end, so every cycle with an output needs an input")
}

fn hastiness(lts: &Lts, input: Transition) -> String {
    let is_direct = lts.transitions_from(input.source).iter().find(|step| step.action.is_output());
    let other = is_direct.map_or("output after internal steps".into(), |step| {
        format!("give {}", action(lts, step.action))
    });
    format!(
        "state {} can take {} and can also {other}",
        state(lts, input.source),
        action(lts, input.action)
    )
}

pub fn hasty(system: &System, input: Transition) -> Account {
    Account::evaluated(hastiness(&system.lts, input))
        .label(system.anchor(input.source), "this state")
}

fn refusing(lts: &Lts, at: State, input: Input) -> String {
    format!("state {} cannot take {}", state(lts, at), action(lts, Action::Input(input)))
}

pub fn refusal(system: &System, (at, input): (State, Input)) -> Account {
    Account::evaluated(refusing(&system.lts, at, input)).label(system.anchor(at), "this state")
}

pub fn not_mealy(system: &System, why: NotMealy) -> Stop {
    let lts = &system.lts;
    let error = |reason: String, at: State| {
        let message =
            format!("`{}` does not answer each input with one block: {reason}", system.origin.name);
        EvalError::new(Code::Inapplicable, message).also(system.anchor(at), "this state")
    };
    let error = match why {
        NotMealy::Halted(halt) => return halt.into(),
        NotMealy::Endless(steps) => endless(system, &steps),
        NotMealy::Hasty(input) => error(hastiness(lts, input), input.source),
        NotMealy::Refuses(at, input) => error(refusing(lts, at, input), at)
            .help("`as_mealy(…, refused: stuck)` answers `stuck` from such an input on"),
        NotMealy::Choice { able, action: choice, other } => {
            let [first, second] = [able, other].map(|at| state(lts, at));
            let choice = action(lts, choice);
            if able == other {
                error(format!("state {first} can give {choice} or another output"), able)
            } else {
                let reason = format!(
                    "one trace leads to state {first}, which can do {choice}, and to {second}, which need not"
                );
                error(reason, able).also(system.anchor(other), "and this one")
            }
        }
    };
    error.at(0).into()
}

/// An output of `as_mealy`: `[x, y]`, after the block that comes before any input, if there is one.
pub fn answer(lts: &Lts, Answer { greeting, block }: &Answer, refused: &str) -> String {
    let spelt = |outputs: &[tspec_core::Output]| {
        let names: Vec<_> =
            outputs.iter().map(|&output| spell::symbol(&lts.outputs[output])).collect();
        format!("[{}]", names.join(", "))
    };
    let block = block.as_deref().map_or(spell::symbol(refused).into_owned(), spelt);
    if greeting.is_empty() { block } else { format!("{} {block}", spelt(greeting)) }
}

pub fn no_suites() -> EvalError {
    EvalError::new(
        Code::Unsupported,
        "a pair of transition systems has a class, but no suites or listed candidates",
    )
    .help("for suites, make a machine with `as_mealy`")
}

/// A declaration that `import` reads back.
pub fn write(lts: &Lts, name: &str, out: &mut dyn Write) -> io::Result<()> {
    spell::write_alphabets(name, &lts.inputs, &lts.outputs, out)?;
    writeln!(out, "lts {name}: {name}Inputs -> {name}Outputs {{")?;
    for source in State::range(lts.states.len()) {
        let initial = if lts.initial().binary_search(&source).is_ok() { "initial " } else { "" };
        writeln!(out, "    {initial}state {} {{", state(lts, source))?;
        for step in lts.transitions_from(source) {
            writeln!(out, "        {} -> {};", action(lts, step.action), state(lts, step.target))?;
        }
        writeln!(out, "    }}")?;
    }
    writeln!(out, "}}")
}
