//! A failure, put into words.

use tspec_core::extended::{SILENCE, Space};
use tspec_core::solve::Budget;
use tspec_core::wording::{clip, counted, grouped, list};
use tspec_core::{Input, Symbol, SymbolSet};

use super::diagnosis::Cause;
use super::link::{Symptom, Target};
use super::process::Exit;
use super::protocol::LONGEST_LINE;
use super::runner::{Failure, Halt, Settings};
use super::script::{Oracle, Script};
use crate::eval::Culprit;
use crate::narrate::spell;
use crate::value::{Anchor, Model, Value};

const INPUTS_IN_A_HEADING: usize = 5;
const LOG_LINES: usize = 10;
const RIVALS_SHOWN: usize = 4;

pub struct Story {
    /// "failed" or "flaky".
    pub heading: &'static str,
    pub message: String,
    /// What gives the expected answer, and a sentence about it.
    pub culprit: Culprit,
    pub label: String,
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// The whole test, and its position among those that are run.
    pub test: String,
    pub position: u64,
    pub was_interrupted: bool,
}

impl Story {
    /// `rivals` are the other correct candidates, each with its own first failure.
    pub(super) fn new(
        script: &Script,
        settings: &Settings,
        oracle: &Oracle,
        failure: Failure,
        cause: Cause,
        rivals: &[(&Oracle, Failure)],
    ) -> Story {
        let teller = Teller { script, settings, oracle };
        let (culprit, label) = teller.source(&failure);
        let mut story = Story {
            heading: "failed",
            message: format!("the program {}", teller.deed(&failure)),
            culprit,
            label,
            notes: vec![teller.exchange(&failure)],
            help: teller.help(&failure),
            test: teller.test(&failure.test.1),
            position: failure.test.0,
            was_interrupted: matches!(cause, Cause::Unknown(Halt::Interrupted)),
        };
        match cause {
            Cause::Program => {}
            Cause::Flaky(instead) => {
                let instead = instead.map_or("passes".into(), |other| teller.deed(&other));
                story.heading = "flaky";
                story.message += ", but not every time";
                story.notes.push(format!("When the test is run again, it {instead}."));
                story.help = Some(teller.why_flaky());
            }
            Cause::Reset { others, first } => {
                let lead = match &failure.symptom {
                    Symptom::Wrong(line) if failure.heard.is_empty() && !teller.is_output(line) => {
                        "the reset must get no answer, but after it"
                    }
                    Symptom::Wrong(_) => "the reset is incomplete: after it,",
                    _ => "after an earlier test and a reset,",
                };
                story.message = format!("{lead} {}", story.message);
                story.notes.push(match others {
                    1 => format!(
                        "This happens only if the same program also runs {}.",
                        teller.test(&first)
                    ),
                    _ => format!(
                        "This happens only if the same program also runs {}, from {} on.",
                        counted(others, "other test"),
                        teller.test(&first)
                    ),
                });
                story.help = Some(
                    "the reset line must restore the initial state and get no answer; without \
                     `--reset`, each test has a fresh start"
                        .into(),
                );
            }
            Cause::Unknown(halt) => {
                let reason = match halt {
                    Halt::Interrupted => "the run was interrupted".into(),
                    Halt::Unreachable(error) => error.to_string(),
                };
                story.notes.push(format!("The test could not be run again: {reason}."));
            }
        }
        if !rivals.is_empty() {
            story.notes.push(teller.rivals(rivals));
        }
        story.notes.extend(log(&failure.log));
        story
    }
}

struct Teller<'t> {
    script: &'t Script,
    settings: &'t Settings<'t>,
    oracle: &'t Oracle,
}

impl Teller<'_> {
    fn test(&self, test: &[Input]) -> String {
        self.script.name(test)
    }

    /// The test up to the step that failed.
    fn prefix<'f>(&self, Failure { test: (_, test), heard, .. }: &'f Failure) -> &'f [Input] {
        &test[..test.len().min(heard.len() + 1)]
    }

    /// What each step should have been answered with.
    fn expected(&self, prefix: &[Input]) -> Vec<String> {
        let Oracle { table, answers, .. } = self.oracle;
        let steps = prefix.iter().zip(table.run(table.initial, prefix));
        let spelt = steps.map(|(&input, step)| {
            if self.script.silent[input] {
                return SILENCE.into();
            }
            let lines = answers[step.output].iter().map(|line| spell::symbol(line));
            clip(&list(&Vec::from_iter(lines), "or"), 200)
        });
        spelt.collect()
    }

    /// What the program does, as the rest of a sentence about it.
    fn deed(&self, failure: &Failure) -> String {
        let prefix = self.prefix(failure);
        let test = match prefix.len().saturating_sub(INPUTS_IN_A_HEADING) {
            0 => self.test(prefix),
            hidden => self.test(&prefix[hidden..]).replacen('[', "[…, ", 1),
        };
        let when = if failure.heard.len() == prefix.len() { "after" } else { "on" };
        match &failure.symptom {
            Symptom::Wrong(line) => {
                let expected = self.expected(prefix).pop().unwrap_or_default();
                format!("answers {test} with {} instead of {expected}", spell::symbol(line))
            }
            Symptom::Extra(line) => {
                format!("prints the extra line {} after {test}", spell::symbol(line))
            }
            Symptom::Silent(_) => {
                format!("hangs on {test}, with no answer in {:?}", self.settings.timeout)
            }
            Symptom::Endless => format!(
                "answers {test} with an endless line, of over {} bytes",
                grouped(LONGEST_LINE)
            ),
            Symptom::Ended(Some(Exit::Status(status))) => {
                let verb = if *status == 0 { "exits" } else { "crashes" };
                format!("{verb} {when} {test}, with status {status}")
            }
            Symptom::Ended(Some(Exit::Signal(signal))) => {
                format!("crashes {when} {test}, with signal {signal}")
            }
            Symptom::Ended(None) => match self.settings.target {
                Target::Command(_) => format!("closes its output {when} {test}"),
                Target::Address(_) => format!("closes the connection {when} {test}"),
            },
        }
    }

    fn exchange(&self, failure: &Failure) -> String {
        let prefix = self.prefix(failure);
        let spelt = |symbol: &str| spell::symbol(symbol).into_owned();
        let inputs = prefix.iter().map(|&input| spelt(&self.script.tests.alphabet[input]));
        let heard = failure.heard.iter().map(|line| line.as_deref().map_or(SILENCE.into(), spelt));
        let last = match &failure.symptom {
            Symptom::Wrong(line) | Symptom::Extra(line) => spelt(line),
            Symptom::Silent(_) => "(nothing)".into(),
            Symptom::Endless => "(endless)".into(),
            Symptom::Ended(_) => "(ended)".into(),
        };
        let table = spell::table(&[
            ("input", inputs.collect()),
            ("expected", self.expected(prefix)),
            ("actual", heard.chain([last]).collect()),
        ]);
        let lead = match prefix.len() == failure.test.1.len() {
            true => "The test is",
            false => "The test's shortest failing prefix is",
        };
        format!("{lead} {}:\n{table}", self.test(prefix))
    }

    fn source(&self, failure: &Failure) -> (Culprit, String) {
        let prefix = self.prefix(failure);
        let word = self.script.tests.alphabet.spell(prefix);
        let (input, expected) = (&word[word.len() - 1], self.expected(prefix).pop());
        let answer =
            format!("answers {} with {}", spell::symbol(input), expected.unwrap_or_default());
        let name = spell::brief(&self.oracle.candidate);
        let (label, transition) = match &self.oracle.candidate {
            Value::Machine(model) => match last_rule(model, &word) {
                Some((state, transition)) => {
                    (format!("in state {}, {name} {answer}", spell::symbol(&state)), transition)
                }
                None => (format!("{name} gives no answer to a delay"), None),
            },
            _ => (format!("{name} {answer}"), None),
        };
        (Culprit { transition, name }, label)
    }

    fn is_output(&self, line: &str) -> bool {
        self.oracle.answers.iter().flatten().any(|output| **output == *line)
    }

    fn help(&self, failure: &Failure) -> Option<String> {
        const OTHER_TEXT: &str = "print one line for each input, and logs on standard error";
        Some(match &failure.symptom {
            Symptom::Wrong(line) if self.is_output(line) => return None,
            Symptom::Wrong(_) if !matches!(self.oracle.candidate, Value::Machine(_)) => {
                return None;
            }
            Symptom::Wrong(_) => format!("that is none of the outputs; {OTHER_TEXT}"),
            Symptom::Extra(_) => OTHER_TEXT.into(),
            Symptom::Silent(start) if !start.is_empty() => {
                format!("it printed {}, but no line break after it", spell::symbol(start))
            }
            Symptom::Silent(_) => "output to a pipe is often held back, so flush after each \
                                   answer; if the program is just slow, raise `--timeout`"
                .into(),
            Symptom::Ended(Some(Exit::Status(_)))
                if failure.heard.len() == failure.test.1.len() =>
            {
                "if that is how it takes the end of its input, pass `--ignore-exit-status`".into()
            }
            Symptom::Endless | Symptom::Ended(_) => return None,
        })
    }

    fn why_flaky(&self) -> String {
        let shared = if self.settings.jobs.get() > 1 { ", or on what the jobs share" } else { "" };
        format!(
            "its answers may depend on time or chance, or on state that outlives a test{shared}"
        )
    }

    fn rivals(&self, rivals: &[(&Oracle, Failure)]) -> String {
        let row = |(oracle, failure): &(&Oracle, Failure)| {
            let deed = Teller { oracle, ..*self }.deed(failure);
            vec![format!("{}:", spell::brief(&oracle.candidate)), format!("it {deed}")]
        };
        let mut rows: Vec<_> = rivals.iter().take(RIVALS_SHOWN).map(row).collect();
        rows.extend((rivals.len() > RIVALS_SHOWN).then(|| vec!["…".into()]));
        format!("Nor is it another of the correct candidates:\n{}", spell::align(&rows))
    }
}

/// The declared state before the last input of `word`, and the transition that this input takes,
/// with its position among those for the same state and input. Nothing if it is a delay.
fn last_rule(model: &Model, word: &[Symbol]) -> Option<(Symbol, Option<(Anchor, usize)>)> {
    let (machine, budget) = (model.machine.to_extended(), Budget::new(u64::MAX));
    let alphabet: SymbolSet<Input> = word.iter().cloned().collect();
    let mut space = Space::new(&machine, &alphabet, None, &budget).ok()?;
    let (mut at, mut taken) = (Space::START, None);
    for action in word.iter().filter_map(|symbol| alphabet.find(symbol)) {
        space.steps(at, action, |step, rule| (at, taken) = (step.target, rule)).ok()?;
    }
    let (earlier, rule) = (&machine.rules[..taken?], &machine.rules[taken?]);
    let alike = earlier.iter().filter(|one| (one.source, one.input) == (rule.source, rule.input));
    let (state, input) = (machine.states[rule.source].clone(), machine.inputs[rule.input].clone());
    let anchor = |source| Anchor::Transition { source, state: state.clone(), input };
    let transition = model.origin.source.clone().map(anchor).zip(Some(alike.count()));
    Some((state, transition))
}

fn log(text: &str) -> Option<String> {
    let lines: Vec<&str> = text.trim_end().lines().collect();
    let tail = &lines[lines.len().saturating_sub(LOG_LINES)..];
    let indented =
        tail.iter().map(|line| format!("\n    {}", super::link::excerpt(line.as_bytes())));
    (!tail.is_empty()).then(|| format!("Its standard error ends:{}", String::from_iter(indented)))
}
