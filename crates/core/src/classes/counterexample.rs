//! A machine that is in one described set and not in another.

use fastrand::Rng;
use num_traits::ToPrimitive;

use super::faults;
use crate::extended::{Extended, Magnitude, Trigger};
use crate::machine::{Machine, Mealy, Step};
use crate::pair::{Domain, Family, Thresholds};
use crate::ratio::whole;
use crate::solve::Budget;
use crate::{Alphabet, Error, Input, State, Word};

/// A machine over `inputs` that is in the small set and not in the large one.
pub fn counterexample(
    small: &Domain,
    large: &Domain,
    inputs: &Alphabet<Input>,
    budget: &Budget,
) -> Result<Option<Machine>, Error> {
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
            Domain::Described(Family::Nondeterministic) => {
                let twin = faults::guessing(&Extended::plain(&shape(
                    &mut Rng::with_seed(0),
                    inputs,
                    &[],
                    1,
                )?));
                listed.extend(twin.map(|twin| Machine::of_extended(twin.0, budget)).transpose()?);
            }
            Domain::Described(Family::Clocks { size, .. }) => {
                sizes.extend(size.unfolded().to_usize())
            }
            Domain::Described(Family::Magnitudes { states, thresholds }) => {
                sizes.push(*states);
                let threshold = match thresholds {
                    Thresholds::Above(least) => least + whole(1),
                    _ => thresholds.values(0).next().unwrap_or(whole(1)),
                };
                let mut blinker = Extended::plain(&shape(&mut Rng::with_seed(0), inputs, &[], 1)?);
                blinker.add_faulty_copy(State(0));
                let triggers = [State(1), State(0)]
                    .map(|target| Some(Trigger { threshold: threshold.clone(), target }));
                blinker.magnitudes.push(Magnitude { name: "km".into(), triggers: triggers.into() });
                listed.push(Machine::of_extended(blinker, budget)?);
            }
            Domain::Described(family) => match Some(family.as_mealy()) {
                Some(Family::States(most)) => sizes.extend([most, most.saturating_add(1)]),
                Some(Family::Near(access, extra)) => {
                    let size = access.words.count().to_usize().unwrap_or(usize::MAX);
                    sizes.extend([extra, size.saturating_add(extra)].map(|n| n.saturating_add(2)));
                    words.push(access.over(inputs)?);
                }
                Some(Family::Merging(access)) => words.push(access.over(inputs)?),
                _ => {}
            },
            Domain::Everything | Domain::Conforming(..) | Domain::Satisfying(_) => {}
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
        if small.contains(&machine, None, budget)? == Some(true)
            && large.contains(&machine, None, budget)? == Some(false)
        {
            return Ok(Some(machine));
        }
    }
    Ok(None)
}

/// A minimal machine of at most `size` states. Most of `stems` lead to states of their own, and
/// the other states form a chain, a bush or something between.
fn shape(
    rng: &mut Rng,
    inputs: &Alphabet<Input>,
    stems: &[Word],
    size: usize,
) -> Result<Machine, Error> {
    let mut table = Mealy::new(1, inputs.len());
    let (merging, style) = (rng.u8(..3), rng.u8(..3));
    let grow = |table: &mut Mealy, state: State, input, rng: &mut Rng, merges: bool| {
        let is_full = table.state_count() >= size;
        let target = if is_full || merges {
            State(rng.u32(..table.state_count() as u32))
        } else {
            table.add_state()
        };
        table.set(state, input, Step { output: crate::Output(state.0), target });
    };
    for stem in stems {
        stem.iter().fold(State(0), |state, &input| {
            if !table.step(state, input).is_defined() {
                let merges = merging > 0 && rng.usize(..=stems.len()) < merging.into();
                grow(&mut table, state, input, rng, merges);
            }
            table.step(state, input).target
        });
    }
    let open_of = |state: State| inputs.numbers().map(move |input| (state, input));
    let mut open: std::collections::VecDeque<_> = table.states().flat_map(open_of).collect();
    while let Some((state, input)) = match style {
        0 => open.pop_front(),
        1 => open.pop_back(),
        _ => open.swap_remove_back(rng.usize(..open.len().max(1))),
    } {
        let before = table.state_count();
        if !table.step(state, input).is_defined() {
            grow(&mut table, state, input, rng, false);
            open.extend(table.states().skip(before).flat_map(open_of));
        }
    }
    let names = |prefix: &'static str| {
        (0..table.state_count()).map(move |state| format!("{prefix}{state}"))
    };
    Ok(Machine::named(
        &table,
        inputs.clone(),
        Alphabet::new(names("").collect()),
        Alphabet::new(names("s").collect()),
    )?)
}
