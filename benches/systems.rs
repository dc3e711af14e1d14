//! The time to compare two transition systems, from their transitions in memory to the verdict.
//!
//! `cargo bench --bench systems -- [TEXT]` runs the cases whose name contains `TEXT`.

use std::time::Instant;

use fastrand::Rng;
use tspec_core::State;
use tspec_core::lts::{Action, Lts, Rivals, Semantics, Transition};
use tspec_core::pair::Verdict;
use tspec_core::random::names;
use tspec_core::solve::Budget;
use tspec_core::{Input, Output};

const STATES: u32 = 100_000;
const SYMBOLS: u32 = 4;

type Case = (&'static str, fn(&mut Rng) -> [Draft; 2]);

const CASES: &[Case] = &[
    ("deterministic, renumbered", |rng| twice(random(rng, STATES, 0), |same| same)),
    ("nondeterministic, renumbered", |rng| twice(random(rng, STATES, 30), |same| same)),
    ("early against late choices", |rng| choices(rng, 0)),
    ("nondeterministic, early against late choices", |rng| choices(rng, 30)),
    ("one output changed", |rng| twice(random(rng, STATES, 0), with_fault)),
    ("nondeterministic, one output changed", |rng| twice(random(rng, STATES, 5), with_fault)),
    ("a ring, one output changed", |_| twice(ring(), with_fault)),
    ("2^30 subsets", |_| [guesser(30, &[&[0], &[1]]), guesser(30, &[&[0, 1]])]),
    ("2^30 subsets, unequal", |_| [guesser(30, &[&[0], &[1]]), guesser(31, &[&[0, 1]])]),
    ("2^300 subsets", |_| [guesser(300, &[&[0], &[1]]), guesser(300, &[&[0, 1]])]),
];

fn main() {
    let only = std::env::args().skip(1).find(|argument| argument != "--bench").unwrap_or_default();
    println!("case\tstates\tsemantics\tseconds\tsteps\tverdict");
    for (name, make) in CASES.iter().filter(|case| case.0.contains(&only)) {
        let mut rng = Rng::with_seed(1);
        let [left, right] = make(&mut rng).map(|draft| draft.shuffled(&mut rng));
        for semantics in [Semantics::Block, Semantics::Io, Semantics::Queue] {
            let (start, budget) = (Instant::now(), Budget::default());
            let verdict = Rivals::new(&left, &right).equivalence(semantics, &budget);
            let seconds = start.elapsed().as_secs_f64();
            let verdict = match verdict.expect("no case outputs for ever") {
                Verdict::Proved(proof) => format!("{proof:?}"),
                Verdict::Refuted(_) => "refuted".into(),
                Verdict::Unknown(progress) => format!("{progress:?}"),
            };
            let (sizes, steps) =
                ([&left, &right].map(|s| s.states.len()), Budget::DEFAULT_STEPS - budget.left());
            println!("{name}\t{sizes:?}\t{semantics:?}\t{seconds:.3}\t{steps}\t{verdict}");
        }
    }
}

/// State 0 is initial.
#[derive(Clone, Default)]
struct Draft(Vec<Transition>);

impl Draft {
    fn add(&mut self, source: u32, action: Action, target: u32) {
        self.0.push(Transition { source: State(source), action, target: State(target) });
    }

    /// Numbers the states at random, so that memory is not visited in order.
    fn shuffled(self, rng: &mut Rng) -> Lts {
        let count = self.0.iter().map(|t| t.source.max(t.target).0 + 1).max().unwrap_or(1);
        let mut numbers: Vec<State> = (0..count).map(State).collect();
        rng.shuffle(&mut numbers);
        let renumber = |t: &Transition| Transition {
            source: numbers[t.source],
            action: t.action,
            target: numbers[t.target],
        };
        let symbols = SYMBOLS as usize;
        let names = (names('i', symbols), names('o', symbols), names('s', numbers.len()));
        Lts::new(names, vec![numbers[0]], &self.0.iter().map(renumber).collect::<Vec<_>>()).unwrap()
    }
}

fn twice(draft: Draft, change: fn(Draft) -> Draft) -> [Draft; 2] {
    [draft.clone(), change(draft)]
}

/// Even states read and odd ones write. So many in a hundred inputs have a second target.
fn random(rng: &mut Rng, states: u32, forks: u8) -> Draft {
    let mut draft = Draft::default();
    for state in (0..states).step_by(2) {
        draft.add(state + 1, Action::Output(Output(rng.u32(..SYMBOLS))), (state + 2) % states);
        draft.add(state, Action::Input(Input(0)), state + 1);
        for input in 0..SYMBOLS {
            for _ in 0..u8::from(input > 0) + u8::from(rng.u8(..100) < forks) {
                draft.add(state, Action::Input(Input(input)), rng.u32(..states));
            }
        }
    }
    draft
}

/// Changes the last output.
fn with_fault(mut draft: Draft) -> Draft {
    if let Some(last) = draft.0.iter_mut().rfind(|transition| transition.action.is_output()) {
        last.action = Action::Output(Output(u32::from(last.action == Action::Output(Output(0)))));
    }
    draft
}

fn ring() -> Draft {
    let mut draft = Draft::default();
    for state in (0..STATES).step_by(2) {
        draft.add(state, Action::Input(Input(0)), state + 1);
        draft.add(state + 1, Action::Output(Output(0)), (state + 2) % STATES);
    }
    draft
}

/// Two systems that are not bisimilar: one picks its output as it reads, the other afterwards.
/// So many in a hundred inputs may also be answered with nothing.
fn choices(rng: &mut Rng, forks: u8) -> [Draft; 2] {
    const GROUP: u32 = 1 + 2 * SYMBOLS;
    let groups = STATES.div_ceil(GROUP);
    let (mut early, mut late) = (Draft::default(), Draft::default());
    for state in (0..groups).map(|group| group * GROUP) {
        for input in 0..SYMBOLS {
            if rng.u8(..100) < forks {
                let target = rng.u32(..groups) * GROUP;
                early.add(state, Action::Input(Input(input)), target);
                late.add(state, Action::Input(Input(input)), target);
            }
            let (writer, first) = (state + 1 + 2 * input, rng.u32(..SYMBOLS));
            for option in 0..2 {
                let output = Action::Output(Output((first + option) % SYMBOLS));
                let target = rng.u32(..groups) * GROUP;
                early.add(state, Action::Input(Input(input)), writer + option);
                early.add(writer + option, output, target);
                late.add(state, Action::Input(Input(input)), writer);
                late.add(writer, Action::Internal, writer + 1);
                late.add(writer + option, output, target);
            }
        }
    }
    [early, late]
}

/// It may output `length` inputs after one of each group's. Determinised, it must remember them all.
/// The two systems are those of Bonchi and Pous: equivalent, but not bisimilar.
fn guesser(length: u32, groups: &[&[u32]]) -> Draft {
    let mut draft = Draft::default();
    for (waiting, group) in (1..).step_by(length as usize + 2).zip(groups) {
        draft.add(0, Action::Internal, waiting);
        (0..2).for_each(|input| draft.add(waiting, Action::Input(Input(input)), waiting));
        group
            .iter()
            .for_each(|&input| draft.add(waiting, Action::Input(Input(input)), waiting + 1));
        for state in waiting + 1..=waiting + length {
            (0..2).for_each(|input| draft.add(state, Action::Input(Input(input)), state + 1));
        }
        draft.add(waiting + length + 1, Action::Output(Output(0)), 0);
    }
    draft
}
