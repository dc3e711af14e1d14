//! Changes to an extended machine: those that keep its behaviour, and those that plant a fault.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{CONFIGURATIONS, Expression, Extended, Magnitude, Operator, Rule, Scalar, Variable};
use crate::graph::Lists;
use crate::machine::{Mealy, Minimal, Step};
use crate::solve::Limit;
use crate::{Alphabet, Idx, Input, Output, State, SymbolSet};

impl Extended {
    /// The machine without the states that nothing leads to, and with one state for all that have
    /// the same rules and triggers.
    pub fn minimized(&self) -> Extended {
        // In a Mealy machine that stands for it, the inputs are a state's triggers and rules in
        // order, and the outputs all that is written on them.
        let mut rules: Vec<usize> = (0..self.rules.len()).collect();
        rules.sort_by_key(|&rule| self.rules[rule].input);
        let by_source = rules.iter().map(|&rule| (self.rules[rule].source.index(), rule));
        let rules = Lists::grouped(self.states.len(), by_source);
        let first_rule = self.magnitudes.len();
        let width = first_rule + rules.iter().map(<[_]>::len).max().unwrap_or(0);
        let mut table = Mealy::new(self.states.len(), width);
        table.initial = self.initial;
        let mut labels = IndexSet::<_, FxBuildHasher>::default();
        for state in table.states() {
            let triggers = self.magnitudes.iter().map(|magnitude| {
                let trigger = magnitude.triggers[state].as_ref()?;
                Some((Err(&trigger.threshold), trigger.target))
            });
            let own = rules[state.index()].iter().map(|&rule| &self.rules[rule]).map(|rule| {
                Some((Ok(Rule { source: State(0), target: State(0), ..rule.clone() }), rule.target))
            });
            for (slot, arc) in Input::enumerate(triggers.chain(own)) {
                if let Some((label, target)) = arc {
                    let output = Output::new(labels.insert_full(label).0);
                    table.set(state, slot, Step { output, target });
                }
            }
        }
        let Minimal { machine: table, originals } = table.minimize();
        if originals.len() == self.states.len() {
            return self.clone();
        }

        let target = |state: State, slot: usize| table.step(state, Input::new(slot)).target;
        let mut small = Extended { rules: Vec::new(), initial: table.initial, ..self.clone() };
        small.states = Alphabet::new(self.states.spell(&originals).into_iter().collect());
        small.magnitudes.iter_mut().for_each(|magnitude| magnitude.triggers.clear());
        for (source, &original) in State::enumerate(&originals) {
            for (which, magnitude) in self.magnitudes.iter().enumerate() {
                let mut trigger = magnitude.triggers[original].clone();
                trigger.iter_mut().for_each(|trigger| trigger.target = target(source, which));
                small.magnitudes[which].triggers.push(trigger);
            }
            for (slot, &rule) in (first_rule..).zip(&rules[original.index()]) {
                let target = target(source, slot);
                small.rules.push(Rule { source, target, ..self.rules[rule].clone() });
            }
        }
        small
    }

    /// The machine with exactly the magnitudes of `other`, in that order. One that it lacked has no
    /// triggers.
    pub fn with_magnitudes_of(&self, other: &Extended) -> Extended {
        let magnitude = |wanted: &Magnitude| match self.magnitude(&wanted.name) {
            Some(own) => self.magnitudes[own].clone(),
            None => {
                Magnitude { name: wanted.name.clone(), triggers: vec![None; self.states.len()] }
            }
        };
        let mut aligned = self.clone();
        aligned.magnitudes = other.magnitudes.iter().map(magnitude).collect();
        for Rule { zeroed_counters: zeroed, .. } in &mut aligned.rules {
            let renumber = |&own: &usize| other.magnitude(&self.magnitudes[own].name);
            *zeroed = zeroed.iter().filter_map(renumber).collect();
        }
        aligned
    }

    /// The machine as it is when no delay reaches it.
    pub(crate) fn without_delays(&self) -> Extended {
        self.without_clocks().with_magnitudes_of(&Extended::default())
    }

    /// The machine as it is when no time passes.
    pub(crate) fn without_clocks(&self) -> Extended {
        fn at_zero(expression: &Expression) -> Expression {
            match expression {
                Expression::Clock(_) => Expression::whole(0),
                Expression::Apply(operator, operands) => {
                    Expression::Apply(*operator, operands.iter().map(at_zero).collect())
                }
                Expression::Among(member, set) => {
                    Expression::Among(at_zero(member).into(), set.clone())
                }
                Expression::Constant(_) | Expression::Variable(_) => expression.clone(),
            }
        }
        let still = |rule: &Rule| Rule {
            guard: rule.guard.as_ref().map(at_zero),
            updates: rule.updates.iter().map(|(name, value)| (*name, at_zero(value))).collect(),
            zeroed_clocks: Vec::new(),
            ..rule.clone()
        };
        let rules = self.rules.iter().map(still).collect();
        Extended { clocks: Vec::new(), rules, ..self.clone() }
    }

    /// An output other than `right`: the machine's next one, or else a new one.
    pub(crate) fn wrong_output(&mut self, right: Output) -> Output {
        match self.outputs.len() {
            1 => self.fresh_output(),
            count => Output::new((right.index() + 1) % count),
        }
    }

    pub(crate) fn fresh_output(&mut self) -> Output {
        self.add_output(&self.outputs.unused("other", '_'))
    }

    /// Makes a rule hold only where `condition` does not, and adds a copy for where it does.
    pub(crate) fn split_rule(&mut self, rule: usize, condition: Expression) -> &mut Rule {
        let mut copy = self.rules[rule].clone();
        let narrow = |rule: &mut Rule, condition: Expression| {
            rule.guard = Some(match rule.guard.take() {
                Some(guard) => Operator::And.of([guard, condition]),
                None => condition,
            })
        };
        narrow(&mut self.rules[rule], Operator::Not.of([condition.clone()]));
        narrow(&mut copy, condition);
        self.rules.insert(rule + 1, copy);
        &mut self.rules[rule + 1]
    }

    /// Adds a copy of a state that no trigger leaves, and that answers with a new output.
    pub(crate) fn add_faulty_copy(&mut self, original: State) -> State {
        let (copy, output) = (self.add_copy(original), self.fresh_output());
        for rule in self.rules.iter_mut().filter(|rule| rule.source == copy) {
            rule.output = output;
        }
        for magnitude in &mut self.magnitudes {
            magnitude.triggers[copy].iter_mut().for_each(|trigger| trigger.target = copy);
        }
        copy
    }

    /// The machine that answers `last` with `wrong` when the inputs before were `count` times
    /// `repeated`. A new variable counts them.
    pub(crate) fn with_late_answer(
        &self,
        [repeated, last]: [Input; 2],
        count: usize,
        wrong: Option<&str>,
    ) -> Result<Extended, Limit> {
        CONFIGURATIONS.admit(count)?;
        let mut faulty = self.clone();
        let taken: SymbolSet<u32> = (self.variables.iter().map(|variable| variable.name.clone()))
            .chain(self.clocks.iter().cloned())
            .chain(self.magnitudes.iter().map(|magnitude| magnitude.name.clone()))
            .collect();
        let (counter, end) = (self.variables.len(), count as i64);
        let range = (0..=end + 1).map(|value| Scalar::Number(value.into())).collect();
        faulty.variables.push(Variable { name: taken.unused("n", '_').into(), range, start: 0 });
        let (value, whole) = (|| Expression::Variable(counter), Expression::whole);
        let only_other = (self.outputs.len() == 1).then(|| self.outputs.unused("other", '_'));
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
                let output = match wrong.or(only_other.as_deref()) {
                    Some(wrong) => faulty.add_output(wrong),
                    None => faulty.wrong_output(right),
                };
                faulty.split_rule(number, Operator::Equal.of([value(), whole(end)])).output =
                    output;
            }
        }
        Ok(faulty)
    }
}
