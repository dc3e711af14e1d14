//! Hover, definitions, references, the outline and colours.

use super::*;

const MORE: &str = r#"import "lib.tspec";
machine Gate = load("gate.dot");
suite T for Turnstile = w_method(Turnstile, extra: 0);
let twice(word: Seq<I>) = word ++ word;
let A = { twice(word: [i]) for i in I if i != push };
show uio(Turnstile, Open) ++ uio(Gate, wide) ++ run(Gate, [kick, "PAY(1)"]);
machine Meter { var n: 0..=1 = 0; magnitude km; initial state Open { coin [n == 0] / none -> Open { n = 1; km = 0; } after km(2) -> Open; } }
show [km(1), yes, far];
"#;

fn editor() -> Editor {
    let editor = Editor::open(
        &format!("{TURNSTILE}{MORE}"),
        &[
            ("gate.dot", GATE),
            ("lib.tspec", "\n/// Far away.\nlet far = 1;"),
            ("user.tspec", "import \"main.tspec\";\nshow [coin];\nshow Turnstile;"),
            ("apart.tspec", "inputs I { coin }"),
        ],
    );
    assert_eq!(editor.first, json!([]));
    editor
}

#[test]
fn hover_gives_types_documentation_and_sizes() {
    let mut editor = editor();
    editor.settled();
    let needles = [
        "for Turn‸stile",
        "suite T‸ for",
        "{ ‸twice",
        "[‸i]",
        "!= ‸push",
        "Gate, ‸wide",
        "w_me‸thod",
        "‸far]",
        "let ‸A",
        "‸load",
        "[‸n ==",
    ];
    insta::assert_snapshot!(
        needles.map(|needle| format!("----- {needle}\n{}\n", editor.hover(needle))).concat()
    );
}

#[test]
fn text_in_a_hover_stays_text() {
    let mut editor = Editor::open(
        "/// # <b>x</b> ![a](http://b) *c* a_b\n/// 1. [d]: e\nlet a = 1;\nshow \"```\";",
        &[],
    );
    editor.settled();
    assert!(
        editor
            .hover("let ‸a")
            .ends_with("\\# \\<b>x\\</b> ![a]\\(http\\://b) \\*c\\* a_b\n1\\. [d]\\: e")
    );
    assert_eq!(editor.hover("‸show"), "````text\n\"```\"\n````");
}

#[test]
fn definitions_are_found_in_specs_and_in_models() {
    let mut editor = editor();
    for (needle, place) in [
        ("for Turn‸stile", "main.tspec:4 Turnstile"),
        ("Seq<‸I>", "main.tspec:1 I"),
        ("++ wo‸rd", "main.tspec:11 word"),
        ("twice(‸word: [", "main.tspec:11 word"),
        ("[‸i]", "main.tspec:12 i"),
        ("!= ‸push", "main.tspec:1 push"),
        ("/ ‸free", "main.tspec:2 free"),
        ("free -> ‸Locked", "main.tspec:5 Locked"),
        ("Turnstile, Open‸)", "main.tspec:6 Open"),
        ("km(2) -> ‸Open", "main.tspec:14 Open"),
        ("{ ‸n = 1", "main.tspec:14 n"),
        ("[‸km(1)", "main.tspec:14 km"),
        ("‸far]", "lib.tspec:3 far"),
        ("\"li‸b.", "lib.tspec:1 "),
        ("\"ga‸te.", "gate.dot:1 "),
        ("Gate, ‸wide", "gate.dot:4 wide"),
        ("[‸kick", "gate.dot:5 kick"),
        ("\"P‸AY", "gate.dot:6 PAY(1)"),
        ("‸yes, far", "gate.dot:6 yes"),
    ] {
        let found = editor.at("definition", needle, json!({})).unwrap();
        assert_eq!(editor.place(&found), place, "{needle}");
    }
    assert_eq!(editor.at("definition", "‸uio", json!({})), Ok(Value::Null));
}

#[test]
fn references_reach_importers_and_keep_states_apart() {
    let mut editor = editor();
    let mut lines = |needle, with_definition: bool| {
        let found = editor
            .at(
                "references",
                needle,
                json!({ "context": { "includeDeclaration": with_definition } }),
            )
            .unwrap();
        each(&found)
            .map(|place| editor.place(place).split(' ').next().unwrap().replace("main.tspec:", ""))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(lines("machine ‸Turnstile", false), "10 10 13 user.tspec:3");
    assert_eq!(lines("{ ‸coin,", true), "1 5 6 14 user.tspec:2");
    assert_eq!(lines("state ‸Open", true), "5 6 6 13");
    assert_eq!(lines("Gate, ‸wide", true), "13 gate.dot:4");
    assert_eq!(lines("magnitude ‸km", true), "14 14 14 15");
    assert_eq!(each(&editor.at("documentHighlight", "++ ‸word", json!({})).unwrap()).count(), 4);
}

#[test]
fn the_outline_has_items_and_states_even_of_a_broken_file() {
    let mut editor =
        Editor::open(&format!("{TURNSTILE}let half = (;\nassert Turnstile\n  is minimal;"), &[]);
    let outline = editor.client.ask("documentSymbol", MAIN, json!({})).unwrap();
    let names = |list| each(list).map(|symbol| string(&symbol["name"])).collect::<Vec<_>>();
    assert_eq!(names(&outline), ["I", "O", "Turnstile", "half", "assert Turnstile is minimal"]);
    assert_eq!(
        (names(&outline[2]["children"]), &outline[2]["range"]),
        (vec!["Locked", "Open"], &range([3, 0, 6, 1]))
    );
}

#[test]
fn a_name_is_coloured_by_what_it_means() {
    let text = "outputs O { A } /*\n*/ let A = { 1 };\nmachine M { initial state on { é / A -> on; } }\nassert all(A, |x| size(M.states) == x); assert M is minimal;";
    let folder = Folder::with(&[]);
    let mut client = Client::spawn(folder.path(), &[]);
    let legend =
        client.initialize(json!({}))["semanticTokensProvider"]["legend"]["tokenTypes"].take();
    client.open(MAIN, text);
    let mut colours = |method, parameters| {
        let data: Vec<usize> =
            serde_json::from_value(client.ask(method, MAIN, parameters).unwrap()["data"].take())
                .unwrap();
        let (mut line, mut column) = (0, 0);
        let describe = |token: &[usize]| {
            (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
            let word: String =
                text.lines().nth(line).unwrap().chars().skip(column).take(token[2]).collect();
            format!("{word}:{}{}", string(&legend[token[3]]), ["", "+", "*"][token[4]])
        };
        data.chunks(5)
            .map(describe)
            .map(|token| token.replace(":keyword", ""))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let machine = "machine M:class+ initial state on:struct é:enumMember A:enumMember on:struct";
    let claims = "assert all:function* A:variable x:parameter+ size:function* M:class states:property* x:parameter assert M:class is minimal:macro*";
    assert_eq!(
        colours("semanticTokens/full", json!({})),
        format!(
            "outputs O:enum+ A:enumMember /*:comment */:comment let A:variable+ 1:number {machine} {claims}"
        )
    );
    assert_eq!(colours("semanticTokens/range", json!({ "range": range([2, 0, 3, 0]) })), machine);
}
