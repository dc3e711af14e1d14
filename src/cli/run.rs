//! `tspec run`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::net::ToSocketAddrs;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use num_traits::ToPrimitive;
use tspec_core::solve::Budget;
use tspec_core::wording::{counted, grouped};

use super::effort::{Effort, duration, steps};
use super::progress::Progress;
use super::shard::Shard;
use super::signals::{self, Deferral};
use super::status::Status;
use super::streams::{has_colour, to_stdout};
use crate::eval::{Evaluation, Session};
use crate::report::junit::{self, Case, Outcome, Trouble};
use crate::report::{self, Format, render};
use crate::run::{self, Halt, Script, Settings, Story, Target, Verdict, refusal};
use crate::source::Diagnostic;
use crate::value::{Suite, Value};

/// JUnit names so many tests that passed, and has one case for all the others.
const NAMED_CASES: u64 = 10_000;

#[derive(Args)]
#[command(after_help = "The program reads one input a line, and prints one output a line.\n\
    Exit status: 0 all tests passed, 1 one failed, 2 the suite or the program could not be run.")]
pub struct Run {
    /// The spec that declares the suite.
    file: PathBuf,
    /// Its name, or any expression.
    suite: String,
    /// The program and its arguments.
    #[arg(last = true, required_unless_present = "connect", conflicts_with = "connect")]
    command: Vec<OsString>,
    /// Talk to a server over TCP instead.
    #[arg(long, value_name = "HOST:PORT")]
    connect: Option<String>,
    /// Send this line between tests, instead of starting anew. It may be empty, and gets no answer.
    #[arg(long, value_name = "LINE", allow_hyphen_values = true, value_parser = one_line)]
    reset: Option<String>,
    /// Send whole tests before reading their answers.
    #[arg(long)]
    pipeline: bool,
    /// How long to wait for each answer, such as 30, 500ms or 2m.
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = timeout)]
    timeout: Duration,
    /// Pass a program that ends with a failure status after its last answer.
    #[arg(long)]
    ignore_exit_status: bool,
    /// How many copies of the program, or connections, to use at once. They must share no state.
    #[arg(short, long, default_value = "1")]
    jobs: NonZero<usize>,
    /// Run only every Nth test, from the Ith on.
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[arg(long, value_enum, default_value = "pretty")]
    format: Layout,
    /// The steps of work for each declaration and assertion.
    #[arg(long, value_name = "STEPS", default_value_t = Budget::DEFAULT_STEPS, value_parser = steps)]
    budget: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Layout {
    /// For a terminal, with box drawing.
    Pretty,
    /// In ASCII frames, for logs.
    Plain,
    /// JUnit XML. The report for people goes to standard error.
    Junit,
}

pub fn run(options: &Run) -> io::Result<Status> {
    let mut cases = Vec::new();
    let outcome = options.perform(&mut cases);
    if options.format == Layout::Junit {
        let reason = match &outcome {
            Ok(Status::Proved | Status::Refuted) => None,
            Ok(Status::Interrupted) => Some("the run was interrupted".into()),
            Ok(_) => Some("the suite could not be evaluated".into()),
            Err(error) => Some(error.to_string()),
        };
        let trouble = reason.map(|message| Trouble { kind: "error", message, details: "".into() });
        cases.extend(trouble.map(|why| options.case("the run ends".into(), Outcome::Error(why))));
        to_stdout(|out| junit::write(cases, out))?;
    }
    outcome
}

impl Run {
    fn perform(&self, cases: &mut Vec<Case>) -> io::Result<Status> {
        let (session, progress) = Effort::with_budget(self.budget).start();
        let Some(suite) = self.evaluate(session, &progress)? else {
            return Ok(if progress.was_cancelled() { Status::Interrupted } else { Status::Error });
        };
        let budget = Budget::watched(self.budget, &*progress);
        let script = Script::new(&suite, self.reset.as_deref(), &budget);
        if progress.was_cancelled() {
            return Ok(Status::Interrupted);
        }
        let (script, shard) = (script?, self.shard.filter(|shard| shard.share(2) < 2));
        if shard.is_some() && !script.is_divisible() {
            let message = "a suite with several correct candidates cannot be sharded, since one \
                           of them must explain the answers to all the tests";
            return Err(refusal(message, None));
        }
        let settings = Settings {
            target: self.target()?,
            reset: self.reset.clone(),
            pipeline: self.pipeline,
            timeout: self.timeout,
            jobs: self.jobs,
            ignores_exit_status: self.ignore_exit_status,
            stop: &signals::STOP,
            selects: &|position| shard.is_none_or(|shard| shard.includes(position)),
        };
        let (tests, inputs) = script.tests.words.effort();
        let total = tests.to_u64().unwrap_or(u64::MAX);
        let share = shard.map_or(total, |shard| shard.share(total));

        let bar = bar(share);
        signals::defer(Deferral::All);
        let verdict = run::judge(&script, &settings, &bar);
        signals::defer(Deferral::FirstCtrlC);
        let done = bar.position();
        bar.finish_and_clear();
        let passed = match &verdict {
            Ok(Verdict::Passed) => share,
            Ok(Verdict::Failed(story)) => story.position,
            Err(_) => 0,
        };
        if self.format == Layout::Junit {
            let named = settings.tests(&script).take(passed.min(NAMED_CASES) as usize);
            let rest = (passed > NAMED_CASES).then(|| counted(passed - NAMED_CASES, "more test"));
            let names = named.map(|test| script.name(&test)).chain(rest);
            cases.extend(names.map(|name| self.case(name, Outcome::Passed)));
        }
        let of_all = format!("{} of {}", grouped(passed), counted(&tests, "test"));
        match (verdict, shard) {
            (Ok(Verdict::Failed(story)), _) => self.fail(session, &story, &of_all, cases),
            (Ok(Verdict::Passed), Some(shard)) => self.tell(Status::Proved, |style, out| {
                report::run::passed(&format!("{of_all}, as shard {shard}"), style, out)?;
                writeln!(out, "What the suite guarantees holds only if every shard passes.")
            }),
            (Ok(Verdict::Passed), None) => {
                let all = format!("{} with {}", counted(&tests, "test"), counted(inputs, "input"));
                self.tell(Status::Proved, |style, out| report::run::passed(&all, style, out))?;
                self.conclude(session, &suite, &progress)
            }
            (Err(Halt::Interrupted), _) => self.tell(Status::Interrupted, |_, out| {
                writeln!(out, "interrupted: after {} of {}", grouped(done), counted(&tests, "test"))
            }),
            (Err(Halt::Unreachable(error)), _) => Err(error),
        }
    }

    /// Nothing if there is no value, for reasons that it has reported.
    fn evaluate(&self, session: &Session, progress: &Progress) -> io::Result<Option<Arc<Suite>>> {
        let Evaluation { mut value, mut report } = session.evaluate(&self.suite, Some(&self.file));
        progress.finish();
        if !report.diagnostics.iter().any(Diagnostic::is_error) {
            let mistakes = session.mistakes(&self.file);
            if !mistakes.diagnostics.is_empty() {
                (value, report) = (None, mistakes);
            }
        }
        render(&report, Format::Pretty, has_colour(&io::stderr()), &mut io::stderr())?;
        match value {
            Some(Value::Suite(suite)) => Ok(Some(suite)),
            Some(other) => {
                let help = match other {
                    Value::Machine(_) => format!("try 'complete_suite({}, extra: 1)'", self.suite),
                    _ => "a suite's tests have expected answers, as in `suite T for M = …;`".into(),
                };
                Err(refusal(format!("`{}` is not a suite", self.suite), Some(&help)))
            }
            None => Ok(None),
        }
    }

    fn target(&self) -> io::Result<Target> {
        let Some(host) = &self.connect else { return Ok(Target::Command(self.command.clone())) };
        let addresses = host.to_socket_addrs().map_err(|error| {
            refusal(format!("cannot connect to `{host}`: {error}"), Some("write it as HOST:PORT"))
        })?;
        Ok(Target::Address(addresses.collect()))
    }

    fn fail(
        &self,
        session: &Session,
        story: &Story,
        passed: &str,
        cases: &mut Vec<Case>,
    ) -> io::Result<Status> {
        let mut report = session.point_at(&self.file, &self.suite, &story.culprit, &story.label);
        let finding = &mut report.findings[0];
        (finding.summary, finding.notes, finding.help) =
            (story.message.clone(), story.notes.clone(), story.help.clone());
        let mut details = Vec::new();
        report::run::failure(&report, story.heading, &report::Style::PLAIN, &mut details)?;
        let details = String::from_utf8_lossy(&details).into();
        let trouble = Trouble { kind: story.heading, message: story.message.clone(), details };
        cases.push(self.case(story.test.clone(), Outcome::Failed(trouble)));
        let status = if story.was_interrupted { Status::Interrupted } else { Status::Refuted };
        self.tell(status, |style, out| {
            report::run::failure(&report, story.heading, style, out)?;
            writeln!(out, "\n{passed} passed before it")
        })
    }

    /// Says what follows from passing the whole suite.
    fn conclude(
        &self,
        session: &Session,
        suite: &Arc<Suite>,
        progress: &Progress,
    ) -> io::Result<Status> {
        let report = session.guarantees(&self.file, suite);
        progress.finish();
        if progress.was_cancelled() {
            return Ok(Status::Interrupted);
        }
        self.tell(Status::Proved, |style, out| report::run::established(&report, style, out))
    }

    /// Writes for people.
    fn tell(
        &self,
        status: Status,
        write: impl FnOnce(&report::Style, &mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Status> {
        let pretty = report::Style::pretty;
        match self.format {
            Layout::Pretty => to_stdout(|out| write(&pretty(has_colour(&io::stdout())), out)),
            Layout::Plain => to_stdout(|out| write(&report::Style::PLAIN, out)),
            Layout::Junit => write(&pretty(has_colour(&io::stderr())), &mut io::stderr()),
        }?;
        Ok(status)
    }

    fn case(&self, name: String, outcome: Outcome) -> Case {
        Case {
            suite: format!("{}: {}", self.file.display(), self.suite),
            name,
            line: None,
            outcome,
        }
    }
}

/// It draws only if standard error is a terminal. `u64::MAX` stands for any more.
fn bar(tests: u64) -> ProgressBar {
    let template = match tests {
        u64::MAX => "{human_pos} tests {msg}",
        _ => "{bar:20} {human_pos} of {human_len} tests, {eta} left {msg}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::new(tests).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

fn one_line(text: &str) -> Result<String, &'static str> {
    if text.contains(['\n', '\r']) { Err("expected one line") } else { Ok(text.into()) }
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    Some(duration(text)?).filter(|time| !time.is_zero()).ok_or("expected a time above 0")
}
