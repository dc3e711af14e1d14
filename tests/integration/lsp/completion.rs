//! Completion, in text as it is while it is being typed.

use super::*;

#[test]
fn the_likeliest_words_come_first() {
    let mut editor = Editor::open("", &[("gate.dot", GATE)]);
    let context = format!(
        "{TURNSTILE}machine Gate = load(\"gate.dot\");\nsuite Tour for Turnstile = {{}};\n"
    );
    // `…` stands for any more.
    for (typed, expected) in [
        ("suite T for Turnstile = { [coin, ‸", "coin push …"),
        ("suite T for Turnstile = { [coin, pu‸sh], [coin] };", "push"),
        ("suite T for Gate = { [P‸", "\"PAY(1)\""),
        ("suite T for Gate = { [\"‸", "\"kick\" \"PAY(1)\""),
        ("suite T for Gate = { [\"P‸\"] };", "\"PAY(1)\""),
        ("suite T for ‸", "Turnstile Gate …"),
        ("show uio(Gate, ‸", "state:  shut wide …"),
        ("show w_method(Turnstile, ex‸", "extra:  …"),
        ("show hybrid‸(Turnstile);", "hybrid_ads_method"),
        ("show Turnstile.‸", "inputs outputs states"),
        ("show all(I, |input| inp‸", "input …"),
        ("show { [ea‸] for each in I };", "each …"),
        ("let f(word: Seq<‸", "I O Int …"),
        ("assert Turnstile is st‸", "strongly-connected …"),
        ("assert Turnstile is strongly-‸", "connected"),
        ("assert Tour is 2-‸", "complete A-complete"),
        ("assert Tour is complete un‸", "under"),
        ("assert Tour ‸", "and in is not or under via"),
        ("assert Tour in Class I‸", "I II III IV"),
        ("mach‸", "machine"),
        ("machine ‸", ""),
        ("machine M: I -> O { ini‸", "initial"),
        ("machine M: I -> O { initial state s { ‸", "coin push after"),
        (
            "machine M: I -> O { initial state s { coin / ‸\n push / none -> s; } }",
            "none free locked",
        ),
        ("machine M: I -> O { initial state s { coin / none -> la‸ } state later { } }", "later"),
        ("machine M { var count: 0..=1 = 0; initial state s { a / b -> s { ‸", "count"),
        ("machine M { var count: 0..=1 = 0; initial state s { a(cost: I) / (co‸", "cost count …"),
        ("machine M(tries: Int) { var n: 0..=tri‸", "tries …"),
        ("machine M: I -> O { state _ { ‸", "coin push after"),
        ("machine M: I -> O { initial state s / ‸", "none free locked"),
        ("machine M: I -> O { initial state s { coin / { none, fr‸", "free"),
        (
            "machine M: I -> O { initial state s / none { coin -> la‸ } state later / none { } }",
            "later",
        ),
        ("assert (Turnstile is minimal) and (Tour is 2-‸", "complete A-complete"),
        ("wi‸", "wire"),
        ("wire W { sk‸", "skip"),
        ("formula F(first, second) = first and se‸", "second false"),
        ("show 1 +* 2 + Turns‸", "Turnstile …"),
        ("show 1; // Turn‸", ""),
        ("machine M = load(\"‸", ""),
    ] {
        editor.set(&format!("{context}{}\nshow 1;", typed.replace('‸', "")));
        let found = editor.at("completion", &format!("{{}};\n{typed}"), json!({})).unwrap();
        let items = found["items"].as_array().into_iter().flatten();
        let mut texts: Vec<&str> = items.map(|item| string(&item["textEdit"]["newText"])).collect();
        if typed == "assert Tour ‸" {
            texts.sort();
        }
        let texts = texts.join(" ");
        let fits =
            expected.strip_suffix(" …").map_or(texts == expected, |start| texts.starts_with(start));
        assert!(fits, "{typed}: {texts}");
    }
}

#[test]
fn an_item_replaces_the_whole_word_and_says_what_it_is() {
    let mut editor = Editor::open(&format!("{TURNSTILE}show Turnpike"), &[]);
    let item = &editor.at("completion", "show Turn‸", json!({})).unwrap()["items"][0];
    assert_eq!(item["textEdit"], json!({ "range": range([7, 5, 7, 13]), "newText": "Turnstile" }));
    assert_eq!(
        [&item["detail"], &item["documentation"]["value"]],
        ["machine Turnstile: Machine", "A gate that one coin opens."]
    );
}
