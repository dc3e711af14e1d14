use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use crate::report::Format;
use crate::report::export::Export;
use crate::solve::Budget;

/// Proves a test suite complete, or shows the bug that it misses.
#[derive(Parser)]
#[command(name = "tspec", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check specs and decide their assertions.
    #[command(
        after_help = "Exit status: 0 all proved, 1 something refuted, 2 an error, 3 something unknown."
    )]
    Check {
        /// Specs, or folders to search for .tspec files.
        #[arg(default_value = ".")]
        paths: Vec<PathBuf>,
        #[arg(long, value_enum, default_value_t = Format::Pretty)]
        format: Format,
        #[command(flatten)]
        effort: Effort,
    },
    /// Print or export the value of an expression.
    Eval(Evaluate),
    /// Explain a diagnostic code, such as E0204.
    Explain { code: String },
}

#[derive(Args)]
pub struct Evaluate {
    #[arg(allow_hyphen_values = true)]
    pub expression: String,
    /// The spec whose declarations the expression may use.
    #[arg(long = "in", value_name = "FILE")]
    pub context: Option<PathBuf>,
    /// [default: by the extension of the output file, or else text]
    #[arg(long, value_enum)]
    pub format: Option<Export>,
    /// Write to this file, which is replaced only once all is written.
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub effort: Effort,
}

#[derive(Args)]
pub struct Effort {
    /// The steps of work for each declaration and assertion, such as 5000000 or 2e10.
    #[arg(long, value_name = "STEPS", default_value_t = Budget::DEFAULT_STEPS, value_parser = steps)]
    pub budget: u64,
    /// Stop after this long and report what is known, such as 30, 500ms or 2m.
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// The number of threads [default: one for each core]. The results do not depend on it.
    #[arg(short, long)]
    pub jobs: Option<NonZero<usize>>,
}

fn steps(text: &str) -> Result<u64, &'static str> {
    let steps = text.replace(['_', ','], "").parse::<f64>().ok().filter(|steps| *steps >= 0.0);
    steps.map(|steps| steps as u64).ok_or("expected a number of steps, such as 5000000 or 2e10")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units
        .iter()
        .find_map(|(unit, seconds)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * seconds));
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a time, such as 30, 500ms or 2m")
}
