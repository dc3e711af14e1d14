//! Transition systems through the language: what the reports say, and files in and out.

use crate::common::{MAIN, check, expect, files, rendered};
use tspec::Format;
use tspec::internal::{Session, Standing};

#[test]
fn reports_show_the_exchange_or_the_state_at_fault() {
    let source = r#"lts Prompt { initial state s { ?a -> t; } state t { !x -> s; } }
lts Tired { initial state s { ?a -> t; } state t { !x -> u; } state u { ?a -> u; } }
lts Deaf { initial state s { ?a -> t; } state t { !x -> u; } state u {} }
lts Moody { initial state s { ?a -> t; } state t { !x -> s; tau -> u; } state u { tau -> u; } }
lts Filed = load("filed.aut");
assert Prompt is io-equivalent to Tired;
assert Tired is block-equivalent to Deaf;
assert Prompt is queue-equivalent to Moody;
assert Prompt is may-equivalent to Tired;
assert Tired is must-equivalent to Deaf;
assert Prompt is must-equivalent to Moody;
assert Filed is well-structured;
assert Deaf is receptive;
assert Prompt is io-equivalent to Filed;
show as_mealy(Moody);
show as_mealy(Deaf);
show Filed;
"#;
    let filed = "des (0, 3, 2)\n(0, ?a, 1)\n(1, ?a, 0)\n(1, !x, 1)\n";
    insta::assert_snapshot!(rendered(&check(source, &[("filed.aut", filed)]), Format::Pretty));
}

#[test]
fn an_open_question_gives_its_depth_and_says_why() {
    let files = files(&[(
        MAIN,
        "lts Late { initial state s { ?a -> s; ?a -> w; ?b -> s; } state w { !x -> t; } state t { ?a -> w; ?b -> t; } }
         lts Early { initial state t { ?a -> w; ?a -> s; ?b -> t; } state w { !x -> t; } state s { ?a -> s; ?b -> s; } }
         assert Late is io-equivalent to Early;",
    )]);
    let mut session = Session::new(files);
    session.set_budget(1_000_000);
    let finding = session.check(&[MAIN]).findings.remove(0);
    assert_eq!(finding.standing(), Some(Standing::Unknown));
    assert!(finding.notes[0].contains("same observations of up to"), "{finding:?}");
    assert!(finding.notes[1].contains("undecidable"), "{finding:?}");
}

#[test]
fn a_loaded_system_gives_names_their_meaning() {
    let source = r#"
        lts Door = load("door.aut"); //= W0604
        assert tracks(Door, upto: 2) == { [], [knock, hello] };
        assert responses(Door, [knok]) == {}; //= E0204
        lts Absent = load("absent.aut"); //= E0501
        machine Wrong = load("door.aut"); //= E0502
    "#;
    expect(source, &[("door.aut", "des (0, 9, 2)\r\n(0, knock, 1)\r\n(1, !hello, 0)\r\n")]);
}

#[test]
fn exported_systems_read_back() {
    let original = r#"lts L {
        initial state "a b" { ?tau -> "if"; ?"x, \"y\")" -> "a b"; }
        initial state "if" { !"" -> 7; tau -> 7; }
        state 7 { ?i -> "a b"; }
    }"#;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(MAIN), original).unwrap();
    let export = |format: &str| {
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_tspec"))
            .args(["eval", "L", "--in", MAIN, "--format", format])
            .current_dir(&folder)
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let declared = export("tspec").replacen("lts L:", "lts Copy:", 1);
    let claims = "lts Filed = load(\"l.aut\");
        assert Copy == L and Copy.states == L.states;
        assert Filed is must-equivalent to L;
        assert Filed is block-equivalent to L;";
    expect(&[original, &declared, claims].join("\n"), &[("l.aut", &export("aut"))]);
    insta::assert_snapshot!(export("dot"));
}
