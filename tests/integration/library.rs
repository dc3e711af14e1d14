//! The public API.

use tspec::{Faults, Machine, Suite, Verdict};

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
    assert!(!tspec::check(&["missing.tspec"]).is_proved());
}
