//! Running extended machines, and comparing two.

use super::{Action, CONFIGURATIONS, Extended, Space};
use crate::machine::{Divergence, ProductSearch};
use crate::solve::Budget;
use crate::words::{WordSet, Words};
use crate::{Alphabet, Error, Idx, Input, Symbol, SymbolSet, Word};

/// A word, and what two machines answer to each action of it for as long as they are defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exchange {
    pub word: Vec<Symbol>,
    pub answers: [Vec<Symbol>; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Equivalence {
    /// They agree on all words of their inputs and these delays, and so on all others.
    Equivalent(Vec<Action>),
    Different(Divergence),
    /// They agree on the grid, which settles nothing for nondeterministic machines with magnitudes.
    Open,
}

impl Equivalence {
    pub fn truth(&self) -> Option<bool> {
        match self {
            Equivalence::Equivalent(_) => Some(true),
            Equivalence::Different(_) => Some(false),
            Equivalence::Open => None,
        }
    }
}

impl Extended {
    /// The answers to a word, silence included, as far as the machine defines it.
    pub fn run(&self, word: &[Symbol], budget: &Budget) -> Result<Vec<Symbol>, Error> {
        let alphabet: SymbolSet<Input> = word.iter().cloned().collect();
        let mut space = Space::new(self, &alphabet, None, budget)?;
        let (mut at, mut outputs) = (Space::START, Vec::new());
        for action in word.iter().filter_map(|symbol| alphabet.find(symbol)) {
            let step = space.step(at, action)?;
            if !step.is_defined() {
                break;
            }
            outputs.push(step.output);
            at = step.target;
        }
        Ok(space.outputs.spell(&outputs))
    }

    /// A shortest start of a test whose last input the machine does not define.
    pub fn first_undefined(
        &self,
        tests: &WordSet,
        budget: &Budget,
    ) -> Result<Option<Vec<Symbol>>, Error> {
        if self.is_plainly_total() {
            return Ok(None);
        }
        // With all outputs alike, two machines differ only in what they define.
        let mut mute = self.clone();
        let output = mute.add_output(super::SILENCE);
        mute.rules.iter_mut().for_each(|rule| rule.output = output);
        let rule = |input| super::Rule { input, output, ..super::Rule::default() };
        let states = Alphabet::new(SymbolSet::from_iter([super::SILENCE]));
        let rules = Input::range(self.inputs.len()).map(rule).collect();
        let (inputs, outputs) = (mute.inputs.clone(), mute.outputs.clone());
        let total = Extended { inputs, outputs, states, rules, ..Extended::default() };
        // Only a machine with a magnitude answers `increase`.
        let heard = tests
            .alphabet
            .iter()
            .any(|symbol| Action::read(symbol, &self.inputs) == Some(Action::Increase));
        first_failure([if heard { &mute } else { &total }, &mute], tests, None, budget)
    }

    /// The answers to a word without the silence after its delays.
    pub fn answers_to_inputs(&self, word: &[Symbol], answers: &[Symbol]) -> Vec<Symbol> {
        let is_heard = |symbol: &Symbol| {
            Action::read(symbol, &self.inputs).is_some_and(|action| action.delay().is_none())
        };
        word.iter()
            .zip(answers)
            .filter(|entry| is_heard(entry.0))
            .map(|entry| entry.1.clone())
            .collect()
    }
}

impl Exchange {
    pub fn new(
        machines: [&Extended; 2],
        word: Vec<Symbol>,
        budget: &Budget,
    ) -> Result<Exchange, Error> {
        let answers = [machines[0].run(&word, budget)?, machines[1].run(&word, budget)?];
        Ok(Exchange { word, answers })
    }
}

impl From<Divergence> for Exchange {
    fn from(Divergence { inputs, shared, last }: Divergence) -> Exchange {
        let either =
            |answers: Vec<Symbol>| (!answers.is_empty()).then(|| answers.join(" or ").into());
        let answers = last.map(|own| shared.iter().cloned().chain(either(own)).collect());
        Exchange { word: inputs, answers }
    }
}

/// Compares two machines with the same inputs on all words, whatever the amounts in them.
pub fn equivalence(machines: [&Extended; 2], budget: &Budget) -> Result<Equivalence, Error> {
    let ticks = Extended::ticks(&machines);
    let alphabet = Alphabet::new(machines[0].alphabet(ticks.clone()));
    match search(machines, &alphabet, None, None, true, budget) {
        Ok(None) => Ok(Equivalence::Equivalent(ticks)),
        Ok(Some(word)) => {
            let Exchange { word, answers } =
                Exchange::new(machines, alphabet.spell(&word), budget)?;
            let shared = answers[0][..word.len() - 1].to_vec();
            let last = answers.map(|mut answers| answers.split_off(shared.len()));
            Ok(Equivalence::Different(Divergence { inputs: word, shared, last }))
        }
        Err(error) if error.is_overlap() => {
            let [left, right] = machines.map(|machine| machine.unfold(&alphabet, None, budget));
            Ok(match left?.divergence(&right?)? {
                Some(divergence) => Equivalence::Different(divergence),
                None if machines.iter().any(|m| !m.magnitudes.is_empty()) => Equivalence::Open,
                None => Equivalence::Equivalent(ticks),
            })
        }
        Err(error) => Err(error),
    }
}

/// A shortest word over `alphabet` that the first machine defines within the horizon, and the
/// second answers differently or not at all.
pub fn first_difference(
    machines: [&Extended; 2],
    alphabet: &SymbolSet<Input>,
    horizon: Option<usize>,
    budget: &Budget,
) -> Result<Option<Vec<Symbol>>, Error> {
    Ok(search(machines, alphabet, None, horizon, false, budget)?.map(|word| alphabet.spell(&word)))
}

/// The same, among the starts of tests.
pub fn first_failure(
    machines: [&Extended; 2],
    tests: &WordSet,
    horizon: Option<usize>,
    budget: &Budget,
) -> Result<Option<Vec<Symbol>>, Error> {
    let alphabet: SymbolSet<Input> = tests.used_symbols().cloned().collect();
    let words = tests.over(&alphabet).expect("the words stay as they are, but for their numbers");
    let found = search(machines, &alphabet, Some(&words), horizon, false, budget)?;
    Ok(found.map(|word| alphabet.spell(&word)))
}

/// With `is_mutual`, a word that only the second machine defines is a difference too.
fn search(
    machines: [&Extended; 2],
    alphabet: &SymbolSet<Input>,
    tests: Option<&Words>,
    horizon: Option<usize>,
    is_mutual: bool,
    budget: &Budget,
) -> Result<Option<Word>, Error> {
    let mut left = Space::new(machines[0], alphabet, horizon, budget)?;
    let mut right = Space::new(machines[1], alphabet, None, budget)?;
    let mut search = ProductSearch::new((tests.map_or(0, Words::root), Space::START, Space::START));

    while let Some((node, own, theirs)) = search.pop() {
        for action in Input::range(alphabet.len()) {
            let Some(child) = tests.map_or(Some(0), |tests| tests.child(node, action)) else {
                continue;
            };
            let expected = left.step(own, action)?;
            if !expected.is_defined() && !is_mutual {
                continue;
            }
            let actual = right.step(theirs, action)?;
            if expected.is_defined() != actual.is_defined()
                || (actual.is_defined()
                    && left.outputs[expected.output] != right.outputs[actual.output])
            {
                return Ok(Some(search.word_then(action)));
            }
            if actual.is_defined() && search.push(action, (child, expected.target, actual.target)) {
                CONFIGURATIONS.admit(search.count() / 4)?;
            }
        }
        budget.spend(alphabet.len())?;
    }
    Ok(None)
}
