//! A verdict depends on what machines do, and not on how they are written.

use fastrand::Rng;

use super::deterministic::spelt;
use super::mixed::{Shape, specification, suite};
use crate::completeness::{Completeness, escape};
use crate::machine::{ANY_OUTPUT, Machine, Transition};
use crate::pair::{Domain, Suite, Verdict};
use crate::solve::Budget;
use crate::words::WordSet;
use crate::{Alphabet, Idx, Input, Output, State, Symbol, random};

fn decide(machine: &Machine, tests: &WordSet, domain: Domain) -> Completeness {
    let suite = Suite::for_machine(machine, tests).unwrap().under(domain);
    escape(&suite, None, &Budget::new(200_000_000)).unwrap()
}

fn holds(verdict: &Completeness) -> Option<bool> {
    match verdict {
        Verdict::Proved(_) => Some(true),
        Verdict::Refuted(_) => Some(false),
        Verdict::Unknown(_) => None,
    }
}

/// With one more state, which shows what `like` does.
fn rebuilt(machine: &Machine, like: State, transitions: Vec<Transition>) -> Machine {
    let states =
        Alphabet::new(machine.states().iter().cloned().chain([Symbol::from("new")]).collect());
    let (inputs, outputs, initial) =
        (machine.inputs().clone(), machine.outputs().clone(), machine.initial());
    let arcs = transitions.iter().map(|t| (t.source, t.input, t.target));
    match machine.state_outputs() {
        Some(shown) => {
            Machine::moore(inputs, outputs, states, initial, [shown, &[shown[like]]].concat(), arcs)
        }
        None => Machine::new(inputs, outputs, states, initial, transitions),
    }
    .unwrap()
}

/// Some transitions into a state lead to a copy of it instead.
fn with_equivalent_state(rng: &mut Rng, machine: &Machine) -> Machine {
    let copy = State::new(machine.states().len());
    let original = *rng.choice(&machine.cover().order).unwrap();
    let copied = machine.transitions_from(original).map(|t| Transition { source: copy, ..t });
    let redirected = Input(rng.u32(..2));
    let redirect = |t: Transition| match (t.input, t.target) == (redirected, original) {
        true => Transition { target: copy, ..t },
        false => t,
    };
    rebuilt(machine, original, machine.transitions().chain(copied).map(redirect).collect())
}

fn with_unreachable_state(rng: &mut Rng, machine: &Machine) -> Machine {
    let source = State::new(machine.states().len());
    let new = Input::range(2).map(|input| {
        let target = State::new(rng.usize(..source.index()));
        Transition { source, input, output: Output(rng.u32(..2)), target }
    });
    rebuilt(machine, State(0), machine.transitions().chain(new).collect())
}

/// Other names for all symbols. The inputs are declared in reverse order.
fn renamed(machine: &Machine) -> [Machine; 2] {
    let outputs = machine
        .outputs()
        .iter()
        .map(|name| if **name == *ANY_OUTPUT { name.to_string() } else { format!("{name}!") });
    let (outputs, states) =
        (Alphabet::new(outputs.collect()), random::names('q', machine.states().len()));
    [(["a", "b"], 0), (["b", "a"], 1)].map(|(inputs, flip)| {
        let transitions =
            machine.transitions().map(|t| Transition { input: Input(t.input.0 ^ flip), ..t });
        let (inputs, outputs, states) =
            (Alphabet::new(inputs.into_iter().collect()), outputs.clone(), states.clone());
        let arcs = transitions.clone().map(|t| (t.source, t.input, t.target));
        match machine.state_outputs() {
            Some(shown) => {
                Machine::moore(inputs, outputs, states, machine.initial(), shown.to_vec(), arcs)
            }
            None => Machine::new(inputs, outputs, states, machine.initial(), transitions.collect()),
        }
        .unwrap()
    })
}

#[test]
fn equivalent_and_unreachable_states_and_other_names_change_no_verdict() {
    let mut outcomes = [0; 2];
    for mut rng in random::seeds(200) {
        let machine = specification(&mut rng);
        let (tests, shape) = (suite(&mut rng, &machine), Shape::random(&mut rng, &machine, 1));
        let verdict = |machine: &Machine, numbering: &Machine| {
            holds(&decide(machine, &spelt(numbering, &tests), shape.domain(numbering)))
        };
        let Some(expected) = verdict(&machine, &machine) else { continue };
        let [in_order, reversed] = renamed(&machine);
        let mut others = vec![
            verdict(&reversed, &in_order),
            verdict(&with_unreachable_state(&mut rng, &machine), &machine),
        ];
        if !shape.is_about_states() {
            others.push(verdict(&with_equivalent_state(&mut rng, &machine), &machine));
        }
        assert!(
            !others.contains(&Some(!expected)),
            "{others:?}\n{machine:?}\n{tests:?}\n{shape:?}"
        );
        outcomes[usize::from(expected)] += others.iter().flatten().count();
    }
    assert!(outcomes.iter().all(|&count| count > 80), "{outcomes:?}");
}

#[test]
fn a_listed_witness_is_one_without_the_list_and_however_it_is_written() {
    let mut outcomes = [0; 2];
    for mut rng in random::seeds(250) {
        let machine = specification(&mut rng);
        let tests = spelt(&machine, &suite(&mut rng, &machine));
        let [source, domain] =
            [(); 2].map(|()| Shape::random(&mut rng, &machine, 1).domain(&machine));
        let Verdict::Refuted(witness) = decide(&machine, &tests, source.clone()) else { continue };
        let under = |listed: Machine, domain: &Domain| {
            holds(&decide(
                &machine,
                &tests,
                Domain::Listed([listed].into()).intersection(domain.clone()),
            ))
        };
        assert_eq!(under(witness.machine.clone(), &source), Some(false));
        let verdict = under(witness.machine.clone(), &domain).unwrap();
        for written in [with_equivalent_state, with_unreachable_state] {
            assert_eq!(under(written(&mut rng, &witness.machine), &domain), Some(verdict));
        }
        assert!(verdict || holds(&decide(&machine, &tests, domain)) == Some(false));
        outcomes[usize::from(verdict)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 15), "{outcomes:?}");
}
