//! Faulty machines whose thresholds are wrong by too little, or too late, for a suite to show it.

use num_traits::{One, Zero};

use super::delays;
use super::faults::{Faulty, Flaw};
use crate::extended::{Action, Extended, Magnitude, Trigger, first_difference};
use crate::ratio::{self, Ratio};
use crate::solve::Budget;
use crate::words::WordSet;
use crate::{Error, Idx, Input, State, Symbol, SymbolSet};

/// A magnitude that the machine's answers depend on, with a word that shows it.
pub(super) fn live_magnitude(
    machine: &Extended,
    budget: &Budget,
) -> Result<Option<(usize, Vec<Symbol>)>, Error> {
    let alphabet = machine.alphabet(Extended::ticks(&[machine]));
    for which in 0..machine.magnitudes.len() {
        let mut deaf = machine.clone();
        deaf.magnitudes[which].triggers.fill(None);
        if let Some(word) = first_difference([machine, &deaf], &alphabet, None, budget)? {
            return Ok(Some((which, word)));
        }
    }
    Ok(None)
}

/// How far below 1 a factor on the thresholds can be without showing in the tests, which fall on
/// a grid, and without taking a threshold down to `floor`.
pub(super) fn slack(machine: &Extended, which: usize, tests: &WordSet, floor: &Ratio) -> Ratio {
    let magnitude = &machine.magnitudes[which];
    let amount = delays::amount_of(&magnitude.name);
    let amounts: Vec<Ratio> =
        delays::actions(tests, &machine.inputs).iter().flatten().filter_map(&amount).collect();
    let unit = ratio::common_unit(magnitude.thresholds().chain(&amounts));
    let unseen = &unit / (delays::reach(tests, &machine.inputs, amount) + &unit);
    magnitude
        .thresholds()
        .map(|threshold| Ratio::one() - floor / threshold)
        .fold(unseen, Ratio::min)
}

pub(super) fn with_factor(machine: &Extended, which: usize, factor: &Ratio) -> Extended {
    let mut scaled = machine.clone();
    scaled.magnitudes[which]
        .triggers
        .iter_mut()
        .flatten()
        .for_each(|trigger| trigger.threshold *= factor);
    scaled
}

/// The word with each raise of `name` multiplied by `factor`.
pub(super) fn stretched(
    word: &[Symbol],
    inputs: &SymbolSet<Input>,
    name: &str,
    factor: &Ratio,
) -> Vec<Symbol> {
    let stretch = |symbol: &Symbol| match Action::read(symbol, inputs) {
        Some(action) if action.delay().is_some_and(|delay| delay.0 == name) => {
            action.times(factor).spell(inputs)
        }
        _ => symbol.clone(),
    };
    word.iter().map(stretch).collect()
}

/// The machine with one magnitude's thresholds a hair lower. `word` is a word of ticks whose
/// answers depend on that magnitude.
pub(super) fn scaled(
    machine: &Extended,
    (which, word): (usize, Vec<Symbol>),
    tests: &WordSet,
    floor: &Ratio,
    budget: &Budget,
) -> Result<Faulty, Error> {
    let name = &machine.magnitudes[which].name;
    // As the word is shrunk its answers change only at fractions with denominators up to its
    // length, and those lie this far apart at least.
    let spacing = ratio::whole(word.len()).pow(-2);
    let room = slack(machine, which, tests, floor).min(spacing / ratio::whole(4));
    let mut hair = Ratio::one();
    while hair >= room {
        hair /= ratio::whole(10);
    }
    let factor = Ratio::one() - hair;
    let at = |scale: &Ratio| stretched(&word, &machine.inputs, name, scale);
    let whole = machine.run(&word, budget)?;
    let (mut low, mut high, mut middle) = (Ratio::zero(), Ratio::one(), factor.clone());
    while low < &high * &factor {
        *(if machine.run(&at(&middle), budget)? == whole { &mut high } else { &mut low }) =
            middle.clone();
        middle = (&low + &high) / ratio::whole(2);
    }
    Ok((with_factor(machine, which, &factor), Flaw::Scaled(name.clone(), factor), at(&low)))
}

/// For a machine that takes no notice of its magnitudes: its minimal form, in which the initial
/// state has a trigger to another state beyond the longest test. That takes two states.
pub(super) fn late_trigger(
    machine: &Extended,
    tests: &WordSet,
    floor: &Ratio,
    budget: &Budget,
) -> Result<Option<Faulty>, Error> {
    let prompt = machine.without_delays().unfold(&machine.inputs, None, budget)?;
    let mut faulty = Extended::plain(&prompt.minimized(&prompt.table()?.minimize())?);
    if faulty.states.len() == 1 {
        faulty.add_faulty_copy(State(0));
    }
    let longest = delays::reach(tests, &machine.inputs, |action| Some(action.delay()?.1.clone()));
    let threshold = longest.max(floor.clone()).floor() + Ratio::one();
    let loops = State::range(faulty.states.len())
        .map(|target| Some(Trigger { threshold: threshold.clone(), target }));
    let idle = |magnitude: &Magnitude| Magnitude {
        name: magnitude.name.clone(),
        triggers: loops.clone().collect(),
    };
    faulty.magnitudes = machine.magnitudes.iter().map(idle).collect();
    let Some(first) = faulty.magnitudes.first_mut() else { return Ok(None) };
    first.triggers[0] = Some(Trigger { threshold: threshold.clone(), target: State(1) });
    let name = first.name.clone();
    let alphabet = machine.alphabet([Action::Raise(name.clone(), threshold.clone())]);
    let word = first_difference([machine, &faulty], &alphabet, None, budget)?;
    Ok(word.map(|word| (faulty, Flaw::LateTrigger(name, threshold), word)))
}
