//! The command line, and all input and output.

mod arguments;
mod disk;
mod progress;

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use arguments::{Arguments, Command, Effort, Evaluate};
use clap::{Parser, ValueEnum};
pub use disk::Disk;
use progress::Progress;

use crate::eval::{Evaluation, Report, Session, Standing};
use crate::report::export::{self, Export};
use crate::report::{Format, render, summary};
use crate::source::{Code, Diagnostic};

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Proved = 0,
    Refuted = 1,
    Error = 2,
    Unknown = 3,
    InternalError = 101,
    Interrupted = 130,
}

impl Status {
    pub fn of(report: &Report) -> Status {
        let has =
            |standing| report.findings.iter().any(|finding| finding.standing() == Some(standing));
        if report.diagnostics.iter().any(Diagnostic::is_error) {
            Status::Error
        } else if has(Standing::Refuted) {
            Status::Refuted
        } else if has(Standing::Unknown) || report.is_cut_short {
            Status::Unknown
        } else {
            Status::Proved
        }
    }
}

pub fn main() -> Status {
    let command = Arguments::parse().command;
    std::panic::set_hook(Box::new(|panic| {
        let _ = writeln!(
            io::stderr(),
            "internal error: tspec has a bug, and gives no verdict. Please report it with the spec.\n{panic}"
        );
    }));
    let outcome = std::panic::catch_unwind(|| match command {
        Command::Check { paths, format, effort } => check(&paths, format, &effort),
        Command::Eval(evaluate) => eval(&evaluate),
        Command::Explain { code } => explain(&code),
    });
    match outcome {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            Status::Error
        }
        Err(_) => Status::InternalError,
    }
}

/// The session is never dropped: the process ends sooner than its memory could be freed.
fn start(effort: &Effort) -> (&'static Session, Arc<Progress>) {
    let progress = Progress::start(effort.timeout);
    let mut session = Session::new(Arc::new(Disk));
    session.set_budget(effort.budget);
    session.set_monitor(Some(progress.clone()));
    effort.jobs.inspect(|jobs| session.set_jobs(jobs.get()));
    (Box::leak(Box::new(session)), progress)
}

fn check(paths: &[impl AsRef<Path>], format: Format, effort: &Effort) -> io::Result<Status> {
    let (session, progress) = start(effort);
    let report = session.check(&disk::specs(paths)?);
    progress.finish();
    let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    to_stdout(|out| {
        render(&report, format, colour, out)?;
        let gap =
            if report.findings.is_empty() && report.diagnostics.is_empty() { "" } else { "\n" };
        if format == Format::Json { Ok(()) } else { writeln!(out, "{gap}{}", summary(&report)) }
    })?;
    Ok(if progress.was_cancelled() { Status::Interrupted } else { Status::of(&report) })
}

fn eval(Evaluate { expression, context, format, output, effort }: &Evaluate) -> io::Result<Status> {
    let (session, progress) = start(effort);
    let Evaluation { value, report } = session.evaluate(expression, context.as_deref());
    progress.finish();
    let colour = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
    render(&report, Format::Pretty, colour, &mut io::stderr())?;
    let Some(value) = value.filter(|_| !progress.was_cancelled()) else {
        if report.is_cut_short {
            writeln!(io::stderr(), "unknown: the evaluation was stopped")?;
        }
        return Ok(if progress.was_cancelled() {
            Status::Interrupted
        } else {
            Status::of(&report)
        });
    };
    let extension = output
        .as_deref()
        .and_then(Path::extension)
        .map(|extension| extension.to_string_lossy().to_lowercase());
    let by_extension = extension.and_then(|extension| match &*extension {
        "txt" => Some(Export::Tsv),
        "gv" => Some(Export::Dot),
        other => Export::from_str(other, true).ok(),
    });
    let write = |out: &mut dyn Write| {
        export::write(
            &value,
            expression.trim(),
            format.or(by_extension).unwrap_or(Export::Text),
            &mut progress.guard(out),
        )
    };
    let written = match output {
        Some(path) => disk::write_whole(path, write)
            .map_err(|error| io::Error::other(format!("cannot write {}: {error}", path.display()))),
        None => to_stdout(write),
    };
    if written.is_err() && progress.was_cancelled() {
        Ok(Status::Interrupted)
    } else {
        written.map(|()| Status::Proved)
    }
}

fn explain(code: &str) -> io::Result<Status> {
    let range = format!(
        "the codes are {} to {}",
        Code::ALL[0].as_str(),
        Code::ALL[Code::ALL.len() - 1].as_str()
    );
    let known = Code::parse(code).ok_or_else(|| {
        io::Error::other(format!("there is no code `{}`; {range}", code.escape_debug()))
    })?;
    to_stdout(|out| writeln!(out, "{}", known.explanation().trim_end())).map(|()| Status::Proved)
}

/// A reader that has had enough, as `head` soon has, is no error.
fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
