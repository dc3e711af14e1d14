//! The reduction from programs to finite automata, against all members of a small domain.

use std::path::Path;

use crate::common::MAIN;
use tspec::internal::{Session, Value};

/// The programs enumerated are wrong from this input on, and below it wherever a mask says.
const WINDOW: u32 = 8;

#[test]
fn the_derived_suite_fails_every_faulty_program_and_needs_each_test() {
    for agreeing in 0..5 {
        let source = format!(
            "outputs Bit = 0..=1;\nfunction even: Nat -> Bit = |x| 1 - x % 2;\n\
             pair Far = (agreeing({agreeing}), {{ even }});\n\
             assert pair Far in Class I via reduction to TFA;"
        );
        crate::common::expect(&source, &[]);
        let session = Session::new(crate::common::files(&[(MAIN, &source)]));
        let derived = session.evaluate("derive(Far)", Some(Path::new(MAIN))).value.unwrap();
        let number = |test: Value| test.spelling().unwrap().parse::<u32>().unwrap();
        let tests: Vec<u32> = derived.as_set().unwrap().members().unwrap().map(number).collect();

        let catches_all = |tests: &[u32]| {
            let mut right_on = (0..1u32 << WINDOW).filter(|mask| mask.count_ones() <= agreeing);
            right_on
                .all(|mask| tests.iter().any(|&input| input >= WINDOW || mask >> input & 1 == 0))
        };
        assert!(catches_all(&tests), "{tests:?}");
        assert!(!catches_all(&tests[1..]), "{tests:?}");
    }
}
