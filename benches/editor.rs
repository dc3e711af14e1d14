//! Times the language server through its protocol: `cargo bench --bench editor -- [MODEL.dot]`.
//!
//! The spec loads the model, which is `examples/login.dot` if none is given. Memory and CPU time
//! are read from `/proc`, so this needs Linux.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/integration/lsp/client.rs"]
mod client;
mod specs;

use std::fs;
use std::time::Instant;

use client::Client;
use serde_json::{Value, json};

const SPEC: &str = "main.tspec";
/// Its first four lines are there to be edited.
const HEAD: &str = "// 0
let edited0 = 0;
assert 0 < size(Model.states);
machine Edited { initial state s { a / x0 -> s; } }
machine Model = load(\"model.dot\");
assert machine Model is deterministic;
suite Short for Model = exactly(Model.inputs, 1);
assert suite Short is complete under output_faults();
";

/// The line to replace, and its text for each number.
type Edit = (&'static str, u32, fn(usize) -> String);

const EDITS: [Edit; 6] = [
    ("a comment", 0, |n| format!("// {n}")),
    ("a declaration's value", 1, |n| format!("let edited0 = {n};")),
    ("a declaration's name", 1, |n| format!("let edited{n} = {n};")),
    ("an assertion", 2, |n| format!("assert {n} < size(Model.states) + {n};")),
    ("a machine's alphabet", 3, |n| {
        format!("machine Edited {{ initial state s {{ a / x{n} -> s; }} }}")
    }),
    ("a misspelt name", 1, |n| format!("let edited0 = limti{n};")),
];

fn main() {
    let model = std::env::args().skip(1).find(|argument| argument != "--bench");
    let folder = tempfile::tempdir().unwrap();
    fs::copy(model.as_deref().unwrap_or("examples/login.dot"), folder.path().join("model.dot"))
        .unwrap();
    let open = |lines: usize| {
        let mut client = Client::spawn(folder.path(), &[]);
        client.initialize(
            json!({ "textDocument": { "publishDiagnostics": { "relatedInformation": true } } }),
        );
        let start = Instant::now();
        assert_eq!(client.open(SPEC, &format!("{HEAD}{}", specs::mixed(lines))), json!([]));
        let (first, _, all) = (start.elapsed(), client.settle(), start.elapsed());
        println!(
            "\n{lines} lines: first diagnostics after {first:.0?}, all verdicts after {all:.0?}"
        );
        println!("{:<40}{:>10}{:>10}{:>10}", "ms", "median", "worst", "CPU");
        client
    };
    for (lines, repeats) in [(10_000, 50), (100_000, 10)] {
        let mut client = open(lines);
        for edit in EDITS {
            time(&mut client, &format!("edit of {}", edit.0), repeats, |client, n| {
                apply(client, edit, n)
            });
            client.settle();
            if edit.1 == 0 {
                apply(&mut client, edit, 0);
                println!("{:<40}{:>10}", "  evaluations after it", client.settle());
            }
        }
        requests(&mut client, repeats);
    }
    let mut client = open(10_000);
    for round in 0..5 {
        time(&mut client, "2,000 more edits, all different", 2000, |client, n| {
            apply(client, EDITS[n % EDITS.len()], 2000 * round + n);
            // A pause, in which the solvers run.
            if n % 97 == 0 {
                client.settle();
            }
        });
        println!("{:<40}{:>10}", "  resident MB", status(&client, "VmRSS") / 1024);
    }
}

fn apply(client: &mut Client, (_, line, text): Edit, number: usize) {
    let range = json!({ "start": { "line": line, "character": 0 }, "end": { "line": line, "character": 999 } });
    client.change(SPEC, json!([{ "range": range, "text": text(number) }]));
}

fn requests(client: &mut Client, repeats: usize) {
    let at = |line: usize, character: u32| json!({ "line": HEAD.lines().count() + line, "character": character });
    let screen = json!({ "range": { "start": at(5000, 0), "end": at(5060, 0) } });
    let (machine, symbol) = (json!({ "position": at(22, 18) }), at(19, 13));
    let requests = [
        ("hover", "hover", machine.clone()),
        ("definition", "definition", machine.clone()),
        ("completion of a symbol", "completion", json!({ "position": at(19, 12) })),
        ("completion of anything", "completion", json!({ "position": at(24, 5) })),
        (
            "references to a machine",
            "references",
            json!({ "position": at(22, 18), "context": { "includeDeclaration": true } }),
        ),
        (
            "references to a symbol used throughout",
            "references",
            json!({ "position": symbol, "context": { "includeDeclaration": true } }),
        ),
        ("rename of a machine", "rename", json!({ "position": at(22, 18), "newName": "Renamed" })),
        ("semantic tokens of a screen", "semanticTokens/range", screen.clone()),
        ("semantic tokens of the file", "semanticTokens/full", json!({})),
        ("inlay hints of a screen", "inlayHint", screen),
        ("outline", "documentSymbol", json!({})),
    ];
    for (name, method, parameters) in requests {
        time(client, name, repeats, |client, _| {
            let answer = client.ask(method, SPEC, parameters.clone()).unwrap();
            assert!(answer != Value::Null && answer != json!([]), "{name} found nothing");
        });
    }
}

fn time(client: &mut Client, name: &str, repeats: usize, mut step: impl FnMut(&mut Client, usize)) {
    let before = cpu_milliseconds(client);
    let once = |number| {
        let start = Instant::now();
        step(client, number);
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (1..=repeats).map(once).collect();
    times.sort_by(f64::total_cmp);
    let cpu = (cpu_milliseconds(client) - before) / repeats as f64;
    println!("{name:<40}{:>10.1}{:>10.1}{cpu:>10.1}", times[repeats / 2], times[repeats - 1]);
}

/// Of the server's main thread, which unlike the time on the clock does not depend on other programs.
fn cpu_milliseconds(client: &Client) -> f64 {
    let counts = fs::read_to_string(format!("/proc/{}/schedstat", client.server.id())).unwrap();
    counts.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e6
}

fn status(client: &Client, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", client.server.id())).unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}
