//! The steps of a test. Each is a symbol, so that suites with delays are sets of words too.

use super::Extended;
use crate::ratio::{self, Ratio};
use crate::{Input, Misfit, Symbol, SymbolSet};

/// What an unfolded machine answers to a delay.
pub const SILENCE: &str = "-";

const WAIT: &str = "wait";
const INCREASE: &str = "increase";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Input(Input),
    /// `wait(2)` advances all clocks.
    Wait(Ratio),
    /// `km(0.5)` raises a magnitude. A machine that lacks it takes no notice.
    Raise(Symbol, Ratio),
    /// `increase` raises the only magnitude until its trigger, and answers with the amount added.
    Increase,
}

impl Action {
    /// An input of that spelling comes first.
    pub fn read(symbol: &str, inputs: &SymbolSet<Input>) -> Option<Action> {
        if let Some(input) = inputs.find(symbol) {
            return Some(Action::Input(input));
        } else if symbol == INCREASE {
            return Some(Action::Increase);
        }
        let (name, amount) = symbol.strip_suffix(')')?.rsplit_once('(')?;
        let amount = ratio::parse(amount)?;
        Some(if name == WAIT { Action::Wait(amount) } else { Action::Raise(name.into(), amount) })
    }

    pub fn spell(&self, inputs: &SymbolSet<Input>) -> Symbol {
        match self {
            Action::Input(input) => inputs[*input].clone(),
            Action::Wait(amount) => format!("{WAIT}({})", ratio::spell(amount)).into(),
            Action::Raise(name, amount) => format!("{name}({})", ratio::spell(amount)).into(),
            Action::Increase => INCREASE.into(),
        }
    }

    /// What a delay advances, and by how much. No other action has an answer of silence.
    pub fn delay(&self) -> Option<(&str, &Ratio)> {
        match self {
            Action::Wait(amount) => Some((WAIT, amount)),
            Action::Raise(name, amount) => Some((name, amount)),
            Action::Input(_) | Action::Increase => None,
        }
    }

    /// The same delay, so many times as long.
    pub fn times(&self, factor: &Ratio) -> Action {
        match self {
            Action::Wait(amount) => Action::Wait(amount * factor),
            Action::Raise(name, amount) => Action::Raise(name.clone(), amount * factor),
            other => other.clone(),
        }
    }
}

impl Extended {
    /// Refuses an input that reads as a delay of the machine itself, or as an action of the same
    /// kind as one of `others`. A test could not say which of the two it means.
    pub fn admit_names(&self, others: impl IntoIterator<Item = Action>) -> Result<(), Misfit> {
        let actions: Vec<Action> = Extended::ticks(&[self]).into_iter().chain(others).collect();
        let name = |action: &Action| action.delay().map(|delay| Symbol::from(delay.0));
        let hides = |input: &&Symbol| {
            Action::read(input, &SymbolSet::default())
                .is_some_and(|read| actions.iter().any(|action| name(action) == name(&read)))
        };
        let magnitude = self.magnitude(WAIT).map(|which| &self.magnitudes[which].name);
        match magnitude.or_else(|| self.inputs.iter().find(hides)) {
            Some(symbol) => Err(Misfit::HidesAction(symbol.clone())),
            None => Ok(()),
        }
    }

    /// Its inputs, and then these actions.
    pub fn alphabet(&self, actions: impl IntoIterator<Item = Action>) -> SymbolSet<Input> {
        let others = actions.into_iter().map(|action| action.spell(&self.inputs));
        self.inputs.iter().cloned().chain(others).collect()
    }

    /// The delays on which machines agree only if they agree on all: one unit of time, and for
    /// each magnitude **half** the greatest common divisor of its thresholds. At whole steps a
    /// counter could be 0 at every input, and a lost reset would not show.
    pub fn ticks(machines: &[&Extended]) -> Vec<Action> {
        let magnitudes = || machines.iter().flat_map(|machine| &machine.magnitudes);
        let names: SymbolSet<u32> = magnitudes().map(|magnitude| magnitude.name.clone()).collect();
        let half = |name: &Symbol| {
            let named = magnitudes().filter(|magnitude| magnitude.name == *name);
            let unit = ratio::common_unit(named.flat_map(|magnitude| magnitude.thresholds()));
            Action::Raise(name.clone(), unit / ratio::whole(2))
        };
        let has_clocks = machines.iter().any(|machine| !machine.clocks.is_empty());
        let wait = has_clocks.then(|| Action::Wait(ratio::whole(1)));
        wait.into_iter().chain(names.iter().map(half)).collect()
    }
}
