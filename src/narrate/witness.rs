//! A faulty machine, told as its difference from the specification.

use tspec_core::completeness::{Change, Findings, Origin, Witness};
use tspec_core::machine::{Cover, Machine, Mealy};
use tspec_core::wording::{counted, grouped, list};
use tspec_core::{Input, State, Word};

use super::{Account, Changes, Exhibit, Subject, spell};
use crate::value::{Anchor, MachineSuite, Model};

const CHANGES_SHOWN: usize = 8;
/// The name of a machine that a search found.
pub(super) const FAULTY: &str = "The faulty machine";

/// The suite is the call's first argument. `remedy` is a call that would repair it.
pub fn account(witness: &Witness, suite: &MachineSuite, remedy: Option<String>) -> Account {
    let subject = suite.subject();
    let (Ok(specification), Ok(faulty)) = (subject.machine.table(), witness.machine.table()) else {
        unreachable!("both were replayed")
    };
    let story =
        Story { witness, subject: &subject, specification: &specification, faulty: &faulty };
    let tests = suite.suite.tests.count();
    let passes = match u8::try_from(&tests) {
        Ok(0) => "the empty suite".into(),
        Ok(1) => "the one test".into(),
        _ => format!("all {}", counted(tests, "test")),
    };
    let (method, kind) = match witness.origin {
        Origin::Listed(_) => ("enumeration", "listed machine".into()),
        Origin::Merged(_) => ("folding", story.size()),
        Origin::Local => ("local witness", story.size()),
        Origin::Sat => ("SAT", story.size()),
    };
    let mut account =
        Account::new(method, format!("{} {kind} passes {passes} and is wrong", article(&kind)))
            .label(Anchor::Declaration(0), story.gap())
            .note(story.difference())
            .note(story.exchange());
    if let Some((_, change)) = witness.changes.first() {
        account = account.label(
            subject.anchor(witness.like[change.source], change.input),
            format!("in the faulty machine, this {}", story.effect(change)),
        );
    }
    account.notes.extend(other_gaps(witness.findings));
    let help = story.hopeless_merge().unwrap_or_else(|| {
        format!(
            "add {}{}",
            story.word(&witness.trace),
            remedy.map(|remedy| format!(", or use {remedy}")).unwrap_or_default()
        )
    });
    Account { exhibit: Some(exhibit(witness, &subject)), ..account.help(help) }
}

fn exhibit(witness: &Witness, subject: &Model) -> Exhibit {
    let faults = witness.changes.iter().map(|(_, change)| change).filter(|change| change.is_fault);
    let (usual, actual) = faults
        .map(|&Change { source, input, .. }| ((witness.like[source], input), (source, input)))
        .unzip();
    let trace = subject.machine.inputs().spell(&witness.trace);
    Exhibit { machine: Some(witness.machine.clone()), ..Exhibit::of_trace(trace) }.contrasting(
        [&subject.origin.name, FAULTY],
        [&subject.machine, &witness.machine].map(|machine| Subject::Machine(machine.clone())),
        Some(Changes { faults: [usual, actual], copies: witness.copies.clone() }),
    )
}

/// Verified transitions say more than separation does, which many complete suites do not meet.
fn other_gaps(findings: Findings) -> Option<String> {
    let (others, noun, failing) = match findings.verified {
        Some((verified, all)) => ((all - verified).saturating_sub(1), "transition", "not verified"),
        None if let Some((found, states)) =
            findings.basis.filter(|(found, states)| found < states) =>
        {
            return Some(format!(
                "Other gaps seen: only {} of the {} are told apart.",
                grouped(found),
                counted(states, "state")
            ));
        }
        None => (findings.gaps.checked_sub(1)?, "word", "untested or not told apart"),
    };
    Some(match others {
        0 => "No other gap was seen.".into(),
        _ => format!("Other gaps seen: {} {failing}.", counted(others, noun)),
    })
}

fn article(phrase: &str) -> &'static str {
    if phrase.starts_with('8')
        || ["11-", "18-", "11,", "18,"].iter().any(|start| phrase.starts_with(start))
    {
        "an"
    } else {
        "a"
    }
}

struct Story<'w> {
    witness: &'w Witness,
    subject: &'w Model,
    specification: &'w Mealy,
    faulty: &'w Mealy,
}

impl Story<'_> {
    fn size(&self) -> String {
        format!("{}-state machine", grouped(self.faulty.state_count()))
    }

    fn word(&self, word: &[Input]) -> String {
        spell::inputs(&self.subject.machine, word)
    }

    fn located(&self, word: &[Input]) -> String {
        let state = self.specification.after(self.specification.initial, word);
        self.word(word)
            + &state
                .map(|state| format!(" ({})", spell::state(&self.subject.machine, state)))
                .unwrap_or_default()
    }

    fn output(&self, output: tspec_core::Output) -> String {
        spell::symbol(&self.witness.machine.outputs()[output]).into_owned()
    }

    /// What the suite lacks. If the trace meets a state that stands for two of the specification's,
    /// no test tells the two ways there apart. If not, its last step is simply untested.
    fn gap(&self) -> String {
        let classes = self.specification.equivalence_classes();
        let class = |word: &[Input]| {
            self.specification.after(self.specification.initial, word).map(|state| classes[state])
        };
        let (cover, trace) = (Cover::of(self.faulty), &self.witness.trace);
        let confused = |(end, state): (usize, State)| -> Option<[Word; 2]> {
            let other = cover.word(state);
            (class(&other)? != class(&trace[..end])?).then(|| [trace[..end].to_vec(), other])
        };
        const LONGEST_WALK: usize = 2_000;
        let states =
            self.faulty.run(self.faulty.initial, &trace[..trace.len() - 1]).map(|step| step.target);
        match (1..LONGEST_WALK).zip(states).find_map(confused) {
            Some([word, other]) => {
                format!("no test tells {} from {}", self.located(&word), self.located(&other))
            }
            None => format!("no test starts with {}", self.word(trace)),
        }
    }

    fn effect(&self, change: &Change) -> String {
        let Change { actual, usual, .. } = *change;
        let mut effects = Vec::new();
        if actual.output != usual.output {
            effects.push(format!(
                "answers {} instead of {}",
                self.output(actual.output),
                self.output(usual.output)
            ));
        }
        if self.witness.like[actual.target] != usual.target || effects.is_empty() {
            effects.push(format!(
                "leads to {} instead of {}",
                spell::state(&self.witness.machine, actual.target),
                spell::state(&self.subject.machine, usual.target)
            ));
        }
        effects.join(" and ")
    }

    fn difference(&self) -> String {
        let Witness { machine, changes, copies, .. } = self.witness;
        let name = &self.subject.origin.name;
        let input = |change: &Change| spell::symbol(&machine.inputs()[change.input]);
        let Some((access, first)) = changes.first() else {
            return format!("It is {name} with other states.");
        };
        let when = if access.is_empty() {
            "at the start".into()
        } else {
            format!("after {}", self.word(access))
        };
        let mut text =
            format!("It is {name}, except that {when}, {} {}.", input(first), self.effect(first));
        if changes.len() > 1 || !copies.is_empty() {
            text += &format!("\n{}:\n", copies_and_changes(machine, copies, changes.len()));
            let row = |(_, change): &(Word, Change)| {
                let (source, target) = (
                    spell::state(machine, change.source),
                    spell::state(machine, change.actual.target),
                );
                vec![
                    format!("{source}:"),
                    format!(
                        "{} / {} -> {target}",
                        input(change),
                        self.output(change.actual.output)
                    ),
                ]
            };
            let mut shown: Vec<&(Word, Change)> = changes.iter().take(CHANGES_SHOWN).collect();
            shown.sort_by_key(|(access, _)| access.len());
            text += &spell::align(&shown.into_iter().map(row).collect::<Vec<_>>());
            if changes.len() > CHANGES_SHOWN {
                text += "\n    … (`--format json` gives the whole machine)";
            }
        }
        text
    }

    fn exchange(&self) -> String {
        let trace = &self.witness.trace;
        let answers = |machine: &Mealy| {
            machine.run(machine.initial, trace).map(|step| self.output(step.output)).collect()
        };
        let inputs = trace
            .iter()
            .map(|&input| spell::symbol(&self.subject.machine.inputs()[input]).into_owned())
            .collect();
        let table = spell::table(&[
            ("input", inputs),
            ("expected", answers(self.specification)),
            ("actual", answers(self.faulty)),
        ]);
        format!("The shortest test that exposes it:\n{table}")
    }

    /// If the specification itself merges two access words, more tests will not help.
    fn hopeless_merge(&self) -> Option<String> {
        let Origin::Merged(words) = &self.witness.origin else { return None };
        let classes = self.specification.equivalence_classes();
        let [a, b] =
            words.each_ref().map(|word| self.specification.after(self.specification.initial, word));
        (classes[a?] == classes[b?]).then(|| {
            let (first, second, state) = (self.word(&words[0]), self.word(&words[1]), spell::state(&self.subject.machine, a.unwrap_or(State(0))));
            format!("the access words {first} and {second} both reach {state}, so as a rule no finite suite is complete where they may merge; claim `complete under near(A, k)` instead")
        })
    }
}

fn copies_and_changes(machine: &Machine, copies: &[State], changes: usize) -> String {
    let changed = if changes == 1 { "this transition differs" } else { "these transitions differ" };
    let names: Vec<String> =
        copies.iter().map(|&copy| spell::state(machine, copy).into_owned()).collect();
    let start = if copies.contains(&machine.initial()) {
        format!(", starts in {}", spell::state(machine, machine.initial()))
    } else {
        String::new()
    };
    match copies.len() {
        0 => format!("In all, {changed}"),
        1 => format!("It has the copied state {}{start}, and {changed}", names[0]),
        2..=4 => format!("It has the copied states {}{start}, and {changed}", list(&names, "and")),
        count => format!("It has {}{start}, and {changed}", counted(count, "copied state")),
    }
}
