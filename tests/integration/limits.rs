//! A value that would grow past all use is refused by a limit with a name.

use tspec::Format;

use crate::common::{check, rendered, texts_in};

#[track_caller]
fn refused(source: &str, limit: &str) {
    let report = check(&format!("inputs I {{ a, b }}\n{source}"), &[]);
    let messages = Vec::from_iter(report.diagnostics.iter().map(|error| &error.message));
    assert!(matches!(messages[..], [only] if only.contains(limit)), "{messages:?}");
}

fn doubled(parameter: &str, body: &str, first: &str) -> String {
    format!(
        "let d(x: {parameter}) = {body}; let all = {}{first}{};",
        "d(".repeat(40),
        ")".repeat(40)
    )
}

#[test]
fn what_is_too_large_to_list() {
    refused("show 0..=1000000000000;", "5,000,000 members");
    refused("show exactly(I, 1000000000);", "20,000 inputs");
    refused("show { w for w in exactly(I, 100) };", "5,000,000 members");
}

#[test]
fn a_value_doubled_forty_times() {
    refused(&doubled("Num", "x * x", "3"), "20,000 digits");
    refused(&doubled("Seq<I>", "x ++ x", "[a]"), "5,000,000 members");
    refused(&doubled("Set<Seq<I>>", "x ++ x", "{ [a], [b] }"), "20,000 digits");
    refused(&doubled("Set<Seq<Bool>>", "x ++ x", "{ [true], [false] }"), "5,000,000 members");
    let nested: String = (0..30).map(|n| format!("let s{} = {{ [s{n}, s{n}] }};", n + 1)).collect();
    refused(&format!("let s0 = {{ a }}; {nested} show size(s30);"), "20,000,000 values inside");
}

#[test]
fn a_search_that_meets_a_limit_is_unknown() {
    let states = (0..40).map(|n| {
        let [a, b] = [(n + 1) % 40, n * n % 40];
        format!("state s{n} {{ a / {} -> s{a}; b / {} -> s{b}; }}", n / 39, n % 3)
    });
    let hypotheses = Vec::from_iter((0..17).map(|n| format!("H{n}")));
    let declared = (hypotheses.iter().zip(40..))
        .map(|(name, most)| format!("hypothesis {name} assumes fsms(states: {most});"));
    let start = format!(
        "machine M {{ initial {} }} pair P = (mutants(M), {{ M }}); {}
        machine Mute {{ initial state s {{ a / 0 -> s; b / 0 -> s; }} }}
        pair Either = (mutants(M), {{ M, Mute }}); suite T for M = {{ [a] }};",
        String::from_iter(states),
        String::from_iter(declared),
    );
    for question in [
        "lower_bound(P)",
        "adaptive_suite(Either)",
        "minimum_suite(P, from: exactly(M.inputs, 30))",
        &format!("fewest_hypotheses(T, {{ {} }})", hypotheses.join(", ")),
    ] {
        let report = check(&format!("{start} assert exists({question});"), &[]);
        let told = rendered(&report, Format::Short);
        assert!(told.contains("unknown") && told.contains("the search would pass"), "{told}");
    }
}

#[test]
fn the_page_of_limits_has_the_figures_of_the_code() {
    let code: String =
        ["src", "crates"].into_iter().flat_map(texts_in).map(|file| file.1).collect();
    let rows = include_str!("../../docs/limits.md").lines().filter_map(|line| {
        let (counts, most) = line.strip_prefix("| ")?.strip_suffix(" |")?.split_once(" | ")?;
        Some((counts, most.replace(',', "").parse::<u64>().ok()?))
    });
    let rows = Vec::from_iter(rows);
    assert!(rows.len() > 20);
    for (counts, most) in rows {
        let (_, after) = code.split_once(&format!("counts: \"{counts}\",")).expect(counts);
        let written = after.split_once("most:").unwrap().1.split([',', '}']).next().unwrap();
        let numbers =
            written.split("<<").map(|number| number.trim().replace('_', "").parse().unwrap());
        assert_eq!(numbers.reduce(|base: u64, shift| base << shift), Some(most), "{counts}");
    }
}
