//! The built-ins for state identification, through the language.

use std::sync::Arc;

use tspec::internal::{Code, Finding, Judgement, MemoryFiles, Report, Session, Standing};

const MACHINES: &str = "
    machine Ring {
        initial state r0 { a / 0 -> r1; } state r1 { a / 0 -> r2; } state r2 { a / 1 -> r0; }
    }
    machine Merging {
        initial state p { a / 0 -> p; b / 1 -> q; }
        state q { a / 0 -> p; b / 0 -> r; }
        state r { a / 1 -> q; b / 0 -> r; }
    }
    machine Twins { initial state t { a / 0 -> u; } state u { a / 0 -> t; } }
    machine Partial { initial state v { a / 0 -> w; } state w { b / 0 -> v; } }
    machine Slow {
        initial state e { a / 0 -> f; } state f { a / 1 -> g; } state g { a / 2 -> h; }
        state h { a / 0 -> i; } state i { a / 1 -> j; } state j { a / 3 -> e; }
    }
    machine Turn {
        initial state x { a / 0 -> y; b / 0 -> z; } state y { a / 0 -> z; b / 0 -> z; }
        state z { a / 0 -> x; b / 1 -> z; }
    }
";

fn check(statements: &str, steps: Option<u64>) -> Report {
    let files = MemoryFiles::default();
    files.write("spec.tspec", format!("{MACHINES}{statements}"));
    let mut session = Session::new(Arc::new(files));
    steps.into_iter().for_each(|steps| session.set_budget(steps));
    session.check(&["spec.tspec"])
}

fn finding(statement: &str) -> Finding {
    let mut report = check(statement, None);
    assert_eq!(report.diagnostics, []);
    report.findings.remove(0)
}

#[test]
fn refutations_name_the_states_at_fault() {
    for (claim, words) in [
        ("exists(uio(Twins, u))", "states u and t are equivalent"),
        ("exists(uio(Merging, q))", "tells state q from all others"),
        ("exists(uio(Partial, v))", "missing transition"),
        ("exists(ads(Merging))", "states p, q and r"),
        ("exists(pds(Twins))", "states t and u are equivalent"),
        ("exists(characterizing_set(Partial))", "states v and w"),
        ("exists(spanning_invertible(Turn, {}))", "state x has no"),
        ("identifies(Ring, r0, [a])", "r0 from r1"),
        ("identifies(Partial, v, [a, a])", "state w has no transition for a"),
        ("invertible(Merging, q, [a])", "states q and p answer [a] alike and both end in p"),
        ("invertible(Merging, p, [b, a], proper: true)", "states q and p answer [a] alike"),
    ] {
        let finding = finding(&format!("assert {claim};"));
        assert_eq!(finding.standing(), Some(Standing::Refuted), "{claim}");
        assert!(finding.summary.contains(words), "{claim}: {}", finding.summary);
    }
}

#[test]
fn edge_cases_have_answers() {
    for claim in [
        "characterizing_set(Twins) == { [] }",
        "uio(minimize(Twins), t) == [] and pds(minimize(Twins)) == []",
        "ads(minimize(Twins)).depth == 0 and ads(Ring).depth == 2",
        "invertible(Merging, p, [b, a])",
        "spanning_invertible(Ring, Ring.states) == {}",
        "reaching_invertible(Ring, { r0, r1 }, { r1, r0 }) == []",
    ] {
        assert_eq!(
            finding(&format!("assert {claim};")).standing(),
            Some(Standing::Proved),
            "{claim}"
        );
    }
}

#[test]
fn a_tree_has_a_line_for_each_answer_that_narrows_the_states() {
    let tree = "a tree of depth 2 for 3 states
give a
├─ 0: give a
│  ├─ 0: it was in r0
│  └─ 1: it was in r1
└─ 1: it was in r2";
    assert_eq!(finding("show ads(Ring);").judgement, Judgement::Show(Some(tree.into())));
    let Judgement::Show(Some(tree)) = finding("show ads(Slow);").judgement else { panic!() };
    assert!(tree.contains("0: give a, get 1, give a"), "{tree}");
}

#[test]
fn a_search_that_is_cut_short_still_settles_what_its_bounds_settle() {
    let states = (0..40).map(|state| {
        let (next, jump) = ((state + 1) % 40, (state * 7 + 3) % 40);
        format!("state s{state} {{ a / 0 -> s{next}; b / 0 -> s{jump}; }}")
    });
    let spec = format!(
        "machine Big {{ initial {} }}
         assert size(spanning_invertible(Big, {{ s0 }})) <= 39;
         assert size(spanning_invertible(Big, {{ s0 }})) < 1;
         assert size(spanning_invertible(Big, {{ s0 }})) == 39;",
        states.collect::<String>()
    );
    let findings = check(&spec, Some(50_000)).findings;
    let standings = Vec::from_iter(findings.iter().filter_map(Finding::standing));
    assert_eq!(standings, [Standing::Proved, Standing::Refuted, Standing::Unknown]);
}

#[test]
fn a_missing_state_or_result_is_an_error() {
    for (statement, code) in [
        ("show uio(minimize(Twins), u);", Code::UnknownSymbol),
        ("show length(pds(Twins));", Code::Absent),
    ] {
        assert_eq!(check(statement, None).diagnostics[0].code, code);
    }
}
