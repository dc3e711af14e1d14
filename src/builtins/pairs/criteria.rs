//! Criteria: what a suite must include, and how two such demands compare.

use std::sync::Arc;

use tspec_core::finite::{self, BitMatrix, Bits};
use tspec_core::solve::Budget;
use tspec_core::wording::counted;
use tspec_core::words::{Operation, Words};

use crate::builtins::Call;
use crate::builtins::arguments::At;
use crate::builtins::entry::builtins;
use crate::narrate::verdicts::{Judged, caveat};
use crate::narrate::{Account, pairs, spell};
use crate::pairs::columns::Columns;
use crate::pairs::listing::{self, Detail, listed};
use crate::pairs::numbering::assemble;
use crate::pairs::suite::union;
use crate::pairs::{escape, open, suite, suite_of};
use crate::source::Code;
use crate::value::{
    self, EvalError, Listing, Obligations, Outcome, Scorer, Space, Stop, Value, unpack,
};

builtins!(
    /// A suite must have a test from each set.
    /// Example: `One is adequate for hits({ { 0, 1 } })`
    fn hits(call: &mut Call, sets: Set<Tests>) -> Criterion {
        let sets = sets.members()?.map(|set| set.as_set().expect("the members are sets")).collect();
        Ok(unbound(Obligations::Hits(sets)))
    }

    /// A suite must catch each of these candidates that is not correct.
    /// Example: `One is adequate for kills({ odd })`
    fn kills(call: &mut Call, candidates: Set<Behaviour>) -> Criterion {
        Ok(unbound(Obligations::Kills(candidates.listed_with_repeats().into())))
    }

    /// It meets the criterion.
    /// Example: `One is not adequate for Each`
    #[property("adequate for")]
    fn adequate_for(call: &mut Call, suite: At<AnySuite>, criterion: Criterion) -> Bool {
        let budget = call.budget;
        match &criterion.obligations {
            Obligations::Hits(sets) => {
                for set in sets.iter() {
                    budget.spend(20 + set.listed_with_repeats().len() * 8)?;
                    if set.combine(Operation::Intersection, &suite.tests)?.is_empty() {
                        return call.verdict(false, || {
                            Account::evaluated(format!(
                                "it has no test from {}",
                                spell::brief(&Value::Set(set.clone()))
                            ))
                        });
                    }
                }
                call.verdict(true, || {
                    Account::evaluated(format!(
                        "it has a test from each of {}",
                        counted(sets.len(), "set")
                    ))
                })
            }
            Obligations::Kills(candidates) => {
                let pair = criterion.subject.as_ref().unwrap_or(&suite.pair);
                let whole = Some(Arc::new(to_kill(candidates, pair, budget)?));
                let pair = Arc::new(value::Pair {
                    whole,
                    assumed: Vec::new(),
                    ..value::Pair::clone(pair)
                });
                escape(
                    &suite_of(&pair, suite.tests.clone(), Some(suite.position), budget)?,
                    None,
                    budget,
                )?
                .claim(call)
            }
        }
    }

    /// Whether every suite that meets the first criterion meets the second.
    /// Example: `subsumes(Each, Killing)`
    fn subsumes(call: &mut Call, criterion: At<Criterion>, other: At<Criterion>) -> Bool {
        let (criteria, [first, second], pair) = operands(call, [criterion, other]);
        let common = common(&criteria, pair.as_ref(), None, call.budget)?;
        let failing = common.criteria[0].suite_failing(&common.criteria[1], call.budget)?;
        call.verdict(failing.is_none(), || match failing {
            Some(suite) => Account::new(
                "enumeration",
                format!("{} meets {first} and not {second}", common.spell(&suite)),
            ),
            None => Account::new(
                "enumeration",
                format!("each obligation of {second} includes one of {first}"),
            ),
        })
    }

    /// If a non-reducible suite for the other catches a faulty candidate, every suite for this one
    /// does (Hierons's Definition 9).
    /// Example: `Each is as-strong as Killing`
    #[property("as-strong as")]
    fn as_strong_as(call: &mut Call, criterion: At<Criterion>, other: At<Criterion>) -> Bool {
        compare(call, [criterion, other], &[0])
    }

    /// Each is as strong as the other.
    /// Example: `Each is equivalent to Killing`
    #[property("equivalent to")]
    fn equivalent_to(call: &mut Call, criterion: At<Criterion>, other: At<Criterion>) -> Bool {
        compare(call, [criterion, other], &[0, 1])
    }
);

fn unbound(obligations: Obligations) -> Value {
    Value::Criterion(Arc::new(value::Criterion { obligations, subject: None }))
}

/// The candidates to catch, against the correct ones of the pair.
fn to_kill(candidates: &[Value], pair: &value::Pair, budget: &Budget) -> Result<Listing, Stop> {
    let correct = listing::correct_members(pair, pair.function(), budget)?;
    let correct = correct.ok_or_else(|| {
        EvalError::new(
            Code::Inapplicable,
            "`kills` needs a pair whose correct candidates are listed",
        )
    })?;
    let (correct, faulty) = listing::distinct(pair, correct, candidates.to_vec(), budget)?;
    assemble(pair, correct, faulty, budget)
}

/// Two criteria over the same numbered tests.
struct Common {
    tests: Space,
    criteria: Vec<finite::Criterion>,
    /// For machines, the words that the tests are.
    words: Option<value::Set>,
}

/// Numbers enough tests to stand for all, as far as the criteria and the faulty candidates of
/// `judged` can tell them apart.
fn common(
    criteria: &[Arc<value::Criterion>; 2],
    pair: Option<&Arc<value::Pair>>,
    judged: Option<&Listing>,
    budget: &Budget,
) -> Result<Common, Stop> {
    let (mut mentioned, mut killed) = (Vec::new(), Vec::new());
    for criterion in criteria {
        killed.push(match &criterion.obligations {
            Obligations::Hits(sets) => {
                mentioned.extend_from_slice(sets);
                None
            }
            Obligations::Kills(candidates) => {
                Some(to_kill(candidates, pair.ok_or_else(without_subject)?, budget)?)
            }
        });
    }
    let mut mentioned = union(mentioned)?;
    if let Some(pair) = pair {
        mentioned = suite_of(pair, mentioned, None, budget)?.tests;
    }
    let listings: Vec<&Listing> = killed.iter().flatten().chain(judged).collect();
    let (tests, words) = match (pair, listings.first()) {
        (Some(pair), _)
            if pair.function().is_some_and(|function| function.admit_table().is_ok()) =>
        {
            (suite::inputs(pair).clone(), None)
        }
        (Some(pair), Some(first)) => {
            let faulty =
                listings.iter().flat_map(|listing| listing.faulty.iter().cloned()).collect();
            let Scorer::Machines(machines) =
                assemble(pair, first.correct.clone(), faulty, budget)?.scorer
            else {
                unreachable!("the pair is of machines")
            };
            // Marking each longer word too sets a mentioned word apart from those that go on from it.
            let inputs = unpack!(&pair.example, Machine).machine.inputs().len();
            let marked = suite::words(&mentioned).concat(&Words::all(inputs, 0, 1)?)?;
            let marked = Space::new(&suite::word_set(pair, marked.clone()))
                .map(|_| Vec::from_iter(marked.iter()))?;
            let pool = suite::word_set(pair, machines.whole_pool(&marked, budget).map_err(open)?);
            let words =
                suite_of(pair, pool.combine(Operation::Union, &mentioned)?, None, budget)?.tests;
            (Space::new(&words)?, Some(words))
        }
        _ => (Space::new(&mentioned)?, None),
    };
    let tabulate = |(criterion, killed): (&Arc<value::Criterion>, &Option<Listing>)| match (
        &criterion.obligations,
        killed.as_ref().zip(pair),
    ) {
        (_, Some((listing, pair))) => {
            let Columns { table, .. } = listing.columns(pair, words.as_ref(), budget)?;
            Ok(finite::Criterion::of_couples(Arc::unwrap_or_clone(table)))
        }
        (Obligations::Hits(sets), None) => {
            let mut obligations = BitMatrix::new(sets.len(), tests.len())?;
            for (row, set) in sets.iter().enumerate() {
                suite::numbers(&tests, set)?.ones().for_each(|test| obligations.insert(row, test));
            }
            Ok(finite::Criterion { obligations })
        }
        (Obligations::Kills(_), None) => unreachable!("its candidates were listed"),
    };
    let criteria = criteria.iter().zip(&killed).map(tabulate).collect::<Result<_, Stop>>()?;
    Ok(Common { tests, criteria, words })
}

pub fn without_subject() -> EvalError {
    EvalError::new(Code::Misplaced, "these criteria are not about any pair")
        .help("declare one with `criterion C for P = …;`")
}

impl Common {
    fn spell(&self, tests: &Bits) -> String {
        self.tests
            .subset(tests.ones())
            .map_or_else(|_| "a suite".into(), |tests| spell::within(&Value::Set(tests), 24))
    }
}

/// The two criteria, their names, and the pair that they are about.
type Operands = ([Arc<value::Criterion>; 2], [tspec_core::Symbol; 2], Option<Arc<value::Pair>>);

fn operands(call: &Call, [first, second]: [At<Arc<value::Criterion>>; 2]) -> Operands {
    let criteria = [first.value, second.value];
    let names =
        [(first.position, "the first criterion"), (second.position, "the second criterion")]
            .map(|(side, plain)| call.caller.name_of(side).unwrap_or(plain.into()));
    let pair = criteria.iter().find_map(|criterion| criterion.subject.clone());
    (criteria, names, pair)
}

/// The criterion on each of the `sides` must be as strong as the other.
fn compare(call: &mut Call, criteria: [At<Arc<value::Criterion>>; 2], sides: &[usize]) -> Outcome {
    let ((criteria, names, pair), budget) = (operands(call, criteria), call.budget);
    let pair = pair.ok_or_else(without_subject)?;
    let listing = listed(&pair, Detail::StandIns, budget)?;
    if listing.correct.len() > 1 {
        let message = format!(
            "criteria are compared against one specification, but {} has {}",
            pair.name,
            counted(listing.correct.len(), "correct candidate")
        );
        return Err(EvalError::new(Code::Inapplicable, message).into());
    }
    let common = common(&criteria, Some(&pair), Some(&listing), budget)?;
    let table = listing.columns(&pair, common.words.as_ref(), budget)?.table;
    for &side in sides {
        if let Some((faulty, missing, catching)) =
            common.criteria[side].weakness(&common.criteria[1 - side], &table, budget)?
        {
            let couple = listing.couple(finite::Couple { correct: 0, faulty });
            let missed = pairs::escaped(&couple, &common.tests.subset(missing.ones())?, &[], None);
            let summary = format!(
                "{} meets {} and misses {}",
                common.spell(&missing),
                names[side],
                pairs::name(&couple[1])
            );
            let note = format!(
                "{} is non-reducible for {}, and catches it.",
                common.spell(&catching),
                names[1 - side]
            );
            return call.verdict(false, || {
                Account { summary, labels: Vec::new(), help: None, ..missed }.note(note)
            });
        }
    }
    let both = if sides.len() > 1 { ", and the other way round" } else { "" };
    let summary = format!(
        "each faulty candidate that a non-reducible suite for {} can catch fails on a whole obligation of {}{both}",
        names[1], names[0]
    );
    let warnings = listing.caveats(table.couple_count()).iter().map(caveat).collect();
    Judged { holds: true, account: Account::new("enumeration", summary), warnings }.claim(call)
}
