//! Finite pairs through the language: loaded matrices, bounds, and how the verdicts read.

use crate::common::{MAIN, check, expect, files, rendered};
use tspec::Format;
use tspec::internal::{Session, Standing};

const KILLS: (&str, &str) = ("kills.csv", include_str!("../../examples/kills.csv"));

fn told(source: &str, others: &[(&str, &str)]) -> String {
    format!("{source}\n---\n{}", rendered(&check(source, others), Format::Pretty))
}

#[test]
fn a_kill_matrix_says_what_survives_and_what_can_go() {
    let source = "pair Shop = load(\"kills.csv\");
suite Quick for Shop = { adds, rounds };
assert suite Quick is complete;
assert Quick | { checkout } is minimum;
show minimum_suite(Shop);
show lower_bound(Shop);";
    insta::assert_snapshot!(told(source, &[KILLS]));
}

#[test]
fn a_witness_shows_both_answers() {
    let source = "inputs I { a, b }
outputs O { x, y, z }
function f: I -> O { a => x; b => y; }
function g: I -> O { a => { x, y }; b => z; }
function h: I -> O { a => y; b => y; }
pair P = ({ g }, { f });
suite T for P = { a };
assert suite T is complete;
pair Q = ({ h }, { f });
reduction Same: P -> Q = |i| { i };
assert reduction Same is sound;
formula S(p, q) = p and q;
pair Faults = (reference_faults(S), { S });
criterion Negations for Faults = kills(negation_faults(S));
assert criterion Negations is as-strong as Negations;
machine M { initial state s { a / x -> s; b / y -> s; } }
pair Mutants = (mutants(M), { M });
suite Words for Mutants = { [a, a] };
assert suite Words is complete;
pair Either = (functions(), { f, h });
show adaptive_suite(Either);";
    insta::assert_snapshot!(told(source, &[]));
}

#[test]
fn a_kill_map_takes_its_names_from_beside_it_and_so_does_a_loaded_suite() {
    let others = [
        ("run/killMap.csv", "TestNo,MutantNo\n1,1\n2,2\n"),
        ("run/testMap.csv", "TestNo,TestName\n1,A::one\n2,A::two, twice\n3,idle\n"),
        ("bad/killMap.csv", "TestNo,MutantNo\n1,1\n"),
        ("bad/testMap.csv", "TestNo,TestName\nfirst,A::one\n"),
        ("kept.txt", "A::one\r\n\r\n idle\r\n"),
        ("kept.json", "[\"A::one\", \"idle\"]"),
        ("stale.txt", "A::one\nA::three\n"),
    ];
    let source = "pair P = load(\"run/killMap.csv\");
        assert P.inputs - minimum_suite(P) == { idle };
        suite Lines for P = load(\"kept.txt\");
        suite Array for P = load(\"kept.json\");
        assert Lines == { \"A::one\", idle } and Lines == Array;
        suite Stale for P = load(\"stale.txt\"); //= E0502
        pair Bad = load(\"bad/killMap.csv\"); //= E0502";
    expect(source, &others);
}

#[test]
fn bounds_settle_what_they_can_when_the_budget_ends() {
    // The lines of the affine space of order 3 and dimension 4, which take 61 points to meet.
    let third = |a: u32, b: u32| -> u32 {
        [1, 3, 9, 27].map(|d| (6 - a / d % 3 - b / d % 3) % 3 * d).iter().sum()
    };
    let lines = (0..81)
        .flat_map(|a| (0..a).map(move |b| [a, b, third(a, b)]))
        .filter(|line| line[2] < line[1]);
    let kills =
        lines.zip(0..).flat_map(|(line, mutant)| line.map(|test| format!("{test},{mutant}\n")));
    let files =
        files(&[("killMap.csv", &format!("TestNo,MutantNo\n{}", kills.collect::<String>()))]);
    let claims = ["size(Best) <= 70", "cost(Best) < 20", "size(Best) == 61", "exists(Best)"];
    let claims: String = claims.map(|claim| format!("assert {claim};")).concat();
    files.write(
        MAIN,
        format!("pair P = load(\"killMap.csv\"); let Best = minimum_suite(P); {claims}"),
    );
    let mut session = Session::new(files);
    session.set_budget(2_000_000);
    let standings = Vec::from_iter(
        session.check(&[MAIN]).findings.iter().filter_map(|finding| finding.standing()),
    );
    assert_eq!(
        standings,
        [Standing::Proved, Standing::Refuted, Standing::Unknown, Standing::Proved]
    );
}
