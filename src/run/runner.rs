//! Sends tests, and holds the answers to one correct candidate.

use std::io;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::ProgressBar;
use tspec_core::{Symbol, Word};

use super::link::{Link, Symptom, Target, excerpt};
use super::script::{Oracle, Script};
use super::signals::is_interrupted;

/// How many inputs are sent ahead, in whole tests, when one program runs many.
const INPUTS_AHEAD: usize = 4096;
/// How long a program has to end after its input does, once a copy has not within the timeout.
const SHORT_PATIENCE: Duration = Duration::from_millis(20);

pub struct Settings<'s> {
    pub target: Target,
    /// Without it, each test has a program or connection of its own.
    pub reset: Option<String>,
    pub pipeline: bool,
    /// For each answer.
    pub timeout: Duration,
    pub jobs: NonZero<usize>,
    pub ignores_exit_status: bool,
    pub stop: &'static AtomicBool,
    /// Whether to run the test at this position among all.
    pub selects: &'s (dyn Fn(u64) -> bool + Sync),
}

impl Settings<'_> {
    /// The tests to run, in order.
    pub fn tests(&self, script: &Script) -> impl Iterator<Item = Word> + Send {
        let all = (0..).zip(script.tests.words.maximal_by_length());
        all.filter(|(position, _)| (self.selects)(*position)).map(|(_, test)| test)
    }
}

/// Why there is no verdict.
pub enum Halt {
    Interrupted,
    /// The program could not be started or reached.
    Unreachable(io::Error),
}

/// A test, with its position among those that are run.
pub type Test = (u64, Word);

pub struct Failure {
    pub test: Test,
    /// The answers to the steps before the one that failed. A delay has none.
    pub heard: Vec<Option<Symbol>>,
    pub symptom: Symptom,
    /// The end of the program's standard error.
    pub log: String,
    /// The positions of the first and the last test that this copy of the program was sent.
    pub sent: [u64; 2],
}

impl Failure {
    pub fn is_like(&self, other: &Failure) -> bool {
        (self.test.0, self.heard.len(), &self.symptom)
            == (other.test.0, other.heard.len(), &other.symptom)
    }
}

pub struct Runner<'r> {
    script: &'r Script,
    oracle: &'r Oracle,
    pub settings: &'r Settings<'r>,
    /// Whether a copy of the program has gone on after the end of its input.
    lingers: AtomicBool,
}

impl<'r> Runner<'r> {
    pub fn new(script: &'r Script, oracle: &'r Oracle, settings: &'r Settings) -> Runner<'r> {
        Runner { script, oracle, settings, lingers: AtomicBool::new(false) }
    }

    pub fn tests(&self) -> impl Iterator<Item = Test> + Send {
        (0..).zip(self.settings.tests(self.script))
    }

    /// The first failure in the order of the tests. They are handed out in that order and each job
    /// finishes those that it has, so no earlier test is left out.
    pub fn play_all(&self, bar: &ProgressBar) -> Result<Option<Failure>, Halt> {
        let feed = Feed(Mutex::new(Some(self.tests())));
        let job = || {
            let _closer = Closer(&feed);
            self.play(std::iter::from_fn(|| feed.next()), bar)
        };
        let outcomes: Vec<_> = std::thread::scope(|scope| {
            let others: Vec<_> = (1..self.settings.jobs.get())
                .map_while(|_| std::thread::Builder::new().spawn_scoped(scope, job).ok())
                .collect();
            let own = job();
            let others = others.into_iter().map(|other| other.join());
            let others = others.map(|ended| ended.unwrap_or_else(|p| std::panic::resume_unwind(p)));
            others.chain([own]).collect()
        });
        let (mut failures, mut halt) = (Vec::new(), None);
        for outcome in outcomes {
            match outcome {
                Ok(failure) => failures.extend(failure),
                Err(Halt::Interrupted) => return Err(Halt::Interrupted),
                Err(other) => halt = Some(other),
            }
        }
        // A server that one test has brought down is unreachable for the others.
        match failures.into_iter().min_by_key(|failure| failure.test.0) {
            None => halt.map_or(Ok(None), Err),
            first => Ok(first),
        }
    }

    /// Runs tests one after another, up to the first that fails.
    pub fn play(
        &self,
        mut tests: impl Iterator<Item = Test>,
        bar: &ProgressBar,
    ) -> Result<Option<Failure>, Halt> {
        while let Some(first) = tests.next() {
            let Settings { target, timeout, reset, .. } = self.settings;
            let mut link = Link::open(target, *timeout).map_err(Halt::Unreachable)?;
            let rest = tests.by_ref().take(reset.as_ref().map_or(0, |_| usize::MAX));
            let failure = self.converse(&mut link, first, rest, bar);
            if is_interrupted() {
                return Err(Halt::Interrupted);
            } else if failure.is_some() {
                return Ok(failure);
            }
        }
        Ok(None)
    }

    /// Runs tests over one link, and then sees that nothing more comes.
    fn converse(
        &self,
        link: &mut Link,
        first: Test,
        mut rest: impl Iterator<Item = Test>,
        bar: &ProgressBar,
    ) -> Option<Failure> {
        let Settings { target, reset, pipeline, timeout, .. } = self.settings;
        let is_process = matches!(target, Target::Command(_));
        let mut sent = [first.0; 2];
        // A device keeps its state from one connection to the next.
        let begin = |link: &mut Link, position: u64, first: u64| {
            reset.iter().filter(|_| position != first || !is_process).for_each(|r| link.send(r))
        };
        let (mut batch, mut heard) = (vec![first], Vec::new());
        let (failed, symptom) = 'tests: loop {
            if *pipeline {
                let mut inputs = batch[0].1.len();
                while inputs < INPUTS_AHEAD
                    && let Some(test) = rest.next()
                {
                    inputs += test.1.len();
                    batch.push(test);
                }
                for (position, test) in &batch {
                    begin(link, *position, sent[0]);
                    test.iter().for_each(|&input| link.send(&self.script.tests.alphabet[input]));
                }
                // Then a program can be tested that flushes its output only when it ends.
                if is_process && reset.is_none() {
                    link.close();
                }
            } else {
                begin(link, batch[0].0, sent[0]);
            }
            sent[1] = batch[batch.len() - 1].0;
            for (index, (_, test)) in batch.iter().enumerate() {
                if let Err(symptom) = self.hear(link, test, &mut heard) {
                    break 'tests (index, symptom);
                }
            }
            bar.inc(batch.len() as u64);
            if !is_interrupted()
                && let Some(next) = rest.next()
            {
                batch.clear();
                batch.push(next);
                continue;
            }
            let patience =
                if self.lingers.load(Ordering::Relaxed) { SHORT_PATIENCE } else { *timeout };
            match link.finish(*timeout, patience, self.settings.ignores_exit_status) {
                Ok(has_ended) => {
                    self.lingers.fetch_or(!has_ended, Ordering::Relaxed);
                    return None;
                }
                Err(symptom) => break (batch.len() - 1, symptom),
            }
        };
        let heard = heard.into_iter().map(Option::<&Symbol>::cloned).collect();
        Some(Failure { test: batch.swap_remove(failed), heard, symptom, log: link.log(), sent })
    }

    /// Checks the answers to one test. Unless it was sent ahead, each input is sent in its turn.
    fn hear(
        &self,
        link: &mut Link,
        test: &Word,
        heard: &mut Vec<Option<&'r Symbol>>,
    ) -> Result<(), Symptom> {
        let Oracle { table, answers, .. } = self.oracle;
        heard.clear();
        for (&input, step) in test.iter().zip(table.run(table.initial, test)) {
            if !self.settings.pipeline {
                link.send(&self.script.tests.alphabet[input]);
            }
            if self.script.silent[input] {
                heard.push(None);
                continue;
            }
            let line = link.receive(self.settings.timeout)?;
            let known = answers[step.output].iter().find(|one| one.as_bytes() == line);
            heard.push(Some(known.ok_or_else(|| Symptom::Wrong(excerpt(line)))?));
        }
        assert_eq!(heard.len(), test.len(), "the specification defines every test");
        Ok(())
    }
}

/// The tests that no job has taken yet.
struct Feed<T>(Mutex<Option<T>>);

impl<T: Iterator> Feed<T> {
    fn next(&self) -> Option<T::Item> {
        self.0.lock().ok()?.as_mut()?.next()
    }
}

/// However one job ends, even by a panic, the others take no more tests.
struct Closer<'f, T>(&'f Feed<T>);

impl<T> Drop for Closer<'_, T> {
    fn drop(&mut self) {
        *self.0.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}
