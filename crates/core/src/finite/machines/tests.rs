use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::finite::{bits, cases};
use crate::machine::Transition;
use crate::solve::Optimum;
use crate::{Input, Output, random};

struct Case {
    correct: Vec<Machine>,
    faulty: Vec<Machine>,
    relation: Arc<Relation>,
}

impl Case {
    fn random(rng: &mut Rng, most_faulty: usize) -> Case {
        let other = |rng: &mut Rng| {
            let partial = rng.u8(..4) == 0;
            let base = random::named(&random::machine(rng, 3, 2, 2, partial));
            let extra = Transition {
                source: State(rng.u32(..3)),
                input: Input(rng.u32(..2)),
                output: Output(rng.u32(..2)),
                target: State(rng.u32(..3)),
            };
            let transitions =
                base.transitions().chain((rng.u8(..4) == 0).then_some(extra)).collect();
            Machine::new(
                base.inputs().clone(),
                base.outputs().clone(),
                base.states().clone(),
                State(0),
                transitions,
            )
            .unwrap()
        };
        let correct: Vec<Machine> =
            (0..1 + u8::from(rng.u8(..4) == 0)).map(|_| other(rng)).collect();
        let mut faulty = correct[0].mutants().unwrap();
        faulty.extend(other(rng).mutants().unwrap().into_iter().take(2));
        faulty.extend([other(rng), other(rng)]);
        rng.shuffle(&mut faulty);
        faulty.truncate(most_faulty);
        let relation = if rng.u8(..8) == 0 { cases::relation(rng) } else { Relation::default() };
        Case { correct, faulty, relation: Arc::new(relation) }
    }

    fn machines(&self) -> Machines {
        let Case { correct, faulty, relation } = self;
        Machines::new(
            correct[0].inputs(),
            correct[0].outputs(),
            correct,
            faulty,
            relation.clone(),
            &Budget::default(),
        )
        .unwrap()
    }

    /// The couples that a word distinguishes, by comparing every two answers.
    fn effect(&self, word: &[Input]) -> Bits {
        let are_apart = |good: &Vec<Output>, bad: &Vec<Output>| {
            let mut defined = good.iter().zip(bad).take_while(|(good, _)| **good != Output::NONE);
            defined.any(|(&good, &bad)| self.relation.tells(good, bad))
        };
        let couples =
            self.faulty.iter().flat_map(|bad| self.correct.iter().map(move |good| (good, bad)));
        let distinguished = couples.enumerate().filter(|(_, (good, bad))| {
            answers(good, word)
                .iter()
                .all(|good| answers(bad, word).iter().all(|bad| are_apart(good, bad)))
        });
        bits::set_of(self.correct.len() * self.faulty.len(), distinguished.map(|entry| entry.0))
    }

    fn missed(&self, suite: &Words) -> Bits {
        bits::complement(
            &suite.iter().fold(self.effect(&[]), |all, word| &all | &self.effect(&word)),
        )
    }
}

/// Every answer of a machine, with `NONE` from where it has no transition.
fn answers(machine: &Machine, word: &[Input]) -> BTreeSet<Vec<Output>> {
    let mut runs = vec![(Vec::new(), machine.initial())];
    for &input in word {
        let extend = |(answer, state): &(Vec<Output>, State)| {
            let taken = machine.transitions().filter(|t| (t.source, t.input) == (*state, input));
            let mut steps: Vec<_> = taken.map(|t| (t.output, t.target)).collect();
            steps.extend(steps.is_empty().then_some((Output::NONE, State::NONE)));
            Vec::from_iter(
                steps
                    .into_iter()
                    .map(|(output, target)| ([&answer[..], &[output]].concat(), target)),
            )
        };
        runs = runs.iter().flat_map(extend).collect();
    }
    runs.into_iter().map(|run| run.0).collect()
}

fn suite(rng: &mut Rng, most: usize, longest: usize) -> Words {
    Words::from_words((0..rng.usize(..=most)).map(|_| random::word(rng, 2, longest))).unwrap()
}

fn cost(suite: &Words) -> u64 {
    suite.maximal().unwrap().iter().map(|word| word.len() as u64 + 1).sum()
}

#[test]
fn scores_and_tables_agree_with_listing_all_answers() {
    let budget = Budget::default();
    for mut rng in random::seeds(200) {
        let (case, tests) = (Case::random(&mut rng, 30), suite(&mut rng, 6, 6));
        let machines = case.machines();
        let score = machines.score(&tests, &budget).unwrap();
        assert_eq!(score.missed, case.missed(&tests));
        let columns = machines.table(&tests, &budget).unwrap().rows.transposed();
        assert!(
            tests.iter().enumerate().all(|(test, word)| columns.set(test) == case.effect(&word))
        );

        let completion = machines.completion(&score, &budget).unwrap();
        let left = case.missed(&Words::from_words(tests.iter().chain(completion)).unwrap());
        assert!(
            left.is_subset(
                &machines.score(&Words::all(2, 0, 60).unwrap(), &budget).unwrap().missed
            )
        );
        assert_eq!(machines.inseparable(&score, &budget).unwrap().is_some(), !left.is_clear());
    }
}

#[test]
fn no_suite_of_short_words_is_cheaper_than_the_cheapest() {
    let (words, mut solved) = (random::all_words(2, 4), 0);
    for mut rng in random::seeds(150) {
        let (case, kept, slack) =
            (Case::random(&mut rng, 4), suite(&mut rng, 2, 2), rng.usize(..3));
        let effects: Vec<Bits> = words.iter().map(|word| case.effect(word)).collect();
        let given = bits::complement(&case.missed(&kept));
        let pairs = (0..words.len()).flat_map(|a| (0..=a).map(move |b| (a, b)));
        let enough = pairs
            .filter(|&(a, b)| (&(&effects[a] | &effects[b]) | &given).count_zeroes(..) <= slack);
        let least = enough
            .map(|(a, b)| {
                cost(
                    &Words::from_words(kept.iter().chain([words[a].clone(), words[b].clone()]))
                        .unwrap(),
                )
            })
            .min();
        let from = rng.bool().then(|| Words::from_words(&words).unwrap());
        let budget = if rng.bool() { Budget::default() } else { Budget::new(6_000) };
        let (best, lower) =
            match case.machines().cheapest_suite(from.as_ref(), &kept, slack, &budget) {
                Ok(Optimum::Exact(best)) => (best.clone(), cost(&best)),
                Ok(Optimum::Open { best, lower, .. }) => (best.unwrap(), lower),
                Ok(Optimum::Impossible) => {
                    assert_eq!(least, None);
                    continue;
                }
                Err(halt) => {
                    assert_eq!(halt, Halt::Exhausted);
                    continue;
                }
            };
        assert!(
            case.missed(&best).count_ones(..) <= slack
                && kept.iter().all(|word| best.contains(&word))
        );
        assert!(least.is_none_or(|least| lower <= least));
        solved += 1;
    }
    assert!(solved > 60, "{solved} cheapest suites");
}
