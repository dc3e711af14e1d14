//! The timed machines that are one edit from the specification. They make the plainest witnesses, and
//! are found where the domain is too large for SAT.

use std::ops::ControlFlow;

use crate::extended::{Action, Expression, Extended, Operator, Rule, Space, Trigger};
use crate::pair::Thresholds;
use crate::ratio;
use crate::solve::Budget;
use crate::{Error, Idx, Input, State};

/// Takes one machine, and says whether to stop.
pub(super) type Visitor<'v> = dyn FnMut(&Extended) -> Result<ControlFlow<()>, Error> + 'v;

macro_rules! visit {
    ($visitor:expr, $machine:expr) => {
        if $visitor($machine)?.is_break() {
            return Ok(());
        }
    };
}

fn toggle(zeroed: &mut Vec<usize>, which: usize) {
    match zeroed.iter().position(|&other| other == which) {
        Some(position) => drop(zeroed.remove(position)),
        None => zeroed.push(which),
    }
}

/// The rule with one reset, its output or its target changed.
fn changes(rule: &Rule, machine: &mut Extended) -> Vec<Rule> {
    let changed = |change: &dyn Fn(&mut Rule)| {
        let mut changed = rule.clone();
        change(&mut changed);
        changed
    };
    let output = machine.wrong_output(rule.output);
    let counters = (0..machine.magnitudes.len())
        .map(|which| changed(&|rule| toggle(&mut rule.zeroed_counters, which)));
    let clocks = (0..machine.clocks.len())
        .map(|which| changed(&|rule| toggle(&mut rule.zeroed_clocks, which)));
    let targets = State::range(machine.states.len()).filter(|&target| target != rule.target);
    let targets = targets.map(|target| Rule { target, ..rule.clone() });
    counters.chain(clocks).chain([Rule { output, ..rule.clone() }]).chain(targets).collect()
}

/// The machines with one rule or trigger changed. With a state to spare, a rule or trigger may
/// also lead to a copy of its target that has such a change.
pub(super) fn with_magnitudes(
    machine: &Extended,
    states: usize,
    thresholds: &Thresholds,
    visitor: &mut Visitor,
) -> Result<(), Error> {
    let mut bases = vec![(machine.clone(), None)];
    if machine.states.len() < states {
        for number in 0..machine.rules.len() {
            let mut base = machine.clone();
            base.rules[number].target = base.add_copy(machine.rules[number].target);
            bases.push((base, Some(State::new(machine.states.len()))));
        }
        for (which, magnitude) in machine.magnitudes.iter().enumerate() {
            for (state, trigger) in magnitude.triggers.iter().enumerate() {
                let (mut base, Some(trigger)) = (machine.clone(), trigger) else { continue };
                let target = base.add_copy(trigger.target);
                base.magnitudes[which].triggers[state] =
                    Some(Trigger { target, ..trigger.clone() });
                bases.push((base, Some(target)));
            }
        }
    }
    for (mut variant, only) in bases {
        let is_open = |state: State| only.is_none_or(|only| only == state);
        for number in 0..variant.rules.len() {
            let rule = variant.rules[number].clone();
            for changed in changes(&rule, &mut variant).into_iter().filter(|_| is_open(rule.source))
            {
                variant.rules[number] = changed;
                visit!(visitor, &variant);
            }
            variant.rules[number] = rule;
        }
        let count = variant.states.len();
        for which in 0..variant.magnitudes.len() {
            for state in State::range(count).filter(|&state| is_open(state)) {
                let Some(old) = variant.magnitudes[which].triggers[state].clone() else {
                    continue;
                };
                let near = [ratio::whole(2), ratio::whole(2).recip()]
                    .map(|factor| &old.threshold * factor);
                let others =
                    thresholds.values(which).chain(near).filter(|t| thresholds.admit(which, t));
                let triggers = State::range(count).map(|target| Trigger { target, ..old.clone() });
                for trigger in
                    triggers.chain(others.map(|threshold| Trigger { threshold, ..old.clone() }))
                {
                    variant.magnitudes[which].triggers[state] = Some(trigger);
                    visit!(visitor, &variant);
                }
                variant.magnitudes[which].triggers[state] = Some(old);
            }
        }
    }
    Ok(())
}

/// The machines with one rule changed: always, or at one value of the variables and `clocks` clocks.
pub(super) fn with_clocks(
    machine: &Extended,
    clocks: usize,
    horizon: usize,
    budget: &Budget,
    visitor: &mut Visitor,
) -> Result<(), Error> {
    let mut base = machine.clone();
    if base.clocks.is_empty() && clocks > 0 {
        let names: crate::SymbolSet<u32> =
            base.variables.iter().map(|each| each.name.clone()).collect();
        base.clocks.push(names.unused("t", '_').into());
    }
    for (number, rule) in machine.rules.iter().enumerate() {
        let mut variant = base.clone();
        for changed in changes(rule, &mut variant) {
            variant.rules[number] = changed;
            visit!(visitor, &variant);
        }
    }
    // A guard on the horizon keeps the clocks' values apart up to there.
    let mut watched = base.clone();
    if !base.clocks.is_empty() && !base.rules.is_empty() {
        let past = Operator::Greater.of([Expression::Clock(0), Expression::whole(horizon as i64)]);
        let guard =
            Operator::And.of([Expression::Constant(crate::extended::Scalar::Bool(false)), past]);
        watched.rules.push(Rule { guard: Some(guard), ..base.rules[0].clone() });
    }
    let alphabet = base.alphabet([Action::Wait(ratio::whole(1))]);
    let mut space = Space::new(&watched, &alphabet, Some(horizon), budget)?;
    let (mut source, mut seen) = (State(0), rustc_hash::FxHashSet::default());
    while source.index() < space.count() {
        let mut taken = Vec::new();
        for action in Input::range(alphabet.len()) {
            space.steps(source, action, |_, rule| taken.extend(rule))?;
        }
        let at = space.configuration(source);
        source.0 += 1;
        if !seen.insert((at.state, [at.positions, at.clocks].concat())) {
            continue;
        }
        let values = (base.variables.iter().zip(at.positions).enumerate()).map(
            |(which, (variable, &position))| {
                [
                    Expression::Variable(which),
                    Expression::Constant(variable.range[position as usize].clone()),
                ]
            },
        );
        let times = at
            .clocks
            .iter()
            .enumerate()
            .map(|(which, &time)| [Expression::Clock(which), Expression::whole(time)]);
        let here = values.chain(times).map(|sides| Operator::Equal.of(sides));
        let Some(here) = here.reduce(|all, next| Operator::And.of([all, next])) else { continue };
        for number in taken {
            let mut variant = base.clone();
            let rule = variant.split_rule(number, here.clone()).clone();
            for changed in changes(&rule, &mut variant) {
                variant.rules[number + 1] = changed;
                visit!(visitor, &variant);
            }
        }
    }
    Ok(())
}
