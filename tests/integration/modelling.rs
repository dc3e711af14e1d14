//! A machine computes what the language does: random expressions, as guards and outputs and as helpers.

use fastrand::Rng;
use tspec_core::random::seeds;

use crate::common::expect;

/// `N`, `B` and `S` stand for a number, a Bool and a set. `v` and `s` are variables, and `x` is a
/// parameter. Each list starts with three forms that have no parts.
const NUMBERS: &[&str] = &[
    "v",
    "x",
    "2",
    "(N + N)",
    "(N - N)",
    "(N * N)",
    "(N % 3)",
    "(N / 2)",
    "(-N)",
    "abs(N)",
    "size(S)",
    "twice(N)",
    "(if B then N else N)",
    "sum(S, |each| each * v)",
    "(if x == 0 then N else 6 / x)",
];
const BOOLS: &[&str] = &[
    "(x == 1)",
    "(v < x)",
    "(x in s)",
    "(N <= N)",
    "(N == N)",
    "(B and B)",
    "(B or B)",
    "(not B)",
    "(B == B)",
    "(N in S)",
    "(N not in S)",
    "(S < S)",
    "(S >= S)",
    "(S != S)",
    "([N] == [N])",
    "any(S, |each| each > v)",
    "(v != 0 and share(v) > N)",
];
const SETS: &[&str] = &[
    "s",
    "{ x }",
    "{ 1, 2 }",
    "{ N, N }",
    "(S | S)",
    "(S & S)",
    "(S - S)",
    "(x..=v)",
    "(if B then S else S)",
    "{ each + 1 for each in S }",
];

fn expand(form: &str, depth: usize, rng: &mut Rng) -> String {
    let mut part = |letter: char| {
        let forms = match letter {
            'N' => NUMBERS,
            'B' => BOOLS,
            'S' => SETS,
            other => return other.to_string(),
        };
        let chosen = forms[rng.usize(..if depth == 0 { 3 } else { forms.len() })];
        expand(chosen, depth.saturating_sub(1), rng)
    };
    form.chars().map(&mut part).collect()
}

#[test]
fn guards_and_outputs_have_the_values_of_their_expressions() {
    for mut rng in seeds(100) {
        let [guard, values] = ["B", "N, B, S"].map(|form| expand(form, 3, &mut rng));
        let spec = format!(
            "let twice(n: Num) = 2 * n; let share(n: Num) = 6 / n; let Sets = subsets(1..=2);
            machine M {{
                var v: 0..=2 = 0; var s: Sets = {{}};
                initial state only {{
                    put(n: 0..=2, m: Sets) / ok {{ v = n; s = m; }}
                    ask(x: 0..=2) [{guard}] / are({values});
                    ask(x: 0..=2) [not {guard}] / no;
                }}
            }}
            let agrees(v: Num, s: Set<Num>, x: Num) =
                run(M, [put(v, s), ask(x)]) == [ok, if {guard} then are({values}) else no];
            assert all(0..=2, |v| all(Sets, |s| all(0..=2, |x| agrees(v, s, x))));"
        );
        expect(&spec, &[]);
    }
}
