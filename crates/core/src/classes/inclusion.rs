//! The rules by which one described set of machines lies within another.

use num_bigint::BigUint;

use crate::pair::{Domain, Family, Thresholds};
use crate::solve::Budget;
use crate::words::{Operation, WordSet, Words};
use crate::{Alphabet, Error, Input};

/// The rules of a proof of inclusion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inclusion {
    /// The larger set's description asks no more than the smaller one's.
    Weaker,
    /// Each member has at most this many states.
    Bounded(BigUint),
    /// Each state of a machine is fewer inputs from the initial one than there are states.
    Diameter,
    /// There are more words than states.
    Pigeonhole,
    /// A machine with at most |A| + k states either merges two words of A or reaches all the
    /// other states within k inputs.
    VaandragerMelse { words: BigUint, extra: usize },
    /// Each listed machine was checked.
    Listed(usize),
}

/// A proof, if the rules give one. It holds for all alphabets unless `inputs` names one.
pub fn inclusion(
    small: &Domain,
    large: &Domain,
    inputs: Option<&Alphabet<Input>>,
    budget: &Budget,
) -> Result<Option<Vec<Inclusion>>, Error> {
    budget.spend(200)?;
    let ask = |small: &Domain, large: &Domain| inclusion(small, large, inputs, budget);
    let both = |a: Option<Vec<_>>, b: Option<Vec<_>>| Some([a?, b?].concat());
    let everything = Domain::Everything;
    match (small, large) {
        _ if small == large || *large == everything => return Ok(Some(vec![Inclusion::Weaker])),
        (Domain::Union(parts), _) => {
            return Ok(both(ask(&parts[0], large)?, ask(&parts[1], large)?));
        }
        (_, Domain::Intersection(parts)) => {
            return Ok(both(ask(small, &parts[0])?, ask(small, &parts[1])?));
        }
        (Domain::Listed(members), _) if inputs.is_some() => {
            for member in members.iter() {
                if large.contains(member, None, budget)? != Some(true) {
                    return Ok(None);
                }
            }
            return Ok(Some(vec![Inclusion::Listed(members.len())]));
        }
        (Domain::Without(a), Domain::Without(b)) => {
            if let Some(proof) = both(ask(&a[0], &b[0])?, ask(&b[1], &a[1])?) {
                return Ok(Some(proof));
            }
        }
        _ => {}
    }
    if let Domain::Without(parts) = small
        && let Some(proof) = ask(&parts[0], &large.clone().union(parts[1].clone()))?
    {
        return Ok(Some(proof));
    }
    let options = alternatives(large);
    let bound = small.state_bound(inputs.map(|inputs| inputs.len()), None);
    if let Some(rule) = bound.map(|bound| by_size(bound, &options)).transpose()?.flatten() {
        return Ok(Some(vec![rule]));
    }
    for option in &options {
        let proof = match (small, option) {
            (Domain::Described(small), Domain::Described(large)) => {
                is_weaker(small, large, inputs)?.then(|| vec![Inclusion::Weaker])
            }
            (Domain::Conforming(a, r), Domain::Conforming(b, s)) => {
                (a == b && r <= s).then(|| vec![Inclusion::Weaker])
            }
            _ if options.len() > 1 => ask(small, option)?,
            _ => None,
        };
        if proof.is_some() {
            return Ok(proof);
        }
    }
    let Domain::Intersection(parts) = small else { return Ok(None) };
    ask(&parts[0], large)?.map_or_else(|| ask(&parts[1], large), |proof| Ok(Some(proof)))
}

fn alternatives(domain: &Domain) -> Vec<&Domain> {
    if let Domain::Union(parts) = domain {
        parts.iter().flat_map(alternatives).collect()
    } else {
        vec![domain]
    }
}

/// Why each machine with at most `bound` states is in one of the options.
fn by_size(bound: BigUint, options: &[&Domain]) -> Result<Option<Inclusion>, Error> {
    let family = |option: &&Domain| {
        if let Domain::Described(family) = option { Some(family.as_mealy()) } else { None }
    };
    let families: Vec<Family> = options.iter().filter_map(family).collect();
    let has_room = |option: &&Domain| match option {
        Domain::Described(Family::Variables(size)) => bound <= size.unfolded(),
        Domain::Described(Family::States(most)) => bound <= (*most).into(),
        _ => false,
    };
    if bound == BigUint::ZERO || options.iter().any(has_room) {
        return Ok(Some(Inclusion::Bounded(bound)));
    }
    for family in &families {
        match family {
            Family::Merging(access) if bound < access.words.count() => {
                return Ok(Some(Inclusion::Pigeonhole));
            }
            Family::Near(access, extra) if access.words.contains(&[]) => {
                if bound <= BigUint::from(*extra) + 1u8 {
                    return Ok(Some(Inclusion::Diameter));
                }
                for other in &families {
                    let Family::Merging(merged) = other else { continue };
                    let words = access.combine(Operation::Intersection, merged)?.words.count();
                    if bound <= &words + *extra {
                        return Ok(Some(Inclusion::VaandragerMelse { words, extra: *extra }));
                    }
                }
            }
            _ => {}
        }
    }
    Ok(None)
}

fn is_weaker(
    small: &Family,
    large: &Family,
    inputs: Option<&Alphabet<Input>>,
) -> Result<bool, Error> {
    use Family::*;
    let is_subset = |small: &WordSet, large: &WordSet| {
        Ok::<_, Error>(small.combine(Operation::Difference, large)?.words.is_empty())
    };
    Ok(match (small, large) {
        _ if small == large => true,
        (_, All | Nondeterministic) => !small.is_timed() && *small != Nondeterministic,
        (Merging(a), Merging(b)) => is_subset(a, b)?,
        (Near(a, j), Near(b, k)) if j <= k => {
            // Each word of the one is at most k - j inputs past a word of the other.
            let alphabet = inputs.unwrap_or(&a.alphabet);
            let tails = Words::all(alphabet.len(), 0, (k - j).min(a.words.node_count()))?;
            is_subset(a, &b.concat(&WordSet::new(alphabet.clone(), tails))?)?
        }
        (Clocks { size: a, clocks: c, horizon: h }, Clocks { size: b, clocks: d, horizon: g }) => {
            a.unfolded() <= b.unfolded() && c <= d && h == g
        }
        (Magnitudes { states: a, thresholds: x }, Magnitudes { states: b, thresholds: y }) => {
            a <= b && is_among(x, y)
        }
        (Timeouts(a), Timeouts(b)) => a <= b,
        (Intervals { .. }, Intervals { points }) => *points,
        _ => false,
    })
}

fn is_among(small: &Thresholds, large: &Thresholds) -> bool {
    const MOST_LISTED: usize = 100_000;
    let entries = |thresholds: &Thresholds| {
        if let Thresholds::Stepped(steps) = thresholds { steps.len() } else { 1 }
    };
    let all_admitted = |which: usize| {
        let mut values = small.values(which).enumerate();
        values.all(|(count, threshold)| count < MOST_LISTED && large.admit(which, &threshold))
    };
    match (small, large) {
        // A visible trigger is part of the behaviour.
        (Thresholds::Visible, _) | (_, Thresholds::Visible) => small == large,
        (_, Thresholds::Any) => true,
        (Thresholds::Above(a), Thresholds::Above(b)) => a >= b,
        (Thresholds::Any | Thresholds::Above(_), _) => false,
        _ => (0..entries(small).max(entries(large))).all(all_admitted),
    }
}

impl Domain {
    /// The same set, with the sides of intersections merged or dropped where a rule allows it.
    pub fn simplified(&self, budget: &Budget) -> Result<Domain, Error> {
        use Family::Magnitudes;
        let (Domain::Union(parts) | Domain::Intersection(parts) | Domain::Without(parts)) = self
        else {
            return Ok(self.clone());
        };
        let [left, right] = [parts[0].simplified(budget)?, parts[1].simplified(budget)?];
        let within = |a, b| Ok::<_, Error>(inclusion(a, b, None, budget)?.is_some());
        Ok(match (self, &left, &right) {
            (Domain::Union(_), ..) => left.union(right),
            (Domain::Without(_), ..) => left.without(right),
            (_, kept, Domain::Without(rest)) | (_, Domain::Without(rest), kept)
                if rest[0] == Domain::Everything =>
            {
                kept.clone().without(rest[1].clone())
            }
            _ if within(&left, &right)? => left,
            _ if within(&right, &left)? => right,
            (
                _,
                Domain::Described(Magnitudes { states: a, thresholds: x }),
                Domain::Described(Magnitudes { states: b, thresholds: y }),
            ) if [x, y].contains(&&Thresholds::Any) && [x, y].contains(&&Thresholds::Visible) => {
                Domain::Described(Magnitudes { states: *a.min(b), thresholds: Thresholds::Visible })
            }
            _ => left.intersection(right),
        })
    }
}
