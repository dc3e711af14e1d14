//! Suites for loose specifications and for pairs, against a search through all small machines.

use std::sync::Arc;

use super::*;
use crate::loose::brute_force::Loose;
use crate::loose::{Observable, state_counting_gap};
use crate::machine::Transition;
use crate::pair::Pair;

fn made_for(specification: &Observable, promise: Promise, keep: &Words) -> Made {
    suite_for(specification, &Request { promise, keep, reset_cost: 1 }, &Budget::default()).unwrap()
}

#[test]
fn no_small_faulty_machine_passes_the_suite_of_a_loose_specification() {
    let (budget, mut searched) = (Budget::default(), [0; 2]);
    for mut rng in random::seeds(400) {
        let (loose, bound) = (Loose::random(&mut rng, 3, 2), rng.usize(1..=3));
        let specification = loose.observable();
        let keep = Words::from_words([random::word(&mut rng, 2, 4)]).unwrap();
        let is_defined = specification.first_undefined(&keep, &budget).unwrap().is_none();
        let keep = if is_defined && rng.bool() { keep } else { Words::default() };
        let Made { tests, looseness, .. } = made_for(&specification, Promise::States(bound), &keep);
        assert_eq!(specification.first_undefined(&tests, &budget), Ok(None));
        assert!(!tests.is_empty() && keep.iter().all(|test| tests.follow(&test).is_some()));
        let is_counted =
            !looseness.is_empty() || Table::of(&specification, &budget).unwrap().is_none();
        if is_counted {
            assert_eq!(state_counting_gap(&specification, &tests, bound, &budget), Ok(None));
        }
        if cost(&tests) < 1500 {
            assert!(!loose.has_escape(&tests, bound), "{loose:?}");
            searched[usize::from(is_counted)] += 1;
        }
    }
    assert!(searched.iter().all(|&count| count > 60), "{searched:?}");
}

#[test]
fn the_search_for_faulty_machines_finds_one_for_a_suite_with_a_test_too_few() {
    let escapes = random::seeds(60).filter(|rng| {
        let loose = Loose::random(&mut rng.clone(), 2, 2);
        let tests = made_for(&loose.observable(), Promise::States(2), &Words::default()).tests;
        loose.has_escape(&Words::from_words(tests.iter().skip(1)).unwrap(), 2)
    });
    assert!(escapes.count() > 30);
}

#[test]
fn the_published_methods_and_checking_sequences_serve_moore_machines() {
    let (budget, mut checked) = (Budget::default(), 0);
    for mut rng in random::seeds(300) {
        let loose = Loose::random(&mut rng, 3, 2);
        let specification = loose.observable();
        let table = Table::of(&specification, &budget).unwrap();
        let (Some(table), Some(_)) = (table, &loose.shown) else { continue };
        let states = specification.state_count();
        let suites = Method::ALL
            .map(|method| table.generate(method, 3usize.saturating_sub(states), &budget));
        for tests in suites.into_iter().filter_map(made) {
            assert!(!loose.has_escape(&tests, 3), "{loose:?}");
            checked += 1;
        }
        if let Some(test) = made(table.checking_sequence(states, &budget)) {
            assert!(!loose.has_escape(&test, states.min(3)), "{loose:?}");
        }
    }
    assert!(checked > 200);
}

#[test]
fn trimming_keeps_a_loose_suite_complete_and_leaves_no_test_to_spare() {
    let budget = Budget::new(u64::MAX);
    for mut rng in random::seeds(80) {
        let (loose, bound) = (Loose::random(&mut rng, 2, 2), rng.usize(1..=2));
        let tests = made_for(&loose.observable(), Promise::States(2), &Words::default()).tests;
        let pair = Pair::new(Domain::Described(Family::States(bound)), loose.machine.clone());
        let suite = Suite { pair: Arc::new(pair), tests: Arc::new(tests) };
        let tests = trim(&suite, 1, &budget).unwrap().tests;
        assert!(!loose.has_escape(&tests, bound), "{loose:?}");
        for spare in tests.iter() {
            let others = Words::from_words(tests.iter().filter(|test| *test != spare)).unwrap();
            assert!(loose.has_escape(&others, bound), "{loose:?}");
        }
    }
}

#[test]
fn answers_that_tell_no_states_apart_cost_nothing() {
    for mut rng in random::seeds(20) {
        let strict = random::named(&random::machine(&mut rng, 6, 3, 2, false));
        let alternative = |t: Transition| Transition { output: Output(t.output.0 + 2), ..t };
        let alternatives = strict.transitions().filter(|_| rng.bool()).map(alternative);
        let transitions = alternatives.collect::<Vec<_>>().into_iter().chain(strict.transitions());
        let (inputs, states) = (strict.inputs().clone(), strict.states().clone());
        let loose =
            Machine::new(inputs, random::names('o', 4), states, State(0), transitions.collect());
        let [strict, loose] =
            [strict, loose.unwrap()].map(|m| Observable::of(&m, &Budget::default()).unwrap());
        // The alternatives may keep equivalent states from being merged.
        if strict.state_count() == loose.state_count() {
            for promise in [Promise::Extra(1), Promise::States(7)] {
                let [a, b] = [&strict, &loose].map(|one| made_for(one, promise, &Words::default()));
                assert_eq!((a.tests, a.states), (b.tests, b.states));
            }
        }
    }
}

/// A ring whose states all answer alike. Only the first defines the last input.
fn with_lookalikes(lookalikes: u32) -> Mealy {
    let mut table = Mealy::new(1 + lookalikes as usize, 3);
    for (state, input) in table.states().flat_map(|state| [(state, Input(0)), (state, Input(1))]) {
        let target = State((state.0 + input.0 + 1) % (1 + lookalikes));
        table.set(state, input, Step { output: Output(0), target });
    }
    table.set(State(0), Input(2), Step { output: Output(1), target: State(0) });
    table
}

#[test]
fn extra_becomes_a_bound_on_the_states_and_a_hopeless_suite_is_refused_with_its_causes() {
    let made = made_for(&(&with_lookalikes(1)).into(), Promise::Extra(1), &Words::default());
    assert_eq!(made.states, Some(3));
    assert_eq!(made.looseness, [Looseness::Inseparable(State(0), State(1))]);

    let request = Request { promise: Promise::Extra(1), keep: &Words::default(), reset_cost: 1 };
    let refusal = suite_for(&(&with_lookalikes(12)).into(), &request, &Budget::default()).err();
    assert!(matches!(refusal, Some(Error::Misfit(Obstacle::Huge(causes))) if causes.len() == 12));
}

#[test]
fn a_partial_moore_machine_is_not_tested_behind_each_gap() {
    let arcs = (0..3).map(|state| (State(state), Input(state), State(state + 1)));
    let (inputs, outputs, states) =
        (random::names('i', 3), random::names('o', 4), random::names('s', 4));
    let machine =
        Machine::moore(inputs, outputs, states, State(0), Output::range(4).collect(), arcs);
    let specification = Observable::of(&machine.unwrap(), &Budget::default()).unwrap();
    let made = made_for(&specification, Promise::Extra(1), &Words::default());
    assert_eq!((made.states, cost(&made.tests)), (Some(5), 4));
}

fn random_domain(rng: &mut Rng, case: &Case, depth: usize) -> Domain {
    let cover = case.spelt(&case.minimal.state_cover().unwrap());
    let mut part = || random_domain(&mut rng.fork(), case, depth.saturating_sub(1));
    let parts = (depth > 0).then(|| (part(), part()));
    match (rng.u8(..8), parts) {
        (0..=1, Some((a, b))) => a.union(b),
        (2..=3, Some((a, b))) => a.intersection(b),
        (0 | 4, _) => Domain::k_a(cover, rng.usize(..2)),
        (1 | 5, _) => Domain::Described(Family::OutputFaults),
        (2, _) => Domain::Listed(case.declared.mutants().unwrap().into()),
        (3, _) => Domain::Described(Family::Merging(cover)),
        (7, None) => {
            let place = [format!("s{}", rng.u8(..3)).into(), format!("i{}", rng.u8(..2)).into()];
            Domain::Described(Family::FaultsIn(vec![place]))
        }
        (6, _) => Domain::Described(Family::Near(case.spelt(&case.random_tests(rng, 3, 3)), 1)),
        _ => Domain::Described(Family::States(rng.usize(1..5))),
    }
}

#[test]
fn the_suite_for_a_pair_is_complete_for_its_own_domain() {
    let budget = Budget::new(u64::MAX);
    for mut rng in random::seeds(100) {
        let case = Case::new(&random::machine(&mut rng, 3, 2, 2, false));
        let pair = Arc::new(Pair::new(random_domain(&mut rng, &case, 2), case.declared.clone()));
        let kept = Suite { pair, tests: Arc::new(case.random_tests(&mut rng, 2, 4)) };
        let tests =
            suite_for_pair(&kept, &Observable::of(&case.declared, &budget).unwrap(), 1, &budget)
                .unwrap()
                .tests;
        assert!(kept.tests.iter().all(|test| tests.follow(&test).is_some()));
        let verdict = escape(&Suite { tests: Arc::new(tests), ..kept }, None, &budget);
        assert!(matches!(verdict, Ok(Verdict::Proved(_))), "{verdict:?}");
    }
}
