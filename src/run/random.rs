//! Random tests, for faults that lie deeper than any affordable number of extra states.
//!
//! Each is an access word, a random middle and a word that identifies the state reached: the
//! randomised Wp-method of Smeenk, Moerman, Vaandrager and Jansen, "Applying Automata Learning to
//! Embedded Control Software" (2015).

use std::io;

use fastrand::Rng;
use tspec_core::graph::Lists;
use tspec_core::identification::Separators;
use tspec_core::machine::{Cover, Mealy};
use tspec_core::solve::Budget;
use tspec_core::words::Builder;
use tspec_core::{Idx, Input, State, Word};

use super::plan::TestPlan;
use super::refusal;

/// The middle's length is geometric, with a mean that is picked from these. Short middles are cheap
/// and find most faults, and long ones reach the deep ones.
const MEAN_LENGTHS: [u32; 4] = [4, 8, 16, 48];
/// A move into a sink is drawn anew up to so many times, since it wastes the rest of the middle.
const REDRAWS: usize = 2;

pub struct RandomTests {
    pub seed: u64,
    /// For each state, its inputs with their targets.
    moves: Lists<(Input, State)>,
    is_sink: Vec<bool>,
    access: Cover,
    /// Missing if the specification is nondeterministic, or has states that cannot be told apart.
    identifiers: Option<Identifiers>,
}

/// Separating words for the states of the minimal machine.
struct Identifiers {
    minimal: Mealy,
    separators: Separators,
    words: Builder,
}

impl RandomTests {
    pub fn new(plan: &TestPlan, seed: u64, budget: &Budget) -> io::Result<RandomTests> {
        let (oracle, Some(model)) = (&plan.oracles[0], plan.specification()) else {
            let message = "random tests need one machine as the specification, without delays";
            return Err(refusal(message, None));
        };
        let (mut moves, mut is_sink) = (Lists::default(), Vec::new());
        for state in State::range(oracle.state_count) {
            moves.push(oracle.moves(state).map(|(input, step)| (input, step.target)));
            is_sink.push(oracle.moves(state).all(|(_, step)| step.target == state));
        }
        if moves[oracle.initial.index()].is_empty() {
            return Err(refusal("the initial state takes no input", None));
        }
        let identifiers = model.machine.table().ok().and_then(|table| {
            let (minimal, mut words) = (table.minimize().machine, Builder::default());
            let separators = Separators::new(&minimal, &mut words, budget).ok()?;
            Some(Identifiers { minimal, separators, words })
        });
        Ok(RandomTests { seed, moves, is_sink, access: oracle.cover(), identifiers })
    }

    /// The same endless sequence each time.
    pub fn iter(&self) -> impl Iterator<Item = Word> + Send {
        let mut rng = Rng::with_seed(self.seed);
        std::iter::repeat_with(move || self.test(&mut rng)).filter(|test| !test.is_empty())
    }

    fn test(&self, rng: &mut Rng) -> Word {
        let mut state = *pick(&self.access.order, rng);
        let mut word = self.access.word(state);
        let mean = *pick(&MEAN_LENGTHS, rng);
        while !self.moves[state.index()].is_empty() {
            let mut draw = || *pick(&self.moves[state.index()], rng);
            let redraw = |old: (Input, State), new| if self.is_sink[old.1] { new } else { old };
            let (input, target) = (0..REDRAWS).fold(draw(), |old, _| redraw(old, draw()));
            word.push(input);
            state = target;
            if rng.u32(..mean) == 0 {
                break;
            }
        }
        let identifier = self.identifiers.as_ref().and_then(|all| all.after(&word, rng));
        word.extend(identifier.into_iter().flatten());
        word
    }
}

impl Identifiers {
    /// A word that separates the state after `word` from a random other one.
    fn after(&self, word: &[Input], rng: &mut Rng) -> Option<Word> {
        let state = self.minimal.after(self.minimal.initial, word)?;
        let count = Some(self.minimal.state_count() as u32).filter(|&count| count > 1)?;
        let other = State((state.0 + rng.u32(1..count)) % count);
        let separator = self.separators.between(state, other).word;
        self.words.graph().walk_from(separator).advance().map(<[Input]>::to_vec)
    }
}

/// By a 32-bit number, so that a seed gives the same tests on every computer.
fn pick<'t, T>(items: &'t [T], rng: &mut Rng) -> &'t T {
    &items[rng.u32(..items.len() as u32) as usize]
}
