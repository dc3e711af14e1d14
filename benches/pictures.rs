//! Times pictures and pages through the binary: `cargo bench --bench pictures`.

use std::process::Command;
use std::time::Instant;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    // Each is timed beside a format that draws nothing, since both must first do the check.
    let measure = |name: &str, source: String, command: &[&str], formats: [&str; 2]| {
        std::fs::write(folder.path().join("a.tspec"), source).unwrap();
        let [(without, _), (with, bytes)] = formats.map(|format| {
            let start = Instant::now();
            let mut tspec = Command::new(env!("CARGO_BIN_EXE_tspec"));
            let output = tspec
                .args(command)
                .args(["--format", format])
                .current_dir(folder.path())
                .output()
                .unwrap();
            assert!(matches!(output.status.code(), Some(0 | 1)), "{name}: {output:?}");
            (start.elapsed(), output.stdout.len())
        });
        println!(
            "{name:52} {:4} {without:8.1?}   {:4} {with:8.1?} {:6} kB",
            formats[0],
            formats[1],
            bytes / 1000
        );
    };
    for states in [10, 30, 120] {
        let name = format!("a random machine with {states} states and 6 inputs");
        measure(&name, random(states), &["eval", "M", "--in", "a.tspec"], ["dot", "svg"]);
    }
    let page = |name: &str, source: String| measure(name, source, &["check"], ["json", "html"]);
    let refuted = |count: usize| {
        let claim = |at: usize| {
            format!(
                "suite T{at} for M = {{ [i{}] }}; assert suite T{at} is complete under output_faults();\n",
                at % 6
            )
        };
        String::from_iter((0..count).map(claim))
    };
    for count in [500, 5_000] {
        page(&format!("{count} refuted assertions, 6 states"), random(6) + &refuted(count));
    }
    page("200 refuted assertions, 3000 states", random(3_000) + &refuted(200));
    for lines in [10_000, 100_000] {
        let line = |at: usize| match at % 10 {
            9 => format!("assert size(x{}) == 2;\n", at - 1),
            _ => format!("let x{at} = {{ {at}, \"a\" }}; // a set\n"),
        };
        page(&format!("{lines} lines, a tenth of them assertions"), (0..lines).map(line).collect());
    }
}

fn random(states: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut source = String::from("machine M { initial ");
    for state in 0..states {
        source += &format!("state s{state} {{ i0 / 0 -> s{};", (state + 1) % states);
        for input in 1..6 {
            source += &format!(" i{input} / {} -> s{};", random.usize(..4), random.usize(..states));
        }
        source += " }\n";
    }
    source + "}\n"
}
