//! Why a described pair is in a class, or is not.

use tspec_core::classes::{Class, Derivation, Escape, Fact, Flaw, Problem, Reason, Statement};
use tspec_core::pair::{Family, Pair};
use tspec_core::{Symbol, ratio};

use super::escapes::escape;
use super::reductions::amount;
use super::{Account, extended, spell};

/// A fact about a pair, why it holds, and the machine that shows it if there is one.
pub struct Ground {
    pub fact: Fact,
    pub reason: String,
    pub example: Option<Account>,
}

impl Ground {
    pub fn new(fact: Fact, reason: impl Into<String>) -> Ground {
        Ground { fact, reason: reason.into(), example: None }
    }
}

pub fn derivation(derivation: &Derivation, grounds: &[Ground]) -> Account {
    let used = || derivation.facts.iter().map(|&fact| &grounds[fact]);
    let given = used().map(|ground| {
        format!("    {}: {}", statement(Statement::Given(ground.fact)), ground.reason)
    });
    let derived = derivation
        .rules
        .iter()
        .map(|rule| format!("    so {} ({})", statement(rule.conclusion), rule.source));
    let steps = given.chain(derived).collect::<Vec<_>>().join("\n");
    let summary = used().next_back().map_or("every pair is", |ground| &ground.reason);
    let mut account =
        Account::new("class rules", summary).note(format!("The derivation:\n{steps}"));
    if let Some(example) = used().find_map(|ground| ground.example.as_ref()) {
        account.notes.extend(example.notes.iter().cloned());
        account.exhibit = example.exhibit.clone();
    }
    account
}

pub fn class(class: Class) -> String {
    format!("Class {class:?}")
}

fn statement(statement: Statement) -> String {
    match statement {
        Statement::In(which) => format!("it is in {}", class(which)),
        Statement::Outside(which) => format!("it is not in {}", class(which)),
        Statement::Given(fact) => match fact {
            Fact::Finite => "the candidates are finitely many",
            Fact::Countable => "the candidates are countable",
            Fact::Uncountable => "the candidates are uncountable",
            Fact::FiniteSuite => "a finite suite is complete",
            Fact::CountableSuite => "a countable suite is complete",
            Fact::Separated => "some test catches each faulty candidate",
            Fact::Twins => "no test catches one faulty candidate",
            Fact::Escaping => "each finite suite misses a faulty candidate",
            Fact::Crowd => "one test catches infinitely many",
            Fact::Sparse => "each test catches only finitely many",
            Fact::Isolated => "uncountably many tests are needed",
        }
        .into(),
    }
}

/// What is known of a pair that no rule classifies.
pub fn known(grounds: &[Ground]) -> Vec<String> {
    let known = |ground: &Ground| {
        format!("It is known that {}: {}.", statement(Statement::Given(ground.fact)), ground.reason)
    };
    grounds.iter().map(known).collect()
}

pub fn ground(fact: Fact, reason: &Reason, pair: &Pair, name: &str) -> Ground {
    let word = |symbols: &[Symbol]| extended::word(symbols, pair.specification.inputs());
    let text = match reason {
        Reason::Reduces(bounds) if bounds.problem == Problem::Mealy => {
            format!(
                "each candidate behaves like a machine with at most {}",
                amount(&bounds.states, "state")
            )
        }
        Reason::Reduces(bounds) => {
            format!("the pair belongs to {}, which reduces to TF", bounds.problem.name())
        }
        Reason::FewWords => {
            format!("{name} defines only finitely many words on which a candidate can be wrong")
        }
        Reason::AccessApart => {
            format!("{name} tells all access words apart, and a machine that merges two cannot")
        }
        Reason::Parts => "this holds for each part of the union".into(),
        Reason::Listed => "they are listed".into(),
        Reason::FewShapes => {
            "the states and thresholds are bounded, and one run shows each faulty candidate".into()
        }
        Reason::FiniteText => "each has a finite description".into(),
        Reason::RealParameters => "each real number is a threshold or bound of another one".into(),
        Reason::Words => {
            "two deterministic machines that differ do so on a word, with rational delays if any"
                .into()
        }
        Reason::RealWords => {
            "two deterministic machines that differ do so on a word with real delays".into()
        }
        Reason::LateAnswer => format!(
            "{name} defines ever longer words, and a machine can be wrong only after the longest test"
        ),
        Reason::SharedState([first, second]) => format!(
            "{} and {} reach one state of {name}, so a machine can merge them and be wrong only after the longest test",
            word(first),
            word(second)
        ),
        Reason::FirstAnswer(input) => {
            format!("machines of any size answer [{}] wrongly", spell::symbol(input))
        }
        Reason::OnePerLength => {
            "there is a faulty machine for each number of repeats, and a test has only so many"
                .into()
        }
        Reason::Instants => {
            "a transition can be wrong at any one real instant, and a test visits finitely many"
                .into()
        }
        Reason::Family(found) => {
            let mut example = escape(found, pair, name);
            if fact == Fact::Escaping {
                let sample = format!("all words of {} steps", Pair::SAMPLE_LENGTH);
                example.notes.insert(0, format!("For example, one passes {sample}. Assert that a suite is complete to see the one for that suite."));
            }
            return Ground { fact, reason: family(found, pair, name), example: Some(example) };
        }
    };
    Ground::new(fact, text)
}

fn family(found: &Escape, pair: &Pair, name: &str) -> String {
    match &found.flaw {
        Flaw::Scaled(magnitude, _) if pair.tolerance.is_some() => format!(
            "{name} shows the phase of a cycle of triggers, so thresholds on {magnitude} that are a hair too low drift out of the tolerance after any suite ends"
        ),
        Flaw::Scaled(magnitude, _) => format!(
            "{name} depends on {magnitude}, and thresholds that are a hair too low fall between the amounts of any suite"
        ),
        Flaw::LateTrigger(magnitude, _) => {
            format!("a machine can have a threshold on {magnitude} beyond the longest test")
        }
        Flaw::LateInterval => "a transition can be wrong in an interval that no test visits".into(),
        Flaw::Guess => {
            format!("a machine that may answer as {name} does, and may not, can pass any test")
        }
        Flaw::Lookalike => "a wrong output looks like the right one".into(),
        Flaw::LateAnswer | Flaw::Variant | Flaw::Listed => {
            "a machine can be wrong only after the longest test".into()
        }
    }
}

/// The hypothesis that would put the pair in Class I.
pub fn remedy(pair: &Pair, name: &str) -> Option<String> {
    if pair.tolerance.is_some() {
        return Some(format!(
            "`tolerance_suite({name}, steps: …, horizon: …, grid: …)` gives a guarantee for bounded runs"
        ));
    } else if pair.observer.is_some() && pair.instance().is_some() {
        return Some(
            "assume that the implementation never gives an output that looks like the right one"
                .into(),
        );
    }
    let mealy = format!(
        "bound the candidates with `under near(state_cover({name}), k)` or `under fsms(states: m)`"
    );
    let machine = pair.specification.to_extended();
    let thresholds = || machine.magnitudes.iter().flat_map(|magnitude| magnitude.thresholds());
    let states = machine.control_states();
    Some(match pair.candidates.families().first() {
        _ if let Some(most) = thresholds().max() => format!(
            "assume known thresholds with `under icms(states: {states}, step: {}, max: {})`",
            ratio::spell(&ratio::common_unit(thresholds())),
            ratio::spell(most)
        ),
        Some(Family::Nondeterministic) => format!("assume determinism, and {mealy}"),
        Some(Family::Intervals { .. }) => {
            "assume discrete time up to a horizon, with `tefsms`".into()
        }
        _ if machine.is_timed() => "declare a pair whose candidates are `tefsms(…)`".into(),
        _ => mealy,
    })
}
