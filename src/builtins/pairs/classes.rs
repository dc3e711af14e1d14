//! Claims about testability classes, and reductions between pairs.

use std::sync::Arc;

use tspec_core::finite::BitMatrix;
use tspec_core::solve::Budget;
use tspec_core::words::Operation;

use crate::builtins::signature::{Builtin, Sig, Sig::*, function, operator, property, required};
use crate::narrate::{Account, pairs, spell};
use crate::pairs::class::{from_class_one, in_class};
use crate::pairs::listing::{Detail, listed};
use crate::pairs::{Judged, caveats, escape, suite_of, tie_to};
use crate::value::{self, Stop, Unknown, Value, unpack};

pub const CLASSES: [&str; 5] = ["I", "II", "III", "IV", "V"];

pub static TABLE: &[Builtin] = &[
    operator(
        "in Class",
        &[required("pair", Pair), required("class", Num)],
        Bool,
        "Whether the pair is in a testability class, I to V.",
        |call| in_class(&call.pair(0)?, call.count(1)?, call.budget)?.claim(call),
    ),
    operator(
        "via",
        &[required("pair", Pair), required("class", Num), required("suite", Sig::TESTS)],
        Bool,
        "The suite is complete, so the pair is in every class; in Class II only if its candidates are countable.",
        |call| {
            let (pair, class, budget) = (call.pair(0)?, call.count(1)?, call.budget);
            let judged = escape(&suite_of(&pair, call.set(2)?, Some(2))?, None, budget)?;
            from_class_one(&pair, class, unlabelled(judged), budget)?.claim(call)
        },
    ),
    operator(
        "via",
        &[required("pair", Pair), required("class", Num), required("reduction", Reduction)],
        Bool,
        "The reduction is sound for the pair, and its target is in Class I.",
        |call| {
            let (pair, reduction) = (call.pair(0)?, unpack!(call.value(2)?, Reduction));
            let (sound, target) = (
                soundness(&pair, &reduction, call.budget)?,
                in_class(&reduction.target, 1, call.budget)?,
            );
            if target.escapes {
                let summary = format!(
                    "{} is not in Class I: {}",
                    reduction.target.name, target.account.summary
                );
                return call.verdict(false, || Account { summary, ..target.account });
            }
            let note = format!(
                "{} reduces to {}, which is in Class I: {}.",
                pair.name, reduction.target.name, target.account.summary
            );
            Judged {
                account: if sound.escapes { sound.account } else { sound.account.note(note) },
                ..sound
            }
            .claim(call)
        },
    ),
    property(
        "sound",
        &[required("reduction", Reduction)],
        "It turns every complete suite of its target into a complete suite of its source.",
        |call| {
            let reduction = unpack!(call.value(0)?, Reduction);
            soundness(&reduction.source, &reduction, call.budget)?.claim(call)
        },
    ),
    function(
        "translate",
        &[required("reduction", Reduction), required("suite", Set(&TargetTest))],
        AnySuite,
        "The tests of the reduction's source that stand for these tests of its target.",
        |call| {
            let reduction = unpack!(call.value(0)?, Reduction);
            let tests = suite_of(&reduction.target, call.set(1)?, Some(1))?.tests;
            tie_to(
                &reduction.source,
                union(images(&reduction, tests.members()?, call.budget)?)?,
                None,
            )
        },
    ),
];

fn unlabelled(judged: Judged) -> Judged {
    Judged { account: Account { labels: Vec::new(), ..judged.account }, ..judged }
}

fn images(
    reduction: &value::Reduction,
    tests: impl Iterator<Item = Value>,
    budget: &Budget,
) -> Result<Vec<value::Set>, Stop> {
    let image = |test: Value| match reduction.rule.0(test.clone(), budget) {
        Ok(image) => Ok(image.as_set().expect("a test stands for a set")),
        Err(why) => Err(pairs::failed(why, "the reduction", &test)),
    };
    tests.map(image).collect()
}

pub fn union(mut sets: Vec<value::Set>) -> Result<value::Set, Stop> {
    while sets.len() > 1 {
        let join = |pair: &[value::Set]| pair[0].combine(Operation::Union, &pair[pair.len() - 1]);
        sets = sets.chunks(2).map(join).collect::<Result<_, _>>()?;
    }
    Ok(sets.pop().map_or_else(|| value::Set::new(Vec::new()), Ok)?)
}

/// Whether the reduction loses nothing for `source`, which may be its own under hypotheses.
fn soundness(
    source: &Arc<value::Pair>,
    reduction: &value::Reduction,
    budget: &Budget,
) -> Result<Judged, Stop> {
    let target = &reduction.target;
    if target.function().is_none_or(|function| function.admit_table().is_err()) {
        let reason = format!(
            "{} has infinitely many tests, so the reduction cannot be tried on each",
            target.name
        );
        return Err(Unknown { reason, ..Unknown::default() }.into());
    }
    let model = listed(target, Detail::StandIns, budget)?.columns(target, None, budget)?;
    let images = images(reduction, model.tests.members(), budget)?;
    let used = suite_of(source, union(images.clone())?, None)?.tests;
    let listing = listed(source, Detail::StandIns, budget)?;
    let device = listing.columns(source, Some(&used), budget)?;
    let mut translation = BitMatrix::new(images.len(), device.tests.len())?;
    for (test, image) in images.iter().enumerate() {
        device.numbers(image)?.ones().for_each(|column| translation.insert(test, column));
    }
    let Some((suite, couple)) =
        device.table.lost_in_translation(&model.table, &translation, budget)?
    else {
        let summary = format!(
            "for each couple of {}, the tests whose translations miss it are not complete for {}",
            source.name, target.name
        );
        let mut warnings = caveats(&listing, device.table.couple_count());
        if model.table.missed_count(&model.table.all_tests()) > 0 {
            warnings.push((
                crate::source::Code::Vacuous,
                format!("this holds only because no suite is complete for {}", target.name),
            ));
        }
        return Ok(Judged::proved(Account::new("enumeration", summary), warnings));
    };
    let translated = union(suite.ones().map(|test| images[test].clone()).collect())?;
    let missed = pairs::escaped(
        &listing.couple(couple),
        &translated,
        &listing.separators(source, couple, budget)?,
        None,
    );
    let [suite, translated] =
        [model.set(&suite)?, translated].map(|tests| spell::brief(&Value::Set(tests)));
    let summary = format!(
        "{suite} is complete for {}, but in its translation {translated}, {}",
        target.name, missed.summary
    );
    let account = Account { summary, help: None, labels: Vec::new(), ..missed };
    Ok(Judged::refuted(account, None))
}
