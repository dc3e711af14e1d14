//! Every verdict against a direct simulation, on seeded small systems.

mod simulation;

use std::collections::BTreeSet;

use fastrand::Rng;
use simulation::{actions, can, length, observations, outcomes, queue_traces};

use super::runs::Runs;
use super::*;
use crate::machine::Machine;
use crate::pair::Verdict;
use crate::random::{all_words, names, seeds};
use crate::solve::Budget;
use crate::words::Words;
use crate::{Alphabet, Idx, Input, Output, State};

const SEMANTICS: [Semantics; 3] = [Semantics::Io, Semantics::Block, Semantics::Queue];
const LONGEST: usize = 5;

#[derive(Clone, Copy)]
struct Shape {
    inputs: u32,
    outputs: u32,
    is_acyclic: bool,
    is_well_structured: bool,
    has_internal: bool,
}

impl Shape {
    fn random(rng: &mut Rng) -> Shape {
        Shape {
            inputs: rng.u32(1..=2),
            outputs: rng.u32(1..=2),
            is_acyclic: rng.u8(..4) == 0,
            is_well_structured: rng.u8(..3) == 0,
            has_internal: rng.u8(..3) == 0,
        }
    }

    fn admits(self, system: &Lts) -> bool {
        system.output_cycle().is_none()
            && (!self.is_acyclic || system.visible_cycle().is_none())
            && (!self.is_well_structured || system.hasty_inputs().next().is_none())
    }

    fn build(self, states: u32, initial: Vec<State>, transitions: &[Transition]) -> Lts {
        let names = (
            names('i', self.inputs as usize),
            names('o', self.outputs as usize),
            names('s', states as usize),
        );
        Lts::new(names, initial, transitions).unwrap()
    }

    fn transition(self, rng: &mut Rng, states: u32) -> Transition {
        let action = match rng.u8(..5) {
            0 if self.has_internal => Action::Internal,
            1 | 2 => Action::Output(Output(rng.u32(..self.outputs))),
            _ => Action::Input(Input(rng.u32(..self.inputs))),
        };
        Transition { source: State(rng.u32(..states)), action, target: State(rng.u32(..states)) }
    }

    fn system(self, rng: &mut Rng) -> Lts {
        self.sized(rng.u32(1..=5), rng)
    }

    fn sized(self, states: u32, rng: &mut Rng) -> Lts {
        let initial = if rng.u8(..4) == 0 {
            vec![State(0), State(rng.u32(..states))]
        } else {
            vec![State(0)]
        };
        let mut system = self.build(states, initial.clone(), &[]);
        for _ in 0..3 * states {
            let more = [system.transitions(), &[self.transition(rng, states)]].concat();
            system = Some(self.build(states, initial.clone(), &more))
                .filter(|s| self.admits(s))
                .unwrap_or(system);
        }
        system
    }

    /// A few edits, most of which some equivalence may overlook.
    fn variant(self, rng: &mut Rng, original: &Lts) -> Lts {
        let mut system = original.clone();
        for _ in 0..rng.u8(1..=4) {
            let (new, mut all) = (State::new(system.states.len()), system.transitions().to_vec());
            let Some(at) = rng.choice(0..all.len()) else { break };
            let (first, next) = (all[at], system.transitions_from(all[at].target));
            match (rng.u8(..5), rng.choice(next)) {
                (0, _) => all.push(self.transition(rng, new.0)),
                (1, _) => drop(all.swap_remove(at)),
                (2, Some(&second)) => all.extend([
                    Transition { action: second.action, target: new, ..first },
                    Transition { action: first.action, source: new, ..second },
                ]),
                _ => {
                    all.push(Transition { target: new, ..first });
                    let kept = next.iter().filter(|_| rng.u8(..4) > 0);
                    all.extend(kept.map(|&step| Transition { source: new, ..step }));
                }
            }
            let edited = self.build(new.0 + 1, system.initial().to_vec(), &all);
            system = Some(edited).filter(|edited| self.admits(edited)).unwrap_or(system);
        }
        system
    }

    fn rivals(self, rng: &mut Rng) -> Rivals {
        let system = self.system(rng);
        Rivals::new(&system, &self.variant(rng, &system))
    }
}

/// The verdict, after checking it against all observations up to a length.
fn checked(
    rivals: &Rivals,
    semantics: Semantics,
    longest: usize,
    steps: u64,
) -> Verdict<Proof, Witness, Progress> {
    let verdict = rivals.equivalence(semantics, &Budget::new(steps)).unwrap();
    let seen = rivals.systems.each_ref().map(|system| observations(system, semantics, longest));
    let shortest = seen[0].symmetric_difference(&seen[1]).map(length).min();
    let context = || format!("{semantics:?} {verdict:?} {:?}", rivals.systems);
    match &verdict {
        Verdict::Proved(_) => assert_eq!(shortest, None, "{}", context()),
        Verdict::Unknown(progress) => {
            assert!(shortest.is_none_or(|found| found >= progress.depth), "{}", context())
        }
        Verdict::Refuted(Witness { side, observation }) => {
            let size = Some(length(observation)).filter(|&size| size <= longest);
            assert_eq!(shortest, size, "{}", context());
            assert_eq!(seen[*side].contains(observation), size.is_some(), "{}", context());
            assert!(!seen[1 - side].contains(observation), "{}", context());
        }
    }
    verdict
}

fn truth<P, W, U>(verdict: &Verdict<P, W, U>) -> Option<bool> {
    match verdict {
        Verdict::Proved(_) => Some(true),
        Verdict::Refuted(_) => Some(false),
        Verdict::Unknown(_) => None,
    }
}

#[test]
fn verdicts_agree_with_the_queues_and_block_and_queue_each_imply_io() {
    let (mut kinds, mut proofs) = (BTreeSet::new(), std::collections::HashSet::new());
    for mut rng in seeds(700) {
        let shape = Shape::random(&mut rng);
        let rivals = shape.rivals(&mut rng);
        let verdicts = SEMANTICS.map(|semantics| checked(&rivals, semantics, LONGEST, 3_000_000));
        let [io, block, queue] = verdicts.each_ref().map(truth);
        assert!(io != Some(false) || (block != Some(true) && queue != Some(true)));
        assert!(!shape.is_acyclic || (io.is_some() && block.is_some() && queue.is_some()));
        if shape.is_well_structured {
            assert!(block.unwrap() <= (io == Some(true) && queue == Some(true)));
        }
        kinds.insert([io, block, queue]);
        for verdict in &verdicts {
            if let Verdict::Proved(proof) = verdict {
                proofs.insert(std::mem::discriminant(proof));
            }
        }
    }
    for separation in [[true, true, false], [true, false, true], [true, false, false]] {
        assert!(kinds.contains(&separation.map(Some)), "no sample is {separation:?}");
    }
    assert!(proofs.len() >= 3);
}

#[test]
fn a_small_budget_claims_no_more_depth_than_it_searched() {
    let unknown = seeds(300).filter(|rng| {
        let mut rng = rng.clone();
        let rivals = Shape::random(&mut rng).rivals(&mut rng);
        truth(&checked(&rivals, rng.choice(SEMANTICS).unwrap(), LONGEST, rng.u64(..3_000)))
            .is_none()
    });
    assert!(unknown.count() > 30);
}

#[test]
fn counting_decides_systems_with_one_input_and_one_output() {
    let mut equal = 0;
    for mut rng in seeds(600) {
        let shape = Shape { inputs: 1, outputs: 1, is_acyclic: false, ..Shape::random(&mut rng) };
        let (rivals, budget) = (shape.rivals(&mut rng), Budget::default());
        let joint = rivals.joint().without_internal_cycles();
        let runs = Runs::new(&joint.graph, 1, Semantics::Io);
        let found = unary::difference(&runs, &joint.initial, &budget).unwrap();
        let answers = |n: usize| {
            rivals.systems.each_ref().map(|s| s.responses(&vec![Input(0); n], &budget).unwrap())
        };
        match &found {
            None => assert!((0..25).map(answers).all(|[left, right]| left == right)),
            Some(Witness { side, observation }) => {
                let shown =
                    rivals.systems.each_ref().map(|s| s.shows(observation, &budget).unwrap());
                assert!(shown[*side] && !shown[1 - side]);
            }
        }
        match checked(&rivals, Semantics::Io, LONGEST, Budget::DEFAULT_STEPS) {
            Verdict::Refuted(witness) => {
                assert_eq!(
                    Some(length(&witness.observation)),
                    found.map(|w| length(&w.observation))
                )
            }
            verdict => {
                assert_eq!((truth(&verdict), found), (Some(true), None));
                equal += 1;
            }
        }
    }
    assert!(equal > 100);
}

#[test]
fn the_cones_of_a_system_are_the_counts_of_its_responses() {
    const MOST: i64 = 24;
    for mut rng in seeds(300) {
        let shape = Shape { inputs: 1, outputs: 1, is_acyclic: false, ..Shape::random(&mut rng) };
        let (system, budget) = (shape.sized(rng.u32(3..12), &mut rng), Budget::default());
        let (runs, initial) = Runs::of(&system, Semantics::Io);
        let mut counts = BTreeSet::new();
        for cone in unary::cones(&runs, &initial, &budget).unwrap() {
            let [flat, steep] = cone.periods.0;
            let times = (0..=MOST).flat_map(|i| (0..=MOST).map(move |j| (i, j)));
            let members =
                times.map(|(i, j)| [0, 1].map(|at| cone.base[at] + i * flat[at] + j * steep[at]));
            counts.extend(members.filter(|member| member[0] <= MOST));
        }
        let mut expected = BTreeSet::new();
        for inputs in 0..=MOST {
            let responses = system.responses(&vec![Input(0); inputs as usize], &budget).unwrap();
            expected.extend(responses.iter().map(|outputs| [inputs, outputs.len() as i64]));
        }
        assert_eq!(counts, expected, "{system:?}");
    }
}

#[test]
fn listed_observations_are_those_of_the_queues() {
    for mut rng in seeds(300) {
        let (system, budget) = (Shape::random(&mut rng).system(&mut rng), Budget::default());
        let (traces, letters) = (queue_traces(&system, LONGEST), actions(&system));
        let spelt = |words: Words| -> BTreeSet<Vec<Action>> {
            words.iter().map(|word| word.iter().map(|&n| letters[n]).collect()).collect()
        };
        for kind in [None, Some(Deadlock::Empty), Some(Deadlock::Blocked)] {
            let ending =
                traces.iter().filter(|t| t.1.iter().any(|&found| kind.is_none_or(|k| k == found)));
            let listed = system.deadlocked_traces(LONGEST, kind, &budget).unwrap();
            assert_eq!(spelt(listed), ending.map(|t| t.0.clone()).collect());
        }

        let all: BTreeSet<_> = traces.into_iter().map(|t| t.0).collect();
        let mut tracks = all.clone();
        for trace in &all {
            for &input in letters.iter().filter(|letter| letter.is_input()) {
                tracks.remove(&[&trace[..], &[input]].concat());
            }
            for at in
                (1..trace.len()).filter(|&at| trace[at - 1].is_output() && trace[at].is_input())
            {
                let mut delayed = trace.clone();
                delayed.swap(at - 1, at);
                tracks.remove(&delayed);
            }
        }
        assert_eq!(spelt(system.tracks(LONGEST, &budget).unwrap()), tracks, "{system:?}");

        let blocks = system.blocks(LONGEST, &budget).unwrap().into_iter().map(Observation::Blocks);
        assert_eq!(BTreeSet::from_iter(blocks), observations(&system, Semantics::Block, LONGEST));

        let mut responses = BTreeSet::new();
        for inputs in all_words(system.inputs.len(), LONGEST) {
            let outputs = system.responses(&inputs, &budget).unwrap();
            let found = outputs.iter().map(|outputs| {
                Observation::Response(Block {
                    inputs: inputs.clone(),
                    outputs: outputs.iter().map(|letter| Output(letter.0)).collect(),
                })
            });
            responses.extend(found.filter(|response| length(response) <= LONGEST));
        }
        assert_eq!(responses, observations(&system, Semantics::Io, LONGEST));
    }
}

#[test]
fn the_replay_accepts_exactly_the_observations_of_a_system() {
    for mut rng in seeds(100) {
        let shape = Shape::random(&mut rng);
        let systems = [shape.system(&mut rng), shape.system(&mut rng)];
        for semantics in SEMANTICS {
            let [own, others] = systems.each_ref().map(|system| observations(system, semantics, 4));
            for observation in own.union(&others) {
                let shown = systems[0].shows(observation, &Budget::default());
                assert_eq!(shown, Ok(own.contains(observation)), "{observation:?} {systems:?}");
            }
        }
    }
}

#[test]
fn may_and_must_agree_with_all_short_tests() {
    let mut kinds = BTreeSet::new();
    for mut rng in seeds(500) {
        let shape = Shape { outputs: 1, has_internal: rng.u8(..4) > 0, ..Shape::random(&mut rng) };
        let (rivals, budget) = (shape.rivals(&mut rng), Budget::default());
        let letters = actions(&rivals.systems[0]);
        let (mut may, mut must) = (None, None);
        for word in all_words(letters.len(), 4) {
            let trace: Vec<_> = word.iter().map(|&n| letters[n]).collect();
            let [left, right] = rivals.systems.each_ref().map(|system| outcomes(system, &trace));
            may = may.or((left.0 != right.0).then_some(trace.len()));
            must = must.or((left.1 != right.1).then_some(trace.len()));
        }
        let found = [rivals.may_difference(&budget), rivals.must_difference(&budget)];
        let lengths =
            found.map(|test| test.unwrap().map(|test| test.trace.len()).filter(|&n| n <= 4));
        assert_eq!(lengths, [may, must], "{:?}", rivals.systems);
        kinds.insert([may.is_none(), must.is_none()]);
    }
    assert_eq!(kinds.len(), 4);
}

#[test]
fn bisimilar_classes_are_the_greatest_bisimulation() {
    for mut rng in seeds(500) {
        let graph = Shape::random(&mut rng).rivals(&mut rng).joint().graph;
        let all = graph.states().flat_map(|a| graph.states().map(move |b| (a, b)));
        let mut related: BTreeSet<_> = all.clone().collect();
        let matches = |a, b, related: &BTreeSet<_>| {
            graph
                .from(a)
                .iter()
                .all(|t| graph.targets(b, t.action).any(|u| related.contains(&(t.target, u))))
        };
        while let Some(&(a, b)) = related.iter().find(|pair| !matches(pair.0, pair.1, &related)) {
            related.retain(|&pair| pair != (a, b) && pair != (b, a));
        }
        let classes = bisimulation::bisimilar_classes(&graph, &Budget::default()).unwrap();
        assert_eq!(related, all.filter(|&(a, b)| classes[a] == classes[b]).collect());
    }
}

#[test]
fn a_receptive_system_takes_every_input_and_keeps_its_transitions() {
    for mut rng in seeds(200) {
        let system = Shape::random(&mut rng).system(&mut rng);
        let is_receptive = |system: &Lts| {
            let takes = |input| {
                system.graph.states().all(|s| can(system, s, |a| a == Action::Input(input)))
            };
            system.inputs.numbers().all(takes)
        };
        assert_eq!(system.refusals().next().is_none(), is_receptive(&system));
        for unexpected in [Unexpected::Discard, Unexpected::Die] {
            let made = system.made_receptive(unexpected).unwrap();
            assert!(is_receptive(&made));
            assert!(system.transitions().iter().all(|old| made.transitions().contains(old)));
            assert_eq!(made == system, is_receptive(&system));
        }
    }
}

#[test]
fn a_reported_cycle_is_one() {
    let mut cycles = 0;
    for mut rng in seeds(300) {
        let shape = Shape::random(&mut rng);
        let transitions: Vec<_> = (0..7).map(|_| shape.transition(&mut rng, 5)).collect();
        let system = shape.build(5, vec![State(0)], &transitions);
        // Five outputs in a row repeat a state.
        let reached = system.reached();
        let mut states: BTreeSet<State> = State::range(5).filter(|&state| reached[state]).collect();
        for _ in 0..5 {
            let steps = simulation::drift(&system, states)
                .into_iter()
                .flat_map(|s| system.transitions_from(s));
            states = steps.filter(|t| t.action.is_output()).map(|t| t.target).collect();
        }
        assert_eq!(system.output_cycle().is_none(), states.is_empty());
        let Some(cycle) = system.output_cycle() else { continue };
        for (step, next) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            assert!(
                transitions.contains(step) && !step.action.is_input() && step.target == next.source
            );
        }
        cycles += 1;
    }
    assert!(cycles > 30);
}

#[test]
fn machines_are_equivalent_exactly_when_their_systems_are_block_equivalent() {
    let mut counts = [0; 2];
    for mut rng in seeds(1500) {
        let shape = Shape { is_well_structured: true, ..Shape::random(&mut rng) };
        let (rivals, budget) = (shape.rivals(&mut rng), Budget::default());
        let machines = rivals.systems.each_ref().map(|system| {
            let BlockMachine { table, answers, states } = system.as_mealy(true, &budget).ok()?;
            let outputs =
                Alphabet::new(answers.iter().map(|answer| format!("{answer:?}")).collect());
            Machine::named(&table, system.inputs.clone(), outputs, states.into()).ok()
        });
        let is_same = truth(&rivals.equivalence(Semantics::Block, &budget).unwrap()).unwrap();
        match machines {
            [Some(left), Some(right)] => {
                assert_eq!(left.divergence(&right).unwrap().is_none(), is_same);
                counts[usize::from(is_same)] += 1;
            }
            [None, None] => {}
            _ => assert!(!is_same),
        }
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}
