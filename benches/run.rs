//! Times `tspec run` against `tspec simulate`: `cargo bench --bench run`.

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const TSPEC: &str = env!("CARGO_BIN_EXE_tspec");

const SPEC: &str = "
machine Small = load(\"small.dot\");
suite Few = wp_method(Small, extra: 0);
suite Many = wp_method(Small, extra: 1);
suite Millions = wp_method(Small, extra: 3);
suite Vast = wp_method(Small, extra: 9);
machine Large = load(\"large.dot\");
suite Huge = wp_method(Large, extra: 1);
machine Echo { initial state s { a / a -> s; b / b -> s; } }
suite Short for Echo = exactly(Echo.inputs, 12);
suite Long for Echo = exactly(Echo.inputs, 17);
suite Middling for Echo = exactly(Echo.inputs, 13);
wire Mapped {
    line_end = \"\\r\\n\";
    send a => \"250 a 4711\";
    send b => \"503 b 4712\";
    skip \"^[0-9]{3}-\";
    receive \"^[0-9]{3} ([a-z]+)\" => \"$1\";
}";

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, text) in
        [("a.tspec", SPEC.into()), ("small.dot", dot(50, 10)), ("large.dot", dot(3000, 80))]
    {
        std::fs::write(folder.join(name), text).unwrap();
    }
    // The simulator has a spec of its own, so that it does not read the large model as it starts.
    std::fs::write(folder.join("small.tspec"), SPEC.lines().nth(1).unwrap()).unwrap();
    let simulator = ["--", TSPEC, "simulate", "small.tspec", "Small"];
    let address = echo_server();
    let server = ["--connect", &*address];
    let cases: [(&str, &str, &[&str], &[&str]); 9] = [
        ("restart", "Few", &[], &simulator),
        ("--reset", "Many", &["--reset", ""], &simulator),
        ("--reset --jobs 2", "Many", &["--reset", "", "--jobs", "2"], &simulator),
        ("--reset --pipeline", "Millions", &["--reset", "", "--pipeline"], &simulator),
        ("the same, --jobs 2", "Millions", &["--reset", "", "--pipeline", "-j2"], &simulator),
        ("TCP, a connection a test", "Short", &[], &server),
        ("TCP, --reset", "Middling", &["--reset", ""], &server),
        ("TCP, --reset --wire", "Middling", &["--reset", "", "--wire", "Mapped"], &server),
        ("TCP, --reset --pipeline", "Long", &["--reset", "", "--pipeline"], &server),
    ];
    let set_up = start_up(folder, "Few").0;
    for (name, suite, options, target) in cases {
        let (start, cpu_before) = (Instant::now(), cpu_of_children());
        let output = tspec(folder, suite).args(options).args(target).output().unwrap();
        let seconds = start.elapsed().as_secs_f64();
        assert!(output.status.success(), "{output:?}");
        let text = String::from_utf8(output.stdout).unwrap().replace(',', "");
        let counts: Vec<f64> = text.split_whitespace().flat_map(str::parse).collect();
        let (tests, inputs) = (counts[0], counts[1]);
        println!(
            "{name}: {tests} tests, {inputs} inputs, {seconds:.2} s ({:.2} s of CPU): {:.0} tests/s, {:.0} inputs/s",
            cpu_of_children() - cpu_before,
            tests / seconds,
            inputs / seconds
        );
    }
    println!("each of these includes {set_up:.2} s of start-up");
    for suite in ["Huge", "Vast"] {
        let (seconds, report) = start_up(folder, suite);
        println!("start-up: {seconds:.2} s to the first input; {report}");
    }
}

fn tspec(folder: &Path, suite: &str) -> Command {
    let mut command = Command::new(TSPEC);
    command.args(["run", "a.tspec", suite]).current_dir(folder);
    command
}

/// The time of a run whose first answer is wrong, with its peak memory and number of tests.
fn start_up(folder: &Path, suite: &str) -> (f64, String) {
    let script = "read input; grep VmHWM /proc/$PPID/status >peak; echo wrong";
    let start = Instant::now();
    let output =
        tspec(folder, suite).args(["--", "sh", "-c", script]).stderr(Stdio::inherit()).output();
    let seconds = start.elapsed().as_secs_f64();
    let text = String::from_utf8(output.unwrap().stdout).unwrap();
    let tests = text.lines().last().unwrap().split(' ').nth(2).unwrap();
    let peak = std::fs::read_to_string(folder.join("peak")).unwrap();
    let peak = peak.split_whitespace().nth(1).map(|kb| kb.parse::<u64>().unwrap() >> 10);
    (seconds, format!("{tests} tests; {} MB", peak.map_or("?".into(), |mb| mb.to_string())))
}

/// The seconds that the processes which have ended took between them. Linux only.
fn cpu_of_children() -> f64 {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
    stat.split(' ').skip(15).take(2).flat_map(str::parse::<f64>).sum::<f64>() / 100.0
}

fn dot(states: usize, inputs: usize) -> String {
    let (mut rng, mut text) =
        (fastrand::Rng::with_seed(1), String::from("digraph {\n__start -> s0;\n"));
    for (state, input) in (0..states).flat_map(|state| (0..inputs).map(move |input| (state, input)))
    {
        let (target, output) = (rng.usize(..states), rng.usize(..3));
        writeln!(text, "s{state} -> s{target} [label=\"input{input}/output{output}\"];").unwrap();
    }
    text + "}\n"
}

/// Sends back every line that is not empty, and gives its address.
fn echo_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for socket in listener.incoming().map(Result::unwrap) {
            socket.set_nodelay(true).unwrap();
            let (mut input, mut out) = (BufReader::new(&socket), BufWriter::new(&socket));
            let mut line = String::new();
            while input.read_line(&mut line).unwrap() > 0 {
                out.write_all(line.trim_start().as_bytes()).unwrap();
                line.clear();
                if input.buffer().is_empty() {
                    out.flush().unwrap();
                }
            }
        }
    });
    address
}
