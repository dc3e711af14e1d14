use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::ratio::{Ratio, whole};
use crate::solve::Budget;
use crate::{Alphabet, Idx, Input, Output, State, Symbol, SymbolSet, random};

pub fn names<I>(prefix: &str, count: usize) -> Alphabet<I> {
    Alphabet::new((0..count).map(|number| format!("{prefix}{number}")).collect())
}

pub fn raise(magnitude: usize, numerator: i64, denominator: i64) -> Action {
    Action::Raise(format!("m{magnitude}").into(), whole(numerator) / whole(denominator))
}

/// A total machine with two outputs and thresholds from 1 to `most`.
pub fn machine(rng: &mut Rng, states: u32, inputs: u32, magnitudes: usize, most: i64) -> Extended {
    let rule = |place: u32| Rule {
        source: State(place / inputs),
        input: Input(place % inputs),
        output: Output(rng.u32(..2)),
        target: State(rng.u32(..states)),
        zeroed_counters: (0..magnitudes).filter(|_| rng.bool()).collect(),
        ..Rule::default()
    };
    let rules = (0..states * inputs).map(rule).collect();
    let mut trigger =
        || Some(Trigger { threshold: whole(rng.i64(1..=most)), target: State(rng.u32(..states)) });
    let magnitude = |name: &Symbol| Magnitude {
        name: name.clone(),
        triggers: (0..states).map(|_| trigger()).collect(),
    };
    Extended {
        inputs: names("i", inputs as usize),
        outputs: names("o", 2),
        states: names("s", states as usize),
        magnitudes: names::<u32>("m", magnitudes).iter().map(magnitude).collect(),
        rules,
        ..Extended::default()
    }
}

/// The semantics at its plainest: each magnitude creeps up by a sixth at a time.
fn creep(machine: &Extended, word: &[Action]) -> Vec<Symbol> {
    let (mut state, mut counters) =
        (machine.initial.index(), vec![whole(0); machine.magnitudes.len()]);
    let settle = |state: &mut usize, counters: &mut [Ratio]| {
        while let Some((which, target)) = (0..counters.len()).find_map(|which| {
            let trigger = machine.magnitudes[which].triggers[*state].as_ref()?;
            (counters[which] >= trigger.threshold).then_some((which, trigger.target))
        }) {
            (*state, counters[which]) = (target.index(), whole(0));
        }
    };
    let mut answers = Vec::new();
    for action in word {
        if let Some((name, amount)) = action.delay() {
            for _ in 0..i64::try_from((amount * whole(6)).to_integer()).unwrap() {
                counters[machine.magnitude(name).unwrap()] += whole(6).recip();
                settle(&mut state, &mut counters);
            }
        } else {
            let rule = machine
                .rules
                .iter()
                .find(|rule| rule.source.index() == state && Action::Input(rule.input) == *action)
                .unwrap();
            rule.zeroed_counters.iter().for_each(|&which| counters[which] = whole(0));
            answers.push(machine.outputs[rule.output].clone());
            state = rule.target.index();
            settle(&mut state, &mut counters);
        }
    }
    answers
}

fn heard(machine: &Extended, word: &[Action]) -> (Vec<Symbol>, Vec<Symbol>) {
    let word: Vec<Symbol> = word.iter().map(|action| action.spell(&machine.inputs)).collect();
    let answers =
        machine.answers_to_inputs(&word, &machine.run(&word, &Budget::default()).unwrap());
    (word, answers)
}

#[test]
fn a_raise_is_the_sum_of_its_parts() {
    for mut rng in random::seeds(200) {
        let mut machine = machine(&mut rng, 4, 2, 2, 3);
        machine.magnitudes[0].triggers[rng.usize(..4)] = None;
        let action = |_| {
            if rng.bool() {
                Action::Input(Input(rng.u32(..2)))
            } else {
                raise(rng.usize(..2), rng.i64(0..90), 6)
            }
        };
        let word: Vec<Action> = (0..10).map(action).collect();
        assert_eq!(heard(&machine, &word).1, creep(&machine, &word), "{machine:?} {word:?}");
    }
}

#[test]
fn a_long_raise_skips_the_rounds_of_a_cycle() {
    let machine = machine(&mut Rng::with_seed(1), 4, 1, 1, 3);
    let word = ["m0(1000000000000000)".into(), "i0".into()];
    assert_eq!(machine.run(&word, &Budget::new(10_000)).map(|answers| answers.len()), Ok(2));
}

#[test]
fn machines_that_agree_on_half_steps_agree_between_them() {
    let (budget, mut equivalent) = (Budget::new(u64::MAX), 0);
    for mut rng in random::seeds(1500) {
        let (magnitudes, inputs) = (rng.usize(1..=2), rng.u32(1..=2));
        let [left, other] = [(); 2].map(|()| machine(&mut rng, 3, inputs, magnitudes, 2));
        let mut right = left.clone();
        for _ in 0..2 {
            let (rule, which, state) =
                (rng.usize(..left.rules.len()), rng.usize(..magnitudes), rng.usize(..3));
            match rng.u8(..3) {
                0 => right.rules[rule].zeroed_counters = other.rules[rule].zeroed_counters.clone(),
                1 => {
                    right.magnitudes[which].triggers[state] =
                        other.magnitudes[which].triggers[state].clone()
                }
                _ => right.magnitudes[which].triggers[state] = None,
            }
        }
        let fine = left.alphabet((0..magnitudes).map(|which| raise(which, 1, 5)));
        let is_same = first_difference([&left, &right], &fine, None, &budget).unwrap().is_none();
        let verdict = equivalence([&left, &right], &budget).unwrap();
        assert_eq!(matches!(verdict, Equivalence::Equivalent(_)), is_same, "{left:?} {right:?}");
        equivalent += usize::from(is_same);
    }
    assert!(equivalent > 200, "{equivalent} equivalent pairs");
}

#[test]
fn the_judge_agrees_with_trying_all_shifts() {
    // Three inputs at halves need no finer shifts than eighths.
    let (budget, mut verdicts) = (Budget::new(u64::MAX), [0; 2]);
    for mut rng in random::seeds(150) {
        let machine = machine(&mut rng, 3, 2, 1, 2);
        let (inputs, gaps) = ([(); 3].map(|()| rng.u32(..2)), [(); 3].map(|()| 4 * rng.i64(0..4)));
        let word = |places: [i64; 3]| -> Vec<Action> {
            let gap = |at: usize| places[at] - if at == 0 { 0 } else { places[at - 1] };
            (0..3).flat_map(|at| [raise(0, gap(at), 8), Action::Input(Input(inputs[at]))]).collect()
        };
        let places = [gaps[0], gaps[0] + gaps[1], gaps[0] + gaps[1] + gaps[2]];
        let outputs: Vec<Symbol> =
            (0..3).map(|_| machine.outputs[Output(rng.u32(..2))].clone()).collect();
        let shifted = (0..7 * 7 * 7)
            .map(|n| [0, 1, 2].map(|at| places[at] + n / 7i64.pow(at as u32) % 7 - 3));
        let mut possible = shifted.filter(|places| places[0] >= 0 && places.is_sorted());
        let expected = possible.any(|places| heard(&machine, &word(places)).1 == outputs);
        let run = machine.observations(&heard(&machine, &word(places)).0, outputs).unwrap();
        let judged = tolerates(&machine, &run, &whole(2).recip(), &budget).unwrap();
        assert_eq!(judged == 3, expected, "{machine:?} {run:?}");
        verdicts[usize::from(expected)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 15), "{verdicts:?}");
}

#[test]
fn the_judge_keeps_the_order_in_which_magnitudes_rise() {
    let (budget, mut rejected) = (Budget::new(u64::MAX), 0);
    for mut rng in random::seeds(300) {
        let machine = machine(&mut rng, 4, 1, 2, 3);
        // Two raises of 1, 3 or 5 halves, in either order, before each of two inputs.
        let (first, amounts) = (rng.usize(..2), [(); 4].map(|()| 16 * rng.i64(0..3) + 8));
        let word = |shifts: [i64; 4]| {
            let raise = |at: usize| raise((first + at) % 2, amounts[at] + shifts[at], 16);
            let input = Action::Input(Input(0));
            [raise(0), raise(1), input.clone(), raise(2), raise(3), input]
        };
        let (given, exact) = heard(&machine, &word([0; 4]));
        // Each magnitude ends up at most a sixteenth from where it was.
        let shifted =
            (0..81).map(|n: i64| [n % 3 - 1, n / 3 % 3 - 1, n / 9 % 3 - n % 3, n / 27 - n / 3 % 3]);
        let near: Vec<_> = shifted.map(|shifts| heard(&machine, &word(shifts)).1).collect();
        for bits in 0..4 {
            let outputs = machine.outputs.spell(&[Output(bits & 1), Output(bits >> 1)]);
            let run = machine.observations(&given, outputs.clone()).unwrap();
            let judge = |tolerance| tolerates(&machine, &run, &tolerance, &budget).unwrap() == 2;
            assert_eq!(judge(whole(0)), outputs == exact, "{machine:?} {given:?}");
            let is_tolerated = judge(whole(8).recip());
            assert!(is_tolerated || !near.contains(&outputs), "{machine:?} {given:?}");
            // No threshold is near the first input, so its answer is certain.
            assert!(!is_tolerated || outputs[0] == exact[0], "{machine:?} {given:?}");
            rejected += usize::from(!is_tolerated);
        }
    }
    assert!(rejected > 600, "{rejected} runs were rejected");
}

#[test]
fn minimizing_keeps_the_behaviour() {
    let mut smaller = 0;
    for mut rng in random::seeds(200) {
        let machine = machine(&mut rng, 4, 1, 1, 1);
        let small = machine.minimized();
        assert_eq!(
            equivalence([&machine, &small], &Budget::default()).unwrap().truth(),
            Some(true)
        );
        smaller += usize::from(small.states.len() < 4);
    }
    assert!(smaller > 50, "{smaller} machines shrank");
}

#[test]
fn a_space_past_the_limit_is_refused_before_any_work() {
    let range: Arc<[Scalar]> = (0..1000).map(|value| Scalar::Number(value.into())).collect();
    let variable = |name: &Symbol| Variable { name: name.clone(), range: range.clone(), start: 0 };
    let variables = names::<u32>("v", 3).iter().map(variable).collect();
    let machine = Extended { variables, ..machine(&mut Rng::with_seed(0), 1, 1, 0, 1) };
    let refusal = machine.unfold(
        &Alphabet::new(SymbolSet::clone(&machine.inputs)),
        None,
        &Budget::new(1_000),
    );
    assert_eq!(refusal, Err(CONFIGURATIONS.into()));
}
