//! Functions that are right or wrong on whole parts of the inputs. There are too many to list, but
//! those that are wrong on a single part stand for all.

use num_bigint::BigUint;
use num_traits::One;

use super::bits::{self, BitMatrix, Bits};
use super::{Function, Relation, Score, Table};
use crate::solve::Limit;
use crate::{Idx, Output};

/// Disjoint, non-empty sets that cover the inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition {
    parts: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartitionFlaw {
    Repeats(usize),
    Lacks(usize),
}

impl Partition {
    pub fn new(inputs: usize, mut parts: Vec<Vec<usize>>) -> Result<Partition, PartitionFlaw> {
        let mut seen = Bits::with_capacity(inputs);
        if let Some(&input) = parts.iter().flatten().find(|&&input| seen.put(input)) {
            return Err(PartitionFlaw::Repeats(input));
        }
        parts.retain(|part| !part.is_empty());
        seen.zeroes()
            .next()
            .map_or(Ok(Partition { parts }), |input| Err(PartitionFlaw::Lacks(input)))
    }

    /// Each input on its own, which assumes nothing.
    pub fn finest(inputs: usize) -> Partition {
        Partition { parts: (0..inputs).map(|input| vec![input]).collect() }
    }

    pub fn parts(&self) -> &[Vec<usize>] {
        &self.parts
    }

    /// The partition that assumes both: parts that overlap are right or wrong together.
    pub fn joined(&self, other: &Partition) -> Partition {
        let inputs = self.parts.iter().map(Vec::len).sum();
        let mut classes = crate::graph::UnionFind::<u32>::new(inputs);
        for part in self.parts.iter().chain(&other.parts) {
            part.iter().for_each(|&input| _ = classes.union(part[0] as u32, input as u32));
        }
        let mut parts = vec![Vec::new(); inputs];
        (0..inputs).for_each(|input| parts[classes.find(input as u32) as usize].push(input));
        parts.retain(|part| !part.is_empty());
        parts.sort_unstable();
        Partition { parts }
    }

    /// Whether a deterministic candidate is right or wrong on the whole of each part.
    pub fn admits(&self, candidate: &Function, specification: &Function) -> bool {
        let is_right =
            |input: usize| specification.answer(input).contains(&candidate.answer(input)[0]);
        let is_uniform =
            |part: &Vec<usize>| part.iter().all(|&input| is_right(input) == is_right(part[0]));
        candidate.is_deterministic() && self.parts.iter().all(is_uniform)
    }
}

/// The faulty functions that are uniform on one of some partitions. One is right on an input when the
/// specification allows its answer.
///
/// Its *stand-ins* are each wrong on one part, and show it as little as the relation allows, or on
/// one more input. Whatever escapes one suite and not another, some stand-in does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uniform {
    specification: Function,
    /// The parts of all the partitions.
    parts: Vec<Vec<usize>>,
    is_one_partition: bool,
    /// For each input, the wrong outputs that look like a right one, and those that do not.
    wrong: Vec<[Wrong; 2]>,
    /// A part, and an input on which the fault shows though it need not.
    stand_ins: Vec<(usize, Option<usize>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Wrong {
    count: usize,
    first: Option<Output>,
}

impl Uniform {
    pub fn new(
        specification: Function,
        outputs: usize,
        partitions: Vec<Partition>,
        relation: &Relation,
    ) -> Uniform {
        let classify = |right: &[Output]| {
            [false, true].map(|shows| {
                let is_wrong = |other: &Output| {
                    !right.contains(other) && relation.tells_all(right, &[*other]) == shows
                };
                let mut others = Output::range(outputs).filter(is_wrong);
                match shows {
                    true if relation.is_inequality() => {
                        Wrong { count: outputs - right.len(), first: others.next() }
                    }
                    false if relation.is_inequality() => Wrong { count: 0, first: None },
                    _ => Wrong { first: others.clone().next(), count: others.count() },
                }
            })
        };
        let mut known = rustc_hash::FxHashMap::default();
        let wrong = specification
            .answers()
            .map(|right| *known.entry(right).or_insert_with(|| classify(right)));
        let wrong: Vec<[Wrong; 2]> = wrong.collect();
        let is_one_partition = partitions.len() == 1;
        let parts: Vec<Vec<usize>> =
            partitions.into_iter().flat_map(|partition| partition.parts).collect();
        let mut stand_ins = Vec::new();
        for (number, part) in parts.iter().enumerate() {
            if part.iter().any(|&input| wrong[input].iter().all(|kind| kind.count == 0)) {
                continue;
            }
            let is_free = |&&input: &&usize| wrong[input].iter().all(|kind| kind.count > 0);
            stand_ins.push((number, None));
            stand_ins.extend(part.iter().filter(is_free).map(|&input| (number, Some(input))));
        }
        Uniform { specification, parts, is_one_partition, wrong, stand_ins }
    }

    /// The inputs on which a stand-in is wrong, and whether that shows.
    pub fn faults(&self, stand_in: usize) -> impl Iterator<Item = (usize, bool)> {
        let (part, shown) = self.stand_ins[stand_in];
        let shows = move |input| shown == Some(input) || self.wrong[input][0].count == 0;
        self.parts[part].iter().map(move |&input| (input, shows(input)))
    }

    pub fn stand_in(&self, number: usize) -> Function {
        let mut outputs: Vec<Output> =
            self.specification.answers().map(|answer| answer[0]).collect();
        for (input, shows) in self.faults(number) {
            outputs[input] =
                self.wrong[input][usize::from(shows)].first.expect("there is a wrong output");
        }
        Function::deterministic(outputs)
    }

    /// The table of the stand-ins.
    pub fn table(&self) -> Result<Table, Limit> {
        let mut rows = BitMatrix::new(self.stand_ins.len(), self.specification.input_count())?;
        for row in 0..rows.height() {
            self.faults(row).filter(|fault| fault.1).for_each(|(input, _)| rows.insert(row, input));
        }
        Ok(Table::of_kills(rows))
    }

    /// The score against the stand-ins.
    pub fn score(&self, suite: &Bits) -> Score {
        let must_show = |&input: &usize| suite[input] && self.wrong[input][0].count == 0;
        let is_caught: Vec<bool> =
            self.parts.iter().map(|part| part.iter().any(must_show)).collect();
        let is_missed = |&number: &usize| {
            let (part, shown) = self.stand_ins[number];
            !is_caught[part] && shown.is_none_or(|input| !suite[input])
        };
        let faulty = self.stand_ins.len();
        Score { correct: 1, faulty, missed: bits::set_of(faulty, (0..faulty).filter(is_missed)) }
    }

    /// How many faulty functions pass the suite, if there is just one partition.
    pub fn passing(&self, suite: &Bits) -> Option<BigUint> {
        let ways = |&input: &usize| {
            let [hidden, shown] = self.wrong[input];
            BigUint::from(hidden.count + if suite[input] { 0 } else { shown.count })
        };
        let right = |&input: &usize| BigUint::from(self.specification.answer(input).len());
        let correct = |part: &Vec<usize>| product(part.iter().map(right).collect());
        let options = |part: &Vec<usize>| product(part.iter().map(ways).collect()) + correct(part);
        let all = |count: &dyn Fn(&Vec<usize>) -> BigUint| {
            product(self.parts.iter().map(count).collect())
        };
        self.is_one_partition.then(|| all(&options) - all(&correct))
    }
}

/// Multiplies numbers of like size, which is far quicker than one by one.
fn product(mut factors: Vec<BigUint>) -> BigUint {
    while factors.len() > 1 {
        factors = factors.chunks(2).map(|pair| pair.iter().product()).collect();
    }
    factors.pop().unwrap_or_else(BigUint::one)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finite::cases;
    use crate::random;
    use crate::solve::Budget;

    #[test]
    fn the_stand_ins_judge_suites_as_all_functions_do() {
        let budget = Budget::default();
        let all: Vec<Function> = (0..81)
            .map(|n| {
                Function::deterministic([n % 3, n / 3 % 3, n / 9 % 3, n / 27].map(Output).into())
            })
            .collect();
        for mut rng in random::seeds(300) {
            let [first, second] = [(); 2].map(|()| {
                let mut parts = vec![Vec::new(); 5];
                (0..4).for_each(|input| parts[rng.usize(..5)].push(input));
                Partition::new(4, parts).unwrap()
            });
            let (specification, relation) =
                (cases::function(&mut rng, 4, true), cases::relation(&mut rng));
            let is_faulty = |f: &&Function| {
                f.answers()
                    .zip(specification.answers())
                    .any(|(own, right)| !right.contains(&own[0]))
                    && first.admits(f, &specification)
                    && second.admits(f, &specification)
            };
            let faulty: Vec<&Function> = all.iter().filter(is_faulty).collect();
            let table_of = |faulty: &[&Function]| {
                Table::of_functions(4, &[&specification], faulty, &relation, &budget).unwrap()
            };
            let uniform =
                Uniform::new(specification.clone(), 3, vec![first.joined(&second)], &relation);
            let stand_ins: Vec<Function> =
                (0..uniform.stand_ins.len()).map(|n| uniform.stand_in(n)).collect();
            assert!(stand_ins.iter().all(|f| is_faulty(&f)));
            assert_eq!(uniform.table(), Ok(table_of(&Vec::from_iter(&stand_ins))));

            let suites = [(); 2].map(|()| cases::subset(&mut rng, 4));
            let listed =
                suites.each_ref().map(|suite| table_of(&faulty).score(suite, &budget).unwrap());
            let described = suites.each_ref().map(|suite| uniform.score(suite));
            assert_eq!(
                uniform.table().unwrap().score(&suites[0], &budget).as_ref(),
                Ok(&described[0])
            );
            assert_eq!(uniform.passing(&suites[0]), Some(listed[0].missed_count().into()));
            assert_eq!(described[0].missed_count() == 0, listed[0].missed_count() == 0);
            assert_eq!(
                described[0].escape_from(&described[1]).is_some(),
                listed[0].escape_from(&listed[1]).is_some()
            );
        }
    }
}
