//! Times the front end (lexing, parsing, names and types) and the whole of `tspec check`, on specs
//! of several shapes at two sizes: `cargo bench --bench front_end -- [SHAPE] [--keep FOLDER]`.
//!
//! Each time is the least of five runs of the binary on one thread, with starting it and reading the files.

mod specs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use clap::Parser;

#[derive(Parser)]
struct Options {
    shape: Option<String>,
    /// Leave the specs in this folder, for a profiler.
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The names and texts of files with about so many lines in all. If one is `main`, only that is
/// named on the command line.
type Shape = fn(usize) -> Vec<(String, String)>;

/// Each with the exit status of `tspec check`.
const SHAPES: [(&str, Shape, i32); 10] = [
    ("mixed", |lines| one(specs::mixed(lines)), 0),
    ("machine", |lines| one(machine(lines / 5)), 0),
    ("lets", |lines| one(lets(lines)), 0),
    ("suite", |lines| one(suite(lines)), 0),
    ("files", |lines| sections(lines, ""), 0),
    ("imports", imports, 0),
    ("import-chain", import_chain, 0),
    ("library", library, 0),
    ("inclusions", |lines| one(inclusions(lines / 2)), 0),
    ("misspellings", |lines| one(specs::mixed(lines).replace("size(Requests", "size(Reqeusts")), 2),
];

fn main() {
    let Options { shape, keep, .. } = Options::parse();
    let scratch = tempfile::tempdir().unwrap();
    println!(
        "{:<14}{:>8}{:>16}{:>16}{:>12}",
        "shape", "lines", "front end, ms", "lines a second", "check, ms"
    );
    for (name, make, status) in
        SHAPES.iter().filter(|each| shape.as_ref().is_none_or(|shape| shape == each.0))
    {
        for size in [10_000, 100_000] {
            let folder = keep.as_deref().unwrap_or(scratch.path()).join(format!("{name}-{size}"));
            fs::create_dir_all(&folder).unwrap();
            let files = make(size);
            files.iter().for_each(|(name, text)| {
                fs::write(folder.join(format!("{name}.tspec")), text).unwrap()
            });
            let lines: usize = files.iter().map(|(_, text)| text.lines().count()).sum();
            let path =
                Some(folder.join("main.tspec")).filter(|main| main.exists()).unwrap_or(folder);
            // With a filter that fits no statement, nothing is evaluated.
            let front = seconds(&path, &["--filter", "no such statement"], 2);
            let (rate, whole) = (lines as f64 / front, seconds(&path, &[], *status));
            println!("{name:<14}{lines:>8}{:>16.0}{rate:>16.0}{:>12.0}", front * 1e3, whole * 1e3);
        }
    }
}

fn seconds(path: &Path, options: &[&str], status: i32) -> f64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tspec"));
    command
        .args(["check", "--jobs", "1"])
        .args(options)
        .arg(path)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let once = |_| {
        let start = Instant::now();
        assert_eq!(command.status().unwrap().code(), Some(status), "{}", path.display());
        start.elapsed().as_secs_f64()
    };
    (0..5).map(once).fold(f64::INFINITY, f64::min)
}

fn one(text: String) -> Vec<(String, String)> {
    vec![("main".into(), text)]
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn machine(states: usize) -> String {
    let state = |n: usize| {
        let [next, far] = [n + 1, 7 * n + 3].map(|target| target % states);
        let initial = if n == 0 { "initial " } else { "" };
        format!(
            "{initial}state s{n} {{\n    step / o{} -> s{next};\n    jump / o0 -> s{far};\n    _ / o1 -> s{n};\n}}",
            n % 9
        )
    };
    format!("machine M {{\n{}}}\nassert machine M is strongly-connected;\n", each(states, state))
}

/// Each is used before it is declared.
fn lets(count: usize) -> String {
    let chain = each(count, |n| format!("let x{n} = x{} + 1;", n + 1));
    format!("assert x0 == {count};\n{chain}let x{count} = 0;\n")
}

fn suite(tests: usize) -> String {
    let test = |n: usize| {
        let inputs = (0..9).map(|place| ["open0", "close0", "read", "write"][n >> (2 * place) & 3]);
        format!("    [{}],", inputs.collect::<Vec<_>>().join(", "))
    };
    format!(
        "{}suite T for Service0 = {{\n{}}};\nassert size(T) == {tests};\n",
        specs::section(0),
        each(tests, test)
    )
}

/// A small file for each section, which starts with `head`.
fn sections(lines: usize, head: &str) -> Vec<(String, String)> {
    (0..lines / specs::SECTION)
        .map(|n| (format!("part{n}"), format!("{head}{}", specs::section(n))))
        .collect()
}

/// One file imports all the others.
fn imports(lines: usize) -> Vec<(String, String)> {
    let parts = sections(lines, "");
    let main = each(parts.len(), |n| format!("import \"part{n}.tspec\";\nassert limit{n} > 0;"));
    [one(main), parts].concat()
}

/// Each file imports the next.
fn import_chain(lines: usize) -> Vec<(String, String)> {
    let mut parts = sections(lines, "");
    for n in 1..parts.len() {
        parts[n - 1].1 += &format!("import \"part{n}.tspec\";\nlet sum{n} = limit{n} + 1;\n");
    }
    [one("import \"part0.tspec\";\nassert limit0 > 0;\n".into()), parts].concat()
}

/// All files import one that has a tenth of the lines.
fn library(lines: usize) -> Vec<(String, String)> {
    let shared = (lines..).take(lines / 10 / specs::SECTION).map(specs::section).collect();
    [vec![("shared".into(), shared)], sections(lines * 9 / 10, "import \"shared.tspec\";\n")]
        .concat()
}

/// Such a claim is about every input alphabet in scope.
fn inclusions(count: usize) -> String {
    each(count, |n| {
        format!(
            "inputs I{n} {{ a{n} }}\nlet fits{n}(m: Int) = fsms(states: m) <= fsms(states: {n});"
        )
    })
}
