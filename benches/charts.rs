//! State charts: loading each format at one size and at ten times that, refusing one past the limits,
//! and going from a file to a suite that takes every transition.
//!
//! With `XSTATE` naming a folder in which `npm install xstate` was run, XState's own path generator
//! makes such a suite too.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::{Map, Value, json};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The file's extension, and its text for parallel rings with these numbers of states.
type Writer = (&'static str, fn(&[usize]) -> String);
const WRITERS: [Writer; 4] =
    [("json", xstate), ("scxml", scxml), ("mmd", mermaid), ("puml", plantuml)];

fn main() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    let save = |(extension, text): Writer, rings: &[usize]| {
        let path = folder.path().join(format!("chart.{extension}"));
        fs::write(&path, text(rings)).map(|()| path)
    };
    println!("{:30}{:>12}{:>12}{:>8}", "load, ms", "10,000", "100,000", "growth");
    for (shape, sizes) in [
        ("four rings", [&[10, 10, 10, 10][..], &[10, 10, 10, 100]]),
        ("one ring", [&[10_000], &[100_000]]),
    ] {
        for writer in WRITERS {
            let [small, large] = sizes.map(|rings| {
                let (time, count) = evaluate("size(FILE.states)", "text", &save(writer, rings)?)?;
                assert_eq!(
                    count.trim().replace(',', ""),
                    rings.iter().product::<usize>().to_string()
                );
                Outcome::Ok(time)
            });
            let (small, large) = (small?, large?);
            println!(
                "{:30}{small:12.0}{large:12.0}{:8.1}",
                format!("{shape}, .{}", writer.0),
                large / small
            );
        }
    }
    for rings in [8, 40] {
        let (time, count) =
            evaluate("size(FILE.states)", "text", &save(WRITERS[0], &vec![10; rings])?)?;
        assert!(count.is_empty());
        println!("refusing {rings} rings of ten: {time:.0} ms");
    }

    println!("\n{:12}{:>10}{:>10}{:>12}{:>10}", "states", "ms", "steps", "XState, ms", "steps");
    for (rings, states) in [(1, 10), (2, 10), (3, 6), (3, 10)] {
        let path = save(WRITERS[0], &vec![states; rings])?;
        let (time, suite) = evaluate("transition_tour(FILE)", "tsv", &path)?;
        print!(
            "{:<12}{time:10.1}{:10}",
            states.pow(rings as u32),
            suite.split_whitespace().count()
        );
        if let Some(folder) = std::env::var_os("XSTATE") {
            let mut node = Command::new("node");
            node.args(["--input-type=module", "-e", include_str!("charts.mjs")])
                .arg(&path)
                .current_dir(folder);
            // Its clock leaves out the start of Node and the loading of modules.
            let figures: [f64; 2] = serde_json::from_slice(&node.output()?.stdout)?;
            print!("{:12.1}{:10}", figures[0], figures[1]);
        }
        println!();
    }
    Ok(())
}

/// The least milliseconds of three runs of the command, and what it printed.
fn evaluate(expression: &str, format: &str, chart: &Path) -> Outcome<(f64, String)> {
    let expression = expression.replace("FILE", &format!("load({chart:?})"));
    let (mut least, mut printed) = (f64::MAX, Vec::new());
    for _ in 0..3 {
        let started = Instant::now();
        let mut command = Command::new(env!("CARGO_BIN_EXE_tspec"));
        printed = command.args(["eval", &expression, "--format", format]).output()?.stdout;
        least = least.min(started.elapsed().as_secs_f64() * 1e3);
    }
    Ok((least, String::from_utf8(printed)?))
}

/// The transitions of a state in a ring: each an event and a target.
fn arrows(ring: usize, state: usize, states: usize) -> [(String, String); 2] {
    [("next", (state + 1) % states), ("back", (state + states - 1) % states)]
        .map(|(event, target)| (format!("{event}{ring}"), format!("r{ring}s{target}")))
}

fn xstate(rings: &[usize]) -> String {
    let region = |(ring, &states): (usize, &usize)| {
        let state = |state| {
            let on = Map::from_iter(
                arrows(ring, state, states).map(|(event, target)| (event, Value::from(target))),
            );
            (format!("r{ring}s{state}"), json!({ "on": on }))
        };
        let members = Map::from_iter((0..states).map(state));
        (format!("r{ring}"), json!({ "initial": format!("r{ring}s0"), "states": members }))
    };
    json!({ "id": "rings", "type": "parallel", "states": Map::from_iter(rings.iter().enumerate().map(region)) })
        .to_string()
}

fn scxml(rings: &[usize]) -> String {
    let region = |(ring, &states): (usize, &usize)| {
        let state = |state| {
            let transitions = arrows(ring, state, states)
                .map(|(event, target)| format!("<transition event='{event}' target='{target}'/>"));
            format!("<state id='r{ring}s{state}'>{}</state>\n", transitions.concat())
        };
        format!("<state id='r{ring}'>{}</state>", String::from_iter((0..states).map(state)))
    };
    format!(
        "<scxml><parallel id='all'>{}</parallel></scxml>",
        String::from_iter(rings.iter().enumerate().map(region))
    )
}

fn plantuml(rings: &[usize]) -> String {
    let region = |(ring, &states): (usize, &usize)| {
        let state = |state| {
            arrows(ring, state, states)
                .map(|(event, target)| format!("r{ring}s{state} --> {target} : {event}\n"))
        };
        format!("[*] --> r{ring}s0\n{}", String::from_iter((0..states).flat_map(state)))
    };
    format!(
        "[*] --> all\nstate all {{\n{}}}\n",
        Vec::from_iter(rings.iter().enumerate().map(region)).join("--\n")
    )
}

fn mermaid(rings: &[usize]) -> String {
    format!("stateDiagram-v2\n{}", plantuml(rings))
}
