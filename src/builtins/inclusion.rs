//! Whether one domain lies within another, which for hypotheses is refinement.

use tspec_core::classes::{counterexample, inclusion};
use tspec_core::pair::{self, Family as Machines};
use tspec_core::solve::Budget;
use tspec_core::{Alphabet, Error, Input, Misfit, SymbolSet};

use super::Call;
use crate::narrate::{Account, extended, inclusions, pairs, spell};
use crate::pairs::listing::{Detail, list};
use crate::pairs::members::members;
use crate::pairs::membership::{admitted, chosen};
use crate::pairs::open;
use crate::value::{Domain, Family, Outcome, Set, Stop, Unknown, Value, of_machines};

/// Whether the first domain lies within the second.
pub fn included(call: &mut Call, values: [Value; 2]) -> Outcome {
    let budget = call.budget;
    let [small, large] =
        values.each_ref().map(|value| value.as_domain().expect("the operand is a domain"));
    let subject = values.iter().find_map(|value| {
        if let Value::Hypothesis(hypothesis) = value { hypothesis.subject.clone() } else { None }
    });
    // Hypotheses for a finite pair speak of its candidates only, but a set means all its members.
    let among = subject.as_ref().filter(|_| values[0].as_set().is_none());
    let listing = among.map(|pair| list(pair, Detail::Listed, budget)).transpose()?.flatten();
    let specification = subject.as_ref().and_then(|pair| pair.specification());
    let found = match listing {
        Some(listing) => {
            let all = [&listing.correct[..], &listing.faulty].concat();
            Some(outsider(
                &chosen(&all, &admitted(&small, &all, specification, budget)?, true),
                &large,
                specification,
                budget,
            )?)
        }
        None => {
            if let (Some(small), Some(large)) = (of_machines(&small), of_machines(&large))
                && small.sources().iter().any(|atom| {
                    !matches!(atom, pair::Domain::Listed(_) | pair::Domain::Satisfying(_))
                })
                && let Some(truth) = of_formalisms(call, &small, &large, specification)?
            {
                return Ok(truth);
            }
            within(&small, &large, specification, budget)?
        }
    };
    let Some(reason) = found else {
        let reason =
            "no rule shows that the one domain lies within the other, or that it does not".into();
        return Err(Unknown { reason, ..Unknown::default() }.into());
    };
    call.verdict(reason.is_none(), || {
        Account::evaluated(reason.unwrap_or("each member of the one is in the other".into()))
    })
}

fn outsider(
    candidates: &[Value],
    large: &Domain,
    specification: Option<&Value>,
    budget: &Budget,
) -> Result<Option<String>, Stop> {
    let outside = chosen(candidates, &admitted(large, candidates, specification, budget)?, false);
    Ok(outside.first().map(|candidate| format!("{} is only in the one", pairs::name(candidate))))
}

/// Nothing if no rule applies; else why `small` is not within `large`, if it is not.
type Inclusion = Option<Option<String>>;

fn within(
    small: &Domain,
    large: &Domain,
    specification: Option<&Value>,
    budget: &Budget,
) -> Result<Inclusion, Stop> {
    budget.spend(20)?;
    let ask = |small: &Domain, large: &Domain| within(small, large, specification, budget);
    let both = |a: Inclusion, b: Inclusion| match (a, b) {
        (Some(Some(reason)), _) | (_, Some(Some(reason))) => Some(Some(reason)),
        (a, b) => a.and(b),
    };
    let holds = |small: &Domain, large: &Domain| Ok::<_, Stop>(ask(small, large)? == Some(None));
    if small == large || *large == Domain::Everything {
        return Ok(Some(None));
    } else if let Some(listed) = members(small, specification, None, budget)? {
        return outsider(&listed, large, specification, budget).map(Some);
    }
    Ok(match (small, large) {
        (Domain::Union(parts), _) => both(ask(&parts[0], large)?, ask(&parts[1], large)?),
        (_, Domain::Intersection(parts)) => both(ask(small, &parts[0])?, ask(small, &parts[1])?),
        (Domain::Without(a), Domain::Without(b)) if a[0] == Domain::Everything && a[0] == b[0] => {
            ask(&b[1], &a[1])?
        }
        (Domain::Intersection(parts), _)
            if holds(&parts[0], large)? || holds(&parts[1], large)? =>
        {
            Some(None)
        }
        (Domain::Without(parts), _) if holds(&parts[0], large)? => Some(None),
        (_, Domain::Union(parts)) if holds(small, &parts[0])? || holds(small, &parts[1])? => {
            Some(None)
        }
        (_, Domain::Without(parts))
            if let Some(excluded) = members(&parts[1], specification, None, budget)? =>
        {
            let shared =
                chosen(&excluded, &admitted(small, &excluded, specification, budget)?, true);
            both(
                ask(small, &parts[0])?,
                Some(
                    shared
                        .first()
                        .map(|candidate| format!("{} is only in the one", pairs::name(candidate))),
                ),
            )
        }
        (Domain::Described(small), Domain::Described(large)) => families(small, large)?,
        _ => None,
    })
}

fn families(small: &Family, large: &Family) -> Result<Inclusion, Stop> {
    let is_subset = |small: &Set, large: &Set| Ok::<_, Stop>(small.first_outside(large)?.is_none());
    let too_many =
        |most: usize| Some(Some(format!("a machine with {} states is only in the one", most + 1)));
    Ok(match (small, large) {
        (Family::Uniform(_) | Family::Agreeing(_), Family::Functions) => Some(None),
        (Family::Agreeing(a), Family::Agreeing(b)) if a <= b => Some(None),
        // Too large a machine to show as a counterexample.
        (Family::Machines(small), Family::Machines(Machines::States(most))) => match small {
            Machines::States(own) if own > most => too_many(*most),
            Machines::All => too_many(*most),
            _ => None,
        },
        (Family::Uniform(_) | Family::Functions, Family::Uniform(fine)) => {
            let coarse = if let Family::Uniform(coarse) = small { &coarse[..] } else { &[] };
            for part in fine.iter() {
                let holders = coarse
                    .iter()
                    .map(|whole| is_subset(part, whole))
                    .collect::<Result<Vec<_>, _>>()?;
                if part.iter()?.nth(1).is_some() && !holders.contains(&true) {
                    return Ok(Some(Some(format!(
                        "a function of the one can be wrong on just some of {}",
                        spell::brief(&Value::Set(part.clone()))
                    ))));
                }
            }
            Some(None)
        }
        _ => None,
    })
}

/// Decides an inclusion between sets of if a rule or a counterexample does.
fn of_formalisms(
    call: &mut Call,
    small: &pair::Domain,
    large: &pair::Domain,
    specification: Option<&Value>,
) -> Result<Option<Value>, Stop> {
    let (budget, named) = (call.budget, named_inputs([small, large]));
    // Some inclusions depend on how many inputs there are. They are those of the one machine in
    // scope that the domains can be about.
    let mut known: Vec<Alphabet<Input>> = match specification {
        Some(Value::Machine(model)) => vec![model.machine.inputs().clone()],
        _ => call.caller.input_alphabets().to_vec(),
    };
    known.retain(|inputs| named.iter().all(|symbol| inputs.contains(symbol)));
    let is_settled = known.windows(2).all(|two| two[0].len() == two[1].len());
    let smallest = known.iter().min_by_key(|inputs| inputs.len()).cloned();
    let inputs = smallest.clone().filter(|_| is_settled);
    let stop = |error: Error| match error {
        Error::Halted(halt) => open(halt),
        error => extended::error(error, "the domains"),
    };
    for inputs in [None].into_iter().chain(inputs.as_ref().map(Some)) {
        if let Some(proof) = inclusion(small, large, inputs, budget).map_err(stop)? {
            return call
                .verdict(true, || inclusions::inclusion(&proof, inputs.map(|inputs| &**inputs)))
                .map(Some);
        }
    }
    let inputs = smallest.unwrap_or_else(|| {
        Alphabet::new(if named.is_empty() { SymbolSet::from_iter(["a"]) } else { named.clone() })
    });
    match counterexample(small, large, &inputs, budget) {
        Ok(Some(machine)) => call.verdict(false, || inclusions::outsider(machine)).map(Some),
        Ok(None) | Err(Error::Misfit(Misfit::NoSpecification)) => Ok(None),
        Err(why) => Err(stop(why)),
    }
}

fn named_inputs(domains: [&pair::Domain; 2]) -> SymbolSet<Input> {
    let named = |atom: &pair::Domain| match (atom.family(), atom.named().first()) {
        (Some(Machines::Near(access, _) | Machines::Merging(access)), _) => access.alphabet.clone(),
        (_, machine) => machine.map(|machine| machine.inputs().clone()).unwrap_or_default(),
    };
    let alphabets = Vec::from_iter(domains.into_iter().flat_map(pair::Domain::atoms).map(named));
    alphabets.iter().flat_map(|alphabet| alphabet.iter().cloned()).collect()
}
