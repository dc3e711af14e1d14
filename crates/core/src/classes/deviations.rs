//! Why no finite suite settles a tolerance: machines that pass a suite exactly, and later leave the
//! tolerance. Each side condition holds or fails whatever the suite.

use num_traits::{One, Zero};

use super::faults::{Faulty, Flaw};
use super::{delays, thresholds};
use crate::extended::{Action, Equivalence, Extended, Space, Trigger, equivalence, tolerates};
use crate::ratio::{self, Ratio};
use crate::solve::Budget;
use crate::words::{WordSet, Words};
use crate::{Error, Idx, State, Symbol};

/// What judging one guess may cost.
const STEPS_PER_GUESS: u64 = 300_000;

/// A machine with only states and magnitudes, which is a member of the domain.
pub(super) struct Tolerant<'t> {
    pub machine: &'t Extended,
    pub tolerance: &'t Ratio,
    /// The domain's bound on the states, and what its thresholds are above.
    pub states: usize,
    pub floor: &'t Ratio,
    pub budget: &'t Budget<'t>,
}

impl Tolerant<'_> {
    pub fn escaping(&self, tests: &WordSet) -> Result<Option<Faulty>, Error> {
        for which in 0..self.machine.magnitudes.len() {
            if let Some(found) = self.late_threshold(which, tests)? {
                return Ok(Some(found));
            } else if let Some(found) = self.drift(which, tests)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Whether the machine cannot give `answers` to `word` within a tolerance. The inputs from
    /// position `open` on may also come any amount of that magnitude later.
    fn rejects(
        &self,
        machine: &Extended,
        word: &[Symbol],
        answers: Vec<Symbol>,
        tolerance: &Ratio,
        open: Option<(usize, usize)>,
    ) -> Result<bool, Error> {
        let mut run = machine.observations(word, machine.answers_to_inputs(word, &answers))?;
        if let Some((which, from)) = open {
            let before =
                word[..from].iter().filter(|symbol| machine.inputs.contains(symbol)).count();
            run[before..].iter_mut().for_each(|seen| seen.open = Some(which));
        }
        let judge = || tolerates(machine, &run, tolerance, self.budget);
        Ok(Error::attempt(self.budget, STEPS_PER_GUESS, judge)?
            .is_some_and(|count| count < run.len()))
    }

    /// A shortest word of inputs and these ticks to each state that they reach.
    fn access(&self, ticks: Vec<Action>) -> Result<Vec<(State, Vec<Symbol>)>, Error> {
        let alphabet = self.machine.alphabet(ticks);
        let mut space = Space::new(self.machine, &alphabet, None, self.budget)?;
        let (table, mut seen) = (space.table()?, vec![false; self.machine.states.len()]);
        let first = |number: State| {
            let state = space.configuration(number).state;
            let is_new = !std::mem::replace(&mut seen[state], true);
            is_new.then(|| (state, alphabet.spell(&space.trace(number))))
        };
        Ok(table.states().filter_map(first).collect())
    }

    /// The shortest words of inputs.
    fn probes(&self) -> Result<Vec<Vec<Symbol>>, Error> {
        const MOST: usize = 40;
        let inputs = &self.machine.inputs;
        let mut probes = Vec::new();
        for length in 1..=3 {
            let room = MOST.max(inputs.len()).saturating_sub(probes.len());
            let words = Words::all(inputs.len(), length, length)?;
            probes.extend(words.iter().take(room).map(|word| inputs.spell(&word)));
        }
        Ok(probes)
    }

    /// A trigger that does nothing is replaced by one beyond the longest test.
    fn late_threshold(&self, which: usize, tests: &WordSet) -> Result<Option<Faulty>, Error> {
        let (machine, budget) = (self.machine, self.budget);
        let name = &machine.magnitudes[which].name;
        let raised =
            |words: &WordSet| delays::reach(words, &machine.inputs, delays::amount_of(name));
        for (state, access) in self.access(Extended::ticks(&[machine]))? {
            let mut idle = machine.clone();
            idle.magnitudes[which].triggers[state] = None;
            if !matches!(equivalence([machine, &idle], budget)?, Equivalence::Equivalent(_)) {
                continue;
            }
            let thresholds = machine.magnitudes[which].thresholds().sum::<Ratio>();
            let near = (raised(&WordSet::from_spelt([&access])?)
                + thresholds
                + self.tolerance
                + self.floor)
                .ceil();
            let far = near.clone().max(raised(tests).floor() + Ratio::one());
            let mut base = machine.clone();
            let spare = (machine.states.len() < self.states).then(|| base.add_faulty_copy(state));
            for target in spare.into_iter().chain(State::range(machine.states.len())) {
                let faulty = |threshold: &Ratio, probe: &[Symbol]| {
                    let mut faulty =
                        if Some(target) == spare { base.clone() } else { machine.clone() };
                    faulty.magnitudes[which].triggers[state] =
                        Some(Trigger { threshold: threshold.clone(), target });
                    let raise =
                        Action::Raise(name.clone(), threshold.clone()).spell(&machine.inputs);
                    (faulty, [&access[..], &[raise], probe].concat())
                };
                for probe in self.probes()? {
                    // The answers are the same for every threshold from `near` on.
                    let (sample, word) = faulty(&near, &probe);
                    let open = Some((which, access.len()));
                    if Some(target) == spare
                        || self.rejects(
                            &idle,
                            &word,
                            sample.run(&word, budget)?,
                            self.tolerance,
                            open,
                        )?
                    {
                        let (faulty, word) = faulty(&far, &probe);
                        return Ok(Some((faulty, Flaw::LateTrigger(name.clone(), far), word)));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Around a cycle of triggers whose phase the answers show, thresholds that are a hair too low
    /// get ahead by any amount in the end.
    fn drift(&self, which: usize, tests: &WordSet) -> Result<Option<Faulty>, Error> {
        let (machine, budget) = (self.machine, self.budget);
        let magnitude = &machine.magnitudes[which];
        // The tolerance alone must not fire the triggers of other magnitudes, and must have room
        // for the small shift of the inputs before the long raise.
        let others = machine.magnitudes.iter().filter(|other| other.name != magnitude.name);
        let margin =
            ratio::common_unit(magnitude.thresholds().chain([self.tolerance])) / ratio::whole(4);
        let wider = self.tolerance + &margin;
        if others.flat_map(|other| other.thresholds()).any(|threshold| *threshold <= wider) {
            return Ok(None);
        }
        let trigger =
            |state: State| magnitude.triggers[state].as_ref().expect("a member has all triggers");
        let cycle = |state: State| {
            let start = (0..machine.states.len()).fold(state, |at, _| trigger(at).target);
            let rest =
                std::iter::successors(Some(trigger(start).target), |&at| Some(trigger(at).target));
            let states = rest.take_while(|&at| at != start).chain([start]);
            states.map(|at| trigger(at).threshold.clone()).collect::<Vec<_>>()
        };
        // Whatever the shifts lead to, all repeats with this period once the first round is over.
        let lengths = State::range(machine.states.len())
            .map(|state| cycle(state).iter().sum::<Ratio>().recip());
        let period = ratio::common_unit(&lengths.collect::<Vec<_>>()).recip();
        let raise = |amount: &Ratio| {
            vec![Action::Raise(magnitude.name.clone(), amount.clone()).spell(&machine.inputs)]
        };
        let tick = Extended::ticks(&[machine]).swap_remove(which);
        for (state, access) in self.access(vec![tick])? {
            let stays = cycle(state);
            let before = delays::reach(
                &WordSet::from_spelt([&access])?,
                &machine.inputs,
                delays::amount_of(&magnitude.name),
            );
            let settled = magnitude.thresholds().sum::<Ratio>() + &wider + &wider + &before;
            let start = (settled / &period).ceil() * &period;
            let places = 4 * stays.len();
            let phase = |place: usize| {
                stays.iter().sum::<Ratio>() * ratio::whole(place) / ratio::whole(places)
            };
            let guesses = (0..places).flat_map(|at| (1..places).map(move |ahead| (at, ahead)));
            for (at, ahead) in guesses.filter(|_| stays.len() > 1) {
                for probe in self.probes()? {
                    let word = |amount: &Ratio| [&access[..], &raise(amount), &probe].concat();
                    let (mut amount, ahead) = (&start + phase(at), phase(ahead));
                    let answers = machine.run(&word(&(&amount + &ahead)), budget)?;
                    if !self.rejects(machine, &word(&amount), answers, &wider, None)? {
                        continue;
                    }
                    let mut room = thresholds::slack(machine, which, tests, self.floor);
                    if !before.is_zero() {
                        room = room.min(&margin / &before);
                    }
                    amount += (&ahead / room / &period).ceil() * &period;
                    let factor = (&before + &amount) / (&before + &amount + &ahead);
                    let word = thresholds::stretched(
                        &word(&(amount + ahead)),
                        &machine.inputs,
                        &magnitude.name,
                        &factor,
                    );
                    let faulty = thresholds::with_factor(machine, which, &factor);
                    return Ok(Some((faulty, Flaw::Scaled(magnitude.name.clone(), factor), word)));
                }
            }
        }
        Ok(None)
    }
}
