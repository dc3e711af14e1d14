//! `eval --format svg`, and the helpers that the tests of the page share.

mod geometry;
mod page;

use std::collections::BTreeSet;

use geometry::arrows;
use roxmltree::{Document, Node, ParsingOptions};

use crate::common::Folder;

/// Names that would be markup, or would not be XML, if they were written as they are.
const AWKWARD: [&str; 10] = [
    "<script>alert(1)</script>",
    "a&b &amp;",
    "]]>",
    "\"q\" 'r'",
    "a/b\\c",
    "tab\there",
    "line\nbreak\r",
    "\u{1b}[31m\u{0}\u{7}",
    "\u{FFFF}\u{202E}",
    "状態 é",
];

fn parse(xml: &str) -> Document<'_> {
    Document::parse_with_options(xml, ParsingOptions { allow_dtd: true, ..Default::default() })
        .unwrap()
}

fn text(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

fn svg(source: &str, expression: &str) -> String {
    let folder = Folder::with(&[("a.tspec", source)]);
    assert_eq!(
        folder.run(&["eval", expression, "--in", "a.tspec", "-o", "a.svg"]),
        (0, String::new())
    );
    folder.read("a.svg")
}

/// Each arrow as "source: label -> target", in order of that text.
fn spelt(svg: Node) -> Vec<String> {
    let spell = |arrow: geometry::Arrow| {
        let label = Vec::from_iter(arrow.label.iter().map(|(_, text)| text.trim())).join(" ");
        format!("{}: {label} -> {}", arrow.source.unwrap_or_default(), arrow.target)
    };
    Vec::from_iter(BTreeSet::from_iter(arrows(svg).into_iter().map(spell)))
}

/// A ring of states, each of which answers `next` with `ok`. `reset` tells the last from the rest.
fn ring(name: &str, states: usize, last: &str) -> String {
    let state = |at: usize| {
        let answer = if at + 1 == states { last } else { "ok" };
        format!("state s{at} {{ next / ok -> s{}; reset / {answer} -> s0; }}\n", (at + 1) % states)
    };
    format!("machine {name} {{ initial {}}}\n", String::from_iter((0..states).map(state)))
}

fn awkward_machine() -> String {
    let names = AWKWARD.map(|name| serde_json::to_string(name).unwrap());
    let state = |at: usize| {
        let (name, next) = (&names[at], &names[(at + 1) % names.len()]);
        format!("state {name} {{ {} / {name} -> {next}; }}\n", names[0])
    };
    format!("machine M {{ initial {}}}\n", String::from_iter((0..names.len()).map(state)))
}

#[test]
fn random_machines_read_back_from_their_pictures() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (states, inputs) = (random.usize(1..=14), random.usize(1..=7));
        let name =
            |stem: &str, at: usize| format!("{stem}{at}{}", "x".repeat(at * seed as usize % 45));
        let (mut source, mut wanted) = (String::from("machine M { initial "), BTreeSet::new());
        for state in 0..states {
            source += &format!("state {} {{", name("s", state));
            // Some are partial, nondeterministic or unreachable.
            for _ in 0..random.usize(usize::from(state == 0)..=inputs) {
                let label = format!(
                    "{} / {}",
                    name("i", random.usize(..inputs)),
                    name("o", random.usize(..3))
                );
                let target = name("s", random.usize(..states));
                source += &format!("{label} -> {target};");
                wanted.insert((Some(name("s", state)), label, target));
            }
            source += "}";
        }
        let picture = svg(&(source + "}"), "M");
        let (mut found, mut ends) = (BTreeSet::new(), BTreeSet::new());
        for arrow in arrows(parse(&picture).root_element()) {
            assert!(
                ends.insert((arrow.source.clone(), arrow.target.clone())),
                "seed {seed}: {arrow:?} is doubled"
            );
            assert!(
                arrow.label.len() <= 8
                    && arrow.label.iter().all(|(_, text)| text.chars().count() <= 40)
            );
            found.extend(
                arrow
                    .tooltip
                    .into_iter()
                    .map(|line| (arrow.source.clone(), line, arrow.target.clone())),
            );
        }
        assert_eq!(found, wanted, "seed {seed}");
        ends.retain(|(source, _)| source.is_none());
        assert_eq!(ends, [(None, name("s", 0))].into(), "seed {seed}");
    }
}

#[test]
fn a_label_counts_what_it_leaves_out() {
    let transitions = |output: fn(usize) -> usize| {
        let all = String::from_iter((0..20).map(|at| format!("in{at} / {} -> s;", output(at))));
        let picture = svg(&format!("machine M {{ initial state s {{ {all} }} }}"), "M");
        spelt(parse(&picture).root_element()).remove(1)
    };
    assert_eq!(transitions(|_| 0), "s: in0, in1, in2, in3, in4 +15 more / 0 -> s");
    assert_eq!(transitions(|at| at), "s: in0 / 0 in1 / 1 in2 / 2 … 17 more -> s");
}

#[test]
fn declarations_systems_and_trees_are_drawn_as_written() {
    let drawn =
        |source: &str, expression: &str| spelt(parse(&svg(source, expression)).root_element());
    let counter = "machine M { var n: 0..=999 = 0; initial state s { up [n < 999] / ok -> s { n = n + 1; } } }";
    assert_eq!(drawn(counter, "M"), [":  -> s", "s: up [n < 999] / ok { n = n + 1; } -> s"]);
    let service = drawn(include_str!("../../../examples/service.tspec"), "Reminder");
    assert!(
        service.contains(&"fine: after km(15000) after days(360) -> due".into()),
        "{service:?}"
    );
    let system = "lts L { initial state a { ?go -> b; } state b { !done -> a; tau -> b; } }";
    assert_eq!(drawn(system, "L"), [":  -> a", "a: ?go -> b", "b: !done -> a", "b: tau -> b"]);
    assert_eq!(
        drawn(include_str!("../../../examples/turnstile.tspec"), "ads(Turnstile)"),
        [":  -> push", "push: free -> Unlocked", "push: locked -> Locked"]
    );
    let gate = ring("M", 1, "ok")
        + "machine N { initial state s { next / ok -> s; reset / no -> s; } } pair P = ({ M, N }, { M });";
    assert_eq!(
        drawn(&gate, "adaptive_suite(P)"),
        [":  -> [reset]", "[reset]: [ok] -> correct", "[reset]: anything else -> faulty"]
    );
}

#[test]
fn a_curve_rises_with_its_rates_and_never_rounds_up_to_all() {
    let picture = svg("", "[0, 1/2, 9999/10000, 9999/10000]");
    let picture = parse(&picture);
    let line = picture.descendants().find_map(|node| node.attribute("points"));
    assert_eq!(line, Some("212.5,325.0 355.0,187.5 497.5,50.0 640.0,50.0"));
    assert!(text(picture.root()).contains("99.9% after 3 of 4 tests"));
}

#[test]
fn what_is_too_large_is_refused_or_said_to_be_cut() {
    let folder = Folder::with(&[("a.tspec", &ring("M", 121, "last"))]);
    let (status, message) = folder.run(&["eval", "M", "--in", "a.tspec", "-o", "a.svg"]);
    assert!(
        status == 2 && message.contains("limit of 120 states") && message.contains("--format dot"),
        "{message}"
    );
    assert!(!folder.path().join("a.svg").exists());
    let (status, message) = folder.run(&["eval", "[1, 2]", "--format", "svg"]);
    assert!(status == 2 && message.contains("can be drawn"), "{message}");

    let state = |at: usize| {
        format!("state s{at} {{ a / {} -> s{}; }}", usize::from(at == 0), (at + 1) % 300)
    };
    let tree = svg(
        &format!("machine M {{ initial {} }}", String::from_iter((0..300).map(state))),
        "ads(M)",
    );
    assert!(
        text(parse(&tree).root()).contains("goes on from the dashed boxes, past the limit of 400")
    );
}

#[test]
fn names_stay_text_in_a_picture() {
    for expression in ["M", "ads(M) /* <&\"\u{1b} */"] {
        let picture = svg(&awkward_machine(), expression);
        let picture = parse(&picture);
        assert!(picture.descendants().all(|node| !node.has_tag_name("script")));
        let shown = text(picture.root());
        assert!(!shown.contains(|char: char| char.is_control() && char != '\n'));
        for name in AWKWARD[..5].iter().chain(&[r#""tab\there""#, r#""line\nbreak\r""#, "状態 é"])
        {
            assert!(shown.contains(name), "{name} in {shown}");
        }
        arrows(picture.root_element());
    }
}
