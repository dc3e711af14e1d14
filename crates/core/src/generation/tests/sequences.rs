//! Checking sequences, and other prices of a reset.

use super::*;
use crate::generation::checking::checking_sequence;
use crate::identification::{Ads, shortest_uio};
use crate::solve::Optimum;

/// Input 0 leads round a ring, so the machine is strongly connected.
fn connected(rng: &mut Rng, states: usize, inputs: usize, outputs: u32) -> Case {
    let partial = rng.u8(..4) == 0;
    let mut table = random::machine(rng, states, inputs, outputs, partial);
    for state in table.states() {
        let target = State::new((state.index() + 1) % states);
        table.set(state, Input(0), Step { output: Output(rng.u32(..outputs)), target });
    }
    Case::new(&table)
}

#[test]
fn a_checking_sequence_is_complete() {
    for mut rng in random::seeds(60) {
        let (states, inputs, outputs) = (rng.usize(1..12), rng.usize(2..4), rng.u32(2..5));
        let case = connected(&mut rng, states, inputs, outputs);
        let budget = Budget::new(3_000_000);
        if Ads::new(&case.minimal, &budget).unwrap().blocking().is_none() {
            let word = checking_sequence(&case.minimal, 0, &budget).unwrap();
            case.assert_keeps(&Words::from_words([word]).unwrap(), case.bound(0));
        }
    }
}

#[test]
fn a_long_checking_sequence_is_proved_without_a_search() {
    let case = connected(&mut Rng::with_seed(3), 80, 3, 3);
    let word = checking_sequence(&case.minimal, 0, &Budget::new(10_000_000)).unwrap();
    let is_proved = |word: &[Input]| {
        let suite = case.suite(&Words::from_words([word]).unwrap(), case.bound(0));
        matches!(escape(&suite, None, &Budget::new(10_000_000)), Ok(Verdict::Proved(_)))
    };
    assert!(is_proved(&word) && !is_proved(&word[..word.len() / 4]));
}

#[test]
fn a_small_machine_needs_no_distinguishing_sequence_but_a_uio_at_its_start() {
    let (budget, mut outcomes) = (Budget::new(u64::MAX), [0; 2]);
    for mut rng in random::seeds(300) {
        let case = Case::new(&random::machine(&mut rng, 3, 2, 2, false));
        let lacks_uio = shortest_uio(&case.minimal, State(0), &budget) == Optimum::Impossible;
        if Ads::new(&case.minimal, &budget).unwrap().blocking().is_none() {
            continue;
        }
        match checking_sequence(&case.minimal, 0, &budget) {
            Ok(word) => case.assert_keeps(&Words::from_words([word]).unwrap(), case.bound(0)),
            Err(Error::Misfit(Obstacle::NoCheckingSequence(_))) => assert!(lacks_uio),
            Err(Error::Misfit(Obstacle::NoReturn(_))) => continue,
            Err(other) => panic!("{other:?}"),
        }
        outcomes[usize::from(lacks_uio)] += 1;
    }
    assert!(outcomes[0] > 3, "{outcomes:?}");
}

#[test]
fn no_single_test_is_complete_for_a_spare_state() {
    let case = ring(2);
    assert_eq!(
        checking_sequence(&case.minimal, 3, &Budget::default()),
        Err(Obstacle::SpareState.into())
    );
    let long = Words::from_words([random::all_words(2, 5).concat()]).unwrap();
    let verdict = escape(&case.suite(&long, case.bound(1)), None, &Budget::default());
    assert!(matches!(verdict, Ok(Verdict::Refuted(_))));
}

#[test]
fn at_its_own_price_a_suite_costs_no_more_than_the_usual_one() {
    for mut rng in random::seeds(40) {
        let (case, extra) = (Case::random(&mut rng, 7), rng.usize(..2));
        let reset_cost = *rng.choice(&[0, 3, 10_000]).unwrap();
        let request = Request { promise: case.bound(extra), keep: &Words::default(), reset_cost };
        if let Some(priced) = made(complete_suite(&case.minimal, &request, &Budget::default())) {
            let usual = case.complete(request.promise, request.keep).unwrap();
            assert!(priced.cost(reset_cost) <= usual.cost(reset_cost));
        }
    }
}

#[test]
fn very_dear_resets_leave_one_test() {
    let case = connected(&mut Rng::with_seed(1), 20, 3, 4);
    let request = Request { promise: case.bound(0), keep: &Words::default(), reset_cost: 1000 };
    let tests = complete_suite(&case.minimal, &request, &Budget::default()).unwrap();
    assert_eq!(tests.count(), 1u8.into());
    case.assert_keeps(&tests, case.bound(0));
}
