//! Complete suites through the reductions, and the sound substitute for a tolerance.

use num_traits::ToPrimitive;

use super::{Instance, Problem, Reduction, delays};
use crate::extended::{Action, Equivalence, Extended, equivalence};
use crate::generation::{Method, Promise, Request, complete_suite, generate};
use crate::machine::{Incoming, Mealy};
use crate::pair::{Domain, Family, Pair};
use crate::ratio::Ratio;
use crate::solve::{Budget, Halt, Limit};
use crate::words::{Builder, EDGES, Edge, NodeId, Operation, WordSet, Words};
use crate::{Error, Idx, Input, State};

/// A complete suite, and the reductions that it came back through.
#[derive(Clone, Debug)]
pub struct Derived {
    pub tests: WordSet,
    pub chain: Vec<Reduction>,
}

impl Pair {
    /// Nothing if no rule gives a finite suite.
    pub fn derive(&self, budget: &Budget) -> Result<Option<Derived>, Error> {
        if self.tolerance.is_some() || !self.is_clear(budget)? {
            return Ok(None);
        }
        self.derive_for(&self.candidates, budget)
    }

    fn derive_for(&self, candidates: &Domain, budget: &Budget) -> Result<Option<Derived>, Error> {
        let inputs = self.specification.inputs();
        let direct = |words| {
            Ok(Some(Derived { tests: WordSet::new(inputs.clone(), words), chain: Vec::new() }))
        };
        if self.among(candidates.clone()).is_searchable() {
            let table = self.specification.table()?.minimize().machine;
            if let Some(words) = self.for_family(candidates, &table, budget)? {
                return direct(words);
            }
        }
        if let Some(bounds) = self.bounds(candidates) {
            let instance = Instance { bounds, specification: self.specification.clone() };
            if !matches!(candidates, Domain::Union(_)) {
                return instance.derive(budget).map(Some);
            }
        }
        let part = |part: &Domain| self.derive_for(part, budget);
        match candidates {
            Domain::Listed(members) => {
                let (specification, mut words) = (self.specification.to_extended(), Vec::new());
                for member in members.iter() {
                    match equivalence([&specification, &member.to_extended()], budget)? {
                        Equivalence::Different(found)
                            if found.last.iter().all(|a| a.len() == 1) =>
                        {
                            words.push(found.inputs)
                        }
                        Equivalence::Equivalent(_) => {}
                        _ => return Ok(None),
                    }
                }
                Ok(Some(Derived { tests: WordSet::from_spelt(words)?, chain: Vec::new() }))
            }
            Domain::Described(Family::LateFaults(repeated, last)) => {
                let table = self.specification.table()?;
                let (words, is_endless) = self.late_words(&table, [repeated, last])?;
                if is_endless { Ok(None) } else { direct(Words::from_words(words)?) }
            }
            Domain::Union(parts) => {
                let (Some(left), Some(right)) = (part(&parts[0])?, part(&parts[1])?) else {
                    return Ok(None);
                };
                let tests = left.tests.combine(Operation::Overlay, &right.tests)?;
                Ok(Some(Derived { tests, chain: Vec::new() }))
            }
            Domain::Intersection(parts) => {
                part(&parts[0])?.map_or_else(|| part(&parts[1]), |found| Ok(Some(found)))
            }
            Domain::Without(parts) => part(&parts[0]),
            Domain::Everything
            | Domain::Described(_)
            | Domain::Conforming(..)
            | Domain::Satisfying(_) => Ok(None),
        }
    }

    /// A suite for deterministic machines that does better than a bound on their states would.
    fn for_family(
        &self,
        candidates: &Domain,
        table: &Mealy,
        budget: &Budget,
    ) -> Result<Option<Words>, Error> {
        if is_acyclic(table) {
            return Ok(Some(defined_words(table, table.state_count(), budget)?));
        }
        let Domain::Described(family) = candidates else { return Ok(None) };
        let inputs = self.specification.inputs();
        let made = match family {
            Family::Near(access, extra) => {
                let (access, keep) = (access.over(inputs)?, &Words::default());
                let promise = Promise::Near(&access, *extra);
                complete_suite(table, &Request { promise, keep, reset_cost: 1 }, budget)
            }
            Family::Merging(access) if self.keeps_apart(table, access)? => {
                // Each word of the W method's suite is followed by a characterising set.
                let all = generate(table, Method::W, 0, budget);
                let access = access.over(inputs)?;
                all.and_then(|all| Ok(access.concat(&all)?.maximal()?))
            }
            _ => return Ok(None),
        };
        match made {
            Err(Error::Halted(halt)) => Err(halt.into()),
            made => Ok(made.ok()),
        }
    }
}

impl Instance {
    pub fn derive(&self, budget: &Budget) -> Result<Derived, Error> {
        let chain =
            self.reduce_to(Problem::Mealy, budget)?.expect("each problem about machines reduces");
        let image = chain.last().map_or(self, |last| &last.image);
        let bound = image.bounds.states.to_usize().unwrap_or(usize::MAX);
        let words = bounded_suite(&image.specification.table()?.minimize().machine, bound, budget)?;
        let tests = WordSet::new(image.specification.inputs().clone(), words);
        Ok(Derived { tests: self.translate(&chain, tests, budget)?, chain })
    }

    /// Takes a suite of the chain's last image back, and into the user's own terms.
    pub fn translate(
        &self,
        chain: &[Reduction],
        mut tests: WordSet,
        budget: &Budget,
    ) -> Result<WordSet, Halt> {
        for (position, reduction) in chain.iter().enumerate().rev() {
            let source = position.checked_sub(1).map_or(self, |before| &chain[before].image);
            tests = reduction.translate(&tests, source.specification.inputs(), budget)?;
        }
        if tests.alphabet == *self.specification.inputs() {
            return Ok(tests);
        }
        // Joining runs of ticks takes the graph's size times its depth, so a very deep suite keeps
        // its ticks.
        const STEPS_TO_JOIN: u64 = 50_000_000;
        let joined = || delays::merged(&tests, self.specification.inputs(), budget);
        Ok(budget.attempt(STEPS_TO_JOIN, joined)?.unwrap_or(tests))
    }
}

/// A suite that is complete for a minimal machine among those with at most `bound` states.
pub(super) fn bounded_suite(machine: &Mealy, bound: usize, budget: &Budget) -> Result<Words, Halt> {
    let states = machine.state_count();
    match generate(machine, Method::Hsi, bound.saturating_sub(states), budget) {
        Ok(words) => Ok(words),
        Err(Error::Halted(halt)) => Err(halt),
        // A shortest difference repeats no pair of states.
        Err(_) => defined_words(machine, bound.saturating_mul(states), budget),
    }
}

/// The longest words of at most `depth` inputs that the machine defines.
fn defined_words(machine: &Mealy, depth: usize, budget: &Budget) -> Result<Words, Halt> {
    EDGES.admit(depth.saturating_mul(machine.state_count()))?;
    let (mut builder, mut nodes) = (Builder::default(), vec![Words::LEAF; machine.state_count()]);
    for _ in 0..depth {
        budget.spend(10 * machine.state_count() * machine.input_count())?;
        let deeper = |state: State| {
            let edge = |(input, step): (Input, crate::machine::Step)| Edge {
                input,
                target: nodes[step.target],
            };
            builder.node(machine.moves(state).next().is_none(), machine.moves(state).map(edge))
        };
        let deeper: Vec<NodeId> = machine.states().map(deeper).collect::<Result<_, _>>()?;
        if std::mem::replace(&mut nodes, deeper) == nodes {
            break;
        }
    }
    Ok(builder.finish(nodes[machine.initial]))
}

/// Whether a machine with only reachable states defines finitely many words.
pub(super) fn is_acyclic(machine: &Mealy) -> bool {
    let incoming = Incoming::of(machine);
    let mut open: Vec<usize> = machine.states().map(|state| machine.moves(state).count()).collect();
    let mut done: Vec<State> = machine.states().filter(|&state| open[state] == 0).collect();
    while let Some(state) = done.pop() {
        for &(_, source) in incoming.to(state) {
            open[source] -= 1;
            done.extend((open[source] == 0).then_some(source));
        }
    }
    open[machine.initial] == 0
}

/// Every word of at most `steps` inputs, placed at multiples of `grid` up to
/// `horizon + steps · grid`, for a machine with one magnitude.
pub fn tolerance_suite(
    machine: &Extended,
    steps: usize,
    horizon: &Ratio,
    grid: &Ratio,
    budget: &Budget,
) -> Result<WordSet, Halt> {
    const PLACES: Limit = Limit {
        counts: "steps times the square of the places in a tolerance suite",
        most: 40_000_000,
    };
    let ticks = (horizon / grid).floor().to_usize().unwrap_or(usize::MAX).saturating_add(steps);
    PLACES.admit(ticks.saturating_mul(ticks).saturating_mul(steps))?;
    let tick = Action::Raise(machine.magnitudes[0].name.clone(), grid.clone());
    let alphabet =
        machine.alphabet((1..=ticks).map(|count| tick.times(&crate::ratio::whole(count))));
    let inputs = machine.inputs.len();
    // For each number of ticks left, the words of as many inputs as there have been rounds.
    let (mut builder, mut words) = (Builder::default(), vec![Words::LEAF; ticks + 1]);
    for _ in 0..steps {
        budget.spend(2 * (ticks + 1) * (ticks + inputs))?;
        let given = |target: NodeId| Input::range(inputs).map(move |input| Edge { input, target });
        let prompt: Vec<NodeId> =
            words.iter().map(|&rest| builder.node(false, given(rest))).collect::<Result<_, _>>()?;
        for (left, word) in words.iter_mut().enumerate() {
            let later = (inputs..).map(Input::new).zip(prompt[..left].iter().rev());
            let later = later.map(|(input, &target)| Edge { input, target });
            *word = builder.node(true, given(*word).chain(later))?;
        }
    }
    Ok(WordSet::new(alphabet.into(), builder.finish(words[ticks])))
}
