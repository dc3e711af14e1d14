//! Derivations of classes, chains of reductions, and the machines that escape a described pair.

use num_bigint::BigUint;

use super::{Account, Exhibit, Subject, completeness, extended, machines, spell, witness};
use crate::source::{counted, grouped, list};
use crate::theory::classes::{
    Bounds, Class, Derivation, Escape, Fact, Flaw, Formalism, Inclusion, Instance, Method, Problem,
    Reason, Reduction, Setting, Size, Statement, Stuck, Thresholds,
};
use crate::theory::machine::Machine;
use crate::theory::pair::{Domain, Family};
use crate::theory::words::WordSet;
use crate::theory::{Symbol, SymbolSet, ratio};
use crate::value::{Model, Stop};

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

pub fn ground(fact: Fact, reason: &Reason, setting: &Setting, name: &str) -> Ground {
    let word = |symbols: &[Symbol]| extended::word(symbols, setting.specification.inputs());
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
            let mut example = escape(found, setting, name);
            if fact == Fact::Escaping {
                let sample = format!("all words of {} steps", Setting::SAMPLE_LENGTH);
                example.notes.insert(0, format!("For example, one passes {sample}. Assert that a suite is complete to see the one for that suite."));
            }
            return Ground { fact, reason: family(found, setting, name), example: Some(example) };
        }
    };
    Ground::new(fact, text)
}

fn family(found: &Escape, setting: &Setting, name: &str) -> String {
    match &found.flaw {
        Flaw::Scaled(magnitude, _) if setting.tolerance.is_some() => format!(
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

/// A candidate that passes a suite and is faulty. `name` is that of the specification.
pub fn escape(found: &Escape, setting: &Setting, name: &str) -> Account {
    const LINES: usize = 40;
    let inputs = setting.specification.inputs();
    let trace = extended::word(&found.exchange.word, inputs);
    let what = match &found.flaw {
        Flaw::LateAnswer => format!("{name} with one wrong answer, to {trace}"),
        Flaw::Guess => format!("{name} with a second possible answer to {trace}"),
        Flaw::Lookalike => format!("{name} with an output replaced by one that looks the same"),
        Flaw::Scaled(magnitude, factor) => format!(
            "{name} with its thresholds on {magnitude} multiplied by {}",
            ratio::spell(factor)
        ),
        Flaw::LateTrigger(magnitude, threshold) => {
            format!("{name} with a wrong trigger at {magnitude}({})", ratio::spell(threshold))
        }
        Flaw::LateInterval => format!("{name} with a wrong first answer in one interval of time"),
        Flaw::Variant => variant(found, setting, name),
        Flaw::Listed => "a listed machine".into(),
    };
    let mut lines = extended::block(&found.machine);
    if lines.len() > LINES {
        let more = lines.split_off(LINES).len();
        lines.push(format!("… {}", counted(more, "more line")));
    }
    let source: String = lines.iter().map(|line| format!("\n    {line}")).collect();
    let beyond = setting.tolerance.as_ref().map(|tolerance| {
        format!(", and no shift by less than {} explains that", ratio::spell(tolerance))
    });
    let exchange = extended::exchange(
        &found.exchange,
        inputs,
        ["expected", if found.flaw == Flaw::Guess { "possible" } else { "actual" }],
    );
    let budget = crate::solve::Budget::default();
    let faulty = Machine::of_extended(found.machine.clone(), &budget).ok();
    let account = Account::new("replayed witness", format!("{what} passes, and is wrong"))
        .note(format!("It is {what}:{source}"))
        .note(format!("It answers otherwise here{}:\n{exchange}", beyond.unwrap_or_default()));
    let mut exhibit = Exhibit::of_trace(found.exchange.word.clone());
    if let Some(faulty) = faulty {
        exhibit.machine = Some(faulty.clone()).filter(|faulty| !faulty.is_timed());
        let subjects = [setting.specification.clone(), faulty].map(Subject::Machine);
        exhibit = exhibit.contrasting([name, witness::FAULTY], subjects, None);
    }
    Account { exhibit: Some(exhibit), ..account }
}

/// Names the one line in which a machine differs from the specification, if there is just one.
fn variant(found: &Escape, setting: &Setting, name: &str) -> String {
    let [own, right] = [&found.machine, &*setting.specification.to_extended()].map(extended::block);
    let mut changed = own.iter().zip(&right).filter(|(own, right)| own != right);
    match (changed.next(), changed.next()) {
        (Some((new, old)), None) if own.len() == right.len() => {
            format!("{name} with `{}` for `{}`", new.trim(), old.trim())
        }
        _ => "a machine of the domain".into(),
    }
}

/// The hypothesis that would put the pair in Class I.
pub fn remedy(setting: &Setting, name: &str) -> Option<String> {
    if setting.tolerance.is_some() {
        return Some(format!(
            "`tolerance_suite({name}, steps: …, horizon: …, grid: …)` gives a guarantee for bounded runs"
        ));
    } else if setting.observer.is_some() && setting.instance().is_some() {
        return Some(
            "assume that the implementation never gives an output that looks like the right one"
                .into(),
        );
    }
    let mealy = format!(
        "bound the candidates with `under near(state_cover({name}), k)` or `under fsms(states: m)`"
    );
    let machine = setting.specification.to_extended();
    let thresholds = || machine.magnitudes.iter().flat_map(|magnitude| magnitude.thresholds());
    let states = machine.control_states();
    Some(match setting.candidates.formalisms().first()? {
        _ if let Some(most) = thresholds().max() => format!(
            "assume known thresholds with `under icms(states: {states}, step: {}, max: {})`",
            ratio::spell(&ratio::common_unit(thresholds())),
            ratio::spell(most)
        ),
        Formalism::Nondeterministic => format!("assume determinism, and {mealy}"),
        Formalism::Intervals { .. } => "assume discrete time up to a horizon, with `tefsms`".into(),
        _ if machine.is_timed() => "declare a pair whose candidates are `tefsms(…)`".into(),
        _ => mealy,
    })
}

pub fn method(method: &Method, pair: &str) -> Account {
    match method {
        Method::HoldsRival => Account::new("inclusion", "it has all tests of the other"),
        Method::HoldsDerived => {
            Account::new("reduction", format!("it has all tests of derive({pair})"))
        }
        Method::Enumeration(count) => Account::new(
            "enumeration",
            format!("of {}, no faulty one passes", counted(count, "machine")),
        ),
        Method::Image(states, proof) => {
            let Account { summary, .. } =
                completeness::proof(proof, &Domain::Described(Family::States(*states)));
            Account::new(
                "reduction",
                format!(
                    "it is {}-complete for the unfolded specification: {summary}",
                    grouped(states)
                ),
            )
        }
    }
}

/// The chain from an instance, with the size of each image.
pub fn chain(instance: &Instance, chain: &[Reduction]) -> Account {
    let stages = || std::iter::once(instance).chain(chain.iter().map(|step| &step.image));
    let line = |stage: &Instance| {
        let machine = &stage.specification;
        let states = machine.extended().map_or(machine.states(), |declared| &declared.states);
        let size = format!(
            "{} and {}",
            counted(states.len(), "state"),
            counted(machine.inputs().len(), "input")
        );
        vec![stage.bounds.problem.name().into(), size, format!("among {}", bounds(&stage.bounds))]
    };
    let names: Vec<&str> = stages().map(|stage| stage.bounds.problem.name()).collect();
    let summary = match &names[..] {
        [only] => format!("the pair belongs to {only}"),
        _ => format!("it reduces along {}", names.join(" → ")),
    };
    let table = spell::align(&stages().map(line).collect::<Vec<_>>());
    let ticks: Vec<String> = instance
        .ticks()
        .iter()
        .map(|tick| tick.spell(instance.specification.inputs()).to_string())
        .collect();
    let account = Account::new("reduction", summary)
        .note(format!("The specification and the candidates in each problem:\n{table}"));
    if ticks.is_empty() {
        account
    } else {
        account.note(format!("The grid is {}.", list(&ticks, "and")))
    }
}

fn bounds(bounds: &Bounds) -> String {
    let variables = format!(
        ", {} of {}",
        counted(bounds.variables, "variable"),
        counted(bounds.values, "value")
    );
    let rest = match bounds.problem {
        Problem::Variables => variables,
        Problem::Clocks => format!(
            "{variables} and {}, up to time {}",
            counted(bounds.clocks, "clock"),
            bounds.horizon
        ),
        Problem::Mealy => String::new(),
        _ => thresholds(&bounds.thresholds),
    };
    format!("machines with at most {}{rest}", amount(&bounds.states, "state"))
}

fn thresholds(thresholds: &Thresholds) -> String {
    match thresholds {
        Thresholds::Any => " and any thresholds".into(),
        Thresholds::Visible => " and visible triggers".into(),
        Thresholds::Above(least) => format!(" and thresholds above {}", ratio::spell(least)),
        Thresholds::Listed(values) if values.len() > 8 => {
            format!(" and {}", counted(values.len(), "known threshold"))
        }
        Thresholds::Listed(values) => format!(
            " and thresholds of {}",
            list(&values.iter().map(ratio::spell).collect::<Vec<_>>(), "or")
        ),
        Thresholds::Stepped(steps) => {
            let each = |[step, most]: &[ratio::Ratio; 2]| {
                format!("of {} up to {}", ratio::spell(step), ratio::spell(most))
            };
            format!(
                " and thresholds in steps {}",
                list(&steps.iter().map(each).collect::<Vec<_>>(), "and")
            )
        }
    }
}

/// A formalism as a noun phrase.
pub fn formalism(formalism: &Formalism) -> String {
    let sized = |size: &Size| {
        format!(
            "machines with at most {} and {} of {}",
            counted(size.states, "state"),
            counted(size.variables, "variable"),
            counted(size.values, "value")
        )
    };
    match formalism {
        Formalism::Everything => "all candidates".into(),
        Formalism::Mealy(family) => spell::domain(&Domain::Described(family.clone())),
        Formalism::Nondeterministic => "nondeterministic machines".into(),
        Formalism::LateFaults(repeated, last) => format!(
            "machines with one wrong answer, to {} after repeats of {}",
            spell::symbol(last),
            spell::symbol(repeated)
        ),
        Formalism::Variables(size) => sized(size),
        Formalism::Clocks { size, clocks, horizon } => {
            format!("{}, with {} up to time {horizon}", sized(size), counted(clocks, "clock"))
        }
        Formalism::Magnitudes { states, thresholds: kind } => {
            format!("machines with at most {}{}", counted(states, "state"), thresholds(kind))
        }
        Formalism::Timeouts(most) => format!("machines with timeouts up to {}", ratio::spell(most)),
        Formalism::Intervals { points } => {
            format!("machines with {}intervals of time", if *points { "" } else { "proper " })
        }
        Formalism::Within(_, tolerance) => {
            format!("machines within a tolerance of {}", ratio::spell(tolerance))
        }
    }
}

pub fn inclusion(proof: &[Inclusion], inputs: Option<&SymbolSet>) -> Account {
    let rule = |rule: &Inclusion| match rule {
        Inclusion::Weaker => "the one's description implies the other's".into(),
        Inclusion::Bounded(states) => {
            format!("each member has at most {}", amount(states, "state"))
        }
        Inclusion::Diameter => {
            "each state is fewer inputs from the initial one than there are states".into()
        }
        Inclusion::Pigeonhole => "there are more access words than states".into(),
        Inclusion::VaandragerMelse { words, extra } => format!(
            "unless a member merges two of {}, it has at most {}, each within that many inputs of them (Vaandrager and Melse)",
            amount(words, "access word"),
            counted(extra, "other state")
        ),
        Inclusion::Listed(count) => format!("{} checked", counted(count, "listed machine")),
    };
    let mut reasons: Vec<String> = proof.iter().map(rule).collect();
    reasons.dedup();
    let account = Account::new("inclusion rules", reasons.join("; "));
    match inputs {
        Some(inputs) => account
            .note(format!("This holds for machines with {}.", counted(inputs.len(), "input"))),
        None => account,
    }
}

pub fn outsider(machine: Machine) -> Account {
    let mut account = Account::new(
        "counterexample",
        format!("a machine with {} is only in the one", counted(machine.states().len(), "state")),
    );
    if machine.states().len() <= 12 {
        account = account.note(extended::source(&machine.to_extended(), "Outsider"));
    }
    let exhibit = (!machine.is_timed())
        .then(|| Exhibit { machine: Some(machine), ..Exhibit::of_trace(Vec::new()) });
    Account { exhibit, ..account }
}

/// "12 tests with 40 steps in all"
pub fn suite_size(tests: &WordSet) -> String {
    let (count, steps) = tests.words.effort();
    format!("{} with {} in all", amount(&count, "test"), amount(&steps, "step"))
}

/// A count, rounded if it is huge.
fn amount(count: &BigUint, noun: &str) -> String {
    let digits = count.to_string();
    match digits.len() {
        0..=15 => counted(count, noun),
        length => format!("about {}.{} × 10^{} {noun}s", &digits[..1], &digits[1..2], length - 1),
    }
}

pub fn stuck(stuck: Stuck, specification: &Model) -> Stop {
    match stuck {
        Stuck::Running(trouble) => extended::trouble(trouble, &specification.origin.name),
        Stuck::Undecided(why) => machines::undecided(why, specification, None),
    }
}
