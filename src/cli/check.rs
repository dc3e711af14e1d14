use std::io;
use std::path::PathBuf;

use clap::Args;

use super::disk;
use super::effort::Effort;
use super::status::Status;
use super::streams::{has_colour, to_stdout};
use crate::report::{Format, render, summary};

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 all proved, 1 something refuted, 2 an error, 3 something unknown."
)]
pub struct Check {
    /// Specs, or folders to search for .tspec files.
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Pretty)]
    format: Format,
    #[command(flatten)]
    effort: Effort,
}

pub fn check(Check { paths, format, effort }: Check) -> io::Result<Status> {
    let (session, progress) = effort.start();
    let report = session.check(&disk::specs(&paths)?);
    progress.finish();
    let colour = has_colour(&io::stdout());
    to_stdout(|out| {
        render(&report, format, colour, out)?;
        let gap =
            if report.findings.is_empty() && report.diagnostics.is_empty() { "" } else { "\n" };
        if format == Format::Json { Ok(()) } else { writeln!(out, "{gap}{}", summary(&report)) }
    })?;
    Ok(if progress.was_cancelled() { Status::Interrupted } else { Status::of(&report) })
}
