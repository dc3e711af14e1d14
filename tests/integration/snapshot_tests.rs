//! `tspec test`.

use crate::common::Folder;

const SPEC: &str = r#"machine Login = load("../models/login.dot");
suite Tour for Login = load("../models/login.txt");
assert suite Tour is 5-complete;
assert cost(Tour) > 3;
show cost(Tour);
show Login;
"#;

fn project() -> Folder {
    Folder::with(&[
        ("specs/login.tspec", SPEC),
        ("models/login.dot", include_str!("../../examples/login.dot")),
        ("models/login.txt", include_str!("../../examples/login.txt")),
    ])
}

fn accepted() -> Folder {
    let folder = project();
    assert_eq!(folder.run(&["test", "--accept"]).0, 0);
    folder
}

#[test]
fn a_missing_snapshot_fails_until_it_is_accepted() {
    let folder = project();
    assert!(matches!(folder.run(&["test"]), (1, output) if output.contains("has no snapshot")));
    assert!(!folder.path().join("specs/login.snap").exists());
    assert_eq!(folder.run(&["test", "--accept"]).0, 0);
    assert_eq!(folder.run(&["test"]), (0, "1 matched\n".into()));
    let stored = folder.read("specs/login.snap");
    assert_eq!(stored, tspec::snapshot(folder.path().join("specs/login.tspec")));
    // This is format 2, which users have stored.
    insta::assert_snapshot!(stored);
}

#[test]
fn a_snapshot_does_not_depend_on_places() {
    let folder = accepted();
    let reflowed = SPEC.replace("cost(Tour) > 3", "cost( // of all\rTour,\r)>3");
    let moved: Vec<&str> = reflowed.lines().rev().collect();
    folder.write(
        "specs/login.tspec",
        format!("// a comment\n\n{}", moved.join("\n\n").replace('\r', "\r\n")),
    );
    folder.write("models/login.dot", format!("\n\n{}", folder.read("models/login.dot")));
    let saved_on_windows =
        format!("\u{FEFF}{}", folder.read("specs/login.snap").replace('\n', "\r\n"));
    folder.write("specs/login.snap", saved_on_windows);
    let absolute = folder.path().join("specs");
    for path in [".", "specs/login.tspec", "specs/login.snap", absolute.to_str().unwrap()] {
        assert_eq!(folder.run(&["test", path]), (0, "1 matched\n".into()), "{path}");
    }
    assert!(folder.command(&["test"]).current_dir(absolute).output().unwrap().status.success());
}

#[test]
fn a_difference_is_shown_as_a_diff() {
    let folder = accepted();
    folder.write("models/login.txt", folder.read("models/login.txt") + "PASS(ok) READ\n");
    let (status, output) = folder.run(&["test"]);
    assert_eq!(status, 1);
    insta::assert_snapshot!(output);
    let (status, output) = folder.run(&["test", "--format", "junit"]);
    assert!(status == 1 && output.contains(r#"failures="1""#), "{output}");
    assert_eq!((folder.run(&["test", "--accept"]).0, folder.run(&["test"]).0), (0, 0));
}

#[test]
fn only_our_own_snapshots_can_be_orphans() {
    let folder = accepted();
    folder.write("specs/other_tool.snap", "---\nsource: tests/a.rs\n---\n");
    assert_eq!(folder.run(&["test"]).0, 0);
    std::fs::remove_file(folder.path().join("specs/login.tspec")).unwrap();
    assert!(
        matches!(folder.run(&["test"]), (1, output) if output.contains("login.snap has no spec"))
    );
    assert_eq!(folder.run(&["test", "--accept"]).0, 0);
    assert_eq!(std::fs::read_dir(folder.path().join("specs")).unwrap().count(), 1);
    assert_eq!(folder.run(&["test"]).0, 2);
}

#[test]
fn what_could_not_be_checked_is_never_accepted() {
    let folder = accepted();
    let stored = folder.read("specs/login.snap");
    folder.write("specs/login.tspec", format!("{SPEC}assert 1;"));
    let (status, output) = folder.run(&["test", "--accept"]);
    assert!(status == 2 && output.contains("login.tspec:7:8"), "{output}");
    folder.write("specs/login.tspec", crate::command_line::ENDLESS);
    assert_eq!(folder.run(&["test", "--accept", "--timeout", "50ms", "--budget", "1e18"]).0, 2);
    assert_eq!(folder.read("specs/login.snap"), stored);
}

#[test]
fn shards_and_filters_take_whole_specs() {
    let folder =
        Folder::with(&[("a.tspec", "show 1;"), ("b.tspec", "show 2;"), ("c.tspec", "show 3;")]);
    assert!(folder.run(&["test", "--accept", "--shard", "1/2"]).1.ends_with("2 created\n"));
    assert_eq!(folder.run(&["test", "--filter", "c.tspec"]), (0, "1 matched\n".into()));
    assert_eq!(folder.run(&["test", "--shard", "2/2"]).0, 1);
    assert_eq!(folder.run(&["test", "--filter", "d.tspec"]).0, 2);
}

#[test]
fn format_1_matches_by_its_verdicts_and_values_and_is_rewritten() {
    let spec = include_str!("../snapshot-format-1/gate.tspec");
    let stored = include_str!("../snapshot-format-1/gate.snap");
    let status =
        |stored: &str| Folder::with(&[("a.tspec", spec), ("a.snap", stored)]).run(&["test"]).0;
    assert_eq!(status(stored), 0);
    assert_eq!(status(&stored.replace("machine passes", "mutant survives")), 0);
    assert_eq!(status(&stored.replacen("    refuted", "    proved", 1)), 1);
    assert_eq!(status(&stored.replace("    5\n", "    6\n")), 1);
    assert_eq!(status(&format!("{stored}\nassert true\n    proved\n")), 1);

    let folder = Folder::with(&[("a.tspec", spec), ("a.snap", stored)]);
    assert!(matches!(folder.run(&["test", "--accept"]), (0, log) if log.ends_with("1 upgraded\n")));
    insta::assert_snapshot!(folder.read("a.snap"));
}

#[test]
fn a_file_that_is_not_ours_is_never_replaced() {
    for foreign in [&b"---\nsource: tests/a.rs\n---\n"[..], b"\x00\xFF", b"# tspec snapshot 3\n"] {
        let folder = Folder::with(&[("a.tspec", "assert true;")]);
        folder.write("a.snap", foreign);
        assert_eq!(folder.run(&["test", "--accept"]).0, 2);
        assert_eq!(std::fs::read(folder.path().join("a.snap")).unwrap(), foreign);
    }
}

#[test]
fn every_change_of_a_shown_value_changes_the_snapshot() {
    let machine = "machine M { initial state s { a / 0 -> t; b / 1 -> s; } state t { a / 1 -> s; b / K -> t; } }";
    let function = "let D = 1..=3; function f: D -> D = |x| if x == 3 then 1 + K else x; function g: D -> D = |x| 3;";
    for spec in [
        &format!("{machine} show M;"),
        &format!("{machine} show [{{ M }}];"),
        &format!("{machine} show mutants(M);"),
        &format!("{machine} pair P = (fsms(), {{ M }}); show P;"),
        "machine M { var n: 0..=300 = 0; initial state s { a [n < 300] / x -> s { n = n + 1; } a [n == 300] / K -> s; } } show M;",
        &format!("{function} show f;"),
        &format!("{function} pair P = ({{ f, g }}, {{ g }}); show P;"),
        "show { n for n in 1..=1100 if n != 1050 + K };",
        "show exactly({ \"a\", \"b\" }, 80) | { [\"b\", \"cK\"] };",
    ] {
        let [first, again, second] = ["0", "0", "1"].map(|constant| {
            let folder = Folder::with(&[("a.tspec", &spec.replace('K', constant))]);
            tspec::snapshot(folder.path().join("a.tspec"))
        });
        assert!(first == again && first != second && !first.contains("error["), "{spec}\n{first}");
    }
}

#[test]
fn an_error_in_an_import_breaks_both_specs() {
    let folder =
        Folder::with(&[("a.tspec", "import \"b.tspec\"; show b;"), ("b.tspec", "let b = 1 / 0;")]);
    assert!(matches!(folder.run(&["test", "--accept"]), (2, log) if log.ends_with("2 broken\n")));
}
