//! The semantics: a machine's configurations over a finite alphabet of actions, numbered as they
//! are met. Amounts are whole multiples of a unit that divides all thresholds and delays.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use num_rational::Rational64;
use num_traits::{ToPrimitive, Zero};
use rustc_hash::FxBuildHasher;

use super::{Action, Breakdown, Cause, Extended, Rule, SILENCE};
use crate::declaration::Valuation;
use crate::machine::Step;
use crate::ratio::{self, Ratio};
use crate::solve::{Budget, Halt, Limit};
use crate::{Error, Idx, Input, Misfit, Output, State, Symbol, SymbolSet};

pub const CONFIGURATIONS: Limit = Limit {
    counts: "configurations (states times the values of all variables, clocks and counters)",
    most: 4_000_000,
};
const RESOLUTION: Limit = Limit {
    counts: "times that a threshold or delay holds the greatest common divisor of them all",
    most: 1 << 59,
};
const CELLS: Limit = Limit { counts: "values in a machine's configurations", most: 100_000_000 };
/// The threshold of a state without a trigger, and the ceiling of a clock that has none.
pub(super) const NEVER: i64 = i64::MAX;

pub struct Space<'m> {
    pub machine: &'m Extended,
    pub alphabet: &'m SymbolSet<Input>,
    /// The machine's own, and then silence and the amounts that `increase` reports.
    pub outputs: SymbolSet<Output>,
    budget: &'m Budget<'m>,
    moves: Vec<Move>,
    /// The rules' numbers in the order of their source and input, and where each state's start.
    order: Vec<usize>,
    starts: Vec<usize>,
    steps_per_rule: usize,
    pub(super) time_unit: Rational64,
    /// Clocks stop here, since no guard tells later times apart.
    pub(super) ceiling: i64,
    pub(super) horizon: Option<i64>,
    pub(super) gauges: Vec<Gauge>,
    /// A configuration is its state, the time so far if there is a horizon, each variable's
    /// position in its range, the clocks and the counters.
    cells: Vec<i64>,
    next: Vec<i64>,
    index: HashTable<State>,
    /// How each configuration was first reached.
    parents: Vec<(State, Input)>,
}

#[derive(Clone, Copy)]
enum Move {
    Input(Input),
    Wait(i64),
    Raise(usize, i64),
    Increase,
    Ignored,
}

/// A magnitude in whole units.
pub(super) struct Gauge {
    pub unit: Ratio,
    pub triggers: Vec<(i64, State)>,
    /// The greatest threshold. A counter stops there in a state without a trigger.
    pub top: i64,
}

/// One configuration, taken apart.
pub struct Configuration<'c> {
    pub state: State,
    pub elapsed: i64,
    pub positions: &'c [i64],
    pub clocks: &'c [i64],
    pub counters: &'c [i64],
}

pub(super) fn units(amount: &Ratio, unit: &Ratio) -> Result<i64, Limit> {
    let count = (amount / unit).floor().to_integer().to_usize().unwrap_or(usize::MAX);
    RESOLUTION.admit(count).map(|()| count as i64)
}

impl Gauge {
    pub fn new<'r>(
        magnitude: &'r super::Magnitude,
        amounts: impl IntoIterator<Item = &'r Ratio>,
    ) -> Result<Gauge, Limit> {
        let unit = ratio::common_unit(magnitude.thresholds().chain(amounts));
        let scale = |trigger: &Option<super::Trigger>| match trigger {
            Some(trigger) => Ok((units(&trigger.threshold, &unit)?, trigger.target)),
            None => Ok((NEVER, State::NONE)),
        };
        let triggers = magnitude.triggers.iter().map(scale).collect::<Result<_, Limit>>()?;
        let top = magnitude.thresholds().max().map_or(Ok(0), |top| units(top, &unit))?;
        Ok(Gauge { unit, triggers, top })
    }
}

impl<'m> Space<'m> {
    pub const START: State = State(0);

    /// No delay is defined that takes the time so far past the horizon.
    pub fn new(
        machine: &'m Extended,
        alphabet: &'m SymbolSet<Input>,
        horizon: Option<usize>,
        budget: &'m Budget<'m>,
    ) -> Result<Space<'m>, Error> {
        budget.spend(400 + 100 * alphabet.len() + 10 * machine.rules.len())?;
        let read = |symbol: &Symbol| {
            Action::read(symbol, &machine.inputs)
                .filter(|action| *action != Action::Increase || machine.magnitudes.len() == 1)
                .ok_or_else(|| Misfit::ForeignAction(symbol.clone()))
        };
        let actions: Vec<Action> = alphabet.iter().map(read).collect::<Result<_, _>>()?;
        let gauge = |magnitude: &super::Magnitude| {
            let delays = actions.iter().filter_map(Action::delay);
            Gauge::new(magnitude, delays.filter(|d| *d.0 == *magnitude.name).map(|delay| delay.1))
        };
        let gauges: Vec<Gauge> = machine.magnitudes.iter().map(gauge).collect::<Result<_, _>>()?;
        let one = ratio::whole(1);
        let waits = actions.iter().filter(|action| matches!(action, Action::Wait(_)));
        let instant =
            ratio::common_unit(waits.filter_map(Action::delay).map(|d| d.1).chain([&one]));
        let compile = |action: &Action| {
            Ok(match action {
                Action::Input(input) => Move::Input(*input),
                Action::Wait(amount) => Move::Wait(units(amount, &instant)?),
                Action::Raise(name, amount) => match machine.magnitude(name) {
                    Some(which) => Move::Raise(which, units(amount, &gauges[which].unit)?),
                    None => Move::Ignored,
                },
                Action::Increase => Move::Increase,
            })
        };
        let moves = actions.iter().map(compile).collect::<Result<_, Limit>>()?;

        let expressions =
            |rule: &'m Rule| rule.guard.iter().chain(rule.updates.iter().map(|u| &u.1));
        let last = machine.rules.iter().flat_map(expressions).try_fold(Ratio::zero(), |last, e| {
            let own = e.last_instant(&machine.variables)?;
            Some(last.max(ratio::whole(*own.numer()) / ratio::whole(*own.denom())))
        });
        let sizes = machine.rules.iter().map(|rule| expressions(rule).map(|e| e.size()).sum());
        let mut order: Vec<usize> = (0..machine.rules.len()).collect();
        order.sort_by_key(|&rule| (machine.rules[rule].source, machine.rules[rule].input));
        let start = |state| order.partition_point(|&rule| machine.rules[rule].source < state);
        let mut space = Space {
            machine,
            alphabet,
            outputs: SymbolSet::clone(&machine.outputs),
            budget,
            moves,
            starts: State::range(machine.states.len() + 1).map(start).collect(),
            order,
            steps_per_rule: 1 + sizes.max().unwrap_or(0usize),
            time_unit: Rational64::new(1, units(&one, &instant)?),
            ceiling: last.map_or(Ok(NEVER), |last| units(&last, &instant).map(|last| last + 1))?,
            horizon: horizon.map(|horizon| units(&ratio::whole(horizon), &instant)).transpose()?,
            gauges,
            cells: Vec::new(),
            next: vec![machine.initial.0.into(), 0],
            index: HashTable::new(),
            parents: Vec::new(),
        };
        space.next.extend(machine.variables.iter().map(|variable| variable.start as i64));
        space.next.resize(space.counters() + machine.magnitudes.len(), 0);
        space.intern(State::NONE, Input::NONE)?;
        Ok(space)
    }

    /// How many configurations have been met.
    pub fn count(&self) -> usize {
        self.parents.len()
    }

    pub fn configuration(&self, number: State) -> Configuration<'_> {
        let cells = &self.cells[number.index() * self.next.len()..][..self.next.len()];
        Configuration {
            state: State(cells[0] as u32),
            elapsed: cells[1],
            positions: &cells[2..self.clocks()],
            clocks: &cells[self.clocks()..self.counters()],
            counters: &cells[self.counters()..],
        }
    }

    /// The actions by which a configuration was first reached.
    pub fn trace(&self, number: State) -> Vec<Input> {
        let parent = |number: State| Some(self.parents[number]).filter(|p| p.0 != State::NONE);
        let path = std::iter::successors(parent(number), |step| parent(step.0));
        let mut trace: Vec<Input> = path.map(|step| step.1).collect();
        trace.reverse();
        trace
    }

    /// The one step that a deterministic machine takes, which may be undefined.
    pub fn step(&mut self, from: State, action: Input) -> Result<Step, Error> {
        let (mut only, mut overlap) = (Step::UNDEFINED, None);
        self.steps(from, action, |step, rule| {
            overlap = overlap.or(rule.filter(|_| only.is_defined() && only != step));
            only = step;
        })?;
        overlap.map_or(Ok(only), |rule| Err(self.broken(from, action, rule, Cause::Overlap)))
    }

    /// Gives `take` each possible step, with its rule if it is one for an input.
    pub fn steps(
        &mut self,
        from: State,
        action: Input,
        mut take: impl FnMut(Step, Option<usize>),
    ) -> Result<(), Error> {
        self.budget.spend(8 + self.next.len())?;
        self.load(from);
        let output = match self.moves[action] {
            Move::Input(input) => {
                let (rules, state) = (&self.machine.rules, self.next[0] as usize);
                let own = &self.order[self.starts[state]..self.starts[state + 1]];
                let first = self.starts[state] + own.partition_point(|&r| rules[r].input < input);
                for position in first..self.starts[state + 1] {
                    let number = self.order[position];
                    if rules[number].input != input {
                        break;
                    }
                    self.budget.spend(self.steps_per_rule)?;
                    let applied = self.apply(&rules[number], from);
                    if applied.map_err(|cause| self.broken(from, action, number, cause))? {
                        let target = self.intern(from, action)?;
                        take(Step { output: rules[number].output, target }, Some(number));
                        self.load(from);
                    }
                }
                return Ok(());
            }
            Move::Wait(time) => {
                if let Some(horizon) = self.horizon {
                    self.next[1] += time;
                    if self.next[1] > horizon {
                        return Ok(());
                    }
                }
                let (clocks, counters) = (self.clocks(), self.counters());
                for clock in &mut self.next[clocks..counters] {
                    *clock = (*clock + time).min(self.ceiling);
                    RESOLUTION.admit(*clock as usize)?;
                }
                self.outputs.intern(SILENCE)
            }
            Move::Raise(magnitude, amount) => {
                self.raise(magnitude, amount)?;
                self.outputs.intern(SILENCE)
            }
            Move::Increase => match self.gauges[0].triggers[self.next[0] as usize].0 {
                NEVER => self.outputs.intern("never"),
                threshold => {
                    let added = threshold - self.next[self.counters()];
                    self.raise(0, added)?;
                    self.outputs
                        .intern(&ratio::spell(&(&self.gauges[0].unit * ratio::whole(added))))
                }
            },
            Move::Ignored => self.outputs.intern(SILENCE),
        };
        take(Step { output, target: self.intern(from, action)? }, None);
        Ok(())
    }

    fn clocks(&self) -> usize {
        2 + self.machine.variables.len()
    }

    fn counters(&self) -> usize {
        self.clocks() + self.machine.clocks.len()
    }

    fn load(&mut self, number: State) {
        let width = self.next.len();
        self.next.copy_from_slice(&self.cells[number.index() * width..][..width]);
    }

    /// Takes the rule, unless its guard is false.
    fn apply(&mut self, rule: &Rule, from: State) -> Result<bool, Cause> {
        let (clocks, counters) = (self.clocks(), self.counters());
        let old = &self.cells[from.index() * self.next.len()..];
        let variables = &self.machine.variables;
        let at = Valuation {
            variables,
            positions: &old[2..clocks],
            clocks: &old[clocks..counters],
            time_unit: self.time_unit,
        };
        if let Some(guard) = &rule.guard
            && !guard.holds(&at).map_err(Cause::Arithmetic)?
        {
            return Ok(false);
        }
        for (variable, value) in &rule.updates {
            let value = value.evaluate(&at).map_err(Cause::Arithmetic)?;
            let position = value.position_in(&variables[*variable].range);
            let outside = || Cause::OutOfRange(variables[*variable].name.clone(), value);
            self.next[2 + variable] = position.ok_or_else(outside)? as i64;
        }
        rule.zeroed_clocks.iter().for_each(|clock| self.next[clocks + clock] = 0);
        rule.zeroed_counters.iter().for_each(|counter| self.next[counters + counter] = 0);
        self.enter(rule.target);
        Ok(true)
    }

    /// Goes to a state, and on through every trigger whose threshold is already reached. This
    /// ends, because each such trigger zeroes its counter.
    fn enter(&mut self, mut state: State) {
        let first = self.counters();
        while let Some((gauge, counter)) = (self.gauges.iter().zip(&mut self.next[first..]))
            .find(|(gauge, counter)| **counter >= gauge.triggers[state].0)
        {
            (state, *counter) = (gauge.triggers[state].1, 0);
        }
        self.next[0] = state.0.into();
    }

    fn raise(&mut self, magnitude: usize, mut amount: i64) -> Result<(), Halt> {
        let slot = self.counters() + magnitude;
        // Brent's method finds a cycle of triggers, so that a long raise skips its rounds.
        let mut mark: Option<(Vec<i64>, i64)> = None;
        for fired in 1u64.. {
            let gauge = &self.gauges[magnitude];
            let (threshold, target) = gauge.triggers[self.next[0] as usize];
            if self.next[slot] + amount < threshold {
                self.next[slot] = (self.next[slot] + amount).min(gauge.top);
                break;
            }
            self.budget.spend(self.next.len())?;
            amount -= threshold - std::mem::take(&mut self.next[slot]);
            self.enter(target);
            match &mark {
                Some((seen, before)) if *seen == self.next => amount %= before - amount,
                _ if fired.is_power_of_two() && amount > 0 => {
                    mark = Some((self.next.clone(), amount))
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The number of the configuration in `next`.
    fn intern(&mut self, parent: State, action: Input) -> Result<State, Limit> {
        let Space { cells, next, index, parents, .. } = self;
        let hash = FxBuildHasher.hash_one(&next[..]);
        let stored = |number: &State| &cells[(*number).index() * next.len()..][..next.len()];
        if let Some(&known) = index.find(hash, |number| stored(number) == &next[..]) {
            return Ok(known);
        }
        CONFIGURATIONS.admit(parents.len() + 1)?;
        CELLS.admit(cells.len() + next.len())?;
        let number = State::new(parents.len());
        index.insert_unique(hash, number, |number| FxBuildHasher.hash_one(stored(number)));
        cells.extend_from_slice(next);
        parents.push((parent, action));
        Ok(number)
    }

    pub(super) fn broken(&self, from: State, action: Input, rule: usize, cause: Cause) -> Error {
        let trace = self.alphabet.spell(&[self.trace(from), vec![action]].concat());
        let state = self.machine.states[self.machine.rules[rule].source].clone();
        Misfit::Broken(Box::new(Breakdown { rule, state, trace, cause })).into()
    }
}
