//! `sufficient` against the paper's own words, and against the exact decider.

use tspec_core::completeness::{escape, shortfall};
use tspec_core::generation::{Method, generate};
use tspec_core::pair::{Domain, Suite, Verdict};
use tspec_core::solve::Budget;
use tspec_core::words::{WordSet, Words};
use tspec_core::{Input, Word, random};

use crate::common::literal;

#[test]
fn agrees_with_the_literal_check_and_implies_completeness() {
    let mut outcomes = std::collections::BTreeSet::new();
    for mut rng in (0..1500).map(fastrand::Rng::with_seed) {
        let states = rng.usize(1..=4);
        let table = random::machine(&mut rng, states, 2, 2, false);
        let (table, budget) = (table.minimize().machine, Budget::default());
        let (method, k) =
            ([Method::Wp, Method::Hsi, Method::H, Method::Spyh][rng.usize(..4)], rng.usize(..3));
        let mut tests: Vec<Word> =
            generate(&table, method, k + rng.usize(..8) / 7, &budget).unwrap().iter().collect();
        for _ in 0..rng.usize(..3) {
            let position = rng.usize(..tests.len());
            tests[position].pop();
            tests[position].extend((0..rng.usize(..4)).map(|_| Input(rng.u32(..2))));
        }
        let mut basis: Vec<Word> = table.state_cover().unwrap().iter().collect();
        if rng.u8(..5) == 0 {
            basis.pop();
            basis.push((0..rng.usize(..3)).map(|_| Input(rng.u32(..2))).collect());
        }
        let access = Words::from_words(&basis).unwrap();
        let machine = random::named(&table);
        let suite = Suite::for_machine(
            &machine,
            &WordSet::new(machine.inputs().clone(), Words::from_words(&tests).unwrap()),
        )
        .unwrap();

        let found = shortfall(&suite, k, &access, &budget).unwrap();
        let expected = literal::holds(&table, &tests, k, &access.iter().collect::<Vec<_>>());
        assert_eq!(found.is_none(), expected, "{found:?}\n{table:?}\n{tests:?}\n{basis:?} {k}");
        if expected {
            let verdict = escape(
                &suite.under(Domain::k_a(WordSet::new(machine.inputs().clone(), access), k)),
                None,
                &budget,
            );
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
