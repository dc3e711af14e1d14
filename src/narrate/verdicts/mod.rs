//! A decision about a pair, in words.

mod classes;

use tspec_core::classes::{Flaw, Open as Undecided, Problem};
use tspec_core::wording::{counted, grouped, list};

use self::classes::{by_length, class, derivation, known, remedy};
use super::{
    Account, completeness, escapes, extended, inclusions, pairs, reductions, spell, witness,
};
use crate::source::Code;
use crate::value::evidence::{
    Argument, Caveat, Decision, Open, Program, Remedy, Soundness, Witness,
};
use crate::value::{Stop, Unknown, Value};

/// A decided claim. Its account takes the suite, if there is one, to be the call's first argument.
pub struct Judged {
    pub holds: bool,
    pub account: Account,
    pub warnings: Vec<(Code, String)>,
}

impl Decision {
    pub fn judged(self) -> Result<Judged, Stop> {
        match self {
            Decision::Proved(why, caveats) => Ok(Judged {
                holds: true,
                account: argument(&why),
                warnings: caveats.iter().map(caveat).collect(),
            }),
            Decision::Refuted(found) => {
                let account = Account { missing_test: found.missing_test(), ..refutation(&found) };
                Ok(Judged { holds: false, account, warnings: Vec::new() })
            }
            Decision::Unknown(why) => Err(unknown(&why).into()),
        }
    }

    /// The witness, if the claim is refuted.
    pub fn witness(self) -> Result<Option<Witness>, Stop> {
        match self {
            Decision::Proved(..) => Ok(None),
            Decision::Refuted(found) => Ok(Some(found)),
            Decision::Unknown(why) => Err(unknown(&why).into()),
        }
    }
}

pub fn caveat(caveat: &Caveat) -> (Code, String) {
    let only = |because: &str| (Code::Vacuous, format!("this holds only because {because}"));
    match caveat {
        Caveat::Candidates(own) => completeness::caveat(*own),
        Caveat::NoCorrectCandidate => only("no correct candidate is left"),
        Caveat::Untestable(target) => only(&format!("no suite is complete for {target}")),
    }
}

pub fn argument(argument: &Argument) -> Account {
    match argument {
        Argument::Mealy(tied, proof) => completeness::proof(proof, &tied.suite.pair.candidates),
        Argument::Machines(name, method) => reductions::method(method, name),
        Argument::Listed { listing, score, has_rival } => {
            pairs::nothing_escapes(listing, score, *has_rival)
        }
        Argument::Counting { tests, most } => {
            let tests = counted(tests, "test");
            Account::new(
                "counting",
                format!("it has {tests}, and no faulty candidate is right on more than {most}"),
            )
        }
        Argument::Programs(count) => Account::new(
            "enumeration",
            format!("of {}, no faulty one escapes", counted(count, "listed function")),
        ),
        Argument::HoldsRival => Account::new("inclusion", "it has all tests of the other"),
        Argument::AllWords(sizes) => Account::new(
            "theorem",
            format!("it has all words of that length: {}", by_length(*sizes)),
        ),
        Argument::Parts(parts) => of_parts(parts),
        Argument::Definition => Account::new("definition", "every pair is in Class V"),
        Argument::Finite => Account::new(
            "enumeration",
            "there are finitely many candidates, and some test tells each faulty one from each correct one",
        ),
        Argument::Rules(found, facts) => derivation(found, facts),
        Argument::Chain(instance, chain) => reductions::chain(instance, chain),
        Argument::ProgramChain(chain, most) => program_chain(chain, *most),
        Argument::Sound(why, [source, target]) => match why {
            Soundness::ByCouple => Account::new(
                "enumeration",
                format!(
                    "for each couple of {source}, the tests whose translations miss it are not complete for {target}"
                ),
            ),
            Soundness::BySuite(count) => Account::new(
                "enumeration",
                format!(
                    "the translations of the least complete suites of {target}, {} in all, are complete for {source}",
                    grouped(count)
                ),
            ),
            Soundness::Renaming => Account::new(
                "renaming",
                format!(
                    "but for the names of inputs, {target} has the same specification as {source}, and no fewer candidates"
                ),
            ),
        },
        Argument::Inclusion(rules, inputs) => inclusions::inclusion(rules, *inputs),
    }
}

fn of_parts(parts: &[(Option<Value>, Argument)]) -> Account {
    /// With more parts than this, only the first is told.
    const MOST_TOLD: usize = 4;
    let accounts = Vec::from_iter(parts.iter().take(MOST_TOLD).map(|part| argument(&part.1)));
    let Some(first) = accounts.first() else {
        return Account::new("emptiness", "no candidate is faulty");
    };
    let mut methods = Vec::from_iter(accounts.iter().map(|account| &*account.method));
    methods.dedup();
    let told = |(account, (correct, _)): (&Account, &(Option<Value>, Argument))| match correct {
        Some(correct) => format!("against {}, {}", pairs::name(correct), account.summary),
        None => account.summary.clone(),
    };
    let summary = match parts.len() {
        1 => return first.clone(),
        2..=MOST_TOLD => Vec::from_iter(accounts.iter().zip(parts).map(told)).join("; "),
        count => format!(
            "this holds against each of {}; against the first, {}",
            counted(count, "correct machine"),
            first.summary
        ),
    };
    Account::new(list(&methods, "and"), summary)
}

fn program_chain(chain: &[Problem], most: usize) -> Account {
    let names =
        Vec::from_iter([Problem::Programs].iter().chain(chain).map(|problem| problem.name()));
    let summary = match chain {
        [] => "the pair belongs to TTM, which is in Class I by section 5.3 of Rodríguez, Llana and Rabanal".into(),
        _ => format!("it reduces along {}, by section 5.3 and Theorem 3 (c) of Rodríguez, Llana and Rabanal", names.join(" → ")),
    };
    let note = format!(
        "Each faulty candidate is right on at most {}, so any {} are a complete suite.",
        counted(most, "input"),
        most + 1
    );
    Account::new("theorem", summary).note(note)
}

pub fn refutation(found: &Witness) -> Account {
    match found {
        Witness::Mealy(tied, found, repair) => witness::account(found, tied, repair.clone()),
        Witness::Machine(described, found) => {
            let help = match found.flaw {
                Flaw::Variant | Flaw::Listed => {
                    let test = extended::word(&found.exchange.word, described.model.inputs());
                    Some(format!("add {test}, or use derive({})", described.name))
                }
                _ => remedy(&Remedy::Machines(described.clone())),
            };
            Account {
                help,
                ..escapes::escape(found, &described.pair, &described.model.origin.name)
            }
        }
        Witness::Couple { couple, tests, separators, score } => pairs::escaped(
            couple,
            tests,
            separators,
            score.as_ref().map(|(listing, score)| (&**listing, score)),
        ),
        Witness::Program(program) => escaped_program(program),
        Witness::Inseparable(pair, couple) => pairs::untestable(pair, couple),
        Witness::Rules(found, facts, cure) => {
            Account { help: remedy(cure), ..derivation(found, facts) }
        }
        Witness::Unsound { target, suite, translation, escape } => {
            let missed = refutation(escape);
            let [suite, translation] =
                [suite, translation].map(|tests| spell::brief(&Value::Set(tests.clone())));
            let summary = format!(
                "{suite} is complete for {target}, but in its translation {translation}, {}",
                missed.summary
            );
            Account { summary, help: None, labels: Vec::new(), ..missed }
        }
        Witness::Outsider(outsider) => inclusions::outsider(outsider),
        Witness::Member(member) => {
            Account::evaluated(format!("{} is only in the one", pairs::name(member)))
        }
        Witness::Split(part) => {
            let part = spell::brief(&Value::Set(part.clone()));
            Account::evaluated(format!("a function of the one can be wrong on just some of {part}"))
        }
    }
}

fn escaped_program(program: &Program) -> Account {
    let name = &program.specification.name;
    let [input, right, wrong] =
        [&program.input, &program.answers[0], &program.answers[1]].map(spell::brief);
    let (method, what, help) = match (&program.name, program.agreeing) {
        (Some(listed), _) => ("enumeration", listed.to_string(), format!("add {input}")),
        (None, Some(most)) => (
            "construction",
            format!(
                "the program that answers as {name} on the tests and otherwise everywhere else"
            ),
            format!("any {} are complete", counted(most + 1, "test")),
        ),
        (None, None) => (
            "construction",
            format!("the program that answers as {name} everywhere but on {input}"),
            "assume `agreeing(k)`, and any k + 1 tests are complete".into(),
        ),
    };
    Account::new(method, format!("{what} passes {}", counted(program.tests, "test")))
        .note(format!("It answers {input} with {wrong}, where {name} answers {right}."))
        .help(help)
}

fn unknown(open: &Open) -> Unknown {
    let (reason, help): (String, String) = match open {
        Open::Mealy(progress) => return completeness::progress(progress),
        Open::Machines(described, why) => {
            let reason = match why {
                Undecided::Excluded => "the faulty machines that pass are ruled out by a predicate or an exclusion, as far as the search went",
                Undecided::Membership => "a faulty machine passes, but no rule tells whether it is a candidate",
                Undecided::Unbounded => "no machine that was tried escapes the suite, but the domain has too many to try them all",
                Undecided::Unsupported => "no search serves this kind of specification with this domain or relation",
            };
            let help = match described.pair.instance() {
                Some(_) => Some(format!("`derive({})` is complete if any suite is", described.name)),
                None => remedy(&Remedy::Machines(described.clone())),
            };
            (reason.into(), help.unwrap_or("list the candidates that matter".into()))
        }
        Open::SomeCorrect(name, 0) => (
            format!("this cannot be decided against each correct candidate of {name}"),
            "list the candidates, or ask about one correct machine at a time".into(),
        ),
        Open::SomeCorrect(name, count) => (
            format!("nothing escapes against the {} of {name}, but it has more", counted(count, "smallest correct machine")),
            format!("list the correct machines, or bound all candidates and use `derive({name})`"),
        ),
        Open::NoDifference(name, below) => (
            format!("{name} passes, but it agrees with the specification below {}, and may be correct", grouped(below)),
            "add a test on which it differs, or take it from the candidates".into(),
        ),
        Open::Programs => (
            "no rule tells which functions on `Nat` the domain holds".into(),
            "describe them with `functions()`, `agreeing(k)` or a list, and no predicate".into(),
        ),
        Open::Class(name, which, facts, cure) => {
            let help = remedy(cure).unwrap_or("list the correct candidates, or bound all of them".into());
            let reason = format!("no rule tells whether {name} is in {}", class(*which));
            return Unknown { reason, notes: known(facts), help: Some(help), ..Unknown::default() };
        }
        Open::Reduction { target, is_letterwise: false } => (
            format!("the rule cannot be tried on all the infinitely many tests of {target}, and no suite that was tried refutes it"),
            "between machines, write it input by input, as in `|w| { [… for x in w] }`".into(),
        ),
        Open::Reduction { target, is_letterwise: true } => (
            format!("the rule does more than rename inputs, and the suite that was tried for {target} does not refute it"),
            "list the candidates of both pairs, as in `(mutants(M), { M })`".into(),
        ),
        Open::Inclusion { lacks_specification: true } => (
            "this depends on the specification, and the domains have none here".into(),
            "declare one of them as `hypothesis H for P assumes …`".into(),
        ),
        Open::Inclusion { lacks_specification: false } => (
            "no rule shows that the one domain lies within the other, and no member was found that does not".into(),
            "inclusion is decided between lists, and between Mealy families over one input alphabet in scope".into(),
        ),
    };
    Unknown { reason, help: Some(help), ..Unknown::default() }
}
