//! A suite as lines to send, and the lines that may come back.

use std::io;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tspec_core::extended::{CONFIGURATIONS, Space};
use tspec_core::machine::{Mealy, Step, TRANSITIONS};
use tspec_core::solve::Budget;
use tspec_core::words::{Edge, WordSet, Words};
use tspec_core::{Idx, Input, Output, State, Symbol};

use super::protocol::{admit_line, delays};
use super::{refusal, stopped};
use crate::narrate::{extended, machines, spell};
use crate::pairs::suite::spelt;
use crate::pairs::{programs, timed};
use crate::value::{Domain, Function, Model, Pair, Relation, Stop, Suite, Value};

pub struct Script {
    /// A function's test is a word of one input.
    pub tests: WordSet,
    /// For each input, whether it is a delay, which gets no answer.
    pub(super) silent: Vec<bool>,
    /// One for each correct candidate. A program passes if it meets one of them on every test.
    pub(super) oracles: Vec<Oracle>,
}

/// What one correct candidate answers.
pub struct Oracle {
    pub candidate: Value,
    /// It defines every test.
    pub table: Arc<Mealy>,
    /// For each of the table's outputs, the lines that pass for it.
    pub answers: Vec<Vec<Symbol>>,
}

impl Script {
    /// Refuses a suite that has no expected answers, or that lines cannot carry.
    pub fn new(suite: &Suite, reset: Option<&str>, budget: &Budget) -> io::Result<Script> {
        let pair = &*suite.pair;
        let correct = match &pair.correct {
            Domain::Listed(correct) if !correct.is_empty() => correct,
            _ => {
                return Err(refusal(
                    format!(
                        "`{}` lists no correct candidate, so its tests have no expected answers",
                        pair.name
                    ),
                    Some("tie the tests to one machine, as in `suite T for M = …;`"),
                ));
            }
        };
        let script = match &pair.example {
            Value::Machine(example) => Script::of_machines(suite, example, correct, budget),
            _ => Script::of_functions(suite, correct, budget),
        };
        let script = script.map_err(stopped)?;
        let words = &script.tests.words;
        if words.edges(words.root()).is_empty() {
            return Err(refusal("the suite has no input to send", None));
        }
        for input in script.tests.used_symbols() {
            admit_line("input", input)?;
            if Some(&**input) == reset {
                return Err(refusal(
                    format!("the reset line {input:?} is also an input of the suite"),
                    Some("choose another line, or leave out `--reset`"),
                ));
            }
        }
        let mut outputs = script.oracles.iter().flat_map(|oracle| oracle.answers.iter().flatten());
        outputs.try_for_each(|output| admit_line("output", output))?;
        Ok(script)
    }

    /// Whether there is one correct candidate, so that each test can be judged on its own.
    pub fn is_divisible(&self) -> bool {
        self.oracles.len() == 1
    }

    /// A test as messages show it.
    pub fn name(&self, test: &[Input]) -> String {
        let symbols = self.tests.alphabet.spell(test);
        match self.oracles[0].candidate {
            Value::Machine(_) => spell::word(&symbols),
            _ => spell::symbol(&symbols[0]).into(),
        }
    }

    fn of_machines(
        suite: &Suite,
        example: &Model,
        correct: &[Value],
        budget: &Budget,
    ) -> Result<Script, Stop> {
        let tests = spelt(&suite.tests);
        let oracles = correct.iter().map(|candidate| {
            let Value::Machine(model) = candidate else { unreachable!("a pair has one kind") };
            Oracle::of_machine(model, &suite.pair, &tests, budget)
        });
        let oracles = oracles.collect::<Result<_, _>>()?;
        Ok(Script { silent: delays(&example.machine, &tests.alphabet), tests, oracles })
    }

    fn of_functions(suite: &Suite, correct: &[Value], budget: &Budget) -> Result<Script, Stop> {
        let inputs: Vec<Value> = suite.tests.members()?.collect();
        let tests = WordSet::from_spelt(inputs.iter().map(|input| [line(input)]))?;
        let oracles = correct.iter().map(|candidate| {
            let Value::Function(function) = candidate else { unreachable!("a pair has one kind") };
            let (mut table, mut answers) = (Mealy::new(1, tests.alphabet.len()), Vec::new());
            for input in &inputs {
                let number = tests.alphabet.find(&line(input)).expect("it is a test");
                table.set(
                    State(0),
                    number,
                    Step { output: Output::new(answers.len()), target: State(0) },
                );
                let outputs = outputs_of(function, input, budget)?;
                answers.push(passing_for(&outputs, suite.pair.relation.as_deref(), budget)?);
            }
            Ok(Oracle { candidate: candidate.clone(), table: Arc::new(table), answers })
        });
        let oracles = oracles.collect::<Result<_, Stop>>()?;
        Ok(Script { silent: vec![false; tests.alphabet.len()], tests, oracles })
    }
}

impl Oracle {
    fn of_machine(
        model: &Model,
        pair: &Pair,
        tests: &WordSet,
        budget: &Budget,
    ) -> Result<Oracle, Stop> {
        let table =
            model.machine.table().map_err(|clash| machines::nondeterministic(model, clash))?;
        let (table, outputs) = if pair.specification().is_some() && !pair.is_timed() {
            (table, model.machine.outputs().iter().cloned().collect())
        } else {
            unfold_along(model, tests, budget)?
        };
        let answers = outputs
            .iter()
            .map(|output| passing_for(&[Value::symbol(output)], pair.relation.as_deref(), budget));
        let answers = answers.collect::<Result<_, _>>()?;
        Ok(Oracle { candidate: Value::Machine(model.clone()), table, answers })
    }
}

/// The part of a machine that the tests go through, over their alphabet, and its outputs.
fn unfold_along(
    model: &Model,
    tests: &WordSet,
    budget: &Budget,
) -> Result<(Arc<Mealy>, Vec<Symbol>), Stop> {
    let (machine, name) = (model.machine.to_extended(), &model.origin.name);
    let trouble = |trouble| extended::error(trouble, name);
    let mut space = Space::new(&machine, &tests.alphabet, None, budget).map_err(trouble)?;
    let mut table = Mealy::new(1, tests.alphabet.len());
    let mut pending = vec![(tests.words.root(), Space::START)];
    let mut seen = FxHashSet::default();
    while let Some((node, state)) = pending.pop() {
        for &Edge { input, target } in tests.words.edges(node) {
            let step = space.step(state, input).map_err(trouble)?;
            if !step.is_defined() {
                let word: Vec<Input> = [space.trace(state), vec![input]].concat();
                let word = tests.alphabet.spell(&word);
                return Err(timed::leaves(model, &word).into());
            }
            if space.count() > table.state_count() {
                TRANSITIONS.admit(space.count() * table.input_count())?;
                table.add_state();
            }
            table.set(state, input, step);
            if target != Words::LEAF && seen.insert((target, step.target)) {
                CONFIGURATIONS.admit(seen.len() / 4)?;
                pending.push((target, step.target));
            }
        }
    }
    Ok((Arc::new(table), space.outputs.iter().cloned().collect()))
}

fn outputs_of(function: &Function, input: &Value, budget: &Budget) -> Result<Vec<Value>, Stop> {
    if function.admit_table().is_err() {
        return Ok(vec![programs::answer(function, input, budget)?]);
    }
    Ok(function.answer(function.inputs.position(input)?.expect("a pair's functions share inputs")))
}

/// The outputs themselves, and then all that the relation cannot tell from one of them.
fn passing_for(
    outputs: &[Value],
    relation: Option<&Relation>,
    budget: &Budget,
) -> Result<Vec<Symbol>, Stop> {
    let mut lines: indexmap::IndexSet<Symbol> = outputs.iter().map(line).collect();
    let Some(Relation { outputs: known, table, .. }) = relation else {
        return Ok(lines.into_iter().collect());
    };
    for output in outputs {
        let Some(own) = known.position(output)? else { continue };
        budget.spend(known.len())?;
        let alike =
            (0..known.len()).filter(|&other| !table.tells(Output::new(own), Output::new(other)));
        lines.extend(alike.map(|other| line(&known.member(other))));
    }
    Ok(lines.into_iter().collect())
}

/// A symbol is its spelling, and any other value is written as in a spec.
fn line(value: &Value) -> Symbol {
    value.spelling().unwrap_or_else(|| spell::within(value, usize::MAX).into())
}
