//! The generators as a spec sees them.

use crate::common::{check, expect};

/// Input `a` merges `idle` with `busy`, and `b` merges it with `done`. Its first state is unreachable.
const MERGING: &str = "
machine M {
    state spare { a / 1 -> spare; b / 1 -> spare; }
    state done { a / 1 -> idle; b / 0 -> done; }
    state busy { a / 0 -> busy; b / 1 -> idle; }
    initial state idle { a / 0 -> busy; b / 0 -> done; }
}
machine Gaps {
    initial state p { a / 0 -> q; b / 0 -> p; }
    state q { a / 1 -> r; }
    state r { a / 1 -> p; b / 1 -> q; }
}
machine Vague { initial state p { a / 0 -> q; } state q { b / 0 -> p; } }
";

fn holds(lines: &str) {
    expect(&format!("{MERGING}{lines}"), &[]);
}

#[track_caller]
fn fails_with(call: &str, words: &str) {
    let report = check(&format!("{MERGING}show {call};"), &[]);
    let [diagnostic] = &report.diagnostics[..] else { panic!("{:?}", report.diagnostics) };
    assert!(diagnostic.message.contains(words), "{}", diagnostic.message);
}

#[test]
fn each_promise_is_kept() {
    holds(
        "let A = state_cover(M);
        assert complete_suite(M, extra: 1) is 1-A-complete;
        assert complete_suite(M, states: 5, reset_cost: 2.5) is 5-complete;
        assert complete_suite(M, states: 1) is 3-complete;
        assert complete_suite(M, extra: 1, access: { [b, a] }) is complete under near({ [b, a] }, 1);
        assert hybrid_ads_method(M, extra: 1) is 1-A-complete;
        assert h_method(M, extra: 1) is 4-complete;
        assert spy_method(Gaps, extra: 1) is 4-complete;
        assert spyh_method(Gaps, extra: 1) is 4-complete;",
    );
}

#[test]
fn a_tour_resets_only_where_that_is_needed_or_cheaper() {
    holds(
        "machine Ring {
            initial state one { a / 0 -> two; b / 0 -> two; }
            state two { a / 0 -> three; }
            state three { a / 0 -> four; }
            state four { a / 1 -> one; }
        }
        assert size(transition_tour(Ring)) == 1 and cost(transition_tour(Ring)) == 6;
        machine Trap { initial state free { a / 0 -> caught; b / 0 -> caught; } state caught { _ / 1 -> caught; } }
        assert size(transition_tour(Trap)) == 2;
        machine Funnel {
            initial state one { a / 0 -> two; b / 0 -> two; c / 0 -> two; }
            state two { a / 0 -> three; }
            state three { a / 1 -> one; }
        }
        assert size(transition_tour(Funnel)) == 1 and size(transition_tour(Funnel, reset_cost: 1)) == 2;
        assert transition_tour(M) is complete under output_faults();",
    );
}

#[test]
fn a_complete_suite_on_another_cover_is_kept_as_it_is() {
    holds(
        "suite Other for M = complete_suite(M, extra: 0, access: prefixes({ [a, b, b] }));
        assert Other is 3-complete;
        assert complete_suite(M, states: 3, keep: Other) == Other;",
    );
}

#[test]
fn trimming_leaves_a_subset_that_cannot_be_reduced() {
    holds(
        "suite Whole = w_method(M, extra: 1);
        suite Trimmed = trim(prefixes(Whole), fsms(states: 4), reset_cost: 10);
        assert Trimmed < Whole;
        assert Trimmed is 4-complete;
        assert Trimmed is non-reducible under fsms(states: 4);
        assert Whole is non-reducible under fsms(states: 4); //= refuted
        assert Trimmed is non-reducible under fsms(states: 3); //= refuted
        assert Trimmed is 5-complete; //= refuted",
    );
}

#[test]
fn a_refusal_names_the_declared_states() {
    fails_with("uiov_method(M, extra: 0)", "no UIO for state idle");
    fails_with("ads_method(M, extra: 0)", "any of the states done, busy and idle apart");
    fails_with("w_method(Vague, extra: 0)", "tells states p and q apart");
}

#[test]
fn complete_suite_takes_what_the_published_methods_refuse() {
    holds(
        "assert complete_suite(Vague, states: 2) is 2-complete;
        assert complete_suite(Gaps, states: 5) is 5-complete;",
    );
}

#[test]
fn an_overloaded_function_loads_its_argument() {
    let model = ("m.dot", "digraph { __start -> s; s -> s [label=\"a/0\"] }");
    expect("assert cost(complete_suite(load(\"m.dot\"), extra: 0)) == 2;", &[model]);
    let system = ("s.aut", "des (0, 2, 2)\n(0, \"?a\", 1)\n(1, \"!x\", 0)\n");
    expect("assert size(as_mealy(load(\"s.aut\")).inputs) == 1;", &[system]);
}

#[test]
fn an_undefined_test_names_the_state_that_it_reaches() {
    let spec = "machine N { initial state s { a / { 0, 1 } -> over; } state over {} }
        suite T for N = { [a, a] };";
    let message = &check(spec, &[]).diagnostics[0].message;
    assert!(message.contains("state over has no transition for a"), "{message}");
}

#[test]
fn arguments_that_do_not_fit_are_errors() {
    holds(
        "show complete_suite(M); //= E0302
        show complete_suite(M, extra: 1, states: 4); //= E0302
        show complete_suite(M, states: 4, access: { [a] }); //= E0302
        show complete_suite(M, extra: 0, reset_cost: -1); //= E0401
        show complete_suite(Gaps, states: 3, keep: { [a, b] }); //= E0405
        show complete_suite(M, states: 1000000000000); //= E0407
        show spy_method(M, extra: 100); //= E0407",
    );
}
