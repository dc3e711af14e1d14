//! Whether one described set of machines lies within another: by rules, or refuted by a member.

use fastrand::Rng;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{Candidates, Formalism, Stuck, Thresholds, faults};
use crate::solve::Budget;
use crate::theory::extended::{Extended, Magnitude, Trigger};
use crate::theory::machine::{Machine, Mealy, Step};
use crate::theory::pair::{Domain, Family};
use crate::theory::ratio::whole;
use crate::theory::words::{Operation, WordSet, Words};
use crate::theory::{Alphabet, State, SymbolSet, Word};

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
    small: &Candidates,
    large: &Candidates,
    inputs: Option<&Alphabet>,
    budget: &Budget,
) -> Result<Option<Vec<Inclusion>>, Stuck> {
    budget.spend(200)?;
    let ask = |small: &Candidates, large: &Candidates| inclusion(small, large, inputs, budget);
    let both = |a: Option<Vec<_>>, b: Option<Vec<_>>| Some([a?, b?].concat());
    let everything = Domain::Described(Formalism::Everything);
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
                if large.holds(member, None, budget)? != Some(true) {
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

fn alternatives(domain: &Candidates) -> Vec<&Candidates> {
    if let Domain::Union(parts) = domain {
        parts.iter().flat_map(alternatives).collect()
    } else {
        vec![domain]
    }
}

/// Why each machine with at most `bound` states is in one of the options.
fn by_size(bound: BigUint, options: &[&Candidates]) -> Result<Option<Inclusion>, Stuck> {
    let family = |option: &&Candidates| {
        if let Domain::Described(formalism) = option { formalism.as_family() } else { None }
    };
    let families: Vec<Family> = options.iter().filter_map(family).collect();
    let has_room = |option: &&Candidates| match option {
        Domain::Described(Formalism::Variables(size)) => bound <= size.unfolded(),
        Domain::Described(Formalism::Mealy(Family::States(most))) => bound <= (*most).into(),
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
    small: &Formalism,
    large: &Formalism,
    inputs: Option<&Alphabet>,
) -> Result<bool, Stuck> {
    use Formalism::*;
    let is_subset = |small: &WordSet, large: &WordSet| {
        Ok::<_, Stuck>(small.combine(Operation::Difference, large)?.words.is_empty())
    };
    Ok(match (small, large) {
        _ if small == large => true,
        (Mealy(_) | Variables(_) | LateFaults(..), Mealy(Family::All) | Nondeterministic) => true,
        (Mealy(Family::Merging(a)), Mealy(Family::Merging(b))) => is_subset(a, b)?,
        (Mealy(Family::Near(a, j)), Mealy(Family::Near(b, k))) if j <= k => {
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
        (Within(a, r), Within(b, s)) => a == b && r <= s,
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

/// A machine over `inputs` that is in the small set and not in the large one.
pub fn counterexample(
    small: &Candidates,
    large: &Candidates,
    inputs: &Alphabet,
    budget: &Budget,
) -> Result<Option<Machine>, Stuck> {
    const TRIES: u64 = 3_000;
    const MOST_STATES: usize = 20_000;
    let (mut words, mut sizes, mut listed) = (Vec::new(), vec![1, 2, 3], Vec::new());
    let mut pending = vec![small, large];
    while let Some(domain) = pending.pop() {
        match domain {
            Domain::Union(parts) | Domain::Intersection(parts) | Domain::Without(parts) => {
                pending.extend(&**parts)
            }
            Domain::Listed(members) => listed.extend(members.iter().cloned()),
            Domain::Described(Formalism::Nondeterministic) => {
                let twin = faults::guessing(&Extended::plain(&shape(
                    &mut Rng::with_seed(0),
                    inputs,
                    &[],
                    1,
                )?));
                listed.extend(twin.map(|twin| Machine::of_extended(twin.0, budget)).transpose()?);
            }
            Domain::Described(Formalism::Clocks { size, .. }) => {
                sizes.extend(size.unfolded().to_usize())
            }
            Domain::Described(Formalism::Magnitudes { states, thresholds }) => {
                sizes.push(*states);
                let threshold = match thresholds {
                    Thresholds::Above(least) => least + whole(1),
                    _ => thresholds.values(0).next().unwrap_or(whole(1)),
                };
                let mut blinker = Extended::plain(&shape(&mut Rng::with_seed(0), inputs, &[], 1)?);
                faults::add_spare(&mut blinker, 0);
                let triggers =
                    [1, 0].map(|target| Some(Trigger { threshold: threshold.clone(), target }));
                blinker.magnitudes.push(Magnitude { name: "km".into(), triggers: triggers.into() });
                listed.push(Machine::of_extended(blinker, budget)?);
            }
            Domain::Described(formalism) => match formalism.as_family() {
                Some(Family::States(most)) => sizes.extend([most, most.saturating_add(1)]),
                Some(Family::Near(access, extra)) => {
                    let size = access.words.count().to_usize().unwrap_or(usize::MAX);
                    sizes.extend([extra, size.saturating_add(extra)].map(|n| n.saturating_add(2)));
                    words.push(access.over(inputs)?);
                }
                Some(Family::Merging(access)) => words.push(access.over(inputs)?),
                _ => {}
            },
            Domain::Satisfying(_) => {}
        }
    }
    let stems: Vec<Vec<Word>> =
        words.iter().map(|words| words.iter().take(MOST_STATES).collect()).collect();
    sizes.extend(stems.iter().map(|stems| stems.len() + 1));
    sizes.retain(|size| (1..=MOST_STATES).contains(size));
    sizes.sort_unstable();
    let shaped = (0..TRIES).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        // Small machines come first, since they make better counterexamples.
        let size = sizes[seed as usize * sizes.len() / TRIES as usize];
        let stems = stems.get(rng.usize(..=stems.len())).map_or(&[][..], Vec::as_slice);
        shape(&mut rng, inputs, stems, size)
    });
    for machine in listed.into_iter().map(Ok).chain(shaped) {
        let machine = machine?;
        budget.spend(500 + 200 * machine.transitions().len())?;
        if small.holds(&machine, None, budget)? == Some(true)
            && large.holds(&machine, None, budget)? == Some(false)
        {
            return Ok(Some(machine));
        }
    }
    Ok(None)
}

/// A minimal machine of at most `size` states. Most of `stems` lead to states of their own, and
/// the other states form a chain, a bush or something between.
fn shape(rng: &mut Rng, inputs: &Alphabet, stems: &[Word], size: usize) -> Result<Machine, Stuck> {
    let mut table = Mealy::new(1, inputs.len());
    let (merging, style) = (rng.u8(..3), rng.u8(..3));
    let grow = |table: &mut Mealy, state: State, input, rng: &mut Rng, merges: bool| {
        let is_full = table.state_count() >= size;
        let target = if is_full || merges { rng.u32(table.states()) } else { table.add_state() };
        table.set(state, input, Step { output: state, target });
    };
    for stem in stems {
        stem.iter().fold(0, |state, &input| {
            if !table.step(state, input).is_defined() {
                let merges = merging > 0 && rng.usize(..=stems.len()) < merging.into();
                grow(&mut table, state, input, rng, merges);
            }
            table.step(state, input).target
        });
    }
    let open_of = |state: State| (0..inputs.len() as u32).map(move |input| (state, input));
    let mut open: std::collections::VecDeque<_> = table.states().flat_map(open_of).collect();
    while let Some((state, input)) = match style {
        0 => open.pop_front(),
        1 => open.pop_back(),
        _ => open.swap_remove_back(rng.usize(..open.len().max(1))),
    } {
        let before = table.state_count() as State;
        if !table.step(state, input).is_defined() {
            grow(&mut table, state, input, rng, false);
            open.extend((before..table.state_count() as State).flat_map(open_of));
        }
    }
    let names = |prefix: &str| {
        Alphabet::new(table.states().map(|state| format!("{prefix}{state}")).collect::<SymbolSet>())
    };
    Ok(Machine::named(&table, inputs.clone(), names(""), names("s"))?)
}
