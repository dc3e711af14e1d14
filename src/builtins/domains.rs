//! Described sets of machines, and the operators on all domains.

use tspec_core::pair::Family;

use super::entry::builtins;
use super::inclusion::included;
use crate::narrate::{Account, inclusions, spell};
use crate::pairs::membership::admitted;
use crate::source::Code;
use crate::value::{self, Outcome, Value};

builtins!(
    /// All deterministic, total machines, or those equivalent to one with at most so many states.
    /// Example: `Gate in fsms(states: 2)`
    fn fsms(call: &mut Call, states: Option<Count>) -> Domain {
        Ok(states.map_or(Family::All, Family::States).into())
    }

    /// The machines whose every state, in their minimal form, is reached by an access word and at
    /// most k more inputs.
    /// Example: `Gate in near({ [] }, 1)`
    fn near(call: &mut Call, access: Words, k: Count) -> Domain {
        Ok(Family::Near(access, k).into())
    }

    /// The machines in which two different access words reach equivalent states.
    /// Example: `Gate in merging({ [], [push] })`
    fn merging(call: &mut Call, access: Words) -> Domain {
        Ok(Family::Merging(access).into())
    }

    /// The specification with any of its outputs changed.
    /// Example: `transition_tour(Gate) is complete under output_faults()`
    fn output_faults(call: &mut Call) -> Domain {
        Ok(Family::OutputFaults.into())
    }

    /// The specification, but for the outputs and targets of these transitions. Each is a
    /// `[state, input]`, as `changed` gives them.
    /// Example: `Smoke is complete under faults_in({})`
    fn faults_in(call: &mut Call, transitions: At<Set<Seq<Symbol>>>) -> Domain {
        let listed = transitions.as_words().expect("it is a set of sequences of symbols");
        let spelt = |word: Vec<_>| <[_; 2]>::try_from(listed.alphabet.spell(&word)).ok();
        let places = listed.words.iter().map(spelt).collect::<Option<_>>();
        let malformed =
            || transitions.error(Code::OutOfRange, "each transition must be a `[state, input]`");
        Ok(Family::FaultsIn(places.ok_or_else(malformed)?).into())
    }

    /// Union.
    /// Example: `Gate in fsms(states: 1) | near({ [] }, 1)`
    #[operator("|")]
    fn union(call: &mut Call, left: AnyDomain, right: AnyDomain) -> AnyDomain {
        admitted_size(left.union(right))
    }

    /// Intersection.
    /// Example: `Gate in fsms(states: 2) & near({ [] }, 1)`
    #[operator("&")]
    fn intersection(call: &mut Call, left: AnyDomain, right: AnyDomain) -> AnyDomain {
        admitted_size(left.intersection(right))
    }

    /// Difference.
    /// Example: `Gate in fsms() - fsms(states: 1)`
    #[operator("-")]
    fn difference(call: &mut Call, left: AnyDomain, right: AnyDomain) -> AnyDomain {
        admitted_size(left.without(right))
    }

    /// Inclusion, which for hypotheses is refinement.
    /// Example: `fsms(states: 2) <= fsms(states: 3)`
    #[operator("<=")]
    fn subset(call: &mut Call, left: Raw<AnyDomain>, right: Raw<AnyDomain>) -> Bool {
        included(call, [left, right])
    }

    /// Inclusion, the other way.
    /// Example: `fsms(states: 2) >= mutants(Gate)`
    #[operator(">=")]
    fn superset(call: &mut Call, left: Raw<AnyDomain>, right: Raw<AnyDomain>) -> Bool {
        included(call, [right, left])
    }

    /// Membership.
    /// Example: `Gate not in fsms(states: 1)`
    #[operator("in")]
    fn member(call: &mut Call, candidate: Behaviour, operand: Raw<AnyDomain>) -> Bool {
        let domain = operand.as_domain().expect("the argument is a domain");
        let subject = if let Value::Hypothesis(hypothesis) = &operand {
            hypothesis.subject.clone()
        } else {
            None
        };
        let specification = subject.as_ref().and_then(|pair| pair.specification());
        let is_member =
            admitted(&domain, std::slice::from_ref(&candidate), specification, call.budget)?[0];
        call.verdict(is_member, || {
            let fact = match (&candidate, domain.family().and_then(value::Family::of_machines)) {
                (Value::Machine(model), Some(family)) => inclusions::decisive_fact(model, family),
                _ => None,
            };
            let among = format!(
                "it is {}among the {}",
                if is_member { "" } else { "not " },
                spell::brief(&domain.into())
            );
            Account::evaluated(fact.unwrap_or(among))
        })
    }

    /// The declared weight, 1 by default.
    /// Example: `NotHigh.weight == 2`
    #[member]
    fn weight(call: &mut Call, hypothesis: Hypothesis) -> Num {
        Ok(hypothesis.weight.clone().into())
    }
);

fn admitted_size(domain: value::Domain) -> Outcome {
    domain.admit_size()?;
    Ok(domain.into())
}
