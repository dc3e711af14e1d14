//! Every generator against the exact decider, and the faults that other generators have had.

mod loose;
mod sequences;

use fastrand::Rng;

use super::*;
use crate::completeness::escape;
use crate::machine::Machine;
use crate::pair::{Domain, Family, Suite, Verdict};
use crate::solve::Halt;
use crate::words::{Operation, WordSet};
use crate::{Input, Word, random};

use Method::*;

/// A machine as declared, which need not be minimal, and its minimal form.
struct Case {
    declared: Machine,
    minimal: Mealy,
}

impl Case {
    fn new(table: &Mealy) -> Case {
        Case { declared: random::named(table), minimal: table.minimize().machine }
    }

    /// A third are partial, and a third have two equivalent states.
    fn random(rng: &mut Rng, most_states: usize) -> Case {
        let (states, inputs, outputs) =
            (rng.usize(1..=most_states), rng.usize(1..=3), rng.u32(2..=3));
        let partial = rng.u8(..3) == 0;
        let mut table = random::machine(rng, states, inputs, outputs, partial);
        let (state, input) = (State(rng.u32(..states as u32)), Input(rng.u32(..inputs as u32)));
        if let step = table.step(state, input)
            && step.is_defined()
            && rng.u8(..3) == 0
        {
            let target = table.add_copy(step.target);
            table.set(state, input, Step { target, ..step });
        }
        Case::new(&table)
    }

    /// Rows of (output, target).
    fn listed<const INPUTS: usize>(rows: &[[(u32, u32); INPUTS]]) -> Case {
        let mut table = Mealy::new(rows.len(), INPUTS);
        for (state, row) in State::enumerate(rows) {
            Input::enumerate(row).for_each(|(input, &(output, target))| {
                _ = table.set(state, input, Step { output: Output(output), target: State(target) })
            });
        }
        Case::new(&table)
    }

    fn spelt(&self, words: &Words) -> WordSet {
        WordSet::new(self.declared.inputs().clone(), words.clone())
    }

    fn suite(&self, tests: &Words, promise: Promise) -> Suite {
        let domain = match promise {
            Promise::States(most) => Domain::Described(Family::States(most)),
            Promise::Near(access, extra) => {
                Domain::Described(Family::Near(self.spelt(access), extra))
            }
            Promise::Extra(extra) => {
                Domain::k_a(self.spelt(&self.minimal.state_cover().unwrap()), extra)
            }
        };
        Suite::for_machine(&self.declared, &self.spelt(tests)).unwrap().under(domain)
    }

    #[track_caller]
    fn assert_keeps(&self, tests: &Words, promise: Promise) {
        let verdict = escape(&self.suite(tests, promise), None, &Budget::default()).unwrap();
        assert!(
            matches!(verdict, Verdict::Proved(_)),
            "{promise:?} {:?} {verdict:?}",
            self.minimal
        );
    }

    fn generate(&self, method: Method, extra: usize) -> Result<Words, Error<Obstacle>> {
        generate(&self.minimal, method, extra, &Budget::default())
    }

    fn complete(&self, promise: Promise, keep: &Words) -> Result<Words, Error<Obstacle>> {
        complete_suite(&self.minimal, &Request { promise, keep, reset_cost: 1 }, &Budget::default())
    }

    fn bound(&self, extra: usize) -> Promise<'static> {
        Promise::States(self.minimal.state_count() + extra)
    }

    /// Holds every method that applies to its promise, and says how many did.
    fn check_methods(&self, extra: usize) -> usize {
        let suites = Method::ALL
            .iter()
            .filter_map(|&method| Some((method, made(self.generate(method, extra))?)));
        let checked = suites.inspect(|(method, tests)| {
            self.assert_keeps(tests, self.bound(extra));
            if self.minimal.is_total() && Method::FIXED.contains(method) {
                self.assert_keeps(tests, Promise::Extra(extra));
            }
        });
        checked.count()
    }

    fn random_tests(&self, rng: &mut Rng, most: usize, longest: usize) -> Words {
        let defined = |mut test: Word| {
            test.truncate(self.minimal.run(State(0), &test).count());
            test
        };
        let tests = (0..rng.usize(..=most))
            .map(|_| defined(random::word(rng, self.minimal.input_count(), longest)));
        Words::from_words(tests).unwrap()
    }
}

/// The suite, unless the method does not apply.
fn made(outcome: Result<Words, Error<Obstacle>>) -> Option<Words> {
    assert!(!matches!(outcome, Err(Error::Halted(_))), "{outcome:?}");
    outcome.ok()
}

fn cost(tests: &Words) -> u64 {
    tests.cost(1).try_into().unwrap()
}

/// Input 0 leads round a ring in which only the last state answers 1; input 1 goes back to the start.
fn ring(states: u32) -> Case {
    Case::listed(&Vec::from_iter(
        (1..=states).map(|next| [(u32::from(next == states), next % states), (0, 0)]),
    ))
}

#[test]
fn every_method_keeps_its_promise() {
    let checked: usize = random::seeds(300)
        .map(|mut rng| Case::random(&mut rng, 7).check_methods(rng.usize(..3)))
        .sum();
    assert!(checked > 2000);
}

#[test]
fn a_complete_suite_keeps_its_promise_and_the_given_tests() {
    for mut rng in random::seeds(600) {
        let (case, extra) = (Case::random(&mut rng, 9), rng.usize(..3));
        let keep = if rng.bool() { case.random_tests(&mut rng, 30, 9) } else { Words::default() };
        let access = case.random_tests(&mut rng, 4, 4);
        // A partial specification needs deeper suites near its words, which only SAT can prove.
        let near = if case.minimal.is_total() { extra } else { 0 };
        for promise in [case.bound(extra), Promise::Extra(near), Promise::Near(&access, near)] {
            let request =
                Request { promise, keep: &keep, reset_cost: *rng.choice(&[0, 1, 1, 20]).unwrap() };
            let Some(tests) = made(complete_suite(&case.minimal, &request, &Budget::default()))
            else {
                continue;
            };
            case.assert_keeps(&tests, promise);
            assert!(keep.iter().all(|test| tests.follow(&test).is_some()));
        }
    }
}

#[test]
fn large_machines_and_small_budgets_get_complete_suites_too() {
    for (mut rng, steps) in
        random::seeds(8).zip([600_000, 2_000_000, 6_000_000, 20_000_000].into_iter().cycle())
    {
        let (states, outputs, extra) = (rng.usize(150..250), rng.u32(2..5), rng.usize(..2));
        let case = Case::new(&random::machine(&mut rng, states, 3, outputs, false));
        for promise in [case.bound(extra), Promise::Extra(extra)] {
            let request = Request { promise, keep: &Words::default(), reset_cost: 1 };
            case.assert_keeps(
                &complete_suite(&case.minimal, &request, &Budget::new(steps)).unwrap(),
                promise,
            );
        }
    }
}

#[test]
fn a_suite_without_a_plan_keeps_its_promise_and_the_given_tests() {
    let mut checked = 0;
    for mut rng in random::seeds(100) {
        let (case, extra) = (Case::random(&mut rng, 9), rng.usize(..2));
        let (keep, access) = (case.random_tests(&mut rng, 5, 9), case.random_tests(&mut rng, 4, 4));
        let near = if case.minimal.is_total() { extra } else { 0 };
        for promise in [case.bound(extra), Promise::Extra(near), Promise::Near(&access, near)] {
            // The least budget that makes any suite has no room for a plan.
            let request = Request { promise, keep: &keep, reset_cost: 1 };
            let mut outcomes = (1..).map(|steps| {
                complete_suite(&case.minimal, &request, &Budget::new(steps * steps * 4))
            });
            if let Some(Ok(tests)) = outcomes.find(|made| *made != Err(Halt::Exhausted.into())) {
                case.assert_keeps(&tests, promise);
                assert!(keep.iter().all(|test| tests.follow(&test).is_some()));
                checked += 1;
            }
        }
    }
    assert!(checked > 200);
}

#[test]
fn with_one_input_no_search_finds_a_cheaper_suite() {
    for mut rng in random::seeds(200) {
        let (machine, extra) = (random::machine(&mut rng, 30, 1, 2, false), rng.usize(..3));
        let case = Case::new(&machine);
        for method in [Ads, HybridAds, H, Spy, Spyh] {
            let suite =
                if Method::FIXED.contains(&method) { fixed::suite } else { incremental::suite };
            let searched = suite(&case.minimal, method, extra, &Budget::default());
            assert_eq!(searched, case.generate(method, extra));
        }
    }
}

#[test]
fn a_long_counter_takes_work_and_nodes_in_proportion() {
    let (counter, budget) = (ring(5000).minimal, Budget::new(1_000_000));
    for method in [W, Wp, Hsi] {
        assert!(generate(&counter, method, 0, &budget).unwrap().node_count() < 20_000);
    }
}

#[test]
fn a_lock_whose_identifiers_cannot_be_listed_still_gets_a_suite() {
    let mut rng = Rng::with_seed(0);
    let lock = Case::listed(&Vec::from_iter((1..=1000).map(|next| {
        let mut row = [(u32::from(next == 1000), next % 1000), (0, 0)];
        rng.shuffle(&mut row);
        row
    })));
    let tests = lock.complete(Promise::Extra(0), &Words::default()).unwrap();
    assert_eq!(tests, lock.generate(Uiov, 0).unwrap());
}

#[test]
fn a_complete_suite_is_never_dearer_than_a_published_method() {
    for mut rng in random::seeds(300) {
        let (case, extra) = (Case::random(&mut rng, 12), rng.usize(..3));
        for (promise, methods) in
            [(case.bound(extra), &Method::ALL[..]), (Promise::Extra(extra), Method::FIXED)]
        {
            let published = methods.iter().filter_map(|&method| made(case.generate(method, extra)));
            if let Some(least) = published.map(|tests| cost(&tests)).min()
                && (case.minimal.is_total() || matches!(promise, Promise::States(_)))
            {
                let ours = cost(&case.complete(promise, &Words::default()).unwrap());
                assert!(ours <= least, "{promise:?} {:?}", case.minimal);
            }
        }
    }
}

#[test]
fn a_repair_adds_only_what_is_missing() {
    let (mut taken, mut added) = (0, 0);
    for mut rng in random::seeds(40) {
        let (case, extra) = (Case::new(&random::machine(&mut rng, 8, 3, 2, false)), rng.usize(..2));
        for (method, promise) in [(Hsi, Promise::Extra(extra)), (Spyh, case.bound(extra))] {
            let whole = case.generate(method, extra).unwrap();
            assert_eq!(case.complete(promise, &whole).unwrap(), whole);
            let lost = rng.choice(Vec::from_iter(whole.iter())).unwrap();
            let damaged =
                whole.combine(Operation::Difference, &Words::from_words([lost]).unwrap()).unwrap();
            let repaired = case.complete(promise, &damaged).unwrap();
            case.assert_keeps(&repaired, promise);
            taken += cost(&whole) - cost(&damaged);
            added += cost(&repaired) - cost(&damaged);
        }
    }
    assert!(2 * added < 3 * taken, "{added} for {taken}");
}

#[test]
fn dear_resets_make_fewer_and_longer_tests() {
    let effort = |reset_cost| {
        let suites = random::seeds(5).map(|mut rng| {
            let case = Case::new(&random::machine(&mut rng, 20, 3, 3, false));
            let request = Request { promise: case.bound(1), keep: &Words::default(), reset_cost };
            complete_suite(&case.minimal, &request, &Budget::default()).unwrap().effort()
        });
        suites.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).unwrap()
    };
    let (cheap, dear) = (effort(0), effort(100));
    assert!(dear.0 < cheap.0 && dear.1 > cheap.1);
}

#[test]
fn undefined_words_near_the_cover_count_as_extra_states() {
    let mut case = ring(2);
    case.minimal.set(State(1), Input(1), Step::UNDEFINED);
    let case = Case::new(&case.minimal);
    case.assert_keeps(
        &case.complete(Promise::Extra(1), &Words::default()).unwrap(),
        Promise::Extra(1),
    );
    let shallow = case.suite(&case.generate(Hsi, 1).unwrap(), Promise::Extra(1));
    assert!(matches!(escape(&shallow, None, &Budget::default()), Ok(Verdict::Refuted(_))));
    assert_eq!(
        case.complete(Promise::Extra(9), &Words::default()),
        Err(Obstacle::Undefined.into())
    );
}

#[test]
fn a_trimmed_suite_is_as_strong_and_cannot_be_reduced() {
    let budget = Budget::new(u64::MAX);
    let mut dropped = 0;
    for mut rng in random::seeds(60) {
        let (case, extra) = (Case::random(&mut rng, 3), rng.usize(..2));
        let Some(whole) = made(case.generate(W, extra)) else { continue };
        let tests = if rng.bool() { whole } else { case.random_tests(&mut rng, 8, 6) };
        let suite = case.suite(&tests, case.bound(extra));
        let trimmed = trim(&suite, 1, &budget).unwrap();
        assert_eq!(trimmed.undecided, 0);
        assert!(trimmed.tests.iter().all(|test| tests.contains(&test)));
        let fewer = case.suite(&trimmed.tests, case.bound(extra));
        assert!(matches!(escape(&fewer, Some(&tests), &budget), Ok(Verdict::Proved(_))));
        assert_eq!(non_reducible(&fewer, &budget), Ok(Verdict::Proved(())));
        let is_refuted = matches!(non_reducible(&suite, &budget), Ok(Verdict::Refuted(_)));
        assert_eq!(is_refuted, trimmed.tests != tests);
        dropped += usize::from(is_refuted);
    }
    assert!(dropped > 20);
}

#[test]
fn a_method_that_does_not_apply_names_the_states() {
    // Input 0 merges states 0 and 1, and input 1 merges states 0 and 2.
    let case = Case::listed(&[[(0, 1), (0, 2)], [(0, 1), (1, 0)], [(1, 0), (0, 2)]]);
    assert_eq!(case.generate(Uiov, 0), Err(Obstacle::WithoutUio(vec![State(0)]).into()));
    let Err(Error::Misfit(Obstacle::WithoutAds(blocking))) = case.generate(Ads, 0) else {
        panic!()
    };
    assert_eq!(blocking.len(), 3);

    let mut table = ring(2).minimal;
    table.set(State(1), Input(0), Step::UNDEFINED);
    let case = Case::new(&table);
    assert!(
        Method::ALL.iter().all(|&method| case.generate(method, 0)
            == Err(Obstacle::Inseparable(State(0), State(1)).into()))
    );
    assert_eq!(
        case.complete(case.bound(0), &Words::default()),
        Err(Obstacle::Inseparable(State(0), State(1)).into())
    );
}

#[test]
fn a_suffix_is_that_of_the_state_which_its_word_reaches() {
    // Input 2 goes round. It takes input 0 to tell state 0, and input 1 to tell the other two.
    let case = Case::listed(&[
        [(1, 0), (0, 0), (0, 1)],
        [(0, 1), (0, 1), (0, 2)],
        [(0, 2), (1, 2), (0, 0)],
    ]);
    let tests = case.generate(Wp, 1).unwrap();
    assert!(
        tests.contains(&[0, 2, 1].map(Input))
            && tests.contains(&[2, 2, 2, 0, 0].map(Input))
            && !tests.contains(&[2, 2, 2, 0, 1].map(Input))
    );
    assert_eq!(case.check_methods(1), Method::ALL.len());
}

#[test]
fn middles_are_all_sequences_with_repeats_and_in_every_order() {
    let case = ring(3);
    for method in [W, Wp, Hsi, Uiov, Ads, HybridAds, H] {
        let tests = case.generate(method, 3).unwrap();
        assert!(
            random::all_words(2, 4)
                .iter()
                .all(|middle| tests.follow(&[&[Input(0); 2], &middle[..]].concat()).is_some())
        );
    }
}

#[test]
fn a_machine_with_one_state_is_still_tested() {
    let case = Case::listed(&[[(0, 0), (1, 0)]]);
    assert_eq!(case.generate(W, 1), Ok(Words::all(2, 2, 2).unwrap()));
    assert_eq!(case.check_methods(1), Method::ALL.len());
    case.assert_keeps(&case.complete(case.bound(2), &Words::default()).unwrap(), case.bound(2));
}

#[test]
fn a_machine_without_inputs_has_only_the_empty_test() {
    let (case, empty) = (Case::listed(&[[]]), Words::from_words([[]]).unwrap());
    assert!(Method::ALL.iter().all(|&method| case.generate(method, 2).as_ref() == Ok(&empty)));
    for promise in [Promise::Extra(2), Promise::States(3)] {
        assert_eq!(case.complete(promise, &Words::default()).as_ref(), Ok(&empty));
    }
}

#[test]
fn equivalent_and_unreachable_states_do_no_harm() {
    let case =
        Case::listed(&[[(0, 1), (0, 2)], [(1, 0), (0, 2)], [(1, 0), (0, 1)], [(1, 3), (1, 3)]]);
    assert_eq!(case.minimal.state_count(), 2);
    assert_eq!(case.check_methods(2), Method::ALL.len());
}

#[test]
fn a_suite_too_large_for_any_memory_yields_its_first_test() {
    let case = ring(5);
    let keep = Words::default();
    let promises =
        [Promise::Extra(2000), Promise::States(2000)].map(|promise| case.complete(promise, &keep));
    for tests in promises.into_iter().chain([case.generate(Wp, 2000)]).map(Result::unwrap) {
        assert!(tests.count().bits() > 1990 && tests.node_count() < 100_000);
        assert!(tests.iter().next().unwrap().len() > 1990);
    }
    assert!(matches!(case.generate(Spy, 2000), Err(Error::Halted(Halt::TooLarge(_)))));
}

#[test]
fn the_order_of_states_in_a_file_changes_nothing() {
    for mut rng in random::seeds(20) {
        let table = random::machine(&mut rng, 8, 3, 3, false);
        let [first, second] = [(); 2].map(|()| {
            let mut states = Vec::from_iter(table.states());
            rng.shuffle(&mut states);
            // A reader numbers states and outputs in the order in which it meets them.
            let (mut names, mut outputs) =
                (crate::SymbolSet::default(), crate::SymbolSet::default());
            let initial = names.intern("s0");
            let mut transitions = Vec::new();
            for (state, input) in
                states.into_iter().flat_map(|state| table.inputs().map(move |input| (state, input)))
            {
                let Step { output, target } = table.step(state, input);
                let [source, target] =
                    [state, target].map(|state| names.intern(&format!("s{state:?}")));
                let output = outputs.intern(&format!("o{output:?}"));
                transitions.push(crate::machine::Transition { source, input, output, target });
            }
            let inputs = random::named(&table).inputs().clone();
            let declared =
                Machine::new(inputs, outputs.into(), names.into(), initial, transitions).unwrap();
            let table = declared.table().unwrap();
            let case = Case { minimal: table.minimize().machine, declared };
            let own = [Promise::Extra(1), case.bound(1)]
                .map(|promise| case.complete(promise, &Words::default()));
            let tour = transition_tour(&table, None, &Budget::default());
            (Method::ALL.map(|method| case.generate(method, 1)), own, tour)
        });
        assert_eq!(first, second);
    }
}
