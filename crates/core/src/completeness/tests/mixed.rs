//! Every kind of specification under mixed domains, against a list of all small machines. The
//! definitions are written out here, and share no code with the decider.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::deterministic::{spelt, structures};
use super::name;
use crate::completeness::{Caveat, any_escape, escape};
use crate::machine::{ANY_OUTPUT, Machine, Mealy, Step, Transition};
use crate::pair::{Domain, Family, Suite, Verdict};
use crate::solve::Budget;
use crate::words::Words;
use crate::{Alphabet, Idx, Input, Output, State, Word, random};

/// The specifications name two outputs. This one is for all others.
const OTHER: Output = Output(2);

/// A specification of up to five states, some of which may be unreachable or equivalent. Its names
/// are those that a witness would like to give to its own states and outputs.
pub fn specification(rng: &mut Rng) -> Machine {
    let states = [1, 2, 2, 2, 3, 3, 3, 4, 5][rng.usize(..9)];
    let (is_moore, keeps_targets) = (rng.u8(..4) == 0, rng.bool());
    let [gaps, alternatives] = [(); 2].map(|()| rng.u8(..3));
    let has_any = !is_moore && alternatives > 0 && rng.u8(..3) == 0;
    let shown = Vec::from_iter((0..states).map(|_| Output(rng.u32(..2))));
    let mut transitions = Vec::new();
    for (source, input) in State::range(states).flat_map(|s| Input::range(2).map(move |i| (s, i))) {
        let count = if rng.u8(..8) < gaps { 0 } else { 1 + u8::from(rng.u8(..6) < alternatives) };
        let usual = State::new(rng.usize(..states));
        for _ in 0..count {
            let target = if keeps_targets { usual } else { State::new(rng.usize(..states)) };
            let one = rng.u32(..2);
            let outputs = if has_any && rng.u8(..4) == 0 { 0..=OTHER.0 } else { one..=one };
            transitions.extend(outputs.map(Output).map(|output| Transition {
                source,
                input,
                output,
                target,
            }));
        }
    }
    let inputs = Alphabet::new(["increase", "wait(1)"].into_iter().collect());
    let outputs = ["other", "other_", ANY_OUTPUT].into_iter().take(2 + usize::from(has_any));
    let names = ["s", "s'", "s''", "s'4", ""].into_iter().take(states);
    let (outputs, names) = (Alphabet::new(outputs.collect()), Alphabet::new(names.collect()));
    let arcs = transitions.iter().map(|t| (t.source, t.input, t.target));
    match is_moore {
        true => Machine::moore(inputs, outputs, names, State(0), shown, arcs).unwrap(),
        false => Machine::new(inputs, outputs, names, State(0), transitions).unwrap(),
    }
}

/// The specification on sets of its states, which are bit masks.
struct Definition {
    /// By set, input and output. An undefined input has nothing.
    after: Vec<[Option<[u8; 3]>; 2]>,
    initial_output: Option<Output>,
}

impl Definition {
    fn of(machine: &Machine) -> Definition {
        let row = |set: usize, input: u32| {
            let (mut defining, mut next) = (0, [0; 3]);
            for t in
                machine.transitions().filter(|t| set >> t.source.0 & 1 == 1 && t.input.0 == input)
            {
                defining |= 1 << t.source.0;
                next[t.output.index()] |= 1 << t.target.0;
            }
            (defining == set).then_some(next)
        };
        let after =
            (0..1 << machine.states().len()).map(|set| [row(set, 0), row(set, 1)]).collect();
        Definition { after, initial_output: machine.initial_output() }
    }

    /// The longest prefix that some answers keep defined.
    fn runnable(&self, mut word: Word) -> Word {
        let mut sets = BTreeSet::from([1u8]);
        let length = word.iter().take_while(|input| {
            let rows = sets.iter().filter_map(|&set| self.after[usize::from(set)][input.index()]);
            sets = rows.flatten().filter(|&set| set != 0).collect();
            !sets.is_empty()
        });
        word.truncate(length.count());
        word
    }

    fn passes(&self, (machine, start): &Candidate, tests: &[Word]) -> bool {
        let passes = |test: &Word| {
            let mut set = 1;
            for (input, step) in test.iter().zip(machine.run(State(0), test)) {
                let Some(next) = self.after[set][input.index()] else { break };
                set = usize::from(next[step.output.index()]);
                if set == 0 {
                    return false;
                }
            }
            *start == self.initial_output
        };
        tests.iter().all(passes)
    }

    fn conforms(&self, (machine, start): &Candidate) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![(State(0), 1u8)]);
        while let Some((state, set)) = pending.pop() {
            for (input, step) in machine.moves(state) {
                let Some(next) = self.after[usize::from(set)][input.index()] else { continue };
                let pair = (step.target, next[step.output.index()]);
                if pair.1 == 0 {
                    return false;
                }
                pending.extend(seen.insert(pair).then_some(pair));
            }
        }
        *start == self.initial_output
    }
}

/// A minimal table, and its initial output if it is a Moore machine.
type Candidate = (Mealy, Option<Output>);

/// What a state shows, and answers to the words that tell up to three states apart.
type Behaviour = (Option<Output>, Vec<Output>);

fn behaviour(table: &Mealy, state: State, shown: Option<Output>, depth: usize) -> Behaviour {
    let (mut layer, mut answers) = (vec![state], Vec::new());
    for _ in 0..depth {
        let steps = Vec::from_iter(layer.iter().flat_map(|&state| table.row(state)));
        answers.extend(steps.iter().map(|step| step.output));
        layer = steps.iter().map(|step| step.target).collect();
    }
    (shown, answers)
}

/// Each behaviour of at most three states, once.
fn candidates(is_moore: bool) -> Vec<Candidate> {
    let mut all = Vec::new();
    for mut table in structures().into_iter().filter(|table| table.state_count() <= 3) {
        let places = if is_moore { table.state_count() } else { 2 * table.state_count() };
        for code in 0..3u32.pow(places as u32) {
            let digit = |place: u32| Output(code / 3u32.pow(place) % 3);
            for (state, input, step) in table.clone().transitions() {
                let output = digit(if is_moore { step.target.0 } else { 2 * state.0 + input.0 });
                table.set(state, input, Step { output, ..step });
            }
            let shown = |state: State| is_moore.then(|| digit(state.0));
            let behaviours = table.states().map(|state| behaviour(&table, state, shown(state), 2));
            if BTreeSet::from_iter(behaviours).len() == table.state_count() {
                all.push((table.clone(), shown(State(0))));
            }
        }
    }
    all
}

#[derive(Clone, Debug)]
pub enum Shape {
    All,
    States(usize),
    Near(Vec<Word>, usize),
    Merging(Vec<Word>),
    OutputFaults,
    FaultsIn(Vec<(State, Input)>),
    Both(Box<[Shape; 2]>),
    Either(Box<[Shape; 2]>),
}

impl Shape {
    pub fn random(rng: &mut Rng, machine: &Machine, depth: usize) -> Shape {
        let mut access = BTreeSet::from_iter((0..rng.usize(1..4)).map(|_| random::word(rng, 2, 2)));
        if rng.bool() {
            access =
                machine.cover().order.iter().map(|&state| machine.cover().word(state)).collect();
        }
        let parts =
            |rng: &mut Rng| Box::new([(); 2].map(|()| Shape::random(rng, machine, depth - 1)));
        match rng.u8(..if depth == 0 { 11 } else { 16 }) {
            0 => Shape::All,
            1..4 => Shape::States(rng.usize(1..=3)),
            4..7 => Shape::Near(Vec::from_iter(access), rng.usize(..2)),
            7 => Shape::Merging(Vec::from_iter(access)),
            8 if machine.table().is_ok() => Shape::OutputFaults,
            8..11 => {
                let place =
                    |_| (State::new(rng.usize(..machine.states().len())), Input(rng.u32(..2)));
                Shape::FaultsIn((0..3).map(place).collect())
            }
            11..14 => Shape::Both(parts(rng)),
            _ => Shape::Either(parts(rng)),
        }
    }

    /// `numbering` gives the names, and may be another machine than the specification.
    pub fn domain(&self, numbering: &Machine) -> Domain {
        let (states, inputs) = (numbering.states(), numbering.inputs());
        Domain::Described(match self {
            Shape::All => Family::All,
            Shape::States(most) => Family::States(*most),
            Shape::Near(access, extra) => Family::Near(spelt(numbering, access), *extra),
            Shape::Merging(access) => Family::Merging(spelt(numbering, access)),
            Shape::OutputFaults => Family::OutputFaults,
            Shape::FaultsIn(places) => Family::FaultsIn(
                places.iter().map(|&(s, i)| [states[s].clone(), inputs[i].clone()]).collect(),
            ),
            Shape::Both(parts) => {
                return parts[0].domain(numbering).intersection(parts[1].domain(numbering));
            }
            Shape::Either(parts) => {
                return parts[0].domain(numbering).union(parts[1].domain(numbering));
            }
        })
    }

    /// Whether it speaks of the specification's states, and not only of its behaviour.
    pub fn is_about_states(&self) -> bool {
        match self {
            Shape::OutputFaults | Shape::FaultsIn(_) => true,
            Shape::Both(parts) | Shape::Either(parts) => parts.iter().any(Shape::is_about_states),
            _ => false,
        }
    }

    fn admits(&self, candidate: &Candidate, specification: &Machine) -> bool {
        let table = &candidate.0;
        let ends = |access: &[Word], extra| {
            let tails = random::all_words(2, extra);
            let words = access
                .iter()
                .flat_map(|word| tails.iter().map(move |tail| [&word[..], tail].concat()));
            BTreeSet::from_iter(words.map(|word| table.after(State(0), &word))).len()
        };
        match self {
            Shape::All => true,
            Shape::States(most) => table.state_count() <= *most,
            Shape::Near(access, extra) => ends(access, *extra) == table.state_count(),
            Shape::Merging(access) => ends(access, 0) < access.len(),
            Shape::OutputFaults => is_mutant(candidate, specification, None),
            Shape::FaultsIn(places) => is_mutant(candidate, specification, Some(places)),
            Shape::Both(parts) => parts.iter().all(|part| part.admits(candidate, specification)),
            Shape::Either(parts) => parts.iter().any(|part| part.admits(candidate, specification)),
        }
    }
}

/// Tries each map from some of the specification's reachable states to those of the candidate.
fn is_mutant(
    (table, start): &Candidate,
    specification: &Machine,
    free: Option<&[(State, Input)]>,
) -> bool {
    let states = specification.cover().order;
    let shown = |own: State| {
        let arrival = table.transitions().find(|(.., step)| step.target == own);
        start.map(|start| arrival.map_or(start, |(.., step)| step.output))
    };
    (0..4usize.pow(states.len() as u32)).step_by(4).any(|code| {
        let image = |state: State| {
            let digit = code / 4usize.pow(states.iter().position(|&s| s == state)? as u32) % 4;
            (digit < table.state_count()).then(|| State::new(digit))
        };
        let is_matched = |state: State, input: Input, step: Step| {
            let mut declared =
                specification.transitions_from(state).filter(|t| t.input == input).peekable();
            match free {
                None => image(declared.next().map_or(state, |t| t.target)) == Some(step.target),
                Some(free) if free.contains(&(state, input)) || declared.peek().is_none() => {
                    states.iter().any(|&target| image(target) == Some(step.target))
                }
                Some(_) => declared
                    .any(|t| t.output == step.output && image(t.target) == Some(step.target)),
            }
        };
        states.iter().filter_map(|&state| Some((state, image(state)?))).all(|(state, own)| {
            (free.is_none() || shown(own) == specification.state_outputs().map(|all| all[state]))
                && table.moves(own).all(|(input, step)| is_matched(state, input, step))
        })
    })
}

/// All words of one length with some cut short or left out, which is often near the border.
pub fn suite(rng: &mut Rng, machine: &Machine) -> Vec<Word> {
    let (definition, longest, damage) = (Definition::of(machine), rng.usize(..=6), rng.u8(..8));
    let mut tests = random::all_words(2, longest);
    tests.retain(|test| test.len() == longest && rng.u8(..12) >= damage);
    tests.iter_mut().for_each(|test| test.truncate(longest.saturating_sub(rng.usize(..2))));
    tests.into_iter().map(|test| definition.runnable(test)).collect()
}

#[test]
fn verdicts_and_caveats_agree_with_all_small_machines() {
    let (all, mut methods) = ([candidates(false), candidates(true)], BTreeSet::new());
    let (mut flagged, mut unknown) = (0, 0);
    for mut rng in random::seeds(700) {
        let machine = specification(&mut rng);
        let (definition, tests) = (Definition::of(&machine), suite(&mut rng, &machine));
        let rival = (rng.u8(..5) == 0).then(|| suite(&mut rng, &machine));
        // Only with this bound is the list of machines the whole domain.
        let (mut shape, is_exact) = (Shape::random(&mut rng, &machine, 2), rng.u8(..4) > 0);
        if is_exact {
            shape = Shape::Both(Box::new([shape, Shape::States(3)]));
        }
        let all = &all[usize::from(machine.initial_output().is_some())];
        let passing = || all.iter().filter(|candidate| definition.passes(candidate, &tests));
        let escapes = passing().any(|candidate| {
            !rival.as_ref().map_or_else(
                || definition.conforms(candidate),
                |rival| definition.passes(candidate, rival),
            ) && shape.admits(candidate, &machine)
        });
        let suite = Suite::for_machine(&machine, &spelt(&machine, &tests)).unwrap();
        let (suite, case) = (
            suite.under(shape.domain(&machine)),
            format!("{machine:?}\n{tests:?}\n{shape:?}\n{rival:?}"),
        );
        let (rival, is_for_a_reader) =
            (rival.map(|rival| Words::from_words(rival).unwrap()), rng.bool());
        let decide = if is_for_a_reader { escape } else { any_escape };
        match decide(&suite, rival.as_ref(), &Budget::new(200_000_000)).unwrap() {
            Verdict::Proved(proof) => {
                assert!(!escapes, "{proof:?}\n{case}");
                methods.extend(proof.arguments.iter().map(name));
                if is_exact && is_for_a_reader && rival.is_none() {
                    let is_vacuous = !passing().any(|candidate| shape.admits(candidate, &machine));
                    assert_eq!(!proof.caveats.is_empty(), is_vacuous, "{proof:?}\n{case}");
                    flagged += usize::from(proof.caveats == [Caveat::NoCorrectCandidate]);
                }
            }
            Verdict::Refuted(witness) => {
                assert!(escapes || !is_exact, "{witness:?}\n{case}");
                methods.insert(format!("found by {}", name(&witness.origin)));
            }
            Verdict::Unknown(progress) => {
                assert!(!is_exact, "{progress:?}\n{case}");
                unknown += 1;
            }
        }
    }
    for method in ["StateCounting", "FreeTransitions", "AllStates", "Sat", "found by Sat"] {
        assert!(methods.contains(method), "{method}: {methods:?}");
    }
    assert!(flagged > 3 && unknown <= 2 * random::factor(), "{flagged} {unknown}");
}

fn as_machine((table, start): &Candidate, like: &Machine) -> Machine {
    let outputs = Alphabet::new(["other", "other_", "x"].into_iter().collect());
    let (inputs, states) = (like.inputs().clone(), random::names('q', table.state_count()));
    let Some(start) = *start else {
        return Machine::named(table, inputs, outputs, states).unwrap();
    };
    let mut shown = vec![start; table.state_count()];
    table.transitions().for_each(|(.., step)| shown[step.target] = step.output);
    let arcs = table.transitions().map(|(state, input, step)| (state, input, step.target));
    Machine::moore(inputs, outputs, states, State(0), shown, arcs).unwrap()
}

#[test]
fn listed_machines_are_judged_by_the_same_definitions() {
    let (all, mut outcomes) = ([candidates(false), candidates(true)], [0; 2]);
    for mut rng in random::seeds(400) {
        let machine = specification(&mut rng);
        let (definition, mut tests) = (Definition::of(&machine), suite(&mut rng, &machine));
        tests.truncate(rng.usize(..4));
        let (shape, all) = (
            Shape::random(&mut rng, &machine, 1),
            &all[usize::from(machine.initial_output().is_some())],
        );
        let listed = Vec::from_iter((0..20).map(|_| {
            let among = all.len() >> rng.u32(..8);
            &all[rng.usize(..among)]
        }));
        let (domain, budget) = (shape.domain(&machine), Budget::default());
        for candidate in &listed {
            let is_member =
                domain.contains(&as_machine(candidate, &machine), Some(&machine), &budget);
            assert_eq!(
                is_member,
                Ok(Some(shape.admits(candidate, &machine))),
                "{machine:?}\n{shape:?}\n{candidate:?}"
            );
        }
        let escapes = listed.iter().any(|candidate| {
            definition.passes(candidate, &tests)
                && !definition.conforms(candidate)
                && shape.admits(candidate, &machine)
        });
        let listed = Domain::Listed(
            listed.iter().map(|candidate| as_machine(candidate, &machine)).collect(),
        );
        let suite = Suite::for_machine(&machine, &spelt(&machine, &tests))
            .unwrap()
            .under(listed)
            .under(domain);
        match escape(&suite, None, &budget).unwrap() {
            Verdict::Proved(_) if !escapes => outcomes[0] += 1,
            Verdict::Refuted(_) if escapes => outcomes[1] += 1,
            other => panic!("{other:?}\n{machine:?}\n{tests:?}\n{shape:?}"),
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}
