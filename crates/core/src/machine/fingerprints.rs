//! Telling many mutants of one machine apart, in constant time for each that is unlike the others.
//!
//! Give each pair of an input and an output a weight, and sum the products along all traces. That
//! series depends on the behaviour alone. It is the initial state's entry of (I - A)⁻¹·1, where A
//! holds the weights of the transitions. A mutant changes one row of A, and so the formula of
//! Sherman and Morrison gives its series from the original's inverse.

use rustc_hash::FxHashMap;

use super::{Machine, Mealy, Step, Transition};
use crate::{Idx, Input, Output};

/// The arithmetic is modulo this prime.
const PRIME: u64 = (1 << 61) - 1;
/// Minimising takes about as long for each transition as this many multiplications.
const MINIMISING: usize = 20;

/// The positions of the machines that behave unlike all earlier ones. It gives no answer unless
/// they are one deterministic machine and its mutants, and enough of them to pay for the inverse.
pub fn distinct_mutants<'m>(
    machines: impl ExactSizeIterator<Item = Option<&'m Machine>>,
) -> Option<Vec<usize>> {
    let (count, mut machines) = (machines.len(), machines.peekable());
    let original = (*machines.peek()?)?.original();
    let (states, unchanged) = (original.states().len(), original.transitions().next()?);
    if states.saturating_pow(3) / MINIMISING >= count.saturating_mul(original.transitions().len()) {
        return None;
    }
    let edit = |machine: &Machine| {
        machine.edit_of(&original).or_else(|| (*machine == original).then_some(unchanged))
    };
    let edits = machines.map(|machine| edit(machine?)).collect::<Option<Vec<_>>>()?;
    let table = original.table().ok().filter(|_| !original.is_timed())?;
    let (series, is_total) = (Series::of(&table)?, table.is_total());
    let mut copies = [(); 2].map(|()| Mealy::clone(&table));
    let mut are_alike = |edits: [Transition; 2]| {
        let [a, b] = &mut copies;
        let [old_a, old_b] = [(&mut *a, edits[0]), (&mut *b, edits[1])]
            .map(|(copy, edit)| copy.set(edit.source, edit.input, edit.step()));
        let alike = a.disagreement(b).is_none() && (is_total || b.disagreement(a).is_none());
        a.set(edits[0].source, edits[0].input, old_a);
        b.set(edits[1].source, edits[1].input, old_b);
        alike
    };
    // For each distinct mutant, the one before it with the same fingerprint.
    let (mut latest, mut earlier) = (FxHashMap::default(), Vec::new());
    let mut distinct: Vec<usize> = Vec::new();
    for (position, &edit) in edits.iter().enumerate() {
        let latest: &mut Option<u32> = latest.entry(series.with(edit)?).or_default();
        let mut suspects = std::iter::successors(*latest, |&number| earlier[number as usize]);
        if !suspects.any(|number| are_alike([edit, edits[distinct[number as usize]]])) {
            earlier.push(latest.replace(distinct.len() as u32));
            distinct.push(position);
        }
    }
    Some(distinct)
}

struct Series<'m> {
    machine: &'m Mealy,
    /// (I - A)⁻¹.
    inverse: Vec<Vec<u64>>,
    /// The series of each state.
    sums: Vec<u64>,
}

impl<'m> Series<'m> {
    /// Only weights that happen to be a root of a determinant make this fail, or [`Series::with`].
    fn of(machine: &'m Mealy) -> Option<Self> {
        let count = machine.state_count();
        let mut rows = vec![vec![0; count]; count];
        (0..count).for_each(|state| rows[state][state] = 1);
        for (state, input, Step { output, target }) in machine.transitions() {
            let cell = &mut rows[state][target];
            *cell = minus(*cell, weight(input, output));
        }
        // Gauss and Jordan's elimination, in place.
        for pivot in 0..count {
            let mut own = std::mem::take(&mut rows[pivot]);
            let scale = reciprocal(std::mem::replace(&mut own[pivot], 1))?;
            own.iter_mut().for_each(|cell| *cell = times(*cell, scale));
            for row in rows.iter_mut().filter(|row| row.get(pivot).is_some_and(|&cell| cell != 0)) {
                let factor = std::mem::take(&mut row[pivot]);
                row.iter_mut()
                    .zip(&own)
                    .for_each(|(cell, &own)| *cell = minus(*cell, times(factor, own)));
            }
            rows[pivot] = own;
        }
        let sum = |row: &Vec<u64>| row.iter().fold(0, |sum, &cell| reduced(sum + cell));
        Some(Series { machine, sums: rows.iter().map(sum).collect(), inverse: rows })
    }

    /// The series of the machine with this transition in place of its own.
    fn with(&self, edit: Transition) -> Option<u64> {
        let (source, initial) = (edit.source.index(), self.machine.initial.index());
        let change = |column: &dyn Fn(usize) -> u64| {
            let [new, old] = [edit.step(), self.machine.step(edit.source, edit.input)]
                .map(|step| times(weight(edit.input, step.output), column(step.target.index())));
            minus(new, old)
        };
        let repeats = reciprocal(minus(1, change(&|state| self.inverse[state][source])))?;
        let gain = times(change(&|state| self.sums[state]), repeats);
        Some(reduced(self.sums[initial] + times(self.inverse[initial][source], gain)))
    }
}

fn weight(input: Input, output: Output) -> u64 {
    fastrand::Rng::with_seed(u64::from(input.0) << 32 | u64::from(output.0)).u64(..PRIME)
}

/// For a number below twice the prime.
#[inline]
fn reduced(number: u64) -> u64 {
    number.min(number.wrapping_sub(PRIME))
}

#[inline]
fn minus(a: u64, b: u64) -> u64 {
    reduced(a + PRIME - b)
}

#[inline]
fn times(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    reduced((product >> 61) as u64 + (product as u64 & PRIME))
}

/// By Fermat's little theorem.
fn reciprocal(number: u64) -> Option<u64> {
    let power = (0..61).rev().fold(1, |power, bit| {
        let square = times(power, power);
        if (PRIME - 2) >> bit & 1 == 1 { times(square, number) } else { square }
    });
    (number != 0).then_some(power)
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::*;
    use crate::random;

    #[test]
    fn mutants_are_distinct_exactly_when_their_minimal_forms_are() {
        let (mut answered, mut repeats) = (0, 0);
        for mut rng in random::seeds(300) {
            let (states, inputs, partial) = (rng.usize(1..8), rng.usize(1..4), rng.bool());
            let original = random::named(&random::machine(&mut rng, states, inputs, 2, partial));
            let mut machines = original.mutants().unwrap();
            machines.push(original);
            rng.shuffle(&mut machines);
            let Some(distinct) = distinct_mutants(machines.iter().map(Some)) else { continue };
            let mut forms = FxHashSet::default();
            let is_new =
                |&at: &usize| forms.insert(machines[at].table().unwrap().minimize().machine);
            assert_eq!(distinct, Vec::from_iter((0..machines.len()).filter(is_new)));
            answered += 1;
            repeats += machines.len() - distinct.len();
        }
        assert!(answered > 250 && repeats > 1000);
    }
}
