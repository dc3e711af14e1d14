//! Claims about testability classes, and reductions between pairs.

use std::sync::Arc;

use tspec_core::finite::BitMatrix;
use tspec_core::solve::Budget;
use tspec_core::words::Operation;

use crate::builtins::entry::builtins;
use crate::narrate::{Account, pairs, spell};
use crate::pairs::class::{from_class_one, in_class};
use crate::pairs::listing::{Detail, listed};
use crate::pairs::{Judged, caveats, escape, suite_of, tie_to};
use crate::value::{self, Stop, Unknown, Value};

pub const CLASSES: [&str; 5] = ["I", "II", "III", "IV", "V"];

builtins!(
    /// Whether the pair is in a testability class, I to V.
    /// Example: `Programs in Class I`
    #[operator("in Class", written = "{pair} in Class N")]
    fn is_in_class(call: &mut Call, pair: Pair, class: Count) -> Bool {
        in_class(&pair, class, call.budget)?.claim(call)
    }

    /// The suite is complete, so the pair is in every class; in Class II only if its candidates are
    /// countable.
    /// Example: `Programs in Class I via { 3 }`
    #[operator("via", written = "{pair} in Class N via {suite}")]
    fn via_suite(call: &mut Call, pair: Pair, class: Count, suite: At<Tests>) -> Bool {
        let budget = call.budget;
        let judged = escape(&suite_of(&pair, suite.value, Some(suite.position))?, None, budget)?;
        from_class_one(&pair, class, unlabelled(judged), budget)?.claim(call)
    }

    /// The reduction is sound for the pair, and its target is in Class I.
    /// Example: `Programs in Class I via Same`
    #[operator("via", written = "{pair} in Class N via {reduction}")]
    fn via_declared_reduction(
        call: &mut Call,
        pair: Pair,
        _class: Count,
        reduction: Reduction,
    ) -> Bool {
        let (sound, target) = (
            soundness(&pair, &reduction, call.budget)?,
            in_class(&reduction.target, 1, call.budget)?,
        );
        if target.escapes {
            let summary =
                format!("{} is not in Class I: {}", reduction.target.name, target.account.summary);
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
    }

    /// It turns every complete suite of its target into a complete suite of its source.
    /// Example: `Same is sound`
    #[property]
    fn sound(call: &mut Call, reduction: Reduction) -> Bool {
        soundness(&reduction.source, &reduction, call.budget)?.claim(call)
    }

    /// The tests of the reduction's source that stand for these tests of its target.
    /// Example: `translate(Same, { 3 }) == { 3 }`
    fn translate(call: &mut Call, reduction: Reduction, suite: At<Set<TargetTest>>) -> AnySuite {
        let tests = suite_of(&reduction.target, suite.value, Some(suite.position))?.tests;
        tie_to(&reduction.source, union(images(&reduction, tests.members()?, call.budget)?)?, None)
    }
);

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
