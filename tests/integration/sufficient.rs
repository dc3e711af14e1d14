//! `sufficient` against the paper's own words, and against the exact decider.

use tspec::internal::{
    Alphabet, Budget, Domain, Machine, Mealy, Method, Step, Suite, Verdict, WordSet, Words, escape,
    generate, shortfall,
};

use crate::common::literal;

#[test]
fn agrees_with_the_literal_check_and_implies_completeness() {
    let mut outcomes = std::collections::BTreeSet::new();
    for mut rng in (0..1500).map(fastrand::Rng::with_seed) {
        let mut table = Mealy::new(rng.usize(1..=4), 2);
        for (state, input) in table.states().flat_map(|state| [(state, 0), (state, 1)]) {
            table.set(state, input, Step { output: rng.u32(..2), target: rng.u32(table.states()) });
        }
        let (table, budget) = (table.minimize().machine, Budget::default());
        let (method, k) =
            ([Method::Wp, Method::Hsi, Method::H, Method::Spyh][rng.usize(..4)], rng.usize(..3));
        let mut tests: Vec<Vec<u32>> =
            generate(&table, method, k + rng.usize(..8) / 7, &budget).unwrap().iter().collect();
        for _ in 0..rng.usize(..3) {
            let position = rng.usize(..tests.len());
            tests[position].pop();
            tests[position].extend((0..rng.usize(..4)).map(|_| rng.u32(..2)));
        }
        let mut basis: Vec<Vec<u32>> = table.state_cover().unwrap().iter().collect();
        if rng.u8(..5) == 0 {
            basis.pop();
            basis.push((0..rng.usize(..3)).map(|_| rng.u32(..2)).collect());
        }
        let access = Words::from_words(&basis).unwrap();
        let names =
            |count| Alphabet::new((0..count).map(|number: usize| number.to_string()).collect());
        let machine =
            Machine::named(&table, names(2), names(2), names(table.state_count())).unwrap();
        let suite = Suite::for_machine(
            &machine,
            &WordSet::new(names(2), Words::from_words(&tests).unwrap()),
        )
        .unwrap();

        let found = shortfall(&suite, k, &access, &budget).unwrap();
        let expected = literal::holds(&table, &tests, k, &access.iter().collect::<Vec<_>>());
        assert_eq!(found.is_none(), expected, "{found:?}\n{table:?}\n{tests:?}\n{basis:?} {k}");
        if expected {
            let verdict =
                escape(&suite.under(Domain::k_a(WordSet::new(names(2), access), k)), None, &budget);
            assert!(matches!(verdict, Ok(Verdict::Proved(_))), "{verdict:?}");
        }
        outcomes.insert(found.map(|found| {
            format!("{found:?}").chars().take_while(char::is_ascii_alphabetic).collect::<String>()
        }));
    }
    assert_eq!(
        outcomes.len(),
        7,
        "it holds, and fails in each way that a total machine allows: {outcomes:?}"
    );
}
