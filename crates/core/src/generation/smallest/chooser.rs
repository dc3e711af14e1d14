//! Picks, for each word to identify, the identifier that best fits the tests so far.

use fixedbitset::FixedBitSet;

use super::layers::Demand;
use super::optional;
use super::plan::Plan;
use super::schedule::continuations;
use super::search::Search;
use crate::generation::convergence::Tactic;
use crate::generation::folded::Folded;
use crate::generation::forest::Node;
use crate::generation::separation::separate_all;
use crate::generation::specification::{Identifier, separating_prefix};
use crate::solve::{Budget, Halt};
use crate::{Idx, Input, State, Word};

const ALTERNATIVES: usize = 8;
const ALTERNATIVE_STEPS: u64 = 10_000_000;
/// What a further word is taken to cost when it can follow on from another test.
const TRANSFER: f64 = 3.0;
/// How often during one run the estimates are brought up to date, at most.
const UPDATES: usize = 200;

/// For each state its planned identifier, and in a small machine some that are short whatever
/// they ask of the basis: once its transitions are verified, the basis has every suffix for free.
pub fn alternatives(plan: &Plan, budget: &Budget) -> Result<Vec<Vec<Identifier>>, Halt> {
    let Plan { spec, ledger, groups, .. } = plan;
    let mut choices =
        Vec::from_iter(spec.machine.states().map(|state| vec![groups[state].identifier.clone()]));
    let demand = Demand { count: 1.0, opening: TRANSFER };
    optional(budget, ALTERNATIVE_STEPS, || {
        for (state, own) in State::enumerate(&mut choices).filter(|_| !plan.is_harmonised) {
            let (width, wanted) = (ALTERNATIVES, ALTERNATIVES);
            let search = Search {
                spec,
                ledger,
                state,
                demand,
                given: &[],
                share: 0.0,
                width,
                wanted,
                budget,
            };
            let rivals = spec.machine.states().filter(|&rival| rival != state).collect();
            own.extend(search.run(
                &[],
                rivals,
                demand.price(own[0].len(), groups[state].inputs()),
            )?);
        }
        Ok(())
    })?;
    Ok(choices)
}

#[derive(Clone, Copy)]
pub struct Taste {
    /// How much it counts that a test ends where another can go on from it.
    pub foresight: f64,
    /// Up to this many rivals get separators of their own instead of an identifier.
    pub few_rivals: usize,
}

pub struct Chooser<'a> {
    choices: Vec<Vec<Choice<'a>>>,
    /// Whether it looks at what a word is apart from already, and at what the basis lacks.
    is_thorough: bool,
    /// For each state, about how many words are still to be identified.
    uses: Vec<f64>,
    /// For each state, what a test that ends there may save later.
    worth: Vec<f64>,
    taste: Taste,
    continuations: f64,
    until_update: usize,
    word: Word,
}

struct Choice<'a> {
    words: &'a Identifier,
    ends: Vec<State>,
    /// What it would cost to give the basis its separating prefixes, if that is known.
    debt: Option<u64>,
}

impl<'a> Chooser<'a> {
    pub fn new(
        plan: &Plan,
        identifiers: impl Iterator<Item = Vec<&'a Identifier>>,
        is_thorough: bool,
        taste: Taste,
        extra: usize,
    ) -> Self {
        let (machine, continuations) = (plan.spec.machine, continuations(plan, extra));
        let choice = |state, words: &'a Identifier| {
            let ends = words.iter().filter_map(|word| machine.after(state, word)).collect();
            Choice { words, ends, debt: (!is_thorough).then_some(0) }
        };
        let choices = State::enumerate(identifiers)
            .map(|(state, own)| own.into_iter().map(|words| choice(state, words)).collect())
            .collect();
        let uses = plan
            .layers
            .arrivals
            .iter()
            .map(|arrivals| arrivals.len() as f64 * continuations)
            .collect();
        let worth = vec![0.0; machine.state_count()];
        Chooser {
            choices,
            is_thorough,
            uses,
            worth,
            taste,
            continuations,
            until_update: 0,
            word: Word::new(),
        }
    }

    /// To be called before each transition.
    pub fn look_around(&mut self, suite: &Folded) -> Result<(), Halt> {
        let machine = suite.spec.machine;
        if !self.is_thorough || self.until_update > 0 {
            self.until_update = self.until_update.saturating_sub(1);
            return Ok(());
        }
        let size = machine.state_count() * machine.input_count();
        self.until_update = size / UPDATES;
        suite.budget.spend(size)?;
        self.choices
            .iter_mut()
            .flatten()
            .for_each(|choice| choice.debt = choice.debt.filter(|&debt| debt == 0));
        for state in machine.states() {
            let open =
                machine.moves(state).filter(|&(input, _)| suite.is_open((state, input))).count();
            let is_wanted = open as f64 * self.continuations > suite.routes.ends(state).into();
            self.worth[state] = if is_wanted { suite.routes.opening(state) as f64 } else { 0.0 };
        }
        for (state, _, step) in (0..3).flat_map(|_| machine.transitions()) {
            self.worth[state] = self.worth[state].max(self.worth[step.target] - 1.0);
        }
        Ok(())
    }

    /// For a word after which nothing is tested yet: `class` followed by `missing`.
    fn identify_afresh(
        &mut self,
        suite: &mut Folded,
        class: Node,
        missing: &[Input],
        state: State,
    ) -> Result<(), Halt> {
        let rivals = suite.spec.machine.states().filter(|&rival| rival != state);
        let choices = &mut self.choices[state];
        let mut best = (f64::INFINITY, 0);
        if choices.len() > 1 {
            let again = suite.approach(class).0 as f64 + missing.len() as f64;
            for (number, choice) in choices.iter_mut().enumerate() {
                let debt = match choice.debt {
                    Some(debt) => debt,
                    None => *choice.debt.insert(
                        cuts(suite, state, rivals.clone(), choice.words)?
                            .iter()
                            .map(|cut| cut.price)
                            .sum(),
                    ),
                };
                let own = choice.words.iter().zip(&choice.ends).map(|(word, &end)| {
                    again + word.len() as f64 - self.taste.foresight * self.worth[end]
                });
                let price = own.sum::<f64>() + debt as f64 / self.uses[state].max(1.0);
                if price < best.0 {
                    best = (price, number);
                }
            }
            suite.budget.spend(choices.len())?;
        }
        self.uses[state] -= 1.0;
        let choice = &mut choices[best.1];
        for word in choice.words {
            self.word.clear();
            self.word.extend(missing.iter().chain(word));
            suite.require(class, &self.word)?;
        }
        if choice.debt.replace(0) != Some(0) {
            for cut in cuts(suite, state, rivals, choice.words)? {
                suite.require(cut.rival.0, &choice.words[cut.word][..cut.length])?;
            }
        }
        suite.require(class, missing)
    }

    /// For a class that its suffixes tell from all but these rivals.
    fn identify_further(
        &self,
        suite: &mut Folded,
        class: Node,
        rivals: &FixedBitSet,
    ) -> Result<(), Halt> {
        let state = suite.classes[class].state;
        let mut best = (f64::INFINITY, Vec::new());
        for Choice { words, .. } in &self.choices[state] {
            let cuts = cuts(suite, state, rivals.ones().map(State::new), words)?;
            let mut price = cuts.iter().map(|cut| cut.price as f64).sum::<f64>();
            let mut needed = Vec::new();
            for (number, word) in words.iter().enumerate() {
                let length =
                    cuts.iter().filter(|cut| cut.word == number).map(|cut| cut.length).max();
                let prefix = &word[..length.unwrap_or(0)];
                if let (own @ 1.., Some(end)) =
                    (suite.price(class, prefix), suite.spec.machine.after(state, prefix))
                {
                    price += own as f64 - self.taste.foresight * self.worth[end];
                    needed.push((class, prefix));
                }
            }
            if price < best.0 {
                needed.extend(cuts.iter().map(|cut| (cut.rival.0, &words[cut.word][..cut.length])));
                best = (price, needed);
            }
        }
        best.1.into_iter().try_for_each(|(class, word)| suite.require(class, word))
    }
}

impl Tactic for Chooser<'_> {
    type Stop = Halt;

    fn identify(&mut self, suite: &mut Folded, from: State, word: &[Input]) -> Result<(), Halt> {
        let machine = suite.spec.machine;
        let (class, missing) = suite.follow(from.0, word);
        if !self.is_thorough
            || !missing.is_empty()
            || suite.classes.children(class).next().is_none()
        {
            let state =
                machine.after(suite.classes[class].state, missing).expect("the word is defined");
            return self.identify_afresh(suite, class, missing, state);
        }
        let rivals = suite.confused(class)?;
        if rivals.count_ones(..) <= self.taste.few_rivals {
            separate_all(suite, class, rivals)
        } else {
            self.identify_further(suite, class, &rivals)
        }
    }
}

/// The prefix of an identifier that separates one rival, and what the rival's basis word lacks of it.
struct Cut {
    rival: State,
    word: usize,
    length: usize,
    price: u64,
}

fn cuts(
    suite: &mut Folded,
    state: State,
    rivals: impl Iterator<Item = State>,
    words: &Identifier,
) -> Result<Vec<Cut>, Halt> {
    let machine = suite.spec.machine;
    let cheapest = |rival| {
        suite.budget.spend(3 * words.len())?;
        let cuts = words.iter().enumerate().filter_map(|(word, inputs)| {
            let length = separating_prefix(machine, state, rival, inputs)?;
            Some(Cut { rival, word, length, price: suite.price(rival.0, &inputs[..length]) })
        });
        Ok(cuts
            .min_by_key(|cut| (cut.price, cut.length))
            .expect("an identifier separates every rival"))
    };
    rivals.map(cheapest).collect()
}
