//! Times unfolding and deriving through the language: `cargo bench --bench classes`.

use std::sync::Arc;
use std::time::Instant;

use tspec::internal::{MemoryFiles, Session, Standing};

const ODOMETER: &str = "
machine M {
    var low: 0..=999 = 0;
    var high: 0..=999 = 0;
    initial state s {
        step [low < 999] / 0 -> s { low = low + 1; }
        step [low == 999] / 1 -> s { low = 0; high = (high + 1) % 1000; }
        reset / 0 -> s { low = 0; }
    }
}
assert size(unfold(M).states) == 1000000;";

const REMINDER: &str = "
machine M {
    magnitude km;
    magnitude days;
    initial state fine {
        ask / ok -> fine; service / done -> fine { km = 0; days = 0; }
        after km(MOST) -> due; after days(MOST) -> due;
    }
    state due {
        ask / overdue -> due; service / done -> fine { km = 0; days = 0; }
        after km(MOST) -> due; after days(MOST) -> due;
    }
}
pair P = (icms(states: 2, step: 1, max: MOST), { M });";

fn main() {
    let reminder = |most: &str, claim: &str| REMINDER.replace("MOST", most) + claim;
    let cases = [
        ("unfold 1,000,000 values of two variables", ODOMETER.into()),
        (
            "unfold 1,002,528 values of two counters",
            reminder("354", "assert size(unfold(P).states) == 1002528;"),
        ),
        ("derive and run, 72 states", reminder("3", "assert passes(M, derive(P));")),
    ];
    for (name, source) in cases {
        let files = MemoryFiles::default();
        files.write("bench.tspec", &source);
        let start = Instant::now();
        let report = Session::new(Arc::new(files)).check(&["bench.tspec"]);
        let standings: Vec<_> = report.findings.iter().map(|finding| finding.standing()).collect();
        assert_eq!(standings, [Some(Standing::Proved)], "{name}");
        println!("{name}: {:.2} s", start.elapsed().as_secs_f64());
    }
}
