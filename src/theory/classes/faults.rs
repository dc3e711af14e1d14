//! Families of faulty machines with a member for any finite suite, built to pass it.

use std::sync::Arc;

use num_traits::{One, ToPrimitive, Zero};

use super::{Setting, Stuck, delays};
use crate::solve::{Budget, Limit};
use crate::theory::extended::{
    Action, Expression, Extended, Magnitude, Operator, Rule, Scalar, Space, Trigger, Variable,
    first_difference,
};
use crate::theory::machine::{Machine, Mealy};
use crate::theory::ratio::{self, Ratio};
use crate::theory::words::WordSet;
use crate::theory::{Input, Output, State, Symbol, SymbolSet, Word};

/// What is wrong with a faulty machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// It gives one wrong answer, at the end of the trace.
    LateAnswer,
    /// It may give the right answer or another.
    Guess,
    /// One of its answers is wrong, and looks like the right one.
    Lookalike,
    /// This magnitude's thresholds are all multiplied by a factor just below 1.
    Scaled(Symbol, Ratio),
    /// A state has a trigger on this magnitude at this threshold, which no test reaches.
    LateTrigger(Symbol, Ratio),
    /// It answers wrongly in an interval of time that no test reaches.
    LateInterval,
    /// It differs from the specification in the ways that its text shows.
    Variant,
    Listed,
}

/// A faulty machine, and a word that shows it.
pub(super) type Faulty = (Extended, Flaw, Vec<Symbol>);

/// An output other than `right`: the next one of the machine, or else a new one.
pub(super) fn wrong_output(machine: &mut Extended, right: Output) -> Output {
    match machine.outputs.len() {
        1 => foreign_output(machine),
        count => (right + 1) % count as Output,
    }
}

pub(super) fn foreign_output(machine: &mut Extended) -> Output {
    machine.add_output(&machine.outputs.unused("other", '_'))
}

/// Makes a rule hold only where `condition` does not, and adds a copy for where it does.
pub(super) fn split(machine: &mut Extended, rule: usize, condition: Expression) -> &mut Rule {
    let mut copy = machine.rules[rule].clone();
    let narrow = |rule: &mut Rule, condition: Expression| {
        rule.guard = Some(match rule.guard.take() {
            Some(guard) => Operator::And.of([guard, condition]),
            None => condition,
        })
    };
    narrow(&mut machine.rules[rule], Operator::Not.of([condition.clone()]));
    narrow(&mut copy, condition);
    machine.rules.insert(rule + 1, copy);
    &mut machine.rules[rule + 1]
}

/// The machine as it is when no delay reaches it.
pub(super) fn frozen(machine: &Extended) -> Extended {
    fn at_zero(expression: &Expression) -> Expression {
        match expression {
            Expression::Clock(_) => Expression::whole(0),
            Expression::Apply(operator, operands) => {
                Expression::Apply(*operator, operands.iter().map(at_zero).collect())
            }
            Expression::Among(member, set) => {
                Expression::Among(at_zero(member).into(), set.clone())
            }
            other => other.clone(),
        }
    }
    let still = |rule: &Rule| Rule {
        guard: rule.guard.as_ref().map(at_zero),
        updates: rule.updates.iter().map(|(variable, value)| (*variable, at_zero(value))).collect(),
        zeroed_clocks: Vec::new(),
        zeroed_counters: Vec::new(),
        ..rule.clone()
    };
    let rules = machine.rules.iter().map(still).collect();
    Extended { clocks: Vec::new(), magnitudes: Vec::new(), rules, ..machine.clone() }
}

/// The machine with a wrong answer to `last` when the inputs before were `count` times `repeated`.
/// The answer is `wrong` if that is given.
pub(super) fn late_answer(
    machine: &Extended,
    [repeated, last]: [Input; 2],
    count: usize,
    wrong: Option<&str>,
) -> Result<Faulty, Limit> {
    crate::theory::extended::CONFIGURATIONS.admit(count)?;
    let mut faulty = machine.clone();
    let taken: SymbolSet = (machine.variables.iter().map(|variable| variable.name.clone()))
        .chain(machine.clocks.iter().cloned())
        .chain(machine.magnitudes.iter().map(|magnitude| magnitude.name.clone()))
        .collect();
    let (counter, end) = (machine.variables.len(), count as i64);
    let range = (0..=end + 1).map(|value| Scalar::Number(value.into())).collect();
    faulty.variables.push(Variable { name: taken.unused("n", '_').into(), range, start: 0 });
    let (value, whole) = (|| Expression::Variable(counter), Expression::whole);
    for number in (0..faulty.rules.len()).rev() {
        let rule = &mut faulty.rules[number];
        let (input, right) = (rule.input, rule.output);
        let counting = Operator::If.of([
            Operator::Less.of([value(), whole(end)]),
            Operator::Add.of([value(), whole(1)]),
            whole(end + 1),
        ]);
        rule.updates.push((counter, if input == repeated { counting } else { whole(end + 1) }));
        if input == last {
            let output = match wrong {
                Some(wrong) => faulty.add_output(wrong),
                None if machine.outputs.len() == 1 => {
                    faulty.add_output(&machine.outputs.unused("other", '_'))
                }
                None => wrong_output(&mut faulty, right),
            };
            split(&mut faulty, number, Operator::Equal.of([value(), whole(end)])).output = output;
        }
    }
    let word = [vec![repeated; count], vec![last]].concat();
    Ok((faulty, Flaw::LateAnswer, machine.inputs.spell(&word)))
}

/// A deterministic machine with a self-loop wherever it is undefined.
pub(super) fn completed(machine: &Machine) -> Result<Extended, Limit> {
    let output = machine.outputs().iter().next().map_or("other", |output| output);
    Ok(Extended::plain(&machine.completed(output)?))
}

pub(super) fn is_late_fault(
    machine: &Machine,
    original: &Machine,
    names: [&Symbol; 2],
    budget: &Budget,
) -> Result<bool, Stuck> {
    let (Ok(table), None) = (machine.table(), machine.unshared_input(original)) else {
        return Ok(false);
    };
    let (inputs, [repeated, last]) = (original.inputs(), numbered(original, names)?);
    let (own, right) = (Extended::plain(machine), Extended::plain(original));
    let Some(word) = first_difference([&right, &own], inputs, None, budget)? else {
        return Ok(false);
    };
    let Some(wrong) = own.run(&word, budget)?.get(word.len() - 1).cloned() else {
        return Ok(false);
    };
    let (member, _, trace) = late_answer(&right, [repeated, last], word.len() - 1, Some(&wrong))?;
    Ok(table.minimize().machine.is_total()
        && word == trace
        && first_difference([&member, &own], inputs, None, budget)?.is_none())
}

pub(super) fn numbered(machine: &Machine, names: [&Symbol; 2]) -> Result<[Input; 2], Stuck> {
    let find = |name: &Symbol| {
        machine.inputs().find(name).ok_or(crate::theory::words::Misspelt::Foreign(name.clone()))
    };
    Ok([find(names[0])?, find(names[1])?])
}

impl Setting {
    /// The words of `late_faults` that the specification defines before it must repeat a state,
    /// and whether it defines infinitely many.
    pub(super) fn late_words(
        &self,
        table: &Mealy,
        names: [&Symbol; 2],
    ) -> Result<(Vec<Word>, bool), Stuck> {
        let counts =
            late_counts(table, numbered(&self.specification, names)?, 2 * table.state_count());
        let [repeated, last] = numbered(&self.specification, names)?;
        let is_endless = counts.last().is_some_and(|&count| count >= table.state_count());
        let word = |&count: &usize| [vec![repeated; count], vec![last]].concat();
        Ok((
            counts.iter().take(if is_endless { 1 } else { usize::MAX }).map(word).collect(),
            is_endless,
        ))
    }

    /// The specification with one answer changed to an output that looks the same.
    pub(super) fn lookalike(&self, budget: &Budget) -> Result<Option<Faulty>, Stuck> {
        let Some((outputs, relation)) = &self.observer else { return Ok(None) };
        let machine = match self.specification.table() {
            Ok(table) if !table.is_total() && !self.specification.is_timed() => {
                completed(&self.specification)?.into()
            }
            _ => self.specification.to_extended(),
        };
        let twin_of = |right: &Symbol| {
            let own = outputs.find(right)?;
            (0..outputs.len() as Output).find(|&other| other != own && !relation.tells(own, other))
        };
        let right = self.specification.to_extended();
        let alphabet = right.alphabet(Extended::ticks(&[&right]));
        let horizon = self.instance().and_then(|instance| instance.horizon());
        let mut space = Space::new(&right, &alphabet, horizon, budget)?;
        let mut source = 0;
        while (source as usize) < space.count() {
            for action in 0..alphabet.len() as Input {
                let mut found = None;
                space.steps(source, action, |step, rule| {
                    found = found.or(rule
                        .and_then(|_| Some((step.output, twin_of(&right.outputs[step.output])?))));
                })?;
                if let Some((output, twin)) = found {
                    // Changing the output wherever it stands keeps the machine's shape.
                    let mut faulty = Arc::unwrap_or_clone(machine);
                    let twin = faulty.add_output(&outputs[twin]);
                    faulty
                        .rules
                        .iter_mut()
                        .filter(|rule| rule.output == output)
                        .for_each(|rule| rule.output = twin);
                    let word = alphabet.spell(&[space.trace(source), vec![action]].concat());
                    return Ok(Some((faulty, Flaw::Lookalike, word)));
                }
            }
            source += 1;
        }
        Ok(None)
    }
}

/// Each n below `end` for which the table defines `repeated` n times and then `last`.
pub(super) fn late_counts(table: &Mealy, [repeated, last]: [Input; 2], end: usize) -> Vec<usize> {
    let states =
        std::iter::successors(Some(table.initial), |&state| table.after(state, &[repeated]));
    let defined = (0..end).zip(states).filter(|&(_, state)| table.step(state, last).is_defined());
    defined.map(|entry| entry.0).collect()
}

/// The machine with a second, new answer to one input in its initial state.
pub(super) fn guessing(machine: &Extended) -> Option<Faulty> {
    let rule = machine.rules.iter().find(|rule| rule.source == machine.initial)?;
    let mut faulty = machine.clone();
    let output = foreign_output(&mut faulty);
    faulty.rules.push(Rule { output, ..rule.clone() });
    Some((faulty, Flaw::Guess, vec![machine.inputs[rule.input].clone()]))
}

/// A total, plain machine with a wrong first answer in an interval after the longest test ends.
pub(super) fn late_interval(machine: &Extended, tests: &WordSet) -> Option<Faulty> {
    let total = delays::reach(tests, &machine.inputs, delays::amount_of("wait"));
    let start = total.floor().to_i64()?.checked_add(2)? - 1;
    let mut faulty = machine.clone();
    faulty.clocks.push("t".into());
    faulty.initial = faulty.add_copy(machine.initial);
    let rule = faulty.rules.iter().position(|rule| rule.source == faulty.initial)?;
    let (input, right) = (faulty.rules[rule].input, faulty.rules[rule].output);
    let output = wrong_output(&mut faulty, right);
    let bound =
        |operator: Operator, time| operator.of([Expression::Clock(0), Expression::whole(time)]);
    let within =
        Operator::And.of([bound(Operator::AtLeast, start), bound(Operator::AtMost, start + 1)]);
    split(&mut faulty, rule, within).output = output;
    let word = [Action::Wait(ratio::whole(start)), Action::Input(input)];
    Some((faulty, Flaw::LateInterval, word.map(|action| action.spell(&machine.inputs)).into()))
}

/// A magnitude that the machine's answers depend on, with a word that shows it.
pub(super) fn live_magnitude(
    machine: &Extended,
    budget: &Budget,
) -> Result<Option<(usize, Vec<Symbol>)>, Stuck> {
    let alphabet = machine.alphabet(Extended::ticks(&[machine]));
    for which in 0..machine.magnitudes.len() {
        let mut deaf = machine.clone();
        deaf.magnitudes[which].triggers.fill(None);
        if let Some(word) = first_difference([machine, &deaf], &alphabet, None, budget)? {
            return Ok(Some((which, word)));
        }
    }
    Ok(None)
}

/// How far below 1 a factor on the thresholds can be without showing in the tests, which fall on
/// a grid, and without taking a threshold down to `floor`.
pub(super) fn slack(machine: &Extended, which: usize, tests: &WordSet, floor: &Ratio) -> Ratio {
    let magnitude = &machine.magnitudes[which];
    let amount = delays::amount_of(&magnitude.name);
    let amounts: Vec<Ratio> =
        delays::actions(tests, &machine.inputs).iter().flatten().filter_map(&amount).collect();
    let unit = ratio::common_unit(magnitude.thresholds().chain(&amounts));
    let unseen = &unit / (delays::reach(tests, &machine.inputs, amount) + &unit);
    magnitude
        .thresholds()
        .map(|threshold| Ratio::one() - floor / threshold)
        .fold(unseen, Ratio::min)
}

pub(super) fn with_factor(machine: &Extended, which: usize, factor: &Ratio) -> Extended {
    let mut scaled = machine.clone();
    scaled.magnitudes[which]
        .triggers
        .iter_mut()
        .flatten()
        .for_each(|trigger| trigger.threshold *= factor);
    scaled
}

/// The word with each raise of `name` multiplied by `factor`.
pub(super) fn stretched(
    word: &[Symbol],
    inputs: &SymbolSet,
    name: &str,
    factor: &Ratio,
) -> Vec<Symbol> {
    let stretch = |symbol: &Symbol| match Action::read(symbol, inputs) {
        Some(action) if action.delay().is_some_and(|delay| delay.0 == name) => {
            action.times(factor).spell(inputs)
        }
        _ => symbol.clone(),
    };
    word.iter().map(stretch).collect()
}

/// The machine with one magnitude's thresholds a hair lower. `word` is a word of ticks whose
/// answers depend on that magnitude.
pub(super) fn scaled(
    machine: &Extended,
    (which, word): (usize, Vec<Symbol>),
    tests: &WordSet,
    floor: &Ratio,
    budget: &Budget,
) -> Result<Faulty, Stuck> {
    let name = &machine.magnitudes[which].name;
    // As the word is shrunk its answers change only at fractions with denominators up to its
    // length, and those lie this far apart at least.
    let spacing = ratio::whole(word.len()).pow(-2);
    let room = slack(machine, which, tests, floor).min(spacing / ratio::whole(4));
    let mut hair = Ratio::one();
    while hair >= room {
        hair /= ratio::whole(10);
    }
    let factor = Ratio::one() - hair;
    let at = |scale: &Ratio| stretched(&word, &machine.inputs, name, scale);
    let whole = machine.run(&word, budget)?;
    let (mut low, mut high, mut middle) = (Ratio::zero(), Ratio::one(), factor.clone());
    while low < &high * &factor {
        *(if machine.run(&at(&middle), budget)? == whole { &mut high } else { &mut low }) =
            middle.clone();
        middle = (&low + &high) / ratio::whole(2);
    }
    Ok((with_factor(machine, which, &factor), Flaw::Scaled(name.clone(), factor), at(&low)))
}

/// For a machine that takes no notice of its magnitudes: its minimal form, in which the initial
/// state has a trigger to another state beyond the longest test. That takes two states.
pub(super) fn late_trigger(
    machine: &Extended,
    tests: &WordSet,
    floor: &Ratio,
    budget: &Budget,
) -> Result<Option<Faulty>, Stuck> {
    let prompt = frozen(machine).unfold(&machine.inputs, None, budget)?;
    let minimal = prompt.table()?.minimize();
    let states = Arc::new(prompt.states().spell(&minimal.originals).into_iter().collect());
    let mut faulty = Extended::plain(&Machine::named(
        &minimal.machine,
        prompt.inputs().clone(),
        prompt.outputs().clone(),
        states,
    )?);
    if faulty.states.len() == 1 {
        add_spare(&mut faulty, 0);
    }
    let longest = delays::reach(tests, &machine.inputs, |action| Some(action.delay()?.1.clone()));
    let threshold = longest.max(floor.clone()).floor() + Ratio::one();
    let loops = (0..faulty.states.len() as State)
        .map(|target| Some(Trigger { threshold: threshold.clone(), target }));
    let idle = |magnitude: &Magnitude| Magnitude {
        name: magnitude.name.clone(),
        triggers: loops.clone().collect(),
    };
    faulty.magnitudes = machine.magnitudes.iter().map(idle).collect();
    let Some(first) = faulty.magnitudes.first_mut() else { return Ok(None) };
    first.triggers[0] = Some(Trigger { threshold: threshold.clone(), target: 1 });
    let name = first.name.clone();
    let alphabet = machine.alphabet([Action::Raise(name.clone(), threshold.clone())]);
    let word = first_difference([machine, &faulty], &alphabet, None, budget)?;
    Ok(word.map(|word| (faulty, Flaw::LateTrigger(name, threshold), word)))
}

/// Adds a state that no trigger leaves, and that answers each input with a new output.
pub(super) fn add_spare(machine: &mut Extended, like: State) -> State {
    let (spare, output) = (machine.add_copy(like), foreign_output(machine));
    machine
        .rules
        .iter_mut()
        .filter(|rule| rule.source == spare)
        .for_each(|rule| rule.output = output);
    for magnitude in &mut machine.magnitudes {
        magnitude.triggers[spare as usize].iter_mut().for_each(|trigger| trigger.target = spare);
    }
    spare
}
