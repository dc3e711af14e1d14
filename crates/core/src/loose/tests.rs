use super::brute_force::Loose;
use super::*;
use crate::machine::{Mealy, Step};
use crate::solve::Budget;
use crate::words::Words;
use crate::{Idx, Input, Output, State, random};

fn declared_set(specification: &Observable, state: State) -> u32 {
    specification.members(state).iter().map(|member| 1 << member.0).sum()
}

#[test]
fn the_observable_form_allows_and_defines_what_the_declared_one_does() {
    for mut rng in random::seeds(400) {
        let loose = Loose::random(&mut rng, 4, 2);
        let specification = loose.observable();
        let (mut pairs, mut done) = (vec![(Observable::INITIAL, 1u32)], 0);
        while let Some(&(state, set)) = pairs.get(done) {
            let shown = loose.shown.as_ref().map(|shown| shown[set.trailing_zeros() as usize]);
            assert_eq!(specification.shown(state), shown);
            for input in specification.inputs() {
                assert_eq!(
                    specification.answers(state, input).is_empty(),
                    !loose.defines(set, input)
                );
                for output in loose.outputs().filter(|_| loose.defines(set, input)) {
                    let next = specification.after(state, input, output);
                    let after = loose.after(set, input, output);
                    assert_eq!(next.is_some(), after != 0);
                    pairs.extend(next.map(|next| (next, after)).filter(|p| !pairs.contains(p)));
                }
            }
            done += 1;
        }
        assert!(
            specification.states().all(|s| pairs.contains(&(s, declared_set(&specification, s))))
        );
    }
}

#[test]
fn a_deterministic_machine_gets_its_minimal_form() {
    for mut rng in random::seeds(200) {
        let partial = rng.bool();
        let table = random::machine(&mut rng, 6, 2, 2, partial);
        let specification = Observable::of(&random::named(&table), &Budget::default()).unwrap();
        let found = specification.as_deterministic(&Budget::default()).unwrap().unwrap();
        assert!(found.is_exact && found.table == table.minimize().machine);
        assert_eq!(Observable::from(&table).state_count(), specification.state_count());
        let other = random::machine(&mut rng, 3, 2, 2, false);
        assert_eq!(specification.violation(&other), table.disagreement(&other));
    }
}

/// Whether some answers to all words of `depth` inputs are allowed from both states.
fn can_serve_both(specification: &Observable, a: State, b: State, depth: usize) -> bool {
    let serves = |input| {
        let [own, theirs] = [a, b].map(|state| specification.answers(state, input));
        let agree = |x: &Step, y: &Step| {
            x.output == y.output && can_serve_both(specification, x.target, y.target, depth - 1)
        };
        own.is_empty()
            || theirs.is_empty()
            || own.iter().any(|x| theirs.iter().any(|y| agree(x, y)))
    };
    specification.shown(a) == specification.shown(b)
        && (depth == 0 || specification.inputs().all(serves))
}

#[test]
fn separators_are_as_shallow_as_can_be() {
    for mut rng in random::seeds(300) {
        let specification = Loose::random(&mut rng, 4, 2).observable();
        let apart = Separability::of(&specification, &Budget::default()).unwrap();
        for (a, b) in
            specification.states().flat_map(|a| State::range(a.index()).map(move |b| (a, b)))
        {
            let least = (0..6).find(|&depth| !can_serve_both(&specification, a, b, depth));
            let found = apart.separator(a, b).map(|separator| separator.depth as usize);
            assert_eq!(found.filter(|&depth| depth < 6), least);
        }
    }
}

#[test]
fn access_words_and_preambles_reach_their_states_in_every_conforming_machine() {
    let (budget, mut preambles) = (Budget::default(), 0);
    for mut rng in random::seeds(1500) {
        let specification = Loose::random(&mut rng, 4, 2).observable();
        let access = specification.access(&budget).unwrap();
        let unreached = specification.states().filter(|&state| access[state].is_none());
        let mut words = specification.preambles(unreached, &budget).unwrap();
        preambles += words.len();
        words.extend(State::enumerate(access).filter_map(|(state, word)| Some((word?, state))));
        let mut machine = Mealy::new(specification.state_count(), 2);
        for (state, input) in specification.states().flat_map(|s| [(s, Input(0)), (s, Input(1))]) {
            let step = rng.choice(specification.answers(state, input));
            machine.set(state, input, step.copied().unwrap_or(Step::UNDEFINED));
        }
        for &(_, goal) in &words {
            let mut own = words.iter().filter(|(_, state)| *state == goal);
            assert!(own.any(|(word, _)| machine.after(State(0), word) == Some(goal)));
        }
        machine.complete(Output(0));
        assert_eq!(specification.violation(&machine), None);
    }
    assert!(preambles > 10);
}

#[test]
fn what_state_counting_proves_is_complete() {
    let (budget, mut outcomes) = (Budget::default(), [0; 2]);
    for mut rng in random::seeds(300) {
        let (loose, bound) = (Loose::random(&mut rng, 3, 2), rng.usize(1..=3));
        let specification = loose.observable();
        let mut tests = random::all_words(2, rng.usize(2..6));
        let longest = tests[tests.len() - 1].len();
        tests.retain(|test| test.len() < longest || rng.u8(..8) != 0);
        let tests = Words::from_words(tests).unwrap();
        let is_proved =
            state_counting_gap(&specification, &tests, bound, &budget).unwrap().is_none();
        assert!(!is_proved || !loose.has_escape(&tests, bound), "{loose:?}");
        outcomes[usize::from(is_proved)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

#[test]
fn a_test_is_undefined_only_if_no_answers_keep_it_defined() {
    for mut rng in random::seeds(400) {
        let (loose, word) = (Loose::random(&mut rng, 4, 2), random::word(&mut rng, 2, 5));
        let sets = word.iter().fold(vec![1], |sets: Vec<u32>, &input| {
            let defined = sets.into_iter().filter(|&set| loose.defines(set, input));
            let after = defined.flat_map(|set| loose.outputs().map(move |output| (set, output)));
            after.map(|(set, output)| loose.after(set, input, output)).filter(|&s| s != 0).collect()
        });
        let tests = Words::from_words([word]).unwrap();
        let undefined = loose.observable().first_undefined(&tests, &Budget::default()).unwrap();
        assert_eq!(undefined.is_some(), sets.is_empty());
    }
}
