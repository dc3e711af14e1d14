//! The report as one page, which needs no script and asks for nothing else.

mod cards;
pub mod differences;
pub mod run;
mod source;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use cards::Cards;
use sha2::{Digest, Sha256};
use source::Listings;
use tspec_core::wording::grouped;

use super::entry::{Entry, entries};
use super::markup::Text;
use super::{picture, summary};
use crate::eval::{Report, Standing};
use crate::source::Severity;

/// What a card is about. The page has a section for each kind, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Error,
    Refuted,
    Unknown,
    Warning,
    Note,
    Proved,
    Shown,
}

/// How a kind is told from the others, with or without colour.
struct Look {
    /// Also its class, and the id of its section.
    word: &'static str,
    sign: char,
    heading: &'static str,
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut all = Vec::from_iter(entries(report));
    all.sort_by_key(|&entry| Kind::of(entry));
    let sections = || all.chunk_by(|&a, &b| Kind::of(a) == Kind::of(b));
    let listings = Listings::new(report);

    head(&summary(report), out)?;
    writeln!(out, "<header><h1>tspec <span>{}</span></h1><nav>", Text(&listings.title()))?;
    for section in sections() {
        let Look { word, sign, heading } = Kind::of(section[0]).look();
        let count = grouped(section.len());
        writeln!(
            out,
            r##"<a class="tag {word}" href="#{word}">{sign} {heading} <b>{count}</b></a>"##
        )?;
    }
    if !report.specs.is_empty() {
        writeln!(out, r##"<a class="tag" href="#source">Source</a>"##)?;
    }
    writeln!(out, "</nav></header>\n<main>")?;
    if report.is_cut_short {
        writeln!(out, r#"<p class="card unknown">The check was stopped before the end.</p>"#)?;
    } else if all.is_empty() {
        writeln!(out, r#"<p class="card">There are no assertions, and no errors.</p>"#)?;
    }
    let mut cards = Cards::new(&listings);
    for section in sections() {
        let Look { word, heading, .. } = Kind::of(section[0]).look();
        writeln!(out, r#"<h2 id="{word}">{heading}</h2>"#)?;
        section.iter().try_for_each(|&entry| cards.write(entry, out))?;
    }
    listings.write(&cards.written, out)?;
    writeln!(out, "</main>\n</body>\n</html>")
}

/// The policy allows this one style sheet, by its digest, and nothing else.
fn head(title: &str, out: &mut dyn Write) -> io::Result<()> {
    // A browser hashes the text with bare line feeds, whatever a checkout has made of them.
    let style = [include_str!("page.css"), picture::STYLE].concat().replace('\r', "");
    let digest = BASE64_STANDARD.encode(Sha256::digest(&style));
    writeln!(
        out,
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<title>tspec: {title}</title>
<style>{style}</style>
</head>
<body>"#
    )
}

impl Kind {
    fn of(entry: Entry) -> Kind {
        match entry {
            Entry::Diagnostic(diagnostic) => match diagnostic.code.severity() {
                Severity::Error => Kind::Error,
                Severity::Warning => Kind::Warning,
                Severity::Note => Kind::Note,
            },
            Entry::Finding(finding) => match finding.standing() {
                Some(Standing::Refuted) => Kind::Refuted,
                Some(Standing::Unknown) => Kind::Unknown,
                Some(Standing::Proved) => Kind::Proved,
                None => Kind::Shown,
            },
        }
    }

    fn look(self) -> Look {
        let (word, sign, heading) = match self {
            Kind::Error => ("error", '!', "Errors"),
            Kind::Refuted => ("refuted", '✗', "Refuted"),
            Kind::Unknown => ("unknown", '?', "Unknown"),
            Kind::Warning => ("warning", '△', "Warnings"),
            Kind::Note => ("note", 'i', "Notes"),
            Kind::Proved => ("proved", '✓', "Proved"),
            Kind::Shown => ("show", '=', "Values"),
        };
        Look { word, sign, heading }
    }
}
