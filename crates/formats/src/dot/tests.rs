use super::super::checks::{fault, listed};
use super::read;
use tspec_core::{Input, State};

#[test]
fn every_dialect_gives_the_same_machine() {
    let cells = |input, output| {
        format!(
            "<<table border=\"0\"><tr><td>{input}</td><td>/</td><td>{output}</td></tr></table>>"
        )
    };
    let (x, y) = (cells("x", "0"), cells("y", "1"));
    for body in [
        // LearnLib, with a start marker, and AALpy.
        r#"b [shape="circle" label="1"]; a; a -> b [label="x / 0"]; a -> b [label="y / 1"];
           __start0 [label="" shape="none"]; __start0 -> a;"#,
        r#"a [label="a"]; a -> b  [label="x/0"]; a -> b  [label="y/1"]; __start0 -> a [label=""];"#,
        // No marker, no semicolons, quoted names, comments.
        "\"a\" -> \"b\"[label=\"x/0\"] // one\r\n# two\r\n/* three */ a -> b[color=red, label=\"y/1\"]",
        // A marker of any name.
        r#"init [shape=point]; init -> a; a -> b [label="x/0"]; a:n -> b:s [label="y" + "/1"]"#,
        // Several transitions on one edge, defaults and subgraphs.
        r#"a -> b [label="x/0\ny/1"]"#,
        r#"rankdir=LR; edge [label="x/0"]; subgraph c { a -> { b } } a -> b [label="y/1"]"#,
        // HTML labels.
        &format!("a -> b[label={x}]\na -> b[label={y}]"),
        "a -> b [label=<x<br />0>]; a -> b [label=<y<br/>1>]",
    ] {
        assert_eq!(
            listed(read(&format!("digraph g {{\n{body}\n}}"))),
            "a: a x/0 b, a y/1 b",
            "{body}"
        );
    }
}

#[test]
fn names_keep_their_slashes_and_entities() {
    let spaced = r#"digraph { a -> a [label="I/O / a/b"]; a -> a [label="p&amp;q / \"r\""] }"#;
    assert_eq!(listed(read(spaced)), "a: a I/O/a/b a, a p&q/\"r\" a");
    let stacked = "digraph { a -> a [label=<x | y<br />0>] }";
    assert_eq!(listed(read(stacked)), "a: a x/0 a, a y/0 a");
}

#[test]
fn moore_machines_and_dfas_answer_with_the_output_of_the_target() {
    for states in [
        r#"a [label="a|0"]; b [label="{ b | 1 }"]; c [label="c/0"]"#,
        r#"a [label=0]; b [label=1]; c [label=0]"#,
        r#"a; node [shape=doublecircle]; b; node [shape=circle]; c"#,
    ] {
        let loaded = read(&format!("digraph {{ {states}; a -> b -> c [label=x] }}"));
        assert_eq!(loaded.as_ref().unwrap().notes.len(), 1);
        assert_eq!(listed(loaded), "a: a x/1 b, b x/0 c");
    }
}

#[test]
fn plain_edges_read_as_the_parser_reads_them() {
    let statements = [
        r#"a -> b [label="x/0"];"#,
        r#"b->b[label="x/0"]"#,
        r#""a" -> "b" [label="y/1"] "#,
        r#"b -> a [label="x/0"] [label="y/1"];"#,
        r#"b -> a [label="x/0"] /* */ [label="y/1"]"#,
        r#"a -> b -> a [label="x/0"];"#,
        r#"a, b -> a [label="x/0"];"#,
        r#""a" + "b" -> aé [label="x/0"];"#,
        r#"ab -> a [label="x/0" + "0"];"#,
        r#"ab -> a [label="x/0\""];"#,
        r#"a [label="x/0"];"#,
    ];
    for mut rng in tspec_core::random::seeds(300) {
        let body: String = (0..12).flat_map(|_| [rng.choice(statements).unwrap(), "\n"]).collect();
        // Only the parser reads a subgraph. Both texts have the statements at the same bytes.
        let (outside, inside) =
            (format!("digraph {{ {body} }}"), format!("digraph {{{{{body}}}}}"));
        assert_eq!(read(&outside).unwrap(), read(&inside).unwrap(), "{body}");
    }
}

#[test]
fn the_grammar_is_that_of_graphviz() {
    for (graph, machine) in [
        // A subgraph that is opened again has its nodes and defaults still.
        (
            r#"digraph { subgraph s { a b } c -> subgraph s {} [label="x/0"] }"#,
            "a: c x/0 a, c x/0 b",
        ),
        (r#"digraph { subgraph s { edge [label="x/0"] } subgraph s { a -> b } }"#, "a: a x/0 b"),
        (r#"STRICT DiGraph { a -> b; a -> b [label="x/0"]; a -> b }"#, "a: a x/0 b"),
        (r#"digraph { a -> a [label="&beta;/&eacute; && &lt;"] }"#, "a: a β/é && < a"),
        ("digraph { \"a\\\nb\" [label=\"ab|1\"]; ab -> ab [label=x] }", "ab: ab x/1 ab"),
        (r#"digraph { "a&amp;" -> "a&" [label="x/0"] }"#, "a&: a& x/0 a&'"),
        (
            "digraph { a [shape=doublecircle]; { b } [shape=doublecircle]; a -> b [label=x] }",
            "a: a x/0 b",
        ),
    ] {
        assert_eq!(listed(read(graph)), machine, "{graph}");
    }
    let strict = r#"strict digraph { a -> b [label="x/0"]; a -> b [label="y/0"] }"#;
    fault(read(strict), strict, r#"a -> b [label="y/0"]"#, "strict");
}

#[test]
fn a_statement_may_straddle_the_pieces_of_a_file() {
    let body = r#"a -> 1.5 [label="x/0"] a -> 1.5 [label="x/0"] [label="é/1"] /* } */
        a -> 1.5 [label="x/0"]; // }
        1.5 -> a [label="y" + "/2"] a -> a [label=<z<br/>3>] }"#;
    for cut in 0..body.len() {
        let padded = format!("{:1$}{body}", "digraph {", u16::MAX as usize - cut);
        let loaded = read(&padded);
        let place = loaded.as_ref().unwrap().places(State(0), Input(3)).next().unwrap();
        assert_eq!(&padded[place], "a -> a [label=<z<br/>3>]");
        assert_eq!(listed(loaded), "a: a x/0 1.5, a é/1 1.5, a z/3 a, 1.5 y/2 a");
    }
}

#[test]
fn faults_are_shown_at_their_place() {
    for (body, place, words) in [
        (r#"a -> b [label="x/0"]; b -> a"#, "b -> a", "no label"),
        (r#"a -> b [label="x/0"]; b -> a [label=y]"#, "b -> a [label=y]", "not `input/output`"),
        (r#"a -> b [label="x:0.5"]"#, r#"a -> b [label="x:0.5"]"#, "probabilistic"),
        (r#"a -> b [label="x/push(0)"]; b -> a [label=y]"#, "b -> a [label=y]", "pushdown"),
        ("a [label=0]; b [label=1]; a -> b [label=x]", "a -> b [label=x]", "neither"),
        (r#"a [label="a|0"]; a -> b [label=x]"#, "b", "has no output"),
        (r#"a -> b [label="x/0"]; s -> a; s -> b"#, "s -> b", "second initial"),
        ("a -- b", "--", "undirected"),
        ("a -> b [label=\"x", "\"", "never closed"),
        ("a /* b", "/*", "never closed"),
        ("a -> ;", ";", "expected a node"),
    ] {
        let text = format!("digraph {{ {body} }}");
        fault(read(&text), &text, place, words);
    }
    let deep = format!("digraph {}", "{".repeat(100_000));
    assert!(read(&deep).unwrap_err().message.contains("nested subgraphs"));
}
