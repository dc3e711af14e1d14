//! Renaming, quick fixes and formatting.

use super::*;

impl Editor {
    fn rename(&mut self, needle: &str, name: &str) -> Result<(), String> {
        let edit = self.at("rename", needle, json!({ "newName": name }));
        edit.map(|edit| self.apply(&edit)).map_err(|error| string(&error["message"]).into())
    }

    /// Applies the one fix that is offered for a diagnostic.
    fn fix(&mut self, diagnostic: &Value) {
        let parameters =
            json!({ "range": diagnostic["range"], "context": { "diagnostics": [diagnostic] } });
        let actions = self.client.ask("codeAction", MAIN, parameters).unwrap();
        assert_eq!(
            (each(&actions).count(), &actions[0]["diagnostics"][0]),
            (1, diagnostic),
            "{}",
            self.text(MAIN)
        );
        self.apply(&actions[0]["edit"]);
    }
}

#[test]
fn a_rename_follows_imports_and_meanings() {
    let main = "import \"lib.tspec\";\nlet free = { 1 };\nlet f(n: Int) = n + sum(free, |n| n);\nshow f(n: 1);\nshow run(Turnstile, [\"coin\"]) == [none];\nmachine M { initial state Open { a / b -> Open; } }";
    let user = "import \"lib.tspec\";\nshow uio(Turnstile, Open) ++ [coin];";
    let mut editor = Editor::open(
        main,
        &[
            ("lib.tspec", TURNSTILE),
            ("deep/user.tspec", &user.replace("lib", "../lib")),
            ("apart.tspec", TURNSTILE),
        ],
    );
    let prepared = editor.at("prepareRename", "\"co‸in", json!({}));
    assert_eq!(prepared, Ok(json!({ "range": range([4, 21, 4, 27]), "placeholder": "coin" })));
    for (needle, name) in
        [("let ‸free", "Ones"), ("f(‸n: 1", "m"), ("state ‸Open", "Only"), ("\"co‸in", "token")]
    {
        editor.rename(needle, name).unwrap();
    }
    assert_eq!(
        editor.text(MAIN),
        "import \"lib.tspec\";\nlet Ones = { 1 };\nlet f(m: Int) = m + sum(Ones, |n| n);\nshow f(m: 1);\nshow run(Turnstile, [\"token\"]) == [none];\nmachine M { initial state Only { a / b -> Only; } }"
    );
    assert_eq!(
        [editor.text("lib.tspec"), editor.text("apart.tspec")],
        [
            &TURNSTILE
                .replace("coin ", "token ")
                .replace("coin,", "token,")
                .replace("one token", "one coin"),
            TURNSTILE
        ]
    );
    assert!(editor.text("deep/user.tspec").ends_with("Open) ++ [token];"));
}

#[test]
fn states_that_may_be_compared_are_renamed_together() {
    let text = "machine A { initial state s { a / b -> s; } }\nmachine B { initial state s { a / b -> s; } }\nassert A.states == B.states;";
    let mut editor = Editor::open(text, &[]);
    editor.rename("state ‸s", "only").unwrap();
    assert_eq!(editor.text(MAIN), text.replace(" s ", " only ").replace(" s;", " only;"));
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let more = "machine Gate = load(\"gate.dot\");\nsuite T for Turnstile = load(\"tests.txt\");\nlet limit = 1;\nlet f(n: Int) = n + limit + size(I);\nshow run(Gate, [kick]);\nlet lost = 1;\nshow (lost;\nmachine Meter { magnitude km; initial state s { go / ok -> s; } }\nshow \"km(1)\";";
    let files = [
        ("gate.dot", GATE),
        ("tests.txt", "coin coin"),
        ("user.tspec", "import \"main.tspec\";\nlet taken = 1;"),
    ];
    let mut editor = Editor::open(&format!("{TURNSTILE}{more}"), &files);
    for (needle, name, reason) in [
        ("let ‸limit", "suite", "`suite` is a keyword"),
        ("let ‸limit", "a b", "`a b` is not a name"),
        ("let ‸limit", "T", "with that name, `T` is declared twice"),
        ("let ‸limit", "taken", "with that name, `taken` is declared twice"),
        (
            "let ‸limit",
            "n",
            "with that name, `limit` on line 11 of main.tspec would mean something else",
        ),
        (
            "f(‸n",
            "limit",
            "with that name, `limit` on line 11 of main.tspec would mean something else",
        ),
        ("let ‸f", "size", "with that name, `size` is defined in terms of itself"),
        ("/ ‸free", "locked", "`locked` is already used on line 2 of main.tspec"),
        ("state ‸Open", "Locked", "`Locked` is already used on line 5 of main.tspec"),
        ("{ ‸coin,", "token", "`coin` is used in tests.txt, which is not a spec"),
        ("/ ‸free", "yes", "`yes` is used in gate.dot, which is not a spec"),
        ("[‸kick", "shove", "`kick` comes from gate.dot, which is not a spec"),
        ("magnitude ‸km", "miles", "`km` may be a part of the symbol on line 16 of main.tspec"),
        ("‸size", "count", "`size` is built in"),
        (
            "let ‸lost",
            "found",
            "`lost` is used on line 14 of main.tspec, where a mistake must be mended first",
        ),
    ] {
        assert_eq!(editor.rename(needle, name), Err(reason.into()));
    }
}

#[test]
fn a_misspelling_is_mended() {
    let mut editor = Editor::open("", &[("gate.dot", GATE)]);
    for (line, wrong, right) in [
        ("show size(#.states);", "Turnstlie", "Turnstile"),
        ("show run(Turnstile, [#]);", "psuh", "push"),
        ("show run(Gate, [#]);", "PAY_1", "\"PAY(1)\""),
        ("show run(Gate, [#]);", "\"PAY(2)\"", "\"PAY(1)\""),
        ("show #(Turnstile, extra: 0);", "w_mehtod", "w_method"),
        ("show w_method(Turnstile, #: 0);", "exrta", "extra"),
        ("show Turnstile.#;", "staets", "states"),
        ("assert Turnstile is # to Turnstile;", "equivalnet", "equivalent"),
        ("machine M { initial state idle { a / b -> #; } }", "idel", "idle"),
        ("# x = 1;", "lte", "let"),
    ] {
        let text = |word| {
            format!("{TURNSTILE}machine Gate = load(\"gate.dot\");\n{}", line.replace('#', word))
        };
        editor.set(&text(wrong));
        let found = editor.settled();
        editor.fix(&found[0]);
        assert_eq!((editor.text(MAIN), &editor.first), (&*text(right), &json!([])));
    }
}

#[test]
fn the_missing_test_lands_in_the_suite() {
    let mut editor = Editor::open("", &[("tests.txt", "a")]);
    for (before, after) in [
        ("{}", "{ [a] }"),
        ("{ [b] }", "{ [b], [a] }"),
        ("{ ([b]), /* last */ }", "{ ([b]), [a] /* last */ }"),
        ("{\r\n  [b] // why\r\n}", "{\r\n  [b], // why\r\n  [a],\r\n}"),
        ("{ [] } | { [b] }", "{ [] } | { [b], [a] }"),
        ("{ [b] } ++ { [b] }", "{ [b] } ++ { [b] } | { [a] }"),
        ("if true then { [b] } else {}", "(if true then { [b] } else {}) | { [a] }"),
        ("load(\"tests.txt\")", "load(\"tests.txt\") | { [\"b\"] }"),
    ] {
        let shadow = if before.starts_with("load") { "let b = 1;" } else { "" };
        let text = |tests| {
            format!(
                "machine M {{ initial state s {{ a, b / x -> s; }} }}{shadow}\nsuite T for M = {tests};\nassert T is complete under fsms(states: 1);"
            )
        };
        editor.set(&text(before));
        let found = editor.settled();
        editor.fix(&found[0]);
        assert_eq!(editor.text(MAIN), text(after));
        assert_eq!(codes(&editor.settled()), if before == "{}" { vec!["refuted"] } else { vec![] });
    }
}

#[test]
fn each_added_test_catches_its_witness_until_the_suite_is_complete() {
    let kills = "test,m1,m2\nfirst one,1,0\nsecond,0,1\n";
    for claim in [
        "suite T for Turnstile = { [push] };\nassert suite T is 3-complete;",
        "let T = transition_tour(Turnstile);\nassert T is 1-(state_cover(Turnstile))-complete;",
        "assert transition_tour(Turnstile) is 2-complete;",
        "suite T for Turnstile = {};\nassert T is complete under mutants(Turnstile);",
        "pair P = load(\"kills.csv\");\nsuite T for P = {};\nassert T is complete;",
    ] {
        let mut editor = Editor::open(&format!("{TURNSTILE}{claim}"), &[("kills.csv", kills)]);
        let mut seen = Vec::new();
        while let Some(refutation) = editor.settled().get(0) {
            let help = string(&refutation["message"])
                .split_once("help: add")
                .unwrap_or_else(|| panic!("{refutation}"))
                .1
                .to_string();
            assert!(!seen.contains(&help), "{help} again in {}", editor.text(MAIN));
            seen.push(help);
            editor.fix(refutation);
        }
        assert!(!seen.is_empty() && editor.hints()[0].ends_with("✓ proved"), "{claim}");
    }
}

#[test]
fn formatting_leaves_broken_text_alone() {
    let mut editor = Editor::open("let  é=1 ;\n", &[]);
    let options = json!({ "options": { "tabSize": 4, "insertSpaces": true } });
    let edits = editor.client.ask("formatting", MAIN, options.clone());
    assert_eq!(edits, Ok(json!([{ "range": range([0, 0, 1, 0]), "newText": "let é = 1;\n" }])));
    editor.set("let  é=;");
    assert_eq!(editor.client.ask("formatting", MAIN, options), Ok(Value::Null));
}

#[test]
fn a_rename_follows_templates_parameters_and_their_symbols() {
    let spec = |[top, put, x, done]: [&str; 4]| {
        format!(
            "machine M({top}: Int) {{ state _ {{ quit / bye -> {done}; }} state {done} {{}}\n\
             initial state s {{ {put}({x}: 0..={top}) [{x} > 0] / {{ ok, is0({x}) }}; other(x: 0..=1) / (x); }} }}\n\
             show reach(M({top}: 1), [{put}(1)]);"
        )
    };
    let mut editor = Editor::open(&spec(["top", "put", "x", "done"]), &[]);
    for (needle, name) in [("M(‸top", "most"), ("[‸put", "set"), ("[‸x", "y"), ("-> ‸done", "over")]
    {
        editor.rename(needle, name).unwrap();
    }
    assert_eq!(editor.text(MAIN), spec(["most", "set", "y", "over"]));
}
