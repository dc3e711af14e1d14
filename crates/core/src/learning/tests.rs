//! The learner against simulated machines. Its guarantees are judged by the definitions of the domains.

use std::collections::BTreeSet;

use super::*;
use crate::machine::Step;
use crate::solve::{Budget, Unwatched};
use crate::{Idx, Input, Output, State, Word, random};

struct Simulation<'m> {
    machine: &'m Mealy,
    state: State,
    copies: usize,
    /// The word after each reset.
    given: Vec<Word>,
    recorded: Vec<Observation>,
    /// From so many resets on, it fails, or if it `lies` changes all outputs.
    lifetime: usize,
    lies: bool,
}

impl<'m> Simulation<'m> {
    fn new(machine: &'m Mealy) -> Self {
        let (given, recorded) = (Vec::new(), Vec::new());
        Simulation {
            machine,
            state: State(0),
            copies: 1,
            given,
            recorded,
            lifetime: usize::MAX,
            lies: false,
        }
    }

    fn learn(&mut self, options: &Options) -> Learnt {
        let inputs = self.machine.input_count();
        learn(self, inputs, options, &Unwatched)
    }
}

impl Oracle for Simulation<'_> {
    fn reset(&mut self) -> Result<(), Failure> {
        if self.given.len() >= self.lifetime && !self.lies {
            return Err("worn out".into());
        }
        self.state = self.machine.initial;
        self.given.push(Word::new());
        Ok(())
    }

    fn step(&mut self, input: Input) -> Result<Output, Failure> {
        self.given.last_mut().unwrap().push(input);
        let step = self.machine.step(self.state, input);
        self.state = step.target;
        Ok(if self.given.len() > self.lifetime { Output(9) } else { step.output })
    }

    fn copies(&self) -> usize {
        self.copies
    }

    fn record(&mut self, observation: &[(Input, Output)]) -> Result<(), Failure> {
        self.recorded.push(observation.to_vec());
        Ok(())
    }
}

fn options(goal: Guarantee, seed: u64) -> Options<'static> {
    let (search, steps) = (Options::DEFAULT_SEARCH, Budget::DEFAULT_STEPS);
    Options { goal, seed, search, steps, reference: None, observations: &[] }
}

/// Most outputs are 0, so that states are hard to tell apart.
fn system(rng: &mut fastrand::Rng, most_states: usize) -> Mealy {
    let (states, inputs) = (rng.usize(1..=most_states), rng.usize(1..=3));
    let mut machine = random::machine(rng, states, inputs, 3, false);
    for (state, input, step) in machine.clone().transitions().filter(|_| rng.u8(..3) > 0) {
        machine.set(state, input, Step { output: Output(0), ..step });
    }
    machine.minimize().machine
}

/// Only the last input of `0 1 0 1 …` is answered with 1.
fn lock(states: usize) -> Mealy {
    let mut machine = Mealy::new(states, 2);
    for state in 0..states {
        let (output, target) =
            (Output::new(usize::from(state + 1 == states)), State::new((state + 1) % states));
        machine.set(State::new(state), Input::new(state % 2), Step { output, target });
        machine.set(
            State::new(state),
            Input::new(1 - state % 2),
            Step { output: Output(0), target: State(0) },
        );
    }
    machine
}

#[test]
fn a_true_bound_gives_the_system_itself_and_no_word_is_asked_twice() {
    for mut rng in random::seeds(200) {
        let machine = system(&mut rng, 7);
        let goal = Guarantee::States(machine.state_count() + rng.usize(..3));
        let mut system = Simulation { copies: rng.usize(1..=3), ..Simulation::new(&machine) };
        let learnt =
            system.learn(&Options { search: rng.f64().round(), ..options(goal, rng.u64(..)) });
        assert!(learnt.stop.is_none());
        assert_eq!((&learnt.model, learnt.progress.proved), (&machine, Some(goal)));
        assert_eq!(learnt.progress.resets as usize, system.given.len());
        assert_eq!(learnt.progress.inputs as usize, system.given.concat().len());
        assert_eq!(system.recorded.len(), system.given.len());
        let mut prefixes = BTreeSet::new();
        for word in &system.given {
            assert!(!prefixes.contains(&word[..]), "{word:?}");
            prefixes.extend((0..=word.len()).map(|length| &word[..length]));
        }
    }
}

#[test]
fn a_wrong_model_has_a_system_outside_its_domain() {
    let mut wrong = 0;
    for mut rng in random::seeds(300) {
        let (machine, extra) = (system(&mut rng, 9), rng.usize(..3));
        let options = Options { search: 0.0, ..options(Guarantee::Extra(extra), rng.u64(..)) };
        let mut system = Simulation::new(&machine);
        let Learnt { model, progress, .. } = system.learn(&options);
        assert_eq!(progress.proved, Some(options.goal));
        let outputs =
            |of: &Mealy, word| Vec::from_iter(of.run(of.initial, word).map(|step| step.output));
        assert!(system.given.iter().all(|word| outputs(&model, word) == outputs(&machine, word)));
        if model != machine {
            wrong += 1;
            let cover = model.state_cover().unwrap();
            assert!(machine.eccentricity(&cover).unwrap().0 > extra);
            let reached =
                BTreeSet::from_iter(cover.iter().map(|word| machine.after(State(0), &word)));
            assert_eq!(reached.len(), model.state_count());
        }
    }
    assert!(wrong > 10, "{wrong}");
}

#[test]
fn a_stopped_run_is_honest_and_resumes_as_if_it_had_not_stopped() {
    for mut rng in random::seeds(100) {
        let machine = system(&mut rng, 8);
        let bound = Guarantee::States(machine.state_count() + 1);
        let options = options(if rng.bool() { bound } else { Guarantee::Extra(1) }, rng.u64(..));
        let mut whole = Simulation::new(&machine);
        let expected = whole.learn(&options).model;
        let mut first =
            Simulation { lifetime: rng.usize(..whole.given.len()), ..Simulation::new(&machine) };
        let stopped = first.learn(&options);
        assert!(matches!(stopped.stop, Some(Stop::Failed(_))));
        assert_ne!(stopped.progress.proved, Some(options.goal));
        assert!(stopped.progress.states <= machine.state_count());
        let agrees = |seen: &Observation| {
            let word = Word::from_iter(seen.iter().map(|step| step.0));
            stopped.model.run(State(0), &word).zip(seen).all(|(own, seen)| own.output == seen.1)
        };
        assert_eq!(stopped.conflict.is_none(), first.recorded.iter().all(agrees));

        let mut second = Simulation::new(&machine);
        assert_eq!(
            second.learn(&Options { observations: &first.recorded, ..options }).model,
            expected
        );
        assert_eq!([first.given, second.given].concat(), whole.given);
    }
}

#[test]
fn earlier_observations_count_even_if_they_are_never_asked_for() {
    let machine = lock(12);
    let word = Word::from_iter((0..12).map(|at| Input(at % 2)));
    let seen =
        [word.iter().copied().zip(machine.run(State(0), &word).map(|step| step.output)).collect()];
    let options = Options { search: 0.0, ..options(Guarantee::Extra(1), 0) };
    let mut blind = Simulation::new(&machine);
    assert_eq!(blind.learn(&options).model.state_count(), 1);
    let observations = [&blind.recorded[..], &seen].concat();
    let learnt =
        Simulation::new(&machine).learn(&Options { observations: &observations, ..options });
    assert!(learnt.model.state_count() > 1 && learnt.stop.is_none());
}

#[test]
fn a_reference_finds_deep_states_and_a_wrong_one_does_no_harm() {
    let machine = lock(20);
    let from = Options { reference: Some(&machine), ..options(Guarantee::Extra(1), 0) };
    assert_eq!(Simulation::new(&machine).learn(&from).model, machine);
    for mut rng in random::seeds(50) {
        let machine = system(&mut rng, 6);
        let reference = random::machine(&mut rng, 6, machine.input_count(), 2, true);
        let goal = Guarantee::States(machine.state_count());
        let options = Options { reference: Some(&reference), ..options(goal, 0) };
        assert_eq!(Simulation::new(&machine).learn(&options).model, machine);
    }
}

#[test]
fn a_system_that_changes_its_answers_is_reported() {
    let machine = lock(3);
    for lifetime in 4..12 {
        let mut system = Simulation { lifetime, lies: true, ..Simulation::new(&machine) };
        let learnt = system.learn(&options(Guarantee::States(4), 0));
        let Some(Stop::Nondeterministic(both)) = learnt.stop else { panic!("{:?}", learnt.stop) };
        assert_eq!((both.earlier.len(), both.later[0].1, both.repeats), (1, Output(9), [0, 5, 0]));
        assert_eq!(learnt.progress.proved, None);
    }
}

#[test]
fn a_goal_out_of_reach_ends_with_what_was_proved() {
    let machine = lock(2);
    let options = Options { steps: 100_000, ..options(Guarantee::States(usize::MAX), 0) };
    let learnt = Simulation::new(&machine).learn(&options);
    assert!(matches!(learnt.stop, Some(Stop::Halted(_))), "{:?}", learnt.stop);
    assert!(learnt.model == machine && learnt.progress.proved.is_some());
}
