//! What an edit reruns, by the log of the queries.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::common::{MAIN, rendered};
use tspec::Format;
use tspec::internal::{MemoryFiles, Monitor, Report, Session, Standing};
use tspec_core::solve::Watch;

const SPEC: &str = r#"machine Toggle { initial state off { flip / 1 -> on; } state on { flip / 0 -> off; } }
machine Gate = load("gate.dot");
suite Flips for Toggle = { [flip, flip, flip] };
suite Coins for Gate = load("coins.txt");
assert suite Flips is 2-complete;
assert suite Coins is 2-complete;
"#;
const GATE: &str = "digraph { s -> s [label=\"coin/open\"]; __start -> s }";

struct Editor {
    files: Arc<MemoryFiles>,
    session: Session,
    log: Arc<Mutex<Vec<String>>>,
}

impl Editor {
    fn open() -> Editor {
        let (files, log) = (
            crate::common::files(&[("gate.dot", GATE), ("coins.txt", "coin")]),
            Arc::new(Mutex::new(Vec::new())),
        );
        let sink = log.clone();
        let session =
            Session::logging(files.clone(), move |query| sink.lock().unwrap().push(query));
        let mut editor = Editor { files, session, log };
        assert_eq!(editor.save(MAIN, SPEC).1, 6);
        editor
    }

    /// The new report, and how many items were evaluated for it.
    fn save(&mut self, name: &str, text: &str) -> (Report, usize) {
        self.files.write(name, text);
        self.session.refresh();
        self.log.lock().unwrap().clear();
        (self.session.check(&[MAIN]), self.runs("evaluate("))
    }

    fn runs(&self, query: &str) -> usize {
        self.log.lock().unwrap().iter().filter(|run| run.starts_with(query)).count()
    }
}

#[test]
fn a_comment_reruns_no_solver_but_moves_the_results() {
    let mut editor = Editor::open();
    let (report, evaluated) =
        editor.save(MAIN, &format!("// New.\n\n{}", SPEC.replace(" is ", " /* really */ is ")));
    assert_eq!(
        (evaluated, editor.runs("parse("), editor.runs("checked_file("), editor.runs("loaded")),
        (0, 1, 0, 0)
    );
    assert!(rendered(&report, Format::Plain).contains("main.tspec:8:8"));
}

#[test]
fn a_comment_in_a_loaded_file_reruns_no_solver() {
    let mut editor = Editor::open();
    let (report, evaluated) = editor.save("gate.dot", &format!("// New.\n{GATE}"));
    assert_eq!((evaluated, editor.runs("loaded("), editor.runs("loaded_words(")), (0, 1, 0));
    assert!(rendered(&report, Format::Plain).contains("gate.dot:2:11"));
}

#[test]
fn editing_a_machine_reruns_only_what_uses_it() {
    let mut editor = Editor::open();
    assert_eq!(
        (
            editor.save(MAIN, &SPEC.replace("flip / 0 -> off", "flip / 0 -> on")).1,
            editor.runs("loaded")
        ),
        (3, 0)
    );
    assert_eq!(editor.save("gate.dot", &GATE.replace("open", "shut")).1, 3);
    let (report, evaluated) = editor.save("coins.txt", "coin coin");
    assert_eq!((evaluated, report.findings[1].standing()), (2, Some(Standing::Proved)));
}

#[test]
fn a_new_assertion_reruns_no_other() {
    let mut editor = Editor::open();
    assert_eq!(
        editor.save(MAIN, &format!("assert suite Flips is 3-complete;\nlet unused = 1;\n{SPEC}")).1,
        2
    );
}

#[test]
fn an_interruption_is_not_remembered() {
    struct Impatient(AtomicBool);
    impl Watch for Impatient {
        fn interrupted(&self) -> bool {
            self.0.load(Ordering::Relaxed)
        }

        fn stage(&self, doing: &'static str) {
            self.0.fetch_or(doing == "checking separation", Ordering::Relaxed);
        }
    }
    impl Monitor for Impatient {}

    let source = "machine M { initial state s { a, b / x -> s; } }\nlet A = upto(M.inputs, 1);\nsuite T for M = upto(M.inputs, 9000);\nassert suite T is complete under near(A, 8000);";
    let mut session = Session::new(crate::common::files(&[(MAIN, source)]));
    session.set_monitor(Some(Arc::new(Impatient(AtomicBool::new(false)))));
    assert_eq!(session.check(&[MAIN]).findings[0].standing(), Some(Standing::Unknown));
    session.set_monitor(None);
    assert_eq!(session.check(&[MAIN]).findings[0].standing(), Some(Standing::Proved));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let specs = [
        ("a.tspec", include_str!("../specs/machines.tspec")),
        ("b.tspec", include_str!("../specs/names.tspec")),
    ];
    let reports = [1, 2, 7].map(|jobs| {
        let mut session = Session::new(crate::common::files(&specs));
        session.set_jobs(jobs);
        let report = session.check(&["a.tspec", "b.tspec"]);
        rendered(&report, Format::Json) + &rendered(&report, Format::Pretty)
    });
    assert!(reports[0].contains("refuted") && reports.iter().all(|report| *report == reports[0]));
}
