//! `tspec test`: holds each spec's report to the snapshot beside it.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use tspec_core::solve::Watch;

use super::effort::Effort;
use super::shard::Shard;
use super::status::Status;
use super::streams::{has_colour, to_stdout};
use super::{disk, output};
use crate::eval::Report;
use crate::report::snapshot;
use crate::report::snapshot::comparison::{self, Comparison, Outcome};
use crate::source::{Disk, Files, decoded};

const EXTENSION: &str = "snap";

#[derive(Args)]
#[command(after_help = "Exit status: 0 all match, 1 a difference, 2 a spec could not be checked.")]
pub struct Test {
    /// Specs, or folders to search for .tspec files.
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write the snapshots that differ or are missing, and remove those without a spec.
    #[arg(long)]
    accept: bool,
    /// Take only the specs with this text in their path.
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Take every Nth spec, from the Ith on.
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[arg(long, value_enum, default_value_t = Format::Pretty)]
    format: Format,
    #[command(flatten)]
    effort: Effort,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// With a diff for each difference.
    Pretty,
    /// JUnit XML, with a test case for each spec.
    Junit,
}

pub fn test(options: &Test) -> io::Result<Status> {
    let (specs, orphans) = options.files()?;
    let (session, progress) = options.effort.start();
    let reports = session.check_each(&specs);
    progress.finish();
    if progress.interrupted() {
        writeln!(io::stderr(), "error: the check was stopped, so nothing is compared or written")?;
        return Ok(if progress.was_cancelled() { Status::Interrupted } else { Status::Error });
    }

    let compared =
        specs.iter().zip(reports).map(|(spec, report)| Ok((spec, compare(spec, report)?)));
    let mut comparisons = Vec::new();
    for entry in
        compared.chain(orphans.iter().map(|orphan| io::Result::Ok((orphan, Outcome::Orphaned))))
    {
        let (path, outcome) = entry?;
        if options.accept {
            accept(path, &outcome)?;
        }
        comparisons.push(Comparison {
            name: Disk.display(path),
            outcome,
            is_accepted: options.accept,
        });
    }
    to_stdout(|out| match options.format {
        Format::Pretty => comparison::write(&comparisons, has_colour(&io::stdout()), out),
        Format::Junit => comparison::write_junit(&comparisons, out),
    })?;
    Ok(if comparisons.iter().any(Comparison::is_error) {
        Status::Error
    } else if comparisons.iter().all(Comparison::passes) {
        Status::Proved
    } else {
        Status::Refuted
    })
}

impl Test {
    /// The specs to check, and the snapshots that have no spec.
    fn files(&self) -> io::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let mut found = disk::find(&self.paths, &[disk::SPEC, EXTENSION])?;
        let mut seen = HashSet::new();
        found.retain(|path| seen.insert(Disk.identity(path)));
        let is_snapshot = |path: &Path| disk::has_extension(path, EXTENSION);
        let stems: HashSet<PathBuf> = found
            .iter()
            .filter(|path| !is_snapshot(path))
            .map(|spec| spec.with_extension(""))
            .collect();
        // Other tools write `.snap` files too, and those are none of our business.
        found.retain(|path| {
            !is_snapshot(path) || (!stems.contains(&path.with_extension("")) && is_ours(path))
        });
        // A snapshot that was named by itself stands for its spec.
        for path in &mut found {
            let spec = path.with_extension(disk::SPEC);
            if is_snapshot(path) && spec.exists() {
                *path = spec;
            }
        }
        if found.is_empty() {
            return Err(disk::no_spec_in(&self.paths));
        }
        if let Some(filter) = &self.filter {
            found.retain(|path| Disk.display(path).contains(filter));
            if found.is_empty() {
                return Err(io::Error::other(format!("no spec has `{filter}` in its path")));
            }
        }
        let is_dealt = |position: u64| self.shard.is_none_or(|shard| shard.includes(position));
        let dealt = (0..).zip(found).filter(|entry| is_dealt(entry.0)).map(|entry| entry.1);
        Ok(dealt.partition(|path| !is_snapshot(path)))
    }
}

fn is_ours(path: &Path) -> bool {
    let mut start = [0; snapshot::MARK.len()];
    Disk.open(path).and_then(|file| decoded(file).read_exact(&mut start)).is_ok()
        && start == snapshot::MARK.as_bytes()
}

fn compare(spec: &Path, report: Report) -> io::Result<Outcome> {
    if Status::of(&report) == Status::Error {
        return Ok(Outcome::Broken(report));
    }
    let (path, new) = (spec.with_extension(EXTENSION), snapshot::text(&report));
    let mut bytes = Vec::new();
    match Disk.open(&path).and_then(|file| decoded(file).read_to_end(&mut bytes)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            return Err(disk::failure("read", &path, &error));
        }
        _ if bytes.is_empty() => return Ok(Outcome::Missing(new)),
        _ => {}
    }
    // Git and editors may change the line ends.
    let old = String::from_utf8_lossy(&bytes);
    let old: String = old.trim_end().lines().flat_map(|line| [line, "\n"]).collect();
    let version = old.lines().next().and_then(|first| first.strip_prefix(snapshot::MARK));
    Ok(match version.and_then(|number| number.trim().parse().ok()) {
        _ if old == new => Outcome::Matches,
        Some(1) if snapshot::matches_format_1(&old, &report) => Outcome::Outdated(new),
        Some(1..=snapshot::FORMAT) => Outcome::Differs { old, new },
        _ => Outcome::Foreign,
    })
}

fn accept(path: &Path, outcome: &Outcome) -> io::Result<()> {
    match outcome {
        Outcome::Missing(new) | Outcome::Outdated(new) | Outcome::Differs { new, .. } => {
            output::write(&path.with_extension(EXTENSION), |out| out.write_all(new.as_bytes()))
        }
        Outcome::Orphaned => output::remove(path),
        Outcome::Matches | Outcome::Broken(_) | Outcome::Foreign => Ok(()),
    }
}
