//! `check --format html`. The page is also XML, so a strict parser can read it.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use roxmltree::{Document, Node};
use sha2::{Digest, Sha256};

use super::{awkward_machine, parse, ring, spelt, text};
use crate::common::Folder;

const LOGIN: &str = "machine Login = load(\"login.dot\");
suite Tour for Login = load(\"login.txt\");
assert suite Tour is 5-complete;
";

fn page(source: &str) -> String {
    let folder = Folder::with(&[
        ("a.tspec", source),
        ("login.dot", include_str!("../../../examples/login.dot")),
        ("login.txt", include_str!("../../../examples/login.txt")),
    ]);
    folder.run(&["check", "--format", "html"]).1
}

fn named<'a, 'i>(page: &'a Document<'i>, name: &str) -> Vec<Node<'a, 'i>> {
    page.descendants().filter(|node| node.has_tag_name(name)).collect()
}

/// For each figure, its marked arrows and then its words about what is left out.
fn figures(source: &str) -> Vec<Vec<String>> {
    let figure = |figure: Node| {
        let mut lines = spelt(figure.descendants().find(|node| node.has_tag_name("svg")).unwrap());
        lines.retain(|line| {
            line.split(": ")
                .nth(1)
                .unwrap()
                .starts_with(|char: char| char.is_ascii_digit() || "✓✗≠".contains(char))
        });
        lines.extend(figure.children().filter(|node| node.has_tag_name("p")).map(text));
        lines
    };
    named(&parse(&page(source)), "figure").into_iter().map(figure).collect()
}

#[test]
fn a_witness_stands_beside_its_specification() {
    assert_eq!(
        figures(LOGIN),
        [
            &["idle: 1 ✓ PASS(ok) / ERROR 2 READ / ERROR PASS(bad) / ERROR -> idle"][..],
            &[
                "idle: 1 ✗ PASS(ok) / ERROR -> inside",
                "inside: 2 READ / DATA PASS(ok) / ERROR PASS(bad) / ERROR -> inside"
            ]
        ]
    );
}

#[test]
fn of_a_large_machine_only_the_part_around_the_fault_is_drawn() {
    let found = figures(
        &(ring("M", 3000, "last") + &ring("N", 3000, "wrong") + "assert M is equivalent to N;"),
    );
    for (figure, answer) in found.iter().zip(["last", "wrong"]) {
        assert_eq!(figure.len(), 11, "{figure:?}");
        assert_eq!(figure[8], "s2998: 2999 next / ok -> s2999");
        assert!(figure[9].starts_with(&format!("s2999: 3000 ≠ reset / {answer}")), "{figure:?}");
        assert_eq!(
            figure[10],
            "Left out: 2989 of 3000 states, 5990 of 6000 transitions and 2990 of 3000 trace steps."
        );
    }
    assert_eq!(found.len(), 2);
}

#[test]
fn states_that_only_share_names_are_not_compared() {
    let source = "
        machine M { initial state a { x / 0 -> b; } state b { x / 1 -> c; } state c { x / 2 -> a; } }
        machine N { initial state a { x / 0 -> c; } state c { x / 1 -> b; } state b { x / 3 -> a; } }
        assert M is equivalent to N;";
    assert_eq!(figures(source)[1], ["a: 1 x / 0 -> c", "b: 3 ≠ x / 3 -> a", "c: 2 x / 1 -> b"]);
    let guessing = "
        machine M { initial state a { x / 0 -> a; } }
        machine N { initial state b { x / 0 -> b; x / 1 -> b; } }
        assert M is equivalent to N;";
    assert_eq!(figures(guessing), [["a: 1 x / 0 -> a"], ["b: 1 ≠ x / 1 1 x / 0 -> b"]]);
}

#[test]
fn a_system_follows_a_trace_through_queues_or_in_step() {
    let found = figures(include_str!("../../../examples/systems.tspec"));
    let [_, queued, in_step, _] = &found[..] else { panic!("{found:?}") };
    assert!(queued.contains(&"printing: 2 ≠ ?job -> both".into()), "{queued:?}");
    assert!(queued.iter().all(|line| !line.contains("cannot")), "{queued:?}");
    assert_eq!(
        in_step,
        &[
            "idle: 1 ?job -> queued",
            "queued: 2 !accepted -> printing",
            "It cannot take step 3 of the trace."
        ]
    );
}

#[test]
fn the_page_stands_alone_and_its_links_lead_somewhere() {
    let tail = String::from_iter((0..1000).map(|at| format!("let filler{at} = 0;\r\n")));
    let page = page(&format!(
        "\u{FEFF}{LOGIN}assert 1 == 1; show 1 + 1;\nlet x = nothing; /* a\nb */\n{tail}// the end"
    ));
    let page = parse(&page);
    let policy = page.descendants().find(|node| node.has_attribute("http-equiv")).unwrap();
    let [style] = named(&page, "style")[..] else { panic!("there is not one style sheet") };
    let digest = BASE64_STANDARD.encode(Sha256::digest(text(style)));
    let allowed = format!("default-src 'none'; style-src 'sha256-{digest}';");
    assert!(policy.attribute("content").unwrap().starts_with(&allowed));
    assert!(
        page.descendants().all(|node| !node.has_attribute("style") && !node.has_attribute("src"))
    );

    let ids = Vec::from_iter(page.descendants().filter_map(|node| node.attribute("id")));
    assert_eq!(BTreeSet::from_iter(&ids).len(), ids.len());
    for link in page.descendants().filter_map(|node| node.attribute("href")) {
        assert!(ids.contains(&link.strip_prefix('#').unwrap()), "{link}");
    }
    let totals = text(named(&page, "nav")[0]);
    assert_eq!(totals, "\n! Errors 1\n✗ Refuted 1\n✓ Proved 1\n= Values 1\nSource\n");
    let line = |id: &str| page.descendants().find(|node| node.attribute("id") == Some(id)).unwrap();
    assert_eq!(text(line("f1-3")), "3✗assert suite Tour is 5-complete;");
    assert_eq!(text(line("f1-1007")), "1007// the end");
    let classes =
        |id| Vec::from_iter(line(id).descendants().filter_map(|node| node.attribute("class")));
    assert_eq!([classes("f1-1"), classes("f1-6")], [&["k", "s"][..], &["c"]]);
    assert_eq!(
        Vec::from_iter(named(&page, "mark").into_iter().map(text))[..2],
        ["nothing", "Tour"]
    );
}

#[test]
fn names_stay_text_on_the_page() {
    let claims = "suite T for M = {}; assert suite T is 10-complete; show M.states;\n// \u{1b}[2J</code><img src=x>\nlet y = \"<b>\" + \u{1};";
    let page = page(&(awkward_machine() + claims));
    let page = parse(&page);
    assert!(["script", "img"].iter().all(|name| named(&page, name).is_empty()));
    assert_eq!(named(&page, "svg").len(), 2);
    let shown = text(page.root());
    assert!(
        shown.contains("\u{FFFD}[2J</code><img src=x>")
            && shown.contains("<script>alert(1)</script>")
    );
    assert!(!shown.contains(|char: char| char.is_control() && char != '\n'));
}

#[test]
fn a_page_draws_only_so_many_witnesses() {
    let page = page(
        &(ring("M", 1, "a") + &ring("N", 1, "b") + &"assert M is equivalent to N;".repeat(202)),
    );
    assert_eq!(named(&parse(&page), "svg").len(), 400);
    assert_eq!(page.matches("limit of 200 witnesses").count(), 2);
}
