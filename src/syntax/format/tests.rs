use std::fs;

use fastrand::Rng;
use tspec_core::random::seeds;

use super::*;

/// Every construct, on lines that must break and on lines that need not.
const SAMPLE: &str = include_str!("../../../tests/layout/sample.tspec");

/// Each item of the examples and the test specs that has no syntax error.
fn items() -> Vec<String> {
    let folders =
        ["examples", "tests/specs", "tests/layout"].map(|folder| fs::read_dir(folder).unwrap());
    let mut paths: Vec<_> =
        folders.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "tspec"));
    paths.sort();
    let mut items = Vec::new();
    for text in paths.iter().map(|path| fs::read_to_string(path).unwrap()) {
        let sound = parse_file(&text).into_iter().filter(|parsed| parsed.mistakes.is_empty());
        items.extend(sound.map(|parsed| text[parsed.span(parsed.item.whole())].to_string()));
    }
    items.retain(|item| parse_file(item).iter().all(|parsed| parsed.mistakes.is_empty()));
    assert!(items.len() > 500);
    items
}

/// The tokens and comments of `text`, but for the commas that the formatter may add or drop.
fn words(text: &str) -> Vec<(String, TokenClass)> {
    let classes = classify(text, &parse_file(text)).into_iter();
    let words = classes.map(|(bytes, class)| (page::lines(&text[bytes]).collect(), class));
    words.filter(|(word, _)| word != ",").collect()
}

/// The tokens of `text`, each followed by what `filler` gives.
fn respaced(text: &str, mut filler: impl FnMut() -> String) -> String {
    let tokens = crate::syntax::lexer::tokens(text).map(|(start, _, end)| &text[start..end]);
    tokens.fold(filler(), |all, token| all + token + &filler())
}

/// A space, and one time in `rarity` more spaces and comments.
fn noise(rng: &mut Rng, rarity: u8) -> String {
    const PIECES: [&str; 12] = [
        "\n",
        "\n\n\n",
        "\r\n",
        "\r",
        "\t",
        "/* é */",
        "/**/",
        "/* // two  \r\n   lines */",
        "// end /* \n",
        "//\r\n",
        "//\r",
        "/* a comment that is long enough to push what follows it off its line */",
    ];
    let count = if rng.u8(..rarity) == 0 { rng.usize(1..5) } else { 0 };
    (0..count).fold(" ".to_string(), |all, _| all + rng.choice(PIECES).unwrap())
}

#[track_caller]
fn formatted(text: &str) -> String {
    let once = format(text).unwrap_or_else(|error| panic!("{error:?} on\n{text}"));
    let twice = format(&once).unwrap();
    assert!(twice == once, "from\n{text}\nto\n{once}\nand then to\n{twice}");
    once
}

#[test]
fn comments_anywhere_keep_their_place_among_the_tokens() {
    let items = items();
    for mut rng in seeds(6) {
        for pair in items.windows(2) {
            let rarity = rng.choice([1, 4, 20]).unwrap();
            let text = respaced(&pair.join(" "), || noise(&mut rng, rarity));
            let result = formatted(&text);
            assert_eq!(words(&result), words(&text), "{text}");
            assert!(result.lines().all(|line| line == line.trim_end()), "{result}");
        }
    }
}

#[test]
fn the_layout_does_not_depend_on_the_spacing() {
    for (item, mut rng) in items().iter().cycle().zip(seeds(2000)) {
        let plain = formatted(&respaced(item, || " ".into()));
        let text = respaced(item, || rng.choice([" ", "   ", "\t", "\n", " \n  "]).unwrap().into());
        assert_eq!(formatted(&text), plain);
    }
}

#[test]
fn lines_stay_within_the_width_when_names_grow() {
    for (item, mut rng) in items().iter().cycle().zip(seeds(4000)) {
        let mut text = String::new();
        for (word, class) in classify(item, &parse_file(item)) {
            let padding = if class == TokenClass::Name { rng.usize(..12) } else { 0 };
            if class != TokenClass::Comment {
                text += &format!("{}{} ", &item[word], "é".repeat(padding));
            }
        }
        let result = formatted(&text);
        let is_too_long = |line: &str| line.chars().count() > 100;
        // A string cannot be broken.
        let has_long_string = item.split('"').skip(1).step_by(2).any(|string| string.len() > 70);
        assert!(has_long_string || !result.lines().any(is_too_long), "{result}");
    }
}

#[test]
fn the_sample_shows_the_layout() {
    assert_eq!(formatted(SAMPLE), SAMPLE);
    let crlf = SAMPLE.replace('\n', "\r\n");
    assert_eq!(formatted(&crlf.replace("    ", "\t")).replace('\t', "    "), crlf);
}

#[test]
fn blank_lines_and_last_commas_are_tidied() {
    for (text, wanted) in [
        ("", ""),
        (" \n\n", ""),
        ("\n\n// alone  ", "// alone\n"),
        ("\n\nshow 1;\n\n\n\nshow\n\n2;show 3;\n\n", "show 1;\n\nshow 2;\nshow 3;\n"),
        ("lts L {\n\nstate s {\n\n}\n\n}", "lts L {\n    state s {}\n}\n"),
        ("assert f({1,},) is p under a,b,;", "assert f({ 1 }) is p under a, b;\n"),
        ("show [a // one\n];", "show [\n    a, // one\n];\n"),
        ("let f(s:Set<T,>,)=all(s,|x,|x);", "let f(s: Set<T>) = all(s, |x| x);\n"),
    ] {
        assert_eq!(formatted(text), wanted);
    }
}

#[test]
fn the_check_sees_a_changed_tree_and_a_lost_comment() {
    let text = "show (1 + 2) * 3; // nine";
    let others = [
        "show(1+2)*3;// nine \n",
        "show 1 + 2 * 3; // nine",
        "show (1 + 2) * 3;",
        "show (1 + 2) * 3 // nine;",
    ];
    assert_eq!(
        others.map(|other| says_the_same(text, &parse_file(text), other)),
        [true, false, false, false]
    );
}

#[test]
fn depth_and_length_cost_no_stack_and_little_room() {
    const COUNT: usize = 20_000;
    let nested =
        |open: &str, close: &str| format!("show {}1{};", open.repeat(COUNT), close.repeat(COUNT));
    let shapes = [
        ("(", ")"),
        ("[", "]"),
        ("f({", "})"),
        ("not ", ""),
        ("/**/ // c\n", ""),
        ("", " + 1"),
        ("", "(1)"),
        ("if a then b else ", ""),
    ];
    for text in shapes.map(|(open, close)| nested(open, close)) {
        assert!(formatted(&text).len() < 200 * COUNT);
    }
}
