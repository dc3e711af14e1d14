//! `tspec learn` and the library's `learn`.

use tspec::{ErrorKind, Faults, LearnOptions, Machine, Sul};

use crate::common::Folder;
use crate::run::{MODES, TSPEC, lamp, says, spec};

const LAMP_INPUTS: &str = r#"{"press", "look"}"#;

const LOCK: &str = "
machine Lock {
    initial state s0 { bad / no -> s1; good / yes; }
    state s1 { bad / no -> s2; good / yes -> s0; }
    state s2 { bad / no -> s3; good / yes -> s0; }
    state s3 { bad / no -> blocked; good / yes -> s0; }
    state blocked { _ / no; }
}
";

fn learn(folder: &Folder, inputs: &str, options: &[&str], script: &str) -> (i32, String) {
    folder.run(&[&["learn", inputs], options, &["--", "sh", "-c", script]].concat())
}

fn learn_lock(folder: &Folder, options: &[&str]) -> (i32, String) {
    let options = [&["--in", "a.tspec", "--reset", "", "-o", "m.dot"], options].concat();
    learn(folder, "Lock.inputs", &options, &format!("exec '{TSPEC}' simulate a.tspec 'Lock'"))
}

#[test]
fn every_way_to_run_a_program_gives_the_same_model() {
    let folder = spec("");
    let expected = "s0\tlook\toff\ts0\ns0\tpress\ton\ts1\ns1\tlook\ton\ts1\ns1\tpress\toff\ts0\n";
    for mode in MODES {
        let result = learn(&folder, LAMP_INPUTS, &[mode, &["-o", "m.tsv"]].concat(), &lamp("", ""));
        says(
            result,
            0,
            &[
                "learnt: 2 states",
                "established: the program is equivalent to m.tsv",
                "1-A-complete",
            ],
        );
        let mut rows = Vec::from_iter(
            folder
                .read("m.tsv")
                .lines()
                .filter(|row| row.starts_with("s0") || row.starts_with("s1"))
                .map(|row| format!("{row}\n")),
        );
        rows.sort();
        assert_eq!(rows.concat(), expected, "{mode:?}");
    }
}

#[test]
fn a_bound_or_an_earlier_model_finds_deep_states() {
    let folder = spec(LOCK);
    says(learn_lock(&folder, &["--search", "0"]), 0, &["learnt: 1 state "]);
    says(learn_lock(&folder, &["--search", "0", "--from", "Lock"]), 0, &["learnt: 5 states"]);
    says(
        learn_lock(&folder, &["--search", "0", "--states", "5"]),
        0,
        &["learnt: 5 states", "at most 5 states"],
    );
    says(folder.run(&["diff", "m.dot", "Lock", "--in", "a.tspec"]), 0, &[]);
    let too_low = learn_lock(&folder, &["--states", "2", "--from", "Lock"]);
    says(too_low, 0, &["more states than `--states 2`", "1-A-complete"]);
}

#[test]
fn a_log_resumes_where_it_ends_even_inside_a_line() {
    let (folder, options) = (spec(LOCK), ["--states", "6", "--log", "log"]);
    says(learn_lock(&folder, &options), 0, &[]);
    let (model, log) = (folder.read("m.dot"), folder.read("log"));
    says(learn_lock(&folder, &options), 0, &["from 0 resets and 0 inputs"]);
    folder.write("log", &log[..log[..log.len() / 2].rfind('\n').unwrap() + 5]);
    says(learn_lock(&folder, &options), 0, &["in the log"]);
    assert_eq!((folder.read("m.dot"), folder.read("log")), (model, log));

    folder.write("log", "notes\n");
    says(learn_lock(&folder, &options), 2, &["log:1: this is no observation"]);
    assert_eq!(folder.read("log"), "notes\n");
}

#[test]
fn a_crash_or_an_interruption_leaves_the_model_so_far() {
    let (folder, options) = (spec(""), ["--reset", "", "-o", "m.dot"]);
    let crash = lamp("case $seen in *.*.*.*) echo oops >&2; exit 3;; esac", "");
    says(
        learn(&folder, LAMP_INPUTS, &options, &crash),
        1,
        &["ends with status 3 after [", "oops", "so far: "],
    );
    assert!(folder.read("m.dot").contains("digraph"));
    let interrupt = lamp("case $seen in *.*.*.*) kill -INT $PPID; sleep 9;; esac", "");
    let result = learn(&folder, LAMP_INPUTS, &["--reset", "", "-o", "n.dot"], &interrupt);
    let output = says(result, 130, &["interrupted", "so far: ", "The program has at least"]);
    assert!(!output.contains("established") && folder.read("n.dot").contains("digraph"));
}

#[test]
fn two_answers_to_one_word_give_no_model() {
    let folder = spec("");
    let forgetful = "n=0; while read -r line; do [ -z \"$line\" ] && continue; n=$((n+1)); [ $n -gt 6 ] && echo late || echo early; done";
    let result = learn(&folder, LAMP_INPUTS, &["--reset", "", "-o", "m.dot"], forgetful);
    says(result, 1, &["in two ways", "early", "late", "Asked again", "No model was written"]);
    assert!(!folder.path().join("m.dot").exists());
}

#[test]
fn mistakes_are_refused_before_the_program_starts() {
    let folder = spec(LOCK);
    for (inputs, options, message) in [
        ("3", &["-o", "m.dot"][..], "is not a set of symbols"),
        (LAMP_INPUTS, &["-o", "absent/m.dot"], "its folder does not exist"),
        (LAMP_INPUTS, &["-o", "m.dot", "--log", "./m.dot"], "it is the log"),
        (LAMP_INPUTS, &["-o", "m.dot", "--reset", "look"], "is also an input"),
        ("Lock.inputs", &["-o", "a.tspec", "--in", "a.tspec"], "is an input"),
    ] {
        says(learn(&folder, inputs, options, "touch started"), 2, &[message]);
    }
    assert!(!folder.path().join("started").exists());
}

/// Plays a machine, and fails when it has no inputs left.
struct Player {
    machine: Machine,
    word: Vec<String>,
    answer: String,
    inputs_left: u64,
}

impl Sul for Player {
    type Error = &'static str;

    fn reset(&mut self) -> Result<Option<&str>, Self::Error> {
        self.word.clear();
        Ok(None)
    }

    fn step(&mut self, input: &str) -> Result<&str, Self::Error> {
        self.inputs_left = self.inputs_left.checked_sub(1).ok_or("worn out")?;
        self.word.push(input.into());
        self.answer = self.machine.run(&self.word).unwrap().last().unwrap().to_string();
        Ok(&self.answer)
    }
}

#[test]
fn the_library_learns_any_system() {
    let machine = Machine::load("examples/login.dot").unwrap();
    let player = |inputs_left| Player {
        machine: machine.clone(),
        word: Vec::new(),
        answer: String::new(),
        inputs_left,
    };
    let options = LearnOptions { faults: Faults::States(6), ..LearnOptions::default() };
    let mut system = player(1_000_000);
    let learnt = tspec::learn(&mut system, machine.inputs(), &options).unwrap();
    assert_eq!(learnt.machine.as_ref().divergence(machine.as_ref()).unwrap().map(drop), None);
    assert_eq!((learnt.faults, learnt.inputs), (Faults::States(6), 1_000_000 - system.inputs_left));
    let error = tspec::learn(&mut player(10), machine.inputs(), &options).unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::System, "worn out"));
}
