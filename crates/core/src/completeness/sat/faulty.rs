//! The clauses that make the machine faulty, in two stages. The first is a necessary condition that
//! is small, and usually settles the matter. The second is exact.

use std::collections::BTreeMap;

use super::{Choice, Colouring, literal, literals};
use crate::machine::{Mealy, Step};
use crate::solve::Halt;
use crate::solve::sat::Literal;
use crate::testing::Class;
use crate::{Idx, Output, State};

/// For a colour and a state of the specification, whether some tested word reaches both.
type TestedPairs = BTreeMap<(State, State), Literal>;

impl Colouring<'_> {
    /// A faulty machine of the cell that passes the suite, or nothing if there is none.
    pub fn solve(mut self) -> Result<Option<Mealy>, Halt> {
        let tested = self.tested_pairs()?;
        self.leave(&tested)?;
        if !self.sat.solve(&[])? {
            return Ok(None);
        } else if let Some(machine) = self.escaping_machine()? {
            return Ok(Some(machine));
        }
        self.fail_on_a_trace(&tested)?;
        if !self.sat.solve(&[])? {
            return Ok(None);
        }
        Ok(Some(self.escaping_machine()?.expect("the model has a failing trace")))
    }

    fn tested_pairs(&mut self) -> Result<TestedPairs, Halt> {
        let mut holders: BTreeMap<(State, State), Vec<[Literal; 2]>> = BTreeMap::new();
        for (colours, states) in self.colours.iter().zip(&self.states) {
            for &(colour, has) in colours {
                for &(state, active) in states {
                    holders.entry((colour, state)).or_default().push([has, active]);
                }
            }
        }
        let mut tested = TestedPairs::new();
        for (pair, holders) in holders {
            let both = |&[has, active]: &[Literal; 2]| match active {
                Literal::TRUE => Ok(has),
                _ => self.sat.implying(&[has, active]),
            };
            let options = holders.iter().map(both).collect::<Result<_, _>>()?;
            let holds = self.implying_any(options)?;
            holders
                .iter()
                .try_for_each(|&[has, active]| self.sat.clause(&[!has, !active, holds]))?;
            tested.insert(pair, holds);
        }
        Ok(tested)
    }

    /// If every defined input leads from a tested pair to a tested pair by an allowed answer, those
    /// pairs are a simulation and the machine is correct. So some input must not.
    fn leave(&mut self, tested: &TestedPairs) -> Result<(), Halt> {
        let mut exits = Vec::new();
        for (&(colour, state), &holds) in tested {
            let mut options = Vec::new();
            for input in self.question.total.inputs() {
                let steps = self.question.answers(state, input);
                let given = |step: &Step| literal(self.output(colour, input), step.output);
                let given = Vec::from_iter(steps.iter().map(given));
                if !steps.is_empty() {
                    options.push(self.sat.implying(&Vec::from_iter(given.iter().map(|&g| !g)))?);
                }
                for (step, given) in steps.iter().zip(given) {
                    for (next, taken) in self.target(colour, input).to_vec() {
                        let follows = tested.get(&(next, step.target)).unwrap_or(&Literal::FALSE);
                        options.push(self.sat.implying(&[given, taken, !*follows])?);
                    }
                }
            }
            let any = self.implying_any(options)?;
            exits.push(self.sat.implying(&[holds, any])?);
        }
        self.sat.clause(&exits)
    }

    /// Guesses a way to a wrong answer, one input a layer. A shortest one repeats no pair of a
    /// colour and a state. Unless it must be a test of the rival, it can start at a tested pair and
    /// meet no other.
    fn fail_on_a_trace(&mut self, tested: &TestedPairs) -> Result<(), Halt> {
        let question = self.question;
        let mut layer = Layer {
            colours: self.colours[0].clone(),
            classes: BTreeMap::from([(question.goal_root(), Literal::TRUE)]),
            is_reached: Literal::TRUE,
        };
        if question.rival.is_none() {
            let class = |state| Class { state, ..question.goal_root() };
            layer.colours = self.choice(State::range(self.graph.colours))?;
            layer.classes = self.choice(question.total.states().map(class))?.into_iter().collect();
        }
        let pairs = self.graph.colours.saturating_mul(question.total.state_count());
        for depth in 0..question.rival.map_or(pairs, |rival| rival.longest()) {
            for &(colour, here) in layer.colours.iter().filter(|_| question.rival.is_none()) {
                for (class, &there) in &layer.classes {
                    let is_tested = *tested.get(&(colour, class.state)).unwrap_or(&Literal::FALSE);
                    let required = if depth == 0 { is_tested } else { !is_tested };
                    self.sat.clause(&[!layer.is_reached, !here, !there, required])?;
                }
            }
            layer = self.next_layer(&layer)?;
            if layer.classes.is_empty() {
                break;
            }
        }
        self.sat.clause(&[!layer.is_reached])
    }

    /// The next layer must be reached if the answer is allowed. So the solver can stop only at a
    /// wrong one.
    fn next_layer(&mut self, layer: &Layer) -> Result<Layer, Halt> {
        let question = self.question;
        let colours = State::range(self.graph.colours).map(|colour| (colour, self.sat.variable()));
        let (colours, is_reached) = (colours.collect(), self.sat.variable());
        let mut next = Layer { colours, classes: BTreeMap::new(), is_reached };
        let inputs = self.choice(question.total.inputs())?;
        self.sat.clause(&literals(&inputs))?;
        for (input, given) in inputs {
            let mut answers = BTreeMap::new();
            for (&class, &here) in &layer.classes {
                let asked = [!layer.is_reached, !here, !given];
                if question.goal_answers(class, input).next().is_none() {
                    self.sat.clause(&asked)?;
                }
                for (output, child) in question.goal_answers(class, input) {
                    let answer = *answers.entry(output).or_insert_with(|| self.sat.variable());
                    let there = *next.classes.entry(child).or_insert_with(|| self.sat.variable());
                    for follows in [there, next.is_reached] {
                        self.sat.clause(&[&asked[..], &[!answer, follows]].concat())?;
                    }
                }
            }
            for &(colour, here) in &layer.colours {
                for (target, taken) in self.target(colour, input).to_vec() {
                    self.sat.clause(&[!here, !given, !taken, next.colours[target].1])?;
                }
                for (&output, &answer) in &answers {
                    let answers = literal(self.output(colour, input), output);
                    self.sat.clause(&[!here, !given, !answers, answer])?;
                }
            }
        }
        Ok(next)
    }

    fn chosen<T: Copy>(&self, choice: &[(T, Literal)]) -> Option<T> {
        choice.iter().find(|option| self.sat.holds(option.1)).map(|option| option.0)
    }

    /// The model's machine if it escapes, or better one that differs from it only where no test looks.
    fn escaping_machine(&self) -> Result<Option<Mealy>, Halt> {
        const ONE: &str = "a choice has one value";
        let mut model = Mealy::new(self.graph.colours, self.question.total.input_count());
        model.initial = self.chosen(&self.colours[0]).expect(ONE);
        for colour in model.states() {
            for input in model.inputs() {
                let output = self.chosen(self.output(colour, input)).expect(ONE);
                let target = self.chosen(self.target(colour, input)).expect(ONE);
                model.set(colour, input, Step { output, target });
            }
        }
        for machine in self.with_one_untested_fault(&model)?.into_iter().chain([model]) {
            if self.question.escapes(self.cell, &machine)? {
                return Ok(Some(machine));
            }
        }
        Ok(None)
    }

    /// Keeps the outputs that tests see. The others follow the specification, except for one if
    /// that makes the machine faulty.
    fn with_one_untested_fault(&self, model: &Mealy) -> Result<Option<Mealy>, Halt> {
        let question = self.question;
        let mut machine = model.clone();
        for (colour, input, step) in model.transitions() {
            machine.set(colour, input, Step { output: Output::NONE, ..step });
        }
        for (node, colours) in self.graph.nodes.iter().zip(&self.colours) {
            let Some(colour) = self.chosen(colours) else { continue };
            for arc in node.arcs.iter().filter(|arc| arc.is_tested) {
                machine.set(colour, arc.input, model.step(colour, arc.input));
            }
        }
        // A missing output is a wrong one, so this finds a wrong target as well as an untested step.
        let Some(trace) = question.fault(&machine)? else { return Ok(None) };
        let (mut colour, mut state) = (machine.initial, question.total.initial);
        for (position, &input) in trace.iter().enumerate() {
            let step = machine.step(colour, input);
            if position + 1 == trace.len() && step.output == Output::NONE {
                let wrong = question.wrong_step(state, input).expect("the answer was not allowed");
                machine.set(colour, input, Step { output: wrong.output, ..step });
            }
            (colour, state) = (step.target, question.usual(state, input, step.output).target);
        }
        let mut pending = vec![(machine.initial, question.total.initial)];
        let mut seen = vec![false; machine.state_count()];
        while let Some((colour, state)) = pending.pop() {
            for input in machine.inputs() {
                let step = machine.step(colour, input);
                let output = step.output.some().unwrap_or(question.total.step(state, input).output);
                machine.set(colour, input, Step { output, ..step });
                if !std::mem::replace(&mut seen[step.target], true) {
                    pending.push((step.target, question.usual(state, input, output).target));
                }
            }
        }
        Ok(Some(machine.minimize().machine))
    }
}

/// Where a guessed trace is after some inputs. A literal may hold without need, which only
/// constrains the solver further.
struct Layer {
    colours: Choice<State>,
    classes: BTreeMap<Class, Literal>,
    /// Whether all answers so far were allowed.
    is_reached: Literal,
}
