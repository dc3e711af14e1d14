//! A run against a program as one page, with the failing transitions marked on the specification.

use std::io::{self, Write};

use tspec_core::wording::grouped;

use super::cards::{figure, note};
use super::head;
use super::source::Listings;
use crate::report::markup::Text;
use crate::report::picture::witness;
use crate::report::run::RunReport;
use crate::report::text::Style;

/// Causes beyond these get no picture of their own.
const PICTURES: usize = 50;

pub fn write(report: &RunReport, out: &mut dyn Write) -> io::Result<()> {
    head(&Text(&report.title).to_string(), out)?;
    writeln!(out, "<header><h1>tspec run <span>{}</span></h1><nav>", Text(&report.title))?;
    for (class, label, count) in [
        ("refuted", "✗ Failed", grouped(report.failed)),
        ("proved", "✓ Passed", grouped(report.passed)),
        ("unknown", "? Not run", grouped(&report.not_run)),
    ] {
        if count != "0" {
            writeln!(out, r#"<span class="tag {class}">{label} <b>{count}</b></span>"#)?;
        }
    }
    writeln!(out, "</nav></header>\n<main>")?;

    let class = if report.has_passed() { "proved" } else { "refuted" };
    writeln!(out, r#"<article class="card {class}">"#)?;
    [&report.summary].into_iter().chain(&report.error).try_for_each(|text| note(text, out))?;
    let mut guarantees = Vec::new();
    report.write_guarantees(&Style::PLAIN, &mut guarantees)?;
    note(String::from_utf8_lossy(&guarantees).trim(), out)?;
    let draw = |transitions: &[_], trace: &[_], out: &mut dyn Write| match &report.specification {
        Some(machine) if !transitions.is_empty() => {
            figure(witness::draw_failures(machine, transitions, trace), out)
        }
        _ => Ok(()),
    };
    if report.failures.len() > 1 {
        let all = report.failures.iter().flat_map(|failure| failure.transitions.clone());
        draw(&Vec::from_iter(all), &[], out)?;
    }
    writeln!(out, "</article>")?;

    let listings = Listings::new(&report.places);
    for (cause, (failure, place)) in report.failures.iter().zip(&report.places.findings).enumerate()
    {
        let (heading, message, link) =
            (failure.heading(), Text(&failure.message), listings.link(&place.span));
        writeln!(
            out,
            r#"<article class="card refuted"><h3><span class="tag">✗ {heading}</span> <span class="claim">{message}</span> {link}</h3>"#
        )?;
        if cause < PICTURES {
            draw(&failure.transitions, &failure.trace, out)?;
        }
        failure.notes.iter().try_for_each(|text| note(text, out))?;
        listings.snippet(&place.labels, out)?;
        if let Some(help) = &failure.help {
            writeln!(out, r#"<p class="help"><b>help:</b> {}</p>"#, Text(help))?;
        }
        writeln!(out, "</article>")?;
    }
    writeln!(out, "</main>\n</body>\n</html>")
}
