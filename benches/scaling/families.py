"""Inputs that can be made at any size, each with the statements to time on it."""

import random
from collections.abc import Callable
from dataclasses import dataclass

# The target and output for a state and an input.
Step = Callable[[int, int], tuple[int, int]]


@dataclass(frozen=True)
class Family:
    name: str
    usual_size: int
    # The files for a size. The declarations are in `main.tspec`, each at the start of a line.
    files: Callable[[int], dict[str, str]]
    statements: list[str]


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]


ON_MACHINES = lines("""
    show size(M.states) + size(M.inputs) + size(M.outputs)
    assert M is deterministic
    assert M is total
    assert M is minimal
    assert M is strongly-connected
    assert M is equivalent to N
    assert M == minimize(completed(M, output: o0))
    show size({ run(M, w) for w in A })
    show eccentricity(M, { [] })
    show size(mutants(M))
    assert M in fsms(states: n) & near(A, 0) - merging(A)
    assert fsms(states: n + 1) <= near(A, 1) | merging(A)
    show cost(w_method(M, extra: 0))
    show cost(Wp)
    show cost(hsi_method(M, extra: 0))
    show cost(uiov_method(M, extra: 0))
    show cost(ads_method(M, extra: 0))
    show cost(hybrid_ads_method(M, extra: 0))
    show cost(h_method(M, extra: 0))
    show cost(spy_method(M, extra: 0))
    show cost(spyh_method(M, extra: 0))
    show cost(Tour)
    show cost(complete_suite(M, extra: 0))
    show cost(complete_suite(M, states: n))
    show cost(trim(Wp, near(A, 0)))
    show cost(A ++ upto(M.inputs, 5) ++ characterizing_set(M))
    show size(maximal(prefixes(Wp) - A) & Wp)
    assert passes(N, Wp)
    assert Wp is n-complete
    assert Wp is (n + 1)-complete
    assert Wp is 0-A-complete
    assert Wp is 1-A-complete
    assert Tour is n-complete
    assert Tour is complete under output_faults()
    assert Tour is complete
    assert Wp is as-strong as Tour under fsms(states: n)
    assert Wp is non-reducible under fsms(states: n)
    assert sufficient(Wp, 0, A)
    show completeness(Wp).m
    show completeness(Tour).coverage
    show exists(uio(M, s1))
    show exists(pds(M))
    show exists(ads(M))
    show size(characterizing_set(M))
    show size({ s for s in M.states if identifies(M, s, [i0, i0]) or invertible(M, s, [i0]) })
    show length(longest_proper_invertible(M, s0))
    show exists(spanning_invertible(M, { s0 }))
    show exists(reaching_invertible(M, { s1 }, { s0 }))
    assert Bounded in Class I via reduction to TF
    assert Unbounded not in Class I
    show exists(derive(Bounded))
    show length(next_test(Weak))
""")

ON_MUTANTS = lines("""
    show size(Mutants.faulty)
    show d_rate(Few)
    show size(caught(Few)) + size(undistinguished(Few))
    show cost(extend(Few))
    show cost(minimum_suite(Mutants, from: Wp))
    show lower_bound(Mutants)
    show size(essential(Mutants).candidates)
    show length(rate_curve(Few))
    assert Few is complete
    assert Few is adequate for Killing
""")


def dot(states: int, inputs: int, step: Step) -> str:
    edges = []
    for state in range(states):
        for symbol in range(inputs):
            target, output = step(state, symbol)
            edges.append(f's{state} -> s{target} [label="i{symbol}/o{output}"];\n')
    return "digraph {\n" + "".join(edges) + "}\n"


def machine_files(text: str) -> dict[str, str]:
    declarations = """
        machine M = load("m.dot");
        machine N = load("n.dot");
        let A = state_cover(M);
        let n = size(A);
        suite Wp = wp_method(M, extra: 0);
        suite Tour = transition_tour(M);
        pair Bounded = (fsms(states: n), { M });
        pair Unbounded = (fsms(), { M });
        suite Weak for Bounded = A;
        pair Mutants = (mutants(M), { M });
        suite Few for Mutants = A ++ exactly(M.inputs, 1);
        criterion Killing for Mutants = kills(mutants(M));
    """
    return {"main.tspec": declarations, "m.dot": text, "n.dot": text}


def random_machine(states: int, inputs: int = 4) -> dict[str, str]:
    dice = random.Random(states * inputs)

    def step(state: int, symbol: int) -> tuple[int, int]:
        target = (state + 1) % states if symbol == 0 else dice.randrange(states)
        return target, dice.randrange(3)

    return machine_files(dot(states, inputs, step))


def chain(states: int) -> dict[str, str]:
    """A combination lock: a wrong input goes back to the start, and only the end answers."""
    dice = random.Random(states)
    key = [dice.randrange(2) for _ in range(states)]

    def step(state: int, symbol: int) -> tuple[int, int]:
        is_right = symbol == key[state]
        return (state + 1) % states if is_right else 0, int(is_right and state == states - 1)

    return machine_files(dot(states, 2, step))


def sinks(states: int) -> dict[str, str]:
    """A binary tree whose leaves are sinks, each with an output of its own."""

    def step(state: int, symbol: int) -> tuple[int, int]:
        child = 2 * state + 1 + symbol
        return (child, 0) if child < states else (state, state)

    return machine_files(dot(states, 2, step))


def one_input(states: int) -> dict[str, str]:
    return machine_files(dot(states, 1, lambda state, _: ((state + 1) % states, int(state == 0))))


ON_PAIRS = lines("""
    show size(P.candidates) + size(P.correct) + size(P.faulty) + size(P.inputs)
    assert T is complete
    assert P in Class I
    show d_rate(T)
    show length(rate_curve(T))
    show size(undistinguished(T)) + size(caught(T))
    show lower_bound(P) + size(disjoint_sets(P))
    show size(essential(P).candidates)
    show size(minimum_suite(P))
    show size(minimum_suite(P, rate: 0.5))
    show size(best_suite(P, tests: 3))
    assert extend(T) is minimum
    assert extend(T) is non-reducible
    assert T | { next_test(T) } is stronger than T
    show adaptive_suite(P).depth
    show size(function_removal(T))
    show sum(P.faulty, |f| sum(P.correct, |g| size(disobs(P, f, g))))
    assert extend(T) is adequate for Killing
    assert subsumes(Killing, Hitting)
    show enables(Caught, T)
    show exists(fewest_hypotheses(T, { Caught, Anything }))
    show exists(weakest_hypotheses(T, { Caught, Anything }))
    show size(removed(P, { Caught }))
    assert Same is sound
    show size(translate(Same, T))
""")

ABOUT_A_PAIR = """
    criterion Killing for P = kills(P.faulty);
    criterion Hitting for P = hits({ { t } for t in T });
    hypothesis Caught for P assumes caught(T) | P.correct;
    hypothesis Anything for P assumes |f| true;
    reduction Same: P -> P = |t| { t };
"""


def matrix(mutants: int) -> dict[str, str]:
    """Each of 200 tests covers a stretch of the code, and kills some of the mutants there."""
    dice = random.Random(mutants)
    rows = ["test," + ",".join(f"m{mutant}" for mutant in range(mutants))]
    for test in range(200):
        start, width = dice.randrange(mutants), dice.randrange(mutants // 4)
        kills = ((m - start) % mutants < width and dice.random() < 0.3 for m in range(mutants))
        rows.append(f"t{test}," + ",".join(str(int(kill)) for kill in kills))
    spec = 'pair P = load("kills.csv");\nsuite T for P = { t0, t1, t2, t3 };' + ABOUT_A_PAIR
    return {"main.tspec": spec, "kills.csv": "\n".join(rows)}


def thresholds(count: int) -> dict[str, str]:
    spec = f"""
        inputs I = 1..={count};
        outputs O {{ low, high }}
        function below(limit: Int): I -> O = |t| if t < limit then low else high;
        pair P = ({{ below(n) for n in I }}, {{ below({count // 2}), below({count // 2 + 1}) }});
        suite T for P = {{ 2, 3 }};
    """
    return {"main.tspec": spec + ABOUT_A_PAIR}


ON_FUNCTIONS = lines("""
    assert T is complete
    assert T is complete under uniform(Parts)
    show size(minimum_suite(Parted))
    show lower_bound(All)
    assert parity is deterministic
    show size(fair(parity)(1)) + size(parity.inputs) + size(parity.outputs)
    assert enables(agreeing(n), Programs)
    show size(reference_faults(F)) + size(negation_faults(F)) + size(clause_faults(F))
""")


def functions(count: int) -> dict[str, str]:
    dice = random.Random(count)
    clauses = (" and ".join(dice.sample("abcdefghij", 5)) for _ in range(count // 500))
    spec = f"""
        let n = {count};
        inputs I = 1..=n;
        outputs Bit = 0..=1;
        function parity: I -> Bit = |x| x % 2;
        function odd: Nat -> Bit = |x| x % 2;
        formula F(a, b, c, d, e, f, g, h, i, j) = {" or ".join(clauses)};
        let Parts = {{ (10 * k + 1)..=(10 * k + 10) for k in 0..=(n / 10 - 1) }};
        pair All = (functions(), {{ parity }});
        pair Parted = All under uniform(Parts);
        pair Programs = (functions(), {{ odd }});
        suite T for All = {{ 10 * k for k in 1..=(n / 10) }};
    """
    return {"main.tspec": spec}


ON_VALUES = lines("""
    show sum(S, |x| abs(x * x - 7) % 5)
    assert all(S, |x| x in S)
    assert all(S, |x| { x } <= S)
    assert all(S, |x| size(S & { x }) == 1)
    assert S == { size(S) + 1 - x for x in S }
    assert any(S, |x| x / 2 > size(S))
    show size({ x + 1 for x in S } - S | S)
    show size({ { x, x + 1 } for x in S })
    show cost(Words)
    assert all(Words, |w| w in Words and length(w ++ w) == 4)
    assert all(Words, |w| { w } <= Words)
    show size(Words ++ Words)
    show size(upto(S, 3) - exactly(S, 2))
    assert all(S, |x| finitely_apart([x, 0], [x, 1], stuck: 0 - 1))
    show S
""")


def values(count: int) -> dict[str, str]:
    return {"main.tspec": f"let S = 1..={count};\nlet Words = {{ [x % 100, x] for x in S }};"}


ON_SYSTEMS = lines("""
    show size(L.states) + size(L.inputs) + size(L.outputs)
    assert L is well-structured
    assert L is receptive
    assert L is io-equivalent to K
    assert L is block-equivalent to K
    assert L is queue-equivalent to K
    assert L is may-equivalent to K
    assert L is must-equivalent to K
    assert L == K
    show size(responses(L, [a, b, a, b, a, b]))
    show size(blocks(L, upto: 8)) + size(tracks(L, upto: 8)) + size(deadlocked_traces(L, upto: 8))
    show size(as_mealy(L).states)
    show size(made_receptive(L, discard: true).states)
    assert L in acceptance_trees()
""")


def systems(states: int, is_chain: bool) -> dict[str, str]:
    """Two systems that answer each input with one output, and differ in the last state's."""

    def aut(last_output: str) -> str:
        dice, rows = random.Random(states), []
        for state in range(states):
            for slot, symbol in enumerate("ab"):
                busy = states + 2 * state + slot
                other = 0 if is_chain else dice.randrange(states)
                output = "x" if is_chain else dice.choice("xy")
                rows.append(f'({state}, "?{symbol}", {busy})')
                output = last_output if state == states - 1 else output
                rows.append(f'({busy}, "!{output}", {other if slot else (state + 1) % states})')
        return f"des (0, {len(rows)}, {3 * states})\n" + "\n".join(rows)

    spec = 'lts L = load("l.aut");\nlts K = load("k.aut");'
    return {"main.tspec": spec, "l.aut": aut("x"), "k.aut": aut("y")}


ON_EXTENDED = lines("""
    show size(unfold(Counter).states)
    assert Counter in efsms(states: 1, vars: 1, values: n + 1)
    show cost(wp_method(Counter, extra: 0))
    assert Timer is equivalent to Slower
    assert Timer is deterministic
    show run(Timer, [wait(n), a])
    assert Timed in Class I
    show cost(wp_method(Timed, extra: 0))
    assert Known in Class I via reduction to TF
    show size(unfold(Known).states)
    show cost(complete_suite(Known, extra: 0))
    assert passes(Fuse, tolerance_suite(Fuse, steps: 2, horizon: n, grid: 10), tolerance: 0.5)
    assert tolerates(Fuse, [km(n), a], [0], tolerance: 0.5)
    assert Tolerant not in Class I
    assert Timeouts in Class II
    assert Instants not in Class II
    assert Late not in Class II
    assert Moody not in Class IV
    show chain_rate(Plain, depth: 2, stage: 3)
""")


def extended(bound: int) -> dict[str, str]:
    spec = f"""
        let n = {bound};
        machine Plain {{ initial state s {{ a / 0 -> s; b / 1 -> s; }} }}
        machine Counter {{
            var x: 0..=n = 0;
            initial state s {{
                a [x < n] / 0 -> s {{ x = x + 1; }}
                a [x == n] / 1 -> s;
                b / 0 -> s {{ x = 0; }}
            }}
        }}
        machine Timer {{ clock t; initial state s {{ a [t < n] / 0 -> s; a [t >= n] / 1 -> s {{ t = 0; }} }} }}
        machine Slower {{ clock t; initial state s {{ a [t <= n] / 0 -> s; a [t > n] / 1 -> s {{ t = 0; }} }} }}
        machine Fuse {{
            magnitude km;
            initial state new {{ a / 0 -> new; after km(n) -> worn; }}
            state worn {{ a / 1 -> worn; after km(n) -> worn; }}
        }}
        pair Timed = (tefsms(states: 1, vars: 0, values: 1, clocks: 1, horizon: n + 1), {{ Timer }});
        pair Known = (icms(states: 2, step: 1, max: n), {{ Fuse }});
        pair Tolerant = (icms(states: 3, above: 4), within(Fuse, 1));
        pair Timeouts = (timeout_machines(max: n), {{ Fuse }});
        pair Instants = (interval_machines(points: true), {{ Plain }});
        pair Late = (late_faults(a, b), {{ Counter }});
        pair Moody = (nfsms(), {{ Counter }});
    """
    return {"main.tspec": spec}


FAMILIES = [
    Family("random", 500, random_machine, ON_MACHINES),
    Family("chain", 200, chain, ON_MACHINES),
    Family("sinks", 500, sinks, ON_MACHINES),
    Family("one-input", 1000, one_input, ON_MACHINES),
    Family("many-inputs", 100, lambda inputs: random_machine(20, inputs), ON_MACHINES),
    Family("mutants", 10, random_machine, ON_MUTANTS),
    Family("matrix", 1000, matrix, [*ON_PAIRS, "assert Killing is as-strong as Hitting"]),
    Family("thresholds", 200, thresholds, ON_PAIRS),
    Family("functions", 10_000, functions, ON_FUNCTIONS),
    Family("values", 20_000, values, ON_VALUES),
    Family("system", 2000, lambda states: systems(states, False), ON_SYSTEMS),
    Family("system-chain", 2000, lambda states: systems(states, True), ON_SYSTEMS),
    Family("extended", 100, extended, ON_EXTENDED),
]
