//! Picks, for each word that chaining must identify, the identifier that best fits the tests so far.
//!
//! An identifier is priced by the inputs that it adds, by a share of the separating prefixes that the
//! basis still lacks for it, and by where its tests end: one that ends near an unverified transition
//! saves a reset later.

use fixedbitset::FixedBitSet;

use super::beam::BeamSearch;
use super::layers::Weight;
use super::optional;
use super::plan::Plan;
use super::schedule::continuations;
use crate::generation::convergence_graph::ConvergenceGraph;
use crate::generation::separation::separate_all;
use crate::generation::specification::{Identifier, separating_prefix};
use crate::generation::verification::Identification;
use crate::solve::{Budget, Halt};
use crate::words::NodeId;
use crate::{Idx, Input, State, Word};

/// How many short identifiers each state gets to choose from, and the steps for finding them all.
const ALTERNATIVES: usize = 8;
const ALTERNATIVE_STEPS: u64 = 10_000_000;
/// What a further word is taken to cost when it can follow on from another test.
const TRANSFER: f64 = 3.0;
/// How often during one run the estimates are brought up to date, at most.
const UPDATES: usize = 200;
/// How many rounds spread the value of ending at a state to its predecessors.
const LOOKAHEAD: usize = 3;

/// For each state its planned identifier, and in a small machine some that are short whatever
/// prefixes they need after the basis: once its transitions are verified, the basis has every suffix for free.
pub fn alternatives(plan: &Plan, budget: &Budget) -> Result<Vec<Vec<Identifier>>, Halt> {
    let Plan { spec, costs, groups, .. } = plan;
    let mut choices =
        Vec::from_iter(spec.machine.states().map(|state| vec![groups[state].identifier.clone()]));
    let weight = Weight { count: 1.0, restart: TRANSFER };
    optional(budget, ALTERNATIVE_STEPS, || {
        for (state, own) in State::enumerate(&mut choices).filter(|_| !plan.is_harmonised) {
            let (width, wanted) = (ALTERNATIVES, ALTERNATIVES);
            let search = BeamSearch {
                spec,
                costs,
                state,
                weight,
                given: &[],
                rival_weight: 0.0,
                width,
                wanted,
                budget,
            };
            let rivals = spec.machine.states().filter(|&rival| rival != state).collect();
            own.extend(search.run(
                &[],
                rivals,
                weight.price(own[0].len(), groups[state].inputs()),
            )?);
        }
        Ok(())
    })?;
    Ok(choices)
}

#[derive(Clone, Copy)]
pub struct Preferences {
    /// The weight of what a test may save by ending where another can go on from it.
    pub end_weight: f64,
    /// Up to this many rivals get separators of their own instead of an identifier.
    pub few_rivals: usize,
}

pub struct Selection<'a> {
    choices: Vec<Vec<Choice<'a>>>,
    /// Whether it looks at what a word is apart from already, and at the prefixes that the basis lacks.
    is_thorough: bool,
    /// For each state, about how many words are still to be identified.
    uses: Vec<f64>,
    /// For each state, what a test that ends there may save later.
    end_values: Vec<f64>,
    preferences: Preferences,
    continuations: f64,
    until_update: usize,
    word: Word,
}

struct Choice<'a> {
    words: &'a Identifier,
    ends: Vec<State>,
    /// What it would cost to give the basis its separating prefixes, if that is known.
    basis_cost: Option<u64>,
}

impl<'a> Selection<'a> {
    pub fn new(
        plan: &Plan,
        identifiers: impl Iterator<Item = Vec<&'a Identifier>>,
        is_thorough: bool,
        preferences: Preferences,
        extra: usize,
    ) -> Self {
        let (machine, continuations) = (plan.spec.machine, continuations(plan, extra));
        let choice = |state, words: &'a Identifier| {
            let ends = words.iter().filter_map(|word| machine.after(state, word)).collect();
            Choice { words, ends, basis_cost: (!is_thorough).then_some(0) }
        };
        let choices = State::enumerate(identifiers)
            .map(|(state, own)| own.into_iter().map(|words| choice(state, words)).collect())
            .collect();
        let uses = plan
            .layers
            .transitions
            .iter()
            .map(|transitions| transitions.len() as f64 * continuations)
            .collect();
        let end_values = vec![0.0; machine.state_count()];
        Selection {
            choices,
            is_thorough,
            uses,
            end_values,
            preferences,
            continuations,
            until_update: 0,
            word: Word::new(),
        }
    }

    /// Updates the estimates now and then. To be called before each transition.
    pub fn update_estimates(&mut self, suite: &ConvergenceGraph) -> Result<(), Halt> {
        let machine = suite.spec.machine;
        if !self.is_thorough || self.until_update > 0 {
            self.until_update = self.until_update.saturating_sub(1);
            return Ok(());
        }
        let size = machine.state_count() * machine.input_count();
        self.until_update = size / UPDATES;
        suite.budget.spend(size)?;
        self.choices.iter_mut().flatten().for_each(|choice| {
            choice.basis_cost = choice.basis_cost.filter(|&basis_cost| basis_cost == 0)
        });
        for state in machine.states() {
            let open = machine.moves(state).count() - suite.verified_count(state);
            let is_wanted = open as f64 * self.continuations > suite.transfers.ends(state).into();
            self.end_values[state] =
                if is_wanted { suite.transfers.restart(state) as f64 } else { 0.0 };
        }
        // Ending a few inputs short of such a state is nearly as good.
        for _ in 0..LOOKAHEAD {
            for state in machine.states() {
                let next = machine.moves(state).map(|(_, step)| self.end_values[step.target] - 1.0);
                self.end_values[state] =
                    next.fold(self.end_values[state], |a, b| if b > a { b } else { a });
            }
        }
        Ok(())
    }

    /// For a word after which nothing is tested yet: `class` followed by `missing`.
    fn identify_afresh(
        &mut self,
        suite: &mut ConvergenceGraph,
        class: NodeId,
        missing: &[Input],
        state: State,
    ) -> Result<(), Halt> {
        let rivals = suite.spec.machine.states().filter(|&rival| rival != state);
        let choices = &mut self.choices[state];
        let mut best = (f64::INFINITY, 0);
        if choices.len() > 1 {
            let again = suite.reach_cost(class).0 as f64 + missing.len() as f64;
            for (number, choice) in choices.iter_mut().enumerate() {
                let basis_cost = match choice.basis_cost {
                    Some(basis_cost) => basis_cost,
                    None => *choice.basis_cost.insert(
                        separating_prefixes(suite, state, rivals.clone(), choice.words)?
                            .iter()
                            .map(|prefix| prefix.price)
                            .sum(),
                    ),
                };
                let own = choice.words.iter().zip(&choice.ends).map(|(word, &end)| {
                    again + word.len() as f64 - self.preferences.end_weight * self.end_values[end]
                });
                let price = own.sum::<f64>() + basis_cost as f64 / self.uses[state].max(1.0);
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
        if choice.basis_cost.replace(0) != Some(0) {
            for prefix in separating_prefixes(suite, state, rivals, choice.words)? {
                suite.require(prefix.rival.0, &choice.words[prefix.word][..prefix.length])?;
            }
        }
        suite.require(class, missing)
    }

    /// For a class that its suffixes tell from all but these rivals.
    fn identify_further(
        &self,
        suite: &mut ConvergenceGraph,
        class: NodeId,
        rivals: &FixedBitSet,
    ) -> Result<(), Halt> {
        let state = suite.classes[class].state;
        let mut best = (f64::INFINITY, Vec::new());
        for Choice { words, .. } in &self.choices[state] {
            let prefixes = separating_prefixes(suite, state, rivals.ones().map(State::new), words)?;
            let mut price = prefixes.iter().map(|prefix| prefix.price as f64).sum::<f64>();
            let mut needed = Vec::new();
            for (number, word) in words.iter().enumerate() {
                let length = prefixes
                    .iter()
                    .filter(|prefix| prefix.word == number)
                    .map(|prefix| prefix.length)
                    .max();
                let prefix = &word[..length.unwrap_or(0)];
                if let (own @ 1.., Some(end)) =
                    (suite.price(class, prefix), suite.spec.machine.after(state, prefix))
                {
                    price += own as f64 - self.preferences.end_weight * self.end_values[end];
                    needed.push((class, prefix));
                }
            }
            if price < best.0 {
                needed.extend(
                    prefixes
                        .iter()
                        .map(|prefix| (prefix.rival.0, &words[prefix.word][..prefix.length])),
                );
                best = (price, needed);
            }
        }
        best.1.into_iter().try_for_each(|(class, word)| suite.require(class, word))
    }
}

impl Identification for Selection<'_> {
    type Stop = Halt;

    fn identify(
        &mut self,
        suite: &mut ConvergenceGraph,
        from: State,
        word: &[Input],
    ) -> Result<(), Halt> {
        let machine = suite.spec.machine;
        let (class, missing) = suite.follow(from.0, word);
        if !self.is_thorough || !missing.is_empty() || suite.classes.arcs(class).is_empty() {
            let state =
                machine.after(suite.classes[class].state, missing).expect("the word is defined");
            return self.identify_afresh(suite, class, missing, state);
        }
        let rivals = suite.confused(class)?;
        if rivals.count_ones(..) <= self.preferences.few_rivals {
            separate_all(suite, class, rivals)
        } else {
            self.identify_further(suite, class, &rivals)
        }
    }
}

/// The prefix of an identifier that separates one rival, and the cost of testing it after
/// the rival's basis word.
struct SeparatingPrefix {
    rival: State,
    word: usize,
    length: usize,
    price: u64,
}

fn separating_prefixes(
    suite: &mut ConvergenceGraph,
    state: State,
    rivals: impl Iterator<Item = State>,
    words: &Identifier,
) -> Result<Vec<SeparatingPrefix>, Halt> {
    let machine = suite.spec.machine;
    let cheapest = |rival| {
        suite.budget.spend(3 * words.len())?;
        let prefixes = words.iter().enumerate().filter_map(|(word, inputs)| {
            let length = separating_prefix(machine, state, rival, inputs)?;
            Some(SeparatingPrefix {
                rival,
                word,
                length,
                price: suite.price(rival.0, &inputs[..length]),
            })
        });
        Ok(prefixes
            .min_by_key(|prefix| (prefix.price, prefix.length))
            .expect("an identifier separates every rival"))
    };
    rivals.map(cheapest).collect()
}
