//! Renderers. They do not know how a verdict was reached.

mod excerpt;
pub mod export;
mod json;
mod snippet;
mod text;

use std::io::{self, Write};

use crate::eval::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal, with box drawing.
    Pretty,
    /// In ASCII frames, for logs.
    Plain,
    /// One document, for programs.
    Json,
}

/// Writes a report. The two text formats have colour codes if `colour` is set.
pub fn render(
    report: &Report,
    format: Format,
    colour: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        Format::Json => json::write(report, out),
        Format::Pretty => text::write(report, &text::Style { frame: snippet::pretty, colour }, out),
        Format::Plain => {
            text::write(report, &text::Style { frame: snippet::plain, colour: false }, out)
        }
    }
}

pub use text::summary;
