use insta::assert_snapshot;
use tspec_core::finite::Couple;

use super::*;

/// Each test with its cost, each mutant with its killers, and the notes; or the error and its place.
fn summary_with(text: &str, test_map: Option<&str>) -> String {
    let matrix = match read(text.as_bytes(), "killMap.csv", || {
        test_map.map(|map| TestMap::read(map.as_bytes()).unwrap())
    }) {
        Ok(matrix) => matrix,
        Err(error) => {
            return format!("{} at {:?}", error.message, error.place.map(|place| &text[place]));
        }
    };
    let cost = |test: usize| matrix.costs.of(&matrix.table.suite([test]));
    let tests =
        matrix.tests.iter().enumerate().map(|(test, name)| format!("{name} ({})", cost(test)));
    let mut lines = vec![Vec::from_iter(tests).join(", ")];
    for (faulty, mutant) in matrix.mutants.iter().enumerate() {
        let killers = matrix.table.distinguishing(Couple { correct: 0, faulty });
        lines.push(format!("{mutant}: {:?}", Vec::from_iter(killers.ones())));
    }
    lines.extend(matrix.notes.into_iter().map(|note| note.message));
    lines.join("\n")
}

fn summary(text: &str) -> String {
    summary_with(text, None)
}

#[test]
fn a_grid_reads_the_same_however_it_was_saved() {
    let clean = summary("test,cost,m1,m2,m3\na,0.5,1,0,0\nb,2,1,0,1\n");
    assert_snapshot!(clean, @r"
    a (1/2), b (2)
    m1: [0, 1]
    m3: [1]
    the pair leaves out 1 mutant that no test kills
    ");
    for saved in [
        "Kills, by test\r\n\r\nTest;Cost (s);m1;m2;m3\r\na;0,5;1;0;0\r\n;;;;\r\nb;2;1;0;1",
        "Run 7,,,,,\n,test,m1,m2,m3,cost,\n,a,TRUE,FALSE,FALSE,5e-1,\n,b,x,,1.0,2.00,\n",
        "\tcost\tm1\tm2\tm3\n a \t.5\t1 \t0\t0\n\"b\"\t2\t1\t0\t1\n",
    ] {
        assert_eq!(summary(saved), clean, "{saved}");
    }
}

#[test]
fn a_column_of_text_is_no_mutant_unless_it_has_marks_too() {
    assert!(
        summary("test,m1,why\na,1,slow\nb,0,\n")
            .ends_with("`why` has text, so it is not taken for a mutant")
    );
    assert!(summary("test,m1,m2\na,1,l\nb,0,1\n").ends_with("`m2` at Some(\"l\")"));
}

#[test]
fn a_row_of_totals_is_no_test() {
    let grid = |last: &str| summary(&format!("test,m1,m2\na,1,0\n{last}\n"));
    assert!(grid("b,1,1\nTotal,2,1").ends_with("so it is not taken for a test"));
    assert!(grid("b,1,1\nTotal,1,1").starts_with("a (1), b (1), Total (1)"));
    assert!(grid("b,0,1\nTotal,1,1").starts_with("this row may be a test"));
}

#[test]
fn a_cost_is_never_taken_for_a_thousandth_of_itself() {
    let costs = |one, other| summary(&format!("test;cost;m1\na;{one};WAHR\nb;{other};FALSCH\n"));
    assert!(costs("1,200", "0,5").starts_with("a (6/5), b (1/2)"));
    assert!(costs("1,200", "3").starts_with("this comma may mark"));
    assert!(costs("1.200", "0,5").starts_with("some costs have a point"));
}

#[test]
fn a_faulty_grid_is_refused_at_the_cell() {
    let faults = [
        "",
        "test,m1\n",
        "test,m1,m2\r\na,1,2\r\n",
        "test,m1,m2\na,1\n",
        "test,m1\na,1,1\nb,0\n",
        "test,m1\na,1\na,0\n",
        "test,m1,m1\na,1,0\n",
        "a,1,0,1\nb,0,0,1\n",
        "mutant,t1,t2\nm1,1,0\n",
        "test,cost,m1\na,\"1,200\",1\n",
        "test,cost,m1\na,-1,1\n",
        "test,cost,m1\na,1e99,1\n",
    ];
    assert_snapshot!(faults.map(summary).join("\n"), @r#"
    it is empty at None
    it has no tests at None
    expected 0 or 1 in the column of `m2` at Some("2")
    this row ends before the column of `m2` at Some("1")
    no mutant heads this column at Some("1")
    the matrix has this test twice, with different cells at Some("a")
    the matrix has this mutant twice at Some("m1")
    no row above names the mutants at Some("1")
    this matrix has a row for each mutant, so it must be transposed at Some("mutant")
    this comma may mark decimals or thousands at Some("a,\"1,200\",1")
    expected a cost at Some("-1")
    it passes the limit of 9,223,372,036,854,775,807 units in the sum of all costs or weights at None
    "#);
}

#[test]
fn a_test_map_names_majors_tests() {
    let kills = "TestNo,MutantNo,[FAIL | TIME | EXC]\n3,7,FAIL\n1,7,TIME\n3,9,EXC\n";
    let map = "TestNo,TestName\n1,A::x\n2,A::y[1,2]\n3,A::x\n";
    let unknown = summary_with("TestNo,MutantNo\n4,1\n", Some(map));
    assert_snapshot!([summary_with(kills, Some(map)), summary(kills), unknown].join("\n\n"), @r#"
    A::x (1), A::y[1,2] (1), A::x #3 (1)
    mutant 7: [0, 2]
    mutant 9: [2]

    3 (1), 1 (1)
    mutant 7: [0, 1]
    mutant 9: [0]
    there is no testMap.csv beside it, so tests go by their numbers, and those that kill nothing are missing

    testMap.csv has no test with this number at Some("4")
    "#);
}

#[test]
fn a_stryker_report_accounts_for_every_mutant() {
    let report = |config: &str| {
        format!(
            r#"{{ {config} "testFiles": {{
            "a.js": {{ "tests": [{{ "id": "0", "name": "adds" }}] }},
            "b.js": {{ "tests": [{{ "id": 1, "name": "adds" }}] }} }},
          "files": {{ "sum.js": {{ "mutants": [
            {{ "mutatorName": "Plus", "status": "Killed", "killedBy": ["1"], "location": {{ "start": {{ "line": 3, "column": 9 }} }} }},
            {{ "status": "Timeout" }}, {{ "status": "Survived" }}, {{ "status": "NoCoverage" }}, {{ "status": "CompileError" }}] }} }} }}"#
        )
    };
    assert_snapshot!(summary(&report("")), @r#"
    adds (1), adds (b.js) (1)
    Plus at sum.js:3:9: [1]
    the run stopped at each mutant's first killer, so a minimum suite is only an upper bound; for the full matrix, run Stryker with `disableBail` (`--disable-bail` in Stryker.NET)
    the pair leaves out 2 mutants that no test kills
    the pair leaves out 1 mutant that timed out with no named killer or covering test, so a smaller suite may miss that
    the pair leaves out 1 mutant that did not compile or did not run
    "#);
    assert!(!summary(&report(r#""config": { "disableBail": true },"#)).contains("upper bound"));
    assert_snapshot!([r#"{ "files": {} }"#, r#"{ "files": 3 }"#].map(summary).join("\n"), @r#"
    the report does not say which tests kill its mutants at None
    invalid type: integer `3`, expected a map at Some("3")
    "#);
}

#[test]
fn a_pit_report_is_full_or_says_that_it_is_not() {
    let report = |killers: &str| {
        summary(&format!(
            "<?xml version='1.0'?><mutations><mutation status='KILLED'><mutatedClass>Cart</mutatedClass>
             <mutatedMethod>&lt;init&gt;</mutatedMethod><lineNumber>9</lineNumber><mutator>org.Math</mutator>{killers}
             </mutation><mutation status='TIMED_OUT'/></mutations>"
        ))
    };
    let reports = [
        "<killingTests>a[x|y]|b[|c</killingTests><succeedingTests>d</succeedingTests>",
        "<killingTest>\n  a\n</killingTest>",
        "<killingTest/>",
        "<killingTest>a</killingTests>",
    ];
    assert_snapshot!(reports.map(report).join("\n\n"), @r#"
    a[x|y] (1), b[ (1), c (1), d (1)
    Math at Cart.<init>:9: [0, 1, 2]
    the pair leaves out 1 mutant that timed out with no named killer or covering test, so a smaller suite may miss that

    a (1)
    Math at Cart.<init>:9: [0]
    the run stopped at each mutant's first killer, so a minimum suite is only an upper bound; for the full matrix, run PIT with `fullMutationMatrix` and XML output
    the pair leaves out 1 mutant that timed out with no named killer or covering test, so a smaller suite may miss that

    the report does not say which tests kill its mutants at None

    ill-formed XML: expected `</killingTest>`, but `</killingTests>` was found at Some("")
    "#);
}

#[test]
fn a_grid_may_have_words_further_columns_and_further_rows() {
    for saved in [
        "test,m1,m2\na,FAIL,pass\nb,failed,Timeout\n",
        "test,original,m1,m2\na,pass,fail,pass\nb,pass,fail,fail\n",
        "id,test,Time (s),m1,m2,Total\n0,a,0,1,0,1\n1,b,1.5,1,1,2\n",
        "kind,test,m1,m2\n-,-,AOR,ROR\ndev,a,1,0\ndev,b,1,1\n",
        ",AOR,AOR\ntest,m1,m2\na,1,0\nb,1,1\n",
        "test,m1,m2\na,1,0\ntest,m1,m2\nb,1,1\na,1,0\n",
    ] {
        let found = summary(saved);
        assert!(found.starts_with("a (1), b (1)\nm1: [0, 1]\nm2: [1]"), "{saved}: {found}");
        assert!(!found.contains("leaves out"), "{saved}: {found}");
    }
    assert!(summary("test,original,m1\na,fail,fail\n").contains("does not pass on the original"));
    assert!(summary("test,m1\na,0\n").starts_with("no test kills any"));
}

#[test]
fn major_s_coverage_is_not_taken_for_kills() {
    let named = |name| read(&b"TestNo,MutantNo\n1,1\n"[..], name, || None);
    assert!(named("Lang-1.covMap.csv").unwrap_err().message.contains("coverage map"));
    assert!(named("map.csv").unwrap().notes[0].message.contains("coverage map"));
    let map = "TestNo,TestName,Runtime\n1,T[add[1, 2]],15\n2,T[plain],4\n";
    let kills = "TestNo,MutantNo,[FAIL | TIME | EXC]\n1,1,FAIL\n";
    assert_eq!(summary_with(kills, Some(map)), "T[add[1, 2]] (1), T[plain] (1)\nmutant 1: [0]");
}

#[test]
fn every_test_that_covers_a_timeout_is_needed() {
    let stryker = r#"{ "files": { "a.js": { "mutants": [
        { "mutatorName": "M", "status": "Killed", "killedBy": ["a", "b"] },
        { "mutatorName": "Loop", "status": "Timeout", "coveredBy": ["b", "c"] }] } } }"#;
    assert!(summary(stryker).contains("Loop in a.js, under b: [1]\nLoop in a.js, under c: [2]"));
    let pit = "<mutations><mutation status='TIMED_OUT'><succeedingTests>a</succeedingTests>
        <coveringTests>a|b|c</coveringTests></mutation></mutations>";
    assert!(summary(pit).contains("under b: [1]\n at .:, under c: [2]\n1 mutant timed out"));
}

#[test]
fn a_killer_that_is_no_test_is_noted() {
    let report = |killer: &str| {
        summary(&format!(
            r#"{{ "testFiles": {{ "t.js": {{ "tests": [{{ "id": "0", "name": "adds" }}] }} }},
            "files": {{ "a.js": {{ "mutants": [{{ "status": "Killed", "killedBy": ["{killer}"] }}] }} }} }}"#
        ))
    };
    assert!(report(" adds").starts_with("adds (1)\n in a.js: [0]\nno test has the id `adds`"));
    assert!(report("7").contains("[1]\nno test has the id `7`, so it is taken for one more test"));
}

#[test]
fn pit_s_bars_may_stand_in_names() {
    let ids = [
        "p.T.a || b(p.T)",
        "p.T.f(x)|y[1|2](p.T)",
        "p.Whole",
        "p.T.[engine:junit-jupiter]/[method:a|b()]",
    ];
    let list = ids.join("|");
    let report =
        format!("<mutations><mutation><killingTests>{list}</killingTests></mutation></mutations>");
    assert!(summary(&report).starts_with(&format!("{} (1)\n", ids.join(" (1), "))));
}
