//! `tspec check`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::effort::Effort;
use super::shard::Shard;
use super::status::Status;
use super::streams::{has_colour, to_stdout};
use super::{disk, output, watch};
use crate::eval::{Report, Selection, Session};
use crate::report::{Format, render, summary};

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 all proved, 1 something refuted, 2 an error, 3 something unknown."
)]
pub struct Check {
    /// Specs, or folders to search for .tspec files.
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to write the report [default: by the extension of the output file, or else pretty]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the report to this file, as well as showing it.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Take only the statements with this text in them, or in their file's path.
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Take every Nth statement, from the Ith on.
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Check again whenever a spec, or a file that one reads, changes.
    #[arg(short, long)]
    watch: bool,
    #[command(flatten)]
    effort: Effort,
}

pub fn check(options: &Check) -> io::Result<Status> {
    if options.watch {
        let check = |session: &Session, specs: &[PathBuf]| options.report(session, specs);
        let show = |session: &Session, report: &Report| options.show(session, report);
        return watch::watch(&options.paths, &options.effort, check, show);
    }
    let (session, progress) = options.effort.start();
    let report = options.report(session, &disk::specs(&options.paths)?)?;
    progress.finish();
    options.show(session, &report)?;
    Ok(if progress.was_cancelled() { Status::Interrupted } else { Status::of(&report) })
}

impl Check {
    fn report(&self, session: &Session, specs: &[PathBuf]) -> io::Result<Report> {
        if self.filter.is_none() && self.shard.is_none() {
            return Ok(session.check(specs));
        }
        let is_dealt = |position| self.shard.is_none_or(|shard| shard.includes(position));
        let selection = Selection { filter: self.filter.as_deref(), is_dealt: &is_dealt };
        // A misspelt filter must not pass for a success.
        let report = session.check_part(specs, &selection).ok_or_else(|| {
            let filter = self.filter.as_deref().unwrap_or_default();
            io::Error::other(format!("no statement has `{filter}` in its text or its file's path"))
        })?;
        let filter = self.filter.iter().map(|filter| format!("filter-{filter}"));
        let parts: Vec<String> = filter.chain(self.shard.map(Shard::name)).collect();
        Ok(Report { part: Some(parts.join("/")), ..report })
    }

    fn show(&self, session: &Session, report: &Report) -> io::Result<()> {
        let by_name = |path: &PathBuf| output::format_of(path).unwrap_or(Format::Plain);
        let format = self.format.or(self.output.as_ref().map(by_name)).unwrap_or(Format::Pretty);
        let shown = if self.output.is_some() { Format::Pretty } else { format };
        to_stdout(|out| write(report, shown, has_colour(&io::stdout()), out))?;
        if shown == Format::Short {
            writeln!(io::stderr(), "{}", summary(report))?;
        }
        let Some(path) = &self.output else { return Ok(()) };
        output::protect_from_report(path, session.registry())?;
        output::write(path, |out| write(report, format, false, out))
    }
}

fn write(report: &Report, format: Format, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    render(report, format, colour, out)?;
    if matches!(format, Format::Pretty | Format::Plain) {
        let is_empty = report.findings.is_empty() && report.diagnostics.is_empty();
        writeln!(out, "{}{}", if is_empty { "" } else { "\n" }, summary(report))?;
    }
    Ok(())
}
