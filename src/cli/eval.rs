use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};

use super::disk;
use super::effort::Effort;
use super::noted::Noted;
use super::status::Status;
use super::streams::{data_to_stdout, has_colour};
use crate::eval::Evaluation;
use crate::report::export::{self, Export};
use crate::report::{Format, render};

#[derive(Args)]
pub struct Evaluate {
    /// Such as `minimize(M)`.
    #[arg(allow_hyphen_values = true)]
    expression: String,
    /// The spec whose declarations the expression may use.
    #[arg(long = "in", value_name = "FILE")]
    context: Option<PathBuf>,
    /// How to write the value [default: by the extension of the output file, or else text]
    #[arg(long, value_enum)]
    format: Option<Export>,
    /// Write to this file, which is replaced only once all is written.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    effort: Effort,
}

pub fn eval(
    Evaluate { expression, context, format, output, effort }: &Evaluate,
) -> io::Result<Status> {
    let files = Arc::new(Noted::default());
    let (session, progress) = effort.start_on(files.clone());
    let Evaluation { value, report } = session.evaluate(expression, context.as_deref());
    progress.finish();
    let colour = has_colour(&io::stderr());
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
    // A suite or model may well be updated in place, but one value is no substitute for a spec.
    let is_spec =
        |path: &&PathBuf| disk::has_extension(path, disk::SPEC) || Some(*path) == context.as_ref();
    output.as_ref().filter(is_spec).map_or(Ok(()), |spec| files.protect(spec))?;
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
        Some(path) => disk::write_whole(path, write),
        None => data_to_stdout(write),
    };
    if written.is_err() && progress.was_cancelled() {
        Ok(Status::Interrupted)
    } else {
        written.map(|()| Status::Proved)
    }
}
