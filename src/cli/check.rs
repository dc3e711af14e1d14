//! `tspec check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::effort::Effort;
use super::noted::Noted;
use super::shard::Shard;
use super::status::Status;
use super::streams::{has_colour, to_stdout};
use super::{disk, watch};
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
    // `-o *.tspec` is an easy slip.
    if let Some(spec) = options.output.as_ref().filter(|path| disk::has_extension(path, disk::SPEC))
    {
        return Err(io::Error::other(format!("a report may not replace {}", spec.display())));
    }
    let files = Arc::new(Noted::default());
    let show = |report: &Report| options.show(report, &files);
    if options.watch {
        let check = |session: &Session, specs: &[PathBuf]| options.report(session, specs);
        return watch::watch(&options.paths, &options.effort, &files, check, show);
    }
    let (session, progress) = options.effort.start_on(files.clone());
    let report = options.report(session, &disk::specs(&options.paths)?)?;
    progress.finish();
    show(&report)?;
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
        session.check_part(specs, &selection).ok_or_else(|| {
            let filter = self.filter.as_deref().unwrap_or_default();
            io::Error::other(format!("no statement has `{filter}` in its text or its file's path"))
        })
    }

    fn show(&self, report: &Report, files: &Noted) -> io::Result<()> {
        let format =
            self.format.or(self.output.as_deref().map(format_of)).unwrap_or(Format::Pretty);
        let shown = if self.output.is_some() { Format::Pretty } else { format };
        to_stdout(|out| write(report, shown, has_colour(&io::stdout()), out))?;
        if shown == Format::Short {
            writeln!(io::stderr(), "{}", summary(report))?;
        }
        let Some(path) = &self.output else { return Ok(()) };
        files.protect(path)?;
        disk::write_whole(path, |out| write(report, format, false, out))
    }
}

fn format_of(path: &Path) -> Format {
    let by_name = |name: &str| clap::ValueEnum::from_str(name, true).ok();
    let named = path.extension().and_then(|extension| by_name(extension.to_str()?));
    named.unwrap_or(if disk::has_extension(path, "xml") { Format::Junit } else { Format::Plain })
}

fn write(report: &Report, format: Format, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    render(report, format, colour, out)?;
    if matches!(format, Format::Pretty | Format::Plain) {
        let is_empty = report.findings.is_empty() && report.diagnostics.is_empty();
        writeln!(out, "{}{}", if is_empty { "" } else { "\n" }, summary(report))?;
    }
    Ok(())
}
