//! Chains of reductions, and the proofs and suites that come of them.

use num_bigint::BigUint;
use tspec_core::classes::{Bounds, Instance, Method, Problem, Reduction};
use tspec_core::pair::{Domain, Family};
use tspec_core::wording::{counted, grouped, list};
use tspec_core::words::WordSet;

use super::{Account, completeness, spell};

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
        _ => spell::thresholds(&bounds.thresholds),
    };
    format!("machines with at most {}{rest}", amount(&bounds.states, "state"))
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
        Method::Sat { blocked: 0 } => {
            Account::new("SAT", "no machine of the domain both passes the tests and is faulty")
        }
        Method::Sat { blocked } => Account::new(
            "SAT",
            format!(
                "the domain rules out each faulty machine that passes, {} in all",
                grouped(blocked)
            ),
        ),
        Method::Mealy(domain, proof) => completeness::proof(proof, domain),
        Method::Parts(parts) if parts.is_empty() => {
            Account::new("emptiness", "no machine meets the description")
        }
        Method::Parts(parts) => {
            let accounts = Vec::from_iter(parts.iter().map(|part| self::method(part, pair)));
            let mut methods = Vec::from_iter(accounts.iter().map(|account| &*account.method));
            methods.dedup();
            Account::new(
                list(&methods, "and"),
                Vec::from_iter(accounts.iter().map(|account| &*account.summary)).join("; "),
            )
        }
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

/// "12 tests with 40 steps in all"
pub fn suite_size(tests: &WordSet) -> String {
    let (count, steps) = tests.words.effort();
    format!("{} with {} in all", amount(&count, "test"), amount(&steps, "step"))
}

/// A count, rounded if it is huge.
pub fn amount(count: &BigUint, noun: &str) -> String {
    let digits = count.to_string();
    match digits.len() {
        0..=15 => counted(count, noun),
        length => format!("about {}.{} × 10^{} {noun}s", &digits[..1], &digits[1..2], length - 1),
    }
}
