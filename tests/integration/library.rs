//! The public API.

use std::collections::BTreeSet;

use tspec::{ErrorKind, Export, Faults, Machine, ModelFormat, Suite, Verdict};

use crate::common::Folder;

fn login() -> Machine {
    Machine::load("examples/login.dot").unwrap()
}

#[test]
fn a_witness_passes_the_suite_and_fails_its_trace() {
    let login = login();
    for (made, wanted) in
        [(Faults::States(5), Faults::States(6)), (Faults::Extra(0), Faults::Extra(1))]
    {
        let suite = Suite::complete(&login, made).unwrap();
        assert!(matches!(suite.check(made), Ok(Verdict::Proved { .. })));
        let Ok(Verdict::Refuted { witness, trace, .. }) = suite.check(wanted) else { panic!() };
        assert!(suite.tests().all(|test| witness.run(&test).unwrap() == login.run(&test).unwrap()));
        assert_ne!(witness.run(&trace).unwrap(), login.run(&trace).unwrap());
        let folder = Folder::with(&[("witness.tspec", &witness.to_string())]);
        assert!(tspec::check(&[folder.path().join("witness.tspec")]).is_proved());
    }
}

#[test]
fn machines_and_suites_come_back_from_their_data_and_their_text() {
    let login = login();
    let copies = [
        Machine::new(login.initial(), login.transitions()),
        Machine::parse(&login.export(Export::Dot).unwrap(), ModelFormat::Dot),
        Machine::parse(&login.export(Export::Json).unwrap(), ModelFormat::Json),
    ];
    let suite = Suite::load(&login, "examples/login.txt").unwrap();
    assert_eq!((login.states().len(), suite.size()), (5, 3));
    for copy in copies.map(Result::unwrap) {
        assert_eq!(copy.as_ref().divergence(login.as_ref()), Ok(None));
        let again = Suite::parse(&copy, &suite.export(Export::Csv).unwrap(), "csv").unwrap();
        assert_eq!(BTreeSet::from_iter(again.tests()), BTreeSet::from_iter(suite.tests()));
    }
}

#[test]
fn a_small_budget_leaves_the_verdict_unknown() {
    let thorough = Suite::complete(&login(), Faults::States(6)).unwrap();
    let hurried = Suite::new(&login().with_budget(10), thorough.tests()).unwrap();
    assert!(matches!(hurried.check(Faults::States(6)), Ok(Verdict::Unknown { .. })));
}

#[test]
fn errors_name_their_cause() {
    let folder = Folder::with(&[("a \"b\".dot", "digraph { a -> }")]);
    let broken = Machine::load(folder.path().join("a \"b\".dot")).unwrap_err();
    assert!(broken.to_string().contains(".dot:1:16"), "{broken}");
    let foreign = Suite::new(&login(), [["HELO"]]).unwrap_err();
    assert!(foreign.to_string().contains("did you mean `HELLO`"), "{foreign}");
    assert_eq!((broken.kind(), foreign.kind()), (ErrorKind::Malformed, ErrorKind::UnknownSymbol));
    assert_eq!(Machine::load("missing.dot").unwrap_err().kind(), ErrorKind::Io);
    let once = Machine::new("s", [["s", "a", "x", "t"]]).unwrap();
    assert_eq!(once.run(["a", "a"]).unwrap_err().kind(), ErrorKind::Undefined);
    let stray = Suite::parse(&login(), "HELLO\r\nHELLO RAED\r\n", "txt").unwrap_err();
    assert_eq!(stray.location().unwrap().line_column, Some((2, 7)), "{stray}");
    assert!(!tspec::check(&["missing.tspec"]).is_proved());
}
